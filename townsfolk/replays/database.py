"""Connecting to a run file, copying it, and bringing it to the latest format.

A run file uses SQLite's rollback journal. So all that is committed is in the file itself, and it works on a network
disk. Format 1 used a write-ahead log, which may still lie beside such a file.
"""

import sqlite3
import threading
from contextlib import closing
from contextvars import ContextVar
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, QueuePool, create_engine, event

from townsfolk.files.io import DATABASE_HEADER
from townsfolk.replays import schema

BUSY_SECONDS = 30
"""How long the writer waits for readers, and a reader for the writer."""
_MIGRATING = threading.Lock()
"""Alembic keeps one context for the whole process."""
_TO_READ = ContextVar[Path]("file to read")
_READING = create_engine("sqlite://", creator=lambda: _connect_to_read(_TO_READ.get()), poolclass=NullPool)
"""One engine reads all files, since each would compile the same queries anew."""


def reading(path: Path) -> Connection:
    """A connection for a query or a few. None is held between them, so a reader never needs closing."""
    _TO_READ.set(path)
    return _READING.connect()


def writing_engine(path: Path) -> Engine:
    """One connection, whose transactions take the file's lock at their start."""

    def connect() -> sqlite3.Connection:
        connection = _connect(path, "mode=rwc")
        connection.execute("PRAGMA journal_mode = DELETE")
        return connection

    engine = create_engine(
        "sqlite://", creator=connect, poolclass=QueuePool, pool_size=1, max_overflow=0, hide_parameters=True
    )
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN EXCLUSIVE"))
    return engine


def copy_database(source: Path, target: Path) -> None:
    """A whole copy, even of a file that is being written."""
    with closing(_connect_to_read(source)) as old, closing(_connect(target, "mode=rwc")) as new:
        old.backup(new)


def create_tables(connection: Connection) -> None:
    """Give an empty file the latest format. This is many times quicker than going through every migration."""
    schema.metadata.create_all(connection, checkfirst=False)
    schema.version.create(connection)
    connection.execute(schema.version.insert(), {"version_num": schema.FORMAT})


def migrate(connection: Connection) -> None:
    """Bring a file of an earlier format to the latest."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    with _MIGRATING:
        command.upgrade(config, "head")


def lacks_its_log(path: Path) -> bool:
    """True if the file was left with a write-ahead log, and none is beside it."""
    log = Path(f"{path.resolve()}-wal")
    return _uses_a_log(path) and not (log.exists() and log.stat().st_size)


def _uses_a_log(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(19)
    return header.startswith(DATABASE_HEADER) and header[18:] == b"\x02"


def _connect_to_read(path: Path) -> sqlite3.Connection:
    """With leave to write, since only then can SQLite undo a transaction in the middle of which a run was killed."""
    connection = _connect(path, "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "mode=rw")
    connection.execute("PRAGMA query_only = ON")
    return connection


def _connect(path: Path, options: str) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?{options}"
    connection = sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, check_same_thread=False, isolation_level=None)
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection
