"""Checks any name by history alone: the code had it when the sentence was written, and a commit took it out.

It needs no grammar, so it finds a renamed mode, label, address or file that the program writes, in any language.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import Self

from stilltrue.verify.evidence.code import Removal
from stilltrue.verify.evidence.replacements import MANY_LINES, is_new, joints
from stilltrue.verify.evidence.syntax import Occurrence, Role, is_code, is_test
from stilltrue.verify.kinds._disclose import in_its_place
from stilltrue.verify.kinds._names import defines_itself, replacement_of
from stilltrue.verify.kinds._spelled import unless_said
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.proof import RECENT
from stilltrue.verify.reference import Reference
from stilltrue.verify.spelling import EXTENSIONS, extension

_JOINED = re.compile(
    r"(?:(?<![\w.:/@<{-])|(?<=[\s`][:@-])|(?<=[\s`]//))"
    r"[A-Za-z]\w*+(?:(?:(?:[-.:/@]|::)\w++)++|(?<=\d))(?![(<-]|\*(?!\*)|/[<{*])",
    re.A,
)
"""Words that punctuation joins, or that end in a digit."""
_PIECE = re.compile(
    r"(?:(?<![\w.:/-])|(?<=://))[a-z\d-]++(?:\.[a-z\d-]++)++(?=/)"  # a host before its path
    r"|(?<![\w.:/-])[A-Z]\w*+(?:::[A-Z]\w*+)++(?=\.)"  # a qualified type before its method
    r"|(?<=~/)\.[a-z][\w.-]*\w"  # what the program keeps in its user's home
    r"|(?<=\w/)[a-z]\w*+(?:[.-]\w++)++(?![/<{*-])"  # the last step of a path
    r"|(?<![\w<{])(?=[A-Za-z][A-Za-z\d]*?(?:(?<![A-Z])[A-Z]|[A-Z][a-z]{2}|_[A-Za-z]))"  # a coined name
    r"\w++(?![>}]|\*(?!\*))"
    r"""|(?<=[`"'])[A-Za-z]++(?=[`"'])""",  # a quoted word
    re.A,
)
_MEMBER = re.compile(r"(?:self|this|[a-z]\w*)(?:\.|::)[A-Za-z_]\w*")
"""`config.port` is still right when the code comes to call its variable `cfg`."""
_STAGE = re.compile(r"(?:alpha|beta|rc)\.?\d+")
"""Short for a release, and mostly one that is past."""
_COULD_BE_PROSE = re.compile(r"[A-Za-z][a-z]+|[A-Za-z]+[-/][A-Za-z]+")
_HAS_TASKS_OF_ITS_OWN = re.compile(r"\b(?:make|rake|rails|mix|mvn|gradlew?) $")
_LOCAL = re.compile(r"^\s+(?:const|let|var|val) $")
_SHORTEST, _LONGEST = 4, 80


class Literal(Reference):
    FORMS = ("sentence", "command", "sample", "entry")
    IS_A_FALLBACK = True
    IS_A_LAST_RESORT = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        words = mention.with_what_stands_beside()
        joined = (found for found in _JOINED.finditer(words.text) if not _is_a_member(found[0]))
        for found in (*joined, *_PIECE.finditer(words.text)):
            if _SHORTEST <= len(found[0]) <= _LONGEST and not _STAGE.fullmatch(found[0]):
                yield cls(words.part(*found.span()), found[0])

    @property
    def names(self) -> tuple[str, ...]:
        return (self.target,)

    def check(self, lookup: Lookup) -> Outcome | None:
        word = self.target
        if any(lookup.uses(word)):
            return Outcome("ok")
        if lookup.tree.ending_with(word) or lookup.tree.with_stem(word):
            return None
        removal = lookup.removal(word)
        if defines_itself(word, self.mention.sentence.block) and not (removal and self._is_a_copy(removal)):
            return None
        if not removal or not self.broke_since_written(removal.change, lookup) or self._was_only_tested(removal):
            return self._lost_its_file(lookup)
        if (removal.role < Role.KEY or "/" in word) and _HAS_TASKS_OF_ITS_OWN.search(self.mention.before):
            return None  # the code only ran it, or a pattern makes it
        return self._replaced(removal, lookup) or self._lost_its_file(lookup) or self._lost(removal, lookup)

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        """A word that the file already had, or one of another shape, stands for something else."""
        if not (finding.now and finding.broke):
            return finding
        is_alike = set(joints(finding.now)) == set(joints(self.target))
        before = lookup.text(finding.broke.path, finding.broke.old)
        return finding if is_alike and is_new(finding.now, self.target, [before]) else finding._replace(now=None)

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        return unless_said(finding.now, self.mention)

    def _replaced(self, removal: Removal, lookup: Lookup) -> Outcome | None:
        """One edited line shows what became of an odd word. Others are too often in a message that was reworded."""
        is_odd = self._is_a_name and _JOINED.fullmatch(self.target)
        fewest = 1 if is_odd or (self.mention.is_marked_as_code and removal.role >= Role.KEY) else MANY_LINES
        if not (replaced := replacement_of(self.target, removal.change, removal.places, lookup, fewest=fewest)):
            return None
        return in_its_place(*replaced, self.mention, Proof.HISTORY if is_odd else Proof.SLIGHT, lookup)

    def _lost(self, removal: Removal, lookup: Lookup) -> Outcome | None:
        change = removal.change
        is_worth_telling = change.age <= RECENT and self._is_a_name and self._was_ours(removal)
        if not is_worth_telling or lookup.hidden_by(change, self.target):
            return None
        return Outcome("missing", "no longer in the code", change.path, broke=change, proof=Proof.SLIGHT)

    def _was_ours(self, removal: Removal) -> bool:
        """Whether the code defined or quoted it, as more than some function's own variable."""
        defined = [place for place in removal.places if place.definition]
        if defined and all(_LOCAL.search(place.before) for place in defined):
            return False
        is_widespread = len({place.path for place in removal.places}) > 1
        if removal.role < Role.KEY:
            is_a_switch = is_widespread and self.target.isupper() and "_" in self.target  # for the compiler
            return is_a_switch or (self.mention.is_marked_as_code and any(map(_is_an_id, removal.places)))
        return is_widespread or not (self.target.isalpha() and self.target.islower())

    def _lost_its_file(self, lookup: Lookup) -> Outcome | None:
        """The finding that it was the name of a file or a folder, as a module's, a package's or a plugin's is."""
        if not self._is_a_name or "/" in self.target or "." in self.target:
            return None
        paths = lookup.past.ending_with(self.target) or list(filter(is_code, lookup.past.with_stem(self.target)))
        fate = lookup.fate(paths[0]) if len(paths) == 1 else None
        if not fate or not self.broke_since_written(fate.removal, lookup) or lookup.ignores(paths[0]):
            return None
        if fate.now and not fate.doubtful:
            name = posixpath.basename(fate.now).removesuffix(posixpath.splitext(paths[0])[1])
            return Outcome("differs", f"{paths[0]} is now {fate.now}", paths[0], name, fate.removal, Proof.SLIGHT)
        if self.target.isalpha() and self.target.islower() and paths[0] in lookup.past.files:
            return None  # `utils` and `main` are words as much as files
        return Outcome("missing", f"{paths[0]} is gone", paths[0], broke=fate.removal, proof=Proof.SLIGHT)

    def _is_a_copy(self, removal: Removal) -> bool:
        """Whether the sample defines it in the very line with which the code defined a function or a type."""
        lines = {line.strip() for line in self.mention.sentence.block.text.splitlines()}
        return any(one.line in lines and one.definition and not one.definition.is_variable for one in removal.places)

    def _was_only_tested(self, removal: Removal) -> bool:
        """A helper that several tests shared is more than their data."""
        is_a_helper = any(place.follows_a_keyword and not _LOCAL.search(place.before) for place in removal.places)
        is_shared = len({place.path for place in removal.places}) > 1
        return not (is_a_helper and is_shared) and all(is_test(place.path) for place in removal.places)

    @property
    def _is_a_name(self) -> bool:
        return self.mention.is_marked_as_code or not _COULD_BE_PROSE.fullmatch(self.target)


def _is_an_id(place: Occurrence) -> bool:
    """YAML needs no quotes around what it names."""
    return bool(re.fullmatch(r"[\s-]*(?:id|name): ", place.before)) and not place.after.strip()


def _is_a_member(word: str) -> bool:
    return bool(_MEMBER.fullmatch(word)) and extension(word) not in EXTENSIONS
