"""What every generative agent does in any world: rate its memories, reflect, and answer an interviewer."""

from itertools import chain, zip_longest

from townsfolk.agents.agent import PERCEIVED
from townsfolk.agents.deliberation import Deliberation
from townsfolk.agents.questions import Context, Focus, Interview, Rate, Reflect
from townsfolk.sim.records import Memory


async def think(this: Deliberation) -> None:
    await rate(this)
    agent, settings = this.agent, this.settings
    rested = this.turn.tick >= agent.next_reflection
    if settings.reflection and rested and agent.unreflected >= settings.reflection_threshold:
        agent.unreflected = 0
        agent.next_reflection = this.turn.tick + agent.surroundings.clock.ticks(minutes=settings.reflection_gap_minutes)
        await reflect(this)


async def rate(this: Deliberation) -> None:
    """Rate the new memories in one call. In a crowd the least promising keep their provisional importance."""
    agent, stream = this.agent, this.agent.stream
    new = [stream[number] for number in agent.unrated if stream[number].tick <= this.turn.tick]
    agent.unrated = [number for number in agent.unrated if stream[number].tick > this.turn.tick]
    distinct = sorted({memory.text: memory for memory in new}.values(), key=lambda m: (m.importance, m.number))
    batch = sorted(distinct[-this.settings.rating_batch :], key=lambda memory: memory.number)
    answer = await this.ask(Rate(this.context(batch))) if batch else None
    ratings = dict(zip((memory.text for memory in batch), answer.ratings if answer else (), strict=False))
    for memory in new:
        if memory.text in ratings:
            stream.rate(memory.number, ratings[memory.text])
            this.turn.journal.ratings.append((memory.number, ratings[memory.text]))
        if memory.kind in PERCEIVED:
            agent.unreflected += stream.importance(memory.number)
            if _is_unsettling(this, memory):
                agent.unsettling.append(memory.number)


async def reflect(this: Deliberation) -> None:
    """Ask what is salient, gather evidence for each question, and keep the insights with what they cite."""
    settings = this.settings
    recent = this.latest(settings.reflection_records)
    topics = await this.ask(Focus(this.context(recent), settings.reflection_questions)) if recent else None
    if topics is None:
        return
    found = []
    for question in topics.questions:
        found.append(await this.recall("reflection", question, k=2 * settings.retrieved, with_persona=True))
        found.append(await this.recall("reflection", question, k=2, kinds=["reflection"]))
    context = this.context(filter(None, chain(*zip_longest(*found))))
    if answer := await this.ask(Reflect(context, topics.questions, settings.reflection_insights)):
        for each in answer.insights:
            this.conclude("reflection", each.insight, (context.memories[at - 1] for at in each.evidence))


async def interview(this: Deliberation, question: str) -> str | None:
    """An answer from memory. Neither the question nor the answer is remembered."""
    reply = await this.ask(Interview(await interview_context(this, question), question))
    return reply.answer if reply else None


async def interview_context(this: Deliberation, question: str) -> Context:
    now = this.agent.surroundings.clock.when(this.turn.tick)
    return this.context(
        await this.recall("interview", question, k=3 * this.settings.retrieved, with_persona=True),
        # Or else an old, dull fact would be crowded out even by a question that asks for it.
        await this.recall("interview", question, k=3, with_persona=True, by_relevance=True),
        this.appointments(now, 2),
        [memory for memory in this.latest(60, kinds=["plan"]) if memory.text.startswith("Plan for")][:1],
        this.latest(2, kinds=["observation"]),
        this.latest(2, kinds=["reflection"]),
        this.reachable(sorted(person.talks[-1] for person in this.agent.people.values() if person.talks)[-3:]),
        people=this.named_in([question]),
    )


def _is_unsettling(this: Deliberation, memory: Memory) -> bool:
    me = this.agent.persona.name
    own = memory.source == me or memory.kind == "whisper" or memory.text.startswith(f"{me} is ")
    return not own and this.agent.stream.importance(memory.number) >= this.settings.replan_importance
