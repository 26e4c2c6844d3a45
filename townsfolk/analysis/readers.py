"""Readers, which say what a line does about a claim. All that needs to know what was meant asks one of them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from townsfolk.analysis.claims import Claim, Stance
from townsfolk.analysis.denials import pleads_ignorance, undoes
from townsfolk.analysis.speech import hearers_of, words_in
from townsfolk.analysis.support import Evidence
from townsfolk.errors import BadInput, unknown
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import EventRow
from townsfolk.text.names import Roster
from townsfolk.text.words import fold, sentences

Players = Mapping[str, Sequence[str]]
"""By seat, all who have filled it."""

_STOCK_PLAYERS = frozenset({"rules", "random"})
_LONGEST_DEED = 160
"""In characters. A longer event holds someone's own text, such as a task or a file."""


class Unreadable(BadInput):
    """The reader cannot be had, or cannot read this text."""

    def __init__(self, cause: str, mend: str = "have a language model read with --model, or use --by words") -> None:
        super().__init__(f"{cause}; {mend}")
        self.cause = cause


class Line(NamedTuple):
    text: str
    speaker: str | None = None
    """Who "I" is."""
    hearer: str | None = None
    """Who "you" is, if it is a single seat."""
    is_deed: bool = False
    """Whether it is the judge's wording of what someone did."""
    before: "Line | None" = None
    """The line that it answers, if all who hear this one heard that."""

    @property
    def heading(self) -> str:
        if self.speaker:
            return f"{self.speaker} says to {self.hearer}:" if self.hearer else f"{self.speaker} says:"
        return f"{self.hearer} is told:" if self.hearer else ""

    @classmethod
    def of(cls, event: EventRow) -> "Line":
        words = words_in(event)
        if event.actor is None:
            return cls(words or event.text, hearer=event.audience[0] if len(event.audience) == 1 else None)
        if words is None:
            return cls(event.text, is_deed=len(event.text) <= _LONGEST_DEED)
        hearer, *others = hearers_of(event) or (None,)
        return cls(words, event.actor, None if others else hearer)


def lines_of(events: Iterable[EventRow]) -> Iterator[tuple[EventRow, Line]]:
    """Each event that anyone was told, as a line."""
    last_heard: dict[str, tuple[EventRow, Line]] = {}
    for event in (each for each in events if each.audience):
        line = Line.of(event)
        earlier, before = last_heard.pop(line.speaker or "", (event, line))
        is_reply = before.speaker in event.audience and before.speaker != line.speaker
        yield event, line._replace(before=before) if is_reply and set(event.audience) <= set(earlier.audience) else line
        if line.speaker:
            last_heard |= dict.fromkeys(event.audience, (event, line))


class Reader(ABC):
    name: str
    """As it is shown beside a result."""

    @abstractmethod
    def read(self, claim: str, lines: Sequence[Line]) -> list[Stance]:
        """Each line's stance on a claim, which is a sentence or a bare topic."""

    @abstractmethod
    def recalls(self, claim: str, question: str, answers: Sequence[Line]) -> list[bool | None]:
        """Whether each answer to a question about a claim shows that its speaker knows of it; None if unread."""

    @abstractmethod
    def supported(self, answer: Line, memories: Sequence[str]) -> list[tuple[str, bool]] | None:
        """Each thing that an answer states, and whether its speaker's memories bear it out; None if unread."""


def wordings(claim: str) -> list[str]:
    """A claim may be given in several wordings, as in `the cafe is sold | The Signal Box is sold`."""
    return [each.strip() for each in claim.split(" | ") if each.strip()] or [claim]


def stances(reader: Reader, claim: str, lines: Sequence[Line]) -> list[Stance]:
    """Each line's stance on the first of the claim's wordings on which it has one."""
    by_wording = [reader.read(each, lines) for each in wordings(claim)]
    return [next(filter(None, own), None) for own in zip(*by_wording, strict=True)]


class WordReader(Reader):
    """A plain search for a claim's words, which suits the stock lines of rules."""

    name = "words"

    def __init__(self, seats: Sequence[str]) -> None:
        self._roster = Roster(seats)

    def read(self, claim: str, lines: Sequence[Line]) -> list[Stance]:
        sought = Claim(claim, self._roster)
        return [sought.stance(e.text, e.speaker or e.hearer, None if e.speaker else e.hearer) for e in lines]

    def recalls(self, claim: str, question: str, answers: Sequence[Line]) -> list[bool | None]:
        sought = Claim(claim, self._roster)
        return [_recalls(each, sought) for each in answers]

    def supported(self, answer: Line, memories: Sequence[str]) -> list[tuple[str, bool]]:
        return Evidence(answer.speaker or "", memories, self._roster).claims(answer.text)


def one_reader(runs: Iterable[tuple[Players, Mapping[str, object]]]) -> Literal["meaning", "words"]:
    """The reader for runs that are to be compared, each given as its players and its scenario.

    It is words only if all that is said is stock lines, which a recording that is played back is not.
    """
    for players, scenario in runs:
        if scenario.get("playback") or not all(map(_STOCK_PLAYERS.issuperset, players.values())):
            return "meaning"
    return "words"


def usual_reader(*replays: RunFile) -> Literal["meaning", "words"]:
    return one_reader((each.header.players, each.scenario) for each in replays)


def reader_for(replay: RunFile, by: "str | Reader | None" = None) -> Reader:
    """The reader of that name, or else the run's usual one."""
    if isinstance(by := by or usual_reader(replay), Reader):
        return by
    if by == "words":
        return WordReader(replay.header.seats)
    if by != "meaning":
        raise BadInput(unknown("way to read", by, ["meaning", "words"]))
    from townsfolk.analysis.meanings import MeaningReader

    return MeaningReader()


def _recalls(answer: Line, claim: Claim) -> bool:
    """An answer need not repeat the question, if it says yes; and one that says no, or asks back, may repeat it."""
    text = answer.text
    if re.match(r"(?:(?:oh|hm+|well|sorry)\W+)*(?:no|nope|not)\b", fold(text)):
        return False
    if stance := claim.stance(" ".join(each for each in sentences(text) if not each.endswith("?")), answer.speaker):
        return stance == "tells"
    says_yes = re.match(r"(?:oh,? )?(?:yes|i have|i did)\b(?! not|n't)", fold(text))
    return bool(says_yes) and not (pleads_ignorance(text) or undoes(text))
