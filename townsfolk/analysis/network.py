"""Who knows whom, and who talks to whom. Events of a kind in `copies` tie nobody: to read a post is not to talk."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from townsfolk.analysis import figures
from townsfolk.analysis.casts import CastColumns
from townsfolk.analysis.figures import Axes
from townsfolk.analysis.sheets import Sheet
from townsfolk.analysis.speech import addressed, words_in
from townsfolk.analysis.tables import Rows, View
from townsfolk.replays.reader import RunFile
from townsfolk.sim.events import Recalled
from townsfolk.text.names import Roster

if TYPE_CHECKING:
    import networkx as nx

DENSITY_COLUMNS = ("tick", "time", "talked", "acquainted")
_MOST_NAMES = 60


class _Tie(NamedTuple):
    tick: int
    pair: tuple[str, str]
    spoke: bool


def _ties(copies: Collection[str], replay: RunFile, view: View) -> Iterator[_Tie]:
    """Each line between two seats; each pair who remember a talk; and each who are told of each other at the start."""
    seats = replay.header.players
    roster, briefed = Roster(seats), set()
    for event in view.events(replay):
        if event.kind in copies:
            continue
        if event.actor in seats and words_in(event):
            for name in addressed(event, seats):
                yield _Tie(event.tick, _pair(event.actor, name), True)
        elif event.kind == Recalled.kind and (old := Recalled.model_validate_json(event.data)).sort != "background":
            for name in old.to if old.source in seats else ():
                if name in seats and event.audience[0] in (name, old.source):
                    yield _Tie(event.tick, _pair(old.source, name), False)
        elif event.tick == 0 and event.actor is None and len(event.audience) == 1:
            (me,) = event.audience
            for name in roster.named_in(event.text):
                briefed.add((me, name))
                if name != me and (name, me) in briefed:
                    yield _Tie(0, _pair(me, name), False)


def _pair(one: str | None, other: str) -> tuple[str, str]:
    return min(one or "", other), max(one or "", other)


def network(copies: Collection[str], replay: RunFile, view: View) -> "nx.Graph[str]":
    """Edges have the number of `lines` spoken, the time `since` which the two are tied, and `known` from the start."""
    import networkx as nx

    graph: nx.Graph[str] = nx.Graph()
    cast = CastColumns.of(replay).by_name
    graph.add_nodes_from((name, dict(cast.get(name, {}))) for name in replay.header.seats)
    for tick, pair, spoke in _ties(copies, replay, view):
        if not graph.has_edge(*pair):
            graph.add_edge(*pair, lines=0, since=replay.clock.when(tick), known=not spoke)
        graph.edges[pair]["lines"] += spoke
    return graph


def density(copies: Collection[str], replay: RunFile, view: View) -> Rows:
    count = len(replay.header.seats)
    pairs, tied, talked = max(count * (count - 1) // 2, 1), set[tuple[str, str]](), set[tuple[str, str]]()
    rows = {0: (0.0, 0.0)}
    for tick, ties in groupby(_ties(copies, replay, view), lambda tie: tie.tick):
        before = len(talked), len(tied)
        for _, pair, spoke in ties:
            tied.add(pair)
            if spoke:
                talked.add(pair)
        if (len(talked), len(tied)) != before:
            rows[tick] = len(talked) / pairs, len(tied) / pairs
    rows[replay.tick(view.until)] = len(talked) / pairs, len(tied) / pairs
    return ((tick, replay.clock.when(tick), *shares) for tick, shares in rows.items())


def plot_density(copies: Collection[str], replay: RunFile, ax: Axes | None) -> Axes:
    ax = figures.axes(
        ax, "The density of the network", replay.header.minds, x="hours since the start", y="share of all pairs"
    )
    frame = Sheet(DENSITY_COLUMNS, list(density(copies, replay, View()))).frame()
    for number, (column, label) in enumerate({"acquainted": "know each other", "talked": "have talked"}.items()):
        hours = frame.tick * replay.clock.tick_seconds / 3600
        ax.step(hours, frame[column], where="post", color=figures.colour(number), label=label)
    ax.set_ylim(bottom=0)
    figures.legend(ax)
    return ax


def plot_network(copies: Collection[str], replay: RunFile, ax: Axes | None) -> Axes:
    import networkx as nx

    ax = figures.axes(ax, "Who has talked with whom", replay.header.minds, size=(7, 5.5))
    graph = network(copies, replay, View())
    places = nx.spring_layout(graph, seed=0, weight=None, k=2 / max(len(graph), 1) ** 0.5, iterations=200)
    most = max((tie["lines"] for *_, tie in graph.edges(data=True)), default=0) or 1
    for one, other, tie in graph.edges(data=True):
        shade, width = figures.GREY if tie["known"] else figures.colour(0), 0.5 + 3 * tie["lines"] / most
        ax.plot(*zip(places[one], places[other], strict=True), color=shade, linewidth=width, alpha=0.7)
    for label, shade in (("knew each other", figures.GREY), ("met in the run", figures.colour(0))):
        ax.plot([], [], color=shade, label=label)
    for name, place in places.items():
        ax.plot(*place, "o", color=figures.INK, markersize=5)
        if len(places) <= _MOST_NAMES:
            box = {"facecolor": "white", "alpha": 0.7, "pad": 0.6, "linewidth": 0}
            label, (x, y) = figures.plain(name, 24), place
            ax.annotate(label, (x, y), (0, 6), textcoords="offset points", ha="center", fontsize=7.5, bbox=box)
    ax.set_axis_off()
    ax.margins(0.08)
    figures.legend(ax)
    return ax
