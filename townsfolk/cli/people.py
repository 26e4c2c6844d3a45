"""The commands that set agents beside real people."""

from pathlib import Path
from typing import Annotated

import typer

from townsfolk.cli import options as o
from townsfolk.cli.output import say, say_json, say_minds, say_sheet, warn
from townsfolk.cli.studying import Force, Moved, Workers, conclude, say_study_estimate


def compare(
    run: o.RunOrStudy,
    people: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Real people's rows. Unless given, the published figures.")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="RUN-OR-STUDY", help="The same scenario, played with no personas.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with the plots.")] = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Set agents beside real people."""
    from townsfolk.api.people import Compared
    from townsfolk.experiments.people import comparison

    found = comparison.compare(run, people, baseline)
    if out:
        Compared(found).report(out, force=force)
    if json:
        tables = {"findings": found.sheet().records(), "correlations": found.correlations.records()}
        say_json({"credit": found.people.credit, "notes": found.notes, **tables})
        return
    say_minds(found.minds)
    say(f"People: {found.people.credit}")
    say_sheet("\nThe agents minus the people, with 95% intervals:", found.sheet())
    say_sheet("\nEach agent beside its own person:", found.correlations)
    say(f"\n{found.headline}")
    say("Each n counts independent observations. Unclear is no evidence of likeness: the interval is too wide.")
    for line in found.notes:
        say(line)
    say(f"Saved in {out}." if out else "For plots, add --out people.html.")


@o.with_run_options(without=["allow"])
def validate(
    context: typer.Context,
    only: Annotated[
        list[str] | None, typer.Option(metavar="SCENARIO", help="Play only this one; once for each.")
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="How often to play each variant.")] = 1,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the runs and the page go.")] = Path("validation"),
    workers: Workers = None,
    estimate: o.Estimate = False,
    force: Force = False,
    moved: Moved = False,
    json: o.Json = False,
) -> None:
    """Test whether a model is like people, or echoes its prompt."""
    from townsfolk.api.people import Validated
    from townsfolk.experiments.people.validation import validation_design
    from townsfolk.experiments.studies import runner
    from townsfolk.experiments.studies.results import Results

    invocation = o.invocation(context)
    planned = validation_design(invocation.options, only or (), seeds)
    if estimate:
        say_study_estimate(planned, out, moved=moved, as_json=json)
        return
    results = runner.run_study(planned, out, runner.RunnerOptions(invocation, workers, moved=moved), Results, warn)
    if results.counted:
        done = Validated(results)
        verdicts = done.verdicts.to_dict("records")
        if json:
            say_json({"page": str(done.page), "verdicts": verdicts, "notes": done.notes})
        else:
            say_minds(results.minds)
            for each in verdicts:
                say("{scenario}, {measure}: {verdict}.\n  {reason}".format_map(each))
            say(f"Saved in {done.page}.")
    conclude(results)
