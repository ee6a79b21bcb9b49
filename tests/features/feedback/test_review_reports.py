import pytest

from plasticity.features.feedback.reviews import read


@pytest.mark.parametrize(
    "report",
    [
        "HIGH: Missing null check in src/a.py:12",
        "- [HIGH] src/a.py:12 — Missing null check",
        "[HIGH] src/a.py:12 Missing null check",
        "1. **High**: Missing null check (`src/a.py`). It crashes.",
        "### Important (Should Fix)\r\n1. **Missing null check**\r\n"
        "   - File: src/a.py:12\r\n   - Fix: add one",
        "## High severity issues\n### 1. Missing null check\n"
        "- **File:** `src/a.py`\n- It crashes\n## Low\n- Typo",
        "### Missing null check\n**Severity:** HIGH\n**Location:** src/a.py",
        "| # | Severity | File | Issue |\n|---|---|---|---|\n"
        "| 1 | HIGH | src/a.py:3 | Missing null check |",
        "- Missing null check (high) in src/a.py\n- Long line (low)",
        "**Important — Missing null check.**\n\nFile: src/a.py",
        "HIGH (1):\n- src/a.py:12 — Missing null check\n\nMEDIUM (1):\n- Long line",
        "**High:**\n- Missing null check: src/a.py\n\n**Strengths**\n- Clear names",
    ],
)
def test_a_finding_is_read_from_each_common_layout(report):
    (found,) = read(report)
    assert (found.severity, found.type, found.file) == ("HIGH", "Missing null check", "src/a.py")


@pytest.mark.parametrize(
    "report",
    [
        "**Critical:** None.\n\n**Important:** None.",
        "## Critical\n- No critical issues found\n## Strengths\n- Clear names",
        "- Critical: 0\n- High: 2\n- Files read: 9",
        "| CRITICAL | 0 |\n| HIGH | 3 | warn |",
        "High-level design is sound.\nThe critical path is short. Deploy it when ready.",
        "```\nCRITICAL: disk full\n```",
        "- HIGH: Missing null check (fixed)",
    ],
)
def test_counts_praise_and_quoted_logs_are_not_findings(report):
    assert read(report) == []


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ("**Verdict:** FIX REQUIRED", "FIX REQUIRED"),
        ("## Verdict\n\nBLOCKED - see above", "BLOCKED"),
        ("Recommendation: do not deploy.", "BLOCKED"),
        ("## Verdict\n\n**DEPLOY** ✅", "DEPLOY"),
        ("**Approved.** It is complete.", "DEPLOY"),
        ("**Ready to merge?** With fixes", "FIX REQUIRED"),
    ],
)
def test_the_verdict_comes_with_counts(ending, verdict):
    found = read(f"CRITICAL: Open redirect\nHIGH: Slow query\n\n{ending}")[-1]
    assert (found.verdict, found.critical, found.high) == (verdict, 1, 1)


def test_the_author_may_stand_in_the_findings_line():
    (found,) = read("[HIGH] Open redirect: login.py (written by web-agent)")
    assert (found.type, found.file, found.author) == ("Open redirect", "login.py", "web-agent")
