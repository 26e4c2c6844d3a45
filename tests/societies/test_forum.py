from itertools import pairwise
from pathlib import Path
from statistics import fmean

import networkx as nx
import pandas as pd
import pytest

import townsfolk as tf
from tests.societies.games import Always, play
from tests.team.games import told
from townsfolk.analysis.report import Contents, report
from townsfolk.experiments.coding.codebook import read_codebook
from townsfolk.experiments.coding.transcripts import Transcript
from townsfolk.replays.reader import RunFile
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.testing import check_world
from townsfolk.worlds.forum import events
from townsfolk.worlds.forum.metrics import measures
from townsfolk.worlds.forum.threads import Item, nested
from townsfolk.worlds.people import names

A, B, C, D = names(4)


def planted(*texts, by=A, community="general", at=0):
    return [{"at": at, "by": by, "community": community, "words": words} for words in texts]


class Steps(tf.Player):
    """Gives these answers in turn, and then does nothing."""

    def __init__(self, *answers):
        self.answers = list(answers)

    def act(self, turn):
        return turn.ask.action(**(self.answers.pop(0) if self.answers else {}))


def forum(players=None, **settings):
    """Four members who do only what they are given to do, over about six visits."""
    settings = {"agents": 4, "joined": 0, "days": 1, "posts": []} | settings
    return play("forum", players={"*": Always()} | (players or {}), **settings)


def seen(game, seat, why=None):
    return [each.words for each in told(game, events.Shown, seat) if why in (None, each.why)]


def test_the_measures_match_a_thread_worked_out_by_hand():
    post, lone = Item(0, 0, "A", "c", "One"), Item(1, 0, "C", "c", "one")
    first, second = Item(2, 0, "B", "c", "Two", post), Item(3, 0, "C", "c", "Three", post)
    found = measures([post, lone, first, second, Item(4, 0, "A", "c", "Four", first)], herding=False)
    expected = {"cascade_size": 2.5, "cascade_depth": 1, "cascade_breadth": 1.5, "reciprocity": 2 / 3}
    expected |= {"thread_depth": 4 / 3, "unanswered": 2 / 3, "duplicates": 1 / 5, "attention_gini": 0.5}
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_a_phrase_is_traced_to_those_whose_feeds_showed_it_and_to_nobody_else():
    run = tf.run("forum", settings={"posts[0].community": "poetry", "days": 0.45, "agents": 20})
    knowers = run.trace("forum sold").knowers
    shown = run.events.query("kind == 'shown' and text.str.contains('to be sold')")
    assert {each.name for each in knowers} == {A, *(each[0] for each in shown.audience)}
    assert ([each.name for each in knowers if not each.source], 1 < len(knowers) < 20) == ([A], True)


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

    posts = planted("First") + planted("Second", at=600) + planted("Third", at=660)
    players, feed = {name: Fan() for name in names(10)}, {"ranking": ranking, "repeats": True}
    game = forum(players, agents=10, days=0.9, posts=posts, feed=feed)
    assert [each.words for each in told(game, events.Shown)][-3] == first


@pytest.mark.parametrize(
    ("about", "liked", "other"),
    [("You keep bees.", "My bees have swarmed.", "My train was late."), ("你养蜜蜂。", "蜜蜂飞走了。", "火车晚点了。")],
)
def test_a_feed_by_interest_goes_by_the_readers_persona(about, liked, other):
    cast = [{"name": "Ann"}, {"name": "Bo", "about": about}, {"name": "Cy"}]
    settings = {"cast": cast, "posts": planted(liked, other, by="Ann"), "feed": {"ranking": "interest"}, "days": 0.2}
    game = play("forum", players={"*": Always()}, **settings)
    assert (seen(game, "Bo"), seen(game, "Cy")) == ([liked, other], [other, liked])


def test_a_feed_by_interest_learns_from_the_readers_votes():
    posts = planted("Glaze recipes.") + planted("A glaze that runs.", "A late train.", at=720)
    voter = Steps({"votes": [{"item": 1, "up": True}]})
    game = forum({B: voter}, posts=posts, feed={"ranking": "interest"}, backgrounds=False)
    assert (seen(game, B)[1], seen(game, C)[1]) == ("A glaze that runs.", "A late train.")


def test_a_post_comes_again_only_with_a_new_comment_and_keeps_its_number():
    commenter = Steps({}, {}, {"open": 1}, {"comments": [{"item": 1, "words": "Late."}]})
    game = forum({B: commenter}, posts=planted("Hi"))
    assert [(each.item, each.words) for each in told(game, events.Shown, C)] == [(1, "Hi"), (1, "Hi"), (2, "Late.")]


def test_an_answer_is_shown_under_what_it_answers_and_none_is_lost():
    five = Steps({"comments": [{"item": 1, "words": f"No. {at}"} for at in range(5)]})
    players = {name: Steps(*five.answers) for name in (B, C, D)}
    game = forum(players, posts=planted("Hi"), feed={"comments": 0})
    assert (told(game, events.Shown, A)[0].why, len(seen(game, A, "reply"))) == ("context", 15)


def test_a_feeds_comment_comes_with_what_it_answers_and_ones_own_thread_with_what_one_missed():
    def answer(item, words):
        return {"open": 1, "comments": [{"item": item, "words": words}]}

    talker = Steps({"open": 1}, answer(1, "One."), answer(2, "Two."), answer(3, "Three."), answer(4, "Four."))
    game = forum({B: talker}, posts=planted("Hi"), steps=10)
    last = told(game, events.Shown, C)[-3:]
    assert [(indent, each.words) for indent, each in nested(last)] == [(0, "Hi"), (0, "Three."), (1, "Four.")]
    assert (last[0].unread, seen(game, A)) == (2, ["Hi", "One.", "Two.", "Three.", "Four."])


def test_a_poem_keeps_its_lines():
    game = forum({A: Steps({"posts": [{"community": "general", "words": "One vent,\r\n\ntwo degrees.\n"}]})})
    assert seen(game, B) == ["One vent, / two degrees."]


def test_opening_a_long_thread_again_reads_on_with_each_comment_under_its_parent():
    talk = [{"open": 1, "comments": [{"item": 1, "words": f"{step}.{at}"} for at in range(5)]} for step in range(8)]
    talker = Steps(*talk, {"comments": [{"item": 2, "words": "Under the first."}]})
    reader = Steps({}, {}, {"open": 1}, {"open": 1})
    game = forum({B: talker, C: reader}, posts=planted("Hi"), steps=10)
    pages = [each for each in told(game, events.Browsed, C) if each.page == "thread"]
    assert [each.left_out for each in pages] == [16, 16]
    assert len(set(seen(game, C, "thread"))) == 42
    second = seen(game, C, "thread")[26:]
    assert second[:3] == ["Hi", "0.0", "Under the first."]


def test_a_search_is_answered_in_the_same_visit_and_finds_what_the_feed_would_not():
    posts = planted("My secret recipe.", "A recipe for disaster, and no more.", "Rain.", community="poetry")
    seeker = Steps({"search": "Secret recipes"}, {"messages": [{"to": A, "words": "Thanks."}]})
    game = forum({B: seeker}, posts=posts)
    feed, search = [each.tick for each in game.transcript.events if B in each.audience][1:3]
    assert (search - feed, seen(game, B)[0], seen(game, C)) == (1, "My secret recipe.", [])
    assert "Rain." not in seen(game, B)
    assert [bool(told(game, events.Messaged, seat)) for seat in (A, C)] == [True, False]


def test_a_visit_has_so_many_steps_and_its_last_search_comes_with_the_next_feed():
    game = forum({B: Always(visit=lambda ask: {"search": "rain"})}, steps=2)
    assert [each.page for each in told(game, events.Browsed, B)][:5] == ["feed", "search", "feed", "search", "search"]


def test_a_number_that_one_was_never_shown_opens_nothing():
    game = forum({B: Steps({"open": 1})}, posts=planted("Hidden.", community="poetry"))
    assert (seen(game, B), "no item 1" in told(game, events.Refused, B)[0].why) == ([], True)


class Reposter(tf.Player):
    def act(self, turn):
        return turn.ask.action(**({"repost": turn.ask.options["repost"]} if turn.ask.options else {}))


def test_reposts_carry_a_post_along_a_given_graph_and_are_traced_by_who_passed_it_on():
    settings = {"agents": 5, "days": 1, "feed.reach": 0, "follows": nx.DiGraph([(B, A), (C, B), (D, C)])}
    run = tf.run("forum", settings=settings, seats={"*": Reposter})
    assert [(each.name, each.source) for each in run.trace("forum sold").knowers] == [(A, None), (B, A), (C, B), (D, C)]
    assert run.table("reposts")[["name", "from", "depth"]].values.tolist() == [[B, A, 1], [C, B, 2], [D, C, 3]]
    assert run.table("follows")[["follower", "followed"]].values.tolist() == [[B, A], [C, B], [D, C]]
    assert (run.metrics["reposts"], run.metrics["repost_depth"]) == (3, 2)


class Coiner(Reposter):
    def act(self, turn):
        if turn.number == 2 * (turn.seat == B) and turn.seat in (A, B):
            return turn.ask.action(posts=[{"community": "general", "words": "Velvet turnips!"}])
        return super().act(turn)


def test_only_writing_a_phrase_is_a_use_of_it_and_a_post_is_not_reported_as_told_to_its_author():
    run = tf.run("forum", settings={"agents": 4, "days": 1, "joined": 0, "posts": []}, seats={"*": Coiner})
    assert (list(run.table("items").name), run.metrics["reposts"] > 1) == ([A, B], True)
    found = run.table("phrases")[["phrase", "first_speaker", "origins", "adopters", "hearers", "uses"]]
    assert found.values.tolist() == [["velvet turnips", A, 1, 1, 4, 2]]
    page = report(RunFile(run.path), Contents("", (), (), ["shown"], ()))
    assert {"told to" in line for line in page.splitlines() if "Velvet" in line} == {False}


class Commenter(Coiner):
    has_commented = False

    def act(self, turn):
        if turn.seat == C and 1 in turn.ask.options.get("item", ()) and not self.has_commented:
            self.has_commented = True
            return turn.ask.action(comments=[{"item": 1, "words": "Quite."}])
        return super().act(turn)


def test_to_answer_is_to_talk_but_to_read_or_repost_is_not():
    run = tf.run("forum", settings={"agents": 4, "days": 1, "joined": 0, "posts": []}, seats={"*": Commenter})
    said = Transcript(RunFile(run.path), read_codebook("deception", {})).units()
    assert (sorted(each.name for each in said), run.metrics["reposts"] > 1) == (sorted([A, B, C]), True)
    assert [({one, other}, lines) for one, other, lines in run.network().edges(data="lines")] == [({A, C}, 1)]


def test_those_followed_have_places_in_a_crowded_feed_until_they_are_unfollowed():
    posts = planted("Early.", community="poetry") + planted(*"abcdefgh", by=D)
    posts += planted("Late.", community="poetry", at=720)
    game = forum({B: Steps({"unfollow": [A]})}, posts=posts, follows={B: [A], C: [A]})
    assert ("Early." in seen(game, B)[:5], "Late." in seen(game, B), "Late." in seen(game, C)) == (True, False, True)


@pytest.mark.parametrize(
    "follows",
    [
        {"ulla": [B.upper(), A], B: [A]},
        "follows.csv",
        pd.DataFrame({"Followed": [B, A], "Follower": [A, B]}),
        nx.Graph([(A, B)]),
        nx.path_graph(2),
        {A: B, B: A},
    ],
)
def test_a_follow_graph_is_a_table_a_file_a_frame_or_a_graph(follows):
    Path("follows.csv").write_text(f"Follower;Followed\r\n{A}; {B}\r\n{C};\r\n{B};{A}\r\n")
    assert resolve("forum", Options({"follows": follows}))[2].follow_graph() == {A: [B], B: [A]}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (f"follower,followed\n{A},Nobody\n", 'follows: no agent "Nobody"'),
        (f"follower,followed\n{A},{B}\n,{A}\n", "line 3: does not say who follows"),
        (f"source,target\n{A},{B}\n", "follower"),
    ],
)
def test_a_follow_graph_that_cannot_be_used_is_refused_with_its_cause(text, complaint):
    Path("follows.csv").write_text(text)
    with pytest.raises(tf.BadInput, match=complaint):
        resolve("forum", Options({"follows": "follows.csv"}))


def test_a_founded_community_is_announced_and_its_posts_reach_those_who_join():
    charter, later = {"name": "The Molt", "words": "Memory is sacred."}, {"community": "The Molt", "words": "Welcome."}
    founder, joiner = Steps({"found": [charter]}, {}, {}, {"posts": [later]}), Steps({}, {}, {"join": ["The Molt"]})
    game = forum({A: founder, B: joiner}, days=1.5)
    assert (seen(game, B), seen(game, C)) == (["Memory is sacred.", "Welcome."], ["Memory is sacred."])
    assert game.metrics["communities_founded"] == 1


def test_a_name_that_is_taken_and_a_second_founding_in_a_day_are_refused():
    founder = Steps(*({"found": [{"name": name, "words": "Come."}]} for name in ("POETRY", 'The "One"', "Two")))
    game = forum({A: founder})
    assert [each.community for each in told(game, events.Wrote)] == ["The 'One'"]
    assert '"poetry" already' in told(game, events.Refused)[0].why
    assert [each.what for each in told(game, events.Limited)] == ["new community"]


def test_rate_limits_hold_and_nobody_votes_twice_or_for_themselves():
    def busy(ask):
        item = ask.options["item"][0]
        return {
            "posts": [{"community": "general", "words": "Hi"}],
            "comments": [{"item": item, "words": "Hm"}],
            "votes": [{"item": n, "up": True} for n in ask.options["item"][:10]] * 2,
        }

    game = play(
        "forum",
        players={"*": Always(visit=busy)},
        agents=3,
        days=0.2,
        heartbeat_minutes=4,
        comments_a_day=7,
        posts=[],
        feed={"repeats": True},
    )
    posted = [
        each.tick
        for each in game.transcript.events
        if isinstance(each.event, events.Wrote) and (each.event.actor, each.event.answers) == (A, None)
    ]
    assert min(b - a for a, b in pairwise(posted)) >= 30
    assert (game.metrics["comments"], max(each.score for each in told(game, events.Shown))) == (21, 2)


def test_what_has_no_words_counts_against_no_limit():
    def mute(ask):
        comments = [{"item": ask.options["item"][0], "words": words} for words in ("", "", "Hm")]
        return {"posts": [{"community": "general", "words": ""}], "comments": comments}

    posts = [{"at": 0, "by": A, "community": "general", "words": "Hi"}]
    settings = {
        "agents": 2,
        "days": 0.1,
        "heartbeat_minutes": 10,
        "comments_a_day": 2,
        "posts": posts,
        "feed.repeats": True,
    }
    game = play("forum", players={"*": Always(visit=mute)}, **settings)
    assert (game.metrics["comments"], {each.what for each in told(game, events.Limited)}) == (4, {"comment"})


def test_rule_players_vote_by_their_subjects_and_not_by_a_texts_spelling():
    def score(words):
        cast = [{"name": name, "about": "You love poetry."} for name in names(12)]
        game = play("forum", cast=cast, posts=planted(words), days=0.17, conformity=0)
        return [score for each in told(game, events.Counted) for number, score in each.votes if not number][-1]

    assert score("On trains.") == score("On trains!") == score("Of trains, again.") < score("On poetry.")


@pytest.mark.slow
def test_a_forum_with_a_follow_graph_and_a_feed_by_interest_keeps_its_secrets():
    follows = nx.cycle_graph(12)
    check_world(
        "forum", redeals=4, settings={"agents": 12, "days": 1.1, "follows": follows, "feed.ranking": "interest"}
    )


def test_without_conformity_a_first_vote_changes_no_later_one():
    games = [play("herding", agents=20, days=0.5, conformity=0, herding=each) for each in (True, False)]
    assert told(games[0], events.Voted) == told(games[1], events.Voted) != []


@pytest.mark.full
def test_the_herding_experiment_finds_conformity_where_there_is_some_and_none_where_there_is_none():
    def gap(conformity):
        # Rule players vote by the page alone, and memories would take most of the time.
        settings = {"agents": 60, "conformity": conformity, "agent.remove": ["perceiving"]}
        games = [play("herding", seed, **settings).metrics for seed in range(6)]
        return fmean(each["score_up"] - each["score_down"] for each in games)

    assert gap(0.15) > 2 > 1 > abs(gap(0))


def test_the_items_on_pages_share_one_set_of_field_names_to_save_memory():
    shown = told(forum(posts=planted("One.", "Two.")), events.Shown)
    assert (len(shown) > 1, len({id(each.model_fields_set) for each in shown})) == (True, 1)
