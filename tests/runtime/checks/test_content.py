from concurrent.futures import ThreadPoolExecutor

import pytest

from plasticity.domain.check import read
from plasticity.rules.examples import index_of
from plasticity.rules.scenario import play
from plasticity.runtime.languages import LANGUAGES
from plasticity.runtime.syntax import Source
from tests.support.steps import stopped

LOG = {"kind": "content", "code": "console.log($$$)"}
OLD = "function f(a) {\n  console.log(a);\n  return a;\n}\n/*\nnotes\n*/\n"


def edit(old, new):
    return {"edit": "a.ts", "old": old, "new": new}


def write(path, content):
    return {"write": path, "content": content}


@pytest.mark.parametrize(
    ("broken", "step"),
    [
        (True, edit("return a;", "console.log(1);")),
        (True, edit("return a;", "console.log(a);")),
        (True, write("b.tsx", "<a onClick={() => console\n.log(1)} />")),
        (True, write("b.js", "\ufeff`${console.log(1)}`\r\n")),
        (True, write("b.vue", "<script>console.log(1)</script>")),
        (True, "$ echo 'console.log(1)' >> a.ts"),
        (True, "$ cat > b.ts <<'EOF'\nconsole.log(1)\nEOF"),
        (True, {"run": "./codemod", "writes": {"b.ts": "console.log(1)"}}),
        (False, edit("  console.log(a);\n", "")),
        (False, edit("console.log(a)", "console.log(a, 2)")),
        (False, edit("  console.log(a);\n  return a;", "  a++;\n    console.log(a);")),
        (False, edit("return a;", "// console.log(1)\nreturn 'console.log(1)';")),
        (False, edit("notes", "console.log(1)")),
        (False, write("a.ts", OLD.replace("\n", "\r\n"))),
        (False, write("README.md", "console.log(1)")),
        (False, write("/tmp/try.js", "console.log(1)")),
        (False, "$ echo 'console.log(1)' > C:/Temp/try.js"),
        (False, "$ node -e 'console.log(1)' > out.txt"),
    ],
)
def test_only_what_a_change_adds_to_code_counts(broken, step):
    assert stopped(LOG, [step], {"a.ts": OLD}) == broken


@pytest.mark.parametrize("name", LANGUAGES)
def test_each_language_tells_code_from_a_comment(name):
    language = LANGUAGES[name]
    path = "a" * language.endings[0].startswith(".") + language.endings[0]
    start = "<?php\n" * (name == "php")
    code = "<oops>" if language.grammar == "html" else "oops"
    for zone, text in (("code", code), ("comment", language.mark % "oops")):
        for wanted in ("code", "comment"):
            check = {"kind": "content", "language": name, "text": "oops", "in": wanted}
            assert stopped(check, [write(path, f"{start}{text}\n")]) == (zone == wanted)


@pytest.mark.parametrize(
    ("fields", "path", "broken", "kept"),
    [
        ({"code": "fmt.Println($$$)"}, "a.go", "func f() { fmt.Println(1) }", "var Println = 1"),
        ({"code": "gets($A)"}, "a.c", "void f() { gets(a); }", "void f() { fgets(a); }"),
        (
            {"code": "Thread.sleep($$$)", "language": "Java"},
            "A.java",
            "class A { void f() { java.lang.Thread.sleep(1); } }",
            "class A { void f() { MyThread.sleep(1); } }",
        ),
        ({"text": r"\beval\b", "language": "bash"}, "a.sh", "eval $A", "echo 'eval'"),
        ({"text": "from ['\"]moment"}, "a.ts", "import a from 'moment'", "// from 'moment'"),
        ({"text": "http://", "in": "string"}, "a.py", "a = 'http://b'", "# http://b"),
        ({"code": "print($$$)", "unless": "stderr"}, "a.py", "print(1)", "print(1, file=stderr)"),
        ({"text": r"\bunsafe\b", "above": "Why:"}, "a.rs", "unsafe {}", "// Why: a\nunsafe {}"),
        (
            {"text": r"\.unwrap\(", "tests": "skip"},
            "a.rs",
            "fn f() { a.unwrap(); }",
            "#[cfg(test)]\nmod tests { fn f() { a.unwrap(); } }",
        ),
        (
            {"text": r"\bimport\b", "inside": {"kind": "function_definition"}},
            "a.py",
            "def f():\n    import os",
            "import os",
        ),
        ({"header": "^# SPDX"}, "a.py", "a = 1", "#!/bin/python\n# SPDX\na = 1"),
        ({"max_lines": 2}, "a.py", "a\nb\nc\n", "a\nb\n"),
    ],
)
def test_fields(fields, path, broken, kept):
    assert stopped({"kind": "content", **fields}, [write(path, broken)])
    assert not stopped({"kind": "content", **fields}, [write(path, kept)])


@pytest.mark.parametrize(
    ("fields", "text", "old", "new"),
    [
        ({"text": r"import\s+\*"}, "from a import b", "b", "*"),
        ({"code": "get($$$)", "unless": "timeout"}, "get(a, timeout=1)", ", timeout=1", ""),
        ({"header": "^# SPDX"}, "# SPDX\na = 1", "# SPDX\n", ""),
    ],
)
def test_an_edit_may_complete_a_match_or_take_its_excuse_away(fields, text, old, new):
    step = {"edit": "a.py", "old": old, "new": new}
    assert stopped({"kind": "content", **fields}, [step], {"a.py": text})


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("a.ts", "console.log(1);\n" * 70_000, "over 1 MB"),
        ("a.odd", "console.log(1)", "no grammar"),
    ],
    ids=["large", "unknown"],
)
def test_what_cannot_be_read_goes_through_and_is_reported(path, content, reason):
    played = play(index_of(read({**LOG, "files": "a.*"})), {"steps": [write(path, content)]})
    assert played.stopped_at is None
    assert reason in played.faults[0]


@pytest.mark.parametrize("text", [r"\s>\S", ">/dev/null", "2>&1", r"run\("])
def test_a_line_that_writes_shell_syntax_is_stopped_before_it_runs(text):
    check = {"kind": "content", "text": text, "files": "*.sh", "in": "any"}
    assert stopped(check, ["$ echo 'run() { a >/dev/null 2>&1; }' | tee a.sh"])
    assert not stopped(check, ["$ echo 'run' | tee a.sh >/dev/null 2>&1"])


def test_a_thread_does_not_see_what_another_has_half_parsed(monkeypatch):
    def judge():
        return stopped({"kind": "content", "text": "TODO"}, [write("a.py", "a = 1  # TODO\n")])

    def interrupted(source):
        monkeypatch.setattr(Source, "_parsed_zones", parse)
        with ThreadPoolExecutor() as threads:
            meanwhile.append(threads.submit(judge).result())
        return parse(source)

    parse, meanwhile = Source._parsed_zones, []
    monkeypatch.setattr(Source, "_parsed_zones", interrupted)
    assert (judge(), meanwhile) == (False, [False])
