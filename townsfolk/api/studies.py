"""Studies from Python."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from townsfolk.api.options import RunOptions, invocation_from, times_of
from townsfolk.api.runs import Run
from townsfolk.api.study import Study, Tournament
from townsfolk.experiments.studies import runner
from townsfolk.experiments.studies.design import Design, design
from townsfolk.experiments.studies.results import Results
from townsfolk.experiments.studies.standings import Standings
from townsfolk.experiments.studies.tournaments import DEALS, tournament_design
from townsfolk.files.io import File
from townsfolk.files.questionnaires import Questions
from townsfolk.runs.scenarios import name_of
from townsfolk.sim.clock import Time


def study(
    scenario: File,
    *,
    seeds: int | Sequence[int] | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    arms: Mapping[str, Mapping[str, Any]] | None = None,
    outcomes: Mapping[str, Mapping[str, Any] | Callable[[Run], object]] | None = None,
    survey: Questions | None = None,
    at: Time | Iterable[Time] | None = None,
    out: File | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    replays: bool = True,
    moved: bool = False,
    **options: Unpack[RunOptions],
) -> Study:
    """Run each arm of a scenario or a study file on each seed. Run again, it does only what is missing.

    Args:
        scenario: A built-in scenario's name, a scenario file or a study file.
        seeds: How many seeds each arm gets, or the seeds themselves.
        vary: Values by setting. Each value is an arm, and several settings are crossed.
        arms: Settings by the arm's name. They are crossed with `vary`.
        outcomes: What to measure besides the world's metrics, by name: a table, as in
            `{"knows": {"trace": "mill sold"}}`, or any function that takes a `Run` and returns a number or None.
        survey: A file of questions, or the items themselves, to put in every run.
        at: When the survey is put; unless given, at the end.
        out: The study's folder; unless given, the scenario's name with `-study`.
        workers: How many local processes; unless given, one a core.
        scheduler: The address of a Dask scheduler, whose workers then do the runs.
        replays: False keeps no file of a finished run, unless it holds answers that were paid for.
        moved: True reuses runs that were made at another endpoint, where it is the same model at a new address.
        **options: Those of `run`, for every arm. `force` starts an arm afresh if its settings or code have changed.
    """
    invocation = invocation_from(options)
    planned = design(
        scenario,
        invocation.options,
        seeds=seeds,
        arms=arms or {},
        vary=vary or {},
        outcomes=outcomes or {},
        survey=survey,
        at=times_of(at),
    )
    chosen = runner.RunnerOptions(invocation, workers, scheduler, replays, moved)
    return Study(_run(planned, folder_for(scenario, out), chosen, Results))


def tournament(
    scenario: File,
    *,
    players: Sequence[str],
    seeds: int | Sequence[int] = DEALS,
    out: File | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    replays: bool = True,
    moved: bool = False,
    **options: Unpack[RunOptions],
) -> Tournament:
    """Rotate players through the seats of a game, and rate them. Run again, it does only what is missing.

    `players` names two or more, such as `rules` or `model:NAME`. Each of the `seeds` is one deal, which is played with
    every line-up. `scenario`, `out`, `workers`, `scheduler`, `replays`, `moved` and the `options` are those of `study`.
    """
    invocation = invocation_from(options)
    planned = tournament_design(scenario, invocation.options, players, seeds)
    chosen = runner.RunnerOptions(invocation, workers, scheduler, replays, moved)
    return Tournament(_run(planned, folder_for(scenario, out, "tournament"), chosen, Standings))


def folder_for(given: File, out: File | None, kind: str = "study") -> Path:
    return Path(out or f"{name_of(given)}-{kind}")


def _run(planned: Design, path: Path, options: runner.RunnerOptions, reader: type[Results]) -> Path:
    """Run the study, and warn its caller of all that is missing from the figures or was set aside."""
    notes: list[str] = []
    done = runner.run_study(planned, path, options, reader, notes.append)
    if done.unfinished:
        notes.append(f"{done.unfinished} runs of {path} have not finished; see .results for why.")
    if notes := notes + done.warnings:
        warnings.warn(" ".join(notes), stacklevel=3)
    return path
