"""Checks something against the newest commits: one of them took it out of most of the code that had it.

Other kinds pass a name while anything still holds it, and cannot tell "Wails" or the 21 in "Java 21" from prose. A
fresh diff can: it shows how much of it went, what stood beside it, and what came in its place.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from posixpath import basename
from typing import ClassVar, Self

from stilltrue.verify.evidence.heirs import parts
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.recent import Loss
from stilltrue.verify.evidence.syntax import Occurrence, is_of_a_desk, is_test
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome
from stilltrue.verify.reads import ATOM
from stilltrue.verify.reference import Reference

ALL_OVER = 8
"""In lines. What went from fewer may have been one function's own affair."""
_COMMON = re.compile(r"[a-z]+|[A-Z][a-z]{0,2}|\d")
"""In prose. Every edit takes some "the" out of a comment, and the hook would have to check every memory again."""
_KEPT_FOR_THE_PAST = re.compile(r"migrat|legacy|deprecat|archive")
_MOST_USES = 300


class Thinned(Reference, ABC):
    FORMS = ("sentence", "command", "sample", "entry")
    IS_A_FALLBACK = True
    OVERRULES = True
    FEWEST: ClassVar[int]
    """How many lines must have lost it."""

    @classmethod
    @abstractmethod
    def spans(cls, atoms: list[re.Match[str]]) -> Iterable[tuple[int, int]]:
        """Where one may stand among these atoms. Of two that overlap, the first that is wrong is reported."""

    @abstractmethod
    def outcome(self, loss: Loss, lookup: Lookup) -> Outcome | None:
        """The finding, if the loss is of what the sentence means."""

    @classmethod
    def recognise(cls, mention: Mention, lookup: Lookup) -> Iterator[Self]:
        words = mention.with_what_stands_beside()
        atoms, prose = [] if lookup.is_in_a_guide else list(ATOM.finditer(words.text)), words.prose
        uncommon = (atom[0] for atom in atoms if prose[atom.start()] == "\0" or not _COMMON.fullmatch(atom[0]))
        if atoms and lookup.thinned((atom[0] for atom in atoms), watching=uncommon):
            for start, end in cls.spans(atoms):
                if (loss := lookup.loss(words.text[start:end])) and loss.size >= cls.FEWEST:
                    yield cls(words.part(start, end), words.text[start:end])

    @property
    def names(self) -> tuple[str, ...]:
        return (self.target,)

    def echoed(self, places: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
        """Those places whose line and file name share two more words with the sentence, which so seems to mean them."""
        said = set(stems(self.mention.sentence.text)).difference(stems(self.target))
        return tuple(one for one in places if len(said.intersection(stems(f"{basename(one.path)} {one.line}"))) > 1)

    def check(self, lookup: Lookup) -> Outcome | None:
        loss = lookup.loss(self.target)
        found = self.outcome(loss, lookup) if loss else None
        return found if loss and found and is_outdated_by(loss.change, self, lookup) else None


def is_outdated_by(change: FileChange, reference: Reference, lookup: Lookup) -> bool:
    """Whether the whole sentence is older than a change, which did not just take the word out of our sight."""
    if not reference.broke_since_written(change, lookup):
        return False
    reworded = lookup.reworded(reference.mention)
    return (reworded is None or reworded > change.age) and not lookup.hidden_by(change, reference.target)


def stems(text: str) -> list[str]:
    return [part.rstrip("s0123456789") for part in parts(text) if len(part) > 2 and not part.isdigit()]


def is_kept_up(path: str) -> bool:
    """A test's data, an ignore file and a generated manual may keep a word that the program gave up."""
    is_a_manual = path.startswith(("doc/", "docs/")) and path.endswith((".html", ".xml"))
    return not (is_test(path) or is_of_a_desk(path) or is_a_manual)


@lru_cache(maxsize=256)
def left_of(names: tuple[str, ...], lookup: Lookup) -> list[Occurrence]:
    """The uses that are neither left behind nor kept for the sake of the past."""
    uses = (use for name in names for use in islice(lookup.uses(name), _MOST_USES) if is_kept_up(use.path))
    uses = (use for use in uses if not use.is_in_a_longer_number)
    return [use for use in uses if not _KEPT_FOR_THE_PAST.search(f"{use.path} {use.line}".lower())]
