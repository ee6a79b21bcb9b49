"""Does what the words after `/learn` ask for, and keeps them as a rule if they ask for nothing."""

import io
import json
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing, redirect_stderr, redirect_stdout

import msgspec

from plasticity.app import home
from plasticity.cli import notice, say
from plasticity.cli.learn import LearnRequest, words
from plasticity.cli.learn.deciding import Deciding
from plasticity.cli.learn.managing import Managing
from plasticity.cli.main import collect_seldom
from plasticity.cli.overview import show_overview
from plasticity.cli.page import open_in_background
from plasticity.domain import PlasticityError
from plasticity.domain.paths import Paths
from plasticity.store import Store, database

_AS_A_RULE = "If you meant a rule, put it in quotes."


def answer(store: Store, request: LearnRequest) -> None:
    deciding = Deciding(store, request)
    if _as_verb(deciding, *words.split(request.words)):
        return
    if why := words.refusal(request.words, store.learnings.find):
        raise PlasticityError(f"Nothing was changed: {why}\n{_AS_A_RULE}")
    deciding.keep_words(*words.rule_in(request.words))


def _as_verb(deciding: Deciding, verb: str, names: list[str]) -> bool:
    """False unless the verb can take these words: `list assumptions first` is a rule."""
    managing, present = Managing(deciding), deciding.channel.owner_present
    plain: dict[str, Callable[[], object]] = {
        "": deciding.show,
        "review": deciding.show,
        "list": managing.list,
        "show": managing.list,
        "status": lambda: show_overview(deciding.store, deciding.request.folder, in_session=True),
        "rules": managing.rules,
        "publish": lambda: say(open_in_background(approving=present)),
    }
    with_ids = {"show": managing.show, "retire": managing.retire, "block": managing.block}
    if verb == "help":
        say(words.HELP + f"\n\nNothing was changed. {_AS_A_RULE}" * bool(names))
    elif names and verb in with_ids and with_ids[verb](names):
        pass
    elif verb in plain and words.only_point(names):
        plain[verb]()
    elif verb == "why":
        if not names or not managing.show(names):
            managing.why()
    elif verb == "allow":
        return managing.allow(names)
    elif verb in with_ids and not names:
        raise PlasticityError(f"Say what to {verb}: /learn {verb} ID. See the ids with /learn list")
    else:
        decides = verb in ("approve", "reject", "defer", "apply", "keep", "undo")
        return decides and deciding.decide(verb, names)
    return True


def main() -> None:
    collect_seldom()
    request = msgspec.convert(json.load(sys.stdin), LearnRequest)
    screen = io.StringIO()
    with redirect_stdout(screen), redirect_stderr(screen):
        try:
            with closing(home.open_store()) as store:
                notice(*home.follow_upgrade(store))
                answer(store, request)
        except (PlasticityError, OSError) as error:
            say(str(error))
        except sqlite3.Error as error:
            if database.is_bug(error):
                raise
            say(database.explain(error, Paths.from_environment().database))
    sys.stdout.buffer.write(screen.getvalue().encode(errors="replace"))


if __name__ == "__main__":
    main()
