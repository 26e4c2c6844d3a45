"""The town stays true to what its residents say, mean and do. A small scripted mind stands in for a capable model."""

import json
import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import townsfolk as tf
from tests.support.runs import model_run, texts
from tests.support.server import Server, completion, prompt_of, purpose_of
from townsfolk.memory.settings import MemorySettings
from townsfolk.memory.stream import MemoryStream

CAFE, GREEN = "The Signal Box", "Halt Green"
HOMES = {"Odile Ferrant": "Station House", "Jonah Reed": "Ash Cottage", "Priya Anand": "Orchard End"}
ODILE, JONAH, PRIYA = HOMES


def part(start, place, *meet, activity="passing the time"):
    return {"start": start, "activity": activity, "place": place, "meet": meet}


def step(spot, minutes=600, activity="sitting", **rest):
    return {"activity": activity, "spot": spot, "minutes": minutes, **rest}


def live(days, settings=(), **answers):
    """A town whose residents plan these days, and answer other questions by `answers[purpose](name, prompt)`."""

    def usual(purpose, name, prompt):
        return {
            "day": {"parts": days.get(name) or [part("07:00", HOMES[name])], "bedtime": "22:00"},
            "hours": {"parts": [], "bedtime": "22:00"},
            "steps": {"steps": [step("".join(re.findall(r"^Spots at (.+?):", prompt, re.MULTILINE)))]},
            "reaction": {"thought": "Hm."},
            "speech": {"words": "Well.", "leaving": prompt.partition("so far:")[2].count(" said to ") >= 3},
            "summary": {"summary": "We chatted."},
        }.get(purpose)

    def reply(body, _):
        purpose, prompt = purpose_of(body), prompt_of(body)
        name = re.search(r"You are (\w+ \w+), aged", prompt)[1]
        answer = (purpose in answers and answers[purpose](name, prompt)) or usual(purpose, name, prompt)
        return answer and completion(json.dumps(answer))

    quiet = {"whispers": [], "happenings": [], "talk.turn_seconds": 100}
    with Server(reply) as server:
        known = {
            f"residents[{at}].memories": [f"You know {each}." for each in HOMES if each != name]
            for at, name in enumerate(HOMES)
        }
        run = model_run(server, settings=quiet | known | dict(settings))
    assert (run.status, list(run.table("fallbacks").reason)) == ("finished", [])
    return run, server


def lines(run):
    return run.events.query("kind == 'said'")


def doings(run, name):
    return [each["activity"] for each in run.events.query("kind == 'began' and actor == @name").data]


def place_at(run, name, time):
    return run.table("positions", at=time).set_index("name").place[name].partition(":")[0]


def test_an_appointment_is_kept_with_talk_however_spent_the_limits_on_idle_chat_are():
    date = [part("07:00", CAFE), part("09:00", CAFE, PRIYA, activity="having coffee"), part("10:00", CAFE)]
    days = {JONAH: date, PRIYA: [part("07:00", CAFE)], ODILE: [part("07:00", CAFE)]}
    spent = {"pace.burst": 1, "pace.react_every_minutes": 600, "pace.talk_every_minutes": 600, "days": 0.13}
    run, server = live(
        days,
        spent,
        reaction=lambda name, prompt: name == PRIYA and {"talk_to": re.search(r'go up to "(.+?)"', prompt)[1]},
        speech=lambda name, prompt: ", 07:" not in prompt.partition("\nIt is")[2][:30] and {"words": "And then?"},
    )
    times = lines(run).time.dt.strftime("%H:%M")
    assert (times.min() < "08:00", times[times > "08:00"].min() < "09:05", times.max() > "09:55") == (True, True, True)
    assert 16 < (times > "08:00").sum() < 35
    closing = [re.search(r"It is .*, (\d\d:\d\d)", each)[1] for each in server.prompts("speech") if "close." in each]
    assert min(closing) >= "09:50"
    assert "What you came for: having coffee" in server.prompts("speech", JONAH)[-3]


def test_those_who_stay_together_after_their_talk_can_talk_again_however_spent_the_limits_are():
    days = {JONAH: [part("07:00", CAFE, PRIYA), part("07:15", CAFE, activity="eating"), part("08:00", GREEN)]}
    days[PRIYA] = [part("07:00", CAFE)]
    spent = {"pace.burst": 1, "pace.react_every_minutes": 600, "pace.talk_every_minutes": 600, "days": 0.07}
    run, _ = live(
        days,
        spent,
        reaction=lambda name, prompt: "You last talked" in prompt and {"talk_to": JONAH if name == PRIYA else None},
    )
    joined, parted = (run.events.query("kind == @kind and actor == @PRIYA").time for kind in ("joined", "parted"))
    assert 20 * 60 < (joined.iloc[0] - parted.iloc[0]).total_seconds() < 23 * 60
    assert (len(joined), len(parted)) == (1, 2)  # By the next lull, Jonah has gone.


def test_the_last_minutes_of_an_interrupted_part_are_not_remembered_as_the_whole_of_it():
    days = {JONAH: [part("07:00", CAFE, activity="clearing up"), part("08:00", GREEN)]}
    pause = {"instead": step(CAFE, 2, "staring")}
    whisper = {"at": "07:45", "to": JONAH, "thought": "Hush."}
    run, _ = live(days, {"whispers": [whisper]}, reaction=lambda _, prompt: "Hush" in prompt and pause)
    assert doings(run, JONAH)[:3] == ["sitting", "staring", "passing the time"]


def test_all_who_are_near_are_shown_whether_or_not_they_are_new():
    days = {JONAH: [part("07:00", CAFE)], ODILE: [part("07:00", CAFE)]}
    _, server = live(days | {PRIYA: [part("07:00", GREEN), part("08:00", CAFE)]})
    near = server.prompts("reaction", JONAH)[1].partition("Near you:")[2]
    assert (f'- {ODILE}: "sitting"' in near, f'- {PRIYA}: "sitting"' in near) == (True, True)
    assert set(re.findall(r'"(.+?)"', near.partition("go up to")[2])) == {ODILE, PRIYA}


def test_a_step_with_someone_who_is_not_there_is_remembered_as_it_came_out():
    apology = step(CAFE, 30, "apologising to Jonah")
    run, _ = live(
        {PRIYA: [part("07:00", CAFE)]},
        steps=lambda name, prompt: (
            name == PRIYA and {"steps": [apology if "from 07:00" in prompt else step(CAFE), step(CAFE)]}
        ),
    )
    assert texts(run, "missed") == [f"{PRIYA} cannot talk to {JONAH}: they are not to be found at {CAFE}."]
    assert texts(run, "missed")[0] in set(run.table("memories", seat=PRIYA).text)
    assert not run.memories.text.str.contains("apologising").any()
    assert not run.events.text.str.contains("apologising").any()


def test_one_who_is_found_at_once_or_in_the_next_room_was_not_waited_for():
    days = {name: [part("07:00", CAFE)] for name in HOMES}
    days[JONAH] = [part("07:00", GREEN), part("08:00", CAFE, PRIYA), part("08:30", GREEN)]
    days[JONAH] += [part("09:30", CAFE, ODILE), part("10:00", GREEN)]
    run, _ = live(
        days,
        reaction=lambda *_: {"talk_to": None},
        steps=lambda name, prompt: name == ODILE and {"steps": [step("kitchen: stove")]},
    )
    assert [each["others"] for each in run.events.query("kind == 'joined'").data] == [[PRIYA], [ODILE]]
    assert not run.events.text.str.contains("waiting").any()


def test_one_who_was_sought_in_vain_can_be_approached_later_however_spent_the_limits_are():
    days = {JONAH: [part("07:00", CAFE), part("08:00", CAFE, PRIYA), part("08:30", CAFE)]}
    days[PRIYA] = [part("07:00", CAFE), part("07:40", GREEN), part("09:00", CAFE)]
    _, server = live(days, {"pace.burst": 1, "pace.react_every_minutes": 600, "talk.familiar_minutes": 600})
    offers = [each for each in server.prompts("reaction", JONAH) if f'go up to "{PRIYA}"' in each]
    assert [re.search(r"\nIt is .*, (\d\d):", each)[1] for each in offers] == ["07", "09"]


def test_whoever_is_asked_by_name_answers_next():
    days = {name: [part("07:00", CAFE, *sorted(set(HOMES) - {name})), part("07:45", GREEN)] for name in HOMES}
    run, _ = live(days, speech=lambda name, _: {"words": "Is that so, Priya? Tell me." if name == JONAH else "Yes."})
    said = list(lines(run).itertuples())
    following = {b.actor for a, b in pairwise(said) if a.actor == JONAH and len(a.data["to"]) == 2}
    assert following == {PRIYA}


def test_one_who_finds_a_thing_taken_waits_and_does_it_only_once_it_is_free():
    def cooking(name, prompt):
        minutes = 40 if name == JONAH else 90
        return f"Spots at {CAFE}" in prompt and {"steps": [step("kitchen: sink", minutes, "cooking"), step(CAFE)]}

    run, _ = live({JONAH: [part("07:00", CAFE)], PRIYA: [part("07:00", GREEN), part("07:15", CAFE)]}, steps=cooking)
    memories = run.table("memories", seat=PRIYA).groupby("text").time.first().dt.strftime("%H:%M")
    assert memories[f"{PRIYA} cannot use the sink: it is taken."] < "07:30"
    assert len(texts(run, "turned_away", seat=PRIYA)) == 1
    assert "07:40" <= memories[f"{PRIYA} is cooking at {CAFE}."] < "07:45"


def test_a_talk_does_not_start_the_wait_for_a_thing_anew():
    days = {JONAH: [part("07:00", CAFE)], PRIYA: [part("07:00", GREEN), part("07:15", CAFE)]}
    run, _ = live(
        days,
        {"days": 0.04},
        steps=lambda _, prompt: f"Spots at {CAFE}" in prompt and {"steps": [step("kitchen: sink")]},
        reaction=lambda name, prompt: name == JONAH and f'go up to "{PRIYA}"' in prompt and {"talk_to": PRIYA},
    )
    first = run.table("events", seat=PRIYA).groupby("kind").time.first()
    assert 0 < (first["turned_away"] - first["parted"]).total_seconds() < 5 * 60


def test_a_resident_waits_at_the_door_for_one_who_is_out_and_finds_another_in_the_back_room():
    days = {JONAH: [part("07:00", "Orchard End", PRIYA), part("09:00", CAFE)]}
    days[PRIYA] = [part("07:00", GREEN), part("07:30", "Orchard End")]
    days[ODILE] = [part("07:00", CAFE), part("10:30", GREEN)]
    days[JONAH] += [part("10:00", CAFE, ODILE), part("10:30", GREEN)]
    run, _ = live(
        days,
        steps=lambda name, prompt: (
            f"Spots at {CAFE}" in prompt and name == ODILE and {"steps": [step("kitchen: stove")]}
        ),
    )
    joined = run.events.query("kind == 'joined'")
    assert list(joined.text) == [
        f"{JONAH} is talking with {PRIYA} in the street.",
        f"{JONAH} is talking with {ODILE} at {CAFE}.",
    ]
    assert run.table("positions", at=int(joined.tick.iloc[1])).set_index("name").place[JONAH] == f"{CAFE}: kitchen"


@pytest.mark.parametrize(("formula", "is_found"), [("relevant", True), ("paper", False)])
def test_what_is_asked_about_beats_what_was_last_retrieved(formula, is_found):
    stream = MemoryStream(tf.Retriever(MemorySettings(formula=formula)), tick_seconds=10)
    for number, (importance, vector) in enumerate([(4, [1, 0]), *[(6, [0, 1])] * 8]):
        stream.add(tf.Memory(number, 0, "conversation", str(number), importance))
        stream.embed({str(number): np.array(vector, np.float32)})
    stream.touch(range(1, 9), 60)
    found = stream.search(np.array([1, 0], np.float32), 61, 4, stream.within_reach(61))
    assert (0 in [score.memory for score in found]) == is_found


@pytest.fixture(scope="module")
def promised(tmp_path_factory):
    """Jonah warns Priya in words that no pattern could read. They agree on the green at once, and supper tomorrow."""
    supper = {"what": "cena", "days_from_today": 1, "time": "19:00", "where": CAFE}

    def summary(name, prompt):
        other = PRIYA if name == JONAH else JONAH
        return ", May 12, 07:" in prompt.partition("\nIt is")[2][:30] and {
            "summary": "El puente está podrido.",
            "notes": [{"person": other, "note": "Le gustan los mapas."}],
            "commitments": [supper | {"meet": [other]}],
            "currently": "Ya he avisado.",
            "outdated": [1, 2],
            "replan": True,
        }

    def day(name, prompt):
        entry = re.search(r"1\. Tuesday, May 13, (\d\d:\d\d): cena \((.+), meeting (.+)\)", prompt)
        parts = [part("07:00", HOMES[name]), entry and part(*entry.groups()), part("20:00", HOMES[name])]
        return entry and {"parts": parts, "bedtime": "22:00", "currently": "Hoy, 13 de mayo, hay cena."}

    days = {JONAH: [part("07:00", CAFE, PRIYA), part("07:30", CAFE), part("09:00", CAFE, PRIYA), part("10:00", CAFE)]}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("promised"))
        run, server = live(
            days | {PRIYA: [part("07:00", CAFE)]},
            {"days": 1.55, "residents[1].currently": "Jonah must warn Priya Anand this morning."},
            summary=summary,
            day=day,
            hours=lambda *_: {"parts": [part("07:00", GREEN), part("08:00", "Ash Cottage")], "bedtime": "22:00"},
        )
        return tf.load(Path(run.path).resolve()), server


def test_a_talk_changes_the_next_minutes(promised):
    run, _ = promised
    assert lines(run).time.min().strftime("%H:%M") < "07:15"
    assert [place_at(run, name, "day 1 07:30") for name in (JONAH, PRIYA)] == [GREEN, GREEN]


def test_a_commitment_comes_from_the_mind_and_is_kept_the_next_day(promised):
    run, _ = promised
    assert sorted(set(lines(run).time.dt.strftime("%d %H"))) == ["12 07", "13 19"]
    assert [place_at(run, name, "day 2 19:20") for name in (JONAH, PRIYA)] == [CAFE, CAFE]


def test_two_promises_for_one_meeting_are_both_kept_in_the_diary_and_a_repeated_one_once():
    slot = {"days_from_today": 0, "time": "17:00", "where": CAFE, "meet": [ODILE]}
    promises = [slot | {"what": each} for each in ("coffee", "pass on the warning", "coffee")]
    days = {JONAH: [part("07:00", CAFE, PRIYA), part("07:30", GREEN)], PRIYA: [part("07:00", CAFE)]}
    run, _ = live(days, {"days": 0.04}, summary=lambda *_: {"summary": "Agreed.", "commitments": promises})
    diary = run.table("memories", seat=JONAH).query("kind == 'commitment'").text
    assert [re.search(r"17:00: (.+) \(", each)[1] for each in diary] == ["coffee", "pass on the warning"]


def test_the_steps_of_an_interrupted_part_are_asked_for_under_its_own_title():
    days = {JONAH: [part("07:00", CAFE, activity="eating"), part("08:00", CAFE, activity="reading")]}
    whisper, pause = {"at": "07:45", "to": JONAH, "thought": "Hush."}, {"instead": step(CAFE, 2, "staring")}
    _, server = live(days, {"whispers": [whisper], "days": 0.05}, reaction=lambda _, prompt: "Hush" in prompt and pause)
    assert re.search(r"07:[45]\d eating", server.prompts("steps", JONAH)[-1])


def test_what_is_done_leaves_the_self_description_which_is_revised_each_day(promised):
    _, server = promised
    prompts = [prompt_of(body) for body in server.requests if f"You are {JONAH}," in prompt_of(body)]
    assert list(
        dict.fromkeys(re.search(r"These days \(as of (\w+).*?\): (.*)", each).groups() for each in prompts)
    ) == [
        ("Monday", "Jonah must warn Priya Anand this morning."),
        ("Monday", "Ya he avisado."),
        ("Tuesday", "Hoy, 13 de mayo, hay cena."),
    ]
    assert ["since it is from an earlier day" in each for each in server.prompts("day", JONAH)] == [False, True]
    assert "Background (as of Monday, May 12): " in prompts[-1]


def test_what_a_talk_has_made_untrue_is_shown_as_past(promised):
    _, server = promised
    first, *_, last = server.prompts("speech", JONAH)
    assert f"[before Mon 07:00] You know {PRIYA}." in first
    assert re.search(rf"Some or all of this changed on Mon 07:\d\d: You know {PRIYA}", last)


def test_one_sentence_of_a_long_line_is_found():
    stream = MemoryStream(tf.Retriever(MemorySettings()), tick_seconds=10)
    blurred, near, asked = np.array([[0.3, 0.95], [0.5, 0.87], [1, 0]], np.float32)
    for number, text in enumerate(["blurred", "near"]):
        stream.add(tf.Memory(number, 0, "conversation", text, 5))
    stream.embed({"blurred": blurred, "near": near, "asked": asked}, [(0, "asked"), (0, "blurred"), (1, "near")])
    best = [stream.search(asked, 1, 1, stream.within_reach(1), sentences=each)[0].memory for each in ([asked], [])]
    assert best == [0, 1]


def test_a_speaker_has_their_plan_their_diary_and_their_note_on_the_other(promised):
    _, server = promised
    first, *_, last = server.prompts("speech", JONAH)
    assert f"09:00 passing the time ({CAFE}, meeting {PRIYA})" in first.partition("Your plan from here on:")[2]
    assert f"Your diary:\n1. Tuesday, May 13, 19:00: cena ({CAFE}, meeting {PRIYA})" in last
    assert re.search(rf"- {PRIYA}: \(As of Mon 07:\d\d\) Le gustan los mapas", last)
    assert f"You talked with {PRIYA} at {CAFE}. El puente está podrido." in last


def test_reflection_is_on_dated_memories_and_never_on_plans(promised):
    _, server = promised
    for prompt in server.prompts("reflection"):
        memories = re.findall(r"^\d+\. (.*)", prompt, re.MULTILINE)
        assert all(re.match(r"\[(Mon|Tue) \d\d:\d\d\]", each) for each in memories if " said to " in each)
        assert ("Plan for" in prompt, bool(re.search(r"It is \w+day, May 1[23]", prompt))) == (False, True)
    _, server = live(
        {JONAH: [part("07:00", CAFE, PRIYA)], PRIYA: [part("07:00", CAFE)]}, {"agent.reflection_threshold": 5}
    )
    assert re.search(rf"\d\. \[Mon 07:\d\d\] {JONAH} said to", " ".join(server.prompts("reflection")))


def test_a_burnt_stove_is_planned_around_and_is_never_again_said_to_be_on_fire():
    def steps(name, prompt):
        is_ruined = 'kitchen: stove is "burnt out"' in prompt
        return name == ODILE and {"steps": [step(CAFE) if is_ruined else step("kitchen: stove", activity="baking")]}

    put_out = {"instead": step("kitchen: stove", 10, "smothering the fire", leaves_it="burnt out"), "importance": 9}
    run, server = live(
        {ODILE: [part("07:00", CAFE)], JONAH: [part("07:00", GREEN), part("09:00", CAFE, ODILE), part("10:00", GREEN)]},
        {"happenings": [{"at": "08:00", "where": f"{CAFE}: kitchen: stove", "state": "on fire"}]},
        steps=steps,
        reaction=lambda _, prompt: "is on fire" in prompt and put_out,
    )
    began = run.events.query("kind == 'began' and actor == @ODILE").data
    assert [each["activity"] for each in began][:3] == ["baking", "smothering the fire", "sitting"]
    prompts = [prompt_of(body) for body in server.requests if f"You are {ODILE}," in prompt_of(body)]
    assert sum("is on fire" in prompt for prompt in prompts) == 1
    assert 'was on fire then. By Mon 08:11 you had left it "burnt out"' in server.prompts("speech", ODILE)[0]


def test_one_who_overhears_their_own_name_can_join_in_however_spent_the_limits_are():
    days = {JONAH: [part("07:00", GREEN), part("07:30", CAFE, PRIYA)], PRIYA: [part("07:00", CAFE)]}
    run, _ = live(
        days | {ODILE: [part("07:00", CAFE)]},
        {"pace.burst": 1, "pace.react_every_minutes": 600, "senses.earshot": 20, "days": 0.035},
        speech=lambda *_: {"words": "Hello, Odile!"},
        reaction=lambda name, prompt: name == ODILE and "Hello, Odile!" in prompt and {"talk_to": JONAH},
    )
    joined = run.events.query("kind == 'joined' and actor == @ODILE").time
    assert [(each - lines(run).time.min()).total_seconds() for each in joined] == [100]


def test_one_who_is_spoken_to_on_the_way_to_another_is_told_of_no_refusal():
    sought = {ODILE: JONAH, JONAH: PRIYA, PRIYA: ODILE}
    run, _ = live(
        {name: [part("07:00", CAFE)] for name in HOMES},
        {"days": 0.02, "happenings": [{"at": "07:15", "where": CAFE, "text": "A tray falls."}]},
        reaction=lambda name, prompt: "Just now" in prompt and {"talk_to": sought[name]},
    )
    assert (len(lines(run).data.iloc[0]["to"]), "cannot talk" in " ".join(run.memories.text)) == (2, False)


def test_a_host_stays_where_guests_can_come_and_does_not_seek_one_of_them_in_a_bedroom():
    home = HOMES[JONAH]
    days = {JONAH: [part("07:00", home), part("07:15", home, PRIYA, ODILE)], PRIYA: [part("07:00", home)]}
    days[ODILE] = [part("07:00", GREEN), part("07:15", home, JONAH)]
    run, _ = live(
        days,
        {"days": 0.02, "residents[2].home": home},
        steps=lambda name, _: name == PRIYA and {"steps": [step("bedroom: desk")]},
    )
    assert [set(each) for each in lines(run).audience[:1]] == [{JONAH, ODILE}]


@pytest.mark.parametrize("meets", [(JONAH,), ()], ids=["one joins", "one comes near"])
def test_a_line_reaches_only_those_whom_its_prompt_showed_as_able_to_hear_it(meets):
    days = {JONAH: [part("07:00", CAFE, PRIYA), part("08:00", GREEN)], PRIYA: [part("07:00", CAFE)]}
    days[ODILE] = [part("07:00", GREEN), part("07:15", CAFE, *meets), part("08:00", GREEN)]

    def speech(name, prompt):
        company = prompt.partition("before this talk):")[2].partition("Around you")[0]
        assert "walking" not in company
        hearers = re.findall(r"^- (\w+ \w+):", company, re.MULTILINE) + re.findall(
            r"(\w+ \w+) can overhear you", prompt
        )
        return {"words": " and ".join(sorted([name, *hearers]))}

    run, _ = live(days, {"talk.max_turns": 30, "senses.earshot": 20, "days": 0.03}, speech=speech)
    said = lines(run)
    assert [" and ".join(sorted(each)) for each in said.audience] == [each["words"] for each in said.data]
    assert [ODILE in each for each in said.audience.iloc[[0, -1]]] == [False, True]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, *(pytest.param(each, marks=pytest.mark.full) for each in (1, 2))])
def test_on_rules_reflection_changes_who_talks_with_whom(seed):
    whole, without = (tf.run("town", seed=seed, settings={"agent.reflection": on}) for on in (True, False))
    assert texts(whole, "joined") != texts(without, "joined")


PHONE = {"channels": [{"name": "Phone", "type": "call", "every_minutes": 100_000}]}


def test_a_planned_call_is_a_talk_with_a_summary_a_note_and_commitments():
    days = {JONAH: [part("07:00", CAFE), part("07:30", CAFE, PRIYA, activity="asking for help") | {"by_phone": True}]}
    days[JONAH] += [part("07:45", CAFE)]
    days[ODILE] = [part("07:00", CAFE)]

    def summary(name, prompt):
        other, slot = PRIYA if name == JONAH else JONAH, {"what": "tea", "days_from_today": 1, "time": "17:20"}
        return {"summary": "Agreed.", "notes": [{"person": other, "note": "Kind."}], "commitments": [slot]}

    def speech(name, prompt):
        return {"words": f"{name} here.", "leaving": name == PRIYA}

    run, server = live(days, PHONE | {"days": 0.05, "senses.earshot": 20}, summary=summary, speech=speech)
    assert '"by_phone"' in server.prompts("day", JONAH)[0]
    assert "What you rang for: asking for help" in server.prompts("speech", JONAH)[0]
    assert (run.metrics["phone_calls"], run.metrics["lines"], texts(run, "message_sent", seat=ODILE)) == (1, 0, [])
    for name, other in ((JONAH, PRIYA), (PRIYA, JONAH)):
        (prompt,) = server.prompts("summary", name)
        assert re.findall(r'^\d\. .* on the phone to .*: "(.+) here', prompt, re.MULTILINE) == [JONAH, PRIYA]
        assert list(run.table("memories", seat=name).query("kind in ['summary', 'note', 'commitment']").text) == [
            f"You talked with {other} on the phone. Agreed.",
            f"{other}: Kind.",
            "You put in your diary for Tuesday, May 13, 17:20: tea.",
        ]
    assert not run.events.text.str.contains("asking for help").any()


def test_one_who_seeks_in_vain_can_phone_at_once_and_is_told_if_nobody_answers():
    days = {JONAH: [part("07:00", CAFE, PRIYA), part("07:45", CAFE, ODILE), part("08:30", GREEN)]}
    days[ODILE] = [part("09:00", GREEN)]

    def reaction(name, prompt):
        sought = re.search(r"talk to (.+): they are not to be found", prompt.partition("Just now:")[2])
        return sought and {"instead": step(CAFE, 10, "ringing", meet=[sought[1]], by_phone=True)}

    run, _ = live(
        days, PHONE | {"days": 0.05}, reaction=reaction, speech=lambda *_: {"words": "Come!", "leaving": True}
    )
    first = run.table("events", seat=JONAH).groupby("kind").time.first()
    assert (first["message_sent"] - first["missed"]).total_seconds() < 4 * 60
    assert texts(run, "missed")[-1] == f"{JONAH} cannot talk to {ODILE}: they do not answer the phone."


@pytest.mark.parametrize(("instead", "done"), [(step("kitchen: sink", 30, "mopping"), "mopping"), (None, "washing up")])
def test_a_step_is_not_begun_before_the_reaction_to_what_is_found_on_arriving(instead, done):
    chores = {"steps": [step("cafe: table", 20), step("kitchen: shelves", 30, "washing up")]}
    run, _ = live(
        {ODILE: [part("07:00", CAFE)]},
        {"happenings": [{"at": "07:01", "where": f"{CAFE}: kitchen: sink", "state": "overflowing"}], "days": 0.02},
        steps=lambda name, _: name == ODILE and chores,
        reaction=lambda *_: {"instead": instead},
    )
    assert [each["activity"] for each in run.events.query("kind == 'began' and actor == @ODILE").data] == [
        "sitting",
        done,
    ]
    assert run.memories.text.str.contains("washing up").any() == (not instead)


@pytest.mark.parametrize(("place", "start"), [(GREEN, "07:00"), (CAFE, "07:00"), (CAFE, "07:15")])
def test_steps_that_a_talk_has_only_put_off_are_not_thought_out_again(place, start):
    days = {PRIYA: [part("07:00", CAFE)], JONAH: [part("07:00", CAFE), part(start, CAFE, PRIYA)]}
    days[JONAH] += [part("07:45", place, activity="weeding"), part("08:45", "Ash Cottage")]
    weeding = {"steps": [step(place, 30, "hoeing"), step(place, 30, "raking")]}
    run, server = live(days, {"days": 0.07}, steps=lambda _, prompt: "07:45 weeding" in prompt and weeding)
    assert lines(run).time.max().strftime("%H:%M") < "07:30"
    assert sum("07:45 weeding" in each for each in server.prompts("steps", JONAH)) == 1
    assert doings(run, JONAH)[-2:] == ["hoeing", "raking"]


def test_steps_under_way_go_on_until_the_moment_from_which_the_plan_has_changed():
    chores = [step(CAFE, 30, "hoeing"), step(CAFE, 60, "raking", leaves_it="tidy"), step(CAFE, 30, "sweeping")]
    run, server = live(
        {JONAH: [part("07:00", CAFE, activity="weeding"), part("09:00", GREEN)]},
        {"days": 0.05, "whispers": [{"at": "07:15", "to": JONAH, "thought": "Hush."}]},
        steps=lambda _, prompt: "weeding" in prompt.partition("Your plan for")[2] and {"steps": chores},
        hours=lambda *_: {"parts": [part("08:00", GREEN)], "bedtime": "22:00"},
    )
    assert list(dict.fromkeys(doings(run, JONAH))) == ["hoeing", "raking", "sitting"]
    assert sum(f"Spots at {CAFE}" in each for each in server.prompts("steps", JONAH)) == 1


def test_a_step_is_offered_to_finish_only_what_can_be_done_there_and_then():
    entries = {
        "here": {"where": CAFE, "time": "07:15"},
        "anywhere": {},
        "elsewhere": {"where": GREEN},
        "later": {"time": "09:00"},
        "tomorrow": {"days_from_today": 1},
        "with another": {"meet": [PRIYA]},
    }
    plan = {"parts": [part("07:00", CAFE), part("08:00", GREEN)], "bedtime": "22:00"}
    plan["commitments"] = [{"what": what, "days_from_today": 0} | rest for what, rest in entries.items()]
    _, server = live({}, {"days": 0.002}, day=lambda name, _: name == JONAH and plan)
    assert 'once that step is over: "here" or "anywhere".' in server.prompts("steps", JONAH)[0]


@pytest.mark.parametrize(("days_from_today", "time", "looks"), [(0, "17:00", 1), (1, "00:30", 1), (1, "10:00", 0)])
def test_a_promise_calls_for_a_new_plan_only_if_it_falls_before_the_next_day_is_planned(days_from_today, time, looks):
    promise = {"what": "tea", "days_from_today": days_from_today, "time": time, "where": GREEN}
    days = {JONAH: [part("07:00", CAFE, PRIYA)], PRIYA: [part("07:00", CAFE)]}
    _, server = live(days, {"days": 0.02}, summary=lambda *_: {"summary": "Agreed.", "commitments": [promise]})
    assert len(server.prompts("hours", JONAH)) == looks


def test_more_can_gather_round_a_thing_than_it_has_tiles():
    run, _ = live(
        {name: [part("07:00", HOMES[JONAH])] for name in HOMES},
        {"days": 0.015},
        steps=lambda *_: {"steps": [step("kitchen: sofa", activity="eating")]},
    )
    assert [doings(run, name) for name in HOMES] == [["eating"]] * 3


def test_a_sentence_that_names_another_first_is_not_given_as_a_description_of_someone():
    days = {JONAH: [part("07:00", CAFE, PRIYA)], PRIYA: [part("07:00", CAFE)]}
    known = {"residents[1].memories": [f"{ODILE} lodges with {PRIYA}."], "agent.reflection_threshold": 1}
    insight = {"insight": f"{ODILE} is kinder than {PRIYA}.", "evidence": [1]}
    run, server = live(
        days,
        known | {"days": 0.035, "pace.think_minutes": 1, "pace.think_every_minutes": 5},
        reflection=lambda *_: {"insights": [insight]},
        speech=lambda *_: {"words": "Well."},
    )
    assert insight["insight"] in set(run.table("memories", seat=JONAH).text)
    described = f"\n- {PRIYA}: (Named along with others) {ODILE} lodges with {PRIYA}.\n"
    assert described in server.prompts("speech", JONAH)[-1]


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_what_a_step_finishes_leaves_the_diary_if_the_step_is_seen_through(is_interrupted):
    plan = {"parts": [part("07:00", CAFE), part("07:30", GREEN, PRIYA)], "bedtime": "22:00"}
    plan["commitments"] = [{"what": "mend the lamp", "days_from_today": 0}]
    _, server = live(
        {PRIYA: [part("07:00", GREEN)]},
        {"days": 0.03, "whispers": [{"at": "07:15", "to": JONAH, "thought": "Hush."}]},
        day=lambda name, _: name == JONAH and plan,
        steps=lambda _, prompt: (
            '"finishes"' in prompt
            and "from 07:00" in prompt
            and {"steps": [step(CAFE, 30, "Fitting glass", finishes="mend the lamp")]}
        ),
        reaction=lambda _, prompt: is_interrupted and "Hush" in prompt and {"instead": step(CAFE, 5, "staring")},
    )
    prompt = server.prompts("speech", JONAH)[0]
    assert ("no time set: mend the lamp" in prompt) == is_interrupted
    assert ("has done this, from the diary: mend the lamp" in prompt) != is_interrupted


def test_having_voted_a_resident_can_strike_the_vote_from_their_diary_and_plan():
    poll = {"name": "hives", "question": "Hives?", "options": ["Yes", "No"], "opens": "07:20", "closes": "08:00"}
    entry = {"what": "vote", "days_from_today": 0, "time": "07:45"}
    plan = {"parts": [part("07:00", GREEN), part("07:45", GREEN, activity="voting")], "bedtime": "22:00"}
    run, server = live(
        {},
        {"polls": [poll], "days": 0.045},
        day=lambda *_: plan | {"commitments": [entry]},
        ballot=lambda name, _: {"thought": "Why not.", "choice": "Yes", "replan": name == JONAH},
        hours=lambda *_: {"parts": [part("07:15", GREEN, activity="resting")], "bedtime": "22:00", "settled": [1]},
    )
    assert 'Of the vote on "Hives?" you thought: Why not.' in set(run.memories.text)
    assert "never write voting as an activity" in server.prompts("steps", JONAH)[0]
    assert ["07:45: vote" in each for each in server.prompts("hours")] == [True]
    struck = run.table("memories", seat=JONAH).query("text.str.startswith('Struck')").time
    assert [f"{each:%H:%M}" < "07:25" for each in struck] == [True]
    assert (
        "vote" in server.prompts("steps", JONAH)[-1].partition("Your diary")[2],
        "voting (" in server.prompts("steps", JONAH)[-1],
    ) == (False, False)


def test_an_activity_in_another_language_is_a_caption_and_no_part_of_an_english_sentence():
    days = {JONAH: [part("07:00", CAFE)], PRIYA: [part("07:00", GREEN), part("07:15", CAFE)]}
    run, server = live(
        days,
        {"days": 0.03},
        steps=lambda name, _: name == JONAH and {"steps": [step(CAFE, activity="fait la vaisselle")]},
        reaction=lambda name, _: name == PRIYA and {"talk_to": JONAH},
    )
    assert f"{JONAH}, at {CAFE}: fait la vaisselle." in set(run.table("memories", seat=JONAH).text)
    assert f'{JONAH}, at {CAFE}: "fait la vaisselle".' in set(run.table("memories", seat=PRIYA).text)
    assert set(re.findall(r'(\S+) "?fait la', " ".join(map(prompt_of, server.requests)))) == {
        "Box:",
        "Reed:",
        "activity:",
        "now:",
    }


def test_a_reaction_can_go_to_a_thing_in_the_place_that_has_come_up():
    whisper = {"at": "07:10", "to": JONAH, "thought": f"The sink at {CAFE} is blocked."}
    mending = {"instead": step(f"{CAFE}: kitchen: sink", 30, "unblocking the sink")}
    run, _ = live({}, {"whispers": [whisper], "days": 0.03}, reaction=lambda _, prompt: "blocked" in prompt and mending)
    (began,) = (each for each in run.events.query("kind == 'began'").data if each["activity"] == "unblocking the sink")
    assert (began["place"], began["room"], began["thing"]) == (CAFE, "kitchen", "sink")


def test_an_interview_shows_the_gist_of_a_talk_whose_words_are_unlike_the_question():
    days = {JONAH: [part("07:00", CAFE, PRIYA), part("07:45", GREEN)], PRIYA: [part("07:00", CAFE)]}
    run, _ = live(
        days,
        {"days": 0.04, "agent.retrieved": 1},
        speech=lambda *_: {"words": "Which furniture is borrowed?"},
        summary=lambda *_: {"summary": "The green chair pinches fingers."},
    )
    with Server() as server:
        run.ask(JONAH, "Which borrowed furniture needs care?", base_url=server.url)
    assert "The green chair pinches fingers." in server.prompts("interview")[0]


def test_a_detour_on_the_spot_costs_no_new_plan_and_one_who_finds_the_trouble_over_can_react():
    days = {ODILE: [part("07:00", CAFE), part("07:15", GREEN), part("08:00", CAFE)]}
    days[JONAH] = [part("07:00", GREEN), part("07:30", CAFE)]
    mending = {"instead": step("cafe: counter", 10, "mending", leaves_it="mended")}
    _, server = live(
        days,
        {"happenings": [{"at": "07:01", "where": f"{CAFE}: cafe: counter", "state": "split"}], "days": 0.05},
        reaction=lambda name, prompt: name == JONAH and "is split" in prompt and mending,
    )
    news = [each.partition("Just now:")[2] for each in server.prompts("reaction", ODILE)]
    assert (sum('is "mended"' in each for each in news), server.prompts("hours")) == (1, [])


def test_a_short_part_that_nothing_has_interrupted_keeps_its_title():
    days = {JONAH: [part("07:00", CAFE), part("07:30", GREEN, activity="feeding ducks"), part("07:45", CAFE)]}
    run, _ = live(days, {"days": 0.03})
    assert doings(run, JONAH) == ["sitting", "feeding ducks"]


def test_a_model_is_not_shown_again_what_it_has_reflected_on():
    days = {JONAH: [part("07:00", CAFE, PRIYA)], PRIYA: [part("07:00", CAFE)]}
    often = {"agent.reflection_threshold": 1, "agent.reflection_gap_minutes": 0, "pace.think_every_minutes": 31}
    _, server = live(days, often | {"days": 0.05}, speech=lambda *_: {"words": "Well."})
    first, second = (
        set(re.findall(r"^- .* said to .*", each, re.MULTILINE)) for each in server.prompts("focus", JONAH)
    )
    assert (bool(first), bool(second), first & second) == (True, True, set())


def test_a_phone_is_not_offered_before_the_last_call_has_been_gone_over():
    days = {JONAH: [part("07:00", CAFE, PRIYA) | {"by_phone": True}]}
    phone = {"channels": [{"name": "Phone", "type": "call", "every_minutes": 1}], "days": 0.012}
    run, _ = live(
        days, phone, message=lambda *_: {"thought": "No."}, speech=lambda *_: {"words": "Bye.", "leaving": True}
    )
    calls = run.table("calls", seat=JONAH)
    over = calls.time[calls.purpose == "summary"].min()
    assert (calls.time[(calls.purpose == "message") & (calls.time >= over)].min() - over).total_seconds() > 120


def test_what_is_overheard_during_a_call_is_no_part_of_it(residents):
    days = {JONAH: [part("07:00", CAFE), part("07:15", CAFE, "Tom Ash") | {"by_phone": True}]}
    days |= {PRIYA: [part("07:00", CAFE, ODILE)], ODILE: [part("07:00", CAFE)], "Tom Ash": [part("07:00", GREEN)]}
    cast = residents(Jonah={"memories": ["You know Tom Ash."]}, Priya={"memories": [f"You know {ODILE}."]})
    cast += [{"name": "Tom Ash", "age": 40, "home": HOMES[JONAH]}]
    run, server = live(
        days,
        PHONE | {"residents": cast, "days": 0.025, "senses.earshot": 20, "talk.max_turns": 4},
        speech=lambda name, _: {"words": f"{name} here."},
    )
    memories = run.table("memories", seat=JONAH)
    call = memories.time[memories.text.str.contains("said on the phone")]
    assert memories.time[memories.text.str.contains(f"{PRIYA} here")].between(call.min(), call.max()).any()
    assert f"{PRIYA} here" not in server.prompts("summary", JONAH)[0]
    assert list(memories.text[memories.kind == "summary"]) == ["You talked with Tom Ash on the phone. We chatted."]


def test_a_stranger_whom_one_has_tried_to_phone_can_be_named_in_any_later_step(residents):
    cast = [*residents(), {"name": "Tom Ash", "age": 40, "home": HOMES[ODILE]}]
    days = {JONAH: [part("07:00", CAFE), part("08:00", GREEN), part("09:00", CAFE)]}
    days["Tom Ash"] = [part("10:00", CAFE)]  # He sleeps until then.
    tries = iter([{"thought": "Why not?", "to": "Tom Ash", "words": "Hello?"}])
    run, server = live(
        days,
        {"channels": [{"name": "Phone", "type": "call", "every_minutes": 5}], "residents": cast, "days": 0.08},
        steps=lambda _, prompt: (
            {"steps": [step(CAFE, 5, f"reading page {n}") for n in range(8)]} if f"Spots at {CAFE}" in prompt else None
        ),
        message=lambda name, _: (name == JONAH and next(tries, None)) or {"thought": "No."},
    )
    assert texts(run, "call_missed") == [f"{JONAH} tries to phone Tom Ash, but does not get through."]
    *_, last = (
        each for each in server.requests if purpose_of(each) == "steps" and f"You are {JONAH}" in prompt_of(each)
    )
    assert ("tries to phone" in prompt_of(last), "Tom Ash" in str(last["response_format"])) == (False, True)
