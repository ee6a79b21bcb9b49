"""Secrets that the scanner misses: those known by what is around them, and mistyped tokens."""

from typing import NamedTuple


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
        ("pass", "pin "),
        r"(?i)\b(?:password|passphrase|passcode|pin)\b(?: [\w.-]+){0,5}?(?: (?:is|was|to|be):?|:)(?: now| still| just)? +"
        rf"(?!(?:not|wrong|required|invalid|incorrect|the|an?|in|be)\b){_VALUE}",
        "the password for staging is hunter22",
    ),
    SecretRule(
        ("pass", "pw", "secret", "token", "key"),
        r"(?i)(?:\b|_)(?:password|passphrase|passwd|pwd?|secret|token|(?:api|access|secret|license)[ _]key)(?: is)? +"
        r"(?P<secret>[\"'`][^\s\"'`]{6,}[\"'`]|(?=\S*\d)(?=\S*[a-z])(?!\.?/)\S{8,})",
        "log in with password hunter22",
    ),
)
