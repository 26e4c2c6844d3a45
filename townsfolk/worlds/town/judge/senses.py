"""Who sees and hears what, and which places each resident comes to know."""

from collections.abc import Iterable

from townsfolk.judges.base import Judge
from townsfolk.text.names import Gazetteer
from townsfolk.worlds.town.actions import Present, Situation
from townsfolk.worlds.town.events import Began, Changed, Doing, Learned, Left, RoomView, Seen
from townsfolk.worlds.town.judge.bodies import Body, Zone
from townsfolk.worlds.town.judge.rooms import Rooms
from townsfolk.worlds.town.maps.layout import Place, Tile
from townsfolk.worlds.town.settings import TownScenario

_SEEN_LATELY_MINUTES = 10
"""Someone who was in sight this recently does not come into sight anew."""


def distance(one: Tile, other: Tile) -> int:
    """In tiles, with a diagonal step counted as one."""
    return max(abs(one[0] - other[0]), abs(one[1] - other[1]))


class Senses:
    def __init__(self, judge: Judge[TownScenario], rooms: Rooms) -> None:
        self._judge = judge
        self._rooms = rooms
        self._places = {place.name: place for place in judge.settings.map.places}
        self._gazetteer = Gazetteer(self._places)

    def _nearest(self, body: Body, within: int | None = None) -> list[Body]:
        """The nearest others in the same room, up to the setting `senses.attention`."""
        if len(body.zone.occupants) == 1:
            return []
        now = self._judge.now
        here = body.position(now)
        others = sorted(
            (distance(here, other.position(now)), other.name, other)
            for other in body.zone.occupants
            if other is not body
        )
        nearest = others[: self._judge.settings.senses.attention]
        return [other for tiles, _, other in nearest if within is None or tiles <= within]

    def witnesses(self, body: Body, within: int | None = None) -> list[Body]:
        return [other for other in self._nearest(body, within) if not other.asleep]

    def situation(self, body: Body) -> Situation:
        """Whatever in it is new to the resident is told as well, since what they know is in their events."""
        for other in (near := [] if body.asleep else self._nearest(body)):
            if not other.company and body.looks_seen.get(other.name) != other.looks:
                self._show(other, [body])
        present = tuple(Present(name=other.name, activity=other.looks) for other in near)
        activity = "walking" if body.walk else body.activity
        return Situation(place=body.place, room=body.room, activity=activity, present=present)

    def enter(self, body: Body, zone: Zone) -> None:
        """Move a body into a zone, where it sees and is seen."""
        del body.zone.occupants[body]
        body.zone = zone
        zone.occupants[body] = None
        self.teach(body, [zone] if zone.room else [])
        self.look_around(body)
        self._show(body, [other for other in self.witnesses(body) if self._is_new_sight(other, body)])

    def look_around(self, body: Body) -> None:
        """Show a resident the people and the states of things that are new to them here."""
        for other in self._nearest(body):
            if self._is_new_sight(body, other):
                self._show(other, [body])
        for thing in body.zone.states:
            self._show_state(body.zone, thing, [body])

    def announce(self, body: Body) -> None:
        """Tell a resident, and those who can see them, what they have begun."""
        witnesses = self.witnesses(body)
        self._show(body, [body, *witnesses], Began)
        for each in [body, *witnesses]:
            each.saw_change.fire()

    def set_state(self, zone: Zone, thing: str, state: str, by: Body | None = None) -> None:
        """Change a thing's state, and show it to all who are awake in the room. `by` is the resident who did it."""
        zone.states[thing] = state
        if by:
            zone.left_by_residents.add(thing)
        else:
            zone.left_by_residents.discard(thing)
        self._show_state(zone, thing, [body for body in zone.occupants if not body.asleep], by)

    def teach(self, body: Body, zones: Iterable[Zone]) -> None:
        """Let a resident know rooms. Of another's private room they learn only that it is there."""
        new = [zone for zone in zones if zone.address not in body.known]
        body.known |= {zone.address: zone for zone in new}
        for place in {zone.place.name: zone.place for zone in new if zone.place}.values():
            known = [zone for zone in self._rooms.of_place(place) if zone.address in body.known]
            views = tuple(
                RoomView(name=zone.room.name, things=tuple(thing.name for thing in zone.room.things))
                for zone in known
                if zone.room and self._rooms.may_enter(body.name, zone)
            )
            things = [f"{place.name}: {view.name}: {thing}" for view in views for thing in view.things]
            body.addresses = tuple(dict.fromkeys([*body.addresses, place.name, *(z.address for z in known), *things]))
            residence = self._rooms.is_residence(place)
            household = tuple(self._rooms.households[place.name]) if residence else ()
            learned = Learned(place=place.name, residence=residence, rooms=views, household=household)
            self._judge.tell(learned, to=body.name)

    def teach_route(self, body: Body, places: Iterable[Place]) -> None:
        """Tell a resident the way to places, and what any visitor would find there."""
        rooms = (zone for place in places for zone in self._rooms.of_place(place))
        self.teach(body, (zone for zone in rooms if zone.room and not zone.room.private))

    def places_in(self, text: str) -> list[Place]:
        return [self._places[name] for name in self._gazetteer.named_in(text)]

    def _is_new_sight(self, viewer: Body, other: Body) -> bool:
        last = viewer.last_seen.get(other.name)
        return last is None or self._judge.now - last >= self._judge.clock.ticks(minutes=_SEEN_LATELY_MINUTES)

    def _show(self, body: Body, viewers: list[Body], kind: type[Doing] = Seen) -> None:
        if not viewers:
            return
        event = kind(
            actor=body.name,
            activity=body.looks,
            place=body.place,
            room=body.room,
            thing=body.using,
            tile=body.position(self._judge.now),
        )
        self._judge.tell(event, to=[viewer.name for viewer in viewers])
        for viewer in viewers:
            viewer.last_seen[body.name], viewer.looks_seen[body.name] = self._judge.now, body.looks

    def _show_state(self, zone: Zone, thing: str, present: list[Body], by: Body | None = None) -> None:
        state = zone.states[thing]
        viewers = [body for body in present if body.states_seen.get((zone.address, thing)) != state]
        if zone.place and zone.room and (viewers or not present):
            actor, kind = by.name if by else None, Left if thing in zone.left_by_residents else Changed
            event = kind(actor=actor, place=zone.place.name, room=zone.room.name, thing=thing, state=state)
            self._judge.tell(event, to=[body.name for body in viewers])
        for body in viewers:
            body.states_seen[zone.address, thing] = state
            if body is not by:
                body.interrupt()
