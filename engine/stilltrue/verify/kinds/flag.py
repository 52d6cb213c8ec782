"""Checks command-line flags, and CSS custom properties, which are spelled alike."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Self

from stilltrue.verify import shell
from stilltrue.verify.evidence.dependencies import is_our_program
from stilltrue.verify.evidence.syntax import Role, is_test
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.kinds._names import Name, dashed, heir_of, look_for, spellings, standing_as
from stilltrue.verify.kinds._renames import with_heir
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Owner, unchecked
from stilltrue.verify.statuses import Doubt

_FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9]*+(?:[-_.][a-z0-9]++)*+(?![\w*{-])")
_PASSING_ON = (".json", ".yml", ".yaml", ".toml", "Makefile", "Dockerfile")
_DECLARING = re.compile(r"""(?:["'|]|-\w[,|] ?)--|--[:)]""")
_OF_AN_OPTION = re.compile(r"(?i)flag|option|arg|long")
_DEFINES_A_FLAG = re.compile(r"""(?i)(?:\bp?flags?(?:\(\))?\.\w+\((?:&[\w.]+, )?|\blong ?[=(] ?)["']$""")
_WRAPPERS = ("gradlew", "mvnw")
"""They lie in the repository, and pass every flag on to another's program."""
_INTERPRETERS = "python python3 node tsx ts-node ruby php sh bash uv poetry go deno".split()


class Flag(Name):
    FORMS = ("code", "word", "argument")

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        if "--" in mention.text:
            for found in _FLAG.finditer(mention.text):
                yield cls(mention.part(*found.span()), found[0])

    @property
    def names(self) -> tuple[str, ...]:
        return spellings(self.target)

    def check(self, lookup: Lookup) -> Outcome:
        if _is_another_programs(self.mention, lookup.tree) and not self._was_added_to_pytest(lookup):
            return unchecked(Doubt.NOT_OURS, "a third party's: it is passed to another program")
        flag, *derived = self.names
        literal = look_for(flag, lookup)
        if literal.status == "ok":
            return literal._replace(where="")
        # A word that the flag is made from may live on as a variable, so it cannot outweigh the flag's own loss.
        was_ours = literal.broke and _was_declared(flag, lookup)
        if any(_is_an_option(name, lookup) if was_ours else _declares(name, lookup) for name in derived):
            return Outcome("ok", owner=Owner.OTHERS)
        absent = [flag, *(name for name in derived if not lookup.find(name))]
        outcomes = {name: look_for(name, lookup) for name in absent}
        gone = [name for name in absent if outcomes[name].broke]
        if declared := next((name for name in gone if _was_declared(name, lookup)), None):
            return outcomes[declared]
        if blind := next((one for one in outcomes.values() if one.doubt in (Doubt.UNREADABLE, Doubt.NO_HISTORY)), None):
            return blind
        doubt, reason = Doubt.NOT_OURS if gone else Doubt.NEVER_SEEN, "not defined here; it may be a third party's"
        return unchecked(doubt, reason, maybe_ours=not gone and _is_listed(self.mention))

    def _was_added_to_pytest(self, lookup: Lookup) -> bool:
        is_gone = "pytest" in self.mention.sentence.text and not lookup.find(self.target)
        removal = lookup.removal(self.target) if is_gone else None
        return any(place.path.endswith("conftest.py") for place in (removal.places if removal else ()))

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        flag, *derived = self.names
        if found := heir_of(flag, standing_as(Role.USE, _FLAG.pattern), lookup):
            return with_heir(finding, found)
        for name in derived:
            if found := heir_of(name, standing_as(Role.ARGUMENT, r"(?<![\w-])[a-z][\w-]+"), lookup):
                negation = "no-" if flag.startswith("--no-") and not name.startswith("no-") else ""
                return with_heir(finding, found, f"--{negation}{dashed(found.name)}")
        return finding


def _is_listed(mention: Mention) -> bool:
    """Whether a flag stands among others, and not after a command."""
    follows_a_command = re.search(r"`\w[^`]* $", mention.sentence.text[: mention.start - mention.sentence.start][-200:])
    return mention.form != "argument" and not follows_a_command and mention.sentence.text.count("--") > 1


def _declares(name: str, lookup: Lookup) -> bool:
    return any(use.apparent_role > Role.USE for use in islice(lookup.uses(name), 200))


def _is_an_option(name: str, lookup: Lookup) -> bool:
    """Whether a parser is given it without its dashes, as in `flags.DEFINE_bool("dry_run")`."""
    return any(_DEFINES_A_FLAG.search(use.before) and not is_test(use.path) for use in islice(lookup.uses(name), 200))


def _is_another_programs(mention: Mention, tree: Tree) -> bool:
    """Whether it is passed to a program that is not ours. One that stands alone goes with the last command given."""
    *earlier, line = mention.sentence.text[: mention.start - mention.sentence.start][-200:].split("`")
    is_in_code = len(earlier) % 2 or mention.sentence.block.kind == "code"
    line = line if is_in_code else ""
    line = line or next((span for span in earlier[-2::-2] if shell.is_command(span) and "--" in span), "")
    words = [word.text for command in list(shell.commands(line))[-1:] for word in command]
    if words and words[0].removeprefix("./") in _WRAPPERS:
        return True
    if not words or "--" in words or not re.fullmatch(r"[a-z][\w-]*", words[0]):
        return False
    if words[0] not in shell.PROGRAMS:
        return not is_our_program(words[0], tree)
    if words[0] in ("npx", "bunx", "uvx", "pnpm", "yarn") and words[1:] and is_our_program(words[1], tree):
        return False
    runs_our_code = words[0] in _INTERPRETERS and any(word in ("-m", "run") or "." in word for word in words[1:])
    return not runs_our_code or any(word in shell.PROGRAMS for word in words[1:])


def _was_declared(name: str, lookup: Lookup) -> bool:
    """Whether some spelling of a flag stood in our own code. A script or a workflow may just have passed it on."""
    removal = lookup.removal(name)
    places = (one for one in (removal.places if removal else ()) if not one.path.endswith(_PASSING_ON))
    if name.isalnum() and name.islower():  # one word is a flag's name only where it is quoted as one
        return any(one.is_quoted and _OF_AN_OPTION.search(one.before) for one in places)
    return any(not name.startswith("--") or _DECLARING.search(f"{one.before[-4:]}--{one.after[:1]}") for one in places)
