"""What a search looks through: the stores' graphs, brought up to date, and the memories in them that may be served."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from stilltrue.graph import sync, vectors
from stilltrue.graph.database import GraphBusy
from stilltrue.graph.graph import Graph, open_graph, require_stores
from stilltrue.models.embedders import Embedder, EmbedderError, choose
from stilltrue.settings import Settings
from stilltrue.store.store import Store

Key = tuple[int, int]
"""A memory: its shelf's place in the corpus, and its id there."""
_WAIT_SECONDS = 0.25
_EMBED_SECONDS = 15
"""How long a search spends on vectors that no ingest has made. The next one carries on from there."""
_TOLERATED = 0.1
"""The share of memories that may still wait for vectors before the others' would mislead."""


@dataclass(frozen=True)
class Shelf:
    store: Store
    graph: Graph
    served: dict[int, int]
    """The length of each memory that may be served. No lane and no link reaches any other."""


@dataclass
class Corpus:
    shelves: list[Shelf] = field(default_factory=list)
    """Narrowest first."""
    embedder: Embedder | None = None
    why_no_vectors: str = "embed_kind is none"
    notes: list[str] = field(default_factory=list)
    _postings: dict[str, list[tuple[Key, int, int]]] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(len(shelf.served) for shelf in self.shelves)

    def postings(self, term: str) -> list[tuple[Key, int, int]]:
        """Each served memory that has the term, how often, and its length."""
        if term not in self._postings:
            self._postings[term] = [
                ((place, memory), count, shelf.served[memory])
                for place, shelf in enumerate(self.shelves)
                for memory, count in shelf.graph.postings(term)
                if memory in shelf.served
            ]
        return self._postings[term]

    def give_up_vectors(self, why: object) -> None:
        self.embedder, self.why_no_vectors = None, str(why)


@contextmanager
def open_corpus(
    stores: Sequence[Store],
    settings: Settings,
    *,
    as_of: date | None = None,
    types: Iterable[str] = (),
    tags: Iterable[str] = (),
    deadline: float | None = None,
    fresh: bool = False,
) -> Iterator[Corpus]:
    """`deadline` is on `time.monotonic`. Catching up takes at most half of the time left, and reads no ledger.

    `fresh` says that the caller has just found the graphs in line with the files.
    """
    require_stores(stores)
    corpus, ordered = Corpus(), sorted(stores, key=_breadth)
    filters = {"hidden": _labels(settings.hide_types), "types": _labels(types), "tags": _labels(tags)}
    now = time.monotonic()
    catch_up_by = None if deadline is None else (now + deadline) / 2
    with ExitStack() as stack:
        if fresh:
            graphs = [stack.enter_context(open_graph(store, settings, wait=_WAIT_SECONDS)) for store in ordered]
        else:
            graphs = [_fresh_graph(store, settings, catch_up_by, stack, corpus.notes) for store in ordered]
        try:
            corpus.embedder = choose(settings, timeout=_EMBED_SECONDS if deadline is None else (deadline - now) / 2)
            if corpus.embedder:
                corpus.notes += _catch_up(graphs, corpus.embedder, settings, catch_up_by or now + _EMBED_SECONDS)
        except EmbedderError as error:
            corpus.give_up_vectors(error)
        for store, graph in zip(ordered, graphs, strict=True):
            stack.enter_context(graph.reading())
            corpus.shelves.append(Shelf(store, graph, _served(graph, as_of, filters)))
        yield corpus


def _breadth(store: Store) -> tuple[bool, int]:
    """Stores that govern the working folder come first, the deepest of them before the rest."""
    home = next((folder.parent for folder in (store.root, *store.root.parents) if folder.name[:1] == "."), store.root)
    governs = Path.cwd().is_relative_to(home)
    return not governs, -len(home.parts) if governs else 0


def _fresh_graph(store: Store, settings: Settings, deadline: float | None, stack: ExitStack, notes: list[str]) -> Graph:
    graph = None
    try:
        graph = stack.enter_context(open_graph(store, settings, wait=_WAIT_SECONDS))
        notes += _refresh(graph, store, settings, deadline)
    except GraphBusy:
        if graph and graph.stamps():
            notes.append(f"another process is writing the graph of {store.name}, so its latest edits may be missing")
            return graph
        graph = stack.enter_context(open_graph(store, settings, wait=0, in_memory=True))  # the first ingest is running
        notes += _refresh(graph, store, settings, deadline)
    return graph


def _refresh(graph: Graph, store: Store, settings: Settings, deadline: float | None) -> Iterator[str]:
    found = sync.survey(graph, store)
    if found.differs:
        with graph.writing():
            counts = sync.apply(graph, store, found, deadline=deadline)
        if counts["waiting"]:
            yield f"{store.name} has files that are not read yet ({counts['waiting']:,}); `stilltrue ingest` reads them"
    if deadline is None:
        from stilltrue.graph.standings import copy_standings

        copy_standings(graph, store, settings)
    yield from (f"{store.root / file.path} {file.reason}" for file in found.skipped)


def _catch_up(graphs: list[Graph], embedder: Embedder, settings: Settings, deadline: float) -> list[str]:
    for graph in graphs:
        vectors.check_space(graph, embedder)
    left = 0
    for graph in graphs:
        passages, done = vectors.waiting(graph, embedder, settings), 0
        with suppress(GraphBusy):
            done = vectors.embed(graph, embedder, passages, deadline=deadline)
        left += len(passages) - done
    if not left:
        return []
    behind = f"some sections have no vector yet ({left:,}); `stilltrue ingest` makes them"
    if left > _TOLERATED * sum(len(graph.stamps()) for graph in graphs):
        raise EmbedderError(behind)
    return [behind]


def _labels(given: Iterable[str]) -> list[str]:
    return [label.lstrip("#").lower() for label in ([given] if isinstance(given, str) else given)]


def _served(graph: Graph, as_of: date | None, filters: dict[str, list[str]]) -> dict[int, int]:
    served = graph.lengths(as_of.isoformat() if as_of else None, **filters)
    since = {(new, old): day for new, old, day in graph.supersessions((as_of or date.today()).isoformat())}
    for (new, old), day in since.items():
        if day > since.get((old, new), ""):  # of two that name each other, the later one stands
            served.pop(old, None)
    return served
