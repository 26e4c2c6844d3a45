"""An experiment's table, with a row for each person and round, and its plots."""

from collections.abc import Iterator
from itertools import cycle
from typing import TYPE_CHECKING, Any

from townsfolk.analysis import figures
from townsfolk.analysis.figures import Axes, Plot
from townsfolk.analysis.findings import Findings, Score, Scoring
from townsfolk.analysis.tables import Rows, Table, View
from townsfolk.errors import BadInput, check_known
from townsfolk.files.validation import validate
from townsfolk.replays import schema
from townsfolk.replays.reader import RunFile
from townsfolk.worlds.lab import events
from townsfolk.worlds.lab.formulas import as_text
from townsfolk.worlds.lab.settings import LabScenario
from townsfolk.worlds.scenario import Scenario

if TYPE_CHECKING:
    import pandas as pd

_MOST_BARS = 21


def experiment_of(replay: RunFile) -> LabScenario:
    """The run's experiment, without the settings of its players, which reading does not need."""
    own = LabScenario.model_fields.keys() - Scenario.model_fields.keys() | {"world"}
    return validate(LabScenario, {key: value for key, value in replay.scenario.items() if key in own}, replay.path)


def _variables(replay: RunFile) -> list[str]:
    experiment = experiment_of(replay)
    given_to = [f"{each.variable}_to" for each in experiment.phases if each.each_other]
    return [*experiment.recorded, *given_to, *(["strategy"] if _strategies(replay) else []), "fallbacks"]


def _strategies(replay: RunFile) -> dict[str, str]:
    """By seat, for those that rules alone played."""
    experiment, players = experiment_of(replay), replay.header.players
    dealt = zip(replay.header.seats, cycle(experiment.strategies or experiment.strategy_names), strict=False)
    return {seat: strategy for seat, strategy in dealt if tuple(players[seat]) == ("rules",)}


def _rounds(replay: RunFile, view: View) -> Rows:
    """A seat's view has only its own answers. `fallbacks` names the answers that no player gave."""
    failed = {(row.seat, row.tick) for row in replay.pages(schema.fallbacks)}
    strategies = _strategies(replay)
    rows: dict[tuple[int, int, str], dict[str, object]] = {}
    kinds: tuple[type[events.Answered | events.Recorded], ...] = events.Answered, events.Recorded
    for tick, event in view.read(replay, *kinds):
        name = event.actor if isinstance(event, events.Answered) else event.person
        row = rows.setdefault(key := (event.at.game, event.at.round, name), {"fallbacks": ""})
        row.update(zip(("game", "round", "name"), key, strict=True))
        if isinstance(event, events.Recorded):
            # The record has words as formulas get them, in quotation marks.
            row |= {key: value for key, value in event.variables if not isinstance(row.get(key), str)}
            row |= {"group": event.group, "strategy": strategies.get(name)}
        else:
            row |= {event.variable: event.answer, f"{event.variable}_to": event.others}
            if (name, tick - 1) in failed:
                row["fallbacks"] = f"{row['fallbacks']} {event.variable}".strip()
    columns = (*ROUNDS.columns, *_variables(replay))
    for key in sorted(rows, key=lambda key: (*key[:2], rows[key].get("group", 0))):
        yield tuple(list(cell) if isinstance(cell := rows[key].get(column), tuple) else cell for column in columns)


ROUNDS = Table(("game", "round", "group", "name"), _rounds, more_columns=_variables)


def as_one_value(cell: Any) -> Any:
    """A number for each other member counts as their sum."""
    return sum(cell) if isinstance(cell, list) else cell


def _by_condition(replay: RunFile, variable: str | None) -> Iterator[tuple[str, "pd.DataFrame", str]]:
    """Each condition's label and rows, with the variable's name: unless given, that of the first choice or vote."""
    table, experiment = ROUNDS.frame(replay, View()), experiment_of(replay)
    chosen = [each.choose or each.vote for each in experiment.phases]
    if not (variable := variable or next(filter(None, chosen), None)):
        raise BadInput("nothing was chosen in this experiment; name a variable")
    check_known("variable", variable, table.columns)
    table, treatments = table.dropna(subset=[variable]), experiment.treatment_names
    table[variable] = table[variable].map(as_one_value).infer_objects()
    for levels, rows in table.groupby(treatments) if treatments else [((), table)]:
        yield (
            ", ".join(f"{key}={as_text(level)}" for key, level in zip(treatments, levels, strict=True)),
            rows,
            variable,
        )


def _plot_rounds(replay: RunFile, ax: Axes | None, *, variable: str | None = None) -> Axes:
    import pandas as pd

    lines: dict[str, pd.Series[float]] = {}
    for label, rows, name in _by_condition(replay, variable):
        is_number = pd.api.types.is_numeric_dtype(rows[name])
        columns = rows[[name]] if is_number else pd.get_dummies(rows[name])
        for key, means in columns.astype(float).groupby(rows["round"]).mean().items():
            lines[", ".join(filter(None, [label, "" if is_number else str(key)]))] = means
    if all(len(each) < 2 for each in lines.values()):
        raise BadInput("this experiment has only one round")
    ax = figures.axes(ax, f"{name} by round", replay.header.minds, x="round", y="mean" if is_number else "share")
    for at, (label, means) in enumerate(lines.items()):
        ax.plot(means.index, means, "o-", markersize=3, color=figures.colour(at), label=figures.plain(label))
    figures.whole_numbers(ax, "x")
    figures.legend(ax)
    return ax


def _plot_choices(replay: RunFile, ax: Axes | None, *, variable: str | None = None) -> Axes:
    import pandas as pd

    conditions = list(_by_condition(replay, variable))
    if not any(len(rows) for _, rows, _ in conditions):
        raise BadInput("nobody has chosen yet")
    name = conditions[0][2]
    values = pd.concat([rows[name] for _, rows, _ in conditions])
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > _MOST_BARS:
        values = pd.cut(values, _MOST_BARS - 1).map(lambda interval: float(f"{interval.mid:.3g}"))
    shares = {figures.plain(label): values[rows.index].value_counts(normalize=True) for label, rows, _ in conditions}
    table = pd.DataFrame(shares).sort_index()
    if pd.api.types.is_integer_dtype(table.index) and table.index.max() - table.index.min() < _MOST_BARS:
        table = table.reindex(range(table.index.min(), table.index.max() + 1))
    table = table.rename(index=lambda value: figures.plain(as_text(value), 20))
    ax = figures.axes(ax, f"{name}, over all rounds", replay.header.minds)
    table.plot.bar(
        ax=ax, rot=0, legend=False, color=list(map(figures.colour, range(len(shares)))), xlabel="", ylabel="share"
    )
    if conditions[1:]:
        figures.legend(ax)
    return ax


def _scores(replay: RunFile) -> dict[str, Score]:
    totals = {each.person: dict(each.variables).get("total", 0) for _, each in View().read(replay, events.Recorded)}
    return {name: Score(total) for name, total in totals.items() if isinstance(total, int | float)}


FINDINGS = Findings(
    tables={"rounds": ROUNDS},
    plots={
        "rounds": Plot(_plot_rounds, "The mean of a number, or the share of each option, in each round."),
        "choices": Plot(_plot_choices, "How often each answer was given."),
    },
    routine=[events.Grouped.kind, events.Recorded.kind],
    scoring=Scoring("the total payoff", _scores),
)
