"""When each reference was written.

git knows that for text that is committed: it is the first version of the memory that holds the reference, so a
reformat, a repair of a neighbour or a reset file time cannot advance it, and a squash only finds it again. The ledger
remembers it for all other text, and for what a person has confirmed.
"""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from string import digits
from typing import Literal, NamedTuple

from stilltrue.store.ledger.events import Anchored
from stilltrue.store.memory import Memory
from stilltrue.store.secrets import redact
from stilltrue.store.store import Store
from stilltrue.verify.evidence.history import Commit
from stilltrue.verify.evidence.snapshot import Snapshot
from stilltrue.verify.evidence.syntax import is_whole
from stilltrue.verify.mentions import Mention

_VERSION_LIMIT = 300


class Anchor(NamedTuple):
    age: int
    """Where in the scope's history the text first appeared, or was confirmed."""
    time: float
    source: Literal["git", "first seen", "file time", "confirmed"]

    @property
    def exact(self) -> bool:
        return self.source != "file time"


@dataclass(frozen=True)
class Past:
    """One memory's past."""

    store: Store
    memory: Memory
    home: Snapshot | None
    """The repository that holds the store."""
    recorded: dict[str, Anchored]
    """By the reference's text, in which a stated value may be redacted."""
    watched: bool
    """Whether we have looked at the store before, so that text we have not seen must be new."""

    def folder_in(self, root: Path) -> str | None:
        """The memory's own folder, if that lies below `root`."""
        folder = f"{self.store.root.as_posix()}/{self.memory.path}".rpartition("/")[0] + "/"
        above = root.as_posix().rstrip("/") + "/"
        return folder[len(above) : -1] if folder.startswith(above) else None

    def anchor(self, text: str, scope: Snapshot) -> Anchor:
        event = (self.recorded.get(text) or self.recorded.get(redact(text))) if self.recorded else None
        commit = None if event and event.confirmed else self._first_with(text)
        if commit and not (event and event.written < commit.time and not event.exact):
            return Anchor(scope.history.age_of(commit.id, commit.tree, commit.time), commit.time, "git")
        event = event or self._sighting((text,))
        age = (
            scope.history.age_of(event.commit, event.tree, event.written)
            if event.commit
            else scope.age_at(event.written)
        )
        if event.confirmed:
            return Anchor(age, event.written, "confirmed")
        return Anchor(age, event.written, "first seen" if event.exact else "file time")

    def ages(self, scope: Snapshot) -> set[int]:
        """A few moments in the memory's life: when it was first and last written, and some between."""
        commits = [commit for commit, _ in self._versions]
        if not commits:
            written = [event.written for event in self.recorded.values()] or [self._sighting(()).written]
            return {scope.age_at(min(written)), scope.age_at(max(written))}
        sample = [*commits[:: len(commits) // 3 + 1], commits[-1]]
        return {scope.history.age_of(commit.id, commit.tree, commit.time) for commit in sample}

    def written_at(self, age: int, scope: Snapshot) -> str:
        """The lines that the memory gained in the scope's commit of this age."""
        made = scope.history.commits[age].id
        for (_, before), (commit, after) in pairwise(self._versions):
            if commit.id == made:
                return "\n".join(set(after.splitlines()) - set(before.splitlines()))
        return ""

    def reworded(self, mention: Mention, scope: Snapshot) -> int | None:
        """The age at which the words around a reference became what they are. None if git cannot tell."""
        words, reach = set(mention.sentence.words), len(mention.sentence.text)
        for commit, version in self._versions_that_may_have(mention.text):
            at = _find(mention.text, version)
            while at >= 0:
                nearby = version[max(0, at - reach) : at + 2 * reach].lower()  # the next search starts at `reach`
                if all(word in nearby for word in words):
                    return scope.history.age_of(commit.id, commit.tree, commit.time)
                at = _find(mention.text, version, at + reach)
        return 0 if self._versions else None

    def unrecorded(self, texts: Iterable[str], scope: Snapshot) -> Anchored | None:
        """The event that dates those of `texts` that nothing dates yet."""
        new = tuple(text for text in dict.fromkeys(texts) if text not in self.recorded and not self._first_with(text))
        if not new:
            return None
        event = self._sighting(new)
        age = scope.age_at(event.written)
        commit = scope.history.commits[age] if age < len(scope.history.commits) else Commit("", "", 0, "")
        return Anchored(event.path, new, event.written, commit.id, commit.tree, event.exact)

    def _sighting(self, texts: tuple[str, ...]) -> Anchored:
        try:
            written = (self.store.root / self.memory.path).stat().st_mtime
        except OSError:
            written = datetime.now(UTC).timestamp()
        is_new = self.watched or bool(self._versions)
        if not is_new and (day := self.memory.date):
            written = min(written, datetime.combine(day, time.max, UTC).timestamp())
        return Anchored(self.memory.path, texts, written, exact=is_new)

    def _first_with(self, text: str) -> Commit | None:
        if text not in self._firsts:
            versions = self._versions_that_may_have(text)
            self._firsts[text] = next((commit for commit, one in versions if _find(text, one) >= 0), None)
        return self._firsts[text]

    def _versions_that_may_have(self, text: str) -> list[tuple[Commit, str]]:
        """All from the first that had it, which one search finds if it stands on one line."""
        lines, starts = self._every_line
        at = 0 if "\n" in text else _find(text, lines)
        return self._versions[max(bisect(starts, at) - 1, 0) :] if at >= 0 else []

    @cached_property
    def _every_line(self) -> tuple[str, list[int]]:
        """Each line that the memory ever had, once and oldest first, and where those of each version start."""
        seen: set[str] = set()
        gained = []
        for _, version in self._versions:
            new = set(version.split("\n")) - seen
            gained.append("\n".join(new) + "\n")
            seen |= new
        return "".join(gained), [0, *accumulate(map(len, gained))]

    @cached_property
    def _firsts(self) -> dict[str, Commit | None]:
        return {}

    @cached_property
    def _versions(self) -> list[tuple[Commit, str]]:
        """The committed versions, oldest first."""
        return list(self._walk_back())[::-1]

    def _walk_back(self) -> Iterator[tuple[Commit, str]]:
        if not (self.home and self.home.repo):
            return
        history, path, age = self.home.history, self.home.repo.relative(self.store.root / self.memory.path), 0
        while changes := [change for change in history.of(path) if change.new and change.age >= age]:
            step = len(changes) // _VERSION_LIMIT + 1
            sample = [change for change in (*changes[:-1:step], changes[-1]) if change.age]
            self.home.fetch((path, change.new) for change in sample)
            yield from ((history.commits[change.age], self.home.text(path, change.new)) for change in sample)
            if changes[-1].old or not (renamed := self.home.moves.predecessor(changes[-1])):
                return
            path, age = renamed, changes[-1].age + 1


def _find(text: str, version: str, start: int = 0) -> int:
    """Where `text` stands in `version` as itself, and not as part of a longer name or path."""
    text = text.replace("\r\n", "\n")
    may_follow = "v" if text[:1].isdigit() else digits if text.startswith("/") else ""  # v1.2.0, localhost:80/health
    at = version.find(text, start)
    while at >= 0 and not (
        is_whole(version[at - 1 : at].strip(may_follow), text, version[at + len(text) : at + len(text) + 1])
        and not (re.match(r"\w/", version[max(0, at - 2) : at]) and "/" in text)
    ):
        at = version.find(text, at + 1)
    return at
