"""What a world says of its own secrets, so that they can be audited. It speaks for the rules, not for the judge."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from random import Random
from typing import Generic, TypeVar

from townsfolk.sim.records import AskRecord
from townsfolk.sim.scripts import Actions
from townsfolk.sim.transcript import Transcript
from townsfolk.sim.values import Value
from townsfolk.worlds.scenario import Scenario

S = TypeVar("S", bound=Scenario)


class Secrets(ABC, Generic[S]):
    """The secrets of one finished run. Nothing here may go by who was told an event: that is what is on trial."""

    def __init__(self, scenario: S, transcript: Transcript) -> None:
        self.scenario = scenario
        self.transcript = transcript

    @classmethod
    def marked(cls, scenario: S, mark: Callable[[str, str], str]) -> S:
        """The scenario with each private text replaced by `mark(its seat, text)`."""
        return scenario

    @abstractmethod
    def may_learn(self, reader: str, tick: int, origin: AskRecord, part: Value, field: str) -> bool:
        """Whether the rules let a seat be told, at a tick, the text in this field of a part of another's action."""

    @abstractmethod
    def redeal(self, seat: str, until: int, rng: Random) -> tuple[S, Actions] | None:
        """Other secrets and hidden actions that by the rules the seat cannot tell apart before a tick."""
