"""Reading a map that is drawn as text: a picture, a legend of things, and the places by their rooms' numbers."""

import re
from collections import defaultdict
from pathlib import Path

from pydantic import Field, model_validator

from townsfolk.errors import BadInput
from townsfolk.files.io import read_text, read_toml
from townsfolk.files.validation import Settings, located, validate
from townsfolk.text.words import fold
from townsfolk.worlds.town.maps.layout import (
    FLOOR,
    GROUND,
    LAWN,
    Layout,
    Name,
    Place,
    Room,
    Thing,
    Tile,
    default_capacity,
)
from townsfolk.worlds.town.maps.limits import check_rooms, check_size
from townsfolk.worlds.town.maps.reach import check_reachable


class _Legend(Settings):
    name: Name
    capacity: int | None = Field(default=None, ge=1)
    state: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _name_alone_will_do(cls, given: object) -> object:
        return {"name": given} if isinstance(given, str) else given


class _Room(Settings):
    number: int = Field(ge=0)
    name: Name
    private: bool = False
    capacity: int | None = Field(default=None, ge=1)


class _Place(Settings):
    name: Name
    rooms: tuple[_Room, ...] = Field(min_length=1)
    public: bool = False


class _MapFile(Settings):
    picture: str = Field(min_length=1)
    things: dict[str, _Legend] = Field(default_factory=dict)
    places: tuple[_Place, ...] = Field(min_length=1)


def read_map(path: Path) -> Layout:
    file = validate(_MapFile, read_toml(path), path)
    picture = _Picture(file, path)
    places: dict[str, Place] = {}
    for at, place in enumerate(file.places):
        rooms: dict[str, Room] = {}
        for nth, room in enumerate(place.rooms):
            with located(path, f"places[{at}].rooms[{nth}]"):
                if fold(room.name) in rooms:
                    raise BadInput(f'{place.name} has two rooms called "{room.name}"; rename one')
                rooms[fold(room.name)] = picture.claim(room)
        if fold(place.name) in places:
            raise BadInput(f'{path}, places[{at}].name: two places are called "{place.name}"; rename one')
        places[fold(place.name)] = Place(name=place.name, rooms=tuple(rooms.values()), public=place.public)
    layout = Layout(ground=picture.ground(), places=tuple(places.values()))
    check_reachable(
        layout,
        lambda at, nth, address: (
            f'{path}, places[{at}].rooms[{nth}]: "{address}" ({picture.where_is(file.places[at].rooms[nth].number)}) '
            "cannot be reached; draw a door (+) in its wall"
        ),
    )
    return layout


def _lines(picture: str) -> list[str]:
    """The picture's lines without trailing spaces, which would count as grass."""
    picture = picture.replace("\xa0", " ").rstrip()
    check_size(1, picture.count("\n") + 1)
    lines = [line.rstrip() for line in picture.split("\n")]
    check_size(max(map(len, lines)), len(lines))
    check_rooms(picture.count(FLOOR) + picture.count(LAWN))
    return lines


class _Picture:
    """A room is the patch of floor, lawn and things around its number, up to walls, doors and other ground."""

    def __init__(self, file: _MapFile, path: Path) -> None:
        self.path = path
        self._legend = file.things
        with located(path, "picture"):
            lines = _lines(file.picture)
        width = max(map(len, lines))
        self._rows = [list(line.ljust(width)) for line in lines]
        self._first_line = read_text(path).partition(file.picture)[0].count("\n") + 1
        self._numbers: dict[int, Tile] = {}
        self._claimed: dict[Tile, int] = {}
        for key in self._legend:
            if len(key) != 1 or key in GROUND or key.isdigit() or key.isspace():
                raise BadInput(f'{path}, things: "{key}" cannot stand for a thing; use a single letter')
        for y, line in enumerate(lines):
            for x, mark in enumerate(line):
                if not (mark in GROUND or mark in self._legend or mark in "0123456789"):
                    raise BadInput(f"{path}, {self.where((x, y))}: {mark!r} means nothing; add it under [things]")
            for number in re.finditer(r"[0-9]{1,9}", line):
                if self._numbers.setdefault(int(number[0]), (number.start(), y)) != (number.start(), y):
                    raise BadInput(
                        f"{path}, {self.where((number.start(), y))}: {number[0]} is drawn twice; renumber one"
                    )

    def where(self, tile: Tile) -> str:
        return f"line {self._first_line + tile[1]}, column {tile[0] + 1}"

    def where_is(self, number: int) -> str:
        return self.where(self._numbers[number])

    def claim(self, room: _Room) -> Room:
        if room.number not in self._numbers:
            raise BadInput(f"the picture has no number {room.number}; write it on the room's floor")
        if (other := self._claimed.get(self._numbers[room.number])) is not None:
            mend = "give each room its own number" if other == room.number else "put a wall or a door between them"
            raise BadInput(f"room {room.number} ({self.where_is(room.number)}) is part of room {other}; {mend}")
        tiles = sorted(self._patch(self._numbers[room.number], room.number))
        floor = LAWN if any(self._rows[y][x] == LAWN for x, y in tiles) else FLOOR
        spots: defaultdict[str, list[Tile]] = defaultdict(list)
        legends: dict[str, _Legend] = {}
        for x, y in tiles:
            if legend := self._legend.get(self._rows[y][x]):
                first = legends.setdefault(fold(legend.name), legend)
                if (first.capacity, first.state) != (legend.capacity, legend.state):
                    raise BadInput(
                        f'{self.where((x, y))}: two letters make one "{legend.name}", but differ in capacity or '
                        "state; make them agree, or rename one"
                    )
                spots[first.name].append((x, y))
            self._rows[y][x] = floor
        things = tuple(
            Thing(
                name=name,
                tiles=tuple(spots[name]),
                capacity=each.capacity or default_capacity(spots[name]),
                state=each.state,
            )
            for name, each in sorted((each.name, each) for each in legends.values())
        )
        capacity = room.capacity or len(tiles)
        return Room(name=room.name, tiles=tuple(tiles), capacity=capacity, private=room.private, things=things)

    def ground(self) -> tuple[str, ...]:
        for y, row in enumerate(self._rows):
            for x, mark in enumerate(row):
                if mark not in GROUND:
                    mend = "list that room under [[places]]" if mark.isdigit() else "move it, or number its room"
                    raise BadInput(f"{self.path}, {self.where((x, y))}: {mark!r} is in no room of any place; {mend}")
        return tuple("".join(row) for row in self._rows)

    def _patch(self, start: Tile, number: int) -> list[Tile]:
        patch = [start]
        self._claimed[start] = number
        for x, y in patch:
            check_rooms(len(self._claimed))
            for tile in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                inside = 0 <= tile[1] < len(self._rows) and 0 <= tile[0] < len(self._rows[0])
                if inside and tile not in self._claimed:
                    mark = self._rows[tile[1]][tile[0]]
                    if mark in (FLOOR, LAWN) or mark not in GROUND:
                        self._claimed[tile] = number
                        patch.append(tile)
        return patch
