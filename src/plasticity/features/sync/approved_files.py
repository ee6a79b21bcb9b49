"""The files, other than learnings, that approvals have written."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from plasticity.domain.ids import sha256
from plasticity.domain.proposal import Change, FileChange
from plasticity.store.database import Table

_decode = msgspec.json.Decoder(tuple[Change, ...]).decode


class ApprovedFiles(Table):
    def versions(self) -> Iterator[tuple[Path, str, bool]]:
        """The hash of each text that an approval wrote or replaced, and whether it was growth."""
        rows = self.db.execute(
            """SELECT changes, json_extract(body, '$.kind')
               FROM decisions LEFT JOIN proposals USING (key)
               WHERE verdict = 'approve' AND instr(changes, '"type":"file"')"""
        )
        for changes, kind in rows:
            for change in _decode(changes):
                if isinstance(change, FileChange) and change.after is not None:
                    for digest in filter(None, (change.before, sha256(change.after))):
                        yield Path(change.path), digest, kind == "grow"
