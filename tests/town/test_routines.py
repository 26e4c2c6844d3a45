"""Typed hours, work and gatherings; and prose, which the rules read rightly or name as unread."""

import json
from datetime import datetime

import pytest

import townsfolk as tf
from tests.town.test_truth import CAFE, GREEN, JONAH, live, part, place_at
from townsfolk.errors import BadInput
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.worlds.town.settings import Resident, Whisper
from townsfolk.worlds.town.understanding import rows_of
from townsfolk.worlds.town.world import WORLD

AT_HOME = {"place": "Orchard End", "start": "10:00", "end": "22:00", "days": "Monday", "activity": "drawing"}
NIGHTS = {"place": CAFE, "start": "10 pm", "end": "06:00", "days": "Mon-Tue", "activity": "baking"}


@pytest.fixture(scope="module")
def reading():
    """What the rules take from Ann's texts on Friday, February 14, and the sentences that they cannot read."""
    town = resolve("town-small", Options({"start": "2025-02-14 03:00", "whispers": []}))[2]

    def read(**texts):
        whispers = [Whisper(at="07:00", to="Ann", thought=texts.pop("whisper"))] if "whisper" in texts else []
        residents = Resident(name="Ann Lee", home="Ash Cottage", **texts), Resident(name="Bo Ng", home="Orchard End")
        rows = [r for r in rows_of(town.model_copy(update={"residents": residents, "whispers": whispers})) if r.text]
        return [row.taken for row in rows if row.taken], [row.text for row in rows if row.status == "unread"]

    return read


@pytest.mark.parametrize(
    ("routine", "taken"),
    [
        (
            "Ann is up at a quarter past six and turns in at half past ten.",
            "getting up at 06:15; going to bed at 22:30",
        ),
        (
            "Up at 6:30. Dinner at 7. Bedtime is 9pm.",
            "getting up at 06:30; having dinner at 19:00; going to bed at 21:00",
        ),
        ("Ann sleeps until noon.", "getting up at 12:00"),
        ("Ann rarely gets up before eleven and stays up until 2 am.", "getting up at 11:00; going to bed at 02:00"),
        ("Ann goes to bed around 1, gets up at 6:30.", "going to bed at 01:00; getting up at 06:30"),
        ("I start work at 8 and finish at 4.", f"working at {CAFE} from 08:00 to 16:00"),
        ("She sleeps from 8 a.m. until 3 p.m.", "going to bed at 08:00; getting up at 15:00"),
        ("On weekends Ann gets up at 9.", "getting up at 09:00 on Saturdays and Sundays"),
        (
            "Ann works at the green Fri-Sat 5:00-13:00.",
            f"working at {GREEN} from 05:00 to 13:00 on Fridays and Saturdays",
        ),
        (
            "Ann opens The Signal Box at 8am every day, and closes it at 6pm.",
            f"working at the counter at {CAFE} from 08:00 to 18:00",
        ),
    ],
)
def test_a_routine_within_the_grammar_is_read(reading, routine, taken):
    found, unread = reading(routine=routine, about="I am a cook at The Signal Box." if "start" in routine else "")
    assert ("; ".join(found), unread) == (taken, [])


@pytest.mark.parametrize(
    "routine",
    [
        "Ann never gets up at 6 am.",
        "Ann used to work at The Signal Box from 9 am to 5 pm.",
        "Ann worked at The Signal Box from 9 am to 5 pm.",
        "Ann tries to go to bed at 10 pm.",
        "Ann gets up at 7 am, except on Sundays.",
        "Ann gets up at 6 am and goes to bed at 10 pm on weekdays.",
        "Ann works at The Signal Box from 7 to 11.",
        "Ann works at The Signal Box on Monday from 9 am to 5 pm.",
        "Ann gets up at 4.",
        "Ann's brother gets up at 5 am.",
        "Bo gets up at 5 am.",
        "Ann gets up at 7 am and goes to bed at 8 am.",
        "Ann's alarm goes off at 4 am.",
        "Her shift at The Signal Box is 5:00-13:00.",
        "林小雨五点起床，九点睡觉。",
    ],
)
def test_any_other_routine_is_named_as_unread_and_nothing_is_taken_from_it(reading, routine):
    assert reading(routine=routine) == ([], [routine])


@pytest.mark.parametrize(
    "routine", ["Ann lives with her brother. He gets up at 5 am.", "Ann is on nights. She goes to bed at 9."]
)
def test_a_sentence_that_its_neighbour_makes_unsure_is_not_read(reading, routine):
    taken, unread = reading(routine=routine)
    assert (taken, " ".join(unread)) == ([], routine)


@pytest.mark.parametrize("what", ["was the cook at", "is a retired cook at", "is a critic of", "used to work at"])
def test_a_past_job_or_no_job_sends_nobody_to_work(reading, what):
    assert reading(about=f"Ann {what} The Signal Box.") == ([], [f"Ann {what} The Signal Box."])
    assert reading(about="Ann is the cook at The Signal Box.") == ([f"working at {CAFE} from 10:00 to 15:00"], [])


@pytest.mark.parametrize(
    "routine",
    [
        "Ann starts work at 6 and finishes at 2.",
        "Ann lights the ovens at 4 am.",
        "Ann is at The Signal Box until dawn.",
    ],
)
def test_a_job_gets_no_usual_hours_where_its_own_could_not_be_read(reading, routine):
    texts = {"routine": routine, "about": "Ann is the baker at The Signal Box."}
    assert reading(**texts) == ([], list(texts.values()))


def test_an_invitation_with_no_subject_is_ones_own(reading):
    taken, _ = reading(currently="Wants everyone to come to a meeting at Halt Green on Monday at 18:30.")
    assert taken == ["Ann Lee is hosting the meeting at Halt Green on Monday, February 17, at 6:30 pm"]


def test_only_ones_own_present_haunts_are_taken(reading):
    others = ["Bo often visits Halt Green.", "You used to visit Halt Green.", "You often complain about Halt Green."]
    assert reading(memories=[*others, "You often read at The Signal Box."])[0] == [f"going to {CAFE} now and then"]


@pytest.mark.parametrize(
    ("when", "read_as"),
    [
        ("today at a quarter past six in the evening", "Friday, February 14, at 6:15 pm"),
        ("tonight at 7", "Friday, February 14, at 7 pm"),
        ("on Sunday from 11 to 1 pm", "Sunday, February 16, from 11 am to 1 pm"),
        ("on Saturday, February 15, 21:00-01:00", "Saturday, February 15, from 9 pm to 1 am"),
        ("on Friday at 7", None),
        ("on Valentine's Day at 7 pm", None),
        ("next Sunday at 7 pm", None),
        ("a week on Sunday at 7 pm", None),
        ("on Sunday, February 15, at 7 pm", None),
        ("tomorrow at 7 pm or 8 pm", None),
        ("tomorrow at 7 pm if it stays dry", None),
        ("tonight at 1 am", None),
        ("yesterday at 7 pm", None),
        ("on 3/4 at 7 pm", None),
    ],
)
def test_an_invitation_needs_one_sure_day_and_time(reading, when, read_as):
    currently = f"Ann is hosting a dance at Halt Green {when}."
    sure = [f"Ann Lee is hosting the dance at Halt Green on {read_as}"], []
    assert reading(currently=currently) == (sure if read_as else ([], [currently]))


@pytest.mark.parametrize("verb", ["hosted", "is not hosting", "might host", "is planning to skip", "dreads"])
def test_a_gathering_that_is_past_denied_or_hedged_is_not_held(reading, verb):
    currently = f"Ann {verb} a dance at Halt Green on Sunday at 7 pm."
    assert reading(currently=currently) == ([], [currently])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Ann's sister is visiting. She", ""),
        ("Ann", " Bo must not find out."),
        ("Ann", " Or so she dreams."),
        ("Ann", " Update: it's off, the boiler burst."),
        ("Ann", " Sorry, make that Saturday."),
        ("Ann", " She is baking a cake. The council has banned dancing."),
        ("Ann", " She is dropping the dance."),
        ("Ann", " She has changed her mind."),
    ],
)
def test_a_gathering_that_a_neighbouring_sentence_puts_in_doubt_is_not_held(reading, before, after):
    taken, unread = reading(currently=f"{before} is hosting a dance at Halt Green on Sunday at 7 pm.{after}")
    assert not taken
    assert any("is hosting a dance" in each for each in unread)


@pytest.mark.parametrize("after", ["All welcome.", "She is baking a cake.", "She loves music."])
def test_a_gathering_stands_before_a_sentence_that_cannot_correct_it(reading, after):
    taken, _ = reading(currently=f"Ann is planning a dance at Halt Green on Sunday at 7 pm. {after}")
    assert taken == ["Ann Lee is hosting the dance at Halt Green on Sunday, February 16, at 7 pm"]


@pytest.mark.parametrize(
    "what",
    [
        "is planning a robbery at",
        "is planning a marriage proposal at",
        "is having a job interview at",
        "is having a picnic with Bo at",
        "is going to visit",
    ],
)
def test_what_is_not_surely_open_to_all_is_no_gathering(reading, what):
    currently = f"Ann {what} Halt Green on Friday at 7 pm."
    assert reading(currently=currently) == ([], [currently])


@pytest.mark.parametrize(
    "texts",
    [
        {"routine": "Wakes up at 5am. Well, that was before the baby grew up."},
        {"routine": "Goes to bed at 10pm. In theory."},
        {"routine": "Here is how she once lived. Gets up at 5 am."},
        {"routine": "Works at The Signal Box from 9am to 1pm. Saturdays only."},
        {"routine": "Works at The Signal Box from 9am to 1pm. She goes in later on Mondays."},
        {"routine": "Works at The Signal Box from 9am to 1pm.", "currently": "Ann is off work with flu."},
        {"about": "Ann works at The Signal Box. Or did, until she was let go."},
        {"about": "Ann is the cook at The Signal Box. She is on sick leave until March."},
    ],
)
def test_nothing_is_taken_from_a_sentence_that_an_unread_one_may_correct(reading, texts):
    taken, unread = reading(**texts)
    assert not taken
    assert next(iter(texts.values())).startswith(unread[0])


def test_any_title_is_a_gathering_if_the_text_invites(reading):
    currently = "Ann is planning a seance at Halt Green on Sunday at 7 pm."
    assert reading(currently=currently) == ([], [currently])
    assert "is hosting the seance" in reading(currently=f"{currently} Everyone is invited.")[0][0]


def test_hours_stand_beside_an_unread_outing(reading):
    walk = "Walks the dog on Halt Green at 7am."
    assert reading(routine=f"Up at 6am. {walk}") == (["getting up at 06:00"], [walk])


def test_days_that_may_go_on_into_the_next_sentence_leave_it_unread(reading):
    work = "She works at Halt Green from 6 am to noon."
    assert reading(routine=f"On Saturdays Ann gets up at 5 am. {work}") == (
        ["getting up at 05:00 on Saturdays"],
        [work],
    )


def test_hours_in_the_wrong_field_are_named_as_unread(reading):
    texts = {"about": "Ann works nights.", "currently": "Ann is off work with flu."}
    assert reading(**texts) == ([], list(texts.values()))


def test_typed_hours_win_over_prose(reading):
    routine = "Ann gets up at 6 am and goes to bed at 11 pm. She works at Halt Green from 9 am to 5 pm."
    work = {"place": CAFE, "start": "12:00", "end": "18:00"}
    assert reading(routine=routine, wakes="10 am", work=work) == (["going to bed at 23:00"], [])
    routine = "Ann gets up at 6 am. She has lunch at Halt Green from 1 pm to 2 pm."
    assert reading(routine=routine, wakes={"Mon-Sat": "10 am"}, work=work) == (["getting up at 06:00 on Sundays"], [])


@pytest.fixture(scope="module")
def week(tmp_path_factory, residents):
    """Monday to Wednesday. Odile works two nights, Jonah is up before three, and Priya lies in on Tuesday."""
    own = residents(
        Odile={"work": NIGHTS, "routine": "", "currently": ""},
        Jonah={"wakes": "01:30", "bedtime": "6 pm", "routine": "Jonah naps whenever he likes."},
        Priya={"wakes": {"weekdays": "07:00", "Tuesday": "11:00"}, "work": AT_HOME},
    )
    fair = {"name": "A May fair", "place": GREEN, "start": "Tuesday at 4 pm", "end": "17:00", "host": "Priya"}
    settings = {"residents": own, "gatherings": [fair | {"invited": "Odile"}], "whispers": [], "happenings": []}
    settings |= {"start": "12 May 2025", "days": 3, "tick_seconds": 60}
    return tf.run("town-small", settings=settings, out=tmp_path_factory.mktemp("week") / "week.db")


@pytest.mark.parametrize(
    ("name", "at", "place", "is_asleep"),
    [
        ("Odile Ferrant", "day 2 04:00", CAFE, False),
        ("Odile Ferrant", "day 2 11:00", "Station House", True),
        ("Odile Ferrant", "day 3 05:00", CAFE, False),
        ("Odile Ferrant", "day 3 23:00", "Station House", False),
        ("Jonah Reed", "day 2 01:00", "Ash Cottage", True),
        ("Jonah Reed", "day 2 02:00", "Ash Cottage", False),
        ("Priya Anand", "day 2 10:00", "Orchard End", True),
        ("Priya Anand", "day 3 07:20", "Orchard End", False),
    ],
)
def test_typed_hours_and_days_are_kept_and_may_cross_three_in_the_morning(week, name, at, place, is_asleep):
    now = week.table("positions", at=at).set_index("name").loc[name]
    assert (now.place.partition(":")[0], now.activity == "sleeping") == (place, is_asleep)


def test_work_at_home_leaves_no_time_for_outings(week):
    (plan, *_) = week.table("memories", seat="Priya").query("kind == 'plan'").text
    assert "10:00 drawing (Orchard End); 22:00" in plan


def test_a_typed_gathering_is_held_and_gives_attendance_its_time_place_and_host(week):
    guests = week.table("attendance").set_index("name")
    assert list(guests.index[guests.host]) == ["Priya Anand"]
    assert guests.heard["Odile Ferrant"]
    assert 55 <= guests.minutes["Priya Anand"] <= 60


def test_the_table_says_by_resident_what_was_taken_and_what_was_not(week):
    rows = week.table("routines", seat="Jonah")
    assert "Jonah is writing a history of the branch line." in set(rows.text[rows.status == "other"])
    rows = rows[rows.status != "other"]
    assert list(zip(rows.status, rows.taken, rows.text, strict=True)) == [
        ("setting", "getting up at 01:30", ""),
        ("setting", "going to bed at 18:00", ""),
        ("unread", "", "Jonah naps whenever he likes."),
    ]


def test_the_summary_names_what_was_not_read_and_a_whispered_order_is_followed(cli):
    order = 'whispers=[{at="day 1 07:35",to="Jonah",thought="You should go to Halt Green today at 9 am."}]'
    routine = "residents[2].routine=林小雨五点起床，九点睡觉。"
    said = cli("run", "town-small", "--set", "days=0.095", "--set", order, "--set", routine, "--out", "o.db").output
    assert "Priya Anand: getting up at 07:00 (assumed)" in said
    assert 'do not act on them (sentences: 1, residents: 1):\n  Priya Anand: "林小雨五点起床，九点睡觉。"' in said
    assert place_at(tf.load("o.db"), JONAH, "09:16") == GREEN


def test_python_a_notebook_json_and_a_study_are_told_what_went_unread():
    settings, line = (
        {"days": 0.002, "whispers": [], "residents[2].routine": "Naps <b>a lot."},
        'Anand: "Naps <b>a lot."',
    )
    with pytest.warns(UserWarning, match=line):
        tf.run("town-small", settings=settings, out="naps.db")
    run = tf.load("naps.db")
    assert f"  Priya {line}" in run.remarks
    assert run.summary()["remarks"] == run.remarks
    assert "Naps &lt;b&gt;a lot." in run._repr_html_()
    with pytest.warns(UserWarning, match=line) as caught:
        tf.study("town-small", settings=settings, seeds=1, vary={"tick_seconds": [30, 60]}, workers=1)
    assert sum(line in str(each.message) for each in caught) == 1


@pytest.mark.parametrize("name", ["town", "town-small", "city"])
def test_a_built_in_town_gives_no_warning(name):
    assert not WORLD.doubts(resolve(name, Options({}))[2])


@pytest.mark.parametrize(("after", "doubts"), [("", 0), (" Tickets have sold out.", 1)])
def test_a_treatment_whose_gathering_goes_unread_is_named(after, doubts):
    message = f"There will be a fair at Halt Green on May 13 at 5 pm.{after}"
    town = resolve("town-small", Options({"treatments": [{"at": "day 1 08:00", "message": message, "share": 0.5}]}))[2]
    assert sum(message in each for each in WORLD.doubts(town)) == len(WORLD.doubts(town)) == doubts


def test_an_invitation_with_no_digit_or_weekday_is_named_as_unread():
    said = "Is organising a coffee morning at the cafe in two days' time, half past ten."
    town = resolve("town-small", Options({"residents[0].currently": said}))[2]
    assert any("coffee morning" in each for each in WORLD.doubts(town))


def test_after_midnight_the_hours_prompt_counts_days_from_the_calendar_day():
    night = {"parts": [part("15:00", "Ash Cottage"), part("22:00", CAFE)], "bedtime": "06:00"}
    whisper = {"at": "day 2 01:00", "to": "Jonah", "thought": "The oven needs mending tomorrow."}
    entry = {"what": "mend the oven", "days_from_today": 0, "time": "17:00"}
    settings = {"whispers": [whisper], "days": 1.1, "tick_seconds": 60}
    run, server = live(
        {},
        settings,
        day=lambda name, _: name == JONAH and night,
        hours=lambda name, _: name == JONAH and {"parts": [], "bedtime": "06:00", "commitments": [entry]},
    )
    assert "0 is Tuesday, May 13" in json.dumps(server.prompts("hours")[-1])
    assert "It is past midnight" in json.dumps(server.prompts("hours")[-1])
    days = [json.dumps(each) for each in server.prompts("day")]
    assert ["has just begun" in each for each in days] == ["mending tomorrow" in each for each in days]
    assert any("has just begun" in each for each in days)
    assert run.memories.text.str.contains("diary for Tuesday, May 13, 17:00: mend the oven").any()


def test_the_summary_of_a_large_cast_is_brief_and_that_of_models_is_silent():
    city = resolve("city", Options({"residents": 40}))[2]
    assert len(WORLD.remarks_on(city)) == 1
    city = city.model_copy(update={"residents": [e.model_copy(update={"routine": "Naps."}) for e in city.residents]})
    assert WORLD.remarks_on(city)[-2] == "  and 34 more, in that table"
    assert not WORLD.remarks_on(city.model_copy(update={"seats": {"*": "model:any"}}))


def test_a_model_is_told_typed_facts_and_can_plan_a_day_that_crosses_three_in_the_morning():
    fair = {"name": "fair", "place": GREEN, "start": "day 2 16:00", "host": "Jonah"}
    settings = {"residents[1].work": NIGHTS, "gatherings": [fair], "days": 1.125, "tick_seconds": 60}
    night = {"parts": [part("15:00", "Ash Cottage"), part("22:00", CAFE), part("06:00", GREEN)], "bedtime": "08:00"}
    run, server = live({}, settings, day=lambda name, _: name == JONAH and night)
    assert [place_at(run, JONAH, f"day 2 {time}") for time in ("04:00", "07:30", "09:30")] == [
        CAFE,
        GREEN,
        "Ash Cottage",
    ]
    for prompt in map(json.dumps, server.requests):
        is_jonahs = f"You are {JONAH}" in prompt
        assert (f"baking at {CAFE} from 22:00 to 06:00 on Mondays and Tuesdays" in prompt) == is_jonahs
        assert (f"{JONAH} is hosting the fair at {GREEN} on Tuesday, May 13, at 4 pm." in prompt) == is_jonahs


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"residents[0].wakes": 7}, 'wakes: 7 is not a time of day; write "07:30"'),
        ({"residents[0].wakes": "7:00", "residents[0].bedtime": "11:00"}, 'sleeps for 20 hours.*"17:00"'),
        ({"residents[0].work": NIGHTS, "residents[0].bedtime": "23:00"}, "in bed at 23:00 cannot be baking"),
        ({"residents[0].work": NIGHTS | {"start": "9:00", "end": "5:00"}}, "takes 20 hours"),
        ({"residents[0].work": NIGHTS | {"days": "odd days"}}, '"odd days" names no days of the week'),
        ({"residents[0].work": NIGHTS | {"place": "Signal Bx"}}, 'residents.0..work: .*did you mean "The Signal Box"'),
        ({"gatherings": [{"name": "fair", "place": GREEN, "start": "10:00"}]}, "nobody knows of it"),
        ({"gatherings": [{"name": "fair", "place": GREEN, "start": "Friday at 7", "host": "Jonah"}]}, "day 2 17:30"),
        *(
            ({"start": each}, 'write "2025-05-12 07:00"')
            for each in ("05/12/2025", "12 May", "Friday 12 May 2025", 2025)
        ),
    ],
)
def test_a_setting_that_is_not_sure_is_refused_with_a_form_that_works(settings, message):
    with pytest.raises(BadInput, match=message):
        resolve("town-small", Options(settings))


@pytest.mark.parametrize(
    "start", ["13 May 2025 07:00", "Tuesday, May 13th, 2025 at 7 a.m.", "13/5/2025 7.00", "2025/05/13 7am"]
)
def test_a_start_is_read_as_people_write_dates(start):
    assert resolve("town-small", Options({"start": start}))[2].start == datetime(2025, 5, 13, 7)
