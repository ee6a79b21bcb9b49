"""What a check may look up beyond its action.

Every answer may be None, for unknown, and a check then says that it cannot tell. Paths and
folders are absolute, as `Case.absolute` makes them.
"""

from plasticity.runtime.checkouts import root_of
from plasticity.runtime.startup import exists, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from plasticity.runtime.added import Version

FILE_LIMIT = 1_000_000
"""The bytes of the largest file that a check reads."""
_MATCH_LIMIT = 1000


class Facts:
    """Knows nothing, as is mostly so in a replay. Each source overrides what it does know."""

    is_past = False
    """Whether the action is being replayed. The agent cannot then be asked for proof."""

    def __init__(self) -> None:
        self.versions: dict[tuple[str, str], Version] = {}
        """The latest parses, by path and text. They fill in lazily, so threads must share none."""

    def root(self, path: str) -> "str | None":
        """The top of the checkout that holds the path, or nothing if it is in none."""
        return None

    def exists(self, path: str) -> "bool | None":
        return None

    def matching(self, glob: str) -> "Sequence[str] | None":
        """The files and folders that the shell would make of a glob."""
        return None

    def is_folder(self, path: str) -> "bool | None":
        return None

    def tracked(self, path: str) -> "bool | None":
        """Whether git tracks the file, or any file in the folder."""
        return None

    def text(self, path: str) -> "str | None":
        """Also None for a file that is missing or past `FILE_LIMIT`."""
        return None

    def branch(self, folder: str) -> "str | None":
        """The branch that is checked out, or nothing if none is."""
        return None

    def staged(self, folder: str) -> "Sequence[str] | None":
        """The files that a plain commit would add or change, from the root."""
        return None

    def unstaged(self, folder: str) -> "Mapping[str, bool] | None":
        """The files that adding everything would stage, from the root, and whether each is new."""
        return None


class Disk(Facts):
    """The machine as it is now, for the hook."""

    def root(self, path: str) -> str:
        return root_of(path.replace("\0", ""))

    def exists(self, path: str) -> bool:
        return "\0" not in path and exists(path)

    def matching(self, glob: str) -> "Sequence[str] | None":
        from glob import iglob
        from itertools import islice

        # `**` is one level, as it is to bash, which also keeps this from walking a large tree.
        return None if "\0" in glob else [*islice(iglob(glob), _MATCH_LIMIT)]

    def is_folder(self, path: str) -> bool:
        return self.exists(f"{path}/.")

    def tracked(self, path: str) -> "bool | None":
        if not (root := self.root(path)):
            return False
        listed = _git(root, "ls-files", "--", path)
        return None if listed is None else bool(listed)

    def text(self, path: str) -> "str | None":
        import stat

        from plasticity.runtime.startup import system

        try:
            status = system.stat(path)
        except (OSError, ValueError):
            return None
        return read(path) if stat.S_ISREG(status.st_mode) and status.st_size <= FILE_LIMIT else None

    def branch(self, folder: str) -> "str | None":
        if not (root := self.root(folder)):
            return None
        from plasticity.runtime.project import git_folder

        _, named, branch = read(f"{git_folder(root)}/HEAD").strip().partition("ref: refs/heads/")
        if branch == ".invalid":  # The refs are in a reftable, which only git reads.
            return (_git(root, "branch", "--show-current") or "").strip() or None
        return branch if named else ""

    def staged(self, folder: str) -> "Sequence[str] | None":
        listed = _git(
            folder, "diff", "--cached", "--name-only", "--no-relative", "--diff-filter=d", "-z"
        )
        return None if listed is None else listed.split("\0")[:-1]

    def unstaged(self, folder: str) -> "Mapping[str, bool] | None":
        listed = _git(
            folder, "status", "--porcelain", "--no-renames", "--untracked-files=all", "-z"
        )
        if listed is None:
            return None
        return {row[3:]: row[1] == "?" for row in listed.split("\0")[:-1] if row[1] not in " D"}


def _git(folder: str, *arguments: str) -> "str | None":
    from plasticity.runtime import git  # It imports `subprocess`, and most facts need none.

    return git.output(folder, *arguments)
