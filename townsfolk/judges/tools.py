"""How a judge, which has no I/O, uses tools that have: each call is an ask to a service seat."""

import hashlib
from collections.abc import Iterable
from typing import Any

from townsfolk.judges.base import Judge
from townsfolk.sim.asks import Ask
from townsfolk.sim.processes import Steps
from townsfolk.sim.tools import (
    Browse,
    CallMcp,
    Close,
    File,
    ListMcp,
    Run,
    SitesHosted,
    ToolRequest,
    ToolResult,
    tool_seat,
)


class Toolbox:
    """A `user` is a key of the scenario's `outside_tools()`. A call takes one tick, and several users' calls overlap.

    No user is told anything here. The judge decides who hears of a result.
    """

    def __init__(self, judge: Judge[Any]) -> None:
        self._judge = judge
        self._earlier: dict[str, str] = {}

    def use(
        self, user: str, call: Run | Browse | CallMcp | ListMcp | Close, files: Iterable[File] = ()
    ) -> Steps[ToolResult]:
        """Have a call carried out. A `Run` starts in a new folder that holds only the `files`."""
        request = ToolRequest(call=call, files=tuple(files), earlier=self._earlier.get(user, ""))
        self._earlier[user] = hashlib.sha256(request.model_dump_json().encode()).hexdigest()[:16]
        ask = Ask(ToolResult, about=request, fallback=ToolResult(text="The tool gave no result.", failed=True))
        return (yield from self._judge.ask(tool_seat(user), ask))

    def manual(self, user: str, server: str) -> Steps[ToolResult]:
        """An MCP server's tools, with their descriptions and schemas."""
        return self.use(user, ListMcp(server=server))

    def close(self, user: str) -> Steps[ToolResult]:
        """End the user's browser session and MCP servers. A later call starts afresh."""
        return self.use(user, Close())

    def host(self, user: str, pages: Iterable[File]) -> None:
        """Serve pages on loopback to the run's browsers, from the user's next call on."""
        self._judge.tell(SitesHosted(pages=tuple(pages)), to=tool_seat(user))
