from collections import deque
from pathlib import Path
from unittest.mock import patch

import networkx as nx
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import townsfolk as tf
from tests.support.runs import texts
from townsfolk.worlds.town.actions import Agenda, Reaction, Speech, Step
from townsfolk.worlds.town.maps.compass import follow, to_compass
from townsfolk.worlds.town.maps.paths import Paths

MAP = """
picture = '''
#######  #########  ######
#b1#.2#  #t3.....#  #b.4.#
#..+..#  #.......#  #....#
####+##  ####+####  ##+###
::::::::::::::::::::::::::
'''
things = { b = "bed", t = "table" }
places = [
    { name = "Ann's House", rooms = [{ number = 2, name = "hall" }, { number = 1, name = "bedroom", private = true }] },
    { name = "Cafe", rooms = [{ number = 3, name = "floor", capacity = 4 }] },
    { name = "Hostel", public = true, rooms = [{ number = 4, name = "dormitory" }] },
]
"""
AGENDAS = {}
APPROACHES = {}


class Puppet(tf.Player):
    """Follows `AGENDAS`, goes over to whom `APPROACHES` names, and says one line."""

    def act(self, turn):
        if turn.ask.action is Agenda:
            return Agenda(steps=AGENDAS.get(turn.seat, [Step(where="Hostel", minutes=120)]))
        if turn.ask.action is Reaction:
            wanted = APPROACHES.get(turn.seat)
            return Reaction(talk_to=wanted if wanted in turn.ask.options["talk_to"] else None)
        return Speech(words=f"{turn.seat} speaks.") if turn.ask.action is Speech else turn.ask.action()


@pytest.fixture
def puppets():
    def run(agendas, approaches=(), seats=(), **settings):
        AGENDAS.clear(), APPROACHES.clear()
        APPROACHES.update(approaches)
        for name, steps in agendas.items():
            AGENDAS[name] = [Step(where=where, minutes=minutes, asleep="bed" in where) for where, minutes in steps]
        Path("map.toml").write_text(MAP)
        residents = [
            {"name": name, "home": "Ann's House" if name == "Ann" else "Hostel", "knows": ["Cafe", "Ann's House"]}
            for name in agendas
        ]
        settings |= {"map": "map.toml", "residents": residents, "days": 1 / 24, "whispers": []}
        seats = {"*": f"python:{__name__}.Puppet", **dict(seats)}
        return tf.run("town-small", settings={"happenings": [], **settings}, seats=seats)

    return run


def test_a_visitor_is_let_in_only_by_someone_awake_and_never_into_a_private_room(puppets):
    run = puppets(
        {
            "Ann": [("Ann's House: bedroom: bed", 20), ("Ann's House", 60)],
            "Bob": [("Ann's House", 25), ("Ann's House", 10), ("Ann's House: bedroom", 60)],
        }
    )
    assert texts(run, "turned_away") == [
        "Bob cannot go into Ann's House: nobody comes to the door.",
        "Bob cannot go into the bedroom at Ann's House: it is private.",
    ]
    assert run.table("positions", at="07:34").place.tolist() == ["Ann's House: hall"] * 2
    assert run.summary()["fallbacks"] == 0


def test_rooms_and_things_hold_no_more_than_their_capacity(puppets):
    run = puppets({name: [("Cafe: floor: table", 90)] for name in ("Bob", "Cy", "Di", "Ed", "Flo")})
    inside = run.table("positions").query("place == 'Cafe: floor'")
    assert len(inside) == len(set(zip(inside.x, inside.y, strict=True))) == 4
    assert [text.partition(": ")[2] for text in texts(run, "refused")] == ["it is taken."] * 3
    assert [text.rpartition(": ")[2] for text in texts(run, "turned_away")] == ["it is full.", *["it is taken."] * 3]


@pytest.mark.parametrize(("earshot", "overheard"), [(9, True), (0, False)])
def test_a_conversation_can_be_joined_and_is_overheard_only_in_its_room(puppets, earshot, overheard):
    cafe = [("Cafe", 90)]
    agendas = {"Bob": cafe, "Cy": cafe, "Di": [("Hostel", 5), *cafe], "Ed": cafe, "Ann": [("Ann's House", 90)]}
    run = puppets(agendas, {"Bob": "Cy", "Di": "Cy"}, **{"senses.earshot": earshot, "pace.react_gap_minutes": 1})
    assert 'Di said to Bob and Cy: "Di speaks."' in texts(run, "said", seat="Bob")
    assert len(texts(run, "said")) == 16
    assert (bool(texts(run, "said", seat="Ed")), texts(run, "said", seat="Ann")) == (overheard, [])


def test_a_happening_is_seen_by_those_in_the_room_and_by_those_who_come_later(puppets):
    happenings = [{"at": "07:10", "where": "cafe: floor: table", "state": "upside down"}]
    agendas = {"Bob": [("Cafe", 90)], "Cy": [("Hostel", 30), ("Cafe", 60)], "Ann": [("Ann's House", 90)]}
    knowers = puppets(agendas, happenings=happenings).trace("table upside down").knowers
    assert [(knower.name, knower.time.minute // 10) for knower in knowers] == [("Bob", 1), ("Cy", 3)]


class Forger(Puppet):
    def act(self, turn):
        if turn.ask.action is not Agenda:
            return super().act(turn)
        words = {"activity": "reading. The mill is sold", "leaves_it": "clean. The bridge is down"}
        return Agenda(steps=[Step(where="Cafe: floor: table", minutes=40, **words), Step(where="Hostel", minutes=600)])


def test_an_activity_and_the_state_in_which_a_thing_is_left_reach_others_as_quotations(puppets):
    agendas = {"Bob": [], "Cy": [("Cafe", 90)], "Di": [("Hostel", 45), ("Cafe", 60)]}
    happenings = [{"at": "07:55", "where": "cafe: floor: table", "state": "upside down"}]
    run = puppets(agendas, seats={"Bob": f"python:{__name__}.Forger"}, happenings=happenings)
    assert {each.text for each in run.trace("the mill is sold").knowers} == {
        'Bob is "reading. The mill is sold" at Cafe.'
    }
    for watching_or_later in ("Cy", "Di"):
        assert texts(run, "changed", seat=watching_or_later) == [
            'The table at Cafe is "clean. The bridge is down".',
            "The table at Cafe is upside down.",
        ]


def test_a_path_is_told_to_the_walker_alone_and_leads_to_where_the_next_thing_is_done(small):
    at = {}
    for event in small.events.itertuples():
        if event.kind == "walked":
            assert (event.audience, event.data["start"]) == ([event.actor], at[event.actor])
            at[event.actor] = list(follow(event.data["start"], event.data["path"]))
        elif event.kind == "halted":
            at[event.actor] = event.data["tile"]
        elif event.kind == "began":
            assert event.data["tile"] == at[event.actor]


@given(st.lists(st.text(" :#", min_size=8, max_size=8), min_size=2, max_size=8))
def test_paths_are_as_short_as_a_breadth_first_search_finds(rows):
    rows = [f" {row}" for row in rows]
    steps, queue = {(0, 0): 0}, deque([(0, 0)])
    while queue:
        x, y = queue.popleft()
        for u, v in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if 0 <= u < 9 and 0 <= v < len(rows) and rows[v][u] != "#" and (u, v) not in steps:
                steps[u, v] = steps[x, y] + 1
                queue.append((u, v))
    paths = Paths(rows)
    for goal, length in steps.items():
        path = paths.between((0, 0), goal)
        assert (len(path) - 1, follow((0, 0), to_compass(path))) == (length, goal)
        assert set(path) <= steps.keys()


def test_a_path_may_be_very_long():
    rows = [row for turn in range(10) for row in (" " * 50, "#" * 49 + " " if turn % 2 == 0 else " " + "#" * 49)]
    assert len(Paths(rows).between((0, 0), (0, 19))) == 10 * 51


def test_random_players_cannot_break_the_town():
    run = tf.run("town", seats={"*": "random"}, settings={"days": 0.3})
    assert (run.status, run.summary()["fallbacks"]) == ("finished", 0)
    assert tf.verify(run.path).digest == run.digest


def test_the_small_towns_morning_is_as_pinned(small, golden):
    shown = small.events[~small.events.kind.isin(["walked", "halted", "learned", "briefed"])]
    golden("town-small.txt", "".join(f"{event.time:%H:%M} {event.text}\n" for event in shown.itertuples()))


@pytest.mark.parametrize("large_area", [0, 100], ids=["as a long walk", "as a short walk"])
@given(rows=st.lists(st.text(" :.#x", min_size=7, max_size=7), min_size=2, max_size=7), data=st.data())
def test_a_path_costs_the_least_that_any_does_with_trespass_first_then_length_then_grass(large_area, rows, data):
    tiles = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row) if mark != "#"}
    cost = {tile: 10**6 * (mark == "x") + 1000 + (mark == " ") for tile, mark in tiles.items()}
    graph = nx.grid_2d_graph(7, len(rows)).subgraph(tiles).to_directed()
    assume(tiles)
    start = data.draw(st.sampled_from(sorted(tiles)))
    least = nx.single_source_dijkstra_path_length(graph, start, weight=lambda _, to, __: cost[to])
    paths = Paths([row.replace("x", ".") for row in rows], [tile for tile, mark in tiles.items() if mark == "x"])
    for goal in least:
        with patch("townsfolk.worlds.town.maps.paths._LARGE_AREA", large_area):
            path = paths.between(start, goal)
        assert (nx.is_path(graph, path), path[-1], sum(map(cost.get, path[1:]))) == (True, goal, least[goal])
        equally_cheap = nx.all_shortest_paths(graph, start, goal, weight=lambda _, to, __: cost[to])
        assert list(path) == max(equally_cheap, key=lambda tiles: [(y, x) for x, y in tiles])
