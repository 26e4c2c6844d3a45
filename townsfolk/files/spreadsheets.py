"""Reading a table whose columns are not known beforehand, in any format that people keep one in."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from townsfolk.errors import BadInput
from townsfolk.files import datasets
from townsfolk.files.cells import (
    MISSING_MARKS,
    Cell,
    ListText,
    cell_text,
    decimal_marks,
    is_ambiguous,
    is_number,
    missing_marks,
    read_number,
    with_lists,
)
from townsfolk.files.decoding import decoded
from townsfolk.files.exports import read_export
from townsfolk.files.io import read_bytes
from townsfolk.files.rows import Rows, check_size, from_header, split
from townsfolk.files.validation import located
from townsfolk.files.workbooks import workbook_rows
from townsfolk.text.spelling import spelt
from townsfolk.text.words import fold, one_line

if TYPE_CHECKING:
    import pandas as pd

_FENCE = re.compile(r"\A```\w*(?=\n)|(?<=\n)```\s*\Z")
"""What is around a table that was copied from a chat."""
_JSON = re.compile(r'\s*(?:\[\s*[{\[]|\{\s*")')


class Spreadsheet(NamedTuple):
    source: str
    columns: tuple[str, ...]
    rows: tuple[tuple[int, dict[str, str]], ...]
    """Each row's line number, and its cells by column."""
    decimal_marks: str = "."
    """Those with which its numbers are read: a point, a comma or both."""
    marks_in_doubt: bool = False
    """True if the file does not show whether `1,200` and `1.200` are thousands."""
    labels: Mapping[str, Mapping[str, str]] = {}
    """By column and code, the labels that the file gives."""
    titles: Mapping[str, str] = {}
    """By column, the question or the description that the file gives."""

    def number(self, text: str) -> int | float | None:
        """A cell as a number. None for text, for a code such as `02134`, and for `1,200` where it may mean 1.2."""
        if isinstance(text, ListText) or (self.marks_in_doubt and is_ambiguous(text)):
            return None
        # With a currency sign or a mark of thousands, as in `1 200,50`, a comma can only be for decimals.
        marks = self.decimal_marks if text.replace(",", "").isdecimal() else self.decimal_marks + ","
        numbers = (read_number(text, decimal_comma=mark == ",") for mark in marks)
        return next((each for each in numbers if each is not None), None)

    def values(self, column: str, is_missing: Callable[[str], bool] | None = None) -> list[Cell]:
        """A column as numbers if all its values are, and else as texts. None stands for a cell that `is_missing`.

        By default those are the empty cells and the usual marks, such as `NA`.
        """
        texts = [cells[column] for _, cells in self.rows]
        is_missing = is_missing or missing_marks(texts).__contains__
        numbers = {text: self.number(text) for text in set(texts) if not is_missing(text)}
        if None in numbers.values():
            return [text if text in numbers else None for text in texts]
        return list(map(numbers.get, texts))

    def records(self) -> list[dict[str, Cell]]:
        """The rows, with each column's `values`."""
        return [dict(zip(self.columns, row, strict=True)) for row in zip(*map(self.values, self.columns), strict=True)]


def read_spreadsheet(path: Path, columns: Sequence[str] = ()) -> Spreadsheet:
    """Read CSV, xlsx, JSON, JSON Lines, Parquet, SPSS or Stata. With `columns`, the header must have them all."""
    raw, suffix = read_bytes(path), path.suffix.lower()
    with located(path):
        datasets.refuse_other_format(raw, suffix)
        dataset = datasets.read_binary(raw, suffix)
    if dataset is None:
        if raw.startswith(b"PK\x03\x04") or suffix == ".xlsx":
            return _of_rows(path, workbook_rows(raw, path, columns), columns)
        text = _FENCE.sub("", decoded(raw, path))
        if not (suffix in (".json", ".jsonl", ".ndjson") or _JSON.match(text)):
            rows, delimiter = split(text, path, columns)
            return _of_rows(path, rows, columns, delimiter, text)
        with located(path):
            dataset = datasets.Dataset(datasets.read_json_table(text))
    sheet = of_frame(dataset.frame, str(path))._replace(labels=dataset.labels, titles=dataset.titles)
    if not sheet.rows or any(spelt(each, sheet.columns) not in sheet.columns for each in columns):
        raise BadInput(
            f"{path}: no header row with the columns {', '.join(columns)}" if sheet.rows else f"{path}: has no rows"
        )
    return sheet


def of_frame(frame: "pd.DataFrame", source: str = "the DataFrame") -> Spreadsheet:
    """A DataFrame as a spreadsheet. An index that has a name becomes a column."""
    check_size(frame.size, source)
    frame = frame.reset_index(allow_duplicates=True) if set(frame.index.names) - {None, *frame.columns} else frame
    # Through text, or else 1.42 in single precision would become 1.4199999570846558.
    frame = frame.apply(lambda each: each.astype(str).astype(float) if each.dtype == "float32" else each.astype(object))
    cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
    body = [(line, list(map(cell_text, row))) for line, row in enumerate(cells, 1)]
    return _named(source, list(map(cell_text, frame.columns)), body)


def _of_rows(path: Path, rows: Rows, columns: Sequence[str], delimiter: str = ",", text: str = "") -> Spreadsheet:
    """From the rows of a workbook, or of CSV with its `text`."""
    rows, titles = read_export(rows)
    (first, header), *body = from_header(rows, path, columns)
    if not body:
        raise BadInput(f"{path}: needs a header, and a row or more below it")
    # A last column may have an empty name. A header that just stops short, as R writes it, has its names shifted.
    ends_unnamed = not text or text.split("\n", first)[first - 1].rstrip(' "').endswith(delimiter)
    if ends_unnamed and (columns or any(_is_number(body[0][1], at) for at in range(len(body[0][1])))):
        header = header + [""] * (max(len(cells) for _, cells in body) - len(header))
    if too_wide := [row for row in body if len(row[1]) > len(header)]:
        line, cells = too_wide[0]
        raise BadInput(
            f"{path}, line {line}: has {len(cells)} cells, and the header on line {first} has {len(header)}; "
            f"name every column, quote text that holds a {delimiter!r}, and leave a blank row under a title"
        )
    if not columns and titles is None:
        _check_top(path, (first, header), body)
        _check_end(path, len(header), body)
    sheet = _named(str(path), header, body)._replace(titles=titles or {})
    shown = decimal_marks(cell for _, cells in body for cell in cells)
    if delimiter == ";":
        return sheet._replace(decimal_marks=shown or ".,", marks_in_doubt=len(shown) != 1)
    # Without semicolons, `1,5` may be two options that were ticked, so it stays text.
    return sheet._replace(marks_in_doubt=shown == ",")


def _check_top(path: Path, header: tuple[int, list[str]], body: Rows) -> None:
    """Refuse what may be a title taken for the header, or units taken for a row."""
    (first, names), (second, top) = header, body[0]
    below = [{"".join(row[at : at + 1]) for _, row in body[1:20]} - MISSING_MARKS for at in range(len(names))]
    numeric = [at for at, cells in enumerate(below) if cells and all(map(is_number, cells))]
    if numeric and all(_is_number(names, at) and _is_number(top, at) for at in numeric) and len(names) > 1:
        raise BadInput(
            f"{path}, line {first}: holds numbers, as the rows below it do; give each column a name in words"
        )
    if numeric and second > first + 1 and all(top[at:] and top[at] and not _is_number(top, at) for at in numeric):
        raise BadInput(f"{path}: line {first} or line {second} could be the header; take out the one that is not")
    filled = {at for at, cell in enumerate(top) if cell}
    worded = {top[at] for at in filled.intersection(numeric)} - MISSING_MARKS
    only_there = filled <= set(numeric) and len(numeric) < len(names)
    if (len(worded) > 1 or only_there) and not any(_is_number(top, at) for at in numeric):
        raise BadInput(
            f"{path}, line {second}: has words where the rows below have numbers; "
            "if it holds units or a second header, take it out, and if not, move it to the end"
        )


def _check_end(path: Path, width: int, body: Rows) -> None:
    """Refuse a total, and what stands below a blank row and is unlike the rows above: a note, or another table."""
    ends = [line + "".join(cells).count("\n") for line, cells in body]
    gaps = [at for at in range(1, len(body)) if body[at][0] > ends[at - 1] + 1 and width > 1]
    if gaps and _is_heading(body[gaps[0]][1], body[: gaps[0]]):
        line, cells = body[gaps[0]]
    elif gaps and all(len(cells) == 1 for _, cells in body[gaps[-1] :]):
        line, cells = body[gaps[-1]]
    elif fold(body[-1][1][0]).rstrip(":") in ("total", "totals"):
        line, cells = body[-1]
    else:
        return
    raise BadInput(f'{path}, line {line}: "{cells[0]:.40}" looks like a note or a total, or a new table; take it out')


def _is_heading(cells: list[str], above: Rows) -> bool:
    """True if a row has words in a column that has only numbers in the several rows above it."""
    worded = (at for at, cell in enumerate(cells) if not (is_number(cell) or cell in MISSING_MARKS))
    return len(above) > 1 and any(all(_is_number(row, at) for _, row in above) for at in worded)


def _is_number(cells: list[str], at: int) -> bool:
    return is_number("".join(cells[at : at + 1]))


def _named(source: str, header: list[str], body: Rows) -> Spreadsheet:
    check_size(len(header) * len(body), source)
    used = [n for n, name in enumerate(header) if name or any(any(cells[n : n + 1]) for _, cells in body)]
    columns = {n: one_line(header[n]) or f"column {n + 1}" for n in used}
    if twice := [name for name, count in Counter(map(fold, columns.values())).items() if count > 1]:
        raise BadInput(f'{source}: two columns are called "{twice[0]}"; rename one')
    texts = [with_lists([_cleaned(cells[n]) if n < len(cells) else "" for _, cells in body]) for n in columns]
    table = (
        (line, dict(zip(columns.values(), row, strict=True))) for (line, _), *row in zip(body, *texts, strict=True)
    )
    return Spreadsheet(source, tuple(columns.values()), tuple(table))


def _cleaned(cell: str) -> str:
    return cell if isinstance(cell, ListText) else one_line(cell)
