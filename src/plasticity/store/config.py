"""Reads and edits `config.toml`."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from plasticity.domain import PlasticityError
from plasticity.domain.settings import FORMAT, Section, sections
from plasticity.store import files

S = TypeVar("S", bound=Section)


class Config:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._sections = self._parse(self._text())

    def __getitem__(self, section: type[S]) -> S:
        found = self._sections.get(section.table())
        return found if isinstance(found, section) else section()

    def set(self, name: str, key: str, value: object) -> None:
        """Change one setting and keep the owner's comments. A bad value changes nothing."""
        import tomlkit

        document: Any = tomlkit.parse(self._text() or f"format = {FORMAT}\n")
        table = document.setdefault(_as_written(document, name), tomlkit.table())
        table[_as_written(table, key)] = value
        text = tomlkit.dumps(document)
        parsed = self._parse(text)
        files.replace(self.path, text, 0o644)
        self._sections = parsed

    def _text(self) -> str:
        try:
            return self.path.read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError:
            raise PlasticityError(f"{self.path} is not UTF-8. Save it as UTF-8.") from None

    def _parse(self, text: str) -> dict[str, Section]:
        if not text:
            return {}
        import tomllib

        try:
            tables = _lowered(tomllib.loads(text))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise PlasticityError(f"{self.path} is not valid TOML: {error}") from None
        if str(tables.pop("format", FORMAT)) != str(FORMAT):
            raise PlasticityError(f"{self.path} is not in format {FORMAT}. Upgrade Plasticity.")
        known, parsed = sections(), {}
        for name, table in tables.items():
            if name not in known or not isinstance(table, dict):
                choices = ", ".join(f"[{name}]" for name in sorted(known))
                raise PlasticityError(f"{self.path}: `{name}` is not one of {choices}.")
            try:
                parsed[name] = msgspec.convert(_lowered(table), known[name], strict=False)
            except msgspec.ValidationError as error:
                problem = str(error).replace("$.", "")
                raise PlasticityError(f"{self.path}, in [{name}]: {problem}") from None
        return parsed


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}


def _as_written(table: dict[str, Any], key: str) -> str:
    return next((written for written in table if written.lower() == key), key)
