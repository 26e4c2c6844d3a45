"""Looking inside a seat: who it is, what it remembers, and how it came to a decision."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from townsfolk.analysis.actions import in_words
from townsfolk.replays.rows import AskRow, MemoryRow, RetrievalRow
from townsfolk.sim.values import snake_case
from townsfolk.text.words import as_json
from townsfolk.viewer.canvas import Style
from townsfolk.viewer.colours import BLUE, GOLD, GREEN, MUTED, RED, RULE, VIOLET, Colour
from townsfolk.viewer.pane import Entry
from townsfolk.viewer.scene import Scene

_KINDS: dict[str, Colour] = {
    "background": MUTED,
    "observation": MUTED,
    "conversation": BLUE,
    "summary": BLUE,
    "plan": GREEN,
    "commitment": GREEN,
    "reflection": VIOLET,
    "whisper": GOLD,
}
_QUIET = Style(10.5, MUTED)
_MOST_REFLECTIONS = 12
_LONGEST_TEXT = 60_000
_LONGEST_STATE = 1000


class Inspector:
    """One seat's records, read when it is first chosen."""

    def __init__(self, scene: Scene, name: str) -> None:
        self._scene = scene
        self._name = name
        self._replay = replay = scene.timeline.replay
        self._memories = {memory.number: memory for memory in replay.memories(name)}
        self._by_time = sorted(self._memories.values(), key=lambda memory: (memory.tick, memory.number), reverse=True)
        self._asks = replay.asks(name)[::-1]
        self._retrievals: defaultdict[int, list[RetrievalRow]] = defaultdict(list)
        for retrieval in replay.retrievals(name):
            self._retrievals[retrieval.ask].append(retrieval)
        self._calls: dict[int, list[Entry]] = {}
        self._states = replay.states(name)
        classes = re.findall(r"python:[\w.]*\.(\w+)", str([replay.scenario.get("agent"), replay.changes()]))
        self._added = set(map(snake_case, classes))

    def mind(self, now: float) -> Iterator[Entry]:
        """The state of the user's parts, the latest plan, the other parts, and reflections with their evidence."""
        for revised in islice((each for each in self._known(now) if each.kind == "self"), 1):
            yield Entry(revised.text, "On their mind", self._time(revised.tick), GOLD)
        yield from self._parts(now, added=True)
        plans = [memory for memory in self._known(now) if memory.kind == "plan"]
        for plan in ([each for each in plans if each.text.startswith("Plan for")] or plans)[:1]:
            title, colon, parts = plan.text.partition(": ")
            if title.startswith("Plan for") and colon:
                yield Entry(_without_repeats(parts), title, colour=GREEN)
            else:
                yield Entry(plan.text, "Latest thought", self._time(plan.tick), GREEN)
        yield from self._parts(now, added=False)
        for memory in islice((each for each in self._known(now) if each.kind == "reflection"), _MOST_REFLECTIONS):
            yield Entry(memory.text, "Reflection", self._time(memory.tick), VIOLET)
            for cited in filter(None, map(self._memories.get, memory.cites)):
                yield Entry(cited.text, style=_QUIET, indent=12, bar=RULE)

    def memories(self, now: float) -> Iterator[Entry]:
        for memory in self._known(now):
            heading = f"{memory.kind} · importance {memory.importance(int(now))}"
            yield Entry(memory.text, heading, self._time(memory.tick), _KINDS.get(memory.kind, MUTED))

    def decisions(self, now: float, choose: Callable[[int], object]) -> Iterator[Entry]:
        for ask in self._asks:
            if ask.due <= now:
                text = _summary(ask)
                recalled = sum(len(each.scores) for each in self._retrievals[ask.number])
                heading = ask.kind.replace("_", " ") + (f" · {recalled} recalled" if recalled else "")
                text = text if len(text) < 160 else f"{text[:160]}…"
                yield Entry(text, heading, self._time(ask.tick), BLUE, click=partial(choose, ask.number))

    def has_decided(self, number: int, now: float) -> bool:
        return any(ask.number == number and ask.due <= now for ask in self._asks)

    def decision(self, number: int) -> Iterator[Entry]:
        ask = next(each for each in self._asks if each.number == number)
        yield Entry(_summary(ask), ask.kind.replace("_", " "), self._time(ask.tick), BLUE)
        for retrieval in self._retrievals[number]:
            yield Entry(retrieval.query, f"Recalled for {retrieval.purpose}", colour=GOLD, style=_QUIET)
            for score in retrieval.scores:
                if memory := self._memories.get(score.memory):
                    terms = (
                        ("recency", score.recency, GREEN),
                        ("importance", score.importance, VIOLET),
                        ("relevance", score.relevance, BLUE),
                    )
                    heading = f"score {score.total:.2f}"
                    yield Entry(memory.text, heading, self._time(memory.tick), MUTED, indent=12, bar=RULE, scores=terms)
        if number not in self._calls:
            self._calls[number] = list(self._read_calls(number))
        yield from self._calls[number] or [Entry("No model was asked, so there is no prompt or reply.", style=_QUIET)]

    def _parts(self, now: float, *, added: bool) -> Iterator[Entry]:
        """The state of the parts that the user added, or of the others. What is long is left to the table."""
        fields: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for row in self._states:
            if row.tick <= now and row.part != "thinking" and (row.part in self._added) == added:
                fields[row.part][row.field] = row.value
        for part, values in reversed(fields.items()):
            shown = {name: _itemised(value) for name, value in values.items() if added or len(value) <= _LONGEST_STATE}
            if text := in_words(shown):
                text = text if len(text) <= _LONGEST_STATE else f"{text[:_LONGEST_STATE]}…"
                yield Entry(text, f"State of {part.replace('_', ' ')}", colour=GOLD, style=_QUIET)

    def _read_calls(self, number: int) -> Iterator[Entry]:
        for call in self._replay.calls(self._name, number):
            for message in json.loads(call.request or "{}").get("messages", ()):
                heading = f"Prompt for {call.purpose} ({message.get('role')})"
                yield Entry(str(message.get("content"))[:_LONGEST_TEXT], heading, colour=GOLD, style=_QUIET)
            if call.reply or call.outcome != "answered":
                heading = f"Reply from {call.model}" + (f", attempt {call.attempt + 1}" if call.attempt else "")
                yield Entry(call.reply[:_LONGEST_TEXT], heading, call.outcome.replace("_", " "), GREEN)
        for purpose, reason in self._replay.fallbacks(self._name, number):
            yield Entry(reason, f"No usable answer for {purpose}", colour=RED)

    def _known(self, now: float) -> Iterator[MemoryRow]:
        return (memory for memory in self._by_time if memory.tick <= now)

    def _time(self, tick: int) -> str:
        return self._scene.time_label(tick)


def _itemised(stored: str) -> object:
    """A field's value from its JSON, with a dictionary as a list of lines."""
    if not isinstance(value := json.loads(stored), dict):
        return value
    return [f"{key}: {each if isinstance(each, str) else as_json(each)}" for key, each in value.items()]


def _without_repeats(plan: str) -> str:
    """A line for each part of a plan, but none for an hour that only goes on with the last."""
    parts = plan.rstrip(".").split("; ")
    return "\n".join(part for part, last in zip(parts, ["", *parts], strict=False) if part[6:] != last[6:] or not last)


def _summary(ask: AskRow) -> str:
    return in_words(json.loads(ask.action)) or (
        "rated memories, and reflected if it was time" if ask.kind == "think" else "nothing"
    )
