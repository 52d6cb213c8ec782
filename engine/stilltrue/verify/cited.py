"""Tells whether the part of a file that a reference cites was edited since the reference was written.

"The file changed" is true of most claims and says little about any, so only the cited part counts.
"""

from typing import NamedTuple

from stilltrue.base.files import digest
from stilltrue.verify.evidence.snapshot import Snapshot
from stilltrue.verify.evidence.syntax import block_at, without_style
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.reference import Reference

_SIZE_LIMIT = 200_000


class Cited(NamedTuple):
    path: str
    then: str
    now: str

    @property
    def key(self) -> str:
        return digest(self.path, self.now)


def edited(reference: Reference, path: str, snapshot: Snapshot, lookup: Lookup) -> Cited | None:
    """The cited part, if it was edited since the anchor. The hook does not ask, so what this reads is not recorded."""
    changes = snapshot.history.of(path)
    if len(changes) < 2 or changes[0].age >= (age := lookup.anchor(reference.mention).age):
        return None
    parts = _parts(reference, path, snapshot.text(path, snapshot.history.blob_at(path, age)))
    text = snapshot.tree.text(path) if parts else ""
    if all(_stands(part, text, is_a_block=not reference.IS_A_PLACE) for part in parts):
        return None
    then, now = "\n".join(parts), passage(reference, path, text)
    return None if without_style(then) == without_style(now) else Cited(path, then, now)


def passage(reference: Reference, path: str, text: str) -> str:
    return "\n".join(_parts(reference, path, text))


def _stands(part: str, text: str, *, is_a_block: bool) -> bool:
    """A definition that has grown at its end still has all its lines, but is not the same."""
    at = f"\n{text}\n".find(f"\n{part}\n")
    return at >= 0 and (not is_a_block or block_at(text, at) == part)


def _parts(reference: Reference, path: str, text: str) -> list[str]:
    return list(filter(None, reference.cited_parts(path, text))) if len(text) <= _SIZE_LIMIT else []
