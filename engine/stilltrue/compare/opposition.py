"""Whether two sentences disagree: they give rival values or one denies the other, and both mean the same thing.

The second part is the hard one. Any word that one has and the other's surroundings lack may be what tells them apart.
"""

from functools import cached_property, lru_cache
from itertools import product

from stilltrue.compare import lexicon
from stilltrue.compare.claims import VAGUE, Claim, claims, is_record
from stilltrue.compare.text import Sentence
from stilltrue.compare.values import AMOUNT, ANSWER, FAMILIES, PLATFORMS, TOPICS
from stilltrue.compare.words import GRAMMAR, NAME, NUMBER, content, terms, vocabulary, weight

SCOPES, _LISTINGS = vocabulary(lexicon.SCOPES), vocabulary(lexicon.LISTINGS)
_FREE = VAGUE | {"use", "run"}


class Statement:
    """A sentence in its place."""

    def __init__(self, sentence: Sentence, title: str) -> None:
        self.sentence, self._title = sentence, title
        self.claims = () if any(map(is_record, sentence.above)) else claims(sentence.text)

    @cached_property
    def said(self) -> set[str]:
        return content(self.sentence.text).union(*(claim.subject for claim in self.claims))

    @cached_property
    def headings(self) -> list[tuple[str, ...]]:
        """Innermost first. A title's numbers only tell files apart."""
        title = tuple(term for term in heading(self._title.replace("_", " ").replace("-", " ")) if term[0] != NUMBER)
        return [one for one in (*map(heading, reversed(self.sentence.above)), title) if one]

    @cached_property
    def around(self) -> set[str]:
        return self.said.union(*self.headings)

    def also_gives(self, claim: Claim) -> bool:
        """Whether it agrees with the other side's claim somewhere, as a list of several values does."""
        same = (own for own in self.claims if own.is_denial == claim.is_denial)
        if not claim.value:
            return any(set(claim.subject) - _FREE <= set(own.subject) for own in same)
        return any(set(claim.value.terms) <= set(own.subject) for own in same)


def disagreement(one: Statement, other: Statement) -> tuple[str, str] | None:
    """The two values that cannot both be true. They are empty if one sentence denies the other."""
    for ours, theirs in product(one.claims, other.claims):
        is_opposed = _are_opposed(ours, theirs) and not (one.also_gives(theirs) or other.also_gives(ours))
        if is_opposed and _same_subject(ours, theirs, one, other):
            return (ours.value.written, theirs.value.written) if ours.value and theirs.value else ("", "")
    return None


def is_telling(term: str) -> bool:
    """Whether it is enough to make one subject two."""
    return term[0] in (NAME, NUMBER) or term in SCOPES or term in FAMILIES


def are_parallel(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """As "payments service" and "search service" are."""
    return len(one) == len(other) > 1 and sum(a != b for a, b in zip(one, other, strict=True)) == 1


def _are_opposed(ours: Claim, theirs: Claim) -> bool:
    if not (ours.value and theirs.value):
        return ours.value is theirs.value and ours.is_denial != theirs.is_denial
    if ours.is_denial != theirs.is_denial or not ours.value.rules_out(theirs.value):
        return False
    is_a_limit = ours.value.family == AMOUNT and "max" in ours.subject
    return is_a_limit or (not ours.is_denial and _LISTINGS.isdisjoint((*ours.subject, *theirs.subject)))


def _same_subject(ours: Claim, theirs: Claim, one: Statement, other: Statement) -> bool:
    topic = TOPICS.get(ours.value.family, frozenset()) if ours.value else frozenset()
    shared = set(ours.subject) & set(theirs.subject)
    strength = _strength(ours, theirs, shared, topic, one, other)
    if strength < 1:
        return False
    free = _FREE | topic
    if (ours.conditions - other.around - free) or (theirs.conditions - one.around - free):
        return False
    if (ours.lead - other.around - free) and (theirs.lead - one.around - free):
        return False
    if any(map(SCOPES.__contains__, (ours.lead - other.around) | (theirs.lead - one.around))):
        return False
    if ours.value and ours.value.family == "~before" and _order(ours, shared) != _order(theirs, shared):
        return False
    extra = _extra(ours, other, free), _extra(theirs, one, free)
    return _are_incidental(ours, theirs, extra, shared) and not _under_other_headings(
        one, other, ours, theirs, strength
    )


def _strength(
    ours: Claim, theirs: Claim, shared: set[str], topic: frozenset[str], one: Statement, other: Statement
) -> float:
    """How much says that the subjects are one."""
    strength = weight(shared - VAGUE) + 0.5 * bool(shared & VAGUE)
    if topic and all({"use", *topic} & {*claim.subject, *claim.lead} for claim in (ours, theirs)):
        strength += 2
    if ours.value and ours.value.family == AMOUNT and not PLATFORMS.isdisjoint(shared):
        strength += 1
    strength += any(term[0] == NAME for term in shared)
    if not ours.value and strength < 2:
        return 0
    values = {term for claim in (ours, theirs) if claim.value for term in claim.value.terms}
    elsewhere = weight((one.said & other.said) - shared - VAGUE - values)
    return strength + (elsewhere / 2 if strength or elsewhere > 3 else 0) - 2 * (ours.leans or theirs.leans)


def _extra(claim: Claim, other: Statement, free: frozenset[str]) -> list[str]:
    return [term for term in claim.subject if term not in other.around and term not in free]


def _order(claim: Claim, shared: set[str]) -> list[str]:
    return [term for term in claim.subject if term in shared]


def _are_incidental(ours: Claim, theirs: Claim, extra: tuple[list[str], list[str]], shared: set[str]) -> bool:
    """Whether the words that only one side has are another way to say it, and not another thing."""
    if any(map(is_telling, (*extra[0], *extra[1]))):
        return False
    room = weight(shared - _FREE)
    if not ours.value or ours.value.family == ANSWER:
        denied = extra[0] if ours.is_denial else extra[1]
        room -= 1 + 2 * bool(denied)
    if all(extra):
        is_swap = _neighbours(ours, extra[0], shared) & _neighbours(theirs, extra[1], shared)
        return not is_swap and weight(extra[0]) + weight(extra[1]) < room
    claim, added = (ours, extra[0]) if extra[0] else (theirs, extra[1])
    return not added or (weight(added) <= room / 2 + 0.5 * (room > 1) and claim.subject[0] not in added)


def _neighbours(claim: Claim, extra: list[str], shared: set[str]) -> set[str]:
    """The shared terms after which the extra ones come."""
    found, last = set(), ""
    for term in claim.subject:
        if term in shared:
            last = term
        elif term in extra:
            found.add(last)
    return found


def _under_other_headings(one: Statement, other: Statement, ours: Claim, theirs: Claim, strength: float) -> bool:
    own = [
        {term for above in side.headings for term in above} - opposite.around - side.said
        for side, opposite in ((one, other), (other, one))
    ]
    if not all(own):
        return False
    if strength < 2 or all(any(term in SCOPES for term in side) for side in own):
        return True
    return any(
        are_parallel(a, b) and own[0].intersection(a) and own[1].intersection(b)
        for a, b in product(one.headings, other.headings)
    )


@lru_cache(maxsize=4096)
def heading(text: str) -> tuple[str, ...]:
    return tuple(term for term in terms(text.lstrip("0123456789. ")) if term not in GRAMMAR and term not in _FREE)
