"""Giving the seats of any world to the rows of a cast."""

from collections import Counter
from collections.abc import Collection
from functools import cache
from typing import Any

from townsfolk.errors import BadInput
from townsfolk.files.validation import located, validate
from townsfolk.text.words import fold
from townsfolk.worlds.casts import Cast, as_spreadsheet
from townsfolk.worlds.people import first_names, made_up_names
from townsfolk.worlds.personas import PersonaSettings
from townsfolk.worlds.scenario import Scenario


def with_cast(raw: dict[str, Any], settings: type[Scenario], source: str, typed: Collection[str]) -> dict[str, Any]:
    """Replace a scenario's `cast` by its people's `personas` and `columns`, and by the settings that seat them.

    `typed` holds the settings that the user gave on top of the scenario, which a cast must not overrule in silence.
    """
    if "personas" in raw:
        raise BadInput(f"{source}, personas: is made from a cast; give the people as a cast")
    if "cast" not in raw:
        if raw.get("persona") and not raw.get("columns"):
            raise BadInput(f"{source}, persona: turns a cast's rows into personas, and there is no cast; name its file")
        return raw
    raw = dict(raw)
    templates = validate(PersonaSettings, raw.get("persona", {}), f"{source}, persona")
    with located(source):
        cast, model = Cast(as_spreadsheet(raw.pop("cast")), templates), settings.model_for(raw)
    rows = dict(zip(_names(cast, model.unnamed, source), cast.rows, strict=True))
    seating = model.for_cast(tuple(rows))
    if overruled := [key for key in typed if key in seating and raw.get(key) != seating[key]]:
        raise BadInput(f"{source}, {overruled[0]}: the cast decides this; leave it out, or change the cast")
    texts = ("traits", "currently", "routine", "language", "household")
    personas = {
        name: {key: cast.text(key, row, name) for key in texts}
        | {"age": age.exact if (age := cast.age(row)) else None}
        | {"about": cast.about(row, name), "memories": cast.memories(row, name)}
        for name, row in rows.items()
    }
    columns = {name: row.columns for name, row in rows.items()}
    return raw | seating | {"persona": cast.settings.model_dump(), "personas": personas, "columns": columns}


def _names(cast: Cast, unnamed: str, source: str) -> list[str]:
    """Each row's name. One without is called `unnamed` and its number; or, with no such word, gets a made-up name."""
    given = [cast.text("name", row) for row in cast.rows]
    given = [name or (f"{unnamed} {at}" if unnamed else "") for at, name in enumerate(given, 1)]
    counts = Counter(map(fold, given))
    if twice := [name for name in given if name and counts[fold(name)] > 1]:
        raise BadInput(f'{source}: the cast has two called "{twice[0]}"; rename one, or set persona.name = ""')
    spare = cache(made_up_names)
    for at, row in enumerate(cast.rows):
        if not given[at]:
            given[at] = next(name for name in spare(first_names(row.gender)) if fold(name) not in counts)
            counts[fold(given[at])] = 1
    return given
