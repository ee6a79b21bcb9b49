"""Imports the hook's modules from one file, as finding each costs more than running it.

In the hook's copy of the code, this file is the package's `__init__.py`. As with a `.pyc`, a
module whose source has changed, or that another Python packed, is imported in the usual way.
"""

import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILE = f"{sys.implementation.cache_tag}.packed"


class PackedImporter:
    def __init__(self, folder: str) -> None:
        with open(f"{folder}/{FILE}", "rb", buffering=0) as file:
            # By module: its source's path in `folder`, that file's time and size, and its code.
            self.modules: dict[str, tuple[str, int, int, bytes]] = marshal.loads(file.read())
        self.folder = folder
        self.stat = sys.modules["nt" if sys.platform == "win32" else "posix"].stat

    def find_spec(self, name: str, *_: object) -> "Any":
        if name not in self.modules:
            return None
        source, changed, size, _code = self.modules[name]
        status = self.stat(path := f"{self.folder}/{source}")
        if (status.st_mtime_ns, status.st_size) != (changed, size):
            return None
        spec = sys.modules["_frozen_importlib"].ModuleSpec(name, self, origin=path)
        spec.has_location = True
        if path.endswith("/__init__.py"):
            spec.submodule_search_locations = [path.rpartition("/")[0]]
        return spec

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: "Any") -> None:
        exec(marshal.loads(self.modules[module.__name__][3]), module.__dict__)


if __name__ == "plasticity":
    try:
        sys.meta_path.insert(0, PackedImporter(__file__[: -len("/__init__.py")]))
    except (OSError, EOFError, ValueError, TypeError):  # Missing or damaged, so only slower.
        pass
