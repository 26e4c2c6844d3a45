"""Small Tiled maps, in the shape of its JSON files."""

import json
from pathlib import Path

from townsfolk.worlds.town.maps.sources import read_map_file

FILES = Path(__file__).with_name("files")
TILE = 16
HUT = ("#####  ", "#   #  ", "#   #  ", "## ##  ", "       ")


def tiles(name, rows=HUT, **more):
    """`#` is tile 1, and a digit is the tile of that number."""
    data = [int(mark.replace("#", "1").replace(" ", "0")) for row in rows for mark in row]
    return {"type": "tilelayer", "name": name, "width": len(rows[0]), "height": len(rows), "data": data} | more


def objects(name, *shapes, **more):
    return {"type": "objectgroup", "name": name, "objects": [{"id": 1} | each for each in shapes]} | more


def box(name, x, y, width=1, height=1, **more):
    return {"name": name, "x": x * TILE, "y": y * TILE, "width": width * TILE, "height": height * TILE} | more


def corners(*points):
    return [{"x": x * TILE, "y": y * TILE} for x, y in points]


def properties(**given):
    return [{"name": name, "value": value} for name, value in given.items()]


def tileset(**by_number):
    return [{"firstgid": 1, "tiles": [{"id": int(key[1:]) - 1} | tile for key, tile in by_number.items()]}]


def read(*layers, **more):
    size = {"width": 7, "height": 5, "tilewidth": TILE, "tileheight": TILE}
    Path("m.tmj").write_text(json.dumps(size | {"layers": layers} | more), encoding="utf-8")
    return read_map_file(Path("m.tmj"))


WALLS, PLACES = tiles("walls"), objects("places", box("Hut", 0, 0, 5, 4))
