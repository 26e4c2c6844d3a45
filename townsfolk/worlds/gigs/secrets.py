"""What a worker may know, and other markets that would have looked the same to it."""

from random import Random

from townsfolk.sim.asks import Action
from townsfolk.sim.records import AskRecord
from townsfolk.sim.scripts import Actions
from townsfolk.sim.values import Value
from townsfolk.worlds.gigs.actions import Gig, Perform, Quote
from townsfolk.worlds.gigs.events import Briefed
from townsfolk.worlds.gigs.settings import GigsScenario
from townsfolk.worlds.secrets import CrowdSecrets


class GigsSecrets(CrowdSecrets[GigsScenario]):
    def may_learn(self, reader: str, tick: int, origin: AskRecord, part: Value, field: str) -> bool:
        return isinstance(origin.ask.about, Gig) and origin.ask.about.poster == reader

    def redeal(self, seat: str, until: int, rng: Random) -> tuple[GigsScenario, Actions]:
        """Others' briefs change, their pitches to others, and every true skill that has not yet been put to use."""
        asks, twist = self.transcript.asks, f" ({rng.randrange(10**6)})"
        tried = {
            (each.seat, each.ask.about.skill)
            for each in asks.values()
            if isinstance(each.action, Perform) and isinstance(each.ask.about, Gig) and each.tick < until
        }
        skills = {
            each.name: {
                k: v if each.name == seat or (each.name, k) in tried else round(rng.random(), 2) for k, v in each.skills
            }
            for each in (told.event for told in self.transcript.events if isinstance(told.event, Briefed))
        }

        def otherwise(record: AskRecord) -> Action:
            if (
                isinstance(record.action, Quote)
                and isinstance(gig := record.ask.about, Gig)
                and seat not in (record.seat, gig.poster)
            ):
                return record.action.model_copy(update={"pitch": twist})
            return record.action

        scenario = self.with_other_briefs(seat, twist)
        return scenario.model_copy(update={"skills": skills}), {cue: otherwise(record) for cue, record in asks.items()}
