"""What agents did in a run, as a table with a row for each person and round."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import pandas as pd

from townsfolk.analysis.intervals import Bounds
from townsfolk.analysis.tables import View
from townsfolk.errors import BadInput
from townsfolk.experiments.people.samples import PERSON, ROUND, UNIT, with_units
from townsfolk.experiments.surveys import responses
from townsfolk.replays.reader import RunFile
from townsfolk.sim.events import Assigned
from townsfolk.worlds.lab.analysis import ROUNDS, as_one_value, experiment_of
from townsfolk.worlds.lab.reading import unswayed

T = TypeVar("T")

SEAT = "(seat)"
"""The column that matches an agent with a person. Unlike `PERSON`, it is the same on every seed."""


@dataclass(frozen=True, slots=True)
class Observations:
    rows: pd.DataFrame
    """One for each person and round."""
    measures: Mapping[str, Sequence[str]]
    """Each with its options. One with none is a number."""
    conditions: Mapping[str, Sequence[object]]
    """Each with its levels, in the scenario's order."""
    limits: Mapping[str, Bounds] = field(default_factory=dict)
    """For the measures whose least and most are the same for everyone."""
    cast: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    """The cast's own columns, by seat."""
    failed: int = 0
    """Answers that are left out, since no player gave them."""
    alone: frozenset[str] = frozenset()
    """The measures that nobody else in a person's group had any part in."""


def of_run(replay: RunFile, label: object) -> Observations:
    """A lab's rounds, and the latest answers to a survey in any world. `label` sets the run apart from others."""
    found = _of_survey(replay)
    if replay.header.world == "lab":
        found = _with_survey(_of_lab(replay), found) if found else _of_lab(replay)
    if not found:
        raise BadInput(f"{replay.path}: has nothing to compare; run a lab's scenario, or put a survey to this run")
    rows = found.rows.assign(**{SEAT: found.rows["name"], ROUND: found.rows.get("round", 1)})
    group = f"{label} " + rows["group"].astype(str) if replay.header.world == "lab" else None
    rows = with_units(rows, f"{label} " + rows["name"], group)
    return replace(found, rows=rows, cast=replay.scenario.get("columns") or {})


def _of_lab(replay: RunFile) -> Observations:
    experiment, rows = experiment_of(replay), ROUNDS.frame(replay, View()).dropna(subset=["group"])
    if rows.empty:
        raise BadInput(f"{replay.path}: no round has been played yet")
    options = {each.variable: each.options for each in experiment.phases if each.options}
    options |= {f"{name}_result": options.get(name, ()) for name in experiment.votes}
    measures = {}
    for name in experiment.outcomes:
        rows[name] = rows[name].map(as_one_value)
        words = [
            each for each in dict.fromkeys([*options.get(name, ()), *rows[name].dropna()]) if isinstance(each, str)
        ]
        if name not in (each.answer for each in experiment.phases):
            measures[name] = words
    # What was worked out from an answer that fell back is no more the player's than that answer is.
    failed = rows["fallbacks"] != ""
    levels = {name: [value] for name, value in experiment.values.items() if name in experiment.conditions}
    conditions = {
        **levels,
        **experiment.between,
        **experiment.within,
        **({"role": list(experiment.roles)} if experiment.roles else {}),
    }
    limits, alone = experiment.fixed_bounds(), unswayed(experiment)
    return Observations(rows[~failed], measures, conditions, limits, failed=int(failed.sum()), alone=alone)


def _with_survey(lab: Observations, survey: Observations) -> Observations:
    """A person's answers stand in their first row of each game."""
    items = {name: options for name, options in survey.measures.items() if name not in lab.rows}
    first = lab.rows.drop_duplicates(["name", "game"])[["name"]]
    rows = lab.rows.join(first.join(survey.rows.set_index("name"), on="name")[list(items)])
    measures, limits = {**lab.measures, **items}, {**survey.limits, **lab.limits}
    return replace(lab, rows=rows, measures=measures, limits=limits, failed=lab.failed + survey.failed)


def _of_survey(replay: RunFile) -> Observations | None:
    answers = sorted(responses(replay), key=lambda each: each.tick)
    items = {each.item.name: each.item for each in answers if each.item.kind in ("choice", "scale", "number")}
    if not items:
        return None
    latest = {(each.name, each.item.name): each for each in answers if each.item.name in items}
    rows = (
        pd.Series({key: each.answer for key, each in latest.items()}, dtype=object).unstack().reset_index(names="name")
    )
    treatments = {each.treatment: each.treated for _, each in View().read(replay, Assigned)}
    rows = rows.assign(**{name: rows["name"].isin(treated) for name, treated in treatments.items()})
    failed = sum(each.status == "failed" for each in latest.values())
    limits = {
        name: (each.low, each.high) for name, each in items.items() if each.low is not None and each.high is not None
    }
    measures = {name: item.options for name, item in items.items()}
    return Observations(rows, measures, dict.fromkeys(treatments, (False, True)), limits, failed=failed)


def pooled(runs: Sequence[Observations]) -> Observations:
    def merged(tables: Iterable[Mapping[str, Sequence[T]]]) -> dict[str, Sequence[T]]:
        lists: dict[str, Sequence[T]] = {}
        for name, items in (each for table in tables for each in table.items()):
            lists[name] = list(dict.fromkeys([*lists.get(name, ()), *items]))
        return lists

    limits = {name: (min(ends), max(ends)) for name, ends in merged(run.limits for run in runs).items()}
    return Observations(
        pd.concat([run.rows for run in runs], ignore_index=True),
        merged(run.measures for run in runs),
        merged(run.conditions for run in runs),
        limits,
        runs[0].cast,
        sum(run.failed for run in runs),
        frozenset.intersection(*(run.alone for run in runs)),
    )


def as_numbers(observations: Observations, measures: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """The rows with a column of numbers for each measure, or for each option, such as `move=X`. Of two, the first."""
    rows = observations.rows[[PERSON, UNIT, ROUND, SEAT, *observations.conditions]].copy()
    for name, options in measures.items():
        column = observations.rows.get(name, pd.Series(index=rows.index, dtype=float))
        if not options:
            rows[name] = column.astype(float)
        for option in options[:1] if len(options) == 2 else options:
            rows[f"{name}={option}"] = (column == option).astype(float).where(column.notna())
    return rows
