"""What a resident has committed to, and what is on their mind. The mind says both, and no pattern of words does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, Protocol

from pydantic import Field, TypeAdapter

from townsfolk.agents import parts
from townsfolk.agents.agent import Agent
from townsfolk.agents.context import AskContext
from townsfolk.agents.indexes import Person
from townsfolk.agents.parts import Part
from townsfolk.agents.questions import Question
from townsfolk.sim.events import Recalled, Told
from townsfolk.sim.records import Memory
from townsfolk.worlds.town.agent.plans import Commitment, Entry, PlannedStep
from townsfolk.worlds.town.agent.senses import Orienting
from townsfolk.worlds.town.events import Began, Joined, Walked

_MOST_SHOWN = 8
_STILL_ON = timedelta(hours=1)
"""How long after its start an entry stays."""
_MOST_PEOPLE = 16
_IMPORTANCE = 6
_OF_THE_PAST = ("importance", "focus", "reflection", "interview", "survey")
"""The questions that go by memories alone."""


class Arrangements(Protocol):
    """The fields of an answer that change the diary."""

    @property
    def currently(self) -> str | None: ...
    @property
    def commitments(self) -> Sequence[Commitment]: ...
    @property
    def settled(self) -> Sequence[int]: ...


@dataclass(slots=True)
class Task:
    """A step that is to finish something in the diary."""

    what: str
    activity: str
    end: datetime
    is_in_hand: bool = False


class Diary(Part):
    """An entry is shown in every prompt about what to do or say, for as long as its memory is within reach."""

    class State(parts.State):
        entries: list[Entry] = Field(default_factory=list)
        tasks: list[Task] = Field(default_factory=list)

    def begin(self, agent: Agent) -> None:
        self._shown: Sequence[Entry] = ()

    def observe(self, told: Told, agent: Agent) -> None:
        """An entry from an earlier run comes with the memory of having made it, which is by now the latest."""
        if isinstance(told.event, Recalled) and told.event.detail:
            entry = TypeAdapter(Entry).validate_json(told.event.detail)
            entries = [*self.state.entries, replace(entry, memory=len(agent.stream) - 1)]
            self.state.entries = sorted(entries, key=lambda each: each.start)
        if self.state.tasks and isinstance(event := told.event, Began | Walked | Joined):
            self._follow_tasks(event, agent.clock.when(told.tick), agent)

    def expect(self, steps: Sequence[PlannedStep], start: datetime) -> None:
        """These are the steps from `start` on, and some may finish what is in the diary."""
        self.state.tasks = [task for task in self.state.tasks if task.end <= start]
        for step in steps:
            start += timedelta(minutes=step.minutes)
            if step.finishes:
                self.state.tasks.append(Task(step.finishes, step.activity.lower(), start))

    def _follow_tasks(self, event: Began | Walked | Joined, now: datetime, agent: Agent) -> None:
        """A task is done if the resident was at it when its step ended."""
        if agent.name not in (event.actor, *(event.others if isinstance(event, Joined) else ())):
            return
        for task in self.state.tasks:
            if now < task.end:
                task.is_in_hand = isinstance(event, Began) and event.activity.lower() == task.activity
            elif task.is_in_hand and (done := [each for each in self.state.entries if each.what == task.what]):
                self.state.entries.remove(done[0])
                agent.remember(f"{agent.name} has done this, from the diary: {task.what}", importance=_IMPORTANCE)
        self.state.tasks = [task for task in self.state.tasks if now < task.end]

    def remembered(self, memory: Memory, agent: Agent) -> None:
        if memory.kind == "self" and memory.tick >= 0:
            for old in (agent.stream[number] for number in range(agent.index.persona_memories)):
                if old.text in agent.persona.currently:
                    agent.index.outdated.setdefault(
                        old.number, f"This was on your mind then, and may be over: {old.text}"
                    )
            agent.persona = replace(agent.persona, currently=memory.text, as_of=agent.clock.when(memory.tick))

    def coming(self, ctx: AskContext) -> tuple[Entry, ...]:
        entries = [entry for entry in self.state.entries if entry.start + _STILL_ON > ctx.now]
        known = {memory.number for memory in at_hand(ctx, [entry.memory for entry in entries])}
        return tuple(entry for entry in entries if entry.memory in known)[:_MOST_SHOWN]

    async def prepare(self, question: Question[Any], ctx: AskContext) -> None:
        self._shown = self.coming(ctx)

    def context(self, question: Question[Any], agent: Agent) -> str | None:
        if not self._shown or question.purpose in _OF_THE_PAST:
            return None
        lines = ["Your diary:"]
        for at, each in enumerate(self._shown, 1):
            is_due = each.time is not None and each.start < question.context.now
            lines.append(f"{at}. {each.describe():.200}{' [its time has come, so it may be done]' if is_due else ''}")
        return "\n".join(lines)

    def update(
        self, ctx: AskContext, answer: Arrangements, shown: Sequence[Entry], today: date, evidence: Sequence[Memory]
    ) -> list[tuple[Entry, Memory]]:
        """Take in an answer to a question that showed these entries. Gives what has changed, with its memory."""
        if answer.currently and answer.currently != ctx.agent.persona.currently:
            ctx.remember(answer.currently, "self", evidence, importance=3)
        if not ctx.settings.planning:
            return []
        entries, changes = [entry for entry in self.state.entries if entry.start + _STILL_ON > ctx.now], []
        for entry in [entry for at, entry in enumerate(shown, 1) if at in answer.settled and entry in entries]:
            entries.remove(entry)
            text = f"Struck from your diary, as done, moved or off: {entry.describe()}."
            changes.append((entry, ctx.remember(text, "commitment", importance=2)))
        for each in answer.commitments:
            day, number = today + timedelta(each.days_from_today), len(ctx.agent.stream)
            entry = Entry(each.what, day, each.time, each.where, each.meet, number)
            is_known = any(replace(old, memory=number) == entry for old in entries)
            if entry.start + _STILL_ON > ctx.now and not is_known:
                entries.append(entry)
                text = f"You put in your diary for {entry.describe()}."
                changes.append((entry, ctx.remember(text, "commitment", evidence, importance=_IMPORTANCE)))
        self.state.entries = sorted(entries, key=lambda entry: entry.start)
        return [(entry, memory) for entry, memory in changes if entry.start > ctx.now or entry in entries]


def diary_of(ctx: AskContext) -> tuple[Entry, ...]:
    return diary.coming(ctx) if (diary := ctx.agent.part(Diary)) else ()


def at_hand(ctx: AskContext, numbers: Sequence[int]) -> list[Memory]:
    """Those of these memories that can be recalled, with any that the resident is only now thinking."""
    stream = ctx.agent.stream
    fresh = [stream[number] for number in numbers if stream[number].tick > ctx.turn.tick]
    return [*ctx.reachable(numbers), *(fresh if ctx.settings.memory_window != 0 else ())]


_STRANGER = Person()


def people_known(ctx: AskContext, memories: Sequence[Memory], first: Sequence[str] = ()) -> tuple[str, ...]:
    """Whom a resident might mean to meet: those on their mind, then those most lately met, then phone contacts."""
    agent, persona = ctx.agent, ctx.agent.persona
    named = ctx.named_in([persona.currently, *(memory.text for memory in memories), persona.routine, persona.about])
    latest = {
        name: max([*each.background, *each.talks[-1:]], default=-1)
        for name, each in agent.index.people.items()
        if each != _STRANGER
    }
    met = sorted(latest, key=latest.__getitem__, reverse=True)
    expected = [name for entry in diary_of(ctx) for name in entry.meet]
    contacts = reversed(orienting.contacts) if (orienting := agent.part(Orienting)) else ()
    names = dict.fromkeys([*ctx.named_in([*first, *expected]), *named, *met, *contacts])
    return tuple(name for name in names if name != agent.name)[:_MOST_PEOPLE]
