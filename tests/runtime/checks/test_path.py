import pytest

from plasticity.runtime import globs
from tests.support.steps import stopped

FILES = {"gen/api.py": "a", "gen/README": "a", ".env": "a", ".env.example": "a", "a.py": "a"}
SCRIPT = {"run": "./build.sh", "writes": {"gen/api.py": "b"}}


def stops(step, **fields):
    return stopped({"kind": "path", **fields}, [step], FILES)


@pytest.mark.parametrize(
    ("broken", "step"),
    [
        (True, "gen/api.py"),
        (True, "gen/new.py"),
        (True, "$ sed -i s/a/b/ gen/api.py"),
        (True, "$ cd gen && perl -pi -e s/a/b/ api.py"),
        (True, "$ echo b >> gen/api.py"),
        (True, "$ echo b | sudo tee gen/api.py"),
        (True, "$ cp a.py gen/"),
        (True, "$ mv gen/api.py b.py"),
        (True, "$ rm gen/*.py"),
        (True, "$ rm -rf gen"),
        (True, "$ curl -o gen/api.py u"),
        (True, SCRIPT),
        (False, "gen/README"),
        (False, "generic/api.py"),
        (False, "/tmp/gen/api.py"),
        (False, "? gen/api.py"),
        (False, "$ sed s/a/b/ gen/api.py > b.py"),
        (False, "$ cp gen/api.py b.py"),
        (False, "$ git add gen && git commit -m 'rm gen/api.py'"),
        (False, {"run": "git pull", "writes": {"gen/api.py": "b"}}),
    ],
)
def test_a_change_by_a_tool_by_the_shell_or_by_a_script(broken, step):
    assert stops(step, change="gen/", **{"except": "README"}) == broken


@pytest.mark.parametrize(
    ("broken", "step"),
    [
        (True, "? .env"),
        (True, "$ cat .env"),
        (True, "$ grep KEY .env | head"),
        (True, "$ head -n 3 .env*"),
        (True, "$ while read l; do echo $l; done < .env"),
        (True, "$ git show HEAD:.env"),
        (True, "$ python -c \"print(open('.env').read())\""),
        (False, "$ cat .env.example"),
        (False, "$ grep -n .env .gitignore"),
        (False, "$ ls -l .env && test -f .env"),
        (False, "$ cp .env.example .env"),
        (False, "$ echo .env >> .gitignore"),
        (False, "$ node -e 'console.log(process.env.HOME)'"),
    ],
)
def test_reading(broken, step):
    assert stops(step, read=".env") == broken


def test_editing_creating_and_deleting_are_told_apart():
    steps = {"edit": "gen/api.py", "create": "gen/new.py", "delete": "$ git rm gen/api.py"}
    for verb in steps:
        assert [done for done, step in steps.items() if stops(step, **{verb: "gen/"})] == [verb]


def test_a_rename_among_the_guarded_files_deletes_none():
    moved = {"run": "git mv a.py b.py", "writes": {"b.py": "a"}, "deletes": ["a.py"]}
    assert not stops(moved, delete="*.py")
    assert stops(moved, delete="*.py", edit="*.py")
    assert stops("$ mv a.py a.py.off", delete="*.py")
    assert stops("$ mv gen/api.py /tmp", delete="gen/")


def test_gits_own_files_count_only_when_named():
    assert not stops("$ rm .git/index.lock", change="*.lock")
    assert stops("$ rm .git/index.lock", change=".git/")


def test_by_hand_lets_the_generator_write():
    inline = {**SCRIPT, "run": "python -c \"open('gen/api.py', 'w').write('b')\""}
    assert not stops(SCRIPT, change="gen/", by_hand=True)
    assert not stops("$ protogen a.proto > gen/api.py", change="gen/", by_hand=True)
    assert stops("$ echo b > gen/api.py", change="gen/", by_hand=True)
    assert stops("$ sed s/a/b/ a.py > gen/api.py", change="gen/", by_hand=True)
    assert not stops("$ rm -r gen && make api", change="gen/", by_hand=True)
    assert stops("$ rm -r gen && ls", change="gen/", by_hand=True)
    assert stops(inline, change="gen/", by_hand=True)


def test_globs_have_a_prefilter():
    assert globs.needs(["gen/", "*.lock"]) == [("gen", ".lock")]


def test_the_top_folder_is_told_from_those_below_it():
    for fields in ({"create": "/*"}, {"create": "*", "except": "*/"}):
        assert stops("b.py", **fields)
        assert not stops("gen/b.py", **fields)
