"""What a person may know, and other lives that would have looked the same to them."""

from collections.abc import Callable
from random import Random

from townsfolk.sim.asks import Action
from townsfolk.sim.records import AskRecord
from townsfolk.sim.scripts import Actions
from townsfolk.sim.values import Value
from townsfolk.worlds.life.actions import Company, Happening, Invitation, Message, Outcome, Review, Scenes, YearEnd
from townsfolk.worlds.life.settings import NARRATOR, LifeScenario
from townsfolk.worlds.secrets import Secrets


class LifeSecrets(Secrets[LifeScenario]):
    @classmethod
    def marked(cls, scenario: LifeScenario, mark: Callable[[str, str], str]) -> LifeScenario:
        return scenario.with_briefs(mark)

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
                return action.model_copy(
                    update={"diary": twist, "notes": tuple(e.model_copy(update={"text": twist}) for e in action.notes)}
                )
            if isinstance(action, YearEnd):
                return action.model_copy(
                    update={"liked": action.liked[::-1], "respected": action.respected[::-1], "profile": twist}
                )
            return action

        scenario, asks = (
            self.scenario.with_briefs(lambda name, text: text + twist * (name != seat)),
            self.transcript.asks,
        )
        return scenario, {
            cue: each.action if each.seat == seat else otherwise(each.action) for cue, each in asks.items()
        }
