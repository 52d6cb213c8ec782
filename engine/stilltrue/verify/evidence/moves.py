"""What became of a file or folder that is gone."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from stilltrue.verify.evidence.history import FileChange

if TYPE_CHECKING:
    from stilltrue.verify.evidence.snapshot import Snapshot

_ALIKE = 0.5
"""The share of their text that two files must have in common, as in git."""
_ALIKE_IF_SAME_NAME, _NEARLY_ALL = 0.25, 0.9
_CANDIDATE_LIMIT = 40
_SAMPLE = 12
_BOILERPLATE = r"(?:#|//|/?\*|--|<[!?]|import\b|from\b|use\b|using\b|package\b|require\b|\W*$)"
_SET_ASIDE = frozenset(
    "archive archived archives attic backup backups bak bk bkp bkup deprecated obsolete legacy old orig trash "
    "graveyard unused retired outdated disabled superseded".split()
)
_NOT_THE_PROGRAM = frozenset("fixture fixtures testdata mocks example examples samples templates vendor".split())
"""A file that went into such a folder may no longer do what a memory says of it."""
_COPY = re.compile(
    r"(?i)~$|\.(?:save|sav|rej|swp|tmp|prev)$|[ _.-](?:copy|original)(?:[ _-]?\d+)?(?:[./]|$)|copy of |\(\d\)"
)


def is_set_aside(old: str, new: str) -> bool:
    """Whether `new` is named as a backup, an old copy or an archive of `old`. Such a place is never a new home."""
    (old_folder, old_name), (new_folder, new_name) = posixpath.split(old), posixpath.split(new)
    added = _words(new_folder) - _words(old_folder)
    if _words(posixpath.splitext(old_name)[0]) <= _words(new_name):  # else it has a new name, such as `backup.sh`
        added |= _words(new_name) - _words(old_name)
    return bool(added & _SET_ASIDE) or bool(_COPY.search(new) and not _COPY.search(old))


def _is_out_of_use(old: str, new_folder: str) -> bool:
    return not _NOT_THE_PROGRAM.isdisjoint(_words(new_folder) - _words(old))


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


class Fate(NamedTuple):
    removal: FileChange
    """The change that emptied the old path."""
    now: str | None
    doubtful: bool = False
    """The two are alike only in boilerplate or by name more than by text, or a neighbour has the old name."""


class _Version(NamedTuple):
    path: str
    blob: str


class _Candidates:
    """The files that one commit added, or those that it removed."""

    def __init__(self, versions: Iterable[_Version]) -> None:
        self._by: dict[str, list[_Version]] = defaultdict(list)
        for version in versions:
            for key in _keys(version):
                self._by[key].append(version)

    def like(self, version: _Version) -> tuple[list[_Version], list[_Version]]:
        """Those of the same name, and then the others that might be the same file. Backups of it are left out."""
        identical, namesakes, same_stem, same_extension = (self._by.get(key, []) for key in _keys(version))
        identical, namesakes = (_in_use(version, some) for some in (identical, namesakes))
        twins = [other for other in namesakes if other.blob == version.blob]
        return twins if identical else namesakes, identical or [*same_stem, *same_extension]


class Moves:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.fate = cache(self._fate)
        self._changed = cache(self._changed_at)
        self._lines = lru_cache(maxsize=256)(self._count_lines)

    def predecessor(self, creation: FileChange) -> str | None:
        """The path that a new file had before the commit that created it."""
        found = self._most_alike(_Version(creation.path, creation.new), self._changed(creation.age, added=False))
        return found[0] if found else None

    def _fate(self, path: str) -> Fate | None:
        """None if history shows no removal: the path never existed, or vanished inside a merge."""
        return self._of_file(path) if self._snapshot.history.of(path) else self._of_folder(path)

    def _of_file(self, path: str) -> Fate | None:
        first = self._removal(path)
        if not first:
            return None
        followed, package = self._follow(first), posixpath.splitext(path)[0]
        was_split = (  # `tour.py` into `tour/`
            package in self._snapshot.tree.folders
            and self._had_files(package, first.age)
            and not self._had_files(package, first.age + 1)
        )
        inside = (followed.now or "").removeprefix(f"{package}/")
        is_inside = inside != (followed.now or "")
        is_its_head = re.match(rf"(?:index|mod|{re.escape(posixpath.basename(package))})\.", inside)
        if is_inside and not (is_its_head or self._went_whole(first, f"{package}/{inside}")):
            return Fate(first, package, True)
        is_beside = posixpath.dirname(followed.now or "/") == posixpath.dirname(path) and not followed.doubtful
        return Fate(first, package, True) if was_split and not (is_inside or is_beside) else followed

    def _went_whole(self, removal: FileChange, new: str) -> bool:
        arrived = _Version(new, self._snapshot.history.blob_at(new, removal.age))
        return self._likeness(_Version(removal.path, removal.old), arrived) >= _NEARLY_ALL

    def _follow(self, first: FileChange) -> Fate:
        removal: FileChange | None = first
        doubtful, seen = False, {first.path}
        while removal and (step := self._successor(removal)):
            path, doubtful = step[0], doubtful or step[1]
            if path in self._snapshot.tree.files:
                beside = posixpath.join(posixpath.dirname(path), posixpath.basename(first.path))
                has_a_rival = beside != path and beside in self._snapshot.tree.files
                has_a_suffix = posixpath.basename(path).startswith(f"{posixpath.basename(first.path)}.")
                is_out_of_use = _is_out_of_use(first.path, posixpath.dirname(path))
                return Fate(first, path, doubtful or has_a_rival or has_a_suffix or is_out_of_use)
            removal = None if path in seen else self._removal(path)
            seen.add(path)
        return Fate(first, None)

    def _of_folder(self, folder: str) -> Fate | None:
        """A folder has moved if most of its last files are now in one other folder, as deep inside it as they were."""
        history = self._snapshot.history
        removals = sorted(filter(None, map(self._removal, history.paths.below(folder))))
        if not removals:
            return None
        last = [removal for removal in removals if removal.age == removals[0].age]
        sample = last[:: max(1, len(last) // _SAMPLE)]
        votes: Counter[str] = Counter()
        for removal in sample:
            if (followed := self.fate(removal.path)) and followed.now:
                depth = removal.path.count("/") - folder.count("/")
                votes[followed.now.rsplit("/", depth)[0] if followed.now.count("/") >= depth else ""] += 1
        now, agreeing = votes.most_common(1)[0] if votes else ("", 0)
        if not now or agreeing * 2 <= len(sample) or folder.startswith(f"{now}/"):
            return Fate(removals[0], None)
        # Files that were dropped into a folder with a life of its own do not make it the same folder.
        is_namesake = posixpath.basename(now) == posixpath.basename(folder)
        is_older = any(history.of(path)[-1].age > removals[0].age for path in history.paths.below(now))
        is_doubtful = agreeing < len(sample) * 0.75 or _is_out_of_use(folder, now)
        return Fate(removals[0], None if is_older and not is_namesake else now, is_doubtful)

    def _had_files(self, folder: str, age: int) -> bool:
        history = self._snapshot.history
        return any(history.blob_at(path, age) for path in history.paths.below(folder))

    def _removal(self, path: str) -> FileChange | None:
        return next((change for change in self._snapshot.history.of(path) if not change.new), None)

    def _successor(self, removal: FileChange) -> tuple[str, bool] | None:
        old, tree = _Version(removal.path, removal.old), self._snapshot.tree
        added = self._changed(removal.age, added=True)
        if found := self._most_alike(old, added):
            namesakes = [version.path for version in added.like(old)[0]]
            # One new file took its text and another its name. A memory most likely means the name.
            return (namesakes[0], True) if len(namesakes) == 1 and namesakes != [found[0]] else found
        namesake = tree.namesake(old.path)  # copied in one commit, deleted in another
        if namesake and not is_set_aside(old.path, namesake):
            new = _Version(namesake, tree.blobs[namesake])
            if self._likeness(old, new) >= _ALIKE and not self._share_only_boilerplate(old, new):
                return new.path, True
        return None

    def _changed_at(self, age: int, *, added: bool) -> _Candidates:
        changes = (
            change for change in self._snapshot.history.made_at(age) if not (change.old if added else change.new)
        )
        return _Candidates(_Version(change.path, change.new or change.old) for change in changes)

    def _most_alike(self, one: _Version, candidates: _Candidates) -> tuple[str, bool] | None:
        """The path of the candidate that is the same file, and whether that is doubtful."""
        words = set(re.split(r"[/._-]", one.path))
        for others, needed in zip(candidates.like(one), (_ALIKE_IF_SAME_NAME, _ALIKE), strict=True):
            nearest = sorted(
                others, key=lambda other: (-len(words.intersection(re.split(r"[/._-]", other.path))), other)
            )
            scores = {other: self._likeness(one, other) for other in _in_use(one, nearest[:_CANDIDATE_LIMIT])}
            if scores and scores[best := max(scores, key=scores.__getitem__)] >= needed:
                return best.path, scores[best] < _ALIKE or self._share_only_boilerplate(one, best)
        return None

    def _likeness(self, one: _Version, other: _Version) -> float:
        if one.blob == other.blob:
            return 1
        ours, theirs = self._lines(one), self._lines(other)
        shared = sum(min(ours[line], theirs[line]) for line in ours.keys() & theirs.keys())
        return shared / max(ours.total(), theirs.total(), 1)

    def _share_only_boilerplate(self, one: _Version, other: _Version) -> bool:
        theirs = self._lines(other)
        if not theirs or other.path.lower().endswith((".md", ".mdc", ".txt", ".rst")):  # binary, empty or prose
            return not (self._snapshot.read(*other) or b"").strip()
        ours = theirs if one.blob == other.blob else self._lines(one)
        return all(re.match(_BOILERPLATE, line) for line in ours if line in theirs)

    def _count_lines(self, version: _Version) -> Counter[str]:
        """How many characters each distinct line accounts for."""
        times = Counter(map(str.strip, self._snapshot.text(*version).splitlines()))
        return Counter({line: count * len(line) for line, count in times.items() if line})


def _in_use(version: _Version, others: list[_Version]) -> list[_Version]:
    return [other for other in others if not is_set_aside(version.path, other.path)]


def _keys(version: _Version) -> tuple[str, str, str, str]:
    name = posixpath.basename(version.path)
    stem, extension = posixpath.splitext(name)
    return version.blob, f"name {name}", f"stem {stem}", f"extension {extension}"
