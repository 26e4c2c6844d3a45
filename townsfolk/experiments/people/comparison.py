"""A run or a study beside real people: those whose figures ship, or those of a user's file."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from townsfolk.analysis.intervals import Bounds
from townsfolk.analysis.sheets import Row, Sheet
from townsfolk.errors import BadInput
from townsfolk.experiments.people import observations
from townsfolk.experiments.people.findings import Finding, contrasts, judged, margin_of
from townsfolk.experiments.people.observations import SEAT, Observations, as_numbers
from townsfolk.experiments.people.own_people import of_people
from townsfolk.experiments.people.published import People, published
from townsfolk.experiments.people.samples import Cells, in_words, summarise
from townsfolk.experiments.studies.design import as_cell
from townsfolk.experiments.studies.reading import results_in
from townsfolk.files.io import File
from townsfolk.replays.reader import RunFile
from townsfolk.text.words import listed
from townsfolk.worlds.lab.formulas import as_text

_FEWEST_MATCHED = 4
"""A correlation has no interval with fewer people."""


@dataclass(frozen=True, slots=True)
class Comparison:
    people: People
    arms: Mapping[str, Cells]
    """The agents, by what sets a study's arms apart. With nothing to set apart, the only key is empty."""
    bounds: Mapping[str, Bounds]
    """By measure."""
    findings: Sequence[tuple[str, Finding]]
    """Each with its arm."""
    correlations: Sheet
    minds: str
    notes: Sequence[str]
    """Whatever was left out, or was not as the people had it."""

    @property
    def headline(self) -> str:
        counts = Counter(finding.verdict for _, finding in self.findings)
        return f"Figures that differ: {counts['differs']}. Alike: {counts['alike']}. Unclear: {counts['unclear']}."

    def sheet(self) -> Sheet:
        if list(self.arms) == [""]:
            return Sheet(Finding._fields, [finding for _, finding in self.findings]).rounded()
        return Sheet(("arm", *Finding._fields), [(arm, *finding) for arm, finding in self.findings]).rounded()


def compare(path: Path, people: File | pd.DataFrame | None, baseline: Path | None) -> Comparison:
    """`baseline` is a run or a study whose agents had no personas. It is compared too, as further arms."""
    runs, notes = _runs(path)
    if baseline:
        runs += [({"personas": "none", **varied}, replay) for varied, replay in _runs(baseline)[0]]
    found = [observations.of_run(replay, at) for at, (_, replay) in enumerate(runs)]
    everyone, own_rows = observations.pooled(found), None
    if people is None:
        real = _published_for(path, [replay for _, replay in runs])
        measures: Mapping[str, Sequence[str]] = dict.fromkeys(real.cells, ())
    else:
        own, left_out = of_people(people, everyone)
        measures, own_rows = own.measures, as_numbers(own, own.measures)
        cells = summarise(own_rows, _numbers(own_rows, own), list(own.conditions), own.alone)
        real = People("Your own file.", cells, everyone.limits)
        notes += [*left_out, *_unmatched(everyone, own)]
    if missing := [name for name in real.conditions if name not in everyone.conditions]:
        raise BadInput(f"{path}: has no value {missing[0]}, by which the people's figures go")
    by_arm = defaultdict(list)
    for (varied, _), each in zip(runs, found, strict=True):
        apart = {key: it for key, it in varied.items() if key.removeprefix("values.") not in real.conditions}
        by_arm[", ".join(f"{key}={as_cell(it):.60}" for key, it in apart.items())].append(each)
    rows = {arm: as_numbers(observations.pooled(its_runs), measures) for arm, its_runs in by_arm.items()}
    arms = {
        arm: summarise(its_rows, list(real.cells), real.conditions, everyone.alone) for arm, its_rows in rows.items()
    }
    minds = "; ".join(dict.fromkeys(replay.header.minds for _, replay in runs))
    notes += _notes([replay for _, replay in runs], everyone, real, arms)
    return compared(real, arms, minds, notes, _correlations(rows, own_rows, real))


def compared(
    people: People, arms: Mapping[str, Cells], minds: str, notes: Sequence[str], correlations: Sheet | None = None
) -> Comparison:
    bounds = {
        measure: people.bounds.get(measure) or _range(measure, [people.cells, *arms.values()])
        for measure in people.cells
    }
    margins = {measure: margin_of(cells, bounds[measure]) for measure, cells in people.cells.items()}
    found = [
        (arm, contrast)
        for arm, cells in arms.items()
        for measure in cells
        for contrast in contrasts(measure, cells[measure], people.cells[measure], bounds[measure], margins[measure])
    ]
    if not found:
        played = dict.fromkeys(in_words(each) or measure for measure, own in people.cells.items() for each in own)
        raise BadInput(f"the agents and the people have no figure in common. The people's are: {'; '.join(played)}")
    findings = list(zip((arm for arm, _ in found), judged([each for _, each in found]), strict=True))
    return Comparison(people, arms, bounds, findings, correlations or Sheet((), ()), minds, notes)


def _runs(path: Path) -> tuple[list[tuple[dict[str, Any], RunFile]], list[str]]:
    """Each run that counts, with the settings that its arm varies; and a study's warnings."""
    if not path.is_dir():
        return [({}, RunFile(path))], []
    results = results_in(path)
    varied = {arm.name: arm.varied for arm in results.plan.arms}
    unfinished = [f"{results.unfinished} runs have not finished, and are left out."] if results.unfinished else []
    return [(varied[arm], RunFile(file)) for arm, _, file in results.run_files()], unfinished + results.warnings


def _published_for(path: Path, runs: Sequence[RunFile]) -> People:
    names = {replay.scenario.get("compare_with", "") for replay in runs}
    if len(names) > 1 or not all(names):
        raise BadInput(
            f"{path}: repeats no one experiment whose figures ship; give people's own rows with --people FILE"
        )
    return published(names.pop())


def _numbers(rows: pd.DataFrame, own: Observations) -> list[str]:
    return [column for column in rows.columns if column.partition("=")[0] in own.measures]


def _range(measure: str, sides: Sequence[Cells]) -> Bounds:
    """From the least to the most that anyone showed. For shares, from 0 to 1."""
    cells = [cell for side in sides for cell in side.get(measure, {}).values()]
    values = [value for cell in cells for each in (cell.people, *cell.rounds.values()) if each for value in each.values]
    return (0, 1) if min(values) >= 0 and max(values) <= 1 else (min(values), max(max(values), min(values) + 1))


def _notes(runs: Sequence[RunFile], agents: Observations, people: People, arms: Mapping[str, Cells]) -> Iterator[str]:
    if stopped := sum(replay.progress.status != "finished" for replay in runs):
        yield f"{stopped} of the runs stopped early, and count as far as they got."
    if agents.failed:
        yield f"{agents.failed} of the agents' rows are left out, since an answer in them fell back."
    for name, level in people.rules:
        own = {replay.scenario.get("values", {}).get(name, replay.scenario.get(name)) for replay in runs}
        if own != {level}:
            yield f"The people had {name}={as_text(level)}, and the agents {as_text(sorted(own, key=str))}."
    known = {condition for own in people.cells.values() for condition in own}
    played = {condition: None for cells in arms.values() for own in cells.values() for condition in own}
    if unmatched := [in_words(each) for each in played if each not in known]:
        yield f"No people played under {'; '.join(unmatched)}, so those agents are left out."
    treatments = {name for replay in runs for key in ("between", "within") for name in replay.scenario.get(key, ())}
    if merged := sorted(treatments - set(people.conditions)):
        yield f"The people's figures do not go by {listed(merged)}, so the agents of all its levels are taken together."


def _unmatched(agents: Observations, people: Observations) -> Iterator[str]:
    ours, theirs = (
        each.rows.dropna(subset=[SEAT])[[SEAT, *people.conditions]].astype(object) for each in (agents, people)
    )
    if apart := theirs[SEAT].nunique() - theirs.drop_duplicates().merge(ours)[SEAT].nunique():
        yield (
            f"{apart} people have no agent in their own condition, and are in no correlation. "
            "A column of the cast that is named like a treatment gives each agent its person's level."
        )


def _correlations(arms: Mapping[str, pd.DataFrame], people: pd.DataFrame | None, real: People) -> Sheet:
    """For matched rows: how well an agent tells what its own person did.

    `no_persona` is what agents would reach who knew their condition and nothing of their person: the mean
    correlation when agents are shuffled among the people of their condition.
    """
    from scipy.stats import pearsonr

    rows: list[Row] = []
    keys = [SEAT, *real.conditions]
    for arm, agents in arms.items() if people is not None else ():
        for measure in real.cells:
            assert people is not None
            sides = [each.dropna(subset=[SEAT, measure]).groupby(keys)[measure].mean() for each in (agents, people)]
            both = pd.concat(sides, axis=1, join="inner", keys=["agent", "person"])
            if len(both) < _FEWEST_MATCHED:
                continue
            if both.nunique().min() < 2:
                rows.append([arm, measure, len(both), None, None, None, None])
                continue
            found = pearsonr(both["agent"], both["person"])
            blind = both["agent"].groupby(real.conditions).transform("mean") if real.conditions else both["agent"] * 0
            shuffled = blind.cov(both["person"]) / (both["agent"].std() * both["person"].std())
            figures = found.statistic, *found.confidence_interval(), shuffled
            rows.append([arm, measure, len(both), *map(float, figures)])
    return Sheet(("arm", "measure", "people", "correlation", "low", "high", "no_persona"), rows).rounded()
