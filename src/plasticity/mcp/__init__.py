"""Internal. The MCP server, for agents that have no hooks."""
