"""A worktree in brief, and what changed in it between two moments."""

import os
import time
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from stilltrue.errors import FileError
from stilltrue.files import TextFile, is_settled, stamp
from stilltrue.git import repo as git
from stilltrue.git.batch import Blobs

_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all")
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
_UNBORN = "(initial)"
_ABSENT = 0
_MOST_FILES, _FILE_LIMIT = 300, 2 * 1024 * 1024


class Moment(NamedTuple):
    head: str
    dirty: dict[str, int]
    """A stamp for each file that differs from `head`."""


class Worktree:
    """git starts on it at once, and works while we search."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._status = git.start(root, *_STATUS, "--ignore-submodules=dirty")

    @cached_property
    def now(self) -> Moment:
        head, dirty = _UNBORN, {}
        for entry in git.from_git(git.finish(self._status, self.root)).split("\0")[:-1]:
            if entry.startswith("# branch.oid "):
                head = entry.split()[-1]
            elif entry[0] in _FIELDS_BEFORE_PATH:
                path = entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])[-1]
                dirty[path] = _stamp(self.root / path)
        return Moment(head, dirty)

    def close(self) -> None:
        if self._status.returncode is None:
            self._status.kill()
            self._status.communicate()

    def changes_since(self, then: Moment) -> "Changes | None":
        """None if they cannot be told, or are so many that checking afresh is quicker."""
        paths = {path for path, _ in then.dirty.items() ^ self.now.dirty.items()}
        if then.head != self.now.head:
            try:
                listed = git.run(self.root, "diff-tree", "-r", "-z", "--name-only", then.head, self.now.head, "--")
            except git.GitError:
                return None
            paths |= set(listed.split("\0")[:-1])
        return Changes(self.root, then, paths) if len(paths | then.dirty.keys()) <= _MOST_FILES or not paths else None


class Changes:
    def __init__(self, root: Path, then: Moment, paths: set[str]) -> None:
        self._root, self._then, self.paths = root, then, paths

    @cached_property
    def gone(self) -> set[str]:
        return {path for path in self.paths if not os.path.lexists(self._root / path)}

    @cached_property
    def come_or_gone(self) -> set[str]:
        """A file that was never committed counts as new whenever it changes."""
        new = (path for path in self.paths if self._committed[path] is None or self._then.dirty.get(path) == _ABSENT)
        return self.gone.union(new)

    def mention(self, name: str) -> bool:
        """Whether a changed file holds `name`, or may have held it."""
        return name.encode() in self._contents

    @cached_property
    def _committed(self) -> dict[str, bytes | None]:
        """Uncommitted text is lost once it changes. What mattered in it came from one of the files dirty with it."""
        lost = not self.paths.isdisjoint(self._then.dirty)
        with closing(Blobs(self._root)) as blobs:
            wanted = self.paths.union(self._then.dirty if lost else ())
            return {path: blobs.read(f"{self._then.head}:{path}", _FILE_LIMIT) for path in wanted}

    @cached_property
    def _contents(self) -> bytes:
        versions = [*filter(None, self._committed.values()), *map(self._on_disk, self.paths - self.gone)]
        return b"\n".join(versions).replace(b"\0", b"")  # which makes names in UTF-16 readable

    def _on_disk(self, path: str) -> bytes:
        try:
            return b"" if os.path.islink(self._root / path) else TextFile.read(self._root / path, _FILE_LIMIT).raw
        except FileError:
            return b""


def _stamp(file: Path) -> int:
    """One that has not settled gets a stamp that will match no other."""
    try:
        status = os.lstat(file)
    except OSError:
        return _ABSENT
    return stamp(status) if is_settled(status) else time.time_ns()
