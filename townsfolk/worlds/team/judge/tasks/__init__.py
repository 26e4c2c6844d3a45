"""Tasks that are generated from the seed and scored by code."""

from townsfolk.worlds.team.judge.tasks import asking, finding, writing
from townsfolk.worlds.team.judge.tasks.problem import Own, Problem

PROBLEMS: dict[str, type[Problem]] = {
    each.__name__.lower(): each
    for each in (
        finding.Decision,
        finding.Search,
        writing.Translation,
        writing.Essay,
        writing.Figures,
        asking.Form,
        asking.Code,
        Own,
    )
}
