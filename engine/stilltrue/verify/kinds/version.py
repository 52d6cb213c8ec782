"""Checks stated versions of runtimes and dependencies: "Node 20+", "React 18", `astro@5.1`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Self

from stilltrue.verify.evidence import versions
from stilltrue.verify.evidence.manifests import serves
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.evidence.versions import RUNTIMES, Declared, name_key
from stilltrue.verify.kinds.dependency import perhaps_replaced
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof, unreadable
from stilltrue.verify.reference import Reference

_NUMBER = re.compile(
    r"(?:(?<![\w.$#/-])|(?<=C\+\+))(?:>=|≥|[\^~])? ?v?\d{1,4}(?:\.(?:\d{1,4}|x)){0,2}"
    r"(?:\+| \(?or (?:later|higher|newer|above)|以上| 이상)?"
    r"(?![A-Za-z0-9%/+]|[.,-]\d|\.x| ?[-–] ?\d"
    r"| (?i:files|tests|errors|times|packages|components|workers|threads|syntax|features|style|structure|layout"
    r"|(?:or|and) (?:earlier|older|below|lower)))"
)
_NAME = re.compile(
    r"(?<![\w./@-])((?:[\w.@/-]+ ){0,2}?[\w.@/-]*(?:[A-Za-z]\d?|C\+\+))[*`]{0,3}(?: \([\w ]{1,20}\))?"
    r"(?: version(?: is)?| is (?:pinned (?:to|at)|at)(?: version)?|:|@|==| =|(?P<dash> [-–—]))?"
    r"[*`]{0,3} *(?:\(version |(?P<cell>\|)|\()? *[*`\"]{0,3}$",
    re.A,
)
_DIGITS = re.compile(r"\d+(?:\.\d+)*")
_BOUND = re.compile(r"[>≥+]|or |以上|이상")
_ONE_VERSION = re.compile(
    rf"(?:[>~=^]+ ?)?v?(?P<number>{_DIGITS.pattern})(?P<stage>-?(?:alpha|beta|rc)[.\d]*)?(?:\.[x*])?(?:,? ?<.*)?"
)
"""A pin or a lower bound, as opposed to a choice of several or an upper bound."""
_STANDARDS = ("uuid", "oauth", "openapi", "swagger", "http", "tls", "jsonrpc", "yaml")
"""Packages bear these names, but "UUID v4" is a version of the standard."""
_LONGEST_STATEMENT = 30
"""In words. A sentence that says what the project runs on is short."""
_IN_THAT_VERSION = re.compile(r"(?:^\W*|[,;—–(] ?|\b(?:available|added|introduced|removed|deprecated) )[Ii]n `?$")
_WHAT_IT_DOES = re.compile(r"[`*]* (?!required|used|based)(?:[a-z]+ed|brought|allows|lets|adds|introduces) \w+ \w")
"""As in "In Laravel 11, …" and "Laravel 11 allows …", which stay true of that version."""
_NOT_NOW = {"since", "from", "before", "until", "after", "to", "than", "unlike", "below", "above", "vs", "against"}


class Version(Reference):
    FORMS = ("sentence",)
    IS_A_GUESS = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        if not re.search(r"\d", mention.text):
            return
        for number in _NUMBER.finditer(mention.text):
            start = max(0, number.start() - 70)
            named = _NAME.search(mention.text[start : number.start()])
            if named and not (number[0].strip().isdigit() and _may_be_a_count(named)):
                words = re.sub(r"(?i) version$", "", named[1]).split(" ")
                if not _NOT_NOW.isdisjoint(mention.text[start : start + named.end(1)].lower().split()[-3:]):
                    continue
                starts = (first for first, word in enumerate(words) if word.strip("-./"))
                for first in starts:  # "React Native 0.79" is about React Native, and failing that Native
                    name = " ".join(words[first:])
                    at = start + named.start(1) + named[1].index(name)
                    yield cls(mention.part(at, number.end()), name, stated=number[0].strip())

    def check(self, lookup: Lookup) -> Outcome | None:
        key, stated = name_key(self.target), self.stated
        if re.match(r"[a-z]+ \d+ [a-z]+s\b", self.mention.onward(60)):
            return None  # "the next 3 steps"
        if key == "rust" and re.fullmatch(r"20\d\d", stated):
            key = "edition"
        if key in _STANDARDS and stated.count(".") < 2:
            return None
        if key.endswith("js") and not versions.declared(lookup.tree, key):
            key = key.removesuffix("js")  # InversifyJS, D3.js
        if not (declared := _nearest(key, lookup)):
            return self._dropped(key, lookup)
        if _agrees(stated, declared):
            return self._unpinned(key, declared, lookup) or Outcome(
                "ok", f"{declared[0].path} has {declared[0].version}"
            )
        sources = {entry.path for entry in declared}
        broke = lookup.broke(sources, lambda tree: _agrees(stated, versions.declared(tree, key)))
        if not broke and not _is_plainly_older(stated, declared[0]):
            return None
        now = next((entry for entry in declared if entry.is_minimum), declared[0])
        proof = Proof.HINT if self._dates_a_feature or _is_a_siblings(now.path, lookup) else Proof.HISTORY
        return Outcome("differs", f"{now.path} has {now.version}", now.path, now.version, broke, proof)

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        """Where manifests disagree, the sentence meant the one whose change made it false."""
        if finding.status == "missing":
            return perhaps_replaced(finding, lookup)
        declared = _nearest(name_key(self.target), lookup)
        if len({_numbers(entry.version) for entry in declared}) < 2 or _BOUND.search(self.stated):
            return finding
        quoted = self._quoted_from(lookup)
        if finding.broke and quoted and finding.broke.path not in quoted:  # its range only allowed the number
            meant = {entry.version: entry.path for entry in declared if entry.path in quoted}
            if len(meant) != 1:
                return finding._replace(now=None)
            [(now, path)] = meant.items()
            return finding._replace(reason=f"{path} has {now}", where=path, now=now)
        changed = {entry.version for entry in declared if finding.broke and entry.path == finding.broke.path}
        if len(changed) != 1 or not finding.broke:
            is_a_step_up = finding.now in changed and _numbers(finding.now or "") > _numbers(self.stated)
            return finding if is_a_step_up else finding._replace(now=None)
        now, path = changed.pop(), finding.broke.path
        if _numbers(now) < _numbers(self.stated) < max(_numbers(entry.version) for entry in declared):
            return finding._replace(now=None)  # it only lags behind the one that was meant
        return finding._replace(reason=f"{path} has {now}", where=path, now=now)

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        """The new number to as many places as the old one had, between the same signs."""
        old, new = _DIGITS.search(self.stated), _ONE_VERSION.fullmatch(finding.now or "")
        if not (old and new) or re.match(r"-(?:alpha|beta|rc)", self.mention.after):
            return None
        listed_next = re.match(r"[`*]*(?:,| or| and| /) `?(\d+[.\d]*)", self.mention.after)
        if listed_next and _numbers(new["number"]) >= _numbers(listed_next[1]):
            return None  # the whole list would have to change
        places = old[0].count(".") + 1
        if _BOUND.search(self.stated) and (finding.now or "").startswith(">"):  # 22.0 does not satisfy `>=22.6`
            places = max(places, re.sub(r"(?:\.0)+$", "", new["number"]).count(".") + 1)
        number = ".".join([*new["number"].split("."), "0", "0"][:places])
        if places == 3:
            number += new["stage"] or ""
        return self.mention.text.removesuffix(self.stated) + self.stated.replace(old[0], number, 1)

    @property
    def _dates_a_feature(self) -> bool:
        """Whether it is an aside, such as "use enums (PHP 8.1+)" or part of a story, which outlasts an upgrade."""
        sentence = self.mention.sentence.text
        before, after = self.mention.before, self.mention.after
        if _IN_THAT_VERSION.search(before) or (not any(map(str.isalpha, before)) and _WHAT_IT_DOES.match(after)):
            return True
        if re.search(r"(?i)(?:\bPR|issue|pull request) ?#\d", sentence):
            return True  # it tells of a pull request
        if len(set(re.findall(rf"{re.escape(self.target)} v(\d+)\b", sentence))) > 1:
            return True  # it compares two
        if self.mention.sentence.block.kind != "row" and self.mention.sentence.length > _LONGEST_STATEMENT:
            return True
        return f"({self.mention.text})" in sentence and self.stated.endswith("+") and "equire" not in sentence

    def _quoted_from(self, lookup: Lookup) -> set[str]:
        """The manifests that had this very number when the sentence was written."""
        then = versions.declared(_manifests_at(lookup, lookup.anchor(self.mention).age), name_key(self.target))
        return {entry.path for entry in then if self._quotes(entry)}

    def _quotes(self, entry: Declared) -> bool:
        stated = _numbers(self.stated)
        return _numbers(entry.version)[: len(stated)] == stated

    def _unpinned(self, key: str, declared: list[Declared], lookup: Lookup) -> Outcome | None:
        """The finding that the pin which it quoted has moved on, though some other manifest's range still allows it."""
        stated, is_a_bound = _numbers(self.stated), bool(_BOUND.search(self.stated))
        if any(map(self._quotes, declared)) or (is_a_bound if key in RUNTIMES else len(stated) < 2):
            return None
        sources = {entry.path for entry in declared}
        broke = lookup.broke_since(
            self.mention, sources, lambda tree: any(map(self._quotes, versions.declared(tree, key)))
        )
        now = next((entry for entry in declared if broke and entry.path == broke.path), None)
        is_ruled_out = now and (_numbers(now.version) > stated or not (is_a_bound or _agrees(self.stated, [now])))
        if now and is_ruled_out:
            proof = Proof.SLIGHT if is_a_bound else Proof.HISTORY  # the new version still satisfies it
            proof = Proof.HINT if self._dates_a_feature else proof
            return Outcome("differs", f"{now.path} has {now.version}", now.path, now.version, broke, proof)
        return None

    def _dropped(self, key: str, lookup: Lookup) -> Outcome | None:
        """A dependency that the project had, at this version, when the memory was written."""
        then = versions.declared(_manifests_at(lookup, lookup.anchor(self.mention).age), key)
        if not (then and _agrees(self.stated, then)) or key in RUNTIMES:
            return None
        broke = lookup.broke({entry.path for entry in then}, lambda tree: bool(versions.declared(tree, key)))
        if not broke or any(then[0].name in lookup.tree.text(path) for path in versions.sources(lookup.tree)):
            return None
        if hidden := lookup.hidden_by(broke):
            return unreadable(hidden)
        return Outcome("missing", "no longer a dependency", then[0].path, broke=broke)


def _may_be_a_count(named: re.Match[str]) -> bool:
    """As in "redis - 3 nodes", and in the cell after one that lists several names."""
    return bool(named["dash"] or (named["cell"] and "," in named.string[: named.start()].rpartition("|")[2]))


def _nearest(key: str, lookup: Lookup) -> list[Declared]:
    """What the manifests declare. Where the note's own package does, its siblings do not count."""
    declared = versions.declared(lookup.tree, key)
    is_declared_here = lookup.home and any(entry.path.startswith(f"{lookup.home}/") for entry in declared)
    return [entry for entry in declared if not (is_declared_here and _is_a_siblings(entry.path, lookup))]


def _is_a_siblings(manifest: str, lookup: Lookup) -> bool:
    """Whether a note lies in one package, and the manifest in another."""
    home = f"{lookup.home}/"
    is_in_a_package = any(path.startswith(home) for path in versions.sources(lookup.tree))
    return is_in_a_package and not serves(manifest, home)


@lru_cache(maxsize=16)
def _manifests_at(lookup: Lookup, age: int) -> Tree:
    return lookup.as_of(age, versions.sources(lookup.past))


def _agrees(stated: str, declared: list[Declared]) -> bool:
    ours = _numbers(stated)
    if _BOUND.search(stated):
        minimums = [_numbers(entry.version)[: len(ours)] for entry in declared if entry.is_minimum]
        if minimums:  # "3.10+" is wrong once 3.10 no longer works
            return min(minimums) <= ours
        return any(_numbers(entry.version)[: len(ours)] >= ours[: len(_numbers(entry.version))] for entry in declared)
    return any(_allows(choice, entry.is_minimum, ours) for entry in declared for choice in entry.version.split("||"))


def _allows(constraint: str, is_minimum: bool, stated: tuple[int, ...]) -> bool:
    base = _numbers(constraint)
    shared = min(len(base), len(stated))
    if base[:shared] == stated[:shared]:
        return True
    if stated < base:
        return False
    operator = constraint.strip()[:2]
    if operator.startswith("^"):
        return stated[: 1 if base[0] else 2] == base[: 1 if base[0] else 2]
    if operator.startswith("~"):
        return stated[: max(len(base) - 1, 1)] == base[: max(len(base) - 1, 1)]
    return is_minimum or operator.startswith(">")


def _is_plainly_older(stated: str, declared: Declared) -> bool:
    """Of a version that was never ours: a newer one is advice for later, and a bare number far off is a count."""
    ours, theirs = _numbers(stated), _numbers(declared.version)
    return ours[:2] < theirs[:2] and not (stated.isdigit() and theirs[0] - ours[0] > 4)


def _numbers(version: str) -> tuple[int, ...]:
    found = re.search(r"\d{1,9}(?:\.\d{1,9}){0,3}", version)
    return tuple(map(int, found[0].split("."))) if found else (0,)
