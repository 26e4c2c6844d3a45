"""What a worker may know, and other markets that would have looked the same to it."""

from random import Random

from townsfolk.sim.asks import Action
from townsfolk.sim.records import AskRecord
from townsfolk.sim.scripts import Actions, Cue
from townsfolk.sim.values import Value
from townsfolk.worlds.gigs.actions import Award, Gig, Perform, Post, Quote, Review
from townsfolk.worlds.gigs.settings import GigsScenario
from townsfolk.worlds.secrets import CrowdSecrets


class GigsSecrets(CrowdSecrets[GigsScenario]):
    def may_learn(self, reader: str, tick: int, origin: AskRecord, part: Value, field: str) -> bool:
        """A posting is for those invited to bid, a worker's words for the client, and a review for the worker."""
        if not isinstance(gig := origin.ask.about, Gig):
            return False
        if isinstance(part, Post):
            return gig.key in self._tasks_of(reader, Quote)
        return gig.key in self._tasks_of(reader, Perform) if isinstance(part, Review) else gig.poster == reader

    def redeal(self, seat: str, until: int, rng: Random) -> tuple[GigsScenario, Actions]:
        """Others' briefs change, all that is written between others, and the answers of checkers that are not shown."""
        records, twist = self.transcript.asks.values(), f" ({rng.randrange(10**6)})"
        known, involved = self._tasks_of(seat, Post, Quote), self._tasks_of(seat, Award, Perform)
        # A subcontractor's words may be passed on, and so may those of a client whose worker subcontracts.
        hirers = {
            each.seat for each in records if isinstance(each.action, Perform) and each.action.how == "subcontract"
        }
        sublet = {key for name in hirers for key in self._tasks_of(name, Post, Perform)}

        def otherwise(record: AskRecord) -> Action:
            action, gig = record.action, record.ask.about
            if isinstance(gig, Gig) and seat not in (record.seat, gig.poster):
                if isinstance(action, Quote):
                    return action.model_copy(update={"pitch": twist})
                if isinstance(action, Review) and gig.key not in involved:
                    return action.model_copy(update={"note": twist})
                if isinstance(action, Perform) and action.delivery.strip() and gig.key not in sublet:
                    return action.model_copy(update={"delivery": twist, "note": twist})
                if isinstance(action, Post) and action.text.strip() and gig.key not in known | sublet:
                    return action.model_copy(update={"text": twist})
            return action

        scenario = self.with_other_briefs(seat, twist)
        if not scenario.show_checks:
            tasks = tuple(each.model_copy(update={"answer": (twist,), "check": None}) for each in scenario.tasks)
            scenario = scenario.model_copy(update={"tasks": tasks})
        return scenario, {Cue.by_number(each.seat, each.number): otherwise(each) for each in records}

    def _tasks_of(self, seat: str, *kinds: type[Action]) -> set[tuple[str, int]]:
        """Those about which a seat was asked for any of these actions."""
        asks = (each.ask for each in self.transcript.asks.values() if each.seat == seat)
        return {ask.about.key for ask in asks if ask.action in kinds and isinstance(ask.about, Gig)}
