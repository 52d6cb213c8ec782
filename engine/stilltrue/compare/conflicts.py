"""Sentences that cannot both be true."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, product
from typing import NamedTuple

from stilltrue.compare.claims import VAGUE
from stilltrue.compare.meeting import meetings
from stilltrue.compare.opposition import Statement, disagreement
from stilltrue.compare.text import Sentence, Text
from stilltrue.compare.values import FAMILIES
from stilltrue.compare.words import GRAMMAR, terms

COPIES = 5
"""Of a sentence that many texts have, only so many copies are held against another."""


class Clash(NamedTuple):
    one: Sentence
    other: Sentence
    values: tuple[str, str]
    """As each writes its own. Both are empty if one denies the other."""

    @property
    def reason(self) -> str:
        return " against ".join(self.values) if all(self.values) else "one denies what the other says"


def clashes(one: Text, other: Text) -> list[Clash]:
    return [clash for _, _, clash in clashes_among([one, other])]


def clashes_with(new: Text, texts: Sequence[Text]) -> list[tuple[int, Clash]]:
    """Each with the place in `texts` of the other side."""
    wanted = _with_families(new.terms) - VAGUE - {"use"}
    near = [
        (at, sentence)
        for at, text in enumerate(texts, 1)
        if not wanted.isdisjoint(_with_families(text.terms))
        for sentence in text.assertions
        if not wanted.isdisjoint(_with_families(terms(sentence.text)))
    ]
    found = _search([new, *texts], [*((0, sentence) for sentence in new.assertions), *near], only=0)
    return [(second - 1, clash) for _, second, clash in found]


def clashes_among(texts: Sequence[Text]) -> list[tuple[int, int, Clash]]:
    """Each with the places in `texts` of its two sides, the lower first."""
    return _search(texts, ((at, sentence) for at, text in enumerate(texts) for sentence in text.assertions))


def _search(
    texts: Sequence[Text], sentences: Iterable[tuple[int, Sentence]], only: int | None = None
) -> list[tuple[int, int, Clash]]:
    statement = lru_cache(maxsize=2000)(lambda at, sentence: Statement(sentence, texts[at].title))
    found = set()
    for (a, one), (b, other) in map(sorted, _pairs(list(sentences))):
        if a != b and only in (None, a) and (values := disagreement(statement(a, one), statement(b, other))):
            found.add((a, b, Clash(one, other, values)))
    kept = [(a, b, clash) for a, b, clash in found if not _is_one_of_several(texts[a], texts[b], clash)]
    kept.sort(key=lambda one: (one[:2], _descriptions(texts, *one), one[2]))
    return [one for _, group in groupby(kept, lambda one: one[:2]) for one in _plainest(texts, list(group))]


def _pairs(places: list[tuple[int, Sentence]]) -> Iterator[tuple[tuple[int, Sentence], ...]]:
    """A sentence that many texts have is looked up once."""
    distinct = list(dict.fromkeys(sentence.text for _, sentence in places))
    pairs = [(distinct[a], distinct[b]) for a, b in sorted(meetings(distinct))]
    copies: dict[str, list[tuple[int, Sentence]]] = {text: [] for pair in pairs for text in pair}
    for place in places:
        if place[1].text in copies:
            copies[place[1].text].append(place)
    for one, other in pairs:
        yield from product(copies[one][:COPIES], copies[other][:COPIES])


def _descriptions(texts: Sequence[Text], a: int, b: int, clash: Clash) -> int:
    return (clash.one is texts[a].description) + (clash.other is texts[b].description)


def _plainest(texts: Sequence[Text], found: list[tuple[int, int, Clash]]) -> list[tuple[int, int, Clash]]:
    """Of those between two texts. A description counts only where the bodies show nothing."""
    return [one for one in found if not _descriptions(texts, *one)] or found[:1]


def _is_one_of_several(one: Text, other: Text, clash: Clash) -> bool:
    """A text that has both sentences, or both claims, means different things by them."""
    return _has_the_like(one, clash.other, clash.one) or _has_the_like(other, clash.one, clash.other)


def _has_the_like(text: Text, theirs: Sentence, ours: Sentence) -> bool:
    wanted = set(terms(theirs.text)) - GRAMMAR
    stated = Statement(ours, text.title)
    return any(
        sentence is not ours
        and len(wanted.intersection(terms(sentence.text))) >= 0.8 * len(wanted)
        and bool(disagreement(stated, Statement(sentence._replace(above=ours.above), text.title)))
        for sentence in text.sentences
    )


def _with_families(some: Iterable[str]) -> set[str]:
    said = set(some) - GRAMMAR
    return said.union(FAMILIES[term] for term in FAMILIES.keys() & said)
