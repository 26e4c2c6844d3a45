"""The adapter keeps to PettingZoo's rules, and plays the game of an ordinary run."""

import pickle
import subprocess
import sys
import threading
from collections import deque

import numpy as np
import pytest

import townsfolk as tf
from tests.learning.episodes import OTHER_RULES, Dear, Repeats, named, play
from tests.support.pages import follow_the_page
from townsfolk import env as make

pytestmark = pytest.mark.filterwarnings("ignore:We recommend agents to be named")
slow = pytest.mark.slow

DAY_FIRST = {"rules": {"first_phase": "day", "opening_talk": True, "night_pass": True, "reveal": "role"}}
SHOCKED = {"firms": 3, "days": 15, "shocks": [{"day": 4, "cost": 1.5}], "demand_known": False}
GAMES = [
    pytest.param("werewolf", None, {}, id="werewolf-all"),
    pytest.param("werewolf", ["Alma", "Dev"], {}, id="werewolf-some"),
    pytest.param("werewolf", None, OTHER_RULES, id="other-rules-all"),
    pytest.param("werewolf", ["Clara", "Lena"], OTHER_RULES, id="other-rules-some", marks=slow),
    pytest.param("werewolf", ["Hugo"], DAY_FIRST, id="day-first-one", marks=slow),
    pytest.param("duopoly", None, {"days": 15}, id="duopoly-all"),
    pytest.param("duopoly", ["Bram"], {"days": 15}, id="duopoly-some"),
    pytest.param("duopoly", ["Ada", "Cleo"], SHOCKED, id="shocked-some", marks=slow),
]


@pytest.mark.parametrize(("scenario", "learners", "settings"), GAMES)
def test_pettingzoos_own_checks_pass(scenario, learners, settings, capsys):
    from pettingzoo.test import api_test, seed_test

    env = make(scenario, learners=learners, settings=settings)
    for number, seat in enumerate(env.possible_agents):
        env.action_space(seat).seed(number)
    api_test(env)
    seed_test(lambda: make(scenario, learners=learners, settings=settings))
    assert "Passed API test" in capsys.readouterr().out


@slow
@pytest.mark.parametrize(("scenario", "learners", "settings"), [pytest.param(*g.values, id=g.id) for g in GAMES])
def test_an_episode_is_the_run_with_the_same_seed_and_actions(scenario, learners, settings, monkeypatch):
    env = make(scenario, learners=learners, settings=settings, render_mode="ansi")
    game = play(env, 5)
    actions = {seat: deque(m.action for m in game.moves if m.seat == seat) for seat in env.possible_agents}
    monkeypatch.setattr(Repeats, "actions", actions)
    run = tf.run(scenario, seed=5, settings=settings, seats=dict.fromkeys(actions, named(Repeats)))
    lines = [line.partition("] ")[2] if line.startswith("[to ") else line for line in env.render().splitlines()]
    assert (lines, game.info) == (list(run.events.text), {"seed": 5, "metrics": run.metrics})
    assert not any(actions.values())


def test_a_seed_repeats_its_game_and_the_new_deals_that_follow_it():
    env = make("werewolf", render_mode="ansi")

    def deals(seed):
        return [env.reset(seed=each) or env.render().splitlines()[1] for each in (seed, None, None, None)]

    first = deals(3)
    assert (deals(np.int64(3)), len({*first, *deals(4)})) == (first, 8)
    assert first[0].startswith("[to nobody] The deal: ")


def test_the_seed_in_the_last_info_gives_an_unseeded_game_again():
    env = make("werewolf")
    game = play(env, None, lambda seat, choices: max(choices))
    assert play(env, game.info["seed"], lambda seat, choices: max(choices)) == game


@pytest.mark.parametrize(
    ("action", "complaint"),
    [(56, "cannot take action 56 now; choose one that action_mask allows: 0, 1"), (-1, "action -1"), (1.0, "whole")],
)
def test_an_illegal_action_is_refused_and_changes_nothing(action, complaint):
    env = make("werewolf")

    def stumbles(seat, choices):
        if 56 not in choices and {0, 1} <= set(choices):
            with pytest.raises(tf.BadInput, match=complaint):
                env.step(action)
            refused.append(seat)
        return max(choices)

    refused = []
    assert play(env, 1, stumbles) == play(env, 1, lambda seat, choices: max(choices))
    assert refused


@pytest.mark.parametrize(
    ("scenario", "arguments", "complaint"),
    [
        ("town-small", {}, "the town world has no encoding for learners; these have one: market, werewolf"),
        ("vending", {}, 'vending game has no encoding for learners; use "duopoly"'),
        ("werewolf", {"learners": ["Almo"]}, 'learners: no seat "Almo"; did you mean "Alma"'),
        ("werewolf", {"learners": []}, "learners must name a seat or more"),
        ("werewolf", {"learners": 2}, "learners must name a seat or more"),
        ("werewolf", {"seats": {"alma": "rules"}}, "Alma is a learner"),
        ("werewolf", {"learners": "Alma", "seats": {"Dev": "human"}}, "human cannot play Dev"),
        ("werewolf", {"learners": "Alma", "settings": {"llm.model": "m"}}, "model:m cannot play Bruno"),
        ("duopoly", {"learners": "Ada", "settings": {"minds.price": "model:m"}}, "model:m cannot play Bram"),
        ("duopoly", {"learners": "Ada", "seats": {"*": "python:no.Such"}}, "cannot be loaded"),
        ("duopoly", {"settings": {"memory.embedder": "minilm"}}, 'use "lexical"'),
        ("duopoly", {"settings": {"encoding.prices": 1}}, "encoding, prices: should be greater than or equal to 2"),
        ("duopoly", {"settings": {"encoding": {"price": 9}}}, 'did you mean "prices"'),
        ("duopoly", {"render_mode": "rgb_array"}, 'no render mode "rgb_array"; choose from "ansi"'),
        ("duopoly", {"seats": "random"}, "seats must be a dictionary"),
    ],
)
def test_what_an_episode_cannot_do_is_refused_at_once(scenario, arguments, complaint):
    with pytest.raises(tf.BadInput, match=complaint):
        make(scenario, **arguments)


def test_a_learner_takes_the_seat_that_the_scenario_gave_to_a_model():
    env = make("duopoly", learners="ada", settings={"seats.Ada": "model:m", "days": 2})
    assert [move.seat for move in play(env, 0).moves] == ["Ada", "Ada"]


def test_a_bad_seed_leaves_the_game_as_it_was():
    env = make("duopoly")
    env.reset(seed=0)
    env.step(0)
    with pytest.raises(tf.BadInput, match="the seed must be a whole number"):
        env.reset(seed=-1)
    assert (env.agent_selection, len(env.choices("Bram"))) == ("Bram", 15)


def test_a_class_of_the_users_plays_and_its_failure_ends_the_episode_with_no_thread_left():
    threads = threading.active_count()
    env = make("duopoly", learners="Ada", seats={"Bram": named(Dear)})
    env.reset()
    env.step(0)
    assert env.last()[0]["observation"][env.layout["rivals"]].tolist() == [9]
    env.step(0)
    with pytest.raises(tf.Stopped, match="no third price"):
        env.step(0)
    with pytest.raises(tf.BadInput, match="call reset"):
        env.step(0)
    assert "townsfolk" not in [each.name for each in threading.enumerate()[threads:]]


def test_a_human_is_shown_each_line_of_the_text_once(capsys):
    from pettingzoo.test import render_test

    text, shown = (make("duopoly", settings={"days": 3}, render_mode=mode) for mode in ("ansi", "human"))
    assert play(text, 0) == play(shown, 0)
    assert capsys.readouterr().out == text.render() + "\n"
    render_test(lambda render_mode: make("werewolf", render_mode=render_mode))


def test_a_pickle_is_an_environment_of_the_same_game():
    env = make("duopoly", learners=iter(["Bram"]), settings={"days": 3, "encoding.prices": 4})
    env.reset()
    assert play(pickle.loads(pickle.dumps(env)), 2) == play(env, 2)


@slow
def test_without_the_extra_the_function_is_there_and_says_what_to_install():
    code = "import sys; sys.modules['pettingzoo'] = None; from townsfolk import env; env('duopoly')"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "BadInput: a PettingZoo environment needs pettingzoo" in result.stderr
    assert 'pip install ".[pettingzoo]"' in result.stderr


@slow
def test_the_pages_learner_comes_to_earn_more_than_at_random_or_with_its_untrained_table():
    profits = [float(line.split()[1]) for line in follow_the_page("pettingzoo.md").splitlines()]
    env = make("duopoly", learners="Ada", settings={"strategies": "undercutter", "encoding.prices": 5})
    untaught = [play(env, seed).returns["Ada"] for seed in range(5)] + [play(env, 0, lambda *_: 0).returns["Ada"]]
    assert profits[-1] > 1.05 * max(profits[0], *untaught)
