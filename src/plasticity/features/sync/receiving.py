"""A spoke accepts its hub's newest sound bundle, and follows the hub when it moves."""

from plasticity.features.sync import roles
from plasticity.features.sync.folder import SharedFolder
from plasticity.features.sync.membership import Membership
from plasticity.features.sync.records import Bundle
from plasticity.features.sync.report import Report
from plasticity.features.sync.signing import Key, Refused, Waiting, unseal
from plasticity.store.store import Store


def receive(store: Store, folder: SharedFolder, key: Key, report: Report) -> Bundle:
    """The last good bundle, which is the one from before if the folder has none better."""
    membership = Membership(store.db)
    held = membership.bundle
    while held.successor != key.id:
        if held.successor and held.successor != membership.hub:
            roles.follow(store, held.successor)
        path = folder.bundle(membership.hub)
        try:
            bundle = unseal(folder.read(path), membership.hub, Bundle)
            if bundle.generation < held.generation:
                # The successor may have been the hub before, and still show its last bundle.
                raise (Waiting if held.successor else Refused)(
                    f"its generation {bundle.generation} is older"
                )
        except Waiting as reason:
            report.waiting.append(f"{path}: {reason}.")
            break
        except Refused as reason:
            report.problems.append(
                f"The bundle {path} was refused: {reason}. Generation {held.generation} stays in "
                "force. The hub writes it again at its next: plasticity sync"
            )
            break
        if bundle.generation == held.generation:
            break
        membership.keep(held := bundle)
    return held
