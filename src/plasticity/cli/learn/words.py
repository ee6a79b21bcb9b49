"""Tells a rule from a verb of `/learn`, which may be mistyped or lack what it needs."""

import difflib
import re
from collections.abc import Callable, Sequence

from plasticity.cli.main import groups
from plasticity.runtime.shell.families import is_program

HELP = """\
/learn RULE            Keep a rule, in your own words. Start with --global or --project to choose
/learn                 See what is proposed
/learn approve ID      Also reject and defer. Give ids, card numbers or `all`
/learn undo            Take back the last decision
/learn why             What has just fired in this session
/learn allow           Let the call that was just stopped through, once
/learn list            The learnings that hold here
/learn show ID         One learning, proposal or card in full
/learn retire ID       Stop delivering a learning
/learn block ID        Make it stop retries too. For a new command: /learn block git push --force
/learn status          What is in force, and what it stopped this week
/learn rules           Which lines of your instruction files get broken
/learn keep            Keep the rule that was just offered
/learn apply           Carry out staged decisions
/learn publish         Open the review page"""
VERBS = ("help", "reject", "defer", *re.findall(r"^/learn ([a-z]+)", HELP, re.M))
_OTHER_NAMES = {
    **dict.fromkeys(("?", "h", "usage"), "help"),
    **dict.fromkeys(("ls", "learnings"), "list"),
}
# Verbs that people guess, with the one that does the job.
_GUESSES = {
    **dict.fromkeys(("remove", "rm", "delete", "forget", "disable", "drop", "unlearn"), "retire"),
    **dict.fromkeys(("pass", "unblock", "override", "bypass", "skip"), "allow"),
    **dict.fromkeys(("accept", "yes"), "approve"),
    **dict.fromkeys(("revert", "cancel"), "undo"),
    "explain": "why",
}
# Words that point at something of ours, and that say nothing by themselves.
_POINTERS = """
all any it that this these those them the my me a last latest previous one once again please now
here rule rules learning learnings check checks card cards proposal proposals call and
both active current of for in project session repo
"""
_PLEASANTRY = re.compile(r"^(?:(?:please|pls|ok|okay)\b[, ]+)+(?=\w)", re.I)
# Talk that is meant for us, where a question often comes without its mark.
_TALK = re.compile(
    r"(?:how (?:do|does|can|many|to)|(?:what|which)(?: \w+)? (?:is|are|do|does|did|can|have)|"
    r"(?:can|could) (?:you|i))\b[^:,]*|"
    r"(?:never ?mind|thank you|no thanks|do it|go (?:on|ahead))\W*",
    re.I,
)
_LIFTING = re.compile(r"(?:stop|quit|don'?t|do not) (?:block|paus|stopp?)(?:e|ing)? (.+)", re.I)
_LOOKS_LIKE_ID = re.compile(r"#?\d+|[\w.]+(?:-[\w.]+)+|--?\w[\w-]*")
_SCOPE = re.compile(r"--(global|project)\s+(.*)", re.S | re.I)


def split(words: str) -> tuple[str, list[str]]:
    """The first word as a verb, whether or not it is one, and the words after it."""
    first, *names = _PLEASANTRY.sub("", words.strip()).replace(",", " ").split() or [""]
    first = first.lower().lstrip("-/").rstrip(".!?:") or first
    return _OTHER_NAMES.get(first, first), names


def only_point(names: Sequence[str]) -> bool:
    """As in `list all rules` and `allow it once`."""
    return all(name.lower().strip(".!?") in _POINTERS.split() for name in names)


def command_in(text: str) -> str:
    """The shell command that `text` is, or nothing if it reads as prose."""
    if quoted := re.fullmatch(r"`([^`]+)`|\"([^\"`]+)\"|'([^'`]+)'", text):
        return quoted[quoted.lastindex or 0].strip()
    first, *rest = text.split() or [""]
    flagged = any(re.match(r"--?\w", word) for word in rest[:3])
    known = is_program(first) and (flagged or len(rest) < 3)
    return text if "`" not in text and len(rest) < 8 and known else ""


def refusal(words: str, is_id: Callable[[str], object]) -> str:
    """Why words that no verb took are no rule either. Nothing, if they are one."""
    verb, names = split(words)
    if rule_in(words)[0] != words.strip():
        return ""
    pointing = all(_LOOKS_LIKE_ID.fullmatch(n) or is_id(n) or only_point([n]) for n in names)
    # Such as `retire old-rule please`, and `retire the pnpm rule`.
    pointing |= any("-" in name and is_id(name) for name in names)
    pointing |= len(names) < 5 and names[-1:] in (["rule"], ["learning"], ["one"])
    if verb in VERBS and (pointing or len(names) < 2):
        return (
            f"/learn {verb} cannot find {' '.join(names)!r}. See the ids with /learn list or /learn"
        )
    close = _GUESSES.get(verb) or "".join(difflib.get_close_matches(verb, VERBS, 1, 0.72))
    if close and (pointing or (close == "block" and command_in(" ".join(names)))):
        return f"there is no verb {verb!r}. Did you mean: /learn {' '.join([close, *names])}"
    if pointing and any(verb in commands for commands in groups().values()):
        return f"that is for a terminal: plasticity {' '.join([verb, *names])}"
    said = _PLEASANTRY.sub("", words.strip())
    if (lifted := _LIFTING.fullmatch(said)) and command_in(lifted[1]):
        return "to end a rule, use /learn retire ID. See the ids with /learn list"
    is_flag = re.match(r"--?\w", said)
    if (
        is_flag
        or _TALK.fullmatch(said)
        or words.rstrip().endswith("?")
        or (not names and verb.isascii())
    ):
        return "that is neither a verb nor a rule. See the verbs with /learn help"
    return ""


def rule_in(words: str) -> tuple[str, str]:
    """The rule without the quotes around it, and the scope that was asked for."""
    scoped = _SCOPE.fullmatch(text := words.strip())
    scope, text = scoped.groups() if scoped else ("", text)
    quoted = re.fullmatch(r'["“]([^"“”]*\S[^"“”]*)["”]', text)
    return quoted[1].strip() if quoted else text, scope.lower()
