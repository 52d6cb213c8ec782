"""Checks a list given as complete: it named all of a folder's entries, or of a list in the code, and one has come."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

from stilltrue.store.markdown import Block
from stilltrue.store.secrets import find_secrets, speaks_of_a_secret
from stilltrue.verify.evidence.enumerations import siblings
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.syntax import Role, is_test
from stilltrue.verify.evidence.tree import Paths, Tree
from stilltrue.verify.kinds._folders import NUMBERS, children
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention, Sentence
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.reference import Reference
from stilltrue.verify.spelling import extension

_COMPLETE = re.compile(
    r"(?i)\b(?:all|every|complete|full|exactly|only|alle|todos|todas|tous)\b|全て|すべて|全部|所有|모든|все"
)
_OPEN = re.compile(r"(?i)\b(?:e\.g|etc|such as|includ\w+|like|some|key|main|examples?)\b|…|\.\.\.")
_NAME = re.compile(r"`([\w.@/-]+)(?:\([^`]*)?`")
_COUNTED = re.compile(
    rf"(?i)(?P<lead>(?<![\w.,~-])(?P<count>\d\d?|{'|'.join(NUMBERS)})(?: [\w-]+){{1,3}})\**(?::\** | \(| [—–] )"
    r"(?P<names>(?:`?[\w.@/-]++`?(?:,? (?:and|or) |, )){2,40}+`?[\w.@/-]++`?)(?:(?<=\.)|(?=[).;]|\s*$|\s*\|))"
)
_HEADS_A_ROW = re.compile(r"\| *\**([\w.-]+)\** *\|")
_FEWEST, _MOST_FILES = 3, 6


@dataclass(frozen=True, eq=False)
class Members(Reference):
    listed: tuple[str, ...]

    FORMS = ("list", "sentence")
    IS_A_FALLBACK = True

    @classmethod
    def recognise(cls, mention: Mention, lookup: Lookup) -> Iterator[Self]:
        """Its mention is the words that call the list complete."""
        whole = mention
        if mention.form == "list":
            first = mention.items[0]
            leads = [text for text in (*first.headings[-1:], *first.leads) if "|" not in text]
            lead = leads[-1] if leads else ""
            names = [found[1] for item in mention.items if (found := _name_in(item))]
            line = lead.rpartition("\n")[2]
            at = lookup.memory_text.rfind(line, 0, mention.start)
            mention = Mention("list", at, line if at >= 0 else "", Sentence(at, line, line, first))
        elif counted := _counted_and_listed(mention):
            mention, names = counted
            lead = mention.text
        else:
            lead, rest, *_ = *re.split(r"[:：]| are(?= `)", mention.text, maxsplit=1), ""
            names, mention = _NAME.findall(rest), mention.part(0, len(lead))
        if len(names) < _FEWEST or not mention.text or _OPEN.search(lead + whole.sentence.text[-40:]):
            return
        counts = {NUMBERS.get(word) or word for word in re.findall(r"\w+", lead.lower())}
        is_complete = _says_all(lead) or counts & {len(names), str(len(names))}
        # The names that were sought are stored.
        if is_complete and not (
            speaks_of_a_secret(re.sub(r"s\b", "", lead)) or any(find_secrets(f"{lead}\n{whole.text}"))
        ):
            yield cls(mention, names[0].rstrip("/"), tuple(names))

    @property
    def names(self) -> tuple[str, ...]:
        return self.listed

    def check(self, lookup: Lookup) -> Outcome | None:
        return self._in_a_folder(lookup) or self._in_the_code(lookup)

    def _in_the_code(self, lookup: Lookup) -> Outcome | None:
        """It does not say what was added, which may be a secret."""
        listed = set(self.listed)
        holders = set.intersection(*(set(lookup.files_with(name)) for name in listed))
        first = lookup.find(self.listed[0]) if holders else None
        if first and first.role == Role.DEFINITION and first.path in holders:
            holders = {first.path}  # those who use them may need no more
        files = sorted(path for path in holders if not is_test(path))[:_MOST_FILES]
        for path in files:
            longer = (one for one in siblings(lookup.tree.text(path), path, listed) if one > listed)
            now = min(longer, key=len, default=None)
            held = partial(_has_exactly, listed, path)
            was_whole = now and any(held(lookup.as_of(age, [path])) for age in self._last_extended(lookup))
            if now and was_whole and (broke := lookup.broke_since(self.mention, [path], held)):
                return _outgrown(path, f"{len(now - listed)} more", broke)._replace(proof=Proof.SLIGHT)
        return None

    def _last_extended(self, lookup: Lookup) -> tuple[int, int]:
        """The age at which the newest name was listed, and the next, in case the code followed the note."""
        age = min(lookup.anchor(self.mention._replace(text=name)).age for name in (self.mention.text, *self.listed))
        return age, max(age - 1, 0)

    def _in_a_folder(self, lookup: Lookup) -> Outcome | None:
        listed, names = set(map(_stem, self.listed)), dict.fromkeys([self.target, self.target.lower()])
        first = [path for name in names for path in (*lookup.tree.ending_with(name), *lookup.tree.with_stem(name))]
        for place in first[:3]:
            folder, kind = posixpath.dirname(place), extension(place)
            now = _members(lookup.tree, folder, kind)
            if now == listed:
                return Outcome("ok", f"as in {folder}")
            if folder and now > listed:
                held = partial(_holds_exactly, listed, folder, kind)
                if broke := lookup.broke_since(self.mention, lookup.past.below(folder), held, edits=False):
                    return _outgrown(folder, ", ".join(sorted(now - listed)[:5]), broke)
        return None


def _says_all(lead: str) -> bool:
    """In "All writes go through `db/`:", the word is about something other than the list."""
    return bool(_COMPLETE.search(lead)) and not re.match(r"(?i)\W*(?:all|every)\b.* (?:in|through|via|to) `", lead)


def _counted_and_listed(sentence: Mention) -> tuple[Mention, list[str]] | None:
    """The count and the names in "3 engines (slurm, k8s and flux)", where they need no backticks."""
    for found in _COUNTED.finditer(sentence.text):
        names = re.findall(r"[\w.@/-]*\w", re.sub(r" (?:and|or) ", " ", found["names"]))
        if str(NUMBERS.get(found["count"].lower()) or found["count"]) == str(len(names)):
            return sentence.part(*found.span("lead")), names
    return None


def _name_in(item: Block) -> re.Match[str] | None:
    return _HEADS_A_ROW.match(item.text) or _NAME.search(item.text)


def _outgrown(place: str, added: str, broke: FileChange) -> Outcome:
    return Outcome("differs", f"the list is given as complete, and {place} also has {added}", place, broke=broke)


def _has_exactly(names: set[str], path: str, tree: Tree) -> bool:
    return names in siblings(tree.text(path), path, names)


def _holds_exactly(names: set[str], folder: str, kind: str, tree: Tree) -> bool:
    return _members(tree, folder, kind) == names


def _members(paths: Paths, folder: str, kind: str) -> set[str]:
    """The entries that have this extension, or that are folders if it is empty."""
    return {_stem(name) for name in children(paths, folder) if extension(name) == kind and not is_test(f"/{name}")}


def _stem(name: str) -> str:
    return posixpath.basename(name.rstrip("/")).partition(".")[0].lower()
