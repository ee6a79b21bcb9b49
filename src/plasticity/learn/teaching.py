"""A rule in the owner's own words: what holds it, when it is delivered, and what it replaces."""

from typing import NamedTuple

from msgspec.structs import replace

from plasticity.domain import PlasticityError, budget, check, slug
from plasticity.domain.learning import TEXT_LIMIT, Approved, Learning, Prevents, Trigger
from plasticity.learn.projects import project_of
from plasticity.rules import examples
from plasticity.rules.compilation import Compilation, applied
from plasticity.rules.compiler import compile_rule
from plasticity.rules.repository import Repository
from plasticity.runtime.checkouts import root_of
from plasticity.runtime.rules import GLOBAL
from plasticity.safety.redact import redact
from plasticity.store import Store
from plasticity.text import topics
from plasticity.text.likeness import Meaning

_SAME_WORDS = 0.75


class Taught(NamedTuple):
    learning: Learning
    reason: str = ""
    """Why its words made no check."""


def from_words(store: Store, text: str, folder: str, scope: str = "") -> Taught:
    """`scope` is `global`, `project` or unset."""
    if len(text) > TEXT_LIMIT:
        raise PlasticityError(f"That is {len(text):,} characters; the limit is {TEXT_LIMIT:,}.")
    text, project = redact(text), project_of(folder)
    if scope == "project" and project.id == GLOBAL:
        raise PlasticityError("This folder is not in a git repository, so it has no project.")
    made = _compiled(text, folder)
    everywhere = scope == GLOBAL if scope else _holds_everywhere(text, made)
    if not everywhere:
        store.sessions.add_project(project)
    learning = Learning(
        id=slug(text),
        text=text,
        when=Trigger(),
        scope=GLOBAL if everywhere else project.id,
        domain=topics.domain_of(text),
        prevents=Prevents(correction=text),
    )
    return _with_triggers(store, learning, made)


def _compiled(text: str, folder: str) -> Compilation:
    return compile_rule(text, Repository.at(folder and root_of(folder)))


def _holds_everywhere(text: str, made: Compilation) -> bool:
    """Running `make test` before a commit is about git, but other projects lack that command."""
    duties = [c for c in made.checks if c["kind"] in ("order", "finish")]
    runs = [run for duty in duties for run in duty.get("run", ())]
    return topics.holds_everywhere(text) and all(r.startswith(("git ", "gh ", "@")) for r in runs)


def taught(store: Store, learning: Learning, folder: str = "") -> Taught:
    """With the triggers that its words ask for, read against the checkout that holds `folder`."""
    return _with_triggers(store, learning, _compiled(learning.text, folder))


def _with_triggers(store: Store, learning: Learning, made: Compilation) -> Taught:
    learning = applied(replace(learning, when=Trigger(), action="remind"), made)
    when = learning.when
    if when.check:
        # Said in advance it saves a stop, but it must leave room for rules that have no check.
        when = replace(when, always=_has_room(store, learning, budget.LIMIT // 2))
    elif not when.about:
        when = default_trigger(store, learning)
    else:  # A command or a new file is already written when the hook sees it.
        when = replace(when, keywords=topics.keywords_of(learning.text))
    return Taught(replace(learning, when=when), made.reason)


def blocking(store: Store, command: str, folder: str) -> Taught:
    """The rule that a command is never run."""
    learning = from_words(store, f"Never run `{command}`.", folder).learning
    ban = check.read({"kind": "command", "run": redact(command), "broken": redact(command)})
    return Taught(replace(learning, when=replace(learning.when, check=(ban,)), action="block"))


def default_trigger(store: Store, learning: Learning) -> Trigger:
    """Always on while the budget has room, because only that is sure to be seen."""
    keywords = topics.keywords_of(learning.text)
    always = not keywords or _has_room(store, learning, budget.LIMIT)
    return Trigger(always=True) if always else Trigger(keywords=keywords)


def _has_room(store: Store, learning: Learning, limit: int) -> bool:
    others = [approved.learning for approved in store.learnings.all()]
    return budget.used([replace(learning, when=Trigger(always=True)), *others]) <= limit


def reversed_by(store: Store, learning: Learning) -> list[Approved]:
    """The learnings of its scope that the owner must have changed their mind about."""
    meaning = Meaning(learning.text)

    def is_opposite(old: Learning) -> bool:
        if examples.exclude_each_other(old, learning):
            return True
        if meaning.terms.isdisjoint((other := Meaning(old.text)).terms):
            return False
        # A ban is too much to lose on a likeness of a few words.
        sure = meaning.overlap(other) >= _SAME_WORDS or not (meaning.refused or other.refused)
        # "Log them when debugging" is an exception to "Never log them", and does not end it.
        sure &= not other.refused or bool(meaning.refused) or meaning.terms <= other.terms
        return sure and meaning.contradicts(other)

    return [
        approved
        for approved in store.in_force()
        if (old := approved.learning).level != "permanent"
        and (old.scope, old.only) == (learning.scope, learning.only)
        and is_opposite(old)
    ]
