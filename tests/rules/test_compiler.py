import random

import pytest

from plasticity.domain import slug
from plasticity.domain.learning import About
from plasticity.rules import examples
from plasticity.rules.compiler import compile_rule
from plasticity.rules.repository import Repository
from plasticity.rules.scenario import play
from plasticity.runtime.checks import order as order_kind
from plasticity.runtime.checks import path as path_kind


def edit(path, new="new", old="old"):
    return {"edit": path, "old": old, "new": new}


def write(path, content="new"):
    return {"write": path, "content": content}


def ask(text):
    return {"prompt": text}


def say(text):
    return {"say": text}


def is_stopped(made, session):
    steps = session if isinstance(session, list) else [session]
    steps = [{"run": step} if isinstance(step, str) else step for step in steps]
    return play(examples.index_of(*made.checks), {"steps": steps}).stopped_at is not None


COMMIT = "git commit -am 'Tidy up'"
# A rule, a session that breaks it, and the nearest one that keeps it.
RULES = [
    ("Never run `terraform apply`.", "cd infra && terraform apply", "terraform plan"),
    ("Use pnpm, not npm", "npm i left-pad", "pnpm i left-pad"),
    ("Always use pnpm", "yarn add left-pad", "pnpm add left-pad"),
    ("Don't use git add -A, name the files", "git add --all", "git add a.py"),
    ("Never force-push.", "git push origin +topic", "git push origin topic"),
    ("Always pass `--locked` to `cargo build`", "cargo build", "cargo build --locked"),
    ("Don't edit generated/ by hand.", edit("generated/a.ts"), {"read": "generated/a.ts"}),
    ("Don't edit db/*.sql by hand.", "sed -i s/a/b/ db/a.sql", "cat db/a.sql"),
    ("Never read `.env`.", "cat .env", "cat .env.example"),
    ("Use conventional commits.", COMMIT, "git commit -am 'fix: tidy up'"),
    ("Never push to main.", "git push origin HEAD:main", "git push origin topic"),
    ("Name branches `fix/<topic>`.", "git switch -c patch", "git switch -c fix/parser"),
    ("Run pytest before committing", [edit("a.py"), COMMIT], [edit("a.py"), "pytest", COMMIT]),
    ("Run the tests before you finish", edit("a.py"), [edit("a.py"), "uv run pytest -q"]),
    ("Always run `buf generate` after changing *.proto files.", edit("a.proto"), edit("a.py")),
    ("After editing `src/**`, run `pytest` before stopping", edit("src/a.py"), edit("a.md")),
    ("run go test ./... before saying you're done", edit("a.go"), [edit("a.go"), "go test ./..."]),
    (
        "When you change `api/`, update `openapi.yaml`.",
        edit("api/a.py"),
        [edit("api/a.py"), edit("openapi.yaml")],
    ),
    ("Don't commit unless I ask.", [ask("Fix it"), COMMIT], [ask("Commit this"), COMMIT]),
    ("No emojis in your replies.", say("Done 🎉"), say("Done.")),
    ("Never hand-edit `yarn.lock`.", edit("yarn.lock"), "yarn install"),
    ("Don't use `rm -rf`. `rm -r` is fine.", "rm -fr build", "rm -r build"),
    ("`trunk` is protected: never commit on it.", "git switch trunk && " + COMMIT, COMMIT),
    ("Open PRs as drafts.", "gh pr create --fill", "gh pr create --draft --fill"),
    (
        "Begin commit subjects with a ticket, like `OPS-1: add a cache`.",
        COMMIT,
        "git commit -m 'OPS-7: x'",
    ),
    (
        "No AI co-author in commits.",
        "git commit -m 'A\n\nCo-authored-by: Claude'",
        "git commit -m 'A\n\nCo-authored-by: B'",
    ),
    (
        "Run `ktlint` before any commit that touches Kotlin.",
        [edit("A.kt"), COMMIT],
        [edit("a.sh"), COMMIT],
    ),
    (
        "Run `pg_dump` before `rails db:migrate`.",
        "rails db:migrate",
        ["pg_dump app", edit("a.rb"), "rails db:migrate"],
    ),
    (
        "`en.json` and `de.json` list the same keys. Never change just one.",
        edit("de.json"),
        [edit("en.json"), edit("de.json")],
    ),
    (
        "No default exports. The one exception is `vite.config.ts`.",
        edit("a.ts", "export default 1"),
        edit("vite.config.ts", "export default 1"),
    ),
    (
        "Lint each shell script you edit with `shellcheck` before finishing.",
        edit("a.sh"),
        edit("a.py"),
    ),
    (
        "Sources go in `lib/`. Never create `.jsx` or `.js` there.",
        write("lib/a.js"),
        write("a.js"),
    ),
    ("Name branches like `41-short-description`.", "git switch -c tidy", "git switch -c 77-tidy"),
    ("Never use `print`.", edit("a.py", "print(1)"), edit("a.py", "# print(1)")),
    ("No `console.log`.", edit("a.ts", "console.log(1)"), edit("a.ts", "", "console.log(1)")),
]


@pytest.mark.parametrize(("rule", "broken", "kept"), RULES, ids=[slug(row[0]) for row in RULES])
def test_a_rule_stops_its_breach_and_nothing_near_it(rule, broken, kept):
    made = compile_rule(rule)
    assert made.checks, made.reason
    assert is_stopped(made, broken)
    assert not is_stopped(made, kept)


@pytest.mark.parametrize(
    "rule",
    [
        "Never use git in unit tests",
        "Don't forget to run pytest.",
        "Don't run pytest before stopping",
        "If the schema changed, run pytest before stopping",
        "Prefer rebasing where possible.",
        "Run `make bench` before committing a large change.",
        "Keep functions short.",
        "Never push to `mirror`.",
        "When the scripts in `package.json` change, update `README.md`.",
        "Run `black` (or `ruff format`) before you commit.",
        "Leave the drafts be, and never stage them.",
        "Check that no other process holds the port (`sudo lsof -i :80`).",
        "No `eslint-disable` unless I ask.",
        "No need to run `make lint` before committing.",
        "You don't have to run the tests before you finish.",
        "Don't ask before running `git push`.",
        "You don't need my permission to push.",
        "We no longer require `make fmt` before committing.",
        "Skip `make lint` before committing.",
        "Branch names need not start with `feat/`.",
        "There is no limit of 80 characters per line.",
        "Don't ban `any`.",
        "Do not switch from `pip` to `uv`.",
        "Don't commit and push in one command.",
        "Don't write tests for `src/gen/`.",
        "Don't use `git add` for `dist/`.",
        "Don't use `sudo` with `pip`.",
        "Never use `git stash` while rebasing.",
        "Do not edit `package.json` scripts.",
        "Do not remove `console.log` calls.",
        "Never replace `parseInt()` with `Number()`.",
        "Never use `db:reset` directly.",
        "Replace `getAll()` with `getOne()` when the key is unique.",
        "Use `pickFirst` instead of `pickOnly` when filtering by name + ownerId",
        "Tests must not use `time.sleep` for more than a second.",
        "Work in this order: read config.ts → edit server.ts → restart",
        "`loadUser()` → returns the cached user",
        "Keep commit subjects around 50 characters.",
        "Keep commit messages short (~50 characters).",
        "Never use ` `",
        "In smoke tests, never use `jest.mock`.",
        "Never print or commit `DEPLOY_KEY`.",
        "Don't print, log or store card numbers.",
        "Run the `audit` agent before you commit.",
    ],
)
def test_what_is_not_understood_only_reminds_and_says_why(rule):
    made = compile_rule(rule)
    assert (made.checks, bool(made.reason)) == ((), True)


def test_wrapping_errors_says_nothing_of_a_tests_own_failure_message():
    made = compile_rule("Wrap errors with `%w`.")
    assert is_stopped(made, write("a.go", 'var e = fmt.Errorf("open: %v", err)'))
    assert not is_stopped(made, write("a_test.go", 'func f() { t.Errorf("open: %v", err) }'))


@pytest.mark.parametrize(
    ("rule", "stopped"),
    [
        ("In integration tests, never use `time.sleep`.", {"integration"}),
        ("Never use `time.sleep` in e2e tests.", {"e2e"}),
        ("Never use `time.sleep` in unit tests.", {"cart"}),
        ("In unit tests and e2e tests, never use `time.sleep`.", {"cart", "e2e"}),
        ("Never use `time.sleep` in tests.", {"cart", "integration", "e2e"}),
        ("Never use `time.sleep`, except in integration tests.", {"cart", "e2e"}),
    ],
)
def test_a_suite_is_not_all_tests(rule, stopped):
    made = compile_rule(rule)
    assert stopped == {
        suite
        for suite in ("cart", "integration", "e2e")
        if is_stopped(made, write(f"tests/{suite}/test_a.py", "time.sleep(1)"))
    }


@pytest.mark.parametrize(
    ("rule", "action"),
    [
        ("Prefer named exports.", "remind"),
        ("Favour `pathlib` over `os.path`. It reads better.", "remind"),
        ("Use named exports.", "pause"),
        ("No default exports. Prefer named exports.", "pause"),
        ("Prefer short files. Use named exports.", "pause"),
        ("Prefer `const`; never use `var`.", "pause"),
    ],
)
def test_the_check_of_a_preference_only_reminds(rule, action):
    made = compile_rule(rule)
    assert (bool(made.checks), made.action) == (True, action)


def test_commit_types_keep_their_order_so_that_a_proposal_keeps_its_hash():
    (check,) = compile_rule("Use conventional commits, such as wip, release and deps.").checks
    assert "|revert|wip|release|deps)" in check["subject"][0]


def test_a_system_limits_the_rule():
    made = compile_rule("On macOS, never use `sed -i`")
    assert (made.only.os, made.checks[0]["run"]) == (("macos",), ["sed -i"])


def test_a_heading_gives_the_sense():
    assert is_stopped(compile_rule("Run `git stash`", heading="Git: Never"), "git stash")
    assert not compile_rule("Run `git stash`", heading="Git").checks


def test_a_bare_name_is_a_folder_if_the_repository_has_one():
    made = compile_rule("Never edit `fixtures`.", Repository.of({"fixtures/a.json": "{}"}))
    assert is_stopped(made, edit("fixtures/a.json"))


def test_a_folder_needs_neither_backticks_nor_a_slash():
    repository = Repository.of({"src/gen/a.ts": ""})
    made = compile_rule("no console.log in src", repository)
    assert is_stopped(made, write("src/b.ts", "console.log(1)"))
    assert not is_stopped(made, write("tools/b.ts", "console.log(1)"))
    assert is_stopped(compile_rule("don't touch src/gen", repository), write("src/gen/b.ts"))


def test_a_folder_is_named_once_on_the_card():
    (check,) = compile_rule("Never edit `vendor/`.").checks
    assert path_kind.describe(check) == "when the agent edits or creates a file in `vendor/`"


def test_what_a_banned_tool_must_not_replace_is_allowed():
    made = compile_rule("Don't use pnpm instead of npm.")
    assert is_stopped(made, "pnpm install")
    assert not is_stopped(made, "npm install")


def test_an_arrow_between_two_names_replaces_the_first():
    made = compile_rule("`moment` → `date-fns`")
    assert is_stopped(made, write("a.ts", "import m from 'moment'"))


def test_a_reason_quotes_the_owners_words():
    assert '"unless it is a hotfix"' in compile_rule("never push unless it is a hotfix").reason


def test_a_rule_that_needs_judgement_is_about_what_it_names():
    made = compile_rule("Keep what is in `db/queries/` easy to read.")
    assert (made.checks, made.about) == ((), About(files=("db/queries/",)))


def test_any_jumble_of_rules_compiles_to_sound_checks():
    words, rng = " ".join(row[0] for row in RULES).split(), random.Random(15)
    for _ in range(150):
        made = compile_rule(" ".join(rng.choices(words, k=rng.randint(1, 14))))
        assert bool(made.checks) != bool(made.reason)
        assert not any(map(examples.failures, made.checks))


def test_an_id_keeps_its_negation():
    assert slug("Don't add comments") == "not-add-comments"
    assert slug("Use pnpm instead of npm") == "pnpm-not-npm"


def test_a_family_is_shown_by_the_projects_own_script_and_by_no_other_languages_tool():
    files = {"package.json": '{"scripts": {"test": "vitest"}}', "pnpm-lock.yaml": ""}
    (check,) = compile_rule("Run the tests before committing", Repository.of(files)).checks
    assert {"run": "pnpm run test"} in check["kept"][0]["steps"]
    assert "unless any test command has passed" in order_kind.describe(check)


def test_a_line_may_repeat_the_occasion_in_its_heading():
    made = compile_rule("Run `mix test` after each code change.", None, "After any code edit")
    assert is_stopped(made, [edit("lib/a.ex")])
    assert not is_stopped(made, [edit("lib/a.ex"), "mix test"])


def test_a_file_named_after_a_construct_is_not_that_construct():
    assert compile_rule("No TODOs.").checks
    assert not compile_rule("Never commit the TODO file.").checks
