"""The run file: its schema and migrations, and writing and reading it."""
