"""What is wrong with a `pattern` trigger, if anything."""

from typing import Any

_ORDINARY_CALLS = ("Bash ls", "Read /a/b.py", "Edit /c/d.md", "Bash git status", "Grep name")


def _compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)


def problem(pattern: str) -> str:
    import re2

    try:
        _compiled(pattern)
    except re2.error as error:
        return str(error.args[0].decode(errors="replace"))
    return ""


def matches_everything(pattern: str) -> bool:
    return not problem(pattern) and all(map(_compiled(pattern).search, _ORDINARY_CALLS))
