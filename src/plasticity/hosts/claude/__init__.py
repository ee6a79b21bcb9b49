"""Internal. Claude Code as a host."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from plasticity.runtime.wire.claude import EDIT_TOOLS

if TYPE_CHECKING:
    from collections.abc import Callable

    from plasticity.domain.health import Diagnosis
    from plasticity.domain.paths import Paths
    from plasticity.domain.settings import ModelSettings
    from plasticity.hosts.host import Ability, Connection, TranscriptFormat
    from plasticity.llm.model import Model
    from plasticity.store import Store


class ClaudeCode:
    name = "claude"
    title = "Claude Code"
    cannot: frozenset[Ability] = frozenset()
    start_event = "SessionStart"
    local_folder = ".claude"
    instruction_names: tuple[str, ...] = (
        "CLAUDE.md",
        "CLAUDE.local.md",
        "AGENTS.md",
        ".claude/CLAUDE.md",
    )
    edit_tools: tuple[str, ...] = EDIT_TOOLS
    ordinary_calls: tuple[str, ...] = (
        "Bash ls",
        "Read /a/b.py",
        "Edit /c/d.md",
        "Bash git status",
        "Grep name",
    )
    own_errors = (
        "<tool_use_error>|hook error:|Request interrupted|requested permissions|Permission to use|"
        "requires? approval|Sibling tool call|Cancelled: parallel|was blocked|"
        "Permission for this tool use was denied|Working directory .{1,300} was deleted"
    )
    error_wrapping = r"</?(?:tool_use_error|error)>|^(?:Error: )?Exit code \d+$"

    @property
    def transcripts(self) -> TranscriptFormat:
        from plasticity.hosts.claude import layout

        return layout

    @property
    def connection(self) -> Connection:
        from plasticity.hosts.claude import connection

        return connection

    def folder(self, paths: Paths, project: Path | None = None) -> Path:
        return project / self.local_folder if project else paths.claude

    def transcript_folder(self, paths: Paths) -> Path:
        return paths.claude / "projects"

    def settings_file(self, paths: Paths) -> Path:
        return paths.claude / "settings.json"

    def instruction_files(self, paths: Paths, project: Path | None = None) -> list[Path]:
        rules = self.folder(paths, project).glob("rules/**/*.md")
        if project is None:
            return [paths.claude / "CLAUDE.md", *rules]
        return [*(project / name for name in self.instruction_names), *rules]

    def environment(self, paths: Paths) -> dict[str, str]:
        # Naming even the usual folder would send the `claude` that a job runs to another login.
        usual = paths.claude == paths.user / self.local_folder
        return {} if usual else {"CLAUDE_CONFIG_DIR": paths.claude.as_posix()}

    def inside_agent(self) -> bool:
        return "CLAUDECODE" in os.environ

    def session_id(self) -> str:
        return os.environ.get("CLAUDE_CODE_SESSION_ID", "")

    def project_folder(self) -> str:
        return os.environ.get("CLAUDE_PROJECT_DIR", "")

    def main_checkout(self, folder: str) -> str:
        return re.sub(r"[\\/]\.claude[\\/]worktrees[\\/].*", "", folder)

    def model(self, settings: ModelSettings) -> Model:
        from plasticity.hosts.claude.backend import ClaudeCli

        return ClaudeCli(settings)

    def checks(self, store: Store, project: Path | None) -> dict[str, Callable[[], Diagnosis]]:
        from plasticity.hosts.claude import doctor

        return {
            "claude-version": doctor.version,
            "hooks-enabled": lambda: doctor.hooks_enabled(store, project),
            "agent-rewrite": lambda: doctor.agent_rewrite(store, project),
        }
