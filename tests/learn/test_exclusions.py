import pytest

from plasticity.jobs.sweep import sweep
from plasticity.learn.exclusions import idle_exclusions


@pytest.mark.parametrize(
    "entry",
    [
        *("~/work/client/**", "$HOME/work/client", "${HOME}/work/*/", "work/client"),
        *("./work/client/", "~/**/client", "~/link", "git@example.com:acme/client.git"),
    ],
)
def test_an_entry_as_people_write_it_keeps_the_project_out(machine, entry):
    folder = machine.repository("work/client", "https://example.com/acme/client")
    (machine.home / "link").symlink_to(folder)
    for place in (folder, machine.project):
        machine.session(place).prompt("Build it.").bash("make").save()
    store = machine.configure(f"[learn]\nexclude = ['{entry}']")
    sweep(store)
    assert (store.sessions.count(), idle_exclusions(store)) == (1, [])


@pytest.mark.slow
def test_an_entry_that_matches_nothing_is_flagged(machine):
    machine.session().prompt("Build it.").save()
    machine.configure("[learn]\nexclude = ['project', '~/wrok/client']")
    for command in (["sweep"], ["doctor"], ["config", "learn.exclude"]):
        done = machine.run(*command, check=False)
        assert (done.stdout + done.stderr).count("matches no folder") == 1
