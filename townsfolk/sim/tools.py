"""Calls of tools with I/O, and their results. The docstring of a call is what an agent is told of its tool."""

from typing import Annotated

from pydantic import Field, field_validator

from townsfolk.sim.asks import Action
from townsfolk.sim.events import Event
from townsfolk.sim.values import Value
from townsfolk.text.words import as_json

TOOL_PLAYER = "tool runner"
"""The player of the service seats that carry out calls."""
LONGEST_RESULT = 8000
"""In characters. A result says what was left out of it."""

Short = Annotated[str, Field(max_length=2000)]


def tool_seat(user: str) -> str:
    """The service seat that carries out the calls of one user of tools."""
    return f"{user}'s tools"


class Run(Value):
    """Runs a shell command in a sandbox that has Python and no network, and shows its output and its exit code."""

    command: str = Field(max_length=20_000)


class Entry(Value):
    ref: Short = Field(description="Which field, by its ref on the page, such as e7?")
    text: Short = Field(
        description="What goes in it? For a list, an option; for a tick box or radio button, yes or no."
    )


class Browse(Value):
    """One step in your own web browser: opens an address; or fills fields, clicks and presses a key, in that order \
and each only if given. Then shows the page, with a ref for each element. Refs change when a page loads."""

    open: Short = Field(default="", description="Which address do you open, if any?")
    fill: tuple[Entry, ...] = Field(default=(), max_length=40, description="Fill in a field.")
    click: Short = Field(default="", description="Which ref do you click, if any?")
    press: Short = Field(default="", description="Which key do you press, such as Enter, if any?")
    start: int = Field(default=0, ge=0, description="From which character is a long page shown?")


class CallMcp(Value):
    """Calls a tool of one of your MCP servers. The arguments are the text of a JSON object that fits its schema."""

    server: Short
    tool: Short
    arguments: str = Field(default="{}", max_length=100_000)

    @field_validator("arguments", mode="before")
    @classmethod
    def _as_text(cls, given: object) -> object:
        """A strict schema cannot ask for an object of any shape, but a model may well give one."""
        return as_json(given) if isinstance(given, dict) else given


class ListMcp(Value):
    """Asks an MCP server which tools it has."""

    server: str


class Close(Value):
    """Ends a user's browser session and MCP servers."""


class File(Value):
    path: str
    """Relative, such as `src/prices.py`."""
    text: str


class ToolRequest(Value):
    """What the ask for a `ToolResult` is about."""

    call: Run | Browse | CallMcp | ListMcp | Close
    files: tuple[File, ...] = ()
    """What the sandbox's folder holds when a `Run` starts."""
    earlier: str = ""
    """A hash of the seat's earlier requests, so that a fork reuses a result only after the very same calls."""


class ToolResult(Action):
    text: str = ""
    """All that the caller is to be shown. It holds others' words, on any number of lines."""
    failed: bool = False
    """True if the call could not be carried out. A command that ran has not failed, whatever its exit code."""
    exit_code: int | None = None
    """Of a `Run` that came to its end."""
    files: tuple[File, ...] = ()
    """The text files that a `Run` made or changed."""
    removed: tuple[str, ...] = ()
    """The paths of the files that a `Run` deleted."""
    sent: tuple[tuple[str, str], ...] = ()
    """The names and values of the fields of a form that a `Browse` posted to one of the judge's own sites."""


class SitesHosted(Event):
    """The judge's own web pages, told to the seat of a user's tools. A path is like `north.test/index.html`."""

    pages: tuple[File, ...]

    def describe(self) -> str:
        return f"{len(self.pages)} web pages are served."
