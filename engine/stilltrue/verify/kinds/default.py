"""Checks a value that stands anywhere near a flag or a name: "`--host` is what it binds (default: `0.0.0.0`)".

History ties the two: one line of code held both when the sentence was written, and a commit put another value there.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Self

from stilltrue.store.secrets import find_secrets
from stilltrue.verify.evidence.replacements import lines_beside, lines_with
from stilltrue.verify.evidence.syntax import is_test
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.kinds._names import spellings
from stilltrue.verify.kinds._spelled import with_value
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, differs, differs_in_secret
from stilltrue.verify.reference import Reference
from stilltrue.verify.spelling import EXTENSIONS, extension

_NAME = re.compile(
    r"(?<![\w/.-])(?:--[a-z][\w-]++|(?<=`)(?:\w+\.)*(?P<last>[A-Za-z_]\w{2,60}+)(?=[`=: ])|[A-Z]+(?:_[A-Z\d]+)++)"
)
_VALUE = re.compile(
    r"""[`"'](?P<quoted>\w[\w.:/@-]{0,60})[`"']|(?<![\w.:/#-])(?P<number>\d+(?:\.\d+)*)(?![\w/%]|\.\d)"""
    r"|(?i:defaults?|既定|默认|デフォルト)(?: is| to|[:：=])? ?(?P<word>(?!is\b|to\b)\w[\w.:/@-]*\w)"
)
_SETTING = re.compile(
    r"""\s*+["']?(?P<name>[A-Za-z][\w:.-]{5,60})["']? ?[:=] ?["']?(?P<value>\d+(?:\.\d+)*|(?<=["'])\w[\w.:/@-]*)"""
    r"""["']?[,;]?\s*+(?:(?:#|//).*)?"""
)
"""A line of a sample that may have been copied from the code."""
_SAYS_DEFAULT = re.compile(r"(?i)default|défaut|defecto|padrão|standard|умолчани|既定|默认|デフォルト|기본|\|")
_NUMBERED = re.compile(r"(?i)\b(?:phase|step|stage) $")
_SWITCHES = ({"true", "on", "yes"}, {"false", "off", "no"})
_MOST_FILES = 20


class Default(Reference):
    FORMS = ("sentence", "sample")
    IS_A_FALLBACK = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        if mention.form == "sample":
            if line := _SETTING.fullmatch(mention.text):
                yield cls(mention.part(line.start("name"), line.end("value")), line["name"], stated=line["value"])
            return
        names = [found for found in _NAME.finditer(mention.text) if found["last"] not in EXTENSIONS]
        for value in islice(_VALUE.finditer(mention.text, names[0].end()), 12) if names else ():
            start, end = value.span(value.lastgroup or 0)
            named = [found for found in names if found.end() < start]
            coined = [found for found in named if not found[0].isalpha() or not found[0].islower()]
            if value["number"] and _NUMBERED.search(mention.text[:start][-8:]):
                continue
            if (name := (coined or named)[-1]) and extension(mention.text[start:end]) not in EXTENSIONS:
                yield cls(mention.part(name.start(), end), name["last"] or name[0], stated=mention.text[start:end])

    @property
    def names(self) -> tuple[str, ...]:
        """A flag's default may be kept in a constant: `DEFAULT_PORT`, `defaultPort`."""
        if not self.target.startswith("--"):
            return (self.target,)
        words = self.target[2:].split("-")
        return (
            *spellings(self.target),
            "_".join(["default", *words]).upper(),
            "default" + "".join(map(str.title, words)),
        )

    def check(self, lookup: Lookup) -> Outcome | None:
        holders = [(name, path) for name in self.names for path in lookup.files_with(name) if not is_test(path)]
        if not holders or len(holders) > _MOST_FILES:
            return None
        age = lookup.anchor(self.mention).age
        changed = lookup.changed_since(age, {path for _, path in holders})
        if not changed or any(self._is_given(lookup.tree, name, path) for name, path in holders):
            return Outcome("ok")
        if self._is_a_choice(lookup.tree, [path for _, path in holders]) or self._is_only_listed:
            return None
        for name, path in holders:
            if path in changed and (found := self._replaced(name, path, age, lookup)):
                return found
        return None

    @property
    def _is_only_listed(self) -> bool:
        """Whether the two are words side by side, as in "`curl` or `wget`", and nothing gives one to the other."""
        between = self.mention.text.partition(self.target)[2].removesuffix(self.stated)
        is_given = self.mention.form == "sample" or re.search(r"[=:：]|\bis\b", between) or self.target.startswith("--")
        return not (is_given or self.stated[0].isdigit() or _SAYS_DEFAULT.search(self.mention.sentence.text))

    def _is_a_choice(self, tree: Tree, paths: list[str]) -> bool:
        """Whether the text gives a value that one may pass, which outlasts a change of the default."""
        if not self.target.startswith("--") or _SAYS_DEFAULT.search(self.mention.sentence.text):
            return False
        is_passed = self.mention.text[len(self.target) : -len(self.stated)].strip("`= ") in ("", "to")
        return is_passed or any(f'"{self.stated}"' in tree.text(path).replace("'", '"') for path in paths)

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        return True

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        return with_value(self.mention, self.stated, finding.now)

    def _is_given(self, tree: Tree, name: str, path: str) -> bool:
        """Whether the value stands beside the name, and not just as a word of some help text."""
        value, lines = re.escape(self.stated), lines_with(tree.text(path), self.stated, name)
        as_a_value = re.compile(rf"""["'`]{value}["'`]|[=:(,?|] *{value} *(?:[,;)}}]|$)""")
        lines = (re.sub(r"choices ?= ?[\[(][^\])]*|Choice\(\[[^\]]*", "", line) for line in lines)
        return any(self.stated[0].isdigit() or as_a_value.search(line) for line in lines)

    def _replaced(self, name: str, path: str, age: int, lookup: Lookup) -> Outcome | None:
        held = partial(self._is_given, name=name, path=path)
        broke = lookup.broke([path], held) if held(lookup.as_of(age, [path])) else None
        now = lookup.renamed_to(self.stated, broke, name) if broke else None
        if broke and not now and any(any(find_secrets(line)) for line in lines_beside(lookup.tree.text(path), name)):
            return differs_in_secret(path, broke)
        is_like_it = now and now[0].isdigit() == self.stated[0].isdigit() and _is_a_value(now, lookup.tree.text(path))
        is_respelled = any({self.stated.lower(), (now or "").lower()} <= same for same in _SWITCHES)
        return differs(self.target, now, path, broke) if now and is_like_it and not is_respelled else None


def _is_a_value(word: str, text: str) -> bool:
    """As opposed to the name of a constant that the value was moved into."""
    return (
        word[0].isdigit()
        or word.lower() in ("true", "false")
        or bool(re.search(rf"""["']{re.escape(word)}["']""", text))
    )
