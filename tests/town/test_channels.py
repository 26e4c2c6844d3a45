"""Group chats, noticeboards, direct messages and calls."""

import json
from itertools import pairwise

import pytest

import townsfolk as tf
from tests.support.runs import model_run, texts
from tests.support.server import completion, prompt_of, purpose_of
from tests.town.conftest import JONAH, ODILE, PRIYA
from townsfolk.api.watching import Watch, open_viewer
from townsfolk.testing import audit, check_world
from townsfolk.viewer.side_panel import _line
from townsfolk.worlds.town.judge.mechanics.channels import Channels

BOARD = {"name": "Parish notices", "type": "board", "place": "Halt Green"}
ALL_FOUR = [
    {"name": "Chat", "type": "group", "members": ["Odile", "Jonah"], "every_minutes": 45},
    {"name": "Texts", "type": "direct", "every_minutes": 45},
    {"name": "Phone", "type": "call", "every_minutes": 45},
    BOARD,
]
AGENDAS = {}


class Chatterbox(tf.Player):
    """Follows `AGENDAS`, or else stays at home; and writes whenever asked, to Priya or else to Odile."""

    def act(self, turn):
        ask = turn.ask
        if ask.action.kind == "agenda" and turn.seat in AGENDAS:
            steps = (tf.Step(where=where, minutes=n, asleep="bed" in where) for where, n in AGENDAS[turn.seat])
            return ask.action(steps=tuple(steps))
        if ask.action.kind == "message":
            to = next((name for name in (PRIYA, ODILE) if name in ask.options["to"]), None)
            return ask.action(to=to, words=f"Word {turn.number} from {turn.seat}.")
        if ask.action.kind == "speech":
            return ask.action(words="Go on.")
        return ask.fallback or ask.action()


def chatter(channel, agendas=(), **settings):
    AGENDAS.clear(), AGENDAS.update(agendas)
    settings = {"channels": [channel], "whispers": [], "happenings": [], "days": 0.125, **settings}
    return tf.run("town-small", settings=settings, seats={"*": f"python:{__name__}.Chatterbox"})


class Curfew(tf.Mechanic):
    def objection(self, name, attempt, target):
        return "talk is forbidden" if attempt == "talk" else None


@pytest.mark.parametrize("medium", ["group", "board", "direct", "call"])
def test_on_rules_news_passes_through_a_channel_alone(medium):
    channel = {"name": "Ours", "type": medium, "every_minutes": 20}
    channel |= {"place": "The Signal Box"} if medium == "board" else {}
    run = tf.run("town-small", settings={"channels": [channel], "mechanics": [Curfew]})
    assert run.metrics["lines"] == 0
    assert (ODILE, JONAH) in run.trace("plant swap").graph().edges
    assert run.table("attendance").set_index("name").came.drop(ODILE).any()


def test_the_viewer_and_the_report_name_a_messages_channel():
    run = chatter({"name": "Tea & gossip", "type": "group", "every_minutes": 10}, days=0.02)
    viewer = open_viewer(run.path, Watch())
    first = next(event for event in viewer.timeline.events if event.kind == "message_sent")
    assert _line(viewer, first).heading.endswith("(Tea & gossip)")
    assert "Tea &amp; gossip" in run.report("chat.html").read_text(encoding="utf-8").rpartition("Transcript")[2]


def test_a_group_is_read_by_its_members_alone_and_by_a_sleeper_on_waking():
    group = {"name": "Chat", "type": "group", "members": ["Odile", "Jonah"], "every_minutes": 30}
    run = chatter(group, {JONAH: [("Ash Cottage: bedroom: bed", 90), ("Ash Cottage", 200)]})
    messages = run.table("messages")
    assert set(messages.name) | set(messages.reader) == {ODILE, JONAH}
    assert f"{messages.time.min():%H}" == "07"
    assert f"{messages.query('reader == @JONAH').read.min():%H:%M}"[:4] == "08:3"
    assert run.table("messages", seat="Priya").empty


def test_however_much_is_written_a_member_is_asked_a_bounded_number_of_times():
    run = chatter({"name": "Texts", "type": "direct", "every_minutes": 60, "replies": 2})
    asks = run.table("actions").query("kind == 'message'").groupby("name").size()
    assert asks[JONAH] == 3  # Nobody writes to him.
    assert 3 < asks[PRIYA] <= (3 + 1) * 2 + 3
    assert set(run.table("messages").query("name == @JONAH").reader) == {PRIYA}


def test_a_direct_message_has_its_reader_react():
    run = chatter({"name": "Texts", "type": "direct", "members": ["Jonah", "Priya"], "replies": 0})
    read = run.table("messages").query("reader == @PRIYA").read.min()
    reactions = run.table("actions").query("name == @PRIYA and kind == 'reaction'").time
    assert 100 in [(each - read).total_seconds() for each in reactions]


def test_a_board_is_written_and_read_only_at_its_place_and_holds_ten_notices():
    agendas = {ODILE: [("Halt Green", 60), ("Station House", 200)], JONAH: [("Ash Cottage", 120), ("Halt Green", 60)]}
    run = chatter(BOARD | {"every_minutes": 1}, agendas, **{"talk.turn_seconds": 100})
    notices, read = run.table("messages").query("name == @ODILE"), texts(run, "message_read", seat="Jonah")
    assert (len(notices) > 10, f"{notices.time.max():%H:%M}" <= "08:00") == (True, True)
    assert list(notices.reader.notna()) == [False] * (len(notices) - 10) + [True] * 10
    assert (len(read), f"{notices.read.min():%H}") == (10, "09")
    assert run.table("messages", seat="Priya").empty


def test_a_call_goes_turn_by_turn_and_a_sleeper_does_not_answer():
    phone = {"name": "Phone", "type": "call", "members": ["Jonah", "Priya"], "every_minutes": 60}
    run = chatter(phone, {PRIYA: [("Orchard End: bedroom: bed", 70), ("Orchard End", 200)]}, **{"talk.max_turns": 4})
    assert texts(run, "call_missed")[0] == "Jonah Reed tries to phone Priya Anand, but does not get through."
    lines = run.table("messages")
    assert len(lines) == 4 * run.metrics["phone_calls"] > 0
    assert all(one != other for one, other in pairwise(lines.name[:4]))


class Caller(Chatterbox):
    def act(self, turn):
        if turn.ask.action.kind == "message":
            return turn.ask.action(to=turn.ask.options["to"][-1], words="Hello?")
        return super().act(turn)


def test_two_who_ring_each_other_at_once_are_not_told_that_they_did_not_get_through():
    phone = {"name": "Phone", "type": "call", "members": ["Jonah", "Priya"], "every_minutes": 5}
    settings = {"channels": [phone], "whispers": [], "happenings": [], "days": 0.05, "talk.turn_seconds": 300}
    AGENDAS.clear()
    run = tf.run("town-small", settings=settings, seats={"*": f"python:{__name__}.Caller"})
    assert (run.metrics["phone_calls"] > 0, texts(run, "call_missed")) == (True, [])


def test_a_models_message_is_in_the_prompts_for_its_readers_reply_and_reaction(server):
    def write(body, number):
        if purpose_of(body) == "message":
            words = "My roof leaks." if "You are Jonah" in prompt_of(body) else ""
            return completion(json.dumps({"to": PRIYA if words else None, "words": words}))
        return None

    server.fault = write
    run = model_run(
        server, settings={"channels": [{"name": "Texts", "type": "direct", "every_minutes": 30}], "days": 0.03}
    )
    for purpose in ("message", "reaction"):
        assert 'Jonah Reed wrote privately to Priya Anand: "My roof leaks."' in "".join(server.prompts(purpose, PRIYA))
        assert "roof" not in "".join(server.prompts(purpose, ODILE))
    assert "Your plan from here on" in server.prompts("message", PRIYA)[-1]
    assert run.table("fallbacks").empty


@pytest.mark.slow
def test_a_town_with_channels_repeats_resumes_and_keeps_its_secrets(residents):
    visitors = residents(Priya={"arrives": "08:00"}, Jonah={"leaves": "10:45"})
    check_world("town-small", redeals=4, settings={"channels": ALL_FOUR, "residents": visitors})


def test_the_audit_finds_a_notice_that_is_read_from_afar(monkeypatch):
    usual = Channels._can_use
    monkeypatch.setattr(Channels, "_can_use", lambda self, channel, name: name == PRIYA or usual(self, channel, name))
    board = BOARD | {"place": "The Signal Box"}
    found = audit("town-small", seeds=1, redeals=1, settings={"channels": [board], "days": 0.05})
    assert "the event message_sent gives Priya Anand a private text" in found.leaks[0]


@pytest.mark.parametrize(
    ("channels", "message"),
    [
        ([{"name": "A", "type": "board"}], "a board needs a place"),
        ([{"name": "A", "type": "chat"}], r"channels\[0\].type: should be 'group'"),
        ([{"name": "A", "type": "group", "members": ["Odile", "Sam"]}], r'channels\[0\].members: no resident "Sam"'),
        ([{"name": "A", "type": "call", "members": "Odile"}], "two members or more"),
        ([BOARD | {"place": "Ash Cottage: bedroom"}], "is private"),
        ([BOARD, BOARD], r'channels\[1\]: another is called "Parish notices"'),
    ],
)
def test_a_channel_that_cannot_be_meant_is_named(channels, message):
    with pytest.raises(tf.BadInput, match=message):
        tf.run("town-small", settings={"channels": channels})
