"""Writing a commit's edits to the files on disk: all of them or none, and never over what someone else has written.

A journal is written first. If the work fails, or a later run finds the journal, the files that were written go back.
"""

import glob
import json
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from stilltrue.changes.edits import FileEdit
from stilltrue.errors import FileError, StilltrueError
from stilltrue.files import write_atomically
from stilltrue.git import writer
from stilltrue.git.repo import Repo

_JOURNAL = "landing.json"


@dataclass(frozen=True)
class Landing:
    repo: Repo
    """Its HEAD is at `base`, and moves to `commit` as the last step."""
    base: str
    commit: str
    folder: Path
    edits: list[FileEdit]
    """With paths as the commit has them, which are also relative to `folder`."""

    @property
    def has_index(self) -> bool:
        return self.repo.root != self.repo.git_dir


def land(landing: Landing, state: Path, conclude: Callable[[], None]) -> None:
    """`conclude` moves the branch."""
    roll_back(state)
    write_atomically(state / _JOURNAL, _encode(landing))
    try:
        if landing.has_index:
            writer.stage(landing.repo, landing.commit, [edit.path for edit in landing.edits])
        for edit in landing.edits:
            swap(landing.folder / edit.path, edit.before, edit.after)
        conclude()
    except (StilltrueError, OSError):
        with suppress(StilltrueError, OSError):  # then the journal stays, for the next run
            roll_back(state)
        raise
    with suppress(OSError):
        (state / _JOURNAL).unlink()


def was_cut_off(state: Path) -> bool:
    return (state / _JOURNAL).exists()


def roll_back(state: Path) -> None:
    """Take back a landing that did not conclude. A file that has been edited or committed since stays as it is."""
    if not (journal := on_disk(state / _JOURNAL)):
        return
    landing = _decode(journal, state / _JOURNAL)
    if landing.repo.git_dir.is_dir():
        committed = _differing(landing.repo, "diff-tree", "-r", landing.base, "HEAD")
        pending = [edit for edit in landing.edits if edit.path not in committed]
        for edit in pending:
            _take_back(landing.folder / edit.path, edit)
        if landing.has_index:
            theirs = _differing(landing.repo, "diff-index", "--cached", landing.commit)
            writer.stage(landing.repo, landing.base, [edit.path for edit in pending if edit.path not in theirs])
    (state / _JOURNAL).unlink()


def on_disk(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise FileError(file, error) from None


def swap(file: Path, before: bytes | None, after: bytes | None) -> None:
    """Replace a file if it still holds `before`. An agent takes no lock, so we look just before, and again after."""
    overtaken = FileError(file, "was edited just now, and was left as it is")

    def expect() -> None:
        if file.is_symlink() or on_disk(file) != before:
            raise overtaken

    expect()
    try:
        with ExitStack() as stack:
            # Whoever has the old file open goes on writing to it after the rename. Windows refuses that rename.
            old = stack.enter_context(file.open("rb")) if before is not None and os.name == "posix" else None
            if after is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(file, after, last_check=expect)
            if old and (theirs := old.read()) != before:
                write_atomically(file, theirs)
                raise overtaken
    except OSError as error:
        raise FileError(file, error) from None


def _take_back(file: Path, edit: FileEdit) -> None:
    for temporary in file.parent.glob(f".{glob.escape(file.name)}.{'[0-9a-f]' * 12}.tmp"):
        temporary.unlink()
    if on_disk(file) == edit.after:
        swap(file, edit.after, edit.before)


def _differing(repo: Repo, command: str, *args: str) -> set[str]:
    return set(repo.run(command, "-z", "--name-only", "--no-renames", *args, "--").split("\0"))


def _encode(landing: Landing) -> bytes:
    edits = [
        [edit.path, *(None if raw is None else raw.decode("latin-1") for raw in (edit.before, edit.after))]
        for edit in landing.edits
    ]
    repo = list(vars(landing.repo).values())
    return json.dumps([repo, landing.base, landing.commit, landing.folder, edits], default=str).encode()


def _decode(data: bytes, file: Path) -> Landing:
    try:
        repo, base, commit, folder, entries = json.loads(data)
        edits = [
            FileEdit(path, *(None if text is None else text.encode("latin-1") for text in texts))
            for path, *texts in entries
        ]
        return Landing(Repo(*map(Path, repo)), base, commit, Path(folder), edits)
    except (ValueError, TypeError, AttributeError):
        raise FileError(file, "is damaged; delete it, and `stilltrue history` shows what was written") from None
