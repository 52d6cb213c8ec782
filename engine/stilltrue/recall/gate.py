"""The hook's gate: is any memory worth an agent's attention for this prompt?

A ranking always has a winner, so this asks for evidence on a scale that means the same in a store of one memory as in
one of thousands. The unit is one rare word shared with the prompt. The words must meet in a single section, since a
long memory has most words somewhere. The constants are measured by tools/bench_recall.py.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence

from stilltrue.graph import terms
from stilltrue.recall import lanes, search
from stilltrue.recall.corpus import Corpus, Key, open_corpus
from stilltrue.recall.search import Recall, Result
from stilltrue.recall.smalltalk import is_small_talk
from stilltrue.settings import Settings
from stilltrue.store.store import Store

_NEEDED, _NEEDED_BY_WORDS_ALONE = 2.8, 2.1
_USUAL_PROMPT, _PER_EXTRA_WORD = 12, 0.12
"""A long prompt shares a few words with anything."""
_USUAL_SECTION = 110
_IMAGINED = 10
"""Unrelated memories that a store is taken to have besides its own. In a store of two, no word would be rare."""
_CHARACTER = 0.3
_OPENING = 300
_RUNNER_UP = 0.5
_CROWD = 80
_E5_UNRELATED, _E5_WORDS_PER_COSINE = 0.80, 39
_WORDS_PER_DEVIATION = 0.6


def worth_showing(
    stores: Sequence[Store], settings: Settings, prompt: str, *, k: int = 3, deadline: float | None = None
) -> Recall:
    """Up to `k` memories, and often none. It downloads nothing; given a deadline, it reads no ledger either.

    The deadline, on `time.monotonic`, bounds catching up with the files and waiting for an endpoint.
    """
    if is_small_talk(prompt) or not stores:
        return Recall((), "keyword", "there was nothing to search for", ())
    with open_corpus(stores, settings, deadline=deadline) as corpus:
        scores = search.score(corpus, prompt)
        ranked = search.rank(corpus, scores, k)
        words, cues = lanes.query_terms(search.trim(prompt))
        weights = {term: _weight(corpus, term) for term in words + cues}
        meaning = _meaning(corpus, scores.get("vector", {}))
        needed = _NEEDED if meaning else _NEEDED_BY_WORDS_ALONE
        needed += _PER_EXTRA_WORD * max(0, sum(weights.values()) - _USUAL_PROMPT)
        passed = {
            key
            for key, result in ranked.items()
            if _has_evidence(corpus, key, result, weights, needed - (meaning(key) if meaning else 0))
        }
        close = _RUNNER_UP * max((result.receipt.score for result in ranked.values()), default=0)
        shown = {key: result for key, result in ranked.items() if key in passed or result.receipt.score > close}
        return search.report(corpus, shown if passed else {})


def _weight(corpus: Corpus, term: str) -> float:
    size = corpus.size + _IMAGINED
    rarity = lanes.idf(max(len(corpus.postings(term)), 1), size) / lanes.idf(1, size)
    return rarity * (_CHARACTER if len(term) == 1 else 1)


def _has_evidence(corpus: Corpus, key: Key, result: Result, weights: dict[str, float], needed: float) -> bool:
    sections = corpus.shelves[key[0]].graph.sections(key[1])
    head = f"{result.slug} {result.description}"
    opening = set(terms.words_and_cues(f"{head} {sections[0].passage[:_OPENING]}"))
    if weights and opening.issuperset(weights):  # a prompt of two words cannot share three
        return True
    for section in sections:
        counts = Counter(terms.words_and_cues(f"{head} {section.text}"))
        length = counts.total() / _USUAL_SECTION
        if sum(weight * lanes.saturation(counts[term], length) for term, weight in weights.items()) >= needed:
            return True
    return False


def _meaning(corpus: Corpus, cosines: lanes.Scores) -> Callable[[Key], float] | None:
    """What a memory's lead over the crowd is worth in words, if that can be told.

    The crowd is the nearest few dozen: the best of thousands is far ahead of their median by chance alone.
    """
    crowd = heapq.nlargest(_CROWD, cosines.values())
    if not (crowd and corpus.embedder):
        return None
    usual, size = crowd[len(crowd) // 2], len(crowd)
    if corpus.embedder.identity.startswith("intfloat/e5-small-v2 "):
        imagined = _IMAGINED // 2
        usual, worth = (usual * size + _E5_UNRELATED * imagined) / (size + imagined), float(_E5_WORDS_PER_COSINE)
    elif size >= _IMAGINED and (variance := sum((cosine - usual) ** 2 for cosine in crowd) / size):
        worth = _WORDS_PER_DEVIATION / variance**0.5
    else:
        return None
    return lambda key: worth * (cosines[key] - usual) if key in cosines else _NEEDED - _NEEDED_BY_WORDS_ALONE
