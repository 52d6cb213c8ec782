"""Which near duplicates are safe to merge, and which of them stays."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, permutations, product

from stilltrue.compare.conflicts import clashes
from stilltrue.compare.duplicates import duplicates_among, is_copy, is_duplicate
from stilltrue.compare.text import Text
from stilltrue.errors import StilltrueError
from stilltrue.graph.terms import words
from stilltrue.ledger.events.conflicts import Disputed
from stilltrue.ledger.events.tiers import TIERS
from stilltrue.store.dates import find_date
from stilltrue.store.memory import Memory
from stilltrue.store.secrets import find_secrets
from stilltrue.upkeep.merging import merge
from stilltrue.upkeep.offering import Idea
from stilltrue.upkeep.shelf import Shelf

MOST_AT_ONCE = 10
_GOVERNING = ("scope", "globs", "paths", "alwaysapply", "applyto")
"""With the facets, the keys that say where a memory applies."""
_FEWEST_WORDS = 3
_MOST_PAIRS = 2500


class Twins:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._texts = {memory.path: Text.of(memory) for memory in shelf.current}
        self._apart = set(_kept_apart(shelf))
        self.left: Counter[str] = Counter()
        """How many near duplicates get no idea, by reason."""

    def merges(self) -> Iterator[Idea]:
        for family in self._families():
            waiting = sorted(family, key=self._standing, reverse=True)
            while len(waiting) > 1:
                group, reasons = waiting[:1], []
                for other in waiting[1:]:
                    if len(group) < MOST_AT_ONCE:
                        reasons.append(self._why_apart(group, other))
                        group += [] if reasons[-1] else [other]
                waiting = [memory for memory in waiting if memory not in group]
                if len(group) > 1:
                    yield from self._idea(*group)
                else:
                    self.left[reasons[0]] += 1

    def _families(self) -> list[list[Memory]]:
        memories = self._shelf.current
        families = {at: [at] for at in range(len(memories))}
        for one, other in duplicates_among(list(self._texts.values())):
            small, large = sorted((families[one], families[other]), key=len)
            if small is not large:
                large += small
                families |= dict.fromkeys(small, large)
        return [[memories[at] for at in sorted(family)] for first, family in families.items() if first == family[0]]

    def _standing(self, memory: Memory) -> tuple[int, ...]:
        """The one that most depends on stays. Of equals, the one with the shorter name is seldom the copy."""
        shelf, use = self._shelf, self._shelf.use(memory)
        ties = (not shelf.may_go(memory), memory.facets.pinned, TIERS.index(use.tier), len(shelf.inbound[memory.path]))
        return (*ties, use.uses, _is_listed(shelf, memory), -len(memory.path))

    def _why_apart(self, group: list[Memory], other: Memory) -> str:
        kept, text = group[0], self._texts[other.path]
        if any((member.path, other.path) in self._apart for member in group):
            return "you kept them apart, or they are in dispute"
        if _reach(kept) != _reach(other) or len({memory.type for memory in (*group, other)} - {""}) > 1:
            return "they differ in folder, type, trust, audience, dates or where they apply"
        if not self._shelf.may_go(other) or kept in self._shelf.uncommitted:
            return "one is being edited, or is found by its name"
        if any(next(find_secrets(memory.text), None) for memory in (kept, other)):
            return "one holds a secret; `stilltrue lint` shows it"
        if any(clashes(self._texts[member.path], text) for member in group):
            return "they disagree; `stilltrue conflicts` settles that"
        if not is_duplicate(self._texts[kept.path], text) or any(share_a_template(one, other) for one in group):
            return "they are alike in form, and about different things"
        return ""

    def _idea(self, kept: Memory, *others: Memory) -> Iterator[Idea]:
        linking = {link.path for other in others for link in self._shelf.inbound[other.path]}
        concerned = [one for one in self._shelf.memories if one.is_index or one.path in linking]
        try:
            edits = merge(concerned, kept, *others, directory=self._shelf.directory)
        except StilltrueError as error:
            self.left[str(error)] += len(others)
            return
        paths = (kept.path, *(other.path for other in others))
        what = others[0].path if len(others) == 1 else f"{len(others)} near duplicates"
        likeness = {True: "is a copy of", False: "says nearly the same as"}
        proof = [
            f"{o.path} {likeness[is_copy(self._texts[kept.path], self._texts[o.path])]} {kept.path}." for o in others
        ]
        proof.append(f"What {kept.path} lacks is added to it, and links now lead there. History keeps every text.")
        yield Idea(
            "merge", "\n".join(sorted(paths)), f"Merge {what} into {kept.path}", "\n".join(proof), paths, tuple(edits)
        )


def share_a_template(one: Memory, other: Memory) -> bool:
    """Whether the two are one form, filled in for two subjects or on two days."""
    days = {find_date(memory.stem) or find_date(memory.title) for memory in (one, other)} - {None}
    if len(days) > 1 or len(words(re.sub(r"(?m)^#.*", "", other.body))) < _FEWEST_WORDS:
        return True
    swaps = set(_swaps(one, other))
    ours, theirs = _subject(one), _subject(other)
    return any(not (ours.isdisjoint(old) or theirs.isdisjoint(new)) for old, new in swaps)


def _swaps(one: Memory, other: Memory) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """Where a sentence of each differs in a word or two, those of the words that the other memory has nowhere."""
    ours, theirs = (_sentences(memory) for memory in (one, other))
    our_words, their_words = ({word for sentence in side for word in sentence} for side in (ours, theirs))
    pairs = product(sorted(ours - theirs), sorted(theirs - ours))
    for old, new in islice(pairs, _MOST_PAIRS):
        matcher = SequenceMatcher(None, old, new, autojunk=False)
        for tag, a, b, c, d in matcher.get_opcodes() if matcher.quick_ratio() >= 0.5 else ():
            if tag == "replace":
                yield frozenset(old[a:b]) - their_words, frozenset(new[c:d]) - our_words


def _sentences(memory: Memory) -> set[tuple[str, ...]]:
    parts = re.split(r"(?<=[.!?])\s+|[。！？\n]", f"{memory.description}\n{memory.body}")
    return {tuple(words(part)) for part in parts}


def _subject(memory: Memory) -> set[str]:
    """The words that may say what it is about: those of its name and title, and those that it repeats."""
    counts = Counter(words(memory.body))
    return {*words(f"{memory.stem} {memory.slug} {memory.title}"), *(word for word in counts if counts[word] > 1)}


def _reach(memory: Memory) -> tuple[object, ...]:
    facets = memory.facets
    limits = (facets.audience, facets.trust, facets.key, facets.valid_from, facets.valid_to, memory.is_identity)
    return posixpath.dirname(memory.path), *limits, *(memory.front.items(key) for key in _GOVERNING)


def _is_listed(shelf: Shelf, memory: Memory) -> bool:
    return any(index.is_index and posixpath.basename(memory.path) in index.text for index in shelf.memories)


def _kept_apart(shelf: Shelf) -> Iterator[tuple[str, str]]:
    """Pairs whose merge was turned down or taken apart again, and pairs that are set against each other."""
    groups = [one.subjects for one in (*shelf.desk.refused_offers(), *shelf.desk.merged()) if one.kind == "merge"]
    groups += [(event.path, event.other_path) for event in shelf.ledger.read(Disputed)]
    for path, inbound in shelf.inbound.items():
        groups += [(path, link.path) for link in inbound if link.type in ("contradicts", "derived_from")]
    return (pair for group in groups for pair in permutations(group, 2))
