"""Turns findings into edits, each worded by its own kind, and checks that the edited text verifies."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from stilltrue.base.files import Edit
from stilltrue.store.changes.edits import FileEdit
from stilltrue.store.memory import Memory
from stilltrue.store.secrets import is_secret, secrets_in
from stilltrue.verify.check import Subject, survey
from stilltrue.verify.notes import short_line
from stilltrue.verify.outcome import Proof
from stilltrue.verify.proof import RECENT
from stilltrue.verify.reference import CHANGES_A_VALUE, RESTS_ON_LIKENESS
from stilltrue.verify.results import MemoryResult, Result
from stilltrue.verify.statuses import Doubt
from stilltrue.verify.suppressions import Suppressions
from stilltrue.verify.wording import describe

_CHANGES_A_HEADING = "it changes a heading that links may lead to; `stilltrue fix` changes those too"
_MOVED_LONG_AGO = "it moved long ago, so the line may have been left as it is on purpose"
_NOTHING_SUPPRESSED = Suppressions({}, set(), (), "")


@dataclass(frozen=True, eq=False)
class Repair:
    """One edit to a memory, and the findings that it answers."""

    kind: str
    """move, rewrite, prune, relink, note or retract."""
    memory: MemoryResult
    edit: Edit
    findings: tuple[Result, ...]
    proof: str
    caution: str = ""
    """Why it must not merge unattended."""
    drafted_by: str = ""


def proof(memory: MemoryResult, finding: Result) -> str:
    return short_line(f"{memory.path}:{finding.line}: {describe(finding.row())}")


def caution(memory: MemoryResult, finding: Result) -> str:
    """Say why the evidence does not settle what became of a finding's subject. Empty if it does."""
    reason = finding.reference.caution(finding.outcome, memory.snapshot.tree) if memory.snapshot else ""
    return "" if reason in (CHANGES_A_VALUE, RESTS_ON_LIKENESS) else reason  # these only hold a proposal back


def rewrite(memory: MemoryResult, finding: Result) -> Repair | None:
    """Make the edit that the finding's kind can make, unless it would copy a secret."""
    edit = memory.snapshot and finding.reference.edit(finding.outcome, memory.past.folder_in(memory.snapshot.root))
    if not edit or _copies_a_secret(memory.file, finding, edit):
        return None
    if finding.status == "differs":
        return Repair("rewrite", memory, edit, (finding,), proof(memory, finding), CHANGES_A_VALUE)
    why_it_waits = RESTS_ON_LIKENESS if finding.outcome.proof == Proof.LIKENESS else ""
    if why_it_waits and finding.status == "moved" and finding.outcome.broke and finding.outcome.broke.age > RECENT:
        why_it_waits = _MOVED_LONG_AGO
    if finding.reference.mention.sentence.block.kind == "heading" and "](#" in memory.file.text:
        why_it_waits = _CHANGES_A_HEADING
    return Repair("move", memory, edit, (finding,), proof(memory, finding), why_it_waits)


def without_overlaps(repairs: Iterable[Repair]) -> list[Repair]:
    """Put one memory's repairs in order. Of two that overlap, the second waits for a check of the edited text."""
    kept: list[Repair] = []
    for repair in sorted(repairs, key=lambda repair: (repair.edit.start, -repair.edit.end)):
        if not kept or kept[-1].edit.end <= repair.edit.start:
            kept.append(repair)
    return kept


def applied(repairs: list[Repair]) -> FileEdit:
    """Make one memory's repairs, which must not overlap."""
    file = repairs[0].memory.file
    return FileEdit(file.path, file.file.raw, file.file.splice(repair.edit for repair in repairs))


def rechecked(edited: list[tuple[MemoryResult, bytes]]) -> list[MemoryResult]:
    """Check memories as they would be with these bytes, against the same evidence."""
    subjects = []
    for memory, raw in edited:
        past = replace(memory.past, memory=Memory.of(memory.path, raw))
        snapshots = {memory.scope: memory.snapshot} if memory.snapshot else {}
        subjects.append(Subject(past, memory.scope, snapshots, _NOTHING_SUPPRESSED))
    return survey(subjects, edits=False)


def tried(by_memory: list[list[Repair]]) -> list[tuple[MemoryResult, list[Repair]]]:
    """Give each memory as its repairs would leave it, with those of the repairs whose new words do not verify."""
    results = rechecked([(repairs[0].memory, applied(repairs).after or b"") for repairs in by_memory])
    return [(after, _unverified(repairs, after)) for repairs, after in zip(by_memory, results, strict=True)]


def _unverified(repairs: list[Repair], after: MemoryResult) -> list[Repair]:
    failed, shift = [], 0
    newline = "\r\n" if after.file.text.partition("\n")[0].endswith("\r") else "\n"
    for repair in repairs:
        start, end, new = repair.edit
        new = new.replace("\r\n", "\n").replace("\n", newline)
        growth = len(new) - (end - start)
        if repair.kind in ("move", "rewrite"):
            mention = repair.findings[0].reference.mention
            claim = range(min(start, mention.start) + shift, max(end, mention.end) + shift + growth)
            is_intact = after.file.text.startswith(new, start + shift)  # the file's encoding may lack a letter
            if not (is_intact and _verifies(repair, claim, after)):
                failed.append(repair)
        shift += growth
    return failed


def _verifies(repair: Repair, claim: range, after: MemoryResult) -> bool:
    """Whether the frontmatter can still be read, and the repaired claim raises no doubt of its kind."""
    if after.file.front.problem and not repair.memory.file.front.problem:
        return False
    there = [
        result
        for result in after.references
        if result.reference.mention.start < claim.stop and claim.start < result.reference.mention.end
    ]
    alike = [result for result in there if result.reference.kind == repair.findings[0].reference.kind]
    if not alike and any(result.status == "ok" for result in there):
        return True
    if not alike and repair.findings[0].reference.IS_A_FALLBACK:  # such as the name of a file that the program reads
        there = [result for result in there if result.outcome.doubt != Doubt.NEVER_SEEN]
    return not any(one.is_doubted for one in alike or there)


def _copies_a_secret(memory: Memory, finding: Result, edit: Edit) -> bool:
    if finding.reference.stated and is_secret(finding.reference.target, finding.outcome.now or ""):
        return True
    start = memory.line_starts[memory.line_of(edit.start) - 1]
    before, old, after = memory.text[start : edit.start], memory.text[edit.start : edit.end], memory.text[edit.end :]
    after = after.partition("\n")[0]
    return bool(secrets_in(before + edit.new + after) - secrets_in(before + old + after))
