"""One store's rows in a graph. Every query is here, and no ranking is: another back end replaces only this class."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from typing import TYPE_CHECKING

from stilltrue.errors import StilltrueError
from stilltrue.files import digest
from stilltrue.graph.database import Database, locate
from stilltrue.graph.rows import Card, Document, Edge, Section, Seen, Space
from stilltrue.settings import Settings
from stilltrue.store.registry import state_folder
from stilltrue.store.store import Store

if TYPE_CHECKING:
    from stilltrue.ledger.events import Standing

_VECTORS_AT_ONCE = 512


def require_stores(stores: Collection[Store]) -> None:
    if not stores:
        raise StilltrueError("no stores were found here; pass a folder of markdown files, or one file, with --store")


@contextmanager
def open_graph(store: Store, settings: Settings, *, wait: float, in_memory: bool = False) -> Iterator[Graph]:
    folder = state_folder(store, settings.home)
    with closing(Database(None if in_memory else locate(folder, settings), wait)) as database:
        yield Graph(database, folder.name)


class Graph:
    def __init__(self, database: Database, store_id: str) -> None:
        self.database, self._run, self._name = database, database.run, store_id
        find = "SELECT id FROM stores WHERE name = ?"
        if not self._run(find, store_id):
            self._run("INSERT OR IGNORE INTO stores (name) VALUES (?)", store_id)
        [(self._id,)] = self._run(find, store_id)

    def writing(self) -> AbstractContextManager[None]:
        return self.database.transaction()

    def reading(self) -> AbstractContextManager[None]:
        return self.database.transaction(write=False)

    # Memories

    def stamps(self) -> dict[str, int]:
        """Of every memory that is not archived, by path."""
        return dict(self._run("SELECT path, stamp FROM memories WHERE store = ? AND archived IS NULL", self._id))

    def digests(self, path: str) -> tuple[str, str]:
        """Of the file's bytes and of its content; empty for a memory that is new or archived."""
        sql = "SELECT digest, content FROM memories WHERE store = ? AND path = ? AND archived IS NULL"
        return next(iter(self._run(sql, self._id, path)), ("", ""))

    def restamp(self, path: str, seen: Seen) -> None:
        sql = "UPDATE memories SET stamp = ?, touched = ? WHERE store = ? AND path = ?"
        self._run(sql, seen.stamp, seen.day, self._id, path)

    def archive(self, path: str, day: str) -> None:
        self._run("UPDATE memories SET archived = ? WHERE store = ? AND path = ?", day, self._id, path)

    def put(self, path: str, seen: Seen, document: Document) -> None:
        """Replace whatever was held for `path`. A section whose passage is known keeps its vector."""
        known = self._run("SELECT id FROM memories WHERE store = ? AND path = ?", self._id, path)
        [(memory,)] = self._run(
            "REPLACE INTO memories VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?) RETURNING id",
            *(known[0][0] if known else None, self._id, path, seen.stamp, seen.digest, document.content),
            *(document.slug, document.type, f",{','.join(document.tags)},", document.length),
            *(document.dated, seen.day, document.description),
        )
        former = self._forget(memory) if known else []
        each = self.database.run_each
        each("INSERT INTO postings VALUES (?, ?, ?, ?)", ((self._id, t, memory, n) for t, n in document.terms.items()))
        each("INSERT INTO edges VALUES (?, ?, ?, ?, NULL)", ((memory, *edge, self._id) for edge in document.edges))
        each(
            "INSERT INTO sections VALUES (?1, ?2, ?3, ?4, ?4 IN (SELECT key FROM vectors), ?5, ?6, ?7, ?8)",
            ((memory, n, self._id, self._key(part.passage), *part) for n, part in enumerate(document.sections)),
        )
        each(
            "DELETE FROM vectors WHERE key = ?2 AND NOT EXISTS (SELECT 1 FROM sections WHERE store = ?1 AND key = ?2)",
            former,
        )

    def _forget(self, memory: int) -> list[tuple[int, int]]:
        self._run("DELETE FROM postings WHERE memory = ?", memory)
        self._run("DELETE FROM edges WHERE source = ?", memory)
        return self._run("DELETE FROM sections WHERE memory = ? RETURNING store, key", memory)

    def lengths(
        self, day: str | None, *, hidden: Collection[str] = (), types: Collection[str] = (), tags: Collection[str] = ()
    ) -> dict[int, int]:
        """The length of each memory that passes the filters and is there now, or was there on `day`."""
        tests = [
            "coalesce(dated, touched) <= ? AND (archived IS NULL OR archived > ?)" if day else "archived IS NULL",
            f"type NOT IN ({_marks(hidden)})",
            *([f"type IN ({_marks(types)})"] if types else []),
            *["instr(tags, ',' || ? || ',')"] * len(tags),
        ]
        sql = f"SELECT id, length FROM memories WHERE store = ? AND length AND {' AND '.join(tests)}"
        return dict(self._run(sql, self._id, *([day, day] if day else []), *hidden, *types, *tags))

    def card(self, memory: int) -> Card:
        sql = """SELECT path, slug, description, type, status, verdict, flagged, reason, archived
                 FROM memories LEFT JOIN standings USING (store, path) WHERE id = ?"""
        return Card(*self._run(sql, memory)[0])

    def sections(self, memory: int) -> list[Section]:
        sql = "SELECT line, heading, text, passage FROM sections WHERE memory = ? ORDER BY number"
        return [Section(*row) for row in self._run(sql, memory)]

    def postings(self, term: str) -> list[tuple[int, int]]:
        """Each memory that has the term, and how often."""
        return self._run("SELECT memory, count FROM postings WHERE store = ? AND term = ?", self._id, term)

    # Edges

    def names(self) -> list[tuple[int, str, str]]:
        """Each memory's id, path and slug. The archived come last."""
        sql = "SELECT id, path, slug FROM memories WHERE store = ? ORDER BY archived IS NOT NULL, path"
        return self._run(sql, self._id)

    def edges(self) -> list[tuple[int, Edge, int | None]]:
        rows = self._run("SELECT source, kind, written, target FROM edges WHERE store = ?", self._id)
        return [(source, Edge(kind, written), target) for source, kind, written, target in rows]

    def aim(self, source: int, edge: Edge, target: int | None) -> None:
        self._run("UPDATE edges SET target = ? WHERE source = ? AND kind = ? AND written = ?", target, source, *edge)

    def neighbours(self, memory: int) -> set[int]:
        """The memories that this one links to, and those that link to it."""
        sql = """SELECT target FROM edges WHERE source = ?1 AND kind != 'supersedes' AND target IS NOT NULL
                 UNION SELECT source FROM edges WHERE target = ?1 AND kind != 'supersedes'"""
        return {other for (other,) in self._run(sql, memory)}

    def supersessions(self, day: str) -> list[tuple[int, int, str]]:
        """The newer memory, the one that it replaces, and since when, for those in force on `day`."""
        sql = """SELECT source, target, coalesce(dated, touched) AS since FROM edges JOIN memories ON id = source
                 WHERE edges.store = ?1 AND kind = 'supersedes' AND target IS NOT NULL
                   AND since <= ?2 AND (archived IS NULL OR archived > ?2)"""
        return self._run(sql, self._id, day)

    # Vectors

    def space(self) -> Space | None:
        [(identity, width)] = self._run("SELECT embedder, width FROM stores WHERE id = ?", self._id)
        return Space(identity, width) if identity else None

    def reset_vectors(self, space: Space | None) -> None:
        self._run("DELETE FROM vectors WHERE key IN (SELECT key FROM sections WHERE store = ?)", self._id)
        self._run("UPDATE sections SET embedded = 0 WHERE store = ? AND embedded", self._id)
        self._run("UPDATE stores SET embedder = ?, width = ? WHERE id = ?", *(space or (None, None)), self._id)

    def unembedded(self, withheld: Collection[str]) -> list[str]:
        """The passages that wait for a vector, newest first, but for the archived and the `withheld` types."""
        sql = f"""SELECT passage FROM sections INDEXED BY sections_waiting CROSS JOIN memories ON id = memory
                  WHERE sections.store = ? AND NOT embedded AND archived IS NULL AND type NOT IN ({_marks(withheld)})
                  ORDER BY memory DESC"""
        return list(dict.fromkeys(passage for (passage,) in self._run(sql, self._id, *withheld)))

    def add_vectors(self, vectors: Mapping[str, bytes]) -> None:
        for passage, vector in vectors.items():
            key = self._key(passage)
            if self._run("UPDATE sections SET embedded = 1 WHERE store = ? AND key = ? RETURNING 1", self._id, key):
                self._run("REPLACE INTO vectors VALUES (?, ?)", key, vector)

    def vectors(self) -> Iterator[list[tuple[int, bytes]]]:
        """Each section's memory and vector, a batch at a time."""
        sql = "SELECT memory, vector FROM sections CROSS JOIN vectors USING (key) WHERE store = ?"
        return self.database.batches(_VECTORS_AT_ONCE, sql, self._id)

    def _key(self, passage: str) -> int:
        return int(digest(self._name, passage), 16) >> 1

    # Standings

    def ledger_state(self) -> str:
        return str(self._run("SELECT ledger FROM stores WHERE id = ?", self._id)[0][0])

    def set_standings(self, standings: Iterable[Standing], ledger_state: str) -> None:
        self._run("DELETE FROM standings WHERE store = ?", self._id)
        rows = ((self._id, one.path, one.status, one.verdict, one.flagged, one.reason) for one in standings)
        self.database.run_each("REPLACE INTO standings VALUES (?, ?, ?, ?, ?, ?)", rows)
        self._run("UPDATE stores SET ledger = ? WHERE id = ?", ledger_state, self._id)


def _marks(values: Collection[str]) -> str:
    return ", ".join("?" * len(values))
