"""One store's proposals: each a branch of one commit, with its record in the ledger."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from difflib import unified_diff
from functools import cached_property
from pathlib import Path
from typing import Literal

from stilltrue.changes.edits import FileEdit
from stilltrue.changes.home import Home
from stilltrue.changes.lock import locked
from stilltrue.errors import FileError, StilltrueError
from stilltrue.files import TextFile, digest
from stilltrue.git import writer
from stilltrue.git.repo import GitError
from stilltrue.ledger.events import Decided, Proposed, Unparked
from stilltrue.ledger.ledger import Ledger
from stilltrue.store import registry
from stilltrue.store.store import Store

PARKED_DAYS = 30
Outcome = Literal["held", "merged", "rejected", "undone", "withdrawn"]
REFUSALS: tuple[Outcome, ...] = ("rejected", "undone")
TRAILER = "Stilltrue-Proposal"
_PARKED = f"its memories are parked for {PARKED_DAYS} days; `stilltrue review unpark` ends that"


@dataclass(frozen=True)
class Proposal:
    id: str
    store: str
    kind: str
    branch: str
    paths: tuple[str, ...]
    title: str
    proof: str
    state: str = "open"
    """Or the outcome of the last decision."""
    reason: str = ""
    diff: str | None = None


@dataclass(frozen=True)
class Parked:
    store: str
    path: str
    until: date


@dataclass(frozen=True)
class Decision:
    id: str
    store: str
    outcome: Outcome
    reason: str
    title: str
    commit: str | None = None


class Proposals:
    def __init__(self, store: Store, state: Path, ledger: Ledger) -> None:
        self.store, self._state, self._ledger = store, state, ledger

    @cached_property
    def home(self) -> Home:
        return Home.of(self.store, self._state)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One gardener or reviewer per store at a time."""
        with locked(self._state, self.store.name):
            self._ledger.refresh()
            yield

    def all(self) -> list[Proposed]:
        return list({event.id: event for event in self._ledger.read(Proposed)}.values())

    def open(self) -> list[Proposed]:
        closed = {event.id for event in self._ledger.read(Decided) if event.outcome != "held"}
        return [proposed for proposed in self.all() if proposed.id not in closed]

    def decisions(self, proposed: Proposed) -> list[Decided]:
        return [event for event in self._ledger.read(Decided) if event.id == proposed.id]

    def parked(self) -> set[str]:
        """The memories for which a person turned a proposal down lately."""
        return {parked.path for parked in self.parking()}

    def was_refused(self, proposed: Proposed) -> bool:
        """Whether its twin was turned down, as shows when two ledgers are merged."""
        twins = (other for other in self.all() if other.branch == proposed.branch and other.id != proposed.id)
        outcomes = {event.outcome for twin in twins for event in self.decisions(twin)}
        return not outcomes.isdisjoint(REFUSALS) and not self.parked().isdisjoint(proposed.paths)

    def parking(self) -> list[Parked]:
        paths = {proposed.id: proposed.paths for proposed in self.all()}
        refusals = (event for event in self._ledger.read(Decided) if event.outcome in REFUSALS)
        refused = {path: event.time for event in refusals for path in paths.get(event.id, ())}
        lifted = {event.path: event.time for event in self._ledger.read(Unparked)}
        ends = {path: then + PARKED_DAYS * 86_400 for path, then in refused.items() if then > lifted.get(path, 0)}
        return [
            Parked(self.store.name, path, date.fromtimestamp(end)) for path, end in ends.items() if end > time.time()
        ]

    def unpark(self, only: Path | None = None) -> list[Parked]:
        """`only` is a path from the working folder, or from the store's root."""
        named = only and {only.expanduser().resolve(), self.store.root / only}
        chosen = [parked for parked in self.parking() if not named or self.store.root / parked.path in named]
        self._ledger.append(*(Unparked(parked.path) for parked in chosen))
        return chosen

    def merged(self) -> list[Proposed]:
        last = {event.id: event.outcome for event in self._ledger.read(Decided)}
        return [proposed for proposed in self.all() if last.get(proposed.id) == "merged"]

    def describe(self, proposed: Proposed, edits: list[FileEdit] | None = None) -> Proposal:
        """With `edits`, the description holds their diff."""
        last = next(reversed(self.decisions(proposed)), Decided(proposed.id, "open"))
        about = (proposed.kind, proposed.branch, proposed.paths, proposed.title, proposed.proof)
        return Proposal(proposed.id, self.store.name, *about, last.outcome, last.reason, diff(edits) if edits else None)

    def name(self, kind: str, cause: str) -> tuple[str, str]:
        """A new proposal's id and branch. The branch depends on nothing but the store and the cause."""
        branch = f"stilltrue/{registry.label(self.store)}/{kind}-{digest(cause, length=8)}"
        earlier = sum(proposed.branch == branch for proposed in self.all())
        return digest(self._state.name, branch, str(earlier), length=7), branch

    def add(self, proposed: Proposed, edits: list[FileEdit]) -> Proposed | None:
        """None if a branch of that name holds something else: it is not ours to move."""
        existing = self.home.tip(proposed.branch)
        if not existing:
            tip = self.home.commit(proposed.base, edits, _message(proposed))
            writer.move_branch(self.home.repo, proposed.branch, None, tip)
        elif not self._with_trailer(proposed, f"{existing}^!"):  # else a run that was cut off left it
            return None
        else:
            tip, proposed = existing, proposed._replace(base=self.home.repo.commit(f"{existing}^") or proposed.base)
        self._ledger.append(proposed := proposed._replace(tip=tip))
        return proposed

    def offer(self, kind: str, cause: str, title: str, proof: str, edits: list[FileEdit], why: str) -> Proposed | None:
        """Propose what answers no finding, and so always waits for a person, for the reason `why`. Hold the lock.

        The edits are to the files as `home.base()` has them. None if the same cause is open, or was ever turned down.
        """
        id, branch = self.name(kind, cause)
        twins = [proposed for proposed in self.all() if proposed.branch == branch]
        if any(twin in self.open() or self.describe(twin).state in REFUSALS for twin in twins):
            return None
        paths = tuple(edit.path for edit in edits)
        return self.add(Proposed(id, kind, branch, self.home.base(), "", paths, title, proof, (), (), why), edits)

    def edits(self, proposed: Proposed) -> list[FileEdit]:
        """As they were drafted."""
        return self.home.edits(proposed.base, proposed.tip, proposed.paths)

    def carried(self, edits: list[FileEdit], base: str) -> list[FileEdit] | None:
        """None if any of them no longer applies."""
        current = self.home.read(base, [edit.path for edit in edits])
        try:
            carried = [edit.carried_onto(current[edit.path]) for edit in edits]
        except FileError:
            return None
        return [edit for edit in carried if edit] if all(carried) else None

    def is_ours(self, proposed: Proposed) -> bool:
        """A person's edit to the branch ends our say over it."""
        return self.home.tip(proposed.branch) == proposed.tip

    def catch_up(self) -> None:
        """Record what people did with git itself: merged a branch, deleted one, or reverted a merge.

        The same finds what a run of ours did just before it was cut off.
        """
        if not self.all():
            return
        base, tips = self.home.base(), self.home.branches()
        self._notice_reverts(base)
        for proposed in set(self.all()) - set(self.open()):
            if tips.get(proposed.branch) == proposed.tip:
                self._prune(proposed)
        for proposed in self.open():
            if commit := self._with_trailer(proposed, f"{proposed.base}..{base}"):
                self.decide(proposed, "merged", "found on the default branch", commit)
            elif proposed.branch in tips:
                continue
            elif self.home.repo.commit(proposed.base):
                self.decide(proposed, "rejected", "its branch was deleted")
            else:  # git began to track the store, or the repository was cloned afresh: nobody turned it down
                self.decide(proposed, "withdrawn", "the store's history is elsewhere now")

    def merge(self, proposed: Proposed, base: str, edits: list[FileEdit], reason: str) -> Decision:
        is_as_drafted = base == proposed.base and edits == self.edits(proposed)
        commit = proposed.tip if is_as_drafted else self.home.commit(base, edits, _message(proposed))
        self.home.land(base, commit, edits)
        return self.decide(proposed, "merged", reason, commit)

    def undo(self, proposed: Proposed) -> Decision:
        last = next(reversed(self.decisions(proposed)), None)
        if not last or last.outcome != "merged":
            raise StilltrueError(f"proposal {proposed.id} is {last.outcome if last else 'open'}, not merged")
        base, merged = self.home.base(), self.home.edits(f"{last.commit}^", last.commit, proposed.paths)
        edits = self.carried([edit.undone() for edit in merged], base)
        if edits is None or all(edit.before == edit.after for edit in edits):
            where = f"`stilltrue history {proposed.paths[0]}`"
            raise StilltrueError(f"the words that {proposed.id} wrote were edited since; {where} has the old ones")
        if obstacle := self.home.obstacle(proposed.paths):
            raise StilltrueError(f"{proposed.id} cannot be undone now: {obstacle}")
        commit = self.home.commit(base, edits, f"Undo: {proposed.title}\n\nThis reverts commit {last.commit}.\n")
        self.home.land(base, commit, edits)
        return self.decide(proposed, "undone", _PARKED, commit)

    def reject(self, proposed: Proposed) -> Decision:
        return self.decide(proposed, "rejected", _PARKED)

    def decide(self, proposed: Proposed, outcome: Outcome, reason: str, commit: str = "") -> Decision:
        """Record an outcome, unless it is the last one over again. A closed proposal's branch is pruned."""
        last = self.decisions(proposed)[-1:]
        if [(event.outcome, event.reason) for event in last] != [(outcome, reason)]:
            self._ledger.append(Decided(proposed.id, outcome, reason, commit))
        if outcome != "held" and self.is_ours(proposed):
            with suppress(GitError):  # the decision stands, and the next run prunes
                self._prune(proposed)
        return Decision(proposed.id, self.store.name, outcome, reason, proposed.title, commit or None)

    def _prune(self, proposed: Proposed) -> None:
        if proposed.branch not in (branch for _, branch in self.home.checkouts()):
            writer.move_branch(self.home.repo, proposed.branch, proposed.tip, None)

    def _notice_reverts(self, base: str) -> None:
        commits = {event.id: event.commit for event in self._ledger.read(Decided)}
        merged = {commits[proposed.id]: proposed for proposed in self.merged()}
        search = ("log", "-z", "--format=%H %b", "--max-count=200", "--grep=^This reverts commit", base, "--")
        for entry in (self.home.repo.ask(*search) or "").split("\0") if merged else ():
            for reverted in merged.keys() & re.findall(r"This reverts commit (\w+)", entry):
                self.decide(merged[reverted], "undone", _PARKED, entry.split()[0])

    def _with_trailer(self, proposed: Proposed, commits: str) -> str | None:
        pattern = f"--grep={TRAILER}: {proposed.id}"
        return self.home.repo.ask("log", "-1", "--format=%H", "--fixed-strings", pattern, commits, "--") or None


def diff(edits: list[FileEdit]) -> str:
    lines: list[str] = []
    for edit in edits:
        before, after = (TextFile.decode(raw or b"", edit.path).text.splitlines() for raw in (edit.before, edit.after))
        lines += unified_diff(before, after, f"a/{edit.path}", f"b/{edit.path}", lineterm="", n=1)
    return "\n".join(lines)


def _message(proposed: Proposed) -> str:
    return f"{proposed.title}\n\n{proposed.proof}\n\n{TRAILER}: {proposed.id}\n"
