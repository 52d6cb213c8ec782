"""Checks each name in a run such as "login, push, status": one of the newest commits deleted it from among the others.

An ordinary word is all over any repository. Its neighbours show which folder is meant.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.recent import bare_name
from stilltrue.verify.evidence.tree import Paths
from stilltrue.verify.kinds._folders import children
from stilltrue.verify.kinds._places import defines
from stilltrue.verify.kinds._thinned import is_outdated_by
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.reference import Reference
from stilltrue.verify.spelling import extension

_ITEM = r"[`*]{0,3}[A-Za-z]\w*+(?:-\w++)*+/?[`*]{0,3}"
_RUN = re.compile(rf"(?<![\w./`*-]){_ITEM}(?:(?:,? (?:and|or) |, | [/+] |、){_ITEM}){{2,40}}(?![./-]?\w)", re.A)
_NAME = re.compile(r"\b(?!(?:and|or|etc)\b)\w[\w-]{2,}", re.A)
_ENOUGH = 4
"""So many of the others show the folder, however long the run is."""


@dataclass(frozen=True, eq=False)
class Listed(Reference):
    others: frozenset[str]
    """In lower case."""

    FORMS = ("sentence", "sample", "entry")
    IS_A_FALLBACK = True
    IS_A_LAST_RESORT = True
    OVERRULES = True

    @classmethod
    def recognise(cls, mention: Mention, lookup: Lookup) -> Iterator[Self]:
        line = mention.with_what_stands_beside()
        is_code = mention.form == "sample" and "\0" in mention.prose
        for run in () if is_code or lookup.is_in_a_guide else _RUN.finditer(line.text.replace("\xa0", " ")):
            names = list(_NAME.finditer(line.text, *run.span()))
            for name in (name for name in names if lookup.deleted(name[0])):
                others = frozenset(other[0].lower() for other in names) - {name[0].lower()}
                yield cls(line.part(*name.span()), name[0], others)

    def check(self, lookup: Lookup) -> Outcome | None:
        for path, change in lookup.deleted(self.target).items():
            folder = posixpath.dirname(path)
            had, has = (self.others & _names_in(folder, paths) for paths in (lookup.past, lookup.tree))
            is_their_folder = has and len(had) >= max(2, min(len(self.others) * 2 / 3, _ENOUGH))
            is_gone = self.target.lower() not in _names_in(folder, lookup.tree) and not lookup.ignores(path)
            is_a_tray = {extension(file) for file in lookup.past.below(path)} == {"md"}  # pages pass through it
            is_stale = is_their_folder and is_gone and not (is_a_tray or self._went_next_door(folder, change, lookup))
            if is_stale and is_outdated_by(change, self, lookup):
                reason = f"no longer in {folder}, unlike the others named with it"
                return Outcome("missing", reason, path, broke=change, proof=Proof.SLIGHT)
        return None

    def _went_next_door(self, folder: str, removal: FileChange, lookup: Lookup) -> bool:
        """Whether the same commit defined it in another file of the folder."""
        edits = (one for one in lookup.made_with(removal) if one.new and posixpath.dirname(one.path) == folder)
        return any(defines(lookup.tree, one.path, self.target.lower()) for one in edits)


def _names_in(folder: str, paths: Paths) -> set[str]:
    return set(map(bare_name, children(paths, folder)))
