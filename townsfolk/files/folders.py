"""Reading a folder of text files, and writing one."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from townsfolk.errors import BadInput
from townsfolk.files.io import check_writable, read_text, write_whole
from townsfolk.files.limits import LARGEST_FOLDER, MEGABYTE, MOST_FILES

PATH_RULE = 'a path has names between slashes, of up to 100 characters, with none of \\ : * ? " < > | and no final dot'
_NAME = re.compile(r'[^\\:*?"<>|]{0,99}[^\\:*?"<>|. ]')
_MOST_NAMED = 5


def is_portable(path: str) -> bool:
    """True for a relative path that stays inside its folder, and that every system can create."""
    return path.isprintable() and all(map(_NAME.fullmatch, path.split("/")))


def folder_name(name: str) -> str:
    """A seat's name as that of a folder, with `_` for what would hide it or what some system forbids."""
    return re.sub(r'[\\/:*?"<>|]|^\.|[. ]$', "_", name)


def clash_with(path: str, others: Iterable[str]) -> str | None:
    """Another file that cannot exist beside this one: a path that differs only in case, or is a folder of the other."""
    own = f"{path.lower()}/"
    for other in others:
        if other != path and (own.startswith(theirs := f"{other.lower()}/") or theirs.startswith(own)):
            return other
    return None


def read_folder(folder: Path) -> dict[str, str]:
    """The texts of a folder's files, by relative path.

    Hidden files are left out, since they often hold keys. So are links and files that are no text, with a warning.
    """
    if not folder.is_dir():
        raise BadInput(f"{folder}: is not a folder")
    texts, skipped, size = {}, [], 0
    for number, path in enumerate(_visible(folder), 1):
        name = path.relative_to(folder).as_posix()
        if (text := _text_of(path)) is None or not is_portable(name):
            skipped.append(name)
        else:
            texts[name], size = text, size + len(text)
        if number > MOST_FILES or size > LARGEST_FOLDER:
            limit = f"{MOST_FILES:,} files or {LARGEST_FOLDER // MEGABYTE} MB of text"
            raise BadInput(f"{folder}: has more than {limit}, which is the limit; name a smaller folder")
    if skipped:
        names = ", ".join(skipped[:_MOST_NAMED]) + (" and others" if skipped[_MOST_NAMED:] else "")
        warnings.warn(f"{folder}: {len(skipped)} left out as links, oddly named or not text: {names}", stacklevel=2)
    return texts


def write_folder(folder: Path, texts: Mapping[str, str], *, force: bool) -> None:
    """Write texts in UTF-8, by relative path. Nothing is written if a path is taken or would leave the folder."""
    for name in texts:
        if not (is_portable(name) and (folder / name).resolve().is_relative_to(folder.resolve())):
            raise BadInput(f"{name!r} cannot be written inside {folder}: {PATH_RULE}")
        if (folder / name).exists():
            check_writable(folder / name, force=force)
    for name, text in texts.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"{folder / name}: cannot be written: {error.strerror}") from None
        write_whole(folder / name, text.encode())


def _visible(folder: Path) -> Iterator[Path]:
    """Files and links, in order of name. No link is followed."""
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise BadInput(f"{folder}: cannot be read: {error.strerror}") from None
    for path in paths:
        if not path.name.startswith("."):
            yield from _visible(path) if path.is_dir() and not path.is_symlink() else [path]


def _text_of(path: Path) -> str | None:
    try:
        return None if path.is_symlink() else read_text(path)
    except BadInput:
        return None
