"""The command that offers a player to other programs."""

import sys
from typing import Annotated

import typer

from townsfolk.cli import options as o
from townsfolk.cli.output import say, warn


@o.with_run_options(without=["seat", "allow"])
def serve(
    context: typer.Context,
    scenario: o.ScenarioName = "werewolf",
    player: Annotated[
        str | None,
        typer.Option(
            "--player",
            metavar="PLAYER",
            help="rules, random, model:NAME, python:module.Class or a [players] table; else the model, or rules.",
        ),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a token in TOWNSFOLK_A2A_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", help="0 takes any that is free.")] = 8642,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The player's draws; else new ones each game.")] = None,
) -> None:
    """Offer a player as an A2A agent, until Ctrl-C. Prints its URL."""
    from townsfolk.integrations.a2a.serving.server import Server

    server = Server(scenario, player, o.invocation(context), host=host, port=port, seed=seed, report=warn)
    say(server.url)
    sys.stdout.flush()
    who, world = ", ".join(server.seating.labels("*")), server.seating.world.name
    warn(f"Serving {who} for {world}. Seat it with --seat NAME=a2a:{server.url}; Ctrl-C ends it.")
    try:
        server.run()
    finally:
        if (spent := server.gateway.budget.spent).calls:
            warn(f"It made {spent}.")
