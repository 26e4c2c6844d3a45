"""A team that gets nowhere stops, and one that gets somewhere does not."""

import re
from pathlib import Path
from random import Random

import pytest

from tests.support.chance import always_the_same, anything, babbling
from tests.support.runs import model_run
from tests.support.server import Server, prompt_of
from tests.team.games import Contrarian, Scripted, play, told
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.players import Player
from townsfolk.worlds.team.actions import Work
from townsfolk.worlds.team.events import HandedIn, Idled
from townsfolk.worlds.team.metrics import headline
from townsfolk.worlds.team.settings import GENERATED, PATTERNS

JURY = {"task": "own", "problem": {"text": "Decide: guilty or not guilty."}, "size": 6}


class Babbler(Player):
    """Fills the schema at random, with words that are always new. It never ends a job by a find or a rejection."""

    def act(self, turn):
        rng = Random(f"{turn.seat} {turn.number}")
        schema = AnswerSchema(turn.ask.action, turn.ask.options, omitted=("found", "send_back")).schema()
        return turn.ask.action.model_validate(anything(schema, rng, [f"word {rng.random()}" for _ in range(9)]))


class Juror(Player):
    """Holds to a verdict, with a new argument each time or with the same one."""

    def __init__(self, *, argues):
        self.argues = argues

    def act(self, turn):
        verdict = {"part": "answer", "answer": "guilty" if turn.seat == "Ada" else "not guilty"}
        return Work(answers=[verdict], words=f"My point is {turn.number if self.argues else 0}.")


def turns(game):
    return len(game.transcript.asks)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_confused_team_stops_soon_in_every_pattern_on_a_users_task_and_a_built_in_one(pattern):
    for settings in (JURY, {"task": GENERATED[PATTERNS.index(pattern) % 4]}):
        game = play(players={"*": Babbler()}, pattern=pattern, **settings)
        assert turns(game) <= 200
        assert "no progress" in headline(game.metrics) or turns(game) < 10


@pytest.mark.parametrize("reply", [babbling, always_the_same])
def test_a_confused_models_jury_is_stopped_and_its_headline_has_the_tokens_that_were_sent(reply):
    with Server(reply) as server:
        run = model_run(server, "team", {**JURY, "pattern": "consensus"}, max_calls=200)
    assert (run.status, run.metrics["stalled"]) == ("finished", 1)
    stated = re.search(r"stopped because it made no progress.* ([\d,]+) tokens", headline(run.metrics))[1]
    sent = sum(len(prompt_of(body)) for body in server.requests) / 4
    assert int(stated.replace(",", "")) == pytest.approx(sent, rel=0.15)


def test_a_jury_that_argues_has_all_its_rounds_and_one_that_only_repeats_itself_does_not():
    arguing, repeating = (
        play(players={"*": Juror(argues=each)}, pattern="consensus", rounds=30, **JURY) for each in (True, False)
    )
    assert (turns(arguing), arguing.metrics["stalled"], arguing.metrics["stalled_jobs"]) == (180, 0, 0)
    assert (turns(repeating), repeating.metrics["stalled"]) == (6 + 72, 1)
    assert told(repeating, HandedIn)[0].findings[0].answer == "not guilty"


def test_a_long_job_goes_on_for_as_long_as_something_new_comes_now_and_then():
    musing = [{"done": False}] * 4 + [{"read": [{"path": "/shared/nothing"}]}]
    work = [turn for n in range(20) for turn in (*musing, {"calculate": [{"expression": f"{n} + 1"}]})]
    player = Scripted(*work, {"answers": [{"part": "answer", "answer": "guilty"}]})
    game = play(players={"*": player}, pattern="single", steps=200, **JURY)
    assert (turns(game), game.metrics["stalled"], game.metrics["stalled_jobs"]) == (121, 0, 0)


def test_reading_again_for_a_second_try_is_not_held_against_the_team():
    files = {f"/mounted/page{n}": f"Page {n}." for n in range(20)}
    job = [*({"read": [{"path": path}]} for path in files), {}]
    game = play(players={"*": Scripted(*job * 3)}, pattern="single", files=files, **JURY)
    assert (turns(game), game.metrics["stalled"]) == (63, 0)


def test_saving_the_same_text_again_is_no_progress_and_the_member_is_warned_and_keeps_its_answer():
    answer = [{"part": "answer", "answer": "guilty"}]
    saves = ({"write": [{"path": "/shared/a", "text": "same"}], "answers": answer, "done": False} for _ in range(24))
    game = play(players={"*": Scripted(*saves)}, pattern="single", **JURY)
    assert (turns(game), len(told(game, Idled, "Ada")), game.metrics["stalled_jobs"]) == (7, 1, 1)
    assert told(game, HandedIn)[0].findings[0].answer == "guilty"


def test_second_tries_do_not_multiply_down_a_hierarchy():
    class AlwaysWrong(Contrarian):
        def act(self, turn):
            action = super().act(turn)
            return action.model_copy(update={"done": True}) if isinstance(action, Work) else action

    assert turns(play(players={"*": AlwaysWrong()}, pattern="hierarchy", task="translation", size=7, span=1)) < 100


def test_a_users_pattern_that_never_ends_is_stopped(monkeypatch):
    Path("endless.py").write_text(
        "def loop(team, job):\n    while True:\n        yield from team.work(team.lead, job)\n", encoding="utf-8"
    )
    monkeypatch.syspath_prepend(".")
    game = play(players={"*": Juror(argues=False)}, pattern="python:endless.loop", **JURY)
    assert (turns(game), game.metrics["stalled"]) == (1 + 72, 1)
