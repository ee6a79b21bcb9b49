"""Show a learning or a proposal in full."""

import click

from plasticity.app.learnings import activity, file_state, idle, with_firings
from plasticity.app.queue import item_named, update_queue
from plasticity.cli import cards, day, emit, json_command, notice, open_store, say
from plasticity.domain import confidence, describe
from plasticity.domain.learning import Approved, as_written
from plasticity.store import Store


@json_command
@click.argument("name", metavar="ID")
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
    unused = idle(store, [approved]).get(learning.id)
    if as_json:
        fields = {key: getattr(learning, key) for key in learning.__struct_fields__}
        fields |= {key: as_written(fields[key]) for key in ("when", "only", "prevents")}
        fields["explained"] = describe.explained(learning)
        fields["idle"] = bool(unused)
        names = ("confidence", "sessions", "approved_at", "channel")
        known = {name: getattr(approved, name) for name in names}
        emit({**fields, **known, "path": path, "fired": fired.times, "last_fired": fired.last})
        return
    say(str(path), dim=True)
    say("\n".join(approved.source.removeprefix("\ufeff").splitlines()) + "\n")
    scope = describe.scope(learning, store.sessions.project_names())
    say(f"{describe.trigger(learning)}. {scope}.")
    cards.show_explained(learning)
    strength = f"Confidence {trust:.2f}, {confidence.in_words(trust)}."
    say(f"Approved {day(approved.approved_at)} ({approved.channel}). {strength}")
    say(activity(store, [approved])[learning.id])
    if unused:
        say(unused, fg="yellow")
