"""The program's entry point, and the one place that knows both the command line and the page."""

from typing import TYPE_CHECKING

from plasticity.cli.main import run

if TYPE_CHECKING:
    from plasticity.cli.page import Page


def load_page() -> "Page":
    from plasticity.web import serving  # Flask is slow to import, and few commands need it.

    return serving


run(load_page)
