"""The questions that a member puts to its mind."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self, cast

from pydantic import create_model

from townsfolk.agents.answering import reasoned
from townsfolk.agents.notes import NoteChanges
from townsfolk.agents.persona import Persona
from townsfolk.agents.questions import Question, Reasoned, V
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.asks import Action, Ask
from townsfolk.text.words import verbatim
from townsfolk.worlds.team.actions import AtWork
from townsfolk.worlds.team.agent.desk import Desk
from townsfolk.worlds.team.events import Appointed, Briefed


@dataclass(frozen=True, slots=True)
class Worker(Persona):
    briefing: Briefed | None = None
    post: Appointed | None = None
    error: float = 0
    """Of the rule mind."""
    trust: bool = False

    @property
    def tools(self) -> dict[str, str]:
        return dict(self.post.tools) if self.post else {}


class AtDesk(Question[V]):
    worker: Worker
    briefing: Briefed
    desk: Desk
    ask: Ask[Action]
    entries: Callable[[], list[str]]
    """Gives the member's context, which may molt after the question is made."""
    has_notes: bool
    halvings: int = 0
    """How often the endpoint has found the prompt too long."""

    @property
    def log(self) -> list[str]:
        entries = self.entries()
        dropped = len(entries) - (len(entries) >> self.halvings)
        return [f"({dropped} earlier entries did not fit.)", *entries[dropped:]] if dropped else entries

    @property
    def unshown_job(self) -> str:
        """What came with the job, if the member has molted since."""
        handed = cast(AtWork, self.ask.about).job.but(task="", parts=())
        shown = [each.answer for each in (*handed.facts, *handed.drafts)] + [each.reason for each in handed.faults]
        shown += [each.words for each in handed.notes]
        log = "".join(self.log)
        return "" if all(verbatim(each) in log for each in shown) else handed.describe()

    @property
    def records(self) -> dict[str, tuple[int, int]]:
        names = (each.name for each in self.briefing.team if each.name != self.worker.name)
        return {name: record for name in names if self.worker.trust and any(record := self.desk.record_of(name))}

    def form(self) -> AnswerSchema[V]:
        return AnswerSchema(reasoned(self.ask.action), self.ask.options)

    def shorter(self) -> Self:
        return replace(super().shorter(), halvings=self.halvings + 1)


class DoWork(AtDesk[Any]):
    purpose = "work"
    max_tokens = 4000

    def form(self) -> AnswerSchema[Any]:
        answer = _with_notes(self.ask.action) if self.has_notes else reasoned(self.ask.action)
        return AnswerSchema(answer, self.ask.options, omitted=cast(AtWork, self.ask.about).lacking)


@cache
def _with_notes(action: type[Action]) -> type[Any]:
    return create_model(action.__name__, __base__=(action, NoteChanges, Reasoned))


class Decide(AtDesk[Any]):
    purpose = "choice"
    max_tokens = 300


class HandOut(AtDesk[Any]):
    purpose = "delegation"
    max_tokens = 800


class SplitTask(AtDesk[Any]):
    purpose = "split"
    max_tokens = 1500


class AnswerAsUser(AtDesk[Any]):
    purpose = "user_reply"
    system = "user"
