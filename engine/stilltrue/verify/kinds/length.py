"""Checks how long a file is said to be: "`main.rs`, ~600 lines". Only a change by a third or so counts."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.kinds._folders import places
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome
from stilltrue.verify.reference import Reference

_NUMBER = r"(?<![\w.,:<>≤≥+–-])(?:[1-9]\d?,\d{3}|[1-9]\d{1,4})"
_IN_WORDS = re.compile(rf"{_NUMBER}(?= ?(?:lines\b|LOC\b|行|줄))")
_IN_A_CELL = re.compile(rf"\| *~?({_NUMBER}) *(?=\|)")
_HEADS_A_COLUMN = re.compile(r"(?i)\W*(?:lines|loc|行数)\W*")
_IS_ITS_LENGTH = re.compile(r"(?:[(（~≈,:：#—–-]|\b(?:is|has|about|around|approx\.?)|[约約]) ?$")
"""As opposed to "under 500 lines" and "the first 20 lines"."""
_OF_SOMETHING_ELSE = re.compile(
    r"(?i)\b(?:max\w*|limit\w*|budget|keep|split|when|fewer|less|default|from|was|were|target)\b"
    r"|`\w+(?:\(\))?` in |[上制]限|以[内下]"
)
"""A limit, a setting, a past length or a function's."""
_REACH = 30
"""In characters: how far after the number its file may be named."""
_WAS_RIGHT, _IS_WRONG = 1.1, 1.3
"""As ratios of the larger number to the smaller."""


@dataclass(frozen=True, eq=False)
class Length(Reference):
    whole: Mention

    FORMS = ("sentence", "entry")
    IS_A_FALLBACK = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        line = mention._replace(form="sentence", start=mention.sentence.start, text=mention.sentence.text)
        numbers = [line.part(*found.span()) for found in _IN_WORDS.finditer(line.text)]
        numbers = [number for number in numbers if _IS_ITS_LENGTH.search(number.before)] or list(_in_a_column(line))
        if len(numbers) == 1 and not _OF_SOMETHING_ELSE.search(line.text):
            yield cls(numbers[0], "lines", mention, stated=numbers[0].text.replace(",", ""))

    def check(self, lookup: Lookup) -> Outcome | None:
        files = [path for path in set(places(self.whole, lookup)) if path in lookup.tree.files]
        if len(files) != 1 or not lookup.tree.text(path := files[0]) or self._is_within(_IS_WRONG, path, lookup.tree):
            return None
        if posixpath.basename(path) in self.mention.onward(500)[_REACH:]:
            return None  # the sentence goes on to tell of another file
        if not self._is_within(_WAS_RIGHT, path, lookup.as_of(lookup.anchor(self.mention).age, files)):
            return None
        broke, now = lookup.broke(files, partial(self._is_within, _IS_WRONG, path)), _lines(lookup.tree, path)
        return Outcome("differs", f"{path} has {now} lines", path, str(now), broke) if broke else None

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        return True

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        """Rounded as the old number was, to at least two figures."""
        now = finding.now or ""
        if 3 * int(now) < int(self.stated):
            return None  # what the sentence says of it has probably gone too
        zeros = min(len(self.stated) - len(self.stated.rstrip("0")), max(len(now) - 2, 0))
        return format(round(int(now), -zeros), "," if "," in self.mention.text else "")

    def _is_within(self, ratio: float, path: str, tree: Tree) -> bool:
        fewer, more = sorted((int(self.stated), _lines(tree, path)))
        return more <= fewer * ratio


def _in_a_column(row: Mention) -> Iterator[Mention]:
    block = row.sentence.block
    heads = block.leads[-1].split("|") if block.kind == "row" and block.leads else []
    for cell in _IN_A_CELL.finditer(row.text) if any(map(_HEADS_A_COLUMN.fullmatch, heads)) else ():
        column = block.text.count("|", 0, row.start + cell.end() - block.start)
        if any(map(_HEADS_A_COLUMN.fullmatch, heads[column : column + 1])):
            yield row.part(*cell.span(1))


def _lines(tree: Tree, path: str) -> int:
    return tree.text(path).count("\n")
