"""Compiles the vectors of the `semantic` extra. Without its model, all of this does nothing."""

from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from plasticity.domain import PlasticityError, sha256
from plasticity.domain.settings import MatchSettings
from plasticity.runtime import snapshot
from plasticity.runtime.prompts import MODEL_FILES, VECTORS_FILE
from plasticity.runtime.rarity import FOREIGN
from plasticity.runtime.words import STOP
from plasticity.store import DAY, Store, files
from plasticity.store.database import MetaKey

if TYPE_CHECKING:
    from plasticity.runtime.vectors import Embedder

_FORMAT = 1
_FOREIGN = frozenset(FOREIGN.split())
_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_EMBEDDER = MetaKey("embedder", "")
_FETCH_TRIED_AT = MetaKey("embedder-tried", 0)


def is_installed() -> bool:
    return all(map(find_spec, _LIBRARIES))


def mode(store: Store) -> str:
    """`async` or `wait` if matching by meaning can run, and otherwise `off`."""
    return (
        store.config[MatchSettings].semantic.lower() if _folder(store) and is_installed() else "off"
    )


def is_due(store: Store) -> bool:
    """Whether to fetch the model without being told to. After a failure, that waits a day."""
    tried = store.db.get(_FETCH_TRIED_AT) > store.now() - DAY
    wanted = store.config[MatchSettings].semantic.lower() != "off"
    return wanted and not tried and not _folder(store) and is_installed()


def fetch_model(store: Store) -> None:
    """Find or download the embedding model. Publish afterwards."""
    if not is_installed():
        raise PlasticityError(
            "Matching by meaning needs an extra. In your clone, run: "
            "uv tool install --force '.[semantic]'"
        )
    name = store.config[MatchSettings].embedder
    store.db.set(_FETCH_TRIED_AT, store.now())
    folder = Path(name).expanduser().absolute()
    try:
        if not folder.is_dir():
            from huggingface_hub import hf_hub_download

            tokenizer, _ = (hf_hub_download(name, file) for file in MODEL_FILES)
            folder = Path(tokenizer).parent
        from plasticity.runtime.vectors import Embedder

        Embedder(str(folder)).embed("Does it run?")
    except Exception as error:  # These libraries share no narrower class.
        reason = str(error).partition("\n")[0][:200].rstrip(".")
        raise PlasticityError(
            f"The embedding model {name} could not be loaded, so only words are matched: "
            f"{reason}. To try again: plasticity semantic"
        ) from None
    store.db.set(_EMBEDDER, f"{name}\n{folder}")
    store.db.set(_FETCH_TRIED_AT, 0)


def publish_vectors(store: Store) -> None:
    """Embed what is new. Call it under the lock."""
    path = store.paths.state / VECTORS_FILE
    if mode(store) == "off":
        path.unlink(missing_ok=True)
        return
    learnings = (approved.learning for approved in store.learnings.all())
    any_language = "multilingual" in store.config[MatchSettings].embedder.lower()
    texts = {
        "learnings": {
            learning.id: " ".join([learning.text, *learning.when.keywords])
            for learning in learnings
            if learning.when.keywords and (any_language or _is_english(learning.text))
        },
        "lessons": {
            lesson.id: lesson.text
            for lesson in store.lessons.all()
            if any_language or _is_english(lesson.text)
        },
    }
    folder = _folder(store)
    entries = _entries(texts, folder, _earlier(path, folder))
    files.replace(path, snapshot.pack({"format": _FORMAT, "folder": folder, **entries}))


def _is_english(text: str) -> bool:
    """To an English model, any two texts in one other language mean much the same."""
    words = text.lower().split()
    foreign = sum(w in _FOREIGN or any(c > "\x7f" and c.isalpha() for c in w) for w in words)
    return foreign <= sum(word in STOP for word in words)


def _entries(
    texts: Mapping[str, Mapping[str, str]], folder: str, known: Mapping[str, bytes]
) -> dict[str, object]:
    """For each space: its ids, the hashes of their texts, and their vectors end to end."""

    @cache
    def embedder() -> "Embedder":
        from plasticity.runtime.vectors import Embedder

        return Embedder(folder)

    entries: dict[str, object] = {}
    for space, named in texts.items():
        hashes = [sha256(text)[:16] for text in named.values()]
        pairs = zip(hashes, named.values(), strict=True)
        rows = [known.get(name) or embedder().stored(text) for name, text in pairs]
        entries[space] = (list(named), hashes, b"".join(rows))
    return entries


def _earlier(path: Path, folder: str) -> dict[str, bytes]:
    """The vectors that this model has already made, by the hash of their text."""
    try:
        index = snapshot.Snapshot(path.read_bytes())
    except (OSError, ValueError):
        return {}
    known: dict[str, bytes] = {}
    if (index.get("format"), index.get("folder")) == (_FORMAT, folder):
        for _, hashes, data in map(index.get, ("learnings", "lessons")):
            size = len(data) // max(len(hashes), 1)
            known |= {name: data[n * size : (n + 1) * size] for n, name in enumerate(hashes)}
    return known


def _folder(store: Store) -> str:
    name, _, folder = store.db.get(_EMBEDDER).partition("\n")
    there = name == store.config[MatchSettings].embedder and all(
        Path(folder, file).is_file() for file in MODEL_FILES
    )
    return folder if there else ""
