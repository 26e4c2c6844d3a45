"""The commands that run a study or a tournament."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from townsfolk.cli import options as o
from townsfolk.cli.output import CHECK_FAILED, STOPPED, as_argument, say, say_json, say_minds, say_sheet, warn

if TYPE_CHECKING:
    from townsfolk.experiments.studies.design import Design
    from townsfolk.experiments.studies.results import Results

FirstSeed = Annotated[int, typer.Option(metavar="N", help="The first of them.")]
Where = Annotated[Path | None, typer.Option(metavar="DIR", help="Where results.csv and the runs go.")]
Workers = Annotated[int | None, typer.Option(metavar="N", help="Local processes; one a core unless given.")]
Scheduler = Annotated[str | None, typer.Option(metavar="URL", help="A Dask scheduler, whose workers do the runs.")]
Replays = Annotated[bool, typer.Option(help="Keep the files of finished runs. Paid ones are always kept.")]
Force = Annotated[bool, typer.Option("--force", help="Start a changed arm afresh. Its earlier runs are kept.")]
Moved = Annotated[bool, typer.Option("--moved", help="The same model is at a new endpoint; reuse its runs.")]

_REASONS_SHOWN = 5


@o.with_run_options()
def study(
    context: typer.Context,
    scenario: Annotated[str, typer.Argument(metavar="SCENARIO-OR-STUDY", help="A scenario, or a study file.")],
    seeds: Annotated[int | None, typer.Option(metavar="N", help="How many seeds each arm gets.")] = None,
    seed: FirstSeed = 0,
    vary: Annotated[
        list[str] | None, typer.Option(metavar="KEY=A,B", help="An arm for each value; several cross.")
    ] = None,
    trace: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="An outcome: how many have heard this.")
    ] = None,
    outcome: Annotated[
        list[str] | None, typer.Option(metavar="python:MODULE.NAME", help="An outcome: this function of a run.")
    ] = None,
    survey: Annotated[
        Path | None, typer.Option(metavar="QUESTIONS", help="Put this survey in every run. Its items become outcomes.")
    ] = None,
    at: o.Times = None,
    out: Where = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    replays: Replays = True,
    estimate: o.Estimate = False,
    force: Force = False,
    moved: Moved = False,
    json: o.Json = False,
) -> None:
    """Run arms by seeds, within one budget. Run again, it does only what is missing."""
    from townsfolk.api import studies
    from townsfolk.experiments.studies import runner
    from townsfolk.experiments.studies.design import design
    from townsfolk.experiments.studies.results import Results

    invocation, folder = o.invocation(context), studies.folder_for(scenario, out)
    varied = {key: o.values(text) for key, text in o.pairs("--vary", vary)}
    outcomes = {f"heard {text}": {"trace": text} for text in trace or ()}
    outcomes |= {name.removeprefix("python:"): {"function": name} for name in outcome or ()}
    planned = design(
        scenario,
        invocation.options,
        seeds=seeds,
        first_seed=seed,
        arms={},
        vary=varied,
        outcomes=outcomes,
        survey=survey,
        at=at or (),
    )
    if estimate:
        say_study_estimate(planned, folder, moved=moved, as_json=json)
        return
    done = runner.run_study(
        planned, folder, runner.RunnerOptions(invocation, workers, scheduler, replays, moved), Results, warn
    )
    if json:
        _say_json(done, **{name: done.sheets[name]().records() for name in ("summary", "differences", "effects")})
    else:
        _say_progress(done, done.minds)
        say_sheet("\nMeans, with 95% intervals:", done.headline(done.summary_sheet()))
        if len(done.factors) > 1:
            say_sheet("\nMain effects and interactions, within seeds:", done.headline(done.effects_sheet()))
        else:
            say_sheet("\nDifferences, paired by seed, with 95% intervals:", done.headline(done.differences_sheet()))
        say(f"\nThat is {len(done.foremost)} of {len(done.outcomes)} outcomes. A repeated run counts once in n.")
        say("Each interval stands alone. Only the verdicts of effects.csv allow for the number of comparisons.")
        say(f"Saved in {done.path}: results.csv, summary.csv, differences.csv and effects.csv.")
        say(f"\nTry next:\n  townsfolk report {as_argument(str(done.path))}")
    conclude(done)


@o.with_run_options(without=["seat", "model", "allow"])
def tournament(
    context: typer.Context,
    scenario: Annotated[str, typer.Argument(help="werewolf, arena, vending, duopoly, team, or a file of theirs.")],
    players: Annotated[
        str, typer.Option(metavar="A,B,...", help="rules, random, model:NAME, python:module.Class or [players] tables.")
    ],
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="How many deals; 20 unless given. Every line-up plays each.")
    ] = None,
    seed: FirstSeed = 0,
    out: Where = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    replays: Replays = True,
    estimate: o.Estimate = False,
    force: Force = False,
    moved: Moved = False,
    json: o.Json = False,
) -> None:
    """Rate players on the same deals, in every seat. Run again, it does only what is missing."""
    from townsfolk.api import studies
    from townsfolk.experiments.studies import runner
    from townsfolk.experiments.studies.standings import Standings
    from townsfolk.experiments.studies.tournaments import DEALS, tournament_design

    invocation, folder = o.invocation(context), studies.folder_for(scenario, out, "tournament")
    planned = tournament_design(scenario, invocation.options, players, DEALS if seeds is None else seeds, seed)
    if estimate:
        say_study_estimate(planned, folder, moved=moved, as_json=json)
        return
    options = runner.RunnerOptions(invocation, workers, scheduler, replays, moved)
    done = runner.run_study(planned, folder, options, Standings, warn)
    if json:
        _say_json(
            done, measure=done.measure, standings=done.standings_sheet().records(), pairs=done.pairs_sheet().records()
        )
    else:
        _say_progress(done, ", ".join(done.players))
        say_sheet(f"\nA score is {done.measure}, with its 95% interval:", done.standings_sheet())
        say("\n" + "\n".join(done.verdict))
        say(f"\nSaved in {done.path}: standings.csv, pairs.csv and results.csv.")
    conclude(done)


def say_study_estimate(planned: "Design", path: Path, *, moved: bool, as_json: bool) -> None:
    from townsfolk.cli.summary import say_estimate
    from townsfolk.experiments.studies import runner
    from townsfolk.experiments.studies.folder import StudyFolder

    folder = StudyFolder.planned(path, planned, moved=moved)
    warn(f"{len(runner.missing_runs(planned, folder)):,} runs are still to do.")
    say_estimate(runner.estimate(planned, folder, progress=True), as_json=as_json)


def _say_json(done: "Results", **tables: object) -> None:
    statuses = Counter(str(row["status"]) for row in done.results_sheet().records())
    status = "stopped" if done.unfinished else "finished"
    say_json(
        {
            "study": str(done.path),
            "status": status,
            "arms": done.arms,
            "seeds": done.seeds,
            "runs": statuses,
            "warnings": done.warnings,
            **tables,
        }
    )


def _say_progress(done: "Results", minds: str) -> None:
    total = len(done.arms) * len(done.seeds)
    say(f"{total - done.unfinished:,} of {total:,} runs have finished.")
    say_minds(minds)


def conclude(done: "Results") -> None:
    """Say what is missing from the figures, and set the exit status."""
    for line in done.warnings:
        warn(line)
    rows = [row for row in done.results_sheet().records() if row["status"] != "finished"]
    troubles = Counter(f"{row['status']}: {row['reason']}".rstrip(": ") for row in rows)
    for trouble, count in troubles.most_common(_REASONS_SHOWN):
        warn(f"{count} {trouble}")
    if troubles:
        warn("These are in no mean. Run the same command again to go on.")
        raise typer.Exit(CHECK_FAILED if any(row["status"] == "failed" for row in rows) else STOPPED)
