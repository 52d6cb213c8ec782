"""Which memories can be held against each other at all, going by their frontmatter."""

from datetime import date

from stilltrue.store.facets import Facets


def hold_together(one: Facets, other: Facets) -> bool:
    """Whether both are meant for the same people on some day. A narrower audience overrides, and is no conflict."""
    start = max(one.valid_from or date.min, other.valid_from or date.min)
    end = min(one.valid_to or date.max, other.valid_to or date.max)
    return one.audience == other.audience and start <= end
