import subprocess
import sys
from collections import Counter

import pytest

from plasticity import workers
from plasticity.hosts.transcripts import Found, find
from plasticity.jobs.sweep import read_new
from plasticity.learn import reading

TABLES = ("sessions", "observations", "rollups")
# Sends some messages whole, then half of one.
DYING = """import os
from plasticity import workers
left, write = {}, workers._write
def dying(pipe, message):
    global left
    if (left := left - 1) < 0:
        pipe.write((len(message).to_bytes(8) + message)[: 4 + len(message) // 2])
        pipe.flush()
        os._exit(1)
    write(pipe, message)
workers._write = dying
workers._serve()
"""


@pytest.fixture
def store(machine):
    """Over a history with a transcript of two chunks, a subagent and an excluded project."""
    machine.session(session="0").prompt("Hello").save()  # The sweep's own process reads the first.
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
    return transcripts


def swept(store):
    with store.db.rehearsal():
        counts = read_new(store, store.paths.transcripts, None, lambda *_: None).counts
        rows = {  # Without the session's number, which skips one for each chunk.
            table: Counter(row[1:] for row in store.db.execute(f"SELECT * FROM {table}"))
            for table in TABLES
        }
        rows["candidates"] = store.candidates.kept_since(0)
        rows["drafts"] = store.db.execute("SELECT draft FROM candidates").fetchall()
        assert all(rows.values())
        return rows | {"counts": counts, "cursors": store.sessions.cursors()}


def unread(store):
    return [reading.ChangedTranscript(found, None) for found in find(store.paths.transcripts)]


@pytest.mark.slow
def test_a_second_process_changes_nothing_that_is_kept(store, read_here, worker):
    alone = swept(store)
    assert (alone["counts"].sessions, len(read_here)) == (3, 5)
    read_here.clear()
    worker()
    assert swept(store) == alone
    assert len(read_here) == 1


def test_reading_transcripts_together_changes_nothing_that_is_kept(store, monkeypatch):
    together = swept(store)
    monkeypatch.setattr(workers, "_BYTES_A_BUNDLE", 1)
    assert swept(store) == together


@pytest.mark.parametrize("sent", range(6))
@pytest.mark.slow
def test_nothing_is_lost_or_doubled_when_it_dies(store, read_here, worker, monkeypatch, sent):
    alone = swept(store)
    read_here.clear()
    worker()
    monkeypatch.setattr(workers, "_COMMAND", (sys.executable, "-c", DYING.format(sent)))
    assert swept(store) == alone
    assert len(read_here) > 1


def test_a_transcript_that_is_longer_than_measured_is_not_held_whole(store, monkeypatch):
    """As one is that was compressed, replaced or added to since it was listed."""
    small = [each._replace(found=each.found._replace(size=1)) for each in unread(store)]
    made, chunk = [], reading.Chunk
    monkeypatch.setattr(reading, "Chunk", lambda *parts: made.append(1) or chunk(*parts))
    monkeypatch.setattr(reading, "_LENGTH", 100)
    chunks = reading.read_in_parallel(small, "laptop", False, False)
    held = [len(made) - taken for taken, _ in enumerate(chunks)]
    assert len(held) > 20 and max(held) <= len(small)


def test_a_bundle_that_is_done_again_repeats_no_transcript_that_had_ended(store, monkeypatch):
    def share(work, jobs, *_):
        [bundle] = jobs
        yield next(work(bundle))
        yield from work(bundle)

    transcripts = unread(store)
    small = [each._replace(found=each.found._replace(size=1)) for each in transcripts]
    monkeypatch.setattr(workers, "share", share)
    chunks = reading.read_in_parallel(small, "laptop", False, False)
    assert [c.found.path for c in chunks if c.last] == [each.found.path for each in transcripts]


def test_a_transcript_that_vanished_stops_no_other(store, read_here, worker):
    worker()
    transcripts = unread(store)
    gone = reading.ChangedTranscript(Found(str(store.paths.transcripts / "gone.jsonl"), 1, 0), None)
    chunks = reading.read_in_parallel([gone, gone, *transcripts], "laptop", False, False)
    first, second, *rest = chunks
    assert (first, second, read_here) == (None, None, [gone])
    assert [item.found for item in rest if item.last] == [item.found for item in transcripts]


@pytest.mark.slow
def test_the_process_ends_with_an_interrupted_sweep(store, worker, monkeypatch):
    children, start = [], subprocess.Popen

    def popen(*args, **options):
        children.append(start(*args, **options))
        return children[-1]

    worker()
    monkeypatch.setattr(subprocess, "Popen", popen)
    chunks = reading.read_in_parallel(unread(store) * 100, "laptop", False, False)
    next(chunks)
    assert children[0].poll() is None
    chunks.close()
    assert children[0].returncode is not None
