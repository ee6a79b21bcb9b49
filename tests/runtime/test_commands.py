import pytest
from hypothesis import given
from hypothesis import strategies as st

from plasticity.domain.learning import Learning, Trigger
from plasticity.runtime import checks
from plasticity.runtime.shell import files, syntax
from plasticity.runtime.shell.line import Line
from tests.support.calls import ToolCall

FORCE = "git push --force"
HITS = [
    (FORCE, "git push --force"),
    (FORCE, "cd x && git -C y push origin main --force"),
    (FORCE, "git -c a.b=c --no-pager push --force"),
    (FORCE, "false || git push --force; ls"),
    (FORCE, "ls\ngit push --force"),
    (FORCE, "yes | git push --force 2>&1 | tail -3"),
    (FORCE, "git push --force &"),
    (FORCE, "(git push --force)"),
    (FORCE, "{ git push --force; }"),
    (FORCE, "! git push --force"),
    (FORCE, "if true; then git push --force; fi"),
    (FORCE, "for b in a b; do git push --force origin $b; done"),
    (FORCE, "out=$(git push --force)"),
    (FORCE, 'echo "result: $(git push --force)"'),
    (FORCE, "echo `git push --force`"),
    (FORCE, "cat <(git push --force)"),
    (FORCE, "cat <<EOF\n$(git push --force)\nEOF"),
    (FORCE, "cat <<EOF > notes\ntext\nEOF\ngit push --force"),
    (FORCE, "cat <<EOF && git push --force\ntext\nEOF"),
    (FORCE, "bash -c 'git push --force'"),
    (FORCE, 'sh -lc "cd x && git push --force"'),
    (FORCE, "bash -euo pipefail -c 'git push --force'"),
    (FORCE, r'''sudo bash -c "sh -c \"git push --force\""'''),
    (FORCE, "bash -c $'git push --force'"),
    (FORCE, "su deploy -c 'git push --force'"),
    (FORCE, "eval 'git push --force'"),
    (FORCE, "sudo git push --force"),
    (FORCE, "sudo -Eu deploy -- git push --force"),
    (FORCE, "env -i -u A B=1 git push --force"),
    (FORCE, "env -S 'git push --force'"),
    (FORCE, "A=1 B='x y' git push --force"),
    (FORCE, "timeout -s KILL 30 nice -n 5 git push --force"),
    (FORCE, "time command git push --force"),
    (FORCE, "ls | xargs -n 1 git push --force origin"),
    (FORCE, "/usr/bin/git push --force"),
    (FORCE, "\\git 'push' \"--force\""),
    (FORCE, 'g"i"t pu\\sh --force'),
    (FORCE, "git push \\\n  --force"),
    (FORCE, "cd x && git push 2>/dev/null --force"),
    (FORCE, "git   push\t--force # tidy"),
    ("rm -rf", "rm -fr build"),
    ("rm -rf", "rm -r -f build"),
    ("rm -rf", "find . -name x -exec rm -rfv {} +"),
    ("rm -rf /", "rm -rf tmp /"),
    ("pytest", "uv run pytest"),
    ("sudo rm", "sudo -u root rm x"),
    ("kubectl delete", "kubectl -n prod delete pod x"),
    ("docker compose down -v", "docker compose -f a.yml down -v"),
    ("ls --color=never", "ls --color never"),
    ("ls --color", "ls --color=auto"),
    ("curl | sh", "curl -s localhost/x | sudo sh"),
    ("HUSKY=0 git commit", "env HUSKY=0 git commit -m x"),
    ("export STAGE=prod", 'export STAGE="prod"'),
    ("python -m pip install", "python -m pip install x"),
]
MISSES = [
    (FORCE, "git push --force-with-lease"),
    (FORCE, "git push origin main"),
    (FORCE, 'echo "git push --force"'),
    (FORCE, "echo 'a; git push --force'"),
    (FORCE, "echo '$(git push --force)'"),
    (FORCE, "echo git push --force"),
    (FORCE, "# git push --force"),
    (FORCE, "ls # && git push --force"),
    (FORCE, "cat <<EOF\ngit push --force\nEOF"),
    (FORCE, "cat <<'EOF'\n$(git push --force)\nEOF"),
    (FORCE, "git commit -m \"$(cat <<'EOF'\nDon't\ngit push --force\nEOF\n)\""),
    (FORCE, "cat <<< 'git push --force'"),
    (FORCE, "git commit -m 'git push --force'"),
    (FORCE, "git push && rm --force x"),
    (FORCE, "git fetch --force; git push"),
    (FORCE, "git stash push --force"),
    (FORCE, "git --no-pager stash push --force"),
    (FORCE, "git -C push checkout --force"),
    (FORCE, "git push -- --force"),
    (FORCE, "legit push --force"),
    (FORCE, "git pushy --force"),
    (FORCE, "bash -c 'echo git push --force'"),
    (FORCE, "bash script.sh -c 'git push --force'"),
    (FORCE, "python -c 'git push --force'"),
    (FORCE, "sudo echo git push --force"),
    (FORCE, "CMD='git push --force' make"),
    ("git commit --no-verify", "git commit -m '--no-verify'"),
    ("rm -rf", "rm -r build"),
    ("rm -rf /", "rm -rf /tmp/x"),
    ("npm", "pnpm install"),
    ("npm", "command -v npm"),
    ("pip install", "uv pip install x"),
    ("gh pr merge", "gh pr list --search merge"),
    ("curl | sh", "curl localhost/x.sh"),
    ("HUSKY=0 git commit", "git commit -m x"),
]


def fires(command, line, tool="Bash"):
    rule = Learning(id="rule", text="No.", when=Trigger(command=(command,))).rule()
    return ToolCall(checks.index([rule]), tool, {"command": line}, "/p").triggers() == [0]


@pytest.mark.parametrize(("command", "line"), HITS)
def test_hit(command, line):
    assert fires(command, line)


@pytest.mark.parametrize(("command", "line"), MISSES)
def test_near_miss(command, line):
    assert not fires(command, line)


def test_powershell_matches_words_in_any_case():
    assert fires("Remove-Item -Recurse", "cd x; remove-item a -RECURSE", "PowerShell")
    assert fires(FORCE, r"& C:\Git\git.exe push --force", "PowerShell")
    assert not fires(FORCE, "git push --force-with-lease", "PowerShell")


def test_a_guard_holds_on_a_line_too_long_or_deep_to_parse():
    assert fires(FORCE, "echo x\n" * 50_000 + FORCE)
    assert not fires(FORCE, "echo x\n" * 50_000 + "git push\nrm --force x")
    assert fires(FORCE, "sudo " * 6000 + FORCE)
    assert fires(FORCE, "$(" * 8000 + FORCE + ")" * 8000)


def test_a_command_that_could_not_be_compared_is_named():
    assert "redirections" in checks.trigger("command").problem(["echo x > .env"])
    assert "no program" in checks.trigger("command").problem(["A=1"])
    assert checks.trigger("command").problem(["grep '>' file"]) == ""


WORDS = st.lists(st.sampled_from(["git", "push", "-f", "a=b", "x/y", "*.py", "sudo"]), min_size=1)


@given(st.lists(WORDS.map(" ".join), min_size=1), st.sampled_from([" && ", "; ", " | ", "\n"]))
@pytest.mark.slow
def test_splitting_a_plain_line_gives_what_parsing_does(commands, separator):
    line = separator.join(f"run {each}" for each in commands)
    split, parsed = syntax.commands_of(line), syntax.simple_commands(line)
    assert [each.words for each in split] == [each.words for each in parsed]


@given(st.text(st.sampled_from([*"\"'`$(){}<>|&;#\\\n -c=é\0", "\ud800"])))
def test_what_follows_a_command_cannot_hide_it(noise):
    assert fires(FORCE, f"{FORCE} &&\nls\n{noise}")


@pytest.mark.parametrize(
    "line", ["cd a && make 2>&1 | tail", "ls 2>/dev/null || exit; b", "a 2>&1\nb", "a 2>&1 c"]
)
def test_a_line_with_an_idle_redirect_reads_as_the_parser_reads_it(line):
    def read(text):
        return [(c.words, c.folder, c.after, c.hidden) for c in syntax.commands_of(text)]

    assert read(line) == read(f"{line} # A comment needs the parser.")


@pytest.mark.parametrize(
    "line",
    ["echo a > b", "gsed -i s/a/b/ c", "git mv a b", "sort -o a b", "find . -delete", r"r\m a"],
)
def test_the_quick_look_for_changes_misses_none(line):
    assert any(touch.verb != files.READ for touch in files.touches(Line(line)))
    assert files.may_change(line)
    assert not files.may_change("go test ./... 2>&1 >/dev/null | grep FAIL")


@pytest.mark.parametrize("line", ["npx -c'rm a'", 'git rebase -x"touch a" main'])
def test_a_script_that_is_joined_to_its_flag_may_change_files(line):
    assert files.touches(Line(line)) and files.may_change(line)
