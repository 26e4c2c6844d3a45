import itertools
from dataclasses import replace

import pytest

from tests.support.tools import needs_browser, needs_sandbox
from townsfolk.runs import in_memory
from townsfolk.runs.scenarios import built_in
from townsfolk.sim.events import EVERYONE
from townsfolk.sim.processes import Signal
from townsfolk.testing import CheckFailed, audit, check_world
from townsfolk.worlds.town import events
from townsfolk.worlds.town import world as town
from townsfolk.worlds.town.judge.town import Town
from townsfolk.worlds.werewolf import world as werewolf
from townsfolk.worlds.werewolf.judge import WerewolfJudge

SHORTER = {
    **{name: {"agents": 8, "years": 1, "weeks": 3} for name in ("life", "life-academy", "life-school")},
    "forum": {"agents": 20, "days": 1.3},
    "herding": {"agents": 20, "days": 0.5},
    "public-goods": {"people": 8, "punishment": True, "rounds": 4},
    "naming": {"people": 6, "rounds": 6},
    "gigs": {"needs": 3},
    "town": {"days": 0.5},
    "vending": {"days": 60},
    "arena": {"days": 30},
    "city": {"residents": 20, "days": 0.4},
}


MARKS = {"team-code": [needs_sandbox]} | {
    name: [needs_browser, pytest.mark.full] for name in ("team-form", "team-search")
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=MARKS.get(name, ())) for name in built_in()])
@pytest.mark.slow
def test_every_built_in_scenario_passes(name):
    assert check_world(name, redeals=4, settings=SHORTER.get(name)) is None


@pytest.mark.full
@pytest.mark.parametrize("name", SHORTER)
def test_the_long_scenarios_pass_at_their_full_length(name):
    assert check_world(name, redeals=4) is None


class Unrepeatable(WerewolfJudge):
    games = itertools.count()

    def rng(self, purpose, seat=""):
        return super().rng(f"{purpose} {next(self.games)}", seat)


class Endless(WerewolfJudge):
    def run(self):
        yield Signal()


class Brittle(WerewolfJudge):
    def speak(self, seat):
        yield from super().speak(seat)
        raise KeyError(seat)


class Leaky(WerewolfJudge):
    def tell(self, event, *, to):
        super().tell(event, to=EVERYONE)


@pytest.mark.parametrize(
    ("judge", "message"),
    [
        (Unrepeatable, "does not repeat"),
        (Endless, "had not ended"),
        (Brittle, "raised KeyError"),
        (Leaky, "private text"),
    ],
)
def test_a_faulty_world_fails_with_its_fault(judge, message, monkeypatch):
    monkeypatch.setattr(werewolf, "WORLD", replace(werewolf.WORLD, judge=judge))
    monkeypatch.setattr(in_memory, "LONGEST", 2000)
    with pytest.raises(CheckFailed, match=message):
        check_world("werewolf")


@pytest.mark.parametrize("kind", [events.Briefed, events.Began, events.Said])
def test_the_audit_catches_a_town_that_tells_everyone(kind, monkeypatch):
    class Loud(Town):
        def tell(self, event, *, to):
            super().tell(event, to=EVERYONE if isinstance(event, kind) else to)

    monkeypatch.setattr(town, "Town", Loud)
    assert f"the event {kind.kind} gives" in audit("town-small", seeds=1).leaks[0]
