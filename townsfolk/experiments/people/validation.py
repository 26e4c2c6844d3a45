"""Testing a model: is it like people in the experiments whose figures ship, and does that outlast a change of form?"""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from townsfolk.analysis.sheets import Sheet
from townsfolk.errors import check_known
from townsfolk.experiments.people import observations
from townsfolk.experiments.people.comparison import Comparison, compared
from townsfolk.experiments.people.findings import Contrast, Finding, contrasts, judged, margin_of
from townsfolk.experiments.people.published import published
from townsfolk.experiments.people.samples import Cells, summarise
from townsfolk.experiments.studies.design import Arm, Design, check_all_used, seeds_from
from townsfolk.experiments.studies.results import Results
from townsfolk.replays.reader import RunFile
from townsfolk.runs.scenarios import Options
from townsfolk.text.spelling import all_spelt
from townsfolk.text.words import listed

AS_WRITTEN = "as written"


def _experiments() -> dict[str, dict[str, dict[str, Any]]]:
    """By scenario and variant, the settings. Those of `AS_WRITTEN` hold for the other variants too."""
    return tomllib.loads(Path(__file__).with_name("validation.toml").read_text(encoding="utf-8"))


def validation_design(options: Options, only: Sequence[str], seeds: int) -> Design:
    """A study with an arm for each scenario in each variant."""
    experiments, arms = _experiments(), []
    for name in all_spelt(only, experiments) or experiments:
        check_known("scenario with human figures called", name, experiments)
        for variant, own in experiments[name].items():
            settings = experiments[name][AS_WRITTEN] | dict(options.settings) | ({} if variant == AS_WRITTEN else own)
            if "cast" in settings:
                settings.pop("people", None)
            arms.append(Arm.of(f"{name}, {variant}", {}, name, replace(options, settings=settings)))
    check_all_used(options, arms)
    return Design(tuple({arm.name: arm for arm in arms}.values()), seeds_from(seeds, 0), {})


class Verdict(NamedTuple):
    scenario: str
    measure: str
    verdict: str
    reason: str


@dataclass(frozen=True, slots=True)
class Validation:
    comparisons: Mapping[str, Comparison]
    """By scenario, with an arm for each variant."""
    shifts: Sequence[tuple[str, str, Finding]]
    """Each variant beside the scenario as written, which stands where people do: the scenario, variant and finding."""
    minds: str
    notes: Sequence[str]

    def verdicts(self) -> Sheet:
        return Sheet(Verdict._fields, [each for name in self.comparisons for each in self._verdicts(name)])

    def shifts_sheet(self) -> Sheet:
        columns = [
            "scenario",
            "variant",
            *Finding._fields[:3],
            "changed",
            "as_written",
            *Finding._fields[5:8],
            "n_changed",
            "n_as_written",
            "verdict",
        ]
        return Sheet(columns, [(name, variant, *finding) for name, variant, finding in self.shifts]).rounded()

    def _verdicts(self, name: str) -> Iterator[Verdict]:
        plain = [finding for arm, finding in self.comparisons[name].findings if arm == AS_WRITTEN]
        for measure in dict.fromkeys(each.measure for each in plain):
            own = [each for each in plain if each.measure == measure]
            shifts = [(variant, each) for of, variant, each in self.shifts if (of, each.measure) == (name, measure)]
            if moved := {variant: each for variant, each in shifts[::-1] if each.verdict == "differs"}:
                reasons = [f"{variant}, {_said(each, 'as written')}" for variant, each in moved.items()]
                yield Verdict(name, measure, "echoes the prompt", "; ".join(reasons))
            elif unlike := [each for each in own if each.verdict == "differs"]:
                reasons = [_said(each, "people") for each in unlike[:3]] + (
                    [f"{len(unlike) - 3} more"] if unlike[3:] else []
                )
                yield Verdict(name, measure, "unlike people", "; ".join(reasons))
            elif unclear := _unclear(name, own, shifts):
                yield Verdict(
                    name, measure, "unclear", f"raise --seeds, since these are too uncertain: {'; '.join(unclear)}"
                )
            else:
                yield Verdict(name, measure, "like people", listed(list(dict.fromkeys(each.aspect for each in own))))


def _unclear(scenario: str, own: Sequence[Finding], shifts: Sequence[tuple[str, Finding]]) -> list[str]:
    """The aspects that are not shown to be as people's, and the variants that are not shown to change nothing."""
    aspects = dict.fromkeys(each.aspect for each in own if each.verdict == "unclear")
    variants = [each for each in _experiments()[scenario] if each != AS_WRITTEN]
    unproven = (each for each in variants if {it.verdict for of, it in shifts if of == each} != {"alike"})
    return [*aspects, *(f'the variant "{each}"' for each in unproven)]


def _said(finding: Finding, other: str) -> str:
    what = " at ".join(filter(None, [finding.aspect, finding.condition]))
    if finding.agents is None or finding.people is None:
        return f"{what} is {finding.difference:.2f} apart"
    return f"{what} is {finding.agents:.3g} ({other}: {finding.people:.3g})"


def validation_of(results: Results) -> Validation:
    """What a folder of `validation_design` shows."""
    runs = defaultdict(list)
    for arm, seed, file in results.run_files():
        runs[arm].append(observations.of_run(RunFile(file), seed))
    scenarios: defaultdict[str, dict[str, Cells]] = defaultdict(dict)
    notes = [f"{results.unfinished} runs have not finished, and are left out."] if results.unfinished else []
    for arm, own in runs.items():
        name, _, variant = arm.partition(", ")
        people, agents = published(name), observations.pooled(own)
        rows = observations.as_numbers(agents, dict.fromkeys(people.cells, ()))
        scenarios[name][variant] = summarise(rows, list(people.cells), people.conditions, agents.alone)
        notes += [f'{agents.failed} rows of "{arm}" are left out, since an answer fell back.'] if agents.failed else []
    comparisons = {name: compared(published(name), arms, results.minds, ()) for name, arms in scenarios.items()}
    found = [(name, *each) for name, comparison in comparisons.items() for each in _shifts(comparison)]
    shifts = zip(found, judged([contrast for *_, contrast in found]), strict=True)
    labelled = [(name, variant, finding) for (name, variant, _), finding in shifts]
    return Validation(comparisons, labelled, results.minds, notes + results.warnings)


def _shifts(comparison: Comparison) -> Iterator[tuple[str, Contrast]]:
    """Only means are compared, since each further test would make a real shift harder to show."""
    plain = comparison.arms.get(AS_WRITTEN, {})
    for variant, cells in comparison.arms.items():
        for measure in (each for each in cells if each in plain and variant != AS_WRITTEN):
            bounds = comparison.bounds[measure]
            margin = margin_of(comparison.people.cells[measure], bounds)
            found = contrasts(measure, cells[measure], plain[measure], bounds, margin)
            yield from ((variant, each) for each in found if each.aspect == "mean")
