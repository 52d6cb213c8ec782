"""Finding many names in a scope's code at once, now and in the past."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import chain, groupby, islice
from operator import itemgetter
from os.path import splitext
from typing import NamedTuple

from stilltrue.base.progress import counted
from stilltrue.verify.evidence.history import ON_DISK, FileChange
from stilltrue.verify.evidence.recent import RecentEdits
from stilltrue.verify.evidence.snapshot import FILE_LIMIT, REWIND_LIMIT, Snapshot
from stilltrue.verify.evidence.syntax import Occurrence, Role, is_code, is_test, occurrences, strongest

PAST_LIMIT = 2 * 1024**3
"""How many bytes of earlier versions one run reads."""
_FILE_SHARE = 1024 * 1024
"""How many of those one file may take, so that generated files and data do not crowd out the code."""
_LARGEST_FILE = 128 * 1024 * 1024
_MOST_LONG_GONE = 300
"""How many files are read that were deleted before any of the names was written down."""
_FILES_READ, _FILES_TRACED, _MOST_CHANGES = 25, 12, 200
_MOST_FOR_A_TABLE = 5000
"""Up to so many names, the matcher that is twice as quick takes little memory."""
_ONLY_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))
"""Turns all else into spaces. A name between two is whole, so the matcher reports no part of a longer word."""


class Sighting(NamedTuple):
    path: str
    role: Role


class Removal(NamedTuple):
    change: FileChange
    role: Role
    """The strongest that it had."""
    places: tuple[Occurrence, ...]
    """Where it last stood in each file."""


class _Scanned(NamedTuple):
    path: str
    blob: str
    size: int | None
    """None if it cannot be read."""
    names: Collection[str]


class CodeSearch:
    """One pass over the code finds all the names that are wanted."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.is_in_use = cache(self._is_in_use)
        self.recent = RecentEdits(snapshot)
        self._names: dict[str, list[Iterable[int]]] = defaultdict(list)
        self._homes: dict[str, list[str]] = {}
        self._sightings: dict[str, Sighting | None] = {}
        self._removals: dict[str, Removal | None] = {}
        self._held: set[tuple[str, str]] = set()
        """Each absent name, with each earlier blob in which it was seen."""
        self._sizes: dict[str, int] = {}
        self._large: list[str] = []
        """The files of today that were too large to search."""
        self.unsearched = ""
        """Why some of the past could not be searched. Empty if all was."""

    def want(self, name: str, ages: Iterable[int] | None) -> None:
        """Add a name before the first question, with the ages at which to look for it if it is gone."""
        if name.encode().translate(_ONLY_WORDS).strip():  # a lone `/` would match every indent
            self._names[name] += [] if ages is None else [ages]

    def files_with(self, name: str) -> list[str]:
        """The files that hold `name`, if only in a comment. The likeliest homes of its definition come first."""
        if name not in self._homes:
            self._homes[name] = _likeliest_first(name, sorted(self._present.get(name, ())))
        return self._homes[name]

    def uncommitted_with(self, name: str) -> list[str]:
        """The files that hold `name` and differ from their last commit."""
        return list(self._uncommitted.intersection(self._present.get(name, ())))

    def uses(self, name: str) -> Iterator[Occurrence]:
        """Where `name` stands outside comments."""
        for path in self.files_with(name):
            yield from occurrences(self._snapshot.tree.text(path), name, path)

    def find(self, name: str) -> Sighting | None:
        """Its definition; failing that, a use. None if it is absent or only in comments."""
        if name not in self._sightings:
            by_file = (places for _, places in groupby(self.uses(name), key=lambda place: place.path))
            found = strongest(chain.from_iterable(islice(by_file, _FILES_READ)))
            self._sightings[name] = Sighting(found[0].path, found[1]) if found else None
        return self._sightings[name]

    def removal(self, name: str) -> Removal | None:
        """The change that took the last use of a name that is now absent, or of which only traces are left."""
        if name not in self._removals:
            self._removals[name] = self._trace(name)
        return self._removals[name]

    def _is_in_use(self, name: str) -> bool:
        """Whether more than traces of it are in the code."""
        is_all_over = len(self.files_with(name)) > _FILES_TRACED and any(self.uses(name))
        return is_all_over or not all(place.is_a_trace for place in self.uses(name))

    def large_file_with(self, name: str, like: str) -> str | None:
        """A file that is too large to read as code, has the extension of the file `like`, and holds `name`."""
        for path in (path for path in self._large if splitext(path)[1] == splitext(like)[1]):
            if name.encode() in (self._snapshot.read(path, self._snapshot.tree.blobs[path], _LARGEST_FILE) or b""):
                return path
        return None

    def _trace(self, name: str) -> Removal | None:
        last = None
        places: list[Occurrence] = []
        todo = _likeliest_first(name, dict.fromkeys(self._past.get(name, ())))[:_FILES_TRACED]
        for path in todo:  # grows while we go, as the name is followed into the files that it moved to
            if change := self._last_holding(name, path):
                places += self._before(change, name)
                if not last or change.age < last.age:
                    last = change
                    todo += [path for path in self._gained(change.age, name) if path not in todo]
        if not (last and (best := strongest(places))):
            return None
        if best[1] < Role.DEFINITION and len(todo) >= _FILES_TRACED:  # a name that was used all over
            best = strongest(chain(places, self._lost_at(last.age, name))) or best
            places.append(best[0])
        is_read = any(place.before.endswith(".") for place in places)
        return Removal(last, Role.KEY if best[1] == Role.ARGUMENT and is_read else best[1], tuple(places))

    def _last_holding(self, name: str, path: str) -> FileChange | None:
        """The newest change to a file that found `name` in it, bisected from a version that is known to have had it."""

        def had_it(change: FileChange) -> bool:
            return any(self._before(change, name))

        changes = self._snapshot.history.of(path)
        known = next((at for at, change in enumerate(changes) if (name, change.old) in self._held), None)
        if known is not None and had_it(changes[known]):
            return changes[bisect_left(changes, True, hi=known, key=had_it)]
        return next(filter(had_it, changes[:REWIND_LIMIT]), None) if known is None else None

    def _lost_at(self, age: int, name: str) -> Iterator[Occurrence]:
        for change in self._snapshot.history.made_at(age)[:_MOST_CHANGES]:
            if change.path in self._past.get(name, ()):
                yield from self._before(change, name)

    def _before(self, change: FileChange, name: str) -> Iterator[Occurrence]:
        """Where a name stood before a change. Traces count only for a name that has left none."""
        places = occurrences(self._snapshot.text(change.path, change.old), name, change.path)
        return (place for place in places if not (self.find(name) and place.is_a_trace))

    def _gained(self, age: int, name: str) -> Iterator[str]:
        for change in self._snapshot.history.made_at(age)[:_MOST_CHANGES]:
            if is_code(change.path) and name in self._snapshot.text(change.path, change.new):
                yield change.path

    @cached_property
    def _uncommitted(self) -> set[str]:
        return {path for path, blob in self._snapshot.tree.blobs.items() if blob.startswith(ON_DISK)}

    @cached_property
    def _present(self) -> Mapping[str, list[str]]:
        files = [(path, blob) for path, blob in self._snapshot.tree.blobs.items() if is_code(path)]
        holders = defaultdict(list)
        for path, _, size, names in self._scan("searching the code", list(self._names), files):
            if size is None:
                self._large.append(path)
            self._sizes[path] = FILE_LIMIT if size is None else size
            for name in names:
                holders[name].append(path)
        return holders

    @cached_property
    def _past(self) -> Mapping[str, list[str]]:
        absent = [name for name, ages in self._names.items() if ages and not self.is_in_use(name)]
        ages = sorted({age for name in absent for age in chain(*self._names[name])})
        holders, left = defaultdict(list), PAST_LIMIT
        versions = self._versions_at(ages) if ages else []
        for path, blob, size, names in self._scan("searching earlier versions", absent, versions):
            if size is None and self._snapshot.is_partial_clone:
                self.unsearched = "this clone lacks earlier versions of files"
            if (left := left - (size or 0)) < 0:
                self.unsearched = "the history is too large to search for it"
                break
            for name in names:
                holders[name].append(path)
                self._held.add((name, blob))
        return holders

    def _versions_at(self, ages: list[int]) -> list[tuple[str, str]]:
        """The versions, since replaced, that files had at these ages, and the last of deleted files. Newest first."""
        history, now = self._snapshot.history, self._snapshot.tree.blobs
        paths = sorted(history.paths.files, key=history.last_changed)
        first_idle = bisect_right(paths, ages[-1], key=history.last_changed)
        long_gone = (path for path in paths[first_idle:] if path not in now and is_code(path))
        wanted: list[FileChange] = []
        for path in chain(filter(is_code, paths[:first_idle]), islice(long_gone, _MOST_LONG_GONE)):
            oldest_first = _ending_a_version(history.of(path), ages)[::-1]
            wanted += oldest_first[:: len(oldest_first) * self._sizes.get(path, 0) // _FILE_SHARE + 1]
        current = set(now.values())
        return [(change.path, change.old) for change in sorted(wanted) if change.new or change.old not in current]

    def _scan(self, doing: str, names: list[str], versions: list[tuple[str, str]]) -> Iterator[_Scanned]:
        from ahocorasick_rs import BytesAhoCorasick, Implementation

        if not names:
            return
        implementation = Implementation.DFA if len(names) <= _MOST_FOR_A_TABLE else None
        spelled = [name.encode() for name in names]
        patterns = [b" %b " % name.translate(_ONLY_WORDS) for name in spelled]
        punctuated = {number for number, name in enumerate(spelled) if name != name.translate(_ONLY_WORDS)}
        matcher = BytesAhoCorasick(patterns, implementation=implementation)
        for (path, blob), data in zip(counted(doing, versions), self._snapshot.read_all(versions), strict=True):
            if data is None:
                yield _Scanned(path, blob, None, [])
                continue
            if b"\0" in data[:4096]:  # UTF-16, or binary
                data = self._snapshot.text(path, blob).encode() if data[:2] in (b"\xff\xfe", b"\xfe\xff") else b""
            matches = matcher.find_matches_as_indexes(b" %b " % data.translate(_ONLY_WORDS), overlapping=True)
            found = set(map(itemgetter(0), matches))
            for number in found & punctuated:  # `a-b` has matched `a.b` too
                if spelled[number] not in data:
                    found.remove(number)
            yield _Scanned(path, blob, len(data), [names[number] for number in found])


def _ending_a_version(changes: list[FileChange], ages: list[int]) -> list[FileChange]:
    """Those of a file's changes that deleted it, or replaced what it held at one of these ages."""
    made = [*(older.age for older in changes[1:]), 1 << 62]
    return [
        change
        for change, since in zip(changes, made, strict=True)
        if change.old and (not change.new or bisect_right(ages, since) > bisect_right(ages, change.age))
    ]


def _likeliest_first(name: str, paths: Iterable[str]) -> list[str]:
    """Order the files that hold a name by how likely each is to define it."""
    squashed = name.lower().replace("_", "")
    return sorted(paths, key=lambda path: (is_test(path), squashed not in _squashed(path)))


def _squashed(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
