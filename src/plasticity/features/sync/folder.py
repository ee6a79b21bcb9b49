"""The shared folder of signed JSON files. Each machine writes under its own id only.

machines/<id>/status.json              every machine
machines/<id>/outbox/<batch>.json      a spoke
machines/<id>/bundle.json              the hub
machines/<id>/acks/<spoke id>.json     the hub

Each holds `format`, `key`, `signature` and `content`. A machine's id is the first 32 hex digits of
the SHA-256 of its Ed25519 public key.
"""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from plasticity.domain import PlasticityError, sha256
from plasticity.domain.learning import Record
from plasticity.features.sync.records import FORMAT
from plasticity.store import files

SIZE_LIMIT = 32 * 1024 * 1024

_ID = re.compile(r"[0-9a-f]{32}")
_BATCH = re.compile(r"\d{8}-\d{6}-[0-9a-f]{12}\.json")
_KNOWN = re.compile(
    rf"machines/{_ID.pattern}/(?:(?:status|bundle|acks/{_ID.pattern})\.json|outbox/{_BATCH.pattern})"
)
# Syncthing's own, and what file managers leave.
_NOT_OURS = (".stfolder", ".stignore", ".stversions", ".DS_Store", "desktop.ini", "Thumbs.db")
R = TypeVar("R", bound=Record)


class SharedFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def require(self) -> None:
        if not self.root.is_dir():
            raise PlasticityError(
                f"The shared folder {self.root} is not there. Mount it, or if it has moved run "
                "`plasticity sync init` or `plasticity sync join` with its new place."
            )

    def of(self, machine: str) -> Path:
        return self.root / "machines" / machine

    def status(self, machine: str) -> Path:
        return self.of(machine) / "status.json"

    def bundle(self, hub: str) -> Path:
        return self.of(hub) / "bundle.json"

    def acknowledgment(self, hub: str, spoke: str) -> Path:
        return self.of(hub) / "acks" / f"{spoke}.json"

    def machines(self) -> list[str]:
        return _names(self.root / "machines", _ID)

    def outbox(self, spoke: str) -> Path:
        return self.of(spoke) / "outbox"

    def batch(self, spoke: str, name: str) -> Path:
        return self.outbox(spoke) / name

    def batches(self, spoke: str) -> list[str]:
        return _names(self.outbox(spoke), _BATCH)

    def read(self, path: Path) -> bytes:
        try:
            if path.is_symlink() or not path.is_file():
                raise Waiting("it has not arrived")
            if path.stat().st_size > SIZE_LIMIT:
                raise Refused("it is larger than the limit of 32 MiB")
            return path.read_bytes()
        except OSError as error:  # A sync tool may be replacing it, or on Windows have it open.
            raise Waiting(f"it cannot be read: {error.strerror}") from None

    def find(self, path: Path, writer: str, kind: type[R]) -> R | None:
        """The file's record, if it has arrived and is valid."""
        try:
            return unseal(self.read(path), writer, kind)
        except (Waiting, Refused):
            return None

    def write(self, path: Path, content: bytes) -> None:
        """An unchanged file is left alone, so the sync tool has nothing to move."""
        self._confine(path)
        same_size = path.is_file() and path.stat().st_size == len(content)
        if not same_size or path.read_bytes() != content:
            files.replace(path, content)

    def delete(self, path: Path) -> None:
        self._confine(path)
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def tidy(self, machine: str) -> None:
        """Remove the temporary files that a crash of this machine's own sync left."""
        for path in self.of(machine).glob(f"**/{files.TEMPORARY}"):
            self.delete(path)

    def leftovers(self) -> Iterator[str]:
        """Conflict copies and other files that nothing reads, relative to the folder."""
        for parent, folders, names in os.walk(self.root / "machines"):
            folders.sort()
            for name in sorted(names):
                path = Path(parent, name).relative_to(self.root).as_posix()
                in_transit = name.endswith(".tmp")
                if not _KNOWN.fullmatch(path) and name not in _NOT_OURS and not in_transit:
                    yield path

    def _confine(self, path: Path) -> None:
        """Sync tools carry links too, and one must not lead a write out of the folder."""
        if path.resolve() != self.root.resolve() / path.relative_to(self.root):
            raise PlasticityError(f"{path} leads through a link, and was left alone. Remove it.")


def _names(folder: Path, pattern: re.Pattern[str]) -> list[str]:
    try:
        return sorted(filter(pattern.fullmatch, os.listdir(folder)))
    except OSError:
        return []


class Waiting(Exception):
    """The file cannot be read yet, but may be later."""


class Refused(Exception):
    """The file is whole, and is not what its writer may have written."""


class Key:
    """A machine's signing key. Its id is the key's fingerprint, so trusting one trusts both."""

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
        name = str(kind.__struct_config__.tag).lower()
        raise Refused(f"it is not a valid {name}: {str(error)[:120]}") from None


def fingerprint(machine: str) -> str:
    """An id, spaced for comparing by eye."""
    return " ".join(machine[start : start + 4] for start in range(0, len(machine), 4))


def _id_of(public: bytes) -> str:
    return sha256(public)[:32]


def _signed(content: Any) -> bytes:
    """The values and not the file's bytes, so that a tool which changes line ends does no harm."""
    return b"plasticity-%d\n" % FORMAT + msgspec.json.encode(content, order="sorted")
