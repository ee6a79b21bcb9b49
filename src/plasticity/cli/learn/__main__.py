"""Reads the hook's request on stdin, and prints what the owner is to see."""

import io
import json
import sqlite3
import sys
from contextlib import closing, redirect_stderr, redirect_stdout

import msgspec

from plasticity.cli.learn.request import Request
from plasticity.cli.learn.verbs import answer
from plasticity.cli.output import say
from plasticity.domain.errors import PlasticityError
from plasticity.install.repair import repair
from plasticity.store.paths import Paths
from plasticity.store.store import Store


def main() -> None:
    request = msgspec.convert(json.load(sys.stdin), Request)
    screen = io.StringIO()
    with redirect_stdout(screen), redirect_stderr(screen):
        try:
            with closing(Store(Paths.from_environment())) as store:
                repair(store)
                answer(store, request)
        except (PlasticityError, OSError, sqlite3.OperationalError) as error:
            say(str(error))
    sys.stdout.buffer.write(screen.getvalue().encode(errors="replace"))


if __name__ == "__main__":
    main()
