"""The town's judge: it starts the mechanics, and is all that they know of the town."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import filterfalse
from typing import TYPE_CHECKING, TypeVar

from townsfolk.errors import BadInput, unknown
from townsfolk.files.components import settings_of
from townsfolk.judges.base import Judge, Metrics
from townsfolk.sim.events import EVERYONE, Audience, Event
from townsfolk.sim.processes import Process, Signal, Task
from townsfolk.text.names import Roster
from townsfolk.text.words import sentences
from townsfolk.worlds.town import events
from townsfolk.worlds.town.actions import Situation, Step
from townsfolk.worlds.town.judge.bodies import Body, TimedStep
from townsfolk.worlds.town.judge.mechanic import Attempt, Mechanic
from townsfolk.worlds.town.judge.movement import Movement
from townsfolk.worlds.town.judge.rooms import Rooms
from townsfolk.worlds.town.judge.senses import Senses, distance
from townsfolk.worlds.town.maps.layout import Site, is_bed
from townsfolk.worlds.town.settings import Resident, TownScenario

if TYPE_CHECKING:
    from townsfolk.sim.engine import Simulation

M = TypeVar("M", bound=Mechanic)
Listener = Callable[[Event, tuple[str, ...]], Process | None]


class Town(Judge[TownScenario]):
    """The town's judge, which a mechanic has as `self.town`. It moves the residents and shows them each other.

    An address, such as `where`, is "place", "place: room" or "place: room: thing".
    """

    def __init__(self, simulation: "Simulation", settings: TownScenario, mechanics: Sequence[type[Mechanic]]) -> None:
        super().__init__(simulation, settings)
        self._rooms = Rooms(settings)
        self._senses = Senses(self, self._rooms)
        self._movement = Movement(self, self._rooms, self._senses, self.objection)
        self.roster = Roster(settings.cast)
        self._listeners: defaultdict[str, list[Listener]] = defaultdict(list)
        self.residents = {resident.name: self._make_body(resident) for resident in settings.residents}
        """Each resident's body, by name. It is for reading: the town's methods change it."""
        self.absent = {name for name in self.residents if not settings.is_present(name, 0)}
        """Those who have not arrived yet, or have left. They are in no room, and are told nothing."""
        for name in self.absent:
            del self.residents[name].zone.occupants[self.residents[name]]
        self._processes: dict[str, list[Task]] = {}
        self._mechanics: list[Mechanic] = []
        for kind in mechanics:
            self._mechanics.append(kind(self))
            self._add_listeners(self._mechanics[-1])

    def mechanic(self, kind: type[M]) -> M:
        """The town's mechanic of the class `kind`, for one mechanic that builds on another."""
        for mechanic in self._mechanics:
            if isinstance(mechanic, kind):
                return mechanic
        raise BadInput(f"the town has no mechanic {kind.__name__}; add it to the scenario's mechanics")

    def near(self, name: str, within: int | None = None) -> list[str]:
        """The others in the same room or stretch of street as `name`, awake or not, and `within` so many tiles."""
        if name in self.absent:
            return []
        body = self.residents[name]
        here, others = body.position(self.now), (other for other in body.zone.occupants if other is not body)
        return [other.name for other in others if within is None or distance(here, other.position(self.now)) <= within]

    def witnesses(self, name: str, within: int | None = None) -> list[str]:
        """Those `within` so many tiles who would notice `name`: awake, and among the `senses.attention` nearest."""
        if name in self.absent:
            return []
        return [other.name for other in self._senses.witnesses(self.residents[name], within)]

    def situation(self, name: str) -> Situation:
        """Where a resident is, what they are doing, and whom they see there: for an ask's `about`."""
        return self._senses.situation(self.residents[name])

    def occupants(self, where: str) -> list[str]:
        """Those who are at the address `where`: in a room, or in any room of a place."""
        site = self.settings.map.find(where)
        zones = [self._rooms.sites[site.address][0]] if site.room else self._rooms.of_place(site.place)
        return [body.name for zone in zones for body in zone.occupants]

    def tell(self, event: Event, *, to: Audience) -> None:
        if not isinstance(event, events.BY_KIND.get(event.kind, Event)):
            raise BadInput(f"the town has an event called {type(event).__name__} already; rename yours")
        if (listeners := self._listeners.get(event.kind, ())) or self.absent:
            named = self.residents if to is EVERYONE else [to] if isinstance(to, str) else to
            to = tuple(sorted(set(named) - self.absent))
            for listener in listeners:
                # In a process of its own, since whoever tells this may be halfway through moving somebody.
                self.start(_as_process(partial(listener, event, to)), detached=True)
        super().tell(event, to=to)

    def interrupt(self, name: str) -> None:
        """Ask the resident `name` to react to what they have just been told. One who sleeps is asked on waking."""
        self.residents[name].interrupt()

    def whisper(self, seat: str, thought: str) -> None:
        """Put a `thought` into the head of the resident in `seat`."""
        if seat not in self.absent:
            self.give_directions([seat], thought)
            super().whisper(seat, thought)
            self.interrupt(seat)

    def give_directions(self, names: Iterable[str], text: str, *, by: str | None = None) -> None:
        """Teach the residents in `names` the way to the places that a `text` mentions.

        With `by`, they learn only the places that this resident knows.
        """
        places = [each for each in self._senses.places_in(text) if not by or each.name in self.residents[by].addresses]
        for name in filterfalse(self.absent.__contains__, names):
            self._senses.teach_route(self.residents[name], places)

    def set_state(self, where: str, state: str) -> None:
        """Put the thing at `where` into a `state`, such as "on fire". Whoever sees it is asked to react."""
        zone, thing = self._rooms.sites[self.settings.map.find(where).address]
        if thing is None:
            raise BadInput(f'"{where}" is no thing, and only a thing has a state; write "place: room: thing"')
        self._senses.set_state(zone, thing.name, state)

    def plan(self, name: str, step: Step, *, until: int) -> None:
        """Add a step to the end of a resident's agenda. It follows the one before, and ends at the tick `until`."""
        body = self.residents[name]
        start = body.agenda[-1].end if body.agenda else self.now
        body.agenda.append(TimedStep(self._with_exact_address(step), start, until))
        body.planned.fire()

    def clear_agenda(self, name: str) -> None:
        """Drop the steps that a resident has planned. Any step to which they were diverted goes on."""
        body = self.residents[name]
        body.agenda.clear()
        if not body.current_step(self.now):
            self._movement.resume(body)

    def divert(self, name: str, step: Step) -> None:
        """Have the resident `name` drop their agenda for a `step`, whose minutes count from now.

        One who is held goes once they are released.
        """
        body = self.residents[name]
        end = self.now + self.clock.ticks(minutes=step.minutes)
        body.detour = TimedStep(self._with_exact_address(step), self.now, end)
        if name not in self.absent:
            self._movement.resume(body)

    def go_to_find(self, name: str, other: str) -> None:
        """Send a resident on to the room that another is in, if it is in the place of their step and lets them in."""
        if current := self.residents[name].current_step(self.now):
            self._movement.go_to_find(self.residents[name], current, self.residents[other])

    def hold(self, name: str, *, beside: str | None = None) -> Task | None:
        """Keep the resident `name` from their agenda until `release`.

        With `beside`, they first walk up to that resident in their room, and the result is that walk, to wait for.
        """
        body = self.residents[name]
        body.holds += 1
        self._movement.take_over(body, self._movement.approach(body, self.residents[beside]) if beside else None)
        return body.task

    def release(self, name: str) -> None:
        """Undo one `hold` of the resident `name`. When none is left, they go back to their agenda."""
        body = self.residents[name]
        body.holds = max(body.holds - 1, 0)
        self._movement.resume(body)

    def objection(self, name: str, attempt: Attempt, target: str) -> str | None:
        """The first objection that any mechanic has to a resident's attempt."""
        return next(filter(None, (each.objection(name, attempt, target) for each in self._mechanics)), None)

    def refuse(self, name: str, attempt: str, reason: str, kind: type[events.Refused] = events.Refused) -> None:
        """Tell a resident "`name` cannot `attempt`: `reason`" in an event of the class `kind`, and count that."""
        self._movement.refuse(self.residents[name], attempt, reason, kind)

    def admit(self, name: str) -> None:
        """Bring into the town a resident who has not been in it yet."""
        body = self.residents[name]
        self.absent.remove(name)
        self._brief(next(each for each in self.settings.residents if each.name == name))
        body.asleep, body.activity, body.zone.occupants[body] = False, "waiting", None
        self.tell(events.Arrived(actor=name), to=[name, *self.witnesses(name)])
        self._senses.enter(body, body.zone)
        self._set_going(body)

    def dismiss(self, name: str) -> None:
        """Take a resident out of the town for good."""
        body = self.residents[name]
        self.hold(name)
        for task in self._processes.pop(name):
            task.cancel()
        self.tell(events.Departed(actor=name), to=[name, *self.witnesses(name)])
        self.absent.add(name)
        del body.zone.occupants[body]

    def run(self) -> Process:
        present = [each for each in self.settings.residents if each.name not in self.absent]
        for resident in present:
            self._brief(resident)
        for mechanic in self._mechanics:
            self.start(_as_process(mechanic.run))
        for resident in present:
            self._set_going(self.residents[resident.name])
        yield Signal()  # A town has no end of its own: the engine stops it.

    def change_settings(self, settings: TownScenario) -> None:
        super().change_settings(settings)
        for name, mechanic in zip(reversed(settings.mechanics), reversed(self._mechanics), strict=False):
            vars(mechanic).update(settings_of(name, type(mechanic), settings.python))

    def metrics(self) -> Metrics:
        metrics: dict[str, float | int | None] = {"residents": len(self.residents)}
        refusals = {"refusals": self._movement.refusals}
        for mechanic in self._mechanics:
            own = mechanic.metrics()
            if taken := own.keys() & {*metrics, *refusals}:
                raise BadInput(f'the town has a metric "{min(taken)}" already; rename yours')
            metrics |= own
        return metrics | refusals

    def _set_going(self, body: Body) -> None:
        mechanics = (each for each in self._mechanics if type(each).run_for is not Mechanic.run_for)
        self._processes[body.name] = [self.start(_as_process(partial(each.run_for, body.name))) for each in mechanics]
        self._movement.resume(body)

    def _add_listeners(self, mechanic: Mechanic) -> None:
        for method in dir(mechanic):
            if method.startswith("on_") and callable(listener := getattr(mechanic, method)):
                kind, kinds = method.removeprefix("on_"), _kinds_of(Event)
                if kind not in kinds:
                    raise BadInput(f"{type(mechanic).__name__}.{method}: there is {unknown('event', kind, kinds)}")
                self._listeners[kind].append(listener)

    def _with_exact_address(self, step: Step) -> Step:
        if step.where in self._rooms.sites:
            return step
        return step.model_copy(update={"where": self.settings.map.find(step.where).address})

    def _make_body(self, resident: Resident) -> Body:
        home, room = self.settings.bedroom(resident)
        bedroom = self._rooms.sites[Site(home.place, room).address][0]
        beds = [tile for thing in room.things if is_bed(thing.name) for tile in thing.tiles]
        taken = {other.tile for other in bedroom.occupants}
        tile = resident.starts_at or next((t for t in [*beds, *room.tiles] if t not in taken), room.tiles[0])
        body = Body(self.simulation, resident.name, home.address, tile, self._rooms.zone_at(tile) or bedroom)
        body.zone.occupants[body] = None
        return body

    def _brief(self, resident: Resident) -> None:
        """A resident knows home, the usual places, any that their story names, and the homes of the people in it."""
        body, layout = self.residents[resident.name], self.settings.map
        self.tell(events.Halted(actor=body.name, tile=body.tile), to=body.name)
        self._senses.teach(body, self._rooms.of_place(layout.find(resident.home).place))
        if resident.knows is None:
            self._senses.teach_route(body, [place for place in layout.places if not self._rooms.is_residence(place)])
        for site in map(layout.find, (*(resident.knows or ()), *resident.keys)):
            rooms = self._rooms.of_place(site.place)
            self._senses.teach(body, [zone for zone in rooms if site.room is None or zone.room is site.room])
        for work in resident.work:
            self._senses.teach_route(body, [layout.find(work.place).place])
        story = [*sentences(resident.about), *sentences(resident.currently), *sentences(resident.routine)]
        story += [each.describe() for each in self.settings.invitations.get(body.name, ())]
        for memory in resident.past:
            self.tell(memory, to=body.name)
        remembered = {memory.text for memory in resident.past}
        for statement in [*story, *resident.memories]:
            self.give_directions([body.name], statement)
            for other in self.roster.named_in(statement) if resident.knows is None else ():
                self._senses.teach_route(body, [layout.find(self.residents[other].home).place])
            if statement not in remembered:
                self.tell(events.Briefed(statement=statement), to=body.name)


def _as_process(method: Callable[[], Process | None]) -> Process:
    """Call a mechanic's method, which may be a generator or a plain function."""
    yield from method() or ()


def _kinds_of(base: type[Event]) -> list[str]:
    return [kind for each in base.__subclasses__() for kind in (each.kind, *_kinds_of(each))]
