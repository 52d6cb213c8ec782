"""An append-only record in JSON lines.

Each writer appends to segments of its own, so two ledgers merge by copying files. A crash can tear only a segment's
last line: readers pass over it, and the writer starts a new segment.
"""

import json
import os
import time
from collections import defaultdict
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from stilltrue.errors import FileError
from stilltrue.files import digest, make_private_folder
from stilltrue.ledger.events import Event

VERSION = 1
E = TypeVar("E", bound=Event)


class Ledger:
    """The events in a state folder, as they stood when first read, plus those appended through this object."""

    def __init__(self, state_folder: Path) -> None:
        self.folder = state_folder / "ledger"

    def read(self, kind: type[E]) -> list[E]:
        """The events of one kind, oldest first."""
        names = {spec.name for spec in fields(kind)}
        events = []
        for record in self._records[kind.__name__.lower()]:
            known: dict[str, Any] = {
                name: tuple(value) if type(value) is list else value for name, value in record.items()
            }
            try:
                events.append(kind(**{name: known[name] for name in names & known.keys()}))
            except TypeError:
                raise _damaged(self.folder, f"event {record['event']} lacks a field") from None
        return events

    def append(self, *events: Event) -> None:
        if not events:
            return
        latest = max((records[-1]["time"] for records in self._records.values() if records), default=0)
        now, writer = max(time.time(), latest + 1e-6), _writer()  # order survives a clock that was set back
        records: list[dict[str, Any]] = [
            {"version": VERSION, "event": os.urandom(8).hex(), "writer": writer, "type": type(event).__name__.lower()}
            | vars(replace(event, time=now))
            for event in events
        ]
        make_private_folder(self.folder)
        try:
            with open(self._open_segment(writer), "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records).encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise FileError(self.folder, error) from None
        for record in records:
            self._records[record["type"]].append(record)

    def refresh(self) -> None:
        """Read the files again at the next use, for what other processes have appended."""
        vars(self).pop("_records", None)

    @cached_property
    def _records(self) -> defaultdict[str, list[dict[str, Any]]]:
        unique = {record["event"]: record for file in sorted(self.folder.glob("*.jsonl")) for record in _parse(file)}
        by_type = defaultdict(list)
        for record in sorted(unique.values(), key=lambda record: record["time"]):
            by_type[record["type"]].append(record)
        return by_type

    def _open_segment(self, writer: str) -> Path:
        segments = sorted(self.folder.glob(f"{writer}-{'[0-9]' * 4}.jsonl"))
        if not segments:
            return self.folder / f"{writer}-0001.jsonl"
        with segments[-1].open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            if file.read() in (b"", b"\n"):
                return segments[-1]
        return self.folder / f"{writer}-{int(segments[-1].stem[-4:]) + 1:04}.jsonl"


def _parse(file: Path) -> list[dict[str, Any]]:
    try:
        *lines, _torn = file.read_bytes().split(b"\n")
    except OSError as error:
        raise FileError(file, error) from None
    records = []
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line)
            if record["version"] > VERSION:
                raise FileError(file, "was written by a newer stilltrue; upgrade to read it")
            records.append(record | {"event": record["event"], "type": record["type"], "time": float(record["time"])})
        except (ValueError, KeyError, TypeError, RecursionError):
            if line.strip():
                raise _damaged(file, f"line {number} is not an event") from None
    return records


def _damaged(path: Path, what: str) -> FileError:
    return FileError(path, f"the ledger is damaged: {what}. Nothing was changed; restore it, or delete that one line")


def _writer() -> str:
    host = os.uname().nodename if hasattr(os, "uname") else os.environ.get("COMPUTERNAME", "")
    return digest(host, length=8)
