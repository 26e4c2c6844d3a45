import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from scipy import stats

import townsfolk as tf
from tests.experiments.casts import HEARD, MESSAGE, NIGHT, TIMES, TRUST, city, numbered_cast, respondent, surveyed_by
from tests.support.server import Server
from townsfolk.analysis.intervals import Scale
from townsfolk.experiments.effects import difference
from townsfolk.worlds.treatments import Treatment


def treated(seed=0, **treatment):
    settings = {
        **NIGHT,
        "cast": numbered_cast(24),
        "treatments": [{"at": "day 1 00:10", "message": MESSAGE, **treatment}],
    }
    run = tf.run("city", seed=seed, settings=settings)
    return run, run.table("treatments").query("treated")


def test_only_the_treated_are_told_each_alone_with_the_source_and_at_the_time():
    run, group = treated(share=0.25, source="the council", name="leaflet")
    told = run.events[run.events.text.str.contains("bus fare")]
    assert (len(group), list(told.audience)) == (6, [[name] for name in group.name])
    assert set(zip(told.time.astype(str), told.text, strict=True)) == {
        ("2025-05-12 00:10:00", f'You got a message from the council: "{MESSAGE}"')
    }
    assert not any(audience for audience in run.events[run.events.text.str.contains("leaflet")].audience)
    assert (
        list(treated(share=0.25, name="leaflet")[1].name)
        == list(group.name)
        != list(treated(1, share=0.25, name="leaflet")[1].name)
    )


def test_a_group_is_drawn_within_strata_or_by_household_or_named_by_a_column():
    assert Counter(treated(share=0.5, strata=["area"])[1].area) == {"north": 8, "south": 4}
    assert list(Counter(treated(share=0.5, by="household")[1].household).values()) == [3] * 4
    assert list(treated(column="arm")[1].id) == list(range(101, 124, 2))
    assert list(treated(column="Area", value="South")[1].id) == list(range(100, 124, 3))


def test_everyone_has_the_same_chance_even_in_strata_of_one():
    homes, columns = dict.fromkeys("abcde", ""), {name: {"s": name if name < "c" else ""} for name in "abcde"}
    treatment = Treatment(at="0", message="x", share=0.3, strata="s")
    counts = Counter(name for seed in range(3000) for name in treatment.assign(homes, columns, Random(seed)))
    assert [counts[name] / 3000 for name in homes] == pytest.approx([0.3] * 5, abs=0.03)


@pytest.mark.parametrize(
    ("treatment", "message"),
    [
        ({}, "either a share"),
        ({"share": 50}, "less than or equal to 1"),
        ({"column": "aera"}, 'did you mean "area"'),
        ({"column": "area"}, "which is no yes or no"),
        ({"column": "area", "value": "east"}, "nobody has that value"),
        ({"share": 0.5, "at": "teatime"}, r"treatments\[0\].at"),
    ],
)
def test_a_bad_treatment_is_refused(treatment, message):
    with pytest.raises(tf.BadInput, match=message):
        city(cast=numbered_cast(6), treatments=[{"at": "day 1 00:10", "message": MESSAGE, **treatment}])


def test_between_single_residents_the_interval_is_welchs():
    rng = Random(0)
    changes = {str(n): rng.gauss(n < 9, 1 + (n < 9)) for n in range(30)}
    values = list(changes.values())
    expected = stats.ttest_ind(values[:9], values[9:], equal_var=False).confidence_interval()
    found = difference(changes, set(map(str, range(9))), [[name] for name in changes], Scale.of(values), {})
    assert (found.low, found.high) == pytest.approx(expected)


@pytest.mark.parametrize("by", ["resident", "household"])
def test_with_no_effect_one_interval_in_twenty_misses_zero_though_households_change_together(by):
    homes, treatment, misses = (
        {str(n): str(n // 3) for n in range(120)},
        Treatment(at="0", message="x", share=0.5, by=by),
        0,
    )
    for rng in map(Random, range(2000)):
        shocks = {home: rng.gauss(0, 2) for home in homes.values()}
        changes = {name: shocks[home] + rng.gauss(0, 1) for name, home in homes.items()}
        found = difference(
            changes, set(treatment.assign(homes, {}, rng)), treatment.units(homes), Scale.of(changes.values()), {}
        )
        misses += not found.low < 0 < found.high
    assert misses / 2000 == pytest.approx(0.05, abs=0.015)


def study(server, seeds, residents=20, **options):
    settings = {**NIGHT, **surveyed_by(server), "residents": residents}
    return tf.study("city", seeds=seeds, settings=settings, survey=[TRUST], at=TIMES, workers=1, out="s", **options)


@pytest.mark.slow
def test_a_planted_effect_is_recovered_within_a_run_and_over_seeds(cli):
    with Server(respondent(2)) as server:
        done = study(server, 5, 40)
    (over,), (within,) = (each.effect("trust").to_dict("records") for each in (done, done.run(0)))
    for found in (over, within):
        assert 1 < found["effect"] < 3
        assert 0 < found["low"] < 2 < found["high"]
        assert (found["treated"], found["controls"], found["second_hand"]) == (20, 20, 0)
        assert found["control_change"] == pytest.approx(5, abs=0.8)
    assert done.results["effect on trust"].mean() == pytest.approx(over["effect"], abs=1e-5)
    assert json.loads(cli("effect", "s", "trust", "--json").stdout)["effects"] == [over]


@pytest.mark.full
def test_a_placebo_shows_an_effect_in_about_one_run_in_twenty():
    with Server(respondent(0)) as server:
        done = study(server, 100, 12)
    found = [run.effect("trust").iloc[0] for *_, run in done.runs()]
    assert 1 <= sum(not each.low < 0 < each.high for each in found) <= 10  # 98% of Binomial(100, 0.05)
    assert done.effect("trust").eval("low < 0 < high").all()


@pytest.mark.slow
def test_controls_to_whom_it_was_passed_on_are_counted_and_not_those_who_knew_something_like_it():
    treatment = {**NIGHT["treatments"][0], "at": "day 1 09:30"}
    settings = {"cast": numbered_cast(24), "days": 0.55, "treatments": [treatment]}
    run = tf.run("city", settings=settings | {"persona.memories": ["The bus fare is going to be 2 dollars."]})
    run.survey([HEARD], at=["day 1 09:00", "day 1 09:30", "day 1 13:00"])
    group = set(run.table("treatments").query("treated").name)
    said = run.events.query("kind == 'said' and time <= '2025-05-12 13:00' and text.str.contains('3 dollars')")
    hearers = {name for audience in said.audience for name in audience} - group
    assert run.effect("heard").second_hand[0] == len(hearers) > 0
    assert run.effect("heard", after="day 1 09:30").second_hand[0] == 0


def test_an_effect_says_what_it_lacks(small):
    run, _ = treated(share=0.5)
    for subject, message in ((small, "has no treatments"), (run, "run survey first")):
        with pytest.raises(tf.BadInput, match=message):
            subject.effect("heard")
    run.survey([HEARD], at=TIMES[0])
    with pytest.raises(tf.BadInput, match="needs a survey from day 1 00:10 on"):
        run.effect("heard")


def test_two_wordings_or_minds_are_never_pooled_and_a_survey_of_one_does_not_count():
    run, _ = treated(share=0.5)
    run.survey([HEARD], at=TIMES)
    run.survey([HEARD], names=run.seats[:1])
    assert run.effect("heard")[["effect", "missing"]].values.tolist() == [[1, 0]]
    run.survey([HEARD | {"text": "Have you heard of the flood?"}], at=TIMES)
    run.survey([HEARD], at=TIMES, settings={"agent.memory_window": 0})
    for choice in ({}, {"wording": "fare"}, {"mind": "rules"}):
        with pytest.raises(tf.BadInput, match="Choose one way"):
            run.effect("heard", **choice)
    assert [run.effect("heard", wording=each, mind="rules").effect[0] for each in ("fare", "flood")] == [1, 0]


def test_an_arm_with_no_treatment_has_no_effect_and_a_cast_may_have_a_column_called_arm():
    options = {"settings": {**NIGHT, "cast": numbered_cast(6)}, "arms": {"none": {"treatments": []}, "told": {}}}
    done = tf.study("city", seeds=1, survey=[HEARD], at=TIMES, workers=1, **options)
    assert done.effect("heard")[["arm", "effect", "answered_by"]].values.tolist() == [["told", 1, "rules"]]
    assert (set(done.table("surveys").arm), set(done.table("surveys").cast_arm)) == ({"none", "told"}, {0, 1})


def test_a_study_file_names_a_survey_and_makes_outcomes_of_its_items(cli):
    Path("in").mkdir()
    Path("in/q.toml").write_text("[[items]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in HEARD.items()))
    text = 'scenario = "city"\nseeds = 2\n[settings]\nresidents = 10\ndays = 0.02\n"treatments[0].at" = "day 1 00:10"\n'
    text += f'[vary]\n"treatments[0].share" = [0.2, 0.5]\n[survey]\nquestions = "q.toml"\nat = {json.dumps(TIMES)}\n'
    text += '[outcomes]\nlift = { effect = "heard" }\nunaware = { survey = "heard", answer = "no" }\n'
    Path("in/s.toml").write_text(text + 'early = { survey = "heard", at = "day 1 00:05" }\n')
    cli("study", "in/s.toml", "--out", "s", "--workers", 1, "--no-replays")
    assert tf.Study("s").results[["lift", "unaware", "early"]].values.tolist() == [[1, 0.8, 0], [1, 0.5, 0]] * 2
    Path("in/s.toml").write_text(text + 'early = { survey = "heard", at = "day 1 00:06" }\n')
    assert "at which the survey is not put" in cli("study", "in/s.toml", "--out", "s", status=2).stderr


def test_a_studys_budget_and_estimate_cover_its_survey_and_a_survey_can_be_added_later(cli):
    with Server(respondent(2)) as server:
        settings = {**NIGHT, **surveyed_by(server), "residents": 5}
        tf.study("city", seeds=3, settings=settings, workers=1, out="s")
        with pytest.warns(UserWarning, match="2 runs"):
            cut = study(server, 3, 5, max_calls=14)
        assert (len(server.requests), cut.summary().n[0]) == (14, 1)
        assert list(cut.results.status) == ["finished", "stopped", "stopped"]
        assert (list(study(server, 3, 5).results.calls), len(server.requests)) == ([10] * 3, 30)
    Path("q.toml").write_text("[[items]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in TRUST.items()))
    options = "--set", "residents=5", "--set", "days=0.02", "--set", "minds.survey=model:m", "--survey", "q.toml"
    out = cli("study", "city", "--seeds", 3, *options, "--at", TIMES[0], "--at", TIMES[1], "--estimate", "--json")
    assert json.loads(out.stdout)["calls"] == 30
