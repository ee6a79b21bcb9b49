"""What a sweep would send to the model, worked out without sending or keeping anything."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from plasticity.domain.errors import PlasticityError
from plasticity.domain.settings import ModelSettings
from plasticity.hosts import DEFAULT
from plasticity.jobs.archive import read_orphans
from plasticity.jobs.sweep import read_new
from plasticity.learn.backlog import Backlog
from plasticity.learn.budgeted import as_sent
from plasticity.learn.intake import Counts
from plasticity.llm.prices import price_of
from plasticity.runtime.ledger import safe_name
from plasticity.store import files
from plasticity.store.lean_log import list_ready
from plasticity.store.store import Store

_SUFFIX = ".request.txt"
_SAMPLE = 100


@dataclass
class Estimate:
    sessions: int = 0
    requests: int = 0
    characters: int = 0
    dollars: float = 0
    waiting: int = 0
    """Sessions that are still going on, or that wait for a retry."""
    oldest: int = 0
    """When the oldest session that can still be read started."""

    def scale(self, factor: float) -> None:
        self.sessions = max(round(self.sessions * factor), 1)
        self.requests = round(self.requests * factor)
        self.characters = round(self.characters * factor)
        self.dollars *= factor


def preview(
    store: Store,
    root: Path | None = None,
    days: int | None = None,
    folder: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[Counts, Estimate]:
    """What a sweep would count as new, and would ask. With `folder`, one file for each request."""
    if root and not root.is_dir():
        raise PlasticityError(f"{root} is not a folder. Give one that is laid out like projects/.")
    backlog, estimate = Backlog(store, root, days), Estimate()
    with store.lock("jobs"), store.db.transaction():
        intake = read_new(store, root or DEFAULT.transcript_folder(store.paths), days, progress)
        if root is None:
            read_orphans(store, intake)
        counts = intake.counts
        counts.candidates = list_ready(store)
        unread, estimate.oldest = backlog.unread(), backlog.oldest()
        store.db.rollback()  # The next sweep must still find all of it new.
    if folder:
        for earlier in files.private_folder(folder).glob(f"*{_SUFFIX}"):
            earlier.unlink()
    due = [entry for entry in unread if not entry.waits]
    estimate.waiting = len(unread) - len(due)
    # An estimate of a long history need not cut every extract.
    sample = due if folder else due[:: len(due) // _SAMPLE + 1]
    price = price_of(store.config[ModelSettings])
    for done, entry in enumerate(sample):
        progress(done, len(sample))
        requests = [as_sent(question.request) for question in backlog.questions(entry)]
        estimate.sessions += bool(requests)
        estimate.requests += len(requests)
        estimate.characters += sum(len(request.text) for request in requests)
        estimate.dollars += sum(map(price.likely, requests))
        if folder:
            for part, request in enumerate(requests, 1):
                name = f"{safe_name(entry.session.id)}-{part}{_SUFFIX}"
                files.replace(folder / name, request.text)
    if len(sample) < len(due):
        estimate.scale(len(due) / len(sample))
    return counts, estimate
