"""The part of a file that a reference cites, as it was at the anchor and as it is.

"The file changed" is true of most claims and says little about any, so only the cited part counts: the lines given,
a symbol's definition, or the few lines that share a rare word with the sentence.
"""

import re
from typing import NamedTuple

from stilltrue.evidence.syntax import Role, block_at, occurrences
from stilltrue.files import digest
from stilltrue.verify.reference import Lookup, Reference

_FEW_LINES = 6
_SIZE_LIMIT = 200_000


class Cited(NamedTuple):
    path: str
    then: str
    now: str

    @property
    def key(self) -> str:
        return digest(self.path, self.now)


def edited(reference: Reference, path: str, lookup: Lookup) -> Cited | None:
    """The cited part, if it was edited since the anchor."""
    snapshot = lookup.snapshot
    changes = snapshot.history.of(path)
    if len(changes) < 2 or changes[0].age >= lookup.anchor.age:
        return None
    then = span(reference, path, snapshot.text(path, snapshot.history.blob_at(path, lookup.anchor.age)))
    text = snapshot.tree.text(path) if then else ""
    is_scattered = reference.kind == "path" and not reference.detail
    lines = f"\n{text}\n"
    if all(f"\n{piece}\n" in lines for piece in (then.splitlines() if is_scattered else [then])):
        return None
    now = span(reference, path, text)
    return None if "".join(then.split()) == "".join(now.split()) else Cited(path, then, now)


def span(reference: Reference, path: str, text: str) -> str:
    if len(text) > _SIZE_LIMIT:
        return ""
    if reference.kind != "path":
        place = next(
            (place for place in occurrences(text, reference.target, path) if place.role == Role.DEFINITION), None
        )
        return block_at(text, place.offset) if place else ""
    if reference.detail:
        first, _, last = reference.detail.partition("-")
        return "\n".join(text.split("\n")[int(first) - 1 : int(last or first)][:80])
    lowered, lines = text.lower(), set()
    for word in {word[:6] for word in reference.mention.sentence.words[:40] if len(word) >= 5}:
        if 0 < lowered.count(word) <= _FEW_LINES:
            lines |= {lowered.count("\n", 0, found.start()) for found in re.finditer(re.escape(word), lowered)}
    every = text.split("\n") if lines else []
    return "\n".join(every[number] for number in sorted(lines)[: 4 * _FEW_LINES])
