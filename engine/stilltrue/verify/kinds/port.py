"""Checks stated ports: "port 8080", `localhost:3000`."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Self

from stilltrue.verify.evidence.syntax import is_test
from stilltrue.verify.kinds._names import replacement_of
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, unchecked
from stilltrue.verify.reference import Reference
from stilltrue.verify.statuses import Doubt

_STATED = re.compile(
    r"(?:\b(?:[Pp]ort[ao]?|puerto|listens? on)\b|ポート|端口|포트|порт|localhost|127\.0\.0\.1)"
    r"(?: is|:|：)?[ *`(]{0,4}(\d{4,5})(?![\d.]\d|\d)|(?<![\d.])(\d{4,5})[ `]{0,2}(?:端口|番?ポート|번? ?포트)"
)
_ABOUT_PORTS = re.compile(r"(?i)port|listen|addr|host|expose|bind|url|serve|:\d{4}|\d:\d")


class Port(Reference):
    FORMS = ("sentence",)

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        if re.search(r"\d{4}", mention.text):
            for found in _STATED.finditer(mention.text):
                port = found[1] or found[2]
                yield cls(mention.part(*found.span()), port, stated=port)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.target,)

    def check(self, lookup: Lookup) -> Outcome:
        port = self.target
        uses = islice((use for use in lookup.uses(port) if not is_test(use.path)), 500)
        if where := next((use.path for use in uses if _ABOUT_PORTS.search(use.before + port)), None):
            return Outcome("ok", f"as in {where}")
        if not lookup.find(port) and (removal := lookup.removal(port)):
            change = removal.change
            lines = (line for line in lookup.text(change.path, change.old).splitlines() if port in line)
            replaced = (
                replacement_of(port, removal.change, removal.places, lookup)
                if any(map(_ABOUT_PORTS.search, lines))
                else None
            )
            now, change = replaced or (None, change)
            if now and now.isdigit():
                return Outcome("differs", f"{change.path} has {now}", change.path, now, change)
        return unchecked(Doubt.NEVER_SEEN, "the repository does not set this port")

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        return self.mention.text.replace(self.stated, finding.now) if finding.now else None
