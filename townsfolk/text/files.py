"""Users' files: reading them however they were saved, and writing them whole. Every reader goes through here."""

import codecs
import csv
import io
import json
import tomllib
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from townsfolk.errors import BadInput
from townsfolk.text.words import fold

DELIMITERS = ",;\t|"


def read_text(path: Path) -> str:
    """A file in UTF-8, UTF-16 or Windows-1252, with any line ending."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}") from None
    for encoding in _likely_encodings(raw):
        try:
            text = raw.decode(encoding)
        except UnicodeError:
            continue
        if "\0" not in text:
            return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")
    raise BadInput(f"{path}: is not text; save it as UTF-8")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path}: is not valid TOML: {error}") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: is not valid JSON: {error}") from None


def read_rows(path: Path) -> list[tuple[int, list[str]]]:
    """The rows of a CSV file with no header, each with its line number. Blank rows are left out."""
    text = read_text(path)
    return csv_rows(path, text, max(DELIMITERS, key=text.count))


def read_table(path: Path, columns: Sequence[str]) -> list[tuple[int, list[str]]]:
    """The named columns of a CSV file, with line numbers. A title above the header is passed over.

    Cells beyond the header's last column are put back into it: they are text whose commas were not quoted.
    """
    text = read_text(path)
    wanted = [fold(column) for column in columns]
    for delimiter in DELIMITERS:
        rows = csv_rows(path, text, delimiter)
        for at, (_, cells) in enumerate(rows):
            header = [fold(cell) for cell in cells]
            if set(wanted) <= set(header):
                body = [(line, row) for line, row in rows[at + 1 :] if row != cells]
                return [(line, _pick(row, header, wanted, delimiter)) for line, row in body]
    raise BadInput(f"{path}: no header row with the columns {', '.join(columns)}")


def _pick(cells: list[str], header: list[str], wanted: list[str], delimiter: str) -> list[str]:
    padded, last = cells + [""] * len(header), len(header) - 1
    padded[last] = f"{delimiter} ".join(cells[last:])
    return [padded[header.index(column)] for column in wanted]


def csv_rows(path: Path, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (reader.line_num == 1 and cells[0].startswith("sep=")):
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise BadInput(f"{path}, line {reader.line_num}: is not valid CSV: {error}") from None
    return rows


def _likely_encodings(raw: bytes) -> tuple[str, ...]:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return ("utf-16",)
    if b"\0" in raw[:2]:
        return ("utf-16-be" if raw[0] == 0 else "utf-16-le",)
    return ("utf-8-sig", "cp1252")


def check_writable(path: Path, *, force: bool) -> None:
    """Refuse early, before the work whose result is to go there."""
    if path.is_dir() or (path.exists() and not force):
        raise BadInput(
            f"{path}: already exists; {'name a file' if path.is_dir() else 'choose another name, or add --force'}"
        )
    if not path.resolve().parent.is_dir():
        raise BadInput(f"{path}: there is no folder {path.parent}; make it first")


def write_whole(path: Path, content: bytes) -> None:
    """The file appears whole or not at all."""
    draft = path.resolve().with_name(f".{path.name}.townsfolk-new")
    try:
        draft.write_bytes(content)
        draft.replace(path.resolve())
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise BadInput(f"{path}: cannot be written: {error.strerror}") from None
