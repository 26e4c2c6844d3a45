"""The part that turns events into memories."""

from townsfolk.agents.agent import Agent
from townsfolk.agents.parts import Part
from townsfolk.sim.events import Event, Recalled, Told, Whispered


class Perceiving(Part):
    """Turns the events that a seat is told into memories. A subclass can choose which, and in what words."""

    def kind(self, told: Told, agent: Agent) -> str | None:
        """The kind of memory that the event in `told` becomes, or None if the `agent` does not remember it."""
        if isinstance(told.event, Whispered):
            return "whisper"
        if self.pins(told):
            return "background"
        return "conversation" if _is_speech(told.event) else "observation"

    def text(self, event: Event, agent: Agent) -> str:
        """The words in which the `agent` remembers an `event`."""
        return event.describe()

    def importance(self, event: Event, agent: Agent) -> int | None:
        """For an event so routine that no mind need rate it."""
        return None

    def pins(self, told: Told) -> bool:
        """Whether an event stays at the top of every prompt."""
        return told.event.pinned

    def observe(self, told: Told, agent: Agent) -> None:
        if isinstance(told.event, Recalled):
            agent.inherit(told.event)
            return
        if self.pins(told):
            agent.pin(told)
        kind = self.kind(told, agent)
        if kind is None or agent.is_loading:
            return
        text, fields = self.text(told.event, agent), told.event.__dict__
        if kind not in ("conversation", "whisper"):
            agent.remember(text, kind, importance=self.importance(told.event, agent))
            return
        to = fields.get("to")
        hearers = (to,) if isinstance(to, str) else to if isinstance(to, tuple) else ()
        agent.remember(text, kind, source=fields.get("actor"), to=hearers, words=fields.get("words"))


class PinningTheStart(Perceiving):
    """For a world with no prompts of its own: what the judge says at the very start, such as the rules, is pinned."""

    def pins(self, told: Told) -> bool:
        event = told.event
        return event.pinned or (told.tick == 0 and not isinstance(event, Whispered) and not _is_speech(event))


def _is_speech(event: Event) -> bool:
    return isinstance(event.__dict__.get("words"), str) and isinstance(event.__dict__.get("actor"), str)
