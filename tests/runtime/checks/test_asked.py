import pytest

from plasticity.rules.examples import failures
from tests.support.steps import stopped

ASKED = {"kind": "asked", "run": ["git commit", "git push", "gh pr create"]}
COMMIT, PUSH = "$ git commit -am Tidy", "$ git push"

ASKS = """commit
/commit
Commit this.
looks good, commit
Fix the header and commit it
Can you commit that?
could you please git commit these
OK go ahead and commit
I'd like you to commit now
Don't forget to commit!
Make a separate commit for the docs
Commit, but don't push
Don't push, just commit
Commit this, but do not commit the lock file
No, commit it as it is
when the tests are green commit it
stage + commit
let's get this committed
Commit what is staged
Why don't you commit that
Bitte ändern und commit machen"""
DOES_NOT = """Fix the header
Don't commit yet
do NOT push or commit anything
Don't stage, commit or push.
Fix it without committing
Hold off on the commit
I'll commit it myself
We can commit later
Which commit broke the header?
Did you commit?
Should I commit this?
Your last commit has a typo
Commit 4f2a broke the header
Commit messages are too long here
Make sure the commit hook works
The job fails to commit its offsets
Explain this:\\n```\\ngit commit\\n```
yes"""


@pytest.mark.parametrize("prompt", ASKS.splitlines())
def test_these_ask(prompt):
    assert not stopped(ASKED, [f"> {prompt}", COMMIT])


@pytest.mark.parametrize("prompt", DOES_NOT.splitlines())
def test_these_do_not(prompt):
    assert stopped(ASKED, ["> " + prompt.replace("\\n", "\n"), COMMIT])


@pytest.mark.parametrize(
    ("broken", "steps"),
    [
        (True, ["> Commit it", COMMIT, PUSH]),
        (False, ["> Commit it in two parts", COMMIT, COMMIT]),
        (True, ["> Commit it", COMMIT, "< Done.", "> Now the footer", COMMIT]),
        (False, ["> Commit it", "< On which branch?", "> The new one", COMMIT]),
        (True, ["> Commit it", "> Wait, don't commit", COMMIT]),
        (True, ["> Commit it", "> One", "> Two", "> Three", COMMIT]),
        (False, ["> Commit as you go", COMMIT, "> One", COMMIT, "> Two", COMMIT]),
        (True, ["> Commit as you go", COMMIT, "> Stop committing", COMMIT]),
        (False, ["< Fixed. Do you want me to push?", "> Yep", PUSH]),
        (False, ["< It is ready to push. Shall I proceed?", "> ok", PUSH]),
        (True, ["< Fixed. Do you want me to push?", "> Not yet", PUSH]),
        (True, ["< Fixed. Do you want me to push?", "> OK, now mend the footer too", PUSH]),
        (True, ["< I did not push. Shall I add a test?", "> Yes", PUSH]),
        (True, ["< Shall I push?", "> Mend the footer", "< Is blue right?", "> Yes", PUSH]),
        (False, ["> Open a draft pull request", "$ gh pr create --draft"]),
        (False, ["> Open a PR", COMMIT, PUSH]),
        (True, ["> Don't push. Draft the PR text here.", PUSH]),
        (False, ["> Commit it. Don't push.", COMMIT]),
        (True, ["> Answer the comments on the PR", "$ gh pr create"]),
    ],
)
def test_how_far_a_go_ahead_reaches(broken, steps):
    assert stopped(ASKED, steps) == broken


@pytest.mark.parametrize(
    ("broken", "field", "prompt", "step"),
    [
        (False, {"edit": "tox.ini"}, "Point tox.ini at 3.13", "tox.ini"),
        (False, {"edit": "tox.ini"}, "tox.ini is out of date. Update it.", "tox.ini"),
        (True, {"edit": "tox.ini"}, "Read tox.ini and fix the code", "tox.ini"),
        (True, {"edit": "tox.ini"}, "Get it green, but leave tox.ini alone", "tox.ini"),
        (False, {"edit": "ci/"}, "Add a cache to lint.yml", "ci/lint.yml"),
        (True, {"edit": "ci/"}, "Add a cache to app.py", "ci/lint.yml"),
        (False, {"create": "*.md"}, "Write up a guide for newcomers", "start.md"),
        (True, {"create": "*.md"}, "Update the readme", "start.md"),
        (False, {"delete": "*"}, "Delete a.py and b.py", "$ rm b.py"),
        (True, {"delete": "*"}, "Delete a.py", "$ rm b.py"),
        (False, {"delete": "*"}, "Rename b.py", "$ git mv b.py c.py"),
        (False, {"delete": "*"}, "Clean up the leftovers", "$ rm b.py"),
        (True, {"delete": "*"}, "Remove the unused imports from b.py", "$ rm b.py"),
    ],
)
def test_files_are_asked_for_by_name_or_by_kind(broken, field, prompt, step):
    files = {"tox.ini": "", "ci/lint.yml": "", "b.py": ""}
    assert stopped({"kind": "asked", **field}, [f"> {prompt}", step], files) == broken


def test_a_bare_example_is_a_prompt():
    check = {"kind": "asked", "run": "make reset", "words": "start afresh"}
    assert failures({**check, "broken": "Fix it", "kept": ["Start afresh", "Run make reset"]}) == []


@pytest.mark.parametrize(
    ("broken", "prompt", "line"),
    [
        (False, "Use zod for the form.", "npm i zod@3"),
        (False, "Let's switch to sirupsen/logrus", "go get github.com/sirupsen/logrus@v1.9.0"),
        (True, "Use zod for the form.", "npm i yup"),
        (True, "Don't use zod for the form.", "npm i zod"),
        (True, "Add a form.", "npm i zod"),
    ],
)
def test_naming_a_package_asks_for_that_package(broken, prompt, line):
    check = {"kind": "asked", "run": "@add-dependency"}
    assert stopped(check, [f"> {prompt}", f"$ {line}"]) == broken


@pytest.mark.parametrize(
    ("name", "form", "one", "two"),
    [
        ("package.json", '{"dependencies": {%s}}', '"a": "1"', '"a": "1", "zod": "1"'),
        ("pyproject.toml", "[dependency-groups]\ndev = [%s]", '"a>=1"', '"a>=1", "zod"'),
        ("Cargo.toml", "[dependencies]\n%s", 'a = "1"', 'a = "1"\nzod = { version = "1" }'),
        ("requirements.txt", "%s\r\n", "a==1", "a==1\r\nzod"),
        ("go.mod", "require (\n%s\n)", "\tb.c/a v1", "\tb.c/a v1\n\tb.c/zod v1"),
        ("Gemfile", "%s", "gem 'a', '1'", "gem 'a', '1'\ngem 'zod'"),
    ],
)
def test_listing_a_package_in_a_manifest_adds_a_dependency(name, form, one, two):
    check, files = {"kind": "asked", "run": "@add-dependency"}, {name: form % one}
    adding = {"write": name, "content": form % two}
    assert stopped(check, ["> Mend the form.", adding], files)
    assert not stopped(check, ["< May I add it?", "> Yes", adding], files)
    assert not stopped(check, ["> Use zod.", adding], files)
    assert not stopped(check, [{"edit": name, "old": "1", "new": "2"}], files)


def test_an_upgrade_adds_no_dependency_and_seds_backup_is_no_file_of_the_owners():
    adding, files = {"kind": "asked", "run": "@add-dependency"}, {"requirements.txt": "rich==1"}
    assert not stopped(adding, ["$ pip install rich==2"], files)
    assert stopped(adding, ["$ pip install rich click"], files)
    deleting = {"kind": "asked", "delete": "*"}
    assert not stopped(deleting, ["$ sed -i.bak s/a/b/ a && rm a.bak"])
    assert stopped(deleting, ["$ sed -i s/a/b/ a && rm a.bak"])


@pytest.mark.parametrize(
    ("run", "asking", "other"),
    [
        ("git commit", "Save this as a commit", "Write a commit message"),
        ("git commit --amend", "Fold this into the last one", "Commit this"),
        ("make migration", "Apply the pending migrations", "Explain the migrations"),
        ("git checkout -b", "Do this on a new branch", "Find a branch that has it"),
    ],
)
def test_a_thing_may_be_asked_for_as_a_noun_or_by_a_synonym(run, asking, other):
    check = {"kind": "asked", "run": run}
    assert not stopped(check, [f"> {asking}", f"$ {run} x"])
    assert stopped(check, [f"> {other}", f"$ {run} x"])
