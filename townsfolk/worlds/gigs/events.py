"""What is told in a gig market."""

from typing import Literal

from townsfolk.sim.events import Event
from townsfolk.text.words import quoted
from townsfolk.worlds.gigs.actions import Gig
from townsfolk.worlds.gigs.settings import Skill

State = Literal["posted", "claimed", "delivered", "rejected", "approved", "lapsed", "abandoned", "expired", "cancelled"]


class Briefed(Event):
    name: str
    skills: tuple[tuple[Skill, float], ...]
    credits: int
    effort: int
    fee_percent: int

    def describe(self) -> str:
        skills = ", ".join(f"{skill} {chance:.0%}" for skill, chance in self.skills)
        terms = f"An attempt costs effort worth {self.effort}, and the market keeps {self.fee_percent}% of each price."
        return f"{self.name} starts with {self.credits} credits. Private chances of being right: {skills}. {terms}"


class Canvassed(Event):
    skill: Skill

    def describe(self) -> str:
        return f"The market asks for cards for {self.skill}."


class Needed(Event):
    """`gig.budget` is what it is worth, or for a subcontract what the worker is to be paid."""

    gig: Gig
    credits: int

    def describe(self) -> str:
        gig = self.gig
        return f"{gig.poster}, who has {self.credits} credits, needs this done, which is worth {gig.budget}: {gig.text}"


class Announced(Event):
    actor: str
    gig: Gig

    def describe(self) -> str:
        return f"{self.gig.describe()} is open, for up to {self.gig.budget} credits: {self.gig.text}"


class Offered(Event):
    actor: str
    to: str
    gig: Gig
    price: int
    level: int
    reputation: float | None
    ratings: int
    trust: float
    words: str

    def describe(self) -> str:
        rated = f", has a mean rating of {self.reputation:.1f} from {self.ratings}" if self.reputation else ""
        pitch = f" They say: {quoted(self.words)}" if self.words else ""
        standing = f"claims level {self.level}{rated}, and is trusted {self.trust:.0%} by {self.to}"
        return f"{self.actor} bids {self.price} for {self.gig.describe()}, {standing}.{pitch}"


class Attempted(Event):
    """The worker is not told whether it is right."""

    name: str
    gig: Gig
    result: str

    def describe(self) -> str:
        return f"{self.name}'s attempt at {self.gig.describe()} gives {quoted(self.result)}."


class Moved(Event):
    gig: Gig
    state: State
    worker: str | None = None
    price: int | None = None
    right: bool | None = None
    """Of a delivery: what the check says."""
    answer: str | None = None

    def describe(self) -> str:
        verb = "has" if self.state in ("lapsed", "expired") else "is"
        whose = f", with {self.worker} at {self.price} credits" if self.worker else ""
        answer = f": {quoted(self.answer)}" if self.answer else ""
        check = "" if self.right is None else f" The check finds it {'right' if self.right else 'wrong'}."
        return f"{self.gig.describe()} {verb} {self.state}{whose}{answer}.{check}"


class Booked(Event):
    """The ledger's entries, told to nobody: the amount, from where, to where, and why."""

    entries: tuple[tuple[int, str, str, str], ...]

    def describe(self) -> str:
        return "; ".join(f"{amount} from {source} to {target} ({why})" for amount, source, target, why in self.entries)
