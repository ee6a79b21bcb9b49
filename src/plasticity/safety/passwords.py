"""Finds passwords and keys that have no fixed form: random-looking values, by their company."""

import re
from collections.abc import Iterator
from functools import lru_cache

from plasticity.runtime.rarity import letter_pairs

# The words for a password, and then those for any credential.
_PASSWORD = re.compile(
    r"pass(?:w(?:or)?d|phrase|code|wort|ord)s?|\bpwd?\b|kennwort|wachtwoord|mot de passe|\bmdp\b"
    r"|contrase[ñn]a|senha|has[łl]o|heslo|l[öo]senord|salasana|[şs]ifre|parola|парол\w+"
    r"|パスワード|密码|密碼|口令|비밀번호",
    re.I,
)
_CREDENTIAL = re.compile(
    rf"{_PASSWORD.pattern}|credential|zugangsdaten|identifiant|credencia|schl[üu]ssel|トークン|キー|密钥|令牌|토큰"
    r"|(?<![a-z])(?:(?:api)?keys?|tokens?|secrets?|secreto|creds?|log ?in|logon|sign.?in|auth|pass"
    r"|authenticat\w+|bearer|pin|otp|(?:user|admin|root)(?![-_.])|username|licen[sc]e|clave|cl[ée]|jeton|chave"
    r"|chiave|ключ|токен)(?![a-z])",
    re.I,
)
# As people make them up: a word and a number. The names of algorithms have that form too.
_MADE_UP = re.compile(
    r"(?!.*(?:sha|aes|rsa|base|utf|curve)\d)[^\W\d_]{4,}[!@#$%&*]?\d{2,}[!@#$%&*]*", re.I
)
_RUN = re.compile(r"[!-~]{8,}")
_ONLY_RUNS = bytes(code if 33 <= code <= 126 else 32 for code in range(256))
_EDGES = "\"'`.,;:?()[]{}<>*\\"
_NAMED = re.compile(r"""[\w.@+-]{1,64}["']?(?P<joint>[:=/])["']?(?P<value>[^/].*)""")
_HOST = re.compile(r"@[A-Za-z/][\w.:/-]*$")
_CODE = re.compile(
    r"://|\w\(|\.\.|^[~./]*/|^\$\{?[A-Z_]+\b|\.[a-z]{1,5}(?::\d+)*$|\[redacted|\[\d|\\"
)
_HEX = re.compile(r"[0-9a-f-]+|[0-9A-F-]+")
_SEGMENT = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_NOTATION = re.compile(
    r"[\d:.+-]+T[\d:.+Z-]+|[A-Z]{2,6}\d{1,3}[A-Z]{0,4}"
)  # A time, or `AES256GCM`.
_RECORD_ID = re.compile(r"(?:toolu|msg|req|call|agent|cus|price|prod|evt|sess(?:ion)?)[_-]")
_SPEAKABLE = re.compile(r"(?:[^aeiouy]{0,4}[aeiouy]{1,3}+)++[^aeiouy]{0,4}")
_NAMES_A_HASH = re.compile(r"(?:id|session|commit|sha\d*|hash|digest|checksum|rev)\W{1,4}$", re.I)


def looks_random(value: str) -> bool:
    """Whether it was generated, and is no name, version or short hash."""
    if _HEX.fullmatch(value):
        return len(value) >= 16 and not value.replace("-", "").isdigit()
    pieces = [piece for piece in re.split(r"[_./:,=-]", value) if not _HEX.fullmatch(piece)]
    # Joined again if it is short, as a password may hold a dash.
    is_mixed = value != value.lower() and any(map(str.isdigit, value))
    whole = ["".join(pieces)] if len(pieces) <= 3 and is_mixed else []
    return (
        len(value) >= 8 and not _NOTATION.fullmatch(value) and any(map(_is_jumble, pieces + whole))
    )


def _is_jumble(piece: str) -> bool:
    """Most of a name is words, with at most one number."""
    segments = _SEGMENT.findall(piece)
    if len(segments) == 1 and _SPEAKABLE.fullmatch(piece.lower()):  # Perhaps in another language.
        return False
    letters = [segment for segment in segments if not segment.isdigit()]
    size = sum(map(len, segments if len(segments) - len(letters) > 1 else letters))
    is_long = len(piece) >= 7 and sum(map(len, segments)) >= 0.6 * len(piece) and size >= 5
    share = 0.55 if len(segments) - len(letters) < 2 else 0.7
    return is_long and sum(map(len, filter(_is_word, letters))) < share * size


def _is_word(segment: str) -> bool:
    word = segment.lower()
    odd = sum(word[at : at + 2] not in letter_pairs() for at in range(len(word) - 1))
    return len(word) >= 3 and odd <= (len(word) - 1) // (3 if len(word) >= 7 else 5)


def spans(text: str, sure: bool = False) -> Iterator[tuple[int, int]]:
    """Where `text` has a password or key. With `sure`, only those that look generated."""
    # Splitting finds the same runs several times as quickly, and few texts have a suspect.
    runs = text.encode(errors="replace").translate(_ONLY_RUNS).decode().split()
    may_hold = any(map(_suspect, [run for run in runs if len(run) >= 8]))
    for run in _RUN.finditer(text) if may_hold else ():
        if not (suspect := _suspect(run[0])):
            continue
        value, joint = suspect
        start = run.start() + run[0].rindex(value)
        end = start + len(value)
        left, right = text[max(start - 80, 0) : start], text[end : end + 50].partition("\n")[0]
        if _HEX.fullmatch(value):  # As likely a commit or a record, so it must be named directly.
            named = _CREDENTIAL.search(_around(left.rpartition("\n")[2], right, 3))
            found = bool(named) and not _NAMES_A_HASH.search(left) and looks_random(value)
        elif joint == "@":
            found = looks_random(value) or bool(not sure and _MADE_UP.fullmatch(value))
        elif _CREDENTIAL.search(_around(left, right, 5)):
            is_given = (
                joint == ":" or left.endswith(" / ") or _PASSWORD.search(_around(left, right, 3))
            )
            found = looks_random(value) or bool(not sure and is_given and _MADE_UP.fullmatch(value))
        else:  # After any `user:`, which an image's tag or a file's line is too.
            is_login = joint == ":" and value.replace("!", "").isalnum() and not value.islower()
            found = is_login and looks_random(value)
        if found:
            yield start, end


@lru_cache(maxsize=4096)
def _suspect(run: str) -> tuple[str, str] | None:
    """Most runs are words or code, whatever stands around them."""
    value, joint = _value_in(run.strip(_EDGES))
    if not 8 <= len(value) <= 300 or _CODE.search(value) or _RECORD_ID.match(value):
        return None
    return (value, joint) if looks_random(value) or _MADE_UP.fullmatch(value) else None


def _value_in(run: str) -> tuple[str, str]:
    """The value in `name=value`, `name:value` or `name/value@host`, and what marks it."""
    named = _NAMED.fullmatch(run)
    if not named or _is_jumble(run[: named.start("joint")]):
        return run, ""
    bare = _HOST.sub("", named["value"])
    if named["joint"] != "=" and 8 <= len(bare) < len(named["value"]) and "/" not in bare:
        return bare, "@"
    return named["value"], named["joint"]


def _around(left: str, right: str, words: int) -> str:
    return " ".join([*left.split()[-words:], "|", *right.split()[:words]])
