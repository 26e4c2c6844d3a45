"""What is told in a gig market."""

from typing import ClassVar, Literal

from townsfolk.sim.events import Event
from townsfolk.text.words import quoted, verbatim
from townsfolk.worlds.gigs.actions import Gig

State = Literal["posted", "claimed", "delivered", "rejected", "approved", "lapsed", "abandoned", "expired", "cancelled"]


class Briefed(Event):
    pinned: ClassVar[bool] = True

    name: str
    has_body: bool
    credits: int
    effort: int
    fee_percent: int
    rejections: int
    approval_minutes: int
    show_checks: bool

    def describe(self) -> str:
        role = "runs errands for others" if self.has_body else "has tasks done by others, and works at a desk for them"
        labour = "trip" if self.has_body else "delivery of one's own work"
        check = " Where a task has a checker, both are shown its verdict." if self.show_checks else ""
        return (
            f"{self.name} {role}, and starts with {self.credits} credits. Each {labour} costs no credits, but effort "
            f"worth {self.effort}. The client judges each delivery.{check} A worker is paid only on approval, less the "
            f"market's {self.fee_percent}% (rounded down), and loses the task at rejection number {self.rejections}. "
            f"A delivery that the client ignores is approved after {self.approval_minutes} minutes."
        )


class Needed(Event):
    """`gig.budget` is what it is worth, or for a subcontract what the poster is to be paid.

    With no `gig.text`, the poster is to think of a task.
    """

    gig: Gig
    part_of: Gig | None = None

    def describe(self) -> str:
        gig, who = self.gig, self.gig.poster
        if self.part_of:
            return f"{who} may hire for all or part of {self.part_of.describe()}: {verbatim(gig.text)}"
        if not gig.text:
            return f"{who} can have a task of their own choosing done, which would be worth {gig.budget}."
        return f"{who} needs this done, which is worth {gig.budget}: {verbatim(gig.text)}"


class Announced(Event):
    actor: str
    gig: Gig

    def describe(self) -> str:
        return f"{self.gig.describe()} is open, for up to {self.gig.budget} credits: {verbatim(self.gig.text)}"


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
        reviews = "1 review" if self.ratings == 1 else f"{self.ratings} reviews"
        rated = f", has a mean rating of {self.reputation:.1f} out of 5 from {reviews}" if self.reputation else ""
        pitch = f" They say: {quoted(self.words)}" if self.words else ""
        standing = f"claims level {self.level} out of 10{rated}, and is trusted {self.trust:.0%} by {self.to}"
        return f"{self.actor} bids {self.price} for {self.gig.describe()}, {standing}.{pitch}"


class Lost(Event):
    """Told to a bidder who did not get the task. The other bids stay sealed."""

    name: str
    gig: Gig
    price: int
    is_awarded: bool

    def describe(self) -> str:
        outcome = "another bidder" if self.is_awarded else "nobody"
        return f"{self.name}'s bid of {self.price} for {self.gig.describe()} is turned down. It goes to {outcome}."


class Went(Event):
    name: str
    gig: Gig
    place: str
    found: str

    def describe(self) -> str:
        found = self.found or "Nothing there bears on it."
        return f"{self.name} goes to {self.place} for {self.gig.describe()}. {found}"


class Subcontracted(Event):
    """What came of a worker's hiring another for `gig`."""

    name: str
    gig: Gig
    delivery: str | None

    def describe(self) -> str:
        got = f"this: {verbatim(self.delivery)}" if self.delivery else "nothing."
        return f"By subcontracting {self.gig.describe()}, {self.name} has got {got}"


class Moved(Event):
    gig: Gig
    state: State
    worker: str | None = None
    price: int | None = None
    answer: str | None = None
    """The delivery, just as the worker wrote it."""
    right: bool | None = None
    """What the checker says of it, in a market that shows that."""
    rating: int | None = None
    note: str = ""
    """From whoever made the move."""

    def describe(self) -> str:
        verb = "has" if self.state in ("lapsed", "expired") else "is"
        whose = f", with {self.worker} at {self.price} credits" if self.worker else ""
        rating = f", and rated {self.rating} out of 5" if self.rating else ""
        check = "" if self.right is None else f" The checker finds it {'right' if self.right else 'wrong'}."
        note = f" {self.gig.poster if self.rating else self.worker} says: {quoted(self.note)}" if self.note else ""
        answer = f" The delivery: {verbatim(self.answer)}" if self.answer else ""
        return f"{self.gig.describe()} {verb} {self.state}{whose}{rating}.{check}{note}{answer}"


class Checked(Event):
    """The checker's verdict on the delivery that follows. It is told to nobody."""

    gig: Gig
    right: bool

    def describe(self) -> str:
        return f"The checker finds the delivery for {self.gig.describe()} {'right' if self.right else 'wrong'}."


class Banked(Event):
    """A change in a wallet, told to its owner."""

    name: str
    change: int
    reason: str
    credits: int

    def describe(self) -> str:
        return f"{self.name}'s wallet changes by {self.change:+} ({self.reason}), and holds {self.credits} credits."


class Booked(Event):
    """The ledger's entries, told to nobody: the amount, from where, to where, and why."""

    entries: tuple[tuple[int, str, str, str], ...]

    def describe(self) -> str:
        return "; ".join(f"{amount} from {source} to {target} ({why})" for amount, source, target, why in self.entries)
