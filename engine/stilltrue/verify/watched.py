"""A store together with its ledger and its evidence."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from stilltrue.errors import FileError
from stilltrue.evidence.scope import Scope
from stilltrue.evidence.snapshot import Snapshot
from stilltrue.evidence.view import View
from stilltrue.ledger.events import Accepted, Anchored, Dismissed, Standing
from stilltrue.ledger.ledger import Ledger
from stilltrue.settings import Settings
from stilltrue.store import registry
from stilltrue.store.memory import SIZE_LIMIT, Memory, is_memory_name
from stilltrue.store.store import Skipped, Store
from stilltrue.verify.anchors import Past
from stilltrue.verify.last_word import LastWord
from stilltrue.verify.survey import Subject


@dataclass(frozen=True)
class Watched:
    store: Store
    scopes: list[Scope]
    """The default one first."""
    settings: Settings

    @cached_property
    def state(self) -> Path:
        return registry.state_folder(self.store, self.settings.home)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.state)

    @cached_property
    def loaded(self) -> tuple[list[Memory], list[Skipped]]:
        return self.store.load()

    def enrol(self) -> None:
        registry.enrol(self.store, self.state, {scope.name: scope.root for scope in self.scopes})

    def last_word(self) -> LastWord:
        return LastWord(
            {(event.path, event.text, event.sentence): event.reason for event in self.ledger.read(Dismissed)},
            {(event.path, span) for event in self.ledger.read(Accepted) for span in event.spans},
            self.settings.ignore,
            self.store.repo.relative(self.store.root) if self.store.repo else "",
        )

    def snapshots(self, view: View) -> dict[str, Snapshot]:
        """The scopes that can be reached, by name."""
        return {scope.name: view.snapshot(scope.root) for scope in self.scopes if scope.root.is_dir()}

    def subjects(self, view: View, memories: list[Memory] | None = None) -> list[Subject]:
        """By default, all of the store's memories as `view` has them."""
        snapshots, last_word = self.snapshots(view), self.last_word()
        home = view.snapshot(self.store.repo.root) if self.store.repo else None
        recorded: dict[str, dict[str, Anchored]] = defaultdict(dict)
        for event in self.ledger.read(Anchored):
            recorded[event.path] |= dict.fromkeys(event.texts, event)
        seen_before = bool(self.ledger.read(Standing))
        return [
            Subject(
                Past(self.store, memory, home, recorded[memory.path], seen_before),
                _scope_of(memory, self.scopes),
                snapshots,
                last_word,
            )
            for memory in (self.memories(view) if memories is None else memories)
        ]

    def memories(self, view: View) -> list[Memory]:
        """Files that git does not track are the same in every view."""
        store, on_disk = self.store, self.loaded[0]
        home = view.snapshot(store.repo.root) if store.repo else None
        if not home or not store.repo or home.is_worktree:
            return on_disk
        prefix = f"{store.repo.relative(store.root)}/".lstrip("/")
        paths = [store.repo.relative(store.location)] if store.is_file else home.tree.files
        memories = {memory.path: memory for memory in on_disk if home.ignores(prefix + memory.path)}
        for path in (path for path in paths if path.startswith(prefix) and (store.is_file or is_memory_name(path))):
            raw = home.read(path, home.tree.blobs.get(path, ""))
            try:
                if 0 < len(raw) <= SIZE_LIMIT:
                    memories[path[len(prefix) :]] = Memory.of(path[len(prefix) :], raw)
            except FileError:
                continue  # the worktree's pass names it
        return list(memories.values()) or ([] if store.repo.tracks(store.location) else on_disk)


def _scope_of(memory: Memory, scopes: list[Scope]) -> str:
    """Other tools use `scope:` too, for words such as `global`. Those name no evidence."""
    named = memory.front.text("scope")
    known = next((scope.name for scope in scopes if scope.name.casefold() == named.casefold()), None)
    is_ours = named and named.lower() not in (
        "default",
        "global",
        "project",
        "repo",
        "user",
        "team",
        "local",
        "private",
    )
    return known or (named if is_ours else scopes[0].name)
