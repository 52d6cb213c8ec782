"""Checks the subcommands of the project's own programs, such as `sync` in `pier sync --all`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from stilltrue.verify import shell
from stilltrue.verify.evidence.dependencies import is_our_program
from stilltrue.verify.evidence.heirs import Declaration
from stilltrue.verify.evidence.syntax import is_code, is_test, occurrences
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.kinds._folders import only_place
from stilltrue.verify.kinds._names import dashed
from stilltrue.verify.kinds._renames import Reader, matching, renamed, statement, with_heir
from stilltrue.verify.kinds._spelled import unless_said
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome
from stilltrue.verify.reference import Reference

_CALL = re.compile(
    r"(?:(?:npx|bunx|uvx|uv run|poetry run|bundle exec) )?(?:(?:python3?(?: -m)?|node|tsx|ruby|bash|sh) )?"
    r"(?:(?P<built>cargo run(?: -[\w-]+)* --|go run \S+)|(?:\./)?(?P<program>[a-z][\w./-]++))"
    r"(?P<words>(?: [a-z][a-z\d:-]++(?![\w./=])){1,2})"
)
_OF_A_PROGRAM = re.compile(r"(?i)(?:^|[/_.-])(?:cli|cmds?|commands?|main|__main__|bin|args|app|index)(?:[/_.-]|$)")
_DECLARING = re.compile(r"(?i)command|cmd|parser|\buse:|\bcase\b|\bname:|\bdesc ")
_NAMED_OTHERWISE = re.compile(r"""command\((?:name=)?["'].*\n(?:\s*@.*\n)*.*def $""")
_AS_A_KEY = re.compile(r"""(["'])\1.*|\s =>""")
"""What stands around a name that is quoted, or is a key of a table."""
_MOST_FILES = 150


@dataclass(frozen=True, eq=False)
class Subcommand(Reference):
    script: str
    """The file that is run, if the command names one."""

    FORMS = ("code", "command")
    IS_A_FALLBACK = True

    @classmethod
    def recognise(cls, mention: Mention, lookup: Lookup) -> Iterator[Self]:
        found = _CALL.match(mention.text)
        if not found or found["program"] in shell.PROGRAMS:
            return
        program, tree = found["program"], lookup.tree
        scripts = (only_place(name, lookup) for name in (program, f"{program}/__main__.py") if program)
        script = next((path for path in scripts if path and tree.text(path)), "")
        if found["built"] or script or is_our_program(program.rpartition("/")[2], tree):
            for word in re.finditer(r"\S+", found["words"]):
                yield cls(mention.part(0, found.start("words") + word.end()), word[0], script)

    @property
    def names(self) -> tuple[str, ...]:
        """`dry-run` may be declared as the function `dry_run` or the variant `DryRun`."""
        words = re.split("[-:]", self.target)
        return tuple(dict.fromkeys([self.target, "_".join(words), "".join(map(str.title, words))]))

    def check(self, lookup: Lookup) -> Outcome | None:
        holders = dict.fromkeys(path for name in self.names for path in lookup.files_with(name) if not is_test(path))
        files = (path for name in self.names for path in (*lookup.tree.with_stem(name), *lookup.tree.ending_with(name)))
        if any(self._is_declared(lookup.tree, path) for path in holders):
            return Outcome("ok")
        age = lookup.anchor(self.mention).age
        if any(not self._is_declared(lookup.as_of(age, [path]), path) for path in filter(_is_of_a_program, files)):
            return Outcome("ok")  # its file's name declares it
        then = lookup.as_of(age, lookup.changed_since(age, self._sources(lookup))[:_MOST_FILES])
        declaring = [path for path in then.files if self._is_declared(then, path)]
        broke = lookup.broke(declaring, lambda tree: any(self._is_declared(tree, path) for path in declaring))
        if not broke or lookup.hidden_by(broke):
            return None
        edited = {change.path for change in lookup.made_with(broke)}
        if any(self._is_a_key(lookup.tree, path) for path in holders if path in edited):
            return None  # it went into some table of commands, or is declared in a way that we do not know
        return Outcome("missing", f"{broke.path} no longer declares it", broke.path, broke=broke)

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        reader = Reader(matching(r"(?<![\w-])[A-Za-z][\w:-]*\w"), _declaration)
        found = next(filter(None, (renamed(name, [finding.where], reader, lookup) for name in self.names)), None)
        return with_heir(
            finding, found, self.mention.text.removesuffix(self.target) + dashed(found.name) if found else ""
        )

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        return unless_said(finding.now, self.mention)

    def _sources(self, lookup: Lookup) -> list[str]:
        """The files that may have declared it, the likeliest first."""
        removal = None if lookup.find(self.target) else lookup.removal(self.target)
        paths = [self.script, *(place.path for place in (removal.places if removal else ()))]
        paths += filter(_is_of_a_program, lookup.past.files)
        return [path for path in dict.fromkeys(paths) if path and is_code(path) and not is_test(path)]

    def _is_a_key(self, tree: Tree, path: str) -> bool:
        places = occurrences(tree.text(path), self.target, path, limit=400)
        return any(_AS_A_KEY.fullmatch(f"{place.before[-1:]}{place.after[:3]}") for place in places)

    def _is_declared(self, tree: Tree, path: str) -> bool:
        return any(_declaration(tree, path, name) for name in self.names)


@lru_cache(maxsize=1 << 17)
def _is_of_a_program(path: str) -> bool:
    return bool(_OF_A_PROGRAM.search(path))


def _declaration(tree: Tree, path: str, name: str) -> Declaration | None:
    text = tree.text(path)
    for place in occurrences(text, name, path):
        above = "\n".join(text[max(0, place.offset - 400) : place.offset].split("\n")[-4:])
        is_a_name = place.before[-1:] in ("'", '"', "`") and place.after[:1] in ("'", '"', "`", " ")
        is_a_function = place.before.endswith("def ") and not _NAMED_OTHERWISE.search(above)
        is_registered = (is_a_name or is_a_function) and _DECLARING.search(above)
        is_a_case = place.after[:1] in (")", "|") or (name[0].isupper() and "Subcommand" in text)
        if is_registered or (is_a_case and re.fullmatch(r"\s*(?:[\w-]+ ?\| ?)*", place.before)):
            return statement(tree, path, place.offset)
    return None
