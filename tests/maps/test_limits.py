import zlib
from base64 import b64encode
from pathlib import Path

import pytest

import townsfolk as tf
from tests.maps.building import PLACES, WALLS, box, corners, objects, read
from townsfolk.worlds.town.maps.sources import check_table, read_map_file


def drawn(picture):
    Path("m.toml").write_text(
        f"picture = '''{picture}'''\nplaces = [{{name = 'A', rooms = [{{number = 1, name = 'a'}}]}}]"
    )
    return read_map_file(Path("m.toml"))


def inline(ground=("..#.",), rooms=([[0, 0]],), **more):
    rooms = [{"name": f"r{at}", "tiles": tiles, "capacity": 1} | more for at, tiles in enumerate(rooms)]
    table = {"ground": list(ground), "places": [{"name": "A", "rooms": rooms}]}
    Path("t.toml").write_text('world = "town"\ndays = 0.001\nresidents = [{name = "Ann", home = "A"}]')
    return tf.run("t.toml", settings={"map": table})


def chunks(*corners):
    return WALLS | {"chunks": [{"x": x, "y": y, "width": 1, "height": 1, "data": [1]} for x, y in corners]}


BOMB = {"encoding": "base64", "compression": "zlib", "data": b64encode(zlib.compress(bytes(1_000_000), 1)).decode()}


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: drawn("1" + "." * 3999 + "\n." * 3999), "4,000 by 4,000 tiles, and the limit is 10,000,000"),
        (lambda: drawn("1" + "\n." * 10_000), "1 by 10,001 tiles"),
        (lambda: inline(["." * 4000] * 4000), "map: the map is 4,000 by 4,000 tiles"),
        (
            lambda: check_table({"places": [{"rooms": [{"tiles": [[0, 0]] * 1000}] * 2001}]}, "t"),
            "over 2,000,000 tiles",
        ),
        (lambda: read(PLACES, width=4000, height=4000), "4,000 by 4,000 tiles"),
        (lambda: read(chunks((0, 0), (9999, 9999)), infinite=True), "10,000 by 10,000 tiles"),
        (lambda: read(objects("places", box("Far", 1e6, 0)), infinite=True), "1,000,001 by 1 tiles"),
        (lambda: read(*[WALLS] * 40, width=3000, height=3000), "layers and objects count as over"),
        (lambda: read(objects("walls", box("", 0, 0, polyline=corners((0, 0), (5e7, 0))))), "count as over"),
        (lambda: read(objects("places", *[box("A", 0, 0, 3000, 3000)] * 40), width=3000, height=3000), "count as"),
        (lambda: read(PLACES, objects("things", *[box("a", 0, 0, 500, 500)] * 13), width=500, height=500), "count as"),
        (lambda: read(WALLS | BOMB), "has too many tiles"),
    ],
)
def test_a_map_that_is_too_large_is_refused(attempt, message):
    with pytest.raises(tf.BadInput, match=message):
        attempt()


@pytest.mark.slow
def test_one_small_object_cannot_ask_for_millions_of_tiles_of_room():
    with pytest.raises(tf.BadInput, match="over 2,000,000 tiles"):
        read(objects("places", box("Plain", 0, 0, 1500, 1500)), width=1500, height=1500)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"ground": ["..", "."]}, r"ground\[1\]: has 1 tiles"),
        ({"ground": [".?"]}, "is no kind of ground"),
        ({"rooms": [[[9, 9]]]}, "is blocked, or off the map"),
        ({"rooms": [[[0, 0]], [[0, 0]]]}, "is listed twice"),
        ({"rooms": [[[0, 0]], [[1, 0]]], "name": "den"}, 'another is called "den"'),
        ({"things": [{"name": "bed", "tiles": [[3, 0]], "capacity": 1}]}, "is not within the room"),
        ({"rooms": [[[0, 0]], [[3, 0]]]}, '"A: r1" cannot be reached'),
    ],
)
def test_a_map_given_as_a_table_is_checked_like_one_from_a_file(given, message):
    with pytest.raises(tf.BadInput, match=f"t.toml, map.*{message}"):
        inline(**given)
