"""The panel, and what a survey's items can do."""

import json
import re
from collections import Counter
from random import Random

import pandas as pd
import pytest

import townsfolk as tf
from tests.support.server import Server, completion, prompt_of
from townsfolk.agents.surveys import SurveyItem
from townsfolk.analysis.intervals import Scale, interval
from townsfolk.experiments.effects import difference
from townsfolk.experiments.studies.outcomes import Survey
from townsfolk.files.questionnaires import Item
from townsfolk.llm.replies import Unusable, read_reply

PEOPLE = [
    {"id": 11, "age": 30, "area": 1, "arm": 1, "w": 3},
    {"id": 12, "age": 50, "area": 2, "arm": 1, "w": 1},
    {"id": 13, "age": 70, "area": None, "arm": 0, "w": 1},
    {"id": 14, "age": None, "area": 2, "arm": 0, "w": 1},
]
WAY = {"name": "way", "kind": "choice", "text": "How do you travel?", "options": ["bus", "bike", "on foot"]}
WAYS = WAY | {"kind": "multiple"}
RANKS = WAY | {"kind": "ranking"}
AGREE = {"name": "agree", "kind": "scale", "text": "Buses are good.", "low": 1, "high": 5}
AGREE |= {"labels": ["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"]}
RENT = {"name": "rent", "kind": "number", "text": "How much rent do you pay for your rooms?"}


def panel(seed=0, **settings):
    return tf.run(
        "panel", seed=seed, settings={"cast": PEOPLE, "persona.labels.area": {1: "north", 2: "south"}} | settings
    )


def answering(**by_word):
    """A server that goes by a word of the question, and gives the four respondents' answers in their order."""

    def answer(body, _):
        prompt = prompt_of(body)
        asked, number = prompt.split("The survey asks you:")[1], int(re.search(r"Respondent (\d)", prompt)[1])
        return completion(json.dumps({"answer": next(by_word[word] for word in by_word if word in asked)[number - 1]}))

    return Server(answer)


def survey(run, server, items, **options):
    return run.survey(items, model="actor", base_url=server.url, **options)


def test_a_respondent_is_told_their_row_and_their_message_and_nothing_else():
    run = panel(**{"persona.facts": ["area"], "treatments": [{"message": "Fares rise.", "column": "arm"}]})
    with answering(travel=["bus"] * 4) as server:
        survey(run, server, [WAY])
    first, _, _, last = sorted(prompt_of(body).partition("You are Respondent ")[2] for body in server.requests)
    assert first.startswith("1.\nAge: 30\nAbout you: area: north.\n\nWhere what")
    assert last.startswith("4.\nAbout you: area: south.\n\nWhere what")
    assert ('"Fares rise."' in first, "Fares" in last, re.search(r"\d\d:\d\d|January", first)) == (True, False, None)
    assert list(run.memories.text) == ['You got a message: "Fares rise."'] * 2


def test_each_respondent_gets_a_seeded_order_of_options_which_is_recorded():
    item = WAY | {"options": [*"abcde", "other"], "shuffle": True, "anchored": "other"}
    run = panel()
    with answering(travel=["a"] * 4) as server:
        rows = survey(run, server, [item], at=[0, 1])
    orders = list(map(tuple, rows.order))
    for name, order in zip(rows.name, orders, strict=True):
        assert all(json.dumps(order)[1:-1] in prompt_of(each) for each in server.requests if name in prompt_of(each))
    assert (len(set(orders)), orders[:4], {order[-1] for order in orders}) == (4, orders[4:], {"other"})
    assert list(run.table("surveys").order) == list(rows.order)
    assert list(panel().survey([item]).order) == list(rows.order[:4]) != list(panel(1).survey([item]).order)


def test_every_order_is_as_likely_as_any_other():
    counts = Counter(Item(**WAY).shuffled(Random(seed)) for seed in range(3000))
    assert list(counts.values()) == pytest.approx([500] * 6, abs=70)


def test_an_item_is_put_only_on_its_condition_in_ones_own_words_and_after_the_answer_that_it_follows():
    follow_up = RENT | {
        "text": "You go by {{ way }} in the {{ area }}. Your rent?",
        "when": "way == 'Bike' or age > 60",
    }
    run = panel()
    with answering(travel=["bike", "bus", "bike", None], rent=[9] * 4) as server:
        rows = survey(run, server, [WAY, follow_up])
        pd.testing.assert_frame_equal(survey(run, server, [WAY, follow_up]), rows)
    asked = rows[rows["item"] == "rent"]
    assert list(asked.status) == ["answered", "not asked", "not asked", "not asked"]
    assert (len(server.requests), asked.question.iloc[0]) == (5, "You go by bike in the north. Your rent?")
    assert '"How do you travel?" You answered: "bike"' in prompt_of(server.requests[-1])
    assert Counter(run.table("surveys").status) == Counter(rows.status)


@pytest.mark.parametrize(
    ("when", "asked"),
    [
        ("age > 60 or area == 'South'", [12, 13, 14]),
        ("area != 2", [11]),
        ("age * 2 < 101", [11, 12]),
        ("area is not defined", [13]),
        ("not told", [13, 14]),
    ],
)
def test_a_comparison_with_a_missing_value_is_false(when, asked):
    rows = panel(treatments=[{"name": "told", "column": "arm"}]).survey([RENT | {"when": when}])
    assert list(rows.id[rows.status != "not asked"]) == asked


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([WAY | {"when": "aera == 1"}], 'did you mean "area"'),
        ([RENT | {"when": "way == 'bus'"}, WAY], 'no column, earlier item or treatment "way"'),
        ([WAY | {"name": "area"}, RENT | {"when": "area == 1"}], 'could be the column "area" or the item'),
        ([WAY | {"when": "age = 3"}], "write a condition as in"),
        ([WAY | {"anchored": ["bsu"]}], 'did you mean "bus"'),
        ([AGREE | {"labels": ["a", "b", "c"]}], "each of the 5 points"),
        ([AGREE | {"shuffle": True}], "shuffle means nothing"),
    ],
)
def test_a_faulty_item_is_refused_before_any_run_of_a_study(items, message):
    with pytest.raises(tf.BadInput, match=message):
        tf.study("panel", seeds=1, settings={"cast": PEOPLE}, survey=items)


def read(item, reply):
    question = SurveyItem(None, Item(**item))
    return question.check(read_reply(reply, question.form())).answer


@pytest.mark.parametrize(
    ("item", "reply", "answer"),
    [
        *((AGREE, f'{{"answer": "{each}"}}', 4) for each in ("agree", "4 (Agree)", "Agree - 4", "4/5", "4 out of 5")),
        (AGREE, "Strongly agree.", 5),
        (AGREE | {"labels": ["bad", "good"]}, '{"answer": "Good"}', 5),
        (AGREE, '{"answer": "I don\'t know"}', None),
        *((RENT, f'{{"answer": "{each}"}}', 1450) for each in ("$1,450", "1,450 dollars", "1 450 €", "1450.00")),
        (RENT, "$1,450", 1450),
        (RENT, '{"answer": $1,450}', 1450),
        (RENT, '{"answer": 1,450}', 1450),
        (RENT, '{"answer": "3 rooms"}', 3),
        (WAY | {"options": ["Yes", "No"]}, '{"answer": false}', "No"),
        (WAY | {"options": ["Yes", "Don't know"]}, '{"answer": "don’t know"}', "Don't know"),
        (WAYS, '{"answer": "Bike, bus"}', ("bike", "bus")),
        (WAYS, '{"answer": "Bike, bus and on foot."}', ("bike", "bus", "on foot")),
        (WAYS, '{"answer": []}', ()),
        (RANKS, '{"answer": "bike > on foot > bus"}', ("bike", "on foot", "bus")),
    ],
)
def test_an_unambiguous_reply_is_an_answer(item, reply, answer):
    assert read(item, reply) == answer


@pytest.mark.parametrize(
    ("item", "given"),
    [
        *((AGREE, each) for each in ("Somewhat agree", "2 (Agree)", "4/7", "4/10", "3 or 4")),
        *((RENT, each) for each in ("1.2 million", "1,45", "900-1,000", "30k", "20 minutes", "900+", "5 a day")),
        (WAYS | {"at_most": 1}, ["bus", "bike"]),
        (WAYS, ["bus", "tram"]),
        (RANKS, ["bus", "bike"]),
        (RANKS, ["bus", "bike", "bike"]),
    ],
)
def test_a_reply_that_could_mean_two_things_or_breaks_a_limit_is_none(item, given):
    with pytest.raises(Unusable):
        read(item, json.dumps({"answer": given}))


def test_toplines_and_an_effect_with_no_first_survey_are_weighted():
    run = panel(weight="w", treatments=[{"name": "told", "column": "arm"}])
    worded = RENT | {"text": "Your {{ 'new' if told else 'old' }} rent?"}
    items = [worded, WAYS, RANKS | {"name": "ranks", "text": "Rank these."}]
    ranks = [["bus", "bike", "on foot"], *[["on foot", "bike", "bus"]] * 3]
    with answering(new=[10, 20], old=[0, 0, 4, 6], travel=[["bike", "bus"], [], ["bus"], []], Rank=ranks) as server:
        rows = survey(run, server, items)
    assert (rows.answer[1], len(run.memories)) == (["bus", "bike"], 0)
    means = [(3 * 10 + 20 + 4 + 6) / 6, 4 / 6, 3 / 6, 0, 2, 2, 2]
    assert list(run.table("toplines")["mean"]) == pytest.approx(means, abs=1e-5)
    assert run.table("toplines", weight="")["mean"][0] == 10
    assert "0.666667" in run.report().read_text(encoding="utf-8")
    shown = ["effect", "treated_after", "control_after", "design"]
    assert list(run.effect("rent").loc[0, shown]) == [7.5, 12.5, 5, "after only, weighted"]
    assert list(run.effect("rent", weight="").loc[0, shown]) == [10, 15, 5, "after only"]
    assert [run.effect(name, answer="bus").effect[0] for name in ("way", "ranks")] == [0.25, -1.5]


def test_a_study_of_a_panel_has_weighted_means_and_effects():
    settings = {"cast": PEOPLE, "weight": "w", "treatments": [{"message": "Rents rise.", "column": "arm"}]}
    with answering(rent=[10, 20, 4, 6]) as server:
        study = tf.study("panel", seeds=1, settings=settings, survey=[RENT], model="m", base_url=server.url, workers=1)
    assert list(study.results.loc[0, ["effect on rent", "mean rent", "calls"]]) == [7.5, 10, 4]


@pytest.mark.parametrize(("weight", "message"), [("area", "Respondent 3 has no weight"), ("wt", 'did you mean "w"')])
def test_a_weight_that_cannot_be_used_is_refused(weight, message):
    with pytest.raises(tf.BadInput, match=message):
        panel(weight=weight)


def test_a_worlds_own_number_called_weight_is_no_survey_weight():
    class Scales(tf.Scenario):
        weight: float = 0.5

    assert Scales(world="scales", personas={"Ann": {}}).check_people("scales.toml") is None


def test_equal_weights_change_no_interval():
    for values in ([1, 0, 0, 1, 1], [0.3, 1.7, 2.2, 5.1]):
        assert interval(values, weights=[2.5] * len(values)) == pytest.approx(interval(values))


@pytest.mark.slow
@pytest.mark.parametrize("is_share", [False, True])
def test_a_weighted_interval_covers_the_populations_effect_where_the_plain_one_does_not(is_share):
    """A fifth of the sample stands for half of the population, and only they respond, by 0.6."""
    weights = {str(n): 4 if n % 5 == 0 else 1 for n in range(200)}
    units, covered = [[name] for name in weights], Counter()
    for rng in map(Random, range(500)):
        treated = set(rng.sample(list(weights), 100))
        means = {name: 0.2 + 0.6 * (name in treated and weights[name] == 4) for name in weights}
        answers = {name: rng.random() < mean if is_share else rng.gauss(mean, 0.3) for name, mean in means.items()}
        for key, own in (("weighted", weights), ("plain", {})):
            found = difference(answers, treated, units, Scale.of(answers.values()), own)
            covered[key] += found.low < 0.3 < found.high
    assert (0.93 < covered["weighted"] / 500 < 0.99, covered["plain"] / 500 < 0.5) == (True, True), covered


def test_a_survey_keeps_the_fingerprint_under_which_stored_studies_know_it():
    assert Survey(items=[WAY]).fingerprint == "9dba363cf723660f"
