"""The settings of a world whose players have tools with I/O: a sandbox, a browser and MCP servers."""

import re
import shlex
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from townsfolk.errors import BadInput
from townsfolk.files.validation import Names, Settings
from townsfolk.sim.tools import TOOL_PLAYER, tool_seat
from townsfolk.worlds.scenario import Scenario

RUN, BROWSE = "run", "browse"

_ADDRESS = re.compile(r"https?://([a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(:\d+)?([/?]\S*)?", re.I | re.A)

Seconds = Annotated[float, Field(gt=0, le=3600)]


def _address(given: str) -> str:
    if not _ADDRESS.fullmatch(given.strip()) or urlsplit(given.strip()).port == 0:
        raise ValueError(f"{given!r:.80} is no address; write it like https://example.org, with no * or password")
    return given.strip()


class SandboxSettings(Settings):
    seconds: Seconds = 60
    """The longest that one command may run."""
    megabytes: int = Field(default=2048, ge=64, le=1_000_000)
    """The most memory of each process, and the most that a command may write."""


class BrowserSettings(Settings):
    sites: Names = ()
    """Addresses. The browser reaches their hosts, each on that one port, and nothing else."""
    seconds: Seconds = 20
    """The longest wait for a page."""

    @field_validator("sites")
    @classmethod
    def _check_sites(cls, sites: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(_address, sites))


class McpServer(Settings):
    command: str = ""
    """Starts a server that talks over its standard input and output. It is split as a shell would split it."""
    url: str = ""
    """Of a server that is running already."""
    env: Names = ()
    """The environment variables that the command is given. With a `url`, the one that holds its bearer token."""
    seconds: Seconds = 60
    """The longest wait for the server to start, and for each call."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(shlex.split(self.command)) == bool(self.url):
            raise ValueError("give either a command or a url")
        if not all(each.isprintable() for each in self.needs_leave):
            raise ValueError("write the command on one line, in characters that can be printed")
        if self.url and _address(self.url) and self.env[1:]:
            raise ValueError("with a url, env is the one variable that holds its token")
        return self

    @property
    def needs_leave(self) -> tuple[str, ...]:
        """What the user must give to `--allow` before this server is used."""
        return (self.command or self.url, *self.env)


class ToolScenario(Scenario):
    sandbox: SandboxSettings = SandboxSettings()
    browser: BrowserSettings = BrowserSettings()
    mcp: dict[Annotated[str, Field(pattern=r"^[\w-]{1,40}$")], McpServer] = Field(default_factory=dict)

    def outside_tools(self) -> dict[str, tuple[str, ...]]:
        """The names of each user's tools, of which `run`, `browse` and those of MCP servers count.

        A user is a seat, or any name under which the judge makes calls of its own.
        """
        return {}

    def tools_in_use(self) -> set[str]:
        return {RUN, BROWSE, *self.mcp} & {name for names in self.outside_tools().values() for name in names}

    def service_seats(self) -> dict[str, str]:
        known = {RUN, BROWSE, *self.mcp}
        return {tool_seat(user): TOOL_PLAYER for user, names in self.outside_tools().items() if known & set(names)}

    def needs_leave(self) -> tuple[str, ...]:
        used = self.tools_in_use()
        return tuple(each for name, server in self.mcp.items() if name in used for each in server.needs_leave)

    def browsable_sites(self) -> tuple[str, ...]:
        return self.browser.sites

    def check(self, source: str) -> None:
        if taken := self.mcp.keys() & {RUN, BROWSE}:
            raise BadInput(f"{source}, mcp.{min(taken)}: that is the name of a built-in tool; choose another")
        if taken := self.service_seats().keys() & set(self.cast) & set(map(tool_seat, self.outside_tools())):
            raise BadInput(f'{source}: the name "{min(taken)}" is taken; choose another')
