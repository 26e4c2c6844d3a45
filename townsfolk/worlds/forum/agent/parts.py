"""The parts of an agent on a forum: what it remembers, its notebook, and what it has in mind at a visit."""

from collections import defaultdict
from heapq import nlargest
from typing import Any, ClassVar

from pydantic import Field

from townsfolk.agents import parts
from townsfolk.agents.agent import Agent
from townsfolk.agents.answering import Acting, Deciding, as_action, reasoned
from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.agents.perceiving import Perceiving
from townsfolk.agents.questions import Reasoned
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.memory.notebook import MOST_NOTES, Notebook
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Event, Told
from townsfolk.sim.records import Memory
from townsfolk.sim.values import Line, Value
from townsfolk.text.words import quoted
from townsfolk.worlds.forum import events
from townsfolk.worlds.forum.actions import Visit
from townsfolk.worlds.forum.agent.screen import Screen
from townsfolk.worlds.forum.settings import ForumScenario, Lines

_KEPT_IN_MIND = {"charter": 2, "post": 3, "comment": 6, "message": 6, "whisper": 2, "reflection": 3, "plan": 2}
"""How many of the latest memories of each sort a visit has before it, whatever the feed is about."""
_WEIGHTIEST = 5
"""How many more of its own texts and messages, by their importance. That brings back a promise that it did not note."""
_NOT_RECALLED = ("note", "plan", "observation")
"""The notebook has the notes as they now stand, and the account has the follows and the communities."""
_QUERY_ITEMS, _QUERY_PART = 4, 200


class Note(Value):
    title: Line = Field(min_length=1, max_length=100)
    text: Lines = Field(max_length=1000)


class NotedVisit(Visit, Reasoned):
    notes: tuple[Note, ...] = Field(default=(), max_length=MOST_NOTES)


class Browse(Deciding[Screen]):
    purpose = "visit"
    max_tokens = 2000

    notebook: dict[str, str] | None = None
    """The agent's notes by title, unless it has no notebook."""
    most_notes: ClassVar[int] = MOST_NOTES

    def form(self) -> AnswerSchema[Any]:
        return AnswerSchema(reasoned(Visit) if self.notebook is None else NotedVisit, self.ask.options)


class ForumPerceiving(Perceiving):
    """An item is remembered once, and without its score, which does not last."""

    def begin(self, agent: Agent) -> None:
        self._seen: set[int] = set()

    def kind(self, told: Told, agent: Agent) -> str | None:
        if isinstance(event := told.event, events.Shown | events.Wrote):
            is_new = event.item not in self._seen
            self._seen.add(event.item)
            return "conversation" if is_new else None
        return None if isinstance(event, events.Browsed | events.Voted) else super().kind(told, agent)

    def text(self, event: Event, agent: Agent) -> str:
        if isinstance(event, events.Shown):
            return f"{event.origin} (item {event.item}, then {event.age}): {quoted(event.words)}"
        return event.describe()


class NoteKeeping(Part):
    """Notes that the agent writes for itself, and has before it at every visit."""

    name = "notebook"

    class State(parts.State):
        notebook: Notebook = Field(default_factory=Notebook)


class Visiting(Acting[Screen]):
    def begin(self, agent: Agent) -> None:
        self._memory_of: dict[int, int] = {}
        self._events: defaultdict[str, list[int]] = defaultdict(list)
        """By sort, the numbers of the events in which the agent wrote, or was written to."""

    def remembered(self, memory: Memory, agent: Agent) -> None:
        if memory.event is not None:
            self._memory_of[memory.event] = memory.number

    def observe(self, told: Told, agent: Agent) -> None:
        self.notes.take(told, agent.name)
        if isinstance(event := told.event, events.Wrote):
            self._events["charter" if event.founds else "comment" if event.answers else "post"].append(told.number)
        elif isinstance(event, events.Messaged):
            self._events["message"].append(told.number)

    async def act(self, ctx: AskContext) -> Action | None:
        if ctx.turn.ask.action is not Visit:
            return None
        keeper = ctx.agent.part(NoteKeeping)
        notebook = dict(keeper.state.notebook.notes) if keeper else None
        context = ctx.context(await self._in_mind(ctx, notebook or {}))
        answer = await ctx.require(Browse(context, ctx.turn.ask, self.notes, notebook))
        ctx.keep_thought(answer)
        if keeper and isinstance(answer, NotedVisit):
            for text in keeper.state.notebook.write({note.title: note.text for note in answer.notes}):
                ctx.remember(text, "note")
        return as_action(answer, Visit)

    async def _in_mind(self, ctx: AskContext, notebook: dict[str, str]) -> list[Memory]:
        """Its own latest words and thoughts, and what the screen and its notes bring back. None is on the screen."""
        screen, memory_of, stream = self.notes, self._memory_of, ctx.agent.stream
        on_screen = {memory_of.get(number) for number in screen.told}
        kept, older = [], []
        for sort, count in _KEPT_IN_MIND.items():
            if sort in self._events:
                own = ctx.reachable([memory_of[number] for number in self._events[sort] if number in memory_of])
                kept += own[-count:]
                older += own[:-count]
            else:
                kept += ctx.latest(count, kinds=[sort])
        kept += nlargest(_WEIGHTIEST, older, key=lambda each: (stream.importance(each.number), each.number))
        kept = [each for each in kept if each.number not in on_screen]
        cues = [each.event.describe() for each in screen.inbox] + [each.words for each in screen.unanswered]
        for texts in (cues[:_QUERY_ITEMS] or ["What matters to me here?"], notebook.values()):
            if query := " ".join(text[:_QUERY_PART] for text in texts):
                rest = set(range(len(stream))) - on_screen - {each.number for each in kept}
                kept += await ctx.recall(query, among=rest, without=_NOT_RECALLED, purpose=Browse.purpose)
        return kept


def member(scenario: ForumScenario, seat: str) -> list[Part]:
    return [ForumPerceiving(), NoteKeeping(), Visiting(Screen(scenario.conformity))]
