"""The interface of an agent's parts, on which ours and the user's are written alike."""

import json
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationError

from townsfolk.errors import Stopped
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Told
from townsfolk.sim.records import Memory
from townsfolk.sim.values import snake_case

if TYPE_CHECKING:
    from townsfolk.agents.agent import Agent
    from townsfolk.agents.context import AskContext
    from townsfolk.agents.questions import Question


class State(BaseModel):
    """What a part keeps from ask to ask. Each field needs a default, and is stored as JSON whenever it changes."""

    model_config = ConfigDict(ser_json_inf_nan="constants")


class Part:
    """One faculty of an agent, such as planning. Subclass it, and override only the methods that you need.

    An annotated class attribute with a default, such as `hours: float = 4`, is a setting. All that the part changes as
    it runs belongs in `self.state`, an instance of its inner class `State`, so that a resumed run gets it back. Other
    attributes may hold only what follows from `observe` and `remembered`, which are called again for the past.
    """

    name: ClassVar[str] = ""
    """Its name in a scenario and in the table of states. By default, that of its class in snake case."""
    State: ClassVar[type[BaseModel]] = State
    longest_context: ClassVar[int | None] = 2000
    """The most characters that `context` may return. None is for a part that bounds it in its own way."""
    state: Any

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.name = cls.name or snake_case(cls.__name__)

    def begin(self, agent: "Agent") -> None:
        """Called once, before anything else, with the `agent` that the part belongs to."""

    def observe(self, told: Told, agent: "Agent") -> None:
        """Called with each event that the seat is `told`. It may call `agent.remember`."""

    def remembered(self, memory: Memory, agent: "Agent") -> None:
        """Called with each new `memory` of the `agent`, whichever part made it."""

    def context(self, question: "Question[Any]", agent: "Agent") -> str | None:
        """Return a paragraph to add to the prompt of a `question` that the `agent` is about to ask, or None.

        It may have 2,000 characters.
        """
        return None

    async def think(self, ctx: "AskContext") -> None:
        """Called whenever the judge gives the agent time to think. `ctx` is an `AskContext`."""

    async def prepare(self, question: "Question[Any]", ctx: "AskContext") -> None:
        """Called before a `question` goes to the mind. It may ask one of its own through `ctx`.

        No part prepares for that second question.
        """

    async def act(self, ctx: "AskContext") -> Action | None:
        """The answer to `ctx.turn.ask`, or None to leave it to another part. The last part is tried first."""
        return None


def storable_state(part: Part) -> dict[str, Any]:
    """A part's state as JSON holds it. Stops the run if a resumed one would not get the same back."""
    fields = part.state.model_dump(mode="json", warnings=False, fallback=repr)
    try:
        loaded = dict(part.State.model_validate_json(json.dumps(fields)))
    except ValidationError as error:
        wrong = [*error.errors()[0]["loc"][:1], *fields]
    else:
        # NaN equals nothing, but is written alike.
        own = dict(part.state)
        wrong = [name for name, value in loaded.items() if value != own[name] and repr(value) != repr(own[name])]
    if wrong:
        raise Stopped(
            f"{type(part).__name__}.state.{wrong[0]} is {getattr(part.state, str(wrong[0]))!r:.200}, which a resumed "
            "run would not get back; give the field the full type of what it holds, such as dict[str, float]"
        )
    return dict(fields)
