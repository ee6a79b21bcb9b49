import pytest

from plasticity.store.database import MetaKey


@pytest.mark.parametrize(
    ("default", "json_type", "value", "stored"),
    [
        ("", int, "a b", "a b"),
        (False, int, True, "yes"),
        (False, int, False, ""),
        (0, int, 1700000000, "1700000000"),
        ([], list[str], ["a"], '["a"]'),
        (None, list[str] | None, None, ""),
    ],
)
def test_a_value_is_stored_as_the_release_stored_it(machine, default, json_type, value, stored):
    db, key = machine.store.db, MetaKey("sample", default, json_type)
    assert db.get(key) == default
    db.set(key, value)
    assert db.execute("SELECT value FROM meta WHERE key = 'sample'").fetchone()[0] == stored
    assert db.get(key) == value


def test_changing_a_value_that_was_read_leaves_the_default_alone():
    key = MetaKey("sample", [], list[str])
    key.decode("").append("a")
    assert key.decode("") == []
