"""Checks any name by history alone: the code had it when the sentence was written, and a commit took it out.

It needs no grammar, so it finds a renamed mode, label, address or file that the program writes, in any language.
"""

import re
from collections.abc import Iterator
from typing import Self

from stilltrue.verify.evidence.code import Removal
from stilltrue.verify.evidence.replacements import stands_in
from stilltrue.verify.evidence.syntax import Role, is_test
from stilltrue.verify.kinds._names import MANY_LINES, defines_itself, replacement_of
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
    r"|(?<=\w/)[a-z]\w*+(?:[.-]\w++)++(?![/<{*-])"  # the last step of a path
    r"|(?<![\w<{])(?=[A-Za-z][A-Za-z\d]*?(?:(?<![A-Z])[A-Z]|[A-Z][a-z]{2}|_[A-Za-z]))"  # a coined name
    r"\w++(?![>}]|\*(?!\*))"
    r"""|(?<=[`"'])[A-Za-z]++(?=[`"'])""",  # a quoted word
    re.A,
)
_MEMBER = re.compile(r"(?:self|this|[a-z]\w*)(?:\.|::)[A-Za-z_]\w*")
"""`config.port` is still right when the code comes to call its variable `cfg`."""
_COULD_BE_PROSE = re.compile(r"[A-Za-z][a-z]+|[A-Za-z]+[-/][A-Za-z]+")
_LOCAL = re.compile(r"^\s+(?:const|let|var|val) $")
_SHORTEST, _LONGEST = 4, 80


class Literal(Reference):
    FORMS = ("sentence", "command", "sample", "entry")
    IS_A_FALLBACK = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        words = _with_what_stands_beside(mention)
        joined = (found for found in _JOINED.finditer(words.text) if not _is_a_member(found[0]))
        for found in (*joined, *_PIECE.finditer(words.text)):
            if _SHORTEST <= len(found[0]) <= _LONGEST:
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
        if not removal or not self.broke_since_written(removal.change, lookup):
            return self._lost_folder(lookup)
        if self._was_only_tested(removal) or defines_itself(word, self.mention.sentence.block):
            return None
        return self._replaced(removal, lookup) or self._lost(removal, lookup)

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        """A word that the file already had, or one of another shape, stands for something else."""
        if not (finding.now and finding.broke):
            return finding
        is_alike = set(re.findall(r"[.:/@]", finding.now)) == set(re.findall(r"[.:/@]", self.target))
        is_new = not stands_in(lookup.text(finding.broke.path, finding.broke.old), finding.now)
        return finding if is_alike and is_new else finding._replace(now=None)

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        return unless_said(finding.now, self.mention)

    def _replaced(self, removal: Removal, lookup: Lookup) -> Outcome | None:
        """One edited line shows what became of an odd word. Others are too often in a message that was reworded."""
        is_odd = self._is_a_name and _JOINED.fullmatch(self.target)
        fewest = 1 if is_odd or (self._is_marked_as_code and removal.role >= Role.KEY) else MANY_LINES
        if not (replaced := replacement_of(self.target, removal, lookup, fewest=fewest)):
            return None
        now, change = replaced
        proof = Proof.HISTORY if is_odd else Proof.SLIGHT
        return Outcome("differs", f"{change.path} has {now} in its place", change.path, now, change, proof)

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
            return is_widespread and self.target.isupper() and "_" in self.target  # a switch for the compiler
        return is_widespread or not (self.target.isalpha() and self.target.islower())

    def _lost_folder(self, lookup: Lookup) -> Outcome | None:
        """The finding that it was the name of a folder, as a package's or a plugin's is."""
        if not self._is_marked_as_code or "/" in self.target or "." in self.target:
            return None
        folders = lookup.past.ending_with(self.target)
        fate = lookup.fate(folders[0]) if len(folders) == 1 else None
        if not fate or not self.broke_since_written(fate.removal, lookup) or lookup.ignores(folders[0]):
            return None
        return Outcome("missing", f"{folders[0]} is gone", folders[0], broke=fate.removal, proof=Proof.SLIGHT)

    def _was_only_tested(self, removal: Removal) -> bool:
        """A helper that several tests shared is more than their data."""
        is_a_helper = any(place.follows_a_keyword and not _LOCAL.search(place.before) for place in removal.places)
        is_shared = len({place.path for place in removal.places}) > 1
        return not (is_a_helper and is_shared) and all(is_test(place.path) for place in removal.places)

    @property
    def _is_a_name(self) -> bool:
        return self._is_marked_as_code or not _COULD_BE_PROSE.fullmatch(self.target)

    @property
    def _is_marked_as_code(self) -> bool:
        return "\0" in self.mention.prose


def _with_what_stands_beside(mention: Mention) -> Mention:
    """What a drawn tree says of an entry, and a command's line with the variables that it sets."""
    line = mention.sentence
    if mention.form == "entry":
        return mention._replace(form="sample", start=mention.end, text=line.text[mention.end - line.start :])
    if mention.form == "command" and line.block.kind == "code":
        return mention._replace(start=line.start, text=line.text.partition("# ")[0])
    return mention


def _is_a_member(word: str) -> bool:
    return bool(_MEMBER.fullmatch(word)) and extension(word) not in EXTENSIONS
