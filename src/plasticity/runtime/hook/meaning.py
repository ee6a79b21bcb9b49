"""The async hook of the `semantic` extra: what the prompt means but does not say."""

from plasticity.runtime import meaning
from plasticity.runtime.hook import prompt
from plasticity.runtime.hook.session import Session


def handle(session: Session) -> None:
    if prompt.semantic_mode(session) != "async" or not (text := prompt.typed(session)):
        return
    selection = prompt.select(session, text, session.audience)
    rules, facts = len(selection.rules), len(selection.facts)  # The other hook gives these.
    meaning.extend(selection)
    prompt.give(session, selection.rules[rules:], selection.facts[facts:])
