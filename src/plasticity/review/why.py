"""What a prompt would be given, according to the hook's own matcher."""

from typing import NamedTuple

from plasticity.learn.projects import project_of
from plasticity.review.apply import writing
from plasticity.runtime import keywords, lessons, prompts
from plasticity.runtime.rules import MAIN, Audience
from plasticity.runtime.snapshot import Snapshot
from plasticity.runtime.words import STOP, split, stem, terms
from plasticity.store import Store, vector_index


class PromptMatch(NamedTuple):
    id: str
    score: float
    text: str
    because: str


class Reasons(NamedTuple):
    matches: list[PromptMatch]
    lessons: list[PromptMatch]


def selection_for(store: Store, prompt: str, folder: str, agent: str = MAIN) -> prompts.Selection:
    """By words alone."""
    semantic = vector_index.mode(store) != "off"
    with writing(store):
        for feature in store.features():
            feature.reindex(store)
        if semantic and not (store.paths.state / prompts.VECTORS_FILE).exists():
            vector_index.publish_vectors(store)
    audience = Audience(lambda: project_of(folder, store).id, store.machine, agent)
    snapshot = Snapshot.open(str(store.paths.snapshot))
    return prompts.Selection(
        str(store.paths.state),
        snapshot,
        prompt,
        lambda rule: audience.admits(rule) and store.paths.learning(rule["id"]).exists(),
        audience,
        snapshot.get("meta")["settings"]["lessons"],
    )


def why(store: Store, prompt: str, folder: str, agent: str = MAIN) -> Reasons:
    selection = selection_for(store, prompt, folder, agent)
    rules_by_words, facts_by_words = len(selection.rules), len(selection.facts)
    if vector_index.mode(store) != "off":
        from plasticity.runtime import meaning

        meaning.extend(selection)
    reasons = Reasons([], [])
    for place, (score, rule) in enumerate(selection.rules):
        words = " ".join([rule["text"], *rule["when"].get("keywords", ())])
        because = _shared(prompt, words) if place < rules_by_words else "its meaning"
        because = "its phrase" if score == prompts.PHRASE_SCORE else because
        reasons.matches.append(PromptMatch(rule["id"], round(score, 2), rule["text"], because))
    for place, (score, fact) in enumerate(selection.facts):
        text = fact[lessons.TEXT]
        words = f"{fact[lessons.SUBJECT]} {text}"
        because = _shared(prompt, words) if place < facts_by_words else "its meaning"
        reasons.lessons.append(PromptMatch(fact[lessons.ID], round(score, 2), text, because))
    return reasons


def _shared(prompt: str, text: str) -> str:
    def keys(term: str) -> set[str]:
        return {term, *keywords.loose(term)}

    known = {key for term in terms(text) for key in keys(term)}
    shared = (word for word in split(prompt) if word not in STOP and keys(stem(word)) & known)
    return f"the words {', '.join(dict.fromkeys(shared))}"
