"""Tells whether the agent is already told something, by a learning or an instruction file."""

import re
from collections.abc import Iterable
from pathlib import Path

from plasticity.domain.learning import Learning
from plasticity.hosts import HOSTS
from plasticity.hosts.extensions import Extensions
from plasticity.runtime.rules import GLOBAL
from plasticity.store.store import Store
from plasticity.text.likeness import Meaning, Neighbours

_SHARED_TERMS = 0.8  # The share of a directive's terms that one passage must hold.
_FILE_LIMIT = 256 * 1024
_PASSAGE_END = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*+#|]|\d+\.))")
_REASON = re.compile(r"(?:, which|[;:] [\w ,]{0,20}\bit) fails with .*")


class ExistingRules:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folders = {project.id: project.folder for project in store.sessions.projects()}
        self._approved = [approved.learning for approved in store.learnings.all()]
        self._indexes: dict[str, Neighbours[Learning | Path]] = {}
        self._answers: dict[str, dict[str, Learning | Path | None]] = {}
        self._grown = Extensions(store).grown()

    def find(self, learning: Learning) -> Learning | Path | None:
        """The learning or file that already says this, where `learning` would apply."""
        if learning.text not in self._answers.setdefault(learning.scope, {}):
            self._answers[learning.scope][learning.text] = self._search(learning)
        return self._answers[learning.scope][learning.text]

    def _search(self, learning: Learning) -> Learning | Path | None:
        meaning = Meaning(_REASON.sub("", learning.text))
        for scope in dict.fromkeys((learning.scope, GLOBAL)):
            for other, source in self._index(scope).near(meaning):
                if meaning.within(other) >= _SHARED_TERMS and not meaning.opposes(other):
                    return source
        return None

    def _index(self, scope: str) -> Neighbours[Learning | Path]:
        if scope not in self._indexes:
            index = self._indexes[scope] = Neighbours()
            for learning in self._approved:
                if learning.scope == scope:
                    index.add(Meaning(learning.text), learning)
            grown = (extension.path for extension in self._grown if extension.scope == scope)
            for path in (*self._instruction_files(scope), *grown):
                if path.is_file() and path.stat().st_size <= _FILE_LIMIT:
                    text = path.read_text(encoding="utf-8-sig", errors="replace")
                    for passage in _PASSAGE_END.split(text):
                        for part in {passage, *re.split(r"(?<=[.!?])\s+", passage)}:
                            if len(part) <= 400:  # A long one holds any few words by chance.
                                index.add(Meaning(part), path)
        return self._indexes[scope]

    def _instruction_files(self, scope: str) -> Iterable[Path]:
        folder = self._folders.get(scope)
        if scope != GLOBAL and not folder:
            return []
        root = Path(folder) if folder and scope != GLOBAL else None
        paths = self._store.paths
        return [path for host in HOSTS.values() for path in host.instruction_files(paths, root)]
