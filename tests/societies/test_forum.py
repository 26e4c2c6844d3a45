from itertools import pairwise
from statistics import fmean

import pytest

import townsfolk as tf
from tests.societies.games import Always, play, prompts_of
from tests.support.chance import at_random
from tests.support.server import Server, prompt_of
from tests.team.games import told
from townsfolk.worlds.forum import events
from townsfolk.worlds.forum.metrics import measures
from townsfolk.worlds.forum.threads import Item
from townsfolk.worlds.people import names

A, B, C = names(3)


def test_the_measures_match_a_thread_worked_out_by_hand():
    post, lone = Item(0, 0, "A", "c", "One"), Item(1, 0, "C", "c", "one")
    first, second = Item(2, 0, "B", "c", "Two", post), Item(3, 0, "C", "c", "Three", post)
    found = measures([post, lone, first, second, Item(4, 0, "A", "c", "Four", first)], herding=False)
    expected = {"cascade_size": 2.5, "cascade_depth": 1, "cascade_breadth": 1.5, "reciprocity": 2 / 3}
    expected |= {"thread_depth": 4 / 3, "unanswered": 2 / 3, "duplicates": 1 / 5, "attention_gini": 0.5}
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_a_phrase_is_traced_to_those_whose_feeds_showed_it_and_to_nobody_else():
    run = tf.run("forum", settings={"posts[0].community": "poetry", "days": 1})
    knowers = run.trace("forum sold").knowers
    shown = run.events.query("kind == 'shown' and text.str.contains('to be sold')")
    assert {each.name for each in knowers} == {A, *(each[0] for each in shown.audience)}
    assert ([each.name for each in knowers if not each.source], 1 < len(knowers) < 40) == ([A], True)


@pytest.mark.parametrize(("ranking", "first"), [("new", "Third"), ("top", "First"), ("hot", "Second")])
def test_the_ranking_decides_what_is_shown(ranking, first):
    class Fan(Always):
        def observe(self, told, journal):
            self.feed = [each.event for each in told if isinstance(each.event, events.Shown)]

        def act(self, turn):
            keen = {"First": True, "Second": turn.seat in names(5)}
            return turn.ask.action(
                votes=[{"item": each.item, "up": True} for each in self.feed if keen.get(each.words)]
            )

    posts = [
        {"at": at, "by": A, "community": "general", "words": words}
        for at, words in ((0, "First"), (600, "Second"), (660, "Third"))
    ]
    game = play(
        "forum",
        players={name: Fan() for name in names(10)},
        agents=10,
        days=0.9,
        posts=posts,
        **{"feed.ranking": ranking},
    )
    assert [each.words for each in told(game, events.Shown) if each.item == 1][-1] == first


def test_rate_limits_hold_and_nobody_votes_twice_or_for_themselves():
    def busy(ask):
        item = ask.options["item"][0]
        return {
            "posts": [{"community": "general", "words": "Hi"}],
            "comments": [{"item": item, "words": "Hm"}],
            "votes": [{"item": n, "up": True} for n in ask.options["item"][:10]] * 2,
        }

    game = play(
        "forum", players={"*": Always(visit=busy)}, agents=3, days=0.2, heartbeat_minutes=4, comments_a_day=7, posts=[]
    )
    posted = [
        each.tick
        for each in game.transcript.events
        if isinstance(each.event, events.Wrote) and (each.event.actor, each.event.answers) == (A, None)
    ]
    assert min(b - a for a, b in pairwise(posted)) >= 30
    assert (game.metrics["comments"], max(each.score for each in told(game, events.Shown))) == (21, 2)


def test_a_search_finds_what_the_feed_would_not_and_a_message_is_private():
    def seek(ask):
        return {"search": "secret recipe", "messages": [{"to": ask.options["to"][0], "words": "Thanks."}]}

    posts = [{"at": 0, "by": A, "community": "poetry", "words": "My secret recipe."}]
    game = play("forum", players={B: Always(visit=seek), "*": Always()}, agents=3, joined=0, days=1, posts=posts)
    assert [{each.why for each in told(game, events.Shown, seat)} for seat in (B, C)] == [{"search"}, set()]
    assert [bool(told(game, events.Messaged, seat)) for seat in (A, C)] == [True, False]


def test_a_model_is_shown_the_messages_that_came_since_its_last_visit():
    writer = Always(visit=lambda ask: {"messages": [{"to": ask.options["to"][0], "words": "Meet me at the kiln."}]})
    posts = [{"at": tick, "by": A, "community": "general", "words": f"Post {tick}."} for tick in range(0, 900, 20)]
    settings = {"agents": 2, "days": 0.6, "posts": posts}
    prompts = [text for _, _, text in prompts_of("forum", players={B: writer}, **settings)]
    assert f'Since your last visit:\n- {B} said to {A}: "Meet me at the kiln."' in prompts[-1]


def test_an_item_describes_itself_with_the_number_by_which_it_is_answered():
    shown = events.Shown(actor=A, item=3, community="tools", depth=1, score=-2, why="feed", words="Hm")
    assert shown.describe() == f'Item 3. A comment, by {A} in tools, with a score of -2: "Hm"'


def test_an_agent_who_takes_a_seat_over_is_shown_the_present_feed_alone():
    settings = {"agents": 2, "days": 0.8, "memory.embedder": "lexical"}
    run = tf.run("forum", seats={B: "random"}, settings=settings)
    with Server(at_random) as server:
        run.fork(at="day 1 13:00", seats={B: "model:actor"}, base_url=server.url)
    assert prompt_of(server.requests[0]).count("\n1. ") == 1


def test_what_has_no_words_counts_against_no_limit():
    def mute(ask):
        comments = [{"item": ask.options["item"][0], "words": words} for words in ("", "", "Hm")]
        return {"posts": [{"community": "general", "words": ""}], "comments": comments}

    posts = [{"at": 0, "by": A, "community": "general", "words": "Hi"}]
    settings = {"agents": 2, "days": 0.1, "heartbeat_minutes": 10, "comments_a_day": 2, "posts": posts}
    game = play("forum", players={"*": Always(visit=mute)}, **settings)
    assert (game.metrics["comments"], {each.what for each in told(game, events.Limited)}) == (4, {"comment"})


@pytest.mark.slow
def test_the_herding_experiment_finds_conformity_where_there_is_some_and_none_where_there_is_none():
    def gap(conformity):
        games = [play("herding", seed, agents=60, conformity=conformity).metrics for seed in range(6)]
        return fmean(each["score_up"] - each["score_down"] for each in games)

    assert gap(0.15) > 2 > 1 > abs(gap(0))
