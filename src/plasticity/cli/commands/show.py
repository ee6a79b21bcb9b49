"""Show a learning or a proposal in full."""

import click

from plasticity.app.learnings import file_state, with_firings
from plasticity.app.queue import item_named, update_queue
from plasticity.cli import cards
from plasticity.cli.context import open_store
from plasticity.cli.output import day, emit, json_option, notice, say
from plasticity.domain import confidence, describe
from plasticity.domain.learning import Approved, as_written
from plasticity.store.store import Store


@click.command()
@click.argument("name", metavar="ID")
@json_option
def command(name: str, as_json: bool) -> None:
    store = open_store()
    # Any other name may be that of a file that has only just been written.
    item = None if store.learnings.find(name) else item_named(store, update_queue(store), name)
    if item is None:
        _show(store, store.learnings.get(name), as_json)
    elif as_json:
        emit(item.summary())
    else:
        cards.show_item(item)


def _show(store: Store, approved: Approved, as_json: bool) -> None:
    learning, trust = approved.learning, approved.confidence
    path = store.paths.learning(learning.id)
    ((_, fired),) = with_firings(store, [approved])
    if (state := file_state(store, approved)) == "deleted":
        notice(f"{path} was deleted, so this learning is not delivered.")
    elif state == "edited":
        notice(f"{learning.id} was edited after approval; the approved text is still in force.")
        notice(f"Review the edit: plasticity review {learning.id}")
    if as_json:
        fields = {key: getattr(learning, key) for key in learning.__struct_fields__}
        fields |= {key: as_written(fields[key]) for key in ("when", "only", "prevents")}
        known = {
            key: getattr(approved, key)
            for key in ("confidence", "sessions", "approved_at", "channel")
        }
        emit({**fields, **known, "path": path, "fired": fired.times, "last_fired": fired.last})
        return
    say(str(path), dim=True)
    say("\n".join(approved.source.removeprefix("\ufeff").splitlines()) + "\n")
    say(
        f"{describe.trigger(learning)}. {describe.scope(learning, store.sessions.project_names())}."
    )
    say(
        f"Approved {day(approved.approved_at)} ({approved.channel}). "
        f"Confidence {trust:.2f}, {confidence.in_words(trust)}."
    )
    say(
        f"Fired {describe.count(fired.times, 'time')} "
        f"in {describe.count(fired.sessions, 'session')}; last {day(fired.last)}."
    )
