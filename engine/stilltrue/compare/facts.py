"""Memories that state one fact, held against every sentence that could be that fact in other words.

Such a memory has no heading or earlier paragraph that could narrow it, so its words can be taken loosely.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, product

from stilltrue.compare.alignment import Side, opposition, restatement
from stilltrue.compare.claims import is_record
from stilltrue.compare.gist import FILLERS, LIGHT, concept, family_of, gists, mentioned, topic, whole
from stilltrue.compare.opposition import are_parallel, heading
from stilltrue.compare.text import Sentence, Text
from stilltrue.compare.words import NUMBER

Place = tuple[int, Sentence]
"""A sentence, and where in the texts its own stands."""
PLAIN, IN_A_NOTE = 0.5, 1.5
"""By how much the case for one subject must win: between two facts, and against a sentence deep in a note."""
MET, COMMON = 12, 150
"""A fact meets only so many sentences, and none through a word that more than so many have."""
_LONGEST, _BRIEF = 300, 500
"""In characters: a sentence that is read at all, and a memory whose facts go looking for others."""


def meetings(texts: Sequence[Text]) -> Iterator[tuple[Place, Place]]:
    """Each fact, with the sentences of other texts that have most of its rarer words."""
    facts = [
        ((at, fact), _cues(fact.text))
        for at, text in enumerate(texts)
        if len(text.body) <= _BRIEF
        for fact in text.facts
    ]
    wanted = set(chain.from_iterable(cues for _, cues in facts))
    holders: dict[str, list[Place]] = defaultdict(list)
    for at, text in enumerate(texts if facts else ()):
        if text.facts or any(len(holders[cue]) <= COMMON for cue in wanted.intersection(map(concept, text.terms))):
            for sentence in (one for one in text.assertions if len(one.text) <= _LONGEST):
                for cue in wanted.intersection(_cues(sentence.text)):
                    holders[cue].append((at, sentence))
    for fact, cues in facts:
        scores = Counter[Place]()
        for found in (holders[cue] for cue in cues if len(holders[cue]) <= COMMON):
            for place in found:
                scores[place] += 1000 + COMMON - len(found)
        ranked = sorted(scores, key=lambda place: len(place[1].text) - scores[place])
        yield from ((fact, place) for place in [one for one in ranked if one[0] != fact[0]][:MET])


def disagreement(one: Text, ours: Sentence, other: Text, theirs: Sentence) -> tuple[str, str] | None:
    """The two values that cannot both be true. They are empty if one sentence denies the other."""
    margin = PLAIN if ours in one.facts and theirs in other.facts else IN_A_NOTE
    a, b = ([], []) if _are_filed_apart(ours, theirs) else (_sides(ours), _sides(theirs))
    for x, y in product(a, b):
        if (values := opposition(x, y, margin)) and not (_also_says(a, x, y) or _also_says(b, y, x)):
            return values
    return None


def is_restated(new: Text, old: Text, among: Sequence[Sentence]) -> bool:
    """Whether those sentences of `old` say all that a short text does, in any words."""
    if not new.is_short:
        return False
    if old.is_short and restatement(Side(whole(new.body)), Side(whole(old.body)), PLAIN):
        return True
    known = [Side(whole(one.text), _above(one)) for one in among]
    if all(len(gists(one.text)) == 1 for one in new.sentences):
        known += [Side(gist, _above(one)) for one in among for gist in gists(one.text)[:1]]
    margin = PLAIN if old.is_short else IN_A_NOTE
    return all(any(restatement(Side(whole(one.text)), side, margin) for side in known) for one in new.sentences)


def _sides(sentence: Sentence) -> list[Side]:
    if any(map(is_record, sentence.above)):
        return []
    around, sides, lead = mentioned(sentence.text) | _above(sentence), [], set[str]()
    for gist in gists(sentence.text):
        sides.append(Side(gist, around.difference(gist.said), lead.difference(gist.said)))
        lead.update(gist.about)
    return sides


def _are_filed_apart(ours: Sentence, theirs: Sentence) -> bool:
    """As under "Payments service" and "Search service"."""
    return any(are_parallel(heading(a), heading(b)) for a, b in product(ours.above, theirs.above))


def _above(sentence: Sentence) -> set[str]:
    return set[str]().union(*map(mentioned, sentence.above))


def _also_says(sides: list[Side], own: Side, theirs: Side) -> bool:
    """As "on Linux, and on Windows" does of either."""
    given = {value.terms for value in theirs.gist.values} - {value.terms for value in own.gist.values}
    others = [side for side in sides if side is not own and side.gist.is_denial == theirs.gist.is_denial]
    return any(
        given.intersection(value.terms for value in side.gist.values)
        or restatement(Side(theirs.gist), Side(side.gist), 0)
        for side in others
    )


@lru_cache(maxsize=50_000)
def _cues(sentence: str) -> tuple[str, ...]:
    """ "Use pnpm" and "install with npm" share only the family of their choices."""
    said = mentioned(sentence)
    families = {family for family in map(family_of, said) if family and topic(family)}
    named = {term for term in said - FILLERS if term[0] != NUMBER}
    return tuple(sorted((named - LIGHT or named) | families))
