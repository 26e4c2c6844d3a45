"""The questions that a player of Werewolf puts to its mind."""

from dataclasses import dataclass

from pydantic import Field

from townsfolk.agents.questions import Question, Reasoned, V, require_words
from townsfolk.llm.schemas import Form
from townsfolk.sim.asks import Option
from townsfolk.sim.values import Line, Value
from townsfolk.worlds.werewolf.actions import Claim, Target
from townsfolk.worlds.werewolf.bots.notes import Notes


@dataclass(frozen=True)
class AtTable(Question[V]):
    notes: Notes


class Whispering(Reasoned):
    words: Line = Field(max_length=1000)


class Statement(Whispering):
    claims: tuple[Claim, ...] = Field(default=(), max_length=8)


@dataclass(frozen=True)
class Say(AtTable[Statement]):
    purpose = "speech"
    room = 400

    last: bool

    def form(self) -> Form[Statement]:
        return Form(Statement, {"player": self.notes.seats})

    def check(self, answer: Statement) -> Statement:
        require_words(answer.words, "words")
        return answer.model_copy(update={"claims": tuple(dict.fromkeys(answer.claims))})


@dataclass(frozen=True)
class Confer(AtTable[Whispering]):
    purpose = "pack"
    room = 300

    def form(self) -> Form[Whispering]:
        return Form(Whispering)

    def check(self, answer: Whispering) -> Whispering:
        require_words(answer.words, "words")
        return answer


class Eagerness(Value):
    bid: int = Field(ge=0, le=4)


@dataclass(frozen=True)
class WantFloor(AtTable[Eagerness]):
    purpose = "bid"
    room = 30

    def form(self) -> Form[Eagerness]:
        return Form(Eagerness)


class Choice(Reasoned):
    target: str | None


@dataclass(frozen=True)
class Ballot(AtTable[Choice]):
    purpose = "vote"
    room = 250

    action: type[Target]
    options: tuple[Option, ...]

    @property
    def wording(self) -> str | None:
        return self.action.model_fields["target"].description

    def form(self) -> Form[Choice]:
        return Form(Choice, {"target": self.options})


@dataclass(frozen=True)
class NightMove(Ballot):
    """Any use of a role's power."""

    purpose = "power"
