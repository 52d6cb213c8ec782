"""What symbols, flags and environment variables share: each is a name that the code either holds or does not."""

from stilltrue.evidence.syntax import Role
from stilltrue.verify.reference import Lookup, Outcome


def look_for(name: str, lookup: Lookup, *, must_be_defined: bool = False) -> Outcome:
    if sighting := lookup.code.find(name):
        return Outcome(
            "ok", where=sighting.path if sighting.role == Role.DEFINITION else "", ours=sighting.role > Role.USE
        )
    remains = lookup.code.files_with(name)
    if removal := lookup.code.removal(name):
        reason = f"left only in a comment, in {remains[0]}" if remains else "no longer in the code"
        if must_be_defined and removal.role < Role.KEY:
            return Outcome("uncheckable", "once used here but never defined, so it is a third party's")
        doubtful = must_be_defined and removal.role == Role.KEY and not name.isupper()
        return Outcome("missing", reason, removal.change.path, broke=removal.change, doubtful=doubtful)
    if lookup.code.exhausted:
        return Outcome("uncheckable", "not in the code, and the history is too large to search for it")
    if remains:
        return Outcome("uncheckable", f"only ever in a comment, in {remains[0]}")
    reason = "never seen in this repository's code; it may be a third party's"
    return Outcome("uncheckable", reason, unheard_of=True, suspect=True)
