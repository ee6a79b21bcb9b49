"""Internal. Claude Code as a host."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from plasticity.hosts.base import BaseHost

if TYPE_CHECKING:
    from collections.abc import Callable

    from plasticity.domain.health import Diagnosis
    from plasticity.domain.paths import Paths
    from plasticity.domain.settings import ModelSettings
    from plasticity.hosts.host import Connection, TranscriptFormat
    from plasticity.llm.model import Model, Payers
    from plasticity.store import Store


_IDE_VARIABLES = ("CLAUDE_CODE_SSE_PORT", "ENABLE_IDE_INTEGRATION", "TERMINAL_EMULATOR")


class ClaudeCode(BaseHost):
    name = "claude"
    cannot: frozenset[str] = frozenset()
    local_folder = ".claude"
    instruction_names: tuple[str, ...] = (
        "CLAUDE.md",
        "CLAUDE.local.md",
        "AGENTS.md",
        ".claude/CLAUDE.md",
    )
    session_variable = "CLAUDE_CODE_SESSION_ID"
    marks = ("projects", "settings.json")  # Our own files are in its folder too.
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
        from plasticity.hosts.claude.connection import ClaudeSettings

        return ClaudeSettings(self)

    def folder(self, paths: Paths, project: Path | None = None) -> Path:
        return project / self.local_folder if project else paths.claude

    def configured_folder(self, paths: Paths) -> Path:
        return paths.claude

    def transcript_folder(self, paths: Paths) -> Path:
        return paths.claude / "projects"

    def settings_file(self, paths: Paths) -> Path:
        return paths.claude / "settings.json"

    def instruction_files(self, paths: Paths, project: Path | None = None) -> list[Path]:
        rules = self.folder(paths, project).glob("rules/**/*.md")
        if project is None:
            return [paths.claude / "CLAUDE.md", *rules]
        return [*(project / name for name in self.instruction_names), *rules]

    def program(self) -> str | None:
        import shutil

        # Where the installers put it, for a scheduler's bare PATH.
        usual = os.pathsep.join(str(Path.home() / name) for name in (".local/bin", ".claude/local"))
        return super().program() or shutil.which(self.name, path=usual)

    def inside_agent(self) -> bool:
        """An IDE's extension sets CLAUDECODE in the owner's terminals too, and not the rest."""
        given = os.environ.get
        if given("CLAUDE_CODE_CHILD_SESSION"):
            return True
        in_session = given("CLAUDE_CODE_ENTRYPOINT") or given("CLAUDE_CODE_SESSION_ID")
        in_ide = any(map(given, _IDE_VARIABLES)) or given("TERM_PROGRAM") == "vscode"
        return "CLAUDECODE" in os.environ and bool(in_session or not in_ide)

    def project_folder(self) -> str:
        return os.environ.get("CLAUDE_PROJECT_DIR", "")

    def main_checkout(self, folder: str) -> str:
        return re.sub(r"[\\/]\.claude[\\/]worktrees[\\/].*", "", folder)

    def model(self, settings: ModelSettings, agreed: Payers | None = None) -> Model:
        from plasticity.hosts.claude.backend import ClaudeCli

        return ClaudeCli(settings, agreed)

    def checks(self, store: Store, project: Path | None) -> dict[str, Callable[[], Diagnosis]]:
        from plasticity.hosts.claude import doctor

        return {
            "claude-version": lambda: doctor.version(store),
            "hooks-enabled": lambda: self.connection.enabled(store, project),
            "agent-rewrite": lambda: doctor.agent_rewrite(store, project),
        }
