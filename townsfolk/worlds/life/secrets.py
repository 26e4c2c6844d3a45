"""What a person may know, and other lives that would have looked the same to them."""

from random import Random

from townsfolk.sim.asks import Action
from townsfolk.sim.records import AskRecord
from townsfolk.sim.scripts import Actions
from townsfolk.sim.values import Value
from townsfolk.worlds.life.actions import Company, Happening, Invitation, Message, Outcome, Review, Scenes, YearEnd
from townsfolk.worlds.life.settings import NARRATOR, LifeScenario
from townsfolk.worlds.secrets import CrowdSecrets


class LifeSecrets(CrowdSecrets[LifeScenario]):
    def may_learn(self, reader: str, tick: int, origin: AskRecord, part: Value, field: str) -> bool:
        about = origin.ask.about
        if isinstance(part, Invitation | Message):
            return reader == part.to
        if isinstance(part, Outcome) and isinstance(about, Scenes):
            return reader in about.scenes[part.scene - 1].people
        return reader in (about.other, NARRATOR) if isinstance(about, Company) else isinstance(part, Happening)

    def redeal(self, seat: str, until: int, rng: Random) -> tuple[LifeScenario, Actions]:
        """Others' briefs, diaries, notes and profiles change, and whom they like and respect."""
        twist = f" ({rng.randrange(10**6)})"

        def otherwise(action: Action) -> Action:
            if isinstance(action, Review):
                notes = tuple(each.model_copy(update={"text": twist}) for each in action.notes)
                return action.model_copy(update={"diary": twist, "notes": notes})
            if isinstance(action, YearEnd):
                return action.model_copy(
                    update={"liked": action.liked[::-1], "respected": action.respected[::-1], "profile": twist}
                )
            return action

        asks = self.transcript.asks.items()
        actions = {cue: each.action if each.seat == seat else otherwise(each.action) for cue, each in asks}
        return self.with_other_briefs(seat, twist), actions
