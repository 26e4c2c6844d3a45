"""Executing runs from Python."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from townsfolk.api.options import RunOptions, invocation_from
from townsfolk.api.runs import Run, loaded
from townsfolk.files.io import File
from townsfolk.files.loading import load_allowed
from townsfolk.replays.rows import Usage

if TYPE_CHECKING:
    import pandas as pd

    from townsfolk.api.stepping import SteppedSimulation


def run(scenario: File, *, seed: int = 0, out: File | None = None, **options: Unpack[RunOptions]) -> Run:
    """Run a built-in scenario, a TOML file or a Generative Agents folder. A run that stops gives a warning."""
    from townsfolk.runs import commands

    return loaded(commands.start(scenario, seed, Path(out) if out else None, invocation_from(options)))


def resume(path: File, **options: Unpack[RunOptions]) -> Run:
    """Go on with a stopped run, or extend a finished one with `settings={"days": 3}`."""
    from townsfolk.runs import commands

    return loaded(commands.resume(Path(path), invocation_from(options)))


def verify(path: File, *, progress: bool = False, allow: Iterable[str] = ()) -> Run:
    """Execute a run again on its stored answers, with no endpoint. Raises `Difference` where it differs."""
    from townsfolk.runs import verification

    verification.verify(Path(path), progress=progress, allow=load_allowed(allow))
    return Run(path)


def estimate(scenario: File, *, seed: int = 0, **options: Unpack[RunOptions]) -> "pd.DataFrame":
    """The calls, tokens and cost that a run is likely to take, by purpose. No call is made."""
    import pandas as pd

    from townsfolk.experiments import estimates

    invocation = invocation_from(options)
    usage = estimates.estimate(scenario, seed, invocation.options, progress=invocation.progress)
    return pd.DataFrame(usage, columns=list(Usage._fields))[["purpose", "calls", "tokens", "cost"]]


def simulation(
    scenario: File, *, seed: int = 0, out: File | None = None, **options: Unpack[RunOptions]
) -> "SteppedSimulation":
    """A run as a `mesa.Model`, to be stepped a tick at a time."""
    from townsfolk.api.stepping import SteppedSimulation
    from townsfolk.runs import commands

    invocation = invocation_from(options)
    return SteppedSimulation.open(
        commands.spec_for(scenario, seed, invocation.options), Path(out) if out else None, invocation
    )
