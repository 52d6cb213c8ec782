"""Finds what a path leads to today, or led to once."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import PurePosixPath

from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.moves import Fate
from stilltrue.verify.evidence.recent import FRESH
from stilltrue.verify.evidence.syntax import is_test
from stilltrue.verify.evidence.tree import Paths, Tree
from stilltrue.verify.kinds._files import proof_of
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Form
from stilltrue.verify.outcome import COMES_AND_GOES, Outcome, Proof, unchecked, unreadable
from stilltrue.verify.reference import Reference
from stilltrue.verify.spelling import EXTENSIONS, SOURCE_EXTENSIONS, extension, is_generated
from stilltrue.verify.statuses import Doubt

_OUTSIDE = unchecked(Doubt.OUTSIDE)
_OF_THE_SYSTEM = re.compile(r"(?:bin|sbin|usr|etc|var|opt|dev|proc|tmp|home)/")
_SOURCE_ROOT = re.compile(r"/src/\w+/(?:java|kotlin|scala|groovy)/")
_IGNORED = unchecked(Doubt.IGNORED)
_IN_A_PACKAGE = re.compile(r"\b(?:pnpm|yarn|npm|bun) (?:--filter|-F|--workspace|workspace)[ =]")
"""Such a command's paths start in a package that it gives only by name."""


def locate(reference: Reference, lookup: Lookup) -> Outcome | None:
    form, tail = reference.mention.form, _tail(reference, lookup)
    places = _places(reference, lookup, tail)
    if not tail.strip("./"):
        return None
    if lookup.in_store(reference.target):
        return Outcome("ok")
    if not places or re.match(r"~|\$|%|[A-Za-z]:/", reference.target):
        return _OUTSIDE if _is_plainly_a_path(reference) else None
    if here := next(
        (place for place in (*places, *_from_above(reference, tail, lookup)) if place in lookup.tree), None
    ):
        return Outcome("ok", where=here)
    alike = lookup.tree.ending_with(tail) or _imported(reference, tail, lookup)
    if alike and form == "argument" and _IN_A_PACKAGE.search(reference.mention.sentence.text):
        return Outcome("ok")
    if gone := _left_its_place(reference, places, tail, [] if form == "link" else alike, lookup):
        return _unless_ignored(*gone, lookup)
    is_a_convention = len(alike) > 1 and form != "entry"
    if alike and not is_a_convention and (vacated := _vacated(reference, places, lookup)):
        return vacated
    if alike and (form != "link" or "/" not in tail):
        return Outcome("ok", where=alike[0] if len(alike) == 1 else "")
    if form in ("entry", "code") and (deeper := _with_folders_left_out(form, tail, lookup)):
        return Outcome("ok", where=deeper)
    if link := next(filter(None, map(lookup.link_above, places)), None):
        return unreadable(link)
    if gone := _last_namesake(reference, tail, lookup):
        outcome = _unless_ignored(*gone, lookup)
        is_in_a_sample = form == "word" and reference.mention.sentence.block.kind == "code"
        return outcome._replace(proof=Proof.SLIGHT) if is_in_a_sample and outcome.proof == Proof.HISTORY else outcome
    return _went_with_its_folder(reference, places, lookup) or _never_existed(reference, places, tail, lookup)


def _tail(reference: Reference, lookup: Lookup) -> str:
    """The path without what only says where it starts: `./`, an alias such as `@/`, or the project's own name."""
    path = reference.target.removeprefix(f"{lookup.root.as_posix()}/")
    path = re.sub(r"^(?:\.{0,2}/|@/|@(?=[\w.]+/.*\.\w+$))+", "", posixpath.normpath(path) if path else "")
    if (clone := _name_of_the_clone(reference.mention.drawing, lookup)) and f"{path}/".startswith(f"{clone}/"):
        return path[len(clone) + 1 :]
    first, _, rest = path.partition("/")
    if not rest or first in lookup.tree or not (first == lookup.root.name or reference.mention.form == "entry"):
        return path
    is_a_subfolder = lookup.past.ending_with(first) and rest.partition("/")[0] not in lookup.tree
    return path if is_a_subfolder or path in lookup.past or lookup.tree.ending_with(path) else rest


@lru_cache(maxsize=8)
def _name_of_the_clone(drawing: tuple[str, ...], lookup: Lookup) -> str:
    """The top of a drawn tree, if what hangs from it fits the root best. A subfolder may well have the same name."""
    below = [path for path in drawing[1:] if path.startswith(f"{drawing[0]}/")]
    at_the_root = sum(path[len(drawing[0]) + 1 :] in lookup.tree for path in below)

    def fits_as_drawn(paths: Paths) -> bool:
        return sum(bool(paths.ending_with(path)) for path in below) >= at_the_root

    return "" if fits_as_drawn(lookup.tree) or fits_as_drawn(lookup.past) else drawing[0]


def _places(reference: Reference, lookup: Lookup, tail: str) -> list[str]:
    """Where exactly the path could point, likeliest first. Empty if that is outside the scope."""
    mention, tree, target = reference.mention, lookup.tree, reference.target
    if mention.is_after_leaving:
        return []
    named = [posixpath.normpath(folder) for folder in mention.folders[mention.form == "entry" :]]
    folders = [found for name in named for found in ([name] if name in tree else tree.ending_with(name)[:2])]
    folders += [
        folder.removesuffix(f"/{tail.partition('/')[0]}") for folder in folders if "/" in tail
    ]  # `a/test/`, `test/b`
    home = [] if lookup.home is None else [lookup.home]
    bases = [*home, "", *folders] if mention.form in ("link", "import") else [*folders, "", *home]
    paths = (posixpath.normpath(posixpath.join(base, target if target.startswith("../") else tail)) for base in bases)
    return [path for path in dict.fromkeys(paths) if not path.startswith("..")]


def _from_above(reference: Reference, tail: str, lookup: Lookup) -> Iterator[str]:
    """Where a path leads from each folder around a nested memory, one of which is its package."""
    folder = lookup.home or ""
    while reference.mention.form not in ("link", "import") and (folder := posixpath.dirname(folder)):
        yield f"{folder}/{tail}"


def _with_folders_left_out(form: Form, tail: str, lookup: Lookup) -> str | None:
    """The path that is meant if nothing ever lay here. A drawn tree may skip any level, and prose a JVM source root."""
    *above, name = tail.split("/")
    drawn = "/(?:.*/)?".join(re.escape(part).replace(r"\*", "[^/]*") for part in (*above, name))
    alike = (path for path in lookup.tree.ending_with(name) if re.search(f"/{drawn}$", f"/{path}"))
    meant = (path for path in alike if form == "entry" or (_SOURCE_ROOT.search(path) and "src" not in above))
    return next(meant, None) if above and not lookup.past.ending_with(tail) else None


def _imported(reference: Reference, tail: str, lookup: Lookup) -> list[str]:
    """The files that an import of this path would find: `a/b` and `a/b.js` both name `a/b.ts`."""
    tree = lookup.tree
    if not tail.endswith(".js"):
        return [] if reference.target.endswith("/") else tree.with_stem(tail)
    sources = [path for path in tree.with_stem(tail.removesuffix(".js")) if path.endswith((".ts", ".tsx"))]
    return [] if sources and lookup.past.ending_with(tail) else sources


def _left_its_place(
    reference: Reference, places: list[str], tail: str, alike: list[str], lookup: Lookup
) -> tuple[str, Fate] | None:
    """A path that was exactly right is not rescued by one that ends alike, which would hide its move."""
    known = (place for place in places if place in lookup.past)
    is_run = reference.mention.form == "argument" and extension(tail) in SOURCE_EXTENSIONS
    is_exact = "/" in tail or reference.target.startswith("./") or is_run
    for place, found in ((place, lookup.fate(place)) for place in known):
        if found and not alike:
            return place, found
        if found and found.removal.age < lookup.anchor(reference.mention).age and is_exact:
            return place, found if found.now else found._replace(doubtful=True)
        # A bare name is right wherever its file is, unless it was also the whole path.
        is_since_written = found and (
            found.removal.age < lookup.anchor(reference.mention).age
            or ("/" in tail and not lookup.anchor(reference.mention).exact)
        )
        left_home = place == f"{lookup.home}/{tail}" and not any(one.startswith(f"{lookup.home}/") for one in alike)
        if not (found and is_since_written and (place == tail or "/" in tail or left_home)):
            continue
        if alike == [found.now] or (found.now and not _were_there(alike, found.removal.age + 1, lookup)):
            return place, found
    return None


def _vacated(reference: Reference, places: list[str], lookup: Lookup) -> Outcome | None:
    """The finding that a folder has just left the very place that was meant, though others bear its name."""
    place = next((place for place in places if place in lookup.past), None) if reference.target[-1] == "/" else None
    fate = lookup.fate(place) if place else None
    if not (place and fate and reference.broke_since_written(fate.removal, lookup)):
        return None
    found = None if lookup.is_older(fate.removal.age, FRESH) else _unless_ignored(place, fate, lookup)
    return found._replace(proof=Proof.WEAK if fate.doubtful else Proof.SLIGHT) if found and found.broke else None


def _went_with_its_folder(reference: Reference, places: list[str], lookup: Lookup) -> Outcome | None:
    """The finding that a path which git never held, such as a build's output, leads through a folder that has moved."""
    for place in places if _is_plainly_a_path(reference) or reference.mention.form == "argument" else ():
        folder = next((above for above in map(str, PurePosixPath(place).parents) if above in lookup.past), "")
        is_spelled_out = place.count("/") - folder.count("/") <= reference.mention.text.strip("./").count("/")
        fate = lookup.fate(folder) if is_spelled_out and folder not in lookup.tree else None
        if fate and fate.now and reference.broke_since_written(fate.removal, lookup) and not lookup.on_disk(place):
            now = fate.now + place.removeprefix(folder)
            is_still_used = any(any(lookup.uses(name)) for name in reference.names)
            if not is_still_used and (now in lookup.tree or is_generated(now) or lookup.ignores(now)):
                return Outcome("moved", "moved", place, now, fate.removal, proof_of(fate))
    return None


def _were_there(paths: list[str], age: int, lookup: Lookup) -> bool:
    files = (file for path in paths for file in (path, *lookup.tree.below(path)))
    return any(change.age >= age for file in files for change in lookup.changes(file))


def _last_namesake(reference: Reference, tail: str, lookup: Lookup) -> tuple[str, Fate] | None:
    if reference.target.startswith("/") and not extension(tail):
        return None  # a route
    paths = lookup.past
    past = paths.ending_with(tail) or (
        paths.with_stem(tail) if "/" in tail and reference.mention.form != "word" else []
    )
    if len(past) >= 4 and "/" not in tail:
        return None  # so many bore the name that it is a convention, like `index.ts`
    if "/" not in tail and lookup.is_in_a_guide:  # the `pom.xml` of its reader, and not that of an old example
        past = [path for path in past if not is_test(posixpath.dirname(path) + "/") or is_test(f"/{tail}")]
    fates = [(path, found) for path in past[:20] if (found := lookup.fate(path))]
    if len({posixpath.basename(fate.now or "") for _, fate in fates}) > 1:  # it may mean any of them
        fates = [(path, fate._replace(doubtful=True) if fate.now else fate) for path, fate in fates]
    return min(fates, key=lambda pair: pair[1].removal.age, default=None)


def _unless_ignored(path: str, found: Fate, lookup: Lookup) -> Outcome:
    if link := lookup.link_above(path):
        return unreadable(link)
    if _only_left_git(path, found.removal, lookup) or (
        not found.now and (lookup.ignores(path) or lookup.on_disk(path))
    ):
        return _IGNORED
    if not found.removal.age and not found.now and lookup.lacks(found.removal.old):
        return unreadable(path)
    if found.now:
        return Outcome("moved", "moved", path, found.now, found.removal, proof=proof_of(found))
    folder = posixpath.dirname(path)
    gone = path if folder in lookup.tree else folder
    if lookup.come_and_go([gone, *lookup.past.below(gone)]):
        return COMES_AND_GOES
    return Outcome("missing", "deleted", path, broke=found.removal, proof=proof_of(found))


def _only_left_git(path: str, removal: FileChange, lookup: Lookup) -> bool:
    """Whether it went in the commit that taught git to ignore it."""
    edit = next((change for change in lookup.changes(".gitignore") if change.age == removal.age), None)
    if not edit:
        return False
    old, new = (set(lookup.text(edit.path, blob).splitlines()) for blob in (edit.old, edit.new))
    return any(fnmatchcase(f"/{path}/", f"*/{rule.strip('/ ')}/*") for rule in new - old if rule.strip("/* "))


def _never_existed(reference: Reference, places: list[str], tail: str, lookup: Lookup) -> Outcome | None:
    tree, form = lookup.tree, reference.mention.form
    parent, name = posixpath.split(tail)
    homes = [folder for folder in map(posixpath.dirname, places) if parent and folder in tree.folders][:1]
    if not _is_plainly_a_path(reference) and not (homes and form in ("code", "argument")):
        return None
    if form == "entry" and not parent and reference.mention.sentence.text.strip().startswith(name):
        return None  # the top of a drawn tree, which bears the name of somebody's clone
    if reference.target.startswith("/") and (not homes or _OF_THE_SYSTEM.match(tail)):
        return _OUTSIDE if extension(tail) else None
    if is_generated(tail) or any(lookup.ignores(place) or lookup.on_disk(place) for place in places):
        return _IGNORED
    recased = tree.ending_with(tail, any_case=True) if parent else []
    if recased and (form == "link" or extension(tail) or recased[0].lower() in map(str.lower, places)):
        reason = "not where the link leads" if tree.ending_with(tail) else "spelled in another letter case"
        return Outcome("moved", reason, now=recased[0], proof=Proof.WEAK)
    return _by_its_surroundings(reference, tail, homes or (tree.ending_with(parent) if parent else []), tree)


def _by_its_surroundings(reference: Reference, tail: str, homes: list[str], tree: Tree) -> Outcome:
    """How plainly a path that never existed is this repository's. `homes` are the folders that it might be in."""
    form, name = reference.mention.form, posixpath.basename(tail)
    kin = tree.named(f"*.{extension(name)}") if extension(name) else []
    is_source = extension(name) in SOURCE_EXTENSIONS and bool(kin)
    is_folder = reference.target.endswith("/") or (reference.target.startswith("./") and not extension(name))
    is_rooted = "/" in tail and tail.partition("/")[0] in tree.folders
    if is_rooted and is_source and (namesake := tree.namesake(name)):
        return Outcome("moved", "not at this path, and one file has its name", now=namesake, proof=Proof.WEAK)
    if form in ("link", "import") or (len(homes) == 1 and (is_source or is_folder) and form != "entry"):
        return Outcome("missing", "not in the repository, nor in its history")
    # `.tool/plugins` is more often where some program looks than a folder of ours.
    fits_in = any(posixpath.dirname(path) in homes for path in kin) if extension(name) else homes and tail[0] != "."
    could_be_ours = form == "entry" or (is_rooted and bool(fits_in)) or (is_source and (is_rooted or "/" not in tail))
    reason = "never in this repository; it may belong to another"
    return unchecked(Doubt.NEVER_SEEN, reason, maybe_ours=could_be_ours)


def _is_plainly_a_path(reference: Reference) -> bool:
    """As opposed to `try/catch`, `origin/main`, `Node.js` or `user.name`."""
    form, target = reference.mention.form, reference.target
    if form in ("link", "entry"):
        return form == "entry" or not re.fullmatch("[a-z]+", target)  # `[text](url)`
    if " " in target or re.match(r"[\w-]+(?:\.[\w-]+)*\.(?:com|org|io|net|dev|ai)/|(?:\.\w+){2,}$|[_-]", target):
        return False
    has_extension = extension(target) in EXTENSIONS and target not in ("console.log", "process.env")
    if form == "word":
        return has_extension and ("/" in target or not target.endswith(".js")) and not re.search(r"\.\w{1,4}/", target)
    return has_extension or (target.endswith("/") and not target.startswith("/")) or target.startswith(("~/", "../"))
