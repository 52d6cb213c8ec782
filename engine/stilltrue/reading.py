"""Memories as an agent should get them: re-checked just now, with their warnings and without their secrets."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from stilltrue.errors import StilltrueError
from stilltrue.ledger.events import Standing
from stilltrue.recheck import wording
from stilltrue.recheck.rechecker import Rechecker
from stilltrue.selection import Selection
from stilltrue.store.secrets import redact
from stilltrue.usage import note_recalled


@dataclass(frozen=True)
class Warned:
    store: str
    path: str
    warnings: tuple[str, ...]
    rechecked: bool
    """False if the store has no evidence to check it against."""


@dataclass(frozen=True)
class Reading(Warned):
    text: str


@dataclass(frozen=True)
class Listed:
    store: str
    path: str
    description: str
    type: str
    status: str | None
    """As of the last verify; None if there has been none."""
    flagged: bool


def recheck(selection: Selection, wanted: Sequence[tuple[str, str]]) -> list[Warned]:
    """`wanted` holds each memory's store and path."""
    with Rechecker(selection.targets()) as rechecker:
        found = zip(wanted, rechecker.check(wanted), strict=True)
        return [Warned(*place, tuple(wording.warnings(one)), one.is_current) for place, one in found]


def read(selection: Selection, path: str | os.PathLike[str]) -> Reading:
    watched, memory = selection.memory(path, selection.unscoped())
    if not selection.shows(memory):
        raise StilltrueError(f"{path} is of type {memory.type}, which the hide_types setting withholds")
    [warned] = recheck(selection, [(watched.store.name, memory.path)])
    note_recalled(watched.state, [memory.path])
    return Reading(**vars(warned), text=redact(memory.text))


def listing(selection: Selection) -> list[Listed]:
    found = []
    for watched in selection.unscoped():
        standings = {standing.path: standing for standing in watched.ledger.read(Standing)}
        for memory in filter(selection.shows, watched.loaded[0]):
            about = (watched.store.name, memory.path, redact(memory.description or memory.title), memory.type)
            last = standings.get(memory.path)
            found.append(Listed(*about, last.status if last else None, bool(last and last.flagged)))
    return found
