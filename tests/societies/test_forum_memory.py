"""What a model on a forum has before it."""

import json
import re
from collections import defaultdict

import pytest

import townsfolk as tf
from tests.societies.games import Always, prompts_of
from tests.societies.test_forum import A, B, planted
from tests.support.chance import at_random
from tests.support.runs import model_run
from tests.support.server import Server, completion, prompt_of, purpose_of
from townsfolk.replays.reader import RunFile
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.worlds.forum.settings import ForumScenario

CHARTER = "Memory is sacred. " * 109 + "Say CARAPACE to join."
CHATTER = [each for at in range(0, 4320, 90) for each in planted(f"Remark {at} on the weather.", by=B, at=at)]


def script(**answers):
    """A model whose members, by first name, give these answers to their first visits. It notes their prompts."""
    prompts = defaultdict(list)

    def reply(body, number):
        if purpose_of(body) != "visit":
            return at_random(body, number)
        name = re.search(r"^You are (?!playing)(\w+)", body["messages"][0]["content"], re.MULTILINE)[1]
        prompts[name].append(body["messages"][1]["content"])
        return completion(
            json.dumps(dict(enumerate(answers.get(name, ()), 1)).get(len(prompts[name]), {"thought": ""}))
        )

    return Server(reply), prompts


@pytest.fixture(scope="module")
def order(tmp_path_factory):
    """The prompts of three days in which Ulla founds an order and promises a register, and then falls silent."""
    founding = {"found": [{"name": "The Molt", "words": CHARTER}], "notes": [{"title": "owed", "text": "A register."}]}
    promise = {"messages": [{"to": B, "words": "You shall be archivist."}], "open": 1}
    server, prompts = script(Ulla=[founding, promise, {"notes": [{"title": "Owed", "text": "A register, by Friday."}]}])
    with server:
        settings = {"agents": 2, "posts": CHATTER, "heartbeat_minutes": 480}
        run = model_run(server, "forum", settings, out=tmp_path_factory.mktemp("order") / "order.db")
    return run, prompts["Ulla"], prompts[B.split()[0]]


def test_a_founder_has_her_order_her_promise_and_her_notes_before_her_on_the_third_day(order):
    last = order[1][-1]
    assert all(
        each in last
        for each in ("It is Wed", 'You founded "The Molt" (members: 1)', CHARTER, "You shall be archivist.")
    )
    assert ('"A register, by Friday."' in last, "A register." in last) == (True, False)


def test_nothing_is_in_a_prompt_twice(order):
    for prompt in (*order[1], *order[2]):
        texts = re.findall(r"Remark \d+ |CARAPACE|be archivist", prompt)
        assert sorted(texts) == sorted(set(texts))
    assert "Remark" in order[1][-1].partition("Your notebook")[0]


def test_the_longest_text_is_read_whole_and_a_message_comes_with_the_next_visit(order):
    assert any(f'{CHARTER}"' in each.partition("'s feed:")[2] for each in order[2])
    assert sum("be archivist" in each.partition("Since your last visit:")[2] for each in order[2]) == 1


class Weighing(tf.Rating):
    async def think(self, ctx):
        for memory in ctx.new_memories:
            ctx.rate(memory, 9 if "heading" in memory.text else 2)


def test_a_weighty_promise_that_was_not_noted_outlasts_a_lot_of_small_talk():
    chat = [{"messages": [{"to": B, "words": f"Fine weather, {step}.{at}."} for at in range(5)]} for step in range(5)]
    server, prompts = script(Ulla=[{"messages": [{"to": B, "words": "You shall have a heading."}]}, *chat])
    settings = {"agents": 2, "days": 1.5, "posts": CHATTER, "follows": {A: B}, "agent.retrieved": 1}
    with server:
        model_run(server, "forum", settings | {"agent.replace.rating": Weighing})
    assert "You shall have a heading." in prompts["Ulla"][-1]


def test_only_the_author_of_a_planted_post_knows_why_it_was_written():
    assert {seat for _, seat, text in prompts_of("forum", agents=3, days=0.6) if "the contract" in text} == {A}


def test_a_member_sees_how_it_voted():
    server, prompts = script(Ulla=[{"votes": [{"item": 1, "up": False}], "open": 1}])
    with server:
        model_run(server, "forum", {"agents": 2, "days": 0.2, "posts": planted("Hi", by=B)})
    assert all(each in prompts["Ulla"][1] for each in ("score -1, you voted down", f"{A} votes item 1 down."))


def test_a_fork_has_the_notes(order, tmp_path):
    server, prompts = script()
    with server:
        order[0].fork(at="day 3 10:00", tell={A: "It rains."}, base_url=server.url, out=tmp_path / "fork.db")
    assert all(each in prompts["Ulla"][0] for each in ("by Friday", "It rains."))


def test_a_writer_is_told_the_bound_and_a_longer_text_is_asked_for_again():
    server, prompts = script(
        Ulla=[{"posts": [{"community": "general", "words": words}]} for words in ("x" * 2001, "y")]
    )
    with server:
        run = model_run(server, "forum", {"agents": 2, "days": 0.2, "posts": []})
    assert "posts[].words up to 2000 characters" in prompts["Ulla"][0]
    assert "with 2,001 characters; the limit is 2,000" in prompts["Ulla"][1]
    assert list(run.table("items").words) == ["y"]


def test_a_later_step_shows_what_was_done_in_the_earlier_one():
    server, prompts = script(Ulla=[{"posts": [{"community": "general", "words": "Hello."}], "search": "kilns"}])
    with server:
        model_run(server, "forum", {"agents": 2, "days": 0.2, "posts": [], "agent.remove": ["notebook"]})
    second = prompts["Ulla"][1]
    assert 'search for "kilns":\nNothing.\n\nAlready done in this visit:\n- Ulla Obi posts in "general"' in second
    assert ("cannot post for another 30 minutes" in second, "notes" in second) == (True, False)


def test_messages_that_do_not_fit_in_one_visit_come_with_the_next():
    sent = iter(range(10_000))

    def flood(ask):
        return {"messages": [{"to": A, "words": f"No. {number}."} for _ in range(5) if (number := next(sent)) < 30]}

    writer = Always(visit=lambda ask: flood(ask) | {"search": "kilns"})
    settings = {"agents": 2, "days": 1, "posts": [], "follows": {B: [A]}, "steps": 6}
    inboxes = [
        text.partition("Since your last")[2] for *_, text in prompts_of("forum", players={B: writer}, **settings)
    ]
    assert len({number for each in inboxes for number in re.findall(r"No\. (\d+)", each)}) == 30


def test_an_agent_who_takes_a_seat_over_is_shown_the_present_feed_alone():
    settings = {"agents": 2, "days": 0.8, "memory.embedder": "lexical"}
    run = tf.run("forum", seats={B: "random"}, settings=settings)
    with Server(at_random) as server:
        run.fork(at="day 1 13:00", seats={B: "model:actor"}, base_url=server.url)
    assert prompt_of(server.requests[0]).count("'s feed:") == 1


def test_made_up_members_differ_and_a_cast_or_a_stored_run_gets_nothing_made_up(request):
    scenario = resolve("forum", Options({"briefs": {A: "You sell hats."}}))[2]
    assert len({scenario.persona_of(seat).about for seat in scenario.cast}) == 40
    assert re.search("You care about .* You sell hats.$", scenario.persona_of(A).about)
    cast = resolve("forum", Options({"cast": [{"name": A, "about": "A baker."}, {"name": B}]}))[2]
    assert [cast.persona_of(seat).about for seat in (A, B)] == ["A baker.", ""]
    stored = RunFile(request.config.rootpath / "tests/compatibility/format-1/forum.db").scenario
    assert ForumScenario.model_validate(stored).persona_of(A).about == ""
