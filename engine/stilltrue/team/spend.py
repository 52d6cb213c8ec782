"""The daily cap on a model's use, for all of a team's workers together."""

from stilltrue.ledger.events import Spent
from stilltrue.models.chat import Model, NoAnswer
from stilltrue.team.database import connection

_BOOK = """
INSERT INTO stilltrue_team.spend AS spend VALUES ((now() AT TIME ZONE 'UTC')::date, %s, %s)
ON CONFLICT (day) DO UPDATE SET calls = spend.calls + excluded.calls, tokens = spend.tokens + excluded.tokens
RETURNING calls, tokens
"""


class SharedModel(Model):
    def _book(self, spent: Spent, *, within_cap: bool) -> None:
        """Committed at once, apart from the night: one that is killed has spent it all the same."""
        caps = {"calls": self._settings.daily_calls, "tokens": self._settings.daily_tokens}
        with connection(self._settings.graph) as taken, taken.transaction():
            totals = taken.execute(_BOOK, [spent.calls, spent.tokens]).fetchall()[0]
            for (unit, cap), total in zip(caps.items(), totals, strict=True):
                if within_cap and total > cap:
                    self.stopped = f"the team's daily cap of {cap:,} {unit} is reached (STILLTRUE_DAILY_{unit.upper()})"
                    raise NoAnswer(self.stopped)
