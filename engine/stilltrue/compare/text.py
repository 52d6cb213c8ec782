"""A text, cut into the sentences that can be compared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from stilltrue.store.memory import Memory

_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_MARKER = re.compile(r"(?:>\s*)*(?:[-*+•]|\d{1,3}[.)])\s+")
_END = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\.\.)\s+|(?<=[。！？])|(?<=[.!?]\*\*)\s+"
)


class Sentence(NamedTuple):
    line: int
    text: str
    above: tuple[str, ...] = ()
    """The headings, and the lines that introduce its list, outermost first."""


@dataclass(frozen=True, eq=False)
class Text:
    """It keeps what was worked out about it, so make one for each memory and use it again."""

    body: str
    title: str = ""
    """What it is about, where the body may not say."""
    first_line: int = 1

    @classmethod
    def of(cls, memory: Memory) -> "Text":
        return cls(memory.body, memory.slug, memory.line_of(memory.front.end))

    @cached_property
    def sentences(self) -> list[Sentence]:
        return list(_sentences(self.body, self.first_line))


def _sentences(body: str, first_line: int) -> Iterator[Sentence]:
    for number, line in enumerate(body.split("\n"), first_line):
        if not _HEADING.match(line):
            yield from (Sentence(number, text) for text in _END.split(_MARKER.sub("", line.strip(), 1)) if text)
