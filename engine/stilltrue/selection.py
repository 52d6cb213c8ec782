"""Which stores and which evidence a command is about, from what the user said and where they stand."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from stilltrue.errors import StilltrueError, UsageError
from stilltrue.evidence.scope import Scope, scopes_for
from stilltrue.git.repo import Repo
from stilltrue.settings import Settings
from stilltrue.store.discover import auto_memory, discover, distinct
from stilltrue.store.registry import state_folder
from stilltrue.store.store import Store

if TYPE_CHECKING:
    from stilltrue.evidence.view import View
    from stilltrue.store.memory import Memory
    from stilltrue.verify.watched import Watched


@dataclass(frozen=True)
class Selection:
    stores: list[Store]
    evidence: list[Scope]
    settings: Settings
    project: Path
    """The repository or folder that the user is in."""
    were_named: bool
    warnings: tuple[str, ...]

    @classmethod
    def make(cls, folder: Path, settings: Settings, named: list[Path], evidence: list[Scope]) -> Selection:
        warnings, repo = list(settings.warnings), Repo.holding(folder)
        paths = named or settings.stores
        stores = distinct(map(Store.at, paths)) if paths else discover(folder, warnings)
        return cls(stores, evidence, settings, repo.root if repo else folder.resolve(), bool(named), tuple(warnings))

    def unscoped(self) -> list[Watched]:
        """For what needs no evidence."""
        from stilltrue.verify.watched import Watched

        return [Watched(store, [], self.settings) for store in self.stores]

    def watched(self) -> list[Watched]:
        """For a check, which must have something to check and something to check it against."""
        from stilltrue.verify.watched import Watched

        stores = [Watched(store, self._scopes(store), self.settings) for store in self.stores]
        if not any(watched.loaded[0] for watched in stores):
            skipped = [file for watched in stores for file in watched.loaded[1]]
            raise self.no_memories("".join(f"; {file.path} {file.reason}" for file in skipped[:5]))
        return stores

    @contextmanager
    def looking(self) -> Iterator[tuple[list[Watched], View]]:
        """The stores, and their worktrees, which git starts to read while the checker is still being imported."""
        from stilltrue.evidence.view import View

        with View() as view:
            for root in {scope.root for store in self.stores for scope in self._scopes(store) if scope.root.is_dir()}:
                view.snapshot(root)
            yield self.watched(), view

    def memory(self, path: str | os.PathLike[str]) -> tuple[Watched, Memory]:
        """The memory at a path from the working folder, or from the root of just one store."""
        stores = self.watched()
        every = [(watched, memory) for watched in stores for memory in watched.loaded[0]]
        file, name = Path(path).expanduser().resolve(), Path(path).as_posix()
        found = [(watched, memory) for watched, memory in every if watched.store.root / memory.path == file]
        found = found or [(watched, memory) for watched, memory in every if name in (memory.path, memory.slug)]
        if len(found) > 1:
            raise UsageError(f"{path} could be {' or '.join(str(w.store.root / m.path) for w, m in found)}")
        if not found:
            skipped = (
                one for w in stores for one in w.loaded[1] if name == one.path or w.store.root / one.path == file
            )
            raise StilltrueError(f"{path} {next((one.reason for one in skipped), 'is in none of the stores')}")
        return found[0]

    def publish(self) -> None:
        """Let recall see what a check has just recorded."""
        for store in self.stores:
            if self.settings.graph or any(state_folder(store, self.settings.home).glob("graph.*")):
                from stilltrue.graph.standings import publish

                publish(store, self.settings)

    def no_memories(self, detail: str = "") -> StilltrueError:
        if self.stores:
            names = ", ".join(store.name for store in self.stores)
            return StilltrueError(f"no memories in {names}{detail or '; a memory is a .md or .mdc file'}")
        return StilltrueError(
            f"no memories in {self.project}: it has no AGENTS.md, CLAUDE.md, rules folder or Claude Code auto memory; "
            "name a store with --store PATH"
        )

    def _scopes(self, store: Store) -> list[Scope]:
        return scopes_for(store, self.evidence, self.settings, self.project if self._is_the_projects(store) else None)

    def _is_the_projects(self, store: Store) -> bool:
        if not self.were_named:
            return True
        repo = None if self.evidence else Repo.holding(self.project)
        auto = repo and auto_memory(repo.main_root, [])
        return bool(auto and auto.resolve() == store.location)
