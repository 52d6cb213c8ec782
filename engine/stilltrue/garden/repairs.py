"""The repairs that code can make by itself: a moved path, a dated note, and taking a note back."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from datetime import date

from stilltrue.files import Edit
from stilltrue.garden.respell import caution, respell
from stilltrue.verify.notes import NOTE, note, one_line
from stilltrue.verify.report import CheckedMemory, CheckedReference


@dataclass(frozen=True)
class Repair:
    kind: str
    """move, note, rewrite or retract."""
    memory: CheckedMemory
    edit: Edit
    findings: tuple[CheckedReference, ...]
    proof: str
    caution: str = ""
    drafted_by: str = ""


def move(memory: CheckedMemory, finding: CheckedReference, home: str | None, files: Container[str]) -> Repair:
    assert finding._reference
    mention = finding._reference.mention
    if not (text := respell(finding, home)) or text == finding.text:
        return noting(memory, finding)
    edit = Edit(mention.start, mention.end, text)
    return Repair("move", memory, edit, (finding,), proof(memory, finding), caution(finding, files))


def noting(memory: CheckedMemory, finding: CheckedReference) -> Repair:
    """The note goes below the paragraph, list or fence that holds the reference."""
    assert finding._reference
    text = memory._memory.text
    end = len(text[: finding._reference.mention.sentence.block.outer_end].rstrip())
    while end < len(text) and text[end] in " \t":
        end += 1
    new = f"\n\n{note(finding.text, _remark(finding), date.today())}"
    return Repair("note", memory, Edit(end, end, new), (finding,), proof(memory, finding))


def spaced(notes: list[Edit], text: str) -> list[Edit]:
    """The notes, with a blank line after those that text would follow at once, and so run into the quote."""
    crowded = {edit.end for edit in notes if text[edit.end :].partition("\n")[2].partition("\n")[0].strip()}
    return [*notes, *(Edit(end, end, "\n") for end in crowded)]


def retractions(memory: CheckedMemory) -> Iterator[Repair]:
    """A note goes when what it names is back, or when the memory no longer says it."""
    text = memory._memory.text
    rest = " ".join(NOTE.sub("", text).split()) if "> stilltrue " in text else ""
    for found in NOTE.finditer(text) if rest else ():
        name = found["text"]
        statuses = {ref.status for ref in memory.references if one_line(ref.text) == name}
        is_back = bool(statuses) and statuses <= {"ok", "changed"}
        holds = not statuses and memory.verdict == "HOLDS" and " judged " in found[0]
        if is_back or holds or name.strip("…") not in rest:
            start = len(text[: found.start()].rstrip("\r\n"))
            why = "it holds again" if is_back or holds else "the memory no longer says it"
            yield Repair(
                "retract", memory, Edit(start, found.end(), ""), (), f"{memory.path}: the note on {name}: {why}"
            )


def proof(memory: CheckedMemory, finding: CheckedReference) -> str:
    what = f"is now {finding.now}" if finding.status == "moved" else f"is {finding.status}: {finding.reason}"
    if finding.status == "differs":
        what = f"differs: {finding.reason}"
    return one_line(f"{memory.path}:{finding.line}: {finding.text} {what}")


def _remark(finding: CheckedReference) -> str:
    """Fixed words and quoted names, so that nothing a model or a commit message says gets into the memory."""
    now, where = (f"`{(text or '').replace('`', '')[:200]}`" for text in (finding.now, finding.where))
    since = f" since {finding.commit[:7]}" if finding.commit else ""
    if finding.kind == "claim":
        return f"was judged not to match {where if finding.where else 'the repository'}."
    if finding.status == "moved":
        return f"is at {now}{since}."
    return f"is out of date{since}: {where} now has {now}." if finding.status == "differs" else f"is missing{since}."
