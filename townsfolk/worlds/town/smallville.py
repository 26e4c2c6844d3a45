"""Reading a simulation folder of Generative Agents (Park et al. 2023) as a town scenario."""

import difflib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, RootModel

from townsfolk.errors import BadInput, unknown
from townsfolk.text.files import read_json, read_table
from townsfolk.text.names import Roster, first_name
from townsfolk.text.times import day_in, times_in
from townsfolk.text.validation import located, validate
from townsfolk.text.words import fold
from townsfolk.worlds.town.maps.layout import Layout, Site, Tile
from townsfolk.worlds.town.maps.matrix import read_matrix

_DAYS = 2


class _Meta(BaseModel):
    curr_time: str
    sec_per_step: int
    maze_name: str
    persona_names: list[str] = Field(min_length=1)
    step: int = 0


class _Scratch(BaseModel):
    age: int | None = None
    innate: str | None = None
    learned: str | None = None
    currently: str | None = None
    lifestyle: str | None = None
    daily_plan_req: str | None = None
    living_area: str


class _Position(BaseModel):
    x: int
    y: int


class _Node(BaseModel):
    node_count: int
    description: str


def read_simulation(folder: Path) -> dict[str, Any] | None:
    meta_file = folder / "reverie" / "meta.json"
    if not meta_file.is_file():
        return None
    meta = validate(_Meta, read_json(meta_file), meta_file)
    names = [name.strip() for name in meta.persona_names]
    start_file = folder / "environment" / f"{meta.step}.json"
    starts = validate(RootModel[dict[str, _Position]], read_json(start_file), start_file).root
    tiles = {fold(name): (position.x, position.y) for name, position in starts.items()}
    layout = read_layout(folder, meta.maze_name, list(tiles.values()))
    history = _read_history(_assets(folder, meta.maze_name), names)
    residents = [read_resident(folder / "personas" / name / "bootstrap_memory", name, layout) for name in names]
    for resident in residents:
        resident["memories"] = list(dict.fromkeys([*history.get(resident["name"], []), *resident["memories"]]))
        resident["starts_at"] = tiles.get(fold(resident["name"]))
    return {
        "world": "town",
        "description": f"The Generative Agents simulation {folder.resolve().name}.",
        "start": read_time(meta.curr_time, meta_file),
        "days": _DAYS,
        "tick_seconds": meta.sec_per_step,
        "map": layout,
        "residents": residents,
    }


def read_layout(folder: Path, name: str, starts: list[Tile]) -> Layout:
    if not (assets := _assets(folder, name)).is_dir():
        raise BadInput(f"{folder}: its map should be in {assets}; keep the folder where it is in its clone")
    return _with_private_rooms(read_matrix(assets / "matrix", starts))


def _assets(folder: Path, name: str) -> Path:
    return folder.resolve().parent.parent / "static_dirs" / "assets" / name


def read_time(text: str, file: Path) -> datetime:
    day, times = day_in(text, datetime(2023, 1, 1).date()), times_in(text)
    if day is None or not times:
        raise BadInput(f'{file}: "{text}" is not a time such as "February 13, 2023, 00:00:00"')
    return datetime(day.year, day.month, day.day, *divmod(times[0].minutes % (24 * 60), 60))


def _with_private_rooms(layout: Layout) -> Layout:
    """The original has no private rooms. Bedrooms and bathrooms become so, by their names."""
    data = layout.model_dump()
    for place in data["places"]:
        lived_in = any(thing["name"] == "bed" for room in place["rooms"] for thing in room["things"])
        for room in place["rooms"]:
            room["private"] = lived_in and fold(room["name"]).endswith(("bedroom", "bathroom", "'s room"))
    return Layout.model_validate(data)


def read_resident(folder: Path, name: str, layout: Layout) -> dict[str, Any]:
    scratch_file = folder / "scratch.json"
    scratch = validate(_Scratch, read_json(scratch_file), scratch_file)
    with located(scratch_file, "living_area"):
        home = layout.find(scratch.living_area.partition(":")[2])
    own = [
        room for room in home.place.rooms if room.private and first_name(name) in room.name.replace("'", " ").split()
    ]
    routine = [text.strip() for text in (scratch.lifestyle, scratch.daily_plan_req) if text and text.strip()]
    return {
        "name": name,
        "home": home.address,
        "age": scratch.age,
        "traits": scratch.innate or "",
        "about": scratch.learned or "",
        "currently": scratch.currently or "",
        "routine": " ".join(text if text.endswith((".", "!")) else f"{text}." for text in routine),
        "memories": _read_nodes(folder / "associative_memory" / "nodes.json"),
        "knows": list(_read_known(folder / "spatial_memory.json", layout)),
        "keys": [Site(home.place, room).address for room in own],
    }


def _read_known(file: Path, layout: Layout) -> Iterator[str]:
    """The original lets a persona know of rooms that its map lacks. Those are passed over."""
    worlds = validate(RootModel[dict[str, dict[str, dict[str, Any]]]], read_json(file), file).root
    on_map = {fold(Site(place, room).address) for place in layout.places for room in place.rooms}
    for places in worlds.values():
        for place, rooms in places.items():
            yield from (each for room in rooms if fold(each := f"{place.strip()}: {room.strip()}") in on_map)


def _read_nodes(file: Path) -> list[str]:
    """What a simulation that has been run before remembers, oldest first."""
    nodes = validate(RootModel[dict[str, _Node]], read_json(file), file).root if file.is_file() else {}
    texts = (node.description.strip() for node in sorted(nodes.values(), key=lambda node: node.node_count))
    return [text[:2000] for text in texts if text and not text.endswith("idle")]


def _read_history(assets: Path, names: list[str]) -> dict[str, list[str]]:
    """From the history file for a cast of this size, or else the one whose names fit the cast best."""
    files = sorted(assets.glob("agent_history_init*.csv"))
    tables = {file: read_table(file, ["Name", "Whisper"]) for file in files if file.stem.endswith(f"_n{len(names)}")}
    own_file = bool(tables)
    tables = tables or {file: read_table(file, ["Name", "Whisper"]) for file in files}
    if not tables:
        return {}
    cast = {fold(name): name for name in names}
    file = min(tables, key=lambda file: len(cast.keys() ^ {fold(cells[0]) for _, cells in tables[file]}))
    roster = Roster(names)
    history: dict[str, list[str]] = {}
    for line, (typed, whisper) in tables[file]:
        if near := difflib.get_close_matches(fold(typed), cast, n=1, cutoff=0.88):
            statements = [_respelt(each.strip(), roster) for each in whisper.split(";") if each.strip()]
            history.setdefault(cast[near[0]], []).extend(statements)
        elif own_file and whisper:
            raise BadInput(f"{file}, line {line}: {unknown('persona', typed, names)}")
    return history


def _respelt(statement: str, roster: Roster) -> str:
    """With each misspelt full name put right, so that it is found again."""
    for mention in reversed(roster.mentions(statement)):
        written = statement[mention.start : mention.end].removesuffix("'s").removesuffix("’s")
        if " " in written:
            statement = statement[: mention.start] + mention.name + statement[mention.start + len(written) :]
    return statement
