"""Sentences that cannot both be true, found without holding each against every other.

Only a claim that gives a value or denies something can start a conflict. Those are filed under pairs of their rarest
terms, and every sentence looks up the pairs that it has.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, groupby, product
from typing import NamedTuple

from stilltrue.compare.claims import VAGUE, Claim, claims
from stilltrue.compare.opposition import Statement, disagreement
from stilltrue.compare.text import Sentence, Text
from stilltrue.compare.values import FAMILIES, PLACINGS, SETTINGS, TOPICS
from stilltrue.compare.words import GRAMMAR, NAME, NUMBER, terms

CROWD = 24
"""More sentences than this under one pair of terms say too little, and must match in every term to meet."""
FIELD = 4
"""A subject that has this many values is a field that each memory fills in for itself."""
COPIES = 5
"""Of a sentence that many texts have, only so many copies are held against another."""
_STARTERS = frozenset({"NOT", "INSTEAD", "SET", "FOR", "THAN", "over", "one", *FAMILIES, *SETTINGS, *PLACINGS})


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
    places: dict[str, list[tuple[int, Sentence]]] = defaultdict(list)
    for place in sentences:
        places[place[1].text].append(place)
    copies = list(places.values())
    statement = lru_cache(maxsize=10_000)(lambda at, sentence: Statement(sentence, texts[at].title))
    found = []
    for first, second in _Index(list(places)).pairs():
        for pair in product(copies[first][:COPIES], copies[second][:COPIES]):
            (a, one), (b, other) = sorted(pair)
            if a != b and only in (None, a) and (values := disagreement(statement(a, one), statement(b, other))):
                found.append((a, b, Clash(one, other, values)))
    found = [(a, b, clash) for a, b, clash in set(found) if not _is_one_of_several(texts[a], texts[b], clash)]
    found.sort(key=lambda one: (one[:2], _descriptions(texts, *one), one[2]))
    return [one for _, group in groupby(found, lambda one: one[:2]) for one in _plainest(texts, list(group))]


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


class _Index:
    def __init__(self, sentences: list[str]) -> None:
        self._terms = [tuple(_with_families(terms(sentence))) for sentence in sentences]
        self._counts = Counter(chain.from_iterable(self._terms))
        self._by_pair: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._by_subject: dict[int, list[int]] = defaultdict(list)
        self._values: dict[int, set[tuple[str, ...]]] = defaultdict(set)
        for at, sentence in enumerate(sentences):
            said = set(terms(sentence))
            if not _STARTERS.isdisjoint(said) or any(mark in "".join(said) for mark in (NUMBER, "_")):
                for claim in claims(sentence):
                    if claim.value or claim.is_denial:
                        self._file(at, claim)

    def pairs(self) -> set[tuple[int, int]]:
        fields = {at for key, seen in self._values.items() if len(seen) >= FIELD for at in self._by_subject[key]}
        alike = (pair for group in self._by_subject.values() for pair in combinations(group[:CROWD], 2))
        met = ((at, other) for at in range(len(self._terms)) for other in self._met_by(at))
        return {
            (min(pair), max(pair)) for pair in chain(alike, met) if pair[0] != pair[1] and not fields.issuperset(pair)
        }

    def _file(self, at: int, claim: Claim) -> None:
        key = hash(frozenset(claim.subject))
        self._by_subject[key].append(at)
        if claim.value:
            self._values[key].add(claim.value.terms)
        shared = [term for term in {*claim.subject, *claim.conditions} - VAGUE if self._counts[term] > 1]
        rarest = sorted(shared, key=lambda term: (self._counts[term], term))[:3]
        pairs = list(combinations(rarest, 2))
        if claim.value and TOPICS.get(claim.value.family):
            pairs.append((claim.value.family, claim.value.family))
        if len(rarest) == 1 or (rarest and claim.value and rarest[0][0] == NAME):
            pairs.append((rarest[0], rarest[0]))
        for first, second in pairs:
            self._by_pair[first][second].append(at)

    def _met_by(self, at: int) -> Iterator[int]:
        own = frozenset(self._terms[at])
        yield from self._by_subject.get(hash(frozenset(term for term in own if term[0] != "~")), ())[:CROWD]
        for first in self._by_pair.keys() & own:
            seconds = self._by_pair[first]
            for second in seconds.keys() & own:
                if len(seconds[second]) <= CROWD:
                    yield from seconds[second]


def _with_families(some: Iterable[str]) -> set[str]:
    said = set(some) - GRAMMAR
    return said.union(FAMILIES[term] for term in FAMILIES.keys() & said)
