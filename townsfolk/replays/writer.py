"""The one writer of a run file."""

import json
import sqlite3
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import Connection, delete, insert
from sqlalchemy.exc import DBAPIError

from townsfolk.errors import BadInput, Stopped
from townsfolk.replays import schema
from townsfolk.replays.database import BUSY_SECONDS, create_tables, migrate, writing_engine
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import UNENDED, Change, Header

Write = Callable[[Connection], object]


class Writer:
    """Holds a run file's lock. The file itself is not touched until the first transaction."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.resolve()
        self._lock = FileLock(self._beside("lock"), blocking=False, thread_local=False)
        if not self._file.parent.is_dir():
            raise BadInput(f"{path}: there is no folder {path.parent}; make it first")
        try:
            self._lock.acquire()
        except Timeout:
            raise BadInput(f"{path}: is being written by another run; wait for it, or stop it") from None
        except OSError as error:
            raise BadInput(f"{path}: cannot be written: {error.strerror}") from None
        self._engine = writing_engine(self._file)
        self._writing = threading.Lock()
        self._queue: deque[Write] = deque()
        self._background = ThreadPoolExecutor(1, "townsfolk-writer")

    @property
    def unwritten(self) -> int:
        """How many of the writes given to `later` are not on the disk yet."""
        return len(self._queue)

    @contextmanager
    def creating(self, parent: RunFile | None = None) -> Iterator[Connection]:
        """Make the file: empty, or a copy of a parent. It is filled under another name, and appears whole."""
        draft = self._beside("new")
        remove_database(draft)
        engine = writing_engine(draft)
        try:
            if parent:
                parent.copy_to(draft)
            with engine.begin() as connection:
                if not parent:
                    create_tables(connection)
                yield connection
            engine.dispose()
            remove_database(self._file)
            draft.replace(self._file)
        except (DBAPIError, sqlite3.Error, OSError) as error:
            raise BadInput(f"{self.path}: cannot be written: {getattr(error, 'orig', error)}") from None
        finally:
            engine.dispose()
            remove_database(draft)

    def upgrade(self, run_file: RunFile) -> None:
        """Bring the file to the latest format, if it is of an earlier one."""
        if run_file.is_old:
            with self.transaction() as connection:
                migrate(connection)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """It begins with the writes that were left for later, so all land in the order in which they were given."""
        with self._writing:
            earlier = list(self._queue.copy())
            try:
                with self._engine.begin() as connection:
                    for write in earlier:
                        write(connection)
                    yield connection
            except DBAPIError as error:
                if "locked" in str(error.orig):
                    raise Stopped(
                        f"another program has held {self.path} for {BUSY_SECONDS} seconds; close it"
                    ) from None
                raise Stopped(f"{self.path} cannot be written ({error.orig}); make room on the disk") from None
            for _ in earlier:
                self._queue.popleft()

    def later(self, write: Write) -> Future[None]:
        """Write on another thread. Those that arrive while the disk is busy share the next transaction."""
        self._queue.append(write)
        return self._background.submit(self.flush)

    def flush(self) -> None:
        """Write all that was left for later."""
        if self._queue:
            with self.transaction():
                pass

    def release_file(self) -> None:
        """Write what is left, and close the file. The lock is kept."""
        self._background.shutdown(cancel_futures=True)
        with suppress(Stopped):  # The run has stopped for the same reason, and says so.
            self.flush()
        self._engine.dispose()

    def close(self) -> None:
        self.release_file()
        if self._lock.is_locked:
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
            self._lock.release()

    def _beside(self, suffix: str) -> Path:
        """A name that no file of the user's has, since these are deleted."""
        return self._file.parent / f".{self._file.name}.townsfolk-{suffix}"


def describe_run(connection: Connection, header: Header, scenario: dict[str, Any], changes: list[Change]) -> None:
    """Write what a run is, apart from its progress."""
    described = {"header": header.model_dump_json(), "scenario": json.dumps(scenario)}
    if not connection.execute(schema.run.update().values(described)).rowcount:
        start = {"status": "stopped", "reason": UNENDED, "ticks": 0, "digest": "", "metrics": "{}"}
        connection.execute(insert(schema.run), start | described)
    connection.execute(delete(schema.changes))
    for change in changes:
        row = {"tick": change.tick, "kind": change.kind, "target": change.target}
        connection.execute(insert(schema.changes), row | {"value": json.dumps(change.value)})


def whole_file(path: Path) -> bytes:
    """A run file to send elsewhere, with whatever a killed run has left beside it folded in."""
    with closing(Writer(path)) as writer, writer.transaction():
        pass
    return path.read_bytes()


def files_of(path: Path) -> list[Path]:
    """A database, and the files that SQLite may keep beside it."""
    return [path.with_name(path.name + suffix) for suffix in ("", "-journal", "-wal", "-shm")]


def remove_database(path: Path) -> None:
    for file in files_of(path):
        file.unlink(missing_ok=True)
