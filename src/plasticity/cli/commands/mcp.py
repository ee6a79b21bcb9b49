"""Serve your rules over MCP on stdio, to an agent that has no hooks.

Its tools are `recall`, `check` and `propose`. None of them approves anything.
"""

import runpy
from importlib.util import find_spec

import click

from plasticity.domain import PlasticityError


@click.command()
def command() -> None:
    if not find_spec("mcp"):
        raise PlasticityError(
            "It needs an extra. In your clone, run: uv tool install --force '.[mcp]'"
        )
    runpy.run_module("plasticity.mcp", run_name="__main__")
