"""A tool call as one row of the lean log."""

import hashlib

from plasticity.domain.events import Call
from plasticity.domain.session import Observation
from plasticity.learn import errors
from plasticity.runtime.shell import first_program
from plasticity.safety.redact import excerpt


def key_of(name: str) -> int:
    """A call's or turn's id, in the 8 bytes of an SQLite integer."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)


def program_of(command: str) -> str:
    """The program that a command line starts with, redacted."""
    return excerpt(first_program(command), 24)


def observe(call: Call, key: int, error_line: str, details: bool) -> Observation:
    return Observation(
        key,
        int(call.at),
        call.tool[:80],
        program_of(command) if (command := call.command) else "",
        call.agent_type[:60],
        call.answered,
        bool(error_line),
        call.millis,
        errors.signature(error_line) if error_line else "",
        _details(call) if details else "",
    )


def _details(call: Call) -> str:
    key_input = call.command or call.path or str(call.input.get("pattern") or "")
    return f"{excerpt(key_input, 200)}\n{excerpt(call.output, 200)}"
