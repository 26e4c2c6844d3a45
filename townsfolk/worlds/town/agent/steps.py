"""From a plan to steps: which stretches come next, what to ask about them, and steps that can be used again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import takewhile

from townsfolk.agents.context import AskContext
from townsfolk.agents.questions import Context
from townsfolk.sim.records import Memory
from townsfolk.text.times import DAY_MINUTES
from townsfolk.worlds.town.agent.diary import diary_of, people_known
from townsfolk.worlds.town.agent.plans import (
    Breakdown,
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
    """Steps that have been thought out, with what they were for."""

    stretches: tuple[Stretch, ...]
    states: dict[str, str]
    breakdown: Breakdown

    @property
    def start(self) -> datetime:
        return self.stretches[0].start

    def fits(self, question: PlanSteps) -> bool:
        """Whether a question is on the same parts of the plan, at about the same times, with things as they were."""
        slack = timedelta(minutes=LONGEST_STEP)
        return (
            self.states == question.states
            and len(self.stretches) == len(question.stretches)
            and all(
                replace(old, start=new.start, end=new.end) == new
                and max(abs(old.start - new.start), abs(old.end - new.end)) <= slack
                for old, new in zip(self.stretches, question.stretches, strict=True)
            )
        )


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
    if first.start < start and here[-1].end - start <= timedelta(minutes=LONGEST_STEP):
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
    end = start + timedelta(minutes=minutes)
    tasks = dict.fromkeys(entry.what for entry in diary_of(ctx) if entry.time is None or entry.start < end)
    return PlanSteps(context, start, minutes, place, tuple(stretches), people, states_at(agent, place), tuple(tasks))


async def recall_telling(ctx: AskContext, query: str, purpose: str, k: int | None = None) -> list[Memory]:
    return await ctx.recall(query, k=k, kinds=TELLING, purpose=purpose)


def on_the_mind(ctx: AskContext, count: int) -> list[Memory]:
    return [*ctx.uppermost(count, kinds=["summary"]), *ctx.uppermost(count, among=ctx.agent.index.heard)]
