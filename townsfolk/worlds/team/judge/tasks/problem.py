"""What every task has."""

import re
from collections.abc import Iterable, Mapping
from random import Random

from townsfolk.sim.tools import File, ToolResult
from townsfolk.text.words import fold, verbatim, words_in
from townsfolk.worlds.team.actions import NewPart
from townsfolk.worlds.team.handoffs import Fault, Part
from townsfolk.worlds.team.judge.workspace import Lines, Place, Workspace
from townsfolk.worlds.team.settings import TeamScenario

Answers = Mapping[str, str]


class Problem:
    """A task with its parts, its files and its right answers. A subclass makes them in `generate`."""

    statement: str
    parts: tuple[Part, ...]
    workspace: Workspace
    pages: tuple[File, ...] = ()
    """The sites that its members' browsers reach."""
    split = False
    """Whether members hold evidence that the others lack."""
    one_is_enough = False
    """Whether one find makes the other parts needless."""
    can_be_split = False
    has_score = True
    has_checker = True
    """If not, nobody may be told that no fault was found."""

    def __init__(self, scenario: TeamScenario, rng: Random) -> None:
        self.scenario, self.settings, self.user_brief = scenario, scenario.problem, scenario.user
        self.files: dict[Place, Lines] = {}
        self.key: dict[str, str] = {}
        """The right answers."""
        self.outcomes: dict[str, ToolResult] = {}
        """Of the commands that check parts, when they were last run."""
        self.generate(tuple(scenario.staff), rng)

    def generate(self, members: tuple[str, ...], rng: Random) -> None:
        raise NotImplementedError

    def score_answer(self, part: str, answer: str) -> float:
        """How right one part's answer is, from 0 to 1. By default, 1 if its words are those of the key."""
        return words_in(fold(answer)) == words_in(fold(self.key[part]))

    def credit(self, answers: Answers) -> dict[str, float]:
        """What each answer adds to the score."""
        return {part: self.score_answer(part, answer) / len(self.parts) for part, answer in answers.items()}

    def fault(self, part: str, answers: Answers) -> str | None:
        """The checker's objection to an answer. It goes by what a team could test for itself, never by the key."""
        return None

    def faults(self, answers: Answers) -> tuple[Fault, ...]:
        reasons = ((part, self.fault(part, answers)) for part in answers)
        return tuple(Fault(part=part, answer=answers[part], reason=reason) for part, reason in reasons if reason)

    def see(self, result: ToolResult) -> None:
        """Take note of what a member's tool did outside, such as posting a form."""

    def figures(self, answers: Answers) -> dict[str, float]:
        """Metrics of its own."""
        return {}

    def add_parts(self, new: Iterable[NewPart]) -> None:
        """Put a lead's parts before the task's one part, which then builds on them all."""
        whole, parts = self.parts[-1], dict[str, Part]()
        for each in new:
            name = _as_name(each.name)
            while name in (*parts, whole.name):
                name += "_2"
            needs = tuple(needed for needed in map(_as_name, each.needs) if needed in parts)
            parts[name] = Part(name=name, text=verbatim(each.text), needs=needs)
        self.parts = (*parts.values(), whole.model_copy(update={"needs": tuple(parts)}))


def _as_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text)
