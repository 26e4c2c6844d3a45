"""Users' files: reading them however they were saved, and writing them whole. Every reader goes through here."""

import stat
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from townsfolk.errors import BadInput
from townsfolk.files.decoding import decoded
from townsfolk.files.limits import LARGEST_FILE, LARGEST_JSON, MEGABYTE
from townsfolk.files.nested import from_json, from_toml
from townsfolk.files.rows import Rows, from_header, split
from townsfolk.files.validation import located
from townsfolk.text.spelling import as_key

DATABASE_HEADER = b"SQLite format 3\0"
File = str | PathLike[str]


def read_bytes(path: Path, most: int = LARGEST_FILE) -> bytes:
    try:
        about = path.stat()
        if not (stat.S_ISREG(about.st_mode) or stat.S_ISDIR(about.st_mode)):
            raise BadInput(f"{path}: is a device or a pipe, which may never end; save it as a file first")
        with path.open("rb") as file:
            # A size of 0 is what some files report whatever they hold.
            if about.st_size <= most and len(raw := file.read(about.st_size or most + 1)) <= most:
                return raw
    except (OSError, ValueError) as error:
        mend = "" if str(path).isprintable() else "; in TOML, write a path with / in place of \\"
        raise BadInput(f"{path}: cannot be read: {getattr(error, 'strerror', error)}{mend}") from None
    raise BadInput(f"{path}: is larger than {most // MEGABYTE} MB, which is the limit; keep only what is used")


def read_text(path: Path) -> str:
    """A file in UTF-8, UTF-16 or Windows-1252, with any line ending."""
    return decoded(read_bytes(path), path)


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    with located(path):
        return from_toml(text)


def read_json(path: Path) -> Any:
    text = decoded(read_bytes(path, LARGEST_JSON), path)
    with located(path):
        return from_json(text)


def read_rows(path: Path) -> Rows:
    """The rows of a CSV file with no header, each with its line number. Blank rows are left out."""
    return split(read_text(path), path).rows


def read_table(path: Path, columns: Sequence[str]) -> Rows:
    """The named columns of a CSV file, with line numbers. A title above the header is passed over.

    Cells beyond the header's last column are put back into it: they are text whose commas were not quoted.
    """
    rows, delimiter = split(read_text(path), path, columns)
    (_, header), *body = from_header(rows, path, columns)
    keys, last = list(map(as_key, header)), len(header) - 1
    if twice := [each for each in columns if keys.count(as_key(each)) > 1]:
        raise BadInput(f'{path}: two columns are called "{twice[0]}"; rename one')
    wanted = [keys.index(as_key(column)) for column in columns]
    return [
        (line, [f"{delimiter} ".join(cells[at : None if at == last else at + 1]) for at in wanted])
        for line, cells in body
    ]


def is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(DATABASE_HEADER)) == DATABASE_HEADER


def check_writable(path: Path, *, force: bool, is_run: bool = False) -> None:
    """Refuse a path that is taken or has no folder. Call it before the work whose result is to go there."""
    if path.is_dir() or (path.exists() and not force):
        mend = "name a file" if path.is_dir() else "choose another name, or add --force (in Python, force=True)"
        raise BadInput(f"{path}: already exists; {mend}")
    if not is_run and is_database(path):
        raise BadInput(f"{path}: is a run file, which may hold answers that were paid for; choose another name")
    if not path.resolve().parent.is_dir():
        raise BadInput(f"{path}: there is no folder {path.parent}; make it first")


def write_whole(path: Path, content: bytes) -> None:
    """Write a file atomically: it appears whole or not at all."""
    draft = path.resolve().with_name(f".{path.name}.townsfolk-new")
    try:
        draft.write_bytes(content)
        draft.replace(path.resolve())
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise BadInput(f"{path}: cannot be written: {error.strerror}") from None
