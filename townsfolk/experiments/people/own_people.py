"""What real people did by a user's file, as a table with the same columns as the agents'."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from townsfolk.analysis.intervals import Bounds
from townsfolk.errors import BadInput, unknown
from townsfolk.experiments.people.observations import SEAT, Observations
from townsfolk.experiments.people.samples import PERSON, ROUND, with_units
from townsfolk.files.cells import read_number, read_truth
from townsfolk.files.io import File
from townsfolk.files.spreadsheets import Spreadsheet, of_frame, read_spreadsheet
from townsfolk.text.spelling import as_key, spelt
from townsfolk.text.words import listed
from townsfolk.worlds.lab.formulas import as_text

_IDS = ("name", "id", "person", "participant", "respondent", "subject")
_GROUPS = ("group", "pair", "team")
_NUMBERINGS = {"round": ("round", "period"), "game": ("game", "match", "supergame")}


def of_people(given: File | pd.DataFrame, agents: Observations) -> tuple[Observations, list[str]]:
    """A user's table, of which the columns count that are named like the agents'. Also says what is left out."""
    sheet = of_frame(given) if isinstance(given, pd.DataFrame) else read_spreadsheet(Path(given))
    table = _in_the_runs_terms(sheet, agents)
    if not (measures := {name: options for name, options in agents.measures.items() if name in table}):
        raise BadInput(f"{sheet.source}: has no column that the run has; name one {' or '.join(agents.measures)}")
    conditions = {name: levels for name, levels in agents.conditions.items() if name in table}
    key, seats, notes = _matching(table, agents)
    group_key = next((each for each in _GROUPS if each in table), None)
    rows = table.assign(**{ROUND: table.get("round", 1), SEAT: seats}).dropna(subset=[ROUND, *conditions])
    rows = _with_persons(rows, key, group_key, conditions, sheet.source)
    for name, levels in reversed(conditions.items()):
        if len(rows) and not rows[name].isin(levels).any():
            had = " or ".join(map(as_text, levels))
            raise BadInput(f"{sheet.source}: {name} is never {had}, as it is in the run; write its levels alike")
        rows = _in_order(rows, name, levels)
    used = (*measures, *conditions, *_NUMBERINGS, "session", group_key, key)
    if unused := [column for column in table.columns if column not in used]:
        notes.append(f"These columns of the people's file are not compared: {listed(unused)}.")
    if left_out := len(table) - len(rows):
        notes.append(f"{left_out} of the people's rows are left out, since they lack a round or a condition.")
    return Observations(rows, measures, conditions, alone=agents.alone), notes


def _in_the_runs_terms(sheet: Spreadsheet, agents: Observations) -> pd.DataFrame:
    """The sheet by line number, with its columns named and its cells written as the run has them."""
    own = {**agents.measures, **agents.conditions}
    known = [*own, *chain(*_NUMBERINGS.values()), "session", *_GROUPS, *_IDS]
    table = pd.DataFrame(sheet.records(), index=[line for line, _ in sheet.rows], dtype=object)
    table = table.rename(columns=lambda column: spelt(column, known))
    for name, aliases in _NUMBERINGS.items():
        given_as = [each for each in aliases if each in table and each not in own]
        table = table.rename(columns=dict.fromkeys(given_as[:1], name))
    for name in (each for each in (*own, "round") if each in table):
        words = [each for each in own.get(name, ()) if isinstance(each, str)]
        read = partial(_cell, words=words, limits=agents.limits.get(name), takes_any_word=name in agents.conditions)
        table[name] = [read(f"{sheet.source}, line {line}, {name}", cell) for line, cell in table[name].items()]
    return table


def _with_persons(
    rows: pd.DataFrame, key: str | None, group_key: str | None, conditions: Iterable[str], source: str
) -> pd.DataFrame:
    """The rows with their persons and units. Each person must have at most one row a round."""
    if (early := rows.index[rows[ROUND] < 1]).size:
        raise BadInput(f"{source}, line {early[0]}: rounds begin at 1; take out practice rounds, or renumber")
    lines = "line " + rows.index.to_series().astype(str)
    person = rows[key].astype(str).fillna(lines) if key else lines
    # Groups are often numbered anew in each session or condition, and so are people.
    within = pd.Series("", index=rows.index)
    for column in (each for each in (*conditions, "session") if each in rows):
        within += rows[column].astype(str).fillna("") + " "
    rows = with_units(rows, within + person, within + rows[group_key].astype(str) if group_key else None)
    if (again := rows.index[rows.duplicated([PERSON, ROUND, *(["game"] if "game" in rows else [])])]).size:
        raise BadInput(
            f"{source}, line {again[0]}: {key} {person[again[0]]} has an earlier row; "
            "tell the two apart in a column round, game or session"
        )
    return rows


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
    number: float | None = read_truth(str(cell))
    if number is None:
        number = read_number(cell) if isinstance(cell, str) else cell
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
