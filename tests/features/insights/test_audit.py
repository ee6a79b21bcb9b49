from plasticity.domain.candidate import Candidate, Evidence
from plasticity.domain.learning import Learning, Trigger
from plasticity.features.insights import audit


def add(store, numbers):
    draft = Learning(id="rule", text="Keep it short.", when=Trigger(always=True))
    for n in numbers:
        evidence = (Evidence(session=f"s{n}", uuid=f"u{n}"),)
        known = {"kind": "correction", "draft": draft, "source": "model"}
        store.candidates.add([Candidate(key=f"c{n}", evidence=evidence, **known)], 0)
    store.candidates.list_ready(patterns=True)


def keys(store):
    return [each.candidate.key for each in audit.sample(store)]


def test_the_sample_is_twenty_sessions_and_stays_put_until_a_restart(store):
    add(store, range(30))
    first = keys(store)
    add(store, range(30, 90))
    assert (len(first), keys(store)) == (20, first)
    audit.restart(store)
    assert keys(store) != first


def test_the_gate_is_seventy_percent_of_the_whole_sample(store):
    add(store, range(10))
    for key in keys(store)[:6]:
        audit.mark(store, key, True)
    assert (audit.report(store).share_real, audit.report(store).verdict) == (1, "incomplete")
    for key in keys(store)[6:]:
        audit.mark(store, key, False)
    assert audit.report(store).verdict == "fail"
    audit.mark(store, keys(store)[6], True)
    assert audit.report(store).verdict == "pass"
