"""The lines that the newest commits took out, and the words that went with them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from stilltrue.store.discover import PLACE
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.snapshot import Snapshot
from stilltrue.verify.evidence.syntax import Occurrence, holds_secrets, is_code, is_test, occurrences
from stilltrue.verify.reads import ATOM

FRESH = 5
"""In commits: how long slight evidence counts."""
_DOCS = re.compile(r"(?:^|/)(?:docs?|bench\w*)/")
_PAGE = re.compile(r"\.(?:mdx?|mdc|rst|adoc)$")
_RECORD = re.compile(r"(?i)change|release|news|history|todo|plans?\b|archive")
"""Pages that tell of other times."""
_MOST_FILES, _LARGEST_FILE, _LONGEST_LINE = 300, 300_000, 300


class Loss:
    """The lines with some word that one commit took out."""

    def __init__(self, word: str, lines: list[tuple[FileChange, str]], snapshot: Snapshot) -> None:
        self._word, self._lines, self._snapshot = word, lines, snapshot
        self.size = len(lines)
        self.change = Counter(change for change, _ in lines).most_common(1)[0][0]
        """To the file that lost most."""

    @cached_property
    def places(self) -> tuple[Occurrence, ...]:
        """Where the word stood in them, outside comments."""
        lines, files = set(self._lines), dict.fromkeys(change for change, _ in self._lines)
        return tuple(
            place
            for change in files
            for place in occurrences(self._snapshot.text(change.path, change.old), self._word, change.path)
            if (change, place.line) in lines
        )


class Lines(NamedTuple):
    """What one commit did to some of its files."""

    removed: dict[str, list[tuple[FileChange, str]]]
    """The lines that it left in no file, by each of their atoms."""
    added: dict[str, list[tuple[FileChange, str]]]

    def lost(self, word: str) -> list[tuple[FileChange, str]]:
        return _with(word, self.removed)

    def gained(self, word: str) -> list[tuple[FileChange, str]]:
        return _with(word, self.added)

    def growth(self, word: str) -> int:
        """How many more lines have a word than before."""
        return len(self.gained(word)) - len(self.lost(word))


class RecentEdits:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.loss = cache(self._loss)

    @cached_property
    def fewer(self) -> set[str]:
        """The atoms that some commit took out of more lines than it put them in."""
        return {
            atom
            for commit in self.code
            for atom, lines in commit.removed.items()
            if len(lines) > len(commit.added.get(atom, ()))
        }

    def _loss(self, word: str) -> Loss | None:
        """The greatest of the word's losses. It is none if the same commit wrote the word half as often again."""
        losses = [lost for commit in self.code if len(lost := commit.lost(word)) > 2 * len(commit.gained(word))]
        return Loss(word, max(losses, key=len), self._snapshot) if losses else None

    @cached_property
    def deleted(self) -> dict[str, dict[str, FileChange]]:
        """The files and folders that went, by `bare_name`, unless the same commit made one of that name."""
        found: dict[str, dict[str, FileChange]] = defaultdict(dict)
        for changes in map(self._snapshot.history.made_at, self._ages):
            added = {bare_name(path) for change in changes if not change.old for path in _and_above(change.path)}
            for change in (change for change in changes if not change.new and not is_test(change.path)):
                for path in _and_above(change.path):
                    if path not in self._snapshot.tree and bare_name(path) not in added:
                        found[bare_name(path)].setdefault(path, change)
        return found

    @cached_property
    def code(self) -> list[Lines]:
        """For each commit, the newest first."""
        return [self._read(age, _is_the_program) for age in self._ages]

    @cached_property
    def docs(self) -> list[Lines]:
        return [self._read(age, _is_a_manual) for age in self._ages]

    @property
    def _ages(self) -> range:
        return range(min(FRESH + 1, len(self._snapshot.history.commits)))

    def _read(self, age: int, is_wanted: Callable[[str], bool]) -> Lines:
        changes = [change for change in self._snapshot.history.made_at(age) if is_wanted(change.path)]
        moved = {change.old for change in changes} & {change.new for change in changes} - {""}
        changes = [change for change in changes if (change.old or change.new) not in moved][:_MOST_FILES]
        commit = Lines(defaultdict(list), defaultdict(list))
        if not any(change.old for change in changes):
            return commit
        self._snapshot.fetch((change.path, blob) for change in changes for blob in (change.old, change.new))
        removed: dict[FileChange, set[str]] = {}
        added: dict[FileChange, set[str]] = {}
        for change in changes:
            before, after = (self._snapshot.text(change.path, blob) for blob in (change.old, change.new))
            if (after or not change.new) and max(len(before), len(after)) <= _LARGEST_FILE:
                ours, theirs = (set(map(str.strip, text.split("\n"))) for text in (before, after))
                removed[change], added[change] = ours - theirs, theirs - ours
        only_moved = set().union(*removed.values()) & set().union(*added.values())
        for index, side in zip(commit, (removed, added), strict=True):
            for change, lines in side.items():
                for atom, line in _by_atom(lines - only_moved):
                    index[atom].append((change, line))
        return commit


def bare_name(path: str) -> str:
    """What prose calls a file or a folder: its name in lower case, without extensions."""
    return path.rstrip("/").rpartition("/")[2].partition(".")[0].lower()


def _and_above(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _is_the_program(path: str) -> bool:
    return is_code(path) and not (is_test(path) or holds_secrets(path) or _DOCS.search(path))


def _is_a_manual(path: str) -> bool:
    """No note proves another."""
    if not _PAGE.search(path) or re.search(PLACE, path):
        return False
    return not (_RECORD.search(path) or is_test(path) or holds_secrets(path))


def _with(word: str, lines: dict[str, list[tuple[FileChange, str]]]) -> list[tuple[FileChange, str]]:
    return [one for one in lines.get(max(ATOM.findall(word), key=len, default=""), ()) if word in one[1]]


def _by_atom(lines: set[str]) -> Iterator[tuple[str, str]]:
    return ((atom, line) for line in lines if len(line) <= _LONGEST_LINE for atom in set(ATOM.findall(line)))
