"""Reading a spreadsheet whose columns are not known beforehand, from CSV or xlsx."""

import re
import zipfile
from collections import Counter
from datetime import date, time
from itertools import dropwhile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from townsfolk.errors import BadInput
from townsfolk.text.files import DELIMITERS, csv_rows, read_text
from townsfolk.text.words import fold, one_line

if TYPE_CHECKING:
    import pandas as pd

Cell = str | int | float | None
_Rows = list[tuple[int, list[str]]]

_WHOLE = re.compile(r"[-+]?(?:0|[1-9]\d{0,14})(?:\.0+)?")
_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,14})?\.\d+(?:e[-+]?\d\d?)?|\de[-+]\d\d?)", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")


class Spreadsheet(NamedTuple):
    source: str
    columns: tuple[str, ...]
    rows: tuple[tuple[int, dict[str, str]], ...]
    """Each with its line, as text."""
    decimal_comma: bool = False

    def number(self, text: str) -> int | float | None:
        """A code with a leading zero, such as a postcode, is no number; nor is `1.200` where it may mean 1200."""
        if self.decimal_comma and _THOUSANDS.fullmatch(text):
            return None
        text = text.replace(",", ".") if self.decimal_comma else text
        return int(float(text)) if _WHOLE.fullmatch(text) else float(text) if _DECIMAL.fullmatch(text) else None


def read_spreadsheet(path: Path) -> Spreadsheet:
    if zipfile.is_zipfile(path) or (path.suffix.lower() in (".xlsx", ".xls") and path.is_file()):
        return _spreadsheet(path, _workbook_rows(path))
    text = read_text(path)
    delimiter = max(DELIMITERS, key=lambda each: _evenness(csv_rows(path, text, each)))
    return _spreadsheet(path, csv_rows(path, text, delimiter), delimiter)


def of_frame(frame: "pd.DataFrame") -> Spreadsheet:
    """An index that has a name is a column."""
    frame = frame.reset_index() if any(frame.index.names) else frame
    cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
    body = [(line, list(map(_text, row))) for line, row in enumerate(cells, 1)]
    return _named("the DataFrame", list(map(_text, frame.columns)), body)


def _spreadsheet(path: Path, rows: _Rows, delimiter: str = ",") -> Spreadsheet:
    """A row above the header that is at most half as wide as most is a title."""
    usual = Counter(len(cells) for _, cells in rows).most_common(1)[0][0] if rows else 0
    rows = list(dropwhile(lambda row: 2 * len(row[1]) <= usual, rows))
    if len(rows) < 2:
        raise BadInput(f"{path}: needs a header, and a row or more below it")
    header = rows[0][1]
    # Qualtrics puts each question's wording, and then its internal name, under the header.
    notes = next((at for at, (_, cells) in enumerate(rows[:3]) if cells[0].startswith('{"ImportId"')), 0)
    body = [(line, cells) for line, cells in rows[1 + notes :] if cells != header]
    for line, cells in (row for row in body if len(row[1]) > max(len(header), usual)):
        raise BadInput(
            f"{path}, line {line}: has {len(cells)} cells, and the header {len(header)}; "
            f"name every column, and quote text that holds a {delimiter!r}"
        )
    return _named(str(path), header + [""] * (usual - len(header)), body)._replace(decimal_comma=delimiter == ";")


def _named(source: str, header: list[str], body: _Rows) -> Spreadsheet:
    used = [n for n, name in enumerate(header) if name or any(any(cells[n : n + 1]) for _, cells in body)]
    columns = {n: one_line(header[n]) or f"column {n + 1}" for n in used}
    if twice := [name for name, count in Counter(map(fold, columns.values())).items() if count > 1]:
        raise BadInput(f'{source}: two columns are called "{twice[0]}"; rename one')
    table = ((line, {name: one_line("".join(cells[n : n + 1])) for n, name in columns.items()}) for line, cells in body)
    return Spreadsheet(source, tuple(columns.values()), tuple(table))


def _evenness(rows: _Rows) -> int:
    """The right delimiter splits most rows alike, and the first rows too."""
    width, count = Counter(len(cells) for _, cells in rows).most_common(1)[0] if rows else (0, 0)
    widest = max((len(cells) for _, cells in rows), default=0)
    return count * (width - 1) * any(len(cells) == widest for _, cells in rows[:5])


def _workbook_rows(path: Path) -> _Rows:
    """Of the first sheet that has any. A formula counts as the value that it had when the file was saved."""
    import openpyxl

    try:
        with path.open("rb") as file:
            sheets = [
                list(sheet.values) for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            ]
    except Exception as error:
        raise BadInput(f"{path}: cannot be read as an xlsx workbook ({error}); save it as xlsx or CSV") from None
    for sheet in sheets:
        cells = ([_text(cell) for cell in row] for row in sheet)
        rows = [
            (line, row[: max(n for n, cell in enumerate(row, 1) if cell)])
            for line, row in enumerate(cells, 1)
            if any(row)
        ]
        if rows:
            return rows
    return []


def _text(cell: object) -> str:
    if isinstance(cell, date | time):
        return cell.isoformat().removesuffix("T00:00:00")
    return "" if cell is None else str(cell).strip()
