"""The Markdown file of a learning: YAML front matter, then the text that the agent reads."""

import difflib
import re
from collections.abc import Collection
from typing import Any, get_args

import msgspec

from plasticity.domain import check, check_id
from plasticity.domain.learning import (
    TEXT_LIMIT,
    Enforcement,
    Learning,
    Level,
    Only,
    Prevents,
    Trigger,
    as_written,
)
from plasticity.domain.settings import HOST_TITLES
from plasticity.runtime import checks, triggers
from plasticity.runtime.rules import GLOBAL
from plasticity.text import front_matter
from plasticity.text.front_matter import FrontMatterError

FORMAT = 2
"""It adds `check`, `about` and `host`. Only a file with one says so: older versions refuse it."""

_PLAIN_KEYS = ("domain", "absorbed_by", "origin_id", "source_agent", "feedback_target")
_KEYS = ("format", "level", "scope", "when", "action", "only", "prevents", "passive", *_PLAIN_KEYS)
_SYSTEMS = {
    **dict.fromkeys(("macos", "mac", "darwin", "osx"), "macos"),
    **dict.fromkeys(("windows", "win", "win32"), "windows"),
    "linux": "linux",
}


class _FieldError(Exception):
    def __init__(self, key: str, problem: str, check: int = 0) -> None:
        self.key, self.problem = key, problem
        self.check = check  # The position of the check that has the key.


def parse(name: str, source: str) -> Learning:
    """Raises `FrontMatterError`, which names the offending line."""
    check_id(name)
    fields, text = front_matter.split(source)
    try:
        return _learning(name, _mapping(fields, "front matter"), text)
    except _FieldError as error:
        kinds = _places("kind", source)[error.check :] if error.check else []
        start = kinds[0] if kinds else 0
        found = [at for at in _places(error.key, source) if at >= start] or kinds
        line = source.count("\n", 0, found[0] if found else len(source.rstrip())) + 1
        raise FrontMatterError(line, error.problem) from None


def _places(key: str, source: str) -> list[int]:
    written = rf"(?im)(?:^|[{{,])[ \t-]*[\"']?{re.escape(key)}[\"']?[ \t]*:"
    return [found.start() for found in re.finditer(written, source)]


def unknown_keys(source: str) -> list[str]:
    """The keys of a file that parses, which are kept as notes and have no effect."""
    keys = (str(key).strip().lower() for key in front_matter.split(source)[0])
    return [key for key in keys if key not in (*_KEYS, "meta")]


def render(learning: Learning) -> str:
    version = FORMAT if learning.when.check or learning.when.about or learning.only.host else 1
    fields: dict[str, Any] = {"format": version, "level": learning.level, "scope": learning.scope}
    fields |= {"domain": learning.domain, "when": as_written(learning.when)}
    fields |= {
        "action": "" if learning.action == "remind" and not learning.when.check else learning.action
    }
    fields |= {"only": as_written(learning.only), "prevents": as_written(learning.prevents)}
    fields |= {key: getattr(learning, key) for key in ("passive", *_PLAIN_KEYS, "meta")}
    head = front_matter.dump({key: value for key, value in fields.items() if value})
    return f"---\n{head}---\n{learning.text}\n"


def _learning(name: str, fields: dict[str, Any], text: str) -> Learning:
    version = _word(fields, "format") or "1"
    if version not in ("1", str(FORMAT)):
        raise _FieldError("format", f"format {version} needs a newer Plasticity: upgrade it")
    meta = fields.pop("meta", None) or {}
    if not isinstance(meta, dict):
        raise _FieldError("meta", "`meta` must hold `key: value` pairs")
    for key in [key for key in fields if key not in _KEYS]:
        # A misspelt `action` would turn a guard into a reminder without a word.
        if close := difflib.get_close_matches(key, _KEYS, 1, 0.8):
            raise _FieldError(key, f"unknown key `{key}`; did you mean `{close[0]}`?")
        if _is_misplaced(key, fields[key]):
            parent = "when" if key in Trigger.__struct_fields__ else "only"
            raise _FieldError(key, f"`{key}` must be indented under `{parent}`")
        meta[key] = fields[key]
    if not text:
        raise _FieldError("text", "there is no text after the front matter")
    if len(text) > TEXT_LIMIT:
        raise _FieldError("text", f"the text has {len(text):,} characters; the limit is 3,000")
    scope = _word(fields, "scope").lower() or GLOBAL
    if not re.fullmatch(rf"{GLOBAL}|[0-9a-f]{{12}}", scope):
        raise _FieldError("scope", "`scope` is `global` or a project from `plasticity projects`")
    when = _trigger(fields.get("when"))
    action = _choice(fields, "action", get_args(Enforcement), when.usual_action)
    if action != "remind" and not when.can_stop:
        raise _FieldError(
            "action", f"`{action}` needs a `command`, `path` or `pattern` trigger, or a `check`"
        )
    prevents = _section(fields.get("prevents"), "prevents", Prevents.__struct_fields__)
    plain = {key: _word(fields, key) for key in _PLAIN_KEYS}
    return Learning(
        id=name,
        text=text,
        when=when,
        level=_choice(fields, "level", get_args(Level), "confirmed"),
        scope=scope,
        action=action,
        only=_only(fields.get("only")),
        prevents=Prevents(**{key: _word(prevents, key) for key in prevents}),
        passive=_flag(fields, "passive"),
        meta=meta,
        **{**plain, "domain": plain["domain"].lower()},
    )


def _is_misplaced(key: str, value: object) -> bool:
    """At the top, `check`, `about` and `host` may be the owner's own notes, as any key may."""
    if key in ("check", "about"):
        first = value[0] if isinstance(value, list) and value else value
        return isinstance(first, dict) and bool({"kind", "files", "commands"} & first.keys())
    return key in Trigger.__struct_fields__ or (key in Only.__struct_fields__ and key != "host")


def _trigger(value: object) -> Trigger:
    if isinstance(value, str) and value.strip().lower() == "always":
        return Trigger(always=True)
    fields = _section(value, "when", Trigger.__struct_fields__)
    values: dict[str, object] = {}
    for key in fields:
        if key == "always":
            values[key] = _flag(fields, key)
        elif key == "check":
            values[key] = _checks(fields[key])
        elif key not in triggers.NAMES or checks.is_list(key):
            values[key] = _words(fields, key, commas=key in ("keywords", "tools"))
        elif fields[key]:
            values[key] = _fields_of(key, fields[key])
    trigger = msgspec.convert(values, Trigger)
    if msgspec.structs.replace(trigger, tools=()) == Trigger():
        raise _FieldError("when", "`when` needs a trigger, such as `always: true` or `keywords`")
    return trigger


def _checks(value: object) -> tuple[dict[str, Any], ...]:
    try:
        return check.read_all(value)
    except check.CheckError as error:
        raise _FieldError(error.key, str(error), error.position) from None


def _fields_of(name: str, value: object) -> dict[str, object]:
    """A trigger that has several fields."""
    wanted = checks.trigger(name).FIELDS
    spellings = {key: (key, *field.also) for key, field in wanted.items()}
    fields = _section(value, name, [key for keys in spellings.values() for key in keys])
    found: dict[str, object] = {
        key: tuple(word for written in keys for word in _words(fields, written))
        if wanted[key].many
        else next(filter(None, (_word(fields, written) for written in keys)), "")
        for key, keys in spellings.items()
    }
    enough, joint = (any, " or ") if name == "about" else (all, " and ")
    if not enough(found.values()):
        needs = joint.join(f"`{key}: <{field.holds}>`" for key, field in wanted.items())
        raise _FieldError(name, f"`{name}` needs {needs}")
    return found


def _only(value: object) -> Only:
    fields = _section(value, "only", Only.__struct_fields__)
    only = {key: _words(fields, key, commas=True) for key in fields}
    try:
        only["os"] = tuple(_SYSTEMS[name.lower()] for name in only.get("os", ()))
    except KeyError as error:
        raise _FieldError("os", f"unknown os {error}; use macos, linux or windows") from None
    known = {title.lower(): name for name, title in HOST_TITLES.items()}
    named = (name.lower().replace("-", " ") for name in only.get("host", ()))
    only["host"] = tuple(known.get(name, name) for name in named)
    if unknown := [name for name in only["host"] if name not in HOST_TITLES]:
        raise _FieldError("host", f"unknown host {unknown[0]!r}; use {', '.join(HOST_TITLES)}")
    return Only(**only)


def _mapping(value: object, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _FieldError(key, f"`{key}` must hold `key: value` pairs")
    fields: dict[str, Any] = {}
    for written, item in value.items():
        name = str(written).strip().lower()
        if name in fields:
            raise _FieldError(name, f"`{name}` is given twice")
        fields[name] = item
    return fields


def _section(value: object, key: str, known: Collection[str]) -> dict[str, Any]:
    fields = _mapping(value or {}, key)
    for name in fields:
        if name not in known:
            raise _FieldError(name, f"unknown key `{name}` in `{key}`; use {', '.join(known)}")
    return fields


def _word(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key, "")
    if not isinstance(value, str):
        raise _FieldError(key, f"`{key}` must be one value; put quotes around it")
    return value.strip()


def _words(fields: dict[str, Any], key: str, commas: bool = False) -> tuple[str, ...]:
    value = fields.get(key, "")
    if isinstance(value, str):
        value = value.split(",") if commas else [value]
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise _FieldError(key, f"`{key}` must be a value or a list; put quotes around it")
    # Space at either end of a regex is part of it.
    return tuple(item if key == "pattern" else item.strip() for item in value if item.strip())


def _choice(fields: dict[str, Any], key: str, allowed: Collection[str], default: str) -> Any:
    value = _word(fields, key).lower() or default
    if value not in allowed:
        raise _FieldError(key, f"`{key}` is one of {', '.join(allowed)}, not {value[:40]!r}")
    return value


def _flag(fields: dict[str, Any], key: str) -> bool:
    allowed = ("true", "yes", "on", "false", "no", "off")
    return _choice(fields, key, allowed, "false") in allowed[:3]
