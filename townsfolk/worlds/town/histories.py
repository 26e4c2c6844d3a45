"""Finding and reading the file that gives the personas of a Generative Agents simulation their past."""

import csv
import difflib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from townsfolk.errors import BadInput, unknown
from townsfolk.files.io import read_table, read_text
from townsfolk.files.rows import trim_cells
from townsfolk.text.names import Roster
from townsfolk.text.words import fold, listed, sentences
from townsfolk.worlds.town.maps.folders import files_in, within

_LONGEST_MEMORY = 2000
_ONE_NAME = 2
"""How much worse a file fits for one wrong name: a stranger more, and a persona fewer."""
_MOST_COLUMNS = 4
_HOW = "--set history=FILE"


class _History(NamedTuple):
    file: Path
    statements: dict[str, list[str]]
    """By the name of each persona of the cast who has a row."""
    strangers: list[str]
    """The other names that have rows."""


def read_history(
    chosen: str | None, folder: Path, assets: Path, names: Sequence[str], notes: list[str]
) -> tuple[dict[str, list[str]], str]:
    """Each persona's statements, from the `chosen` file or else the one that fits best, and a remark that names it.

    `notes` gets what was left out.
    """
    own = [*files_in(folder, ".csv"), *files_in(within(folder, "personas"), ".csv")]
    shared = [*files_in(assets, ".csv"), *files_in(assets.parent, ".csv")]
    if chosen is None:
        history = _best(own, names, notes) or _best(shared, names, notes)
    else:
        history = None if fold(chosen) in ("", "none", "false") else _named(chosen, [*own, *shared], names)
    if history is None:
        if chosen is None:
            notes.append(f"No CSV file fits these personas as their history; name one with {_HOW}, or none.")
        return {}, "No history was loaded."
    count = sum(map(len, history.statements.values()))
    remark = f"The history is {history.file.name} (statements: {count:,}); {_HOW} chooses another, or none."
    if without := [name for name in names if not history.statements.get(name)]:
        notes.append(f"{history.file.name} has nothing for {_some(without)}.")
    if history.strangers:
        notes.append(
            f"The history's rows for {_some(history.strangers)} are not used, since no persona has such a name."
        )
    return history.statements, remark


def _named(chosen: str, files: list[Path], names: Sequence[str]) -> _History:
    """A file of the simulation or its map by its name, or any file by its path."""
    name = fold(Path(chosen).name)
    fitting = (each for each in files if name in (fold(each.name), fold(each.stem)))
    if not (file := Path(chosen) if Path(chosen).is_file() else next(fitting, None)):
        raise BadInput(f"history: {unknown('file', chosen, [each.name for each in files])}")
    if not (history := _read(file, names)).statements:
        raise BadInput(f"{file}: has no row for any persona; each row needs a name, and then its statements")
    return history


def _best(files: list[Path], names: Sequence[str], notes: list[str]) -> _History | None:
    """The file whose names differ least from the cast. Of near equals, one named for a cast of this size is meant.

    A file that is mostly about other people fits only if it has the whole cast.
    """
    histories = []
    for file in files:
        try:
            histories.append(_read(file, names))
        except BadInput as error:
            if "history" in fold(file.name):
                notes.append(f"Passed over: {str(error).replace(str(file), file.name)}.")
    histories = [each for each in histories if len(each.statements) > min(len(each.strangers), len(names) - 1)]
    misfits = {each.file: len(each.strangers) - len(each.statements) for each in histories}
    fitting = [each for each in histories if misfits[each.file] <= min(misfits.values()) + _ONE_NAME]
    best = [each for each in fitting if fold(each.file.stem).endswith(f"init_n{len(names)}")] or fitting
    if any(each.statements != best[0].statements for each in best):
        choices = listed([each.file.name for each in best])
        raise BadInput(f"{best[0].file.parent}: {choices} fit the personas alike; choose one with {_HOW}, or none")
    if others := [each.file.name for each in fitting if each not in best]:
        notes.append(f"These histories fit the personas too, and are not used: {_some(others)}.")
    return next(iter(best), None)


def _read(file: Path, names: Sequence[str]) -> _History:
    """A row is a name, and then statements that semicolons part. The original asks nothing of the header."""
    cast, roster = {fold(name): name for name in names}, Roster(names)
    try:
        rows, has_header = [cells for _, cells in read_table(file, ["Name", "Whisper"])], False
    except BadInput:
        rows, has_header = _loose_rows(file, cast), True
    without_row = cast.keys() - {fold(typed) for typed, _ in rows}
    history = _History(file, {}, [])
    for at, (typed, whisper) in enumerate(rows):
        # A name with a number is not misspelt: `Agent 10` is no `Agent 1`.
        near = [] if any(map(str.isdigit, typed)) else difflib.get_close_matches(fold(typed), without_row, 1, 0.88)
        name = cast.get(fold(typed)) or next((cast[each] for each in near), None)
        if name and any(map(str.isalpha, whisper)):
            parts = [part.strip() for part in whisper.split(";") if part.strip()]
            parts = [each for part in parts for each in (sentences(part) if len(part) > _LONGEST_MEMORY else [part])]
            history.statements.setdefault(name, []).extend(_respelt(each, roster) for each in parts)
        elif not name and whisper and not (has_header and at == 0) and typed not in history.strangers:
            history.strangers.append(typed)
    return history


def _loose_rows(file: Path, cast: Collection[str]) -> list[list[str]]:
    """As the original reads them, which lets a stray quote pass. Names show the delimiter, and their column."""
    lines = read_text(file).splitlines(keepends=True)
    try:
        tables = [[row for row in csv.reader(lines, delimiter=each) if row] for each in ",;\t"]
    except csv.Error as error:
        raise BadInput(f"{file}: is not valid CSV ({error})") from None
    columns = [(table, at) for table in tables for at in range(_MOST_COLUMNS)]
    rows, name_at = max(columns, key=lambda each: sum(_cell(row, each[1]) in cast for row in each[0]))
    first = next((at for at, row in enumerate(rows) if _cell(row, name_at) in cast), 0)
    # The statements are in the longest other column. If that is the last, it may have been split at its commas.
    width = min(max(len(trim_cells(rows[0])) if first else 0, name_at + 1, 2), _MOST_COLUMNS)
    text_at = max(set(range(width)) - {name_at}, key=lambda at: sum(len(_cell(row, at)) for row in rows))
    end = None if text_at == width - 1 else text_at + 1
    return [["".join(row[name_at : name_at + 1]).strip(), ",".join(row[text_at:end]).strip(" ,")] for row in rows]


def _cell(row: list[str], at: int) -> str:
    return fold(row[at]) if at < len(row) else ""


def _respelt(statement: str, roster: Roster) -> str:
    """With each misspelt full name put right, so that it is found again."""
    for mention in reversed(roster.mentions(statement)):
        written = statement[mention.start : mention.end].removesuffix("'s").removesuffix("’s")
        if " " in written:
            statement = statement[: mention.start] + mention.name + statement[mention.start + len(written) :]
    return statement


def _some(names: Sequence[str]) -> str:
    shown = [f"{name:.60}" for name in names[:5]]
    return listed([*shown, f"{len(names) - 5:,} more"] if names[5:] else shown)
