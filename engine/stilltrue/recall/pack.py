"""A context pack: the parts of the best memories that bear on a query, within a budget of tokens."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from stilltrue.errors import UsageError
from stilltrue.graph import terms
from stilltrue.graph.rows import Section
from stilltrue.recall import search
from stilltrue.recall.corpus import open_corpus
from stilltrue.recall.search import Recall, Result
from stilltrue.settings import Settings
from stilltrue.store.store import Store


@dataclass(frozen=True)
class Pack(Recall):
    """Its `results` are the memories that the text holds."""

    text: str
    tokens: int
    budget: int


def pack(
    stores: Sequence[Store],
    settings: Settings,
    query: str,
    *,
    budget: int = 2000,
    k: int = 5,
    as_of: date | None = None,
    types: Iterable[str] = (),
    tags: Iterable[str] = (),
    hops: int = 1,
) -> Pack:
    """Every memory gets its most telling section before any gets a second. None comes without its warning."""
    if budget < 1:
        raise UsageError("the budget must be 1 token or more")
    wanted = set(terms.words_and_cues(search.trim(query)))
    with open_corpus(stores, settings, as_of=as_of, types=types, tags=tags) as corpus:
        ranked = search.rank(corpus, search.score(corpus, query), k, hops)
        found = search.report(corpus, ranked)
        offers = [_by_relevance(corpus.shelves[place].graph.sections(memory), wanted) for place, memory in ranked]
    chosen: dict[Result, list[tuple[int, str]]] = {}
    left = budget
    for turn in range(max(map(len, offers), default=0)):
        for result, sections in zip(found.results, offers, strict=True):
            if turn == 0 and (cost := estimate_tokens(_header(result)) + 1) <= left:
                chosen[result], left = [], left - cost
            if result in chosen and turn < len(sections) and (cost := estimate_tokens(sections[turn][1]) + 1) <= left:
                chosen[result].append(sections[turn])
                left -= cost
    parts = (part for result, kept in chosen.items() for part in (_header(result), *(text for _, text in sorted(kept))))
    text = "\n\n".join(filter(None, parts))
    return Pack(tuple(chosen), found.mode, found.why, found.notes, text, estimate_tokens(text), budget)


def estimate_tokens(text: str) -> int:
    """Three bytes to a token: about right for code and for Chinese, and cautious for English."""
    return math.ceil(len(text.encode(errors="replace")) / 3)


def _header(result: Result) -> str:
    file = result.store if result.store.endswith(f"/{result.path}") else f"{result.store}/{result.path}"
    return f"## {file}\n{result.description}" + (f"\nWarning: {result.warning}" if result.warning else "")


def _by_relevance(sections: list[Section], wanted: set[str]) -> list[tuple[int, str]]:
    """Each section's number and text. A term counts for less the more sections have it."""
    matches = [wanted.intersection(terms.words_and_cues(section.text)) for section in sections]
    spread = {term: sum(term in found for found in matches) for term in wanted}
    order = sorted(range(len(sections)), key=lambda at: -math.fsum(1 / spread[term] for term in matches[at]))
    return [(at, sections[at].text) for at in order]
