"""Follows the README in an empty home, installed from the folder, a wheel and a git URL.

Only installing uses this machine's own environment. The product gets one built from nothing.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.machine import Machine, link_tools

ROOT = Path(__file__).resolve().parent.parent
UV = str(ROOT / ".tools/bin/uv")
INSTALL = ["uv", "tool", "install", "."]
TEST = ["python3", "bootstrap.py", "test"]  # `.ci/run` runs it.


def readme_commands() -> list[list[str]]:
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    commands = [shlex.split(line, comments=True) for line in "".join(blocks).splitlines()]
    assert INSTALL in commands and TEST in commands, commands
    return [each for each in commands if each not in ([], INSTALL, TEST)]


def install(source: str, machine: Machine) -> None:
    folders = {"UV_TOOL_DIR": str(machine.home / "tools"), "UV_TOOL_BIN_DIR": str(machine.bin)}
    command = [UV, "tool", "install", "--quiet", "--python", sys.executable, source]
    subprocess.run(command, cwd=ROOT, env=os.environ | folders, check=True)


def follow(machine: Machine) -> None:
    (machine.bin / "python3").symlink_to(sys.executable)
    for words in readme_commands():
        folder = machine.project if words[0] == "plasticity" else ROOT
        code, screen = machine.terminal(words, answers=_answers(words), cwd=folder)
        assert code == 0, f"{shlex.join(words)}\n{screen}"
    call = {"tool_name": "Bash", "tool_input": {"command": "cd x && git push --force"}}
    reply = machine.hook("PreToolUse", **call)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny", reply


def set_up_plugin(machine: Machine) -> None:
    """As `/plasticity:setup` does, with this machine's package index."""
    index = {k: v for k, v in os.environ.items() if k.startswith(("UV_", "SSL_"))}
    cache = subprocess.run([UV, "cache", "dir"], capture_output=True, text=True, check=True)
    (machine.bin / "uv").symlink_to(UV)
    (machine.bin / "python3").symlink_to(sys.executable)
    environment = machine.env | index | {"UV_CACHE_DIR": cache.stdout.strip()}
    script = ["sh", ROOT / "plugin/setup.sh", "--no-schedule"]
    subprocess.run(script, env=environment, check=True, stdout=subprocess.DEVNULL)
    listed = [machine.home / ".local/bin/plasticity", "list", "--json"]
    assert subprocess.check_output(listed, env=machine.env).strip() == b"[]"
    print("The plugin's setup installs the package")


def _answers(words: list[str]) -> tuple[str, ...]:
    return ("y",) if "add" in words else ("n",)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        tools = link_tools(scratch / "tools")
        (tools / "plasticity").unlink()  # The checkout's, which must not stand in.
        subprocess.run([UV, "build", "--quiet", "--wheel", "-o", scratch], cwd=ROOT, check=True)
        (wheel,) = scratch.glob("*.whl")
        for number, source in enumerate((".", str(wheel), f"git+{ROOT.as_uri()}")):
            machine = Machine(scratch / str(number), tools)
            install(source, machine)
            follow(machine)
            print(f"The README's commands work, installed from {source}")
        set_up_plugin(Machine(scratch / "plugin", tools))


if __name__ == "__main__":
    main()
