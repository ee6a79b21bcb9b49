"""Answers a typed `/learn` from the command line, so that no model is called."""

from plasticity.runtime.hook.session import Session
from plasticity.runtime.startup import dumps, exists, getenv, read

_SECONDS = 110  # Less than the hook's own timeout, after which the owner would see nothing.


def handle(session: Session) -> None:
    if not _is_ours(session):
        return
    import subprocess
    import sys

    from plasticity.runtime.hook import handover

    request = {
        "words": session.payload.get("command_args") or "",
        "session": session.id,
        "folder": session.folder,
        "attended": _owner_typed_it(session),
    }
    try:
        # Not a command of `plasticity`, which would be a way for the agent to approve.
        done = subprocess.run(
            [sys.executable, "-I", "-m", "plasticity.cli.learn"],
            input=dumps(request).encode(),
            env=handover.environment(session),
            capture_output=True,
            timeout=_SECONDS,
        )
        answer = done.stdout.decode("utf-8", "replace").strip()
    except (OSError, subprocess.TimeoutExpired):
        answer = ""
    failed = "Plasticity could not finish this. In a terminal, run: plasticity doctor"
    session.output |= {"decision": "block", "reason": answer or failed}


def _is_ours(session: Session) -> bool:
    """The user, a project or a plugin may have a `/learn` of their own."""
    name, folder = session.payload.get("command_name"), f"{session.meta['claude']}/commands"
    if session.payload.get("command_source", "userSettings") != "userSettings":
        return False
    ours = "plasticity-learn" if exists(f"{folder}/plasticity-learn.md") else "learn"
    return name == ours and "Installed by Plasticity" in read(f"{folder}/{ours}.md")


def _owner_typed_it(session: Session) -> bool:
    """Approval needs the client to say that someone is there; its silence is not enough."""
    said = getenv("CLAUDE_CODE_SESSION_ATTENDED") or getenv("CLAUDE_CODE_ENTRYPOINT")
    from_agent = getenv("AI_AGENT").endswith("_agent") or "agent_id" in session.payload
    return bool(said) and session.attended and not from_agent
