import subprocess
import sys
from collections import Counter

import pytest

from plasticity.hosts.transcripts import Found, find
from plasticity.jobs.sweep import read_new
from plasticity.learn import reading

TABLES = ("sessions", "observations", "rollups")
# Sends some chunks whole, then half of one.
DYING = """import os, sys
from plasticity.learn import reading
left = {}
def send(data):
    global left
    file, left = sys.stdout.buffer, left - 1
    file.write(data if left >= 0 else data[: len(data) // 2])
    file.flush()
    if left < 0:
        os._exit(1)
reading._send = send
reading._serve()
"""
# Runs the detectors too, as it does when the sweep is behind.
FAR_AHEAD = """from plasticity.learn import reading
reading.Queue.qsize = lambda _: 9
reading._serve()
"""


@pytest.fixture
def store(machine):
    """Over a history with a transcript of two chunks, a subagent and an excluded project."""
    long = machine.session(session="a").prompt("Never commit to main")
    for number in range(reading._LENGTH + 50):
        long.bash(f"ls {number}")
    long.reject("no, use pnpm instead of npm", command="npm install").save()
    long.subagent("Explore").prompt("task").bash("pwd").save()
    fixed = (
        machine.session(session="b")
        .prompt("go")
        .fail("python a.py", "sh: python: command not found")
    )
    fixed.bash("python3 a.py").save()
    private = machine.repository("private")
    machine.session(private).prompt("Never squash commits").bash("ls").save()
    store = machine.configure(f"[learn]\nexclude = ['{private}']")
    now = store.now()
    store.clock = lambda: now
    return store


@pytest.fixture
def read_here(monkeypatch):
    """The transcripts that the sweep's own process had to read."""
    transcripts, real_read = [], reading.read

    def read(rest):
        transcripts.extend(rest)
        return real_read(rest)

    monkeypatch.setattr(reading, "read", read)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    return transcripts


def swept(store):
    with store.db.rehearsal():
        counts = read_new(store, store.paths.transcripts, None, lambda *_: None).counts
        rows = {  # Without the session's number, which skips one for each chunk.
            table: Counter(row[1:] for row in store.db.execute(f"SELECT * FROM {table}"))
            for table in TABLES
        }
        rows["candidates"] = store.candidates.kept_since(0)
        assert all(rows.values())
        return rows | {"counts": counts, "cursors": store.sessions.cursors()}


def unread(store):
    return [reading.ChangedTranscript(found, None) for found in find(store.paths.transcripts)]


@pytest.mark.slow
def test_a_second_process_changes_nothing_that_is_kept(store, read_here, monkeypatch):
    alone = swept(store)
    assert (alone["counts"].sessions, len(read_here)) == (2, 4)
    read_here.clear()
    monkeypatch.setattr(reading, "_PARALLEL_FROM", 0)
    assert swept(store) == alone
    assert not read_here
    monkeypatch.setattr(reading, "_COMMAND", (sys.executable, "-c", FAR_AHEAD))
    assert swept(store) == alone
    assert not read_here


@pytest.mark.parametrize("sent", range(5))
@pytest.mark.slow
def test_nothing_is_lost_or_doubled_when_it_dies(store, read_here, monkeypatch, sent):
    alone = swept(store)
    read_here.clear()
    monkeypatch.setattr(reading, "_PARALLEL_FROM", 0)
    monkeypatch.setattr(reading, "_COMMAND", (sys.executable, "-c", DYING.format(sent)))
    assert swept(store) == alone
    assert 4 - sent <= len(read_here) <= 5 - sent


def test_a_transcript_that_vanished_stops_no_other(store, read_here, monkeypatch):
    monkeypatch.setattr(reading, "_PARALLEL_FROM", 0)
    transcripts = unread(store)
    gone = reading.ChangedTranscript(Found(str(store.paths.transcripts / "gone.jsonl"), 1, 0), None)
    first, *rest = reading.read_in_parallel([gone, *transcripts], "laptop", False)
    assert first is None and not read_here
    assert [item.found for item in rest if item.last] == [item.found for item in transcripts]


@pytest.mark.slow
def test_the_process_ends_with_an_interrupted_sweep(store, read_here, monkeypatch):
    children, start = [], subprocess.Popen

    def popen(*args, **options):
        children.append(start(*args, **options))
        return children[-1]

    monkeypatch.setattr(reading, "_PARALLEL_FROM", 0)
    monkeypatch.setattr(subprocess, "Popen", popen)
    chunks = reading.read_in_parallel(unread(store) * 100, "laptop", False)
    next(chunks)
    assert children[0].poll() is None
    chunks.close()
    assert children[0].returncode is not None
