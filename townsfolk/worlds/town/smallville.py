"""Reading a simulation folder of Generative Agents (Park et al. 2023) as a town scenario.

What the original tolerates is taken as well as it can be, and the scenario's `guesses` say so.
"""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, get_args

import numpy as np
from pydantic import BeforeValidator, Field, RootModel

from townsfolk.errors import BadInput, unknown
from townsfolk.files.validation import Settings, located, validate
from townsfolk.text.names import first_name
from townsfolk.text.words import fold, listed, terms
from townsfolk.worlds.town.histories import read_history
from townsfolk.worlds.town.maps.folders import Record, files_in, read_record, within
from townsfolk.worlds.town.maps.layout import Layout, Name, Site, Tile, is_bed
from townsfolk.worlds.town.maps.matrix import read_matrix
from townsfolk.worlds.town.maps.paths import regions
from townsfolk.worlds.town.settings import TickSeconds

_DAYS = 2


def _as_text(given: object) -> str:
    """The original puts any value into a prompt as it is."""
    return ", ".join(map(str, given)) if isinstance(given, list) else "" if given is None else str(given)


_Text = Annotated[str, BeforeValidator(_as_text)]


class _Choices(Settings):
    """The user's settings that say how to read the folder."""

    maze: _Text | None = None
    history: _Text | None = None


class _Meta(Record):
    curr_time: str
    sec_per_step: float
    maze_name: str = ""
    persona_names: list[Name] = Field(min_length=1)
    step: int = 0
    block_remaps: dict[str, dict[str, str]] | None = None
    """In some forks: new names for the map's sectors, arenas and objects."""


class _Scratch(Record):
    age: _Text = ""
    innate: _Text = ""
    learned: _Text = ""
    currently: _Text = ""
    lifestyle: _Text = ""
    daily_plan_req: _Text = ""
    living_area: _Text = ""


class _Position(Record):
    x: int
    y: int


class _Node(Record):
    node_count: int
    description: str


def read_simulation(folder: Path, settings: dict[str, Any]) -> dict[str, Any] | None:
    """This takes `maze` and `history` out of the user's `settings`. The others are set on the result."""
    meta_file = within(folder, "reverie", "meta.json")
    if not meta_file.is_file():
        return None
    meta, notes = read_record(_Meta, meta_file), list[str]()
    chosen = _Choices(**{key: settings.pop(key) for key in _Choices.model_fields if key in settings})
    names = meta.persona_names
    tiles = _read_starts(within(folder, "environment"), meta.step, names)
    assets = find_map(folder, meta.maze_name, notes, chosen.maze)
    layout = _renamed(read_matrix(within(assets, "matrix"), list(tiles.values()), notes.append), meta.block_remaps)
    mended = {tuple(re.findall(r"[^.\[\]]+", fold(key))): value for key, value in settings.items()}
    residents = []
    for at, name in enumerate(names):
        home, tile = mended.get(("residents", str(at), "home")), tiles.get(fold(name))
        resident = read_resident(memory_of(name, folder), name, layout, notes, tile, home)
        if tile and ("residents", str(at), "starts_at") not in mended:
            resident["starts_at"] = _free_tile(tile, name, layout, notes)
        residents.append(resident)
    if homeless := [at for at, each in enumerate(residents) if not each["home"] and ("residents",) not in mended]:
        raise BadInput(
            f"{folder}: no one place on the map fits the living_area of {listed([names[at] for at in homeless])}. Add "
            f"{' '.join(f'--set residents.{at}.home=PLACE' for at in homeless)}, "
            f"where PLACE is one of: {', '.join(place.name for place in layout.places)}"
        )
    if chosen.history is None and meta.step > 0 and any(each["memories"] for each in residents):
        remark = "It has been run before, so its personas have their memories; --set history=FILE adds a history."
    else:
        history, remark = read_history(chosen.history, folder, assets, names, notes)
        for each in residents:
            each["memories"] = list(dict.fromkeys([*history.get(each["name"], []), *each["memories"]]))
    tick = min(get_args(TickSeconds), key=lambda each: abs(each - meta.sec_per_step))
    if tick != meta.sec_per_step and "tick_seconds" not in settings:
        notes.append(f"A step of {meta.sec_per_step:g} seconds is not possible here, so a tick is {tick}.")
    return {
        "world": "town",
        "description": f"The Generative Agents simulation {folder.resolve().name}.",
        "start": meta.curr_time,
        "days": _DAYS,
        "tick_seconds": tick,
        "map": layout,
        "residents": residents,
        "remarks": [remark],
        "guesses": list(dict.fromkeys(notes)),
    }


def find_map(folder: Path, name: str, notes: list[str], chosen: str | None = None) -> Path:
    """The folder that holds the map's `matrix`. The original takes `maze_name` for a label, and so may it be here."""
    if chosen and within(Path(chosen), "matrix").is_dir():
        return Path(chosen)
    above = folder.resolve().parents[:4]
    roots = [*above, *(within(each, "environment", "frontend_server") for each in above)]
    places = (within(root, static, "assets") for root in roots for static in ("static_dirs", "static"))
    assets = next((each for each in places if each.is_dir()), folder)
    maps = {fold(each.name): each for each in files_in(assets) if within(each, "matrix").is_dir()}
    if found := maps.get(fold(chosen or name)):
        return found
    if not maps:
        raise BadInput(
            f"{folder}: its map should be in static_dirs/assets, two folders up; keep the folder where it is in its "
            "clone, or name the folder that holds the map's matrix with --set maze=FOLDER"
        )
    if chosen or len(maps) > 1:
        choices = [each.name for each in maps.values()]
        raise BadInput(
            f"{assets}: name the map with --set maze=NAME, since there is {unknown('map', chosen or name, choices)}"
        )
    (only,) = maps.values()
    notes.append(f'There is no map "{name:.60}", so the map is the only one, {only.name}.')
    return only


def _renamed(layout: Layout, remaps: dict[str, dict[str, str]] | None) -> Layout:
    if not remaps:
        return layout
    table = layout.model_dump()
    rooms = [room for place in table["places"] for room in place["rooms"]]
    things = [thing for room in rooms for thing in room["things"]]
    for kind, parts in (("sector", table["places"]), ("arena", rooms), ("game_object", things)):
        for part in parts:
            part["name"] = remaps.get(kind, {}).get(part["name"], part["name"])
    return validate(Layout, table, "block_remaps")


def _read_starts(folder: Path, step: int, names: list[str]) -> dict[str, Tile]:
    """From the last file up to that step. One who has left the cast may be in it, unless that looks misspelt."""
    files = {int(each.stem): each for each in files_in(folder, ".json") if each.stem.isdecimal()}
    if (last := max((each for each in files if each <= step), default=None)) is None:
        return {}
    starts = read_record(RootModel[dict[str, _Position]], files[last]).root
    tiles = {fold(name): (position.x, position.y) for name, position in starts.items()}
    unplaced = [name for name in names if fold(name) not in tiles]
    for name in starts:
        if fold(name) not in map(fold, names) and difflib.get_close_matches(name, unplaced, 1, 0.8):
            raise BadInput(f"{files[last]}: {unknown('persona', name, unplaced)}")
    return tiles


def _free_tile(tile: Tile, name: str, layout: Layout, notes: list[str]) -> Tile:
    """The nearest tile from which the rooms can be reached."""
    region = regions(layout.ground)
    free = np.argwhere(region[layout.places[0].main_room.tiles[0][::-1]] == region.T)
    x, y = free[np.abs(free - np.array(tile, dtype=float)).sum(axis=1).argmin()].tolist()
    if (x, y) != tile:
        notes.append(f"{name} starts on the nearest free tile, {[x, y]}, since no way leads from {list(tile)}.")
    return x, y


def memory_of(name: str, folder: Path) -> Path:
    return within(folder, "personas", name, "bootstrap_memory")


def read_resident(
    folder: Path, name: str, layout: Layout, notes: list[str], start: Tile | None, address: object = None
) -> dict[str, Any]:
    """A persona as a resident, who lives at `address` if that is given. The home is empty where none fits."""
    scratch = read_record(_Scratch, within(folder, "scratch.json"))
    with located(f"the home of {name}"):
        home = layout.find(str(address)) if address else _home(scratch.living_area, name, start, layout, notes)
    first = fold(first_name(name))
    rooms = (Site(home.place, room) for room in home.place.rooms if room.private) if home else ()
    routine = [text for text in (scratch.lifestyle, scratch.daily_plan_req) if text]
    age = re.fullmatch(r"(\d{1,4})(?:\.\d+)?\D*", scratch.age)
    if scratch.age and not age:
        notes.append(f'{name} is given no age, since "{scratch.age:.40}" is no number.')
    known = within(folder, "spatial_memory.json")
    return {
        "name": name,
        "home": home.address if home else "",
        "age": int(age[1]) if age else None,
        "traits": scratch.innate,
        "about": scratch.learned,
        "currently": scratch.currently,
        "routine": " ".join(text if text.endswith((".", "!", "。")) else f"{text}." for text in routine),
        "memories": _read_nodes(within(folder, "associative_memory", "nodes.json")),
        "knows": list(_read_known(known, layout)) if known.is_file() else None,
        "keys": [each.address for each in rooms if each.room and first in re.split("[ ']", fold(each.room.name))],
    }


def _home(living_area: str, name: str, start: Tile | None, layout: Layout, notes: list[str]) -> Site | None:
    """The place of `world:place:room`, or else the only one that fits.

    A place fits by a name like it, by such a room, by a room with the persona's name, or by lying under `start`.
    """
    _, place_name, room_name, *_ = [*map(fold, living_area.split(":")), "", ""]
    rooms = [(place, room) for place in layout.places for room in place.rooms]
    lived_in = [place for place in layout.places if any(is_bed(t.name) for room in place.rooms for t in room.things)]
    choices = (
        [place for place in layout.places if fold(place.name) == place_name],
        [place for place in layout.places if _alike(place_name, place.name)],
        [place for place in lived_in if terms(place.name)[:1] == terms(place_name)[:1] != ()],
        [place for place, room in rooms if fold(room.name) == room_name],
        [place for place, room in rooms if fold(name) in fold(room.name)],
        [place for place, room in rooms if start in room.tiles and place in lived_in],
    )
    if not (place := next((fitting[0] for fitting in choices if len({each.name for each in fitting}) == 1), None)):
        return None
    exact = [room for room in place.rooms if fold(room.name) == room_name]
    fitting = exact or [room for room in place.rooms if _alike(room_name, room.name)]
    fitting = fitting or [room for room in place.rooms if fold(name) in fold(room.name)]
    home = Site(place, fitting[0] if len(fitting) == 1 else None)
    if fold(place.name) != place_name or (room_name and not exact):
        notes.append(f'{name} lives at "{home.address}", since "{living_area:.100}" is not on the map.')
    return home


def _alike(typed: str, name: str) -> bool:
    return difflib.SequenceMatcher(None, typed, fold(name)).ratio() >= 0.9


def _read_known(file: Path, layout: Layout) -> Iterator[str]:
    """The original lets a persona know of rooms that its map lacks. Those are passed over."""
    worlds = read_record(RootModel[dict[str, dict[str, dict[str, Any]]]], file).root
    on_map = {fold(Site(place, room).address) for place in layout.places for room in place.rooms}
    for places in worlds.values():
        for place, rooms in places.items():
            yield from (each for room in rooms if fold(each := f"{place.strip()}: {room.strip()}") in on_map)


def _read_nodes(file: Path) -> list[str]:
    """What a simulation that has been run before remembers, oldest first."""
    nodes = read_record(RootModel[dict[str, _Node]], file).root if file.is_file() else {}
    texts = (node.description.strip() for node in sorted(nodes.values(), key=lambda node: node.node_count))
    return list(dict.fromkeys(text[:2000] for text in texts if text and not is_idle(text)))


def is_idle(memory: str) -> bool:
    return fold(memory).split()[-1:] == ["idle"]
