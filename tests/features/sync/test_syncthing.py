import pytest

from tests.support.fleet import RULE
from tests.support.syncthing import syncthing, wait_until_equal


@pytest.mark.syncthing
@pytest.mark.slow
def test_a_correction_goes_round_and_is_retired(machine, new_machine, need):
    hub, spoke = machine, new_machine("desk").install()

    def delivered(session):
        asked = {"session": session, "prompt": "edit the generated migrations by hand"}
        started = spoke.context("SessionStart", session=session, source="startup")
        return started + spoke.context("UserPromptSubmit", **asked)

    with syncthing(need("syncthing"), [hub, spoke]) as folders:
        fingerprint = hub.json("sync", "init", folders[0])["fingerprint"]
        wait_until_equal(*folders)
        code, screen = spoke.owner("sync", "join", folders[1])
        assert code == 0 and fingerprint in screen

        spoke.session().prompt("Add a column.").say("Done.").prompt(RULE).save()
        spoke.run("sweep")
        wait_until_equal(*folders)
        hub.run("sweep")
        [card] = hub.json("digest")["cards"]
        [proposal] = card["proposals"]
        assert [each["machine"] for each in proposal["evidence"]] == ["desk"]
        assert "migrations" not in delivered("before")

        assert hub.owner("approve", proposal["id"])[0] == 0
        hub.run("sync")
        wait_until_equal(*folders)
        spoke.run("sync")
        assert proposal["text"] in delivered("approved")
        assert not list(folders[1].glob("machines/*/outbox/*"))

        assert hub.owner("retire", proposal["id"])[0] == 0
        hub.run("sync")
        wait_until_equal(*folders)
        spoke.run("sync")
        assert "migrations" not in delivered("retired")
        assert not list(folders[1].rglob("*sync-conflict*"))
