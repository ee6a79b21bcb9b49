"""Signed JSON files. A machine's id is its key's fingerprint, so an id is all that is trusted."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from plasticity.domain.errors import PlasticityError
from plasticity.domain.ids import sha256
from plasticity.domain.learning import Record
from plasticity.features.sync.records import FORMAT
from plasticity.store import files

R = TypeVar("R", bound=Record)


class Waiting(Exception):
    """The file cannot be read yet, but may be later."""


class Refused(Exception):
    """The file is whole, and is not what its writer may have written."""


class Key:
    def __init__(self, private: Ed25519PrivateKey) -> None:
        self._private = private
        self._public = private.public_key().public_bytes_raw()
        self.id = _id_of(self._public)

    @staticmethod
    def path(state: Path) -> Path:
        return state / "keys" / "sync.key"

    @classmethod
    def exists(cls, state: Path) -> bool:
        return len(files.read_bytes(cls.path(state)) or b"") == 32

    @classmethod
    def of(cls, state: Path, create: bool = False) -> "Key":
        path = cls.path(state)
        if not cls.exists(state):
            if not create:
                raise PlasticityError(
                    f"This machine's key {path} is missing or damaged. Run `plasticity sync "
                    "leave`, then `plasticity sync join` or `plasticity sync init --take-over`."
                )
            files.private_folder(path.parent)
            files.replace(path, Ed25519PrivateKey.generate().private_bytes_raw())
        return cls(Ed25519PrivateKey.from_private_bytes(path.read_bytes()))

    def seal(self, record: Record) -> bytes:
        content = msgspec.json.decode(msgspec.json.encode(record))
        signature = self._private.sign(_signed(content))
        fields = {"format": FORMAT, "key": self._public.hex(), "signature": signature.hex()}
        return msgspec.json.format(msgspec.json.encode({**fields, "content": content}), indent=1)


def unseal(data: bytes, writer: str, kind: type[R]) -> R:
    """The record in `data`, if the machine `writer` signed exactly that."""
    try:
        fields = msgspec.json.decode(data)
    except (ValueError, RecursionError):
        raise Waiting("it has not arrived whole") from None
    if not isinstance(fields, dict) or not fields.get("signature"):
        raise Refused("it is not signed")
    if isinstance(fields.get("format"), int) and fields["format"] > FORMAT:
        raise Waiting("it needs a newer Plasticity; upgrade this machine")
    try:
        public = bytes.fromhex(fields["key"])
        if _id_of(public) != writer:
            raise Refused("it is signed with another machine's key")
        if fields.keys() != {"format", "key", "signature", "content"} or fields["format"] != FORMAT:
            raise InvalidSignature
        signature = bytes.fromhex(fields["signature"])
        Ed25519PublicKey.from_public_bytes(public).verify(signature, _signed(fields["content"]))
    except (InvalidSignature, KeyError, TypeError, ValueError, RecursionError):
        raise Refused("it was altered after it was signed") from None
    try:
        return msgspec.convert(fields["content"], kind)
    except msgspec.ValidationError as error:
        raise Refused(f"it is not a valid {kind.__name__.lower()}: {str(error)[:120]}") from None


def fingerprint(machine: str) -> str:
    """An id, spaced for comparing by eye."""
    return " ".join(machine[start : start + 4] for start in range(0, len(machine), 4))


def _id_of(public: bytes) -> str:
    return sha256(public)[:32]


def _signed(content: Any) -> bytes:
    """The values and not the file's bytes, so that a tool which changes line ends does no harm."""
    return b"plasticity-%d\n" % FORMAT + msgspec.json.encode(content, order="sorted")
