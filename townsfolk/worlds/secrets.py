"""What a world says of its own secrets, so that they can be audited. It speaks for the rules, not for the judge."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from random import Random
from typing import Any, Generic, TypeVar

from townsfolk.sim.asks import Action
from townsfolk.sim.records import AskRecord
from townsfolk.sim.scripts import Actions, Cue
from townsfolk.sim.transcript import Transcript
from townsfolk.sim.values import Value
from townsfolk.worlds.people import Crowd
from townsfolk.worlds.scenario import Scenario

S = TypeVar("S", bound=Scenario)
C = TypeVar("C", bound=Crowd)


class Secrets(ABC, Generic[S]):
    """The secrets of one finished run. Nothing here may go by who was told an event: that is what is on trial."""

    def __init__(self, scenario: S, transcript: Transcript) -> None:
        self.scenario = scenario
        self.transcript = transcript

    @classmethod
    def marked(cls, scenario: S, mark: Callable[[str, str], str]) -> S:
        """The scenario with each private text replaced by `mark(its seat, text)`."""
        return scenario

    def misdirected_events(self) -> Iterator[str]:
        """A sentence for each event that was told to a seat which by the rules may never be told it."""
        return iter(())

    def texts_shown_to(self, reader: str) -> str:
        """Those of the scenario's texts about others that the rules show to a seat, such as a narrator."""
        return ""

    @abstractmethod
    def may_learn(self, reader: str, tick: int, origin: AskRecord, part: Value, field: str) -> bool:
        """Whether the rules let a seat be told, at a tick, the text in this field of a part of another's action."""

    @abstractmethod
    def redeal(self, seat: str, until: int, rng: Random) -> tuple[S, Actions] | None:
        """Other secrets and hidden actions that by the rules the seat cannot tell apart before a tick."""


class CrowdSecrets(Secrets[C]):
    """Of a world whose only private texts at the start are its people's briefs."""

    @classmethod
    def marked(cls, scenario: C, mark: Callable[[str, str], str]) -> C:
        return scenario.with_briefs(mark)

    def with_other_briefs(self, seat: str, twist: str) -> C:
        """The scenario, with a twist added to every brief but the seat's."""
        return self.scenario.with_briefs(lambda name, text: text if name == seat else text + twist)


def anonymous(*kinds: type[Action]) -> type[Secrets[Any]]:
    """The secrets of a world in which no seat may learn who took which action of these `kinds`.

    Totals may be told, and so may the words of other actions.
    """

    class Anonymous(Secrets[Any]):
        def may_learn(self, reader: str, tick: int, origin: AskRecord, part: Value, field: str) -> bool:
            return not isinstance(origin.action, kinds)

        def redeal(self, seat: str, until: int, rng: Random) -> tuple[Scenario, Actions]:
            """In each round, two of the others swap what they did."""
            records = self.transcript.asks.values()
            actions = {Cue.by_number(each.seat, each.number): each.action for each in records}
            rounds: defaultdict[object, list[AskRecord]] = defaultdict(list)
            for each in records:
                if each.seat != seat and isinstance(each.action, kinds):
                    rounds[each.tick, each.ask.action, tuple(each.ask.options.items())].append(each)
            for pair in (rng.sample(together, 2) for together in rounds.values() if together[1:]):
                for one, other in (pair, pair[::-1]):
                    actions[Cue.by_number(one.seat, one.number)] = other.action
            return self.scenario, actions

    return Anonymous
