"""Alembic migrations of the run file."""
