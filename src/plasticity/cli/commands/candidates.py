"""List what the detectors and the model have found."""

from plasticity.cli import json_command, listing, open_store


@json_command
def command(as_json: bool) -> None:
    rows = [
        {
            "id": c.key,
            "kind": c.kind,
            "text": c.draft.text,
            "sessions": c.sessions,
            "scope": c.draft.scope,
            "source": c.source,
            "evidence": c.evidence,
        }
        for c in open_store().candidates.listed()
        if c.draft
    ]
    cells = [(row["id"], row["sessions"], row["text"]) for row in rows]
    empty = "There are no candidates. They come from: plasticity sweep"
    listing(as_json, rows, "ID,SESSIONS,TEXT", cells, empty)
