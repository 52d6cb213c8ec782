"""What people and agents say of memories, and of their own attempts."""

from typing import NamedTuple


class Rated(NamedTuple):
    path: str
    rating: str
    """helpful, not-helpful or wrong."""
    actor: str
    note: str = ""
    query: str = ""
    """What it was recalled for, if whoever rated it chose to say."""
    time: float = 0


OutcomeEvent = Rated
