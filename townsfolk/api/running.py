"""Executing runs from Python."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from townsfolk.api.options import RunOptions, invocation_from
from townsfolk.api.runs import Run, loaded
from townsfolk.files.io import File
from townsfolk.files.sources import load_allowed
from townsfolk.replays.rows import Usage

if TYPE_CHECKING:
    import pandas as pd

    from townsfolk.api.stepping import SteppedSimulation


def run(scenario: File, *, seed: int = 0, out: File | None = None, **options: Unpack[RunOptions]) -> Run:
    """Run a scenario, and return its `Run`. A run that stops early gives a warning, and can be resumed.

    Args:
        scenario: A built-in scenario's name, a TOML file, a Generative Agents folder or a `World`.
        seed: Fixes all that is left to chance.
        out: The run file to write; unless given, the scenario's name with the first free number.
        **options: The command line's options. `settings` changes the scenario by dotted key, and `seats` gives players
            by seat. `model`, `base_url` and `concurrency` say which model is called, where, and how many calls at once.
            `max_calls`, `max_tokens` and `max_cost` (in dollars) are budgets. `allow` lists the code and servers that
            may be used, `force` overwrites `out`, and `progress` shows a bar.
    """
    from townsfolk.runs import commands

    return loaded(commands.start(scenario, seed, Path(out) if out else None, invocation_from(options)))


def resume(path: File, **options: Unpack[RunOptions]) -> Run:
    """Go on with the stopped run in the file `path`, and return its `Run`.

    The `options` are those of `run`. With `settings={"days": 3}`, a finished run is extended.
    """
    from townsfolk.runs import commands

    return loaded(commands.resume(Path(path), invocation_from(options)))


def verify(path: File, *, progress: bool = False, allow: Iterable[str] = ()) -> Run:
    """Execute the run in the file `path` again on its stored answers, and raise `Difference` where it differs.

    It calls no model. `progress` shows a bar, and `allow` lists the `python:` code that may be loaded.
    """
    from townsfolk.runs import verification

    verification.verify(Path(path), progress=progress, allow=load_allowed(allow))
    return Run(path)


def estimate(scenario: File, *, seed: int = 0, **options: Unpack[RunOptions]) -> "pd.DataFrame":
    """A table of the calls, tokens and cost that a run is likely to take. No call is made.

    `scenario`, `seed` and the `options` are those of `run`.
    """
    import pandas as pd

    from townsfolk.experiments import estimates

    invocation = invocation_from(options)
    usage = estimates.estimate(scenario, seed, invocation.options, progress=invocation.progress)
    return pd.DataFrame(usage, columns=list(Usage._fields))[["purpose", "calls", "tokens", "cost"]]


def simulation(
    scenario: File, *, seed: int = 0, out: File | None = None, **options: Unpack[RunOptions]
) -> "SteppedSimulation":
    """A run as a `mesa.Model`, to be stepped a tick at a time. Use it in a `with` block, which closes its file.

    `scenario`, `seed`, `out` and the `options` are those of `run`.
    """
    from townsfolk.api.stepping import SteppedSimulation
    from townsfolk.runs import commands
    from townsfolk.runs.spec import warn_of_doubts

    invocation = invocation_from(options)
    warn_of_doubts([spec := commands.spec_for(scenario, seed, invocation.options)])
    return SteppedSimulation.open(spec, Path(out) if out else None, invocation)
