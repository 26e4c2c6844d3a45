"""The generative agent in the lab, and the named strategies by which rules play."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from townsfolk.agents.agent import Agent
from townsfolk.agents.answering import Deciding, decide
from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.agents.perceiving import Perceiving
from townsfolk.agents.rules.mind import THINKING, Rules
from townsfolk.agents.thinking import Rating, Reflecting
from townsfolk.errors import BadInput
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Event, Told
from townsfolk.sim.records import Memory
from townsfolk.text.words import quoted
from townsfolk.worlds.lab import events
from townsfolk.worlds.lab.actions import Choice, Prompt, Reflection, Speech, Words
from townsfolk.worlds.lab.formulas import Datum, Missing, Path, as_text, evaluate
from townsfolk.worlds.lab.settings import LabScenario

_LATEST = 120
"""How many of the newest memories a prompt holds. Older ones come in only if they are retrieved."""


@dataclass(slots=True)
class Notes:
    """What a strategy goes by. All but its formulas come from what the seat was told."""

    formulas: Mapping[int, str]
    """By the phase's place in the scenario."""
    mine: defaultdict[str, list[Datum]] = field(default_factory=lambda: defaultdict(list))
    seen: defaultdict[str, list[Datum]] = field(default_factory=lambda: defaultdict(list))
    all_seen: defaultdict[str, list[Datum]] = field(default_factory=lambda: defaultdict(list))


class Choose(Deciding[Notes]):
    purpose = "choice"
    max_tokens = 900

    def check(self, answer: Any) -> Any:
        """A thought is remembered by itself, so it must say when it was."""
        thought = answer.thought and self.about.at.before(f"You thought, privately: {answer.thought}")
        return answer.model_copy(update={"thought": thought})


class Speak(Choose):
    purpose = "speech"


def _by_strategy(question: Choose) -> Action:
    """With no formula for the phase, a choice is drawn at random and nothing is said."""
    ask, prompt = question.ask, question.about
    if (formula := question.notes.formulas.get(prompt.phase)) is None:
        return ask.random_action(question.rng())
    rng = question.rng()

    def result(other: Datum | None = None) -> Datum:
        return evaluate(formula, partial(_look_up, question, other), lambda: rng)

    def number(value: Datum) -> float:
        if not isinstance(value, int | float):
            raise BadInput(f"the strategy {quoted(formula)} gives {value!r:.80}, where a number is needed")
        return float(min(max(value if prompt.decimals else round(value), prompt.low), prompt.high))

    if ask.action in (Speech, Words):
        return ask.action.model_validate(dict.fromkeys(ask.action.model_fields, as_text(result())))
    if ask.action is Choice:
        if (option := result()) not in ask.options["option"]:
            raise BadInput(f"the strategy {quoted(formula)} gives {option!r:.80}, which is none of the options")
        return Choice.model_validate({"option": option})
    if prompt.each_other:
        return ask.action.model_validate({"numbers": [number(result(each)) for each in prompt.others]})
    return ask.action.model_validate({"number": number(result())})


def _look_up(question: Choose, other: Datum | None, path: Path) -> object:
    prompt = question.about
    if (fact := dict(prompt.facts).get(".".join(path))) is not None:
        return fact
    if path[1:]:
        return getattr(question.notes, path[0])[path[1]]
    known = {"round": prompt.at.round, "game": prompt.at.game, "low": prompt.low, "high": prompt.high, "other": other}
    value = (known | {"options": question.ask.options.get("option")})[path[0]]
    return Missing("this phase has none") if value is None else value


RULES: Rules = {**THINKING, Choose: _by_strategy, Speak: _by_strategy}


class Participating(Part):
    """Answers the experiment's asks, with its record so far before it."""

    name = "acting"

    def __init__(self, notes: Notes) -> None:
        self.notes = notes

    def observe(self, told: Told, agent: Agent) -> None:
        if isinstance(event := told.event, events.Answered):
            self.notes.mine[event.variable].append(event.answer)
        elif isinstance(event, events.Shown):
            self.notes.seen[event.variable] = list(event.answers)
            self.notes.all_seen[event.variable] += event.answers

    async def act(self, ctx: AskContext) -> Action | None:
        ask = ctx.turn.ask
        if not isinstance(ask.about, Prompt):
            return None
        question, memories = Speak if ask.action is Speech else Choose, ctx.latest(_LATEST)
        if len(memories) == _LATEST:
            memories += ctx.latest(5, kinds=["reflection"]) + ctx.latest(5, kinds=["whisper"])
            memories += await ctx.recall(ask.about.text, purpose=question.purpose)
        return await decide(ctx, question(ctx.context(memories), ask, self.notes))


class _Perceiving(Perceiving):
    """Instructions stand at the top of every prompt. The record only marks where they changed."""

    def __init__(self) -> None:
        self._questions: dict[str, str] = {}
        """By variable, the latest that was answered. The record has a question only when it is new."""

    def observe(self, told: Told, agent: Agent) -> None:
        super().observe(told, agent)
        if isinstance(told.event, events.Answered):
            self._questions[told.event.variable] = told.event.question

    def kind(self, told: Told, agent: Agent) -> str | None:
        if isinstance(told.event, events.Instructed):
            return "observation" if len(agent.stream) else None
        return super().kind(told, agent)

    def text(self, event: Event, agent: Agent) -> str:
        if isinstance(event, events.Instructed):
            return event.at.before("Your instructions changed.")
        if isinstance(event, events.Answered):
            is_new = self._questions.get(event.variable) != event.question
            asked = f"You were asked: {quoted(event.question)} " if is_new else ""
            return event.at.before(f"{asked}{event.in_words('You', 'Your')}")
        if isinstance(event, events.Said) and event.actor == agent.name:
            return event.at.before(f"You said: {quoted(event.words)}")
        return super().text(event, agent)


class _Rating(Rating):
    """Rates only before a reflection, so that a round costs no more calls than it has questions."""

    def is_worth_a_call(self, memories: Sequence[Memory], ctx: AskContext) -> bool:
        return isinstance(ctx.turn.ask.about, Reflection) and bool(memories)


class _Reflecting(Reflecting):
    """Reflects after the rounds that the scenario names."""

    async def think(self, ctx: AskContext) -> None:
        if ctx.settings.reflection and isinstance(ctx.turn.ask.about, Reflection):
            await self.reflect(ctx)


def participant(scenario: LabScenario, seat: str) -> list[Part]:
    strategy = scenario.strategy_of(seat)
    formulas = {index: phase.rules[strategy] for index, phase in enumerate(scenario.phases) if strategy in phase.rules}
    return [_Perceiving(), _Rating(), _Reflecting(), Participating(Notes(formulas))]
