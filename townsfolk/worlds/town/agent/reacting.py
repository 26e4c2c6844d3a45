"""Reacting to what happens and to who is near."""

from pydantic import Field

from townsfolk.agents import parts
from townsfolk.agents.agent import Agent
from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.sim.events import Told
from townsfolk.sim.records import Memory
from townsfolk.worlds.town import events
from townsfolk.worlds.town.actions import Noticed, Reaction
from townsfolk.worlds.town.agent.conversing import Conversing
from townsfolk.worlds.town.agent.diary import people_known
from townsfolk.worlds.town.agent.encounters import React
from townsfolk.worlds.town.agent.planning import Planning
from townsfolk.worlds.town.agent.senses import TELLING, states_at, step_for
from townsfolk.worlds.town.channels import MessageSent, is_call_line
from townsfolk.worlds.town.polls import BallotCast

_MOST_HAPPENINGS = 6


class Reacting(Part):
    """Decides whether to carry on, to talk to someone, or to do something else."""

    class State(parts.State):
        happened: list[int] = Field(default_factory=list)
        """The numbers of the memories that the resident has yet to react to."""
        passing: list[int] = Field(default_factory=list)
        """Those of a mechanic's own events, which are put to the resident only while they are fresh."""
        things: list[str] = Field(default_factory=list)
        """The addresses of the things that others have changed since the last reaction."""

    def begin(self, agent: Agent) -> None:
        self._told: Told | None = None
        self._troubles: set[str] = set()
        """The addresses of the things that were last seen in a state that no resident had left them in."""

    def observe(self, told: Told, agent: Agent) -> None:
        self._told = told

    def remembered(self, memory: Memory, agent: Agent) -> None:
        """How someone else has left a thing is cause to plan other steps, but to react only if it ends some trouble."""
        state = self.state
        event = self._told.event if self._told and memory.event == self._told.number else None
        if event is None or memory.tick < 0 or is_call_line(event) or isinstance(event, BallotCast):
            return
        is_news = False
        if isinstance(event, events.Changed):
            is_trouble = not isinstance(event, events.Left)
            if event.actor != agent.name:
                state.things = [*state.things, event.address][-_MOST_HAPPENINGS:]
                is_news = is_trouble or event.address in self._troubles
            self._troubles = self._troubles | {event.address} if is_trouble else self._troubles - {event.address}
        is_private = memory.kind == "whisper" or (isinstance(event, MessageSent) and bool(event.to))
        is_setback = isinstance(event, events.Happened | events.TurnedAway | events.Missed)
        if is_private or is_setback or is_news:
            state.happened = [*state.happened, memory.number][-_MOST_HAPPENINGS:]
        elif type(event).__module__ != events.__name__:
            state.passing = [*state.passing, memory.number][-_MOST_HAPPENINGS:]

    async def act(self, ctx: AskContext) -> Reaction | None:
        agent, noticed, state = ctx.agent, ctx.turn.ask.about, self.state
        if not isinstance(noticed, Noticed) or (noticed.after_talk and agent.part(Conversing)):
            return None
        planning = agent.part(Planning)
        fresh = (number for number in state.passing if agent.stream[number].tick >= ctx.turn.tick - 1)
        happened = [agent.stream[number] for number in sorted([*state.happened, *fresh])[-_MOST_HAPPENINGS:]]
        is_stale = bool(planning and planning.relies_on(state.things, ctx.now))
        state.happened, state.passing, state.things = [], [], []
        if not (happened or noticed.new):
            return Reaction(replan=bool(planning and await planning.revise(ctx)) or is_stale)
        decision = await ctx.require(await _question(ctx, noticed, happened))
        if conversing := agent.part(Conversing):
            conversing.state.intents = {decision.talk_to: decision.thought} if decision.talk_to else {}
        here = noticed.situation.place or ""
        step = decision.instead and step_for(agent, decision.instead, here)
        for memory in happened:
            ctx.rate(memory, decision.importance)
            if planning and (decision.replan or (step and step.where.partition(": ")[0] != here)):
                planning.reconsider(memory)
        if step:  # The plan is looked at when it is known what came of this.
            if planning:
                planning.note_detour(step, agent.clock.when(ctx.turn.due))
            return Reaction(instead=step, replan=True)
        has_changed = bool(planning and await planning.revise(ctx))
        return Reaction(talk_to=decision.talk_to, replan=is_stale or has_changed)


async def _question(ctx: AskContext, noticed: Noticed, happened: list[Memory]) -> React:
    query, here = " ".join([*(memory.text for memory in happened), *noticed.new]), noticed.situation
    heard = ctx.agent.index.heard
    recalled = await ctx.recall(query, k=ctx.settings.retrieved // 2 or 1, kinds=TELLING, purpose="reaction")
    context = ctx.context(
        (
            each
            for each in [*ctx.uppermost(2, among=heard), *ctx.reachable(heard[-2:]), *recalled]
            if each not in happened
        ),
        ctx.latest(1, kinds=["summary"]),
        people=[*noticed.new, *(each.name for each in here.present)],
        places=[here.place],
    )
    people = people_known(ctx, [*happened, *context.memories], noticed.company) if happened else ()
    states = states_at(ctx.agent, here.place, here.room)
    return React(context, here, tuple(happened), noticed.company, noticed.new, noticed.talking_with, people, states)
