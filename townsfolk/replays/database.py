"""Connecting to a run file."""

import sqlite3
import threading
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, QueuePool, create_engine

_BUSY_SECONDS = 10
_MIGRATING = threading.Lock()
"""Alembic keeps one context for the whole process."""


def reading_engine(path: Path) -> Engine:
    """Holds no connection between queries, so a reader never needs closing."""
    return create_engine("sqlite://", creator=lambda: _connect(path, "ro"), poolclass=NullPool)


def writing_engine(path: Path) -> Engine:
    """One connection, which the engine's thread and the background loop take in turn."""

    def connect() -> sqlite3.Connection:
        connection = _connect(path, "rwc")
        # A write-ahead log lets others read meanwhile, and a commit to it survives a killed process.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection

    return create_engine(
        "sqlite://", creator=connect, poolclass=QueuePool, pool_size=1, max_overflow=0, hide_parameters=True
    )


def migrate(connection: Connection) -> None:
    """Bring a file, new or old, to the latest format."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    with _MIGRATING:
        command.upgrade(config, "head")


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?mode={mode}"
    connection = sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, check_same_thread=False)
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection
