"""A study's tables by name, and its report."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from townsfolk.analysis import report
from townsfolk.analysis.report import Figure
from townsfolk.analysis.sheets import Row, Sheet
from townsfolk.analysis.tables import with_arguments
from townsfolk.errors import BadInput, unknown
from townsfolk.experiments import reading
from townsfolk.experiments.studies import plots
from townsfolk.experiments.studies.folder import StudyFolder
from townsfolk.experiments.studies.outcomes import Outcome
from townsfolk.experiments.studies.results import OUTCOMES_SHOWN, Results, total
from townsfolk.experiments.studies.standings import Standings
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import Usage
from townsfolk.sim.clock import Time
from townsfolk.text.words import as_json

_OWN_COLUMNS = ("arm", "seed")
_IF_ANY = ("missing", "identical", "repeats", "left_out", "retries")


def results_in(path: Path) -> Results:
    """Those of a study's folder, or of a tournament's."""
    return Standings(path) if StudyFolder.read(path).plan.lineups else Results(path)


def read_table(
    results: Results, name: str, seat: str | None, at: Time | None, arguments: Mapping[str, object]
) -> tuple[Sequence[str], Iterator[Row]]:
    """One of the study's own tables; or that table of each run that counts, under `arm` and `seed`."""
    if name in (own := results.sheets):
        if not (seat is None and at is None):
            raise BadInput(f'"{name}" is about whole runs, and has no view of one seat or time; leave that out')
        sheet = with_arguments(own[name], arguments)()
        return sheet.columns, iter(sheet.rows)
    files = results.run_files()

    def read(file: Path) -> tuple[list[str], Iterator[Row]]:
        if name not in (known := reading.tables_of(replay := RunFile(file))):
            raise BadInput(unknown("table", name, [*own, *known]))
        columns, rows = reading.read_table(replay, name, seat, at, arguments)
        return [f"cast_{each}" if each in _OWN_COLUMNS else each for each in columns], rows

    # Arms may have casts with other columns. No row is read yet, and no file is held open.
    columns = list(dict.fromkeys(column for *_, file in files for column in read(file)[0]))

    def stacked() -> Iterator[Row]:
        for arm, seed, file in files:
            its_columns, rows = read(file)
            yield from ([arm, seed, *map(dict(zip(its_columns, row, strict=True)).get, columns)] for row in rows)

    return [*_OWN_COLUMNS, *columns], stacked()


def report_page(results: Results, outcomes: str | Sequence[str], traces: Sequence[Figure]) -> str:
    """`outcomes` are those to show, if not the usual ones."""
    names, figures = results.chosen(outcomes), list(traces)
    if isinstance(results, Standings):
        figures.insert(0, Figure(partial(plots.scores, None, results), "Each dot is one deal."))
        tables = {"Standings": _for_reading(results.standings_sheet()), "Pairs": _for_reading(results.pairs_sheet())}
        verdict, sections = results.verdict, []
    else:
        effects, summary = results.effects_sheet(outcomes=names), results.summary_sheet()
        tables, verdict = {}, _verdict(effects)
        clear = {row["outcome"] for row in effects.records() if row["verdict"] != "unclear"}
        sections = [
            (name, at < OUTCOMES_SHOWN and _picture(results, name), _about(name, effects), _about(name, summary))
            for at, name in enumerate(sorted(names, key=lambda name: name not in clear))
        ]
    kept = next((file for seed, arm in results.counted if (file := results.run_file(seed, arm)).exists()), None)
    return report.render(
        "study_report",
        study=results,
        verdict=verdict,
        is_tournament=isinstance(results, Standings),
        figures=[(picture, each) for each in figures if (picture := report.picture(each))],
        tables=tables,
        sections=sections,
        arms=_arms(results),
        outcomes={name: _definition(each) for name, each in results.plan.outcomes.items()},
        troubles=_troubles(results),
        versions=RunFile(kept).header.versions if kept else {},
    )


def _verdict(effects: Sheet) -> list[str]:
    """A sentence for each clear effect, with what it rests on, and one for the rest."""
    rows, lines = effects.records(), []
    if rows and all(row["low"] is None for row in rows):
        return ["No effect can be judged: too few different seeds count in all the arms that it compares."]
    for row in rows:
        if row["verdict"] != "unclear":
            size = "{difference:+.4g} ({low:.4g} to {high:.4g})".format_map(row)
            counts = ", ".join(f"{key}={row[key]}" for key in ("n", "missing", "fallbacks") if row[key])
            lines.append(f"{row['outcome']}: the {row['kind']} of {row['effect']} is {size}; {counts}.")
    if len(lines) < len(rows):
        allowing = f"once all {len(rows):,} comparisons are allowed for" if rows[1:] else "on these seeds"
        lines.append(
            f"No {'other ' if lines else ''}effect is clear {allowing}. That does not show that there is none."
        )
    return lines


def _picture(results: Results, name: str) -> str | None:
    return report.picture(Figure(partial(plots.outcome, None, results, name), name))


def _about(outcome: str, sheet: Sheet) -> Sheet:
    """The rows about one outcome, without the column that names it."""
    return _for_reading(Sheet(sheet.columns[1:], [row[1:] for row in sheet.rows if row[0] == outcome]))


def _for_reading(sheet: Sheet) -> Sheet:
    """With fewer digits, and without the counts that are zero throughout. Fallbacks are always shown."""
    shown = [at for at, name in enumerate(sheet.columns) if name not in _IF_ANY or any(row[at] for row in sheet.rows)]
    rows = sheet.for_reading().rows
    return Sheet([sheet.columns[at] for at in shown], [[row[at] for at in shown] for row in rows])


def _arms(results: Results) -> Sheet:
    """What each arm was and used, in all its runs."""
    rows: list[Row] = []
    for arm in results.plan.arms:
        records = [results.records[seed, arm.name] for seed in results.seeds]
        used = Usage.total("", [Usage("", each.calls, 0, each.tokens, each.cost) for each in records])
        minds = "; ".join(dict.fromkeys(each.minds for each in records if each.minds))
        counted = [each for (_, name), each in results.counted.items() if name == arm.name]
        failures = sum(each.fallbacks for each in records), total(each.retries for each in counted)
        settings = as_json(arm.varied)
        rows.append([arm.name, settings, minds, len(counted), used.calls, used.tokens, used.cost, *failures])
    return Sheet(["arm", "settings", "minds", "runs", "calls", "tokens", "dollars", "fallbacks", "retries"], rows)


def _troubles(results: Results) -> Sheet:
    """The runs that do not count, or are flagged."""
    rows = [
        [seed, arm, each.status, each.problem or each.reason, ", ".join(each.flags)]
        for (seed, arm), each in results.records.items()
        if each.flags or (seed, arm) not in results.counted
    ]
    return Sheet(["seed", "arm", "status", "why it does not count", "flags"], rows)


def _definition(outcome: Outcome) -> str:
    given = outcome.model_dump(exclude_defaults=True, exclude={"fingerprint"})
    if outcome.code:
        book = outcome.book
        given |= {"codebook": book.edition, "model": list(book.coders) or book.llm.model}
    return as_json(given)
