"""How the hook runs the command line, on the same folders that the snapshot was built for."""

import os
import sys

from plasticity.runtime.hook.session import Session


def command(*arguments: str) -> list[str]:
    return [sys.executable, "-I", "-m", "plasticity", *arguments]


def environment(session: Session) -> dict[str, str]:
    claude = session.meta["claude"]
    # Naming the default folder would make `claude` look for its login somewhere else.
    default = claude == os.path.join(os.path.expanduser("~"), ".claude")
    return {
        **os.environ,
        **({} if default else {"CLAUDE_CONFIG_DIR": claude}),
        "PLASTICITY_HOME": session.meta["home"],
        "PLASTICITY_STATE": session.state,
    }
