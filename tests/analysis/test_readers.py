"""Who reads what was said, and what comes of it. The networks themselves are in tests/live/test_reading.py."""

import json
import re
from pathlib import Path

import pytest

import townsfolk as tf
from tests.analysis.conftest import NAMES, playing, said
from tests.support.runs import one_hour
from tests.support.server import Server, completion, prompt_of, purpose_of
from townsfolk.analysis import meanings
from townsfolk.analysis.readers import WordReader, lines_of
from townsfolk.analysis.trace import follow
from townsfolk.api.watching import Watch, open_viewer
from townsfolk.networks.pretrained import NotDownloaded
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import EventRow

ANN, BOB, CAT, DAN = NAMES
FRENCH = [
    said(1, ANN, BOB, "Il paraît que le vieux moulin va être vendu la semaine prochaine."),
    said(2, BOB, CAT, "Tu sais que le moulin a trouvé un acheteur ? C'est ce qu'on raconte au village."),
    said(3, ANN, DAN, "Finalement, ils gardent le moulin. Ce n'était qu'une rumeur."),
]


def french_reader(body, _):
    if purpose_of(body) != "coding":
        return None
    lines = {int(number): text for number, text in re.findall(r"^> \[(\d+)\] (.*)", prompt_of(body), re.MULTILINE)}
    tells, denies = (
        [n for n, text in lines.items() if re.search(each, text)] for each in ("vendu|acheteur", "gardent")
    )
    return completion(json.dumps({"tells": tells, "denies": denies}))


def test_rules_are_read_by_words_and_a_model_or_a_recording_by_meaning(small, server, morning, read_anew):
    assert (small.trace("swap").reader, read_anew) == ("words", [])
    assert [each.trace("tea").reader for each in (one_hour(server), morning)] == ["meaning", "meaning"]
    assert (small.trace("swap", by="meaning").reader, morning.trace("tea", by="words").reader) == ("meaning", "words")


def test_each_knower_comes_with_their_line_and_the_result_says_who_read(morning, cli):
    shown = cli("trace", morning.path, "picnic").stdout
    assert re.search(f'{CAT} +from {BOB} +{BOB} said to {CAT}: "Ann has a picnic on', shown)
    assert "read by meaning" in shown
    found = json.loads(cli("trace", morning.path, "picnic", "--json", "--by", "words").stdout)
    assert (found["reader"], "fine picnic" in found["knowers"][-1]["text"]) == ("words", True)


def test_a_line_is_read_once_and_the_run_file_is_left_as_it_is(morning, read_anew):
    before = morning.path.read_bytes()
    morning.trace("picnic", at="day 1 09:00")
    early = len(read_anew)
    assert morning.trace("picnic") == morning.trace("picnic")
    assert early < len(read_anew) == len(set(read_anew))
    assert morning.path.read_bytes() == before


def test_readings_that_cannot_be_stored_are_still_given(morning, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("TOWNSFOLK_CACHE", "file")
    with pytest.warns(UserWarning, match="could not be stored"):
        assert len(morning.trace("picnic").knowers) == 4


def test_another_language_is_refused_each_time_and_a_stray_line_is_counted(morning):
    french = playing(FRENCH)
    for _ in range(2):
        with pytest.raises(tf.BadInput, match=r"3 of 3 lines are not English.*--model"):
            french.trace("the mill is being sold")
    with pytest.raises(tf.BadInput, match="is not English"):
        morning.trace("磨坊要卖掉")
    english = [said(4, CAT, DAN, f"I have counted {number} geese.") for number in range(60)]
    found = playing([FRENCH[0], *english]).trace("the mill is being sold")
    assert (len(found.unread), "but for 1 unreadable" in repr(found)) == (1, True)


def test_with_no_download_a_trace_names_the_mend_and_a_report_does_without(morning, monkeypatch):
    def offline(claim, lines):
        raise NotDownloaded("network could not be downloaded")

    monkeypatch.setattr(meanings, "read_anew", offline)
    with pytest.raises(tf.BadInput, match="could not be downloaded; go online, or use --by words"):
        morning.trace("picnic")
    with pytest.warns(UserWarning, match="does not trace the scenario's topic"):
        assert "wobbly goose" in morning.report().read_text(encoding="utf-8")
    assert "without the host" in morning.report("words.html", by="words").read_text(encoding="utf-8")


def test_a_model_reads_another_language_once_and_its_trace_gives_the_attendance():
    run = playing(FRENCH)
    with Server(french_reader) as server:
        options = {"model": "reader", "base_url": server.url}
        found, again = (tf.load(run.path).trace("the mill is being sold", **options) for _ in range(2))
    assert (found, found.reader, len(server.requests)) == (again, "model:reader", 1)
    assert list(found.graph().edges) == [(ANN, BOB), (BOB, CAT)]
    assert [each.name for each in found.denials] == [ANN, DAN]
    guests = run.table("attendance", news=found, place="Halt Green", start="day 1 11:00")
    assert list(guests.heard) == [True, True, True, False]


def test_a_model_that_reads_nothing_gives_no_result(morning):
    with Server(lambda *_: completion("I would rather not.")) as server, pytest.raises(tf.BadInput, match="no usable"):
        morning.trace("picnic", model="reader", base_url=server.url)


@pytest.mark.parametrize(
    ("options", "message"), [({"by": "words", "model": "m"}, "would not be used"), ({"by": "model"}, "name one with")]
)
def test_a_reader_and_a_model_must_agree(morning, options, message):
    with pytest.raises(tf.BadInput, match=message):
        morning.trace("picnic", **options)


def test_a_model_can_judge_recall_and_support(small):
    def judge(body, _):
        prompt = prompt_of(body)
        answer = (
            {"supported": ["A."], "unsupported": ["B."]} if "unsupported" in prompt else {"tells": [], "denies": []}
        )
        if "numbered answers" in prompt:
            answer["tells"] = [2]
        return completion(json.dumps(answer)) if purpose_of(body) == "coding" else None

    with Server(judge) as server:
        options = {"by": "model", "model": "reader", "base_url": server.url}
        recalls, battery = small.recall("plant swap", **options), small.battery(["Jonah"], **options)
    assert (list(recalls.recalls), set(recalls.reader)) == ([False, True, False], {"model:reader"})
    assert (battery.claims.sum(), battery.unsupported.sum()) == (24, 12)


def test_the_viewer_reads_by_meaning_in_the_background(morning):
    viewer = open_viewer(morning.path, Watch())
    viewer.begin_typing("trace")
    viewer.texts["trace"] = "picnic"
    viewer.submit(1)
    viewer.reading.join()
    assert [each.name for each in viewer.knowers.values] == NAMES


def test_a_claim_in_several_wordings_is_heard_in_any_of_them():
    talk = [(ANN, BOB, "The cafe is sold."), (BOB, CAT, "The Signal Box is sold."), (ANN, DAN, "The cafe is not sold.")]
    run = playing([said(at, *each) for at, each in enumerate(talk, 1)])
    found = run.trace("the cafe is sold | The Signal Box is sold", by="words")
    assert (list(found.graph().edges), [each.name for each in found.denials]) == ([(ANN, BOB), (BOB, CAT)], [ANN, DAN])


def test_a_seat_that_works_for_the_judge_is_no_knower(small):
    event = EventRow(1, 0, "mail", ANN, (ANN, BOB, "reader"), "The mill is sold.", "{}")
    knowers, *_ = follow(WordReader(NAMES), "mill sold", [event], NAMES, RunFile(small.path).clock)
    assert [each.name for each in knowers] == [ANN, BOB]


def test_a_reply_has_the_line_before_it_only_if_all_its_hearers_heard_that():
    talk = [(ANN, [BOB]), (BOB, [ANN]), (ANN, [BOB, CAT]), (DAN, [ANN])]
    events = [EventRow(n, n, "said", a, (a, *to), "", json.dumps({"words": f"{n}"})) for n, (a, to) in enumerate(talk)]
    assert [line.before and line.before.text for _, line in lines_of(events)] == [None, "0", None, None]
