"""Recall: the memories that best answer a query, each with its verdict and a receipt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from stilltrue.errors import UsageError
from stilltrue.models.embedders import EmbedderError
from stilltrue.recall import fusion, lanes
from stilltrue.recall.corpus import Corpus, Key, open_corpus
from stilltrue.settings import Settings
from stilltrue.store.store import Store

_LONGEST_QUERY = 4000
_WORRYING = ("drift", "moved", "STALE", "CONTRADICTED")


@dataclass(frozen=True)
class Lane:
    lane: str
    """`keyword`, `vector`, `exact` or `link`."""
    rank: int
    share: float
    via: tuple[str, ...] = ()
    """For a link, the paths of the memories that led here, starting with one that the query found."""


@dataclass(frozen=True)
class Receipt:
    score: float
    lanes: tuple[Lane, ...]


@dataclass(frozen=True)
class Result:
    store: str
    slug: str
    path: str
    description: str
    """Its title, if it has none."""
    type: str
    status: str | None
    """As of the last verify; None if there has been none."""
    verdict: str | None
    flagged: bool
    reason: str
    archived: str | None
    """The day that its file was found gone. Only a search of the past returns such a memory."""
    receipt: Receipt

    @property
    def warning(self) -> str:
        """What the last verify held against the memory; empty if nothing."""
        labels = [label for label in (self.status, self.verdict) if label in _WORRYING] + ["flagged"] * self.flagged
        return ", ".join(labels) + (f": {self.reason}" if labels and self.reason else "")


@dataclass(frozen=True)
class Recall:
    results: tuple[Result, ...]
    mode: str
    """`hybrid` or `keyword`."""
    why: str
    """Why the search was keyword-only."""
    notes: tuple[str, ...]


def recall(
    stores: Sequence[Store],
    settings: Settings,
    query: str,
    *,
    k: int = 5,
    as_of: date | None = None,
    types: Iterable[str] = (),
    tags: Iterable[str] = (),
    hops: int = 1,
) -> Recall:
    with open_corpus(stores, settings, as_of=as_of, types=types, tags=tags) as corpus:
        return report(corpus, rank(corpus, score(corpus, query), k, hops))


def trim(query: str) -> str:
    """Both ends of an overlong query, without what a shell or JSON can pass and UTF-8 cannot hold."""
    if len(query) > _LONGEST_QUERY:
        query = f"{query[: _LONGEST_QUERY // 2]}\n{query[-_LONGEST_QUERY // 2 :]}"
    return query.encode(errors="ignore").decode().strip()


def score(corpus: Corpus, query: str) -> dict[str, lanes.Scores]:
    """Run each lane that can run."""
    query = trim(query)
    words, cues = lanes.query_terms(query)
    scores = {"keyword": lanes.bm25(corpus, words), "exact": lanes.bm25(corpus, cues)}
    if corpus.embedder and corpus.size and query:
        try:
            scores["vector"] = lanes.cosines(corpus, corpus.embedder, corpus.embedder.query(query))
        except EmbedderError as error:
            corpus.give_up_vectors(error)
    return scores


def rank(corpus: Corpus, scores: dict[str, lanes.Scores], k: int, hops: int = 1) -> dict[Key, Result]:
    """The best `k`, in order."""
    if k < 1 or hops < 0:
        raise UsageError("k must be 1 or more, and hops 0 or more")
    credits = fusion.fuse(scores, k)
    fusion.follow_links(corpus, credits, hops)
    return {key: _result(corpus, key, credits[key]) for key in fusion.best(corpus, credits, k)}


def report(corpus: Corpus, results: dict[Key, Result]) -> Recall:
    mode, why = ("hybrid", "") if corpus.embedder else ("keyword", corpus.why_no_vectors)
    return Recall(tuple(results.values()), mode, why, tuple(corpus.notes))


def _result(corpus: Corpus, key: Key, credits: list[fusion.Credit]) -> Result:
    shelf, total = corpus.shelves[key[0]], fusion.total(credits)
    card = shelf.graph.card(key[1])
    shares = tuple(
        Lane(lane, rank, round(points / (total or 1), 3), tuple(shelf.graph.card(memory).path for _, memory in via))
        for lane, rank, points, via in credits
    )
    known: dict[str, Any] = card._asdict() | {"flagged": bool(card.flagged), "reason": card.reason or ""}
    return Result(store=shelf.store.name, receipt=Receipt(round(total, 6), shares), **known)
