"""Texts that say the same thing."""

from collections.abc import Sequence
from itertools import combinations

from stilltrue.compare.conflicts import clashes
from stilltrue.compare.text import Text
from stilltrue.graph.terms import words


def is_copy(one: Text, other: Text) -> bool:
    """The same but for case and spacing."""
    return one.body.casefold().split() == other.body.casefold().split()


def likeness(one: Text, other: Text) -> float:
    """The share of their words that both have, from 0 to 1."""
    ours, theirs = set(words(one.body)), set(words(other.body))
    return len(ours & theirs) / (len(ours | theirs) or 1)


def is_duplicate(one: Text, other: Text) -> bool:
    """A copy, or nearly. One may add a little to the other, but texts that disagree are no duplicates."""
    return likeness(one, other) >= 0.75 and not clashes(one, other)


def repeats(new: Text, old: Text) -> bool:
    """Whether `old`, however long, already says all that `new` does."""
    return any(is_duplicate(new, Text(sentence.text)) for sentence in old.sentences) or is_copy(new, old)


def duplicates_among(texts: Sequence[Text]) -> list[tuple[int, int]]:
    """Pairs of places in `texts`, the lower first. Many alike are joined by a few pairs, not by every one."""
    return [(a, b) for a, b in combinations(range(len(texts)), 2) if is_duplicate(texts[a], texts[b])]
