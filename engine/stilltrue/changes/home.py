"""Where a store's history lives: in the user's repository, or in a git directory of our own.

Proposals are branches in either. The two differ only in what the current text is, and in how a merge reaches the files.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from stilltrue.changes.edits import FileEdit
from stilltrue.errors import StilltrueError
from stilltrue.files import make_private_folder, write_atomically
from stilltrue.git import writer
from stilltrue.git.batch import Blobs
from stilltrue.git.branches import DefaultBranch, default_branch
from stilltrue.git.repo import Repo
from stilltrue.store.memory import SIZE_LIMIT, is_memory_name
from stilltrue.store.store import Store

_UNFINISHED = {
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "BISECT_LOG": "a bisect",
}


@dataclass(frozen=True)
class Loss:
    """Memories that history has and the store's folder has not."""

    paths: list[str]
    out_of: int
    source: str
    """The git tree that has their text."""


class Home(ABC):
    to_accept_a_loss: str

    def __init__(self, store: Store, repo: Repo, prefix: str) -> None:
        self._store, self.repo, self._prefix = store, repo, prefix

    @staticmethod
    def of(store: Store, state: Path) -> "Home":
        if store.repo and store.repo.tracks(store.location):
            return RepositoryHome(store, store.repo, f"{store.repo.relative(store.root)}/".lstrip("/"))
        return PrivateHome(store, state / "history.git")

    @abstractmethod
    def base(self) -> str:
        """The commit that holds the store's current text."""

    @abstractmethod
    def obstacle(self, paths: Iterable[str]) -> str:
        """Why a change to these files cannot land just now; empty if it can."""

    @abstractmethod
    def land(self, base: str, commit: str, edits: list[FileEdit]) -> None:
        """Make `commit`, a child of `base`, the current text, unless that is no longer `base`."""

    @abstractmethod
    def take_stock(self) -> Loss:
        """What has been deleted without a commit to say so."""

    @property
    def is_shared(self) -> bool:
        return bool(self.repo.run("remote").strip())

    def read(self, commit: str, paths: Iterable[str]) -> dict[str, bytes | None]:
        with closing(Blobs(self.repo.root)) as blobs:
            return {path: blobs.read(f"{commit}:{self._prefix}{path}", 2 * SIZE_LIMIT) for path in paths}

    def edits(self, before: str, after: str, paths: Iterable[str]) -> list[FileEdit]:
        old, new = self.read(before, paths), self.read(after, paths)
        return [FileEdit(path, old[path], new[path]) for path in old]

    def commit(self, parent: str | None, edits: list[FileEdit], message: str) -> str:
        return writer.commit(self.repo, parent, {self._prefix + edit.path: edit.after for edit in edits}, message)

    def tip(self, branch: str) -> str | None:
        return self.repo.commit(f"refs/heads/{branch}")

    def checkouts(self) -> list[tuple[Repo, str]]:
        """Each worktree, with the branch that it has checked out or is rebasing."""
        found = []
        for entry in self.repo.run("worktree", "list", "--porcelain").split("\n\n"):
            about = dict(line.partition(" ")[::2] for line in entry.splitlines())
            if "worktree" in about and "bare" not in about and (tree := Repo.holding(Path(about["worktree"]))):
                rebasing = [file.read_text().strip() for file in tree.git_dir.glob("rebase-*/head-name")]
                found.append((tree, (about.get("branch") or "".join(rebasing)).removeprefix("refs/heads/")))
        return found

    def _paths(self, commit: str | None) -> list[str]:
        listed = commit and self.repo.ask("ls-tree", "-r", "-z", "--name-only", f"{commit}:{self._prefix}")
        return (listed or "").split("\0")[:-1]

    def _lost_since(self, commit: str | None) -> Loss:
        paths = [] if self._store.is_file else list(filter(is_memory_name, self._paths(commit)))
        gone = [path for path in paths if not os.path.lexists(self._store.root / path)]
        return Loss(gone, len(paths), f"{(commit or '')[:12]}:{self._prefix}")


class RepositoryHome(Home):
    to_accept_a_loss = "commit the deletion"

    def base(self) -> str:
        return self._default().commit

    def obstacle(self, paths: Iterable[str]) -> str:
        default = self._default()
        if not default.local:
            return f"there is no local {default.name} branch to merge into"
        if default.behind:
            return f"{default.name} is behind its upstream, or has diverged from it; pull first"
        if not (worktree := self._checkout_of(default.name)):
            return ""
        if unfinished := next((what for name, what in _UNFINISHED.items() if (worktree.git_dir / name).exists()), ""):
            return f"{unfinished} is in progress in {worktree.root}"
        specs = [f":(literal){self._prefix}{path}" for path in paths]
        dirty = worktree.run("status", "--porcelain", "-z", "--no-renames", "--", *specs)
        return f"{dirty[3:].partition(chr(0))[0]} has uncommitted edits; commit them first" if dirty else ""

    def land(self, base: str, commit: str, edits: list[FileEdit]) -> None:
        branch = self._default().name
        if worktree := self._checkout_of(branch):
            writer.fast_forward(worktree, commit)
        else:
            writer.move_branch(self.repo, branch, base, commit)

    def take_stock(self) -> Loss:
        return self._lost_since(self.repo.commit("HEAD"))

    def _default(self) -> DefaultBranch:
        if not (default := default_branch(self.repo)):
            raise StilltrueError(f"{self.repo.root} has no commit to draft repairs from; commit the memories first")
        return default

    def _checkout_of(self, branch: str) -> Repo | None:
        return next((worktree for worktree, name in self.checkouts() if name == branch), None)


class PrivateHome(Home):
    """For a store that git does not track. Its `main` is a series of snapshots; no file of ours enters the store."""

    to_accept_a_loss = "run the night again"

    def __init__(self, store: Store, folder: Path) -> None:
        make_private_folder(folder)
        super().__init__(store, writer.create_bare(folder), "")

    def base(self) -> str:
        memories, skipped = self._store.load()
        last = self.tip("main")
        then = self.read(last, set(self._paths(last)) - {file.path for file in skipped}) if last else {}
        now = {memory.path: memory.file.raw for memory in memories}
        edits = [
            FileEdit(path, then.get(path), now.get(path)) for path in then | now if then.get(path) != now.get(path)
        ]
        if last and not edits:
            return last
        snapshot = self.commit(last, edits, "Record the store as it was found\n")
        writer.move_branch(self.repo, "main", last, snapshot)
        return snapshot

    def obstacle(self, paths: Iterable[str]) -> str:
        return ""

    def land(self, base: str, commit: str, edits: list[FileEdit]) -> None:
        for edit in edits:
            self._expect(edit)
        for edit in edits:
            self._expect(edit)  # again, as late as can be: the agent takes no lock before it writes
            if edit.after is None:
                (self._store.root / edit.path).unlink()
            else:
                write_atomically(self._store.root / edit.path, edit.after)
        writer.move_branch(self.repo, "main", base, commit)

    def take_stock(self) -> Loss:
        loss = self._lost_since(self.tip("main"))
        self.base()  # so that each loss is told once, and tonight's text can be had back tomorrow
        return loss

    def _expect(self, edit: FileEdit) -> None:
        file = self._store.root / edit.path
        if (file.read_bytes() if file.exists() else None) != edit.before:
            raise StilltrueError(f"{file} was edited just now, and was left as it is")
