"""Noticing memories that another writer deleted, and saying how to get them back."""

import shlex

from stilltrue.changes.home import Loss
from stilltrue.changes.proposals import Proposals
from stilltrue.errors import StilltrueError

_FEWEST_FOR_AN_ALARM = 5
_MOST_NAMED = 5


def check_for_losses(desk: Proposals) -> str:
    """What was deleted, if anything was. Raises if that is most of the store, which nobody should then build on."""
    with desk.locked():
        loss = desk.home.take_stock()
    if not loss.paths:
        return ""
    restore = f"`{_restoring(desk, loss)}` restores them"
    gone = f"{len(loss.paths)} of {loss.out_of} memories in {desk.store.name} were deleted"
    if len(loss.paths) >= _FEWEST_FOR_AN_ALARM and len(loss.paths) * 2 > loss.out_of:
        raise StilltrueError(f"{gone}, so the night stopped; {restore}. If you meant it, {desk.home.to_accept_a_loss}")
    more = ", …" * (len(loss.paths) > _MOST_NAMED)
    return f"{gone} ({', '.join(loss.paths[:_MOST_NAMED])}{more}); {restore}"


def _restoring(desk: Proposals, loss: Loss) -> str:
    """A command that writes the missing files, and overwrites none."""
    archive = shlex.join(["git", "-C", str(desk.home.repo.root), "archive", loss.source])
    names = loss.paths if len(loss.paths) <= _MOST_NAMED else []
    return f"{archive} | {shlex.join(['tar', '-xkf', '-', '-C', desk.store.name, *names])}"
