import hashlib
import subprocess

import pytest

from plasticity.runtime.project import project_id


def expected(identity):
    return hashlib.sha256(identity.encode()).hexdigest()[:12]


@pytest.mark.parametrize(
    "origin",
    [
        "https://example.org/Team/Shop.git",
        "https://me:token@example.org/team/shop/",
        "git@example.org:team/shop.git",
        "ssh://git@example.org/team/shop",
    ],
)
def test_every_spelling_of_an_origin_is_one_project(machine, origin):
    assert project_id(str(machine.repository("clone", origin))) == expected("example.org/team/shop")


def test_a_worktree_and_a_subfolder_share_the_main_worktrees_id(machine):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org"]
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "start"], check=True)
    subprocess.run([*git, "worktree", "add", "-q", "../tree"], check=True)
    (machine.home / "tree/deep").mkdir()
    assert project_id(str(machine.home / "tree/deep")) == expected(str(machine.project))


def test_outside_a_repository_the_scope_is_global(machine):
    assert project_id(str(machine.home)) == "global"
