"""Whether a text makes a claim, as against sharing its topic. It goes by words, not by meaning."""

from dataclasses import dataclass

from townsfolk.errors import BadInput
from townsfolk.text.names import Roster
from townsfolk.text.times import without_times
from townsfolk.text.words import fold, stem, terms, word_spans

# People swap these freely when they pass something on: one "is throwing" what another "plans to hold".
_LIGHT = frozenset(terms("planning hosting holding throwing organising organizing going putting happening intends"))
_FIRST_PERSON = frozenset({"i", "we", "my", "our"})
_SECOND_PERSON = frozenset({"you", "your"})
_THIRD_PERSON = frozenset({"he", "she", "they", "his", "her", "their"})
_POSSESSIVE = frozenset({"my", "our", "your", "his", "her", "their"})
_WONDERING = frozenset({"who", "whether", "if", "anyone", "anybody"})
_DENIAL = frozenset({"not", "never", "no"})
_REACH = 4
"""How many words before a verb a denial or a question word can govern it."""
_SLACK = 4
"""One in this many of a long claim's words may be missing."""


@dataclass(frozen=True, slots=True)
class _Word:
    plain: str
    stem: str = ""
    person: str | None = None
    owns: bool = False


class Claim:
    """A phrase to look for. If it begins with a person, a text must say it of that person."""

    def __init__(self, phrase: str, roster: Roster) -> None:
        self._roster = roster
        # Retellings turn "on the 14th" into "tomorrow", so times are no part of what must match.
        for text in (without_times(phrase), phrase):
            words = self._words(text, None, None, any_case=phrase.islower())
            stems = list(dict.fromkeys(word.stem for word in words if word.stem))
            self._stems = [each for each in stems if each not in _LIGHT] or stems
            self._people = {word.person for word in words if word.person}
            if self._stems or self._people:
                break
        else:
            raise BadInput(f'"{phrase}" has no word to look for; give a name, or a few words of the news')
        self._subject = words[0].person if self._stems and not words[0].owns else None
        self._denies = not _DENIAL.isdisjoint(self._stems)

    def made_in(self, text: str, speaker: str | None = None, listener: str | None = None) -> bool:
        """`speaker` is who `I` is, and `listener` who `you` is."""
        present = set(terms(text))
        found = [each for each in self._stems if each in present]
        if len(found) < len(self._stems) - len(self._stems) // _SLACK:
            return False
        if self._denies and _DENIAL.isdisjoint(found):
            return False
        words = self._words(text, speaker, listener)
        if not self._people <= {speaker, *(word.person for word in words)}:
            return False
        lead = next((each for each in found if each not in _DENIAL), None)
        return lead is None or any(self._asserts(words, at) for at, word in enumerate(words) if word.stem == lead)

    def _asserts(self, words: list[_Word], at: int) -> bool:
        """Whether what leads up to the claim's first word neither asks, denies, nor names someone else."""
        for distance, word in enumerate(reversed(words[:at]), 1):
            if word.person and not word.owns:
                joined = at - distance >= 2 and words[at - distance - 1].plain == "and"
                return self._subject in (None, word.person, joined and words[at - distance - 2].person)
            if distance <= _REACH and word.plain in _WONDERING:
                # "Sam, who is running" tells, and "about who is running" asks.
                if not (word.plain == "who" and at > distance and words[at - distance - 1].person):
                    return False
            elif distance <= _REACH and self._subject and not self._denies and word.stem in _DENIAL:
                return False
        return True

    def _words(self, text: str, speaker: str | None, listener: str | None, any_case: bool = False) -> list[_Word]:
        mentions = {mention.start: mention for mention in self._roster.mentions(text, any_case)}
        words: list[_Word] = []
        latest, skip_to = speaker if speaker == listener else None, 0
        for span in word_spans(text):
            plain = fold(span[0]).partition("'")[0]
            if span.start() < skip_to:
                continue
            if mention := mentions.get(span.start()):
                latest, skip_to = mention.name, mention.end
                owns = fold(text[: mention.end]).endswith("'s") and not _verb_follows(text[mention.end :])
                words.append(_Word(plain, person=mention.name, owns=owns))
                continue
            person = speaker if plain in _FIRST_PERSON else listener if plain in _SECOND_PERSON else None
            person = latest if plain in _THIRD_PERSON else person
            words.append(_Word(plain, stem(span[0]), person, plain in _POSSESSIVE))
        return words


def _verb_follows(rest: str) -> bool:
    """Tells `Sam's running` and `Sam's not` from `Sam's boat`."""
    following = next(iter(rest.split()), "").strip(".,!?")
    return following.endswith("ing") or following == "not"
