"""The first format."""

from alembic import op
from sqlalchemy import Boolean, Column, Float, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "run",
        Column("id", Integer, primary_key=True),
        Column("header", Text, nullable=False),
        Column("scenario", Text, nullable=False),
        Column("status", Text, nullable=False),
        Column("reason", Text),
        Column("ticks", Integer, nullable=False),
        Column("digest", Text, nullable=False),
        Column("metrics", Text, nullable=False),
    )
    op.create_table(
        "changes",
        Column("id", Integer, primary_key=True),
        Column("tick", Integer, nullable=False),
        Column("kind", Text, nullable=False),
        Column("target", Text, nullable=False),
        Column("value", Text, nullable=False),
    )
    op.create_table("groups", Column("id", Integer, primary_key=True), Column("members", Text, nullable=False))
    op.create_table(
        "events",
        Column("id", Integer, primary_key=True),
        Column("tick", Integer, nullable=False),
        Column("kind", Text, nullable=False),
        Column("actor", Text),
        Column("audience", Integer, nullable=False),
        Column("text", Text, nullable=False),
        Column("data", Text, nullable=False),
    )
    op.create_table(
        "asks",
        Column("seat", Text, primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("tick", Integer, nullable=False),
        Column("due", Integer, nullable=False),
        Column("kind", Text, nullable=False),
        Column("options", Integer, nullable=False),
        Column("about", Text),
        Column("action", Text, nullable=False),
        Column("withdrawn", Boolean, nullable=False),
    )
    op.create_table(
        "memories",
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
    )
    op.create_table(
        "retrievals",
        Column("id", Integer, primary_key=True),
        Column("seat", Text, nullable=False),
        Column("ask", Integer, nullable=False),
        Column("tick", Integer, nullable=False),
        Column("purpose", Text, nullable=False),
        Column("query", Text, nullable=False),
        Column("scores", LargeBinary, nullable=False),
    )
    op.create_table(
        "fallbacks",
        Column("id", Integer, primary_key=True),
        Column("seat", Text, nullable=False),
        Column("ask", Integer, nullable=False),
        Column("tick", Integer, nullable=False),
        Column("purpose", Text, nullable=False),
        Column("reason", Text, nullable=False),
    )
    op.create_table(
        "calls",
        Column("id", Integer, primary_key=True),
        Column("seat", Text, nullable=False),
        Column("ask", Integer, nullable=False),
        Column("call", Integer, nullable=False),
        Column("attempt", Integer, nullable=False),
        Column("tick", Integer, nullable=False),
        Column("purpose", Text, nullable=False),
        Column("question", Text, nullable=False),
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
    op.create_table(
        "vectors",
        Column("id", Integer, primary_key=True),
        Column("text", Text, nullable=False),
        Column("vector", LargeBinary, nullable=False),
    )
    op.create_table(
        "interviews",
        Column("id", Integer, primary_key=True),
        Column("seat", Text, nullable=False),
        Column("tick", Integer, nullable=False),
        Column("mind", Text, nullable=False),
        Column("question", Text, nullable=False),
        Column("item", Text),
        Column("answer", Text),
    )
