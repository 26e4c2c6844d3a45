"""The commands that name, copy and preview scenarios."""

from pathlib import Path
from typing import Annotated

import typer

from townsfolk.cli import options as o
from townsfolk.cli.output import as_argument, say, say_json, say_sheet, say_table, warn
from townsfolk.files.io import read_toml

_STARTER = "town-small"
_WIDEST_CELL = 50


def list_scenarios(json: o.Json = False) -> None:
    """Name the built-in scenarios."""
    from townsfolk.runs.scenarios import built_in

    files = {name: read_toml(path) for name, path in built_in(lambda error: warn(f"townsfolk: {error}")).items()}
    found = {name: {"world": raw["world"], "description": raw.get("description", "")} for name, raw in files.items()}
    if json:
        say_json(found)
    else:
        say_table([(name, each["description"]) for name, each in found.items()])


def new(
    scenario: Annotated[
        str, typer.Argument(help="The built-in scenario to copy, or just the TOML file to write.")
    ] = _STARTER,
    out: o.Out = None,
    force: o.Force = False,
) -> None:
    """Write a scenario to edit."""
    from townsfolk.runs.scenarios import write_copy

    if out is None and scenario.endswith(".toml"):
        scenario, out = _STARTER, Path(scenario)
    out = out or Path(f"my-{scenario}.toml")
    files = write_copy(scenario, out, force=force)
    say(f"Wrote {' and '.join(map(str, files))}.\nEdit, then: townsfolk run {as_argument(str(out))}")


def preview(
    context: typer.Context,
    scenario: Annotated[str, typer.Argument(metavar="SCENARIO-OR-CAST", help="A scenario, or only a cast's file.")],
    settings: o.Set = None,
    name: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Whose prompt to show.")] = None,
    survey: Annotated[Path | None, typer.Option(metavar="FILE", help="Show the prompt of its first item.")] = None,
    rows: Annotated[int, typer.Option(metavar="N", min=0, help="How many people to show.")] = 5,
    seed: Annotated[int, typer.Option(metavar="N", help="That of the run whose prompt is shown.")] = 0,
    json: o.Json = False,
) -> None:
    """Show the people that a cast makes, and the first prompt. Nothing is called or stored."""
    from townsfolk.agents.wording import clip
    from townsfolk.experiments import preview
    from townsfolk.files.questionnaires import read_items

    items = read_items(survey) if survey else ()
    columns, people, seat, prompt = preview.preview(scenario, o.invocation(context).options, name, seed, items)
    if json:
        say_json({"columns": columns.records(), "people": people.records(), "name": seat, "prompt": prompt})
        return
    # A variable is never cut short, since it is there to be copied.
    shown = [
        (
            kind,
            missing,
            "yes" if used else "no",
            clip(str(examples), _WIDEST_CELL),
            f"{variable}: {title}" if title else variable,
        )
        for _, variable, kind, missing, used, examples, title in map(dict.values, columns.records())
    ]
    say_sheet(
        "The cast's columns:", columns._replace(columns=["kind", "missing", "used", "examples", "variable"], rows=shown)
    )
    say(f"\nThe people, {min(rows, len(people.rows)):,} of {len(people.rows):,}:")
    for person in people.records()[:rows]:
        say(f"  {person.pop('name')}")
        for key, text in person.items():
            if text not in (None, ""):
                say(f"    {key}: {text}")
    say(f"\nThe first prompt of a model that plays {seat}:\n\n{prompt}")
