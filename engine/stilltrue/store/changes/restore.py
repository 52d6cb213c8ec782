"""Comparing a memory with its earlier texts, and bringing them back.

A restore is a write that the user asked for: it changes the working file, and commits only to the private history.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from stilltrue.base.errors import FileError, StilltrueError, UsageError
from stilltrue.base.files import on_disk
from stilltrue.store.changes.edits import FileEdit
from stilltrue.store.changes.history_repo import HistoryRepo, PrivateRepo, is_gone_or_empty
from stilltrue.store.changes.lock import locked
from stilltrue.store.changes.proposals import diff
from stilltrue.store.changes.versions import Version, Versions
from stilltrue.store.secrets import redact


@dataclass(frozen=True)
class Difference:
    store: str
    path: str
    old: str
    new: str | None
    """None for the file as it is now."""
    diff: str


@dataclass(frozen=True)
class Restored:
    store: str
    path: str
    replaced: str | None
    """The version that keeps the text which was there, if there was any."""


def locate(stores: list[Versions], path: str | os.PathLike[str]) -> tuple[Versions, str]:
    """The memory at a path from the working folder, or from the root of just one store. It may be deleted."""
    file = Path(path).expanduser().resolve()
    holding = [one for one in stores if file.is_relative_to(one.store.location)]
    from_here = [(one, file.relative_to(one.store.root).as_posix()) for one in holding]
    from_root = [(one, Path(path).as_posix()) for one in stores if _is_within(one, Path(path))]
    for candidates in (from_here, from_root):
        reached = [(one, name) for one, name in candidates if one.reaches(name)]
        found = [(one, name) for one, name in reached if (one.store.root / name).is_file() or one.of(name)]
        if len(found) > 1:
            raise UsageError(f"{path} could be {' or '.join(str(one.store.root / name) for one, name in found)}")
        if found and not (found[0][0].store.root / found[0][1]).is_dir():
            return found[0]
    raise StilltrueError(f"no store has or had a memory {path}; `stilltrue history` lists what they had")


def compare(versions: Versions, path: str, old: str | None, new: str | None) -> Difference:
    old = old or _previous(versions, path).id
    after = versions.text(path, new) if new else on_disk(versions.store.root / path)
    edit = FileEdit(path, versions.text(path, old), after)
    return Difference(versions.store.name, path, old, new, redact(diff([edit]), "\n\n".join(edit.texts())))


def restore(versions: Versions, path: str, version: str | None) -> list[Restored]:
    before = on_disk(versions.store.root / path)
    if not version:
        if versions.may_be_anothers(previous := _previous(versions, path)):
            raise _may_be_anothers(previous)
        version = previous.id
    return _write(versions, [FileEdit(path, before, versions.text(path, version))])


def restore_deleted(stores: list[Versions], version: str | None) -> list[Restored]:
    """Restore the files that `version` has and the folder lacks, or those that went last. It overwrites no text."""
    if version and not (stores := [versions for versions in stores if versions.has(version)]):
        raise StilltrueError(f"there is no version {version}; `stilltrue history` lists them")
    chosen = [(one, one.at(version)) for one in stores] if version else _last_to_go(stores)
    restored = []
    for versions, texts in chosen:
        gone = {path: file for path in texts if is_gone_or_empty(file := versions.store.root / path)}
        restored += _write(versions, [FileEdit(path, on_disk(file), texts[path]) for path, file in gone.items()])
    return restored


def _is_within(versions: Versions, name: Path) -> bool:
    store = versions.store
    return not name.is_absolute() and ".." not in name.parts and (store.root / name).is_relative_to(store.location)


def _previous(versions: Versions, path: str) -> Version:
    now = on_disk(versions.store.root / path)
    for version in versions.of(path):
        if FileEdit(path, raw := version.read(), raw).as_checked_out(now) is None:
            return version
    raise StilltrueError(f"{versions.store.root / path} has no other text on record; each night records one")


def _may_be_anothers(version: Version) -> StilltrueError:
    return StilltrueError(
        f"version {version.id} of {version.path} may be another worktree's; "
        f"look at it with `stilltrue diff`, and choose it or another from `stilltrue history` with --version"
    )


def _last_to_go(stores: list[Versions]) -> list[tuple[Versions, dict[str, bytes | None]]]:
    """Choose the memories whose deletion is not recorded yet, or else those of the latest deletion."""
    missing = [(versions, version) for versions in stores for version in versions.missing()]
    gone = [version for versions, version in missing if not versions.may_be_anothers(version)]
    if missing and not gone:
        raise _may_be_anothers(missing[0][1])
    newest = max(gone, key=lambda version: version.time, default=None)
    chosen = [one for one in gone if one.change != "deleted"] or [one for one in gone if newest and one.id == newest.id]
    return [(each, {one.path: one.read() for one in chosen if one.store == each.store.name}) for each in stores]


def _write(versions: Versions, edits: list[FileEdit]) -> list[Restored]:
    store, edits = versions.store, [edit for edit in edits if edit.before != edit.after]
    if not edits:
        return []
    with locked(versions.state, store.name):
        history = PrivateRepo(store, versions.state)
        base = history.base()
        kept = history.read(base, [edit.path for edit in edits])
        for edit in edits:
            file = store.root / edit.path
            if file.resolve() != file:
                raise FileError(file, "is, or lies behind, a link; remove the link first")
            if edit.before not in (None, kept[edit.path]):
                raise FileError(file, "holds something that history cannot keep; move it out of the way first")
        what = edits[0].path if len(edits) == 1 else f"{len(edits)} memories"
        history.land(base, history.commit(base, edits, f"Restore {what}\n"), edits)
        HistoryRepo.of(store, versions.state).snapshot()  # so that losing them again is noticed
    return [Restored(store.name, edit.path, None if edit.before is None else base[:10]) for edit in edits]
