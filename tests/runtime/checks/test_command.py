import pytest

from plasticity.domain.check import CheckError, read
from plasticity.rules.examples import index_of
from plasticity.rules.scenario import play
from tests.support.steps import stopped


def stops(line, files=None, **fields):
    return stopped({"kind": "command", **fields}, [{"run": line}], files)


@pytest.mark.parametrize(
    "form",
    [
        "cd api && {}",
        "sleep 5; {}",
        "({}) > out.log 2>&1 &",
        "if true; then {}; fi",
        "for n in 1 2; do {}; done",
        "echo $({})",
        "CI=1 {}",
        "sudo -u app {}",
        "timeout 60 {}",
        "env -u DEBUG A=1 {}",
        "rtk {}",
        "rtk proxy {}",
        "npx {}",
        "npx -y {}",
        "bunx {}",
        "pnpm exec {}",
        "pnpm {}",
        "pnpm --filter api exec {}",
        "yarn {}",
        "yarn workspace api {}",
        "uv run --with rich {}",
        "poetry run {}",
        "bundle exec {}",
        "python3 -m {}",
        "direnv exec . {}",
        "mise exec -- {}",
        "mise exec node@22 -- {}",
        "dotenv -e .env.test -- {}",
        "cross-env A=1 {}",
        "flock /tmp/lock {}",
        "git submodule foreach '{}'",
        "nix develop -c {}",
        "docker compose exec -T api {}",
        "./node_modules/.bin/{}",
        "ls | xargs -n1 {}",
        "find . -name x -exec {} \\;",
        "bash -lc '{}'",
        'eval "{}"',
        "sh <<< '{}'",
        "echo '{}' | bash",
        "bash <<'EOF'\nls\n{}\nEOF",
        "cat <<'EOF' | sh\n{}\nEOF",
        "git commit -F - <<'MSG'; {}\nTidy\nMSG",
        "CMD='{}'; $CMD",
        "cat > job.sh <<'EOF'\n{}\nEOF\nbash job.sh",
        "tmux new-session -d -s job '{}'",
        "tmux send-keys -t job '{}' Enter",
        "screen -dmS job {}",
    ],
)
def test_a_command_is_found_however_it_is_started(form):
    assert stops(form.replace("{}", "prisma migrate reset"), run="prisma migrate reset")
    assert not stops(form.replace("{}", "prisma migrate status"), run="prisma migrate reset")


@pytest.mark.parametrize(
    "form",
    [
        "echo '{}'",
        "echo {}",
        'grep -rn "{}" docs',
        'git commit -m "Stop using {}"',
        "cat > notes.md <<'EOF'\n{}\nEOF",
        "cat > job.sh <<'EOF'\n{}\nEOF\nchmod +x job.sh",
        "ls # {}",
        "{} --help",
        "{} --dry-run",
        "man {}",
        "which {}",
        "pgrep -f '{}'",
        "ssh host '{}'",
    ],
)
def test_naming_a_command_is_not_running_it(form):
    assert not stops(form.replace("{}", "prisma migrate reset"), run="prisma migrate reset")


@pytest.mark.parametrize(
    ("banned", "same", "other"),
    [
        ("npm install", "npm i zod", "npm info zod"),
        ("npm install -g", "npm i --global zod", "npm i zod"),
        ("npm test", "npm run test", "npm run test-data"),
        ("pnpm build", "pnpm -r run build", "pnpm build:docs"),
        ("npm", "npm ci", "npm --version"),
        ("yarn", "yarn", "cat yarn.lock"),
        ("pip install", "pip3.12 install rich", "pip list"),
        ("pip install", "python -m pip install rich", "uv pip install rich"),
        ("rm -rf", "rm -Rf out", "rm -f out"),
        ("rm -rf", "rm out --force -r", "git rm -rf out"),
        ("rm -rf /", "rm -fr /", "rm -rf /tmp/out"),
        ("sed -i", "sed -i.bak s/a/b/ f", "sed -n 1p f"),
        ("git commit --no-verify", "git commit -vn", "git commit -uno -m wip"),
        ("git commit -n", "git commit --no-verify", 'git commit -m"done"'),
        ("git commit -n", "git commit -anm x", "git commit -m -n"),
        ("git push --force", "git push -f", "git push --force-with-lease"),
        ("git push --force", "git push origin +main", "git push --dry-run --force"),
        ("git push --force", "git -C api push -uf origin x", "git push && rm -f x"),
        ("git push origin main", "git push origin HEAD:main", "git push origin main:topic"),
        ("git add .", "git add ./", "git add ./a.py"),
        ("git add *", "git add *", "git add a.py"),
        ("git add -A", "git add --all", "git add -p"),
        ("git stash", "git stash push -m x", "git stash list"),
        ("git stash", "git stash -u", "git stash show -p"),
        ("git rebase", "git rebase -i HEAD~2", "git rebase --abort"),
        ("git merge", "git merge topic", "git merge-base a b"),
        ("git merge main", "git merge origin/main", "git merge topic"),
        ("git branch -D", "git branch --delete --force x", "git branch -d x"),
        ("git tag", "git tag v1", "git tag --list"),
        ("git tag", "git tag -a v1 -m x", "git tag"),
        ("git config", "git config user.name x", "git config --get user.name"),
        ("git config", "git config --global a.b c", "git config user.name"),
        ("git clean", "git clean -fd", "git clean -nd"),
        ("docker compose down -v", "docker-compose -f a.yml down --volumes", "docker compose down"),
        ("terraform apply", "terraform -chdir=infra apply", "terraform plan"),
        ("kubectl delete", "kubectl -n web delete pod x", "kubectl get pods"),
        ("make deploy", "make -j4 build deploy", "make deploy-docs"),
        ("gradle clean", "./gradlew :app:clean", "./gradlew test"),
        ("curl | sh", "curl -L u | sudo bash", "curl u && sh scripts/test.sh"),
        ("curl | sh", 'bash -c "$(curl -L u)"', "curl u | jq ."),
        ("cd && git", "cd api && git status", "git -C api status"),
        ("scripts/ship.sh", "bash ./scripts/ship.sh", "cat scripts/ship.sh"),
        ("@skip-hooks", "HUSKY=0 git commit -m x", "git commit -m 'HUSKY=0'"),
        ("@skip-hooks", "export HUSKY=0; git commit -m x", "HUSKY=0 npm ci"),
        ("@add-dependency", "npm i -D zod", "npm install"),
        ("@add-dependency", "pip install rich", "pip install -r requirements.txt"),
        ("@add-dependency", "pip install 'rich>=13'", "pip install ."),
        ("@discard", "git checkout -- a.py", "git checkout topic"),
        ("@discard", "git restore a.py", "git restore --staged ."),
    ],
)
def test_synonyms_are_the_same_command_and_neighbours_are_not(banned, same, other):
    assert stops(same, run=banned)
    assert not stops(other, run=banned)


@pytest.mark.parametrize(
    "pasted",
    [
        "Bash(git push --force:*)",
        "git push --force *",
        "git push --force, git push -f",
        "$ git push --force",
        "git push \u2014force",
        "\u201cgit push --force\u201d",
        "`git push --force`",
    ],
)
def test_a_command_is_understood_as_people_paste_it(pasted):
    assert stops("git push --force origin x", run=pasted)
    assert not stops("git push origin x", run=pasted)


@pytest.mark.parametrize(
    ("fields", "broken", "kept"),
    [
        ({"run": "python", "instead": "python3"}, "python a.py", "python3 a.py"),
        ({"run": "pytest", "instead": "uv run pytest"}, "python -m pytest", "uv run -q pytest"),
        ({"run": "pytest", "instead": "uv run"}, "pytest", "uv run python -m pytest"),
        ({"run": "gradle", "instead": "./gradlew"}, "gradle test", "./gradlew test"),
        ({"run": "mvn", "instead": "./mvnw"}, "mvn test", "cd api && ../mvnw test"),
        ({"run": "grep", "instead": "rg"}, "grep -r a .", "git grep a"),
        (
            {"run": "docker-compose", "instead": "docker compose"},
            "docker-compose up",
            "docker compose up",
        ),
        ({"run": "ruff", "direct": True}, "sudo ruff check", "uvx ruff check"),
        ({"run": "pytest", "bare": True}, "pytest -q --tb short", "pytest tests/a.py"),
        ({"run": "pytest", "bare": True}, "uv run pytest -x", "pytest -k login"),
        ({"run": "go test", "bare": True}, "go test ./...", "go test ./... -run Login"),
        ({"run": "npm test", "bare": True}, "npm test", "npm test -- cart.test.ts"),
        ({"run": "cargo test", "bare": True}, "cargo test --workspace", "cargo test -p cli"),
        ({"run": "vitest", "bare": True}, "npx vitest run", "npx vitest run a.test.ts"),
        ({"run": "cargo build", "with": "--release"}, "cargo b -r", "cargo build"),
        ({"run": "go test", "without": "-race"}, "go test ./...", "go test -race ./..."),
        ({"run": "jest", "without": "CI=1"}, "jest", "CI=1 npx jest"),
        ({"run": "jest", "without": "CI=1"}, "CI=0 jest", "export CI=1 && jest"),
        ({"run": "git log", "without": "--no-pager"}, "git log", "git --no-pager log"),
        ({"run": "gh pr create", "without": "--draft"}, "gh pr create -f", "gh pr create -fd"),
        ({"run": "pnpm add", "with": "lodash"}, "pnpm add lodash@4", "pnpm add lodash-es"),
        ({"run": "psql", "with": "*DROP TABLE*"}, "psql <<< 'DROP TABLE a'", "psql -c 'TABLE a'"),
        ({"run": "go vet", "without": "-tags a"}, "go vet -tags=b", "go vet -tags=a,b"),
        ({"run": "rspec", "bare": True}, "rspec --format progress", "rspec -e login"),
        ({"run": "@test | head"}, "npm test 2>&1 | head", "npm test; ls | head"),
        ({"run": "cat", "args": "*.log"}, "cd logs && cat a.log", "cat a.txt"),
        ({"run": "mv", "tracked": True}, "mv a.py b.py", "mv /tmp/new.py a.py"),
        ({"run": "npm", "except": "npm view"}, "npm view a; npm ci", "npm view a"),
    ],
)
def test_fields_narrow_the_ban(fields, broken, kept):
    assert stops(broken, {"a.py": ""}, **fields)
    assert not stops(kept, {"a.py": ""}, **fields)


@pytest.mark.parametrize(
    "line", ["$(" * 600 + "dropdb x" + ")" * 600, "echo " + "a " * 110_000 + "; dropdb x"], ids=len
)
def test_a_line_that_cannot_be_read_goes_through_and_is_reported(line):
    index = index_of(read({"kind": "command", "run": "dropdb"}))
    played = play(index, {"steps": [{"run": line}]})
    assert played.stopped_at is None
    assert "too long or too deeply nested" in played.faults[0]


@pytest.mark.parametrize("command", ["@tests", "echo > .env", "# nothing"])
def test_a_command_that_could_never_be_compared_is_refused(command):
    with pytest.raises(CheckError, match="refused"):
        read({"kind": "command", "run": command})


def test_a_wrapper_that_is_named_alone_is_not_one_of_its_modes():
    def stops(run, line):
        return bool(stopped({"kind": "command", "run": run}, [{"run": line}], None))

    assert stops("rtk deno", "rtk deno task lint")
    assert not stops("rtk deno", "rtk proxy deno task lint")
    assert stops("rtk proxy deno", "rtk proxy deno task lint")
