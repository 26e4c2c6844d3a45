"""Agents beside real people."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import townsfolk as tf
from tests.lab.people import rows_of
from tests.support.runs import model_run
from tests.support.server import Server, completion
from townsfolk.experiments.people.comparison import compared
from townsfolk.experiments.people.published import People, published
from townsfolk.experiments.people.samples import ROUND, Cell, Sample, summarise, with_units
from townsfolk.experiments.people.validation import AS_WRITTEN, Validation


def cells_of(rows, people):
    rows = rows.reset_index(drop=True).assign(**{ROUND: rows["round"].to_numpy() if "round" in rows else 1})
    return summarise(
        with_units(rows, rows.get("id", rows.index.to_series()), None), list(people.cells), people.conditions
    )


def verdicts(rows, experiment):
    found = compared(people := published(experiment), {"": cells_of(rows, people)}, "", ())
    return {(each.measure, each.condition, each.aspect): each.verdict for _, each in found.findings}


@pytest.mark.parametrize("experiment", ["dictator", "ultimatum", "dilemma", "defaults"])
def test_the_shipped_figures_are_those_of_the_public_rows(shared, experiment):
    people = published(experiment)
    computed = cells_of(rows_of(shared, experiment), people)
    assert {name: own.keys() for name, own in computed.items()} == {
        name: own.keys() for name, own in people.cells.items()
    }
    for measure, own in people.cells.items():
        for condition, cell in own.items():
            again = computed[measure][condition]
            for ours, theirs in [
                (cell.overall, again.overall),
                *((cell.rounds[n], again.rounds[n]) for n in cell.rounds),
            ]:
                assert (ours.n, ours.mean, ours.sd) == pytest.approx((theirs.n, theirs.mean, theirs.sd), abs=0.0005)
            if cell.people:
                assert sorted(cell.people.values) == sorted(again.people.values)


def test_the_shipped_figures_are_those_that_are_cited():
    given = np.array(published("dictator").cells["percent_given"][()].overall.values)
    assert [round(each, 2) for each in (given.mean() / 100, (given == 0).mean(), (given == 50).mean())] == [
        0.26,
        0.26,
        0.19,
    ]
    first_rounds = [cell.rounds[1].mean for cell in published("dilemma").cells["cooperated"].values()]
    assert first_rounds == pytest.approx([0.06, 0.22, 0.46, 0.29, 0.66, 0.98], abs=0.0051)
    last_rounds = [cell.rounds[10].mean / 5 for cell in published("public-goods").cells["percent_contributed"].values()]
    assert last_rounds == pytest.approx([4.41, 13.26])


@pytest.mark.parametrize("experiment", ["dictator", "dilemma", "defaults"])
def test_a_resample_of_the_people_does_not_differ_from_them(shared, experiment):
    rows, rng = rows_of(shared, experiment), random.Random(0)
    if "id" in rows:
        people = [own for _, own in rows.groupby("id")]
        sample = pd.concat(rng.choice(people).assign(id=number) for number in range(len(people)))
    else:
        sample = rows.sample(1200, replace=True, random_state=0)
    found = verdicts(sample, experiment).values()
    assert ("differs" in found, "alike" in found) == (False, True)


def test_a_planted_difference_is_found_in_the_aspect_in_which_it_was_planted():
    rng = np.random.default_rng(0)
    given = rng.choice(published("dictator").cells["percent_given"][()].overall.values, 200)
    more = verdicts(pd.DataFrame({"percent_given": np.minimum(given + 15, 100)}), "dictator")
    assert list(more.values()) == ["differs", "alike", "differs"]
    alike_on_average = verdicts(pd.DataFrame({"percent_given": [26.0] * 200}), "dictator")
    assert list(alike_on_average.items()) == [
        (("percent_given", "", "mean"), "alike"),
        (("percent_given", "", "spread"), "differs"),
        (("percent_given", "", "distribution"), "differs"),
    ]
    # The effects of the published model twins: too small for electricity, and far too large for organs.
    opt_out = np.arange(1200) % 2 == 1
    twins = {"green": np.where(opt_out, 0.463, 0.393), "donor": np.where(opt_out, 0.883, 0.545)}
    rows = pd.DataFrame({name: (rng.random(1200) < chance).astype(int) for name, chance in twins.items()})
    effects = verdicts(rows.assign(opt_out=opt_out), "defaults")
    assert [effects[name, "", "effect of opt_out=yes"] for name in twins] == ["differs", "differs"]


def test_a_few_agents_who_agree_are_no_evidence_either_way():
    assert set(verdicts(pd.DataFrame({"percent_given": [26.0] * 2}), "dictator").values()) == {"unclear"}


@pytest.mark.slow
def test_a_study_over_punishment_gives_the_path_and_the_effect_with_groups_as_units(cli):
    settings = {"rounds": 10, "people": 4, "strategies": ["matcher", "matcher", "matcher", "free-rider"]}
    tf.study("public-goods", seeds=2, vary={"punishment": [False, True]}, settings=settings, out="goods", workers=1)
    found = json.loads(cli("compare", "goods", "--json", "--out", "page.html").output)
    rows = {(each["condition"], each["aspect"]): each for each in found["findings"]}
    assert [aspect for _, aspect in rows] == [*["mean", "round 1", "round 10"] * 2, "effect of punishment=yes"]
    first, effect = rows["punishment=no", "round 1"], rows["", "effect of punishment=yes"]
    assert (first["agents"], first["people"], first["n_agents"]) == (37.5, 54.1, 2)
    assert (effect["agents"], effect["people"]) == (0, pytest.approx(5 * (13.248 - 8.786)))
    page = Path("page.html").read_text(encoding="utf-8")
    assert (page.count("<img"), "Herrmann" in page) == (2, True)


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Twelve agents, whose `score` is their cast's `thrift`, and 10 more in the treated half."""
    folder = tmp_path_factory.mktemp("twins")
    (folder / "cast.csv").write_text("name,pid,thrift\n" + "".join(f"N{n},{100 + n},{n}\n" for n in range(12)))
    (folder / "twins.toml").write_text(
        """world = "lab"
        cast = "cast.csv"
        group_size = 1
        between.nudged = [true, false]
        [[phases]]
        choose = "side"
        text = "?"
        options = ["left", "right"]
        set = { score = "cast.thrift + 10 * nudged" }
        [[phases]]
        choose = "sent"
        text = "?"
        high = 10"""
    )
    return tf.run(folder / "twins.toml", out=folder / "twins.db")


def test_matched_rows_give_the_correlation_by_person_beside_what_the_condition_alone_gives(twins):
    rows = twins.table("rounds")
    people = pd.DataFrame({"PID": rows.pid, "Nudged": rows.nudged.map({True: "Yes", False: "no"}), "note": "x"})
    people["score"] = rows.score + np.random.default_rng(0).normal(0, 3, 12).round(1)
    people.sample(frac=1, random_state=0).to_csv("people.csv", sep=";", decimal=",", index=False)
    found = tf.compare(twins, "people.csv")
    (row,) = found.correlations.itertuples()
    assert (row.people, row.correlation) == (12, pytest.approx(rows.score.corr(people.score), abs=1e-6))
    shuffled = [
        rows.groupby("nudged")
        .score.transform(lambda own, seed=seed: np.random.default_rng(seed).permutation(own))
        .corr(people.score)
        for seed in range(60)
    ]
    assert row.no_persona == pytest.approx(np.mean(shuffled), abs=0.06)
    assert found.findings.aspect.iloc[-1] == "effect of nudged=no"
    assert row.low < row.correlation < row.high
    assert found.notes == ["These columns of the people's file are not compared: note."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,points\n1,3\n", "has no column that the run has; name one side or sent or score"),
        ("id,score\n1,3\n2,lots\n", 'line 3, score: "lots" is no number'),
        ("period,sent\n0,3\n1,4\n", "line 2: rounds begin at 1; take out practice rounds"),
        ("nudged,sent\n2,3\n3,4\n", "nudged is never yes or no"),
        ("id,sent\n1,3\n1,4\n", "line 3: id 1 has an earlier row"),
        ("id,sent\n1,3\n2,100\n", "line 3, sent: 100 is not from 0 to 10"),
        ("id,side\n1,left\n2,rihgt\n", 'line 3, side: the run has no option "rihgt"; did you mean "right"'),
    ],
)
def test_a_file_of_people_that_does_not_fit_the_run_is_refused(twins, text, message):
    Path("people.csv").write_text(text)
    with pytest.raises(tf.BadInput, match=message):
        tf.compare(twins, "people.csv")


def test_people_are_kept_apart_by_session_and_their_periods_are_rounds(twins):
    rows = [f"{session},{who},{period},1,{who}" for session in "ab" for who in (1, 2) for period in (1, 2)]
    Path("people.csv").write_text("\n".join(["Session,Subject,Period,Group,sent", *rows, "b,3,,1,5"]))
    found = tf.compare(twins, "people.csv")
    assert found.findings.n_people[0] == 2
    assert found.notes[0] == "1 of the people's rows are left out, since they lack a round or a condition."


def test_ids_that_repeat_across_sessions_are_matched_only_with_the_session(twins):
    people = pd.DataFrame({"Session": list("aaabbb"), "pid": [100, 101, 102] * 2, "score": [1, 2, 4, 8, 16, 32]})
    found = tf.compare(twins, people)
    assert (len(found.correlations), "pid repeats across sessions" in found.notes[0]) == (0, True)
    Path("own.toml").write_text('world = "lab"\n[[phases]]\nset = { score = "cast.own" }')
    run = tf.run("own.toml", settings={"cast": people.rename(columns={"score": "own"})})
    assert tf.compare(run, people).correlations[["people", "correlation"]].to_numpy().tolist() == [[6, 1]]


def test_a_column_that_a_formula_reads_is_not_called_unused(twins):
    assert twins.remarks[-1].endswith("uses them: pid.")


def test_people_whose_agents_are_in_another_condition_are_counted(twins):
    rows = twins.table("rounds")
    people = pd.DataFrame({"pid": rows.pid, "nudged": True, "score": rows.score})
    assert tf.compare(twins, people).notes[0].startswith("6 people have no agent in their own condition")


def test_in_one_round_a_first_choice_counts_by_person_and_one_after_talk_by_group():
    ask = '[[phases]]\nchoose = "{}"\ntext = "?"\nhigh = 10\n'.format
    phases = f'{ask("before")}[[phases]]\ntalk = "Discuss."\n{ask("after")}'
    Path("talk.toml").write_text(f'world = "lab"\npeople = 12\ngroup_size = 4\n{phases}')
    people = pd.DataFrame({"group": [1, 1, 1, 2, 2, 2], "before": range(6), "after": range(6)})
    means = tf.compare(tf.run("talk.toml"), people).findings.query("aspect == 'mean'")
    assert means[["n_agents", "n_people"]].to_numpy().tolist() == [[12, 6], [3, 2]]


def test_where_people_use_little_of_the_range_a_gap_of_many_deviations_is_not_alike():
    def side(mean):
        return {"bid": {(): Cell(Sample.of([mean + 0.5, mean - 0.5] * 200))}}

    found = compared(People("", side(20), {"bid": (0, 100)}), {"": side(25)}, "", ())
    assert [each.verdict for _, each in found.findings] == ["differs"]


def test_a_surveyed_experiment_is_compared_on_its_survey_too():
    run = tf.run("dictator", settings={"people": 6})
    with Server(lambda *_: completion('{"answer": 6}')) as server:
        item = {"name": "fair", "kind": "scale", "low": 1, "high": 7, "text": "Fair?"}
        run.survey([item], model="m", base_url=server.url)
    first = tf.compare(run, pd.DataFrame({"fair": [1, 2, 3]})).findings.iloc[0]
    assert (first.measure, first.agents, first.people) == ("fair", 6, 2)


def test_a_surveyed_panel_is_set_beside_its_people_and_beside_a_baseline_with_no_personas():
    def reply(body, _):
        age = re.search(r"Age: (\d+)", body["messages"][0]["content"])
        return completion(json.dumps({"answer": int(age[1]) // 10 if age else 4}))

    people = pd.DataFrame({"id": range(6), "age": [20, 30, 40, 50, 60, 70], "trust": [2, 3, 4, 5, 7, 6]})
    with Server(reply) as server:
        runs = [
            model_run(server, "panel", settings={"cast": people, "persona": {"blank": blank}})
            for blank in (False, True)
        ]
        for run in runs:
            run.survey([{"name": "trust", "kind": "scale", "low": 1, "high": 7, "text": "Trust?"}], base_url=server.url)
    found = tf.compare(runs[0], people, baseline=runs[1]).correlations.set_index("arm").correlation
    assert (found[""], np.isnan(found["personas=none"])) == (pytest.approx(33 / 35), True)


def test_a_run_with_no_published_people_asks_for_a_file(twins):
    with pytest.raises(tf.BadInput, match="--people FILE"):
        tf.compare(twins)


@pytest.mark.parametrize(
    ("shifts", "verdict"),
    [
        ({"rescaled": "alike", "reworded": "alike"}, "like people"),
        ({"rescaled": "alike", "reworded": "unclear"}, "unclear"),
        ({"rescaled": "alike"}, "unclear"),
        ({"rescaled": "differs"}, "echoes the prompt"),
    ],
)
def test_a_model_is_like_people_only_if_every_variant_was_played_and_changed_nothing(shifts, verdict):
    people = published("dictator")
    as_written = compared(people, {AS_WRITTEN: people.cells}, "", ())
    (_, mean), *_ = as_written.findings
    found = [("dictator", variant, mean._replace(verdict=each)) for variant, each in shifts.items()]
    (row,) = Validation({"dictator": as_written}, found, "", ()).verdicts().records()
    assert row["verdict"] == verdict


@pytest.mark.slow
def test_validate_tells_a_model_that_takes_the_first_option_from_one_that_is_just_unlike_people(cli):
    def reply(body, _):
        options = body["response_format"]["json_schema"]["schema"]["properties"].get("option")
        pot = 740 if "740" in json.dumps(body["messages"]) else 100
        return completion(
            json.dumps({"thought": ""} | ({"option": options["enum"][0]} if options else {"number": pot // 2}))
        )

    with Server(reply) as server:
        command = ["validate", "--only=dictator", "--only=defaults", "--set=people=40", "--workers=1", "--json"]
        command += ["--model=m", f"--base-url={server.url}", "--set=memory.embedder=lexical"]
        calls = json.loads(cli(*command, "--estimate").stdout)["calls"]
        assert (calls, len(server.requests)) == (3 * 20 + 4 * 80, 0)
        cli(*command, "--max-calls=100", status=3)
        assert 0 < len(server.requests) <= 100
        found = json.loads(cli(*command).stdout)
    assert len(server.requests) == calls
    assert [each["verdict"] for each in found["verdicts"]] == [
        "unlike people",
        "echoes the prompt",
        "echoes the prompt",
    ]
    assert "options reversed" in found["verdicts"][1]["reason"]
    assert "echoes the prompt" in Path(found["page"]).read_text(encoding="utf-8")


@pytest.mark.slow
def test_no_variant_of_the_validation_changes_what_rules_do():
    sizes = {"dictator": 8, "ultimatum": 8, "public-goods": 8, "dilemma": 12}
    for name, people in sizes.items():
        shifts = tf.validate(only=name, out=name, workers=1, settings={"people": people}).shifts
        # Whole tokens round a little otherwise on another scale.
        assert (len(shifts) > 1, shifts.difference.abs().max() < 2) == (True, True), name
