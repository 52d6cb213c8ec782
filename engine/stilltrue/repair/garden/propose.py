"""Turning the findings that are due into proposals: one cause each, and none that was made before."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from stilltrue.base.files import Edit, TextFile
from stilltrue.base.git.branches import HOW_TO_NAME, default_branch
from stilltrue.base.plural import count
from stilltrue.models.chat import Model, NoAnswer
from stilltrue.repair import dated_notes
from stilltrue.repair.garden.certainty import Certainty
from stilltrue.repair.garden.model_drafts import draft
from stilltrue.repair.garden.submitter import CAPPED, Submitter, why_unfit
from stilltrue.repair.rewrite import Repair, rewrite, tried, without_overlaps
from stilltrue.store.changes.edits import FileEdit
from stilltrue.store.changes.proposals import Proposal, Proposals
from stilltrue.store.instruction_files import is_instruction_file
from stilltrue.store.ledger.events import Proposed
from stilltrue.store.open_store import OpenStore
from stilltrue.store.secrets import redact
from stilltrue.verify.checked_reference import CheckedReference
from stilltrue.verify.notes import short_line
from stilltrue.verify.passes import Pass, repositories, why_no_default
from stilltrue.verify.proof import RECENT
from stilltrue.verify.report import CheckedMemory
from stilltrue.verify.results import MemoryResult, Result
from stilltrue.verify.strikes import TO_FLAG, is_bad, strikes

Guard = Callable[[FileEdit, bool], str]
"""Why an edit must wait for a person, given whether a model drafted it. Empty if it need not."""
MOST_OPEN = 40
"""Repairs, for one store. Those that may need a person stop at half of it, so that they never crowd out the rest."""
_TAKEN_OUT = "the same repair was merged before, and someone has taken it out again"
_NO_NOTE = "code has no new words for it, and an instruction file gets no note; see `stilltrue fix --prune --dry-run`"
_Due = tuple[MemoryResult, Result]
_Rewrites = dict[tuple[str, int, str], Repair | None]
"""By `_place`. None for a finding that the rewrite of another resolves, or that has to wait for it."""
_TITLES = {
    "move": "Follow moved paths in {memories}",
    "note": "Note what is out of date in {memories}",
    "rewrite": "Correct what is out of date in {memories}",
    "retract": "Retract notes that no longer apply in {memories}",
}


@dataclass(frozen=True)
class GardenReport:
    proposals: tuple[Proposal, ...]
    """The new ones."""
    notes: tuple[str, ...]


def needs_repair(finding: Result | CheckedReference) -> bool:
    return not _is_only_noted(finding) and (
        is_bad(finding) or (finding.status, finding.confidence) == ("moved", "proven")
    )


def _is_only_noted(finding: Result | CheckedReference) -> bool:
    """Whether it has a note, and no new words that could take the place of both."""
    now = finding.outcome.now if isinstance(finding, Result) else finding.now
    return finding.noted and (finding.is_judged or not now)


def finding_id(memory: MemoryResult | CheckedMemory, finding: Result | CheckedReference) -> str:
    return f"{finding.key}:{memory.path}"


def is_still_needed(proposed: Proposed, memories: list[MemoryResult]) -> bool:
    """Whether the findings that a proposal answers all hold, for the same reasons."""
    if proposed.kind == "retract":
        return set(proposed.paths) <= {memory.path for memory in memories if any(dated_notes.retractions(memory))}
    due = {_with_answer(memory, ref) for memory in memories for ref in memory.findings if needs_repair(ref)}
    return set(proposed.findings) <= due


def doubt_about(proposed: Proposed, edits: list[FileEdit], memories: list[MemoryResult], certainty: Certainty) -> str:
    """Say why a proposal needs a person, going by its sentences as they are now: they may have been reworded since."""
    after = {edit.path: TextFile.decode(edit.after or b"", edit.path).text for edit in edits}
    for memory in (memory for memory in memories if memory.path in after):
        places = defaultdict(list)
        for finding in memory.findings:
            if _with_answer(memory, finding) in proposed.findings:
                places[finding.key].append(finding)
        for findings in places.values():
            # A note rewrites no sentence, and is right if any one that names its subject means this repository.
            rewritten = [one for one in findings if one.reference.mention.sentence.text not in after[memory.path]]
            doubts = [certainty.doubt(memory, one) for one in rewritten or findings]
            if any(doubts) if rewritten else all(doubts):
                return max(doubts)
    return ""


def _with_answer(memory: MemoryResult, finding: Result) -> str:
    """Identify a finding together with its answer, since a file that moves again calls for another repair."""
    return f"{finding_id(memory, finding)}\n{finding.outcome.now or ''}"


@dataclass(frozen=True)
class _Draft:
    """The repairs that are to become one proposal."""

    opened: OpenStore
    proposals: Proposals
    cause: str
    kind: str
    files: dict[str, list[Repair]]
    is_held: bool


@dataclass(kw_only=True)
class Gardener(Submitter):
    guard: Callable[[OpenStore], Guard]
    model: Model | None
    now: bool
    notes: list[str] = field(default_factory=list)
    _held: list[_Draft] = field(default_factory=list)

    def report(self) -> GardenReport:
        notes = (f"{count(left, 'finding')} left: {reason}" for reason, left in self.left.items())
        return GardenReport(tuple(self.proposals), (*dict.fromkeys(self.notes), *notes))

    def tend(self, stores: list[OpenStore], settled: Pass) -> None:
        """Propose the stores' repairs. What needs a person comes last, and gets the room that is left."""
        for opened in stores:
            if doubt := why_no_default([opened]):
                self.notes.append(doubt)
            else:
                self._tend(opened, settled)
        for held in self._held:
            with self.locked(held.proposals):
                self._submit(held)
        if not (self.proposals or self.notes):
            self.notes += _branches_not_read(stores)

    def _tend(self, opened: OpenStore, settled: Pass) -> None:
        proposals = Proposals(opened.store, opened.state, opened.ledger)
        memories, certainty = settled.memories(opened), Certainty(opened.scopes)
        with self.locked(proposals):
            self.withdraw(proposals, partial(_why_withdrawn, proposals, memories), offered=False)
            kept = proposals.open_repairs()
            causes = self._causes(opened, proposals, memories)
            rewrites = _rewrites([one for due in causes.values() for one in due])
            for cause, due in causes.items():
                if self.room <= 0:
                    self.left[CAPPED] += len(due)
                else:
                    drafted = self._repairs(due, rewrites, proposals)
                    self._propose(opened, proposals, cause, _with_doubts(drafted, certainty))
            skipped = proposals.parked().union(*(proposed.paths for proposed in kept if proposed.kind == "retract"))
            stale = [
                one for memory in memories if memory.path not in skipped for one in dated_notes.retractions(memory)
            ]
            self._propose(opened, proposals, "notes", stale)

    def _causes(self, opened: OpenStore, proposals: Proposals, memories: list[MemoryResult]) -> dict[str, list[_Due]]:
        """Group the findings that are due by the commit that broke them, or else by memory. Moves come first."""
        answered = {finding for proposed in proposals.open_repairs() for finding in proposed.findings}
        struck, parked = strikes(opened.ledger), proposals.parked()
        causes = defaultdict(list)
        for memory in memories:
            for finding in memory.findings:
                if _is_only_noted(finding) or _with_answer(memory, finding) in answered:
                    continue
                is_flagged = struck.get((memory.path, finding.key), 0) >= TO_FLAG
                if not needs_repair(finding):
                    self.left["likely but not proven, so yours to correct or `stilltrue dismiss`"] += 1
                elif memory.path in parked:
                    self.left["the memory is parked after a rejection"] += 1
                elif finding.status != "moved" and not (is_flagged or self.now):
                    self.left["a second run must find the same (--now waives that)"] += 1
                else:
                    causes[finding.commit.id if finding.commit else memory.path].append((memory, finding))
        return dict(sorted(causes.items(), key=lambda item: all(due[1].status != "moved" for due in item[1])))

    def _repairs(self, due: list[_Due], rewrites: _Rewrites, proposals: Proposals) -> Iterator[Repair]:
        """Draft a repair for each finding. With no room to propose it, a model's would be paid for every night."""
        has_room = len(proposals.open_repairs()) + len(self._held) < MOST_OPEN // 2 and len(self._held) < self.room
        model = self.model if has_room and not self.dry_run else None
        for memory, finding in due:
            assert memory.snapshot
            caution = finding.reference.caution(finding.outcome, memory.snapshot.tree)
            if (place := _place(memory, finding)) in rewrites:
                if mended := rewrites[place]:
                    yield replace(mended, caution=caution or mended.caution)
            elif finding.noted:
                continue
            elif model and finding.status != "moved" and (drafted := self._drafted(model, memory, finding)):
                yield drafted
            elif is_instruction_file(memory.past.store, memory.path):
                self.left[_NO_NOTE] += 1
            else:
                yield replace(dated_notes.noting(memory, finding), caution=caution)

    def _drafted(self, model: Model, memory: MemoryResult, finding: Result) -> Repair | None:
        assert memory.snapshot
        try:
            return draft(model, memory, finding, memory.snapshot)
        except NoAnswer as failure:
            self.notes.append(f"{model.name} gave no draft: {failure}")
            return None

    def _propose(self, opened: OpenStore, proposals: Proposals, cause: str, drafted: list[Repair]) -> None:
        """Make one proposal of a cause's repairs. What needs a person goes apart, so that it holds nothing else up."""
        by_file = defaultdict(list)
        for repair in _held_if_taken_out(proposals, cause, drafted):
            by_file[repair.memory.path, bool(repair.caution), repair.drafted_by].append(repair)
        groups: dict[tuple[bool, str], dict[str, list[Repair]]] = defaultdict(lambda: defaultdict(list))
        for (path, is_doubtful, model), together in by_file.items():
            if reason := why_unfit([edit := _applied(together)]):
                self.left[reason] += len(together)
            else:
                groups[is_doubtful or bool(self.guard(opened)(edit, bool(model))), model][path] += together
        for (is_held, model), files in sorted(groups.items()):
            kind = _kind_of(repair for together in files.values() for repair in together)
            is_second = not model and kind == "rewrite" and any(held and by for held, by in groups)
            new = _Draft(opened, proposals, f"{cause} by code" if is_second else cause, kind, files, is_held)
            if is_held:
                self._held.append(new)
            else:
                self._submit(new)

    def _submit(self, new: _Draft) -> None:
        most = MOST_OPEN // 2 if new.is_held else MOST_OPEN
        if reason := self.why_full(len(new.proposals.open_repairs()), most) or self._record(new):
            self.left[reason] += sum(len(repair.findings) for together in new.files.values() for repair in together)

    def _record(self, new: _Draft) -> str:
        """Submit a draft, or say why not."""
        proposals, files = new.proposals, new.files
        name, branch = proposals.name(new.kind, f"{new.cause} held" if new.is_held else new.cause)
        if rival := next((proposed for proposed in proposals.open() if proposed.branch == branch), None):
            return f"proposal {rival.id} for the same cause is still open"
        if not (edits := self.current(proposals, [_applied(together) for together in files.values()])):
            return "the memory is not on the default branch, or was edited just now"
        made = [repair for edit in edits for repair in files[edit.path]]
        return self.submit(proposals, _proposed(name, branch, made, tuple(map(str, new.opened.scopes))), edits)


def _place(memory: MemoryResult, finding: Result) -> tuple[str, int, str]:
    return memory.path, finding.reference.mention.start, finding.key


def _rewrites(due: list[_Due]) -> _Rewrites:
    """Make the edits that `fix` would, and keep those whose new words verify."""
    by_path = defaultdict(list)
    for repair in filter(None, (rewrite(*one) for one in due)):
        by_path[repair.memory.path].append(repair)
    rewrites: _Rewrites = {}
    apart = [without_overlaps(repairs) for repairs in by_path.values()]
    for repairs, (after, failed) in zip(apart, tried(apart), strict=True):
        memory, standing = repairs[0].memory, {finding.key for finding in after.findings}
        resolved = [one for one in memory.findings if not (failed or one.is_judged or one.key in standing)]
        waiting = [one.findings[0] for one in by_path[memory.path] if one not in repairs]
        rewrites |= dict.fromkeys(_place(memory, finding) for finding in (*resolved, *waiting))
        rewrites |= {_place(memory, one.findings[0]): one for one in repairs if one not in failed}
    return rewrites


def _branches_not_read(stores: list[OpenStore]) -> Iterator[str]:
    """Explain why what verify finds on the branch that is checked out gets no repair."""
    for repo in repositories(stores):
        default, current = default_branch(repo), repo.ask("branch", "--show-current") or "HEAD"
        if default and current != default.name and repo.commit("HEAD") != default.commit:
            yield (
                f"Repairs follow {default.name}, the default branch of {repo.root}, and not {current}; "
                f"if another is the default, name it with {HOW_TO_NAME}"
            )


def _why_withdrawn(proposals: Proposals, memories: list[MemoryResult], proposed: Proposed, base: str) -> str:
    if not is_still_needed(proposed, memories):
        return "what it answered has changed"
    edits = proposals.carried(proposals.edits(proposed), base)
    return "the same words were edited since" if edits is None else why_unfit(edits)


def _with_doubts(drafted: Iterable[Repair], certainty: Certainty) -> list[Repair]:
    """Mark the repairs whose sentence may be true of somewhere else. A name that gets a sure note needs no other."""
    marked = [
        replace(one, caution=one.caution or _why_too_old(one) or certainty.doubt(one.memory, one.findings[0]))
        for one in drafted
    ]
    noted = {(one.memory.path, one.findings[0].text) for one in marked if one.kind == "note" and not one.caution}
    return [
        one
        for one in marked
        if not (one.kind == "note" and one.caution and (one.memory.path, one.findings[0].text) in noted)
    ]


def _why_too_old(repair: Repair) -> str:
    """Words that people have long left as they are may be meant so.

    Only a file that kept its name is followed then, and only in a memory that nobody has been over since.
    """
    finding, memory = repair.findings[0], repair.memory
    broke = finding.outcome.broke
    if repair.kind == "note" or not broke or broke.age <= RECENT:
        return ""
    old, new = (path.rstrip("/").rpartition("/")[2] for path in (finding.outcome.where, finding.outcome.now or ""))
    kept_its_name = finding.status == "moved" and "/" in finding.text and old == new
    if kept_its_name and memory.snapshot and min(memory.past.ages(memory.snapshot)) > broke.age:
        return ""
    return f"the old words have stood for over {RECENT} commits, and may be meant so"


def _held_if_taken_out(proposals: Proposals, cause: str, drafted: list[Repair]) -> Iterator[Repair]:
    """Hold the repairs that someone took out again: merging them each night would be an edit war."""
    branches = {proposals.name(kind, cause)[1] for kind in {repair.kind for repair in drafted}}
    repaired = {
        finding for proposed in proposals.merged() if proposed.branch in branches for finding in proposed.findings
    }
    for repair in drafted:
        is_back = any(_with_answer(repair.memory, finding) in repaired for finding in repair.findings)
        yield replace(repair, caution=_TAKEN_OUT) if is_back else repair


def _applied(together: list[Repair]) -> FileEdit:
    """Apply one memory's repairs. A name gets one note however often it occurs, and a sentence one rewrite."""
    memory = together[0].memory.file
    notes: dict[str, Edit] = {}
    for repair in (one for one in together if one.kind == "note"):
        notes.setdefault(repair.findings[0].text, repair.edit)
    edits = [repair.edit for repair in without_overlaps(one for one in together if one.kind != "note")]
    spliced = memory.file.splice([*edits, *dated_notes.spaced(list(notes.values()), memory.text)])
    return FileEdit(memory.path, memory.file.raw, spliced)


def _kind_of(made: Iterable[Repair]) -> str:
    """The kind of a proposal, which is that of the weightiest of its repairs."""
    return min((repair.kind for repair in made), key=["rewrite", "move", "note", "retract"].index)


def _title(made: list[Repair], paths: tuple[str, ...]) -> str:
    """Word a title that names the references, since one memory may have several proposals of a kind."""
    kind = _kind_of(made)
    if kind == "move" and any(repair.findings[0].status != "moved" for repair in made):
        kind = "rewrite"
    title = _TITLES[kind].format(memories=paths[0] if len(paths) == 1 else f"{len(paths)} memories")
    texts = (finding.text for repair in made for finding in repair.findings if not finding.is_judged)
    names = list(dict.fromkeys(text.rstrip("/").rpartition("/")[2][:40] for text in texts))
    return short_line(title + (f": {names[0]}" if names else "") + (f" and {len(names) - 1} more" if names[1:] else ""))


def _proposed(name: str, branch: str, made: list[Repair], scopes: tuple[str, ...]) -> Proposed:
    paths = tuple(dict.fromkeys(repair.memory.path for repair in made))
    first = next((finding for repair in made for finding in repair.findings), None)
    cause = []
    if first and first.commit:
        cause = [short_line(redact(f'Since {first.commit.id[:10]} ("{first.commit.title}"):')), ""]
    return Proposed(
        name,
        _kind_of(made),
        branch,
        base="",
        tip="",
        paths=paths,
        title=_title(made, paths),
        proof=redact("\n".join([*cause, *dict.fromkeys(repair.proof for repair in made)])),
        findings=tuple(dict.fromkeys(_with_answer(r.memory, finding) for r in made for finding in r.findings)),
        scopes=scopes,
        caution=next((repair.caution for repair in made if repair.caution), ""),
        drafted_by=made[0].drafted_by,
    )
