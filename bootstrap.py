"""Sets up this checkout with nothing but Python, then runs the product or its tests.

python3 bootstrap.py                  show your most broken rules and a first digest
python3 bootstrap.py test [ARGS]      run the tests; ARGS go to pytest
python3 bootstrap.py COMMAND [ARGS]   run any other `plasticity` command
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BIN = "Scripts" if os.name == "nt" else "bin"
AGENTS = ("@openai/codex@0.177.3", "@google/gemini-cli@0.72.0")


def set_up(for_tests: bool) -> Path:
    """Install the locked dependencies into `.venv`, and return its interpreter."""
    tools = ROOT / ".tools" / BIN
    if not any(tools.glob("uv*")):
        venv.create(tools.parent, with_pip=True)
        subprocess.run([tools / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    sync = [tools / "uv", "sync", "--quiet", "--frozen", "--inexact", "--compile-bytecode"]
    environment = {**os.environ, "UV_PROJECT_ENVIRONMENT": str(ROOT / ".venv")}
    environment.pop("VIRTUAL_ENV", None)

    def install(*wanted: str) -> int:
        command = [*sync, "--python", sys.executable, *wanted]
        return subprocess.call(command, cwd=ROOT, env=environment)

    if install(*(("--all-extras", "--no-extra", "semantic") if for_tests else ("--no-dev",))):
        sys.exit("The dependencies could not be installed.")
    # ONNX Runtime comes months late to each new Python.
    if for_tests and install("--all-extras"):
        print("The tests of matching by meaning will skip.", file=sys.stderr)
    return ROOT / ".venv" / BIN / "python"


def install_agents() -> None:
    """The tests that drive Codex and Gemini CLI skip without them."""
    folder, npm = ROOT / ".tools", shutil.which("npm")
    stamp, wanted = folder / "agents.txt", " ".join(AGENTS)
    if npm and os.name != "nt" and not (stamp.exists() and stamp.read_text() == wanted):
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        if subprocess.call([npm, "install", "--prefix", folder, *quiet, *AGENTS]) == 0:
            stamp.write_text(wanted)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this is what tells an older one
        sys.exit("Plasticity needs Python 3.11 or later.")
    arguments = sys.argv[1:] or ["tour"]
    python = set_up(for_tests=arguments[0] == "test")
    if arguments[0] == "test":
        install_agents()
        return subprocess.call(
            [python, "-m", "pytest", "-n", "auto", "--dist=worksteal", *arguments[1:]], cwd=ROOT
        )
    return subprocess.call([python, "-m", "plasticity", *arguments])


if __name__ == "__main__":
    sys.exit(main())
