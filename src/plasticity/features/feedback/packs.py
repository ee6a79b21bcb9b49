"""Reads packs: those that come with Plasticity, and the owner's own in `packs/`."""

import tomllib
from functools import lru_cache
from pathlib import Path

import msgspec

from plasticity.domain.errors import PlasticityError
from plasticity.domain.settings.growing import Feedback
from plasticity.features.feedback.pack import FORMAT, Pack, stacked
from plasticity.store.store import Store

DEFAULT = "default"
SIZE_LIMIT = 256 * 1024
_BUILT_IN = Path(__file__).with_name("builtin_packs")


def available(store: Store) -> dict[str, Path]:
    """By name. The owner's pack replaces a built-in one of its name, other than the default."""
    paths = [
        *_BUILT_IN.glob("*.toml"),
        *(store.paths.home / "packs").glob("[!.]*.[tT][oO][mM][lL]"),
    ]
    return dict(sorted({**{p.stem.lower(): p for p in paths}, DEFAULT: _default()}.items()))


def in_use(store: Store) -> Pack:
    paths, names = available(store), [name.strip().lower() for name in store.config[Feedback].packs]
    if unknown := [name for name in names if name not in paths]:
        raise PlasticityError(
            f"There is no pack {unknown[0]!r}; there are {', '.join(paths)}. Mend `packs` under "
            f"[feedback] in {store.paths.config}."
        )
    return stacked([*(read(paths[name]) for name in names if name != DEFAULT), default()])


@lru_cache(maxsize=1)
def default() -> Pack:
    return read(_default())


def read(path: Path) -> Pack:
    if path.stat().st_size > SIZE_LIMIT:
        raise PlasticityError(f"{path} is larger than the limit of 256 KiB.")
    try:
        tables = _lowered(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        if not isinstance(tables, dict) or str(tables.setdefault("format", FORMAT)) != str(FORMAT):
            raise PlasticityError(f"{path} is not in format {FORMAT}. Upgrade Plasticity.")
        return msgspec.convert(tables, Pack, strict=False)
    except UnicodeDecodeError:
        raise PlasticityError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise PlasticityError(f"{path} is not a valid pack: {error}".replace("$.", "")) from None


def _default() -> Path:
    return _BUILT_IN / f"{DEFAULT}.toml"


def _lowered(value: object) -> object:
    if isinstance(value, dict):
        return {key.lower(): _lowered(each) for key, each in value.items()}
    return list(map(_lowered, value)) if isinstance(value, list) else value
