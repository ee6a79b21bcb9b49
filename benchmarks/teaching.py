"""`add`, `/learn` and a later `digest`, in a home with 2,000 learnings and 5,000 sessions."""

import compileall
import statistics
from collections.abc import Callable

import plasticity
from benchmarks.harness import Words, made_up_learnings, put_in_force, report, sandbox
from benchmarks.replay import Cost, cost
from tests.support.machine import Machine

LEARNINGS, SESSIONS = 2000, 5000
COMMANDS = ("npm install", "git push --force", "make test", "git stash", "pip install x", "ls src")
# Each becomes a check, which has to be replayed over the history for its card.
ADDED = ("npm install", "git stash", "yarn", "git reset --hard", "sudo")
LEARNED = ("git push --force", "pip install", "git commit --amend", "rm -rf", "git add -A")


def live_in(machine: Machine) -> None:
    words = Words()
    for number in range(SESSIONS):
        session = machine.session(machine.project if number % 10 == 0 else f"/work/{number % 50}")
        session.prompt(words.sentence(12))
        for command in words.random.choices(COMMANDS, k=5):
            session.bash(command, words.sentence(20))
        if number % 25 == 0:
            session.prompt(f"No, never use {words.sentence(4).lower()}")
        session.say(words.sentence(20)).save()
    machine.configure("[archive]\nenabled = false\n")
    put_in_force(machine.install(), made_up_learnings(LEARNINGS, words))
    machine.run("sweep", "--model", "none")
    machine.run("digest")


def add(machine: Machine, text: str) -> None:
    status, screen = machine.owner("add", text)
    if status:
        raise SystemExit(screen)


def learn(machine: Machine, text: str) -> None:
    attended = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ATTENDED": "1"}
    machine.hook("UserPromptExpansion", command_name="learn", command_args=text, env=attended)


def median(work: Callable[[str], object], texts: list[str]) -> str:
    costs = [cost(lambda text=text: work(text)) for text in texts]
    return str(Cost(*map(statistics.median, zip(*costs, strict=True))))


def main() -> None:
    compileall.compile_dir(plasticity.__path__[0], quiet=1)  # As an installer does.
    with sandbox() as machine:
        live_in(machine)
        words = Words(seed=2)
        for name, teach, commands in (("add", add, ADDED), ("/learn", learn, LEARNED)):
            advice = [f"Keep {words.sentence(8).lower()}" for _ in commands]
            bans = [f"Never run `{command}`." for command in commands]
            for kind, texts in (("advice", advice), ("a check", bans)):
                took = median(lambda text, teach=teach: teach(machine, text), texts)
                report(f"{name}, of {kind}", took, "under 1 s")
        if len(machine.store.learnings.all()) != LEARNINGS + 2 * len(ADDED + LEARNED):
            raise SystemExit("not every rule was kept")
        report("A later digest", median(machine.run, ["digest"] * 5), "under 1 s")


if __name__ == "__main__":
    main()
