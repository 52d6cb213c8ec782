"""The lanes. Each scores the served memories on its own, over all the stores as if they were one."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from stilltrue.graph import terms
from stilltrue.graph.vectors import check_space
from stilltrue.recall.corpus import Corpus, Key

if TYPE_CHECKING:
    from stilltrue.models.embedders import Embedder, Vectors

Scores = dict[Key, float]
MAX_TERMS = 64
_K1, _B = 1.2, 0.75


def query_terms(query: str) -> tuple[list[str], list[str]]:
    """The words and the cues to look up. Of too many, those at the ends are kept: what is pasted sits between."""
    return _ends(terms.words(query), MAX_TERMS), _ends(terms.cues(query), MAX_TERMS // 4)


def _ends(found: list[str], limit: int) -> list[str]:
    unique = list(dict.fromkeys(found))
    return unique if len(unique) <= limit else unique[: limit // 2] + unique[-limit // 2 :]


def bm25(corpus: Corpus, wanted: Iterable[str]) -> Scores:
    scores: Scores = defaultdict(float)
    size = corpus.size
    mean_length = sum(sum(shelf.served.values()) for shelf in corpus.shelves) / max(size, 1)
    for term in wanted:
        postings = corpus.postings(term)
        rarity = idf(len(postings), size)
        for key, count, length in postings:
            scores[key] += rarity * saturation(count, length / mean_length)
    return dict(scores)


def idf(having: int, size: int) -> float:
    return math.log(1 + (size - having + 0.5) / (having + 0.5))


def saturation(count: int, relative_length: float) -> float:
    return count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * relative_length))


def cosines(corpus: Corpus, embedder: Embedder, query: Vectors) -> Scores:
    """Each memory's likeness to the query, which is that of its best section."""
    import numpy as np

    scores: Scores = {}
    for place, shelf in enumerate(corpus.shelves):
        check_space(shelf.graph, embedder, len(query))
        best: dict[int, float] = {}
        for batch in shelf.graph.vectors():
            memories, vectors = zip(*batch, strict=True)
            matrix = np.frombuffer(b"".join(vectors), np.float32).reshape(len(batch), -1)
            for memory, cosine in zip(memories, np.einsum("ij,j->i", matrix, query).tolist(), strict=True):
                if cosine > best.get(memory, -2):
                    best[memory] = cosine
        scores |= {(place, memory): cosine for memory, cosine in best.items() if memory in shelf.served}
    return scores
