"""Checks counts of what a folder or a file holds: "3 crates in `crates/`".

There are many ways to count, so history picks one: the way that gave this number when the sentence was written.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from stilltrue.verify.evidence import manifests, versions
from stilltrue.verify.evidence.enumerations import sizes
from stilltrue.verify.evidence.syntax import is_code
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.evidence.versions import RUNTIMES, name_key
from stilltrue.verify.kinds._folders import NUMBERS, children, in_words, only_place, places
from stilltrue.verify.kinds._spelled import goes_on_to_list
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome
from stilltrue.verify.reference import Reference
from stilltrue.verify.spelling import extension

_COUNT = re.compile(
    rf"(?i)(?<![a-z\d_第十.,:/#~≈<>$-])(?P<number>[1-9]\d{{0,3}}|{'|'.join(NUMBERS)})"
    r"(?:(?: [a-z-]+){0,2}? (?P<noun>[a-zà-ÿ]{3,}s|(?-i:[A-Z]\w{3,}en?)|[а-я]{4,})\b"
    r"| ?(?:個|件|个|개|つ)|(?<=\d)(?= +\|))"
)
_A_LIMIT = re.compile(
    r"(?i)(?:most|least|than|to|about|around|over|under|max\w*|only|first|last|top|every|step|phase) $"
)
_OF_EACH = re.compile(r"(?i)(?:^\W*an?|\b(?:each|every|per)) (?!of the $)")
"""Before a number, these make it a count of what one member has: "each job takes 3 arguments"."""
_ONLY_SOME = re.compile(r"(?i) (?:main|key|primary|major|important) ")
_NUMBERED = re.compile(r"(?:\b[A-Z]{2,}|[CF]#) $")
"""Before a number, these make it a name: "PEP 420"."""
_UNITS = "lines seconds minutes hours days times steps hops ways bytes spaces chars characters".split()
_TEST = re.compile(
    r"(?m)^\s*(?:@test |@Test\b|(?:async )?def test_|(?:it|test)[( ][\"'`]|#\[(?:\w+::)?test\b|func Test|\[Fact)"
)
_OF_TESTS = ("", "tests", "cases")
_MOST_FILES = 2000
_FEWEST_ENTRIES = 6
"""Some block of a file has three or four lines by chance."""


@dataclass(frozen=True, eq=False)
class Count(Reference):
    """Its `target` is the noun that is counted, if the text has one."""

    whole: Mention

    FORMS = ("sentence", "entry")
    IS_A_FALLBACK = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        line = mention._replace(start=mention.sentence.start, text=mention.sentence.text)
        for found in _COUNT.finditer(line.text):
            noun, before = (found["noun"] or "").lower(), line.text[max(0, found.start() - 12) : found.start()]
            is_a_limit = _A_LIMIT.search(before) or re.match(
                r" (?:or (?:fewer|more|less)|per\b)", line.text[found.end() :]
            )
            is_of_each = _OF_EACH.search(line.text[: found.start()][-200:]) and f"{noun}/" not in line.text
            is_a_version = name_key("".join(before.split()[-1:])) in RUNTIMES or _NUMBERED.search(before)
            is_in_a_later_cell = "|" in before and line.text.find("|", 2) < found.start()  # the first numbers the row
            number = int(found["number"]) if found["number"].isdigit() else NUMBERS.get(found["number"].lower(), 0)
            if (
                number >= (2 if f"{noun}/" in line.text and noun else 3)
                and noun not in _UNITS
                and not (is_a_limit or is_of_each or is_a_version or _ONLY_SOME.search(found[0]))
                and (noun or is_in_a_later_cell or not found[0].isdigit())
            ):
                part = line.part(found.start() if noun else 0, found.end())
                yield cls(part._replace(form="sentence"), noun, mention, stated=str(number))

    def check(self, lookup: Lookup) -> Outcome | None:
        if (name := re.search(r"(\w+) $", self.mention.before)) and versions.declared(lookup.tree, name_key(name[1])):
            return None  # "Svelte 5 runes"
        for place in self._places(lookup):
            sources = [place] if place in lookup.tree.files else lookup.past.below(place)
            if len(sources) <= _MOST_FILES and (outcome := self._in(place, sources, lookup)):
                return outcome
        return None

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        return finding.now is not None or self.target in _OF_TESTS

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        """In words if it was in words. A count of a list that the memory goes on to give needs a new item as well."""
        *_, old = _COUNT.finditer(self.mention.text + " |")
        if not finding.now or finding.now == "1" or goes_on_to_list(self.mention, int(self.stated)):
            return None
        new = finding.now
        if not old["number"].isdigit():
            new = in_words(int(new), like=old["number"].lower())
            new = new.upper() if old["number"].isupper() else new.title() if old["number"].istitle() else new
        return self.mention.text[: old.start("number")] + new + self.mention.text[old.end("number") :]

    def _places(self, lookup: Lookup) -> list[str]:
        """Those that the sentence names, or else a folder that bears the noun: first the memory's own."""
        if self.target == "dependencies":
            return lookup.tree.named("package.json")[:1]
        if named := places(self.whole, lookup):
            return named
        if re.search(r"(?i)\ball $", self.mention.before) and not self.mention.text[0].isdigit():
            return []  # "all three packages" are those that were just named
        home = lookup.home or ""
        if self.target and home.rpartition("/")[2] == self.target:
            return [home]
        return list(filter(None, [only_place(self.target, lookup)]))

    def _in(self, place: str, sources: list[str], lookup: Lookup) -> Outcome | None:
        stated, now = int(self.stated), self._counts(lookup.tree, place)
        if stated in now.values():
            return Outcome("ok", f"as in {place}")
        age = lookup.anchor(self.mention).age
        then = self._counts(lookup.as_of(age, sources), place)
        way = min(then, key=lambda way: abs(then[way] - stated), default="")
        is_its_way = way in now and abs(then[way] - stated) <= stated // 8  # people miscount long lists a little
        if not is_its_way or not now[way] or abs(now[way] - stated) <= abs(then[way] - stated):
            return None
        broke = lookup.broke(
            sources, lambda tree: self._counts(tree, place).get(way) == then[way], edits=sources == [place]
        )
        # Otherwise its writer may count in a way that we do not know, or the numbers agreed by chance.
        is_of_all = way == "tests" and not re.match(r" \w", self.mention.after)  # and not "3 tests for the parser"
        is_exact = then[way] == stated and (is_of_all or now[way] <= 2 * stated)
        have_parted = any(now.get(other, now[way]) != now[way] for other in then if then[other] == stated)
        number = str(now[way]) if is_exact and not have_parted else None
        return Outcome("differs", f"{place} has {now[way]}", place, number, broke) if broke else None

    def _counts(self, tree: Tree, place: str) -> dict[str, int]:
        """Each way of counting what is at a place, the likeliest first."""
        if place.endswith("package.json"):
            return {"dependencies": len(manifests.table(manifests.parse(place, tree.text(place)), "dependencies"))}
        if place in tree.files and self.target in _OF_TESTS:
            return {"tests": len(_TEST.findall(tree.text(place)))}
        if place in tree.files:
            stems = [word.lower().removesuffix("s") for word in re.findall(r"[^\W\d]{4,}", self.mention.onward(50))[:4]]
            return sizes(tree.text(place), stems) if is_code(place) and int(self.stated) >= _FEWEST_ENTRIES else {}
        if self.target in ("tests", "cases"):
            return {}
        names = children(tree, place)
        by_type = Counter(extension(name) or "/" for name in names)
        everything = Counter(f"all {extension(path)}" for path in tree.below(place))
        return dict(by_type.most_common(2)) | {"names": len(names)} | dict(everything.most_common(1))
