"""Remove what `init` added, and keep your data."""

from plasticity.cli import emit, json_command, say
from plasticity.domain.paths import Paths
from plasticity.install.init import any_store, uninstall


@json_command
def command(as_json: bool) -> None:
    paths = Paths.from_environment()
    with any_store(paths) as store:
        edits = uninstall(store)
    if as_json:
        each = {host.name: edit for host, edit in edits.items()}
        emit({**vars(next(iter(edits.values()))), "hosts": each})
        return
    for edit in edits.values():
        say(f"Hooks {'removed from' if edit.changed else 'were not in'} {edit.settings}.")
    say("The slash commands and the schedule are gone.")
    say(f"Your learnings stay in {paths.home}, and the rest in {paths.state}.")
    if any(paths.state.glob("archive/*")):
        say("That includes raw transcripts. To delete those: plasticity archive purge")
