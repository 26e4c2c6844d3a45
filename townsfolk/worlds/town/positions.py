"""Where everyone is at a moment, worked out from the recorded events."""

import json
from collections.abc import Iterator

from townsfolk.analysis.tables import Table, View
from townsfolk.replays.reader import Replay
from townsfolk.text.words import listed
from townsfolk.worlds.town import events
from townsfolk.worlds.town.maps.compass import follow
from townsfolk.worlds.town.maps.layout import Layout, Site, Tile

_KINDS = [each.kind for each in (events.Walked, events.Halted, events.Began, events.Seen, events.Joined)]


def _positions(replay: Replay, view: View) -> Iterator[tuple[object, ...]]:
    """In a seat's view, others are where that seat last saw them."""
    now = replay.tick(view.until)
    layout = Layout.model_validate(replay.scenario["map"])
    rooms = {tile: Site(place, room).address for place in layout.places for room in place.rooms for tile in room.tiles}
    tiles: dict[str, Tile] = {}
    activities: dict[str, str] = {}
    for event in replay.events(until=now, seat=view.seat, kinds=_KINDS):
        name, data = str(event.actor), json.loads(event.data)
        if event.kind == events.Joined.kind:
            group = [name, *data["others"]]
            activities |= {each: f"talking with {listed([n for n in group if n != each])}" for each in group}
        elif event.kind == events.Walked.kind:
            tiles[name] = follow(data["start"], data["path"][: now - event.tick])
            if not activities.get(name, "").startswith("talking with") or data["to"] not in replay.header.players:
                activities[name] = f"walking to {data['to']}"
        elif event.kind != events.Seen.kind or view.seat:
            tiles[name] = data["tile"][0], data["tile"][1]
            activities[name] = data.get("activity", "standing")
    for name in replay.header.seats:
        if name in tiles:
            yield name, *tiles[name], rooms.get(tiles[name]), activities[name]


POSITIONS = Table(("name", "x", "y", "place", "activity"), _positions)
