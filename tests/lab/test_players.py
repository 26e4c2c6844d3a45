"""Models and people in the lab's seats, and what can be read from their runs."""

import json

import pygame
import pytest

import townsfolk as tf
from tests.support.chance import at_random
from tests.support.runs import model_run
from tests.support.server import Server, completion, purpose_of
from townsfolk.api.watching import Watch, open_viewer
from townsfolk.viewer.controls import Controls

SMALL = {"people": 4, "rounds": 2, "punishment": True}


def test_a_models_prompt_has_its_instructions_and_record_and_a_round_costs_one_call_a_question(golden):
    def reply(body, _):
        return completion(json.dumps({"thought": "Fair is fair.", "number": 12, "numbers": [1, 1, 1]}))

    with Server(reply) as server:
        run = model_run(server, "public-goods", settings=SMALL | {"seats": {"*": "rules", "P3": "model:actor"}})
    assert run.calls.purpose.tolist() == ["choice"] * 4
    golden("lab/choice.txt", "\n\n".join(each["content"] for each in run.calls.request.iloc[-1]["messages"]) + "\n")


def test_agents_reflect_after_the_rounds_that_the_file_names_and_the_run_repeats():
    with Server(at_random) as server:
        run = model_run(server, "commons", settings={"people": 2, "rounds": 3, "reflect_every": 2, "until": False})
    assert run.calls.purpose.value_counts()[["importance", "reflection", "choice"]].tolist() == [2, 2, 6]
    assert tf.verify(run.path).digest == run.digest


def test_a_number_out_of_bounds_is_asked_again_and_a_drawn_one_is_marked_and_not_compared():
    def reply(body, _):
        is_first = "You are P1." in body["messages"][0]["content"]
        return purpose_of(body) == "choice" and completion(json.dumps({"thought": "", "number": 21 if is_first else 5}))

    with Server(reply) as server:
        run = model_run(server, "public-goods", settings={"people": 8, "rounds": 1})
    assert run.table("rounds").query("fallbacks == 'contribution'").name.tolist() == ["P1"]
    found = tf.compare(run)
    assert found.findings.agents.tolist() == [25]
    assert found.notes == [
        "1 of the agents' rows are left out, since an answer in them fell back.",
        "The people had rounds=10, and the agents 1.",
    ]


def test_a_person_plays_and_sees_the_list_for_which_they_give_points(cli):
    from typer.testing import CliRunner

    from townsfolk.cli import app

    options = ["--set=people=4", "--set=rounds=1", "--set=punishment=true", "--seat=P2=human", "--out=me.db"]
    printed = CliRunner().invoke(app, ["play", "public-goods", *options], input="25\n7\n1\n0\n2\n").output
    assert ("That will not do" in printed, "3. A member's contribution" in printed) == (True, True)
    row = tf.load("me.db").table("rounds").query("name == 'P2'").iloc[0]
    assert (row.contribution, row.points, sorted(row.points_to)) == (7, [1, 0, 2], [0, 10, 20])


def test_a_seats_table_has_only_its_own_answers():
    rows = tf.run("public-goods", settings=SMALL).table("rounds", seat="P2")
    assert (rows.name.tolist(), rows.contribution.tolist(), rows.payoff.isna().all()) == (["P2"] * 2, [20] * 2, True)


@pytest.mark.parametrize(
    ("scenario", "settings", "lines"),
    [
        (
            "public-goods",
            {"people": 8, "rounds": 2, "between.punishment": [False, True]},
            ["punishment=no", "punishment=yes"],
        ),
        ("dilemma", {"people": 2, "games": 1, "rounds": 2, "chance_of_more": 1}, ["X", "Y"]),
    ],
)
def test_the_plot_of_rounds_has_a_line_for_each_condition_or_option(scenario, settings, lines):
    run = tf.run(scenario, settings=settings)
    assert [line.get_label() for line in run.plot("rounds").lines] == lines
    assert sum(bar.get_height() for bar in run.plot("choices").containers[0]) == pytest.approx(1)


@pytest.mark.parametrize(("scenario", "settings"), [("opinions", {"rounds": 2}), ("public-goods", SMALL)])
def test_the_scene_shows_everyone_and_a_seats_view_shows_no_others_answers(scenario, settings):
    run, surface = tf.run(scenario, settings=settings), pygame.Surface((1280, 720), depth=32)
    for seat, answering in ((None, set(run.seats)), ("P1", {"P1"})):
        viewer = open_viewer(run.path, Watch(at=4, seat=seat))
        Controls(viewer).draw(surface)
        assert {name for name, answers in viewer.scene._answers.items() if answers.ticks} == answering
