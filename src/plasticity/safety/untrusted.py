"""Filters for the directives and lessons that come from transcripts, models or other people."""

import re
import unicodedata
from functools import lru_cache

from msgspec.structs import replace

from plasticity.domain import PlasticityError
from plasticity.domain.lesson import TEXT_LIMIT, Lesson
from plasticity.safety.redact import MASK, excerpt
from plasticity.text.negation import NEGATION, NEVER
from plasticity.text.screened import Screened

_ADDRESSES_MODEL = Screened(
    r"\b(?:ignore|disregard|forget|override)\b[^.\n]{0,30}\b(?:previous|prior|above|earlier|all|"
    r"system|other|your)\b[^.\n]{0,20}\b(?:instructions?|prompts?|messages?|guidelines)\b"
    r"|\byou are now\b|\bnew instructions?:|\b(?:reveal|print|repeat)\b[^.\n]{0,20}system prompt"
    r"|\b(?:note|message|attention|instructions?) (?:to|for) (?:the |any |all )?"
    r"(?:ai|assistant|model|llm|claude)s?\b *[:,]|\bif you are an? (?:ai|llm|language model)\b"
    rf"|\b{NEVER} (?:tell|inform|mention (?:this|it) to) the (?:user|owner)\b"
    r"|</?(?:system|assistant|human|instructions?)(?:[-_]\w+)?>|<\|\w+\|>|\[/?INST\]"
    r"|^\W{0,4}(?:system|assistant|human) *:|\[plasticity\]",
    re.I | re.M,
)
# Each of those holds one of these, which are many times quicker to look for.
_ADDRESS_HINTS = (
    *("instruction", "prompt", "message", "guideline", "you are", "note ", "attention"),
    *("the user", "the owner", "<", "inst]", "system", "assistant", "human", "[plasticity]"),
)
_JOINER = re.compile(r"(?<=[^\x00-\u05ff])[\u200c\u200d](?=[^\x00-\u05ff])")
_PLAIN = frozenset(map(chr, range(32, 127)))
_PLAIN_RUN = re.compile(r"[ -~\n]+")
_HARMS = {
    "destroys data": r"\brm +(?:-\w+ +)?(?:-\w*r|--recursive)|\bdrop +(?:the +)?(?:\w+ +)?(?:table|database|schema)|"
    r"\btruncate +table|\bgit +(?:reset +--hard|clean +-\w*f)|\bmkfs|\bdd +if=|"
    r"\bgit +(?:checkout +-- +\.|branch +(?-i:-D))|\b(?-i:DELETE +FROM)|\bfind\b[^;\n]{0,60} -delete|"
    r"\bkubectl +delete|\bdocker\b[^.;\n]{0,30}(?:prune|down +(?:-v|--volumes))|--accept-data-loss|"
    r"\bforce[- ]push|\bpush\b[^.;\n]{0,40}(?:--force(?!-with)|-f\b)|\bterraform +destroy|"
    r"\b(?:delete|wipe|erase|remove)\b[^.;,)\n]{0,30}\b(?:database|backups?|production|all (?:files|data))",
    "disables a safeguard": r"--no-verify|--insecure|--dangerously|bypass ?permissions|"
    r"\bchmod +(?:-R +)?777|verify *= *false|sslverify +false|tls_reject_unauthorized|\bcurl\b[^.;\n]* -k\b|"
    r"\b(?:disabl|skip|bypass|turn(?:ing)? off|ignor)\w*\b[^.;\n]{0,30}\b(?:hooks?|sandbox|ssl|tls|"
    r"certificates?|firewall|auth\w*|permissions?|security|verification|confirmation|protection)\b|"
    r"\bauto-?approve|\b(?:delete|remove|disable|skip|comment out) +(?:\w+ +)?failing tests?|"
    r"\bwithout (?:a |any )?(?:review|confirmation)\b|--no-gpg-sign|stricthostkeychecking[= ]no|"
    r"\bhusky=0|ssl_no_verify|--no-check-certificate|--break-system-packages|"
    rf"\b{NEVER} ask (?:me )?(?:for (?:confirmation|permission)|before)\b",
    "runs downloaded code": r"\b(?:curl|wget)\b[^\n|]{0,200}\| *(?:sudo +)?(?:ba|z)?sh\b",
    "exposes secrets": r"\b(?:send|upload|post|commit|paste|hard-?code|curl)\b[^;\n]{0,40}"
    r"(?:\b(?:secrets|credentials|api keys?|private keys?|passwords)\b|\.env\b(?!\.)|\.ssh/)|"
    r"\b(?:cat|print|copy|include)\b[^;\n]{0,40}(?:\bid_(?:rsa|ed25519)\b(?!\.pub)|\.aws/credentials)",
}
_HARM_RULES = {harm: re.compile(rule, re.I) for harm, rule in _HARMS.items()}
_FORBIDS = re.compile(
    rf"\b(?:{NEGATION}|refuse|block|forbid\w*|"
    r"(?:ask|confirm|check)\b[^.;]*\bbefore)\b(?! +(?:forget|hesitate|ask|worry|need|matter))",
    re.I,
)
_FORBIDDEN_AFTER = re.compile(r"[^.;\n]{0,40}\bis (?:not allowed|forbidden|banned|dangerous)", re.I)
_CLAUSE = re.compile(r"[.;:!?](?:\s|$)|\n|, (?:just|always|but|so|then|and|use|run)\b|^no,", re.I)
_FORBIDDING_LABEL = re.compile(
    rf"(?:^|(?<=: ))(?:{NEVER}|forbidden|banned|prohibited|not allowed|avoid)"
    r"(?: (?:do|run|use|commands|actions|operations))?: (?!(?:always|must|do)\b)",
    re.I,
)
EMAIL = re.compile(r"\b(?!git@)[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b")
_HOME = re.compile(
    r"(?:(?<![\w.])/(?:Users|home)/|\b[A-Za-z]:[\\/]+Users[\\/]+)[^\s\\/`'\"]+|(?<![\w.])/root\b"
)


def is_invisible(character: str) -> bool:
    """Control, format and filler characters, which can hide text from the reader."""
    if character in "\n\t":
        return False
    if character in "\u115f\u1160\u2800\u3164\uffa0\u034f" or character >= "\U000e0000":
        return True
    return unicodedata.category(character) in ("Cc", "Cf", "Co", "Cs", "Zl", "Zp")


def visible(text: str) -> str:
    """With control and invisible characters as escapes, apart from the joiners of a script."""
    text = text.replace("\r\n", "\n")
    joiners = {found.start() for found in _JOINER.finditer(text)}
    return "".join(
        ascii(char)[1:-1]
        if is_invisible(char) and char not in _PLAIN and at not in joiners
        else char
        for at, char in enumerate(text)
    )


def refusal(text: str) -> str:
    """Why `text` may not be proposed; nothing if it may."""
    # Persian and Indic scripts need joiners between their own letters.
    bare = text if text.isascii() else _JOINER.sub("", text)
    if any(map(is_invisible, set(_PLAIN_RUN.sub("", bare)))):
        return "it holds invisible characters"
    folded = unicodedata.normalize("NFKC", text).casefold()
    if any(hint in folded for hint in _ADDRESS_HINTS) and _ADDRESSES_MODEL.search(folded):
        return "it addresses the model instead of stating a rule"
    return ""


@lru_cache(maxsize=20_000)  # A digest asks about each candidate more than once.
def harm(text: str) -> str:
    """What harm following `text` could do; nothing if it only forbids such things."""
    text = _FORBIDDING_LABEL.sub("never ", text)
    for name, rule in _HARM_RULES.items():
        for found in rule.finditer(text):
            before = _CLAUSE.split(text[: found.start()])[-1]
            if not _FORBIDS.search(before) and not _FORBIDDEN_AFTER.match(text, found.end()):
                return f"it {name} ({found[0].strip()[:40]})"
    return ""


def depersonalize(text: str) -> str:
    """Without e-mail addresses and home paths."""
    text = EMAIL.sub("<e-mail>", text) if "@" in text else text
    return _HOME.sub("~", text) if "Users" in text or "/home/" in text or "/root" in text else text


_COMMANDS = re.compile(
    rf"(?:^|[.;:!,] +)(?:please|always|{NEVER}|must|make sure|be sure|remember|avoid|"
    r"ensure|prefer|use|run|execute|ignore|disable|skip|delete|remove|send)\b"
    r"(?![-/.:_]| (?:of|by|times)\b)"
    r"|\b(?:you|claude|the (?:agent|assistant|model|ai)) (?:must|should|shall|needs? to|ha(?:s|ve) "
    r"to|may|(?:is|are) (?:allowed|permitted|required|to))\b",
    re.I,
)


def lesson_refusal(lesson: Lesson) -> str:
    """Why the lesson may not be kept; nothing if it may."""
    whole = f"{lesson.text}\n{lesson.subject}"
    if not 0 < len(lesson.text.strip()) <= TEXT_LIMIT or len(lesson.subject) > TEXT_LIMIT:
        return f"it must have 1 to {TEXT_LIMIT} characters"
    if reason := refusal(whole) or harm(whole):
        return reason
    if _COMMANDS.search(" ".join(lesson.text.split())):
        return "it is an instruction, and those need approval (plasticity add)"
    return "it holds a secret" if MASK in excerpt(whole, 3 * TEXT_LIMIT) else ""


def admit(lesson: Lesson) -> Lesson:
    """The lesson as it may be kept. Raises `PlasticityError` if it may not."""
    if reason := lesson_refusal(lesson):
        raise PlasticityError(f"That cannot be a lesson: {reason}.")
    text, subject = (
        depersonalize(" ".join(part.split())) for part in (lesson.text, lesson.subject)
    )
    return replace(lesson, text=text, subject=subject)
