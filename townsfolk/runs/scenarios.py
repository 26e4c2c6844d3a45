"""From a name, a file or a folder, and the user's options, to a checked scenario that needs no other file."""

import copy
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from townsfolk.errors import BadInput, unknown
from townsfolk.files.components import check_tables_used, resolved_tables
from townsfolk.files.folders import read_folder
from townsfolk.files.io import File, check_writable, read_text, read_toml
from townsfolk.files.limits import DEEPEST
from townsfolk.files.loading import check_not_importing, code_name, load
from townsfolk.files.nested import TOO_DEEP, check_nesting
from townsfolk.files.sources import look_for_code
from townsfolk.files.spreadsheets import read_spreadsheet
from townsfolk.files.validation import located, validate
from townsfolk.runs.languages import check_readable, encoder_for
from townsfolk.runs.seating import SeatAssignment, is_code
from townsfolk.text.names import lookup
from townsfolk.text.spelling import as_key, spelt, with_keys_spelt
from townsfolk.text.words import fold
from townsfolk.worlds.casting import with_cast
from townsfolk.worlds.scenario import Scenario
from townsfolk.worlds.world import Raw, World, find_world, load_world, own_worlds, scenarios_of, world_names

CAST_ENDINGS = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet", ".sav", ".dta")
_OTHER_FILES = {
    ".db": "a run file is for view, resume or fork",
    ".log": "a game's log is for import",
    **dict.fromkeys(
        CAST_ENDINGS,
        'to make a town of its rows, use: townsfolk run city --set "cast={}" (or panel, to only survey them)',
    ),
    **dict.fromkeys((".tmx", ".tmj"), 'a town names its map, with map = "{}"'),
}
"""What is easily given in a scenario's place."""


@dataclass(frozen=True, slots=True)
class Options:
    """What the user sets on top of a scenario."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    """By dotted key."""
    seats: Mapping[str, str] = field(default_factory=dict)
    model: str | None = None
    base_url: str | None = None
    is_arm: bool = False
    """An arm of a study may have a `python` table for a class that only another arm uses."""

    def as_settings(self) -> dict[str, Any]:
        named = {"llm.model": self.model, "llm.base_url": self.base_url}
        given = {setting_key(key): code_name(value) for key, value in self.settings.items()}
        return given | {key: value for key, value in named.items() if value is not None}

    def seated(self, scenario: Scenario) -> dict[str, str]:
        """The scenario's seats with these on top. A `*` here empties all the seats first."""
        with located("--seat"):
            given = scenario.by_seat({seat: code_name(player) for seat, player in self.seats.items()})
        return given if "*" in given else {**scenario.seats, **given}


def setting_key(typed: str) -> str:
    """With its first part in lower case. Later parts may be names, and are matched where they are set."""
    first = re.split(r"[.\[]", typed)[0]
    return as_key(first) + typed[len(first) :]


def built_in(broken: Callable[[BadInput], None] = lambda _: None) -> dict[str, Path]:
    """Another package cannot take one of our names, and one that fails to load leaves the rest alone."""
    found: dict[str, Path] = {}
    for world in world_names():
        try:
            found |= {name: path for name, path in scenarios_of(world).items() if name not in found}
        except BadInput as error:
            broken(error)
    return found


def resolve(given: File, options: Options) -> tuple[str, World[Any], Scenario]:
    """The scenario's name, its world, and its settings."""
    check_not_importing()
    settings = options.as_settings()
    path, source, raw = _read(given, settings)
    with located(source):
        raw = with_keys_spelt(raw, set(map(as_key, raw)))
    within_files = {}
    for key, value in settings.items():
        # What is still only a file's name, or a number of things to make, has no parts to set.
        if "." in key and isinstance(raw.get(re.split(r"[.\[]", key)[0]), str | int):
            within_files[key] = value
        else:
            raw = with_setting(raw, key, value)
    if not isinstance(raw.get("world"), str | World):
        raise BadInput(f'{source}: does not name its world; add a line such as world = "{world_names()[0]}"')
    with located(source, "world"):
        if is_code(name := os.fspath(raw["world"]).strip()):
            look_for_code([name], path.resolve().parent)
        world = load_world(name if is_code(name) else fold(name))
    raw = world.expand(_with_files_read(raw | {"world": world.name}, world, path.parent, options), source)
    raw = with_cast(raw, world.settings, source, options.as_settings())
    for key, value in within_files.items():
        raw = with_setting(raw, key, value)
    scenario = checked(world, raw, source)
    raw["seats"] = options.seated(scenario)
    seating = SeatAssignment(checked(world, raw, source), world)
    if code := seating.scenario.all_code():
        look_for_code(code, path.resolve().parent)
    with located(source):
        if not options.is_arm:
            check_tables_used(seating.scenario.all_code(), scenario.python)
        raw["python"] = resolved_tables(seating.scenario.all_code(), scenario.python)
    # What depends on the environment is settled now, so that the run file says what was used.
    if seating.models() and scenario.llm.base_url is None and (url := os.environ.get("OPENAI_BASE_URL")):
        raw = with_setting(raw, "llm.base_url", url)
    if not scenario.memory.embedder:
        embedder = encoder_for(scenario.model_dump(mode="json")) if seating.models() else "lexical"
        raw = with_setting(raw, "memory.embedder", embedder)
    with located(source):
        check_readable(scenario.memory.embedder, scenario.model_dump(mode="json"))
    return path.resolve().stem, world, checked(world, raw, source)


def checked(world: World[Any], raw: Raw, source: str) -> Scenario:
    with located(source):
        model = world.settings.model_for(raw)
    scenario: Scenario = validate(model, raw, source)
    with located(source):
        scenario = scenario.respelt()
        scenario = scenario.model_copy(update={"minds": with_keys_spelt(scenario.minds, world.purposes)})
    scenario.check(source)
    scenario.check_people(source)
    with located(source, "seats"):
        scenario = scenario.model_copy(update={"seats": scenario.by_seat(scenario.seats)})
    with located(source, "agent.seats"):
        chosen = {lookup("seat", name, scenario.cast): each for name, each in scenario.agent.seats.items()}
        scenario = scenario.model_copy(update={"agent": scenario.agent.model_copy(update={"seats": chosen})})
    SeatAssignment(scenario, world).check(source)
    return scenario


def with_setting(raw: Raw, key: str, value: object) -> Raw:
    """A copy with a dotted key set: `agent.reflection`, `residents[3].home`."""
    parts = [part.strip() for part in re.findall(r"[^.\[\]]+", key)]
    with located(f"{key:.60}"):
        if len(parts) > DEEPEST:
            raise BadInput(TOO_DEEP)
        check_nesting(value)
    if not parts or not all(parts):
        raise BadInput(f'"{key}" is not a setting; write KEY=VALUE, such as days=3')
    return dict(_with_part(raw, parts, value, key))


def write_copy(name: str, out: Path, *, force: bool) -> list[Path]:
    """Copy a built-in scenario, with the files that it names beside it."""
    if (name := spelt(name, scenarios := built_in())) not in scenarios:
        raise BadInput(unknown("built-in scenario", name, scenarios))
    text, raw = read_text(scenarios[name]), read_toml(scenarios[name])
    files: dict[Path, str] = {}
    for key in raw.keys() & find_world(raw["world"]).files.keys():
        beside = out.with_name(f"{out.stem}.{key}{Path(raw[key]).suffix}")
        if (named := scenarios[name].parent / raw[key]).is_dir():
            files |= {beside / path: content for path, content in read_folder(named).items()}
        else:
            files[beside] = read_text(named)
        text = text.replace(f'"{raw[key]}"', f'"{beside.name}"', 1)
    files = {out: text, **files}
    for path in files:
        if path.exists():
            check_writable(path, force=force)
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{out}: cannot be written: {error.strerror}") from None
    return list(files)


def name_of(given: File) -> str:
    """What a scenario's runs and studies are called unless the user says."""
    if is_code(name := os.fspath(given)):
        return str(getattr(load(name), "name", "world"))
    return Path(given).resolve().stem


def _read(given: File, settings: Raw) -> tuple[Path, str, Raw]:
    """A scenario's path, its name for messages, and its content. A world alone has its namesake scenario, or none."""
    source = os.fspath(given)
    if is_code(source):
        file = f"{name_of(given)}.toml"
        path = load_world(source).folder / "scenarios" / file
        if path.is_file():
            return path, source, _read_file(path) | {"world": source}
        return Path(file), source, {"world": source}
    path = _locate(given)
    raw = _read_folder(path, settings) if path.is_dir() else _read_file(path)
    return path, source if path == Path(given) else str(path), raw


def _locate(given: File) -> Path:
    for own in map(scenarios_of, own_worlds()):  # These come first, since it is slow to look through other packages.
        if isinstance(given, str) and given in own:
            return own[given]
    broken: list[BadInput] = []
    scenarios = built_in(broken.append)
    if isinstance(given, str) and given in scenarios:
        return scenarios[given]
    if os.path.exists(given):  # noqa: PTH110 (a name that is too long for a file is no error here)
        return Path(given)
    if isinstance(given, str) and (name := spelt(given, scenarios)) in scenarios:
        return scenarios[name]
    if Path(given).suffix or len(Path(given).parts) > 1:
        raise BadInput(f"{given}: no such file or folder")
    if isinstance(given, str) and given in world_names() and not broken and not scenarios_of(given):
        folder = find_world(given).folder / "scenarios"
        raise BadInput(f'the world {given} has no scenario in {folder}; add {given}.toml, with world = "{given}"')
    raise BadInput("\n".join([unknown("scenario", str(given), scenarios), *map(str, broken)]))


def _read_file(path: Path) -> Raw:
    try:
        return read_toml(path)
    except BadInput:
        if mend := _OTHER_FILES.get(path.suffix.lower()):
            raise BadInput(f"{path}: is no scenario; {mend.format(path.name)}") from None
        raise


def _read_folder(folder: Path, settings: Raw) -> Raw:
    for name in world_names():
        if raw := find_world(name).from_folder(folder, settings):
            return raw
    raise BadInput(f"{folder}: no world can read this folder; name a TOML file, or a simulation's own folder")


def _with_files_read(raw: Raw, world: World[Any], folder: Path, options: Options) -> Raw:
    def path(key: str, name: str) -> Path:
        """A path in a file starts from the file's folder, and one in an option from the working folder."""
        in_options = {as_key(each) for each in options.settings}
        return Path(name) if as_key(key) in in_options else folder / name.strip().replace("\\", "/")

    readers: dict[str, Callable[[Path], object]] = {"cast": read_spreadsheet, "notes": read_folder, **world.files}
    for key, read in readers.items():
        if isinstance(raw.get(key), str | os.PathLike):
            raw[key] = read(path(key, os.fspath(raw[key])))
    if isinstance(prompts := raw.get("prompts"), dict):
        raw["prompts"] = {
            name: read_text(path(f"prompts.{name}", file)) if isinstance(file, str) else file
            for name, file in prompts.items()
        }
    return raw


def _with_part(node: Any, parts: list[str], value: object, key: str) -> Any:
    if not parts:
        return value
    head, *rest = parts
    node = copy.copy({} if node is None else node)
    if isinstance(node, dict):
        head = spelt(head, node)
        node[head] = _with_part(node.get(head), rest, value, key)
    elif isinstance(node, list) and head.isdecimal() and len(head) < 10 and int(head) < len(node):
        node[int(head)] = _with_part(node[int(head)], rest, value, key)
    else:
        what = f"a list of {len(node)}, numbered from 0" if isinstance(node, list) else "not a table"
        raise BadInput(f'{key} cannot be set: what comes before "{head}" is {what}')
    return node
