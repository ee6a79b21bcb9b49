"""The `content` check: whether a change adds a construct or a text to a file."""

from plasticity.runtime.action import BEFORE, CHANGE, COMMAND, CREATE, DELETE
from plasticity.runtime.checks import CODE, GLOB, NUMBER, REGEX, Field, either
from plasticity.runtime.evaluate import (
    CANNOT_TELL,
    KEPT,
    NO_CHANCE,
    is_outside,
    searchable_piece,
    worst,
)
from plasticity.runtime.languages import (
    DATA,
    EMBEDDED,
    LANGUAGES,
    PAGES,
    SOURCE,
    SPELLINGS,
    languages_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from plasticity.runtime.added import Match, Version
    from plasticity.runtime.checks import Check, Needs, Parts, Watches
    from plasticity.runtime.evaluate import Case

FIELDS = {
    "files": Field("The files that it covers. With no `language` either, all source code.", GLOB),
    "except": Field("Files that it leaves alone.", GLOB),
    "language": Field(
        "The languages that it covers, also inside Vue, Svelte and HTML. `source` is all code.",
        choices=" ".join([*LANGUAGES, SOURCE]),
        also="languages",
        other_names=SPELLINGS,
    ),
    "tests": Field("Cover only tests, or skip them.", many=False, choices="only skip"),
    "code": Field(
        "An ast-grep pattern, such as `print($$$)`, or rule that may not be added.", CODE
    ),
    "text": Field(
        "A regex that may not be added. If it has a named group, only that group counts.", REGEX
    ),
    "in": Field(
        "Where a match of `text` starts. By default code, which in Markdown is the prose.",
        choices="code comment string any",
    ),
    "inside": Field("Count a match only inside this ast-grep pattern or rule.", CODE),
    "outside": Field("Count a match only outside this ast-grep pattern or rule.", CODE),
    "unless": Field("Let a match pass if its line matches this regex.", REGEX),
    "above": Field(
        "Let a match pass if the comments directly above it match this regex.", REGEX, many=False
    ),
    "header": Field(
        "A regex that a new file must match in its first 40 lines, and an old one keep.",
        REGEX,
        many=False,
    ),
    "max_lines": Field("The most lines that a match of `code`, or else a file, may have.", NUMBER),
    "instead": Field("What to write instead, which a stop says.", many=False),
}

TEST_FILES = (
    "{test,tests,Test,Tests,__tests__,__mocks__,spec,specs,e2e,testdata,androidTest}/",
    "*{.test,.spec,.cy,_test,_tests,_spec,Test,Tests}.*",
    "*{Tests,.Test}/",
    "{test_*,tests.*,conftest.py}",
)
_HEADER_LINES = 40
_WRITING = (">", "tee ")
_VERSIONS_KEPT = 4
_QUOTES = str.maketrans("", "", "\"'\\")


def watches(check: "Check") -> "Watches":
    return {BEFORE: (CHANGE, COMMAND)}


def compile(check: "Check") -> "Parts":
    from plasticity.runtime import globs
    from plasticity.runtime.literals import needs_of, needs_of_code

    test = {key: check[key] for key in FIELDS if key in check}
    test |= {key: globs.any_of(check[key]) for key in ("files", "except") if key in check}
    if SOURCE in check.get("language", ()):
        test["language"] = [name for name in LANGUAGES if name not in DATA] + check["language"]
    if "tests" in check:
        test["test_files"] = globs.any_of(TEST_FILES)
    # An edit may bring only part of a match, so any of its words is enough to read the file.
    needs = [*map(needs_of, check.get("text", ())), *map(needs_of_code, check.get("code", ()))]
    if needs and all(needs) and "header" not in check and "max_lines" not in check:
        test["needs"] = needs
        words = tuple({word: None for each in needs for word in _telling(each)})
        yield BEFORE, "added", [words], test
        # So is taking away what excused a match.
        for excuse in filter(None, map(needs_of, check.get("unless", ()))):
            yield BEFORE, "removed", excuse, test
        # The prefilter sees a command line without its quotes, backslashes and operators.
        pieces = tuple(searchable_piece(word.translate(_QUOTES)) for word in words)
        yield BEFORE, "command", [pieces, _WRITING] if all(pieces) else [_WRITING], test
    else:
        yield BEFORE, "changed", globs.needs(check.get("files", ())), test
        yield BEFORE, "command", [("<<", "echo ", "printf "), _WRITING], test


def judge(test: "Check", case: "Case") -> str:
    action = case.action
    if action.kind == COMMAND:
        return _verdict_on_line(test, case)
    if action.effect == DELETE or action.undoes:
        return NO_CHANCE
    path = case.absolute(action.path)
    if not _in_place(test, case, path):
        return NO_CHANCE
    before, after = case.cache.get("texts") or case.cache.setdefault("texts", texts_of(case))
    return _verdict(test, case, path, before, after)


def _verdict_on_line(test: "Check", case: "Case") -> str:
    """On what a command line spells out that it writes. The rest is seen after it has run."""
    from plasticity.runtime.shell.files import READ, touches
    from plasticity.runtime.shell.line import line_of

    texts: dict[str, str | None] = {}
    for touch in touches(line_of(case)):
        if touch.verb != READ:
            path = case.absolute(touch.path, case.action.cwd)
            start: str | None = ""
            if touch.appends:
                start = texts[path] if path in texts else _stored(case, path) or ""
            texts[path] = None if start is None or touch.text is None else start + touch.text
    verdicts = [
        _verdict(test, case, path, _stored(case, path), text)
        for path, text in texts.items()
        if text is not None and _in_place(test, case, path)
    ]
    return worst(verdicts)


def _stored(case: "Case", path: str) -> "str | None":
    return "" if case.facts.exists(path) is False else case.facts.text(path)


def texts_of(case: "Case") -> "tuple[str | None, str | None]":
    """The whole file before and after the action, where that is known."""
    action, path = case.action, case.absolute(case.action.path)
    before, after = action.before, action.after
    if before is None and not action.by:
        before = "" if action.effect == CREATE else _stored(case, path)
    if after is None and before is not None:
        after = _clean(before)
        for old, new in [(_clean(old), _clean(new)) for old, new in action.fragments]:
            if old not in after:
                return None, None
            after = after.replace(old, new) if old else after + new
    return before, after


def _in_place(test: "Check", case: "Case", path: str) -> bool:
    if "files" in test and not case.matches(test["files"], path):
        return False
    if "files" not in test and is_outside(case.relative(path)):
        return False  # A scratch file outside the project is not its code.
    return not case.matches(test.get("except", ""), path)


def _verdict(
    test: "Check", case: "Case", path: str, before: "str | None", after: "str | None"
) -> str:
    languages = languages_of(path, after or "")
    if not _covers(test, languages):
        return NO_CHANCE
    if "tests" in test:
        test = {**test, "is_test": case.matches(test["test_files"], path)}
        if test["is_test"] != (test["tests"] == "only") and (
            test["is_test"] or "rust" not in languages
        ):
            return NO_CHANCE
    from plasticity.runtime.facts import FILE_LIMIT

    name = case.relative(path)
    unread = before is None and case.facts.exists(path) and case.facts.text(path) is None
    if (unread and not case.facts.is_past) or len(after or "") > FILE_LIMIT:
        return case.unable(f"it reads no file over {FILE_LIMIT // 10**6} MB")
    if after is None:
        return _verdict_on_fragments(test, case, path)
    after = _clean(after)
    if fault := _whole_file_fault(test, _clean(before or ""), after):
        return CANNOT_TELL if before is None else case.broken(f"{name}:{fault}", _instead(test))
    if "text" not in test and "code" not in test:
        return NO_CHANCE if before and "max_lines" not in test else KEPT
    if not _may_hold(test, after):
        return KEPT
    if not _is_readable(test, languages):
        return case.unable(f"it has no grammar for files like `{name.rpartition('/')[2][-40:]}`")
    found = _added(test, case, path, _clean(before or ""), after)
    if not found or before is None:  # What was overwritten may have held them all.
        return CANNOT_TELL if found else KEPT
    more = f" (and {len(found) - 1} more)" if found[1:] else ""
    return case.broken(f"{name}:{found[0].number}: {_shown(found[0])}{more}", _instead(test))


def _verdict_on_fragments(test: "Check", case: "Case", path: str) -> str:
    """With only the pieces that an edit replaces, which may start anywhere, even in a comment."""
    if "text" not in test and "code" not in test:
        return CANNOT_TELL if "max_lines" in test else NO_CHANCE
    old, new = (
        "\n".join([_clean(pair[side]) for pair in case.action.fragments]) for side in (0, 1)
    )
    if not _may_hold(test, new):
        return KEPT
    languages = languages_of(path)
    if not _is_readable(test, languages) or set(languages) & set(PAGES):
        return CANNOT_TELL
    if not (found := _added(test, case, path, old, new)):
        return KEPT
    source = _version(case, path, new).source
    if (
        test.keys() & {"above", "inside", "outside"}
        or ("tests" in test and "rust" in languages and not test["is_test"])
        or ("any" not in test.get("in", ()) and not (source and source.is_whole()))
    ):
        return CANNOT_TELL
    # The first and the last line may be cut, and what excuses a match may be in the rest.
    cut = "unless" in test or any("^" in text or "$" in text for text in test.get("text", ()))
    for match in found:
        if "\n" in new and (not cut or (match.line_start and "\n" in new[match.end :])):
            return case.broken(f"{case.relative(path)}: {_shown(match)}", _instead(test))
    return CANNOT_TELL


def _covers(test: "Check", languages: "Sequence[str]") -> bool:
    if "language" not in test:
        return "files" in test or any(name not in DATA for name in languages)
    held = [*languages, *(EMBEDDED if set(languages) & set(PAGES) else ())]
    return any(name in test["language"] for name in held)


def _is_readable(test: "Check", languages: "Sequence[str]") -> bool:
    if "text" in test:
        return bool(languages) or "any" in test.get("in", ())
    return any(LANGUAGES[name].grammar for name in languages)


def _may_hold(test: "Check", text: str) -> bool:
    folded = text.casefold()
    return "needs" not in test or any(
        all(any(word in folded for word in words) for words in needs) for needs in test["needs"]
    )


def _whole_file_fault(test: "Check", before: str, after: str) -> str:
    """The line and what is wrong there, if a file lacks or loses its header, or grows too long."""
    due = "header" in test and after.strip() and (not before or _starts(test["header"], before))
    if due and not _starts(test["header"], after):
        return "1: the file lacks its header"
    limit = 0 if "code" in test or "text" in test else test.get("max_lines", 0)
    if limit and len(before.splitlines()) <= limit < len(after.splitlines()):
        return f"{limit + 1}: the file grows past {limit} lines"
    return ""


def _starts(header: str, text: str) -> bool:
    from plasticity.runtime.regex import spans

    lines = text.split("\n", _HEADER_LINES)[:_HEADER_LINES]
    starts = [lines, lines[1:]] if text.startswith("#!") else [lines]
    return any(spans(header, "\n".join(start)) for start in starts)


def _added(test: "Check", case: "Case", path: str, before: str, after: str) -> "list[Match]":
    from plasticity.runtime.added import added

    old, new = _version(case, path, before), _version(case, path, after)
    return added(test, old, new, _may_hold(test, before))


def _version(case: "Case", path: str, text: str) -> "Version":
    """Checks share a parse, and in a replay one edit's new text is often the next one's old."""
    from plasticity.runtime.added import Version

    versions = case.facts.versions
    if (path, text) not in versions:
        if len(versions) >= _VERSIONS_KEPT:
            del versions[next(iter(versions))]
        versions[path, text] = Version(path, text)
    return versions[path, text]


def _clean(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _shown(match: "Match") -> str:
    return "".join(filter(str.isprintable, match.line.strip()[:120]))


def _instead(test: "Check") -> str:
    return f"Write `{test['instead']}` instead." if "instead" in test else ""


def _telling(needs: "Needs") -> "list[str]":
    """The words of each need that has no very short one, else of the best."""
    return [word for words in needs if min(map(len, words)) > 2 for word in words] or [*needs[0]]


def problem(check: "Check") -> str:
    from plasticity.runtime import syntax

    if not check.keys() & {"code", "text", "header", "max_lines"}:
        return "a `content` check needs `code`, `text`, `header` or `max_lines`"
    for rule in [rule for key in ("code", "inside", "outside") for rule in check.get(key, ())]:
        if reason := syntax.problem(rule, _languages(check) or list(LANGUAGES)):
            return f"ast-grep refuses `{str(rule)[:60]}`: {reason}"
    return ""


def describe(check: "Check") -> str:
    faults = []
    if "code" in check or "text" in check:
        named = [_pattern_shown(rule) for rule in check.get("code", ())] + check.get("text", [])
        sample = next(iter(check.get("broken", ())), None)
        if isinstance(sample, dict):
            sample = sample["steps"][-1].get("content") or sample["steps"][-1].get("new")
        line = " ".join(sample.split()) if sample else ""
        what = f"the like of `{line}`" if 0 < len(line) <= 90 else f"a match of {either(named)}"
        longer = f" over more than {check['max_lines']} lines" if "max_lines" in check else ""
        faults.append(f"an edit adds {what}{longer}")
    elif "max_lines" in check:
        faults.append(f"a file grows past {check['max_lines']} lines")
    if "header" in check:
        faults.append(f"a new file does not start with a match of `{check['header']}`")
    titles = " or ".join(
        [LANGUAGES[name].title for name in check.get("language", ()) if name != SOURCE]
    )
    place = f"{titles or 'source'} {'tests' if check.get('tests') == 'only' else 'files'}"
    if "files" in check:
        place = f"{place} in {either(check['files'])}" if titles else either(check["files"])
    return f"when {' or '.join(faults)}, in {place}"


def passes(check: "Check") -> str:
    found = ["what was already there, also when it is edited or moved"]
    zones = check.get("in", ["code"])
    others = [f"a {zone}" for zone in ("comment", "string") if zone not in zones]
    if others and "any" not in zones and check.keys() & {"code", "text"}:
        found.append(f"a mention in {' or '.join(others)}")
    if check.get("tests") == "skip":
        found.append("tests")
    if "except" in check:
        found.append(either(check["except"]))
    if "inside" in check or "outside" in check:
        found.append("the same in another part of the code")
    if "unless" in check:
        found.append(f"a line that matches {either(check['unless'])}")
    if "above" in check:
        found.append(f"one under a comment that matches `{check['above']}`")
    return "; ".join(found)


def misses(check: "Check") -> str:
    return "the same thing under another name, or a file over 1 MB"


def example(check: "Check", text: str) -> "dict[str, Any]":
    path = example_path(check)
    if path.endswith(".ts") and ("</" in text or "/>" in text):
        path += "x"
    return {"steps": [{"write": path, "content": text}]}


def example_path(check: "Check") -> str:
    """A file that the check covers."""
    import re

    ending = LANGUAGES[(_languages(check) or ["python"])[0]].endings[0]
    name = f"example{ending}" if ending.startswith(".") else ending.capitalize()
    folder = "tests/" if check.get("tests") == "only" else ""
    glob = re.sub(r"\{([^,}]*)[^}]*\}", r"\1", check.get("files", [""])[0]).lstrip("/")
    *folders, last = glob.removeprefix("./").replace("**/", "").split("/")
    if last.strip("*") and not languages_of(last) and "." not in last[1:] and "*" not in last:
        folders, last = [*folders, last], ""
    if last.strip("*"):
        name = (last[:-1] + ending[1:] if last.endswith(".*") else last).replace("*", "example")
        name += ending if last.endswith("*") and not last.endswith(".*") else ""
    above = "".join([f"{part.replace('*', 'example')}/" for part in folders])
    return folder + above + name if not folders else above + folder + name


def _languages(check: "Check") -> "list[str]":
    """Those that it names, else those of its files."""
    globs = [glob.replace("{", "").partition(",")[0] for glob in check.get("files", ())]
    named = [name for name in check.get("language", ()) if name != SOURCE]
    return named or [name for glob in globs for name in languages_of(glob)]


def _pattern_shown(rule: "Any") -> str:
    return rule if isinstance(rule, str) else str(rule.get("pattern") or rule.get("kind") or rule)
