"""Ranking profiles that were promoted or rolled back."""

from typing import NamedTuple


class Tuned(NamedTuple):
    profile: str
    """A JSON object of the ranking settings that differ from the defaults. The latest is in force."""
    time: float = 0


TuningEvent = Tuned
