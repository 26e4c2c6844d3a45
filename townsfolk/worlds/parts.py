"""Finding the parts of a world that only read a run, without importing its judge or its players."""

import importlib
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

ENTRY_POINTS = "townsfolk.worlds"


def find_part(world: str, part: str) -> ModuleType | None:
    """The module of that name in the world's package, if the world is installed and has one."""
    if world.isidentifier() and (Path(__file__).parent / world).is_dir():
        package = f"{__package__}.{world}"
    elif offered := [each.module for each in entry_points(group=ENTRY_POINTS) if each.name == world]:
        is_package = getattr(find_spec(offered[0]), "submodule_search_locations", None)
        package = offered[0] if is_package else offered[0].rpartition(".")[0]
    else:
        return None
    return importlib.import_module(f"{package}.{part}") if package and find_spec(f"{package}.{part}") else None
