"""Finds what must not be published: secrets, home paths, e-mail, hosts and private addresses."""

import ipaddress
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from plasticity.safety.redact import redact
from plasticity.safety.untrusted import EMAIL

SECRET = "secret"
ALLOWABLE = ("home-path", "e-mail", "host", "address")
"""The kinds that the owner may choose to publish. A secret is not among them."""

_HOME = re.compile(
    r"(?:(?<![\w.])(?:/mnt/\w|/var)?/(?:Users|home)/|\b[A-Za-z]:[\\/]+[Uu]sers[\\/]+)"
    r"\w[^\s\\/`'\"]*|(?<![\w.])/root/"
)
_ENDINGS = (
    "internal|intranet|intra|local|localdomain|lan|corp|home|arpa|private|com|net|org|io|dev|"
    "cloud|tech|xyz|biz|edu|gov|ai|co|us|uk|de|fr|es|nl|eu|ca|au|jp|cn|ru|br|ch|se"
)
_HOSTS = (
    # A dotted name that goes on, as in `settings.local.json`, or is called, is code.
    re.compile(rf"(?<![\w.-])((?:[A-Za-z\d][\w-]{{0,62}}\.){{1,8}}(?:{_ENDINGS}))(?![\w(-]|\.\w)"),
    re.compile(r"://(?:[^\s/@]{1,200}@)?([A-Za-z][\w.-]*\w)"),
    re.compile(r"\b(?:ssh|scp|sftp|rsync|mosh)\b[^\n@]{0,80}\w@([A-Za-z][\w.-]*\w)"),
)
_PUBLIC_NAMES = """localhost example.com example.org example.net example invalid test github.com
githubusercontent.com gitlab.com bitbucket.org pypi.org python.org npmjs.com npmjs.org nodejs.org
crates.io rust-lang.org go.dev golang.org docker.com docker.io ghcr.io kubernetes.io mozilla.org
w3.org wikipedia.org stackoverflow.com anthropic.com claude.ai claude.com socket.io asp.net"""
_PUBLIC = tuple(f".{name}" for name in _PUBLIC_NAMES.split())
_ADDRESS = re.compile(
    r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)|\bf[cde][\da-f]{2}:[\da-f:]{2,40}", re.I
)
_CARRIER_NAT = ipaddress.ip_network("100.64.0.0/10")  # Where VPNs put their machines.


class Finding(NamedTuple):
    kind: str
    line: int
    text: str
    """What was found. A secret is never repeated."""

    def __str__(self) -> str:
        return f"line {self.line}: {self.kind} {self.text}".rstrip()


def check(text: str, machines: Iterable[str] = ()) -> list[Finding]:
    """All that looks private in `text`. `machines` are host names that have no dot to show it."""
    found = [
        Finding(kind, text.count("\n", 0, start) + 1, value)
        for kind, start, value in _personal(text, machines)
    ]
    if (masked := redact(text)) != text:
        pairs = zip(text.split("\n"), masked.split("\n"), strict=False)
        line = next((n for n, (old, new) in enumerate(pairs, 1) if old != new), 1)
        # The password in `user:password@host` also reads as an e-mail address.
        found = [
            Finding(SECRET, line, ""),
            *(finding for finding in found if finding.text in masked),
        ]
    return list(dict.fromkeys(found))


def _personal(text: str, machines: Iterable[str]) -> Iterator[tuple[str, int, str]]:
    for match in _HOME.finditer(text):
        yield "home-path", match.start(), match[0]
    for match in EMAIL.finditer(text):
        yield "e-mail", match.start(), match[0]
    rest = EMAIL.sub(lambda match: " " * len(match[0]), text)
    names = [re.compile(rf"(?i)(?<![\w-])({re.escape(n)})(?![\w-])") for n in machines if n]
    for rule in (*_HOSTS, *names):
        for match in rule.finditer(rest):
            if not f".{match[1].lower()}".endswith(_PUBLIC):
                yield "host", match.start(1), match[1]
    for match in _ADDRESS.finditer(text):
        if _is_private(match[0]):
            yield "address", match.start(), match[0]


def _is_private(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    if address.is_loopback or address.is_unspecified:
        return False
    return address.is_private or address in _CARRIER_NAT
