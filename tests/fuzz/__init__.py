"""Feeds our parsers with mutations of good input. Run it with `python -m tests.fuzz SECONDS [SEED]`."""
