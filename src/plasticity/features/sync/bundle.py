"""The hub's bundle of all that is in force, and the names by which its items travel."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from plasticity.domain.errors import PlasticityError
from plasticity.domain.ids import check_id, sha256
from plasticity.domain.proposal import Change, FileChange
from plasticity.features.sync import proposals
from plasticity.features.sync.folder import Key, SharedFolder
from plasticity.features.sync.records import Bundle, Rejection
from plasticity.features.sync.tables import Membership, Spokes
from plasticity.hosts import DEFAULT
from plasticity.learn.proposals import SOURCE as LEARNED
from plasticity.store import files
from plasticity.store.database import Table
from plasticity.store.paths import Paths
from plasticity.store.store import Store

_LEARNING = re.compile(r"learnings/(.+)\.md")
_GROWN = re.compile(r"skills/([\w-]+)/SKILL\.md|(?:commands|agents)/([\w-]+)\.md")
_decode = msgspec.json.Decoder(tuple[Change, ...]).decode


def learning_item(name: str) -> str:
    return f"learnings/{name}.md"


def learning_in(item: str) -> str:
    """The learning's id, or nothing for a grown file."""
    found = _LEARNING.fullmatch(item)
    return found[1] if found else ""


def file_item(paths: Paths, path: Path) -> str:
    """Nothing for a project's own file, which travels with its repository."""
    folder = DEFAULT.folder(paths)
    item = path.relative_to(folder).as_posix() if path.is_relative_to(folder) else ""
    return item if _GROWN.fullmatch(item) else ""


def item_path(paths: Paths, item: str) -> Path:
    """Even a hub can write only learnings, skills, commands and agents."""
    if name := learning_in(item):
        return paths.learning(check_id(name))
    if not _GROWN.fullmatch(item):
        raise PlasticityError("it is not a learning, a skill, a command or an agent")
    return DEFAULT.folder(paths) / item


class ApprovedFiles(Table):
    """The files, other than learnings, that approvals have written."""

    def versions(self) -> Iterator[tuple[Path, str, bool]]:
        """The hash of each text that an approval wrote or replaced, and whether it was growth."""
        rows = self.db.execute(
            """SELECT changes, json_extract(body, '$.kind')
               FROM decisions LEFT JOIN proposals USING (key)
               WHERE verdict = 'approve' AND instr(changes, '"type":"file"')"""
        )
        for changes, kind in rows:
            for change in _decode(changes):
                if isinstance(change, FileChange) and change.after is not None:
                    for digest in filter(None, (change.before, sha256(change.after))):
                        yield Path(change.path), digest, kind == "grow"


def publish_bundle(store: Store, folder: SharedFolder, key: Key) -> Bundle:
    """The generation rises only with a change, and is saved before any spoke can see it."""
    membership, path = Membership(store.db), folder.bundle(key.id)
    last = membership.bundle
    bundle = last if last.successor else _compose(store, last)
    written = folder.find(path, key.id, Bundle)
    if bundle == written:
        return bundle
    # A database that was restored from a backup is behind what it has already published.
    highest = max(last.generation, written.generation if written else 0)
    if bundle != last or (written and written.generation >= last.generation):
        bundle = replace(bundle, generation=highest + 1)
        with store.db.transaction():
            membership.keep(bundle)
            membership.record_items({**dict.fromkeys(bundle.retired), **bundle.items})
    folder.write(path, key.seal(bundle))
    return bundle


def name_successor(store: Store, successor: str) -> None:
    """Make the next bundle this hub's last."""
    membership = Membership(store.db)
    bundle = _compose(store, membership.bundle)
    rejections = tuple(
        Rejection(key=p.key, source=p.source, candidates=p.candidates, sessions=p.sessions)
        for source in (LEARNED, proposals.SOURCE)
        for p in store.proposals.of_source(source)
        if p.status == "rejected"
    )
    last = {"generation": bundle.generation + 1, "successor": successor, "rejections": rejections}
    with store.db.transaction():
        membership.keep(replace(bundle, **last))
        membership.record_items({**dict.fromkeys(bundle.retired), **bundle.items})


def _compose(store: Store, last: Bundle) -> Bundle:
    approved = sorted(store.learnings.all(), key=lambda approved: approved.learning.id)
    before, known = Membership(store.db).items(), Spokes(store.db).all()
    current = {learning_item(known.learning.id): known.source for known in approved}
    current |= _grown(store, before)
    scopes, names = {known.learning.scope for known in approved}, store.sessions.project_names()
    offers = [offer for spoke in known for offer in spoke.status.offers]
    return Bundle(
        name=store.machine,
        generation=last.generation,
        items=current,
        retired=tuple(sorted(before.keys() - current.keys())),
        confidence={known.learning.id: known.confidence for known in approved},
        projects={scope: names[scope][:200] for scope in sorted(scopes & names.keys())},
        accepted=tuple(
            sorted({offer.id for offer in offers if proposals.is_accepted(store, offer)})
        ),
        removed=tuple(sorted(spoke.id for spoke in known if spoke.removed)),
    )


def _grown(store: Store, before: dict[str, str | None]) -> dict[str, str]:
    """A hand edit is not published: the last approved text stays, until the file is gone."""
    grown = {item for item in before if not learning_in(item)}
    approved = defaultdict(set)
    for path, digest, made in ApprovedFiles(store.db).versions():
        if item := file_item(store.paths, path):
            approved[item].add(digest)
            grown |= {item} if made else set()
    found = {}
    for item in sorted(grown):
        content = files.read_bytes(item_path(store.paths, item))
        if content is not None:
            text = content.decode(errors="replace")
            if latest := text if sha256(content) in approved[item] else before.get(item):
                found[item] = latest
    return found
