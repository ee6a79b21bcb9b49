"""What is known about programs: their other names, what they start, and the files they touch.

A key is a program, or a program with its subcommands. The values are plain strings, so that the
hook pays only for those that it reads.
"""


def each(keys: str, value: str) -> "dict[str, str]":
    return dict.fromkeys(keys.split(", "), value)


# Other programs that take the same arguments. A rule may well prefer one to the other.
VARIANTS = {
    **each("python3, python2, py, pypy, pypy3", "python"),
    **each("docker-compose", "docker compose"),
    **each("gradlew", "gradle"),
    **each("mvnw, mvnd", "mvn"),
    **each("gmake", "make"),
    **each("gsed", "sed"),
    **each("gawk, mawk", "awk"),
    **each("egrep, fgrep, ggrep", "grep"),
    **each("bazelisk", "bazel"),
    **each("tofu", "terraform"),
    **each("nodejs", "node"),
    **each("mamba, micromamba", "conda"),
}
# Other spellings of one command.
ALIASES = {
    **each("pip3, pip2", "pip"),
    **each("py.test", "pytest"),
    **each("yarnpkg", "yarn"),
    **each("fdfind", "fd"),
    **each("batcat", "bat"),
    **each("bundler", "bundle"),
    **each("composer.phar", "composer"),
    **each("apt-get", "apt"),
    **each(".", "source"),
    **each("npm i, npm in, npm add, npm isntall", "npm install"),
    **each("npm un, npm rm, npm r, npm remove, npm unlink", "npm uninstall"),
    **each("npm up, npm upgrade", "npm update"),
    **each("npm clean-install", "npm ci"),
    **each("npm run-script", "npm run"),
    **each("npm test, npm t", "npm run test"),
    **each("npm start", "npm run start"),
    **each("npm x", "npm exec"),
    **each("npm create", "npm init"),
    **each("pnpm i", "pnpm install"),
    **each("pnpm rm, pnpm un, pnpm uninstall", "pnpm remove"),
    **each("pnpm up, pnpm upgrade", "pnpm update"),
    **each("pnpm t", "pnpm run test"),
    **each("yarn up", "yarn upgrade"),
    **each("bun i", "bun install"),
    **each("bun a", "bun add"),
    **each("bun rm", "bun remove"),
    **each("cargo b", "cargo build"),
    **each("cargo c", "cargo check"),
    **each("cargo t", "cargo test"),
    **each("cargo r", "cargo run"),
    **each("cargo rm", "cargo remove"),
    **each("bundle e", "bundle exec"),
    **each("rails s", "rails server"),
    **each("rails c", "rails console"),
    **each("rails g", "rails generate"),
    **each("composer i", "composer install"),
    **each("composer u, composer upgrade", "composer update"),
    **each("mise x", "mise exec"),
    **each("mise r", "mise run"),
    **each("brew rm, brew remove", "brew uninstall"),
    **each("helm delete, helm del, helm un", "helm uninstall"),
    **each("tmux new", "tmux new-session"),
    **each("tmux send", "tmux send-keys"),
    **each("git stage", "git add"),
    **each("git stash save", "git stash push"),
    **each("git remote rm", "git remote remove"),
    **each("gh pr new", "gh pr create"),
    **each("gh pr co", "gh pr checkout"),
    **each("gh issue new", "gh issue create"),
    **each("glab mr new", "glab mr create"),
    **each("docker container rm", "docker rm"),
    **each("docker container run", "docker run"),
    **each("docker container exec", "docker exec"),
    **each("docker container stop", "docker stop"),
    **each("docker container kill", "docker kill"),
    **each("docker image rm", "docker rmi"),
    **each("docker image push", "docker push"),
    **each("docker image build, docker buildx build", "docker build"),
    **each("docker volume remove", "docker volume rm"),
    **each("kubectl delete ns, kubectl delete namespaces", "kubectl delete namespace"),
    **each("kubectl delete po, kubectl delete pods", "kubectl delete pod"),
    **each("kubectl delete deploy, kubectl delete deployments", "kubectl delete deployment"),
    **each("kubectl get secrets", "kubectl get secret"),
}
# `-v` or `version` alone asks these for their version.
SHORT_VERSION = ("npm", "pnpm", "yarn", "bun", "node", "npx", "go", "docker", "ruby", "php")
# What a command means with no operand.
BARE = {"yarn": "install", "bundle": "install", "git stash": "push"}

# With one of these subcommands or flags, a command only looks, or takes its own work back. A number
# is how many operands it may have and still only look, and a flag after `!` makes it act after all.
IDLE_FORMS = {
    "git stash": "list show",
    "git tag": "0 --list --contains --points-at --merged -n --verify",
    "git branch": "0 --list --contains --merged --no-merged --points-at",
    "git config": "1 get list --get --get-all --get-regexp --list !--unset !--unset-all",
    "git remote": "0 show get-url",
    "git worktree": "list",
    "git submodule": "0 status",
    "git restore": "--staged !--worktree",
    **each("git rebase, git merge, git cherry-pick, git revert, git am", "--abort --quit"),
    "git apply": "--check --stat",
    **each("npm version, pnpm version", "0"),
    **each("npm config, pnpm config, yarn config", "get list ls"),
    "gh release": "list view",
    "crontab": "-l",
}
# Flags that choose a part of a suite or of a workspace, and operands that mean all of it.
SELECTING = (
    *("-k", "-m", "-t", "-run", "-bench", "-Dtest", "--last-failed", "--testNamePattern", "--grep"),
    *("--filter", "--tests", "--test", "--package", "--projects", "--project", "--bin", "--lib"),
    *("--doc", "--example", "--changed", "--onlyChanged", "--files", "-R", "-e", "-only-testing"),
    *("--tag", "--group", "--testsuite", "--only-failures"),
)
EVERYTHING = (".", "./", "./...", "...", "//...", "run")

# Commands that start another. The value says where it begins: after that many operands, after
# `--`, as a `script` in the remaining words, or as a script in `each` of them.
WRAPPERS = {
    **each("sudo, doas, env, nice, ionice, stdbuf, time, xargs, caffeinate, exec, command", "0"),
    **each("builtin, nohup, setsid, noglob, busybox, unbuffer, chronic, strace, ltrace", "0"),
    **each("valgrind, xvfb-run, arch, proxychains, cross-env, dotenv, dotenv run, env-cmd", "0"),
    **each("rtk, rtk proxy, rtk err, rtk test, rtk summary, winpty, ccache, sccache", "0"),
    **each("timeout, gtimeout, flock, taskset, chrt, direnv exec, faketime", "1"),
    **each("op run, doppler run, aws-vault exec, infisical run, dotenvx run, chamber exec", "--"),
    **each(
        "eval, watch, parallel, git submodule foreach, cross-env-shell, git bisect run", "script"
    ),
    **each("concurrently, hyperfine, tmux send-keys", "each"),
    **each("tmux new-session, tmux new-window, tmux split-window", "script"),
    **each("screen", "0"),
}
DETACHING = ("tmux", "screen")  # They succeed whatever becomes of what they start.
# Those that also choose the environment, and so make a command no longer direct.
RUNNERS = {
    **each("npx, bunx, pnpx, npm exec, pnpm exec, pnpm dlx, yarn exec, yarn dlx, bun x", "0"),
    **each("uv run, uvx, uv tool run, poetry run, pipenv run, pdm run, hatch run, rye run", "0"),
    **each("pipx run, pixi run, conda run, pyenv exec, coverage run, corepack, volta run", "0"),
    **each("bundle exec, rbenv exec, spring, composer exec, asdf exec, devbox run, fvm", "0"),
    **each("xcrun, cabal exec, stack exec, opam exec, go tool, dotnet tool run, nvm exec", "0"),
    **each("sail, ddev exec, railway run, fnm exec", "0"),
    **each("rustup run, docker exec, docker compose exec, docker compose run, podman exec", "1"),
    **each("mise exec, nix develop, nix shell, devenv shell, lerna exec", "--"),
    **each("docker run, podman run", "1"),
    **each("kubectl exec", "--"),
    **each("ssh", "1 script"),
}
# What these start sees other files. In the first kind, it is still the project's own command.
CONTAINERS = ("docker exec", "docker compose exec", "docker compose run", "podman exec")
ELSEWHERE = ("docker run", "podman run", "kubectl exec", "ssh")
SHELLS = ("bash", "sh", "zsh", "dash", "ksh", "ash", "fish")
# Their first operand is a file to run.
INTERPRETERS = (*SHELLS, "source", "python", "node", "tsx", "ts-node", "ruby", "php", "pwsh")
# Their inline scripts are searched for the files that they open.
SCRIPTING = ("python", "node", "ruby", "php")
# Any other word than these is the name of a script or of an installed program: `run` is implied.
OWN_SUBCOMMANDS = {
    "pnpm": "add approve-builds audit bin config create dedupe deploy dlx doctor env exec fetch "
    "help import init install licenses link list login ls outdated pack patch prune publish "
    "rebuild recursive remove root run self-update setup store unlink update version view why",
    "yarn": "add audit bin cache config constraints create dedupe dlx exec explain global help "
    "info init install link list login node npm outdated pack patch plugin publish rebuild "
    "remove run set unlink upgrade upgrade-interactive version why workspace workspaces",
    "bun": "add audit build create exec help info init install link outdated patch pm publish "
    "remove repl run test unlink update upgrade why x",
}
# The flags after `--` are for what these run, and count as their own.
PASS_FLAGS_ON = ("npm", "pnpm", "yarn", "bun", "cargo", "turbo", "nx", "tox", "nox", "composer")
# Their operands are a list, in which the order says nothing and none is a subcommand.
LISTS = {
    *("make", "gradle", "mvn", "ninja", "rake", "sbt", "turbo run", "git push", "git merge"),
    *("npm install", "npm uninstall", "pnpm add", "pnpm install", "yarn add", "bun add"),
    *("pip install", "uv add", "uv pip install", "poetry add", "cargo add", "go get", "git add"),
    *("brew install", "apt install", "gem install", "composer require", "pkill", "killall"),
}

# What a command does to the files that its operands name: the verb for all of them, or
# `first, middle and last` in turn. `-` is an operand that is no file. `if FLAG` gives what it does
# with that flag.
FILES = {
    **each("cat, tac, nl, head, tail, less, more, bat, strings, xxd, od, hexdump, base64", "read"),
    **each("cut, sort, uniq, paste, column, diff, cmp, comm, zcat, view, rtk read", "read"),
    **each("git blame, git diff, git show, source", "read"),
    **each("grep, rg, ag, ack, git grep, jq", "- read"),
    **each("sed, yq", "- read; if --in-place: - edit"),
    **each("awk", "- read; if --include: - edit"),
    **each("perl", "read; if -i: edit"),
    **each("sd", "- - edit"),
    **each("vi, vim, nvim, nano, ed, ex, emacs, truncate, dos2unix, unix2dos", "edit"),
    **each("tee, sponge", "write; if --append: append"),
    **each("touch", "append"),
    **each("mkdir", "make"),
    **each("rm, unlink, shred, trash, trash-put, rimraf, rmdir", "delete"),
    **each("git rm", "delete; if --cached: -"),
    **each("cp, install, rsync, scp", "copy"),
    **each("ln", "link"),
    **each("mv, git mv", "move"),
    **each("get-content, gc", "read"),
    **each("remove-item, del", "delete"),
    **each("set-content, out-file", "write -"),
    **each("add-content", "append -"),
}
