"""Removes the list items, table rows and tree entries whose only subject is gone. Prose is never cut."""

import re
from collections.abc import Iterator

from stilltrue.base.files import Edit
from stilltrue.repair.rewrite import Repair, proof
from stilltrue.store.markdown import blank_out
from stilltrue.store.memory import Memory
from stilltrue.verify.outcome import Proof
from stilltrue.verify.results import MemoryResult, Result

_HEAD = re.compile(
    r"""(?:[ \t]*(?:[-*+]|\d+[.)])[ \t]+ | [ \t]*\|?[ \t]*)  # the item's marker, or the row's first bar
    [^\w\s`*\[|]{0,3}[ ]?                                    # an emoji, or the @ of an import
    (?P<head>[*_]{0,2}(?:\[[^\]\n]*\]\([^)\n]*\) | \[\[[^\]\n]*\]\] | `[^`\n]+`)[*_]{0,2}
    | \*\*[^*\n]+\*\* | [^\s|,]+)""",
    re.X,
)
_ANOTHER_SUBJECT = re.compile(r"\s*(?:[,/&+→]|->|(?:and|or|then|vs|plus)\b)")
_ANOTHER_SENTENCE = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;]\s+[^\s|]|[。；]\s*[^\s|]")
_TABLE_RULE = re.compile(r"[\s|:]*-[\s|:-]*$")
_DRAWING = re.compile(r"(?:[\s│|├└┣┗┃─━┬`\\>-]|\+(?!\w))*")
_CORNER = re.compile(r"[└┗][─━]|[`\\]--")
_BRANCHES = ("├─", "┣━", "|-", "+-")


def lines_of(memory: MemoryResult, finding: Result) -> range | None:
    """The lines that are about nothing but what this finding says is gone. None if there are none such."""
    if (
        finding.status != "missing"
        or finding.outcome.now
        or not (finding.outcome.broke or finding.confidence == "proven")
    ):
        return None
    mention = finding.reference.mention
    if mention.form == "entry":
        lines = _entry_lines(memory.file, finding)
    else:
        lines = _item_lines(memory.file, finding) if mention.sentence.block.kind in ("item", "row") else None
    if not lines:
        return None
    others = (one for one in memory.references if one.line in lines and one.reference.mention.form != "list")
    return None if any(_is_still_wanted(other, finding) for other in others) else lines


def prunings(memory: MemoryResult, findings: list[Result]) -> Iterator[Repair]:
    """Remove the findings' lines, and mend the branches and blank lines that are left around them."""
    file, gone = memory.file, set[int]()
    for finding in findings:
        if (lines := lines_of(memory, finding)) and gone.isdisjoint(lines):
            gone.update(lines)
            yield Repair("prune", memory, _removal(file, lines), (finding,), proof(memory, finding))
    drawn = {finding.line for finding in findings if finding.reference.mention.form == "entry"}
    edits = [edit for number in gone & drawn for edit in _redrawn(file, number, gone)]
    edits += [_removal(file, range(number, number + 1)) for number in _spare_blank_lines(file, gone)]
    yield from (Repair("prune", memory, edit, (), "") for edit in edits)


def _is_still_wanted(other: Result, finding: Result) -> bool:
    """Whether another reference on the same lines names something that is still there, or that only moved."""
    if other.is_finding:
        return other.status != "missing" or bool(other.outcome.now)
    is_another_argument = (
        other.reference.IS_A_PLACE and finding.reference.IS_A_PLACE and other.reference.mention.form == "argument"
    )
    is_apart = is_another_argument or other.reference.mention.start not in _head(finding)
    return other.status in ("ok", "changed", "elsewhere") and is_apart


def _head(finding: Result) -> range:
    """Where the name stands with which the finding's item or row begins."""
    block = finding.reference.mention.sentence.block
    found = _HEAD.match(block.text) if block.kind in ("item", "row") else None
    return range(block.start + found.start("head"), block.start + found.end("head")) if found else range(0)


def _item_lines(file: Memory, finding: Result) -> range | None:
    """An item or row that begins with the name, says one thing of it, and has nothing nested in it."""
    mention, head = finding.reference.mention, _head(finding)
    block = mention.sentence.block
    words = block.text[head.start - block.start : head.stop - block.start]
    is_in_a_phrase = re.match(r"[*_]*[^\W_]", words[: mention.start - head.start]) or (
        finding.outcome.proof == Proof.SLIGHT and words.strip("*`:") != mention.text
    )
    if (
        mention.start not in head
        or is_in_a_phrase
        or (block.kind == "item" and not re.match(r"\s*(?:[-*+]|\d+[.)])\s", block.text))
    ):
        return None
    rest = blank_out(block.text, block.spans, block.start)[head.stop - block.start :]
    if _ANOTHER_SUBJECT.match(rest) or (block.kind == "item" and _ANOTHER_SENTENCE.search(rest)):
        return None
    lines = range(file.line_of(block.start), file.line_of(block.start + len(block.text.rstrip()) - 1) + 1)
    below = next((line for line in file.text[block.start + len(block.text) :].split("\n") if line.strip()), "")
    if block.kind == "row":
        return None if "|" in below and _TABLE_RULE.match(below) else lines
    return None if _indent(below) > _indent(block.text) else lines


def _entry_lines(file: Memory, finding: Result) -> range | None:
    """An entry of a drawn tree, with all that is drawn below it."""
    mention = finding.reference.mention
    block, column = mention.sentence.block, _depth(file.line(finding.line))
    if _ANOTHER_SUBJECT.match(mention.onward(200)[len(mention.text) :].replace("//", "#")):
        return None
    end, last = finding.line + 1, file.line_of(block.start + len(block.text) - 1)
    while end <= last and column < _depth(file.line(end)) < len(file.line(end)):
        end += 1
    return range(finding.line, end)


def _redrawn(file: Memory, number: int, gone: set[int]) -> Iterator[Edit]:
    """Where the last branch of a folder goes, make the one above it the last."""
    if not (corner := _CORNER.search(file.line(number)[: _depth(file.line(number))])):
        return
    column = corner.start()
    for above in range(number - 1, 0, -1):
        mark, at = file.line(above)[column : column + 2], file.line_starts[above - 1] + column
        if mark[:1] not in ("├", "┣", "+", "│", "┃", "|"):
            return
        if above in gone:
            continue
        if mark in _BRANCHES:
            yield Edit(at, at + 1, corner[0][0])
            return
        yield Edit(at, at + 1, " ")


def _spare_blank_lines(file: Memory, gone: set[int]) -> Iterator[int]:
    """The blank line above each run of removed lines that a blank line or the end of the file follows."""
    for first in (number for number in gone if number > 1 and number - 1 not in gone):
        after = next(number for number in range(first, len(file.line_starts) + 2) if number not in gone)
        if not file.line(first - 1).strip() and (after > len(file.line_starts) or not file.line(after).strip()):
            yield first - 1


def _removal(file: Memory, lines: range) -> Edit:
    starts = [*file.line_starts, len(file.text)]
    return Edit(starts[lines.start - 1], starts[lines.stop - 1], "")


def _depth(line: str) -> int:
    found = _DRAWING.match(line)
    return found.end() if found else 0


def _indent(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip())
