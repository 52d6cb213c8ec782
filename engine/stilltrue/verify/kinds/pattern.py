"""Checks the globs in a rule's frontmatter. A rule whose files have all moved away is never loaded again."""

import posixpath
import re
from collections.abc import Iterator
from typing import Self

from stilltrue.base.globs import matches
from stilltrue.verify.evidence.tree import Paths
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof, unchecked, unreadable
from stilltrue.verify.reference import Reference
from stilltrue.verify.statuses import Doubt

_FIXED_PART = re.compile(r"(?:[^*?{/]+(?:/|$))*")
_HEADS_A_PACKAGE = re.compile(r"/(?:mod|index|__init__)\.\w+")
"""When `git.rs` has become `git/mod.rs`, its code spreads over the folder."""


class Pattern(Reference):
    FORMS = ("pattern",)

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        if re.search(r"\w", mention.text) and not mention.text.startswith(("!", "~", "../")):
            yield cls(mention, mention.text.removeprefix("./").lstrip("/"))

    def check(self, lookup: Lookup) -> Outcome | None:
        package = re.split(r"(?:^|/)\.", lookup.home or "")[0]  # the folder that holds `.claude` or `.cursor`
        readings = [f"{package}/{self.target}", self.target] if package else [self.target]
        if "/" not in self.target.rstrip("/"):
            readings = [f"**/{self.target}"]
        if any(any(_matching(pattern, lookup.tree)) for pattern in readings):
            return Outcome("ok")
        if not _fixed_part(self.target) and "/" not in self.target.removeprefix("**/"):
            return None  # `*.vue` is about a type of file, which may come back
        return next(filter(None, (_lost(pattern, lookup) for pattern in readings)), None)

    def excuse(self, finding: Outcome, hedge: object, lookup: Lookup) -> str:
        return "a rule for files that are yet to come" if self.was_gone_when_written(finding, lookup) else ""

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        if not finding.now or re.search(r"""[\s"'#:]""", finding.now.replace(", ", ",")):
            return None
        package = finding.where.removesuffix(self.target)
        lead = self.mention.text.removesuffix(self.target)
        return lead + finding.now.removeprefix(package) if finding.now.startswith(package) else None

    def caution(self, finding: Outcome, files: Paths) -> str:
        return "" if finding.now and finding.proof != Proof.WEAK else "it decides which files the rule applies to"


def _lost(pattern: str, lookup: Lookup) -> Outcome | None:
    """What became of the files that it matched. None if there were none."""
    removals = (change for path in _matching(pattern, lookup.past) for change in lookup.changes(path)[:1])
    if not (last := min((change for change in removals if not change.new), default=None)):
        return None
    if link := lookup.link_above(last.path):
        return unreadable(link)
    if lookup.ignores(last.path):
        return unchecked(Doubt.IGNORED)
    old = _fixed_part(pattern)
    fate = lookup.fate(old) if old and old not in lookup.tree else None
    if fate and fate.now and _HEADS_A_PACKAGE.fullmatch(fate.now.removeprefix(posixpath.splitext(old)[0])):
        return Outcome("moved", "moved", pattern, f"{posixpath.dirname(fate.now)}/**", last, Proof.LIKENESS)
    if fate and fate.now and any(_matching(now := fate.now + pattern[len(old) :], lookup.tree)):
        return Outcome("moved", "moved", pattern, now, last, Proof.WEAK if fate.doubtful else Proof.HISTORY)
    return Outcome("missing", "the rule applies to no file any more", broke=last)


def _fixed_part(pattern: str) -> str:
    """The folder or file that it names before any wildcard."""
    found = _FIXED_PART.match(pattern)
    return found[0].rstrip("/") if found else ""


def _matching(pattern: str, paths: Paths) -> Iterator[str]:
    literal = max(re.split(r"[*?/]|\{.*\}|\[.*\]", pattern), key=len)
    return (path for path in paths.files if literal in path and matches(path, pattern))
