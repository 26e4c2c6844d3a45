"""Rows of cells: splitting CSV by its own delimiter, and finding the header among the first rows.

`csv.Sniffer` and CleverCSV find no delimiter in a file with a title above its header.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from townsfolk.errors import BadInput
from townsfolk.files.limits import MOST_CELLS
from townsfolk.text.spelling import as_key

Rows = list[tuple[int, list[str]]]
"""Each row's line number and cells. Blank rows, and empty cells at the end of a row, are left out."""

PERSON_KEYS = {"name", "age", "about", "traits", "gender", "sex", "id"}
"""Headings by which a table of people is known."""

_DELIMITERS = "\t;,|"
"""Of two that fit equally well, the first is meant: commas are the likelier to be part of the text."""
_DECLARED = re.compile(r'"?sep=([^\n"])"?[,;\t]*\n', re.IGNORECASE)
_SAMPLE = 200
"""Rows from which the delimiter is told."""
_RULE = re.compile(r":?---[-:]*")
"""The line under the header of a table in Markdown."""
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")


class Split(NamedTuple):
    rows: Rows
    delimiter: str


def split(text: str, source: object, columns: Sequence[str] = ()) -> Split:
    """Parse CSV. The delimiter is that of Excel's `sep=` line, or the one that finds `columns` and fits most rows."""
    if declared := _DECLARED.match(text):
        text, delimiter = text[declared.end() - 1 :], declared[1]
    else:
        present = [each for each in _DELIMITERS if each in text or each == ","]
        delimiter = max(present, key=lambda each: _score_delimiter(text, each, columns)) if present[1:] else ","
    check_size(text.count(delimiter) + text.count("\n"), source)
    try:
        return Split(list(_rows(text, delimiter, strict=True)), delimiter)
    except _CsvError as error:
        # A space after a closing quote is harmless. A quote that is left open swallows the rows below it.
        with suppress(_CsvError):
            return Split(list(_rows(text, delimiter, one_line_each=True)), delimiter)
        raise BadInput(
            f"{source}, line {error.line}: is not valid CSV ({error.__cause__}); "
            'close the quote that opens here, and write a quote within a cell as ""'
        ) from None


def check_size(cells: int, source: object = "") -> None:
    if cells > MOST_CELLS:
        where = f"{source}: " if source else ""
        raise BadInput(f"{where}has more than {MOST_CELLS:,} cells, which is the limit; keep only what is used")


def trim_cells(cells: Sequence[str]) -> list[str]:
    kept = [cell.strip() for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return kept


def from_header(rows: Rows, source: object, columns: Sequence[str] = ()) -> Rows:
    """The header and the rows below it, without any title, ruled line or repeat of the header."""
    if (at := header_index(rows, columns)) is None:
        wanted = f"no header row with the columns {', '.join(columns)}"
        raise BadInput(f"{source}: {wanted if columns else 'needs a header, and a row or more below it'}")
    header = rows[at][1]
    return [rows[at], *(row for row in rows[at + 1 :] if row[1] != header and not _RULE.fullmatch("".join(row[1])))]


def header_index(rows: Rows, columns: Sequence[str] = ()) -> int | None:
    """The index of the first row that has all `columns`. With none given, of the first row that is not a title."""
    if wanted := set(map(as_key, columns)):
        return next((at for at, (_, cells) in enumerate(rows[:_SAMPLE]) if wanted <= set(map(as_key, cells))), None)
    usual = _usual_width(rows)
    for at, ((line, cells), (next_line, below)) in enumerate(pairwise(rows)):
        stands_apart = next_line > line + 1 and len(cells) < len(below) and not any(map(_NUMBER.fullmatch, below))
        if (2 * len(cells) > usual and not stands_apart) or PERSON_KEYS.issuperset(map(as_key, cells)):
            return at
    return len(rows) - 1 if rows else None


def _usual_width(rows: Rows) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _score_delimiter(text: str, delimiter: str, columns: Sequence[str]) -> tuple[bool, int, bool]:
    """A key to sort by: whether there is a header, how many rows fit it, and a comma if no row is split at all."""
    rows: Rows = []
    with suppress(_CsvError):
        rows.extend(islice(_rows(text, delimiter), _SAMPLE))
    if (at := header_index(rows, columns)) is None:
        return False, 0, False
    width = len(rows[at][1])
    fitting = sum(1 < len(cells) <= width for _, cells in rows[at:])
    return True, fitting, not fitting and delimiter == ","


class _CsvError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


def _rows(
    text: str, delimiter: str, *, strict: bool = False, one_line_each: bool = False
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            if one_line_each and reader.line_num > line:
                raise _CsvError(line)
            if cells := trim_cells(row):
                yield line, cells
            line = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise _CsvError(line) from error
