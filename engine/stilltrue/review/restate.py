"""Bringing a memory's recorded status up to date after we edit it, so that recall does not warn of what is repaired."""

from dataclasses import replace

from stilltrue.evidence.scope import Scope
from stilltrue.evidence.view import View
from stilltrue.graph.standings import publish
from stilltrue.ledger.events import Proposed
from stilltrue.verify.passes import Pass
from stilltrue.verify.strikes import new_standings
from stilltrue.verify.watched import Watched


def restate(watched: Watched, landed: list[Proposed]) -> None:
    """This is no run: it asks no judge and counts no strike."""
    if not landed:
        return
    paths = {path for proposed in landed for path in proposed.paths}
    fresh = replace(watched, scopes=[Scope.parse(scope) for scope in landed[-1].scopes])
    with View() as view:
        memories = Pass([fresh], view, only=[m for m in fresh.loaded[0] if m.path in paths]).memories(fresh)
    standings = new_standings(fresh.ledger, [replace(m, flagged=m.flagged and m.status == "drift") for m in memories])
    fresh.ledger.append(*standings)
    publish(fresh.store, fresh.settings)
