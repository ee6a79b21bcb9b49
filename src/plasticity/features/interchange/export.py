"""Writes learnings for another machine, another tool, or an instructions file."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from plasticity.domain.errors import PlasticityError
from plasticity.domain.learning import Approved, Learning
from plasticity.features.interchange.formats import bullets, ecc, native
from plasticity.learn import sharing
from plasticity.safety import privacy
from plasticity.store import files
from plasticity.store.store import Store

Format = Literal["plasticity", "ecc", "block"]

_EARLIER_EXPORT = re.compile(rb'\s*\Z|\{\s*"plasticity_export"|# Instincts exported by Plasticity')


@dataclass(frozen=True)
class Export:
    format: Format
    text: str
    exported: list[str]
    withheld: dict[str, list[privacy.Finding]]
    drafts: list[str]
    """Left out, because the format has no way to say that they are not in force."""


def export(
    store: Store, learnings: Sequence[Approved], form: Format, allowed: Collection[str] = ()
) -> Export:
    names = store.sessions.project_names()
    parts: list[tuple[Approved, str]] = []
    withheld, drafts = {}, []
    for each in sorted(map(sharing.without_evidence, learnings), key=lambda e: e.learning.id):
        learning, project = each.learning, names.get(each.learning.scope, "")
        if form == "plasticity":
            text = f"{each.source}\n{project}"
        elif learning.level == "draft":
            drafts.append(learning.id)
            continue
        else:
            text = ecc.render(each, project) if form == "ecc" else _rule(learning)
        if found := sharing.private_parts(store, learning, text, allowed):
            withheld[learning.id] = found
        else:
            parts.append((each, text))
    if form == "plasticity":
        whole = native.render((each for each, _ in parts), names)
    else:
        texts = [text for _, text in parts]
        whole = ecc.HEADER + "".join(texts) if form == "ecc" else bullets.render_block(texts)
    return Export(form, whole, [each.learning.id for each, _ in parts], withheld, drafts)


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
    when = learning.when
    timed = not when.always and (when.on_tools or when.error or when.finish or when.phrase)
    notes = [ecc.moments(learning) if timed else "", ecc.limits(learning)]
    return learning.text + (f" (Applies {', '.join(filter(None, notes))}.)" if any(notes) else "")
