"""Internal. One module for each host: its payloads, tool names and replies."""
