"""An MCP server for the tests. It adds a line to `started.log` in the working folder at each start."""

import os
import sys
from pathlib import Path

from mcp.server import MCPServer

server = MCPServer("notes", instructions="Keep notes short.")
notes = []


@server.tool()
def add(note: str) -> str:
    """Adds a note, and gives all the notes."""
    notes.append(note)
    return "\n".join(notes)


@server.tool()
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool()
def crash() -> str:
    os._exit(1)


if __name__ == "__main__":
    with Path("started.log").open("a") as log:
        log.write("started\n")
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
