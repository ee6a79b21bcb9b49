"""Writes learnings for another machine, another tool, or an instructions file."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from plasticity.domain import PlasticityError, describe
from plasticity.domain.learning import Approved, Learning
from plasticity.features.interchange.formats import bullets, native
from plasticity.learn import sharing
from plasticity.runtime.rules import GLOBAL
from plasticity.safety import privacy, untrusted
from plasticity.store import Store, files

Format = Literal["plasticity", "ecc", "block"]

_EARLIER_EXPORT = re.compile(rb'\s*\Z|\{\s*"plasticity_export"|# Instincts exported by Plasticity')
_ECC_HEADER = "# Instincts exported by Plasticity (format 1)\n"


@dataclass(frozen=True)
class Export:
    format: Format
    text: str
    exported: list[str]
    withheld: dict[str, list[privacy.Finding]]
    drafts: list[str]
    """Left out, because the format has no way to say that they are not in force."""


def select(store: Store, scopes: Collection[str], domains: Collection[str]) -> list[Approved]:
    return [
        approved
        for approved in store.in_force()
        if (not scopes or approved.learning.scope in scopes)
        and (not domains or approved.learning.domain in map(str.lower, domains))
    ]


def export(
    store: Store, learnings: Sequence[Approved], form: Format, allowed: Collection[str] = ()
) -> Export:
    names = store.sessions.project_names()
    parts: list[tuple[Approved, str]] = []
    withheld, drafts = {}, []
    for evidence in sorted(map(sharing.without_evidence, learnings), key=lambda e: e.learning.id):
        learning, project = evidence.learning, names.get(evidence.learning.scope, "")
        if form == "plasticity":
            text = f"{evidence.source}\n{project}"
        elif learning.level == "draft":
            drafts.append(learning.id)
            continue
        else:
            text = _instinct(evidence, project) if form == "ecc" else _rule(learning)
        if found := sharing.private_parts(store, learning, text, allowed):
            withheld[learning.id] = found
        else:
            parts.append((evidence, text))
    if form == "plasticity":
        whole = native.render((approved for approved, _ in parts), names)
    else:
        texts = [text for _, text in parts]
        whole = _ECC_HEADER + "".join(texts) if form == "ecc" else bullets.render_block(texts)
    return Export(form, whole, [approved.learning.id for approved, _ in parts], withheld, drafts)


def write(made: Export, path: Path, overwrite: bool = False) -> None:
    if path.is_dir():
        raise PlasticityError(f"{path} is a folder. Give the name of a file.")
    old, new = files.read_bytes(path) or b"", made.text.encode()
    if made.format == "block":
        try:
            new = bullets.put_block(old.decode(), made.text).encode()
        except UnicodeDecodeError:
            raise PlasticityError(f"{path} is not UTF-8, and was left as it is.") from None
        except PlasticityError as error:
            raise PlasticityError(f"{path}, {error}. It was left as it is.") from None
    elif not overwrite and not _EARLIER_EXPORT.match(old):
        raise PlasticityError(f"{path} is not an earlier export. To replace it, add --force.")
    if new != old:
        files.replace(path, new, 0o644)


def _rule(learning: Learning) -> str:
    """A file is always read, so a rule that is for one moment or system must say so."""
    # The words of a rule say all that its check does.
    when = replace(learning.when, check=(), about=None)
    learning = replace(learning, when=when)
    timed = not when.always and (when.on_tools or when.error or when.finish or when.phrase)
    notes = [moments(learning) if timed else "", limits(learning)]
    return learning.text + (f" (Applies {', '.join(filter(None, notes))}.)" if any(notes) else "")


def _instinct(approved: Approved, project_name: str) -> str:
    """The format that ECC reads: flat `key: value` lines, with no escapes."""
    learning = approved.learning
    trigger, action = map(untrusted.visible, _parts(learning))
    in_project = learning.scope != GLOBAL
    fields = {
        "id": learning.id,
        "trigger": '"{}"'.format(trigger.replace('"', "'")),
        "confidence": f"{approved.confidence:g}",
        "domain": learning.domain or "general",
        "source": "plasticity",
        "scope": "project" if in_project else GLOBAL,
        "project_id": learning.scope if in_project else "",
        "project_name": project_name if in_project else "",
        "source_agent": learning.source_agent,
        "feedback_target": learning.feedback_target,
    }
    head = "".join(f"{key}: {' '.join(value.split())}\n" for key, value in fields.items() if value)
    # To ECC a rule would open another record, and a heading would end the action.
    action = re.sub(r"(?m)^#{1,2} ", "### ", re.sub(r"(?m)^[ \t]*---[ \t]*$", "***", action))
    title = learning.id.replace("-", " ").capitalize()
    return f"\n---\n{head}---\n\n# {title}\n\n## Action\n\n{action}\n"


def moments(learning: Learning) -> str:
    """Its trigger in prose, for a reader that has no triggers."""
    return ", and ".join(describe.moments(learning))


def limits(learning: Learning) -> str:
    return describe.scope(replace(learning, scope=GLOBAL), {}).partition(", ")[2]


def _parts(learning: Learning) -> tuple[str, str]:
    """A prose trigger that opens the text goes back to being the trigger."""
    only = limits(learning) and f", {limits(learning)}"
    opening = re.match(r"(When\b[^\n]{1,500}?):\s(.+)", learning.text, re.S)
    if opening and not learning.when.on_tools:
        return f"w{opening[1][1:]}{only}", opening[2]
    return moments(learning) + only, learning.text
