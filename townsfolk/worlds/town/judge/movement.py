"""Carrying out an agenda: walking, being let in or not, and taking a place."""

from collections.abc import Callable, Iterable
from functools import partial

from townsfolk.judges.base import Judge
from townsfolk.sim.processes import Process, Sleep, Steps
from townsfolk.worlds.town.events import Halted, Refused, TurnedAway, Walked
from townsfolk.worlds.town.judge.bodies import Body, TimedStep, Walk, Zone
from townsfolk.worlds.town.judge.mechanic import Attempt
from townsfolk.worlds.town.judge.rooms import NOBODY_ANSWERS, Rooms
from townsfolk.worlds.town.judge.senses import Senses, distance
from townsfolk.worlds.town.maps.compass import to_compass
from townsfolk.worlds.town.maps.layout import Thing, Tile
from townsfolk.worlds.town.settings import TownScenario

Objection = Callable[[str, Attempt, str], str | None]

_TRY_EVERY_MINUTES = 2
_LOOKING_MINUTES = 1


class Movement:
    def __init__(self, judge: Judge[TownScenario], rooms: Rooms, senses: Senses, objection: Objection) -> None:
        self._judge = judge
        self._rooms = rooms
        self._senses = senses
        self._objection = objection
        self._shut_doors: dict[Body, Zone] = {}
        """The room from which each was last turned away."""
        self.refusals = 0

    def take_over(self, body: Body, process: Process | None) -> None:
        """Stop whatever moves a body, and give it to another process or hold it still."""
        if body.task:
            body.task.cancel()
        if body.walk:
            self._halt(body, body.position(self._judge.now))
        body.task = self._judge.start(process, detached=True) if process else None

    def resume(self, body: Body) -> None:
        """Have a resident follow their agenda from now, unless they are held."""
        if not body.holds:
            self.take_over(body, self._follow_agenda(body))

    def approach(self, body: Body, other: Body) -> Process:
        """Walk to the free tile that is nearest to another resident in the same room."""
        if body.zone.room and body.zone is other.zone and distance(body.tile, other.tile) > 1:
            body.using = None
            goal = self._free_tile(body, body.zone.room.tiles, other.tile)
            yield from self._walk(body, goal or body.tile, body.zone, other.name)

    def go_to_find(self, body: Body, current: TimedStep, other: Body) -> None:
        """Move a step to the room that another resident is in, if that is in the same place and can be entered.

        One who expects several people does not follow one of them into a private room, where the rest cannot come.
        """
        zone, goal = other.zone, self._rooms.sites[current.step.where][0]
        if zone.room and zone.room.private and len(current.step.meeting) > 1:
            return
        if zone is not goal and zone.room and zone.place is goal.place and not self._obstacle(body, zone, zone):
            current.step = current.step.model_copy(update={"where": zone.address, "leaves_it": None})
            self.resume(body)

    def refuse(self, body: Body, attempt: str, reason: str, kind: type[Refused] = Refused) -> None:
        self.refusals += 1
        self._judge.tell(kind(actor=body.name, attempt=attempt, reason=reason), to=body.name)

    def _follow_agenda(self, body: Body) -> Process:
        while True:
            current = body.current_step(self._judge.now)
            if current is None:
                body.activity = body.activity if body.asleep else "pausing"
                yield body.planned
                continue
            step = current.step
            zone, thing = self._rooms.sites[step.where]
            if body.asleep and not (step.asleep and body.zone is zone):
                self._wake(body)
            if step.is_call:
                self._begin(body, current, "using the phone")
                yield Sleep(current.end - self._judge.now)
                continue
            arrived = yield from self._go(body, zone, thing, step.where)
            if body.current_step(self._judge.now) is not current and not (arrived and step.leaves_it):
                continue  # The walk has taken all of this step's time.
            if not arrived:
                self._begin(body, current, "waiting at the door")
                yield from self._wait(current.end, partial(self._obstacle, body, self._shut_doors[body], zone))
            elif thing and body.using != thing.name and not (step.asleep or step.meeting):
                self._begin(body, current, f"waiting for the {thing.name}")
                yield from self._wait_for_thing(body, zone, thing, current)
            else:
                if step.meeting:
                    yield from self._look_for_company(body, current)
                elif body.needs_reaction and not body.asleep:
                    yield from self._wait_for_reaction(body)
                    if body.current_step(self._judge.now) is not current:
                        continue
                self._begin(body, current)
                yield Sleep(current.end - self._judge.now)
                if thing and step.leaves_it and not step.meeting:
                    self._senses.set_state(zone, thing.name, step.leaves_it, by=body)

    def _wait_for_reaction(self, body: Body) -> Process:
        """A resident begins nothing until they have reacted to what they have seen, since they may drop the step."""
        body.activity, interruptions = "pausing", body.interruptions
        while body.interruptions_answered < interruptions:
            yield body.reacted

    def _look_for_company(self, body: Body, current: TimedStep) -> Process:
        """A talk, or a walk to another room, cuts this short. So whoever is found at once was never waited for."""
        body.activity, body.arrived_for = "pausing", current
        body.arrived.fire()
        yield Sleep(min(self._judge.clock.ticks(minutes=_LOOKING_MINUTES), current.end - self._judge.now))

    def _wait_for_thing(self, body: Body, zone: Zone, thing: Thing, current: TimedStep) -> Process:
        """Once the step is long overdue, the resident is asked to react. A talk does not start the wait anew."""
        judge, obstacle = self._judge, partial(self._why_unusable, body, zone, thing)
        patience, end = current.start + judge.clock.ticks(minutes=judge.settings.talk.patience_minutes), current.end
        yield from self._wait(min(patience, end), obstacle)
        if judge.now < end and (reason := obstacle()):
            self.refuse(body, f"use the {thing.name}", reason, TurnedAway)
            body.interrupt()
            yield from self._wait(end, obstacle)

    def _wait(self, end: int, obstacle: Callable[[], str | None]) -> Process:
        """Until the obstacle has gone, or the tick `end`."""
        judge = self._judge
        while judge.now < end:
            yield Sleep(min(judge.clock.ticks(minutes=_TRY_EVERY_MINUTES), end - judge.now))
            if not obstacle():
                return

    def _why_unusable(self, body: Body, zone: Zone, thing: Thing) -> str | None:
        if thing.capacity and sum(other.using == thing.name for other in zone.occupants) >= thing.capacity:
            return "it is taken"
        return self._objection(body.name, "use", f"{zone.address}: {thing.name}")

    def _wake(self, body: Body) -> None:
        body.asleep, body.activity = False, "getting up"
        self._senses.look_around(body)
        body.woken.fire()
        if body.needs_reaction:
            body.saw_change.fire()

    def _begin(self, body: Body, current: TimedStep, instead: str | None = None) -> None:
        """Only what is really done is shown. A resident who cannot start does something `instead`, or awaits a talk."""
        step = current.step
        still_asleep = body.asleep and step.asleep and self._judge.now > 1
        body.activity = instead or ("waiting" if step.meeting else step.activity)
        body.asleep, body.arrived_for = step.asleep and not instead, current
        if step.meeting:
            body.arrived.fire()
        if not still_asleep:
            self._senses.announce(body)

    def _go(self, body: Body, zone: Zone, thing: Thing | None, address: str) -> Steps[bool]:
        """Walk to a room or a thing, and say whether the body got in. If it cannot use the thing, it stands near."""
        if body.zone is zone and (thing is None or body.using == thing.name):
            body.using = thing.name if thing else None
            return True
        assert zone.room is not None
        body.using = None
        tiles = (thing or zone.room).tiles
        # Which tiles are free cannot be known from outside, so it must not show in the path.
        if body.zone is not zone:
            goal = self._judge.rng("goal", body.name).choice(tiles)
            if not (yield from self._walk(body, goal, zone, address)):
                return False
        if thing and (reason := self._why_unusable(body, zone, thing)):
            self.refuse(body, f"use the {thing.name}", reason)
        elif thing:
            body.using = thing.name
        free = self._free_tile(body, tiles, body.tile) or self._free_tile(body, zone.room.tiles, tiles[0])
        return (yield from self._walk(body, free or body.tile, zone, address))

    def _free_tile(self, body: Body, tiles: Iterable[Tile], near: Tile) -> Tile | None:
        others = (other for other in body.zone.occupants if other is not body)
        taken = {other.walk.path[-1] if other.walk else other.tile for other in others}
        free = (tile for tile in tiles if tile not in taken)
        return min(free, key=lambda tile: (abs(tile[0] - near[0]) + abs(tile[1] - near[1]), tile), default=None)

    def _walk(self, body: Body, goal: Tile, goal_zone: Zone, to: str) -> Steps[bool]:
        """Walk to a tile, and say whether the body arrived. The process wakes only where the path enters a zone."""
        if goal == body.tile:
            return True
        judge, path = self._judge, self._rooms.paths.between(body.tile, goal)
        walk = body.walk = Walk(judge.now, path)
        judge.tell(Walked(actor=body.name, start=body.tile, path=to_compass(path), to=to), to=body.name)
        for ticks, tile in enumerate(path[1:], 1):
            zone = self._rooms.zone_at(tile)
            if zone is None or zone is body.zone:
                continue
            yield Sleep(walk.start + ticks - judge.now)
            if reason := self._obstacle(body, zone, goal_zone):
                self._halt(body, path[ticks - 1])
                self._shut_doors[body] = zone
                self._turn_away(body, goal_zone, reason)
                return False
            self._senses.enter(body, zone)
        yield Sleep(walk.start + len(path) - 1 - judge.now)
        body.tile, body.walk = goal, None
        return True

    def _obstacle(self, body: Body, zone: Zone, goal: Zone) -> str | None:
        """Why a walker cannot step into a zone. Only the rooms of the place that they are going to can stop them."""
        if zone.room is None or zone.place is not goal.place:
            return None
        return self._rooms.obstacle(body, zone, goal) or self._objection(body.name, "enter", zone.address)

    def _halt(self, body: Body, tile: Tile) -> None:
        if body.walk and self._rooms.zone_at(tile) not in (None, body.zone):
            # Stopped in the very tick of crossing a threshold, before being let over it.
            tile = body.position(self._judge.now - 1)
        body.tile, body.walk, body.activity = tile, None, "pausing"
        self._judge.tell(Halted(actor=body.name, tile=tile), to=body.name)

    def _turn_away(self, body: Body, zone: Zone, reason: str) -> None:
        """Only the first refusal at a door in a while calls for a reaction."""
        judge = self._judge
        last = body.last_turned_away.get(zone.address)
        news = last is None or judge.now - last >= judge.clock.ticks(minutes=judge.settings.talk.familiar_minutes)
        place, _, room = zone.address.partition(": ")
        where = place if reason == NOBODY_ANSWERS else f"the {room} at {place}"
        self.refuse(body, f"go into {where}", reason, TurnedAway if news else Refused)
        if news:
            body.last_turned_away[zone.address] = judge.now
            body.interrupt()
