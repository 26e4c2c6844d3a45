"""The town, as it reads to a person who lives there."""

from collections.abc import Collection

from townsfolk.agents.human.guide import Guide
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.events import Told
from townsfolk.sim.players import Turn
from townsfolk.text.words import listed
from townsfolk.worlds.town import events
from townsfolk.worlds.town.actions import Floor, Noticed, Upcoming


class TownGuide(Guide):
    def introduction(self) -> str:
        """The rest of a resident's story is told as events."""
        me = self.persona
        return f"You are {me.name}{f' ({me.traits})' if me.traits else ''}, and your home is {me.home}."

    def take(self, told: Told) -> str | None:
        if isinstance(told.event, events.Halted):
            return ""
        return f"{self.clock.when(told.tick):%H:%M} {told.event.describe()}" if told.tick else None

    def situation(self, turn: Turn) -> list[str]:
        match turn.ask.about:
            case Upcoming(start=start):
                return [f"Plan your time from {self.clock.label(start)} on, one step after another."]
            case Floor() as floor:
                how = " on the phone" if floor.by_phone else ""
                overheard = f" {listed(floor.in_earshot)} can overhear." if floor.in_earshot else ""
                return [f"It is your turn{how} with {listed(floor.company)}.{overheard} To say nothing is to leave."]
            case Noticed(after_talk=True):
                return ["The conversation is over."]
            case Noticed(company=company):
                return [f"Near you: {listed(company)}." if company else ""]
        return super().situation(turn)

    def impossible(self, ask: Ask[Action]) -> Collection[str]:
        return [field for field, options in ask.options.items() if options == (None,)]


GUIDE = TownGuide
