"""List what the detectors and the model have found."""

from plasticity.cli import emit, json_command, open_store, say, table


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
    if as_json:
        emit(rows)
    elif rows:
        table(("ID", "SESSIONS", "TEXT"), ((r["id"], r["sessions"], r["text"]) for r in rows))
    else:
        say("There are no candidates. They come from: plasticity sweep")
