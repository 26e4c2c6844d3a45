"""The command that runs a study."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from townsfolk.cli import options as o
from townsfolk.cli.output import CHECK_FAILED, STOPPED, say, say_json, say_table, warn

if TYPE_CHECKING:
    from townsfolk.studies.results import Sheet, Study

_REASONS_SHOWN = 5


def study(
    context: typer.Context,
    scenario: Annotated[str, typer.Argument(metavar="SCENARIO-OR-STUDY", help="A scenario, or a study file.")],
    seeds: Annotated[int | None, typer.Option(metavar="N", help="How many seeds each arm gets.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The first of them.")] = 0,
    vary: Annotated[
        list[str] | None, typer.Option(metavar="KEY=A,B", help="An arm for each value; several cross.")
    ] = None,
    trace: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="An outcome: how many have heard this.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where results.csv and the runs go.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Local processes; one a core unless given.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="URL", help="A Dask scheduler, whose workers do the runs.")
    ] = None,
    replays: Annotated[bool, typer.Option(help="Keep the files of finished runs.")] = True,
    settings: o.Set = None,
    seat: o.Seat = None,
    model: o.Model = None,
    base_url: o.BaseUrl = None,
    concurrency: o.Concurrency = o.CONCURRENCY,
    max_calls: o.MaxCalls = None,
    max_tokens: o.MaxTokens = None,
    max_cost: o.MaxCost = None,
    estimate: o.Estimate = False,
    force: Annotated[
        bool, typer.Option("--force", help="Delete the runs of an arm whose settings have changed.")
    ] = False,
    json: o.Json = False,
) -> None:
    """Run arms by seeds, within one budget. Run again, it does only what is missing."""
    from townsfolk.cli.summary import say_estimate
    from townsfolk.runs.api import invocation
    from townsfolk.studies import api, conduct
    from townsfolk.studies.design import design

    how, folder = invocation(o.run_options(context)), api.folder_for(scenario, out)
    varied = {key: o.values(text) for key, text in o.pairs("--vary", vary)}
    outcomes = {f"heard {text}": {"trace": text} for text in trace or ()}
    planned = design(scenario, how.options, seeds=seeds, first_seed=seed, arms={}, vary=varied, outcomes=outcomes)
    if estimate:
        warn(f"{len(conduct.missing_runs(planned, folder)):,} runs are still to do.")
        say_estimate(conduct.estimate(planned, folder, progress=True), as_json=json)
    else:
        _conclude(api.carry_out(planned, folder, conduct.Means(how, workers, scheduler, replays)), as_json=json)


def _conclude(done: "Study", *, as_json: bool) -> None:
    rows = done.results_sheet().records()
    statuses = Counter(str(row["status"]) for row in rows)
    if as_json:
        tables = {"summary": done.summary_sheet().records(), "differences": done.differences_sheet().records()}
        status = "stopped" if done.unfinished else "finished"
        say_json(
            {
                "study": str(done.path),
                "status": status,
                "arms": done.arms,
                "seeds": done.seeds,
                "runs": statuses,
                **tables,
            }
        )
    else:
        say(f"{statuses['finished']:,} of {len(rows):,} runs have finished. Played by: {done.minds}.")
        if "rules" in done.minds:
            say("Rules illustrate the method. They are no evidence about language models or people.")
        for heading, sheet in zip(("Means", "Differences, paired by seed"), done.headline_sheets(), strict=True):
            _say_sheet(f"{heading}, with 95% intervals:", sheet)
        say(f"\nSaved in {done.path}: results.csv, summary.csv and differences.csv.")
    troubles = Counter(f"{row['status']}: {row['reason']}".rstrip(": ") for row in rows if row["status"] != "finished")
    for trouble, count in troubles.most_common(_REASONS_SHOWN):
        warn(f"{count} {trouble}")
    if troubles:
        warn("These are in no mean. Run the same command again to go on.")
        raise typer.Exit(CHECK_FAILED if statuses["failed"] else STOPPED)


def _say_sheet(heading: str, sheet: "Sheet") -> None:
    if sheet.rows:
        say(f"\n{heading}")
        say_table([sheet.columns, *(list(map(_cell, row)) for row in sheet.rows)])


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:,.0f}"
    return "" if value is None else str(value)
