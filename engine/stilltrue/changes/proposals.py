"""One store's proposals: each a branch of one commit, with its record in the ledger."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from difflib import unified_diff
from functools import cached_property
from pathlib import Path
from typing import Literal

from stilltrue.changes.carrying import Step, carry, without
from stilltrue.changes.edits import FileEdit
from stilltrue.changes.home import Home
from stilltrue.changes.lock import locked
from stilltrue.errors import StilltrueError
from stilltrue.files import TextFile, digest
from stilltrue.git import writer
from stilltrue.git.repo import GitError
from stilltrue.ledger.events import Decided, Proposed, Unparked
from stilltrue.ledger.events.tiers import TIERS, Tiered
from stilltrue.ledger.ledger import Ledger
from stilltrue.store import registry
from stilltrue.store.secrets import redact
from stilltrue.store.store import Store

PARKED_DAYS = 30
Outcome = Literal["held", "merged", "rejected", "undone", "withdrawn"]
REFUSALS: tuple[Outcome, ...] = ("rejected", "undone")
TRAILER = "Stilltrue-Proposal"
_PARKED = f"its memories are parked for {PARKED_DAYS} days; `stilltrue review unpark` ends that"
_GIT = "git"
"""The actor, where a person decided with git itself."""
_FOR_GOOD = "it will not be proposed again"


@dataclass(frozen=True)
class Proposal:
    id: str
    store: str
    kind: str
    branch: str
    """Empty for a move between tiers, which edits no file."""
    paths: tuple[str, ...]
    title: str
    proof: str
    state: str = "open"
    """Or the outcome of the last decision."""
    reason: str = ""
    diff: str | None = None
    offered: bool = False
    """Whether it answers no finding, as with what `tidy` proposes."""


@dataclass(frozen=True)
class Parked:
    store: str
    path: str
    until: date | None
    """None where something was turned down for good."""


@dataclass(frozen=True)
class Decision:
    id: str
    store: str
    outcome: Outcome
    reason: str
    title: str
    commit: str | None = None


class Proposals:
    def __init__(self, store: Store, state: Path, ledger: Ledger, actor: str = "") -> None:
        """`actor` is whoever asks. What stilltrue decides by itself has none."""
        self.store, self._state, self._ledger, self._actor = store, state, ledger, actor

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

    def open_repairs(self) -> list[Proposed]:
        return [proposed for proposed in self.open() if not proposed.offered]

    def decisions(self, proposed: Proposed) -> list[Decided]:
        return [event for event in self._ledger.read(Decided) if event.id == proposed.id]

    def parked(self) -> set[str]:
        """The memories for which a person turned a repair down lately."""
        return {parked.path for parked in self.parking()}

    def was_refused(self, proposed: Proposed) -> bool:
        """Whether its twin was turned down, as shows when two ledgers are merged."""
        twins = (other for other in self.all() if other.branch == proposed.branch and other.id != proposed.id)
        outcomes = {event.outcome for twin in twins for event in self.decisions(twin)}
        return not outcomes.isdisjoint(REFUSALS) and not self.parked().isdisjoint(proposed.paths)

    def parking(self) -> list[Parked]:
        paths = {proposed.id: proposed.paths for proposed in self.all() if not proposed.offered}
        refused = {path: then for id, then in self._refusals().items() for path in paths.get(id, ())}
        lifted = self._lifted()
        ends = {path: then + PARKED_DAYS * 86_400 for path, then in refused.items() if then > lifted.get(path, 0)}
        return [
            Parked(self.store.name, path, date.fromtimestamp(end)) for path, end in ends.items() if end > time.time()
        ]

    def refused_offers(self) -> list[Proposed]:
        """Those that were turned down, unless a memory that they are about was unparked since."""
        refusals, lifted = self._refusals(), self._lifted()
        offers = (proposed for proposed in self.all() if proposed.offered and proposed.id in refusals)
        return [one for one in offers if all(refusals[one.id] > lifted.get(path, 0) for path in one.subjects)]

    def unpark(self, only: Path | None = None) -> list[Parked]:
        """`only` is a path from the working folder, or from the store's root. Only it lifts the refusal of an offer."""
        named = only and {only.expanduser().resolve(), self.store.root / only}
        for_good = [Parked(self.store.name, path, None) for one in self.refused_offers() for path in one.subjects]
        parked = {one.path: one for one in (*(for_good if named else ()), *self.parking())}
        chosen = [one for path, one in parked.items() if not named or self.store.root / path in named]
        self._ledger.append(*(Unparked(one.path, self._actor) for one in chosen))
        return chosen

    def tiers(self) -> dict[str, Tiered]:
        """The last move of each memory that has made one."""
        return {event.path: event for event in self._ledger.read(Tiered)}

    def merged(self) -> list[Proposed]:
        last = {event.id: event.outcome for event in self._ledger.read(Decided)}
        return [proposed for proposed in self.all() if last.get(proposed.id) == "merged"]

    def describe(self, proposed: Proposed, edits: list[FileEdit] | None = None) -> Proposal:
        """With `edits`, the description holds their diff."""
        last = next(reversed(self.decisions(proposed)), Decided(proposed.id, "open"))
        branch = "" if proposed.tiers else proposed.branch
        about = (proposed.kind, branch, proposed.paths, proposed.title, proposed.proof)
        shown = redact(diff(edits)) if edits else None
        return Proposal(proposed.id, self.store.name, *about, last.outcome, last.reason, shown, proposed.offered)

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

        The edits are to the files as `home.base()` has them. None if the same cause is open, or was turned down.
        """
        paths = tuple(edit.path for edit in edits)
        proposed = self.draft_offer(kind, cause, title, proof, paths, why)
        return proposed and self.submit(proposed, edits)

    def draft_offer(
        self, kind: str, cause: str, title: str, proof: str, paths: tuple[str, ...], why: str
    ) -> Proposed | None:
        """The first half of `offer`, which records nothing."""
        id, branch = self.name(kind, cause)
        if any(twin.branch == branch for twin in (*self.open(), *self.refused_offers())):
            return None
        about = (paths, " ".join(redact(title).split()), redact(proof), (), (), why)
        return Proposed(id, kind, branch, "", "", *about, offered=True, subjects=paths, actor=self._actor)

    def submit(self, proposed: Proposed, edits: list[FileEdit]) -> Proposed | None:
        if not proposed.tiers:
            return self.add(proposed._replace(base=self.home.base()), edits)
        self._ledger.append(proposed)
        return proposed

    def edits(self, proposed: Proposed) -> list[FileEdit]:
        """As they were drafted."""
        return [] if proposed.tiers else self.home.edits(proposed.base, proposed.tip, proposed.paths)

    def carried(self, edits: list[FileEdit], base: str) -> list[FileEdit] | None:
        """None if any of them no longer applies."""
        current = self.home.read(base, [edit.path for edit in edits])
        carried = [carry(edit, current[edit.path]) for edit in edits]
        return [edit for edit in carried if edit] if all(carried) else None

    def in_tier(self, tier: str, paths: Iterable[str]) -> list[str]:
        """Those of these memories that are still there, and in that tier."""
        tiers = {path: event.tier for path, event in self.tiers().items()}
        return [path for path in paths if tiers.get(path, TIERS[0]) == tier and (self.store.root / path).is_file()]

    def is_ours(self, proposed: Proposed) -> bool:
        """A person's edit to the branch ends our say over it."""
        return bool(proposed.tiers) or self.home.tip(proposed.branch) == proposed.tip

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
        for proposed in (proposed for proposed in self.open() if not proposed.tiers):
            if commit := self._with_trailer(proposed, f"{proposed.base}..{base}"):
                self.decide(proposed, "merged", "found on the default branch", commit, _GIT)
            elif proposed.branch in tips:
                continue
            elif self.home.repo.commit(proposed.base):
                self.decide(proposed, "rejected", "its branch was deleted", actor=_GIT)
            else:  # git began to track the store, or the repository was cloned afresh: nobody turned it down
                self.decide(proposed, "withdrawn", "the store's history is elsewhere now")

    def merge(self, proposed: Proposed, base: str, edits: list[FileEdit], reason: str) -> Decision:
        if proposed.tiers:
            self._move(proposed.paths, *proposed.tiers)
            return self.decide(proposed, "merged", reason, actor=self._actor)
        is_as_drafted = base == proposed.base and edits == self.edits(proposed)
        commit = proposed.tip if is_as_drafted else self.home.commit(base, edits, _message(proposed))
        self.home.land(base, commit, edits)
        return self.decide(proposed, "merged", reason, commit, self._actor)

    def undo(self, proposed: Proposed) -> Decision:
        last = next(reversed(self.decisions(proposed)), None)
        if not last or last.outcome != "merged":
            raise StilltrueError(f"proposal {proposed.id} is {last.outcome if last else 'open'}, not merged")
        if proposed.tiers:
            self._move(proposed.paths, *reversed(proposed.tiers))
            return self.decide(proposed, "undone", _FOR_GOOD, actor=self._actor)
        base = self.home.base()
        edits = self._reversal(proposed, last.commit, base)
        if obstacle := self.home.obstacle(proposed.paths):
            raise StilltrueError(f"{proposed.id} cannot be undone now: {obstacle}")
        commit = self.home.commit(base, edits, f"Undo: {proposed.title}\n\nThis reverts commit {last.commit}.\n")
        self.home.land(base, commit, edits)
        return self.decide(proposed, "undone", _after_refusal(proposed), commit, self._actor)

    def reject(self, proposed: Proposed) -> Decision:
        return self.decide(proposed, "rejected", _after_refusal(proposed), actor=self._actor)

    def decide(self, proposed: Proposed, outcome: Outcome, reason: str, commit: str = "", actor: str = "") -> Decision:
        """Record an outcome, unless it is the last one over again. A closed proposal's branch is pruned."""
        last = self.decisions(proposed)[-1:]
        if [(event.outcome, event.reason) for event in last] != [(outcome, reason)]:
            self._ledger.append(Decided(proposed.id, outcome, reason, commit, actor))
        if outcome != "held" and proposed.tip and self.is_ours(proposed):
            with suppress(GitError):  # the decision stands, and the next run prunes
                self._prune(proposed)
        return Decision(proposed.id, self.store.name, outcome, reason, proposed.title, commit or None)

    def _refusals(self) -> dict[str, float]:
        return {event.id: event.time for event in self._ledger.read(Decided) if event.outcome in REFUSALS}

    def _lifted(self) -> dict[str, float]:
        return {event.path: event.time for event in self._ledger.read(Unparked)}

    def _move(self, paths: Iterable[str], old: str, new: str) -> None:
        self._ledger.append(*(Tiered(path, new, self._actor) for path in self.in_tier(old, paths)))

    def _reversal(self, proposed: Proposed, commit: str, base: str) -> list[FileEdit]:
        current, edits = self.home.read(base, proposed.paths), []
        for merged in self.home.edits(f"{commit}^", commit, proposed.paths):
            path, now = merged.path, current[merged.path]
            if now == merged.before:  # someone has put it back already
                continue
            if not (edit := without(proposed.id, self._steps(path), now) or carry(merged.undone(), now)):
                raise StilltrueError(self._why_not_undone(proposed, path))
            edits.append(edit)
        if all(edit.before == edit.after for edit in edits):
            raise StilltrueError(self._why_not_undone(proposed, proposed.paths[0]))
        return edits

    def _steps(self, path: str) -> Iterator[Step]:
        """What proposals have done to a file, newest first."""
        touching = {proposed.id for proposed in self.all() if path in proposed.paths}
        for event in reversed(self._ledger.read(Decided)):
            if event.commit and event.id in touching:
                (edit,) = self.home.edits(f"{event.commit}^", event.commit, [path])
                yield Step(event.id, event.outcome == "undone", edit)

    def _why_not_undone(self, proposed: Proposed, path: str) -> str:
        latest = next(self._steps(path))
        if latest.proposal != proposed.id and not latest.is_undo:
            return f"proposal {latest.proposal} changed {path} after {proposed.id} did; undo that one first"
        return f"the words that {proposed.id} wrote were edited since; `stilltrue history {path}` has the old ones"

    def _prune(self, proposed: Proposed) -> None:
        if proposed.branch not in (branch for _, branch in self.home.checkouts()):
            writer.move_branch(self.home.repo, proposed.branch, proposed.tip, None)

    def _notice_reverts(self, base: str) -> None:
        commits = {event.id: event.commit for event in self._ledger.read(Decided)}
        merged = {commits[proposed.id]: proposed for proposed in self.merged()}
        search = ("log", "-z", "--format=%H %b", "--max-count=200", "--grep=^This reverts commit", base, "--")
        for entry in (self.home.repo.ask(*search) or "").split("\0") if merged else ():
            for reverted in merged.keys() & re.findall(r"This reverts commit (\w+)", entry):
                self.decide(merged[reverted], "undone", _after_refusal(merged[reverted]), entry.split()[0], _GIT)

    def _with_trailer(self, proposed: Proposed, commits: str) -> str | None:
        pattern = f"--grep={TRAILER}: {proposed.id}"
        return self.home.repo.ask("log", "-1", "--format=%H", "--fixed-strings", pattern, commits, "--") or None


def diff(edits: list[FileEdit]) -> str:
    lines: list[str] = []
    for edit in edits:
        before, after = (TextFile.decode(raw or b"", edit.path).text.splitlines() for raw in (edit.before, edit.after))
        lines += unified_diff(before, after, f"a/{edit.path}", f"b/{edit.path}", lineterm="", n=1)
    return "\n".join(lines)


def _after_refusal(proposed: Proposed) -> str:
    return _FOR_GOOD if proposed.offered else _PARKED


def _message(proposed: Proposed) -> str:
    return f"{proposed.title}\n\n{proposed.proof}\n\n{TRAILER}: {proposed.id}\n"
