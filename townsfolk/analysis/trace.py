"""Who has heard something, since when and from whom; and who has heard it denied."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from townsfolk.analysis import figures
from townsfolk.analysis.casts import CastColumns
from townsfolk.analysis.claims import Stance
from townsfolk.analysis.figures import Axes
from townsfolk.analysis.readers import Reader, lines_of, reader_for, stances
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import EventRow
from townsfolk.sim.clock import Clock

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Knower:
    name: str
    tick: int
    time: datetime
    source: str | None
    """Who told or showed them; None for someone who knew it from the start, or found it out alone."""
    text: str = ""
    """The event in which they heard it."""

    @property
    def origin(self) -> str:
        return f"from {self.source}" if self.source else "a source"


@dataclass(frozen=True, slots=True)
class Trace:
    text: str
    knowers: tuple[Knower, ...]
    """In the order in which they heard, so a source always comes before those it told."""
    denials: tuple[Knower, ...]
    """Those who have heard it denied or taken back, whether or not they had heard it."""
    unread: tuple[str, ...]
    """The lines that the reader could not read, and left out."""
    reader: str
    """`meaning`, `words` or a language model's name."""
    population: int
    start: datetime
    end: datetime
    minds: str
    cast: CastColumns = field(default_factory=CastColumns, compare=False)

    def __repr__(self) -> str:
        denied = f", and {len(self.denials)} have heard it denied" if self.denials else ""
        return f'<Trace: {len(self.knowers)} of {self.population} have heard "{self.text}"{denied}; {self.method}>'

    @property
    def method(self) -> str:
        return f"read by {self.reader}" + (f", but for {len(self.unread):,} unreadable lines" if self.unread else "")

    def frame(self) -> "pd.DataFrame":
        denied = {each.name: each.time for each in self.denials}
        rows = [(each.name, each.time, each.source, denied.get(each.name), each.text) for each in self.knowers]
        return self.cast.sheet(["name", "time", "from", "denied", "text"], rows).frame()

    def graph(self) -> "nx.DiGraph[str]":
        """An edge from each teller to each hearer. Nodes have the `time` at which they heard."""
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from((each.name, {"time": each.time}) for each in self.knowers)
        graph.add_edges_from((each.source, each.name) for each in self.knowers if each.source)
        return graph

    def hours(self, moment: datetime) -> float:
        return (moment - self.start).total_seconds() / 3600

    def curve(self, hearers: Sequence[Knower] | None = None) -> tuple[list[float], list[int]]:
        """The corners of a staircase: hours since the start, and how many had heard by then."""
        hearers = self.knowers if hearers is None else hearers
        moments = [self.start, *(each.time for each in hearers), self.end]
        return list(map(self.hours, moments)), [*range(len(hearers) + 1), len(hearers)]

    def plot(self, ax: Axes | None = None) -> Axes:
        """How many have heard, over time."""
        title = f'Who has heard "{self.text}"'
        ax = figures.axes(
            ax, title, f"{self.minds}; {self.method}", x="hours since the start", y=f"people, of {self.population}"
        )
        ax.step(*self.curve(), where="post", color=figures.colour(0), label="heard it")
        if self.denials:
            ax.step(*self.curve(self.denials), where="post", color=figures.colour(1), label="heard it denied")
            figures.legend(ax)
        ax.set_ylim(0, self.population)
        figures.whole_numbers(ax)
        return ax

    def plot_tree(self, ax: Axes | None = None) -> Axes:
        """Who told whom: each is listed under their teller, with the hour at which they heard."""
        import networkx as nx

        graph, size = self.graph(), (7, figures.height_for(len(self.knowers)))
        ax = figures.axes(ax, f'Who told whom of "{self.text}"', f"{self.minds}; {self.method}", size=size)
        lines = []
        for source in (each.name for each in self.knowers if not each.source):
            hands = nx.shortest_path_length(graph, source)
            for name in nx.dfs_preorder_nodes(graph, source):
                label = f"{name}, at hour {self.hours(graph.nodes[name]['time']):.1f}"
                lines.append((int(hands[name]), figures.colour(0 if hands[name] else 1), label))
        return figures.outline(ax, lines, max((depth for depth, *_ in lines), default=0) + 7, 9)


def trace(replay: RunFile, text: str, until: int, by: str | Reader | None = None) -> Trace:
    seats, clock, reader = replay.header.seats, replay.clock, reader_for(replay, by)
    knowers, denials, unread = follow(reader, text, replay.events(until=until), seats, clock)
    run = len(seats), clock.start, clock.when(until), replay.header.minds, CastColumns.of(replay)
    return Trace(text, knowers, denials, unread, reader.name, *run)


def follow(
    reader: Reader, claim: str, events: Iterable[EventRow], seats: Sequence[str], clock: Clock
) -> tuple[tuple[Knower, ...], tuple[Knower, ...], tuple[str, ...]]:
    """Those who have heard a claim, those who have heard it denied, and the lines that could not be read."""
    heard: dict[Stance, dict[str, Knower]] = {"tells": {}, "denies": {}}
    unread, cast = [], set(seats)
    for event, stance in _read(reader, claim, events):
        if stance == "unread":
            unread.append(event.text)
            continue
        when, source = clock.when(event.tick), event.actor if event.actor in cast else None
        if source:
            heard[stance].setdefault(source, Knower(source, event.tick, when, None, event.text))
        for name in (each for each in event.audience if each in cast):
            heard[stance].setdefault(name, Knower(name, event.tick, when, source, event.text))
    return tuple(heard["tells"].values()), tuple(heard["denies"].values()), tuple(unread)


def passed_on(reader: Reader, claims: Sequence[str], events: Sequence[EventRow], first: Sequence[str]) -> set[str]:
    """Those who heard any of these claims from one of the `first` to know, at however many removes."""
    reached, by_seats = set(first), [each for each in events if each.actor]
    tellings = {event for claim in claims for event, stance in _read(reader, claim, by_seats) if stance == "tells"}
    for event in sorted(tellings):
        if event.actor in reached:
            reached.update(event.audience)
    return reached.difference(first)


def _read(reader: Reader, claim: str, events: Iterable[EventRow]) -> list[tuple[EventRow, Stance]]:
    """The events that bear on a claim. Events are all that anyone can know, and each distinct line is read once."""
    told = list(lines_of(events))
    lines = list(dict.fromkeys(line for _, line in told))
    read = dict(zip(lines, stances(reader, claim, lines), strict=True))
    return [(event, read[line]) for event, line in told if read[line]]
