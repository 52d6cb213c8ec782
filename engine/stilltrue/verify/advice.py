"""Tells a skill, command, subagent or template that is about this repository from one that is advice for any.

Such a file names paths and commands of projects that its writer never saw. So only history can make a finding in it,
and none at all unless the names in it show that it is about this repository.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from stilltrue.store import frontmatter
from stilltrue.store.guides import PORTABLE
from stilltrue.store.memory import Memory
from stilltrue.verify.anchors import Past
from stilltrue.verify.evidence.snapshot import Snapshot
from stilltrue.verify.evidence.tree import Paths, Tree
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.outcome import Owner, Proof
from stilltrue.verify.proof import as_unsure
from stilltrue.verify.reference import Reference
from stilltrue.verify.results import MemoryResult, Result
from stilltrue.verify.statuses import Doubt

INSTALLED = "in a skill that was installed from elsewhere"
_GENERAL = "in advice for any project"
_NO_HISTORY = "in a skill or template, and not here when that was written"
_OTHER_PROJECT = "in a memory of another project"
_LOCK_FILES = (
    "skills-lock.json",
    ".agents/.skill-lock.json",
    ".clawhub/lock.json",
    ".clawdhub/lock.json",
    "boost.json",
)
_PROVENANCE = ("license", "source", "origin", "homepage", "repository", "upstream", "github-repo")
_INSTRUCTIONS = ("agents.md", "claude.md", "gemini.md")
_ENOUGH = 3
"""So many of this repository's paths are no coincidence."""
_MANY_STRANGERS = 0.15
"""As a share of the names that are ours."""
Sifted = tuple[list[Result], list[tuple[Result, str]]]
"""The results that count, and those to pass over, each with the reason."""


def is_installed(references: list[Reference], past: Past, snapshot: Snapshot | None) -> bool:
    """Whether a file came from elsewhere, so that the code and its history need not be searched for its names."""
    home = snapshot and past.folder_in(snapshot.root)
    if not (snapshot and home):
        return False
    if home == ".taskmaster":  # that tool's own manual
        return True
    skill = _skill_folder(home, snapshot.tree)
    if not (skill or PORTABLE.search(f"{home}/")):
        return False
    if skill and _is_in_a_lock_file(posixpath.basename(skill), snapshot.tree):
        return True
    return _names_its_source(skill, past.memory, snapshot.tree) and len(_our_paths(references, snapshot)) < _ENOUGH


def is_about_elsewhere(memory: MemoryResult) -> bool:
    """Whether it was installed from elsewhere, or is advice for any project."""
    return any(result.outcome.reason in (INSTALLED, _GENERAL, _OTHER_PROJECT) for result in memory.unasserted)


def from_its_skill(reference: Reference, lookup: Lookup) -> Reference:
    """The same, sought first in the folder of the skill whose page names it, if it is or was there."""
    skill, mention = _skill_folder(lookup.home, lookup.tree) if reference.IS_A_PLACE else "", reference.mention
    path = posixpath.normpath(f"{skill}/{reference.target}")
    if skill and mention.form != "entry" and (path in lookup.tree or path in lookup.past):
        return replace(reference, mention=mention._replace(folders=(skill, *mention.folders)))
    return reference


def sift(results: list[Result], past: Past, lookup: Lookup) -> Sifted:
    """Pass over what a file that may be written for any project does not say of this one."""
    home, name = lookup.home, posixpath.basename(past.memory.path).lower()
    is_nested = bool(home) and name in _INSTRUCTIONS and not posixpath.basename(home or "").startswith(".")
    skill = _skill_folder(lookup.home, lookup.tree)
    if home is None and past.store.holds_guides and "cwd=" in past.memory.text:
        return _of_this_project(results, past.memory, lookup)
    if skill or PORTABLE.search(f"{home}/") or (home is None and past.store.holds_guides):
        ours = (result.reference for result in results if _is_ours(result, skill))
        if _are_mostly_foreign(results, skill) and len(_our_paths(ours, lookup.snapshot)) < _ENOUGH:
            return [], [(result, _GENERAL) for result in results]
    elif not (is_nested and _are_mostly_foreign(results, "")):
        return list(_doubting_strangers(results)), []
    return _by_history(list(_doubting_borrowed_names(results)), lookup)


def _doubting_strangers(results: list[Result]) -> Iterator[Result]:
    """Where a memory has many names that were never here, one more shows no mistake."""
    strangers = len({result.text for result in results if not result.is_finding and _was_never_here(result)})
    is_mixed = strangers >= max(_ENOUGH, sum(_is_ours(result, "") for result in results) * _MANY_STRANGERS)
    for result in results:
        is_followed = result.reference.mention.form in ("link", "import", "fragment")
        is_in_doubt = is_mixed and result.is_finding and not result.outcome.broke and not is_followed
        yield result.set_aside(Doubt.UNSURE, as_unsure(result.outcome)) if is_in_doubt else result


def _doubting_borrowed_names(results: list[Result]) -> Iterator[Result]:
    """Where a guide tells of other people's code too, a lost name is ours only in a passage that names our files."""
    is_mixed = len({result.text for result in results if _was_never_here(result)}) >= _ENOUGH
    places = (one for one in results if one.reference.IS_A_PLACE and _is_ours(one, ""))
    about_us = {place.reference.mention.sentence.block for place in places}
    for result in results:
        reference, mention = result.reference, result.reference.mention
        is_grounded = reference.IS_A_PLACE or mention.form in ("command", "argument", "fragment")
        is_weak = reference.IS_A_FALLBACK or mention.form == "sample" or result.outcome.proof == Proof.WEAK
        is_in_doubt = (is_mixed or is_weak) and not is_grounded and mention.sentence.block not in about_us
        if result.is_finding and is_in_doubt:
            yield result.set_aside(Doubt.UNSURE, f"unsure: {result.outcome.reason}")
        else:
            yield result


def _of_this_project(results: list[Result], memory: Memory, lookup: Lookup) -> Sifted:
    """Codex keeps one memory for all projects, and says under each top heading which folder that part is about."""
    starts = [0, *(found.start() for found in re.finditer(r"(?m)^# ", memory.text)), len(memory.text)]
    folder = re.compile(rf"cwd={re.escape(str(lookup.root))}(?![\w-]|\.\w)")
    parts = [range(start, end) for start, end in pairwise(starts) if folder.search(memory.text, start, end)]
    ours = [result for result in results if any(result.reference.mention.start in part for part in parts)]
    kept, passed_over = _by_history(ours, lookup)
    return kept, passed_over + [(result, _OTHER_PROJECT) for result in results if result not in ours]


def _by_history(results: list[Result], lookup: Lookup) -> Sifted:
    unproven = [result for result in results if result.is_finding and not _was_true_when_written(result, lookup)]
    return [result for result in results if result not in unproven], [(result, _NO_HISTORY) for result in unproven]


def _skill_folder(home: str | None, tree: Paths) -> str:
    """The folder of the skill that a file in `home` belongs to. Empty if there is none."""
    folder = home or ""
    while folder and f"{folder}/SKILL.md" not in tree and not re.search(r"(?:^|/)\.\w+/skills?/[^/]+$", folder):
        folder = posixpath.dirname(folder)
    return folder


def _is_in_a_lock_file(name: str, tree: Tree) -> bool:
    """Installers also list the repository's own skills, as local ones."""
    entry = re.compile(rf'"{re.escape(name)}"\s*(?:[,\]]|:\s*\{{(?![^{{}}]*"local"))')
    return any(entry.search(tree.text(file)) for file in _LOCK_FILES if file in tree)


def _names_its_source(skill: str, memory: Memory, tree: Tree) -> bool:
    front, first_page = memory.front, f"{skill}/SKILL.md"
    if skill and first_page in tree:
        front = frontmatter.parse(tree.text(first_page))
    has_a_licence = skill and any(f"{skill}/LICENSE{ending}" in tree for ending in ("", ".txt", ".md"))
    return bool(has_a_licence) or any(map(front.text, _PROVENANCE))


def _our_paths(references: Iterable[Reference], snapshot: Snapshot) -> set[str]:
    """Every project has a `src/` and a `package.json`, and skills that are installed together name each other."""
    paths = {reference.target.removeprefix("./").strip("/") for reference in references if reference.IS_A_PLACE}
    specific = (path for path in paths if "/" in path and not path.startswith("."))
    return {path for path in specific if path in snapshot.tree or path in snapshot.history.paths}


def _are_mostly_foreign(results: list[Result], skill: str) -> bool:
    ours = {result.text for result in results if _is_ours(result, skill)}
    return len(ours) < len({result.text for result in results if _was_never_here(result)})


def _is_ours(result: Result, skill: str) -> bool:
    """Whether it is or was in this repository. What a skill brought along shows nothing."""
    outcome = result.outcome
    is_or_was_here = outcome.owner == Owner.OURS and (outcome.status in ("ok", "changed") or bool(outcome.broke))
    return is_or_was_here and not (skill and outcome.where.startswith(f"{skill}/"))


def _was_never_here(result: Result) -> bool:
    outcome = result.outcome
    return not outcome.broke and (
        result.is_finding or outcome.doubt in (Doubt.NEVER_SEEN, Doubt.NO_HISTORY, Doubt.UNSURE)
    )


def _was_true_when_written(result: Result, lookup: Lookup) -> bool:
    """Whether a change broke it since. A path must not have come only later, as any common name may."""
    outcome, written = result.outcome, lookup.anchor(result.reference.mention).age
    if not outcome.broke or outcome.broke.age >= written:
        return False
    if not result.reference.IS_A_PLACE:
        return True
    bearers = [outcome.where, *lookup.past.ending_with(result.reference.target.strip("/"))]
    files = (file for path in bearers for file in (path, *lookup.past.below(path)))
    return any(change.age >= written for file in files for change in lookup.changes(file))
