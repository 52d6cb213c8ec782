"""Every change to every file, from one `git log`.

Time is counted in ages. Age 0 is the uncommitted work, 1 the newest commit, and no commit is older than its parent.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from stilltrue.base.git.repo import from_git
from stilltrue.base.text import shorten
from stilltrue.store.secrets import redact
from stilltrue.verify.evidence.tree import Paths

COMMIT_LIMIT = 20_000
LOG = (
    *("log", "-z", "--raw", "--root", "--relative", "--no-abbrev", "--no-renames", "--date-order", "--no-color"),
    *("--encoding=UTF-8", "--format=%x00%x00%H %T %ct %s"),
)
_HEADER = re.compile(r"\0\0([0-9a-f]{40,64}) ([0-9a-f]+) (\d*) ([^\0]*)")
ON_DISK = "disk:"
"""Starts the blob id of content that git does not hold."""
OPAQUE = "opaque:"
"""Starts the blob id of a symlink or a submodule, which we never look into."""
SUBMODULE = f"{OPAQUE}160000"


def blob_id(mode: str, blob: str) -> str:
    return blob if mode.startswith(("10", "00")) else f"{OPAQUE}{mode} {blob}"


class Commit(NamedTuple):
    id: str
    """Empty for the uncommitted work."""
    tree: str
    time: float
    subject: str

    @property
    def title(self) -> str:
        """The subject, fit to be shown."""
        return shorten(redact(self.subject[:1000]), 80)


class FileChange(NamedTuple):
    age: int
    path: str
    old: str
    """A blob, or empty where there was no file. Likewise `new`."""
    new: str


class History:
    """A long log holds a million changes and few are asked about, so each is parsed only when it is."""

    def __init__(self, log: bytes, uncommitted: Iterable[FileChange] = ()) -> None:
        parts = _HEADER.split(from_git(log))
        times = (int(time or 0) for time in parts[3::5])
        self.commits = [Commit("", "", float("inf"), ""), *map(Commit, parts[1::5], parts[2::5], times, parts[4::5])]
        self.uncommitted = list(uncommitted)
        self._made = {0: self.uncommitted}
        self._listings = parts[::5]
        self._entries: dict[str, list[tuple[int, str]]] = defaultdict(list)
        """For each file, the ages at which it changed, with git's line about the change."""
        for age, listing in enumerate(self._listings):
            for about, path in _entries_in(listing):
                self._entries[path].append((age, about))
        self._parsed = {change.path: [change, *self._committed(change.path)] for change in self.uncommitted}
        self.paths = Paths(dict.fromkeys([*self._parsed, *self._entries]))
        """All that ever existed."""

    def of(self, path: str) -> list[FileChange]:
        """A file's changes, newest first."""
        if path not in self._parsed:
            self._parsed[path] = self._committed(path)
        return self._parsed[path]

    def made_at(self, age: int) -> list[FileChange]:
        """The changes of one commit."""
        if age not in self._made:
            self._made[age] = [_parse(age, *entry) for entry in _entries_in(self._listings[age])]
        return self._made[age]

    def last_changed(self, path: str) -> int:
        """The age of the newest change to a file that has existed."""
        return self._parsed[path][0].age if path in self._parsed else self._entries[path][0][0]

    def blob_at(self, path: str, age: int) -> str:
        return next((change.new for change in self.of(path) if change.age >= age), "")

    def come_and_go(self, paths: Iterable[str]) -> bool:
        """Whether the last of these files has been deleted time and again, as a branch's scratch files are."""
        alive: set[str] = set()
        times = 0
        changes = sorted((change for path in paths for change in self.of(path)), reverse=True)
        for _, together in groupby(changes, key=lambda change: change.age):
            had_some = bool(alive)
            for change in together:
                (alive.add if change.new else alive.discard)(change.path)
            times += had_some and not alive
        return times >= 3

    def age_of(self, commit: str = "", tree: str = "", time: float = 0) -> int:
        """The age of a commit; failing that, of its content after a squash or rebase; failing that, of its time."""
        if known := self._ages.get(commit) or self._ages.get(tree):
            return known
        return next((age for age, commit in enumerate(self.commits) if commit.time <= time), len(self.commits))

    @cached_property
    def _ages(self) -> dict[str, int]:
        return {name: age for age, commit in enumerate(self.commits) if age for name in (commit.id, commit.tree)}

    def _committed(self, path: str) -> list[FileChange]:
        return [_parse(age, about, path) for age, about in self._entries.get(path, ())]


def _entries_in(listing: str) -> Iterable[tuple[str, str]]:
    fields = listing.strip("\0").split("\0")
    return zip(fields[::2], fields[1::2], strict=False)


def _parse(age: int, about: str, path: str) -> FileChange:
    old_mode, new_mode, old, new, status = about.lstrip("\n:").split()
    return FileChange(
        age, path, "" if status == "A" else blob_id(old_mode, old), "" if status == "D" else blob_id(new_mode, new)
    )
