from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.team.games import CHAPTERS, mean, play, told
from townsfolk.judges.base import Judge
from townsfolk.runs.in_memory import run_in_memory
from townsfolk.runs.scenarios import checked
from townsfolk.sim.players import Player
from townsfolk.sim.processes import Sleep
from townsfolk.worlds.team import events
from townsfolk.worlds.team.handoffs import Handoff
from townsfolk.worlds.team.judge.bus import Bus
from townsfolk.worlds.team.world import WORLD

BAD = {"loss": 0.3, "duplication": 0.3}


def post(seed, purposes, to="Bram", **settings):
    """Sends messages numbered from 0 in one tick. Gives those applied, in order, and the dead letters."""
    applied, dead = [], []

    class Post(Judge):
        def run(self):
            bus = Bus(self, self.settings.bus, self.settings.cast, "Ada")
            for number, purpose in enumerate(purposes):
                envelope = events.Envelope(actor="Ada", to=to, purpose=purpose, body=Handoff(task=str(number)))
                bus.send(envelope, lambda each: applied.append(int(each.body.task)))
            yield from bus.drained()
            yield Sleep(100)  # For stragglers
            dead.extend((int(each.letter.body.task), each.reason, each.fate) for each in bus.dead_letters)

        def metrics(self):
            return {}

    scenario = checked(WORLD, {"world": "team", "bus": settings}, "test")
    run_in_memory(replace(WORLD, judge=Post), scenario, seed, dict.fromkeys(scenario.cast, Player()))
    return applied, dead


@given(st.integers(0, 10**6), st.integers(0, 4), st.integers(0, 5), st.sampled_from(["retry", "degrade", "alert"]))
def test_with_30_percent_lost_and_duplicated_exactly_once_applies_each_once_or_dead_letters_it(
    seed, retries, delay, policy
):
    applied, dead = post(seed, ["task"] * 30, **BAD, retries=retries, delay=delay, dead_letters=policy)
    assert sorted([*applied, *(number for number, _, fate in dead if fate != "retry")]) == list(range(30))


def test_at_most_once_loses_some_and_at_least_once_repeats_some():
    applied, dead = post(0, ["task"] * 1000, **BAD, guarantee="at_most_once")
    assert (max(Counter(applied).values()), len(applied) + len(dead)) == (1, 1000)
    assert len(dead) / 1000 == pytest.approx(0.7 * 0.3 + 0.3 * 0.3**2, abs=0.035)
    applied, dead = post(0, ["task"] * 1000, **BAD, guarantee="at_least_once", retries=9)
    assert (len(set(applied)), len(applied) > 1200, dead) == (1000, True, [])


def test_control_comes_first():
    assert post(0, ["status", "result", "task", "request", "control"])[0] == [4, 3, 2, 1, 0]


def test_the_wait_doubles_so_that_four_retries_outlast_a_crash_of_15_ticks_and_no_more():
    assert post(0, ["task"], crashes=[{"who": "Bram", "until": 15}]) == ([0], [])
    assert post(0, ["task"], crashes=[{"who": "Bram", "until": 16}]) == ([], [(0, "Bram has crashed", "degrade")])


def test_a_dead_letter_has_its_reason_and_can_be_retried_degraded_or_raised():
    assert post(0, ["task"], to="Nobody")[1] == [(0, "there is no such member", "dropped")]
    assert post(0, ["task"], loss=1)[1] == [(0, "it was lost", "degrade")]
    assert post(0, ["task"], crashes=[{"who": "Bram", "until": 40}], dead_letters="retry")[0] == [0]
    bus = {"crashes": [{"who": "Bram"}], "retries": 1}
    degraded, alerted = (play(**CHAPTERS, bus=bus | {"dead_letters": each}) for each in ("degrade", "alert"))
    assert degraded.metrics["score"] == alerted.metrics["score"] == 1
    assert degraded.metrics["ticks"] < 20 < alerted.metrics["ticks"]
    assert [len(told(each, events.Alerted, "Ada")) for each in (degraded, alerted)] == [0, 1]


def test_under_loss_a_guarantee_keeps_the_score_and_a_crashed_lead_ends_the_run():
    scores = [
        mean("score", 10, pattern="consensus", bus={"loss": 0.4, "guarantee": each})
        for each in ("exactly_once", "at_most_once")
    ]
    assert scores[0] >= 0.9 > 0.7 >= scores[1]
    metrics = play(bus={"crashes": [{"who": "Ada"}]}).metrics
    assert (metrics["score"], metrics["out_of_time"], metrics["ticks"]) == (0, 0, 0)


def test_delay_alone_makes_nobody_time_out():
    assert mean("score", 4, pattern="pipeline", **CHAPTERS, bus={"delay": 60}) == 1
