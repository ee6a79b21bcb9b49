"""Made-up secrets of many kinds, generated anew so that none is stored in the repository."""

import base64
import random
import string
from typing import NamedTuple

ALNUM, HEX = string.ascii_letters + string.digits, "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"

# What comes before the random part, its alphabet and its length.
TOKENS = {
    "anthropic": ("sk-ant-api03-", ALNUM + "-_", 95),
    "openai": ("sk-proj-", ALNUM, 48),
    "openrouter": ("sk-or-v1-", HEX, 64),
    "github": ("ghp_", ALNUM, 36),
    "github-fine": ("github_pat_", ALNUM + "_", 82),
    "gitlab": ("glpat-", ALNUM, 20),
    "aws-id": ("AKIA", UPPER, 16),
    "google": ("AIza", ALNUM + "-_", 35),
    "google-oauth": ("ya29.", ALNUM, 60),
    "slack": ("xoxb-1234567890-1234567890123-", ALNUM, 24),
    "slack-webhook": ("https://hooks.slack.com/services/T01234567/B01234567/", ALNUM, 24),
    "stripe": ("sk_live_", ALNUM, 24),
    "stripe-webhook": ("whsec_", ALNUM, 32),
    "npm": ("npm_", ALNUM, 36),
    "pypi": ("pypi-AgEIcHlwaS5vcmc", ALNUM, 60),
    "hugging-face": ("hf_", string.ascii_letters, 34),
    "sendgrid": ("SG.", ALNUM, 66),
    "digitalocean": ("dop_v1_", HEX, 64),
    "databricks": ("dapi", HEX, 32),
    "shopify": ("shpat_", HEX, 32),
    "mailgun": ("key-", HEX, 32),
    "vault": ("hvs.", ALNUM, 90),
    "telegram": ("123456789:AA", ALNUM, 33),
    "jwt": ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.", ALNUM, 43),
    "bare-key": ("", ALNUM, 40),
}
# Each takes a password that only its surroundings give away.
PASSWORDS = {
    "pair": "the credentials are deploy:{}",
    "slash": "log in as ops / {}",
    "named-after": "type {} as the password",
    "short-name": "pw: {}",
    "spanish": "la contraseña es {}",
    "oracle": "could not connect to app/{}@orders",
    "key-variable": 'KEY="{}"',
    "export": "export SERVICE_SECRET={}",
    "json": '{{"user": "app", "password": "{}"}}',
    "escaped-json": '"{{\\"client_secret\\": \\"{}\\"}}"',
    "yaml": "db_password: {}",
    "xml": "<password>{}</password>",
    "postgres-url": "postgres://app:{}@db.internal:5432/shop",
    "mongo-url": "mongodb+srv://app:{}@cluster.example.net/shop",
    "redis-url": "redis://:{}@cache:6379/0",
    "connection-string": "Server=db;User Id=sa;Password={};",
    "azure": "AccountName=shop;AccountKey={};",
    "pgpassword": "PGPASSWORD={} psql -h db",
    "sshpass": "sshpass -p {} ssh build",
    "mysql": "mysql -u root -p{} shop",
    "docker-login": "docker login -u ci -p {} registry.example.com",
    "redis-cli": "redis-cli -a {} ping",
    "flag": "deploy --token {}",
    "sudo": "echo {} | sudo -S true",
    "openssl": "openssl rsa -passin pass:{} -in a.pem",
    "sql": "CREATE USER app IDENTIFIED BY '{}'",
    "curl-user": "curl -u admin:{} localhost",
    "bearer": "curl -H 'Authorization: Bearer {}' localhost",
    "api-key-header": "curl -H 'X-Api-Key: {}' localhost",
    "cookie": "curl -H 'Cookie: theme=dark; sid={}' localhost",
    "curl-cookie": "curl -b 'sid={}' localhost",
    "query": "https://example.com/report?a=1&access_token={}",
    "git-remote": "git remote add origin https://ci:{}@example.com/shop.git",
    "npmrc": "//registry.example.com/:_authToken={}",
    "netrc": "machine example.com login ci password {}",
    "aws-configure": "aws configure set aws_secret_access_key {}",
    "prose": "the password for staging is {}",
    "prose-colon": "log in as admin, my password again: {}",
}


class Secret(NamedTuple):
    kind: str
    text: str
    """As it would be typed or printed."""
    value: str

    @property
    def parts(self):
        """A part of it counts, in any letter case: keywords and ids are cut and lowered."""
        return [self.value[at : at + 10].lower() for at in range(len(self.value) - 9)]

    def is_in(self, text):
        return any(part in text.lower() for part in self.parts)


def made_up(seed=0):
    chance = random.Random(seed)

    def some(alphabet, length):
        return "".join(chance.choices(alphabet, k=length))

    secrets = []
    for kind, (prefix, alphabet, length) in TOKENS.items():
        value = some(alphabet, length)
        secrets.append(Secret(kind, prefix + value, value))
    for kind, template in PASSWORDS.items():
        value = some(string.ascii_lowercase, 9) + some(string.digits, 3)
        secrets.append(Secret(kind, template.format(value), value))
    basic, body = base64.b64encode(f"admin:{some(ALNUM, 12)}".encode()).decode(), some(ALNUM, 64)
    armour = "-----{} OPENSSH PRIVATE KEY-----"
    return [
        *secrets,
        Secret("basic", f"curl -H 'Authorization: Basic {basic}' localhost", basic[8:]),
        Secret("private-key", f"{armour.format('BEGIN')}\n{body}\n{armour.format('END')}", body),
    ]
