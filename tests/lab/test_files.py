"""What a lab file can say, and what it is told when it is wrong."""

from collections import Counter
from pathlib import Path

import networkx as nx
import pytest

import townsfolk as tf

GIFT = """
[[phases]]
choose = "gift"
text = "How much?"
high = 10
"""


def test_conditions_go_evenly_to_whole_groups_and_nobody_meets_another_condition(play):
    run = play(
        f'people = 12\ngroup_size = 2\nrounds = 4\nregroup = "each round"\nbetween.frame = ["a", "b", "c"]{GIFT}'
    )
    assert Counter(run.column("frame", round=1)) == {"a": 4, "b": 4, "c": 4}
    assert all(len(set(run.column("frame", name=name))) == 1 for name in run.scenario.cast)
    assert all(len(set(run.column("frame", round=row["round"], group=row["group"]))) == 1 for row in run.rows)
    assert len({frozenset(run.column("name", round=row["round"], group=row["group"])) for row in run.rows}) > 6


def test_within_people_each_gets_every_level_in_a_rotated_order_and_new_instructions(play):
    run = play(f'people = 2\ngroup_size = 1\ninstructions = "It is {{{{ rate }}}}."\nwithin.rate = [0.4, 0.8]{GIFT}')
    assert sorted(run.column("rate", name=name) for name in ("P1", "P2")) == [[0.4, 0.8], [0.8, 0.4]]
    assert [text for text in run.told("P1") if text.startswith("It")] == [
        f"It is {rate}." for rate in run.column("rate", name="P1")
    ]


def test_a_strategy_reads_the_treatments_and_values_that_its_question_or_instructions_use(play):
    run = play(
        """people = 2
        group_size = 1
        instructions = "Gifts are multiplied by {{ factor }}."
        values.factor = 3
        between.frame = ["gain", "loss"]
        [[phases]]
        choose = "gift"
        text = "How much do you {{ 'give' if frame == 'gain' else 'give up' }}?"
        high = 10
        rules.wary = "factor if frame == 'loss' else high\""""
    )
    assert (run.column("gift", frame="gain"), run.column("gift", frame="loss")) == ([10], [3])


def test_setting_a_treatment_keeps_that_level_alone(play):
    assert set(play("defaults", people=4, opt_out=True).column("opt_out")) == {True}


def test_no_is_false_where_the_file_has_true_or_false(play):
    assert set(play("defaults", people=4, opt_out="No").column("opt_out")) == {False}


def test_a_column_of_the_cast_gives_each_person_their_condition(play, tmp_path):
    (tmp_path / "cast.csv").write_text("name,Nudged\nAda,yes\nBo,No\nCy,yes\nDi,yes\nEd,no\nFay,yes\n")
    text = f'cast = "cast.csv"\nroles = {{ a = "", b = "" }}\nbetween.nudged = [true, false]{GIFT}'
    run = play(text)
    assert sorted(run.column("name", nudged=False)) == ["Bo", "Ed"]
    assert len(set(run.column("group", nudged=False))) == 1
    (tmp_path / "cast.csv").write_text("name,nudged\nAda,yes\nBo,no\nCy,yes\nDi,yes\n")
    with pytest.raises(tf.BadInput, match="3 people with nudged=yes do not make whole groups of 2"):
        play(text)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-3**2", -9),
        ("2**3**2", 512),
        ("2**-1 * 4", 2),
        ("5 - 2**2", 1),
        ("-3 | abs", 3),
        ("floor(0.29 * 100)", 29),
        ("ceil(0.07 * 100)", 7),
        ("round(1.005, 2)", 1.01),
    ],
)
def test_arithmetic_is_that_of_mathematics(play, formula, value):
    assert play(f'[[phases]]\nset = {{ x = "{formula}" }}').column("x") == [value]


def test_a_written_answer_equals_its_words_and_is_shown_in_quotation_marks(play):
    run = play(
        """[[phases]]
        answer = "city"
        label = "guess"
        text = "Which?"
        rules = { knows = "'paris.'" }
        set = { right = "city == 'Paris' and city | upper in ['Paris'] and city != 'Rome'" }
        tell = "{{ city | upper }} is it.\""""
    )
    assert (run.column("right"), run.told("P1")) == ([True], ['P1\'s guess: "paris."', '"PARIS." is it.'])


def test_what_all_write_at_once_without_names_comes_in_no_order_of_theirs(play):
    run = play(
        """people = 3
        strategies = ["a", "z", "b"]
        [[phases]]
        talk = "Write."
        at_once = true
        named = false
        rules = { a = "'apple'", z = "'zebra'", b = "'bean'" }"""
    )
    assert run.told("P1")[1:] == ['Someone else said: "bean"', 'Someone else said: "zebra"']


def test_numbered_ties_go_by_the_ids_in_the_cast(play, tmp_path):
    (tmp_path / "cast.csv").write_text("name,id\nAda,3\nBo,1\nCy,2\n")
    run = play(f'cast = "cast.csv"\nnetwork = [[1, 2], [2, 3]]{GIFT}')
    assert run.scenario.neighbours == {"Ada": ("Cy",), "Bo": ("Cy",), "Cy": ("Ada", "Bo")}


def test_variables_are_set_for_all_at_once_and_only_those_with_a_start_last(play):
    run = play(
        """people = 2
        rounds = 2
        start.coins = "1 if name == 'P1' else 5"
        [[phases]]
        set = { coins = "partner.coins + 1", before = "last.partner.coins | default(-1)" }
        [[phases]]
        when = "round == 1"
        set = { once = 1 }"""
    )
    assert (run.column("coins", name="P1"), run.column("before", name="P1"), run.column("once")) == (
        [6, 3],
        [-1, 2],
        [1, 1],
    )


def test_a_shared_draw_is_the_same_within_a_group_and_differs_between_groups(play):
    run = play('people = 6\ngroup_size = 3\n[[phases]]\nshared = { luck = "uniform(0, 1)" }')
    assert [len(set(run.column("luck", **where))) for where in ({"group": 1}, {"group": 2}, {})] == [1, 1, 2]


def test_one_groups_game_ends_while_the_others_goes_on(play):
    run = play(f'people = 4\ngroup_size = 2\nrounds = 5\nuntil = "round == stop"\nbetween.stop = [1, 3]{GIFT}')
    assert Counter(run.column("stop")) == {1: 2, 3: 6}


@pytest.mark.parametrize("seed", range(3))
def test_a_group_keeps_its_number_when_another_has_finished(play, seed):
    text = f'people = 6\ngroup_size = 2\nrounds = 3\nuntil = "round == stop"\nbetween.stop = [1, 2, 3]{GIFT}'
    run = play(text, seed)
    assert all(len(set(run.column("group", name=name))) == 1 for name in run.scenario.cast)


def test_a_strategy_can_bid_the_private_value_that_its_question_shows(play):
    run = play(
        """people = 3
        [[phases]]
        set = { value = "round(uniform(0, 100))" }
        [[phases]]
        choose = "bid"
        text = "It is worth {{ value }} to you. What do you bid?"
        high = 100
        rules.truthful = "value"
        pay = "value - group.bid[-2] if bid == max(group.bid) else 0"
        """
    )
    *_, second, first = sorted(run.column("value"))
    assert (run.column("bid"), sorted(run.column("payoff"))) == (run.column("value"), [0, 0, first - second])


@pytest.mark.parametrize(
    ("votes", "needs", "result"),
    [("aab", 0, "a"), ("aab", 0.67, "a"), ("aab", 1, ""), ("abab", 0, ""), ("bbb", 1, "b")],
)
def test_a_vote_is_won_by_the_leader_who_has_the_share_needed(play, votes, needs, result):
    run = play(
        f"""people = {len(votes)}
        strategies = {list(votes)}
        [[phases]]
        vote = "pick"
        text = "Which?"
        options = ["a", "b"]
        needs = {needs}
        rules = {{ a = "'a'", b = "'b'" }}"""
    )
    assert set(run.column("pick_result")) == {result}


def test_options_can_be_shuffled_for_each_person_and_the_order_is_recorded(play):
    run = play("naming", people=4, rounds=1)
    orders = [event.options for _, event, _ in run.transcript.events if event.kind == "answered"]
    assert (len(set(orders)), len(set(map(frozenset, orders)))) == (4, 1)


def test_pairs_on_a_network_are_neighbours(play):
    graph = nx.cycle_graph(7)
    run = play(f'rounds = 6\nregroup = "each round"{GIFT}', network=graph)
    pairs = {tuple(run.column("name", round=row["round"], group=row["group"])) for row in run.rows}
    assert len(pairs) > 3
    assert all(graph.has_edge(*(int(name[1:]) for name in pair)) for pair in pairs)


@pytest.mark.parametrize(
    "text",
    [
        "Ann,Bo\nBo,Cy\n",
        "\ufeffSource;Target\r\nAnn;Bo\r\ncy;Bo\r\nBo;Ann\r\n",
        "# ties\nAnn Bo {}\nBo Cy {}\n",
        "from\tto\n1\t2\n2\t3\n",
        "Who knows whom\n\n,Target,Source\n,Bo,Ann\n,Cy,bo\n",
    ],
)
def test_an_edge_list_reads_the_same_however_it_was_saved(play, text):
    Path("ties.csv").write_text(text, encoding="utf-8", newline="")
    run = play(f'network = "ties.csv"\ncast = [{{ name = "Ann" }}, {{ name = "Bo" }}, {{ name = "Cy" }}]{GIFT}')
    assert run.scenario.neighbours == {"Ann": ("Bo",), "Bo": ("Ann", "Cy"), "Cy": ("Bo",)}


def test_a_first_line_that_may_be_a_header_is_not_made_into_people(play):
    Path("ties.csv").write_text("friend,friend of\nAnn,Bo\nBo,Cy\n", encoding="utf-8")
    with pytest.raises(tf.BadInput, match="line 1: could be a header or a tie"):
        play(f'network = "ties.csv"{GIFT}')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'{GIFT}pay = "10 - gfit"', r'phases\[0\].pay: there is no value or variable "gfit"; did you mean "gift"'),
        (f'{GIFT}pay = "10 - "', r"phases\[0\].pay: .* cannot be read"),
        (f'{GIFT}pay = "{{{{ gift }}}}"', "needs no braces"),
        (f'{GIFT}pay = "avg(group.gift)"', 'no function "avg"'),
        (f'{GIFT}pay = "sum(grp.gift)"', 'no group or role "grp"; did you mean "group"'),
        (f'{GIFT}pay = "sum(group)"', "group needs the name of a variable"),
        (f'people = 3{GIFT}pay = "partner.gift"', "partner is for groups of two"),
        (f'instructions = "{{{{ gift }}}}"{GIFT}', "instructions: gift has no value yet.*last.gift"),
        (f'people = 2{GIFT}shared = {{ pot = "gift" }}', "gift is not the same for all; use group.gift"),
        (f'{GIFT}who = "sender"', r'phases\[0\]: there is no role "sender"'),
        (f'{GIFT}seen_by = "all"', 'seen_by: there is no audience "all"'),
        (f'{GIFT}options = ["a", "b"]', "has options, so it cannot also have"),
        (f"{GIFT}turns = 2", "turns belongs to a phase with talk"),
        (f'{GIFT}talk = "Go on."', "has both talk and choose"),
        (f"{GIFT}hihg = 3", 'did you mean "high"'),
        (f'{GIFT}rules = {{ spy = "sum(group.gift)" }}', "rules.spy: a strategy reads only what its seat is told"),
        (f"values.gift = 3{GIFT}", '"gift" is both a value and a person\'s variable'),
        (f"values.round = 3{GIFT}", '"round" has a meaning of its own'),
        (f"people = 7\ngroup_size = 3{GIFT}", "7 people do not make whole groups of 3; have 6 or 9"),
        (f"people = 2\nbetween.frame = [1, 2]{GIFT}", "2 conditions need a group each; have 4 people"),
        (f'strategies = "saint"{GIFT}', 'no strategy "saint"'),
        ('[[phases]]\nchoose = "gift"\nhigh = 3', "needs the question"),
        ('[[phases]]\nchoose = "gift"\ntext = "How much?"', "needs options, or for a number its high end"),
        (f'people = 2{GIFT}pay = "gift / sum(group.gift)"', "all chose the least.*division by zero"),
        (f'{GIFT}pay = "last.gift"', "last.gift has no value, since no round came before"),
        (
            f'roles = {{ a = "", b = "" }}{GIFT}who = "a"\n[[phases]]\npay = "gift"',
            r"\(b\) in round 1.*gift has no value",
        ),
        (f"{GIFT}pay = \"'ten'\"", "where a number is needed"),
        (f'roles = {{ sender = "" }}{GIFT}when = "role == \'sendr\'"', 'no value "sendr"; did you mean "sender"'),
        (f"within.hot = [true, false]{GIFT}when = \"hot in ['yes']\"", "compare it with true or false"),
        (f'values.hot = "no"{GIFT}when = "hot"', "gives the text 'no'; compare it"),
        (f'values.hot = "Nein"{GIFT}pay = "5 if hot else 0"', "the text 'Nein' is neither true nor false"),
        (f"within.hot = [1, 2]{GIFT}rules.spy = 'hot'", "rules.spy: a strategy reads only what its seat is told"),
        (f'pot = "lots"\nvalues.pot = 3{GIFT}', 'pot should be a number, and is "lots"'),
        (f'{GIFT}pay = "9 ** 9 ** 9"', "too large"),
        (f'{GIFT}tell = "{{{{ name.__class__ }}}}"', 'no group or role "name"'),
        (f"{GIFT}tell = \"{{{{ ''.__class__ }}}}\"", "unsafe"),
    ],
)
def test_a_mistake_is_named_before_any_call(text, message, server):
    Path("mine.toml").write_text(f'world = "lab"\n{text}', encoding="utf-8")
    with pytest.raises(tf.BadInput, match=message):
        tf.run("mine.toml", model="m", base_url=server.url, settings={"memory.embedder": "lexical"})
    assert not server.requests
    assert not list(Path().glob("*.db"))


def test_a_formula_that_fails_in_spite_of_the_rehearsals_can_be_mended_and_resumed():
    phase = '[[phases]]\nchoose = "n"\ntext = "?"\nhigh = 1000\nrules.it = 7\npay = "1 / (n - 7)"'
    Path("mine.toml").write_text(f'world = "lab"\n{phase}', encoding="utf-8")
    with pytest.raises(tf.BadInput, match=r"for P1 in round 1.*division by zero"):
        tf.run("mine.toml", out="mine.db")
    assert tf.resume("mine.db", settings={"phases[0].pay": "n + 1"}).metrics["payoff"] == 8


def test_a_fork_changes_a_value_from_the_next_round_and_the_instructions_say_so():
    run = tf.run("public-goods", settings={"people": 4, "rounds": 3, "strategies": "cooperator"})
    fork = run.fork(at=2, settings={"share": 0.5})
    assert fork.table("rounds").query("name == 'P1'").payoff.tolist() == [32, 40, 40]
    assert "gets 0.5 tokens" in fork.table("events", seat="P1").query("kind == 'instructed'").text.iloc[-1]
