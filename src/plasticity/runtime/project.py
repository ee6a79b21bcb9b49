"""A project's id: the same for every worktree, clone and machine. Starts no `git` process."""

from plasticity.runtime.rules import GLOBAL
from plasticity.runtime.startup import OS, exists, read, sha256


def normalize_origin(url: str) -> str:
    """`https://me:token@Host/a/b.git` and `git@host:a/b` are both `host/a/b`."""
    scheme, found, rest = url.strip().partition("://")
    host, slash, path = (rest if found else scheme).partition("/")
    host = host.rpartition("@")[2]
    if not found:
        host = host.replace(":", "/", 1).rstrip("/")
    return (host + slash + path).lower().rstrip("/").removesuffix(".git")


def digest(identity: str) -> str:
    return sha256(identity)[:12]


def locate(folder: str) -> "tuple[str, str] | None":
    """The main worktree and the normalized origin of the repository that holds `folder`."""
    root = (folder.replace("\\", "/") if OS == "windows" else folder).rstrip("/")
    while not exists(root + "/.git"):
        root, slash, _ = root.rpartition("/")
        if not slash:
            return None
    git = root + "/.git"
    pointer = read(git)
    if pointer.startswith("gitdir:"):
        git = _resolve(root, pointer[7:].strip())
        common = read(git + "/commondir").strip()
        if common:  # A linked worktree. A submodule has none, and is its own project.
            git = _resolve(git, common)
            root = git.removesuffix("/.git")
    return root, normalize_origin(_origin(read(git + "/config")))


def project_id(folder: str) -> str:
    found = locate(folder) if folder else None
    return digest(found[1] or found[0]) if found else GLOBAL


def _origin(config: str) -> str:
    inside = False
    for text in config.splitlines():
        key, _, value = text.strip().partition("=")
        if key.startswith("["):
            inside = key.lower().split() == ["[remote", '"origin"]']
        elif inside and key.strip().lower() == "url":
            return value.strip().strip('"')
    return ""


def _resolve(base: str, path: str) -> str:
    parts = [] if path.startswith("/") or path[1:2] == ":" else base.split("/")
    for part in path.split("/"):
        if part == "..":
            parts.pop()
        elif part != ".":
            parts.append(part)
    return "/".join(parts)
