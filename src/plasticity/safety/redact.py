"""Removes secrets from text before it is kept or sent. No redaction is complete."""

import re
from functools import cache, lru_cache, partial
from typing import NamedTuple

from plasticity.runtime.regex import WordFinder
from plasticity.safety import passwords
from plasticity.text.screened import Screened


class SecretRule(NamedTuple):
    hints: tuple[str, ...]
    """Lower case. The pattern is compiled and run only on text that holds one of them."""
    pattern: str
    """Its group `secret` is masked."""
    example: str
    """The tests run it, and `hunter22` must go."""


_NAMES = ("pass", "pwd", "secret", "token", "credential", "key")
_NAME = r"(?:passw(?:or)?d|passphrase|pwd|secret|token|credentials?|(?:api|access|private|auth|account|license|signing|encryption|master)[_-]?key)"
_VALUE = r"""(?P<secret>"[^"\n]+"|'[^'\n]+'|\\"[^"\n]+\\"|[^\s"',;&]+)"""
_PASSWORD = r"\b(?:password|passphrase|passcode)\b(?: [\w.-]+){0,5}?"
_SAID = (  # Its value in a sentence, unless that describes it: "is wrong", "must be hashed".
    r"(?: now| still| just)? +(?!(?:not|never|always|only|wrong|invalid|incorrect|the|an?|in|at|be|"
    rf"[a-z]{{3,}}(?:ed|ing|ble))(?![^\s.,;])){_VALUE}"
)
_PREFIXES = "sk- sk_live_ sk_test_ rk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- xoxa- xapp- npm_ pypi- hf_ gsk_ xai- dop_v1_ dapi shpat_ shpss_ sbp_ lin_api_ hvs. ya29. SG. AIza AKIA ASIA key- AGE-SECRET-KEY-"
_PREFIX = _PREFIXES.replace(".", r"\.").replace(" ", "|")

RULES = (
    SecretRule(
        ("private key",),
        r"(?s)(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\Z))",
        "-----BEGIN RSA PRIVATE KEY-----\nhunter22",
    ),
    # The scanner passes a token whose checksum or length is off, as when it was cut short.
    SecretRule(
        tuple(_PREFIXES.lower().split()),
        rf"(?<![\w/.-])(?P<secret>(?:{_PREFIX})(?=[\w.-]{{0,40}}?(?:\d[A-Za-z]+\d|[A-Z][a-z]?[A-Z\d]))[\w.-]{{15,}}\w)",
        "ghp_hunter22A1b2C3d4E5f6G7h8",
    ),
    SecretRule((":aa",), r"\d{8}:(?P<secret>AA[\w-]{30,})", "123456789:AAhunter22" + "x" * 25),
    SecretRule(
        ("eyj",), r"\b(?P<secret>eyJ[\w-]{8,}\.[\w.-]{8,})", "eyJhbGciOiJIUzI1NiJ9.hunter22.abc"
    ),
    SecretRule(
        ("hooks",),
        r"(?:hooks\.slack\.com/\w+/|/api/webhooks/)(?P<secret>[\w/:-]{16,})",
        "https://hooks.slack.com/services/T0000/B0000/hunter22",
    ),
    SecretRule(
        ("@",), r"://[^\s/:@]*:(?P<secret>\S{1,300})@[\w.\[-]", "postgres://app:hunter22@db/shop"
    ),
    SecretRule(
        ("@",), r"https?://(?P<secret>[^\s/:@]{8,300})@", "https://hunter22@example.com/a.git"
    ),
    SecretRule(
        ("authorization",),
        r"(?i)\bauthorization\\?[\"']?\s*[:=]\s*\\?[\"']?(?:\w+ +)?(?P<secret>[^\s\"']+)",
        "Authorization: Basic hunter22",
    ),
    SecretRule(
        ("bearer", "basic"),
        r"\b(?:[Bb]earer|Basic) +(?P<secret>(?=[\w.~+/=-]*[\d=])[\w.~+/=-]{8,})",
        "Bearer hunter22",
    ),
    SecretRule(
        ("cookie",),
        r"(?i)\bcookie[\"']?: *[\"']?(?P<secret>[^\n\"']*=[^\n\"']+)",
        "Cookie: sid=hunter22; a=b",
    ),
    SecretRule(
        ("curl",),
        r"\bcurl\b[^\n|]{0,300}? -b +(?P<secret>\"[^\"\n]+\"|'[^'\n]+'|\S+=\S+)",
        "curl -b 'sid=hunter22' localhost",
    ),
    SecretRule(
        _NAMES,
        rf"(?i){_NAME}(?:[_-]\w{{1,20}})?\\?[\"']?[ \t]*(?:=>?|:=?)[ \t]*{_VALUE}",
        '{"password": "hunter22"}',
    ),
    SecretRule(
        ("key", "pass", "pw", "auth", "salt", "dsn"),
        rf"(?:(?:\b|_)(?:KEY|PASS|PW|AUTH|SALT|DSN)|_(?:key|pass|auth)(?==)|\"auth(?=\"))[\"']?[ \t]*[=:][ \t]*{_VALUE}",
        'KEY="hunter22"',
    ),
    SecretRule(
        ("</",),
        rf"(?i)<\w{{0,20}}{_NAME}>(?P<secret>[^<\n]+)</",
        "<password>hunter22</password>",
    ),
    SecretRule(
        ("--",),
        rf"(?i)--[\w-]{{0,20}}(?:{_NAME}|pass|cookie) +(?!-){_VALUE}",
        "login --password hunter22",
    ),
    SecretRule(
        (" -p",),
        rf"\b(?:sshpass|mysql\w*|mariadb|mongo\w*|login|sqlcmd|7z|unzip|zip)\b[^\n|;]{{0,200}}? -(?:p|P(?= \D)) ?{_VALUE}",
        "sshpass -p hunter22 ssh build",
    ),
    SecretRule(
        ("sqlplus", "sqlldr", "expdp", "impdp", "rman", "jdbc:oracle"),
        r"(?i)\b(?:(?:sqlplus|sqlldr|expdp|impdp|rman)(?: -\w+| target)* (?:userid=)?|jdbc:oracle:\w+:)\w+/(?P<secret>[^\s@]+)",
        "sqlplus app/hunter22@orcl",
    ),
    SecretRule(
        ("pw", "wort", "contrase", "senha", "passe", "woord", "пароль", "パスワード", "密码"),
        rf"(?i)(?:\bpw|passwort|kennwort|contraseña|senha|mot de passe|wachtwoord|пароль|パスワード|密码) ?[:=：] *{_VALUE}",
        "Passwort: hunter22",
    ),
    SecretRule(
        ("redis",), rf"\bredis-cli\b[^\n|;]{{0,200}}? -a +{_VALUE}", "redis-cli -a hunter22"
    ),
    SecretRule(
        ("sudo -s", "-stdin"),
        rf"\b(?:echo|printf) +{_VALUE} *\| *(?:sudo -S|[^\n|;]{{0,100}}--password-stdin)",
        "echo hunter22 | sudo -S true",
    ),
    SecretRule(
        ("pass:",), rf"-pass(?:in|out)? +pass:{_VALUE}", "openssl rsa -passin pass:hunter22"
    ),
    SecretRule(
        ("identified",), rf"(?i)\bidentified by +{_VALUE}", "CREATE USER a IDENTIFIED BY 'hunter22'"
    ),
    SecretRule(
        (" -u", "--user"),
        r"(?<!date) (?:-u|--user)[ =][\"']?(?!\d+:\d+ )[^\s:]{1,80}:(?P<secret>[^\s\"']+)",
        "curl -u me:hunter22 localhost",
    ),
    SecretRule(
        ("sig=", "signature=", "key=", "code="),
        r"(?i)[?&](?:sig|signature|key|code|x-amz-signature)=(?P<secret>[^\s&\"']{8,})",
        "/a?sig=hunter22",
    ),
    SecretRule(
        ("pass",),
        rf"(?i){_PASSWORD}(?: (?:is|was|be|to(?= +(?![a-z]+\b(?![^\s.,;])))):?|:){_SAID}",
        "the password for staging is hunter22",
    ),
    # A plain word after "to" is otherwise a place or a purpose: "never log a password to disk".
    SecretRule(
        ("pass",),
        rf"(?i)(?:\b(?:(?:re)?set|chang|updat|rotat|switch)\w* (?:[\w'-]+ ){{0,3}}{_PASSWORD}"
        rf"|{_PASSWORD} (?:(?:re)?set|changed|defaults)) to{_SAID}",
        "change the admin password to hunter22",
    ),
    # "Pin" is mostly the verb, as in "pin node to 20".
    SecretRule(
        ("pin ",),
        r"(?i)\bpin\b(?:(?: [\w.-]+){0,5}?(?: (?:is|was|be):?|:)| to)(?: now| still| just)? +"
        r"[\"'`]?(?P<secret>(?=\w*\d)\w{4,})\b(?!\.\w)",
        "the pin for the door is hunter22",
    ),
    SecretRule(
        ("pass", "pw", "secret", "token", "key"),
        r"(?i)(?:\b|_)(?:password|passphrase|passwd|pwd?|secret|token|(?:api|access|secret|license)[ _]key)(?: is)? +"
        r"(?P<secret>[\"'`][^\s\"'`]{6,}[\"'`]|(?=\S*\d)(?=\S*[a-z])(?!\.?/)\S{8,})",
        "log in with password hunter22",
    ),
)


MASK = "[redacted]"
_SCAN_MARGIN = 4000  # A secret that a cut would halve must still be seen whole.

_LONG = 16
_LONG_RUN = re.compile(rf"[\w+/=.:~-]{{{_LONG},}}")
_SCREENED_FROM = 400  # Characters. In a shorter text, RE2 saves less than it costs.
_RANDOM_LOOKING = re.compile(r"\d|[a-z][A-Z].*?[a-z][A-Z]")
_PLAIN_PATH = re.compile(r"(?:~|\.{0,2})(?:/[\w.-]{0,19})+[\d:]*")
_PIECE = re.compile(r"[A-Za-z0-9]{16,}")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_PLACEHOLDER = re.compile(rf"(?:{re.escape(MASK)}|\$\{{?[A-Z_]+|\$\(\w+|<\w+>)\W*")

_compiled, _screened = cache(re.compile), cache(Screened)
_hints_in = WordFinder([hint for rule in RULES for hint in rule.hints]).find


def redact(text: str, sure: bool = False) -> str:
    """With `sure`, only what can hardly be an example or a name: for words that the owner chose."""
    text = text.encode(errors="replace").decode()
    # Loading the scanner takes a tenth of a second, and most kept text is plain words.
    long_words = " ".join([word for word in text.split() if len(word) >= _LONG])
    doubtful = any(map(_could_be_token, _LONG_RUN.findall(long_words)))
    text = _scanned(text) if doubtful else text
    held = _hints_in(text.lower())
    for hints, pattern, _ in RULES if held else ():
        if not held.isdisjoint(hints):
            compiled = _screened(pattern) if len(text) >= _SCREENED_FROM else _compiled(pattern)
            text = compiled.sub(partial(_mask, sure=sure), text)
    for start, end in reversed(list(passwords.spans(text, sure))):
        text = text[:start] + MASK + text[end:]
    is_random = doubtful and not sure and any(_is_random(p, 16) for p in _pieces(text))
    return _LONG_RUN.sub(_mask_if_random, text) if is_random else text


_short = lru_cache(maxsize=4096)(redact)


def excerpt(text: str, limit: int) -> str:
    """The start of `text`, redacted and on one line."""
    head = text[: limit + _SCAN_MARGIN]
    line = " ".join((_short(head) if len(head) <= 300 else redact(head)).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def _pieces(text: str) -> list[str]:
    return [piece for word in text.split() if len(word) >= _LONG for piece in _PIECE.findall(word)]


def _could_be_token(run: str) -> bool:
    return bool(_RANDOM_LOOKING.search(run)) and not _PLAIN_PATH.fullmatch(run)


def _scanned(text: str) -> str:
    from plasticity.safety import scanner

    data = text.encode()
    end = len(data)
    for start, stop in sorted(scanner.spans(data), reverse=True):
        data, end = data[:start] + MASK.encode() + data[min(stop, end) :], start
    return data.decode(errors="replace")


def _mask(found: re.Match[str], sure: bool) -> str:
    start, end = found.span("secret")
    secret = found["secret"].strip("\"'")
    if _PLACEHOLDER.fullmatch(secret) or (sure and not passwords.looks_random(secret.strip("`."))):
        return found[0]
    return found.string[found.start() : start] + MASK + found.string[end : found.end()]


def _mask_if_random(found: re.Match[str]) -> str:
    """A key with no prefix and no name. Hashes and UUIDs have one letter case, and names words."""
    if found[0].startswith(("/", "~/", "./", "../")) and "+" not in found[0]:
        return _PIECE.sub(lambda piece: MASK if _is_random(piece[0], 32) else piece[0], found[0])
    return MASK if any(_is_random(piece, 16) for piece in _PIECE.findall(found[0])) else found[0]


def _is_random(piece: str, shortest: int) -> bool:
    if len(piece) < shortest or piece in (piece.lower(), piece.upper()):
        return False
    return len(piece) < 2.7 * len(_WORD.findall(piece))
