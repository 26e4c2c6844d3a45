"""Studies from Python."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from townsfolk.errors import BadInput
from townsfolk.runs.api import File, RunOptions, invocation
from townsfolk.studies import conduct
from townsfolk.studies.design import Design, design
from townsfolk.studies.folder import Folder
from townsfolk.studies.results import Study


def study(
    scenario: File,
    *,
    seeds: int | Sequence[int] | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    arms: Mapping[str, Mapping[str, Any]] | None = None,
    outcomes: Mapping[str, Mapping[str, Any]] | None = None,
    out: File | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    replays: bool = True,
    **options: Unpack[RunOptions],
) -> Study:
    """Run each arm of a scenario or a study file on each seed. Run again, it does only what is missing."""
    how, given = invocation(options), scenario if isinstance(scenario, str) else Path(scenario)
    planned = design(given, how.options, seeds=seeds, arms=arms or {}, vary=vary or {}, outcomes=outcomes or {})
    done = carry_out(planned, folder_for(given, out), conduct.Means(how, workers, scheduler, replays))
    if done.unfinished:
        warnings.warn(f"{done.unfinished} runs of {done.path} have not finished; see .results for why", stacklevel=2)
    return done


def folder_for(given: File, out: File | None) -> Folder:
    return Folder(Path(out or f"{Path(given).resolve().stem}-study"))


def carry_out(planned: Design, folder: Folder, means: conduct.Means) -> Study:
    """The tables are written however it ends."""
    conduct.check(planned, means)
    with folder.opened(planned, force=means.how.force):
        try:
            conduct.conduct(planned, folder, means)
        finally:
            (done := Study(folder.path)).write_tables()
    if done.misnamed:
        raise BadInput(f"{done.misnamed[0]}\nThe runs are kept; mend the name, and run the study again.")
    return done
