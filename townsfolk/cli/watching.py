"""The command that shows a run."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from townsfolk.cli import options as o
from townsfolk.cli.output import say


def view(
    run: o.RunFile,
    at: o.At = None,
    seat: o.As = None,
    select: Annotated[str | None, typer.Option(metavar="NAME", help="Look inside this seat, and follow it.")] = None,
    trace: Annotated[str | None, typer.Option(metavar="TEXT", help="Show who has heard this, and from whom.")] = None,
    by: Annotated[Literal["meaning", "words"] | None, typer.Option(help="How a trace reads.")] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Show the run while it is being written.")] = False,
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "1280x720",
    speed: Annotated[float, typer.Option(metavar="N", help="Times the ordinary speed.")] = 1,
    screenshot: Annotated[Path | None, typer.Option(metavar="PNG", help="Draw one moment, with no window.")] = None,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a stretch, with no window.")] = None,
    seconds: Annotated[float, typer.Option(metavar="N", help="How long the GIF plays.")] = 10,
    force: o.Force = False,
    allow: o.Allow = None,
) -> None:
    """Watch a run. Press ? in the window for the keys."""
    given = {name: value for name, value in locals().items() if name not in ("run", "allow")}
    from townsfolk.api import watching
    from townsfolk.files.sources import load_allowed

    load_allowed(allow or ())
    watching.view(run, watching.Watch(**given))
    for file in filter(None, (screenshot, gif)):
        say(f"Saved in {file}.")
