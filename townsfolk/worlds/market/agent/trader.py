"""The generative agent in business: its notebook, its plan for the week, and what it recalls each day."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar

from pydantic import Field

from townsfolk.agents import parts
from townsfolk.agents.agent import Agent
from townsfolk.agents.answering import as_action
from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.agents.persona import Persona
from townsfolk.agents.questions import Context
from townsfolk.memory.notebook import Notebook
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Event, Told
from townsfolk.worlds.market.actions import Shift
from townsfolk.worlds.market.agent.questions import AtDesk, Desk, Jottings, PlanWeek
from townsfolk.worlds.market.events import Sent
from townsfolk.worlds.market.settings import Strategy, TraderSettings

_RECALLED = 5.0
"""Times `agent.retrieved`. The prompt takes as many of them as fit."""
_CITED = 8
_QUERY_PART = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Proprietor(Persona):
    strategy: Strategy
    """For the rule mind. A model goes by `about`, which is the scenario's brief."""
    terms: Event | None = None
    """The rules of the game, as the judge last told them."""


class NoteKeeping(Part):
    """The trader's notebook. Without this part, nothing that a trader jots down is kept."""

    name = "notebook"

    class State(parts.State):
        notebook: Notebook = Field(default_factory=Notebook)
        look_up: str = ""
        """What to search the memory for at the next turn."""

    def jot(self, ctx: AskContext, answer: Jottings, day: int) -> None:
        notebook = self.state.notebook
        for text in notebook.write({note.title: note.text for note in answer.notes}):
            ctx.remember(text, "plan")
        for reminder in answer.reminders:
            notebook.remind(day + reminder.in_days, reminder.text)
            ctx.remember(f"Reminder for day {day + reminder.in_days}: {reminder.text}", "plan")
        self.state.look_up = answer.look_up


class TraderState(parts.State):
    unread: list[int] = Field(default_factory=list)
    """The numbers of the events since the last turn."""
    plan: str = ""
    planned_week: int = -1


class Trading(Part, ABC):
    """Keeps the books, plans the week, and answers each day's ask."""

    terms: ClassVar[type[Event]]
    """The kind of event that tells the rules."""
    books: Any
    """What the trader has made of the judge's events, for templates."""

    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy
        self._events: dict[int, Event] = {}

    @abstractmethod
    def question(self, ctx: AskContext, context: Context, desk: Desk) -> AtDesk[Any]:
        """The day's question. Its answer has the fields of the action, besides its private ones."""

    def begin(self, agent: Agent) -> None:
        agent.persona = self._persona = Proprietor(**asdict(agent.persona), strategy=self.strategy)

    def observe(self, told: Told, agent: Agent) -> None:
        if isinstance(told.event, self.terms):
            self.take_terms(told.event, agent)
        self._events[told.number] = told.event
        self.state.unread.append(told.number)

    def take_terms(self, terms: Event, agent: Agent) -> None:
        agent.persona = replace(self._persona, terms=terms)

    async def act(self, ctx: AskContext) -> Action | None:
        ask, state, keeper = ctx.turn.ask, self.state, ctx.agent.part(NoteKeeping)
        if not isinstance(ask.about, Shift):
            return None
        day, notes = ask.about.day, keeper.state if keeper else NoteKeeping.State()
        notes.notebook.forget_before(day)
        settings = ctx.settings if isinstance(ctx.settings, TraderSettings) else TraderSettings()
        news = tuple(self._events[number] for number in state.unread)
        desk = Desk(day, news, notes.notebook, state.plan if settings.planning else "", settings)
        context = await _context(ctx, news, notes.look_up)
        if settings.planning and (day - 1) // 7 > state.planned_week:
            state.planned_week = (day - 1) // 7
            if week := await ctx.ask(PlanWeek(context, desk, self.books)):
                state.plan, desk = week.plan, replace(desk, plan=week.plan)
                ctx.remember(f"Plan for the week from day {day}: {week.plan}", "plan", context.memories[:_CITED])
        answer = await ctx.require(self.question(ctx, context, desk))
        state.unread, self._events = [], {}
        ctx.keep_thought(answer, context.memories[:_CITED])
        if keeper:
            keeper.jot(ctx, answer, day)
        return as_action(answer, ask.action)


async def _context(ctx: AskContext, news: Sequence[Event], look_up: str) -> Context:
    latest = [event for event in news if event.kind != Sent.kind][-4:]
    query = " ".join(event.describe()[:_QUERY_PART] for event in latest) or "How is the business doing?"
    return ctx.context(
        ctx.latest(ctx.settings.retrieved, kinds=["whisper"]),
        await ctx.recall(look_up, purpose="look_up") if look_up else (),
        ctx.latest(ctx.settings.reflection_insights, kinds=["reflection"]),
        await ctx.recall(query, k=round(_RECALLED * ctx.settings.retrieved), purpose="business"),
    )
