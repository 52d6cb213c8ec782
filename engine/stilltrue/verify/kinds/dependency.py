"""Checks libraries said to be in use: one that its package declared when the sentence was written, and has dropped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

from stilltrue.verify import cues
from stilltrue.verify.evidence import versions
from stilltrue.verify.evidence.heirs import parts
from stilltrue.verify.evidence.packages import is_only_a_packages
from stilltrue.verify.evidence.syntax import Occurrence, is_of_a_desk
from stilltrue.verify.evidence.values import is_configuration
from stilltrue.verify.evidence.versions import RUNTIMES, Declared, name_key
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.reference import Reference

_WORD = re.compile(r"(?<![\w@./-])@?[A-Za-z][\w.-]*+(?:/[\w.-]++)*+(?:(?= (?P<next>[A-Z]\w+)))?", re.A)
_FOLDER = re.compile(r"(?<![\w./-])[\w.-]++/[\w./-]*+")
_IMPORT = re.compile(r"""\b(?:import|require|from|use|using|include)\b|^\s*(?:\w+ )?"\S*$""")
_MID_SENTENCE = re.compile(r"[\w,:/+(][* \xa0]*$")
"""What stands before a word that starts no sentence or cell."""
_USING = re.compile(r"(?i)\b(?:use[sd]?|using|via|with) $")
_STANDS_ALONE = re.compile(r"[.,:;)]|\s*$| (?:for|and|to|[-–—(+/]|v?\d+)(?!\w)")
"""After a word, these show that it is no adjective: "with zod, and", but not "with debug output"."""
_HAS_A_JOB = re.compile(r" (?:for|is used|runs|handles|manages|provides)\b")
_ON_ITS_WAY_OUT = re.compile(r"(?i)\b(?:phas\w+ out|eliminat|deprecat|replac|migrat|re-?introduc)")
_OVER_ANOTHER = re.compile(
    r"[`*]*(?:, (?:no|not|never)|,? (?:instead of|rather than)| \((?:no|not)) [`A-Z][\w`]*(?:[).,]|$)"
)
"""What is denied after this is something else: "Express, not Koa"."""
_RUNNERS = ("npx", "bunx", "run", "exec", "-m")


@dataclass(frozen=True, eq=False)
class Dependency(Reference):
    declared: Declared
    package: str
    """The folder that dropped it, with its slash. Empty if the whole repository did."""

    FORMS = ("sentence", "command", "sample")
    IS_A_FALLBACK = True

    @classmethod
    def recognise(cls, mention: Mention, lookup: Lookup) -> Iterator[Self]:
        if mention.form == "sample" and "\0" in mention.prose:
            return  # it is code, and no diagram
        package, everywhere = _package_meant(mention, lookup), lookup.former_dependencies("")
        former = {**everywhere, **lookup.former_dependencies(package)} if package else everywhere
        for found in _WORD.finditer(mention.text) if former else ():
            word = found[0].rstrip(".-")
            for name in filter(None, (found["next"] and f"{word} {found['next']}", word)):
                key = name_key(name) if name_key(name) in former else name_key(name.rpartition("/")[2])
                key = key if key in former or found["next"] else _by_its_own_word(name, lookup)
                if key in former and _is_left_to_package(name, former[key], lookup):
                    break
                if key not in former or key in RUNTIMES or name.partition("/")[0] in ("packages", "src", "apps", "lib"):
                    continue
                if _is_written_as_a_name(part := mention.part(found.start(), found.start() + len(name))):
                    yield cls(part, key, former[key], "" if key in everywhere else package)
                    break

    @property
    def names(self) -> tuple[str, ...]:
        name = self.declared.name
        return tuple(dict.fromkeys([name, name.replace("-", "_"), self.mention.text, self.mention.text.lower()]))

    def check(self, lookup: Lookup) -> Outcome | None:
        """Code that still imports it, or a script that runs it, gets it some other way."""
        path = self.declared.path
        ours = ((use for use in lookup.uses(name) if use.path.startswith(self.package)) for name in self.names)
        is_needed = any(_needs_it(use) for uses in ours for use in islice(uses, 200))
        if is_needed or lookup.tree.ending_with(self.declared.name):
            return Outcome("ok")
        if self._is_a_word_of_it and any(any(lookup.uses(name)) for name in self.names):
            return None
        broke = lookup.broke_since(self.mention, [path], lambda tree: self.target in versions.names(tree, path))
        if not broke or lookup.hidden_by(broke):
            return None
        is_still_set_up = any(lookup.tree.with_stem(stem + self.target) for stem in ("", "."))  # `phpstan.neon`
        proof = Proof.HINT if self._may_be_unwanted or is_still_set_up else Proof.HISTORY
        if self._is_a_word_of_it and proof == Proof.HISTORY:
            proof = Proof.SLIGHT
        reason = f"no longer a dependency of {self.package.rstrip('/')}" if self.package else "no longer a dependency"
        return Outcome("missing", reason, path, broke=broke, proof=proof)

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        """Another library is never put in its place."""
        return perhaps_replaced(finding, lookup)

    @property
    def _is_a_word_of_it(self) -> bool:
        return self.target not in (name_key(self.mention.text), name_key(self.mention.text.rpartition("/")[2]))

    @property
    def _may_be_unwanted(self) -> bool:
        """Notes name a library that they steer away from about as often as one that is in use."""
        sentence = self.mention.sentence
        is_preferred = _OVER_ANOTHER.match(self.mention.after)
        about_it = sentence.prose[: self.mention.end - sentence.start] if is_preferred else sentence.prose
        return cues.DENIAL.in_text(about_it) or bool(
            _ON_ITS_WAY_OUT.search(" ".join((sentence.prose, *sentence.block.headings[-1:])))
        )

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        """One that the code still names may come with another package."""
        return not any(any(lookup.uses(name)) for name in self.names)


def perhaps_replaced(dropped: Outcome, lookup: Lookup) -> Outcome:
    """Mark the finding about a dependency if its manifest gained another as it went. Its line is then not pruned."""
    if not dropped.broke or dropped.proof != Proof.HISTORY:
        return dropped
    path, age = dropped.broke.path, dropped.broke.age
    before, after = (versions.names(lookup.as_of(at, [path]), path) for at in (age + 1, age))
    return dropped._replace(proof=Proof.LIKENESS) if after.keys() - before.keys() else dropped


def _package_meant(mention: Mention, lookup: Lookup) -> str:
    """The one package that the sentence or its heading names, or else the one that holds the memory."""
    sentence = mention.sentence
    for text in (sentence.text, *sentence.block.headings[-1:]) if lookup.packages else ():
        if named := lookup.packages.intersection(f"{path.rstrip('/')}/" for path in _FOLDER.findall(text)):
            return named.pop() if len(named) == 1 else ""
    return max(filter(f"{lookup.home}/".startswith, lookup.packages), key=len, default="") if lookup.home else ""


def _by_its_own_word(name: str, lookup: Lookup) -> str:
    """The key of the dropped package that prose calls by one of its words, as Riverpod is `flutter_riverpod`."""
    if not (name.istitle() and name.isalpha() and len(name) > 4):
        return ""
    word = name.lower()
    former = lookup.former_dependencies("").items()
    key = next((key for key, one in former if word in key and word in parts(one.name)), "")
    texts = (*lookup.tree.files, *map(lookup.tree.text, versions.sources(lookup.tree))) if key else ()
    return "" if any(word in text.lower() for text in texts) else key


def _is_left_to_package(name: str, declared: Declared, lookup: Lookup) -> bool:
    """Whether it was the repository's own, and is written as the kind `package` reads it."""
    manifest = lookup.former_packages.get(name) or lookup.former_packages.get(declared.name)
    return manifest is not None and is_only_a_packages(name, manifest)


def _needs_it(use: Occurrence) -> bool:
    is_run = is_configuration(use.path) or "." not in use.path.rpartition("/")[2] or use.path.endswith(".json")
    is_whole = use.before[-1:] not in ("-", ".") and use.after[:1] != "-" and not is_of_a_desk(use.path)
    return is_whole and (
        bool(_IMPORT.search(use.before)) or use.after.startswith("::") or (is_run and use.before.strip() != "")
    )


def _is_written_as_a_name(mention: Mention) -> bool:
    """Many packages bear ordinary words, so one that reads as prose is left alone."""
    text, before = mention.text, mention.sentence.text[: mention.start - mention.sentence.start]
    if mention.form == "command":
        return before.rpartition("`")[2].split()[-1:] in ([], *([runner] for runner in _RUNNERS))
    is_marked = before.endswith(("`", "**", "[")) and mention.onward(len(text) + 1)[-1] in "`*] @="
    is_capitalised = text[0].isupper() and bool(_MID_SENTENCE.search(before))
    is_coined = " " not in text and not (text.isalpha() and (text.islower() or text.istitle()))
    after = mention.onward(len(text) + 12)[len(text) :]
    is_in_use = (_USING.search(before[-8:]) and _STANDS_ALONE.match(after)) or (
        text.istitle() and _HAS_A_JOB.match(after)
    )
    return bool(is_in_use) or is_marked or is_coined or (is_capitalised and not re.search(r" [A-Z]{2}", text))
