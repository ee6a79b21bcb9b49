"""When each session first had each learning, by its transcript or by the hook's ledger."""

from plasticity.runtime.ledger import HELD
from plasticity.store.database import Table


class Deliveries(Table):
    def first(self) -> dict[tuple[str, str], float]:
        """By learning and session id. Collect the firings beforehand."""
        rows = self.db.execute(
            """SELECT learning, session, min(at) FROM (
                 SELECT learning, session, first AS at FROM firings WHERE outcome != ?
                 UNION ALL SELECT learning, id, at FROM exposures JOIN sessions ON number = session
               ) GROUP BY 1, 2""",
            (HELD,),
        )
        return {(learning, session): at for learning, session, at in rows}
