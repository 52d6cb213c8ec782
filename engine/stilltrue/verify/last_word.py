"""The user's say over findings: dismissals, ignore patterns and inline comments."""

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache

from stilltrue.files import digest
from stilltrue.store.memory import Memory
from stilltrue.verify.report import CheckedReference

_COMMENT = re.compile(r"<!--\s*stilltrue[: -]\s*ignore(?P<file>[ -]file)?\b[^>]{0,300}>", re.I)


@dataclass(frozen=True)
class LastWord:
    dismissals: dict[tuple[str, str, str], str]
    """The reason, by memory, text and `sentence_key`."""
    accepted: set[tuple[str, str]]
    """Edits found harmless, by memory and `Cited.key`."""
    patterns: tuple[str, ...]
    prefix: str
    """The store's folder within its repository."""

    def apply(self, memory: Memory, reference: CheckedReference) -> CheckedReference:
        if reference._cited and (memory.path, reference._cited.key) in self.accepted:
            return replace(reference, status="ok", reason="edited since, and found to hold", _cited=None)
        if reference.is_finding and (reason := self._objection(memory, reference)):
            return replace(reference, status="uncheckable", reason=reason, confidence=None, dismissed=True)
        return reference

    def _objection(self, memory: Memory, finding: CheckedReference) -> str:
        if (reason := self.dismissals.get((memory.path, finding.text, sentence_key(finding)))) is not None:
            return f"dismissed: {reason}"
        names = (finding.text, finding.text.removeprefix("./"), memory.path, f"{self.prefix}/{memory.path}")
        for pattern in self.patterns:
            if any(fnmatchcase(name, pattern + ("*" if pattern.endswith("/") else "")) for name in names):
                return f"ignored by the pattern {pattern}"
        lines = _commented_lines(memory)
        block = finding._reference.mention.sentence.block if finding._reference else None
        above = memory.line_of(block.start) if block else finding.line
        return "ignored by a comment" if 0 in lines or finding.line in lines or -above in lines else ""


def sentence_key(finding: CheckedReference) -> str:
    """Unchanged by rewrapping or by another list marker."""
    sentence = finding._reference.mention.sentence.text if finding._reference else finding.text
    return digest(*re.findall(r"\w+", re.sub(r"^\s*\d+\.", "", sentence)))


@lru_cache(maxsize=8)
def _commented_lines(memory: Memory) -> set[int]:
    """A comment covers its own line. Alone on a line it covers the block below, given here negated; 0 is the file."""
    lines = set()
    for comment in _COMMENT.finditer(memory.text):
        line = memory.line_of(comment.start())
        lines.add(0 if comment["file"] else line)
        if memory.line(line).strip() == comment[0]:
            below = len(memory.text) - len(memory.text[comment.end() :].lstrip())
            lines.add(-memory.line_of(below))
    return lines
