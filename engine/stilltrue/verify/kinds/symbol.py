"""Checks functions, classes, constants and keys."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

from stilltrue.base.files import Edit
from stilltrue.store.markdown import Block
from stilltrue.verify.cues import Cue
from stilltrue.verify.evidence.heirs import Heir
from stilltrue.verify.evidence.replacements import stands_in
from stilltrue.verify.evidence.syntax import Role, block_at, is_code, is_test, occurrences, strongest
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.is_asserted import Hedge
from stilltrue.verify.kinds._names import Name, defines_itself, heir_of, look_for, standing_as
from stilltrue.verify.kinds._places import defines, left_its_place, member, to_its_new_file
from stilltrue.verify.kinds._renames import Reader, matching, renamed, with_heir
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Owner, Proof, unchecked
from stilltrue.verify.reference import ANOTHER_BEARER, Siblings
from stilltrue.verify.spelling import EXTENSIONS, SOURCE_EXTENSIONS, extension
from stilltrue.verify.statuses import Doubt

_SYMBOL = re.compile(
    r"(?:(?:class|def|fn|func|function|struct|enum|interface|type|trait) |[@<.#:])?"
    r"(?P<chain>(?:[A-Za-z_]\w*(?:\.|::|#|->)){0,5}(?P<name>[A-Za-z_]\w{2,80}))[!?]?"
    r"(?P<call>(?:<[^()]{0,80}>)?\(.*| ?/?>|/\d|<.*>|\[\])?(?:(?:: | ?= ?).*)?",
    re.A | re.S,
)
_COINED = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|^_[a-z]|[A-Z]{2}[a-z]{2}")
"""No dictionary has it, so it must be a name."""
_WORD = r"\b[A-Za-z_]\w+"
_SEVERAL = re.compile(r"\w+(?:\(\))?(?: ?[/|,] ?\w+(?:\([^()]*\))?){1,20}")
_IN_A_SAMPLE = re.compile(r"\b(?:[A-Z][a-z\d]+[A-Z]\w+|[A-Za-z_]\w{3,80}(?=\())", re.A)
_IMPORTED = re.compile(r"\s*+(?:from \S+ import |import (?:type )?\{)(?P<names>[\w ,]+)")
_IMPORTED_NAME = re.compile(r"(?<!as )\b[A-Za-z_]\w{3,80}", re.A)
_MODULE = re.compile(r"""\b(\w++)(?: import |(?:\.|::)$)|/(\w++)(?:\.\w+)?["']""")
_NOUN = Cue(
    "function method class constant helper decorator hook fixture struct función função funktion fonction",
    "函数 方法 関数 メソッド 함수 메서드 функци метод",
)
_CONVENTION = re.compile(r"(?i)(?:lower|upper|screaming)?_?(?:camel|pascal|snake|kebab|upper|lower|title)_?(?:case)?")


@dataclass(frozen=True, eq=False)
class Symbol(Name):
    owner: str = ""
    """The type that qualifies it, if that is a coined name."""
    qualifier: str = ""
    """The type, module or package that qualifies it."""

    FORMS = ("code", "word", "argument", "sample")
    IS_DISTINCTIVE = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        if mention.form == "sample":
            yield from cls._in_a_sample(mention)
            return
        if mention.form == "code" and _SEVERAL.fullmatch(mention.text):  # `openFile/closeFile`
            listed = list(re.finditer(r"\w+", re.sub(r"\([^()]*\)", lambda call: "." * len(call[0]), mention.text)))
            if all(_COINED.search(name[0]) for name in listed):
                yield from (cls(mention.part(*name.span()), name[0]) for name in listed)
            return
        offset = mention.text.rfind("::") + 2 if re.search(r"\.\w+::\w", mention.text) else 0  # tests/a.py::test_b
        found = _SYMBOL.fullmatch(mention.text, offset)
        if not found or _CONVENTION.fullmatch(name := found["name"]):
            return
        if mention.text.startswith("<") and (mention.form == "argument" or name.islower() or name.isupper()):
            return  # `<test_name>` is a placeholder, and `<UserCard>` a component
        chain = re.split(r"\.|::|#|->", found["chain"])
        if chain[1:] and name.lower() in EXTENSIONS and not found["call"]:
            return
        owner = chain[-2] if chain[1:] and _COINED.search(chain[-2]) and chain[-2][0].isupper() else ""
        if _COINED.search(name) or owner or (mention.form == "code" and _is_meant_as_a_name(mention, found)):
            end = found.end("chain") + (2 if found["call"] == "()" else 0)
            yield cls(mention.part(found.start("chain"), end), name, owner, chain[-2] if chain[1:] else "")

    @classmethod
    def _in_a_sample(cls, line: Mention) -> Iterator[Self]:
        """An ordinary word counts only with the module that it comes from."""
        imported = _IMPORTED.match(line.text)
        names = _IMPORTED_NAME.finditer(line.text, *imported.span("names")) if imported else None
        for found in names or _IN_A_SAMPLE.finditer(line.text):
            module = _MODULE.search(line.text if imported else line.text[: found.start()])
            qualifier = module[module.lastindex or 0] if module and not _COINED.search(found[0]) else ""
            if (qualifier or _COINED.search(found[0])) and _is_borrowed(found, line.sentence.block):
                yield cls(line.part(*found.span()), found[0], qualifier=qualifier)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.target, self.qualifier) if self.qualifier[:1].isupper() else (self.target,)

    def check(self, lookup: Lookup) -> Outcome | None:
        name, mention, outcome = self.target, self.mention, self._look_for_each_part(lookup)
        if mention.form == "sample":
            return outcome if self._was_ours_to_use(outcome, lookup) else None
        if outcome.status == "ok" and (
            left := left_its_place(self, self.qualifier, lookup) or self._left_traces(lookup)
        ):
            return left
        if outcome.doubt and mention.text.endswith("()") and _may_be_hidden(outcome, mention, lookup):
            return outcome
        is_weak = outcome.proof in (Proof.WEAK, Proof.HINT)
        is_known_here = outcome.owner == Owner.OURS and not is_weak
        is_ordinary = not _COINED.search(name + self.owner)
        if not is_known_here and (mention.form != "code" or (is_ordinary and mention.text == name)):
            return None  # GitHub, `POST`
        if outcome.broke and is_ordinary and outcome.broke.age >= lookup.anchor(mention).age:
            return None  # a word which happens to have been a name once
        if outcome.owner == Owner.MAYBE_OURS and (is_ordinary or mention.text.removesuffix("()") != name):
            return outcome._replace(owner=Owner.OTHERS)
        if (outcome.owner == Owner.MAYBE_OURS or is_weak) and _is_made_from_a_path(name, lookup.tree):
            return unchecked(Doubt.NOT_OURS, "not in the code, but it may be made from a file's name")
        if outcome.status == "missing" and not mention.is_marked_as_code and not mention.text.endswith(")"):
            return outcome._replace(proof=Proof.SLIGHT)  # in plain prose it is as often the word for the thing
        return outcome

    def excuse(self, finding: Outcome, hedge: Hedge | None, lookup: Lookup) -> str:
        if hedge == Hedge.EXAMPLE and self.was_gone_when_written(finding, lookup):
            return ANOTHER_BEARER
        return super().excuse(finding, hedge, lookup)

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        """Where comments go on using a name, it is mostly still the word for something."""
        is_in_a_comment = lookup.files_with(self.target) and not lookup.find(self.target)
        is_proved = finding.proof != Proof.WEAK or (self.mention.form == "code" and self.mention.leads_its_item)
        return is_proved and self.mention.form != "sample" and not is_in_a_comment

    def is_vouched_for(self, in_its_list: Siblings, in_its_memory: Siblings) -> bool:
        """Libraries' names are often listed with ours, so it takes twice as many."""
        return in_its_list.ours >= max(2, 2 * in_its_list.others)

    def cited_parts(self, path: str, text: str) -> list[str]:
        """Its definition, with the body."""
        found = strongest(occurrences(text, self.target, path))
        return [block_at(text, found[0].offset)] if found and found[1] == Role.DEFINITION else []

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        """Its `now` is the mention with each part under its new name, or else the file that it went to."""
        if finding.now or not finding.broke:
            return finding
        lost = [part for part in self.names if not lookup.find(part) and lookup.removal(part)]
        heirs = {part: heir_of(part, _reader_of(part, lookup), lookup) for part in lost}
        if not lost:  # it has a namesake elsewhere
            is_a_member = self.qualifier[:1].isupper()
            reader = (
                Reader(matching(_WORD), partial(member, self.qualifier))
                if is_a_member
                else standing_as(Role.DEFINITION, _WORD)
            )
            heirs = {self.target: renamed(self.target, [finding.where], reader, lookup)}
        if (new_type := heirs.get(self.qualifier)) and not self._went_with(new_type, heirs, lookup):
            return finding
        spelled = self.mention.text
        for part, found in heirs.items():
            if not found or not self._is_within_its_qualifier(found.path, heirs, lookup):
                return finding
            spelled = re.sub(rf"\b{part}\b", found.name, spelled)
        return with_heir(finding, min(filter(None, heirs.values()), key=lambda found: found.is_sure), spelled)

    def edit(self, finding: Outcome, home: str | None) -> Edit | None:
        if self.mention.form == "sample" and self._has_kin_in_its_sample:
            return None
        if finding.now and ("/" in finding.now or extension(finding.now) in SOURCE_EXTENSIONS):
            return to_its_new_file(self, self.qualifier, finding, home)
        return super().edit(finding, home)

    @property
    def _has_kin_in_its_sample(self) -> bool:
        """Whether another type there is named after it, or it after that. Renaming one alone garbles the example."""
        types = set(re.findall(r"\b[A-Z][a-z]\w+", self.mention.sentence.block.text)) - {self.target}
        return self.target[0].isupper() and any(self.target in name or name in self.target for name in types)

    def _went_with(self, new_type: Heir, renamed_too: Container[str], lookup: Lookup) -> bool:
        """Whether its renamed type still has it, and not just some function of the same name."""
        if self.target in renamed_too or not defines(lookup.tree, new_type.path, self.target):
            return True
        return bool(member(new_type.name, lookup.tree, new_type.path, self.target))

    def _is_within_its_qualifier(self, path: str, renamed_too: Container[str], lookup: Lookup) -> bool:
        """Whether a file can be that of the type or module before the name. A variable there may be anything."""
        qualifier = self.qualifier
        is_a_package = self.mention.text.count(".") > 1 and lookup.past.ending_with(qualifier)
        is_a_module = qualifier and (is_a_package or any(map(is_code, lookup.past.with_stem(qualifier))))
        if qualifier in renamed_too or not (is_a_module or qualifier[:1].isupper()):
            return True
        is_a_type = qualifier[:1].isupper()
        return qualifier in re.split("[/.]", path) or (is_a_type and stands_in(lookup.tree.text(path), qualifier))

    def _left_traces(self, lookup: Lookup) -> Outcome | None:
        """The finding that its definition went since it was written of, though a test or a message still has it."""
        name, trace = self.target, lookup.find(self.target)
        removal = lookup.removal(name) if trace and _COINED.search(name) and not lookup.is_in_use(name) else None
        if not (trace and removal and removal.role >= Role.KEY and self.broke_since_written(removal.change, lookup)):
            return None
        if lookup.hidden_by(removal.change, name):
            return None
        reason = f"no longer defined, and only mentioned in {trace.path}"
        return Outcome("missing", reason, removal.change.path, broke=removal.change, proof=Proof.WEAK)

    def _was_ours_to_use(self, outcome: Outcome, lookup: Lookup) -> bool:
        """Samples are full of invented names, so only a function or a type that was defined here counts."""
        if outcome.status == "ok":
            return bool(outcome.where) and not self.qualifier
        removal = lookup.removal(self.target) if self.broke_since_written(outcome.broke, lookup) else None
        everywhere = removal.places if removal else ()  # a helper for tests has a file of its own
        places = [place for place in everywhere if not is_test(place.path) or f"/{self.target}." in place.path]
        places = [place for place in places if not self.qualifier or self.qualifier in re.split("[/.]", place.path)]
        return any(not one.is_variable if (one := place.definition) else place.follows_a_keyword for place in places)

    def _look_for_each_part(self, lookup: Lookup) -> Outcome:
        """A part that the code lacks may be the name of a file or a folder."""
        for part in filter(None, (self.owner, self.target)):
            if not lookup.find(part) and not (lookup.tree.with_stem(part) or lookup.tree.ending_with(part)):
                return look_for(part, lookup, must_be_defined=True)
        return look_for(self.target, lookup) if lookup.find(self.target) else Outcome("ok")


def _reader_of(name: str, lookup: Lookup) -> Reader:
    """A definition is succeeded by a definition, and a key by a key."""
    removal = lookup.removal(name)
    return standing_as(Role.DEFINITION if not removal or removal.role == Role.DEFINITION else Role.USE, _WORD)


def _is_borrowed(found: re.Match[str], sample: Block) -> bool:
    """Whether a name in a line of a sample is code, and is not one that the sample defines for itself."""
    before = found.string[: found.start()]
    if re.search(r"#|//", before) or before.count('"') % 2 or before.count("'") % 2:
        return False
    return not defines_itself(found[0], sample)


def _may_be_hidden(outcome: Outcome, mention: Mention, lookup: Lookup) -> bool:
    """Whether evidence that we lack might have shown a name to be ours."""
    return outcome.doubt in (Doubt.UNREADABLE, Doubt.NO_HISTORY) or bool(lookup.missing_history(mention))


def _is_meant_as_a_name(mention: Mention, found: re.Match[str]) -> bool:
    """Of an ordinary word: `login()`, `Router`, `TIMEOUT`, or "the `login` function"."""
    if (found["call"] or "").startswith("(") or (found["name"][0].isupper() and len(found["name"]) > 3):
        return True
    at, prose = mention.start - mention.sentence.start, mention.sentence.prose
    before, after = prose[max(0, at - 16) : at].split()[-2:], prose[at + len(mention.text) :][:16].split()[:2]
    return mention.text == found["name"] and _NOUN.in_text(" ".join([*before, *after]))


def _is_made_from_a_path(name: str, tree: Tree) -> bool:
    """`CallHierarchy` may be short for CallHierarchyProvider.java, and `dap_summary` the tool in dap/summary.js."""
    spelled = re.compile("/" + "[/._-]".join(name.split("_"))).search
    return any(spelled(path) and is_code(path) for path in tree.files)
