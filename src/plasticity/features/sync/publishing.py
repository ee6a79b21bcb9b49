"""The hub's bundle: what is approved, and what has been retired."""

from collections import defaultdict

from msgspec.structs import replace

from plasticity.domain.ids import sha256
from plasticity.features.sync import items
from plasticity.features.sync import proposals as spokes
from plasticity.features.sync.approved_files import ApprovedFiles
from plasticity.features.sync.folder import SharedFolder
from plasticity.features.sync.membership import Membership
from plasticity.features.sync.records import Bundle, Rejection
from plasticity.features.sync.signing import Key
from plasticity.features.sync.spokes import Spokes
from plasticity.learn import proposals as learn
from plasticity.store import files
from plasticity.store.store import Store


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
        for source in (learn.SOURCE, spokes.SOURCE)
        for p in store.proposals.of_source(source)
        if p.status == "rejected"
    )
    last = {"generation": bundle.generation + 1, "successor": successor, "rejections": rejections}
    with store.db.transaction():
        membership.keep(replace(bundle, **last))
        membership.record_items({**dict.fromkeys(bundle.retired), **bundle.items})


def _compose(store: Store, last: Bundle) -> Bundle:
    approved = sorted(store.learnings.all(), key=lambda each: each.learning.id)
    before, known = Membership(store.db).items(), Spokes(store.db).all()
    current = {items.of_learning(each.learning.id): each.source for each in approved}
    current |= _grown(store, before)
    scopes, names = {each.learning.scope for each in approved}, store.sessions.project_names()
    offers = [offer for spoke in known for offer in spoke.status.offers]
    return Bundle(
        name=store.machine,
        generation=last.generation,
        items=current,
        retired=tuple(sorted(before.keys() - current.keys())),
        confidence={each.learning.id: each.confidence for each in approved},
        projects={scope: names[scope][:200] for scope in sorted(scopes & names.keys())},
        accepted=tuple(sorted({each.id for each in offers if spokes.is_accepted(store, each)})),
        removed=tuple(sorted(each.id for each in known if each.removed)),
    )


def _grown(store: Store, before: dict[str, str | None]) -> dict[str, str]:
    """A hand edit is not published: the last approved text stays, until the file is gone."""
    grown = {item for item in before if not items.learning_in(item)}
    approved = defaultdict(set)
    for path, digest, made in ApprovedFiles(store.db).versions():
        if item := items.of_file(store.paths, path):
            approved[item].add(digest)
            grown |= {item} if made else set()
    found = {}
    for item in sorted(grown):
        content = files.read_bytes(items.path_of(store.paths, item))
        if content is not None:
            text = content.decode(errors="replace")
            if latest := text if sha256(content) in approved[item] else before.get(item):
                found[item] = latest
    return found
