"""Fusing the lanes by reciprocal rank, and following links from the best of what they found."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from stilltrue.recall.corpus import Corpus, Key
from stilltrue.recall.lanes import Scores

RRF_K = 10
WEIGHTS = {"keyword": 1.0, "vector": 1.0, "exact": 0.3}
HOP = 0.15
_SEEDS = 3
_DEPTH = 50
_LEAST_LEAD = 0.01


class Credit(NamedTuple):
    """What one lane gave one memory."""

    lane: str
    rank: int
    points: float
    via: tuple[Key, ...] = ()


Credits = dict[Key, list[Credit]]


def fuse(lanes: Mapping[str, Scores], k: int) -> Credits:
    """Each reciprocal rank is scaled by the memory's lead in that lane: a distant second is not a close one."""
    credits: Credits = defaultdict(list)
    for lane, scores in lanes.items():
        top, floor = _range(lane, scores)
        for rank, key in _ranks(scores, max(k, _DEPTH)):
            weight = WEIGHTS[lane]
            if lane == "keyword" and "vector" in lanes and key not in lanes["vector"]:
                weight += WEIGHTS["vector"]  # it has no vector yet, or may not have one, and must not lose by that
            lead = max((scores[key] - floor) / (top - floor), _LEAST_LEAD) if top > floor else 1
            credits[key].append(Credit(lane, rank, weight * lead / (RRF_K + rank)))
    return dict(credits)


def follow_links(corpus: Corpus, credits: Credits, hops: int) -> None:
    """Credit the neighbours of the best few memories, then theirs, each with a part of what led to it."""
    seeds = best(corpus, credits, _SEEDS)
    trails: list[tuple[float, tuple[Key, ...]]] = [(total(credits[key]), (key,)) for key in seeds]
    reached: dict[Key, tuple[float, tuple[Key, ...]]] = {}
    for _ in range(hops):
        steps = [(points * part, (*trail, key)) for points, trail in trails for key, part in _steps(corpus, trail)]
        trails = []
        for points, trail in sorted(steps, key=lambda step: -step[0]):
            if trail[-1] not in reached:
                reached[trail[-1]] = points, trail[:-1]
                trails.append((points, trail))
        if not trails:
            break
    for rank, key in _ranks({key: points for key, (points, _) in reached.items()}, len(reached)):
        credits.setdefault(key, []).append(Credit("link", rank, *reached[key]))


def best(corpus: Corpus, credits: Credits, k: int) -> list[Key]:
    """Ties go to the narrower store and then by path, never by the order in which files were ingested."""
    leaders = [key for _, key in _ranks({key: total(parts) for key, parts in credits.items()}, k)]
    paths = {(place, memory): corpus.shelves[place].graph.card(memory).path for place, memory in leaders}
    return sorted(leaders, key=lambda key: (-total(credits[key]), key[0], paths[key]))[:k]


def total(credits: list[Credit]) -> float:
    return sum(credit.points for credit in credits)


def _steps(corpus: Corpus, trail: tuple[Key, ...]) -> Iterator[tuple[Key, float]]:
    place, memory = trail[-1]
    shelf = corpus.shelves[place]
    neighbours = shelf.graph.neighbours(memory) & shelf.served.keys()
    for other in neighbours:
        if (place, other) not in trail:
            yield (place, other), HOP / len(neighbours) ** 0.5


def _range(lane: str, scores: Scores) -> tuple[float, float]:
    """A lane's best score, and that of an also-ran. Every memory has a cosine, and most have no keyword score."""
    top = heapq.nlargest(_DEPTH, scores.values()) or [0]
    return top[0], top[-1] if lane == "vector" or len(top) == _DEPTH else 0


def _ranks(scores: Scores, depth: int) -> Iterator[tuple[int, Key]]:
    """The best `depth` and whatever ties with them. Equal scores share a rank."""
    top = heapq.nlargest(depth, scores.values())
    ranks = {score: rank for rank, score in reversed(list(enumerate(top, 1)))}
    return ((ranks[score], key) for key, score in scores.items() if score in ranks)
