"""A file glob, read as `.gitignore` reads one, as an RE2 pattern."""

import re

_PART = re.compile(r"(?:^|(?<=[/{,]))\*\*/|\*\*|\[[!^]?[^\]\[]+\]|.", re.S)
_WILD = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_BRACES = {"{": "(?:", ",": "|", "}": ")"}


def to_pattern(glob: str) -> str:
    """It is tried on a file's whole path, and on its path from `~` and from the project's root."""
    glob = glob.replace("\\", "/")
    anywhere = "/" not in glob.rstrip("/")
    glob, balanced = glob.removeprefix("./").rstrip("/"), glob.count("{") == glob.count("}")
    parts, depth = [], 0
    for part in _PART.findall(glob):
        if balanced and (part == "{" or (depth and part in _BRACES)):
            depth += {"{": 1, "}": -1}.get(part, 0)
            parts.append(_BRACES[part])
        elif len(part) > 2 and part.startswith("["):
            # `app/[id]/page.tsx` names a folder far more often than a class of letters.
            parts.append(f"(?:{part.replace('[!', '[^')}|{re.escape(part)})")
        else:
            parts.append(_WILD.get(part) or re.escape(part))
    start = "(?:^|/)" if anywhere else "^"
    if glob.startswith("/"):
        start, parts = "^/?", parts[1:]
    return f"(?s){start}{''.join(parts)}{'$' if glob.endswith('*') and not anywhere else '(?:/|$)'}"
