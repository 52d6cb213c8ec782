"""A worktree in brief, and what changed in it between two moments."""

import os
import re
import stat
import time
from collections import Counter
from contextlib import closing
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from stilltrue.base.files import is_settled, stamp
from stilltrue.base.git import repo as git
from stilltrue.base.git.batch import Blobs
from stilltrue.verify.reads import ATOM

_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all")
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
UNBORN = "(initial)"
"""The head of a repository that has no commit."""
ABSENT = 0
"""The stamp of a file that is not there."""
_COMMITS = ("log", "-z", "--raw", "-m", "--root", "--no-abbrev", "--no-renames", "--format=", "--max-count=301")
_CHANGE = re.compile(r":\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)")
_MOST_FILES, _FILE_LIMIT = 300, 2 * 1024 * 1024


class Moment(NamedTuple):
    head: str
    dirty: dict[str, int]
    """A stamp for each file that differs from `head`."""
    setup: list[int]
    """Stamps of what git reads besides: the private ignore rules, and where a shallow history ends."""
    branches: list[int]
    """Stamps that change when any branch moves."""


class Worktree:
    """git starts on it at once, and works while we search."""

    def __init__(self, repo: git.Repo) -> None:
        self.root, self._git_dir = repo.root, repo.common_dir
        self._status = git.start(repo.root, *_STATUS, "--ignore-submodules=dirty")

    @cached_property
    def now(self) -> Moment:
        head, dirty = UNBORN, {}
        for entry in git.from_git(git.finish(self._status, self.root)).split("\0")[:-1]:
            if entry.startswith("# branch.oid "):
                head = entry.split()[-1]
            elif entry[0] in _FIELDS_BEFORE_PATH:
                path = entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])[-1]
                dirty[path] = _stamp(self.root / path)
        setup = [_stamp(self._git_dir / name) for name in ("info/exclude", "shallow")]
        refs = ["packed-refs", "reftable", *(folder for folder, *_ in os.walk(self._git_dir / "refs"))]
        return Moment(head, dirty, setup, [_stamp(self._git_dir / name) for name in refs])

    def close(self) -> None:
        if self._status.returncode is None:
            self._status.kill()
            self._status.communicate()

    def changes_since(self, then: Moment) -> "Changes | None":
        """None if they cannot be told, or are so many that checking afresh is quicker."""
        committed: list[tuple[str, str, str]] = []
        if then.head != self.now.head:
            try:  # every commit on either side, since history that was made and unmade is evidence too
                committed = _CHANGE.findall(git.run(self.root, *_COMMITS, f"{then.head}...{self.now.head}", "--"))
            except git.GitError:
                return None
        changes = Changes(self.root, then, self.now, committed)
        return changes if then.setup == self.now.setup and len(changes.paths) + len(committed) <= _MOST_FILES else None


class Changes:
    def __init__(self, root: Path, then: Moment, now: Moment, committed: list[tuple[str, str, str]]) -> None:
        """`committed` has the old blob, the new blob and the path of each change in the commits between the two."""
        self._root, self._then, self._committed = root, then, committed
        self._edited = {path for path, _ in then.dirty.items() ^ now.dirty.items()}
        self.paths = self._edited.union(path for *_, path in committed)
        self.moved_a_branch = then.branches != now.branches

    @cached_property
    def gone(self) -> set[str]:
        return {path for path in self.paths if not os.path.lexists(self._root / path)}

    @cached_property
    def come_or_gone(self) -> set[str]:
        """A file that was never committed counts as new whenever it changes."""
        new = (path for path in self._edited if self._at_head[path] is None or self._then.dirty.get(path) == ABSENT)
        return self.gone.union(new, (path for *blobs, path in self._committed if not all(map(_is_a_blob, blobs))))

    def mention(self, name: str) -> bool:
        """Whether a changed file holds `name`, or may have held it."""
        return self._contents is None or name.encode() in self._contents

    def thin_out(self, atoms: set[str]) -> bool:
        """Whether a changed file has one of the atoms less often than it had, or may have."""
        return bool(atoms) and (self._edits is None or not atoms.isdisjoint(self._thinned))

    @cached_property
    def _at_head(self) -> dict[str, bytes | None]:
        with closing(Blobs(self._root)) as blobs:
            return {path: blobs.read(f"{self._then.head}:{path}", _FILE_LIMIT) for path in self._edited}

    @cached_property
    def _contents(self) -> bytes | None:
        """Every version of the changed files, run together."""
        return None if self._edits is None else b"\n".join(chain(*self._edits))

    @cached_property
    def _thinned(self) -> set[str]:
        lost: Counter[str] = Counter()
        for old, new in self._edits or ():
            before, after = set(old.split(b"\n")), set(new.split(b"\n"))
            lost += _atoms_in(before - after) - _atoms_in(after - before)
        return set(lost)

    @cached_property
    def _edits(self) -> list[tuple[bytes, bytes]] | None:
        """Each changed file, before and after. None if one cannot be read."""
        ids = [blob for *both, _ in self._committed for blob in both]
        with closing(Blobs(self._root)) as blobs:
            read = {blob: blobs.read(blob, _FILE_LIMIT) for blob in set(filter(_is_a_blob, ids))}
        versions = [read.get(blob, b"") for blob in ids]
        for path in self._edited:
            versions += [self._at_head[path] or b"", b"" if path in self.gone else self._on_disk(path)]
        readable = [one.replace(b"\0", b"") for one in versions if one is not None]  # so that UTF-16 can be searched
        return list(zip(readable[::2], readable[1::2], strict=True)) if len(readable) == len(versions) else None

    def _on_disk(self, path: str) -> bytes | None:
        file = self._root / path
        try:
            found = os.lstat(file)
            return file.read_bytes() if stat.S_ISREG(found.st_mode) and found.st_size <= _FILE_LIMIT else None
        except OSError:
            return None


def _atoms_in(lines: set[bytes]) -> Counter[str]:
    return Counter(ATOM.findall(b"\n".join(lines).decode(errors="replace")))


def _is_a_blob(blob: str) -> bool:
    return bool(blob.strip("0"))


def _stamp(file: Path) -> int:
    """One that has not settled gets a stamp that will match no other."""
    try:
        status = os.lstat(file)
    except OSError:
        return ABSENT
    return stamp(status) if is_settled(status) else time.time_ns()
