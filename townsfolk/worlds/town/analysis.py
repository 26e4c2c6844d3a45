"""What can be found out about a town: how its residents spent their time, and who came to what."""

from collections import Counter, defaultdict

from townsfolk.analysis import figures
from townsfolk.analysis.figures import Axes, Plot
from townsfolk.analysis.findings import Findings
from townsfolk.analysis.readers import Reader
from townsfolk.analysis.tables import Rows, Table, View
from townsfolk.analysis.trace import Trace
from townsfolk.files.validation import validate
from townsfolk.replays.reader import RunFile
from townsfolk.sim.clock import Time
from townsfolk.worlds.town import events, understanding
from townsfolk.worlds.town.activities import ACTIVITIES, USES, stretches
from townsfolk.worlds.town.attendance import ATTENDANCE, gathering, guests
from townsfolk.worlds.town.channels import MessageRead
from townsfolk.worlds.town.community import BALLOTS, MESSAGES
from townsfolk.worlds.town.positions import POSITIONS
from townsfolk.worlds.town.settings import TownScenario

_USE_COLOURS = ("#4a5577", "#8fb8e8", "#2fa36b", "#e8742c", "#d6477a")
_MOST_ROWS = 60


def _routines(replay: RunFile, view: View) -> Rows:
    rows = understanding.rows_of(validate(TownScenario, replay.scenario, replay.path))
    return (row for row in rows if view.seat in (None, row.name))


def _plot_time(replay: RunFile, ax: Axes | None) -> Axes:
    seats = replay.header.seats[:_MOST_ROWS]
    size = 7, figures.height_for(len(seats) * 0.8)
    ax = figures.axes(ax, "The use of time", replay.header.minds, size=size, x="hours")
    hours: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for each in stretches(replay, View()):
        hours[each.use][each.name] += each.end - each.start
    before = [0.0] * len(seats)
    for use, colour in zip(USES, _USE_COLOURS, strict=True):
        widths = [hours[use][name] * replay.clock.tick_seconds / 3600 for name in seats]
        ax.barh(range(len(seats)), widths, left=before, color=colour, label=use)
        before = [sum(pair) for pair in zip(before, widths, strict=True)]
    figures.rows(ax, seats)
    figures.legend(ax)
    return ax


def _plot_attendance(
    replay: RunFile,
    ax: Axes | None,
    *,
    news: str | Trace | None = None,
    place: str | None = None,
    start: Time | None = None,
    end: Time | None = None,
    by: str | Reader | None = None,
) -> Axes:
    occasion = gathering(replay, news, place, start, end, by)
    title = f"Who came to {occasion.place} at {replay.clock.label(occasion.start)}"
    ax = figures.axes(ax, title, replay.header.minds, size=(7, 2.6), x="people")
    counts = Counter((each.heard, each.came) for each in guests(replay, View(), occasion) if not each.host)
    came, absent = ([counts[heard, there] for heard in (True, False)] for there in (True, False))
    for widths, left, colour, label in (
        (came, [0, 0], figures.colour(2), "came"),
        (absent, came, "#d5d9e2", "did not"),
    ):
        bars = ax.barh([0, 1], widths, left=left, color=colour, label=label)
        ax.bar_label(bars, [str(each or "") for each in widths], label_type="center")
    figures.rows(ax, [f'had heard of "{occasion.news}"', "had not"])
    figures.whole_numbers(ax, "x")
    figures.legend(ax)
    return ax


FINDINGS = Findings(
    tables={
        "positions": POSITIONS,
        "activities": ACTIVITIES,
        "attendance": ATTENDANCE,
        "routines": Table(understanding.Row._fields, _routines),
        "messages": MESSAGES,
        "ballots": BALLOTS,
    },
    plots={
        "attendance": Plot(
            _plot_attendance, "Those who had heard before it began, and the others, without the host.", traces=True
        ),
        "time": Plot(_plot_time, "How each resident spent the run."),
    },
    routine=[each.kind for each in (*events.ROUTINE, MessageRead)],
    openings=["reaction"],
    social=True,
)
