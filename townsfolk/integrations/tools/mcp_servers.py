"""A connection to an MCP server, through the official SDK."""

import asyncio
import json
import os
import shlex
from tempfile import TemporaryFile
from typing import TextIO

from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.oauth import BearerAuth

from townsfolk.errors import Stopped
from townsfolk.sim.tools import LONGEST_RESULT, CallMcp, ToolResult
from townsfolk.text.words import as_json, encodable, one_line
from townsfolk.worlds.tooling import McpServer

_LONGEST_MANUAL = 60_000
_MOST_PAGES = 100


class McpConnection:
    """It is opened by the first call, and again by the next one after the server has gone."""

    def __init__(self, name: str, settings: McpServer) -> None:
        self._name = name
        self._settings = settings
        self._client: asyncio.Future[Client] | None = None
        self._holder: asyncio.Task[None] | None = None
        self._release = asyncio.Event()

    async def manual(self) -> ToolResult:
        """What the server says of itself, and a line of JSON for each of its tools."""
        client, cursor = await self._connected(), None
        lines = [client.instructions] if client.instructions else []
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            lines += [
                json.dumps(
                    {"tool": each.name, "description": each.description, "arguments": each.input_schema},
                    ensure_ascii=False,
                )
                for each in page.tools
            ]
            if not (cursor := page.next_cursor):
                break
        return ToolResult(text=_bounded("\n".join(lines), _LONGEST_MANUAL))

    async def call(self, call: CallMcp) -> ToolResult:
        try:
            arguments = json.loads(call.arguments.strip() or "{}")
        except (ValueError, RecursionError) as error:
            return ToolResult(text=f"The arguments are no JSON: {error}", failed=True)
        if not isinstance(arguments, dict):
            return ToolResult(text='The arguments must be a JSON object, such as {"name": "value"}.', failed=True)
        client = await self._connected()
        try:
            result = await client.call_tool(call.tool, arguments)
        except Exception as error:  # No odd argument and no odd reply may end the run.
            text = f"The call failed: {_cause(error)}"
            if isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED:
                await self.close()
                text += ". The server has gone, and the next call starts it afresh."
            return ToolResult(text=text, failed=True)
        text = "\n".join(map(_as_text, result.content))
        if not text and result.structured_content is not None:
            text = as_json(result.structured_content)
        return ToolResult(text=_bounded(text, LONGEST_RESULT), failed=bool(result.is_error))

    async def close(self) -> None:
        if self._holder and self._client:
            self._release.set()
            if not self._client.done():
                self._holder.cancel()
            await asyncio.wait([self._holder])
        self._holder = self._client = None

    async def _connected(self) -> Client:
        if self._client is None or self._holder is None or self._holder.done():
            self._release.clear()
            self._client = asyncio.get_running_loop().create_future()
            self._holder = asyncio.create_task(self._hold(self._client))
        return await asyncio.shield(self._client)

    async def _hold(self, opened: asyncio.Future[Client]) -> None:
        """The SDK's client must be closed by the task that opened it."""
        with TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            try:
                async with asyncio.timeout(self._settings.seconds) as starting, self._new_client(log) as client:
                    starting.reschedule(None)
                    opened.set_result(client)
                    await self._release.wait()
            except Exception as error:
                if not opened.done():
                    log.seek(0)
                    cause = one_line(log.read()[-300:]) or _cause(error)
                    mend = f"check mcp.{self._name}, or raise its seconds"
                    opened.set_exception(Stopped(f"the MCP server {self._name} did not start ({cause}); {mend}"))

    def _new_client(self, log: TextIO) -> Client:
        settings = self._settings
        variables = {name: os.environ[name] for name in settings.env}
        if settings.url:
            auth = BearerAuth(*variables.values()) if variables else None
            return Client(settings.url, auth=auth, read_timeout_seconds=settings.seconds)
        program, *arguments = shlex.split(settings.command)
        server = StdioServerParameters(command=program, args=arguments, env=variables)
        return Client(stdio_client(server, log), read_timeout_seconds=settings.seconds)


def _as_text(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.EmbeddedResource) and isinstance(block.resource, types.TextResourceContents):
        return block.resource.text
    if isinstance(block, types.ResourceLink):
        return f"[A link to {block.uri}]"
    return f"[Content of the type {block.type} cannot be shown.]"


def _bounded(text: str, longest: int) -> str:
    if len(text) > longest:
        text = f"{text[: longest - 100]}\n[The last {len(text) - longest + 100:,} characters are left out.]"
    return encodable(text)


def _cause(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _cause(error.exceptions[0])
    return one_line(str(error))[:500] or type(error).__name__
