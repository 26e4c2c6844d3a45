"""The options that several commands share."""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import StrEnum
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from townsfolk.errors import BadInput

if TYPE_CHECKING:
    from townsfolk.api.options import RunOptions
    from townsfolk.runs.commands import Invocation

Command = Callable[..., None]


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"

    def write(self, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        from townsfolk.analysis import sheets

        if self is not Format.PARQUET:
            sheets.WRITERS[self](columns, rows, sys.stdout)
        elif sys.stdout.isatty():
            raise BadInput("Parquet is no text for a terminal; send it to a file, as with > rows.parquet")
        else:
            sys.stdout.buffer.write(sheets.parquet(columns, rows))


ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A built-in name, a TOML file, or a Generative Agents folder.")
]
RunFile = Annotated[Path, typer.Argument(metavar="RUN", help="A run file.")]
RunOrStudy = Annotated[Path, typer.Argument(metavar="RUN-OR-STUDY", help="A run file, or a study's folder.")]
At = Annotated[str | None, typer.Option(metavar="TIME", help='"day 2 17:30", an ISO date and time, or a tick.')]
As = Annotated[str | None, typer.Option("--as", metavar="NAME", help="Only what this seat knew.")]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="The file to write.")]
Force = Annotated[bool, typer.Option("--force", help="Overwrite an existing file.")]
Estimate = Annotated[bool, typer.Option("--estimate", help="Predict calls, tokens and cost; call nothing.")]
By = Annotated[
    Literal["meaning", "words", "model"] | None,
    typer.Option(help="How speech is read. Unless given, by words for a run on rules, and else by meaning."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Rows = Annotated[Format, typer.Option("--format", case_sensitive=False)]
Times = Annotated[
    list[str] | None,
    typer.Option("--at", metavar="TIME", help="When to put the survey; once for each time. Unless given, at the end."),
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A setting: a dotted key, and a TOML value or a bare word."),
]
Allow = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="Use an endpoint, a key's variable, a2a:URL, python: code, site or MCP server that the file names.",
    ),
]

_CONCURRENCY = 16


def _run_option_declarations(
    settings: Set = None,
    seat: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=PLAYER",
            help="Fill a seat (* for all): rules, random, human, model:NAME, a2a:URL, python:module.Class "
            "or a [players] table.",
        ),
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The language model to call.")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Its OpenAI-compatible endpoint.")] = None,
    allow: Allow = None,
    concurrency: Annotated[int, typer.Option(metavar="N", help="Model calls in flight at once.")] = _CONCURRENCY,
    max_calls: Annotated[int | None, typer.Option(metavar="N", help="Stop, resumably, at this many new calls.")] = None,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", help="The same, for new tokens.")] = None,
    max_cost: Annotated[float | None, typer.Option(metavar="USD", help="The same, for their cost.")] = None,
) -> None:
    """Never called. Its parameters are the options that `with_run_options` adds to a command."""


def with_run_options(*, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Add the options of a command that may call a model, except those named. It reads them with `run_options`."""
    added = [each for each in signature(_run_option_declarations).parameters.values() if each.name not in without]

    def decorate(command: Command) -> Command:
        own = signature(command).parameters

        @wraps(command)
        def extended(**given: object) -> None:
            command(**{name: given[name] for name in own})

        extended.__signature__ = Signature([*own.values(), *added])  # type: ignore[attr-defined]
        return extended

    return decorate


def invocation(context: typer.Context) -> "Invocation":
    """The shared options that a command was given, checked and ready to execute a run with."""
    from townsfolk.api.options import invocation_from

    return invocation_from(run_options(context))


def run_options(context: typer.Context) -> "RunOptions":
    """The shared options that a command was given, as the Python interface takes them."""
    given = context.params
    return {
        "settings": {key: _value(text) for key, text in pairs("--set", given.get("settings"))},
        "seats": dict(pairs("--seat", given.get("seat"))),
        "model": given.get("model"),
        "base_url": given.get("base_url"),
        "concurrency": given.get("concurrency", _CONCURRENCY),
        "max_calls": given.get("max_calls"),
        "max_tokens": given.get("max_tokens"),
        "max_cost": given.get("max_cost"),
        "allow": given.get("allow") or (),
        "force": given.get("force", False),
        "progress": True,
    }


def pairs(option: str, items: list[str] | None) -> list[tuple[str, str]]:
    """The names and values of a repeated `NAME=VALUE` option. `option` is named in errors."""
    split = [item.partition("=") for item in items or ()]
    for name, equals, _ in split:
        if not (equals and name.strip()):
            raise BadInput(f'{option} "{name}": write a name, then =, then its value')
    return [(name.strip(), value.strip()) for name, _, value in split]


def values(text: str) -> list[Any]:
    """The values that `--vary` lists, such as `true,false`, `cartel,undercutter` or `{a=1, b=2},{a=3}`.

    Nothing, before or after a comma, is the empty text.
    """
    try:
        return list(_toml("--vary", "[" + re.sub(r"^(?=,)|(?<=,)$", '""', text) + "]"))
    except SyntaxError:
        return [_value(each.strip(), "--vary") for each in text.split(",")]


def _value(text: str, option: str = "--set") -> Any:
    try:
        return _toml(option, text)
    except SyntaxError as error:
        if text.startswith(("{", "[")):
            raise BadInput(f"{option}: {text:.200} is not a TOML value ({error}); a table is {{a=1, b=2}}") from None
        return text


def _toml(option: str, text: str) -> Any:
    """Raises `SyntaxError` for what is not one value of TOML, and may be a bare word."""
    from townsfolk.files.nested import NotToml, from_toml

    try:
        value, *others = from_toml(f"value = {text}").values()
    except NotToml as error:
        raise SyntaxError(str(error).removeprefix("is not valid TOML: ")) from None
    except BadInput as error:
        raise BadInput(f"{option}: the value {error}") from None
    # TOML would drop the rest of `3 #1 fans` as a comment.
    if others or ("#" in text and not isinstance(value, str | list | dict)):
        raise SyntaxError("it is more than one value")
    return value
