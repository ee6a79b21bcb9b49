"""The slash commands that the hook answers beside `/learn`, and the command that each runs."""

REPORTS = {
    "analyze-session": "analyze {session}",
    "check": "check",
    "dream": "dream --model none",
    "evolve": "evolve",
    "feedback-report": "feedback-report --model none",
    "ingest-sessions": "sweep --model none",
    "instinct-export": "export",
    "instinct-import": "import",
    "instinct-status": "list",
    "observe": "observe --session={session}",
    "packs": "packs",
    "passive-status": "fired",
    "projects": "projects",
    "promote": "promote",
    "refine": "refine --model none",
}
