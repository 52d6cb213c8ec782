"""How much a memory is used."""

from typing import NamedTuple

TIERS = ("short-term", "working", "long-term")


class Tiered(NamedTuple):
    path: str
    tier: str
    """One of `TIERS`. A memory starts in the first, and the latest event stands."""
    actor: str = ""
    time: float = 0


TierEvent = Tiered
