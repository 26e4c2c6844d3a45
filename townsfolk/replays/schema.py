"""The tables of a new run file. Any change here needs a migration for older ones, and `FORMAT` names the latest."""

import struct
from collections.abc import Iterable
from itertools import starmap

from sqlalchemy import Boolean, Column, Float, Index, Integer, LargeBinary, MetaData, String, Table, Text

from townsfolk.sim.records import Score

FORMAT = "0002"
EARLIER_FORMATS = ("0001",)

metadata = MetaData()

# Alembic's own table, which holds the file's format.
version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))

run = Table(
    "run",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("header", Text, nullable=False),
    Column("scenario", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("ticks", Integer, nullable=False),
    Column("digest", Text, nullable=False),
    Column("metrics", Text, nullable=False),
)

changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("tick", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("target", Text, nullable=False),
    Column("value", Text, nullable=False),
)

# Audiences and options repeat, so each is stored once and referred to by number.
groups = Table("groups", metadata, Column("id", Integer, primary_key=True), Column("members", Text, nullable=False))

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("tick", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("actor", Text),
    Column("audience", Integer, nullable=False),
    Column("text", Text, nullable=False),
    Column("data", Text, nullable=False),
)

asks = Table(
    "asks",
    metadata,
    Column("seat", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("tick", Integer, nullable=False),
    Column("due", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("options", Integer, nullable=False),
    Column("about", Text),
    Column("action", Text, nullable=False),
    Column("withdrawn", Boolean, nullable=False),
    Column("changes", Integer, nullable=False, server_default="0"),  # How many of them its player went by.
    Column("output_tokens", Integer, nullable=False, server_default="0"),
)

memories = Table(
    "memories",
    metadata,
    Column("seat", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("tick", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("provisional", Integer, nullable=False),
    Column("rating", Integer),
    Column("rated", Integer),
    Column("event", Integer),
    Column("source", Text),
    Column("cites", Text),
    Column("hearers", Text),
    Column("words", Text),
    Column("ask", Integer),  # In which it was made. Null for what a seat made of the last events of a run.
)

# A row for each change to a field of the state of an agent's part, dated when its ask is due.
states = Table(
    "states",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("seat", Text, nullable=False),
    Column("ask", Integer, nullable=False),
    Column("tick", Integer, nullable=False),
    Column("part", Text, nullable=False),
    Column("field", Text, nullable=False),
    Column("value", Text, nullable=False),
    Index("states_by_seat", "seat"),
)

retrievals = Table(
    "retrievals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("seat", Text, nullable=False),
    Column("ask", Integer, nullable=False),
    Column("tick", Integer, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("query", Text, nullable=False),
    Column("scores", LargeBinary, nullable=False),
    Index("retrievals_by_seat", "seat"),
)

fallbacks = Table(
    "fallbacks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("seat", Text, nullable=False),
    Column("ask", Integer, nullable=False),
    Column("tick", Integer, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("reason", Text, nullable=False),
)

calls = Table(
    "calls",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("seat", Text, nullable=False),
    Column("ask", Integer, nullable=False),  # Negative for an interview (minus its id), and for coding.
    Column("call", Integer, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("tick", Integer, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("prompt_hash", Text, nullable=False),
    # `live`; `inherited` from a fork's parent; `spare`: the parent's, and not needed so far; or `discarded`: paid
    # for, but asked again, so that the run does not rest on it.
    Column("origin", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("input_tokens", Integer, nullable=False),
    Column("output_tokens", Integer, nullable=False),
    Column("estimated", Boolean, nullable=False),
    Column("cost", Float),
    Column("seconds", Float, nullable=False),
    Column("reply", Text, nullable=False),
    Column("request", Text, nullable=False),
)
IS_REQUEST = (calls.c.request != "") & (calls.c.model != "human")
"""Whether a row of `calls` was sent anywhere. A person's `request` holds transcripts of their speech."""
IS_UNANSWERED = calls.c.outcome.in_(["failed", "lost"])
IS_USED = calls.c.origin.in_(["live", "inherited"])
"""Whether the run rests on a row of `calls`."""

vectors = Table(
    "vectors",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("text", Text, nullable=False),
    Column("vector", LargeBinary, nullable=False),
)

interviews = Table(
    "interviews",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("seat", Text, nullable=False),
    Column("tick", Integer, nullable=False),
    Column("mind", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("item", Text),
    Column("answer", Text),
    Column("endpoint", Text),
)

# Each coder's latest answers under each codebook, as JSON. What was paid for is in `calls`.
codes = Table(
    "codes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("codebook", Text, nullable=False),
    Column("coder", Text, nullable=False),
    Column("seat", Text),
    Column("tick", Integer),
    Column("row", Text, nullable=False),
)

VECTOR_DTYPE = "<f4"
_SCORE = struct.Struct("<Ieeef")
_SCORED_MEMORY = struct.Struct("<I10x")


def pack_scores(scores: Iterable[Score]) -> bytes:
    return b"".join(starmap(_SCORE.pack, scores))


def unpack_memories(packed: bytes) -> list[int]:
    """Only the numbers of the memories, which is much quicker."""
    return [number for (number,) in _SCORED_MEMORY.iter_unpack(packed)]


def unpack_scores(packed: bytes) -> tuple[Score, ...]:
    """The three terms come back to about three digits."""
    return tuple(Score(*values) for values in _SCORE.iter_unpack(packed))
