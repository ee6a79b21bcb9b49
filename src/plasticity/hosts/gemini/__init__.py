"""Internal. Gemini CLI as a host."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from plasticity.hosts.base import BaseHost
from plasticity.runtime.wire import gemini as wire

if TYPE_CHECKING:
    from collections.abc import Callable

    from plasticity.domain.health import Diagnosis
    from plasticity.domain.paths import Paths
    from plasticity.domain.settings import ModelSettings
    from plasticity.hosts.gemini.connection import GeminiSettings
    from plasticity.hosts.host import TranscriptFormat
    from plasticity.llm.model import Model, Payers
    from plasticity.store import Store


class Gemini(BaseHost):
    name = wire.NAME
    cannot = frozenset(wire.CANNOT)
    local_folder = ".gemini"
    instruction_names: tuple[str, ...] = ("GEMINI.md",)
    agent_variables = wire.AGENT_VARIABLES
    transcript_part = "/chats/"
    marks = ("settings.json", "tmp")  # Other Google programs keep files in this folder too.
    own_errors = (
        "Tool execution (?:blocked|denied)|Operation Cancelled|Could not find an exact match|"
        "Failed to edit|Path not in workspace|params must "
    )
    error_wrapping = r"</?untrusted_context>"

    @property
    def transcripts(self) -> TranscriptFormat:
        from plasticity.hosts.gemini import layout

        return layout

    @property
    def connection(self) -> GeminiSettings:
        from plasticity.hosts.gemini.connection import GeminiSettings

        return GeminiSettings(self)

    def model(self, settings: ModelSettings, agreed: Payers | None = None) -> Model:
        from plasticity.hosts.gemini.backend import GeminiCli

        return GeminiCli(settings, agreed)

    def configured_folder(self, paths: Paths) -> Path:
        home = Path(os.environ.get("GEMINI_CLI_HOME") or paths.user)
        return home.expanduser().absolute() / self.local_folder

    def transcript_folder(self, paths: Paths) -> Path:
        return self.folder(paths) / "tmp"

    def settings_file(self, paths: Paths) -> Path:
        return self.folder(paths) / "settings.json"

    def checks(self, store: Store, project: Path | None) -> dict[str, Callable[[], Diagnosis]]:
        return {"gemini-hooks": lambda: self.connection.enabled(store, project)}
