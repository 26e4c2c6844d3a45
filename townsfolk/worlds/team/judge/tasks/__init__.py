"""Tasks: those that are generated from the seed and scored by code, and the user's."""

from random import Random

from townsfolk.errors import BadInput
from townsfolk.worlds.team.judge.tasks import browsing, finding, own, translating
from townsfolk.worlds.team.judge.tasks.problem import Problem
from townsfolk.worlds.team.settings import TeamScenario

_PROBLEMS: dict[str, type[Problem]] = {
    each.__name__.lower(): each
    for each in (
        finding.Decision,
        finding.Search,
        finding.Figures,
        browsing.Sites,
        browsing.Form,
        translating.Translation,
        translating.Markdown,
        own.Own,
    )
}


def problem_of(scenario: TeamScenario, rng: Random) -> Problem:
    if scenario.task not in _PROBLEMS:
        raise BadInput(f"task: only Townsfolk 0.1 has {scenario.task}; choose from {', '.join(_PROBLEMS)}")
    if scenario.problem.expect:
        raise BadInput("problem.expect: only Townsfolk 0.1 scores by phrases; give problem.checker, or a part's check")
    return _PROBLEMS[scenario.task](scenario, rng)
