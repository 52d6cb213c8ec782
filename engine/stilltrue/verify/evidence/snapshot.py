"""One scope at one moment: its worktree as it is now, or a commit."""

import math
import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from threading import Thread

from stilltrue.base.errors import FileError, StilltrueError
from stilltrue.base.files import TextFile
from stilltrue.base.git import repo as git
from stilltrue.base.git.batch import Blobs, Ignores
from stilltrue.base.progress import stage
from stilltrue.store.store import LFS_POINTER, SKIPPED_FOLDERS
from stilltrue.verify.evidence.history import COMMIT_LIMIT, LOG, ON_DISK, OPAQUE, FileChange, History, blob_id
from stilltrue.verify.evidence.moves import Moves
from stilltrue.verify.evidence.tree import Tree

FILE_LIMIT = 2 * 1024 * 1024
REWIND_LIMIT = 300
_READ_AHEAD, _MOST_FETCHED = 48, 1000


class _Background(Thread):
    """A git command that runs while we do something else."""

    def __init__(self, folder: Path, *args: str) -> None:
        super().__init__(daemon=True)
        self._folder, self._process = folder, git.start(folder, *args)
        self._result: bytes | git.GitError = b""
        self.start()

    def run(self) -> None:
        try:
            self._result = git.finish(self._process, self._folder)
        except git.GitError as error:
            self._result = error

    def result(self) -> bytes:
        self.join()
        if isinstance(self._result, git.GitError):
            raise self._result
        return self._result


class Snapshot:
    """Without `commit`, the worktree. Close it when done."""

    def __init__(self, root: Path, commit: str | None = None) -> None:
        self.root, self.is_worktree = root, commit is None
        self.repo = git.Repo.holding(root)
        self._blobs, self._ignores = Blobs(root), Ignores(root)
        if self.repo and self.repo.root != root and self._ignores.covers(""):
            self.repo = None  # a folder that the repository around it knows nothing of
        self.commit = self.repo.commit("HEAD") if self.repo and self.is_worktree else commit
        self.since = self.commit
        """As the base of a change: the commit after which that change's own commits come."""
        self._decoded: Callable[[str, str], str | None] = lru_cache(maxsize=16_384)(self._decode)
        self._rewound: Callable[[tuple[str, ...], bool], dict[int, Tree]] = lru_cache(maxsize=4)(lambda *_: {})
        """For the sources that were last rewound, the trees that undoing each age gave."""
        self._fetched: dict[str, bytes | None] = {}
        if self.commit:
            self._log = self._start_log() if self.is_worktree else None  # a base's is seldom needed
            self._committed = _Background(root, "ls-tree", "-r", "-z", self.commit)
        if self.repo and self.is_worktree:
            self._listing = _Background(root, "ls-files", "-z", "-t", "-s", "-m", "-d", "-o", "--exclude-standard")

    def close(self) -> None:
        self._blobs.close()
        self._ignores.close()

    @cached_property
    def tree(self) -> Tree:
        if not self.is_worktree:
            return Tree(self._committed_blobs, self._decoded)
        return Tree(self._listed_blobs() if self.repo else self._walked_blobs(), self._decoded)

    @cached_property
    def history(self) -> History:
        if not self.commit:
            return History(b"")
        then, now = self._committed_blobs, self.tree.blobs
        paths = sorted({path for path, _ in then.items() ^ now.items()})
        try:
            with stage("reading history"):
                log = (self._log or self._start_log()).result()
        except StilltrueError as error:
            if not self.is_partial_clone:
                raise
            raise StilltrueError(
                f"{self.root} is a partial clone that lacks the folders of earlier commits; clone it without --filter"
            ) from error
        return History(log, (FileChange(0, path, then.get(path, ""), now.get(path, "")) for path in paths))

    @cached_property
    def unmerged(self) -> History:
        """The commits of other branches that this one lacks."""
        if not self.commit:
            return History(b"")
        others = ("--max-count=2000", "--branches", "--remotes", "--not", self.commit, "--")
        return History(git.to_git(git.run(self.root, *LOG, *others)))

    @cached_property
    def moves(self) -> Moves:
        return Moves(self)

    @cached_property
    def is_shallow(self) -> bool:
        return bool(self.repo and self.repo.shallow_commits)

    @cached_property
    def is_partial_clone(self) -> bool:
        """Whether the clone left earlier versions of files, or earlier commits, on the server."""
        return self.is_shallow or bool(self.repo and any(self.repo.common_dir.glob("objects/pack/*.promisor")))

    def age_at(self, time: float) -> int:
        """The age of the newest commit at `time`. Commits are dated to the second; their files tell the rest."""
        commits, age = self.history.commits, self.history.age_of(time=time)
        while self.repo and time % 1 and age < len(commits) and commits[age].time == int(time):
            loose = self.repo.common_dir / "objects" / commits[age].id[:2] / commits[age].id[2:]
            if loose.exists() and loose.stat().st_mtime < time:
                break
            age += 1
        return age

    def as_of(self, age: int, paths: Iterable[str]) -> Tree:
        blobs = {path: self.history.blob_at(path, age) for path in paths}
        self.fetch(blobs.items())
        return Tree({path: blob for path, blob in blobs.items() if blob}, self._decoded)

    def read(self, path: str, blob: str, limit: int = FILE_LIMIT) -> bytes | None:
        """One version of a file, empty if there was no file. None for a link, or one that is too large or not held."""
        if blob.startswith(OPAQUE):
            return None
        if not blob:
            return b""
        if self._is_on_disk(path, blob):
            with suppress(OSError):  # as in a sparse checkout
                return self._from_disk(path, limit)
        if blob.startswith(ON_DISK):
            return None
        return self._fetched.get(blob) or self._blobs.read(blob, limit)

    def fetch(self, versions: Iterable[tuple[str, str]]) -> None:
        """Get versions that are about to be read. git answers dozens of questions at once as quickly as a few."""
        if len(self._fetched) > _MOST_FETCHED:
            self._fetched.clear()
        wanted = [blob for blob in self._only_in_git(versions) if blob not in self._fetched][:_MOST_FETCHED]
        for at in range(0, len(wanted), _READ_AHEAD):
            batch = wanted[at : at + _READ_AHEAD]
            self._fetched |= zip(batch, self._blobs.read_many(batch, FILE_LIMIT), strict=True)

    def read_all(self, versions: list[tuple[str, str]]) -> Iterator[bytes | None]:
        """`read` for each, asking git for dozens at once."""
        for at in range(0, len(versions), _READ_AHEAD):
            batch = versions[at : at + _READ_AHEAD]
            from_git = self._only_in_git(batch)
            fetched = dict(zip(from_git, self._blobs.read_many(from_git, FILE_LIMIT), strict=True))
            yield from (fetched[blob] if blob in fetched else self.read(path, blob) for path, blob in batch)

    def text(self, path: str, blob: str) -> str:
        """One version of a file as text. Empty if it cannot be read."""
        return self._decoded(path, blob) or ""

    def ignores(self, path: str) -> bool:
        return bool(self.repo) and (self._ignores.covers(path) or self._ignores.covers(f"{path}/"))

    def broke(
        self, sources: Collection[str], held: Callable[[Tree], bool], *, edits: bool = True, since: float = math.inf
    ) -> FileChange | None:
        """Undo the changes to `sources`, newest first, until `held` is true of them. The last one undone broke it."""
        tree = Tree({path: self.tree.blobs[path] for path in sources if path in self.tree.blobs}, self._decoded)
        every = (change for path in sources for change in self.history.of(path) if change.age < since)
        changes = sorted(change for change in every if edits or not (change.old and change.new))[:REWIND_LIMIT]
        rewound = self._rewound(tuple(sources), edits)
        for step, (age, group) in enumerate(groupby(changes, key=lambda change: change.age)):
            undone = list(group)
            if age not in rewound:
                if edits and step % 16 == 2:  # most searches end at once, and the others go far
                    self.fetch([(change.path, change.old) for change in changes if change.age >= age][:16])
                blobs = {**tree.blobs, **{change.path: change.old for change in undone}}
                rewound[age] = Tree({path: blob for path, blob in blobs.items() if blob}, self._decoded)
            if held(tree := rewound[age]):
                return undone[0]
        return None

    def _start_log(self) -> _Background:
        return _Background(self.root, *LOG, f"--max-count={COMMIT_LIMIT}", str(self.commit), "--")

    def _decode(self, path: str, blob: str) -> str | None:
        data = self.read(path, blob)
        if data is None or data.startswith(LFS_POINTER):
            return None
        if b"\0" not in data[:4096]:  # it is searched as text, though some string in it may hold a NUL
            data = data.replace(b"\0", b" ")
        try:
            return TextFile.decode(data, path).text.replace("\r\n", "\n")
        except FileError:
            return None

    def _only_in_git(self, versions: Iterable[tuple[str, str]]) -> list[str]:
        return [blob for path, blob in versions if blob and ":" not in blob and not self._is_on_disk(path, blob)]

    def _is_on_disk(self, path: str, blob: str) -> bool:
        return self.is_worktree and self.tree.blobs.get(path) == blob

    def _from_disk(self, path: str, limit: int) -> bytes | None:
        file = f"{self.root}/{path}"
        found = os.lstat(file)
        if not stat.S_ISREG(found.st_mode) or found.st_size > limit:
            return None
        with open(file, "rb", buffering=0) as opened:
            return opened.readall()

    @cached_property
    def _committed_blobs(self) -> dict[str, str]:
        entries = (entry.split("\t", 1) for entry in git.from_git(self._committed.result()).split("\0") if entry)
        return {path: blob_id(about[:6], about.rpartition(" ")[2]) for about, path in entries}

    def _listed_blobs(self) -> dict[str, str]:
        blobs, removed = {}, set()
        for entry in git.from_git(self._listing.result()).split("\0")[:-1]:
            tag, rest = entry[0], entry[2:]
            if tag == "?":
                opaque = rest.endswith("/") or os.path.islink(self.root / rest)
                blobs[rest.rstrip("/")] = (OPAQUE if opaque else ON_DISK) + rest
                continue
            about, path = rest.split("\t", 1)
            mode, blob, _ = about.split()
            blobs[path] = blob_id(mode, blob if tag in "HS" or not mode.startswith("10") else ON_DISK + path)
            if tag == "R":
                removed.add(path)
        return {path: blob for path, blob in blobs.items() if path not in removed}

    def _walked_blobs(self) -> dict[str, str]:
        blobs = {}
        for parent, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if name not in SKIPPED_FOLDERS]
            for name in (*files, *(name for name in folders if os.path.islink(os.path.join(parent, name)))):
                file = Path(parent, name)
                path = file.relative_to(self.root).as_posix()
                blobs[path] = (OPAQUE if file.is_symlink() else ON_DISK) + path
        return blobs
