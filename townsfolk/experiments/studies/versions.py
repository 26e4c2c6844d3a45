"""The version of an arm: the settings, endpoints and code that its runs are made with."""

import hashlib
import json
import re
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from townsfolk.files.sources import IN_MAIN, Sources, short_hash
from townsfolk.runs.seating import DELIVERY, SeatAssignment
from townsfolk.runs.spec import RunSpec
from townsfolk.text.words import as_json
from townsfolk.version import __version__
from townsfolk.worlds.parts import ENTRY_POINTS

_TOWNSFOLK = "Townsfolk"
_PACKAGE = Path(__file__).parents[2]


class Version(BaseModel):
    """All that decides an arm's runs, but for their seeds. Runs of two versions are never pooled."""

    settings: str
    """A hash of the scenario, without endpoints, keys, prices and rate limits."""
    endpoints: dict[str, str] = {}
    code: dict[str, str] = {}
    """A hash of Townsfolk itself and of each of the user's modules, by name."""
    release: str = ""

    @classmethod
    def of(cls, seating: SeatAssignment) -> Self:
        settings, endpoints = seating.scenario.model_dump(mode="json"), {}
        for name, model in {"": settings["llm"], **settings["players"]}.items():
            for key in DELIVERY:
                del model[key]
            if url := model.pop("base_url"):
                endpoints[name] = url
        code = {_TOWNSFOLK: _own_hash(), **_sources(seating).hashes()}
        if not seating.world.folder.is_relative_to(_PACKAGE):
            code["the world's prompts"] = short_hash(repr(seating.templates().hashes()))
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()
        return cls(settings=digest, endpoints=endpoints, code=code, release=__version__)

    @property
    def needs_this_process(self) -> bool:
        """True if a notebook or the main script defines some of the code, so that no worker can import it."""
        return any(name.startswith(IN_MAIN) for name in self.code)

    def matches(self, other: "Version", *, moved: bool = False) -> bool:
        """True if its runs can stand for the other's. With `moved`, the endpoints may differ."""
        same_place = moved or self.endpoints == other.endpoints
        return same_place and (self.settings, self.code) == (other.settings, other.code)

    def changed_code(self, other: "Version") -> list[str]:
        """The names of the pieces of code in which the two differ."""
        return sorted({name for name, _ in self.code.items() ^ other.code.items()})

    def describe_change(self, other: "Version") -> str:
        """How it differs from the other, in words that follow "its runs were made"."""
        if _TOWNSFOLK in self.changed_code(other):
            release = f" ({self.release})" if self.release not in ("", other.release) else ""
            return f"by another version of Townsfolk{release}, whose prompts and rules may differ"
        if self.settings != other.settings:
            return "with other settings"
        if edited := self.changed_code(other):
            return f"by other code ({', '.join(edited)})"
        return "at another endpoint; if it is the same model at a new address, add --moved"


def load_current(load: Callable[[], RunSpec]) -> tuple[RunSpec, Version]:
    """The run that `load` builds, and its version. User code that was edited after its import is imported again."""
    spec = load()
    if _sources(spec.seating_at()).refresh():
        spec = load()
    return spec, Version.of(spec.seating_at())


def _sources(seating: SeatAssignment) -> Sources:
    """The code behind every `python:` name in the scenario, and behind its world if that is a user's."""
    text = as_json(seating.scenario.model_dump(mode="json"))
    names = {*seating.scenario.all_code(), *re.findall(r'"(python:[\w.]+)"', text)}
    return Sources(names, _world_modules(seating))


def _world_modules(seating: SeatAssignment) -> list[str]:
    """Where a user's world may keep its scoring. The modules that define it are imported on the way there."""
    if seating.world.folder.is_relative_to(_PACKAGE):
        return []
    offered = [each.module for each in entry_points(group=ENTRY_POINTS, name=seating.world.name)]
    return [f"{package}.analysis" for module in offered for package in (module, module.rpartition(".")[0]) if package]


@cache
def _own_hash() -> str:
    files = (file for kind in ("py", "jinja", "toml") for file in _PACKAGE.rglob(f"*.{kind}"))
    texts = {file.relative_to(_PACKAGE).as_posix(): file.read_text(encoding="utf-8") for file in files}
    return short_hash(json.dumps(texts, sort_keys=True))
