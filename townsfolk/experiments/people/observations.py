"""What agents did in a run, and what people did by a user's file, as tables with the same columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from townsfolk.analysis.intervals import Bounds
from townsfolk.analysis.tables import View
from townsfolk.errors import BadInput, unknown
from townsfolk.experiments.people.samples import PERSON, ROUND, UNIT, with_units
from townsfolk.experiments.surveys import responses
from townsfolk.files.cells import read_number
from townsfolk.files.io import File
from townsfolk.files.spreadsheets import of_frame, read_spreadsheet
from townsfolk.replays.reader import RunFile
from townsfolk.sim.events import Assigned
from townsfolk.text.spelling import as_key, spelt
from townsfolk.text.words import listed
from townsfolk.worlds.lab.analysis import ROUNDS, as_one_value, experiment_of
from townsfolk.worlds.lab.formulas import as_text
from townsfolk.worlds.lab.reading import unswayed
from townsfolk.worlds.lab.settings import TRUTH

T = TypeVar("T")

SEAT = "(seat)"
"""The column that matches an agent with a person. Unlike `PERSON`, it is the same on every seed."""

_IDS = ("name", "id", "person", "participant", "respondent", "subject")
_GROUPS = ("group", "pair", "team")
_NUMBERINGS = {"round": ("round", "period"), "game": ("game", "match", "supergame")}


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


def of_people(given: File | pd.DataFrame, agents: Observations) -> tuple[Observations, list[str]]:
    """A user's table, of which the columns count that are named like the agents'. Also says what is left out."""
    sheet = of_frame(given) if isinstance(given, pd.DataFrame) else read_spreadsheet(Path(given))
    known = [*agents.measures, *agents.conditions, *chain(*_NUMBERINGS.values()), "session", *_GROUPS, *_IDS]
    table = pd.DataFrame(sheet.records(), dtype=object).rename(columns=lambda column: spelt(column, known))
    for name, aliases in _NUMBERINGS.items():
        given_as = [each for each in aliases if each in table and each not in {**agents.measures, **agents.conditions}]
        table = table.rename(columns=dict.fromkeys(given_as[:1], name))
    lines = pd.Series([str(line) for line, _ in sheet.rows])
    if not (measures := {name: options for name, options in agents.measures.items() if name in table}):
        raise BadInput(f"{sheet.source}: has no column that the run has; name one {' or '.join(agents.measures)}")
    conditions = {name: levels for name, levels in agents.conditions.items() if name in table}
    for name in (each for each in (*measures, *conditions, "round") if each in table):
        words = [each for each in {**measures, **conditions}.get(name, ()) if isinstance(each, str)]
        read = partial(_cell, words=words, limits=agents.limits.get(name), takes_any_word=name in conditions)
        table[name] = list(map(read, f"{sheet.source}, line " + lines + f", {name}", table[name]))
    key, seats, notes = _matching(table, agents)
    group_key = next((each for each in _GROUPS if each in table), None)
    person = table[key].astype(str).fillna(lines) if key else lines
    rows = table.assign(**{ROUND: table.get("round", 1), SEAT: seats}).dropna(subset=[ROUND, *conditions])
    if (early := rows.index[rows[ROUND] < 1]).size:
        raise BadInput(
            f"{sheet.source}, line {lines[early[0]]}: rounds begin at 1; take out practice rounds, or renumber"
        )
    # Groups are often numbered anew in each session or condition, and so are people.
    within = pd.Series("", index=rows.index)
    for column in (each for each in (*conditions, "session") if each in rows):
        within += rows[column].astype(str).fillna("") + " "
    rows = with_units(rows, within + person[rows.index], within + rows[group_key].astype(str) if group_key else None)
    if (again := rows.duplicated([PERSON, ROUND, *(["game"] if "game" in rows else [])])).any():
        at = rows.index[again][0]
        raise BadInput(
            f"{sheet.source}, line {lines[at]}: {key} {person[at]} has an earlier row; "
            "tell the two apart in a column round, game or session"
        )
    for name, levels in reversed(conditions.items()):
        if len(rows) and not rows[name].isin(levels).any():
            had = " or ".join(map(as_text, levels))
            raise BadInput(f"{sheet.source}: {name} is never {had}, as it is in the run; write its levels alike")
        rows = _in_order(rows, name, levels)
    used = (*measures, *conditions, *_NUMBERINGS, "session", group_key, key)
    if unused := [column for column in table.columns if column not in used]:
        notes.append(f"These columns of the people's file are not compared: {listed(unused)}.")
    if len(rows) < len(table):
        notes.append(
            f"{len(table) - len(rows)} of the people's rows are left out, since they lack a round or a condition."
        )
    return Observations(rows, measures, conditions, alone=agents.alone), notes


def _in_order(rows: pd.DataFrame, condition: str, levels: Sequence[object]) -> pd.DataFrame:
    """Sorted by the scenario's levels, and with each written as the scenario has it, such as True for 1."""
    known: list[Any] = list(dict.fromkeys([*levels, *rows[condition]]))
    ranks = rows[condition].map(known.index)
    return rows.assign(**{condition: [known[rank] for rank in ranks]}).loc[ranks.sort_values(kind="stable").index]


def _cell(where: str, cell: Any, *, words: Sequence[str], limits: Bounds | None, takes_any_word: bool) -> Any:
    """A cell as the agents' table has such a one: a number within any `limits`, or one of the `words`."""
    if pd.isna(cell):
        return None
    if words:
        if (word := spelt(str(cell), words)) not in words and not takes_any_word:
            raise BadInput(f"{where}: the run has {unknown('option', word, words)}")
        return word
    number = TRUTH.get(as_key(cell), read_number(cell)) if isinstance(cell, str) else cell
    if number is None:
        raise BadInput(f'{where}: "{cell:.60}" is no number; mend it, or leave the cell empty')
    if limits and not limits[0] <= number <= limits[1]:
        raise BadInput(
            f"{where}: {number} is not from {limits[0]:g} to {limits[1]:g}; mend it, or leave the cell empty"
        )
    return number + 0


def _matching(table: pd.DataFrame, agents: Observations) -> tuple[str | None, "pd.Series[Any]", list[str]]:
    """The column that says who a person is; each row's seat, if the run's cast has that column too; and any notes."""
    own_key, nobody = next((column for column in _IDS if column in table), None), pd.Series(None, table.index, object)
    has_sessions = "session" in table and any(spelt("session", own) in own for own in agents.cast.values())
    for column in (each for each in table.columns if each in _IDS or as_key(each).endswith("id")):
        keys = ["session", column] if has_sessions else [column]
        seats = {
            tuple(str(own.get(spelt(key, own), seat if key == "name" else None)) for key in keys): seat
            for seat, own in agents.cast.items()
        }
        found = pd.Series([seats.get(tuple(map(str, row))) for row in table[keys].to_numpy()], table.index, object)
        if len(seats) < len(agents.cast) or found.where(table[column].notna()).isna().all():
            continue
        if "session" in table and table["session"].groupby(found).nunique().max() > 1:
            note = f"No agent is matched with a person: {column} repeats across sessions, and the cast has no session."
            return column, nobody, [note]
        return column, found.where(table[column].notna()), []
    return own_key, nobody, []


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
