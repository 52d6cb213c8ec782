"""What was written because someone asked, and what was kept waiting."""

from typing import NamedTuple


class Wrote(NamedTuple):
    id: str
    action: str
    """remember, correct, forget, relate and so on."""
    paths: tuple[str, ...]
    actor: str
    reason: str = ""
    time: float = 0


WriteEvent = Wrote
