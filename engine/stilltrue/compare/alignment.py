"""Lining up two gists: what they share speaks for one subject, and each word left over speaks against it.

A word that narrows the subject weighs most. So do two words in the same place, as in "read timeout" and "connect
timeout", which is how two true facts usually differ. Two wordings of one fact differ in light words, and on one side.
"""

import re
from collections.abc import Collection, Iterable, Set
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from stilltrue.compare import lexicon
from stilltrue.compare.answers import answers
from stilltrue.compare.gist import ASPECTS, FILLERS, LIGHT, SCOPES, Gist, concepts, family_of, topic
from stilltrue.compare.values import AMOUNT, ANSWER, Value
from stilltrue.compare.words import GRAMMAR, NAME, NUMBER, weight

DECISIVE, MODIFIER, CONTRAST, STRAY = 9, 2, 1, 0.5
"""What speaks against: a word that narrows, one before a shared noun, words of its own on each side, any other."""
_LISTINGS = concepts("support like know speak compatible depend also offer accept")
_IMPLIED = {AMOUNT: concepts("expire after timeout char retri delete"), ANSWER: frozenset[str]()}
_MEASURES = concepts(f"{lexicon.MEASURES} approve replica")
_NEGATING = re.compile("^(?:un|in|im|ir|non|dis)(?=[a-z]{4})")
_BOUNDS = concepts("min max")


class Side(NamedTuple):
    gist: Gist
    around: Set[str] = frozenset()
    """The concepts in the rest of its sentence, and in its headings."""
    lead: Set[str] = frozenset()
    """Those of them that the sentence said first."""


def opposition(one: Side, other: Side, margin: float) -> tuple[str, str] | None:
    """The one value in which they differ, as each writes it. Both are empty if one denies the other."""
    ours, theirs = one.gist, other.gist
    rivals, antonyms = _rivals(ours, theirs), _antonyms(ours, theirs) | _antonyms(theirs, ours)
    if antonyms:
        is_one_thing = _support(one, other, set()) - _doubt(one, other, antonyms) >= margin + 0.5
        is_said_of_it = all(gist.said[-2:-1] == ["IS"] and gist.said[-1] in antonyms for gist in (ours, theirs))
        return (
            ("", "") if is_one_thing and is_said_of_it and ours.is_denial == theirs.is_denial and not rivals else None
        )
    if ours.is_denial != theirs.is_denial:
        return ("", "") if not rivals and _denies(one, other, margin) else None
    rivals = rivals or answers(ours, theirs)
    if len(rivals) != 1 or not _is_exclusive(ours, theirs, rivals[0][0]):
        return None
    a, b = rivals[0]
    given, subject = {*a.terms, *b.terms}, topic(a.family)
    is_on_topic = bool(subject) and all(_is_only_about(gist, subject) for gist in (ours, theirs))
    support = _support(one, other, given) + is_on_topic + 0.5 * bool(subject & {*ours.about, *theirs.about})
    doubt = _doubt(one, other, subject | _IMPLIED.get(a.family, set()) | given)
    return (a.written, b.written) if support >= 1 + _is_a_tally(ours, theirs, a) and support - doubt >= margin else None


def _antonyms(ours: Gist, theirs: Gist) -> set[str]:
    """The terms of "invalid" in the one and "valid" in the other."""
    plain = {word.written.lower(): word.term for word in theirs.words if word.term not in ours.said}
    found = ((word.term, plain.get(_NEGATING.sub("", word.written.lower()))) for word in ours.words)
    return {term for pair in found if pair[1] and pair[0] not in theirs.said for term in (pair[0], pair[1])}


def _is_only_about(gist: Gist, subject: Set[str]) -> bool:
    return (set(gist.about) <= subject | LIGHT and not subject.isdisjoint(gist.about)) or gist.about == ("use",)


def _is_a_tally(ours: Gist, theirs: Gist, value: Value) -> bool:
    """Prose is full of bare numbers that count something in passing."""
    is_bare = value.family == AMOUNT and " " not in value.terms[0] and not value.is_version
    return is_bare and _MEASURES.isdisjoint((*ours.about, *theirs.about))


def restatement(new: Side, old: Side, margin: float) -> bool:
    """Whether `old` says all that `new` does."""
    ours, theirs = new.gist, old.gist
    if _grammar(ours) != _grammar(theirs) or _rivals(ours, theirs) or _is_reversed(ours, theirs):
        return False
    if not _deny_alike(ours, theirs):
        return False
    held = {*theirs.said, *(term for value in theirs.values for term in value.terms)}
    if any(value.terms[0] not in held for value in ours.values):
        return False
    if any(word.is_marked and word.term in LIGHT and word.term not in held | old.around for word in ours.words):
        return False  # `make`, in code, is no filler
    implied = frozenset[str]().union(*(topic(one.family) | _IMPLIED.get(one.family, set()) for one in ours.values))
    support = _support(new, old, set()) + len(ours.values)
    fresh = weight(_left(ours, old, implied))
    is_narrower = _left(theirs, new, implied) or len(theirs.values) > len(ours.values)
    return (
        support >= (2 if is_narrower else 1.5)
        and fresh <= support // 4
        and support - _doubt(new, old, implied) >= margin + 1
    )


def _grammar(gist: Gist) -> tuple[bool, ...]:
    said = gist.said
    return "NOT" in said or "INSTEAD" in said, "PAST" in said, "MAYBE" in said


def _deny_alike(ours: Gist, theirs: Gist) -> bool:
    """ "Rebase, never merge" has the words of "merge, never rebase"."""
    a, b = ({term for clause in _denials(gist) for term in clause} - LIGHT for gist in (ours, theirs))
    return len(a & b) * 2 >= min(len(a), len(b)) and all(
        first in other or first not in {*ours.said} & {*theirs.said}
        for gist, other in ((ours, b), (theirs, a))
        for clause in _denials(gist)
        for first in [term for term in clause[clause.index("NOT") :] if term not in GRAMMAR | LIGHT][:1]
    )


def _denials(gist: Gist) -> list[list[str]]:
    clauses = (list(group) for _, group in groupby(gist.said, lambda term: term == "BREAK"))
    return [clause for clause in clauses if "NOT" in clause]


def _is_reversed(ours: Gist, theirs: Gist) -> bool:
    """ "A calls B" and "B calls A", or "A before B" and "B before A"."""
    a, b = ([term for term in x.about if term in y.about] for x, y in ((ours, theirs), (theirs, ours)))
    moved = [at for at, (x, y) in enumerate(zip(a, b, strict=True)) if x != y]
    has_one_shape = [term for term in ours.said if term in GRAMMAR] == [term for term in theirs.said if term in GRAMMAR]
    if {"INSTEAD", "THAN", "ARROW"} & {*ours.said, *theirs.said}:
        return bool(moved)
    return has_one_shape and bool(moved) and len(ours.words) == len(theirs.words) and _swaps(ours.said, theirs.said)


def _swaps(ours: list[str], theirs: list[str]) -> bool:
    pivots = (at for at, (x, y) in enumerate(zip(ours, theirs, strict=True)) if x == y)
    return any(set(ours[:at]) & set(theirs[at + 1 :]) - GRAMMAR for at in pivots) or ours[:1] == theirs[-1:]


def _rivals(ours: Gist, theirs: Gist) -> list[tuple[Value, Value]]:
    """A value that the other side also gives is no one's rival."""
    a, b = ([one for one in x.values if one.terms[0] not in _given(y)] for x, y in ((ours, theirs), (theirs, ours)))
    return [(x, y) for x in a for y in b if x.rules_out(y)]


def _given(gist: Gist) -> set[str]:
    return {*gist.about, *(value.terms[0] for value in gist.values)}


def _is_exclusive(ours: Gist, theirs: Gist, value: Value) -> bool:
    """Whether the subject can have only one such value."""
    said = {*ours.about, *theirs.about}
    if value.family == AMOUNT and "test" in said and not said & _MEASURES and " " not in value.terms[0]:
        return False  # a running total
    if said >= _BOUNDS or (
        said & _LISTINGS and (value.family != AMOUNT or "max" not in said) and not _is_a_taste(said, value)
    ):
        return False
    if value.family == "~python" and not said & topic(value.family):
        return all(gist.said[-2:-1] == ["use"] for gist in (ours, theirs))
    return not ours.is_denial or (value.family == AMOUNT and bool(said & (_BOUNDS | concepts("more over longer"))))


def _is_a_taste(said: set[str], value: Value) -> bool:
    return "like" in said and value.family in ("~concise", "~dark", "~tabs", "~formal", "~metric")


def _denies(one: Side, other: Side, margin: float) -> bool:
    """A denial reaches only as far as its own words do, and an affirmation may be the exception to it."""
    denial, claim = (one, other) if one.gist.is_denial else (other, one)
    if denial.gist.said == ["NOT", "use", *claim.gist.said[1:2]] and claim.gist.said[0] == "use" and claim.gist.values:
        return not (denial.lead or claim.lead)  # a ban on a tool covers every use of it
    after = denial.gist.said[denial.gist.said.index("NOT") :]
    if _unknown([term for term in after if term not in GRAMMAR][:1], Side(claim.gist)):
        return False
    ours, theirs = (SCOPES & {*side.gist.said, *side.around} for side in (denial, claim))
    if theirs and ours.intersection(denial.gist.said) - theirs:
        return False
    unmet = _left(denial.gist, claim, frozenset())
    if any(value.terms[0] not in _given(claim.gist) | claim.around for value in denial.gist.values):
        return False
    placed = takewhile(lambda term: term != "IN", reversed(claim.gist.said)) if "IN" in claim.gist.said else ()
    is_an_exception = not set(placed).isdisjoint(_left(claim.gist, denial, frozenset()))
    support = _support(one, other, set()) + len(denial.gist.values)
    doubt = _doubt(one, other, frozenset()) + 1.5 * weight(unmet) + 2 * is_an_exception
    return support >= 1.5 and support - doubt >= margin + 0.5 and not _is_reversed(one.gist, other.gist)


def _support(one: Side, other: Side, values: set[str]) -> float:
    """About how many words say that the subjects are one. Light words and those only nearby count half."""
    ours, theirs = set(one.gist.about) - values, set(other.gist.about) - values
    shared, nearby = ours & theirs, (ours & other.around | theirs & one.around) - LIGHT
    return weight(shared - LIGHT) + min(1, len(shared & LIGHT) / 2) + min(weight(nearby - shared), 1 + len(shared)) / 2


def _left(gist: Gist, other: Side, implied: Set[str]) -> list[str]:
    return [term for term in _unknown(gist.about, other) if term not in implied]


def _unknown(some: Iterable[str], other: Side) -> list[str]:
    known = {*other.gist.said, *other.gist.about, *other.around}
    return [term for term in some if term not in known and term not in LIGHT]


def _doubt(one: Side, other: Side, implied: Set[str]) -> float:
    said = set(one.gist.said), set(other.gist.said)
    shared = said[0] & said[1] - GRAMMAR
    ours, theirs = _left(one.gist, other, implied), _left(other.gist, one, implied)
    if _places(one.gist, ours, shared) & _places(other.gist, theirs, shared):
        return DECISIVE
    if any(aspects & said[0] and aspects & said[1] and not aspects & shared for aspects in ASPECTS):
        return DECISIVE
    a, b = _subject(one.gist) - LIGHT, _subject(other.gist) - LIGHT
    if (a & {*ours} and b & {*theirs}) or (a and b and a.isdisjoint(b) and (a | b) & {*ours, *theirs}):
        return DECISIVE
    unmet = _unknown(one.lead, other) + _unknown(other.lead, one)
    if SCOPES.intersection(unmet):
        return DECISIVE
    chosen = [{value.family for value in side.gist.values if topic(value.family)} for side in (one, other)]
    if chosen[0] - chosen[1] and chosen[1] - chosen[0]:
        return DECISIVE
    doubt = CONTRAST * bool(ours and theirs) + STRAY * weight(unmet)
    for side, left, opposite in ((one, ours, other), (other, theirs, one)):
        doubt += sum(_cost(term, side.gist, shared) for term in left)
        light = LIGHT.intersection(opposite.gist.said) - shared - implied
        doubt += CONTRAST * bool(_places(side.gist, left, shared) & _places(opposite.gist, light, shared))
    nouns = [
        _places(side.gist, LIGHT.intersection(side.gist.said) - FILLERS - shared - implied, shared)
        for side in (one, other)
    ]
    return doubt + STRAY * bool(nouns[0] & nouns[1])


def _subject(gist: Gist) -> set[str]:
    return set(gist.said[: gist.said.index("IS")]) if "IS" in gist.said else set()


def _cost(term: str, gist: Gist, shared: set[str]) -> float:
    is_a_name = term[0] in (NAME, NUMBER) or any(word.term == term and word.is_marked for word in gist.words)
    if term in SCOPES or term[0] == NUMBER or (is_a_name and term != "api"):
        return DECISIVE if term in gist.narrowing or term in SCOPES or term[0] == NUMBER else 2
    if term in gist.narrowing:
        return 2 * weight([term])
    if any(family_of(first) and topic(family_of(first)) and second == term for first, second in pairwise(gist.said)):
        return MODIFIER  # in "has Python bindings" the choice is no answer
    is_a_modifier = any(first == term and second in shared for first, second in pairwise(gist.said))
    if is_a_modifier and gist.said[0] == term and term not in concepts("api database"):
        return MODIFIER + CONTRAST  # "the mail worker pool" is not "the worker pool"
    is_a_modifier = is_a_modifier or (term, "IS") in pairwise(gist.said)
    return (MODIFIER if is_a_modifier and term not in concepts("api database") else STRAY) * weight([term])


def _places(gist: Gist, left: Collection[str], shared: set[str]) -> set[tuple[str, str]]:
    """Between which words the left-over ones stand."""
    kept = (term for term in gist.said if term in shared or term in left or term not in LIGHT | {"IS"})
    said = [term if term in shared or term in left else "·" for term in kept]
    before = {("before", second) for first, second in pairwise(said) if first in left and second in shared}
    return before | {("after", first) for first, second in pairwise(said) if second in left and first in shared}
