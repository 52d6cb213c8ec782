"""Checks any word or number against the newest commits: one of them took it out of nearly all the code that had it.

Other kinds pass a name while anything still holds it, and cannot tell "Wails" or the 21 in "Java 21" from prose. A
fresh diff can: it shows how much of the word went, what stood beside it, and what came in its place.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Self

from stilltrue.verify.evidence.code import Removal
from stilltrue.verify.evidence.heirs import parts
from stilltrue.verify.evidence.recent import Loss
from stilltrue.verify.evidence.replacements import MANY_LINES, is_new
from stilltrue.verify.evidence.syntax import Occurrence, Role, is_code, is_test
from stilltrue.verify.evidence.values import is_configuration
from stilltrue.verify.kinds._names import defines_itself, in_its_place, replacement_of
from stilltrue.verify.kinds._spelled import unless_said, with_value
from stilltrue.verify.kinds.release import dates_an_event
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.reads import ATOM
from stilltrue.verify.reference import Reference

_JOINT = re.compile(r"[-.:/@]{1,3}")
_NUMBER = re.compile(r"[1-9]\d+|\d+(?:\.\d+)+")
_PLAIN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_PLAIN_PROSE = re.compile(r"[a-z]+|[A-Z][a-z]{0,2}|\d")
_ORDINARY = re.compile(r"[A-Z]+|[A-Z]?[a-z]+(?:[-/ ][A-Z]?[a-z]+)*")
_MID_SENTENCE = re.compile(r"[\w,:]\W{0,3} \W{0,2}$")
_KEPT_FOR_THE_PAST = re.compile(r"migrat|legacy|deprecat|archive")
_MOST_ATOMS, _MOST_USES = 5, 300
_ALL_OVER = 8
"""In lines. An ordinary word that went from fewer may just have been a local name, or part of a message."""


class Word(Reference):
    FORMS = ("sentence", "command", "sample", "entry")
    IS_A_FALLBACK = True
    OVERRULES = True

    @classmethod
    def recognise(cls, mention: Mention, lookup: Lookup) -> Iterator[Self]:
        words = mention.with_what_stands_beside()
        atoms, prose = [] if lookup.is_in_a_guide else list(ATOM.finditer(words.text)), words.prose
        # Every edit takes some "the" out of a comment, and the hook would have to check every memory again.
        unusual = (atom[0] for atom in atoms if prose[atom.start()] == "\0" or not _PLAIN_PROSE.fullmatch(atom[0]))
        if not (atoms and lookup.thinned((atom[0] for atom in atoms), watching=unusual)):
            return
        for start, end in _spans(atoms):
            word = words.text[start:end]
            fewest = 1 if _NUMBER.fullmatch(word) else MANY_LINES
            if (len(word) > 2 or fewest == 1) and (loss := lookup.loss(word)) and loss.size >= fewest:
                yield cls(words.part(start, end), word)

    @property
    def names(self) -> tuple[str, ...]:
        word = self.target
        return tuple(dict.fromkeys([word, word.lower(), word.title(), word.upper()] if self._is_plain else [word]))

    def check(self, lookup: Lookup) -> Outcome | None:
        loss = lookup.loss(self.target)
        if not loss or defines_itself(self.target, self.mention.sentence.block):
            return None
        found = self._changed(loss, lookup) if _NUMBER.fullmatch(self.target) else self._went(loss, lookup)
        is_drift = found and self._was_written_before(loss, lookup) and not lookup.hidden_by(loss.change, self.target)
        return found if is_drift else None

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        if not _NUMBER.fullmatch(self.target):
            return unless_said(finding.now, self.mention)
        if re.search(r"\d\W?, \W?$", self.mention.before) or re.match(r"\W?, \W?\d", self.mention.after):
            return None  # a list of versions loses members, and its order would be garbled
        return with_value(self.mention, self.target, unless_said(finding.now, self.mention))

    def _went(self, loss: Loss, lookup: Lookup) -> Outcome | None:
        holders = {path for name in self.names for path in lookup.files_with(name) if not is_test(path)}
        if len(holders) > loss.size or (holders and self._reads_as_prose):
            return None  # which spares reading them
        left = _left(self.names, lookup)
        if len(loss.places) < max(MANY_LINES, 2 * len(left)):
            return None
        return self._renamed(loss, left, lookup) or self._dropped(loss, left, lookup)

    def _was_written_before(self, loss: Loss, lookup: Lookup) -> bool:
        reworded = lookup.reworded(self.mention) if self.broke_since_written(loss.change, lookup) else 0
        return reworded is None or reworded > loss.change.age

    def _changed(self, loss: Loss, lookup: Lookup) -> Outcome | None:
        """A number is the sentence's if the code has lost it altogether and it has dots, or by the word beside it."""
        places = tuple(self._beside_its_label(loss.places))
        if dates_an_event(self.mention) or self.mention.before.endswith("~") or not (places or "." in self.target):
            return None
        if not (left := _left(self.names, lookup)) and "." in self.target:
            places = loss.places
        else:
            is_mostly_gone = places and len(loss.places) >= max(_ALL_OVER, len(left))
            if not is_mostly_gone and len(places) <= len(list(self._beside_its_label(left))):
                return None
        replaced = replacement_of(self.target, Removal(loss.change, Role.USE, places), lookup)
        if not replaced or not ATOM.fullmatch(replaced[0]) or not replaced[0][0].isdigit():
            return None
        return in_its_place(*replaced, self.mention, Proof.SLIGHT, lookup)

    def _renamed(self, loss: Loss, left: list[Occurrence], lookup: Lookup) -> Outcome | None:
        """While much of it is left, the sentence may mean that part, and keeps its word."""
        if self._reads_as_prose and len(loss.places) < _ALL_OVER:
            return None
        replaced = replacement_of(self.target, Removal(loss.change, Role.USE, loss.places), lookup, fewest=MANY_LINES)
        if not replaced or not is_new(replaced[0], self.target, {place.text for place in loss.places}):
            return None
        found = in_its_place(*replaced, self.mention, Proof.SLIGHT, lookup)
        return found if len(left) * 4 <= len(loss.places) else found._replace(now=None)

    def _dropped(self, loss: Loss, left: list[Occurrence], lookup: Lookup) -> Outcome | None:
        is_left = (
            len(left) * 10 > len(loss.places) if self.mention.is_marked_as_code else any(map(lookup.find, self.names))
        )
        if is_left or lookup.tree.ending_with(self.target) or not self._was_ours(loss, lookup):
            return None
        reason = f"taken out of {len(loss.places)} lines of code, and left in {len(left) or 'none'}"
        return Outcome("missing", reason, loss.change.path, broke=loss.change, proof=Proof.SLIGHT)

    def _was_ours(self, loss: Loss, lookup: Lookup) -> bool:
        """When much code goes, so do the words of its language, its libraries and its messages, which a note keeps."""
        deleted = [change.path for change in lookup.made_with(loss.change) if not change.new and is_code(change.path)]
        if len(deleted) > _ALL_OVER and len(deleted) > sum(map(is_code, lookup.tree.files)):
            return False
        own, places = parts(self.target), [place for place in loss.places if not place.is_a_trace]
        named_a_file = any(parts(step) == own for path in deleted for step in re.split("[/.]", path))
        files = {place.path for place in places}
        if not self._is_plain and self.mention.is_marked_as_code:
            return named_a_file or any(place.is_quoted or place.apparent_role >= Role.KEY for place in places)
        if self._is_plain and (len(places) < _ALL_OVER or len(files) < MANY_LINES or self._is_a_part):
            return False
        if self._reads_as_prose:
            return named_a_file and f"`{self.target}`" in lookup.memory_text
        return len(files) > 1 and (named_a_file or any(map(is_configuration, files)))

    def _beside_its_label(self, places: Iterable[Occurrence]) -> Iterator[Occurrence]:
        """The places whose line has a word that stands right before or after the number in the sentence."""
        before = re.findall(r"([A-Za-z]+)\W{0,6}v?$", self.mention.before)
        after = re.findall(r"^ ([a-z]+)", self.mention.after)
        label = {*_stems("".join(before))[-1:], *_stems("".join(after))}
        return (place for place in places if not label.isdisjoint(_stems(place.line)))

    @property
    def _is_plain(self) -> bool:
        return bool(_PLAIN.fullmatch(self.target))

    @property
    def _is_a_part(self) -> bool:
        """Whether punctuation joins it to another word."""
        return bool(re.search(r"\w[-/.\\]$", self.mention.before) or re.match(r"[-/.\\]\w", self.mention.after))

    @property
    def _reads_as_prose(self) -> bool:
        """Whether it is ordinary words that are not marked as code, part of a path, or capitalised as a name."""
        before = self.mention.before
        is_capitalised = self.target[0].isupper() and self.mention.sentence.block.kind != "heading"
        is_a_name = before.endswith(("/", "/.")) or (is_capitalised and _MID_SENTENCE.search(before))
        return bool(_ORDINARY.fullmatch(self.target)) and not (self.mention.is_marked_as_code or is_a_name)


def _spans(atoms: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """Each run of atoms that punctuation joins, or of capitalised words, with the longest first."""
    for at, first in enumerate(atoms):
        run = [first]
        for atom in atoms[at + 1 : at + _MOST_ATOMS]:
            between = atom.string[run[-1].end() : atom.start()]
            if not (_JOINT.fullmatch(between) or (between == " " and first[0][0].isupper() and atom[0][0].isupper())):
                break
            run.append(atom)
        yield from ((first.start(), last.end()) for last in reversed(run))


def _stems(text: str) -> list[str]:
    return [part.rstrip("s0123456789") for part in parts(text) if len(part) > 2 and not part.isdigit()]


@lru_cache(maxsize=256)
def _left(names: tuple[str, ...], lookup: Lookup) -> list[Occurrence]:
    """The uses that are neither in a test nor kept for the sake of the past."""
    uses = (use for name in names for use in islice(lookup.uses(name), _MOST_USES) if not is_test(use.path))
    return [use for use in uses if not _KEPT_FOR_THE_PAST.search(f"{use.path} {use.line}".lower())]
