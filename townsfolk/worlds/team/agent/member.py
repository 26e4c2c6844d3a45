"""The generative agent as a member of a team."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

from townsfolk.agents import parts
from townsfolk.agents.agent import Agent
from townsfolk.agents.context import AskContext
from townsfolk.agents.molting import Molting, as_entry
from townsfolk.agents.notes import NoteChanges, Notes, notes_at_hand
from townsfolk.agents.parts import Part
from townsfolk.agents.perceiving import Perceiving
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Event, Told
from townsfolk.worlds.team.actions import Choose, Delegate, Reply, Split, Work
from townsfolk.worlds.team.agent.desk import Desk
from townsfolk.worlds.team.agent.questions import AnswerAsUser, AtDesk, Decide, DoWork, HandOut, SplitTask, Worker
from townsfolk.worlds.team.events import Appointed, Briefed, Envelope, Spawned
from townsfolk.worlds.team.settings import GRADER, USER, Role, TeamScenario

_QUESTIONS: dict[type[Action], type[AtDesk[Any]]] = {
    Work: DoWork,
    Choose: Decide,
    Delegate: HandOut,
    Split: SplitTask,
    Reply: AnswerAsUser,
}


def member(scenario: TeamScenario, seat: str) -> list[Part]:
    own = scenario.staff.get(seat, Role()).error
    return [Working(scenario.error if own is None else own, trust=scenario.trust), TeamPerceiving(), Molting()]


class TeamPerceiving(Perceiving):
    def kind(self, told: Told, agent: Agent) -> str | None:
        if isinstance(told.event, Briefed | Appointed):
            return "background"
        return None if _is_status(told.event) else super().kind(told, agent)


class Working(Part):
    """Keeps the member's desk, and answers the team's asks."""

    class State(parts.State):
        since: int = 0
        """The number of the first memory of this context."""

    def __init__(self, error: float, *, trust: bool) -> None:
        self._error, self._trust = error, trust

    def begin(self, agent: Agent) -> None:
        agent.persona = self._worker = Worker(**asdict(agent.persona), error=self._error, trust=self._trust)
        self._desk = Desk(agent.name)
        if notes := agent.part(Notes):
            notes.is_put_away = agent.name in (USER, GRADER)

    def observe(self, told: Told, agent: Agent) -> None:
        """The briefing and the appointment always stand at the top of a prompt. The rest goes on the desk."""
        event = told.event
        if isinstance(event, Spawned):
            self._desk, self.state.since = Desk(agent.name), len(agent.stream)
            if notes := agent.part(Notes):
                notes.is_put_away = event.throwaway
            if molting := agent.part(Molting):
                molting.clear(agent)
        if isinstance(event, Briefed):
            agent.persona = self._worker = replace(self._worker, briefing=event)
        elif isinstance(event, Appointed):
            agent.persona = self._worker = replace(self._worker, post=event)
        elif not _is_status(event):
            self._desk.take(event)

    async def act(self, ctx: AskContext) -> Action | None:
        ask, briefing = ctx.turn.ask, self._worker.briefing
        question = next((each for action, each in _QUESTIONS.items() if issubclass(ask.action, action)), None)
        if briefing is None or question is None:
            return None
        notes = notes_at_hand(ctx.agent)
        entries = partial(self._entries, ctx.agent)
        answer = await ctx.require(
            question(ctx.context(), self._worker, briefing, self._desk, ask, entries, bool(notes))
        )
        ctx.keep_thought(answer)
        fields = {name: value for name, value in answer if name in ask.action.model_fields}
        if notes and isinstance(answer, NoteChanges):
            notes.change(answer, ctx)
            fields["done"] = fields["done"] and not answer.open_notes
        if isinstance(answer, Delegate) and answer.assignments:
            jobs = (f"{each.teammate} gets {', '.join(each.parts) or 'nothing'}" for each in answer.assignments)
            ctx.remember(f"You hand out work: {'; '.join(jobs)}.")
        return ask.action(**fields)

    def _entries(self, agent: Agent) -> list[str]:
        """The member's context: its memories since it was taken on, or last molted."""
        molting = agent.part(Molting)
        since = molting.state.since if molting else self.state.since
        memories = (agent.stream[number] for number in range(since, len(agent.stream)))
        return [as_entry(each) for each in memories if each.kind != "background"]


def _is_status(event: Event) -> bool:
    return isinstance(event, Envelope) and event.purpose == "status"
