"""How much a memory is used."""

from typing import NamedTuple


class Tiered(NamedTuple):
    path: str
    tier: str
    """short-term, working or long-term. A memory starts in the first."""
    time: float = 0


TierEvent = Tiered
