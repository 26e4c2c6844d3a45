"""Reading a Generative Agents map: layers of tile numbers, and lists that name those numbers."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field
from scipy import ndimage

from townsfolk.errors import BadInput
from townsfolk.text.files import read_json, read_rows
from townsfolk.text.validation import validate
from townsfolk.text.words import fold
from townsfolk.worlds.town.maps.layout import FIXTURE, FLOOR, GRASS, HEDGE, LAWN, PATH, TREE, WALL, Layout, Tile
from townsfolk.worlds.town.maps.paths import regions

Mask = NDArray[np.bool_]


class _Size(BaseModel):
    maze_width: int = Field(ge=1)
    maze_height: int = Field(ge=1)


class _Layer(BaseModel):
    name: str = ""
    data: list[int] | str = ""


class _Tiled(BaseModel):
    layers: list[_Layer] = []


def read_matrix(folder: Path, starts: list[Tile]) -> Layout:
    """The part of the map that can be reached from where the personas start."""
    size_file = folder / "maze_meta_info.json"
    size = validate(_Size, read_json(size_file), size_file)
    collision, sectors, arenas, objects = (
        _read_layer(folder / "maze" / f"{name}_maze.csv", size)
        for name in ("collision", "sector", "arena", "game_object")
    )
    sector_names, arena_names, object_names = (
        _read_names(folder / "special_blocks" / f"{name}_blocks.csv", layer)
        for name, layer in (("sector", sectors), ("arena", arenas), ("game_object", objects))
    )
    region = regions(_rows(np.where(collision, WALL, GRASS)))
    inside = Counter(int(region[y, x]) for x, y in starts if 0 <= x < size.maze_width and 0 <= y < size.maze_height)
    reachable = (region == max(inside, key=inside.__getitem__, default=0)) & (collision == 0)
    layers = _read_looks(folder.parent / "visuals", collision.shape)
    ground = _ground(collision > 0, sectors > 0, arenas > 0, reachable, layers)
    places: dict[str, list[dict[str, object]]] = {names[-1]: [] for names in sector_names.values()}
    for number, names in arena_names.items():
        room = (arenas == number) & reachable
        if not room.any() and (arenas == number).any():
            raise BadInput(
                f'{folder / "maze" / "collision_maze.csv"}: "{": ".join(names[-2:])}" cannot be reached; '
                "clear a tile in its wall"
            )
        things = [
            {
                "name": object_names[each][-1],
                "tiles": (tiles := _tiles(room & (objects == each))),
                "capacity": len(tiles),
            }
            for each in np.unique(objects[room]).tolist()
            if each
        ]
        if tiles := _tiles(room):
            rooms = places.setdefault(names[-2], [])
            rooms.append({"name": names[-1], "tiles": tiles, "capacity": len(tiles), "things": things})
    return validate(Layout, {"ground": ground, "places": [_place(*each) for each in places.items() if each[1]]}, folder)


def _ground(blocked: Mask, sectors: Mask, arenas: Mask, reachable: Mask, looks: dict[str, Mask]) -> tuple[str, ...]:
    """Which tiles are blocked is for the matrix to say. The Tiled map, if it is there, tells a wall from a hedge."""
    nothing = np.zeros_like(blocked)
    walls, floors = looks.get("wall", sectors & blocked), looks.get("interior ground", sectors | arenas)
    indoors = floors | walls | (sectors & ~arenas & ndimage.binary_dilation(floors | walls))
    paths, woods = looks.get("exterior ground", nothing), looks.get("exterior decoration", nothing)
    rows, columns = np.indices(blocked.shape)
    scattered = (rows * 31 + columns * 17 + rows * columns) ** 2 % 23 < 7
    kinds = [
        (blocked & ~walls & (floors | looks.get("interior furniture", nothing)), FIXTURE),
        (blocked & indoors, WALL),
        (blocked, HEDGE),
        (floors | (indoors & reachable), FLOOR),
        (arenas, LAWN),
        (paths, PATH),
        (~reachable & woods & scattered, TREE),
    ]
    return _rows(np.select([where for where, _ in kinds], [mark for _, mark in kinds], GRASS))


def _rows(marks: NDArray[np.str_]) -> tuple[str, ...]:
    return tuple("".join(row) for row in marks)


def _read_looks(folder: Path, shape: tuple[int, ...]) -> dict[str, Mask]:
    """Where each layer has a tile, by its name without any `L1` or `L2`. A map of another size is passed over."""
    looks: dict[str, Mask] = {}
    for file in sorted(folder.glob("*.json"))[-1:]:
        for layer in validate(_Tiled, read_json(file), file).layers:
            if isinstance(layer.data, list) and len(layer.data) == shape[0] * shape[1]:
                name = re.sub(r" l\d$", "", fold(layer.name))
                looks[name] = looks.get(name, False) | (np.array(layer.data).reshape(shape) != 0)
    return looks


def _place(name: str, rooms: list[dict[str, object]]) -> dict[str, object]:
    """Visitors go to a place's first room, so a common room is put there."""
    return {"name": name, "rooms": sorted(rooms, key=lambda room: room["name"] != "common room")}


def _tiles(mask: Mask) -> list[Tile]:
    return [(x, y) for x, y in np.argwhere(mask.T).tolist()]


def _read_layer(file: Path, size: _Size) -> NDArray[np.int64]:
    """All on one line, as the original has it, or a line to a row, as Tiled exports it with -1 for empty."""
    numbers = [max(_number(cell, file, line), 0) for line, cells in read_rows(file) for cell in cells]
    if len(numbers) != size.maze_width * size.maze_height:
        raise BadInput(
            f"{file}: has {len(numbers):,} tiles, and a map of {size.maze_width} by {size.maze_height} needs "
            f"{size.maze_width * size.maze_height:,}; export it again, or correct maze_meta_info.json"
        )
    return np.array(numbers, np.int64).reshape(size.maze_height, size.maze_width)


def _read_names(file: Path, layer: NDArray[np.int64]) -> dict[int, list[str]]:
    names = {}
    for line, cells in read_rows(file):
        if len(cells) >= 3:
            names[_number(cells[0], file, line)] = cells[1:]
        elif names or cells[0].isdigit():
            raise BadInput(f"{file}, line {line}: should be a tile number and an address, parted by commas")
    for number in set(np.unique(layer).tolist()) - {0, *names}:
        raise BadInput(f"{file}: the map uses tile {number}, which has no name here; add a line for it")
    return names


def _number(cell: str, file: Path, line: int) -> int:
    digits = cell.removesuffix(".0")
    if not (digits.removeprefix("-").isdecimal() and len(digits) < 12):
        raise BadInput(f'{file}, line {line}: "{cell:.40}" is not a tile number')
    return int(digits)
