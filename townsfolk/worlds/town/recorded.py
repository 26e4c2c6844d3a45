"""Reading a `compressed_storage` recording of Generative Agents (Park et al. 2023), so that it can be watched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from pydantic import Field, NaiveDatetime, RootModel

from townsfolk.errors import BadInput, unknown
from townsfolk.sim.clock import Clock
from townsfolk.sim.events import Event
from townsfolk.sim.records import Memory
from townsfolk.sim.values import Line
from townsfolk.text.times import date_and_time
from townsfolk.text.words import fold, one_line
from townsfolk.worlds.recording import Recording
from townsfolk.worlds.town import events
from townsfolk.worlds.town.maps.compass import COMPASS, to_compass
from townsfolk.worlds.town.maps.folders import Record, read_record, within
from townsfolk.worlds.town.maps.layout import Layout, Name, Tile
from townsfolk.worlds.town.maps.matrix import read_matrix
from townsfolk.worlds.town.smallville import find_map, is_idle, memory_of, read_resident

_MOVEMENTS = "master_movement.json"
_LAST_STEP = 10_000_000
_KINDS: dict[str, str] = {"event": "observation", "chat": "conversation", "thought": "reflection"}

Chat = tuple[tuple[Line, Line], ...]
Telling = tuple[int, Event, list[str]]


class _Meta(Record):
    start_date: str
    sec_per_step: int = Field(ge=1, le=60)
    maze_name: str
    persona_names: list[Name] = Field(min_length=1)


class _Step(Record):
    movement: Tile
    description: Line = ""
    chat: Chat | None = None


class _Node(Record):
    node_count: int
    type: str
    created: NaiveDatetime
    predicate: str | None = None
    description: Line
    poignancy: float = 1
    filling: Any = None


@dataclass(frozen=True, slots=True)
class _Life:
    """One persona's steps, each of which holds until the next."""

    name: str
    steps: list[tuple[int, _Step]]


def read_recording(path: Path) -> Recording | None:
    folder = path.parent if fold(path.name) == _MOVEMENTS else path
    if not (movements := within(folder, _MOVEMENTS)).is_file():
        return None
    meta = read_record(_Meta, meta_file := within(folder, "meta.json"))
    lives = _read_lives(movements, meta.persona_names)
    starts, notes = {life.name: life.steps[0][1].movement for life in lives}, list[str]()
    layout = read_matrix(within(find_map(folder, meta.maze_name, notes), "matrix"), list(starts.values()), notes.append)
    _check_on_map(lives, layout, movements)
    if not (start := date_and_time(meta.start_date)):
        raise BadInput(f'{meta_file}: "{meta.start_date:.40}" is not a date such as "February 13, 2023"')
    clock = Clock(start, meta.sec_per_step)
    told = sorted([*_Retelling(layout).of(lives), *_chats(lives, layout)], key=lambda each: each[0])
    ticks = max(told[-1][0], *(life.steps[-1][0] for life in lives)) + 1
    personas = {life.name: memory_of(life.name, folder) for life in lives}
    residents = [
        read_resident(own, name, layout, notes, starts[name]) if own.is_dir() else {"name": name}
        for name, own in personas.items()
    ]
    scenario = {
        "world": "town",
        "description": f"The Generative Agents recording {folder.resolve().name}.",
        "start": clock.start,
        "days": ticks * meta.sec_per_step / 86_400,
        "tick_seconds": meta.sec_per_step,
        "map": layout,
        # Nobody is asked anything, so any place will do for a home that is not known.
        "residents": [each | {"memories": [], "home": each.get("home") or layout.places[0].name} for each in residents],
        "guesses": list(dict.fromkeys(notes)),
        "playback": [
            {"tick": tick, "kind": event.kind, "data": event.model_dump_json(), "audience": audience}
            for tick, event, audience in told
        ],
    }
    return Recording(scenario, memories={name: _read_memories(own, clock, ticks) for name, own in personas.items()})


def _read_lives(file: Path, names: list[str]) -> list[_Life]:
    steps = read_record(RootModel[dict[int, dict[Line, _Step]]], file).root
    lives = {fold(name): _Life(name, []) for name in names}

    def spelt(name: str) -> str:
        return lives[fold(name)].name if fold(name) in lives else name

    for tick, changes in sorted(steps.items()):
        if not 0 <= tick <= _LAST_STEP:
            raise BadInput(f"{file}, step {tick}: steps are counted from 0, up to {_LAST_STEP:,}")
        for name, step in changes.items():
            if fold(name) not in lives:
                raise BadInput(f"{file}, step {tick}: {unknown('persona', name, names)}")
            step.chat = step.chat and tuple((spelt(speaker), words) for speaker, words in step.chat)
            lives[fold(name)].steps.append((tick, step))
    if not (present := [life for life in lives.values() if life.steps]):
        raise BadInput(f"{file}: records nobody at any step")
    return present


def _check_on_map(lives: list[_Life], layout: Layout, file: Path) -> None:
    width, height = len(layout.ground[0]), len(layout.ground)
    for life in lives:
        for tick, step in life.steps:
            if not (0 <= step.movement[0] < width and 0 <= step.movement[1] < height):
                raise BadInput(
                    f"{file}, step {tick}: {life.name} is at {list(step.movement)}, off the map of {width} by "
                    f"{height}; check maze_name in meta.json"
                )


class _Retelling:
    """Turns steps into walks and activities. An activity is told to those who are in the same room."""

    def __init__(self, layout: Layout) -> None:
        self._rooms = {
            tile: (place.name, room.name) for place in layout.places for room in place.rooms for tile in room.tiles
        }

    def of(self, lives: list[_Life]) -> Iterator[Telling]:
        changes = sorted(
            ((tick, life.name, step.movement) for life in lives for tick, step in life.steps), reverse=True
        )
        own = sorted((each for life in lives for each in self._life(life)), key=lambda each: each[0])
        rooms: dict[str, tuple[str, str] | None] = {}
        for tick, event, (name,) in own:
            while changes and changes[-1][0] <= tick:
                _, who, tile = changes.pop()
                rooms[who] = self._rooms.get(tile)
            seen = isinstance(event, events.Began) and rooms.get(name)
            yield tick, event, [who for who, room in rooms.items() if room == rooms[name]] if seen else [name]

    def _life(self, life: _Life) -> Iterator[Telling]:
        path: list[Tile] = []
        doing, last = "", life.steps[0][1].movement
        for at, (tick, step) in enumerate(life.steps):
            tile, (activity, _, address) = step.movement, step.description.partition(" @ ")
            if _is_a_step(last, tile):
                path = [*(path or [last]), tile]
            later_tick, later = life.steps[min(at + 1, len(life.steps) - 1)]
            if not (path and later_tick == tick + 1 and _is_a_step(tile, later.movement)):
                if path:
                    to = ": ".join(address.removeprefix("<persona> ").split(":")[-3:]) or "somewhere"
                    walk = events.Walked(actor=life.name, start=path[0], path=to_compass(path), to=to)
                    yield tick + 1 - len(path), walk, [life.name]
                if path or tile != last or activity != doing or not at:
                    place, room = self._rooms.get(tile, (None, None))
                    began = events.Began(
                        actor=life.name, activity=_task(activity), place=place, room=room, thing=None, tile=tile
                    )
                    yield tick, began, [life.name]
                path, doing = [], activity
            last = tile


def _is_a_step(start: Tile, end: Tile) -> bool:
    return (end[0] - start[0], end[1] - start[1]) in COMPASS


def _task(activity: str) -> str:
    """Of `working (wiping the counter)`, the part in brackets."""
    if fold(activity).startswith("conversing about"):
        return "talking"  # The rest is a summary of all that is going to be said.
    inner = re.search(r"\(([^()]+)\)\W*$", activity)
    return (inner[1] if inner else activity).strip(" .") or "standing"


def _chats(lives: list[_Life], layout: Layout) -> Iterator[Telling]:
    """The original holds a whole conversation at each of its steps. Its lines are spread over them."""
    places = {tile: place.name for place in layout.places for room in place.rooms for tile in room.tiles}
    names = {life.name for life in lives}
    told: dict[Chat | None, list[range]] = {}
    for life in lives:
        stretches = [(chat, next(steps)[0]) for chat, steps in groupby(life.steps, lambda each: each[1].chat)]
        for (chat, start), (_, end) in zip(stretches, [*stretches[1:], (None, None)], strict=True):
            lines = [line for line in chat or () if line[0] in names]
            length = end - start if end else len(lines)
            # Each of those who talk has the conversation, perhaps from a step earlier or later.
            if not lines or any(start in span for span in told.get(chat, ())):
                continue
            told.setdefault(chat, []).append(range(start - length, start + length))
            group = sorted({life.name, *(speaker for speaker, _ in lines)})
            for at, (speaker, words) in enumerate(lines):
                others = tuple(name for name in group if name != speaker)
                if not at:
                    yield (
                        start,
                        events.Joined(actor=speaker, others=others, place=places.get(dict(life.steps)[start].movement)),
                        group,
                    )
                yield start + at * length // len(lines), events.Said(actor=speaker, to=others, words=words), group
            yield from ((start + length, events.Parted(actor=name), group) for name in group)


def _read_memories(folder: Path, clock: Clock, ticks: int) -> list[Memory]:
    file = within(folder, "associative_memory", "nodes.json")
    nodes = read_record(RootModel[dict[str, _Node]], file).root if file.is_file() else {}
    kept = sorted(
        (key for key, node in nodes.items() if not is_idle(node.description)),
        key=lambda key: nodes[key].node_count,
    )
    numbers = {key: number for number, key in enumerate(kept)}
    memories = []
    for key, number in numbers.items():
        node = nodes[key]
        cited = node.filling if isinstance(node.filling, list) else []
        cites = tuple(numbers[each] for each in cited if isinstance(each, str) and numbers.get(each, number) < number)
        is_plan = (fold(node.type), fold(node.predicate or "")) == ("thought", "plan")
        kind = "plan" if is_plan else _KINDS.get(fold(node.type), "observation")
        tick, importance = min(max(clock.tick_at(node.created), 0), ticks), round(min(max(node.poignancy, 1), 10))
        memories.append(Memory(number, tick, kind, one_line(node.description), importance, cites=cites))
    return memories
