"""The command that seats a person."""

from typing import Annotated

import typer

from townsfolk.cli import options as o
from townsfolk.cli.running import run_and_summarise
from townsfolk.errors import BadInput


@o.with_run_options()
def play(
    context: typer.Context,
    scenario: o.ScenarioName,
    name: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Your seat; else one by lot.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The deal; else a new one each time.")] = None,
    window: Annotated[bool, typer.Option("--window", help="Play in the viewer.")] = False,
    voice: Annotated[bool, typer.Option("--voice", help="Hear the game, and speak your part.")] = False,
    speech_url: Annotated[
        str | None, typer.Option(metavar="URL", help="An OpenAI-compatible audio endpoint; else speech is local.")
    ] = None,
    speech: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="For --voice: recogniser, voices, synthesiser or api_key_env."),
    ] = None,
    out: o.Out = None,
    force: o.Force = False,
) -> None:
    """Take a seat. Type quit to stop for now, and go on later with resume."""
    from townsfolk.runs import commands, human_seat

    if window and voice:
        raise BadInput("--window and --voice cannot be used together; choose one")
    if (speech or speech_url is not None) and not voice:
        raise BadInput("--speech and --speech-url are for playing by voice; add --voice")
    if speech_url is not None and context.params["max_cost"] is not None:
        raise BadInput("what --speech-url charges is unknown, so --max-cost cannot be kept; use --max-tokens")

    def execute(invocation: commands.Invocation) -> commands.Outcome:
        if voice:
            from townsfolk.integrations.voice.playing import play_by_voice

            return play_by_voice(scenario, name, seed, out, invocation, speech_url, dict(o.pairs("--speech", speech)))
        spec = human_seat.with_a_person(scenario, name, seed, invocation)
        if window:
            from townsfolk.api.playing import play_in_window

            return play_in_window(spec, out, invocation)
        return commands.record(spec, out, invocation)

    run_and_summarise(context, execute)
