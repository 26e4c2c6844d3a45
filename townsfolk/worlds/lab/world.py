"""The lab, as the rest of Townsfolk sees it."""

from collections.abc import Iterator
from pathlib import Path

from townsfolk.text.words import listed
from townsfolk.worlds.lab.agent import RULES, participant
from townsfolk.worlds.lab.judge.rules import LabJudge
from townsfolk.worlds.lab.metrics import headline
from townsfolk.worlds.lab.networks import read_edges
from townsfolk.worlds.lab.rehearsal import rehearse
from townsfolk.worlds.lab.secrets import LabSecrets
from townsfolk.worlds.lab.settings import LabScenario
from townsfolk.worlds.world import World


def _remarks(scenario: LabScenario) -> Iterator[str]:
    played = dict.fromkeys(
        scenario.strategy_of(seat) for seat in scenario.cast if scenario.plays_by_rule(seat, "choice")
    )
    if played:
        yield f"Rule players follow {listed([each or 'chance' for each in played])}."


WORLD = World(
    name="lab",
    folder=Path(__file__).parent,
    settings=LabScenario,
    judge=LabJudge,
    parts=participant,
    rules=RULES,
    files={"network": read_edges},
    preflight=rehearse,
    remarks=_remarks,
    headline=headline,
    always_ends=True,
    secrets=LabSecrets,
    question="Why did you decide as you did?",
    changeable=("values", "instructions", "go_on", "until", "option_order", "reflect_every"),
)
