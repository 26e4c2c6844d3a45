"""The command that seats a person."""

from typing import Annotated

import typer

from townsfolk.cli import options as o
from townsfolk.cli.running import conclude


def play(
    context: typer.Context,
    scenario: o.ScenarioName,
    name: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Your seat; else one by lot.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The deal; else a new one each time.")] = None,
    out: o.Out = None,
    settings: o.Set = None,
    seat: o.Seat = None,
    model: o.Model = None,
    base_url: o.BaseUrl = None,
    concurrency: o.Concurrency = o.CONCURRENCY,
    max_calls: o.MaxCalls = None,
    max_tokens: o.MaxTokens = None,
    max_cost: o.MaxCost = None,
    force: o.Force = False,
) -> None:
    """Take a seat. Type quit to stop for now, and go on later with resume."""
    from townsfolk.runs import commands, playing

    def execute(how: commands.Invocation) -> commands.Outcome:
        script = playing.with_a_person(scenario, name, seed, how)
        return commands.record(script, out, how)

    conclude(context, execute)
