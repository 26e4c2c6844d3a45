"""Rows with named columns, and the forms in which they go out: a DataFrame, JSON lines, CSV or Parquet."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

from townsfolk.errors import BadInput
from townsfolk.files.extras import require
from townsfolk.files.io import write_whole
from townsfolk.text.words import encodable, escaped, printable

if TYPE_CHECKING:
    import pandas as pd

Row = Sequence[object]

_DIGITS = 6


class Sheet(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Row]

    def rounded(self) -> "Sheet":
        # Adding zero turns -0.0 into 0.0.
        rows = [[round(v, _DIGITS) + 0.0 if isinstance(v, float) else v for v in row] for row in self.rows]
        return Sheet(self.columns, rows)

    def for_reading(self) -> "Sheet":
        """With four significant digits."""
        rows = [[float(f"{e:.4g}") if isinstance(e, float) and abs(e) < 1000 else e for e in row] for row in self.rows]
        return Sheet(self.columns, rows)

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(list(map(list, self.rows)), columns=list(self.columns))

    def records(self) -> list[dict[str, object]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def save(self, path: Path, encoding: str = "utf-8") -> None:
        """Write it as CSV, with truth values as they would be typed in a setting."""
        rows = ([json.dumps(each) if isinstance(each, bool) else each for each in row] for row in self.rows)
        write_csv(self.columns, rows, text := io.StringIO())
        write_whole(path, text.getvalue().encode(encoding))


def write_csv(columns: Sequence[str], rows: Iterable[Row], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows(map(_cell, row) for row in chain([columns], rows))


def write_jsonl(columns: Sequence[str], rows: Iterable[Row], out: TextIO) -> None:
    for row in rows:
        out.write(_json(dict(zip(columns, row, strict=True))) + "\n")


def parquet(columns: Sequence[str], rows: Iterable[Row]) -> bytes:
    """Numbers, truth values and times keep their types. Lists, tables and a column of mixed types become text."""
    require("parquet", "writing Parquet", "pyarrow")
    import pyarrow as pa
    from pyarrow.parquet import write_table

    def column(cells: Sequence[object]) -> pa.Array:
        kinds = {type(each) for each in cells if each is not None}
        if kinds <= {int, float} or (len(kinds) == 1 and not kinds & {str, dict, list, tuple}):
            with suppress(OverflowError, pa.ArrowInvalid):
                return pa.array(cells)
        return pa.array([e if e is None else encodable(e) if isinstance(e, str) else _json(e) for e in cells])

    by_column = list(zip(*rows, strict=True)) or [()] * len(columns)
    write_table(pa.table(list(map(column, by_column)), list(map(encodable, columns))), file := io.BytesIO())
    return file.getvalue()


def export(path: Path, columns: Sequence[str], rows: Iterable[Row], form: str | None = None) -> None:
    """Write a file whole, as `csv`, `jsonl` or `parquet`. Unless given, the form is what the name ends in."""
    if (form := form or path.suffix[1:].lower()) == "parquet":
        write_whole(path, parquet(columns, rows))
    elif form in WRITERS:
        WRITERS[form](columns, rows, text := io.StringIO())
        write_whole(path, text.getvalue().encode())
    else:
        raise BadInput(f"{path}: its name does not say which format to write; end it in .csv, .jsonl or .parquet")


WRITERS = {"csv": write_csv, "jsonl": write_jsonl}


def _json(value: object) -> str:
    return escaped(json.dumps(value, ensure_ascii=False, default=datetime.isoformat))


def _cell(value: object) -> object:
    """A value for a spreadsheet, which must not take anyone's text for a formula."""
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, dict | list | tuple):
        return _json(value)
    if isinstance(value, str):
        text = "\t".join(map(printable, value.split("\t")))
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return value
