"""The SQLite file: where it is, opening it, and what to say when it cannot be used."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from stilltrue.errors import FileError, UsageError
from stilltrue.files import make_private_folder
from stilltrue.settings import Settings

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"stru")
_REBUILD = "`stilltrue ingest --rebuild` makes it again from your files"


class GraphError(FileError):
    """The graph cannot be used."""


class GraphBusy(GraphError):
    """Another process is writing."""


class GraphDamaged(GraphError):
    """Only a rebuild helps."""


def locate(state_folder: Path, settings: Settings) -> Path:
    if "://" in settings.graph:
        raise UsageError("the graph must be a path to a SQLite file, not a URL")
    return Path(settings.graph).expanduser().absolute() if settings.graph else state_folder / "graph.db"


def set_aside(path: Path) -> Path:
    """Keep a damaged graph under a name of its own: it may not have been a graph at all."""
    kept = path.with_name(f"{path.name}.{os.urandom(3).hex()}.damaged")
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            os.rename(f"{path}{suffix}", f"{kept}{suffix}")
    return kept


class Database:
    """A connection whose failures name the file and the next step. With write-ahead logging, no reader waits."""

    def __init__(self, path: Path | None, wait: float) -> None:
        """`wait` is how many seconds a write waits for another. With no path, the graph lives in memory."""
        self.path = path or Path(":memory:")
        if path and not path.exists():
            make_private_folder(path.parent)
            try:
                path.touch(0o600)
            except OSError as error:
                raise GraphError(path, f"cannot be created ({error.strerror}); pass another --graph") from None
        with self._explained():
            self._connection = sqlite3.connect(self.path, timeout=wait, isolation_level=None)
        try:
            self._prepare(wait)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def run(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            return self._connection.execute(sql, values).fetchall()

    def run_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._explained():
            self._connection.executemany(sql, rows)

    def batches(self, size: int, sql: str, *values: object) -> Iterator[list[Any]]:
        with self._explained():
            cursor = self._connection.execute(sql, values)
            while rows := cursor.fetchmany(size):
                yield rows

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All of the writes or none; or, for a reader, one unchanging view."""
        self.run("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.run("COMMIT")
        finally:
            self._connection.rollback()

    def check(self) -> None:
        """Read every page, to find damage that queries have not met yet."""
        if self.run("PRAGMA integrity_check(1)") != [("ok",)]:
            raise GraphDamaged(self.path, f"the graph is corrupt; {_REBUILD}")

    def _prepare(self, wait: float) -> None:
        if self._is_blank():
            self._create(wait)
        if self.run("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise GraphError(self.path, "is some other program's database; pass another --graph")
        [(version,)] = self.run("PRAGMA user_version")
        if version > VERSION:
            raise GraphError(self.path, "was written by a newer stilltrue; upgrade, or pass another --graph")
        if version < VERSION:
            raise GraphDamaged(self.path, f"the graph has an older format; {_REBUILD}")
        self.run("PRAGMA synchronous = NORMAL")  # a power cut may lose the last ingest, and the next one redoes it

    def _is_blank(self) -> bool:
        return not self.run("SELECT 1 FROM sqlite_master LIMIT 1")

    def _create(self, wait: float) -> None:
        self.run("PRAGMA page_size = 16384")  # ten vectors to a page; the default fits two and wastes a quarter
        give_up = time.monotonic() + wait
        while True:
            try:
                self.run("PRAGMA journal_mode = WAL")
                break
            except GraphBusy:  # this one statement does not wait its turn
                if time.monotonic() > give_up:
                    raise
                time.sleep(0.01)
        with self.transaction():
            if self._is_blank():
                for statement in Path(__file__).with_name("schema.sql").read_text().split(";\n"):
                    self.run(statement)
                self.run(f"PRAGMA application_id = {_APPLICATION_ID}")
                self.run(f"PRAGMA user_version = {VERSION}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise GraphBusy(self.path, "another process is writing the graph; try again when it is done") from None
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise GraphDamaged(self.path, f"the graph is corrupt ({error}); {_REBUILD}") from None
            raise GraphError(self.path, f"{error}; check the disk and its permissions, or pass --graph") from None
