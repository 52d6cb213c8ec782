"""Merging one store's proposals, or holding them with the reason."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from stilltrue.changes.edits import FileEdit
from stilltrue.changes.proposals import PARKED_DAYS, Decision, Proposal, Proposals, diff
from stilltrue.errors import StilltrueError
from stilltrue.evidence.scope import Scope
from stilltrue.garden.gardener import Guard, is_still_needed
from stilltrue.ledger.events import Proposed
from stilltrue.models.chat import Model, NoAnswer
from stilltrue.review.cold_read import REFUSED, cold_read
from stilltrue.review.guard import guard_for
from stilltrue.review.restate import restate
from stilltrue.verify.passes import Pass, default_view
from stilltrue.verify.report import CheckedMemory
from stilltrue.verify.watched import Watched

Permission = Literal["none", "unshared", "all"]
"""Which default branches may move: none, those of repositories without a remote, or any."""
Ask = Callable[[Proposal], bool]
_NOT_PERMITTED = {
    "none": "merging is off; `stilltrue review approve {id}` or `night --merge` merges it",
    "unshared": "the repository has a remote, so this takes `stilltrue review approve {id}` or the merge setting",
}


@dataclass(frozen=True)
class ReviewReport:
    decisions: tuple[Decision, ...]


class Reviewer:
    def __init__(
        self, watched: Watched, model: Model | None = None, settled: list[CheckedMemory] | None = None
    ) -> None:
        """`model` must have passed calibration. `settled` saves checking the default branch, if that was just done."""
        self._watched, self._model = watched, model
        self.desk = Proposals(watched.store, watched.state, watched.ledger)
        self._checked: dict[tuple[str, ...], list[CheckedMemory]] = {}
        if settled is not None:
            self._checked[tuple(map(str, watched.scopes))] = settled

    def review(self, permission: Permission, ask: Ask | None = None) -> list[Decision]:
        if not self.desk.open():
            return []
        with self.desk.locked():
            self.desk.catch_up()
            decisions = {proposed: self._decide(proposed, permission, ask) for proposed in self.desk.open()}
        restate(self._watched, [proposed for proposed, decision in decisions.items() if decision.outcome == "merged"])
        return list(decisions.values())

    def approve(self, proposed: Proposed) -> Decision:
        """A person's approval stands in for the guard and the cold read, and for nothing else."""
        with self.desk.locked():
            self._require_open(proposed)
            base = self.desk.home.base()
            edits, reason = self._prepare(proposed, base)
            if reason := reason or self.desk.home.obstacle(proposed.paths):
                raise StilltrueError(f"{proposed.id} cannot be merged: {reason}")
            decision = self.desk.merge(proposed, base, edits, "you approved it")
        restate(self._watched, [proposed])
        return decision

    def reject(self, proposed: Proposed) -> Decision:
        with self.desk.locked():
            self._require_open(proposed)
            return self.desk.decide(proposed, "rejected", f"its memories are parked for {PARKED_DAYS} days")

    def undo(self, proposed: Proposed) -> Decision:
        with self.desk.locked():
            self.desk.catch_up()
            decision = self.desk.undo(proposed)
        restate(self._watched, [proposed])
        return decision

    def _decide(self, proposed: Proposed, permission: Permission, ask: Ask | None) -> Decision:
        base = self.desk.home.base()
        edits, reason = self._prepare(proposed, base)
        reason = reason or self._objection(proposed, edits) or self._why_not_now(proposed, permission)
        reason = reason or self._cold_read(proposed, edits)
        if not reason and ask and not ask(self.desk.describe(proposed, edits)):
            reason = "you chose not to merge it yet"
        return self.desk.decide(proposed, "held", reason) if reason else self._merge(proposed, base, edits)

    def _require_open(self, proposed: Proposed) -> None:
        self.desk.catch_up()
        if proposed not in self.desk.open():
            raise StilltrueError(f"proposal {proposed.id} is already {self.desk.describe(proposed).state}")

    def _prepare(self, proposed: Proposed, base: str) -> tuple[list[FileEdit], str]:
        """The edits as they would land on `base`, or why they cannot."""
        if not self.desk.is_ours(proposed):
            return [], f"someone has edited {proposed.branch}, so it is theirs to merge with git"
        edits = self.desk.carried(self.desk.edits(proposed), base)
        if edits is None:
            return [], "the same words were edited since; the next garden drafts it again"
        if not is_still_needed(proposed, self._memories(proposed)):
            return [], "what it answered has changed; the next garden withdraws it"
        return edits, ""

    def _memories(self, proposed: Proposed) -> list[CheckedMemory]:
        """The store as the default branch had it when this review began."""
        if proposed.scopes not in self._checked:
            watched = replace(self._watched, scopes=[Scope.parse(scope) for scope in proposed.scopes])
            with default_view([watched]) as view:
                self._checked[proposed.scopes] = Pass([watched], view).memories(watched)
        return self._checked[proposed.scopes]

    @cached_property
    def _guard(self) -> Guard:
        return guard_for(self._watched.store, self._watched.settings)

    def _objection(self, proposed: Proposed, edits: list[FileEdit]) -> str:
        objections = (self._guard(edit, bool(proposed.drafted_by)) for edit in edits)
        return next(filter(None, objections), proposed.caution)

    def _why_not_now(self, proposed: Proposed, permission: Permission) -> str:
        if permission == "none" or (permission == "unshared" and self.desk.home.is_shared):
            return _NOT_PERMITTED[permission].format(id=proposed.id)
        return self.desk.home.obstacle(proposed.paths)

    def _cold_read(self, proposed: Proposed, edits: list[FileEdit]) -> str:
        """A no is final: asking every night would get a yes in the end."""
        if not proposed.drafted_by:
            return ""
        if earlier := next((e.reason for e in self.desk.decisions(proposed) if e.reason.startswith(REFUSED)), ""):
            return earlier
        if not self._model:
            return "a model drafted it, and there is no trusted model to read it cold"
        try:
            return cold_read(self._model, diff(edits), proposed.proof)
        except NoAnswer as failure:
            return f"the cold read got no answer: {failure}"

    def _merge(self, proposed: Proposed, base: str, edits: list[FileEdit]) -> Decision:
        passed = "it passed the guard" + " and a cold read" * bool(proposed.drafted_by)
        try:
            return self.desk.merge(proposed, base, edits, passed)
        except StilltrueError as error:
            return self.desk.decide(proposed, "held", str(error))
