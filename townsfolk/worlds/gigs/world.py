"""The gig market, as the rest of Townsfolk sees it."""

from collections.abc import Iterator
from pathlib import Path

from townsfolk.worlds.gigs.agent import worker
from townsfolk.worlds.gigs.checkers import checker_of
from townsfolk.worlds.gigs.judge import GigsJudge
from townsfolk.worlds.gigs.metrics import headline
from townsfolk.worlds.gigs.rule_mind import RULES
from townsfolk.worlds.gigs.secrets import GigsSecrets
from townsfolk.worlds.gigs.settings import GigsScenario
from townsfolk.worlds.world import World


def _remarks(scenario: GigsScenario) -> Iterator[str]:
    usual = scenario.seats.get("*") or scenario.llm.model or "rules"
    if scenario.tasks and {usual, *scenario.seats.values(), *scenario.minds.values()} == {"rules"}:
        yield "Rule players bid only for sums, sorting, spelling and meter readings. For other tasks, add --model."


WORLD = World(
    name="gigs",
    folder=Path(__file__).parent,
    settings=GigsScenario,
    judge=GigsJudge,
    parts=worker,
    rules=RULES,
    version=2,
    preflight=lambda scenario: [checker_of(each) for each in scenario.tasks],
    remarks=_remarks,
    headline=headline,
    always_ends=True,
    secrets=GigsSecrets,
    question="Which task was approved?",
    changeable=("reputation", "invited"),
)
