"""Phrases that have passed from mouth to mouth although nobody planted them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from townsfolk.analysis.speech import words_in
from townsfolk.analysis.tables import Rows, View
from townsfolk.replays.reader import RunFile
from townsfolk.text.words import fold, sentences, stem
from townsfolk.text.words import words_in as split

COLUMNS = ("phrase", "first_speaker", "first_time", "origins", "adopters", "hearers", "uses")
_SHORTEST, _LONGEST = 2, 8
"""A phrase's length in words."""
_TELLING = 3
"""A phrase that shares this many words in a row with a planted one counts as planted."""

Phrase = tuple[str, ...]


@dataclass(slots=True)
class _History:
    tick: int
    origins: list[str] = field(default_factory=list)
    """Those who said it without having heard it."""
    adopters: list[str] = field(default_factory=list)
    heard: set[str] = field(default_factory=set)
    uses: int = 0


def phrases(copies: Collection[str], replay: RunFile, view: View) -> Rows:
    """A row for each phrase that spread. One that the scenario or the judge used first is planted, and left out.

    An event of a kind in `copies` is heard, but is no new use.
    """
    names = {fold(word) for seat in replay.header.seats for word in split(seat)}
    planted = {phrase for text in _texts(replay.scenario) for phrase in _phrases_in(text, names)}
    histories: dict[Phrase, _History] = {}
    narrated: set[str] = set()
    for event in view.events(replay):
        if (words := words_in(event)) is None or event.actor is None:
            if event.text not in narrated:
                narrated.add(event.text)
                planted.update(each for each in _phrases_in(event.text, names) if each not in histories)
            continue
        for phrase in dict.fromkeys(each for each in _phrases_in(words, names) if not _is_planted(each, planted)):
            history = histories.setdefault(phrase, _History(event.tick))
            if event.kind not in copies or not history.uses:  # One seat's view may hold only the copy.
                history.uses += 1
                if event.actor not in (*history.origins, *history.adopters):
                    (history.adopters if event.actor in history.heard else history.origins).append(event.actor)
            history.heard.update(event.audience)
    spread = {phrase: each for phrase, each in histories.items() if each.adopters}
    for phrase in sorted(
        _longest(spread), key=lambda p: (len(spread[p].origins), -len(spread[p].adopters), spread[p].tick, p)
    ):
        each = spread[phrase]
        figures = len(each.origins), len(each.adopters), len(each.heard), each.uses
        yield " ".join(phrase), each.origins[0], replay.clock.when(each.tick), *figures


def _is_planted(phrase: Phrase, planted: set[Phrase]) -> bool:
    """Whether the phrase was planted, or holds a long enough one that was."""
    parts = (phrase[start:end] for start in range(len(phrase)) for end in range(start + _TELLING, len(phrase) + 1))
    return phrase in planted or not planted.isdisjoint(parts)


def _longest(spread: dict[Phrase, _History]) -> Iterator[Phrase]:
    """Of overlapping phrases that began together and spread alike, the longest."""
    alike: defaultdict[object, list[Phrase]] = defaultdict(list)
    for phrase, each in spread.items():
        alike[each.tick, tuple(each.origins), tuple(each.adopters)].append(phrase)
    for group in alike.values():
        covered: set[str] = set()
        for phrase in sorted(group, key=len, reverse=True):
            if covered.isdisjoint(meaningful := set(filter(stem, phrase))):
                yield phrase
            covered |= meaningful


def _phrases_in(text: str, names: set[str]) -> Iterator[Phrase]:
    """Runs of words within a clause that begin and end with one that carries meaning, and name nobody."""
    for clause in (part for sentence in sentences(text) for part in re.split(r"[,;:，]", sentence)):
        words = [fold(word) for word in split(clause)]
        for start in (at for at, word in enumerate(words) if stem(word) not in ("", "not")):
            for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
                if words[end - 1].removesuffix("'s") in names:
                    break
                if end - start >= _SHORTEST and stem(words[end - 1]) not in ("", "not"):
                    yield tuple(words[start:end])


def _texts(node: object) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, dict):
        # An imported recording keeps what was said in its scenario.
        yield from (text for key, each in node.items() if key != "playback" for text in _texts(each))
    elif isinstance(node, list):
        yield from (text for each in node for text in _texts(each))
