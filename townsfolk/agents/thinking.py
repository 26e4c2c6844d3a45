"""What every generative agent does in any world: rate its memories, reflect, and answer an interviewer."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

from pydantic import Field

from townsfolk.agents import parts
from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.agents.questions import Context, Focus, Interview, Rate, Reflect
from townsfolk.sim.records import Memory

PERCEIVED = ("observation", "conversation", "whisper")
"""The kinds of memory that come from the world as it goes on."""


class Thinking(Part):
    """Comes first in every agent, and gives the parts after it their `ctx.new_memories`."""

    class State(parts.State):
        seen: int = 0
        """How many memories there were at the last `Think`."""
        not_yet_due: list[int] = Field(default_factory=list)
        """Those of them that were dated later."""

    async def think(self, ctx: AskContext) -> None:
        stream, state, now = ctx.agent.stream, self.state, ctx.turn.tick
        waiting = [stream[number] for number in (*state.not_yet_due, *range(state.seen, len(stream)))]
        ctx.new_memories = [memory for memory in waiting if 0 <= memory.tick <= now]
        state.seen, state.not_yet_due = len(stream), [memory.number for memory in waiting if memory.tick > now]


class Rating(Part):
    """Rates the importance of new memories in one call. If there are too many, the rest keep their kind's default."""

    class State(parts.State):
        waiting: list[int] = Field(default_factory=list)
        """The numbers of the memories that were not yet worth a call."""

    def is_worth_a_call(self, memories: Sequence[Memory], ctx: AskContext) -> bool:
        """Not for the agent's own thoughts alone."""
        return any(memory.event is not None for memory in memories)

    async def think(self, ctx: AskContext) -> None:
        waiting = ctx.unrated([*map(ctx.agent.stream.__getitem__, self.state.waiting), *ctx.new_memories])
        is_due = self.is_worth_a_call(waiting, ctx)
        self.state.waiting = [] if is_due else [memory.number for memory in waiting]
        distinct = sorted({each.text: each for each in waiting}.values(), key=lambda m: (m.importance, m.number))
        batch = sorted(distinct[-ctx.settings.rating_batch :], key=lambda memory: memory.number)
        if is_due and (answer := await ctx.ask(Rate(ctx.context(batch)))):
            ratings = dict(zip((memory.text for memory in batch), answer.ratings, strict=False))
            for memory in waiting:
                if memory.text in ratings:
                    ctx.rate(memory, ratings[memory.text])


class Reflecting(Part):
    """Reflects when the importance of what was perceived adds up to a threshold."""

    class State(parts.State):
        unreflected: int = 0
        """The summed importance of what was perceived since the last reflection."""
        not_before: int = 0
        """The tick from which it may reflect again."""

    async def think(self, ctx: AskContext) -> None:
        agent, settings, state = ctx.agent, ctx.settings, self.state
        perceived = (memory for memory in ctx.new_memories if memory.kind in (*PERCEIVED, "summary"))
        state.unreflected += sum(agent.stream.importance(memory.number) for memory in perceived)
        is_due = ctx.turn.tick >= state.not_before and state.unreflected >= settings.reflection_threshold
        if settings.reflection and is_due:
            # What came after the threshold was passed counts toward the next reflection.
            state.unreflected %= settings.reflection_threshold
            state.not_before = ctx.turn.tick + agent.clock.ticks(minutes=settings.reflection_gap_minutes)
            await self.reflect(ctx)

    async def reflect(self, ctx: AskContext) -> None:
        """Through `ctx`, ask what is worth thinking about, recall evidence, and remember the insights."""
        settings = ctx.settings
        recent = ctx.latest(settings.reflection_records)
        topics = await ctx.ask(Focus(ctx.context(recent), settings.reflection_questions)) if recent else None
        if topics is None:
            return
        found, recall = [], partial(ctx.recall, with_persona=True, purpose="reflection")
        for question in topics.questions:
            # What was only planned is no evidence, and routine is not to crowd out what was said.
            found.append(await recall(question, without=["observation", "plan", "commitment", "self", "correction"]))
            found.append(await recall(question, k=settings.retrieved // 2 or 1, kinds=["observation"]))
            found.append(await recall(question, k=2, kinds=["reflection"]))
        context = ctx.context(sorted(chain(*found), key=lambda memory: -memory.number))
        if answer := await ctx.ask(Reflect(context, topics.questions, settings.reflection_insights)):
            for each in answer.insights:
                ctx.remember(each.insight, "reflection", (context.memories[at - 1] for at in each.evidence))


async def interview(ctx: AskContext, question: str) -> str | None:
    """An answer from memory. Neither the question nor the answer is remembered."""
    reply = await ctx.ask(Interview(await interview_context(ctx, question), question))
    return reply.answer if reply else None


async def interview_context(ctx: AskContext, question: str) -> Context:
    recall = partial(ctx.recall, question, with_persona=True, purpose="interview")
    return ctx.context(
        await recall(k=3 * ctx.settings.retrieved, without=["observation", "plan", "commitment", "self", "correction"]),
        # An indirect question may match no line of a talk. So more talks are there, each in a few words.
        await recall(k=2 * ctx.settings.retrieved, kinds=["summary"]),
        await recall(kinds=["observation"]),
        await recall(k=1, kinds=["plan"]),
        # Or else an old, dull fact would be crowded out even by a question that asks for it.
        await recall(k=3, by_relevance=True),
        ctx.latest(3, kinds=["commitment"]),
        ctx.latest(1, kinds=["plan"]),
        ctx.uppermost(3, among=ctx.agent.index.heard),
        ctx.latest(2, kinds=["observation"]),
        ctx.latest(2, kinds=["reflection"]),
        ctx.reachable(sorted(person.talks[-1] for person in ctx.agent.index.people.values() if person.talks)[-3:]),
        people=ctx.named_in([question]),
    )
