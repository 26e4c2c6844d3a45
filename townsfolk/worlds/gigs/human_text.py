"""The gig market, as it reads to a person who works in it."""

from collections.abc import Collection

from townsfolk.agents.human.guide import Guide
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.players import Turn
from townsfolk.text.words import verbatim
from townsfolk.worlds.gigs.actions import Gig


class GigsGuide(Guide):
    def situation(self, turn: Turn) -> list[str]:
        if not isinstance(gig := turn.ask.about, Gig):
            return []
        return [f"About {gig.describe()}: {verbatim(gig.text) if gig.text else 'what would you like done?'}"]

    def impossible(self, ask: Ask[Action]) -> Collection[str]:
        return () if "skill" in ask.options else ("skill",)


GUIDE = GigsGuide
