"""How a world reads to a person. A world has its own as `GUIDE`, in a module `guide` of its package."""

from collections.abc import Collection

from townsfolk.agents.persona import Persona
from townsfolk.agents.wording import in_words
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.clock import Clock
from townsfolk.sim.events import Told
from townsfolk.sim.players import Turn


class Guide:
    """It has what an agent in the seat would have: the persona, the seat's events and its asks."""

    def __init__(self, persona: Persona, clock: Clock) -> None:
        self.persona = persona
        self.clock = clock

    def introduction(self) -> str:
        me = self.persona
        return f"You are {me.name}{f' ({me.traits})' * bool(me.traits)}. {me.about}"

    def take(self, told: Told) -> str | None:
        """Other words for an event than its own, if it needs them. With empty ones it is not shown."""
        return None

    def situation(self, turn: Turn) -> list[str]:
        """What to read before answering."""
        return [in_words(turn.ask.about)]

    def impossible(self, ask: Ask[Action]) -> Collection[str]:
        """The optional fields that could come to nothing now, and so are not offered."""
        return ()
