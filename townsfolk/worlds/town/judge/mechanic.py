"""The base class of a town's mechanics, ours and the user's."""

from typing import TYPE_CHECKING, ClassVar, Literal

from townsfolk.judges.base import Metrics
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Event
from townsfolk.sim.processes import Process

if TYPE_CHECKING:
    from townsfolk.worlds.town.judge.town import Town

Attempt = Literal["enter", "use", "talk"]


class Mechanic:
    """One set of rules in a town. Like a judge, it has no I/O, no wall clock and no model.

    Its settings are its annotated attributes that have a default. A method `on_<kind>(event, audience)`, such as
    `on_said`, is called for each event of that kind, later in the same tick. That method, `run` and `run_for` can be
    generators, which wait and ask as a judge's processes do.
    """

    private: ClassVar[tuple[type[Event], ...]] = ()
    """The events that nobody but their `actor` may be told. The leak audit checks that."""

    def __init__(self, town: "Town") -> None:
        self.town = town

    def run(self) -> Process | None:
        """The mechanic's process for the whole town, which starts with the run."""
        return None

    def run_for(self, name: str) -> Process | None:
        """Its process for the resident called `name`, which runs while they are in town."""
        return None

    def objection(self, name: str, attempt: Attempt, target: str) -> str | None:
        """Why the resident `name` cannot do something, in words that they are told; None lets them.

        The `attempt` is to "enter" a room, "use" a thing or "talk" to someone. `target` is the address of that room or
        thing, or the person's name.
        """
        return None

    def metrics(self) -> Metrics:
        """Numbers by name, which join the town's."""
        return {}

    @classmethod
    def may_read(cls, reader: str, writer: str, action: Action) -> bool | None:
        """For the leak audit: whether `reader` may be told the free text in an `action` of `writer`'s.

        None leaves it to the town's rule, which is that the two must be in one room.
        """
        return None
