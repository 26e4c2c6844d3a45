"""A map as plain data: the ground, and a tree of places, rooms and things."""

import unicodedata
from collections.abc import Sequence, Sized
from functools import cached_property
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import AfterValidator, Field, model_validator

from townsfolk.errors import BadInput, unknown
from townsfolk.files.validation import Settings
from townsfolk.text.words import fold, one_line
from townsfolk.worlds.town.maps.limits import check_rooms, check_size

Tile = tuple[int, int]
"""x to the right and y downwards, both from 0."""

GRASS, PATH, FLOOR, LAWN, DOOR = " ", ":", ".", ",", "+"
WALL, WATER, TREE, HEDGE, FIXTURE = "#", "~", "^", "=", "%"
WALKABLE = GRASS + PATH + FLOOR + LAWN + DOOR
GROUND = WALKABLE + WALL + WATER + TREE + HEDGE + FIXTURE


def _check_name(name: str) -> str:
    if ":" in name or not one_line(name):
        raise ValueError("should be a name, with no colon in it")
    return unicodedata.normalize("NFC", one_line(name))


Name = Annotated[str, Field(max_length=100), AfterValidator(_check_name)]


def is_bed(name: str) -> bool:
    return "bed" in fold(name).split()


def default_capacity(tiles: Sized) -> int | None:
    """A thing that covers one tile is for one person. People gather round a larger one."""
    return 1 if len(tiles) == 1 else None


class Thing(Settings):
    name: Name
    tiles: tuple[Tile, ...] = Field(min_length=1)
    capacity: int | None = Field(default=None, ge=1)
    """How many can use it at once. None is no limit."""
    state: str | None = None


class Room(Settings):
    name: Name
    tiles: tuple[Tile, ...] = Field(min_length=1)
    capacity: int = Field(ge=1)
    private: bool = False
    things: tuple[Thing, ...] = ()


class Place(Settings):
    name: Name
    rooms: tuple[Room, ...] = Field(min_length=1)
    public: bool = False
    """Open to all even if someone lives here. A place where nobody lives always is."""

    @property
    def main_room(self) -> Room:
        return next((room for room in self.rooms if not room.private), self.rooms[0])


class Site(NamedTuple):
    """What an address names: `Bakery`, `Bakery: kitchen` or `Bakery: kitchen: oven`."""

    place: Place
    room: Room | None = None
    thing: Thing | None = None

    @property
    def address(self) -> str:
        return ": ".join(part.name for part in self if part)


class Layout(Settings):
    ground: tuple[str, ...] = Field(min_length=1)
    places: tuple[Place, ...] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _is_not_too_large(cls, given: object) -> object:
        try:
            check_extent(given)
        except BadInput as error:
            raise ValueError(str(error)) from None
        return given

    def check(self) -> None:
        """Refuse ragged ground, repeated names and misplaced tiles. Only a map given as a table needs this."""
        for y, row in enumerate(self.ground):
            if len(row) != len(self.ground[0]) or not row:
                raise BadInput(f"ground[{y}]: has {len(row)} tiles; make all rows equally long, and none empty")
            if strange := set(row) - set(GROUND):
                raise BadInput(f"ground[{y}]: {min(strange)!r} is no kind of ground; use one of {GROUND!r}")
        _check_distinct("places", self.places)
        taken: set[Tile] = set()
        for at, place in enumerate(self.places):
            _check_distinct(f"places[{at}].rooms", place.rooms)
            for nth, room in enumerate(place.rooms):
                key, own = f"places[{at}].rooms[{nth}]", set(room.tiles)
                _check_distinct(f"{key}.things", room.things)
                for tile in room.tiles:
                    if tile in taken or not self.walkable(tile):
                        cause = "is listed twice" if tile in taken else "is blocked, or off the map"
                        raise BadInput(f"{key}.tiles: {list(tile)} {cause}; leave it out")
                    taken.add(tile)
                for thing in room.things:
                    if not own.issuperset(thing.tiles):
                        raise BadInput(f'{key}.things: "{thing.name}" is not within the room; move it')

    def find(self, address: str) -> Site:
        """The site that a user means, whatever the letter case and spacing."""
        names = [name.strip() for name in address.split(":", 2)]
        place = self._places.get(fold(names[0])) or _named("place", names[0], self.places)
        room = _named(f"room at {place.name} called", names[1], place.rooms) if names[1:] else None
        thing = _named(f"thing in the {room.name} called", names[2], room.things) if room and names[2:] else None
        return Site(place, room, thing)

    @cached_property
    def _places(self) -> dict[str, Place]:
        return {fold(place.name): place for place in reversed(self.places)}

    def walkable(self, tile: Tile) -> bool:
        x, y = tile
        return 0 <= y < len(self.ground) and 0 <= x < len(self.ground[y]) and self.ground[y][x] in WALKABLE


N = TypeVar("N", Place, Room, Thing)


def check_extent(table: object) -> None:
    """Refuse a map that is too large, before it is validated."""
    rows = [row for row in _listed(table, "ground") if isinstance(row, str)]
    check_size(max(map(len, rows), default=0), len(rows))
    rooms = (room for place in _listed(table, "places") for room in _listed(place, "rooms"))
    check_rooms(sum(len(_listed(room, "tiles")) for room in rooms))


def _listed(table: object, key: str) -> Sequence[Any]:
    value = table.get(key) if isinstance(table, dict) else None
    return value if isinstance(value, list | tuple) else ()


def _check_distinct(key: str, among: tuple[N, ...]) -> None:
    seen: dict[str, int] = {}
    for at, each in enumerate(among):
        if seen.setdefault(fold(each.name), at) != at:
            raise BadInput(f'{key}[{at}].name: another is called "{each.name}" too; rename one')


def _named(what: str, name: str, among: tuple[N, ...]) -> N:
    for each in among:
        if fold(each.name) == fold(name):
            return each
    raise BadInput(unknown(what, name, [each.name for each in among]))
