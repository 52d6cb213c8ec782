"""Checks stated values of constants and settings: `MAX_RETRIES = 3`, "`timeout_ms` defaults to 500".

Any number near a name may be its value, in any language. Unless the text plainly ties the two, it takes history to
show that it was.
"""

import re
from collections.abc import Iterator
from typing import Self

from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.syntax import is_test
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.evidence.values import NUMBER, assignments, canonical, is_configuration, is_number
from stilltrue.verify.kinds._spelled import with_value
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, differs, unchecked, unreadable
from stilltrue.verify.reference import Reference
from stilltrue.verify.spelling import EXTENSIONS
from stilltrue.verify.statuses import Doubt

_NAME = re.compile(
    r"(?<![\w$/.-])(?:_?[A-Z][A-Z0-9]*+(?:_[A-Z0-9]+)++|(?<=`)(?:\w+\.)*(?P<last>[A-Za-z_][\w-]{2,60}+)(?=[` =:])"
    r"|[Ll]ine length)(?![\w/])",
    re.A,
)
_ENDS = r"(?![\w(/%<-]|\.\w| ?[*×+] ?\d)"
_TIED = re.compile(
    r"""[`*"]{0,3}(?P<tie> ?[=:] ?| \| | (?:is(?: set to| currently)?|defaults to) | \((?:default:? )?)[`*]{0,3}"""
    rf"""(?P<value>{NUMBER}(?:px|ms|s|rem)?|"[^"\n]{{1,60}}"|'[^'\n]{{1,60}}'|(?<=[=`])[A-Za-z][\w.-]{{0,60}}\b){_ENDS}""",
    re.A,
)
_NEARBY = re.compile(rf"(?<![\w.:/#-]){NUMBER}{_ENDS}", re.A)
_REACH = 40
_LINE_LENGTH = ("line-length", "line_length", "max-line-length", "max_line_length", "printWidth", "max_width")


class Value(Reference):
    FORMS = ("sentence",)
    IS_A_GUESS = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        text = mention.text
        if not re.search("[`_h]", text):
            return
        names = [found for found in _NAME.finditer(text) if found["last"] not in EXTENSIONS]
        for number, found in enumerate(names):
            name = found["last"] or found[0]
            if (tied := _TIED.match(text, found.end())) and (name.isupper() or is_number(tied["value"])):
                yield cls(mention.part(found.start(), tied.end()), name, stated=tied["value"])
                continue
            start = max(names[number - 1].end() if number else 0, found.start() - _REACH)
            end = min(names[number + 1].start() if names[number + 1 : number + 2] else len(text), found.end() + _REACH)
            after = [near for near in _NEARBY.finditer(text, found.end(), end + 10) if near.start() < end][:1]
            for near in after or (list(_NEARBY.finditer(text, start, found.start()))[-1:] if name.isupper() else []):
                both = mention.part(min(found.start(), near.start()), max(found.end(), near.end()))
                yield cls(both, name, stated=near[0])

    @property
    def names(self) -> tuple[str, ...]:
        return _LINE_LENGTH if " " in self.target else (self.target,)

    def check(self, lookup: Lookup) -> Outcome | None:
        stated = canonical(self.stated)
        files = list(dict.fromkeys(path for name in self.names for path in lookup.files_with(name)))[:30]
        files = [path for path in files if not is_test(path)] or files

        def values(tree: Tree) -> list[tuple[str, str]]:
            return [(path, value) for path in files for name in self.names for value in assignments(tree, path, name)]

        assigned = values(lookup.tree)
        if where := next((path for path, value in assigned if canonical(value) == stated), None):
            return Outcome("ok", f"as in {where}")
        assigned = [(path, value) for path, value in assigned if is_number(value) == is_number(self.stated)]
        if not assigned or _is_an_override(self.mention):
            return None
        sources = {path for path, _ in assigned}
        broke = lookup.broke(sources, lambda tree: any(canonical(value) == stated for _, value in values(tree)))
        return self._difference(assigned, broke, lookup)

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        """`NAME=value` more often says what to pass than what the value is."""
        return not re.match(r"\w+=\S", self.mention.text)

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        is_computed = "$" in (finding.now or "") and "$" not in self.stated
        return None if is_computed else with_value(self.mention, self.stated, finding.now)

    def _difference(self, assigned: list[tuple[str, str]], broke: FileChange | None, lookup: Lookup) -> Outcome | None:
        """The finding, if the number in the text was surely meant as the value. `assigned` has files and values."""
        if broke and (hidden := lookup.hidden_by(broke)):
            return unreadable(hidden)
        where, now = next((pair for pair in assigned if broke and pair[0] == broke.path), assigned[0])
        is_sole_value = len({canonical(value) for _, value in assigned}) == 1
        was_true_when_written = broke and broke.age < lookup.anchor(self.mention).age
        is_wrong_constant = is_sole_value and (broke or not is_configuration(where)) and _is_plainly_stated(self)
        if is_wrong_constant or (was_true_when_written and (is_sole_value or not self.target.isalpha())):
            found = differs(self.target, now.strip("\"'"), where, broke)
            return found if not broke or self._took_its_place(now, broke, lookup) else found._replace(now=None)
        if is_sole_value and not broke and lookup.is_partial_clone:
            return unchecked(Doubt.NO_HISTORY, f"not what {where} has, and this clone lacks the history to judge it")
        return None

    def _took_its_place(self, now: str, broke: FileChange, lookup: Lookup) -> bool:
        """A file may give the name several values, and one that it had all along belongs to something else."""
        before = lookup.as_of(broke.age + 1, [broke.path])
        had = {value for name in self.names for value in assignments(before, broke.path, name)}
        return now not in had or lookup.renamed_to(self.stated, broke, self.target) == now.strip("\"'")


def _is_plainly_stated(reference: Value) -> bool:
    text = reference.mention.text
    tied = _TIED.fullmatch(text, text.find(reference.target) + len(reference.target))
    return reference.target.isupper() and tied is not None and tied["tie"] not in ("=", " (", " | ")


def _is_an_override(mention: Mention) -> bool:
    """`DEBUG=1 make test` and "set `LOG_LEVEL=debug`" say what to pass, not what the value is."""
    at = mention.start - mention.sentence.start
    before, after = mention.sentence.text[max(0, at - 30) : at], mention.sentence.text[at + len(mention.text) :][:3]
    is_told = re.search(r"\b(?:set|setting|export|with|use|pass|when|if|try|or)\W{1,4}$", before.lower())
    return not mention.text[0].isdigit() and bool(
        is_told or (re.fullmatch(r"\w+=\S+", mention.text) and before[-1:] == "`" and re.match(r" [\w.]", after))
    )
