"""Checks links to a heading, in another markdown file or in the memory itself."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Self
from unicodedata import normalize
from urllib.parse import unquote

from stilltrue.base.files import Edit
from stilltrue.store.markdown import heading_slug
from stilltrue.store.memory import is_memory_name
from stilltrue.verify.evidence.heirs import Declaration
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.kinds._renames import Reader, renamed, with_heir
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.reference import Reference

_HEADING = re.compile(r"(?m)^ {0,3}#{1,6}[ \t]+(.+?)[ \t#]*$|^(\S.*)\n[=-]{3,}$")
_NAMED = re.compile(r"""(?:id|name)=["']([^"']+)|\{#([\w-]+)""")


@dataclass(frozen=True, eq=False)
class Heading(Reference):
    file: str

    FORMS = ("fragment", "code")

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        file, _, fragment = unquote(mention.text.removeprefix("mdc:")).partition("#")
        is_a_page = is_memory_name(file) or (not file and mention.form == "fragment")
        if is_a_page and _key(fragment) and not re.fullmatch(r"L\d+.*|top", fragment):
            yield cls(mention, fragment, file)

    def check(self, lookup: Lookup) -> Outcome | None:
        file = self.file or lookup.file_name
        places = (posixpath.normpath(posixpath.join(base, file)).lstrip("/") for base in (lookup.home or "", ""))
        path = next((place for place in places if place in lookup.tree), None)
        if not path or not lookup.tree.can_read(path) or (not self.file and lookup.home is None):
            return None

        def held(tree: Tree) -> bool:
            return not {_key(self.target), _key(re.sub(r"-\d$", "", self.target))}.isdisjoint(_anchors(tree.text(path)))

        if held(lookup.tree):
            return Outcome("ok", f"as in {path}")
        return Outcome(
            "missing", f"{path} has no such heading", path, broke=lookup.broke([path], held), proof=Proof.CLOSED_LIST
        )

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        path, age = finding.where, finding.broke.age + 1 if finding.broke else 0
        titles = [title for title in _sections(lookup.as_of(age, [path]), path) if _key(title) == _key(self.target)]
        reader = Reader(_sections, lambda tree, path, title: _sections(tree, path).get(title))
        found = renamed(titles[0], [path], reader, lookup) if titles else None
        if not found or found.path != path or heading_slug(titles[0]) != self.target.lower():
            return finding
        return with_heir(finding, found, f"#{heading_slug(found.name)}")

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        return finding.now and self.mention.text.partition("#")[0] + finding.now

    def edit(self, finding: Outcome, home: str | None) -> Edit | None:
        """A link's label changes with it if it ends in the same fragment."""
        edit, sentence = super().edit(finding, home), self.mention.sentence
        before = sentence.text[: self.mention.start - sentence.start]
        label = re.search(rf"#{re.escape(self.target)}(`?\]\()$", before)
        return (
            Edit(edit.start - len(label[0]), edit.end, f"{finding.now}{label[1]}{edit.new}") if edit and label else edit
        )


def _sections(tree: Tree, path: str) -> dict[str, Declaration]:
    """The text under each title, between the titles on either side."""
    text = tree.text(path)
    headings = list(_HEADING.finditer(text))
    titles = ["", *map(_title, headings), ""]
    ends = [*(found.start() for found in headings[1:]), len(text)]
    return {
        titles[at + 1]: Declaration(path, text[found.end() : ends[at]], (titles[at], titles[at + 2]))
        for at, found in enumerate(headings)
    }


def _title(heading: re.Match[str]) -> str:
    """Without tags and link targets. In a code span, `<T>` is text."""
    return re.sub(r"(`[^`]*`)|\]\([^)]*\)|<[^>]*>", lambda found: found[1] or "", heading[1] or heading[2])


@lru_cache(maxsize=64)
def _anchors(text: str) -> frozenset[str]:
    titles = map(_title, _HEADING.finditer(text))
    return frozenset(map(_key, (*titles, *(found[1] or found[2] for found in _NAMED.finditer(text)))))


def _key(title: str) -> str:
    """Its letters and digits. Sites differ in what they make of the rest."""
    return "".join(filter(str.isalnum, normalize("NFC", title).lower()))
