"""Loads a package's compiled module without the Python around it.

`tree_sitter_bash` imports `importlib.resources`, and `tree_sitter` imports `typing`. Together
they would take the hook longer than all else that it does.
"""

import sys

from plasticity.runtime.startup import exists

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load(package: str, module: str) -> "Any":
    # Only the hook runs without `site`. Any other process may want the whole package later.
    if sys.flags.no_site and package not in sys.modules:
        empty = type(sys)(package)
        empty.__path__ = [f"{each}/{package}" for each in sys.path if exists(f"{each}/{package}")]
        sys.modules[package] = empty
    return __import__(f"{package}.{module}", fromlist=["_"])
