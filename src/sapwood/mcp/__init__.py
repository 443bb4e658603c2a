"""The MCP server: a few tools with which an agent reads and writes its memory."""
