"""The hook's stand-ins for the standard library."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plasticity.runtime import startup

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


@given(VALUES)
@pytest.mark.slow
def test_json_is_read_and_written_as_the_library_does(value):
    assert startup.loads(json.dumps(value)) == value
    assert json.loads(startup.dumps(value)) == value


def test_this_python_reads_json_without_the_slow_import(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "json", None)
        assert startup.loads('{"a": [1]}') == {"a": [1]}


def test_a_python_whose_scanner_asks_for_more_still_reads_json(monkeypatch):
    monkeypatch.delattr(startup._Decoding, "parse_int")
    assert startup.loads(' {"a": [1, "\t"]}') == {"a": [1, "\t"]}
