"""The README and docs/ against the product: their links, names, files, commands and output."""

import re
import shlex
import time
import tomllib
from pathlib import Path

import click
import pytest
from msgspec.structs import asdict

from plasticity import hosts
from plasticity.cli.learn.words import VERBS
from plasticity.cli.main import cli
from plasticity.domain.settings import ModelSettings, sections
from plasticity.learn.teaching import from_words
from plasticity.review.decision_file import check_file
from plasticity.rules import examples
from plasticity.runtime.checks import KINDS
from plasticity.store import learning_file

ROOT = Path(__file__).parent.parent
PAGES = {
    path.name: path.read_text("utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
BY_HAND = [name for name in PAGES if name not in ("commands.md", "settings.md")]
ATTENDED = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ATTENDED": "1"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.S | re.M)


def all_blocks(language):
    return [block for page in PAGES for block in blocks(page, language)]


def spans(text):
    prose = re.sub(r"^```.*?^```", "", text, flags=re.S | re.M)
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose)]


def table(page, first_heading):
    """The cells of each row."""
    rows = PAGES[page].partition(f"\n| {first_heading} |")[2].partition("\n\n")[0].splitlines()[2:]
    assert rows, first_heading
    return [row.strip("| ").split(" | ") for row in rows]


def shell_commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    commands = [shlex.split(line, comments=True) for line in lines]
    return [words[1:] for words in commands if words[:1] == ["plasticity"]]


def anchors(path):
    titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def assert_shows(excerpt, output):
    """Each stretch between lines of `...` is in the output, in order, apart from dates."""
    rest, *parts = (
        " ".join(re.sub(r"\d{4}-\d\d-\d\d", "DATE", text).split())
        for text in (output, *excerpt.split("\n...\n"))
    )
    for part in parts:
        assert part in rest
        rest = rest.partition(part)[2]


@pytest.fixture
def sample(machine):
    hosts.write_sample(machine.paths, time.time())
    machine.install().run("sweep")
    return machine


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    source = ROOT / page if page == "README.md" else ROOT / "docs" / page
    for name, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', PAGES[page]):
        target = source.parent / name if name else source
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    assert {"README.md", *re.findall(r"docs/([\w-]+\.md)", PAGES["README.md"])} == set(PAGES)


def test_the_source_names_only_pages_that_exist():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("src/**/*.html"), *ROOT.glob("benchmarks/*.py")]
    text = "".join(path.read_text("utf-8") for path in files)
    assert set(re.findall(r"docs/([\w-]+\.md)", text)) <= set(PAGES)


def test_the_contributors_page_names_only_files_that_exist():
    paths = [s for s in spans(PAGES["architecture.md"]) if re.fullmatch(r"[a-z._]+/[a-z_./]*", s)]
    bases = (ROOT, ROOT / "src/plasticity")
    assert paths and [p for p in paths if not any((base / p).exists() for base in bases)] == []


def test_the_formats_table_has_the_version_of_the_database(store):
    versions = {row[0]: row[1] for row in table("architecture.md", "Stored")}
    assert versions["Database"] == str(store.db.execute("PRAGMA user_version").fetchone()[0])


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_their_flags_exist(page):
    inline = [span.split()[1:] for span in spans(PAGES[page]) if span.startswith("plasticity ")]
    for words in inline + shell_commands(page):
        command = cli
        while isinstance(command, click.Group) and words and words[0][0].islower():
            command = command.get_command(click.Context(command), name := words.pop(0))
            assert command, name
        flags = {flag for option in command.params for flag in option.opts} | {"--help"}
        assert {word for word in words if word.startswith("--")} <= flags


@pytest.mark.parametrize("page", BY_HAND)
def test_settings_and_verbs_exist(page):
    for span in spans(PAGES[page]):
        section, _, key = span.partition(".")
        if section in sections() and re.fullmatch(r"[a-z_]+", key):
            assert key in sections()[section].__struct_fields__, span
        if verb := re.match(r"/learn ([a-z]+)", span):
            assert verb[1] in VERBS


def test_the_example_settings_are_taken(machine):
    (block,) = blocks("models.md", "toml")
    loaded = machine.configure(block).config[ModelSettings]
    assert tomllib.loads(block)["model"].items() <= asdict(loaded).items()


def test_example_learnings_parse_and_pass_their_checks():
    triggers = [spans(row[0])[0] for row in table("learnings.md", "In `when`")]
    files = [f"---\nwhen:\n  {trigger}\n---\nText.\n" for trigger in triggers]
    for source in all_blocks("markdown") + files:
        assert learning_file.unknown_keys(source) == []
        for check in learning_file.parse("example", source).when.check:
            assert examples.failures(check) == []


def test_the_example_decision_file_lacks_only_its_proposal(store):
    (block,) = blocks("review.md", "json")
    staging = check_file(store, block.encode())
    assert (len(staging.stale), staging.invalid) == (1, [])


def test_commands_are_compared_as_the_table_says():
    broken, kept = (spans(row[1]) for row in table("checks.md", "`git push --force`"))
    check = {"kind": "command", "run": "git push --force", "broken": broken, "kept": kept}
    assert examples.failures(check) == []


def test_asking_is_read_as_the_table_says():
    kept, broken = (
        [[{"prompt": said}, {"run": "git commit -m x"}] for said in re.findall('"(.*?)"', row[0])]
        for row in table("checks.md", "You write")
    )
    check = {"kind": "asked", "run": "git commit", "broken": broken, "kept": kept}
    assert examples.failures(check) == []


def test_teaching_shows_what_learn_replies(machine):
    (block,) = blocks("teaching.md", "console")
    line, _, excerpt = block.partition("\n")
    typed = {"command_name": "learn", "command_args": line.removeprefix("> /learn ")}
    folder = machine.install().repository("shop")
    reply = machine.hook("UserPromptExpansion", folder=folder, env=ATTENDED, **typed)
    assert_shows(excerpt, reply["reason"])


def test_each_sentence_makes_the_check_beside_it(machine):
    rows = table("teaching.md", "You write")
    for sentence, kind in rows:
        learning = from_words(machine.store, sentence, str(machine.project)).learning
        assert [check["kind"] for check in learning.when.check] == spans(kind), sentence
    assert {name for _, kind in rows for name in spans(kind)} == set(KINDS)


def test_the_readme_shows_real_output(sample):
    (report,), (stop,) = blocks("README.md", "console"), blocks("README.md", "text")
    typed, _, excerpt = report.partition("\n")
    assert_shows(excerpt, sample.run(*typed.split()[2:], "--propose").stdout)
    sample.approve("never-run-git-push")
    reply = sample.hook("PreToolUse", tool_name="Bash", tool_input={"command": "git push"})
    assert reply["hookSpecificOutput"]["permissionDecisionReason"] == stop.strip()


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in BY_HAND if p != "README.md" and shell_commands(p)])
def test_the_commands_of_a_page_run_in_order(page, sample, new_machine):
    """scripts/try_readme.py runs the README's, and tests/web the page."""
    sample.approve("avoid-docker-compose")
    for words in shell_commands(page):
        if "--web" in words:
            continue
        machine = new_machine("desktop").install() if "join" in words else sample
        words = [word.replace("~", str(sample.home)) for word in words]
        if words[:1] == ["init"]:
            words.append("--no-schedule")
        answer = {"review": "q", "init": "n"}.get("".join(words[:1]), "y")
        code, screen = machine.owner(*words, answers=[answer])
        assert code == 0, f"{words}\n{screen}"
