"""A host's tools, events, folders and variables are named only in `hosts` and `runtime.wire`."""

import ast
import re
from pathlib import Path

import pytest

import plasticity

SOURCE = Path(plasticity.__file__).parent
# The importers read the files of other tools, which were written for Claude Code.
ALLOWED = ("hosts/", "runtime/wire/", "features/interchange/")
EXCEPTIONS = {
    "domain/paths.py": {".claude", "CLAUDE_CONFIG_DIR"},  # Our folders were released inside its.
    "cli/commands/export.py": {"CLAUDE.md"},  # Help.
    "cli/commands/statusline.py": {"settings.json"},  # Help.
    "learn/projects.py": {".codex"},  # Among other tools' worktrees.
    "rules/code/places.py": {"PowerShell"},  # The language.
    "runtime/languages.py": {"PowerShell"},  # The language.
    "cli/commands/share.py": {"Write"},  # The verb.
}

_ANYWHERE = (
    r"\b(?:PowerShell|MultiEdit|NotebookEdit|WebFetch|WebSearch|SlashCommand|TodoWrite)\b",
    r"\b(?:Session(?:Start|End)|UserPrompt\w+|(?:Pre|Post)Tool\w+|Subagent(?:Start|Stop))\b",
    r"\b(?:hookSpecificOutput|hook_event_name|subagent_type|notebook_path|old_string)\b",
    r"\b(?:apply_patch|exec_command|run_shell_command|(?:Before|After)(?:Tool|Agent))\b",
    r"\b(?:CODEX|GEMINI)_\w+|\.(?:codex|gemini)\b",
    r"\bCLAUDE\w*(?:\.md)?|\.claude\b(?!/plasticity)|\bsettings(?:\.local)?\.json",
)
_WHOLE = r"(?:^|(?<=\|))(?:Bash|Edit|Write|Read|Grep|Glob|Agent|Task|Skill|Stop)(?:$|(?=\|))"
_NAME = re.compile("|".join([*_ANYWHERE, _WHOLE]))
_MODULE = re.compile(r"plasticity\.(?:hosts|runtime\.wire)\.(?:claude|codex|gemini)\b")


def mentions(source):
    """The names in the code's strings, and its imports of the host. Docstrings may explain."""
    nodes = list(ast.walk(ast.parse(source)))
    prose = {node.value for node in nodes if isinstance(node, ast.Expr)}
    found = set()
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in prose:
            found.update(_NAME.findall(node.value))
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                found.update(_MODULE.findall(f"{getattr(node, 'module', '')}.{alias.name}"))
    return found


def test_names_and_imports_are_noticed():
    assert mentions('if tool == "Bash": run("Stop|PreToolUse")') == {"Bash", "Stop", "PreToolUse"}
    assert mentions("from plasticity.hosts import claude") == {"plasticity.hosts.claude"}
    assert mentions('"""Like CLAUDE.md."""\nsay("Edit the file")') == set()


@pytest.mark.slow
def test_nothing_else_names_them():
    found = {}
    for path in SOURCE.rglob("*.py"):
        name = path.relative_to(SOURCE).as_posix()
        if not name.startswith(ALLOWED):
            found[name] = mentions(path.read_text(encoding="utf-8")) - EXCEPTIONS.get(name, set())
    assert {name: sorted(names) for name, names in found.items() if names} == {}
