"""Set the database aside and go back to its newest sound backup.

It asks first. The database that it replaces is kept in the backups folder.
"""

from plasticity.cli import answer, consent, json_command, open_store
from plasticity.domain.paths import Paths
from plasticity.review.publish import publish
from plasticity.store.backups import Backups


@json_command
def command(as_json: bool) -> None:
    backups = Backups(Paths.from_environment())
    backup = backups.newest_intact()
    instead = f"go back to {backup}" if backup else "start an empty one, as there is no backup"
    consent.confirm(f"Set the database aside and {instead}?")
    aside = backups.restore(backup)
    if backup:
        publish(open_store(even_if_lost=True))
    first = "" if backup else "plasticity init, then "
    advice = f"To approve the learning files that this one does not know: {first}plasticity review"
    done = {"restored": backup, "set_aside": aside}
    answer(as_json, done, f"The old database is now {aside}.", advice)
