"""Internal. The database and the files that Plasticity keeps. All SQL is here.

A `Store` is one user's Plasticity on one machine: its folders, settings, database and clock.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from plasticity.domain import PlasticityError
from plasticity.domain.learning import Approved
from plasticity.domain.paths import Paths
from plasticity.domain.settings import LearnSettings
from plasticity.store import database, files
from plasticity.store.candidates import Candidates, Groupings
from plasticity.store.config import Config
from plasticity.store.database import MetaKey
from plasticity.store.firings import Firings
from plasticity.store.journal import Journal
from plasticity.store.lean_log import LeanLog, Uses
from plasticity.store.learnings import Learnings
from plasticity.store.lessons import Lessons
from plasticity.store.proposals import Proposals
from plasticity.store.sessions import Extractions, Sessions
from plasticity.store.spend import Spend

if TYPE_CHECKING:
    from filelock import BaseFileLock

DAY = 86_400
_HOME = MetaKey("home", "")

# Several packages read these keys. Any other is declared beside the code that uses it.
INSTALLED = MetaKey("installed", False)
INSTALLED_AT = MetaKey("installed-at", 0)
"""When `init` last changed the host's settings."""
MACHINE = MetaKey("machine", "")
DOUBTFUL = MetaKey("doubtful", 0)
"""How many groups of candidates wait for more evidence, or for a model to read them."""
MODEL_PROBLEM = MetaKey("model-problem", "")
"""Why the last use of the model stopped early."""
PATH = MetaKey("path", "")
"""The PATH that `init` had, for scheduled jobs."""
REPAIRED_AT = MetaKey("mended", 0)
SCHEDULE = MetaKey("schedule", "")
"""The job times that the scheduler was last given."""
SCHEDULED_AT = MetaKey("scheduled", 0)
SWEPT_AT = MetaKey("swept", 0)

Progress = Callable[[int, int], None]
"""Is told how much is done, and of how much."""


def _unseen(label: str) -> AbstractContextManager[Progress]:
    return nullcontext(lambda done, total: None)


class DigestTrial(Protocol):
    @property
    def sentence(self) -> str: ...
    @property
    def command(self) -> str: ...


class DigestInsight(Protocol):
    @property
    def headline(self) -> str: ...
    @property
    def detail(self) -> str: ...


class Plugin(Protocol):
    """What the layers below `features` may call of a `Feature`, which documents each point."""

    def before_files(self, store: "Store", /) -> None: ...
    def feed_queue(self, store: "Store", /) -> list[str]: ...
    def escalating(self, store: "Store", /) -> set[str]: ...
    def after_publish(self, store: "Store", /) -> None: ...
    def reindex(self, store: "Store", /) -> None: ...
    def trials(self, store: "Store", /) -> Sequence[DigestTrial]: ...
    def insights(self, store: "Store", /) -> Sequence[DigestInsight]: ...


class Store:
    """Use it from one thread. A feature's own `Table` is made from `db`."""

    def __init__(
        self,
        paths: Paths,
        features: Callable[[], Sequence[Plugin]],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.paths = paths
        self.features = features
        self.clock = clock
        self.on_publish: Callable[[Store], None] = lambda _: None
        """Called after each new snapshot. The entry points keep the hooks in step with it."""
        self.progress_of: Callable[[str], AbstractContextManager[Progress]] = _unseen
        """Shows how far some long work is, under a label. The command line gives it a bar."""
        self.config = Config(paths.config)
        files.private_folder(paths.state)
        files.private_folder(paths.logs)
        self.db = database.connect(paths.database)
        self.sessions = Sessions(self.db)
        self.candidates = Candidates(self.db)
        self.proposals = Proposals(self.db, self.now, paths.learnings)
        self.learnings = Learnings(self.db)
        self.spend = Spend(self.db)
        self.lessons = Lessons(self.db)
        self.lean_log = LeanLog(self.db)
        self.extractions = Extractions(self.db)
        self.journal = Journal(self.db)
        self.uses = Uses(self.db)
        self.groupings = Groupings(self.db)
        self.firings = Firings(self.db, paths.state / "sessions")
        self._locks: dict[str, BaseFileLock] = {}
        self._check_home()

    def close(self) -> None:
        self.db.close()

    def now(self) -> int:
        return int(self.clock())

    @cached_property
    def machine(self) -> str:
        """The name that `only: {machine}` matches. It is kept, as a laptop's host name moves."""
        if not self.db.get(MACHINE):
            import socket

            self.db.set(MACHINE, socket.gethostname().partition(".")[0].lower())
        return self.db.get(MACHINE)

    def in_force(self) -> list[Approved]:
        """The approved learnings whose files have not been deleted, best first."""
        names = set(os.listdir(self.paths.learnings)) if self.paths.learnings.is_dir() else set()
        return [
            approved for approved in self.learnings.all() if f"{approved.learning.id}.md" in names
        ]

    def list_ready(self) -> int:
        """List the candidates that now have enough evidence, and return how many."""
        enough = self.lean_log.has_calls(self.config[LearnSettings].min_observations_to_analyze)
        return self.candidates.list_ready(patterns=enough)

    @contextmanager
    def lock(self, name: str = "learnings") -> Iterator[None]:
        """Wait for a lock that this store may take again. Take `jobs` before `learnings`."""
        from filelock import FileLock  # It imports asyncio, which read-only commands can skip.

        lock = self._locks.setdefault(name, FileLock(self.paths.state / f"{name}.lock", mode=0o600))
        with lock:
            yield

    def notify(self, name: str, text: str) -> None:
        """Leave one line for the owner's next session. It replaces one of the same name."""
        files.replace(files.private_folder(self.paths.state / "notices") / name, text)

    def retract(self, name: str) -> None:
        """Take back a notice that no longer holds."""
        (self.paths.state / "notices" / name).unlink(missing_ok=True)

    def _check_home(self) -> None:
        """With another folder of learnings, every approved one would look deleted."""
        known, home = self.db.get(_HOME), self.paths.home.resolve()
        if known == str(home):
            return
        if known and self.learnings.count() and home.joinpath(known, "learnings").is_dir():
            self.close()
            raise PlasticityError(
                f"The state folder {self.paths.state} belongs to the learnings in {known}. To "
                f"share them, set PLASTICITY_HOME to that folder. To keep {home} apart, set "
                "PLASTICITY_STATE to a new folder."
            )
        self.db.set(_HOME, str(home))
