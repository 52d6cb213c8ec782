"""What a check of one memory found, and which changes could make the next one find something else."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from stilltrue.verify.checked_reference import CheckedReference
from stilltrue.verify.evidence.worktree import Changes
from stilltrue.verify.reads import Reads

if TYPE_CHECKING:
    from stilltrue.verify.results import MemoryResult


class Digest(NamedTuple):
    findings: list[CheckedReference]
    reads: Reads
    in_question: list[int]
    """The lines whose cited code has changed, with no answer since."""

    @classmethod
    def of(cls, memory: MemoryResult, in_question: Iterable[int] = ()) -> Digest:
        once = {(finding.line, finding.text): finding.row() for finding in memory.findings}
        return cls(list(once.values()), memory.reads, list(in_question))

    @property
    def disk_changed(self) -> bool:
        return any(os.path.lexists(file) != existed for file, existed in self.reads.on_disk.items())

    def is_outdated_by(self, changes: Changes) -> bool:
        """Whether the changes touch anything that the check read. It errs towards yes, which costs only time."""
        reads = self.reads
        if reads.branches and changes.moved_a_branch:
            return True
        if not changes.paths:
            return False
        return (
            reads.everything
            or any(path.endswith(tuple(reads.files)) for path in changes.paths)
            or any(found in path for found in reads.found for path in changes.gone)
            or any(piece in path.lower() for piece in reads.sought for path in changes.come_or_gone)
            or any(map(changes.mention, reads.names))
            or changes.thin_out(reads.atoms)
        )
