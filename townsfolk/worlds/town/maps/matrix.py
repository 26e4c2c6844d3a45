"""Reading a Generative Agents map: layers of tile numbers, and lists that name those numbers."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy import ndimage

from townsfolk.errors import BadInput
from townsfolk.files.io import read_rows
from townsfolk.files.validation import located, validate
from townsfolk.text.words import fold, one_line
from townsfolk.worlds.town.maps.folders import Record, read_record, within
from townsfolk.worlds.town.maps.layout import (
    FIXTURE,
    FLOOR,
    GRASS,
    HEDGE,
    LAWN,
    PATH,
    TREE,
    WALL,
    Layout,
    Tile,
    default_capacity,
)
from townsfolk.worlds.town.maps.limits import check_rooms, check_size
from townsfolk.worlds.town.maps.paths import regions
from townsfolk.worlds.town.maps.tiled.cells import unpack
from townsfolk.worlds.town.maps.tiled.document import WITHOUT_FLIPS, Map, leaf_layers, read_document

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Names = dict[int, list[str]]
Complain = Callable[[str], None]
"""Is told of a flaw that the original tolerates. Unless it raises, reading goes on without the flawed part."""

_EMPTY = -1
_CELLS = {"sector": 3, "arena": 4, "game_object": 4}
"""In a line of each list: the tile's number, the world, and the names down to its own."""
_SCENERY_LAYERS = ("wall", "interior ground", "exterior ground", "exterior decoration", "interior furniture")
_MOST_SCENERY_LAYERS = 30


class Matrix(NamedTuple):
    """The four layers, by row and column. A tile number that has no name in its list is empty."""

    blocked: Mask
    sectors: Numbers
    arenas: Numbers
    objects: Numbers


class _Size(Record):
    maze_width: int = Field(ge=1)
    maze_height: int = Field(ge=1)


def _refuse(flaw: str) -> None:
    raise BadInput(flaw)


def read_matrix(folder: Path, starts: Sequence[Tile], complain: Complain) -> Layout:
    size_file, collision_file = within(folder, "maze_meta_info.json"), within(folder, "maze", "collision_maze.csv")
    size = read_record(_Size, size_file)
    with located(size_file):
        check_size(size.maze_width, size.maze_height)
    blocked = _blocked(_read_layer(collision_file, size), collision_file)
    layers = [_read_layer(within(folder, "maze", f"{kind}_maze.csv"), size) for kind in _CELLS]
    for kind, layer in zip(_CELLS, layers, strict=True):
        if unnamed := set(np.unique(layer).tolist()) - {_EMPTY, 0, *_read_names(kind, folder, complain)}:
            tiles = f"tile {min(unnamed)}" + (f" and {len(unnamed) - 1:,} more" if len(unnamed) > 1 else "")
            complain(f"{_list_of(kind, folder).name} has no name for {tiles}, which the map uses, so that is left out.")
    scenery = _read_visuals(within(folder.parent, "visuals"), blocked.shape, complain)
    return from_matrix(Matrix(blocked, *layers), folder, scenery, starts, complain)


def from_matrix(
    matrix: Matrix, folder: Path, scenery: dict[str, Mask], starts: Sequence[Tile] = (), complain: Complain = _refuse
) -> Layout:
    """The part of the map that can be reached from where the personas start, or else the part with most rooms."""
    sectors, arenas, objects = (_read_names(kind, folder, complain) for kind in _CELLS)
    in_sector, in_arena = np.isin(matrix.sectors, list(sectors)), np.isin(matrix.arenas, list(arenas))
    with located(folder):
        check_rooms(int(np.count_nonzero(in_arena & ~matrix.blocked)))
    region = regions(_rows(np.where(matrix.blocked, WALL, GRASS)))
    height, width = region.shape
    inside = Counter(int(region[y, x]) for x, y in starts if 0 <= x < width and 0 <= y < height and region[y, x])
    inside = inside or Counter(region[in_arena & ~matrix.blocked].tolist())
    reachable = (region == max(inside, key=inside.__getitem__, default=0)) & ~matrix.blocked
    rooms: dict[tuple[str, ...], list[Tile]] = {tuple(map(fold, names[1:])): [] for names in arenas.values()}
    for number, tiles in _by_number(matrix.arenas, in_arena).items():
        if not (tiles := [tile for tile in tiles if reachable[tile[::-1]]]):
            complain(f'Collisions: "{": ".join(arenas[number][1:])}" cannot be reached; clear a tile in its wall')
        rooms[tuple(map(fold, arenas[number][1:]))] += tiles
    places: dict[str, tuple[str, list[dict[str, Any]]]] = {fold(name): (name, []) for _, name in sectors.values()}
    for _, place, name in arenas.values():
        if tiles := sorted(rooms.pop((fold(place), fold(name)), [])):
            things = list(_things(tiles, matrix.objects, objects))
            room = {"name": name, "tiles": tiles, "capacity": len(tiles), "things": things}
            places.setdefault(fold(place), (place, []))[1].append(room)
    if not (built := [_place(name, own) for name, own in places.values() if own]):
        raise BadInput(f"{_list_of('arena', folder)}: none of its arenas is on the map; paint them in the arena layer")
    ground = _ground(matrix.blocked, in_sector, in_arena, reachable, scenery)
    return validate(Layout, {"ground": ground, "places": built}, folder)


def _by_number(layer: Numbers, wanted: Mask) -> dict[int, list[Tile]]:
    check_rooms(int(np.count_nonzero(wanted)))
    tiles: dict[int, list[Tile]] = {}
    for (y, x), number in zip(np.argwhere(wanted).tolist(), layer[wanted].tolist(), strict=True):
        tiles.setdefault(number, []).append((x, y))
    return tiles


def _things(tiles: list[Tile], objects: Numbers, names: Names) -> Iterator[dict[str, object]]:
    things: dict[str, tuple[str, list[Tile]]] = {}
    for number, tile in sorted((int(objects[y, x]), (x, y)) for x, y in tiles):
        if number in names:
            things.setdefault(fold(names[number][-1]), (names[number][-1], []))[1].append(tile)
    return ({"name": name, "tiles": own, "capacity": default_capacity(own)} for name, own in things.values())


def _ground(blocked: Mask, sectors: Mask, arenas: Mask, reachable: Mask, scenery: dict[str, Mask]) -> tuple[str, ...]:
    """Which tiles are blocked is for the matrix to say. The Tiled map, if it is there, tells a wall from a hedge."""
    nothing = np.zeros_like(blocked)
    walls, floors = scenery.get("wall", sectors & blocked), scenery.get("interior ground", sectors | arenas)
    indoors = floors | walls | (sectors & ~arenas & ndimage.binary_dilation(floors | walls))
    paths, woods = scenery.get("exterior ground", nothing), scenery.get("exterior decoration", nothing)
    rows, columns = np.indices(blocked.shape)
    scattered = (rows * 31 + columns * 17 + rows * columns) ** 2 % 23 < 7
    kinds = [
        (blocked & ~walls & (floors | scenery.get("interior furniture", nothing)), FIXTURE),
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


def _read_visuals(folder: Path, shape: tuple[int, ...], complain: Complain) -> dict[str, Mask]:
    files = sorted(folder.glob("*"), key=lambda file: fold(file.name))
    for suffix in (".json", ".tmj", ".tmx"):
        if maps := [file for file in files if file.suffix.lower() == suffix]:
            try:
                return read_scenery(read_document(maps[-1]), shape)
            except BadInput as error:
                complain(f"The map is drawn without {maps[-1].name}: {str(error).replace(str(maps[-1]), 'it')}.")
    return {}


def read_scenery(document: Map, shape: tuple[int, ...]) -> dict[str, Mask]:
    """Where each layer has a tile, by its name without any `L1` or `L2`. A map of another size is passed over."""
    if document.infinite or (document.height, document.width) != shape:
        return {}
    named = [(re.sub(r" l\d$", "", fold(chain[-1].name)), chain[-1]) for chain in leaf_layers(document.layers)]
    layers = [(name, layer) for name, layer in named if name in _SCENERY_LAYERS and not layer.chunks]
    if len(layers) > _MOST_SCENERY_LAYERS:
        raise BadInput(f"has over {_MOST_SCENERY_LAYERS} layers of walls, ground and furniture; merge some")
    scenery: dict[str, Mask] = {}
    for name, layer in layers:
        with located(f'layer "{layer.name}"'):
            for _, _, cells in unpack(layer, document):
                if cells.shape == shape:
                    scenery[name] = scenery.get(name, False) | (cells != 0)
    return scenery


def _place(name: str, rooms: list[dict[str, Any]]) -> dict[str, object]:
    """Visitors go to a place's first room, so a common room is put there.

    The original has no private rooms. Bedrooms and bathrooms become so, by their names.
    """
    lived_in = any(fold(thing["name"]) == "bed" for room in rooms for thing in room["things"])
    for room in rooms:
        room["private"] = lived_in and fold(room["name"]).endswith(("bedroom", "bathroom", "'s room"))
    return {"name": name, "rooms": sorted(rooms, key=lambda room: fold(room["name"]) != "common room")}


def _read_layer(file: Path, size: _Size) -> Numbers:
    """A layer's tile numbers, from CSV that has them on one line, as the original does, or a line for each row."""
    rows, wanted = read_rows(file), size.maze_width * size.maze_height
    if (found := sum(len(cells) for _, cells in rows)) != wanted:
        for line, cells in rows[:1]:
            for cell in cells:
                _number(cell, file, line)
        raise BadInput(
            f"{file}: has {found:,} tiles, and a map of {size.maze_width} by {size.maze_height} needs "
            f"{wanted:,}; export it again, or correct maze_meta_info.json"
        )
    for line, cells in rows:
        if 1 < len(rows) < wanted and len(cells) != size.maze_width:
            raise BadInput(
                f"{file}, line {line}: has {len(cells):,} tiles, and the map is {size.maze_width} wide; "
                "export it again, or correct maze_meta_info.json"
            )
    numbers = np.fromiter((_number(cell, file, line) for line, cells in rows for cell in cells), np.int64, wanted)
    return np.where(numbers == _EMPTY, _EMPTY, numbers & WITHOUT_FLIPS).reshape(size.maze_height, size.maze_width)


def _blocked(layer: Numbers, file: Path) -> Mask:
    """The original writes 0 for no tile. Tiled writes -1, and 0 for the first tile of a tileset."""
    if not (layer == _EMPTY).any():
        return layer > 0
    if (layer == 0).any() and (layer > 0).any():
        raise BadInput(f"{file}: has both -1 and 0, so 0 may be free or blocked; write -1 for free and 1 for blocked")
    return np.asarray(layer != _EMPTY)


def _list_of(kind: str, folder: Path) -> Path:
    return within(folder, "special_blocks", f"{kind}_blocks.csv")


def _read_names(kind: str, folder: Path, complain: Complain) -> Names:
    """The names of each tile number. A title or a header above the first is skipped."""
    file, names = _list_of(kind, folder), Names()
    for line, cells in read_rows(file):
        if not names and not any(each.isdigit() for each in cells[0][:1]):
            continue
        if len(cells) != _CELLS[kind] or not all(cells):
            raise BadInput(
                f"{file}, line {line}: should be a tile number and {_CELLS[kind] - 1} names, parted by commas; "
                "put a name that has a comma in quotes"
            )
        own = [one_line(cell) for cell in cells[1:]]
        if list(map(fold, names.setdefault(number := _number(cells[0], file, line), own))) != list(map(fold, own)):
            complain(f"{file.name}, line {line}: tile {cells[0]} has another name above, which gives way; renumber one")
            names[number] = own
    return names


def _number(cell: str, file: Path, line: int) -> int:
    if not (digits := re.fullmatch(r"(-?\d{1,10})(?:[.,]00?)?", cell)):
        raise BadInput(f'{file}, line {line}: "{one_line(cell):.40}" is not a tile number; write one, or 0 for none')
    return int(digits[1])
