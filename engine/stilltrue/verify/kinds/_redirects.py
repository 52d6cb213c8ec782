"""Follows a path that is gone to the one that the same commit wrote in its place in other files."""

import posixpath
import re

from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.moves import is_set_aside
from stilltrue.verify.evidence.replacements import MANY_LINES, most_lines_have
from stilltrue.verify.evidence.syntax import holds_secrets
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.proof import RECENT

_MOST_EDITED = 100
_OF_ITS_WORDS = 1 / 3


def redirected(finding: Outcome, mention: Mention, lookup: Lookup) -> Outcome:
    """The finding with that path as its `now`, if it had none or a doubtful one."""
    removal, old = finding.broke, finding.where
    if not removal or (finding.now and finding.proof != Proof.WEAK) or removal.age > RECENT:
        return finding
    is_a_file = old == removal.path
    new = _written_in_its_place(old, removal, 1 if is_a_file or finding.now else MANY_LINES, lookup)
    if not new or (new in lookup.tree.files) != is_a_file or is_set_aside(old, new):
        return finding
    is_this_memory = new == posixpath.join(lookup.home or "", lookup.file_name)
    was_there = lookup.as_of(removal.age + 1, [new, *lookup.past.below(new)][:_MOST_EDITED]).files
    may_have_absorbed_it = old.endswith(".md") or new == finding.now  # other code that was there has a job of its own
    fits = not (is_this_memory or new in mention.sentence.text or (was_there and not may_have_absorbed_it))
    fits = fits and (not is_a_file or _has_its_words(lookup.text(old, removal.old), lookup.tree.text(new)))
    if not fits or lookup.is_older(removal.age, RECENT):  # asked again, so that the hook sees this lapse
        return finding
    return finding._replace(status="moved", reason="moved", now=new, proof=Proof.LIKENESS)


def _has_its_words(old: str, new: str) -> bool:
    """One entry of an index may well give way to another that is about something else."""
    ours, theirs = (set(re.findall(r"\w{5,}", text.lower())) for text in (old, new))
    return len(ours & theirs) > _OF_ITS_WORDS * len(ours)


def _written_in_its_place(old: str, removal: FileChange, fewest: int, lookup: Lookup) -> str | None:
    """The one path that edited lines have where they had `old`, or only its file's name as a link may."""
    words = [old.lstrip("."), *([posixpath.basename(old)] if old == removal.path else [])]
    edited = [one.path for one in lookup.made_with(removal) if one.old and one.new and not holds_secrets(one.path)]
    before = lookup.as_of(removal.age + 1, edited[:_MOST_EDITED])
    after = lookup.as_of(removal.age, [path for path in before.files if words[-1] in before.text(path)])
    edits = [(before.text(path), after.text(path)) for path in after.files]
    new = next(filter(None, (most_lines_have(word, edits, fewest) for word in words)), None)
    places = [path for tail in (new, f".{new}") for path in lookup.tree.ending_with(tail)] if new else []
    return new if new in places else places[0] if len(places) == 1 else None
