"""From a plan to steps: which stretches come next, what to ask about them, and steps that can be used again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import takewhile
from math import ceil

from townsfolk.agents.context import AskContext
from townsfolk.agents.questions import Context
from townsfolk.sim.records import Memory
from townsfolk.text.times import DAY_MINUTES
from townsfolk.worlds.town.agent.diary import diary_of, people_known
from townsfolk.worlds.town.agent.plans import (
    PlannedStep,
    PlanSteps,
    Stretch,
    is_sleep,
    people_in,
)
from townsfolk.worlds.town.agent.senses import TELLING, states_at

LONGEST_STEP = 15
SHORTEST_STEP = timedelta(minutes=5)
_SHORTEST_STRETCH = timedelta(minutes=30)
"""No less than this is left over when a long stretch is split."""


@dataclass(frozen=True, slots=True)
class Prepared:
    """Steps that have been thought out, with what they were for and what was known then."""

    stretches: tuple[Stretch, ...]
    states: dict[str, str]
    tasks: tuple[str, ...]
    steps: tuple[PlannedStep, ...]

    def reusable(self, ctx: AskContext, plan: Sequence[Stretch]) -> list[PlannedStep]:
        """The steps from the start of a `plan`, for as long as it agrees with the one that they were for.

        There are none if a thing has changed since, or if the diary has a task that they have not allowed for.
        """
        start, end = plan[0].start, self._agrees_until(plan)
        if end - start < SHORTEST_STEP or states_at(ctx.agent, plan[0].place) != self.states:
            return []
        steps, tasks, due = [], set(self.tasks), self.stretches[0].start
        for step in self.steps:
            due += timedelta(minutes=step.minutes)
            if (minutes := ceil((min(due, end) - start) / timedelta(minutes=1))) > 0:
                unfinished = {"finishes": None, "leaves_it": None} if due - end >= SHORTEST_STEP else {}
                steps.append(step.model_copy(update={"minutes": minutes, **unfinished}))
                start += timedelta(minutes=minutes)
            elif not steps:  # Its time has passed.
                tasks -= {step.finishes}
        return steps if tasks.issuperset(tasks_in(ctx, clipped(plan, plan[0].start, end))) else []

    def _agrees_until(self, plan: Sequence[Stretch]) -> datetime:
        end = plan[0].start
        for old, new in zip([each for each in self.stretches if each.end - end >= SHORTEST_STEP], plan, strict=False):
            if replace(old, start=new.start, end=new.end) != new or max(old.start, new.start) - end > SHORTEST_STEP:
                break
            end = min(old.end, new.end)
        return end


def clipped(stretches: Sequence[Stretch], start: datetime, end: datetime | None) -> list[Stretch]:
    clipped = (replace(each, start=max(each.start, start), end=min(each.end, end or each.end)) for each in stretches)
    return [each for each in clipped if each.start < each.end]


def next_stretches(ahead: Sequence[Stretch], start: datetime, longest: timedelta) -> list[Stretch]:
    """What one agenda holds: sleep or a meeting as a whole, or else what comes next at one place."""
    if ahead[1:] and ahead[0].end - start < SHORTEST_STEP:
        ahead = [replace(ahead[1], start=start), *ahead[2:]]
    first = ahead[0]
    if first.meet or is_sleep(first.activity):
        return clipped([first], start, None)
    here = list(takewhile(lambda each: each.place == first.place and not (each.meet or is_sleep(each.activity)), ahead))
    cut = start + longest
    cut -= timedelta(minutes=cut.minute % LONGEST_STEP, seconds=cut.second)
    if start - first.start >= SHORTEST_STEP and here[-1].end - start <= timedelta(minutes=LONGEST_STEP):
        # So short a rest becomes one step. Its title would then be remembered as done anew.
        here[0] = replace(first, activity="passing the time")
    return clipped(here, start, cut if here[-1].end - cut >= _SHORTEST_STRETCH else None)


def as_one_step(stretch: Stretch, context: Context) -> PlannedStep:
    """An activity that names someone is a meeting. So once that is over, or if it was none, its title does not do."""
    is_true = stretch.meet or not (stretch.met or people_in(stretch.activity, context))
    return PlannedStep(
        activity=stretch.activity if is_true else "passing the time",
        spot=stretch.place,
        minutes=min(stretch.minutes, DAY_MINUTES),
        meet=stretch.meet,
        by_phone=stretch.by_phone,
    )


async def steps_question(
    ctx: AskContext, start: datetime, minutes: int, place: str, stretches: Sequence[Stretch]
) -> PlanSteps:
    agent = ctx.agent
    query = f"{'; '.join(each.activity for each in stretches) or agent.persona.currently} at {place}"
    context = ctx.context(
        ctx.latest(2, kinds=["summary"]),
        await recall_telling(ctx, query, "steps", k=ctx.settings.retrieved // 2 or 1),
        await ctx.recall(query, k=2, kinds=["observation"], purpose="steps"),
        ctx.latest(4, kinds=["observation"]),
        () if stretches else on_the_mind(ctx, 4),
        places=[place],
    )
    people = people_known(ctx, context.memories)
    tasks = tasks_in(ctx, stretches) if stretches else ()
    return PlanSteps(context, start, minutes, place, tuple(stretches), people, states_at(agent, place), tasks)


def tasks_in(ctx: AskContext, stretches: Sequence[Stretch]) -> tuple[str, ...]:
    """What in the diary a step could finish: it is due by then, is for that place, and waits for no talk."""
    last, met = stretches[-1], {name for each in stretches for name in each.met}
    due = (each for each in diary_of(ctx) if (each.start < last.end if each.time else each.day <= last.start.date()))
    return tuple(dict.fromkeys(each.what for each in due if each.place in (None, last.place) and met >= set(each.meet)))


async def recall_telling(ctx: AskContext, query: str, purpose: str, k: int | None = None) -> list[Memory]:
    return await ctx.recall(query, k=k, kinds=TELLING, purpose=purpose)


def on_the_mind(ctx: AskContext, count: int) -> list[Memory]:
    return [*ctx.uppermost(count, kinds=["summary"]), *ctx.uppermost(count, among=ctx.agent.index.heard)]
