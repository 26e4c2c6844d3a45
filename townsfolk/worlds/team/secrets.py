"""What a member may know, and other teams that would have looked the same to it."""

from collections.abc import Callable
from random import Random

from townsfolk.sim.records import AskRecord
from townsfolk.sim.scripts import Actions
from townsfolk.sim.values import Value
from townsfolk.worlds.secrets import Secrets
from townsfolk.worlds.team.actions import (
    Answer,
    AskUser,
    Assignment,
    CallIn,
    Edit,
    Hire,
    Mail,
    NewPart,
    Reply,
    SendBack,
    Spawn,
    Work,
    Write,
)
from townsfolk.worlds.team.events import Dealt
from townsfolk.worlds.team.settings import GRADER, USER, TeamScenario


class TeamSecrets(Secrets[TeamScenario]):
    @classmethod
    def marked(cls, scenario: TeamScenario, mark: Callable[[str, str], str]) -> TeamScenario:
        roles = {
            name: role.model_copy(update={"instructions": mark(name, role.instructions)})
            for name, role in scenario.staff.items()
        }
        return scenario.model_copy(update={"roles": roles, "user": scenario.user and mark(USER, scenario.user)})

    def may_learn(self, reader: str, tick: int, origin: AskRecord, part: Value, field: str) -> bool:
        """Outside a shared context only reports, messages and shared files travel; and in a vote, no reports."""
        if reader in self.scenario.sharing(origin.seat):
            return True
        if isinstance(part, Answer | Work):
            called_in = any(
                isinstance(r.action, Work) and (r.action.call_in or r.action.mail)
                for r in self.transcript.asks.values()
            )
            sealed = self.scenario.pattern == "vote" and not any(role.pattern for role in self.scenario.roles.values())
            return not sealed or called_in or reader in (GRADER, USER)
        if isinstance(part, Assignment):
            return reader == part.teammate
        if isinstance(part, Write | Edit):
            return part.path.startswith("/shared/")
        return isinstance(part, AskUser | Reply | CallIn | Mail | Spawn | Hire | SendBack | NewPart)

    def redeal(self, seat: str, until: int, rng: Random) -> tuple[TeamScenario, Actions]:
        """Others' instructions change, and files that the seat has not seen. Lengths stay: a budget counts them."""

        def otherwise(text: str) -> str:
            return "".join(rng.choice("abcdefgh") if letter.isalnum() else letter for letter in text)

        scenario, asks = self.scenario, self.transcript.asks
        own = (record.action for record in asks.values() if record.seat in scenario.sharing(seat))
        read = {each.path for action in own if isinstance(action, Work) for each in action.read}
        dealt = next(told.event for told in self.transcript.events if isinstance(told.event, Dealt))
        unread = {
            path: otherwise("\n".join(lines)) for owner, path, lines in dealt.files if not owner and path not in read
        }
        roles = {
            name: role if name == seat else role.model_copy(update={"instructions": otherwise(role.instructions)})
            for name, role in scenario.staff.items()
        }
        brief = scenario.user if seat == USER else otherwise(scenario.user)
        other = scenario.model_copy(update={"roles": roles, "files": scenario.files | unread, "user": brief})
        return other, {cue: record.action for cue, record in asks.items()}
