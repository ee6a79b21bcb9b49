"""Renders approved feedback into files, for agents that read files."""

from collections import defaultdict
from contextlib import suppress

from plasticity.domain.learning import Approved, Learning
from plasticity.features.feedback.events import AgentEvents
from plasticity.runtime.rules import GLOBAL
from plasticity.store import Store, files
from plasticity.store.database import MetaKey

_FILES = {
    "plan": ("architect-recommendations.md", "Planning Recommendations"),
    "review": ("review-criteria.md", "Review Criteria"),
}
_STAMP = "<!-- Written by Plasticity (format 1) from approved learnings. Edits here are lost. -->"
_WRITTEN = MetaKey("feedback-files", "")


def publish(store: Store) -> None:
    """Make the files say exactly what is approved."""
    try:
        _write(store)
    except OSError as error:  # The hook delivers the feedback all the same.
        store.notify("feedback", f"a feedback file could not be written: {error}")


def _write(store: Store) -> None:
    entries: defaultdict[tuple[str, str], list[Approved]] = defaultdict(list)
    for approved in store.in_force():
        if approved.learning.feedback_target and approved.learning.level != "draft":
            entries[approved.learning.scope, _role(approved.learning)].append(approved)
    scopes = {scope for scope, _ in entries}
    scopes |= AgentEvents(store.db).projects() if GLOBAL in scopes else set()
    wanted = {
        f"projects/{scope}/feedback/{name}": "\n\n".join(
            [f"# {title}", _STAMP, *map(_entry, found)]
        )
        for scope in scopes
        for role, (name, title) in _FILES.items()
        # An agent reads one file, so a project's holds the global feedback too.
        if (found := [e for s in dict.fromkeys((scope, GLOBAL)) for e in entries[s, role]])
    }
    written = set(store.db.get(_WRITTEN).split())
    if not wanted and not written:
        return
    store.db.set(_WRITTEN, " ".join(written | wanted.keys()))  # First, in case of a crash.
    for name, text in wanted.items():
        if files.read_bytes(store.paths.home / name) != f"{text}\n".encode():
            files.replace(store.paths.home / name, f"{text}\n", 0o644)
    for path in (store.paths.home / name for name in written - wanted.keys()):
        path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()
            path.parent.parent.rmdir()
    store.db.set(_WRITTEN, " ".join(wanted))


def fields(learning: Learning, confidence: float) -> dict[str, str]:
    """A recommendation or criterion, by its headings."""
    about, target = _about(learning), learning.feedback_target
    common = {"Domain": learning.domain, "Confidence": f"{confidence:.2f}", "For": target}
    if _role(learning) == "review":
        found = {"Check": learning.text, "Severity": about.get("severity", ""), **common}
        found["Evidence"] = about.get("seen", "")
    else:
        found = {"Recommendation": learning.text, **common}
        found["Observations"] = about.get("observations", "")
        found |= {"Evidence": about.get("seen", ""), "Suggested ADR addition": about.get("adr", "")}
    return {heading: value for heading, value in found.items() if value}


def _about(learning: Learning) -> dict[str, str]:
    about = learning.meta.get("feedback")
    return {key: str(value) for key, value in about.items()} if isinstance(about, dict) else {}


def _role(learning: Learning) -> str:
    """`plan` or `review`. Imported and hand-written feedback goes by its target's name."""
    kind = _about(learning).get("kind", "")
    by_name = "review" if "review" in learning.feedback_target.lower() else "plan"
    return kind if kind in _FILES else by_name


def _entry(approved: Approved) -> str:
    lines = [
        f"- **{heading}:** {value}".replace("\n", "\n  ")
        for heading, value in fields(approved.learning, approved.confidence).items()
    ]
    return "\n".join([f"## {approved.learning.id}", "", *lines])
