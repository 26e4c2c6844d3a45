"""Finding a claim by what a text means, for paraphrases that share none of its words."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from townsfolk.analysis.claims import Claim, Stance
from townsfolk.analysis.denials import is_negative
from townsfolk.errors import BadInput
from townsfolk.text.names import Roster
from townsfolk.text.times import without_times
from townsfolk.text.words import sentences

SIMILARITY = 0.6
"""The least cosine, chosen for all-MiniLM-L6-v2 on a few dozen model-labelled sentences."""

Embed = Callable[[str], Any]
"""Gives a text's unit vector."""


class Meaning(Claim):
    """A text that the words do not settle is compared a sentence at a time. It must still name the same people."""

    def __init__(self, phrase: str, roster: Roster, embed: Embed, similarity: float = SIMILARITY) -> None:
        if not 0 < similarity <= 1:
            raise BadInput(f"the similarity must be above 0 and up to 1, not {similarity}")
        super().__init__(phrase, roster)
        self._negative = is_negative(phrase)
        wanted = embed(self._bare(phrase))
        self._is_near = lru_cache(maxsize=None)(lambda text: round(float(embed(text) @ wanted), 4) >= similarity)

    def stance(self, text: str, speaker: str | None = None, listener: str | None = None) -> Stance:
        if stance := super().stance(text, speaker, listener):
            return stance
        parts = sentences(text) if self.is_about(text, speaker, listener) else []
        near = [at for at, part in enumerate(parts) if not part.endswith("?") and self._is_near(self._bare(part))]
        if not near:
            return None
        agrees = any(is_negative(parts[at]) == self._negative for at in near)
        return self.qualified("affirms" if agrees else "denies", parts, near)

    def _bare(self, text: str) -> str:
        """A shared name makes any two sentences look alike, and times are no part of a claim."""
        for mention in reversed(self._roster.mentions(text)):
            text = f"{text[: mention.start]}someone{text[mention.end :]}"
        return " ".join(without_times(text).split())
