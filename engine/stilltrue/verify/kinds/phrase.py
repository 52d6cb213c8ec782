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
from stilltrue.verify.evidence.swaps import WORD, Swap, as_phrase
from stilltrue.verify.kinds._names import defines_itself, in_its_place
from stilltrue.verify.kinds._spelled import goes_on_to_list, unless_said, with_value
from stilltrue.verify.kinds._thinned import is_outdated_by
from stilltrue.verify.kinds.release import dates_an_event
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.reference import Reference

_NUMBER = re.compile(r"[1-9]\d*|\d+(?:\.\d+)+")
_COINED = re.compile(r"[a-z][A-Z]|[A-Za-z]_|[A-Za-z]{2}\d")
_SAYS_NOTHING = frozenset("a an and as at by for from in is of on or the to with".split())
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
            if is_a_number or (len(word) > 2 and lookup.has_fewer(word)):
                part = line.part(*found[at].span())
                is_a_fact = _is_a_quantity(part) if is_a_number else _is_a_name(part)
                swap = lookup.swap(_around(words, at), word) if is_a_fact else None
                if swap and (_is_telling(swap, word) if is_a_number else swap.is_borne_out):
                    yield cls(part, word, swap)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.target,)

    def check(self, lookup: Lookup) -> Outcome | None:
        phrase, new, change, _ = self.swap
        if bool(_NUMBER.fullmatch(new)) != bool(_NUMBER.fullmatch(self.target)) or not is_outdated_by(
            change, self, lookup
        ):
            return None
        uses = [phrase in as_phrase(use.line) for use in islice(lookup.uses(self.target), _MOST_USES)]
        if any(uses) or len(uses) == _MOST_USES:
            return None
        return in_its_place(new, change, self.mention, Proof.SLIGHT, lookup)

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        if not _NUMBER.fullmatch(self.target):
            return unless_said(finding.now, self.mention)
        is_listed = self.target.isdigit() and goes_on_to_list(self.mention, int(self.target))
        return None if is_listed else with_value(self.mention, self.target, unless_said(finding.now, self.mention))


def _around(words: list[str], at: int) -> list[str]:
    """The phrases that a word makes with its neighbours, the most telling first."""
    spans = ((at - 1, at + 2), (at, at + 3), (at - 2, at + 1), (at, at + 2), (at - 1, at + 1))
    runs = (words[start:end] for start, end in spans if start >= 0 and end <= len(words))
    return [
        f" {' '.join(run)} " for run in runs if {word.lower() for word in run} - _SAYS_NOTHING - {words[at].lower()}
    ]


def _is_a_name(word: Mention) -> bool:
    """An ordinary word is one where it is marked as code, unless it is a keyword or another program's command."""
    is_a_programs = "".join(word.before.replace("`", " ").split()[-1:]) in shell.PROGRAMS
    is_ours = word.is_marked_as_code and word.form != "sample" and not is_a_programs
    is_a_name = word.text[0].isalpha() and (is_ours or bool(_COINED.search(word.text)))
    return is_a_name and not defines_itself(word.text, word.sentence.block)


def _is_a_quantity(number: Mention) -> bool:
    """As opposed to the number of a step, or a part of a date, a range or a longer number."""
    is_joined = re.search(r"\d[,:/–]$|#$", number.before) or re.match(r"[,:/–]\d|[.):]\W? ", number.after)
    return not (is_joined or dates_an_event(number))


def _is_telling(swap: Swap, number: str) -> bool:
    """Whether the phrase can hardly be about something else, as "5 minutes" can."""
    words = [word for word in swap.phrase.split() if word.lower() not in _SAYS_NOTHING and not word[0].isdigit()]
    is_unusual = "." in number or (int(number) > 10 and int(number) % 5)
    return len(words) >= (1 if is_unusual else 2)
