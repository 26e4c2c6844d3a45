"""What can be found out about a team: its messages, its dead letters and its answers."""

from townsfolk.analysis import figures
from townsfolk.analysis.figures import Axes, Plot
from townsfolk.analysis.findings import Findings, Score, Scoring
from townsfolk.analysis.tables import Rows, Table, View
from townsfolk.replays.reader import RunFile
from townsfolk.worlds.team.bus_settings import PURPOSES
from townsfolk.worlds.team.events import Answered, Appointed, DeadLetter, Dealt, Envelope, HandedIn, Hired, Saved
from townsfolk.worlds.team.settings import ROLE_NOTE

_ENVELOPE = ("tick", "from", "to", "kind", "number", "reply_to", "topic", "text")


def _row(tick: int, each: Envelope) -> tuple[object, ...]:
    return tick, each.actor, each.to, each.purpose, each.number, each.reply_to, each.topic, each.body.describe()


def _messages(replay: RunFile, view: View) -> Rows:
    return (_row(tick, each) for tick, each in view.read(replay, Envelope))


def _dead_letters(replay: RunFile, view: View) -> Rows:
    for tick, dead in view.read(replay, DeadLetter):
        yield *_row(tick, dead.letter), dead.reason, dead.fate


def _answers(replay: RunFile, view: View) -> Rows:
    for tick, answered in view.read(replay, Answered):
        for each in answered.findings:
            yield tick, each.by, each.part, each.answer, each.confidence


def _files(replay: RunFile, view: View) -> dict[str, str]:
    """The shared workspace, the answers that were handed in, and the roles of hired teammates."""
    files = {each.path[1:]: each.text for _, each in view.read(replay, Saved)}
    for _, outcome in view.read(replay, HandedIn):
        files |= {f"answers/{each.part}.txt": each.answer for each in outcome.findings}
    files |= {f"notes/{each.name}/{ROLE_NOTE}": each.role for _, each in view.read(replay, Hired)}
    return {path: text for path, text in files.items() if text is not None}


def _plot_messages(replay: RunFile, ax: Axes | None) -> Axes:
    seats = replay.header.seats
    ax = figures.axes(
        ax, "Who sent what to whom", replay.header.minds, size=(8, figures.height_for(2 * len(seats))), x="tick"
    )
    for number, name in enumerate(seats):
        turns = [(ask.tick, ask.due - ask.tick) for ask in replay.asks(name)]
        ax.broken_barh(turns, (number - 0.12, 0.24), color="#d5d9e2")
    letters = list(View().read(replay, Envelope))
    for at, purpose in enumerate(PURPOSES):
        own = [
            (tick + 0.08 * (at - 2), seats.index(e.actor), seats.index(e.to))
            for tick, e in letters
            if e.purpose == purpose
        ]
        if own:
            ticks, senders, receivers = zip(*own, strict=True)
            ax.vlines(ticks, senders, receivers, color=figures.colour(at), linewidth=1)
            ax.plot(ticks, receivers, "o", color=figures.colour(at), markersize=5, label=purpose)
    figures.rows(ax, seats)
    figures.whole_numbers(ax, "x")
    figures.legend(ax)
    return ax


def _scores(replay: RunFile) -> dict[str, Score]:
    return {seat: Score(replay.progress.metrics.get(f"pay_{seat}") or 0) for seat in replay.header.seats}


FINDINGS = Findings(
    tables={
        "messages": Table(_ENVELOPE, _messages),
        "dead_letters": Table((*_ENVELOPE, "reason", "fate"), _dead_letters),
        "answers": Table(("tick", "name", "part", "answer", "confidence"), _answers),
    },
    plots={"messages": Plot(_plot_messages, "A dot marks each message's receiver. Grey is a member at work.")},
    scoring=Scoring("the pay", _scores),
    files=_files,
    speech=[Envelope.kind],
    routine=[Appointed.kind, Dealt.kind, Saved.kind],
)
