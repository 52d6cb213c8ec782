"""Copying each memory's current status and verdict from the ledger, so that a search never has to replay it."""

from contextlib import suppress

from stilltrue.errors import StilltrueError
from stilltrue.files import digest
from stilltrue.graph.database import locate
from stilltrue.graph.graph import Graph, open_graph
from stilltrue.ledger.events import Standing
from stilltrue.ledger.ledger import Ledger
from stilltrue.settings import Settings
from stilltrue.store.registry import state_folder
from stilltrue.store.store import Store

_WAIT_SECONDS = 2


def publish(store: Store, settings: Settings) -> None:
    """Bring the store's graph up to date, if it has one. If that fails, the next ingest or recall catches up."""
    with suppress(StilltrueError, OSError):
        if locate(state_folder(store, settings.home), settings).exists():
            with open_graph(store, settings, wait=_WAIT_SECONDS) as graph:
                copy_standings(graph, store, settings)


def copy_standings(graph: Graph, store: Store, settings: Settings, *, always: bool = False) -> None:
    ledger = Ledger(state_folder(store, settings.home))
    sizes = sorted(f"{file.name} {file.stat().st_size}" for file in ledger.folder.glob("*.jsonl"))
    state = digest(*sizes) if sizes else ""  # a ledger only grows
    if always or state != graph.ledger_state():
        latest = {standing.path: standing for standing in ledger.read(Standing)}
        with graph.writing():
            graph.set_standings(latest.values(), state)
