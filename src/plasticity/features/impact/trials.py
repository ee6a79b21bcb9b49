"""Starts and ends trials, which changes what the hook delivers."""

import secrets
from collections.abc import Callable

from msgspec.structs import replace

from plasticity.domain import confidence
from plasticity.domain.errors import PlasticityError
from plasticity.domain.learning import Approved
from plasticity.features.impact.outcomes import History
from plasticity.features.impact.standing import is_running, standing
from plasticity.features.impact.trial import Trial, exemption, is_measurable, subject_of
from plasticity.features.impact.trial_table import Trials
from plasticity.review.apply import writing
from plasticity.store.store import Store

_CONFIDENCE_AFTER: dict[str, Callable[[float], float]] = {
    "helps": lambda _: confidence.NEAR_CERTAIN,
    "harms": lambda _: confidence.TENTATIVE,
    "no-effect": lambda before: confidence.clamp(before - 0.2),
}


def check(store: Store, approved: Approved, seed: str = "") -> None:
    """Raise if no trial of this learning can start."""
    name = approved.learning.id
    if reason := exemption(approved.learning):
        raise PlasticityError(f"{name} cannot go on trial: {reason}.")
    if not is_measurable(approved.learning):
        raise PlasticityError(
            f"{name} does not say what it prevents, so a trial has nothing to count. Add a line "
            f'such as `prevents: {{error: "no matches found"}}` with: plasticity edit {name}'
        )
    if not store.paths.learning(name).exists():
        raise PlasticityError(f"The file of {name} was deleted, so it is not delivered.")
    if approved.trial:
        raise PlasticityError(f"{name} is on trial already. See it with: plasticity impact {name}")
    if any((t.learning, t.seed) == (name, seed) for t in Trials(store.db).all()):
        raise PlasticityError(f"An earlier trial of {name} had this seed. Give another, or none.")


def start(store: Store, shown: Approved, seed: str = "") -> Trial:
    """Only call this once the owner has agreed to a trial of the learning as `shown`."""
    name = shown.learning.id
    with writing(store), store.db.transaction():
        current = store.learnings.get(name)
        if current.source != shown.source:
            raise PlasticityError(f"{name} changed after it was shown. Run the command again.")
        check(store, current, seed)
        trial = Trial(
            learning=name,
            seed=seed or secrets.token_hex(8),
            subject=subject_of(current.learning),
            started=store.now(),
        )
        Trials(store.db).put(trial)
        store.learnings.update(name, trial=trial.seed)
    return trial


def conclude(store: Store, stop: str = "") -> list[Trial]:
    """End the trials that have their answer or have lost their learning, and that of `stop`."""
    table = Trials(store.db)
    if all(each.ended for each in table.all()) and not any(a.trial for a in store.learnings.all()):
        return []
    history, ended = History(store), []
    with writing(store), store.db.transaction():
        for trial in (each for each in table.all() if not each.ended):
            approved = store.learnings.find(trial.learning)
            if approved and is_running(trial, approved):
                trial = standing(store, trial, history.of(approved))
                if trial.verdict != "too-early":
                    _credit(store, approved, trial)
                elif trial.learning != stop:
                    table.put(trial)
                    continue
            ended.append(replace(trial, ended=store.now()))
            table.put(ended[-1])
        # Undo can also bring back a learning with the seed of a trial that has since ended.
        running = {(each.learning, each.seed) for each in table.all() if not each.ended}
        for each in store.learnings.all():
            if each.trial and (each.learning.id, each.trial) not in running:
                store.learnings.update(each.learning.id, trial="")
    return ended


def _credit(store: Store, approved: Approved, trial: Trial) -> None:
    name, trust = trial.learning, _CONFIDENCE_AFTER[trial.verdict](approved.confidence)
    store.learnings.update(name, confidence=trust)
    if trial.verdict == "helps":
        store.learnings.update(name, evidence_at=store.now())
    line = f"the trial of {name} has ended: {trial.verdict}. See: plasticity impact {name}"
    store.notify(f"trial-{name}", line)
