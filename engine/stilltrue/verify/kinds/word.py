"""Checks any word that one of the newest commits renamed or dropped throughout the code, be it written as prose."""

import re
from collections.abc import Iterator
from itertools import islice

from stilltrue.verify.evidence.heirs import overlap, parts
from stilltrue.verify.evidence.recent import Loss
from stilltrue.verify.evidence.replacements import MANY_LINES
from stilltrue.verify.evidence.syntax import Occurrence, Role, is_code, is_of_a_desk, is_test
from stilltrue.verify.evidence.values import is_configuration
from stilltrue.verify.kinds._disclose import in_its_place
from stilltrue.verify.kinds._names import defines_itself, is_a_new_name, replacement_of
from stilltrue.verify.kinds._spelled import unless_said
from stilltrue.verify.kinds._thinned import ALL_OVER, Thinned, is_kept_up, left_of
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.outcome import Outcome, Proof

_JOINT = re.compile(r"[-.:/@]{1,3}")
_PLAIN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_ORDINARY = re.compile(r"[A-Z]+|[A-Z]?[a-z]+(?:[-/ ][A-Z]?[a-z]+)*")
_MID_SENTENCE = re.compile(r"[\w,:]\W{0,3} \W{0,2}$")
_OF_THE_PAST = re.compile(r"(?i)(?:^|/)(?:migrat(?:e|ions?)|archived?)/")
_READERS = ("Claude", "Codex", "Copilot", "Cursor", "Gemini")
"""A note names the agent that it is for, whatever the code does with that word."""
_MOST_ATOMS = 5
_MOST_LEFT = 150
"""In lines. A word on more is in use, however many it lost."""


class Word(Thinned):
    FEWEST = MANY_LINES

    @classmethod
    def spans(cls, atoms: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
        """Each run of atoms that punctuation joins, or of capitalised words, with the longest first."""
        for at, first in enumerate(atoms):
            text, ends = first.string, [first.end()]
            for atom in atoms[at + 1 : at + _MOST_ATOMS]:
                between = text[ends[-1] : atom.start()]
                if not (
                    _JOINT.fullmatch(between) or (between == " " and first[0][0].isupper() and atom[0][0].isupper())
                ):
                    break
                ends.append(atom.end())
            start = first.start()
            yield from (
                (start, end) for end in reversed(ends) if end > start + 2 and text[start:end].strip("0123456789.")
            )

    @property
    def names(self) -> tuple[str, ...]:
        word = self.target
        return tuple(dict.fromkeys([word, word.lower(), word.title(), word.upper()] if self._is_plain else [word]))

    def outcome(self, loss: Loss, lookup: Lookup) -> Outcome | None:
        holders = {
            path for name in self.names for path in islice(filter(is_kept_up, lookup.files_with(name)), loss.size + 1)
        }
        if len(holders) > loss.size or (holders and self._reads_as_prose):
            return None  # which spares reading them
        if "/" in self.target and re.match(r"-\w", self.mention.after):
            return None  # `skills/mail` of `skills/mail-rules`
        if self.target.partition(" ")[0] in _READERS and not self.mention.is_marked_as_code:
            return None
        left = left_of(self.names, lookup)
        if any(use.follows_a_keyword and use.after.startswith("(") for use in left) and left[1:]:
            return None  # a function that has only lost some of its callers
        if len(left) > _MOST_LEFT or len(loss.places) < max(MANY_LINES, 2 * len(left)):
            return None
        if defines_itself(self.target, self.mention.sentence.block):  # it may still be a copy of ours
            return None if left or self._is_plain else self._renamed(loss, left, lookup)
        return self._renamed(loss, left, lookup) or self._dropped(loss, lookup)

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        """Another function takes other arguments, and the rest of a longer path may have gone elsewhere."""
        if "/" in self.target and self._is_a_part:
            return None
        is_another_call = re.match(r"\([^)]", self.mention.after) and not overlap(
            *map(parts, (self.target, finding.now or ""))
        )
        return None if is_another_call else unless_said(finding.now, self.mention)

    def _renamed(self, loss: Loss, left: list[Occurrence], lookup: Lookup) -> Outcome | None:
        """While much of it is left, the sentence may mean that part, and keeps its word."""
        places, files = loss.places, {place.path for place in loss.places}
        is_a_variable = self._is_plain and not any(one.is_quoted or is_configuration(one.path) for one in places)
        if is_a_variable or (left and len(files) == 1) or (self._reads_as_prose and len(places) < ALL_OVER):
            return None
        replaced = replacement_of(self.target, loss.change, places, lookup, fewest=MANY_LINES)
        if replaced and not is_a_new_name(replaced[0], self.target, places):  # the last step of a rename, at most
            if left or len(files) == 1 or self._reads_as_prose:
                return None
            replaced = replacement_of(self.target, loss.change, places, lookup, fewest=ALL_OVER)
        if not replaced:
            return None
        found = in_its_place(*replaced, self.mention, Proof.SLIGHT, lookup)
        return found if len(left) * 4 <= len(places) else found._replace(now=None)

    def _dropped(self, loss: Loss, lookup: Lookup) -> Outcome | None:
        uses = (use for name in self.names for use in lookup.uses(name) if not is_of_a_desk(use.path))
        uses = (use for use in uses if not (is_test(use.path) and use.is_quoted))
        if self._is_plainly_a_name:
            uses = (use for use in uses if not (is_test(use.path) or _OF_THE_PAST.search(use.path)))
        if self.mention.form == "command":  # `tsconfig-moon` does not give us `moon`
            uses = (use for use in uses if not re.search(r"\w-$", use.before))
        if any(uses) or lookup.tree.ending_with(self.target) or not self._was_ours(loss, lookup):
            return None
        reason = f"taken out of all {len(loss.places)} lines of code that had it"
        return Outcome("missing", reason, loss.change.path, broke=loss.change, proof=Proof.SLIGHT)

    def _was_ours(self, loss: Loss, lookup: Lookup) -> bool:
        """When much code goes, so do the words of its language, its libraries and its messages, which a note keeps."""
        deleted = [change.path for change in lookup.made_with(loss.change) if not change.new and is_code(change.path)]
        if len(deleted) > ALL_OVER and len(deleted) > sum(map(is_code, lookup.tree.files)):
            return False
        is_in_queries = "_" in self.target and self.mention.is_marked_as_code  # a table stands among words
        own, places = parts(self.target), [place for place in loss.places if is_in_queries or not place.is_a_trace]
        named_a_file = any(parts(step) == own for path in deleted for step in re.split("[/.]", path))
        files = {place.path for place in places}
        is_widespread = len(places) >= ALL_OVER and len(files) >= MANY_LINES
        if not self._is_plain and self.mention.is_marked_as_code:
            is_declared = any(place.is_quoted or place.apparent_role >= Role.KEY for place in places)
            return named_a_file or is_declared or is_widespread
        if self._is_plain and (not is_widespread or self._is_a_part):
            return False
        if self._reads_as_prose:
            return named_a_file and f"`{self.target}`" in lookup.memory_text
        is_echoed = len(places) > MANY_LINES and bool(self.echoed(places))
        return len(files) > 1 and (named_a_file or is_widespread or is_echoed or any(map(is_configuration, files)))

    @property
    def _is_plain(self) -> bool:
        return bool(_PLAIN.fullmatch(self.target))

    @property
    def _is_plainly_a_name(self) -> bool:
        """Whether it is marked as code, and is neither a keyword in capitals nor an ordinary word of a sample."""
        is_ordinary = self.target.replace(" ", "").isalpha() and (self.target.isupper() or self.target.islower())
        is_in_a_sample = self.mention.form == "sample"
        return self.mention.is_marked_as_code and not (is_ordinary and (is_in_a_sample or self.target.isupper()))

    @property
    def _is_a_part(self) -> bool:
        """Whether punctuation joins it to another word."""
        return bool(re.search(r"\w[-/.\\]$", self.mention.before) or re.match(r"[-/.\\]\w", self.mention.after))

    @property
    def _reads_as_prose(self) -> bool:
        """Whether it is ordinary words that are not marked as code, part of a path, or capitalised as a name."""
        before = self.mention.before
        is_capitalised = self.target[0].isupper() and self.mention.sentence.block.kind != "heading"
        is_a_label = is_capitalised and before.endswith("**") and self.mention.after.startswith(("**", ":**"))
        is_a_name = before.endswith(("/", "/.")) or is_a_label or (is_capitalised and _MID_SENTENCE.search(before))
        return bool(_ORDINARY.fullmatch(self.target)) and not (self.mention.is_marked_as_code or is_a_name)
