"""Going back from a reflection or an action to the memories behind it, and on to where those came from."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from townsfolk.analysis import figures
from townsfolk.analysis.actions import in_words
from townsfolk.analysis.figures import Axes
from townsfolk.analysis.readers import Line, reader_for, stances
from townsfolk.analysis.speech import words_in
from townsfolk.errors import BadInput, unknown
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import AskRow, MemoryRow
from townsfolk.sim.asks import Think
from townsfolk.text.words import as_json, one_line

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

_KINDS = ("action", "plan", "reflection", "conversation", "observation", "background", "whisper")
_LONGEST_LINE = 180


@dataclass(frozen=True, slots=True)
class Node:
    name: str
    kind: str
    """`action`, or a kind of memory."""
    number: int
    """The ask's number, or the memory's."""
    time: str
    text: str
    causes: tuple["Node", ...] = ()
    inferred: bool = False
    """Whether the record shows only that this was in memory, and not that it was drawn on."""

    @property
    def label(self) -> str:
        return f"{self.name}, {self.kind}{' (inferred)' if self.inferred else ''}: {self.text}"

    @property
    def key(self) -> tuple[str, str, int]:
        return self.name, "action" if self.kind == "action" else "memory", self.number

    def walk(self, depth: int = 0) -> Iterator[tuple[int, "Node"]]:
        yield depth, self
        for cause in self.causes:
            yield from cause.walk(depth + 1)


@dataclass(frozen=True, slots=True)
class Tree:
    """Each thing, with what it rests on below it. Print it to read it."""

    title: str
    roots: tuple[Node, ...]
    minds: str

    def __repr__(self) -> str:
        lines = (f"{'  ' * depth}[{n.time}] {n.label:.{_LONGEST_LINE}}" for depth, n in self._lines())
        return "\n".join([f"{self.title} (played by {self.minds})", *lines])

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [(depth, n.name, n.kind, n.number, n.time, n.text, n.inferred) for depth, n in self._lines()]
        return pd.DataFrame(rows, columns=["depth", "name", "kind", "number", "time", "text", "inferred"])

    def graph(self) -> "nx.DiGraph[tuple[str, str, int]]":
        """An edge from each thing to what it rests on. A node is a seat, `action` or `memory`, and a number."""
        import networkx as nx

        graph: nx.DiGraph[tuple[str, str, int]] = nx.DiGraph()
        for _, node in self._lines():
            graph.add_node(node.key, kind=node.kind, time=node.time, text=node.text)
            graph.add_edges_from((node.key, cause.key) for cause in node.causes)
        return graph

    def plot(self, ax: Axes | None = None, most: int = 40) -> Axes:
        """Draw the first `most` lines of the tree."""
        lines = self._lines()
        ax = figures.axes(ax, self.title, self.minds, size=(10, figures.height_for(min(len(lines), most))))
        shown = [(depth, _colour(node.kind), node.label) for depth, node in lines[:most]]
        more = [(0, figures.GREY, f"and {len(lines) - most} more lines")] if lines[most:] else []
        return figures.outline(ax, shown + more, 36, 8)

    def _lines(self) -> list[tuple[int, Node]]:
        return [line for root in self.roots for line in root.walk()]


class _Provenance:
    def __init__(
        self,
        replay: RunFile,
        most: int,
        depth: int,
        about: str | None = None,
        by: str | None = None,
        *,
        across_seats: bool,
    ) -> None:
        if min(most, depth) < 1:
            raise BadInput("most and depth must be 1 or more")
        self._replay, self._most, self._depth = replay, most, depth
        self._across_seats = across_seats
        self._claim, self._reader = about, reader_for(replay, by)
        self._bearing = cache(self._read_memories)
        self.memories = cache(lambda seat: {each.number: each for each in replay.memories(seat)})
        self.asks = cache(replay.asks)
        self._retrievals = cache(lambda seat: list(replay.retrievals(seat)))
        self._shown: set[tuple[str, int]] = set()

    def of_action(self, seat: str, ask: AskRow, depth: int = 0) -> Node:
        """An action's node. Its causes are the plan that it follows, and the best memories recalled for it."""
        memories = self.memories(seat)
        plans = [m for m in memories.values() if m.tick <= ask.due and m.kind == "plan"]
        concluded = [
            m.number for m in (plans[-1:] if ask.kind == "agenda" else [m for m in plans if m.tick == ask.due])
        ]
        scores = [score for each in self._retrievals(seat) if each.ask == ask.number for score in each.scores]
        recalled = [score.memory for score in sorted(scores, key=lambda score: -score.total)]
        text = f"{ask.kind}: {one_line(in_words(json.loads(ask.action))) or 'nothing'}"
        causes = self._causes(seat, [*concluded, *recalled], depth) or self._first_knowledge(seat, ask, depth)
        return Node(seat, "action", ask.number, self._replay.clock.label(ask.due), text, causes)

    def of_memory(self, memory: MemoryRow, depth: int = 0) -> Node:
        """A memory's node. Its causes are listed only where it first appears in the tree."""
        causes: tuple[Node, ...] = ()
        if (key := (memory.seat, memory.number)) not in self._shown:
            self._shown.add(key)
            causes = self._causes(memory.seat, list(memory.cites), depth) or self._speech_behind(memory, depth)
        return Node(memory.seat, memory.kind, memory.number, self._replay.clock.label(memory.tick), memory.text, causes)

    def _causes(self, seat: str, numbers: list[int], depth: int) -> tuple[Node, ...]:
        known = filter(None, map(self.memories(seat).get, dict.fromkeys(numbers) if depth < self._depth else ()))
        if self._claim:
            # Having told others is no source, and what has been followed once need not be shown again.
            known = filter(
                lambda m: m.source != seat and (seat, m.number) not in self._shown and self._bears_on_it(m), known
            )
        return tuple(self.of_memory(each, depth + 1) for each in islice(known, self._most))

    def _first_knowledge(self, seat: str, ask: AskRow, depth: int) -> tuple[Node, ...]:
        """The seat's first memory of the subject, marked as inferred: memories such as a diary leave no record."""
        earlier = (each for each in self.memories(seat).values() if each.tick <= ask.tick and self._bears_on_it(each))
        first = islice(earlier, 1 if self._claim and depth < self._depth else 0)
        return tuple(replace(self.of_memory(each, depth + 1), inferred=True) for each in first)

    def _bears_on_it(self, memory: MemoryRow) -> bool:
        return memory.number in self._bearing(memory.seat)

    def _read_memories(self, seat: str) -> set[int]:
        """The numbers of a seat's memories that tell or deny the claim."""
        memories = list(self.memories(seat).values()) if self._claim else []
        lines = [Line(each.words or each.text, each.source if each.words else None, seat) for each in memories]
        read = stances(self._reader, self._claim, lines) if self._claim else []
        return {each.number for each, stance in zip(memories, read, strict=True) if stance in ("tells", "denies")}

    def _speech_behind(self, memory: MemoryRow, depth: int) -> tuple[Node, ...]:
        """For a memory of another seat's words, the action in which that seat said them."""
        spoken_by_a_seat = memory.source in self._replay.header.players
        if not (self._across_seats and spoken_by_a_seat) or memory.event is None or depth >= self._depth:
            return ()
        event = next(self._replay.events(after=memory.event - 1), None)
        words = as_json(event and words_in(event))
        spoken = [ask for ask in self.asks(memory.source) if ask.due <= memory.tick and words in ask.action]
        return (self.of_action(memory.source or "", spoken[-1], depth + 1),) if spoken else ()


def reflections(replay: RunFile, seat: str, tick: int, most: int, depth: int) -> Tree:
    """A seat's reflections, the latest first. One that a later reflection cites is shown under that one."""
    provenance = _Provenance(replay, most, depth, across_seats=False)
    own = [each for each in provenance.memories(seat).values() if each.kind == "reflection" and each.tick <= tick]
    roots: list[Node] = []
    for memory in reversed(own):
        if all(node.number != memory.number for root in roots for _, node in root.walk()):
            roots.append(provenance.of_memory(memory))
    return Tree(f"What {seat} has concluded, and from what", tuple(roots), replay.header.minds)


def why(
    replay: RunFile, seat: str, tick: int, kind: str | None, about: str | None, by: str | None, most: int, depth: int
) -> Tree:
    provenance = _Provenance(replay, most, depth, about, by, across_seats=True)
    asks = [ask for ask in provenance.asks(seat) if ask.due <= tick and ask.kind != Think.kind]
    if not (fitting := [ask for ask in asks if kind in (None, ask.kind)]):
        missing = unknown("action", kind, dict.fromkeys(ask.kind for ask in asks)) if kind else "no action"
        raise BadInput(f"by {replay.clock.label(tick)} {seat} has taken {missing}")
    root = provenance.of_action(seat, max(fitting, key=lambda ask: (ask.due, ask.number)))
    return Tree(f"Why {seat} did this", (root,), replay.header.minds)


def _colour(kind: str) -> str:
    return figures.colour(_KINDS.index(kind)) if kind in _KINDS else figures.GREY
