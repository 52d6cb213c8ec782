"""The public Python face. Each stage is imported when it is first used, so that a command pays only for its own."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from stilltrue import settings as settings_module
from stilltrue.errors import StilltrueError
from stilltrue.settings import Settings
from stilltrue.store.discover import discover, distinct
from stilltrue.store.store import Store

if TYPE_CHECKING:
    from stilltrue.graph.ingest import IngestReport
    from stilltrue.graph.vectors import Progress
    from stilltrue.recall.pack import Pack
    from stilltrue.recall.search import Recall
    from stilltrue.store.lint import LintReport

StrPath = str | os.PathLike[str]


def open(
    store: StrPath | Iterable[StrPath] | None = None,
    *,
    evidence: StrPath | Iterable[StrPath] | Mapping[str, StrPath] | None = None,
    graph: StrPath | None = None,
) -> Workspace:
    """Open one store or several; with none, those of the repository that holds the working folder."""
    here = Path.cwd()
    settings = settings_module.load(here)
    warnings = list(settings.warnings)
    named = [Path(path).expanduser() for path in _several(store)] or settings.stores
    stores = distinct(map(Store.at, named)) if named else discover(here, warnings)
    return Workspace(stores, replace(settings, graph=os.fspath(graph or settings.graph)), warnings)


def _several(paths: StrPath | Iterable[StrPath] | None) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


class Workspace:
    """Some stores, and everything that can be done with them. Made by `stilltrue.open`."""

    def __init__(self, stores: list[Store], settings: Settings, warnings: list[str]) -> None:
        self._stores, self._settings = stores, settings
        self.warnings = tuple(warnings)

    def lint(self) -> LintReport:
        from stilltrue.store.lint import lint

        report = lint(self._stores)
        if not report.checked and not report.problems:
            raise StilltrueError("no memories")
        return report

    def ingest(self, *, rebuild: bool = False, progress: Progress | None = None) -> IngestReport:
        from stilltrue.graph.ingest import ingest

        return ingest(self._stores, self._settings, rebuild=rebuild, progress=progress)

    def recall(
        self,
        query: str,
        *,
        k: int = 5,
        as_of: date | None = None,
        types: Iterable[str] = (),
        tags: Iterable[str] = (),
        hops: int = 1,
    ) -> Recall:
        """The `k` best memories that are of any of the `types` and have all of the `tags`."""
        from stilltrue.recall.search import recall

        return recall(self._stores, self._settings, query, k=k, as_of=as_of, types=types, tags=tags, hops=hops)

    def context(
        self,
        query: str,
        *,
        budget: int = 2000,
        k: int = 5,
        as_of: date | None = None,
        types: Iterable[str] = (),
        tags: Iterable[str] = (),
        hops: int = 1,
    ) -> Pack:
        """What `recall` finds, as text for a model's context, in at most `budget` tokens."""
        from stilltrue.recall.pack import pack

        return pack(
            self._stores, self._settings, query, budget=budget, k=k, as_of=as_of, types=types, tags=tags, hops=hops
        )
