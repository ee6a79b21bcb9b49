"""Which learnings a tool call sets off. The hook and the backtest both ask here.

Every trigger has words without which it cannot match. Those are looked for first, so a call
that is near no trigger loads neither the shell parser nor the regex engine.
"""

from plasticity.runtime.startup import dumps, exists, getenv

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any

    from plasticity.runtime.snapshot import Snapshot

SHELL_TOOLS = ("Bash", "PowerShell")
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
PATH_TOOLS = ("Read", "Grep", *EDIT_TOOLS)

_LONG = 200_000  # Past this, one pass for all words is quicker than one for each.
_WINDOW = 50_000


class ToolCall:
    """Each method gives the numbers of the rules that match."""

    def __init__(
        self, index: "Snapshot | dict[str, Any]", tool: str, arguments: object, folder: str
    ) -> None:
        self._index = index
        self._tool = tool
        self._folder = folder
        self._arguments: dict[str, Any] = arguments if isinstance(arguments, dict) else {}
        self._command = self._text("command") if tool in SHELL_TOOLS else ""
        self._path = self._text("file_path") or self._text("notebook_path") or self._text("path")

    def triggers(self) -> "list[int]":
        """By `command`, `path` or `pattern`, best first."""
        return sorted({*self._by_command("command"), *self._by_path("path"), *self._by_pattern()})

    def edits(self) -> "list[int]":
        """The finish checks whose files it edits."""
        return self._by_path("edited") if self._tool in EDIT_TOOLS else []

    def checks(self) -> "list[int]":
        """The finish checks whose command it runs."""
        return self._by_command("run")

    def errors(self, output: str, failed: bool) -> "list[int]":
        """The known errors in its result, even where a pipe hid the failure."""
        if not failed and not self._command:
            return []
        near = self._near("error", output)
        if near and not failed:
            from plasticity.runtime.failure import shows_failure

            near = [each for each in near if shows_failure(self._command, output, each[2])]
        return sorted({each[1] for each in near})

    def _text(self, name: str) -> str:
        value = self._arguments.get(name)
        return value if isinstance(value, str) else ""

    def _near(self, kind: str, text: str) -> "list[Any]":
        """The entries that apply to this tool, and whose words are all in `text`."""
        entries = self._index.get(f"call:{kind}") if text else None
        if not entries:
            return []
        folded = text.casefold()
        held: Container[str] = folded
        if len(text) > _LONG and len(entries) > 4:
            from plasticity.runtime.regex import present

            held = present([*{w for each in entries for words in each[0] for w in words}], folded)
        found = []
        for entry in entries:
            for words in entry[0]:
                for word in words:
                    if word in held:
                        break
                else:
                    break
            else:
                if not entry[3] or any(map(self._is_tool, entry[3])):
                    found.append(entry)
        return found

    def _is_tool(self, name: str) -> bool:
        tool = self._tool.lower()
        return tool.startswith(name[:-1]) if name.endswith("*") else tool == name

    def _by_command(self, kind: str) -> "list[int]":
        unquoted = self._command.replace('"', "").replace("'", "").replace("\\", "")
        near = self._near(kind, unquoted)
        if not near:
            return []
        from plasticity.runtime.commands import CommandLine

        line = CommandLine(self._command, self._tool == "PowerShell", runners=kind == "run")
        return [number for _, number, specs, _ in near if line.runs(specs)]

    def _by_path(self, kind: str) -> "list[int]":
        if not self._path or not self._index.get(f"call:{kind}"):
            return []
        names = _names_of(self._path[:_WINDOW], self._folder)
        near = self._near(kind, "\n".join(names))
        near = [each for each in near if each[3] or self._tool in PATH_TOOLS]
        if not near:
            return []
        from plasticity.runtime.regex import search

        return [number for _, number, glob, _ in near if any(search(glob, n) for n in names)]

    def _by_pattern(self) -> "list[int]":
        if not self._index.get("call:pattern"):
            return []
        values = " ".join(_strings(self._arguments))
        plain, as_json = f"{self._tool} {values}", f"{self._tool} {dumps(self._arguments)}"
        subjects = (plain, as_json, self._command or self._path)
        near = self._near("pattern", f"{plain}\n{_within_limit(as_json, [])}")
        if not near:
            return []
        from plasticity.runtime.regex import search

        return [
            number
            for needs, number, pattern, _ in near
            if any(search(pattern, _within_limit(each, needs)) for each in subjects if each)
        ]


def _strings(value: object) -> "list[str]":
    if isinstance(value, (dict, list)):
        children = value.values() if isinstance(value, dict) else value
        return [text for child in children for text in _strings(child)]
    return [value] if isinstance(value, str) else []


def _within_limit(text: str, needs: "list[tuple[str, ...]]") -> str:
    """Of a long text: its start, its end, and where the pattern's most telling word first is."""
    if len(text) <= _LONG:
        return text
    folded = text.lower()
    at = max([folded.find(word) for word in needs[0]]) if needs else 0
    middle = text[max(at - _WINDOW // 2, 0) : at + _WINDOW // 2]
    return f"{text[:_WINDOW]}\n{middle}\n{text[-_WINDOW:]}"


def _names_of(path: str, folder: str) -> "list[str]":
    """The whole path, and the path from the session's folder, its repository and `~`."""
    path, folder = path.replace("\\", "/"), folder.replace("\\", "/").rstrip("/")
    home = (getenv("HOME") or getenv("USERPROFILE")).replace("\\", "/").rstrip("/")
    if path.startswith("~/"):
        path = home + path[1:]
    elif not path.startswith("/") and path[1:2] != ":":
        path = f"{folder}/{path}"
    parts: list[str] = []
    for part in path.split("/"):
        if part == ".." and len(parts) > 1:
            parts.pop()
        elif part != "." and (part or not parts):
            parts.append(part)
    names = [path := "/".join(parts)]
    for root, prefix in ((folder, ""), (home, "~/")):
        if root and path.startswith(f"{root}/"):
            names.append(prefix + path[len(root) + 1 :])
    for depth in range(min(len(parts) - 1, 40), 1, -1):
        if exists("/".join(parts[:depth]).replace("\0", "") + "/.git"):
            names.append("/".join(parts[depth:]))
            break
    return names
