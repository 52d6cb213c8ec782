"""Reads a commit's new files for what a file's likeness alone cannot tell: that it was split, ported or rewritten."""

import posixpath
import re
from collections.abc import Collection
from functools import lru_cache
from itertools import islice

from stilltrue.verify.evidence.heirs import parts
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.moves import is_set_aside
from stilltrue.verify.evidence.replacements import stands_in
from stilltrue.verify.evidence.syntax import is_test
from stilltrue.verify.kinds._places import defines
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.spelling import EXTENSIONS, extension

_SAME_ROLE = (
    "js jsx mjs cjs ts tsx mts cts",
    "sh bash py rb js mjs ts ps1",
    "java kt",
    "sln slnx",
    "yml yaml",
    "css scss sass less",
    "md mdx mdc rst html",
    "json jsonc json5",
    "c cc cpp",
    "h hh hpp",
)
"""The extensions between which a file is ported."""
_IMPORT = re.compile(r"(?:import|from|use|using|package|#include)\b")
_A_GOOD_PART, _MOST = 0.3, 0.6
_MOST_FILES, _SAMPLE = 60, 20
_path_parts = lru_cache(maxsize=1 << 14)(parts)


def with_successor(finding: Outcome, names: Collection[str], lookup: Lookup) -> Outcome:
    """The finding about a file, pointing to the one that its sentence now means. `names` are the sentence's symbols."""
    removal = finding.broke
    if removal and finding.now and removal.path.startswith(f"{finding.where}/"):
        return (
            finding
            if _is_the_same_folder(finding.where, finding.now, removal, lookup)
            else finding._replace(proof=Proof.WEAK)
        )
    if not removal or removal.path != finding.where or removal.new:
        return finding
    text = lookup.text(removal.path, removal.old)
    added = _added_with(removal, lookup)
    if any(change.new == removal.old for change in added):
        added = []
    shares = {change.path: _share(text, lookup.text(change.path, change.new)) for change in added}
    heirs = [path for path in shares if shares[path] >= _A_GOOD_PART]
    if held := [name for name in names if stands_in(text, name)]:
        kept = [name for name in held if finding.now and _kept(name, removal, finding.now, lookup)]
        if kept == held:
            return finding
        homes = [path for path in shares if shares[path] and all(_defines(path, name, lookup) for name in held)]
        if len(homes) == 1:
            return _moved(finding, homes[0])
        has_none = finding.now in lookup.tree.files and not kept
        return finding._replace(proof=Proof.WEAK) if finding.now and (len(heirs) > 1 or has_none) else finding
    if finding.now in lookup.tree.folders:
        return _as_a_package(finding, text, added, lookup)
    if finding.now and (
        _changed_its_type(finding.where, finding.now) or _was_split(finding.where, finding.now, text, added, lookup)
    ):
        return finding._replace(proof=Proof.WEAK)
    if finding.now:
        return finding._replace(proof=Proof.LIKENESS) if heirs[1:] and finding.proof == Proof.HISTORY else finding
    ported = [path for path in shares if _is_ported(removal.path, path)]
    rewritten = [path for path in heirs if _has_most_of_its_name(removal.path, path) and not heirs[1:]]
    deeper = [path for path in shares if path.endswith(f"/{removal.path}") and "/" in removal.path]
    found = ported or rewritten or deeper
    return _moved(finding, found[0]) if len(found) == 1 and found[0] in lookup.tree else finding


def _as_a_package(finding: Outcome, text: str, added: list[FileChange], lookup: Lookup) -> Outcome:
    """`tour.py` has become `tour/` if the folder's new files have most of its lines."""
    inside = (lookup.text(one.path, one.new) for one in added if one.path.startswith(f"{finding.now}/"))
    return finding._replace(proof=Proof.LIKENESS) if _share(text, "\n".join(inside)) >= _MOST else finding


def _was_split(old: str, new: str, text: str, added: list[FileChange], lookup: Lookup) -> bool:
    """Whether other new files took a good part of what `new` did not, and `new` has no claim by its name."""
    texts = {change.path: lookup.text(change.path, change.new) for change in added}
    alike = [path for path in texts if _has_most_of_its_name(old, path)]
    has_a_claim = alike == [new] or _name_parts(old) == _name_parts(new)
    if new not in texts or has_a_claim or new.startswith(f"{posixpath.splitext(old)[0]}/"):
        return False
    return _share(text, "\n".join(texts.values())) - _share(text, texts[new]) >= _A_GOOD_PART


def _is_the_same_folder(old: str, new: str, removal: FileChange, lookup: Lookup) -> bool:
    """Whether a folder with a new name is the old one, and neither a part of it nor a merger with its neighbours."""
    parent, name = f"{posixpath.dirname(old)}/".lstrip("/"), posixpath.basename(old)
    if name == posixpath.basename(new):  # unless `db/meta` has become `db/a/meta` and `db/b/meta`
        added = (change.path for change in lookup.made_with(removal) if not change.old)
        return len({path.rpartition(f"/{name}/")[0] for path in added if parent and path.startswith(parent)} - {""}) < 2
    removed = [change.path for change in lookup.made_with(removal) if not change.new and change.path.startswith(parent)]

    def arrivals(paths: list[str]) -> list[bool]:
        """For a sample of the files that live on, whether each is in the new folder."""
        fates = map(lookup.fate, paths[:: len(paths) // _SAMPLE + 1])
        return [fate.now.startswith(f"{new}/") for fate in fates if fate and fate.now]

    its_own = arrivals([path for path in removed if path.startswith(f"{old}/")])
    others = arrivals([path for path in removed if not path.startswith(f"{old}/")])
    return its_own.count(False) * 5 <= len(its_own) and others.count(True) < max(its_own.count(True), 1)


def _moved(finding: Outcome, now: str) -> Outcome:
    return finding._replace(status="moved", reason="moved", now=now, proof=Proof.LIKENESS)


def _added_with(removal: FileChange, lookup: Lookup) -> list[FileChange]:
    """The files of its sort that the same commit added, those with the most alike paths first."""
    old, words = removal.path, set(parts(removal.path))
    added = [
        change
        for change in lookup.made_with(removal)
        if not change.old and (extension(change.path) == extension(old) or _is_ported(old, change.path))
    ]
    nearest = sorted(added, key=lambda change: -len(words.intersection(_path_parts(change.path))))
    in_use = (one for one in nearest if is_test(one.path) == is_test(old) and not is_set_aside(old, one.path))
    return list(islice(in_use, _MOST_FILES))


def _kept(name: str, removal: FileChange, new: str, lookup: Lookup) -> bool:
    """Whether the new file has a name as the old one had it. Importing what it used to define is not enough."""
    was_defined = defines(lookup.as_of(removal.age + 1, [removal.path]), removal.path, name)
    return _defines(new, name, lookup) if was_defined else stands_in(lookup.tree.text(new), name)


def _defines(path: str, name: str, lookup: Lookup) -> bool:
    return path in lookup.tree and defines(lookup.tree, path, name)


def _share(old: str, new: str) -> float:
    """How much of one text's longer lines another has."""
    lines = {line for line in map(str.strip, old.splitlines()) if len(line) > 12 and not _IMPORT.match(line)}
    return len(lines.intersection(map(str.strip, new.splitlines()))) / max(len(lines), 1)


def _is_ported(old: str, new: str) -> bool:
    has_its_stem = posixpath.splitext(old)[0].lower() == posixpath.splitext(new)[0].lower()
    return has_its_stem and _have_one_role(old, new)


def _changed_its_type(old: str, new: str) -> bool:
    """Whether its text went into a file that cannot be used in the same way, as a project's may into an include."""
    return extension(old) in EXTENSIONS and extension(new) not in ("", extension(old)) and not _have_one_role(old, new)


def _have_one_role(old: str, new: str) -> bool:
    return any({extension(old), extension(new)} <= set(group.split()) for group in _SAME_ROLE)


def _name_parts(path: str) -> list[str]:
    return parts(posixpath.splitext(posixpath.basename(path))[0])


def _has_most_of_its_name(old: str, new: str) -> bool:
    ours, theirs = set(_name_parts(old)), set(_name_parts(new))
    return len(ours & theirs) * 2 >= len(ours | theirs)
