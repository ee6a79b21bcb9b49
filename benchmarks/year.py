"""Disk use over a simulated year, with a fortnight asleep and two months of a broken sweep."""

from benchmarks.harness import report, sandbox
from plasticity.app.health import check_health
from tests.support.year import live_through


def main() -> None:
    with sandbox() as machine:
        year = live_through(machine, sessions=3, calls=40, doctor=check_health)
    report("Tool calls counted, of those written", f"{year.counted:,} of {year.written:,}", "all")
    report("Transcripts written", f"{year.live_bytes / 1e6:.1f} MB")
    for day in (30, 69, 134, 210, 270, 330, 364):
        sizes = f"{year.archive[day] / 1e6:.1f} MB, {year.state[day] / 1e6:.1f} MB"
        report(f"Day {day + 1}: the archive, the whole state folder", sizes)
    report(f"Most cards in {len(year.cards)} digests", str(max(year.cards)), "at most 15")
    report("Jobs that failed, the scripted fault apart", str(len(year.problems)), "none")


if __name__ == "__main__":
    main()
