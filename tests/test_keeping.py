"""No command, kill or spell of bad replies loses an answer that was paid for, or leaves a false result."""

import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

import townsfolk as tf
from tests.support.chance import at_random
from tests.support.pages import ROOT
from tests.support.runs import command, model_run, one_hour
from tests.support.server import Server, completion, error, prompt_of

NO_SUCH_MODEL = error(404, "The model `actr` does not exist", code="model_not_found")


def files():
    return sorted(path.name for path in Path().iterdir())


def test_force_with_a_mistyped_model_leaves_the_run_as_it_was(server):
    path = one_hour(server, out="paid.db").path
    before = path.read_bytes()
    server.fault = lambda *_: NO_SUCH_MODEL
    with pytest.raises(tf.BadInput, match=r"paid.db is as it was.*actr"):
        one_hour(server, out="paid.db", model="actr", force=True)
    assert (files(), path.read_bytes()) == (["paid.db"], before)


def test_force_keeps_a_run_that_holds_answers_and_drops_one_that_does_not(server):
    paid = one_hour(server, out="run.db")
    calls = len(paid.calls)
    with pytest.warns(UserWarning, match="kept as run.replaced.db"):
        tf.run("town-small", out="run.db", force=True)
    tf.run("town-small", seed=1, out="run.db", force=True)
    kept = tf.verify("run.replaced.db")
    assert (files(), kept.digest, len(kept.calls)) == (["run.db", "run.replaced.db"], paid.digest, calls)


def test_a_forced_fork_that_fails_leaves_both_files(server, small):
    before = small.path.read_bytes(), one_hour(server, out="paid.db").path.read_bytes()
    server.fault = lambda *_: NO_SUCH_MODEL
    for change in ({"model": "actr", "base_url": server.url}, {"settings": {"tick_seconds": 5}}):
        with pytest.raises(tf.BadInput):
            small.fork(at="day 1 09:00", out="paid.db", force=True, **change)
        assert (small.path.read_bytes(), Path("paid.db").read_bytes()) == before
    assert files() == ["paid.db", "small.db"]


@pytest.mark.slow
def test_a_copy_of_a_killed_run_holds_its_answers():
    reached, killed = threading.Event(), threading.Event()

    def hang(body, number):
        if number == 35:
            reached.set()
            killed.wait(120)

    def has_saved_the_ticks_before():
        with closing(sqlite3.connect("killed.db", timeout=60)) as file:
            return file.execute("SELECT count(*) FROM events").fetchone() > (0,)

    with Server(hang) as server:
        options = "--model", "actor", "--base-url", server.url, "--set", "memory.embedder=lexical", "--concurrency", 1
        with command("run", "town-small", *options, "--out", "killed.db") as process:
            assert reached.wait(120)
            assert any(has_saved_the_ticks_before() or killed.wait(0.1) for _ in range(600))
            process.kill()
        killed.set()
    copy = tf.verify(shutil.copy("killed.db", "copy.db"))
    assert (copy.status, len(copy.calls) >= 33, copy.events.empty) == ("stopped", True, False)


def test_a_run_that_ends_while_another_connection_has_it_open_is_one_file(server):
    path = one_hour(server, max_calls=1, out="open.db").path
    with closing(sqlite3.connect(path)) as other:
        other.execute("SELECT count(*) FROM calls").fetchall()
        run = tf.resume(path, base_url=server.url)
        assert files() == ["open.db"]
        copy = tf.verify(shutil.copy(path, "copy.db"))
    assert (copy.status, copy.digest, len(copy.calls)) == ("finished", run.digest, len(server.answered))


def test_a_file_of_format_1_that_lacks_its_log_is_told_from_a_whole_one():
    shutil.copy(ROOT / "tests/compatibility/format-1/stopped-fork-on-a-model.db", "old.db")
    with closing(sqlite3.connect("old.db", isolation_level=None)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        writer.execute("UPDATE run SET reason = 'it is in the log'")
        shutil.copy("old.db", "part.db")
        assert tf.load("old.db").reason == "it is in the log"
    assert "-wal" in tf.load("part.db").reason
    with pytest.raises(tf.Difference, match="is not whole"):
        tf.verify("part.db")
    with pytest.raises(tf.BadInput, match="copy that too"):
        tf.resume("part.db")


@pytest.mark.parametrize(("scenario", "first"), [("town-small", 1), ("town-small", 30), ("werewolf", 12)])
def test_after_a_spell_of_empty_replies_going_on_gives_the_healthy_run(scenario, first):
    well, settings = (None, {"days": 0.2}) if scenario == "town-small" else (at_random, {})
    with Server(well) as server:
        healthy, before = model_run(server, scenario, settings), len(server.requests)
        server.fault = lambda body, number: completion("") if number >= before + first else well and well(body, number)
        run = model_run(server, scenario, settings)
        assert "would be no result" in run.reason
        server.fault = well
        run = tf.resume(run.path, base_url=server.url)
    assert (run.status, run.digest) == ("finished", healthy.digest)
    assert run.table("fallbacks").equals(healthy.table("fallbacks"))
    assert run.memories.equals(healthy.memories)


def test_a_failed_survey_answer_is_asked_again_and_a_good_one_is_not(server, small):
    items, options = [{"name": "news", "kind": "open", "text": "What is new?"}], {"model": "a", "base_url": server.url}
    server.fault = lambda body, _: "You are Jonah" in prompt_of(body) and completion("")
    assert small.survey(items, **options).answer.isna().sum() == 1
    server.fault = None
    server.requests.clear()
    assert small.survey(items, **options).answer.notna().all()
    assert (len(server.requests), len(tf.load(small.path).table("surveys"))) == (1, 3)


class Brittle(tf.Player):
    def act(self, turn):
        if turn.number == 1:
            raise KeyError("oops")
        return turn.ask.random_action(turn.rng("any"))


def test_a_player_that_raised_can_be_replaced():
    with pytest.warns(UserWarning, match="Brittle raised KeyError"):
        tf.run("werewolf", seats={"Alma": Brittle}, out="game.db")
    before = tf.load("game.db").table("actions", seat="Alma")
    run = tf.resume("game.db", seats={"Alma": "rules"})
    assert (run.status, len(before)) == ("finished", 1)
    assert run.table("actions", seat="Alma").head(1).equals(before)
    assert tf.verify(run.path).digest == run.digest
