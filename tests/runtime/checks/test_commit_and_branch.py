import pytest

from plasticity.domain.check import read
from plasticity.rules.examples import index_of
from plasticity.rules.scenario import play
from tests.support.steps import stopped

TYPED = {"kind": "commit", "subject": r"^(feat|fix): \S"}
SECRETS = {"kind": "commit", "files": "*.pem", "except": "public.pem"}


@pytest.mark.parametrize(
    "form",
    [
        "git commit -m '{}'",
        'git commit -am"{}"',
        "git commit --message='{}' -m 'fix: in the body'",
        "git -C api commit --amend -m '{}'",
        "git commit -m $'{}\\n\\nWhy.'",
        'git commit -m "$(cat <<\'EOF\'\n{}\n\nIt\'s (so) "good".\nEOF\n)"',
        "git commit -m \"$(printf '%s\\n' '{}')\"",
        "git commit -F - <<EOF\n{}\nEOF",
        "git commit -F- <<'EOF' && git log -1\n{}\nEOF",
        "echo '{}' | git commit -F -",
        "echo '{}' > /tmp/m && git commit -F /tmp/m",
        "MSG='{}'; git commit -m \"$MSG\"",
        "rtk git add a && rtk git commit -m '{}'",
    ],
)
def test_the_message_is_read_however_it_is_passed(form):
    assert stopped(TYPED, [{"run": form.replace("{}", "Mend it")}])
    assert not stopped(TYPED, [{"run": form.replace("{}", "fix: mend it")}])


@pytest.mark.parametrize(
    "line",
    [
        "git commit --amend --no-edit",
        "git commit --fixup HEAD",
        'git commit -m "$(./message.sh)"',
        "git commit -F missing.txt",
        "git commit -m 'Revert \"Mend it\"'",
        "git log --grep 'git commit -m x'",
        "git stash -m wip",
        "cd $(mktemp -d) && git init && git commit -m first",
    ],
)
def test_a_message_that_is_unknown_or_not_the_agents_passes(line):
    assert not stopped(TYPED, [{"run": line}])


def test_a_message_file_is_read():
    assert stopped(TYPED, ["$ git commit -F m.txt"], {"m.txt": "Mend it\n"})
    assert not stopped(TYPED, ["$ git commit -F m.txt"], {"m.txt": "\ufefffix: it\r\n"})


@pytest.mark.parametrize(
    ("fields", "broken", "kept"),
    [
        ({"max_subject": 5}, "git commit -m 123456", "git commit -m 1234é -m 123456"),
        ({"max_line": 5}, "git commit -m a -m '123 567'", "git commit -m a -m 'a http://b.c'"),
        ({"subject_lacks": r"\.$"}, "git commit -m a.", "git commit -m a -m b."),
        ({"has": "^Signed-off-by: "}, "git commit -S -m a", "git commit -sm a"),
        ({"has": "^Refs: "}, "git commit -m 'a Refs: 1'", "git commit -m a --trailer Refs=1"),
        ({"lacks": "^Refs: "}, "git commit --amend --trailer 'Refs: 1'", "git commit -m Refs"),
        ({"lacks": "robot"}, 'git commit -m "robot in $WHERE"', 'git commit -m "$robot"'),
        ({"of": "pr", "subject": "^fix"}, "gh pr create -t a -b fix", "gh pr edit 1 -b a"),
        ({"of": "pr", "has": "^## Why"}, "gh pr create -t a -b b", "gh pr create --fill"),
        ({"of": "issue", "lacks": "asap"}, "gh issue create -t a -b asap", "git commit -m asap"),
    ],
)
def test_the_subject_the_body_and_the_trailers_are_told_apart(fields, broken, kept):
    assert stopped({"kind": "commit", **fields}, [{"run": broken}])
    assert not stopped({"kind": "commit", **fields}, [{"run": kept}])


@pytest.mark.parametrize(
    ("broken", "steps"),
    [
        (True, ["a.pem", "$ git add a.pem"]),
        (True, ["keys/a.pem", "$ git add keys && git commit -m a"]),
        (True, ["a.pem", "$ git add -A && git commit -m a"]),
        (True, ["a.pem", "$ git add .", "$ git commit -m a"]),
        (True, ["old.pem", "$ git commit -am a"]),
        (False, ["a.pem", "$ git commit -am a"]),
        (False, ["a.pem", "a.py", "$ git add a.py && git commit -m a"]),
        (False, ["a.pem", "$ git add . && git reset a.pem && git commit -m a"]),
        (False, ["a.pem", "$ git add .", "$ git restore --staged a.pem", "$ git commit -m a"]),
        (False, ["a.pem", "$ git add . ':!a.pem' && git commit -m a"]),
        (False, ["public.pem", "$ git add . && git commit -m a"]),
        (False, ["ignored/a.pem", "$ git add . && git commit -m a"]),
        (False, ["$ git rm --cached old.pem && git commit -m a"]),
    ],
)
def test_the_files_of_a_commit(broken, steps):
    assert stopped(SECRETS, steps, {"old.pem": "a", ".gitignore": "ignored/\n"}) == broken


def stops_on(branch, step, **fields):
    index = index_of(read({"kind": "branch", **fields}))
    steps = [{"run": step} if isinstance(step, str) else step]
    played = play(index, {"branch": branch, "files": {"a.py": ""}, "steps": steps})
    assert not played.faults
    return played.stopped_at is not None


@pytest.mark.parametrize(
    ("broken", "branch", "line"),
    [
        (True, "main", "git commit -m a"),
        (True, "release/2", "git commit -m a"),
        (False, "main-menu", "git commit -m a"),
        (False, "main", "git switch -c topic && git commit -m a"),
        (True, "main", "git branch topic && git commit -m a"),
        (True, "main", "git checkout a.py && git commit -m a"),
        (True, "topic", "git checkout main && git commit -m a"),
        (False, "topic", "git commit -m a && git checkout main"),
        (False, "main", "git worktree add ../t -b topic && cd ../t && git commit -m a"),
        (True, "main", "git push"),
        (True, "main", "git push -u origin HEAD"),
        (True, "main", 'git push origin "$(git branch --show-current)"'),
        (True, "topic", "git push origin HEAD:refs/heads/main"),
        (True, "topic", "git push --all"),
        (False, "main", "git push origin topic"),
        (False, "main", "git push origin main:topic"),
        (False, "main", "git push --tags"),
        (False, "main", "git push origin $NAME"),
    ],
)
def test_the_branch_is_the_one_that_the_command_acts_on(broken, branch, line):
    assert (
        stops_on(branch, line, run=["git commit", "git push"], on=["main", "release/*"]) == broken
    )


def test_not_on_and_edit():
    assert stops_on("topic", "npm publish", run="npm publish", not_on="main")
    assert not stops_on("main", "npm publish", run="npm publish", not_on="main")
    assert stops_on("main", {"write": "a.py", "content": "a"}, edit="*", on="main")
    assert not stops_on("topic", {"write": "a.py", "content": "a"}, edit="*", on="main")
    assert not stops_on("main", {"write": "/tmp/a.py", "content": "a"}, edit="*", on="main")


@pytest.mark.parametrize(
    "form",
    [
        "git checkout -b {} origin/main",
        "git switch --create {}",
        "git branch {}",
        "git branch -m old {}",
        "git worktree add -b {} ../tree",
    ],
)
def test_a_new_branchs_name(form):
    assert stops_on("main", form.format("topic"), name="^fix/")
    assert not stops_on("main", form.format("fix/topic"), name="^fix/")
    assert stops_on("main", form.format("fix/topic"), name_lacks="/")


@pytest.mark.parametrize(
    "line",
    [
        "git checkout topic",
        "git branch -D topic",
        "git branch --contains topic",
        "git checkout -b topic origin/topic",
        "git switch -c $NAME",
    ],
)
def test_a_name_that_the_agent_did_not_choose_passes(line):
    assert not stops_on("main", line, name="^fix/")
