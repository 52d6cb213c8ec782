"""Using a second core. In a large store, looking at every file's times takes as long as importing numpy."""

import os
from importlib import import_module

from stilltrue.graph import sync
from stilltrue.graph.database import locate
from stilltrue.graph.graph import open_graph
from stilltrue.settings import Settings, is_postgres
from stilltrue.store.registry import state_folder
from stilltrue.store.store import Store

_LARGE = 8 * 1024 * 1024
"""Bytes of graph, which a few thousand memories fill."""


def known_fresh(stores: list[Store], settings: Settings) -> bool:
    """True if a child found the graphs in line with the files while we loaded the model's code. It writes no row.

    A thread would not do: each of its `stat` calls would wait for the import to let go of the interpreter.
    """
    if is_postgres(settings.graph):
        return False
    graphs = (locate(state_folder(store, settings.home), settings) for store in stores)
    is_large = any(graph.exists() and graph.stat().st_size > _LARGE for graph in graphs)
    if not (is_large and settings.embed_kind == "local" and hasattr(os, "fork")):
        return False
    if not (child := os.fork()):
        differs = True
        try:
            for stream in (1, 2):  # or the host would wait for the child too
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            differs = any(_differs(store, settings) for store in stores)
        finally:
            os._exit(differs)
    import_module("stilltrue.models.bert")
    return os.waitpid(child, 0)[1] == 0


def _differs(store: Store, settings: Settings) -> bool:
    with open_graph(store, settings, wait=0) as graph:
        return sync.survey(graph, store).differs
