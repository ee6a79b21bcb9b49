import pytest

from plasticity.safety.redact import MASK, RULES, excerpt, redact
from tests.support.secrets import made_up


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.example[:20])
def test_each_rule_masks_its_example(rule, monkeypatch):
    monkeypatch.setattr("plasticity.safety.redact.RULES", [rule])
    assert "hunter22" not in redact(rule.example)


@pytest.mark.parametrize("seed", range(10))
def test_every_kind_goes_and_its_surroundings_stay(seed):
    for secret in made_up(seed):
        safe = redact(f"Déjà vu: {secret.text} and so on")
        assert not secret.is_in(safe), (secret.kind, safe)
        assert safe.startswith("Déjà vu: ") and safe.endswith(" and so on")
        assert redact(safe) == safe


def test_a_cut_does_not_leave_half_a_secret():
    for secret in made_up():
        assert not secret.is_in(excerpt(secret.text, len(secret.text) - 1)), secret.kind


@pytest.mark.parametrize(
    "text",
    [
        "git show 3f786850e387550fdab836ed7e6dc881de23001b",
        "session 123e4567-e89b-12d3-a456-426614174000 ended",
        "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "/var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/tmp.Xk3jd9Qp2L/out.json",
        r"C:\Users\dev\src\Shop.Api\Controllers\OAuth2CallbackController.cs",
        "src/components/UserProfileCardV2.test.tsx:120:15",
        "call getUserByIdOrEmail2 and XMLHttpRequestUpload, then parseISO8601ToUTCDate",
        "npm_config_registry and sk-learn-compatible-estimators, key-value-store-adapter",
        "export TOKEN=$GITHUB_TOKEN, or password: <password>",
        "The password is required, and mkdir -p build works.",
        "The login uses pbkdf2_sha256, OAuth2/OIDC and AES256GCM since 2026-01-20T10:00:00Z.",
        "Das Passwort steht in der Umgebungsvariable, the key algorithm in cmd.Stdin.",
        "fix auth in commit 3f786850e387550fdab836ed7e6dc881de23001b, image app:a1b2c3d4e5",
        "git clone git@example.com:team/shop.git",
    ],
)
def test_hashes_ids_paths_and_names_stay_readable(text):
    assert redact(text) == text


def test_a_lone_surrogate_does_not_hide_a_secret():
    assert redact("\ud83d PGPASSWORD=hunter22") == f"? PGPASSWORD={MASK}"


@pytest.mark.parametrize(
    "text",
    [
        *("Pin node to 20", "Pin the port to 8080", "Pin actions to commit hashes", "Pin to v1.2"),
        *("Never write a password to disk.", "The password field must be masked, always"),
        *("The passphrase is never stored", "A password must be at least twelve characters"),
    ],
)
def test_a_rule_about_pins_or_passwords_keeps_its_words(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        *(("My PIN is 4821.", "4821"), ("set the pin to 482190", "482190")),
        *(("reset my password to swordfish", "swordfish"), ("the password is tulip", "tulip")),
        *(("password was changed to tulip", "tulip"), ("give the password to x9!tulip", "tulip")),
    ],
)
def test_a_pin_or_password_in_a_sentence_goes(text, secret):
    assert secret not in redact(text)
