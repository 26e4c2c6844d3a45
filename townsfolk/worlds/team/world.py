"""The team, as the rest of Townsfolk sees it."""

from pathlib import Path

from townsfolk.files.folders import read_folder
from townsfolk.worlds.team.agent.member import member
from townsfolk.worlds.team.agent.rules import RULES
from townsfolk.worlds.team.judge.rules import TeamJudge, preflight
from townsfolk.worlds.team.metrics import headline
from townsfolk.worlds.team.secrets import TeamSecrets
from townsfolk.worlds.team.settings import GENERATED, ON_THE_WEB, TeamScenario
from townsfolk.worlds.world import Raw, World


def _with_own_task(raw: Raw, source: str) -> Raw:
    """A `task` of several words is the user's own. So is one in another script, which may have no spaces."""
    task, problem = raw.get("task"), raw.get("problem", {})
    is_own = isinstance(task, str) and (task.split()[1:] or not task.isascii()) and isinstance(problem, dict)
    return raw | {"task": "own", "problem": problem | {"text": task}} if is_own else raw


def _remarks(scenario: TeamScenario) -> list[str]:
    if scenario.task in (*GENERATED, *ON_THE_WEB) or not all(
        scenario.plays_by_rule(seat, "work") for seat in scenario.staff
    ):
        return []
    return ["Rules cannot do this task; name a model with --model."]


WORLD = World(
    name="team",
    folder=Path(__file__).parent,
    settings=TeamScenario,
    judge=TeamJudge,
    parts=member,
    rules=RULES,
    headline=headline,
    version=2,
    files={"mount": read_folder},
    remarks=_remarks,
    always_ends=True,
    secrets=TeamSecrets,
    question="What have you found?",
    preflight=preflight,
    expand=_with_own_task,
)
