"""What the hook says on each occasion. Every function yields its reply so far before it does anything slow."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from stilltrue import diary
from stilltrue import settings as settings_module
from stilltrue.evidence.scope import parse_scopes
from stilltrue.files import digest
from stilltrue.hook import context
from stilltrue.hook.context import Pointer
from stilltrue.hook.notes import Session
from stilltrue.hook.protocol import LOADED, Event, Reply
from stilltrue.recall.smalltalk import is_small_talk
from stilltrue.recheck.rechecker import Recheck, Rechecker
from stilltrue.selection import Selection
from stilltrue.store.store import Store

if TYPE_CHECKING:
    from stilltrue.hook.main import Options
    from stilltrue.store.lint import Problem

_STARTED = "started"
_INSTRUCTIONS = {name.lower() for names in LOADED.values() for name in names} | {"memory.md"}
_LINTED_WHOLE = 200
"""In a larger store, a saved memory is linted by itself."""


def answers(event: Event, options: Options, deadline: float, failures: list[str]) -> Iterator[Reply]:
    """`deadline` is on `time.monotonic`. What goes wrong without ending the work is added to `failures`."""
    folder = Path(event.cwd)
    settings = settings_module.load(folder, dotenv=False)
    session = Session(settings.home, event)
    if event.forgets:
        session.forget()
    if event.kind == "compact" or (
        event.kind == "prompt" and is_small_talk(event.prompt) and _STARTED in session.told()
    ):
        return
    graph = options.graph
    settings = replace(
        settings,
        graph=settings.graph if not graph else graph if settings_module.is_postgres(graph) else os.path.abspath(graph),
        embed_kind="none" if settings.embed_kind == "openai" else settings.embed_kind,  # its SDK takes 1 s to import
    )
    named = [Path(store).expanduser() for store in options.stores]
    selection = Selection.make(folder, settings, named, parse_scopes(options.evidence), roam=False)
    if selection.stores or (settings.recall_url and event.kind == "prompt"):
        os.chdir(folder)
        yield from _Occasion(event, selection, session, options.k, deadline, failures).replies()


@dataclass(frozen=True)
class _Occasion:
    event: Event
    selection: Selection
    session: Session
    k: int
    deadline: float
    failures: list[str]

    def replies(self) -> Iterator[Reply]:
        if self.event.files:
            yield from self._on_files()
            return
        with Rechecker(self.selection.targets()) as rechecker:
            first = Reply()
            if self.event.kind == "start" or (self.event.may_be_first and _STARTED not in self.session.told()):
                for first in self._on_start(rechecker):
                    yield first
            if self.event.kind == "prompt":
                yield from (first.followed_by(reply) for reply in self._on_prompt(rechecker))

    def _on_start(self, rechecker: Rechecker) -> Iterator[Reply]:
        from stilltrue.hook.notices import notices

        targets, now = self.selection.targets(), time.time()
        notice = context.for_user(notices(targets, were_named=self.selection.were_named))

        def delivered(rechecks: list[Recheck]) -> None:
            self.session.remember(_STARTED, *(key for recheck in rechecks for key in _warning_keys(recheck, "proven")))
            for target in targets if notice else ():
                diary.mark(target.state, "notice", now)

        loaded = [(store.name, path) for store in self.selection.stores for path in self._instructions(store)]
        for rechecks in rechecker.progressively(loaded):
            yield Reply(context.for_start(rechecks), notice, partial(delivered, rechecks))

    def _instructions(self, store: Store) -> list[str]:
        """The store's files that a host loads when a session starts."""
        if not store.is_file:
            return [name for name in os.listdir(store.root) if name.lower() in _INSTRUCTIONS]
        is_loaded = store.location.name.lower() in _INSTRUCTIONS and _governs(store)
        return [store.location.name] if is_loaded or self.selection.were_named else []

    def _on_prompt(self, rechecker: Rechecker) -> Iterator[Reply]:
        stores = self.selection.stores
        theirs: list[Pointer] = []
        if self.selection.settings.recall_url and not is_small_talk(self.event.prompt):
            from stilltrue.hook.team import from_server

            theirs, targets, stores = from_server(
                self.selection, self.event.prompt, self.k, self.deadline, self.failures
            )
            rechecker.include(targets)
            yield from self._pointing(theirs, rechecker)
        if stores and (ours := self._search(stores)):
            yield from self._pointing(_in_turn(theirs, ours)[: max(self.k, len(theirs), len(ours))], rechecker)

    def _search(self, stores: list[Store]) -> list[Pointer]:
        from stilltrue.hook.overlap import known_fresh
        from stilltrue.recall.gate import worth_showing

        settings = self.selection.settings
        fresh = known_fresh(stores, settings)
        found = worth_showing(stores, settings, self.event.prompt, k=self.k, deadline=self.deadline, fresh=fresh)
        self.failures.extend(note for note in found.notes if note.startswith("another process"))
        return [Pointer(one.store, one.path, one.description, one.standing, one.cautions) for one in found.results]

    def _pointing(self, pointers: list[Pointer], rechecker: Rechecker) -> Iterator[Reply]:
        told, places = self.session.told() | self._in_context(), {(one.store, one.path): one for one in pointers}
        for rechecks in rechecker.progressively(list(places)):
            every = [
                (_with_standing(recheck, one), one.description)
                for recheck, one in zip(rechecks, places.values(), strict=True)
            ]
            new = [(recheck, description) for recheck, description in every if not told.issuperset(_keys(recheck))]
            text, shown = context.for_prompt(new)
            keys = [key for recheck, _ in new[:shown] for key in _keys(recheck)]
            yield Reply(text, "", partial(self.session.remember, *keys))

    def _in_context(self) -> set[str]:
        """The host has loaded these, so only a warning about one is news."""
        folders = () if self.selection.were_named else (Path.cwd(), *Path.cwd().parents)
        files = (folder / name for folder in folders for name in LOADED[self.event.host])
        return {digest(os.path.realpath(file)) for file in files if os.path.exists(file)}

    def _on_files(self) -> Iterator[Reply]:
        found = list(filter(None, (self.selection.holding(Path(file)) for file in self.event.files)))
        was_written, rechecks = self.event.kind == "write", []
        targets = [target for target in self.selection.targets() if any(target.store == store for store, _ in found)]
        with Rechecker(targets) as rechecker:
            for rechecks in rechecker.progressively([(store.name, path) for store, path in found], anchor=was_written):
                yield Reply(
                    "" if was_written and not all(one.is_current for one in rechecks) else context.for_files(rechecks)
                )
        if was_written:
            current = [recheck for recheck in rechecks if recheck.is_current]
            yield Reply(context.for_files(current, [fault for store, path in found for fault in _faults(store, path)]))
        elif found:
            from stilltrue.usage import note_recalled

            for target in targets:
                note_recalled(target.state, [path for store, path in found if store == target.store])


def _governs(store: Store) -> bool:
    return Path.cwd().is_relative_to(store.root.parent if store.root.name == ".claude" else store.root)


def _in_turn(theirs: list[Pointer], ours: list[Pointer]) -> list[Pointer]:
    """Two searches' scores cannot be compared. What both found is named once, in our own place."""
    known = {(one.path, one.description) for one in ours}
    theirs = [one for one in theirs if (one.path, one.description) not in known]
    return [one for pair in zip_longest(theirs, ours) for one in pair if one]


def _with_standing(recheck: Recheck, pointer: Pointer) -> Recheck:
    """Until the re-check has anything to say, the graph has the last verify's word."""
    is_known = recheck.is_current or recheck.findings or recheck.flag
    return recheck._replace(standing="" if is_known else pointer.standing, cautions=pointer.cautions)


def _keys(recheck: Recheck) -> list[str]:
    marks = [digest(str(recheck.file), mark) for mark in (*["flagged"] * bool(recheck.flag), *recheck.cautions)]
    return [digest(str(recheck.file)), *marks, *_warning_keys(recheck, "proven"), *_warning_keys(recheck, "likely")]


def _warning_keys(recheck: Recheck, confidence: str) -> list[str]:
    findings = (finding for finding in recheck.findings if finding.confidence == confidence)
    return [digest(str(recheck.file), finding.text, finding.status, finding.now or "") for finding in findings]


def _faults(store: Store, path: str) -> list[tuple[Path, Problem]]:
    from stilltrue.store.lint import lint

    file = store.root / path
    linted = store if len(store.scan()[0]) <= _LINTED_WHOLE else Store(file)
    errors = (problem for problem in lint([linted]).problems if problem.severity == "error")
    return [(file, problem) for problem in errors if linted.root / problem.path == file]
