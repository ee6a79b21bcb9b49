"""Tells when two origins name one repository, through a port, an ssh alias or `insteadOf`."""

import re
from functools import cached_property
from pathlib import Path

from plasticity.runtime.project import normalize_origin
from plasticity.store import files

_PORT = re.compile(r"^([^/:]+):\d+/")
_REWRITE = re.compile(r'^\s*\[url\s+"([^"\n]+)"\]([^\[]*)', re.M | re.I)
_SHORTHAND = re.compile(r'^\s*insteadof\s*=\s*"?([^"\s]+)', re.M | re.I)
_SSH_OPTION = re.compile(r'^\s*(host|match|hostname)[ \t=]+"?([^"#\r\n]+)', re.M | re.I)
_SSH_GATEWAY = re.compile(r"^(?:alt)?ssh\.")  # The forges' hosts for ssh on port 443.


class Origins:
    """Reads the git and ssh settings in `home` when they are first needed."""

    def __init__(self, home: Path) -> None:
        self._home = home

    def canonical(self, origin: str) -> str:
        """`origin` is as `normalize_origin` gives it."""
        for short, base in self._shorthands:
            if f"{origin}/".startswith(f"{short}/"):
                origin = base + origin[len(short) :]
                break
        host, slash, path = _PORT.sub(r"\1/", origin).partition("/")
        return _SSH_GATEWAY.sub("", self._aliases.get(host, host)) + slash + path

    @cached_property
    def _shorthands(self) -> list[tuple[str, str]]:
        """Longest first, as git tries them."""
        config = self._read(".gitconfig") + self._read(".config/git/config")
        pairs = [
            (normalize_origin(short), normalize_origin(base))
            for base, section in _REWRITE.findall(config)
            for short in _SHORTHAND.findall(section)
        ]
        return sorted(pairs, key=lambda pair: -len(pair[0]))

    @cached_property
    def _aliases(self) -> dict[str, str]:
        aliases: dict[str, str] = {}
        names: list[str] = []
        for option, value in _SSH_OPTION.findall(self._read(".ssh/config").lower()):
            if option == "hostname":
                aliases = dict.fromkeys(names, value.strip()) | aliases
            else:
                names = value.split() if option == "host" else []
        return aliases

    def _read(self, name: str) -> str:
        try:
            return (files.read_bytes(self._home / name) or b"").decode("utf-8-sig", "replace")
        except OSError:
            return ""
