"""The agents' own notes, as a run leaves them."""

import json

from townsfolk.analysis.tables import View
from townsfolk.files.folders import folder_name
from townsfolk.replays.reader import RunFile


def notes_in(replay: RunFile, view: View) -> dict[str, str]:
    """The texts by path, as the setting `notes` reads them: `NAME/pad.md`, and `skills/` for those that all have."""
    notes: dict[str, str] = dict(replay.scenario.get("notes", {}))
    for seat in replay.header.seats:
        states = (row for row in replay.states(seat) if (row.part, row.field) == ("notes", "written"))
        for row in (row for row in states if view.shows(seat, row.tick)):
            notes |= {f"{folder_name(seat)}/{name}": text for name, text in json.loads(row.value).items()}
    own = ("skills/", f"{folder_name(view.seat)}/") if view.seat else ""
    return {path: text for path, text in notes.items() if text and path.startswith(own)}
