"""Tables in the formats of data tools: JSON, JSON Lines, Parquet, SPSS and Stata."""

import re
from collections.abc import Mapping
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple

from townsfolk.errors import BadInput
from townsfolk.files.extras import require
from townsfolk.files.limits import MOST_CELLS
from townsfolk.files.nested import from_json
from townsfolk.files.rows import PERSON_KEYS, check_size
from townsfolk.files.validation import located
from townsfolk.text.words import fold, one_line

if TYPE_CHECKING:
    import pandas as pd

FORMATS = "CSV, xlsx, JSON, JSON Lines, Parquet, SPSS (.sav) or Stata (.dta)"

_OTHER_FORMATS = [
    ("an old Excel workbook, or one with a password", ".xls", rb"\xd0\xcf\x11\xe0"),
    ("a binary Excel workbook", ".xlsb", None),
    ("an OpenDocument file", ".ods .odt", rb"PK.{28}mimetypeapplication/vnd\.oasis"),
    ("a Numbers file", ".numbers", None),
    ("a Word document", ".doc .docx .rtf", rb"\{\\rtf"),
    ("a PDF document", ".pdf", rb"%PDF-"),
    ("a file of R's", ".rds .rda .rdata", rb"RD[XA]\d\n"),
    ("a SAS file", ".sas7bdat .xpt", rb"HEADER RECORD\*"),
    ("an SPSS portable file", ".por", None),
    ("a Python pickle", ".pkl .pickle", rb"\x80[\x02-\x05]"),
    ("an Arrow or Feather file", ".arrow .feather", rb"ARROW1"),
    ("a database", ".db .sqlite .mdb .accdb .dbf", rb"SQLite format 3"),
    ("a compressed archive", ".zip .gz .bz2 .xz .7z .rar .zst", rb"\x1f\x8b"),
    ("a picture", ".png .jpg .jpeg", rb"\x89PNG"),
    ("a Qualtrics survey's design, with no answers", ".qsf", None),
    ("an HTML or XML document", ".html .htm .xml", rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:\?xml|!doctype|html|table)"),
    ("a YAML file", ".yaml .yml", rb"---\s*\n"),
    ("a TOML file", ".toml", None),
    ("a Markdown file", ".md", None),
    ("a Git LFS pointer, and not the file that it points to", "", rb"version https://git-lfs"),
]
"""What each is called, the endings of its name, and how it begins."""
_ROWS_KEYS = {"agents", "cast", "data", "participants", "people", "personas", "residents", "respondents", "responses"}


class Dataset(NamedTuple):
    frame: "pd.DataFrame"
    labels: Mapping[str, Mapping[str, str]] = {}
    """By column and code."""
    titles: Mapping[str, str] = {}
    """By column."""


def refuse_other_format(raw: bytes, suffix: str) -> None:
    """Raise `BadInput` for a format that is not read, and would otherwise be taken for CSV or for a damaged file."""
    by_content = [name for name, _, start in _OTHER_FORMATS if start and re.match(start, raw[:200], re.DOTALL)]
    # Many programs give tab-separated text the ending .xls.
    by_name = [name for name, endings, _ in _OTHER_FORMATS if suffix in endings.split() and suffix != ".xls"]
    if names := by_name or by_content:
        raise BadInput(f"is {names[0]}; give the table as {FORMATS}")


def read_binary(raw: bytes, suffix: str) -> Dataset | None:
    """A Parquet, SPSS or Stata file. None for any other."""
    if raw.startswith(b"PAR1") or suffix == ".parquet":
        name = "Parquet"
    elif raw.startswith((b"$FL2", b"$FL3")) or suffix in (".sav", ".zsav"):
        name = "SPSS"
    elif raw.startswith(b"<stata_dta>") or suffix == ".dta":
        name = "Stata"
    else:
        return None
    try:
        return _read_parquet(raw) if name == "Parquet" else _read_labelled(raw, name)
    except BadInput:
        raise
    except Exception as error:
        raise BadInput(f"cannot be read as {name} ({error}); save it again, or as CSV") from None


def read_json_table(text: str) -> "pd.DataFrame":
    """JSON or JSON Lines with an object for each row. An object within a row gives columns such as `home.city`."""
    import pandas as pd

    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if lines[1:] and all(line.lstrip().startswith("{") for _, line in lines[:2]) and lines[0][1].rstrip().endswith("}"):
        rows = []
        for number, line in lines:
            with located(f"line {number}"):
                rows.append(from_json(line, unique_keys=True))
    else:
        rows = _rows_in(from_json(text, unique_keys=True))
    if not all(isinstance(row, dict) for row in rows):
        raise BadInput('must hold an object for each row, as in [{"name": "Ann", "age": 34}]')
    flat = list(map(_flattened, rows))
    check_size(len(flat) * len({key for row in flat for key in row}))
    return pd.DataFrame(flat, dtype=object)


def _rows_in(data: Any) -> list[Any]:
    """The rows of a JSON document: a list, one under a key, people by name, or the forms that pandas writes."""
    if not isinstance(data, dict):
        return data if isinstance(data, list) else [data]
    if isinstance(header := data.get("columns"), list) and isinstance(rows := data.get("data"), list):
        return [dict(zip(map(str, header), row, strict=False)) if isinstance(row, list) else row for row in rows]
    values, is_person = list(data.values()), not PERSON_KEYS.isdisjoint(map(fold, data))
    tables = [key for key, each in data.items() if fold(key) in _ROWS_KEYS and isinstance(each, list | dict)]
    if not {"age", "about", "traits"}.isdisjoint(data):
        tables = []
    elif not tables:
        tables = [key for key, each in data.items() if each and isinstance(each, list) and isinstance(each[0], dict)]
        if tables and is_person:
            raise BadInput(f"could be one person, or hold its rows under {tables[0]}; give just a list of the rows")
    if tables[1:]:
        raise BadInput(f"has several keys that could hold the rows: {', '.join(tables)}; keep one")
    if tables:
        return _rows_in(data[tables[0]])
    if values and all(isinstance(each, list) and len(each) == len(values[0]) for each in values):
        return [dict(zip(data, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(each, dict) for each in values):
        return _rows_by_key(data)
    return [data] if is_person or not any(isinstance(each, list | dict) for each in values) else [None]


def _rows_by_key(data: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """From an object of objects, whose keys are the people or else the columns."""
    inner = list(dict.fromkeys(key for each in data.values() for key in each))
    check_size(len(data) * len(inner))
    if _are_columns(inner, list(data)) == _are_columns(list(data), inner):
        raise BadInput("does not show whether its keys are people or columns; write a list with an object for each row")
    if _are_columns(list(data), inner):
        data = {key: {column: cells.get(key) for column, cells in data.items()} for key in inner}
    has_names = "name" in (fold(key) for row in data.values() for key in row)
    return [{"key" if has_names or key.isdecimal() else "name": key, **row} for key, row in data.items()]


def _are_columns(keys: list[str], others: list[str]) -> bool:
    """True if some keys are those of a person, or the keys at the other level are the numbers of rows."""
    return not PERSON_KEYS.isdisjoint(map(fold, keys)) or all(map(str.isdecimal, others))


def _flattened(row: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """`pandas.json_normalize` would also turn whole numbers and truth values into decimals where one is missing."""
    flat: dict[str, Any] = {}
    for key, value in row.items():
        flat |= _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _read_parquet(raw: bytes) -> Dataset:
    require("parquet", "reading Parquet", "pyarrow")
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(BytesIO(raw))
    check_size(file.metadata.num_rows * file.metadata.num_columns)
    return Dataset(file.read().flatten().to_pandas(integer_object_nulls=True))


def _read_labelled(raw: bytes, name: str) -> Dataset:
    """What the file declares as missing is left empty."""
    import pyreadstat

    read = pyreadstat.read_sav if name == "SPSS" else pyreadstat.read_dta
    _, about = read(BytesIO(raw), metadataonly=True)
    check_size((about.number_rows or 0) * (about.number_columns or 0))
    frame, about = read(BytesIO(raw), output_format="pandas", row_limit=MOST_CELLS // (about.number_columns or 1) + 1)
    labels = {
        column: {str(code).removesuffix(".0"): one_line(label) for code, label in own.items() if label.strip()}
        for column, own in about.variable_value_labels.items()
    }
    titles = {column: one_line(title) for column, title in about.column_names_to_labels.items() if title}
    singles = {column: "float32" for column, kind in about.readstat_variable_types.items() if kind == "float"}
    return Dataset(
        frame.astype({key: kind for key, kind in singles.items() if frame[key].dtype == float}), labels, titles
    )
