"""Defines what `fix` returns, field for field as its JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from stilltrue.repair.rewrite import Repair
from stilltrue.store.changes.edits import FileEdit, word_edits
from stilltrue.store.changes.proposals import diff
from stilltrue.store.memory import Memory
from stilltrue.store.secrets import redact
from stilltrue.store.store import Skipped
from stilltrue.verify.results import MemoryResult, Result
from stilltrue.verify.wording import describe

_IN_CONSEQUENCE = {
    "retract": "what it noted is repaired",
    "prune": "lines beside it are removed",
    "relink": "the heading that it leads to is repaired",
}
"""Why an edit is made that answers no finding."""


@dataclass(frozen=True)
class Region:
    """Lines and columns count from 1, and `end_column` is the first that is not in it."""

    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def of(cls, file: Memory, start: int, end: int) -> Self:
        first, last = file.line_of(start), file.line_of(end)
        return cls(first, start - file.line_starts[first - 1] + 1, last, end - file.line_starts[last - 1] + 1)


@dataclass(frozen=True)
class MadeEdit:
    store: str
    path: str
    line: int
    old: str
    new: str
    """Empty where lines are removed."""
    commit: str | None
    """The commit that made the old words false. None if that change is not committed, or not known."""
    reason: str
    subject: str | None = None
    """That commit's subject."""
    text: str | None = None
    """The finding that it answers, as `verify` shows it."""
    region: Region | None = None
    """Where `old` stands in the file. None if the edit is to words that an earlier edit wrote or moved."""

    @classmethod
    def of(cls, repair: Repair, original: Memory) -> Self:
        memory, (start, end, new) = repair.memory, repair.edit
        finding = next(iter(repair.findings), None)
        text = memory.file.text[start:end]
        old = redact(text.strip("\r\n"), memory.file.text if "|" in text else "")
        line = memory.file.line_of(start + len(text) - len(text.lstrip("\r\n")) if old else start)
        if not finding:
            return cls(memory.store, memory.path, line, old, new, None, _IN_CONSEQUENCE[repair.kind])
        row = finding.row()
        old = finding.text if text == finding.reference.mention.text else old
        region = Region.of(memory.file, start, end)
        lines = range(region.line, region.end_line + 1)
        is_in_place = all(at <= len(original.line_starts) and original.line(at) == memory.file.line(at) for at in lines)
        about = (row.commit, describe(row), row.subject, row.text, region if is_in_place else None)
        return cls(memory.store, memory.path, line, old, new, *about)


@dataclass(frozen=True)
class LeftFinding:
    store: str
    path: str
    line: int
    """In the file as the edits leave it."""
    text: str
    kind: str
    status: str
    confidence: str | None
    now: str | None
    commit: str | None
    finding: str
    """What is wrong."""
    reason: str
    """Why it was not repaired."""

    @classmethod
    def of(cls, memory: MemoryResult, finding: Result, reason: str) -> Self:
        row = finding.row()
        about = (row.line, row.text, row.kind, row.status, row.confidence, row.now, row.commit)
        return cls(memory.store, memory.path, *about, describe(row), redact(reason))


@dataclass(frozen=True)
class FileDiff:
    store: str
    path: str
    diff: str
    """In the unified format, without secrets."""


@dataclass(frozen=True)
class FixReport:
    edits: tuple[MadeEdit, ...]
    left: tuple[LeftFinding, ...]
    files: tuple[FileDiff, ...]
    checked: int = 0
    """How many references were checked."""
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()
    complete: bool = True
    """False if a memory could not be read, or there is too little history to judge a name that is absent."""


def file_diff(store: str, edit: FileEdit) -> FileDiff:
    before, after = (redact(text).encode() for text in edit.texts())  # whole, since a line of a key looks harmless
    return FileDiff(store, edit.path, diff([FileEdit(edit.path, before, after)]))


def edits_between(store: str, edit: FileEdit, reason: str) -> Iterator[MadeEdit]:
    before, after = map(redact, edit.texts())
    for start, end, new in word_edits(before, after):
        yield MadeEdit(store, edit.path, before.count("\n", 0, start) + 1, before[start:end], new, None, reason)
