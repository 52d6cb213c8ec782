"""Checks the repository's own skills, slash commands and subagents, which notes call by name: `/release`."""

import re
from collections.abc import Iterator
from typing import Self

from stilltrue.store.guides import PORTABLE
from stilltrue.verify.evidence.syntax import is_test
from stilltrue.verify.evidence.tree import Paths
from stilltrue.verify.kinds._spelled import unless_said
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome
from stilltrue.verify.reference import Reference

_CALL = re.compile(r"(?:/|\$(?=\w+-\w))(?P<slashed>[a-z][\w-]+)(?: .*)?|(?P<bare>[a-z\d]+(?:-[a-z\d]+)+)")
_IN_PROSE = re.compile(r"(?<![\w./@-])[a-z]++(?:-[a-z]++)++(?![\w/-]|\.\w)")
_PAGE = re.compile(
    rf"(?:{PORTABLE.pattern}|(?:^|/)skills(?=/))/(?:[^/]+/)*?(?P<name>[\w-]+)(?:/SKILL|\.agent|\.prompt)?\.md$", re.I
)
"""A plugin keeps its skills outside the hosts' folders."""


class Skill(Reference):
    FORMS = ("code", "word", "sentence")
    IS_A_FALLBACK = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        found = _CALL.fullmatch(mention.text) if mention.form != "sentence" else None
        if found and (found["slashed"] or mention.form == "code"):
            group = found.lastgroup or 0
            yield cls(mention.part(0, found.end(group)), found[group])

    @classmethod
    def recognise(cls, mention: Mention, lookup: Lookup) -> Iterator[Self]:
        """Prose calls a subagent by its name, as it would a colleague. A skill's name there may be a mere phrase."""
        for found in _IN_PROSE.finditer(mention.prose) if mention.form == "sentence" else ():
            if found[0] in lookup.subagents:
                yield cls(mention.part(*found.span()), found[0])

    def check(self, lookup: Lookup) -> Outcome | None:
        """Any file or folder of its name may be the same skill, now kept in a plugin or behind a link."""
        pages = [path for path in self._bearers(lookup.past) if _name_of(path) == self.target]
        if not pages:
            return None
        if self._bearers(lookup.tree) or lookup.tree.ending_with(self.target):
            return Outcome("ok")
        fates = [fate for path in pages if (fate := lookup.fate(path))]
        fate = min(fates, key=lambda fate: fate.removal.age, default=None)
        if not fate or not self.broke_since_written(fate.removal, lookup):
            return None
        path = fate.removal.path
        if lookup.ignores(path) or lookup.link_above(path) or self._is_installed(lookup):
            return None
        name = _name_of(fate.now) if fate.now and not fate.doubtful else None
        now = name and self.mention.text.replace(self.target, name)
        return Outcome("missing", f"{path} was {'renamed' if now else 'deleted'}", path, now, fate.removal)

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        return unless_said(finding.now, self.mention)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.target,)

    def _bearers(self, paths: Paths) -> list[str]:
        ends = (".md", ".agent.md", ".prompt.md", "/SKILL.md")
        return [path for end in ends for path in paths.ending_with(self.target + end)]

    def _is_installed(self, lookup: Lookup) -> bool:
        """Whether a manifest or a script still has the name, and so may get it from elsewhere."""
        holders = (use.path for use in lookup.uses(self.target) if not is_test(use.path))
        return any(path.endswith((".json", ".yml", ".yaml", ".toml", ".sh")) for path in holders)


def _name_of(path: str) -> str | None:
    """What the skill, command or subagent in this file is called. A skill's other pages are none."""
    found = _PAGE.search(path)
    return found["name"] if found and ("/skill" not in f"/{path}" or path.endswith("/SKILL.md")) else None
