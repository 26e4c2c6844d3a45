"""The tree of places, rooms and things in a Tiled map, from which lies within which."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from townsfolk.errors import BadInput
from townsfolk.files.validation import validate
from townsfolk.text.words import fold
from townsfolk.worlds.town.maps.layout import Layout, Place, Room, Thing, Tile, default_capacity
from townsfolk.worlds.town.maps.limits import WorkBudget, check_rooms
from townsfolk.worlds.town.maps.paths import regions
from townsfolk.worlds.town.maps.reach import check_reachable
from townsfolk.worlds.town.maps.tiled.areas import Area
from townsfolk.worlds.town.maps.tiled.convention import PLACE, ROOM, THING, SiteSettings
from townsfolk.worlds.town.maps.tiled.ground import GroundGrid
from townsfolk.worlds.town.maps.tiled.shapes import Patch, extent

Owners = NDArray[np.int32]
"""By row and column, the number of the site that has the tile; -1 for none."""

_SOLE_ROOM = {True: "main room", False: "grounds"}
"""The name of a place's only room, by whether it is indoors."""
_SITE_WORK, _THING_WORK = 10, 100
"""What the work budget is charged for each tile of the box around a site, and for each tile of a thing."""


@dataclass(slots=True)
class _Site:
    name: str
    settings: SiteSettings
    patch: Patch
    source: str
    parts: list[int] = field(default_factory=list)
    """The numbers of a place's rooms, or of a room's things."""


def lay_out(areas: list[Area], ground: GroundGrid, budget: WorkBudget) -> Layout:
    def of(role: str) -> list[Area]:
        return [area for area in areas if area.tag.role == role]

    places = list(_joined(of(PLACE), PLACE, budget))
    if not places:
        raise BadInput('has no places; add an object layer called "places", with a named rectangle over each')
    for area in of(THING):
        budget.spend(_THING_WORK * area.patch.size)
        ground.furnish(area.patch)
    in_place = _owners(places, ground)
    rooms = _nest(of(ROOM), ROOM, places, in_place, budget)
    for number, place in enumerate(places):
        if not place.parts:
            place.parts.append(len(rooms))
            rooms.append(_Site("", place.settings, _own(place, number, in_place), place.source))
        elif place.settings.capacity:
            raise BadInput(f"{place.source}: has rooms, so its capacity would not count; give it to them")
    in_room = _owners(rooms, ground)
    check_rooms(int(np.count_nonzero((in_room >= 0) & ground.free)))
    things = _nest(of(THING), THING, rooms, in_room, budget)
    _finish_ground(ground, places, rooms, in_room)
    rows = ground.rows()
    region = regions(rows) * ground.free
    built = []
    for place in places:
        own = [_room(rooms[at], _own(rooms[at], at, in_room), place, things, region) for at in place.parts]
        built.append(validate(Place, {"name": place.name, "rooms": own, "public": place.settings.public}, place.source))
    layout = Layout(ground=rows, places=tuple(built))
    check_reachable(
        layout,
        lambda at, nth, address: (
            f'{rooms[places[at].parts[nth]].source}: "{address}" cannot be reached; erase a tile of its wall'
        ),
    )
    return layout


def _joined(areas: Iterable[Area], role: str, budget: WorkBudget) -> Iterator[_Site]:
    """Areas of one name are one site. Shapes of a place or a room must touch, or they may be meant as two."""
    by_name: dict[str, list[Area]] = {}
    for area in areas:
        by_name.setdefault(fold(area.tag.name), []).append(area)
    for own in by_name.values():
        patch, given = _union([area.patch for area in own], budget), dict[str, object]()
        if role != THING and own[1:] and not own[0].painted and ndimage.label(patch.mask)[1] > 1:
            raise BadInput(f"{own[1].source}: has the name of another {role} ({own[0].source}); rename one")
        for area in own:
            for name, value in area.tag.settings.model_dump(exclude_defaults=True).items():
                if given.setdefault(name, value) != value:
                    raise BadInput(
                        f"{area.source}: is one {role} with {own[0].source}, but has another {name}; "
                        "make them agree, or rename one"
                    )
        yield _Site(own[0].tag.name, SiteSettings.model_validate(given), patch, own[0].source)


def _union(patches: list[Patch], budget: WorkBudget) -> Patch:
    rows, columns = (
        slice(min(each.box[axis].start for each in patches), max(each.box[axis].stop for each in patches))
        for axis in (0, 1)
    )
    budget.spend(_SITE_WORK * extent((rows, columns)))
    mask = np.zeros((rows.stop - rows.start, columns.stop - columns.start), bool)
    for each in patches:
        (left, top), (height, width) = each.corner, each.mask.shape
        mask[top - rows.start :, left - columns.start :][:height, :width] |= each.mask
    return Patch((rows, columns), mask)


def _owners(sites: list[_Site], ground: GroundGrid) -> Owners:
    """Which site has each tile. Where two overlap, as a kiosk does a park, it is the smaller."""
    owners = np.full(ground.free.shape, -1, np.int32)
    for number, site in sorted(enumerate(sites), key=lambda each: -each[1].patch.size):
        owners[site.patch.box][site.patch.mask] = number
    return owners


def _own(site: _Site, number: int, owners: Owners) -> Patch:
    return Patch(site.patch.box, owners[site.patch.box] == number)


def _nest(areas: list[Area], role: str, parents: list[_Site], owners: Owners, budget: WorkBudget) -> list[_Site]:
    """Make sites of the areas, and add each to the parent that has most of its tiles."""
    parent_role = PLACE if role == ROOM else ROOM
    by_parent: dict[int, list[Area]] = {}
    for area in areas:
        under = owners[area.patch.box][area.patch.mask]
        numbers, counts = np.unique(under[under >= 0], return_counts=True)
        if not numbers.size:
            raise BadInput(f"{area.source}: is a {role} in no {parent_role}; move it into one, or draw one around it")
        by_parent.setdefault(int(numbers[counts.argmax()]), []).append(area)
    sites: list[_Site] = []
    for number, own in by_parent.items():
        for site in _joined(own, role, budget):
            parents[number].parts.append(len(sites))
            sites.append(site)
    return sites


def _finish_ground(ground: GroundGrid, places: list[_Site], rooms: list[_Site], in_room: Owners) -> None:
    """Add doors and floors, for a map that only says where the walls are."""
    for number, room in enumerate(rooms):
        own = _own(room, number, in_room)
        if not room.name:
            ground.find_doors(own, own.mask & ~ndimage.binary_erosion(own.mask))
        free = own.mask & ground.free[own.box]
        indoors = bool(2 * np.count_nonzero(ground.walled(own) & free) > np.count_nonzero(free))
        ground.cover(own, indoors=indoors)
        room.name = room.name or _SOLE_ROOM[indoors]
    for place in places:
        box, roomed = place.patch.box, in_room[place.patch.box] >= 0
        ground.find_doors(place.patch, ~roomed & ndimage.binary_dilation(roomed))
        ground.cover(Patch(box, place.patch.mask & ~roomed & ground.walled(place.patch)), indoors=True)


def _room(room: _Site, own: Patch, place: _Site, things: list[_Site], region: NDArray[np.intp]) -> Room:
    """A site as a room, without any corner that is cut off from most of it."""
    parts, counts = np.unique(region[own.box][own.mask & (region[own.box] > 0)], return_counts=True)
    if not parts.size:
        raise BadInput(f"{room.source}: has no free tile of its own; clear one, or move what covers it")
    tiles = _tiles(Patch(own.box, own.mask & (region[own.box] == parts[counts.argmax()])))
    free = set(tiles)
    data = {
        "name": room.name,
        "tiles": tiles,
        "capacity": room.settings.capacity or len(tiles),
        "private": bool(place.settings.private if room.settings.private is None else room.settings.private),
        "things": sorted((_thing(things[at], free) for at in room.parts), key=lambda thing: thing.name),
    }
    return validate(Room, data, room.source)


def _thing(thing: _Site, free: set[Tile]) -> Thing:
    """A site as a thing. If it blocks the way, it is used from the tile in front, or else one beside or behind."""
    covered = _tiles(thing.patch)
    beside = (
        [tile]
        for dx, dy in ((0, 1), (1, 0), (-1, 0), (0, -1))
        for x, y in covered
        if (tile := (x + dx, y + dy)) in free
    )
    if not (tiles := [tile for tile in covered if tile in free] or next(beside, [])):
        raise BadInput(f"{thing.source}: cannot be reached; clear a tile of its room beside it")
    capacity = thing.settings.capacity or default_capacity(covered)
    data = {"name": thing.name, "tiles": tiles, "capacity": capacity, "state": thing.settings.state}
    return validate(Thing, data, thing.source)


def _tiles(patch: Patch) -> list[Tile]:
    check_rooms(patch.size)
    rows, columns = patch.where()
    return sorted(zip(columns.tolist(), rows.tolist(), strict=True))
