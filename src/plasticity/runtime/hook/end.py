"""When a session ends. A host soon kills this hook, so the work is handed to the command line."""

from plasticity.runtime.hook import LiveSession
from plasticity.runtime.ledger import safe_name
from plasticity.runtime.rules import MAIN
from plasticity.runtime.startup import append, exists, make_folder, read

_SECONDS = 2.5


def archive(session: LiveSession) -> None:
    if read(f"{session.state}/due") and session.agent == MAIN:
        from plasticity.runtime import detach

        make_folder(f"{session.state}/ended")
        append(f"{session.state}/ended/{safe_name(session.id)}", "")
        detach.start([*detach.PLASTICITY, "upkeep", "--ended"], session.environment())


def write_context(session: LiveSession) -> None:
    """Have `context.md` written for the project's next session."""
    transcript = session.moment.transcript
    if (
        session.agent != MAIN
        or not session.setting("session", "continuity")
        or not exists(transcript)
    ):
        return
    import subprocess

    from plasticity.runtime import detach

    command = [*detach.PLASTICITY, "context", f"--write={transcript}"]
    if exists(f"{session.state}/due"):
        detach.start(command, session.environment())
        return
    try:  # The owner wants no background job.
        subprocess.run(command, env=session.environment(), capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:  # The next sweep writes it.
        pass
