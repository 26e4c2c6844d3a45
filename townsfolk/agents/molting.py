"""Molting: when an agent's context is full, it writes itself a summary and goes on from that."""

from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import Field

from townsfolk.agents import parts
from townsfolk.agents.agent import Agent
from townsfolk.agents.context import AskContext
from townsfolk.agents.notes import NoteChanges, notes_at_hand
from townsfolk.agents.parts import Part
from townsfolk.agents.questions import Question
from townsfolk.agents.wording import stamp
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.records import Memory
from townsfolk.sim.values import Text
from townsfolk.text.words import quoted, verbatim

_LONGEST_SUMMARY = 6000
_RULE_SUMMARY = 500
_LEAST_GAIN = 0.25
"""The share of the context that a molt must free to be worth a call."""


class Summary(NoteChanges):
    summary: Annotated[Text, Field(min_length=1, max_length=_LONGEST_SUMMARY)]


class Molt(Question[Summary]):
    """What must the agent still know, once these entries have left its context?"""

    purpose = "molt"
    max_tokens = 2500

    entries: tuple[str, ...]
    staying: tuple[str, ...]
    """The newer entries, which stay. They are shown so that the summary is not out of date."""
    has_notes: bool

    def form(self) -> AnswerSchema[Summary]:
        return AnswerSchema(Summary, omitted=() if self.has_notes else tuple(NoteChanges.model_fields))

    def rule(self) -> Summary:
        return Summary(summary=self.entries[-1][:_RULE_SUMMARY])

    def shorter(self) -> Self:
        return replace(self, entries=("(Earlier entries did not fit.)", *self.entries[len(self.entries) // 2 + 1 :]))


def as_entry(memory: Memory) -> str:
    """A memory as a line of the context."""
    return f"You thought: {quoted(memory.text)}" if memory.kind == "plan" else memory.text


class Molting(Part):
    """The context is all memories since the last molt. The latest summary is in every prompt."""

    longest_context = None

    class State(parts.State):
        summary: str = ""
        molts: int = 0
        since: int = 0
        """The number of the first memory in the context."""
        seen: int = 0
        """How many memories there were at the last question. Later ones are too new to be summed up."""

    def recent(self, agent: Agent, until: int | None = None) -> list[Memory]:
        """The memories in the context, without the background that every prompt has anyway."""
        numbers = range(self.state.since, len(agent.stream) if until is None else until)
        return [memory for number in numbers if (memory := agent.stream[number]).kind != "background"]

    def clear(self, agent: Agent) -> None:
        """Empty the context, with no summary."""
        self.state.summary, self.state.since = "", len(agent.stream)

    async def prepare(self, question: Question[Any], ctx: AskContext) -> None:
        agent, state, notes = ctx.agent, self.state, notes_at_hand(ctx.agent)
        sizes, most = [len(memory.text) for memory in self.recent(agent)], ctx.settings.context_characters
        leaving = len(self.recent(agent, state.seen))
        if sum(sizes) > most and sum(sizes[:leaving]) > most * _LEAST_GAIN:
            entries = tuple(f"[{stamp(agent.clock.when(each.tick))}] {as_entry(each)}" for each in self.recent(agent))
            molt = Molt(ctx.context(), entries[:leaving], entries[leaving:], has_notes=notes is not None)
            if answer := await ctx.ask(molt):
                state.summary, state.since, state.molts = answer.summary, state.seen, state.molts + 1
                if notes:
                    notes.change(answer, ctx)
        state.seen = len(agent.stream)

    def context(self, question: Question[Any], agent: Agent) -> str | None:
        summary = self.state.summary
        return f"Your own summary of what came earlier: {verbatim(summary)}" if summary else None
