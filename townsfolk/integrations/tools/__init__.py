"""Tools with I/O: a sandbox for code, a web browser, and MCP servers."""
