"""What the owner has already written, approved or rejected, so that it is not proposed again."""

import re
from functools import cache
from pathlib import Path

from plasticity.domain.learning import Learning
from plasticity.domain.proposal import Proposal
from plasticity.hosts.extensions import Extensions
from plasticity.learn import practices
from plasticity.rules.instructions import files, wording
from plasticity.runtime.rules import GLOBAL
from plasticity.store import Store
from plasticity.text.likeness import Meaning, Neighbours

_SHARED_TERMS = 0.8  # The share of a directive's terms that one passage must hold.
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_REASON = re.compile(r"(?:, which|[;:] [\w ,]{0,20}\bit) fails with .*")


class ExistingRules:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folders = {project.id: project.folder for project in store.sessions.projects()}
        self._approved = [approved.learning for approved in store.learnings.all()]
        self._index, self._source = cache(self._build_index), cache(self._search)
        self._instruction_files = cache(self._read_files)
        self._grown = Extensions(store).grown()

    def find(self, learning: Learning) -> Learning | Path | None:
        """The learning or file that already says this, where `learning` would apply."""
        return self._source(learning.text, learning.scope)

    def asking_for(self, practice: str, scope: str) -> Learning | Path | None:
        """The learning or file that asks for this practice, in whatever words."""
        scopes = dict.fromkeys((scope, GLOBAL))
        for learning in self._approved:
            if learning.scope in scopes and practice in (
                learning.id,
                *practices.asked_in(learning.text),
            ):
                return learning
        for file in (file for name in scopes for file in self._instruction_files(name)):
            if any(practice in practices.asked_in(passage.words) for passage in file.passages):
                return file.path
        return None

    def reversed_by(self, learning: Learning) -> Learning | None:
        """The learning of the same scope that nobody could follow together with this one."""
        if not self._approved:
            return None
        meaning = Meaning(learning.text)
        for other, source in self._index(learning.scope).near(meaning):
            if isinstance(source, Learning) and meaning.contradicts(other):
                return source
        return None

    def passages(self, scope: str) -> list[str]:
        """What the instruction files of one scope say."""
        return [p.text for file in self._instruction_files(scope) for p in file.passages]

    def _search(self, text: str, own_scope: str) -> Learning | Path | None:
        meaning = Meaning(_REASON.sub("", text))
        for scope in dict.fromkeys((own_scope, GLOBAL)):
            for other, source in self._index(scope).near(meaning):
                if meaning.within(other) >= _SHARED_TERMS and not meaning.opposes(other):
                    return source
        return None

    def _build_index(self, scope: str) -> Neighbours[Learning | Path]:
        index: Neighbours[Learning | Path] = Neighbours()
        for learning in self._approved:
            if learning.scope == scope:
                index.add(Meaning(learning.text), learning)
        grown = [files.read(found.path, None) for found in self._grown if found.scope == scope]
        for file in (*self._instruction_files(scope), *grown):
            for passage in file.passages:
                # A ban that lost its heading would seem to ask for the very thing.
                ban = "Never " if any(map(wording.forbids, passage.frames)) else ""
                parts = {passage.words, *_SENTENCE_END.split(passage.words)}
                for part in {ban + said for said in parts} if ban else {passage.text, *parts}:
                    if len(part) <= 400:  # A long one holds any few words by chance.
                        index.add(Meaning(part), file.path)
        return index

    def _read_files(self, scope: str) -> list[files.InstructionFile]:
        if scope == GLOBAL:
            return files.owners_own(self._store.paths)
        folder = self._folders.get(scope)
        return files.of_project(self._store.paths, Path(folder)) if folder else []


def rejections(store: Store) -> list[Proposal]:
    """The new learnings and commands that the owner turned down, wherever they came from."""
    return [p for p in store.proposals.rejected() if p.kind == "add" or p.candidates]
