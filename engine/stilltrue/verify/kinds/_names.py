"""Checks a name that the code either holds or does not, as symbols, flags and environment variables are."""

import re
from abc import ABC
from collections.abc import Iterable
from functools import lru_cache

from stilltrue.store.markdown import Block
from stilltrue.verify.evidence.code import Removal
from stilltrue.verify.evidence.heirs import Declaration, Heir, parts
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.replacements import MANY_LINES, is_new, most_lines_have, stands_in
from stilltrue.verify.evidence.syntax import Occurrence, Role, holds_secrets, is_code, is_test, occurrences, strongest
from stilltrue.verify.evidence.tree import Paths, Tree
from stilltrue.verify.evidence.values import is_configuration
from stilltrue.verify.is_asserted import Hedge, is_about_naming
from stilltrue.verify.kinds._renames import Reader, matching, renamed, statement
from stilltrue.verify.kinds._spelled import unless_said
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.outcome import Outcome, Owner, Proof, unchecked, unreadable
from stilltrue.verify.proof import RECENT
from stilltrue.verify.reference import Reference
from stilltrue.verify.statuses import Doubt

_MOST_ON_BRANCHES, _MOST_COMPARED = 300, 12
_DEFINED_IN_A_SAMPLE = re.compile(r"\b(?:def|class|fn|func|function|fun|struct|interface|type|const|let) (?=(\w+))")


class Name(Reference, ABC):
    @property
    def names(self) -> tuple[str, ...]:
        return (self.target,)

    def excuse(self, finding: Outcome, hedge: Hedge | None, lookup: Lookup) -> str:
        anchor = lookup.anchor(self.mention)
        if finding.broke and finding.broke.age == anchor.age and anchor.source == "git":
            return "written in the commit that removed it, to tell of that"
        return "shows how to name things" if is_about_naming(self.mention) else ""

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        """Code spells out many flags, variables and keys that are another program's, and outlive its use of them."""
        return False

    def is_on_another_branch(self, lookup: Lookup) -> bool:
        return is_added_on_a_branch(self.target, lookup)

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        return unless_said(finding.now, self.mention)

    def caution(self, finding: Outcome, files: Paths) -> str:
        is_old = finding.broke and finding.broke.age > RECENT
        if is_old and finding.now and finding.proof == Proof.LIKENESS and parts(finding.now) != parts(self.text):
            return f"{finding.now} was only much like it, and has had long to take on another job"
        return super().caution(finding, files)


def heir_of(name: str, reader: Reader, lookup: Lookup) -> Heir | None:
    """What a name that the code has lost is called today."""
    removal = None if lookup.find(name) else lookup.removal(name)
    homes = sorted({place.path for place in removal.places}) if removal else []
    found = renamed(name, [path for path in homes if not is_test(path)] or homes, reader, lookup)
    if removal and not found:
        found = _renamed_throughout(name, removal, lookup)
    return None if found and removal and _is_a_local_helper(found.name, name, removal, lookup) else found


def _renamed_throughout(name: str, removal: Removal, lookup: Lookup) -> Heir | None:
    """The word that took its place in many lines, if none of their files had it before."""
    if not (replaced := replacement_of(name, removal.change, removal.places, lookup, fewest=MANY_LINES)):
        return None
    new, change = replaced
    is_its_name = new.isidentifier() and is_a_new_name(new, name, removal.places)
    homes = (place.path for place in removal.places if place.follows_a_keyword)
    home = next((path for path in homes if stands_in(lookup.tree.text(path), new)), change.path)
    return Heir(new, home, is_sure=False) if is_its_name else None


def is_a_new_name(new: str, old: str, places: Iterable[Occurrence]) -> bool:
    """A word that the same files already had stands for something else, unless it is the old one but for a part."""
    fewer, more = sorted((set(parts(old)), set(parts(new))), key=len)
    is_nearly_it = len(fewer) > 1 and fewer <= more and len(more - fewer) <= 1
    return is_nearly_it or is_new(new, old, {place.text for place in places})


def _is_a_local_helper(new: str, old: str, removal: Removal, lookup: Lookup) -> bool:
    """Whether a public name's code went into a private one, or only a few of a method's implementations took it."""
    if new.startswith("_") and not old.startswith("_") and new.lstrip("_") != old:
        return True
    had = {place.path for place in removal.places if place.definition and not is_test(place.path)}
    return len(had) > 2 and len(had) > 2 * sum(stands_in(lookup.tree.text(path), new) for path in had)


def replacement_of(
    word: str, removal: FileChange, places: Iterable[Occurrence], lookup: Lookup, *, fewest: int = 1
) -> tuple[str, FileChange] | None:
    """The word that took a lost one's place in at least so many lines, and a change that shows it."""
    holders = {place.path for place in places if not holds_secrets(place.path)}
    changes = [_across_a_move(change, lookup) for change in lookup.made_with(removal) if change.path in holders]
    changes.sort(key=lambda change: is_test(change.path))
    edited = [change for change in changes if change.new and not holds_secrets(change.path)][:_MOST_COMPARED]
    edits = {one: (lookup.text(one.path, one.old), lookup.text(one.path, one.new)) for one in edited}
    if not (new := most_lines_have(word, edits.values(), fewest)):
        return None
    change = next(change for change, (_, after) in edits.items() if new in after)
    if stands_in(lookup.tree.text(change.path), new):
        return new, change
    now = lookup.renamed_to(word, change)
    return (now, change) if now else None


def _across_a_move(change: FileChange, lookup: Lookup) -> FileChange:
    """A file's deletion as an edit, if the same commit put the file elsewhere."""
    fate = None if change.new else lookup.fate(change.path)
    arrivals = (other for other in lookup.made_with(change) if other.path == fate.now) if fate and fate.now else ()
    return next((other._replace(old=change.old) for other in arrivals), change)


def defines_itself(name: str, block: Block) -> bool:
    """Whether a sample of code makes the name up."""
    return block.kind == "code" and name in _defined_in(block)


@lru_cache(maxsize=8)
def _defined_in(block: Block) -> set[str]:
    return set(_DEFINED_IN_A_SAMPLE.findall(block.text))


def standing_as(role: Role, pattern: str) -> Reader:
    """Reads the names of a pattern that have at least this role in a file."""

    def declaration(tree: Tree, path: str, name: str) -> Declaration | None:
        found = strongest(occurrences(tree.text(path), name, path))
        return statement(tree, path, found[0].offset) if found and found[1] >= role else None

    return Reader(matching(pattern), declaration)


def dashed(name: str) -> str:
    """A name in the code as a command line spells it."""
    return name if name.islower() and "_" not in name else "-".join(parts(name))


def look_for(name: str, lookup: Lookup, *, must_be_defined: bool = False) -> Outcome:
    if sighting := lookup.find(name):
        where = sighting.path if sighting.role == Role.DEFINITION else ""
        return Outcome("ok", where=where, owner=Owner.OURS if sighting.role > Role.USE else Owner.OTHERS)
    remains = lookup.files_with(name)
    if removal := lookup.removal(name):
        if hidden := lookup.hidden_by(removal.change, name):
            return unreadable(hidden)
        if must_be_defined and removal.role < Role.KEY:
            return unchecked(Doubt.NOT_OURS, "once used here but never defined, so it is a third party's")
        reason = f"left only in a comment, in {remains[0]}" if remains else "no longer in the code"
        only_configured = all(map(_is_a_setting, removal.places))
        proof = Proof.HISTORY
        if must_be_defined and not (name.isupper() and "_" in name) and (only_configured or removal.role == Role.KEY):
            proof = Proof.SLIGHT if only_configured else Proof.WEAK
        return Outcome("missing", reason, removal.change.path, broke=removal.change, proof=proof)
    if lookup.unsearched:
        return unchecked(Doubt.NO_HISTORY, f"not in the code, and {lookup.unsearched}")
    if remains:
        return unchecked(Doubt.NEVER_SEEN, f"only ever in a comment, in {remains[0]}")
    reason = "never seen in this repository's code; it may be a third party's"
    return unchecked(Doubt.NEVER_SEEN, reason, maybe_ours=True)


def _is_a_setting(place: Occurrence) -> bool:
    """Whether it may be some tool's own key. A script's function is not."""
    is_a_function = place.after.lstrip().startswith("()") or place.before.endswith("function ")
    return is_configuration(place.path) and not is_a_function


def is_added_on_a_branch(name: str, lookup: Lookup) -> bool:
    """Whether a branch that is not merged here put `name` into a file's code."""
    others = lookup.unmerged
    newest = sorted(others.of(path)[0] for path in others.paths.files if is_code(path))
    return any(
        any(occurrences(lookup.text(change.path, change.new), name, change.path))
        and name not in lookup.text(change.path, others.of(change.path)[-1].old)
        for change in newest[:_MOST_ON_BRANCHES]
    )


def spellings(flag: str) -> tuple[str, ...]:
    """Many libraries make `--dry-run` out of "dry-run", `dry_run` or `dryRun`, and `--no-color` out of `color`."""
    words = flag.removeprefix("--").removeprefix("no-").split("-")
    camel = words[0] + "".join(map(str.title, words[1:]))
    return tuple(name for name in dict.fromkeys([flag, flag[2:], "-".join(words), "_".join(words), camel]) if name[1:])
