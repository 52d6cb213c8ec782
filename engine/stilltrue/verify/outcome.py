"""Describes what a kind found when it looked a reference up."""

from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from stilltrue.store.secrets import is_secret
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.syntax import holds_secrets
from stilltrue.verify.statuses import Doubt, Status


class Proof(Enum):
    """What a finding rests on."""

    HISTORY = auto()
    """The change that broke it, if one is known."""
    WEAK = auto()
    """History points to it, but does not prove it."""
    LIKENESS = auto()
    """History shows that it is gone, and its new name is by far the likeliest without being proved."""
    SLIGHT = auto()
    """A commit took the name away, but the sentence may be meant as it stands. It counts only while that is fresh."""
    HINT = auto()
    """Too little to report: it is counted as unsure."""
    SIBLINGS = auto()
    """Nearly all of the many names listed with it are ours."""
    CLOSED_LIST = auto()
    """A list of all such things lacks it, which is proof without history."""
    VERDICT = auto()
    """A judge's word, with a quote that code has checked."""


class Owner(Enum):
    """Whose name it is. The names listed with a reference vouch for it if they are the repository's."""

    OURS = auto()
    MAYBE_OURS = auto()
    """It was never seen here, and is missing if the names listed with it are ours."""
    OTHERS = auto()


class Outcome(NamedTuple):
    status: Status
    reason: str = ""
    where: str = ""
    """The file in which it was found, or had been."""
    now: str | None = None
    broke: FileChange | None = None
    proof: Proof = Proof.HISTORY
    owner: Owner = Owner.OURS
    doubt: Doubt | None = None
    """For `uncheckable` and `elsewhere`."""
    written: date | None = None
    """For something that only its age can speak for."""


def unchecked(doubt: Doubt, reason: str = "", *, maybe_ours: bool = False) -> Outcome:
    owner = Owner.MAYBE_OURS if maybe_ours else Owner.OTHERS
    return Outcome("uncheckable", reason or doubt.value, owner=owner, doubt=doubt)


def differs(name: str, now: str, where: str, broke: FileChange | None) -> Outcome:
    """The finding that a file gives `name` another value. One that may be a secret is left out."""
    if is_secret(name, now) or (holds_secrets(where) and not now.isdigit()):
        return differs_in_secret(where, broke)
    return Outcome("differs", f"{where} has {now}", where, now, broke)


def differs_in_secret(where: str, broke: FileChange | None) -> Outcome:
    return Outcome("differs", f"{where} has another value, which may be a secret", where, broke=broke)


def unreadable(path: str) -> Outcome:
    return unchecked(Doubt.UNREADABLE, f"it may be in {path}, which is too large, a link, or not held by this clone")


COMES_AND_GOES = unchecked(Doubt.TEMPORARY, "temporary, since it has come and gone several times")
