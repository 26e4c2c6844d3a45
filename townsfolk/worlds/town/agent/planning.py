"""Planning from the top down, each level just before it is needed, and planning again when something comes up."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from pydantic import Field

from townsfolk.agents import parts
from townsfolk.agents.agent import Agent
from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.agents.questions import Question
from townsfolk.sim.players import NoAnswer
from townsfolk.sim.records import Memory
from townsfolk.text.times import DAY_MINUTES, spoken_date
from townsfolk.worlds.town.actions import Agenda, Step, Upcoming
from townsfolk.worlds.town.agent.diary import Diary, at_hand, diary_of, people_known
from townsfolk.worlds.town.agent.plans import (
    DAY_TURNS,
    Entry,
    PlanDay,
    PlanHours,
    PlannedStep,
    Schedule,
    Stretch,
    is_sleep,
    moment,
)
from townsfolk.worlds.town.agent.senses import step_for
from townsfolk.worlds.town.agent.steps import (
    LONGEST_STEP,
    Prepared,
    as_one_step,
    clipped,
    next_stretches,
    on_the_mind,
    recall_telling,
    steps_question,
)
from townsfolk.worlds.town.habits import usual_day

_FALLING_ASLEEP = timedelta(hours=1)
_MOST_SHOWN = 8
_MOST_KEPT = 3
_WITHOUT_THE_PLAN = ("day", "hours", "steps", "importance", "focus", "reflection", "interview", "survey")


class Planning(Part):
    """Plans a resident's day, and gives the town the next steps whenever it asks for an agenda."""

    class State(parts.State):
        day: date | None = None
        plan: list[Stretch] = Field(default_factory=list)
        """The day without a gap, sleep included."""
        replan_triggers: list[int] = Field(default_factory=list)
        """The numbers of the memories since the last plan that may call for a new one."""
        given_until: datetime | None = None
        """The end of the steps that the judge has been given."""
        relies_on: dict[str, datetime] = Field(default_factory=dict)
        """Until when those steps count on each person and thing."""
        thought_out: list[Prepared] = Field(default_factory=list)
        """A model's steps that are not over, newest first. If the judge drops them, they need not be paid for again."""

    def reconsider(self, memory: Memory) -> None:
        """Have the rest of the day planned again, with this `memory` in view."""
        if memory.number not in self.state.replan_triggers:
            self.state.replan_triggers.append(memory.number)

    def relies_on(self, names: Collection[str], now: datetime) -> bool:
        """Whether a step that is still to come involves one of these people, or things by their addresses."""
        return any(self.state.relies_on.get(name, now) > now for name in names)

    def has_room_for(self, entry: Entry) -> bool:
        """Whether the plan has the resident at an entry's place at its time, to meet its people."""
        then = self._ahead(entry.start)[:1]
        return any(each.place == entry.place and set(entry.meet) <= set(each.meet) for each in then)

    def covers(self, entry: Entry) -> bool:
        """Whether an entry falls before the next day is planned."""
        return bool(self._ahead(entry.start))

    def have_met(self, names: Collection[str], now: datetime, *, by_phone: bool) -> None:
        """Strike these people from the meeting that is on now, if there is one. A call does only for a planned call."""
        for at, each in enumerate(self.state.plan):
            if each.start <= now < each.end and set(names) & set(each.meet) and (each.by_phone or not by_phone):
                rest = tuple(name for name in each.meet if name not in names)
                self.state.plan[at] = replace(each, meet=rest, met=(*each.met, *(n for n in each.meet if n in names)))

    def begin(self, agent: Agent) -> None:
        self._latest: tuple[date, int] | None = None
        """The day and the number of the last memory of a plan."""

    def remembered(self, memory: Memory, agent: Agent) -> None:
        if memory.kind == "plan" and memory.event is None:
            day = (agent.clock.when(memory.tick) - timedelta(minutes=DAY_TURNS)).date()
            if self._latest and self._latest[0] == day:
                agent.index.replaced.append(self._latest[1])
            self._latest = day, memory.number
        if memory.kind == "whisper" and memory.tick >= 0:
            self.reconsider(memory)

    async def think(self, ctx: AskContext) -> None:
        """What was only overheard has had no reaction, and is cause to plan again if it was rated highly."""
        for memory in ctx.new_memories:
            is_important = ctx.agent.stream.importance(memory.number) >= ctx.settings.replan_importance
            if memory.kind == "conversation" and is_important and ctx.agent.name not in memory.talkers:
                self.reconsider(memory)

    def context(self, question: Question[Any], agent: Agent) -> str | None:
        if question.purpose in _WITHOUT_THE_PLAN or not (ahead := self._ahead(question.context.now)[:_MOST_SHOWN]):
            return None
        return f"Your plan from here on: {'; '.join(f'{each.describe():.230}' for each in ahead)}."

    async def act(self, ctx: AskContext) -> Agenda | None:
        if not isinstance(upcoming := ctx.turn.ask.about, Upcoming):
            return None
        state, start = self.state, ctx.agent.clock.when(upcoming.start)
        if not ctx.settings.planning:
            state.day, state.plan, state.replan_triggers = None, [], []
            place = upcoming.place or ctx.agent.persona.home
            planned = await self._steps(ctx, start, 60, place, ())
        else:
            if not self._ahead(start):
                await self._plan_day(ctx, start)
            await self.revise(ctx)
            stretches = next_stretches(self._ahead(start), start, timedelta(minutes=ctx.settings.steps_minutes))
            place = stretches[0].place
            if not (planned := self._reusable(ctx, stretches)):
                # Ask only for what comes before any steps that can be used again.
                count = next((at for at in range(1, len(stretches)) if self._reusable(ctx, stretches[at:])), None)
                stretches = stretches[:count]
                planned = await self._steps(ctx, start, sum(each.minutes for each in stretches), place, stretches)
        if diary := ctx.agent.part(Diary):
            diary.expect(planned, start)
        steps = [step_for(ctx.agent, each, place) for each in planned]
        state.relies_on = {name: until for name, until in state.relies_on.items() if until > ctx.now}
        self._note_steps(steps, start)
        return Agenda(steps=tuple(steps))

    def note_detour(self, step: Step, start: datetime) -> None:
        """The resident drops what they are doing for this step. Steps that were under way are then thought out anew."""
        self.state.thought_out = [each for each in self.state.thought_out if each.stretches[0].start > start]
        self._note_steps([step], start)

    def _note_steps(self, steps: Sequence[Step], start: datetime) -> None:
        """The judge is given these, in place of any from `start` on."""
        state = self.state
        state.relies_on = {name: min(until, start) for name, until in state.relies_on.items()}
        for step in steps:
            start += timedelta(minutes=step.minutes)
            state.relies_on |= dict.fromkeys([step.where, *step.meeting], start)
        state.given_until = start

    async def revise(self, ctx: AskContext) -> bool:
        """Look at the plan again, if anything calls for that. True if the steps that the judge has are now wrong."""
        since = ctx.agent.clock.when(ctx.turn.due)
        state, plan = self.state, self._ahead(since)
        if not (state.day and state.replan_triggers and plan) or (is_sleep(plan[0].activity) and len(plan) == 1):
            return False
        news = at_hand(ctx, state.replan_triggers[-ctx.settings.retrieved :])
        state.replan_triggers = []
        recalled = await recall_telling(ctx, " ".join(each.content for each in news), "hours") if news else []
        context = ctx.context(recalled, on_the_mind(ctx, 3), places=[each.place for each in plan])
        people = people_known(ctx, [*news, *context.memories], [name for each in plan for name in each.meet])
        context = replace(context, memories=tuple(each for each in context.memories if each not in news))
        question = PlanHours(context, people, diary_of(ctx), state.day, since, tuple(plan), tuple(news))
        if (answer := await ctx.ask(question)) is None:
            return False
        before = [each for each in plan if state.given_until and each.start < state.given_until]
        self._adopt(ctx, question, answer, [*news, *context.memories])
        after = [each for each in self._ahead(since) if state.given_until and each.start < state.given_until]
        return clipped(before, since, state.given_until) != clipped(after, since, state.given_until)

    async def _steps(
        self, ctx: AskContext, start: datetime, minutes: int, place: str, stretches: Sequence[Stretch]
    ) -> Sequence[PlannedStep]:
        """The steps of these stretches at a place. With none, the resident decides what to do."""
        plain = ctx.context(places=[place])
        steps: Sequence[PlannedStep] = [as_one_step(each, plain) for each in stretches]
        if steps and (steps[0].meet or is_sleep(steps[0].activity) or minutes <= LONGEST_STEP):
            return steps
        question = await steps_question(ctx, start, minutes, place, stretches)
        answer = await ctx.ask(question)
        if not (answer or steps):
            raise NoAnswer("there is no plan to fall back on")
        # A meeting may have come about by the time that the steps are wanted again.
        if answer and stretches and ctx.mind.needs_io and not any(step.meet for step in answer.steps):
            unspent = (each for each in self.state.thought_out if each.stretches[-1].end > ctx.now)
            prepared = Prepared(question.stretches, dict(question.states), question.tasks, answer.steps)
            self.state.thought_out = [prepared, *unspent][:_MOST_KEPT]
        return answer.steps if answer else steps

    def _reusable(self, ctx: AskContext, plan: Sequence[Stretch]) -> Sequence[PlannedStep]:
        return next(filter(None, (each.reusable(ctx, plan) for each in self.state.thought_out)), ())

    def _ahead(self, since: datetime) -> list[Stretch]:
        return [each for each in self.state.plan if each.end > since]

    async def _plan_day(self, ctx: AskContext, start: datetime) -> None:
        state, persona = self.state, ctx.agent.persona
        news = at_hand(ctx, state.replan_triggers[-ctx.settings.retrieved :])
        context = ctx.context(
            news,
            (each for each in ctx.latest(8, kinds=["commitment"]) if each.tick < 0),  # From an earlier town's diary.
            on_the_mind(ctx, ctx.settings.retrieved),
            await recall_telling(ctx, f"{spoken_date(start.date())}. {persona.currently}", "day"),
            await ctx.recall("daily plans, habits, often, frequent, spend time", kinds=["background"], purpose="day"),
            await ctx.recall(persona.currently or persona.name, k=4, kinds=["observation"], purpose="day"),
            ctx.uppermost(5, kinds=["reflection"]),
        )
        question = PlanDay(context, people_known(ctx, context.memories), diary_of(ctx), start.date(), start)
        if (answer := await ctx.ask(question)) is None:
            raise NoAnswer("the day could not be planned")
        state.day, state.replan_triggers = start.date(), []
        state.plan = [Stretch(start, moment(start.date(), DAY_TURNS + DAY_MINUTES), "sleeping", persona.home)]
        self._adopt(ctx, question, answer, context.memories)

    def _adopt(self, ctx: AskContext, question: PlanDay, answer: Schedule, evidence: Sequence[Memory]) -> None:
        """Replace the plan from the answer's first part on. The past stays as it was."""
        state, since = self.state, question.since
        if diary := ctx.agent.part(Diary):
            diary.update(ctx, answer, question.diary, question.today, evidence)
        if not (new := question.stretches(answer)):
            return
        cut, end = max(new[0].start, since), _end_of_night(new, question, state.plan[-1].end)
        new.append(Stretch(new[-1].end, end, "sleeping", ctx.agent.persona.home))
        state.plan = [*clipped(state.plan, state.plan[0].start, cut), *clipped(new, cut, end)]
        text = "; ".join(each.describe() for each in self._ahead(since))
        ctx.remember(f"Plan for {spoken_date(question.day)}: {text}.", "plan", evidence, importance=2)


def _end_of_night(new: Sequence[Stretch], question: PlanDay, planned: datetime) -> datetime:
    """When the next day is planned: as planned, but sooner for one who is up by then, and never before bedtime."""
    end, bedtime = planned, new[-1].end
    if not isinstance(question, PlanHours):
        tomorrow = (question.day.weekday() + 1) % 7
        typed = moment(question.day, usual_day(question.context.persona.habits, tomorrow).wake)
        up = next((each.start for each in new if not is_sleep(each.activity)), typed)
        end = min(end, min(up, typed) + timedelta(days=1))
    return bedtime + _FALLING_ASLEEP if bedtime > end else end
