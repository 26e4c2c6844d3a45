"""The rows of an xlsx workbook."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

from townsfolk.errors import BadInput
from townsfolk.files.cells import cell_text
from townsfolk.files.limits import LARGEST_WORKBOOK, MEGABYTE
from townsfolk.files.rows import Rows, check_size, header_index, trim_cells


def workbook_rows(raw: bytes, source: object, columns: Sequence[str] = ()) -> Rows:
    """The rows of the first visible sheet with a table, not just notes. A formula counts as its saved value."""
    try:
        with warnings.catch_warnings(action="ignore"):
            if sum(each.file_size for each in zipfile.ZipFile(BytesIO(raw)).infolist()) > LARGEST_WORKBOOK:
                raise BadInput(
                    f"{source}: unpacks to more than {LARGEST_WORKBOOK // MEGABYTE} MB, which is the limit; "
                    "keep only the sheet and the columns that are used"
                )
            return _first_table(raw, source, columns)
    except BadInput:
        raise
    except Exception as error:
        raise BadInput(f"{source}: cannot be read as an xlsx workbook ({error}); save it as xlsx or CSV") from None


def _first_table(raw: bytes, source: object, columns: Sequence[str]) -> Rows:
    notes: Rows = []
    size = 0
    for number, sheet in enumerate(_sheets(raw, data_only=True)):
        rows: Rows = []
        valueless: set[str] = set()
        for line, cells in enumerate(sheet.rows, 1):
            check_size(size := size + len(cells) + 1, source)
            valueless.update(
                c.coordinate for c in cells if c.value is None and c.data_type == "n" and hasattr(c, "row")
            )
            if texts := trim_cells(list(map(_text, cells))):
                rows.append((line, texts))
        if valueless:
            _check_formulas(list(_sheets(raw, data_only=False))[number], valueless, source)
        if (at := header_index(rows, columns)) is not None and rows[at + 1 :] and len(rows[at][1]) > 1:
            return rows
        notes = max(notes, rows, key=len)
    return notes


def _text(cell: Any) -> str:
    """A format such as `00000` keeps the zeros of a postcode."""
    if type(cell.value) is int and set(cell.number_format or "") == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return cell_text(cell.value)


def _check_formulas(sheet: Any, valueless: set[str], source: object) -> None:
    formulas = (cell for row in sheet.rows for cell in row if cell.data_type == "f")
    if cell := next((each for each in formulas if each.coordinate in valueless), None):
        raise BadInput(
            f"{source}, cell {cell.coordinate}: its formula has never been worked out; "
            "open the file in a spreadsheet program, and save it"
        )


def _sheets(raw: bytes, *, data_only: bool) -> Iterator[Any]:
    import openpyxl

    sheet: Any
    for sheet in openpyxl.load_workbook(BytesIO(raw), read_only=True, data_only=data_only).worksheets:
        if sheet.sheet_state == "visible":
            # Some programs state a size that leaves rows out, and others one of a million empty rows.
            sheet.reset_dimensions()
            yield sheet
