"""The player that carries out calls of tools, and what it keeps open until the run ends."""

import asyncio
import os
import shlex
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from townsfolk.errors import BadInput, Stopped
from townsfolk.files.extras import require
from townsfolk.integrations.tools import sandbox
from townsfolk.llm.access import Access
from townsfolk.llm.gateway import Gateway
from townsfolk.sim.events import Told
from townsfolk.sim.loop import BackgroundLoop, result_of
from townsfolk.sim.players import Player, Turn
from townsfolk.sim.records import Journal
from townsfolk.sim.tools import (
    TOOL_PLAYER,
    Browse,
    CallMcp,
    File,
    ListMcp,
    Run,
    SitesHosted,
    ToolRequest,
    ToolResult,
)
from townsfolk.worlds.tooling import BROWSE, RUN, McpServer, ToolScenario

if TYPE_CHECKING:
    from townsfolk.integrations.tools.browser import Browser
    from townsfolk.integrations.tools.mcp_servers import McpConnection


class ToolPlayer(Player):
    """It sits behind an `OutsidePlayer`, which stores its results, and so is asked only what was never asked before."""

    needs_io = True

    def __init__(self, scenario: ToolScenario, gateway: Gateway) -> None:
        self._scenario = scenario
        self._gateway = gateway
        self._pages: list[File] = []

    def observe(self, events: Sequence[Told], journal: Journal) -> None:
        self._pages += [page for told in events if isinstance(told.event, SitesHosted) for page in told.event.pages]

    async def act(self, turn: Turn) -> ToolResult:
        assert isinstance(turn.ask.about, ToolRequest)
        self._gateway.check_halt()
        tools = self._gateway.line(TOOL_PLAYER, lambda: OpenTools(self._scenario, self._gateway.access))
        return await tools.carry_out(turn.seat, turn.ask.about, self._pages)


class OpenTools:
    """A run's browser and MCP servers. Each starts when it is first needed, and the gateway closes them all."""

    def __init__(self, scenario: ToolScenario, access: Access) -> None:
        self.in_flight = 0
        self._scenario = scenario
        self._access = access
        self._calls: set[asyncio.Task[Any]] = set()
        self._browser: Browser | None = None
        self._servers: dict[tuple[str, str], McpConnection] = {}

    async def carry_out(self, user: str, request: ToolRequest, pages: Sequence[File] = ()) -> ToolResult:
        self._calls.add(task := asyncio.create_task(self._result(user, request, pages)))
        self.in_flight += 1
        try:
            return await task
        finally:
            self._calls.remove(task)
            self.in_flight -= 1

    async def close(self) -> None:
        # Calls are broken off first, or one would take the closing for its result, and that would be stored.
        for task in self._calls:
            task.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
        everything: list[Browser | McpConnection] = [*self._servers.values(), *filter(None, [self._browser])]
        await asyncio.gather(*(each.close() for each in everything), return_exceptions=True)

    async def try_out(self) -> None:
        """Raise `Stopped` unless the sandbox and the browser start, if they are used. No MCP server is started."""
        used = self._scenario.tools_in_use()
        for name in sorted(used & self._scenario.mcp.keys()):
            _check_server(name, self._scenario.mcp[name], self._access)
        if RUN in used:
            await sandbox.run("true", (), self._scenario.sandbox)
        if BROWSE in used:
            await self._open_browser().check_installed()

    async def _result(self, user: str, request: ToolRequest, pages: Sequence[File]) -> ToolResult:
        match call := request.call:
            case Run():
                return await sandbox.run(call.command, request.files, self._scenario.sandbox)
            case Browse():
                return await self._open_browser().browse(user, call, pages)
            case CallMcp() | ListMcp() if call.server not in self._scenario.mcp:
                return ToolResult(text=f"There is no server {call.server!r:.60}.", failed=True)
            case CallMcp():
                return await self._server(user, call.server).call(call)
            case ListMcp():
                return await self._server(user, call.server).manual()
        if self._browser:
            await self._browser.end_session(user)
        await asyncio.gather(*(server.close() for (owner, _), server in self._servers.items() if owner == user))
        return ToolResult(text="Closed.")

    def _open_browser(self) -> "Browser":
        if self._browser is None:
            require("browser", "the tool browse", "playwright")
            from townsfolk.integrations.tools.browser import Browser

            for site in self._scenario.browser.sites:
                self._access.require(site.rstrip("/"))
            self._browser = Browser(self._scenario.browser)
        return self._browser

    def _server(self, user: str, name: str) -> "McpConnection":
        if (user, name) not in self._servers:
            _check_server(name, settings := self._scenario.mcp[name], self._access)
            from townsfolk.integrations.tools.mcp_servers import McpConnection

            self._servers[user, name] = McpConnection(name, settings)
        return self._servers[user, name]


def check_ready(scenario: ToolScenario, access: Access) -> None:
    """Raise `BadInput` for what would stop a run at its first call of a tool."""

    async def try_out() -> None:
        tools = OpenTools(scenario, access)
        try:
            await tools.try_out()
        finally:
            await tools.close()

    with closing(BackgroundLoop()) as loop:
        try:
            result_of(loop.submit(try_out()))
        except Stopped as stop:
            raise BadInput(str(stop)) from None


def _check_server(name: str, server: McpServer, access: Access) -> None:
    if missing := [each for each in server.needs_leave if each not in access.allowed]:
        mend = " ".join(f"--allow {shlex.quote(each)}" for each in missing)
        raise Stopped(
            f"the MCP server {name} would act with your rights, outside any sandbox; if you trust it, add {mend}"
        )
    if unset := [each for each in server.env if not os.environ.get(each)]:
        raise Stopped(f"{unset[0]} is not set, and the MCP server {name} needs it; set it")
    require("mcp", f"the MCP server {name}", "mcp")
