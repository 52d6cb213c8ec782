"""Checks any number that one of the newest commits changed: "MSRV 1.85", "JVM 17", `localhost:8080`."""

import re
from collections.abc import Iterable

from stilltrue.verify.evidence.recent import Loss
from stilltrue.verify.evidence.syntax import Occurrence
from stilltrue.verify.kinds._disclose import in_its_place
from stilltrue.verify.kinds._names import replacement_of
from stilltrue.verify.kinds._spelled import unless_said, with_value
from stilltrue.verify.kinds._thinned import ALL_OVER, Thinned, left_of, stems
from stilltrue.verify.kinds.release import dates_an_event
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.outcome import Outcome, Proof

_NUMBER = re.compile(r"[1-9]\d+|\d+(?:\.\d+)+")
_RARE = re.compile(r"(?=(?:\.?\d){3})(?:0\.)?[1-9]\d*(?:\.0)*\.[1-9][\d.]*")
"""1.85 and 3.6.0 are no coincidence, as 2.0 and 1.1 may be."""


class Number(Thinned):
    FEWEST = 1

    @classmethod
    def spans(cls, atoms: list[re.Match[str]]) -> Iterable[tuple[int, int]]:
        return (atom.span() for atom in atoms if _NUMBER.fullmatch(atom[0]))

    def outcome(self, loss: Loss, lookup: Lookup) -> Outcome | None:
        before, after = self.mention.before, self.mention.after
        if dates_an_event(self.mention) or re.search(r"(?:~|\d,)$", before) or re.match(r",\d{3}", after):
            return None
        places = self._its_own(loss, lookup)
        replaced = replacement_of(self.target, loss.change, places, lookup) if places else None
        if not replaced or not re.fullmatch(r"[\d.]+", replaced[0]):
            return None
        return in_its_place(*replaced, self.mention, Proof.SLIGHT, lookup)

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        if re.search(r"\d\W{0,2}[-–/,]\W{0,2}$", self.mention.before) or re.match(
            r"\W{0,2}[-–/,]\W{0,2}\d", self.mention.after
        ):
            return None  # one end of a range, or one of a list, whose order would be garbled
        return with_value(self.mention, self.target, unless_said(finding.now, self.mention))

    def _its_own(self, loss: Loss, lookup: Lookup) -> tuple[Occurrence, ...]:
        """The lost places that the sentence means: all if it is rare and gone, or else those with its label."""
        if _RARE.fullmatch(self.target) and not left_of(self.names, lookup):
            return loss.places
        labelled = self._with_its_label(loss.places)
        is_specific = re.search(r"[A-Z]\S* v?$|\w[-=:]$", self.mention.before) or self.mention.after.startswith("%")
        if len(labelled) < (1 if is_specific else 2):
            echoed = self.echoed(loss.places)  # many things have a timeout of 30
            return echoed if echoed and not self.echoed(left_of(self.names, lookup)) else ()
        left = left_of(self.names, lookup)
        is_mostly_gone = len(loss.places) >= max(ALL_OVER, len(left))
        return labelled if is_mostly_gone or len(labelled) > len(self._with_its_label(left)) else ()

    def _with_its_label(self, places: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
        """Those whose line has a word that stands right before or after the number in the sentence."""
        before = "".join(re.findall(r"([A-Za-z]+)\W{0,6}v?$", self.mention.before))
        after = "".join(re.findall(r"^%? ([a-z]+)", self.mention.after))
        label = {*stems(before)[-1:], *stems(after)}
        return tuple(place for place in places if not label.isdisjoint(stems(place.line)))
