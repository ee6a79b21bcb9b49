import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import parsers

NOISE = st.binary(max_size=6) | st.text("-:#'\"[]{}|>&*!$`\\\n\t é", max_size=6).map(str.encode)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=9),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("text"), inner),
    max_leaves=3,
)


@pytest.mark.parametrize("name", parsers.PARSERS)
@pytest.mark.slow
def test_damaged_bytes(machine, name):
    check = parsers.PARSERS[name]

    @settings(max_examples=150)
    @given(st.sampled_from(parsers.samples(machine)[check]), st.data())
    def holds(sample, data):
        for _ in range(data.draw(st.integers(0, 3))):
            at, cut = data.draw(st.integers(0, len(sample))), data.draw(st.integers(0, 12))
            sample = sample[:at] + data.draw(NOISE) + sample[at + cut :]
        check(machine, sample)

    holds()


def test_invalid_utf8_in_delivered_context(machine):
    (sample,) = parsers.samples(machine)[parsers.transcript]
    parsers.transcript(machine, sample.replace(b"[plasticity] a", b"[plasticity] \xff"))


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.mark.slow
def test_a_transcript_field_of_any_type(machine):
    @settings(max_examples=200)
    @given(st.lists(st.tuples(st.integers(0, 10**6), VALUES), min_size=3, max_size=20))
    def holds(edits):
        records = parsers.records(machine)
        found = list(places(records))
        for number, value in edits:
            holder, key = found[number % len(found)]
            holder[key] = value
        parsers.transcript(machine, "\n".join(map(json.dumps, records)).encode())

    holds()
