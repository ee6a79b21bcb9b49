"""Rules that name the one right way, and so ban the others."""

from collections.abc import Iterator

from plasticity.rules.compilation import Draft
from plasticity.rules.grammar.bans import without_flags
from plasticity.rules.grammar.mentions import COMMAND, FLAG, PATH, WORD
from plasticity.rules.grammar.reading import Reading, Rest, Sentence, listed
from plasticity.rules.grammar.vocabulary import has, is_a, phrase
from plasticity.runtime.shell.families import rivals

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "uv", "poetry", "pdm")


def required_flags(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    """ "Always pass this flag" bans the command without it."""
    for clause in sentence.clauses:
        rest = Rest(clause.text.rpartition(": ")[2])
        if clause.sense == "ban" or not has(
            "%must|only|needs?|requires?|every|each|^%use", rest.text
        ):
            continue
        commands = reading.mentions.values(rest.text, "CWA")
        flags = reading.mentions.values(rest.text, FLAG)
        if (
            not flags
            and len(commands) == 1
            and " -" in commands[0]
            and has("^always use", rest.text)
        ):
            flags = [word for word in commands[0].split() if word.startswith("-")]
        if (
            not flags
            or not commands
            or has("%before|after|%finishing|%permission", clause.lead + clause.text)
        ):
            continue
        either = has("F# or F#", rest.text)
        rest.take(r"(name|specify|set|select|pick)~ (its|the|an?|your) \w+(?= (with|via|using) F#)")
        rest.take("calls?|given")
        rest.take(
            "[CWAF]#|%must|%run|%use|%allowed|only|valid|needs?|requires?|add~|include~|carry~|when|whenever|time|invocations?"
        )
        reading.require_plain(f"{clause.lead} {rest.text}")
        if left := rest.unexplained():
            raise reading.unclear(left)
        run = list(dict.fromkeys(map(without_flags, commands)))
        for needed in [flags] if either else [[flag] for flag in flags]:
            yield {"kind": "command", "run": run, "without": needed}


def sole_tools(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    """ "Use pnpm" bans its rivals, and "run pytest through uv" bans it bare."""
    mentions, clause = reading.mentions, sentence.clauses[0]
    if clause.sense != "other" or not has(
        "%must|only|^(%agent )?%use|^%run|exclusively|package manager|through", clause.text
    ):
        return
    rest = Rest(clause.text)
    if wrapped := phrase(
        rf"({listed('CW')})( \w+){{0,4}} (through|via|with|under|behind) (?P<by>[CW]#)"
    ).search(rest.text):
        runner = mentions.values(wrapped["by"], "CW")[0]
        rest.take("[CW]#|%must|%run|%use|only|prefix~")
        if has("exec|run", runner) and not rest.unexplained():
            for command in mentions.values(wrapped[1], "CW"):
                instead = runner if command in runner else f"{runner} {command}"
                yield {"kind": "command", "run": [command], "direct": True, "instead": instead}
        return
    tools = mentions.values(rest.text, COMMAND + WORD)
    rest.take("%purpose|[CW]#|%must|%use|only|exclusively|package manager|uses|this|project")
    banned = any(
        c.sense == "ban" and has("C#", c.text) for s in reading.sentences for c in s.clauses
    )
    if len(tools) == 1 and tools[0] in _PACKAGE_MANAGERS and not rest.unexplained() and not banned:
        others = [
            f"{name} install" if name in ("pip", "conda") else name for name in rivals(tools[0])
        ]
        yield {"kind": "command", "run": others, "instead": tools[0]}


def sole_files(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    """ "Under this folder, edit only that file" bans the rest of the folder."""
    mentions, text = reading.mentions, sentence.clauses[0].text
    found = phrase(
        rf"(only %edit|%edit only) (the )?{listed('P')}|%edit (the )?{listed('P')} only|"
        rf"only {listed('P')} (may|can|should|is) (be |to be )?%edit"
    ).search(text)
    if not found or has("%permission", text):
        return
    rest = Rest(text.replace(found[0], " "))
    allowed = mentions.values(found[0], PATH)
    folders = mentions.values(rest.take("(in|under|inside|within|for) P#"), PATH)
    reading.require_plain(rest.text)
    if not folders and has("other|others|rest", reading.words) and "/" in allowed[0].rstrip("/*"):
        folders = [allowed[0].rstrip("/*").replace("/**", "").rpartition("/")[0] + "/"]
    if not folders and all(is_a(r".*/\**", glob) for glob in allowed):
        folders = ["**"]
    if folders:
        yield {"kind": "path", "edit": folders, "except": allowed}
