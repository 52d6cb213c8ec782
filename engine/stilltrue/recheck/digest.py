"""What a check of one memory found, and which changes could make the next one find something else."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from stilltrue.recheck.worktree import Changes
from stilltrue.store.memory import is_memory_name

if TYPE_CHECKING:
    from stilltrue.store.store import Store
    from stilltrue.verify.report import CheckedMemory, CheckedReference

_FOUND = ("ok", "changed")
_BY_PATH, _BY_NAME = ("path", "glob"), ("symbol", "env", "flag", "value", "port", "status")
"""Any other kind, such as a task or a version, is read from manifests."""
_PLAIN_SOURCE = re.compile(r"(?<!^setup)(?<!/setup)(?<!noxfile)\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|cs|[ch]|cpp|md|css)$")


class Finding(NamedTuple):
    """The part of a `CheckedReference` that a warning needs, in a form that loads without the checker."""

    text: str
    line: int
    kind: str
    status: str
    reason: str
    confidence: str | None
    now: str | None
    commit: str | None

    @classmethod
    def of(cls, reference: CheckedReference) -> Finding:
        return cls._make(getattr(reference, name) for name in cls._fields)


class Digest(NamedTuple):
    findings: list[Finding]
    files: list[str]
    """Those in which something was found, other than the file itself."""
    names: list[str]
    """What was looked for in the code."""
    stems: list[str]
    """Of the paths that were found."""
    seeks_paths: bool
    """A path was not found, so any file that comes or goes may explain it."""
    reads_manifests: bool
    neighbours: dict[str, bool]
    """The memories that it may point to, and whether they existed. git may not know of them."""

    @classmethod
    def of(cls, store: Store, memory: CheckedMemory) -> Digest:
        every = [(checked, checked._reference) for checked in (*memory.references, *memory._silent)]
        paths = [(checked, ref.target) for checked, ref in every if ref and checked.kind in _BY_PATH]
        others = [(checked, ref) for checked, ref in every if ref and checked.kind not in _BY_PATH]
        folder = os.path.dirname(store.root / memory.path)
        neighbours = (os.path.join(folder, target) for _, target in paths if is_memory_name(target))
        once = {(finding.line, finding.text): Finding.of(finding) for finding in memory.findings}
        return cls(
            findings=list(once.values()),
            files=sorted({checked.where for checked, _ in others if checked.where}),
            names=sorted({name for _, ref in others for name in ref.names or [ref.target]}),
            stems=sorted({_stem(target) for checked, target in paths if checked.status in _FOUND}),
            seeks_paths=any(checked.status not in _FOUND for checked, _ in paths),
            reads_manifests=any(checked.kind not in _BY_NAME for checked, _ in others),
            neighbours={file: os.path.exists(file) for file in neighbours},
        )

    @property
    def needs_evidence(self) -> bool:
        return bool(self.names or self.stems or self.seeks_paths)

    @property
    def neighbours_changed(self) -> bool:
        return any(os.path.exists(file) != existed for file, existed in self.neighbours.items())

    def is_outdated_by(self, changes: Changes) -> bool:
        """It errs towards yes, which costs only time."""
        if not changes.paths:
            return False
        return (
            any(path.endswith((".gitignore", *self.files)) for path in changes.paths)
            or any(stem in path for stem in (*self.stems, *self.names) for path in changes.come_or_gone)
            or (self.seeks_paths and bool(changes.come_or_gone))
            or (self.reads_manifests and not all(map(_PLAIN_SOURCE.search, changes.paths)))
            or any(map(changes.mention, self.names))
        )


def _stem(target: str) -> str:
    """A piece that the path of every file that `target` can mean has in it."""
    last = re.split(r"[*?{]", target)[0].rstrip("/.").rpartition("/")[2]
    return last.partition(".")[0] or last
