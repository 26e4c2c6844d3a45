"""A team's files, which exist only inside the run until they are exported."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from townsfolk.files.folders import PATH_RULE, clash_with, is_portable
from townsfolk.text.words import quoted

Lines = tuple[str, ...]
Place = tuple[str, str]
"""The owner, who is nobody but for a private file, and the path."""

_LINK = re.compile(r"\[\[(/[^\]#\n]+)(?:#([^\]\n]+))?\]\]")
_LONGEST_FILE = 1_000_000


class File(NamedTuple):
    """One that does not exist, or no longer does, has no text."""

    version: int = 0
    text: str | None = None


class Denied(Exception):
    """Why a tool cannot be used, in words for whoever tried."""


class Workspace:
    def __init__(
        self, files: Mapping[Place, str], on_save: Callable[[str, str | None], None], *, merging: bool
    ) -> None:
        """`on_save` is called with the path and text of each new version of a shared file."""
        self.refusals = 0
        """Stale writes, and merges that conflicted."""
        self._history: dict[Place, list[str | None]] = {place: [text] for place, text in files.items()}
        self._on_save, self._merging = on_save, merging
        self._seen: Counter[tuple[str, str]] = Counter()
        """The version that a seat last read or wrote, by seat and path."""
        self._copies: defaultdict[str, dict[str, File]] = defaultdict(dict)
        """By seat and path, each with the version that it started from."""

    def latest(self, seat: str, path: str) -> File:
        versions = self._history.get(_place(seat, path), [])
        return File(len(versions), versions[-1] if versions else None)

    def visible(self, seat: str, folder: str = "/") -> dict[str, File]:
        """The files in a folder, however deep, as the seat has them with its working copies."""
        files = {path: self.latest(seat, path) for owner, path in self._history if owner in ("", seat)}
        files |= self._copies[seat]
        return {path: file for path, file in sorted(files.items()) if path.startswith(folder) and file.text is not None}

    def read(self, seat: str, path: str) -> File:
        file = self._current(seat, path)
        self._seen[seat, path] = file.version
        return file

    def write(self, seat: str, path: str, text: str | None, version: int | None = None) -> str:
        """Save a file, or with no text delete it, and return a note for the writer.

        `version` is the one that the text is based on, by default the last that the seat has read or written.
        """
        self._check(seat, path, text)
        if text is None:
            self._current(seat, path)
        latest = self.latest(seat, path)
        if version is None:
            version = latest.version if latest.text is None else self._seen[seat, path]
        if self._merging and path.startswith("/shared/") and text is not None:
            self._copies[seat][path] = File(self._copies[seat].get(path, File(version)).version, text)
            return "saved in your working copy"
        self.commit(seat, path, version, text)
        self._copies[seat].pop(path, None)
        return "deleted" if text is None else f"saved, with {len(text)} characters"

    def edit(self, seat: str, path: str, old: str, new: str) -> str:
        """Replace the one occurrence of `old`, or append if that is empty. Another's changes elsewhere are kept."""
        version, text = self._current(seat, path)
        assert text is not None
        if old and (count := text.count(old)) != 1:
            raise Denied(f"the old text occurs {count} times in it, and must occur once")
        seen = self._seen[seat, path]
        note = self.write(seat, path, text.replace(old, new) if old else text + new, version)
        if seen != version:  # An edit is no way to overwrite, next, what one has never read.
            self._seen[seat, path] = seen
        return note

    def commit(self, seat: str, path: str, version: int, text: str | None) -> None:
        """Save the next version of a file. Raises `Denied` unless `version` is the latest."""
        if version != self.latest(seat, path).version:
            self.refusals += 1
            raise Denied("it has a version that you have not read; read it first")
        self._history.setdefault(_place(seat, path), []).append(text)
        self._seen[seat, path] = version + 1
        if path.startswith("/shared/"):
            self._on_save(path, text)

    def merge(self, seat: str) -> Iterator[tuple[str, str | None]]:
        """Merge a seat's working copies, and yield each path with any conflict. A conflicting copy turns private."""
        for path, (version, text) in self._copies.pop(seat, {}).items():
            latest, base = self.latest(seat, path), self._history["", path][version - 1] if version else None
            if (merged := _merged(*map(_lines, (base, latest.text, text)))) is None:
                self.refusals += 1
                kept = path.replace("/shared/", "/private/unmerged/", 1)
                self.commit(seat, kept, self.latest(seat, kept).version, text)
                yield path, f"another has changed the same lines, so yours is kept as {quoted(kept)}"
            else:
                self.commit("", path, latest.version, "\n".join(merged))
                yield path, None

    def forget(self, seat: str) -> None:
        """Drop a seat's private files, its working copies and what it has read, so that the next in it starts clean."""
        self._history = {place: versions for place, versions in self._history.items() if place[0] != seat}
        self._seen = Counter({key: version for key, version in self._seen.items() if key[0] != seat})
        self._copies.pop(seat, None)

    def broken_links(self) -> list[str]:
        """Each `[[path]]` or `[[path#words]]` in a shared file that leads to no such file, or no such words in it."""
        links = (link for file in self.visible("", "/shared/").values() for link in _LINK.finditer(file.text or ""))
        targets = ((link, self.latest("", link[1]).text) for link in links)
        return [link[0] for link, text in targets if text is None or (link[2] or "") not in text]

    def _current(self, seat: str, path: str) -> File:
        if (file := self._copies[seat].get(path) or self.latest(seat, path)).text is None:
            raise Denied('there is no such file; read "/" for a list')
        return file

    def _check(self, seat: str, path: str, text: str | None) -> None:
        """Refuse what could not be written out as a real file, on any system."""
        if not path.startswith(("/private/", "/shared/")):
            raise Denied("only files under /shared/ and /private/ can be changed")
        if not is_portable(path[1:]):
            raise Denied(PATH_RULE)
        if len(text or "") > _LONGEST_FILE:
            raise Denied(f"a file has at most {_LONGEST_FILE} characters")
        # A command finds the mounted files in `mounted/`, where no shared file may stand in for one.
        if f"{path.lower()}/".startswith("/shared/mounted/"):
            raise Denied("mounted/ is read-only")
        if other := clash_with(path, self.visible(seat)):
            raise Denied(f"its name clashes with {quoted(other)}")


def _lines(text: str | None) -> Lines:
    return () if text is None else tuple(text.split("\n"))


def _place(seat: str, path: str) -> Place:
    return seat if path.startswith("/private/") else "", path


def _merged(base: Lines, theirs: Lines, mine: Lines) -> Lines | None:
    """Both sets of changes to the base; or None if they overlap. What both add at one spot is kept, theirs first."""
    changes = dict.fromkeys(
        (start, end, side[first:last])
        for side in (theirs, mine)
        for kind, start, end, first, last in SequenceMatcher(None, base, side, autojunk=False).get_opcodes()
        if kind != "equal"
    )
    ordered, merged = sorted(changes, key=lambda change: change[:2]), list(base)
    if any(one[1] > other[0] for one, other in pairwise(ordered)):
        return None
    for start, end, lines in reversed(ordered):
        merged[start:end] = lines
    return tuple(merged)
