"""Pairs of memories that disagree, and what became of them."""

from typing import NamedTuple


class Disputed(NamedTuple):
    """One side of a conflict, in that memory's own ledger. The latest for a `conflict` and a `path` stands."""

    conflict: str
    path: str
    other_store: str
    """The name of the other memory's state folder."""
    other_path: str
    open: bool
    """While it is, recall shows the two together."""
    time: float = 0


ConflictEvent = Disputed
