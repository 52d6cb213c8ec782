"""What became of a file or folder that is gone."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass

from stilltrue.evidence.history import Change
from stilltrue.evidence.snapshot import Snapshot

_ALIKE = 0.5
"""The share of their text that two files must have in common, as in git."""
_ALIKE_IF_SAME_NAME = 0.25
_CANDIDATE_LIMIT = 60
_SAMPLE = 24
_BOILERPLATE = re.compile(r"(?:#|//|/?\*|--|<[!?]|import\b|from\b|use\b|using\b|package\b|require\b|\W*$)")


@dataclass(frozen=True)
class Fate:
    removal: Change
    """The change that emptied the old path."""
    now: str | None
    doubtful: bool = False
    """The two files are alike only in boilerplate, or by name more than by text."""


def fate(snapshot: Snapshot, path: str) -> Fate | None:
    """None if history shows no removal: the path never existed, or vanished inside a merge."""
    return _of_file(snapshot, path) if snapshot.history.of(path) else _of_folder(snapshot, path)


def successor(snapshot: Snapshot, removal: Change) -> tuple[str, bool] | None:
    """The file that a removed one became in the same commit, and whether that is doubtful."""
    added = [change for change in snapshot.history.by_age[removal.age] if not change.old]
    return _most_alike(snapshot, removal, {change.path: change.new for change in added})


def predecessor(snapshot: Snapshot, creation: Change) -> Change | None:
    """The removal, in the same commit, of the file that a new one was before."""
    removed = {change.path: change for change in snapshot.history.by_age[creation.age] if not change.new}
    backwards = creation._replace(old=creation.new)
    found = _most_alike(snapshot, backwards, {path: change.old for path, change in removed.items()})
    return removed[found[0]] if found else None


def _of_file(snapshot: Snapshot, path: str) -> Fate | None:
    first = removal = _removal(snapshot, path)
    if not first:
        return None
    doubtful, seen = False, {path}
    while removal and (step := successor(snapshot, removal) or _copied_earlier(snapshot, removal)):
        path, doubtful = step[0], doubtful or step[1]
        if path in snapshot.tree.files:
            return Fate(first, path, doubtful)
        removal = None if path in seen else _removal(snapshot, path)
        seen.add(path)
    return Fate(first, None)


def _removal(snapshot: Snapshot, path: str) -> Change | None:
    return next((change for change in snapshot.history.of(path) if not change.new), None)


def _copied_earlier(snapshot: Snapshot, removal: Change) -> tuple[str, bool] | None:
    """A move made in two commits: one file of the same name, with much the same text."""
    namesakes = snapshot.tree.named(posixpath.basename(removal.path))
    if len(namesakes) != 1:
        return None
    shared, boilerplate = _likeness(snapshot, removal, namesakes[0], snapshot.tree.blobs[namesakes[0]])
    return (namesakes[0], True) if shared >= _ALIKE and not boilerplate else None


def _most_alike(snapshot: Snapshot, removal: Change, candidates: dict[str, str]) -> tuple[str, bool] | None:
    name, extension = posixpath.basename(removal.path), posixpath.splitext(removal.path)[1]
    identical = [path for path, blob in candidates.items() if blob == removal.old]
    namesakes = [path for path in identical or candidates if posixpath.basename(path) == name]
    stem = name.removesuffix(extension)
    kin = [path for path in candidates if path.endswith(extension) or posixpath.basename(path).startswith(f"{stem}.")]
    for paths in (namesakes, identical or kin):
        nearest = sorted(paths, key=lambda path: (-_shared_segments(path, removal.path), path))[:_CANDIDATE_LIMIT]
        scored = {path: _likeness(snapshot, removal, path, candidates[path]) for path in nearest}
        best = max(nearest, key=lambda path: scored[path][0], default=None)
        if best and scored[best][0] >= (_ALIKE_IF_SAME_NAME if paths is namesakes else _ALIKE):
            shared, boilerplate = scored[best]
            return best, boilerplate or shared < _ALIKE
    return None


def _shared_segments(one: str, other: str) -> int:
    return len(set(re.split(r"[/._-]", one)) & set(re.split(r"[/._-]", other)))


def _likeness(snapshot: Snapshot, removal: Change, path: str, blob: str) -> tuple[float, bool]:
    """The share of text that two files have in common, and whether all of that is boilerplate."""
    old, new = (
        Counter(map(str.strip, snapshot.text(*version).splitlines()))
        for version in ((removal.path, removal.old), (path, blob))
    )
    common = old & new
    if blob == removal.old and not old:  # binary, or empty
        return 1.0, not snapshot.read(path, blob)
    sizes = [sum(len(line) * times for line, times in lines.items()) for lines in (old, new, common)]
    is_prose = path.lower().endswith((".md", ".mdc", ".txt", ".rst"))
    boilerplate = not is_prose and all(_BOILERPLATE.match(line) for line in common)
    return 1.0 if blob == removal.old else sizes[2] / max(*sizes, 1), boilerplate


def _of_folder(snapshot: Snapshot, folder: str) -> Fate | None:
    """A folder has moved if most of its last files are now in one other folder, under the same names."""
    removals = sorted(filter(None, (_removal(snapshot, path) for path in snapshot.history.paths.below(folder))))
    if not removals:
        return None
    last = [removal for removal in removals if removal.age == removals[0].age]
    sample = last[:: max(1, len(last) // _SAMPLE)]
    votes: Counter[str] = Counter()
    for removal in sample:
        followed = _of_file(snapshot, removal.path)
        if followed and followed.now:
            depth = removal.path.count("/") - folder.count("/")
            votes[followed.now.rsplit("/", depth)[0] if followed.now.count("/") >= depth else ""] += 1
    now, agreeing = votes.most_common(1)[0] if votes else ("", 0)
    if not now or agreeing * 2 <= len(sample) or folder.startswith(f"{now}/"):
        return Fate(removals[0], None)
    # Files that were dropped into a folder with a life of its own do not make it the same folder.
    same_name = posixpath.basename(now) == posixpath.basename(folder)
    older = any(snapshot.history.blob_at(path, removals[0].age + 1) for path in snapshot.history.paths.below(now))
    return Fate(removals[0], None if older and not same_name else now, doubtful=agreeing < len(sample) * 0.75)
