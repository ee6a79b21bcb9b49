"""The packages that a project's manifest depends on."""

import re
from collections.abc import Callable, Iterator

GLOBS = (
    *("package.json", "composer.json", "pyproject.toml", "Cargo.toml", "Pipfile"),
    *("requirements*.txt", "go.mod", "Gemfile", "*.csproj", "build.gradle", "build.gradle.kts"),
)

_SECTION = r"(?i).*(?:dependencies|dependency-groups|packages)$|require(?:-dev)?$"
_NAME = r"(?m)^[ \t]*(\w[\w.-]*)"
_LINES = {
    "txt": _NAME,
    "mod": r"(?m)^(?:require)?[ \t]+(\S+) v\S+[ \t\r]*$",
    "Gemfile": r"""(?m)^[ \t]*gem[ (]+['"]([^'"]+)""",
    "csproj": r'<PackageReference\s+Include="([^"]+)"',
    **dict.fromkeys(("gradle", "kts"), r"""['"][\w.-]+:([\w.-]+)(?::[^'"\s]+)?['"]"""),
}


def listed(folder: str, text_of: Callable[[str], str | None]) -> set[str]:
    """The packages of the manifests that are in this folder."""
    paths = [f"{folder}/{glob.replace('*', '')}" for glob in GLOBS]
    return {name for path in paths for name in added(path, "", text_of(path) or "")}


def added(path: str, before: str, after: str) -> list[str]:
    """The packages that only `after` names. None are, if either text cannot be read."""
    ending = re.split(r"[./\\]", path)[-1]
    try:
        return sorted(_packages(ending, after) - _packages(ending, before))
    except (ValueError, RecursionError):
        return []


def _packages(ending: str, text: str) -> set[str]:
    text = text.removeprefix("\ufeff")
    if ending in _LINES:
        return set(re.findall(_LINES[ending], text))
    if ending == "json":
        from json import loads
    else:
        from tomllib import loads  # type: ignore[assignment]
    return set(_in_sections(loads(text), "")) if text.strip() else set()


def _in_sections(value: object, section: str) -> Iterator[str]:
    """`section` is the key above the value, if that holds dependencies."""
    if isinstance(value, list) and section:
        yield from (name for item in value for name in re.findall(_NAME, str(item)))
    elif isinstance(value, dict):
        for key, item in value.items():
            if section and not isinstance(item, list):
                yield key
            else:
                yield from _in_sections(item, key if re.match(_SECTION, key) else section)
