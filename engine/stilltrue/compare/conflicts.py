"""Sentences that cannot both be true."""

import re
from collections.abc import Sequence
from itertools import combinations, product
from typing import NamedTuple

from stilltrue.compare.text import Sentence, Text


class Clash(NamedTuple):
    one: Sentence
    other: Sentence
    reason: str
    """Such as `30 seconds against 60 seconds`."""


def clashes(one: Text, other: Text) -> list[Clash]:
    pairs = (pair for pair in product(one.sentences, other.sentences) if pair[0].text != pair[1].text)
    return [Clash(a, b, "the numbers differ") for a, b in pairs if re.split(r"\d+", a.text) == re.split(r"\d+", b.text)]


def clashes_with(new: Text, texts: Sequence[Text]) -> list[tuple[int, Clash]]:
    """Each with the place in `texts` of the other side."""
    return [(at, clash) for at, text in enumerate(texts) for clash in clashes(new, text)]


def clashes_among(texts: Sequence[Text]) -> list[tuple[int, int, Clash]]:
    """Each with the places in `texts` of its two sides, the lower first."""
    return [(a, b, clash) for a, b in combinations(range(len(texts)), 2) for clash in clashes(texts[a], texts[b])]
