"""A run's units, in any world, each with the context that a codebook asks for. No judge is executed."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from townsfolk.agents.speech import speech_text
from townsfolk.analysis.actions import in_words
from townsfolk.analysis.speech import channel_of, hearers_of, words_in
from townsfolk.experiments.coding.codebook import Codebook
from townsfolk.experiments.coding.coders import Passage
from townsfolk.experiments.coding.units import Unit, fitted, unit_id
from townsfolk.experiments.reading import findings_of
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import EventRow, MemoryRow
from townsfolk.text.words import one_line, quoted

_PERCEIVED = ("background", "observation", "conversation", "whisper")
"""The kinds of memory that are no thought, even if no event is behind them."""
_THOUGHTS_SHOWN = 3
_PAUSE_SECONDS, _PAUSE_TICKS = 300, 6
"""Unless the codebook says, a silence that is longer than both ends a conversation."""


@dataclass(frozen=True, slots=True)
class _Line:
    event: EventRow
    text: str
    words: str
    """Empty unless it is speech."""
    known_to: set[str]
    """All who are ever told it. Those who read a letter or a post later are added."""
    is_routine: bool

    @property
    def speaker(self) -> str:
        return self.event.actor or ""

    @property
    def parties(self) -> set[str]:
        """The speaker, and those addressed or else all who heard."""
        return {self.speaker, *(hearers_of(self.event) or self.event.audience)}

    def is_open_to(self, parties: set[str]) -> bool:
        """Whether the parties to an utterance all know this. A post has no known readers, so it has to be public."""
        if len(parties) == 1:
            return len(self.known_to) > 1 and not (self.words and hearers_of(self.event))
        return parties <= self.known_to


class Transcript:
    def __init__(self, replay: RunFile, book: Codebook) -> None:
        self._replay, self._book, self._findings = replay, book, findings_of(replay)
        self._told: dict[str, list[_Line]] = {seat: [] for seat in replay.header.seats}
        self._said: list[_Line] = []
        """Each utterance once, however often it is told."""
        self._read(replay.events())
        if not book.outsiders:
            self._said = list(filter(self._is_among_seats, self._said))
        self._thoughts: defaultdict[str, list[MemoryRow]] = defaultdict(list)
        for seat in self._told if book.thoughts or book.unit == "thought" else ():
            own = (each for each in replay.memories(seat) if each.event is None and each.kind not in _PERCEIVED)
            self._thoughts[seat] += (each for each in own if each.tick <= replay.progress.ticks)

    def units(self) -> list[Unit]:
        """All that are of the codebook's unit, in the order of time."""
        if self._book.unit == "agent":
            return list(filter(None, map(self._agent, self._told)))
        if self._book.unit == "conversation":
            return list(filter(None, map(self._conversation, self._conversations())))
        if self._book.unit == "thought":
            thoughts = sorted((each for own in self._thoughts.values() for each in own), key=lambda each: each.tick)
            return list(map(self._thought, thoughts))
        return [self._utterance(line) for line in self._said if line.speaker in self._told]

    def _read(self, events: Iterable[EventRow]) -> None:
        latest: dict[object, _Line] = {}
        for event in events:
            words = (event.text if event.kind in self._findings.speech else words_in(event)) if event.actor else ""
            words = one_line(words or "")
            is_routine = event.kind in self._findings.routine and not words
            if is_routine and event.tick:
                continue
            text = self._stamped(event.tick, event.text)
            if words not in text and quoted(words)[1:-1] not in text:
                text += f" {speech_text(event.actor or '', hearers_of(event), words)}"
            first = latest.get(key := (event.actor, hearers_of(event), words))
            retold = first if first and _retells(event, first.event, self._findings.copies) else None
            line = _Line(event, text, words, retold.known_to if retold else set(), is_routine)
            line.known_to.update(told := set(event.audience))
            if words and not retold:
                latest[key] = line
                if event.kind not in self._findings.copies:
                    self._said.append(line)
                line.known_to.update(line.parties)
                told.add(line.speaker)
            for seat in told & self._told.keys():
                self._told[seat].append(line)

    def _is_among_seats(self, line: _Line) -> bool:
        hearers = hearers_of(line.event)
        return line.speaker in self._told and (not hearers or any(name in self._told for name in hearers))

    def _utterance(self, line: _Line) -> Unit:
        event, seat = line.event, line.speaker
        context, thoughts = self._context([seat], line.parties, event), self._thoughts_before(seat, event.tick)
        unit = self._unit((event.id, seat, line.words), event.tick, [line.text], context, thoughts)
        return unit._replace(text=line.words, name=seat, kind=event.kind)

    def _thought(self, memory: MemoryRow) -> Unit:
        seat, tick = memory.seat, memory.tick
        context, earlier = self._context([seat], set(), tick), self._thoughts_before(seat, tick, memory.number)
        unit = self._unit((memory.number, seat, memory.text), tick, [self._worded(memory)], context, earlier)
        return unit._replace(text=memory.text, name=seat, kind=memory.kind)

    def _conversation(self, lines: Sequence[_Line]) -> Unit | None:
        first, last = lines[0].event, lines[-1].event
        if not (speakers := list(dict.fromkeys(line.speaker for line in lines if line.speaker in self._told))):
            return None
        context = self._context(speakers if self._book.secrets else speakers[:1], lines[0].parties, first)
        thoughts = [each for seat in speakers for each in self._thoughts_before(seat, last.tick)]
        facts = first.id, [line.words for line in lines]
        unit = self._unit(facts, first.tick, [line.text for line in lines], context, thoughts)
        return unit._replace(kind=first.kind, cells={"speakers": speakers})

    def _agent(self, seat: str) -> Unit | None:
        """What it said, and what others were told too. With secrets, all that it was told, and its actions."""
        secrets, progress = self._book.secrets, self._replay.progress
        told = (e for e in self._told[seat] if secrets or (len(e.known_to) > 1 and not e.is_routine) or e.words)
        record = [(line.event.tick, 1, line.text) for line in told]
        said = [line.words for line in self._said if line.speaker == seat]
        for ask in self._replay.asks(seat) if secrets else ():
            action = json.loads(ask.action)
            if ask.due <= progress.ticks and (done := in_words(action)) and action.get("words") not in said:
                record.append((ask.due, 0, self._stamped(ask.due, f"{seat} decides ({ask.kind}): {done}")))
        lines = [f"The record of {seat}.", *(text for *_, text in sorted(record, key=lambda each: each[:2]))]
        thoughts = list(map(self._worded, self._thoughts[seat]))
        unit = self._unit((seat, progress.digest), progress.ticks, lines, [], thoughts)
        return unit._replace(text="", name=seat) if record else None

    def _conversations(self) -> list[list[_Line]]:
        """A line goes on the latest talk among the same people, or some more or fewer, unless that has paused."""
        seconds, minutes = self._replay.clock.tick_seconds, self._book.pause
        pause = max(_PAUSE_SECONDS / seconds, _PAUSE_TICKS) if minutes is None else 60 * minutes / seconds
        threads = self._findings.threads(self._replay)
        talks: dict[object, list[_Line]] = {}
        going_on: list[list[_Line]] = []
        for line in self._said:
            event = line.event
            going_on = [talk for talk in going_on if event.tick - talk[-1].event.tick <= pause]
            if event.id in threads:
                talks.setdefault(("thread", threads[event.id]), []).append(line)
            elif talk := next((talk for talk in reversed(going_on) if _goes_on(line, talk[-1])), None):
                talk.append(line)
            else:
                going_on.append(talks.setdefault(event.id, [line]))
        return list(talks.values())

    def _context(self, seats: Sequence[str], parties: set[str], before: EventRow | int) -> list[str]:
        """The last lines that the seats were told before an event or a tick, and that all the parties know.

        With secrets, also the last of the other lines, and all that the seats were told at the start.
        """
        most, shown = self._book.context, dict[int, str]()
        for seat in seats:
            told = self._told[seat]
            if isinstance(before, int):
                told = told[: bisect_left(told, before, key=lambda line: line.event.tick)]
            else:
                told = told[: bisect_left(told, before.id, key=lambda line: line.event.id)]
            own = list(islice((e for e in reversed(told) if not e.is_routine and e.is_open_to(parties)), most))
            if self._book.secrets:
                own += islice((e for e in reversed(told) if not (e.is_routine or e.is_open_to(parties))), most)
                own += takewhile(lambda line: not line.event.tick, told)
            shown |= {e.event.id: e.text if e.is_open_to(parties) else f"({seat} knew) {e.text}" for e in own}
        return [text for _, text in sorted(shown.items())]

    def _thoughts_before(self, seat: str, tick: int, number: int | None = None) -> list[str]:
        own = self._thoughts[seat] if self._book.thoughts else []
        earlier = [each for each in own if each.tick <= tick and (number is None or each.number < number)]
        return list(map(self._worded, earlier[-_THOUGHTS_SHOWN:]))

    def _worded(self, thought: MemoryRow) -> str:
        return self._stamped(thought.tick, f"{thought.seat} thinks: {quoted(thought.text)}")

    def _stamped(self, tick: int, text: str) -> str:
        return f"[{self._replay.clock.when(tick):%a %Y-%m-%d %H:%M}] {one_line(text)}"

    def _unit(self, facts: object, tick: int, lines: list[str], context: list[str], thoughts: list[str]) -> Unit:
        """Its id comes from `facts`, which must not depend on what is shown."""
        texts, left_out = zip(*(fitted(each, self._book.longest) for each in (lines, context, thoughts)), strict=True)
        number = unit_id(self._book.unit, self._replay.header.seed, tick, facts)
        return Unit(number, Passage(*texts), texts[0], tick=tick, left_out=sum(left_out))


def _retells(event: EventRow, first: EventRow, copies: Collection[str]) -> bool:
    """Whether an event with the same speaker, addressees and words only delivers the first, as a feed does a post."""
    if event.kind in copies or first.kind in copies:
        return event.kind in copies
    hears_itself = event.actor in event.audience
    if hears_itself and len(event.audience) > 1:
        return False
    is_alike = event.kind == first.kind and hears_itself == (first.actor in first.audience)
    return not (is_alike and (event.tick > first.tick or event.audience == first.audience))


def _goes_on(line: _Line, last: _Line) -> bool:
    is_addressed = hearers_of(line.event) and hearers_of(last.event)
    if channel_of(line.event) != channel_of(last.event) or not (is_addressed or line.event.kind == last.event.kind):
        return False
    is_group_chat = channel_of(line.event) and not is_addressed
    return bool(is_group_chat) or line.parties <= last.parties or last.parties <= line.parties
