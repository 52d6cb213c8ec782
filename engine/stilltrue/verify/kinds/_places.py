"""Looks for a symbol in the place that its sentence means, when a namesake elsewhere would pass for it."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath

from stilltrue.base.files import Edit
from stilltrue.verify.evidence.heirs import Declaration
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.replacements import lines_with
from stilltrue.verify.evidence.syntax import Occurrence, Role, is_code, is_test, occurrences, strongest
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.kinds._files import respell
from stilltrue.verify.kinds._folders import only_place
from stilltrue.verify.kinds._renames import statement
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.reference import Reference

_FILE = re.compile(r"(?<![\w/.-])(?:\./)?((?:[\w.@-]+/)*[\w-]+(?:\.\w+)+)")
_PACKAGE_FILES = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "mix.exs")
_MOST_FILES, _MOST_BEARERS = 200, 12


def left_its_place(symbol: Reference, qualifier: str, lookup: Lookup) -> Outcome | None:
    """The finding that a name was defined in the nearest place when the sentence was written, and is not there now."""
    if qualifier[:1].isupper() and (left := _left_its_type(symbol, qualifier, lookup)):
        return left
    name, holders = symbol.target, lookup.files_with(symbol.target)
    place, files, says_where = next(_places(symbol, qualifier, lookup), ("", [], False))
    users = set(files).intersection(holders)
    if not files or (users and (qualifier or not says_where or any(defines(lookup.tree, one, name) for one in users))):
        return None
    if qualifier and any(
        use.before.endswith(f"{qualifier}.") and not use.is_a_trace for use in islice(lookup.uses(name), 200)
    ):
        return None  # the code spells it so itself
    age = lookup.anchor(symbol.mention).age
    then = lookup.as_of(age, lookup.changed_since(age, filter(is_code, files))[:_MOST_FILES])
    homes = [path for path in then.files if not is_test(path) and defines(then, path, name)]
    broke = lookup.broke(homes, lambda tree: any(defines(tree, path, name) for path in homes))
    if not broke or lookup.hidden_by(broke, name):
        return None
    new_home = next((path for path in _gained(broke, name, lookup) if defines(lookup.tree, path, name)), None)
    if users:  # the sentence may be about the use that is left
        reason = f"no longer defined in {place}"
        return Outcome("differs", reason, broke.path, new_home, broke, Proof.SLIGHT) if new_home else None
    if new_home and (not says_where or _is_inherited(name, broke.path, new_home, lookup.tree)):
        return None
    return Outcome("missing", f"no longer in {place}", broke.path, new_home, broke)


def _is_inherited(name: str, path: str, new_home: str, tree: Tree) -> bool:
    """Whether it went to a type that a class of the old file is derived from."""
    owners = (_enclosing(place) for place in _definitions(tree, new_home, name) if place.before[:1].isspace())
    types = (word for words in owners for word in words[:3] if word[0].isupper())
    return any(re.search(r"\bclass \w", line) for word in types for line in lines_with(tree.text(path), word))


def to_its_new_file(symbol: Reference, qualifier: str, finding: Outcome, home: str | None) -> Edit | None:
    """The edit of the module or the path that says where a name is."""
    mention, old, new = symbol.mention, PurePosixPath(finding.where), PurePosixPath(finding.now or "")
    if not finding.now:
        return None
    if qualifier:
        at = mention.start + mention.text.rfind(qualifier, 0, mention.text.rfind(symbol.target))
        is_beside = qualifier == old.stem and old.parent == new.parent and re.fullmatch(r"[a-z]\w*", new.stem)
        return Edit(at, at + len(qualifier), new.stem) if is_beside and new.stem not in ("mod", "index") else None
    sentence = mention.sentence
    named = [found for found in _FILE.finditer(sentence.text) if f"/{old}".endswith(f"/{found[1]}")]
    if len(named) != 1 or len(names_in(sentence.text)) > 1:  # the path may be right for the others
        return None
    start, end = named[0].span()
    return Edit(sentence.start + start, sentence.start + end, respell(named[0][0], str(old), str(new), home))


def names_in(sentence: str) -> set[str]:
    """The names that a sentence marks as code."""
    return set(re.findall(r"(?:`|\.\w+::)([A-Za-z_]\w{2,})(?:\([^`]*\))?`", sentence))


def _left_its_type(symbol: Reference, owner: str, lookup: Lookup) -> Outcome | None:
    """The same for a method. One that another type has gained, or that a base may provide, can still be called."""
    name, holders = symbol.target, [path for path in lookup.files_with(owner) if not is_test(path)][:_MOST_FILES]

    def held(tree: Tree) -> bool:
        return any(member(owner, tree, path, name) for path in holders)

    age = lookup.anchor(symbol.mention).age
    changed = lookup.changed_since(age, holders)
    if not changed or held(lookup.tree) or not (home := lookup.find(owner)) or home.role != Role.DEFINITION:
        return None
    broke = lookup.broke(holders, held) if held(lookup.as_of(age, changed)) else None
    if not broke or lookup.hidden_by(broke, name):
        return None
    edited = {change.path for change in lookup.made_with(broke)} & {broke.path, *lookup.files_with(name)}
    before, after = (
        sum(len(_definitions(lookup.as_of(at, [path]), path, name)) for path in edited)
        for at in (broke.age + 1, broke.age)
    )
    has_a_base = re.search(rf"\b{owner}(?:\(\w| ?: \w| < | extends | with )", lookup.tree.text(home.path))
    if after >= before or (has_a_base and not lookup.renamed_to(name, broke)):
        return None
    return Outcome("missing", f"no longer in {owner}", broke.path, broke=broke)


def member(owner: str, tree: Tree, path: str, name: str) -> Declaration | None:
    """What a file defines under a name inside the type `owner`."""
    text = tree.text(path)
    inside = (place for place in occurrences(text, name, path) if owner in _enclosing(place) and place.definition)
    return next((statement(tree, path, place.offset) for place in inside), None)


def _definitions(tree: Tree, path: str, name: str) -> list[Occurrence]:
    return [place for place in occurrences(tree.text(path), name, path) if place.definition]


def _enclosing(place: Occurrence) -> list[str]:
    """The words of the line that opens the block around a definition, or those before it if it is in none."""
    indent = len(place.before) - len(place.before.lstrip())
    if not indent:
        return re.findall(r"\w+", place.before)
    last_opener = re.compile(rf"(?s:.*)^([ \t]{{0,{indent - 1}}}\w+ .*)", re.M).match(place.text, 0, place.offset)
    return re.findall(r"\w+", last_opener[1]) if last_opener else []


def _places(symbol: Reference, qualifier: str, lookup: Lookup) -> Iterator[tuple[str, list[str], bool]]:
    """Each place, nearest first, with every file that it ever had, and whether the text plainly puts the name there."""
    if qualifier:
        folders = [path for path in lookup.tree.ending_with(qualifier) if path not in lookup.tree.files]
        files = [path for path in lookup.tree.with_stem(qualifier) if is_code(path)]
        if 0 < len(folders) + len(files) <= 3:
            below = [path for folder in folders for path in lookup.past.below(folder)]
            yield qualifier, [*files, *below], qualifier.islower()
        return
    named = {name: _bearers(name, lookup) for name in _FILE.findall(symbol.mention.sentence.text)[:4]}
    if files := [path for paths in named.values() for path in paths]:
        shown = (name if paths[1:] else paths[0] for name, paths in named.items() if paths)
        yield " or ".join(sorted(shown)), files, True
    elif lookup.home and any(f"{lookup.home}/{name}" in lookup.tree for name in _PACKAGE_FILES):
        yield lookup.home, lookup.past.below(lookup.home), False


def _bearers(name: str, lookup: Lookup) -> list[str]:
    """The source files that a name may mean. If there are several, history shows which one had the symbol."""
    only = only_place(name, lookup)
    alike = [only] if only else lookup.tree.ending_with(name)
    alike = [path for path in alike if path.startswith(f"{lookup.home}/")] or alike
    return [path for path in alike if is_code(path)] if len(alike) <= _MOST_BEARERS else []


def defines(tree: Tree, path: str, name: str) -> bool:
    found = strongest(occurrences(tree.text(path), name, path))
    return found is not None and found[1] == Role.DEFINITION


def _gained(change: FileChange, name: str, lookup: Lookup) -> Iterator[str]:
    """The files that the same commit put the name into."""
    holders = set(lookup.files_with(name))
    for other in lookup.made_with(change):
        if other.path in holders and not defines(lookup.as_of(change.age + 1, [other.path]), other.path, name):
            yield other.path
