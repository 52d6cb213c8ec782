"""Checks a name or a number by the words beside it: one of the newest commits edited that phrase somewhere else.

A note repeats what a README, a help text or a script says. The word may live on, but `pier sync` became `pier push`,
or "69 tools" became "70 tools".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

from stilltrue.verify import shell
from stilltrue.verify.evidence.heirs import overlap, parts
from stilltrue.verify.evidence.swaps import WORD, Swap, as_phrase
from stilltrue.verify.evidence.syntax import Role
from stilltrue.verify.kinds._disclose import in_its_place
from stilltrue.verify.kinds._names import defines_itself
from stilltrue.verify.kinds._spelled import goes_on_to_list, unless_said, with_value
from stilltrue.verify.kinds._thinned import is_outdated_by, stems
from stilltrue.verify.kinds.release import dates_an_event
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.reference import Reference

_NUMBER = re.compile(r"[1-9]\d{0,2}|\d+(?:\.\d+)+")
"""A longer one is a port, a year or a PIN."""
_COINED = re.compile(r"[a-z][A-Z]|[A-Za-z]_|[A-Za-z]{2}\d")
_SAYS_NOTHING = frozenset("a an and as at by for from if in is of on or the to unless when with".split())
_MOST_USES = 2000


@dataclass(frozen=True, eq=False)
class Phrase(Reference):
    swap: Swap

    FORMS = ("sentence", "command", "sample", "entry")
    IS_A_FALLBACK = True
    IS_A_LAST_RESORT = True
    OVERRULES = True

    @classmethod
    def recognise(cls, mention: Mention, lookup: Lookup) -> Iterator[Self]:
        line = mention.with_what_stands_beside()
        found = [] if lookup.is_in_a_guide else list(WORD.finditer(line.text))
        words = [one[0] for one in found]
        for at, word in enumerate(words):
            is_a_number = bool(_NUMBER.fullmatch(word))
            if not (is_a_number or (len(word) > 2 and lookup.has_fewer(word))):
                continue
            part = line.part(*found[at].span())
            phrases = _around(words, at) if (_is_a_quantity if is_a_number else _is_a_name)(part) else []
            if swap := next(filter(None, (lookup.swap(phrase, word) for phrase in phrases)), None):
                yield cls(part, word, swap)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.target,)

    def check(self, lookup: Lookup) -> Outcome | None:
        swap = self.swap
        is_meant = self._is_the_same_number if _NUMBER.fullmatch(self.target) else self._was_renamed(lookup)
        if not (is_meant and is_outdated_by(swap.change, self, lookup)):
            return None
        uses = [swap.phrase in as_phrase(use.line) for use in islice(lookup.uses(self.target), _MOST_USES)]
        if any(uses) or len(uses) == _MOST_USES:
            return None
        return in_its_place(swap.new, swap.change, self.mention, Proof.SLIGHT, lookup)

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        if not _NUMBER.fullmatch(self.target):
            return unless_said(finding.now, self.mention)
        is_listed = self.target.isdigit() and goes_on_to_list(self.mention, int(self.target))
        return None if is_listed else with_value(self.mention, self.target, unless_said(finding.now, self.mention))

    @property
    def _is_the_same_number(self) -> bool:
        """Many things take 5 minutes, so the lines that were edited must share two more words with the sentence."""
        sentence = self.mention.sentence
        said = set(stems(" ".join((sentence.text, *sentence.block.headings[-1:])))) - _SAYS_NOTHING
        shared = max(len(said.intersection(stems(line))) for line in self.swap.lines)
        return bool(_NUMBER.fullmatch(self.swap.new)) and shared > 1

    def _was_renamed(self, lookup: Lookup) -> bool:
        """A function that is still defined has only lost some callers, and a strange new word may be a password."""
        new, found = self.swap.new, lookup.find(self.target)
        is_still_defined = _COINED.search(self.target) and found and found.role == Role.DEFINITION
        is_a_name = re.fullmatch(r"[A-Za-z][A-Za-z_-]+", new) or overlap(parts(new), parts(self.target))
        return self.swap.is_borne_out and bool(is_a_name) and not is_still_defined


def _around(words: list[str], at: int) -> list[str]:
    """The phrases that a word makes with its neighbours, the most telling first."""
    spans = ((at - 1, at + 2), (at, at + 3), (at - 2, at + 1), (at, at + 2), (at - 1, at + 1))
    runs = (words[start:end] for start, end in spans if start >= 0 and end <= len(words))
    return [
        f" {' '.join(run)} " for run in runs if {word.lower() for word in run} - _SAYS_NOTHING - {words[at].lower()}
    ]


def _is_a_name(word: Mention) -> bool:
    """An ordinary word is one where it is marked as code, unless it is a keyword or a task or command."""
    is_a_programs = "".join(word.before.replace("`", " ").split()[-1:]) in (*shell.PROGRAMS, "run")
    is_ours = word.is_marked_as_code and word.form != "sample" and not is_a_programs
    is_a_name = word.text[0].isalpha() and (is_ours or bool(_COINED.search(word.text)))
    return is_a_name and not defines_itself(word.text, word.sentence.block)


def _is_a_quantity(number: Mention) -> bool:
    """Whether it counts something or is a version, and is no step, date, range or part of a story."""
    is_joined = re.search(r"\d[,:/–]$|#$", number.before) or re.match(r"[,:/–]\d", number.after)
    following = re.match(r"[*`]* [*`]*([^\W\d]+)", number.after)
    has_a_noun = (following and following[1] not in _SAYS_NOTHING) or re.search(r"[A-Z]\S* v?$", number.before)
    is_past = not {"had", "was", "were"}.isdisjoint(number.sentence.words)
    return bool(has_a_noun) and not (is_joined or is_past or dates_an_event(number))
