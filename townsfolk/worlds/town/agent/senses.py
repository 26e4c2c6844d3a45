"""What a resident makes of a town's events: the places and things that they know, and what they remember."""

from collections.abc import Sequence

from townsfolk.agents.agent import Agent
from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.agents.perceiving import Perceiving
from townsfolk.agents.persona import KnownPlace, KnownRoom
from townsfolk.agents.thinking import Rating
from townsfolk.agents.wording import stamp
from townsfolk.sim.events import Event, Told
from townsfolk.sim.records import Memory
from townsfolk.text.words import listed
from townsfolk.worlds.town import events
from townsfolk.worlds.town.actions import Step
from townsfolk.worlds.town.agent.plans import PlannedStep, is_sleep
from townsfolk.worlds.town.channels import CallEnded, CallMissed, HasPhone
from townsfolk.worlds.town.maps.layout import is_bed
from townsfolk.worlds.town.polls import PollCalled, PollClosed

TELLING = ("background", "whisper", "conversation", "summary", "reflection")
"""The kinds of memory that a search goes through when routine is not to crowd them out."""

_FULL_BATCH = 40
_LONGEST_UNRATED_MINUTES = 480
_PASSING_MINUTES = 240
"""Someone who only walks by is noted if they have not been for this long."""
_RETENTION_MINUTES = 30
"""Someone who stays in one place is noted again only after this long."""


class Orienting(Part):
    """Keeps track of the places that a resident knows, how they last saw each thing, and whom they can phone."""

    def begin(self, agent: Agent) -> None:
        self.states: dict[str, Told] = {}
        self._memories: dict[int, int] = {}
        """For the event of each of those states, the number of its memory."""
        self.contacts: dict[str, None] = {}
        """Those whom the resident was told that they can phone, or has tried to."""

    def observe(self, told: Told, agent: Agent) -> None:
        event = told.event
        if isinstance(event, events.Learned):
            rooms = tuple(KnownRoom(room.name, room.things) for room in event.rooms)
            agent.places[event.place] = KnownPlace(event.place, rooms, event.residence, event.household)
        elif isinstance(event, HasPhone | CallMissed) and event.actor == agent.name:
            self.contacts |= dict.fromkeys(event.contacts if isinstance(event, HasPhone) else [event.callee])
        elif isinstance(event, events.Changed):
            how = "you had left it" if event.actor == agent.name else "it was"
            old, self.states[event.address] = self.states.get(event.address), told
            if old and isinstance(old.event, events.Changed) and old.number in self._memories:
                agent.index.outdated[self._memories.pop(old.number)] = (
                    f"The {event.thing} at {event.place} was {old.event.shown_state} then. "
                    f"By {stamp(agent.clock.when(told.tick))} {how} {event.shown_state}."
                )
            self._memories[told.number] = -1

    def remembered(self, memory: Memory, agent: Agent) -> None:
        if memory.event in self._memories:
            self._memories[memory.event] = memory.number


class TownPerceiving(Perceiving):
    """Leaves out the comings and goings that are not worth a memory. Any other event is remembered."""

    def begin(self, agent: Agent) -> None:
        self._noted: dict[str, tuple[int, events.Doing]] = {}
        self._refusal: Event | None = None

    def kind(self, told: Told, agent: Agent) -> str | None:
        match event := told.event:
            case events.Doing():
                return "observation" if self._is_worth_noting(event, told.tick, agent) else None
            case events.Refused():
                is_repeat, self._refusal = event == self._refusal and type(event) is events.Refused, event
                return None if is_repeat else "observation"
            case events.Briefed():
                return "background"
            case events.Received():
                return "whisper"
            case events.Joined() if agent.name in (event.actor, *event.others):
                return None
            case events.Walked() | events.Halted() | events.Learned() | events.Parted() | CallEnded() | HasPhone():
                return None
        return super().kind(told, agent)

    def importance(self, event: Event, agent: Agent) -> int | None:
        if isinstance(event, events.Doing | events.Joined | events.Left):
            return 2
        if isinstance(event, PollClosed):
            return 8
        return 3 if isinstance(event, events.Refused) else None

    def text(self, event: Event, agent: Agent) -> str:
        if isinstance(event, events.Doing) and event.actor == agent.name:
            return event.describe_to_actor()
        if isinstance(event, events.Joined):
            return f"{event.actor} goes up to {listed(event.others)}{f' at {event.place}' if event.place else ''}."
        if isinstance(event, events.Left) and event.actor == agent.name:
            return f"{agent.name} has left the {event.thing} at {event.place} like this: {event.state}."
        return f"{agent.name} learns this. {event.describe()}" if isinstance(event, PollCalled) else event.describe()

    def _is_worth_noting(self, event: events.Doing, tick: int, agent: Agent) -> bool:
        """Each of one's own activities is, but a wait is remembered by how it ends. Of another's, one now and then is.

        How others lie at the very start is an accident of starting.
        """
        if event.activity in ("pausing", "waiting") or (tick <= 1 and event.actor != agent.name):
            return False
        when, last = self._noted.get(event.actor, (0, None))
        if event.activity == "walking" and last and tick - when < agent.clock.ticks(minutes=_PASSING_MINUTES):
            return False
        if last and last.place == event.place:
            if last.activity == event.activity:
                return False
            if (
                event.actor != agent.name
                and last.activity != "walking"
                and tick - when < agent.clock.ticks(minutes=_RETENTION_MINUTES)
            ):
                return False
        self._noted[event.actor] = tick, event
        return True


class TownRating(Rating):
    """Routine is rated as it is perceived, and a talk at its end.

    What is only overheard waits for a full batch, or for some hours."""

    def is_worth_a_call(self, memories: Sequence[Memory], ctx: AskContext) -> bool:
        is_for_all = any(memory.kind == "conversation" and not memory.to for memory in memories)
        is_own = any(memory.kind in ("background", "observation", "whisper") for memory in memories)
        long_ago = ctx.turn.tick - ctx.agent.clock.ticks(minutes=_LONGEST_UNRATED_MINUTES)
        is_overdue = any(memory.kind == "conversation" and memory.tick <= long_ago for memory in memories)
        return is_for_all or is_own or is_overdue or len(memories) >= _FULL_BATCH


def states_at(agent: Agent, place: str | None, room: str | None = None) -> dict[str, str]:
    """How the resident last saw the things in a place, or in one of its rooms, by spot."""
    orienting = agent.part(Orienting)
    return {
        f"{event.room}: {event.thing}": f"{event.shown_state} (seen {stamp(agent.clock.when(told.tick))})"
        for told in (orienting.states.values() if orienting else ())
        if isinstance(event := told.event, events.Changed) and event.place == place and room in (None, event.room)
    }


def step_for(agent: Agent, planned: PlannedStep, place: str) -> Step:
    """The judge's form of a step, whose spot is one in that place, or a whole address."""
    persona, asleep = agent.persona, is_sleep(planned.activity) and not planned.meet
    where = planned.spot if planned.spot.partition(": ")[0] in agent.places else f"{place}: {planned.spot}"
    if asleep and where == persona.home and where in agent.places:
        beds = (each for each in agent.places[where].spots if each.startswith(f"{persona.bedroom}: ") and is_bed(each))
        where = f"{persona.home}: {next(beds, persona.bedroom)}"
    return Step(
        where=where,
        activity=_as_seen(planned.activity),
        minutes=planned.minutes,
        asleep=asleep,
        leaves_it=planned.leaves_it or None,
        meeting=planned.meet,
        by_phone=planned.by_phone,
    )


def _as_seen(activity: str) -> str:
    """`Making tea` follows `Ann is`, so it loses its capital."""
    return activity[0].lower() + activity[1:] if events.begins_with_ing(activity) else activity
