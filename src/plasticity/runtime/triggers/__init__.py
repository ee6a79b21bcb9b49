"""Internal. The keys of `when` that watch tool calls, other than `check`: one module each.

They meet the protocol of `runtime.checks`, so that one `evaluate` serves both.
"""

NAMES = ("command", "path", "pattern", "error", "finish", "about")
BY_TOOL = ("path", "pattern", "error")  # Those that `tools` narrows.
