"""Stores a small run of each world, and a study, in today's format: `python -m tests.compatibility.record`."""

import json
import sqlite3
import tempfile
import warnings
from contextlib import chdir, closing
from pathlib import Path

import townsfolk as tf
from tests.compatibility.contents import fingerprints
from tests.support.runs import model_run
from tests.support.server import Server
from townsfolk.replays.schema import FORMAT

SMALL = {
    "werewolf": {},
    "arena": {"days": 8, "operators": 2},
    "duopoly": {"days": 8},
    "team": {},
    "life": {"agents": 4, "years": 1, "weeks": 2},
    "forum": {"agents": 6, "days": 0.5},
    "gigs": {"agents": 3, "humans": 1, "needs": 2},
    "public-goods": {"people": 4, "rounds": 2, "punishment": True},
}
STORED = ("events", "memories", "calls", "actions", "fallbacks", "interviews", "surveys", "treatments", "states")
"""The tables that repeat what is in the file. The others are worked out, and may be corrected."""
SURVEY = [{"name": "mood", "kind": "number", "text": "How good do you feel?"}]


def record_panel():
    items = [
        {"name": "ways", "kind": "multiple", "text": "Do you cycle?", "options": ["cycle", "drive"], "shuffle": True},
        {"name": "far", "kind": "number", "text": "How far, at {{ age }}?", "when": "age < 30"},
    ]
    tf.run("panel", settings={"treatments": [{"message": "The fair is on.", "share": 0.5}]}).survey(items)


def record():
    for name, settings in SMALL.items():
        tf.run(name, settings=settings, seed=1)
    record_panel()
    treatment = {"name": "note", "at": "day 1 07:10", "message": "The fair is on.", "share": 0.5}
    town = tf.run("town-small", out="town.db", settings={"treatments": [treatment]})
    town.ask("Jonah", "What have you heard?")
    town.survey(SURVEY)
    with Server() as server, tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        embedding = {"memory.embedder": "model:vectors", "days": 0.06}
        parent = model_run(server, settings=embedding, out=Path(scratch, "parent.db"))
        options = {"base_url": server.url, "max_calls": 2, "concurrency": 1}
        parent.fork(at=200, tell={"Jonah": "The line is closed."}, out="stopped-fork-on-a-model.db", **options)
    tf.study("team", seeds=2, vary={"pattern": ["single", "vote"]}, out="study", workers=1, replays=False)
    tf.tournament(
        "duopoly",
        players=["rules", "random"],
        seeds=2,
        settings={"days": 3},
        out="tournament",
        workers=1,
        replays=False,
    )


def contents():
    runs = {path.name: tf.load(path) for path in sorted(Path().glob("*.db"))}
    return {
        name: {
            "summary": run.summary(),
            "methods": json.loads(
                json.dumps({"changes": run.methods["changes"], "scenario": sorted(run.methods["scenario"])})
            ),
            "tables": {table: fingerprints(run.table(table)) for table in STORED},
        }
        for name, run in runs.items()
    }


if __name__ == "__main__":
    # A folder that exists is never written again.
    (folder := Path(__file__).with_name(f"format-{int(FORMAT)}")).mkdir()
    with chdir(folder):
        record()
        for file in Path().glob("*.db"):
            with closing(sqlite3.connect(file)) as connection:
                connection.executescript("PRAGMA page_size = 1024; VACUUM")
        for lock in Path().glob("*/.lock"):
            lock.unlink()
        Path("contents.json").write_text(json.dumps(contents(), indent=1) + "\n", encoding="utf-8")
