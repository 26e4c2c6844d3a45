"""Digests, resume, verify and fork."""

import asyncio
import json
import os
import shutil
import signal
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import townsfolk as tf
from tests.support.runs import command, model_run, texts
from tests.support.server import Server, prompt_of
from townsfolk.replays import schema
from townsfolk.replays.database import reading
from townsfolk.replays.reader import RunFile

MODEL = ["--model", "actor", "--set", "memory.embedder=lexical"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def edit(path, *statements):
    with closing(sqlite3.connect(path)) as connection, connection:
        for statement in statements:
            assert connection.execute(statement).rowcount


def heed_ctrl_c():
    """A shell starts background jobs with Ctrl-C ignored, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def same_records(one, other):
    return one.digest == other.digest and one.events.equals(other.events) and one.memories.equals(other.memories)


@pytest.mark.slow
def test_one_seed_gives_one_digest_in_separate_processes_and_another_gives_another():
    runs = [
        command(
            "run",
            "town",
            "--set",
            "days=0.5",
            "--seed",
            seed,
            "--out",
            f"{hashing}.db",
            "--json",
            env=os.environ | {"PYTHONHASHSEED": str(hashing)},
        )
        for seed, hashing in ((1, 1), (1, 2), (2, 3))
    ]
    digests = [json.loads(run.communicate()[0])["digest"] for run in runs]
    assert digests[0] == digests[1] != digests[2]


def test_a_model_run_works_inside_a_running_event_loop(server):
    async def notebook_cell():
        return model_run(server)

    assert asyncio.run(notebook_cell()).status == "finished"


def test_a_new_file_and_a_migrated_one_have_the_schema_and_a_run_leaves_one_file(small, tmp_path, tmp_path_factory):
    migrated = tmp_path_factory.mktemp("migrated") / "old.db"
    RunFile(Path(__file__).parent / "compatibility/format-1/duopoly.db").copy_to(migrated)
    for path in (small.path, migrated):
        with reading(path) as connection:
            context = MigrationContext.configure(connection)
            assert (compare_metadata(context, schema.metadata), context.get_current_revision()) == ([], schema.FORMAT)
    tf.resume(small.path, settings={"days": 0.2})
    assert [file.name for file in tmp_path.iterdir()] == ["small.db"]


@pytest.mark.slow
def test_a_run_extended_by_a_day_equals_the_longer_run_and_buys_nothing_twice():
    with Server() as once, Server() as twice:
        longer = model_run(once, settings={"days": 1.2})
        extended = tf.resume(model_run(twice, settings={"days": 0.2}).path, settings={"days": 1.2}, base_url=twice.url)
    assert same_records(extended, longer)
    assert len(twice.answered) == len(once.answered)
    assert tf.verify(extended.path).status == "finished"


@posix
@pytest.mark.parametrize(
    ("sent", "times"), [("SIGKILL", 3), ("SIGINT", 2), pytest.param("SIGKILL", 20, marks=pytest.mark.full)]
)
@pytest.mark.slow
def test_a_run_that_is_killed_again_and_again_ends_the_same_and_rebuys_only_calls_in_flight(sent, times):
    with Server() as unbroken:
        whole = model_run(unbroken, settings={"days": 0.6})
    moments = sorted(Random(3).sample(range(1, len(unbroken.answered) - 10), times))
    reached = threading.Event()

    def trigger(body, number):
        if moments and number >= moments[0]:
            reached.set()

    with Server(trigger, latency=0.02) as server:
        arguments = ["run", "town-small", *MODEL, "--set", "days=0.6", "--out", "killed.db"]
        while moments:
            process = command(*arguments, "--base-url", server.url, "--concurrency", 2, preexec_fn=heed_ctrl_c)
            assert reached.wait(120)
            time.sleep(Random(moments.pop(0)).random() / 30)
            process.send_signal(getattr(signal, sent))
            process.communicate()
            assert process.returncode == (130 if sent == "SIGINT" else -9)
            assert tf.load("killed.db").status == "stopped"
            reached.clear()
            arguments = ["resume", "killed.db"]
        resumed = tf.resume("killed.db", base_url=server.url)
    assert same_records(resumed, whole)
    assert len(resumed.calls) == len(whole.calls)
    rebought = Counter(map(prompt_of, server.requests)) - Counter(map(prompt_of, unbroken.requests))
    assert rebought.total() <= (2 * times if sent == "SIGKILL" else 0)


@posix
@pytest.mark.slow
def test_a_full_disk_stops_the_run_and_it_resumes_once_there_is_room(server):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    process = command("run", "town-small", *MODEL, "--base-url", server.url, "--out", "full.db", preexec_fn=small_disk)
    errors = process.communicate()[1]
    assert (process.returncode, "make room on the disk" in errors, "Traceback" in errors) == (3, True, False)
    assert same_records(tf.resume("full.db", base_url=server.url), model_run(server))


@pytest.mark.slow
def test_a_file_that_is_being_written_can_be_read_but_not_written():
    paused, go_on = threading.Event(), threading.Event()

    def pause(body, number):
        if number == 30:
            paused.set()
            go_on.wait(60)

    with Server(pause, latency=0.05) as server:
        writer = threading.Thread(target=model_run, args=(server,), kwargs={"out": "busy.db", "concurrency": 1})
        writer.start()
        try:
            assert paused.wait(60)
            assert (len(tf.load("busy.db").calls), tf.load("busy.db").events.empty) == (29, False)
            for second in (lambda: tf.resume("busy.db"), lambda: tf.run("town-small", out="busy.db", force=True)):
                with pytest.raises(tf.BadInput, match="is being written by another run"):
                    second()
        finally:
            go_on.set()
            writer.join()
    assert tf.verify("busy.db").status == "finished"


@pytest.fixture(scope="module")
def _played(tmp_path_factory):
    with Server() as server:
        return model_run(server, out=tmp_path_factory.mktemp("played") / "played.db").path


@pytest.fixture
def played(_played):
    """A finished run of `town-small` on the scripted model."""
    return tf.load(shutil.copy(_played, "played.db"))


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("UPDATE events SET text = 'forged' WHERE id = 90", r'at day 1 \d\d:\d\d the file has "forged"'),
        ("UPDATE memories SET text = 'I am the king' WHERE number = 9", "memory 9"),
        ("DELETE FROM calls WHERE purpose = 'speech'", "speech ask, .* asks a question that the file has no answer to"),
        ("UPDATE calls SET reply = replace(reply, 'topic', 'cheese')", "now gives .*cheese.* has .*topic"),
    ],
)
def test_verify_tells_a_difference_in_the_players_from_one_in_the_judges_events(played, statement, message):
    edit(played.path, statement)
    with pytest.raises(tf.Difference, match=f"the judge's events are the same, but the players are not: .*{message}"):
        tf.verify(played.path)
    assert played.fork(at="day 1 11:30").digest == played.digest


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        (["UPDATE events SET data = replace(data, 'a', 'b') WHERE id = 90"], r"differs at day 1 \d\d:\d\d"),
        (["DELETE FROM events WHERE id = 90"], "differs at day 1"),
        (["UPDATE asks SET action = replace(action, 'topic', 'cheese')"], "the file has .*topic.* gives .*cheese"),
        (["DELETE FROM calls WHERE tick > 99", "DELETE FROM asks WHERE tick > 99"], "no such ask"),
    ],
)
def test_at_a_difference_nothing_is_called_and_the_file_stays_as_it_was(server, played, statements, message, tmp_path):
    run = played
    edit(run.path, *statements)
    before, calls = run.path.read_bytes(), len(server.requests)
    for attempt in (
        lambda: tf.verify(run.path),
        lambda: tf.resume(run.path, base_url=server.url, settings={"days": 1}),
        lambda: run.fork(at="day 1 11:29", base_url=server.url),
    ):
        with pytest.raises(tf.Difference, match=message):
            attempt()
    assert (run.path.read_bytes(), len(server.requests), len(list(tmp_path.iterdir()))) == (before, calls, 1)


def test_a_stopped_run_verifies_as_far_as_it_got(server):
    assert tf.verify(model_run(server, max_calls=25).path).status == "stopped"


@pytest.mark.parametrize("at", [0, "day 1 09:03", "day 1 11:30"])
def test_a_fork_with_no_change_is_its_parent_and_makes_no_call(played, at):
    """Its server has gone, so a call would stop it."""
    before = played.path.read_bytes()
    fork = played.fork(at=at)
    assert same_records(fork, played)
    assert (played.path.read_bytes(), fork.status, len(fork.calls)) == (before, "finished", len(played.calls))


def test_a_fork_of_a_fork_keeps_its_past_and_pays_only_for_its_future(server):
    parent = model_run(server)
    child = parent.fork(at="day 1 09:00", tell={"jonah": "Buy eggs."}, base_url=server.url)
    calls = len(server.answered)
    grandchild = child.fork(at="day 1 10:00", tell={"Priya Anand": "Sell eggs."}, base_url=server.url)
    assert texts(grandchild, "whispered")[-2:] == ["Buy eggs.", "Sell eggs."]
    assert grandchild.table("events", at=1079).equals(child.table("events", at=1079))
    live = grandchild.calls[grandchild.calls.origin == "live"]
    assert len(live) == len(server.answered) - calls > 0
    assert live.tick.min() >= 1080
    parent.path.unlink(), child.path.unlink()
    assert tf.verify(grandchild.path).digest == grandchild.digest


def test_a_model_that_takes_over_a_seat_has_its_memories(small, server):
    fork = small.fork(at="day 1 09:00", seats={"Priya": "model:actor"}, base_url=server.url)
    assert set(fork.calls.name) == {"Priya Anand"}
    assert fork.calls.tick.min() >= 720
    assert any("plant swap" in prompt for prompt in server.prompts("hours") + server.prompts("steps"))
    assert fork.minds == "rules (3), model:actor (1)"
    assert tf.verify(fork.path).digest == fork.digest


def test_a_fork_can_change_some_settings_and_names_them_if_asked_for_another(small):
    fork = small.fork(at="day 1 08:00", settings={"talk.max_turns": 2})
    assert fork.metrics["lines"] <= 2 * fork.metrics["conversations"] < small.metrics["lines"]
    with pytest.raises(tf.BadInput, match=r"tick_seconds cannot change during a run; these can: days, seats"):
        small.fork(at=5, settings={"tick_seconds": 20})


def test_a_run_file_cannot_send_a_request_or_a_key_to_where_the_user_has_not_named(server, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "a-secret-of-mine")
    with Server() as theirs:
        table = {"model": "m", "base_url": theirs.url, "api_key_env": "OTHER_KEY"}
        settings = {"players.far": table, "memory.embedder": "lexical"}
        with pytest.warns(UserWarning, match="0 calls"):
            path = tf.run("town-small", settings=settings, seats={"*": "far"}, max_calls=0).path
        for allow, missing in (([], theirs.url), ([theirs.url], "OTHER_KEY")):
            with pytest.warns(UserWarning, match=f"add --allow {missing}"):
                tf.resume(path, base_url=server.url, allow=allow)
        assert theirs.requests == []
        assert tf.resume(path, allow=[theirs.url, "OTHER_KEY"]).status == "finished"
    with pytest.warns(UserWarning, match=f"add --base-url {server.url}"):
        tf.resume(model_run(server, max_calls=0).path)
    assert server.requests == []


@pytest.mark.slow
def test_a_run_file_cannot_run_code_that_the_user_has_not_named():
    Path("homebody.py").write_text(
        "import townsfolk\nopen('imported', 'w').close()\n"
        "class Homebody(townsfolk.Player):\n    def act(self, turn):\n"
        "        return turn.ask.fallback or turn.ask.action()\n"
    )
    name = "python:homebody.Homebody"
    assert command("run", "town-small", "--seat", f"Jonah={name}", "--out", "own.db").wait() == 0
    assert set(texts(tf.load("own.db"), "began", seat="Jonah")) == {"Jonah Reed is waiting at Ash Cottage."}
    Path("imported").unlink()
    tf.verify("own.db")
    with pytest.warns(UserWarning, match=f"add --allow {name}"):
        tf.resume("own.db", settings={"days": 0.3})
    assert not Path("imported").exists()
    assert command("resume", "own.db", "--allow", name).wait() == 0


def test_a_file_that_is_no_run_or_is_too_new_gets_a_clear_message(small):
    Path("text.db").write_text("hello")
    Path("empty.db").touch()
    Path("cut.db").write_bytes(small.path.read_bytes()[:5000])
    edit(shutil.copy(small.path, "new.db"), "UPDATE alembic_version SET version_num = '9999'")
    expected = {
        "text": "not a run file",
        "empty": "not a run file",
        "cut": "cut short",
        "new": "newer",
        "no": "no such",
    }
    for name, message in expected.items():
        with pytest.raises(tf.BadInput, match=message):
            tf.load(f"{name}.db")
