"""How texts are worded: commit messages, pull requests, the names of branches, and replies."""

import re
from collections.abc import Iterator

from plasticity.rules.compilation import Draft
from plasticity.rules.grammar.reading import Clause, Reading, Rest, Sentence, clauses_of
from plasticity.rules.grammar.vocabulary import Mark, any_of, has, phrase, vocabulary

_LITERAL = "QWPCB"
_TYPES = [
    "feat",
    "fix",
    "docs",
    "style",
    "refactor",
    "perf",
    "test",
    "build",
    "ci",
    "chore",
    "revert",
]
_NOT_IMPERATIVE = (
    r"(?i)^(?:\w+(?:\([^)]*\))?!?: )?(?:(?:add|fix|updat|remov|chang|implement|refactor|"
    r"creat|improv|"
    r"renam|mov|bump|delet|rais|increas|introduc|replac|correct|adjust|handl)(?:ed|es|s|ing))\b"
)
_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_SLOT = re.compile(
    r"<[^<>]+>|\{[^{}]+\}|\b[A-Z]{2,}-(?:\d+|[XN#]+\b|<[^<>]+>)|#(?:\d+|[NX]+)|\*|\.\.\."
)
_SLOT_WORDS = (
    r"\b(?:(?:short|brief|your|kebab)[- _])?(?:description|summary|subject|message|slug|"
    r"topic|name|desc|area|component|scope|module|package|subsystem|type|xxx)\b"
)


def _said(reading: Reading, text: str) -> list[str]:
    return [found.said for found in reading.mentions.of(text, _LITERAL)]


def _marks(clause: Clause, of: str) -> list[Mark]:
    marks = vocabulary().marks.values()
    return [mark for mark in marks if mark.of in (of, "") and has(any_of(mark.said), clause.text)]


def _worded(reading: Reading, sentence: Sentence) -> list[Clause]:
    """Its clauses, in which a catalogued mark such as `Signed-off-by` is words again."""

    def word(token: re.Match[str]) -> str:
        said = reading.mentions.spelled(token[0]).lower()
        return said if has("co-authored-by|signed-off-by|generated with", said) else token[0]

    text = phrase("[QW]#").sub(word, sentence.words)
    text = phrase(r"(leave|keep)~(?=.* (out|off|free of))|omit~|strip~|drop~|free of").sub(
        "never", text
    )
    return clauses_of(phrase(",? (with no|without(?= (an?|any) ))").sub(", no", text))


def template(shape: str) -> tuple[str, str]:
    """The regex for a shape such as `[ABC-123] <summary>`, and a text that fits it."""
    regex, sample = "", ""
    for part in re.split(f"({_SLOT.pattern}|{_SLOT_WORDS})", shape):
        if re.fullmatch(r"[A-Z]{2,}-.+", part):
            key = part.partition("-")[0]
            generic = key in ("ABC", "JIRA", "PROJ", "TICKET", "XXX", "ISSUE", "KEY", "PROJECT")
            regex, sample = (
                regex + (r"[A-Z][A-Z0-9]+" if generic else key) + r"-\d+",
                f"{sample}{key}-12",
            )
        elif re.fullmatch(r"#\w+|[<{].*(?:number|num|no|#)[>}]", part):
            mark = "#" * part.startswith("#")
            regex, sample = rf"{regex}{mark}\d+", f"{sample}{mark}12"
        elif re.fullmatch(f"{_SLOT.pattern}|{_SLOT_WORDS}", part):
            regex, sample = regex + ".+", sample + "parser"
        else:
            regex, sample = regex + re.escape(part).replace("\\ ", " "), sample + part
    return regex, sample


def messages(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    """Commit messages, and the titles and bodies of pull requests."""
    whole = " ".join(each.words for each in reading.sentences)
    of = [
        name
        for name, topic in (("commit", "%message"), ("pr", "%pull_request"))
        if has(topic, whole)
    ]
    if has("%pull_request (titles?|descriptions?|bod(y|ies))", whole) and not has(
        "commit (messages?|subjects?)|commits? (and|or)|(and|or) commits", whole
    ):
        of = ["pr"]
    elif "commit" in of and not has(
        (
            r"%pull_request (titles?|descriptions?|bod(y|ies)|text)|(and|or) %pull_request|"
            r"%pull_request (and|or)"
        ),
        whole,
    ):
        of = ["commit"]
    if not of and has("co-authored-by", reading.mentions.spelled(whole).lower()):
        of = ["commit"]
    for clause in _worded(reading, sentence) if of else ():
        if clause.sense == "allow" and not has("optional", clause.text):
            continue
        for draft in (*_subject(reading, clause, whole), *_body(reading, clause)):
            rest = Rest(f"{clause.lead} {clause.text}")
            rest.take(r"(when|whenever|if) (you )?(commit|write|make|create|open)~")
            rest.take(r"optional(ly)?|where \w+ is|breaking")
            reading.require_plain(rest.text)
            for each in of:
                yield {"kind": "commit", "of": each, **draft}


def _subject(reading: Reading, clause: Clause, whole: str) -> Iterator[Draft]:
    text, banned = clause.text, clause.sense == "ban"
    spelled = reading.mentions.spelled(reading.words)
    shapes = [
        said
        for said in _said(reading, text)
        if template(said)[1] != said or said.endswith((":", "]"))
    ]
    conventional = has(
        "conventional[- ]commits?|conventional (format|style|prefix(es)?)|semantic commit", text
    )
    types = [
        word
        for word in dict.fromkeys(re.findall(r"\b[a-z]+\b", spelled))
        if word in (*_TYPES, "deps", "release", "wip")
    ]
    typed = (
        any(re.match(r"<?type>?[(\[:]", shape) for shape in shapes)
        or len(set(_TYPES) & {s.rstrip(": ") for s in _said(reading, text)}) > 2
    )
    if (conventional or typed) and banned:
        yield {
            "subject_lacks": [rf"^(?:{'|'.join(_TYPES)})(?:\([^)]*\))?!?:"],
            "sample": ("fix: a typo", "Fix a typo"),
        }
    elif conventional or typed:
        closed = len(types) > 2 and not has("such as|like|etc|and so on|examples?|common", whole)
        names = types if closed else [*_TYPES, *(set(types) - set(_TYPES))]
        needs_scope = has(
            (
                r"scope (is )?(required|mandatory)|(required|mandatory) scope|"
                r"(with|include|needs?|have) a scope"
            ),
            whole,
        )
        scope = r"\([^)]+\)" if needs_scope else r"(?:\([^)]+\))?"
        yield {
            "subject": rf"^(?:{'|'.join(names)}){scope}!?: \S",
            "sample": ("Tidy up", f"{names[0]}(app): tidy up"),
        }
    elif (
        not banned
        and shapes
        and has(
            r"(start|begin|prefix)~|format|form|pattern|follow~|looks? like|shape|%subject_line",
            text,
        )
    ):
        fits = [
            template(shape) for shape in shapes if not has(r"^(closes|fixes|refs)", shape.lower())
        ]
        if fits and not has("end~|footer|body|trailer", text):
            first = fits[:1] if has("such as", text) else fits
            yield {
                "subject": f"^(?:{'|'.join(regex for regex, _ in first)})",
                "sample": ("x", f"{fits[0][1]} tidy up"),
            }
    limit = phrase(r"(?P<n>\d{2,3})[- ]?(char(acter)?s?|col(umn)?s?)").search(text)
    if (
        limit
        and not has("at least|minimum|wrap~", text)
        and (has("%subject_line", whole) or not has("body", whole))
    ) and (has("%subject_line", text) or not has("body", text)):
        yield {
            "max_subject": int(limit["n"]),
            "sample": ("x" * (int(limit["n"]) + 1), "Tidy up"),
        }
    if banned and has(
        (
            r"(trailing|final|ending) (period|full stop|dot|punctuation)|end~ .*(period|full stop|"
            r"dot)|(period|full stop) at the end|no (period|full stop)"
        ),
        text,
    ):
        yield {"subject_lacks": [r"\.$"], "sample": ("Tidy up.", "Tidy up")}
    if has("imperative", text) and not banned:
        yield {"subject_lacks": [_NOT_IMPERATIVE], "sample": ("Added a test", "Add a test")}
    lower, upper = (
        has("lower-? ?case", text),
        has(r"capitali[sz]e~|capital letter|upper-? ?case letter", text),
    )
    if (lower or upper) and not has("scopes?|types?", text):
        prefix = r"^(?:\w+(?:\([^)]*\))?!?: )?"
        if lower != banned:
            yield {"subject_lacks": [rf"{prefix}[A-Z][a-z]+\b"], "sample": ("Tidy up", "tidy up")}
        else:
            yield {"subject_lacks": [rf"{prefix}[a-z]+(?: |$)"], "sample": ("tidy up", "Tidy up")}
    if has("no body", text) or (
        has(r"(single|one)[- ]line|one-liners?", text)
        and not banned
        and not has("body|%subject_line", whole)
    ):
        yield {"lacks": [r"\n\s*\S"], "sample": ("Tidy up\n\nMore.", "Tidy up")}


def _body(reading: Reading, clause: Clause) -> Iterator[Draft]:
    text, banned = clause.text, clause.sense == "ban"
    marks = _marks(clause, "commit")
    wanted = has(
        r"%must|every|each|needs?|requires?|include~|add~|end~|sign~|credit~|carry~|reference~|(start|begin|prefix)~",
        text,
    )
    for mark in marks:
        worded = f"Tidy up\n\n{mark.sample}"
        if banned:
            yield {"lacks": [mark.regex], "sample": (worded, "Tidy up")}
        elif wanted and not mark.only and has(r"(start|begin|prefix)~", text):
            yield {
                "subject": rf"^\W?(?:{mark.regex})",
                "sample": ("Tidy up", f"{mark.sample} Tidy up"),
            }
        elif wanted and not mark.only:
            yield {"has": [mark.regex], "sample": ("Tidy up", worded)}
    quoted = reading.mentions.of(text, "QW")
    in_text = has(
        r"messages?|%subject_line|descriptions?|bod(y|ies)|trailers?|footers?|words?|sections?",
        f"{clause.lead} {text}",
    )
    if (
        marks
        or not quoted
        or not in_text
        or has("^(not|instead|rather)|%before|conventional", text)
    ):
        return
    if banned and has("such as|just|only", text):
        bare = "|".join(re.escape(found.said) for found in quoted)
        yield {
            "subject_lacks": [rf"(?i)^(?:{bare})\W*$"],
            "sample": (quoted[0].said, "Tidy the parser"),
        }
        return
    for found in quoted:
        regex, sample = template(found.said)
        if banned:
            yield {
                "lacks": [f"(?i){_whole_word(regex, found.said)}"],
                "sample": (f"Tidy up {sample}", "Tidy up"),
            }
        elif (
            wanted
            and has(r"trailers?|footers?|sections?|end~ with|contain~|include~", text)
            and not has("or|such as|start~|begin~", text)
        ):
            yield {"has": [regex], "sample": ("Tidy up", f"Tidy up\n\n{sample}")}


def _whole_word(regex: str, said: str) -> str:
    return ("\\b" if said[0].isalnum() else "") + regex + ("\\b" if said[-1].isalnum() else "")


def branch_names(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    """All that the rule says of the name makes one check, from its first sentence."""
    whole = ". ".join(each.words for each in reading.sentences)
    naming = (
        r"name~|naming|prefix~|(start|begin)~ with|format|pattern|called|convention|form|"
        r"looks? like|use~"
    )
    if (
        sentence is not reading.sentences[0]
        or not has("branch(es)?", whole)
        or not has(naming, whole)
    ):
        return
    clauses = [clause for each in reading.sentences for clause in clauses_of(each.words)]
    asked = " ".join(clause.text for clause in clauses if clause.sense != "ban")
    rules, _, samples = (
        asked.partition("such as") if has("[PQW]#.*such as", asked) else (asked, "", "")
    )
    shapes = [
        said
        for said in _said(reading, rules)
        if " " not in said and (said.endswith(("/", "-")) or template(said)[1] != said)
    ]
    words = phrase(rf"(?P<n>\d|{'|'.join(_NUMBERS)}) words").search(whole)
    kebab = has(r"kebab[- ]case|hyphen\w*|dash(es)?", asked)
    no_slash = any(clause.sense == "ban" and has("slash(es)?", clause.text) for clause in clauses)
    if shapes:
        fits = [template(shape) for shape in shapes]
        name, sample = f"^(?:{'|'.join(regex for regex, _ in fits)})", f"{fits[0][1]}x"
        kinds = [said for said in _said(reading, rules + samples) if said.isalpha()]
        if len(shapes) == 1 and name.startswith("^(?:.+/") and len(kinds) > 1:
            name, sample = (
                name.replace(".+", f"(?:{'|'.join(kinds)})", 1),
                sample.replace("parser", kinds[0], 1),
            )
    elif kebab or no_slash:
        most = _NUMBERS.get(words["n"]) or int(words["n"]) if words else 0
        part, joint = ("[a-z0-9.]+", "-" if no_slash else "[-/]") if kebab else ("[^/-]+", "-")
        name, sample = f"^{part}(?:{joint}{part}){f'{{0,{most - 1}}}' if most else '*'}$", "tidy-up"
    else:
        return
    rest = Rest(whole)
    rest.take(r"(when|whenever|if) (you )?(create|make|name|start)~|where \w+ is")
    reading.require_plain(rest.text)
    yield {"kind": "branch", "name": name, "sample": ("_Tidy/Up" if not shapes else "_", sample)}


def replies(reading: Reading, sentence: Sentence) -> Iterator[Draft]:
    whole = " ".join(each.words for each in reading.sentences)
    if has(
        (
            "%message|%pull_request|comments?|docs|documentation|strings?|ui|logs?|"
            "errors? messages?|api|http|json|endpoints?"
        ),
        whole,
    ) and not has("your (replies|messages|responses)|to me|tell me", whole):
        return
    for clause in _worded(reading, sentence):
        speaks = has("%reply", whole) or has("say~|(start|begin|open)~ with", clause.text)
        for draft in _reply(reading, clause, speaks):
            rest = Rest(f"{clause.lead} {clause.text}")
            rest.take(r"(when|whenever) (you )?(%reply|finish~|are done)(?! about)")
            reading.require_plain(rest.text)
            yield {"kind": "reply", **draft}


def _reply(reading: Reading, clause: Clause, speaks: bool) -> Iterator[Draft]:
    text, banned = clause.text, clause.sense == "ban"
    for mark in _marks(clause, "reply") if banned else ():
        if speaks or mark.alone:
            yield {"lacks": [mark.regex], "sample": (mark.sample, "It is done.")}
    said = [found.said.strip(" .!,…") or found.said for found in reading.mentions.of(text, "QW")]
    if not speaks or clause.sense == "allow":
        return
    starts, ends = (
        has("(start|begin|open|lead|prefix)~|openers?", text),
        has("(end|close|finish)~|sign~ off", text),
    )
    if spelling := phrase(r"^(not|never) (?P<wrong>[a-z-]+)$").search(text):
        # The tagged text has lost the capitals that tell two spellings apart.
        written = re.findall(rf"\b{spelling['wrong']}\b", reading.original, re.I)
        if len(set(written)) == 2:
            yield {"lacks": [rf"\b{written[-1]}\b"], "sample": (written[-1], written[0])}
    elif banned and said:
        regexes = [
            _whole_word(re.escape(phrase_).replace("'", "['’]").replace("\\ ", " "), phrase_)
            for phrase_ in said
        ]
        others = [found.said for found in reading.mentions.of(clause.lead, "QW")]
        same_letters = {word.lower() for word in others} & {word.lower() for word in said}
        lacks = [rf"^\W*{regex}" if starts else regex for regex in regexes]
        yield {
            "lacks": lacks,
            "ignore_case": not same_letters,
            "sample": (f"{said[0]}.", "It works."),
        }
    elif not banned and (
        named := re.search(
            r"\b(?i:call me|address me as|refer to me as) \W?([A-Z][\w.]*(?: [A-Z]\w+)?)",
            reading.original,
        )
    ):
        if has("(call|address|refer to) me", text) and has("every|each|always|all", text):
            name = named[1].rstrip(".")
            yield {
                "has": [rf"\b{re.escape(name)}\b"],
                "ignore_case": True,
                "sample": ("Done.", f"Done, {name}."),
            }
    elif (
        not banned
        and len(said) == 1
        and has("every|each|always|all|must", text)
        and (starts or ends or has("include~|contain~", text))
    ):
        regex, sample = template(said[0])
        yield {"has": [rf"^\W*{regex}" if starts else regex], "sample": ("It works.", sample)}
