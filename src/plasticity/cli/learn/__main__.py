"""Reads the hook's request on stdin, and prints what the owner is to see."""

import io
import json
import re
import sqlite3
import sys
from contextlib import closing, redirect_stderr, redirect_stdout

import msgspec

from plasticity.app import home
from plasticity.cli.learn import verbs
from plasticity.cli.output import say
from plasticity.domain.errors import PlasticityError
from plasticity.domain.proposal import Proposal, Verdict
from plasticity.store.store import Store

_VERDICTS: dict[str, Verdict] = {"approve": "approve", "reject": "reject", "defer": "defer"}
_LOOKS_LIKE_ID = re.compile(r"\d+|[\w.]+(?:-[\w.]+)+")
_SCOPE = re.compile(r"--(global|project)\s+(.*)", re.S)


def answer(store: Store, request: verbs.LearnRequest) -> None:
    """Tell `/learn apply` from `/learn apply migrations before tests`, and do what was meant."""
    verb, *names = request.words.replace(",", " ").split() or [""]
    verb = verb.lower()
    if not verb:
        verbs.show(store, request)
    elif verb == "keep" and not names:
        verbs.keep_offer(store, request)
    elif verb == "publish" and not names:
        from plasticity.cli.page import open_in_background

        say(open_in_background(approving=request.channel.owner_present))
    elif verb == "undo" and all(map(store.learnings.find, names)):
        verbs.take_back(store, request, names)
    elif verb == "approve" and (form := _with_form(store, names)):
        verbs.give_verdict(store, request, [form], "approve", names[1].lower())
    elif verb in (*_VERDICTS, "apply", "keep") and (
        (picked := verbs.find_proposals(store, request, names)) is not None
    ):
        if verb == "apply":
            verbs.apply_staged(store, request, picked)
        else:
            verbs.give_verdict(store, request, picked, _VERDICTS.get(verb, "approve"))
    elif verb in (*_VERDICTS, "apply", "undo") and all(map(_LOOKS_LIKE_ID.fullmatch, names)):
        raise PlasticityError(
            f"Nothing was changed: not all of {', '.join(names)} can be found. See the ids with "
            "/learn. If you meant a rule, put it in quotes."
        )
    else:
        scoped = _SCOPE.fullmatch(text := request.words.strip())
        scope, text = scoped.groups() if scoped else ("", text)
        quoted = text[0] == text[-1] == '"' and text.count('"') == 2
        verbs.keep_words(store, request, text[1:-1].strip() if quoted else text, scope)


def _with_form(store: Store, names: list[str]) -> Proposal | None:
    """The proposal in `ID FORM`, such as `grow-testing agent`."""
    proposal = store.proposals.find(names[0]) if len(names) == 2 else None
    return proposal if proposal and names[1].lower() in proposal.choices else None


def main() -> None:
    request = msgspec.convert(json.load(sys.stdin), verbs.LearnRequest)
    screen = io.StringIO()
    with redirect_stdout(screen), redirect_stderr(screen):
        try:
            with closing(home.open_store()) as store:
                home.follow_upgrade(store)
                answer(store, request)
        except (PlasticityError, OSError, sqlite3.OperationalError) as error:
            say(str(error))
    sys.stdout.buffer.write(screen.getvalue().encode(errors="replace"))


if __name__ == "__main__":
    main()
