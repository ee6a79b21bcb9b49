"""What an older SQLite and Windows refuse, which is simulated here."""

import os
import sqlite3
import sys

import pytest

from plasticity.domain import PlasticityError
from plasticity.runtime.snapshot import Snapshot, pack
from plasticity.store import database, files


def test_an_old_sqlite_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(PlasticityError, match=r"needs 3\.35 or later"):
        database.connect(tmp_path / "a.db")
    assert not (tmp_path / "a.db").exists()


def test_on_windows_an_open_snapshot_keeps_no_hold_on_its_file(tmp_path, monkeypatch):
    (path := tmp_path / "snapshot").write_bytes(pack({"key": "old"}))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        snapshot = Snapshot.open(str(path))
    path.write_bytes(pack({"key": "new"}))  # A mapping would see this.
    assert snapshot.get("key") == "old"


def test_on_windows_a_write_waits_for_a_reader_to_let_go(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def refusing(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(os, "replace", refusing)
        files.replace(tmp_path / "a", "new")
    assert (tmp_path / "a").read_text() == "new"
