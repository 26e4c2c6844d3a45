"""The figures of real people that ship with Townsfolk."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from townsfolk.analysis.intervals import Bounds
from townsfolk.errors import BadInput, unknown
from townsfolk.experiments.people.samples import Cell, Cells, Condition, Sample
from townsfolk.worlds.lab.formulas import Scalar


@dataclass(frozen=True, slots=True)
class People:
    """What real people did in one experiment."""

    credit: str
    cells: Cells
    bounds: Mapping[str, Bounds]
    """The least and the most that a measure can be, where that is known."""
    rules: Condition = ()
    """The settings and values under which they played, besides those of the cells."""

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(name for own in self.cells.values() for condition in own for name, _ in condition))


@cache
def _experiments() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("published.toml").read_text(encoding="utf-8"))


def published(name: str) -> People:
    if name not in _experiments():
        raise BadInput(f"compare_with: there is {unknown('published experiment', name, _experiments())}")
    entry = _experiments()[name]
    cells: dict[str, dict[Condition, Cell]] = {}
    for each in entry["cells"]:
        condition: dict[str, Scalar] = each.get("condition", {})
        cells.setdefault(each["measure"], {})[tuple(condition.items())] = _cell(each)
    return People(
        entry["credit"], cells, dict.fromkeys(cells, tuple(entry["bounds"])), tuple(entry.get("rules", {}).items())
    )


def _cell(entry: dict[str, Any]) -> Cell:
    if "counts" in entry:
        sample = Sample.of([float(value) for value, count in entry["counts"] for _ in range(count)])
        return Cell(sample, sample)
    rounds = {number: Sample(*figures) for number, figures in enumerate(entry["rounds"], 1)}
    return Cell(Sample(*entry["overall"]), rounds=rounds)
