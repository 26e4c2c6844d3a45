"""How well a team's messages travel."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from townsfolk.files.validation import Settings

Purpose = Literal["control", "request", "task", "result", "mail", "status"]
"""The kinds of message, in the order in which those of one tick are delivered."""
PURPOSES: tuple[Purpose, ...] = get_args(Purpose)
Guarantee = Literal["at_most_once", "at_least_once", "exactly_once"]
Chance = Annotated[float, Field(ge=0, le=1)]


class Crash(Settings):
    who: str
    at: int = Field(default=0, ge=0)
    until: int | None = Field(default=None, ge=0)


class Guarantees(Settings):
    control: Guarantee = "exactly_once"
    request: Guarantee = "at_least_once"
    task: Guarantee = "exactly_once"
    result: Guarantee = "exactly_once"
    mail: Guarantee = "exactly_once"
    status: Guarantee = "at_most_once"


class BusSettings(Settings):
    """Times are in ticks."""

    loss: Chance = 0
    """Of each copy that is sent, and of each acknowledgement."""
    duplication: Chance = 0
    delay: int = Field(default=0, ge=0, le=1000)
    """The most; each copy draws its own."""
    crashes: tuple[Crash, ...] = ()
    guarantee: Guarantee | None = None
    """For every kind, in place of `guarantees`."""
    guarantees: Guarantees = Guarantees()
    retries: int = Field(default=4, ge=0, le=12)
    dead_letters: Literal["retry", "degrade", "alert"] = "degrade"
    max_depth: int = Field(default=6, ge=1, le=100)
    """How long a chain of events, each published because of the last, may grow."""
    heartbeat: int = Field(default=5, ge=1)
    timeout: int = Field(default=40, ge=1)
    """The silence after which a member is given up on."""
    job_limit: int = Field(default=1000, ge=1)
    grace: int = Field(default=3, ge=0)
    """Between being told to stop and being stopped."""

    def guarantee_of(self, purpose: Purpose) -> Guarantee:
        return self.guarantee or getattr(self.guarantees, purpose)
