"""What can be found out about a forum: its items, its threads, and the herding experiment."""

from collections import Counter

from townsfolk.analysis import figures
from townsfolk.analysis.figures import Axes, Plot
from townsfolk.analysis.findings import Findings
from townsfolk.analysis.intervals import interval
from townsfolk.analysis.tables import Rows, Table, View
from townsfolk.replays.reader import RunFile
from townsfolk.worlds.forum import events
from townsfolk.worlds.forum.metrics import cascade
from townsfolk.worlds.forum.threads import NUDGES, Item


def items_of(replay: RunFile, view: View) -> list[Item]:
    """Every post and comment. A seat's view gives none, since a seat is not told their ids."""
    items: list[Item] = []
    for tick, event in view.read(replay, events.Wrote, events.Filed, events.Counted):
        match event:
            case events.Wrote():
                wrote = event
            case events.Filed():
                parent = None if event.parent is None else items[event.parent]
                text = wrote.actor, wrote.community, wrote.words
                items.append(Item(event.id, tick, *text, parent, event.nudge, wrote.founds))
            case events.Counted():
                for number, score in event.votes:
                    items[number].score = score
    return items


def _items(replay: RunFile, view: View) -> Rows:
    for each in items_of(replay, view):
        where = each.community, each.root.id, each.parent and each.parent.id, each.depth
        yield each.id, replay.clock.when(each.tick), each.author, *where, each.earned, each.nudge, each.words


def _cascades(replay: RunFile, view: View) -> Rows:
    return ((each.id, each.author, *cascade(each)) for each in items_of(replay, view) if each.parent is None)


def _reposts(replay: RunFile, view: View) -> Rows:
    items = items_of(replay, view)
    for tick, event in view.read(replay, events.Spread):
        item = items[event.id]
        depth = item.add_repost(event.name, event.source)
        yield replay.clock.when(tick), event.name, item.id, item.author, event.source, depth


def _follows(replay: RunFile, view: View) -> Rows:
    """The graph as it stands at the end of the view."""
    since: dict[tuple[str, str], int] = {}
    for tick, event in view.read(replay, events.Joined, events.Followed):
        match event:
            case events.Joined():
                since |= {(event.name, whom): tick for whom in event.follows}
            case events.Followed(stops=True):
                del since[event.actor, event.whom]
            case events.Followed():
                since[event.actor, event.whom] = tick
    return ((*edge, replay.clock.when(tick)) for edge, tick in since.items())


def _threads(replay: RunFile) -> dict[int, int]:
    written = zip(replay.events(kinds=[events.Wrote.kind]), items_of(replay, View()), strict=True)
    return {row.id: item.root.id for row, item in written}


def _plot_cascades(replay: RunFile, ax: Axes | None) -> Axes:
    ax = figures.axes(ax, "The sizes of threads", replay.header.minds, x="a post with its comments", y="threads")
    sizes = Counter(cascade(each).size for each in items_of(replay, View()) if each.parent is None)
    if not sizes:
        return figures.say_none(ax, "Nobody has posted.")
    ax.loglog(list(sizes), list(sizes.values()), "o", color=figures.colour(0))
    return ax


def _plot_herding(replay: RunFile, ax: Axes | None) -> Axes:
    ax = figures.axes(
        ax, "A post's score, by its first vote", replay.header.minds, size=(7, 2.6), x="score without that vote"
    )
    posts = [each for each in items_of(replay, View()) if each.nudge]
    if not posts:
        return figures.say_none(ax, "This run has no herding experiment.")
    for row, nudge in enumerate(NUDGES):
        _, mean, low, high = interval([each.earned for each in posts if each.nudge == nudge])
        if mean is not None and low is not None and high is not None:
            ax.plot([low, mean, high], [row] * 3, "-o", markevery=[1], color=figures.colour(row), linewidth=2.5)
    figures.rows(ax, NUDGES)
    return ax


FINDINGS = Findings(
    tables={
        "items": Table(
            ("id", "time", "name", "community", "post", "parent", "depth", "score", "nudge", "words"), _items
        ),
        "cascades": Table(("post", "name", "size", "depth", "breadth"), _cascades),
        "reposts": Table(("time", "name", "item", "author", "from", "depth"), _reposts),
        "follows": Table(("follower", "followed", "since"), _follows),
    },
    plots={
        "cascades": Plot(_plot_cascades, "Both scales are logarithmic."),
        "herding": Plot(_plot_herding, "Means with 95% intervals, which take the posts as independent."),
    },
    copies=[events.Shown.kind, events.Reposted.kind],
    openings=["visit"],
    routine=[
        each.kind
        for each in (
            events.Joined,
            events.Filed,
            events.Spread,
            events.Voted,
            events.Counted,
            events.Browsed,
            events.Shown,
        )
    ],
    threads=_threads,
    social=True,
)
