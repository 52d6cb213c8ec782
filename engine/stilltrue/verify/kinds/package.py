"""Checks the names of the repository's own packages, as in `@shop/api/client` or a Go module's path."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.packages import is_only_a_packages, name_in
from stilltrue.verify.evidence.syntax import is_test
from stilltrue.verify.kinds._spelled import unless_said
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.reference import Reference

_NAME = re.compile(r"(?<![\w@./\\-])@?[A-Za-z][\w.-]*+(?:/[\w.-]++)*+", re.A)


@dataclass(frozen=True, eq=False)
class Package(Reference):
    manifest: str

    FORMS = ("sentence", "command", "sample", "entry")
    IS_A_FALLBACK = True

    @classmethod
    def recognise(cls, mention: Mention, lookup: Lookup) -> Iterator[Self]:
        """The longest name that a word starts with."""
        former, words = lookup.former_packages, mention.with_what_stands_beside()
        for found in _NAME.finditer(words.text) if former else ():
            written = found[0].rstrip(".")
            while "/" in written and written not in former:
                written = written.rpartition("/")[0]
            is_a_crate = words.text.startswith("::", found.end())
            name = written.replace("_", "-") if is_a_crate and written not in former else written
            if name in former and (is_a_crate or is_only_a_packages(name, former[name])):
                yield cls(words.part(found.start(), found.start() + len(written)), name, former[name])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.target, self.mention.text]))

    def check(self, lookup: Lookup) -> Outcome | None:
        """A program or a folder may keep the name, and the code may go on using the package as it was published."""
        uses = (use for name in self.names for use in lookup.uses(name))
        is_in_use = any(not (use.is_a_trace or is_test(use.path) or use.before.endswith("/")) for use in uses)
        if is_in_use or any(map(lookup.tree.ending_with, self.names)):
            return None
        broke = lookup.broke([self.manifest], lambda tree: name_in(tree, self.manifest) == self.target)
        if not broke or not self.broke_since_written(broke, lookup) or lookup.hidden_by(broke):
            return None
        if now := self._new_name(broke, lookup):
            return Outcome("missing", "the package has a new name", self.manifest, now, broke)
        return Outcome("missing", "no longer a package here", self.manifest, broke=broke, proof=Proof.SLIGHT)

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        return unless_said(finding.now, self.mention)

    def _new_name(self, broke: FileChange, lookup: Lookup) -> str | None:
        """Manifests are much alike, so one that is gone is followed by its folder."""
        path, (folder, file) = self.manifest, posixpath.split(self.manifest)
        added = (change.path for change in lookup.made_with(broke) if not change.old)
        if path in lookup.tree and any(other.startswith(folder) and other.endswith(f"/{file}") for other in added):
            return None  # it may have gone into a workspace, whose root this now is
        if path not in lookup.tree:
            fate = lookup.fate(path if folder in lookup.tree else folder)
            if not (fate and fate.now) or fate.doubtful:
                return None
            path = fate.now if folder in lookup.tree else f"{fate.now}/{file}"
        name = name_in(lookup.tree, path)
        return (name if self.mention.text == self.target else name.replace("-", "_")) or None
