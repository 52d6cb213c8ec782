"""Checks files and folders, named from the root, a package, the memory, or a folder just mentioned."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Self

from stilltrue.store.markdown import Span
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.moves import Fate, is_set_aside
from stilltrue.verify.evidence.tree import Paths, Tree
from stilltrue.verify.is_asserted import Hedge
from stilltrue.verify.kinds._files import Files, proof_of
from stilltrue.verify.kinds._places import names_in
from stilltrue.verify.kinds._successors import with_successor
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import COMES_AND_GOES, Outcome, Proof, unchecked, unreadable
from stilltrue.verify.reference import ANOTHER_BEARER, Siblings
from stilltrue.verify.spelling import EXTENSIONS, SOURCE_EXTENSIONS, WELL_KNOWN, extension, is_generated, read_path
from stilltrue.verify.statuses import Doubt

_OUTSIDE = unchecked(Doubt.OUTSIDE)
_OF_THE_SYSTEM = re.compile(r"(?:bin|sbin|usr|etc|var|opt|dev|proc|tmp|home)/")
_IGNORED = unchecked(Doubt.IGNORED)
_WITH_SPACES = re.compile(r"[\w.-]+/[\w ./-]+")
_ABOVE_A_PLACEHOLDER = re.compile(r"(?:[\w.-]+/){2,}(?=[\w.-]*(?:<[\w -]+>|\{\w+\}))")
_SITE = re.compile(r"[\w.-]+\.(?:com|org|io|net|dev|ai|app)")
"""A folder may be named after a website, but without a slash the website is meant."""
_EITHER_EXTENSION = re.compile(r"(?:(?<=\w\.[chm])|(?<=\w\.cpp))/\.?(?:c|h|m|cpp|hpp)$")
"""The end of `queue.c/h`."""
_SPECIFIC = re.compile(r"/|[a-z][A-Z]")
_INTERPRETER = re.compile(r"\b(?:bash|sh|zsh|source|python3?|node|ruby|pwsh) $")
_FEW_LINES = 6


@dataclass(frozen=True, eq=False)
class Path(Files):
    lines: range | None = None
    """The lines that it cites, counted from 0."""

    FORMS = ("code", "word", "link", "import", "entry", "argument")
    IS_A_PLACE = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        if mention.form == "link":
            yield cls(mention, Span("link", 0, mention.text).target)
        elif spelled := read_path(mention.text):
            if "\\" in spelled.path and not extension(spelled.path):
                return  # a PHP namespace
            path = _EITHER_EXTENSION.sub("", spelled.path.replace("\\", "/").removesuffix("/..."))
            if mention.form != "entry" and _SITE.fullmatch(path):
                return
            if mention.form == "entry":
                yield cls(mention, posixpath.join(mention.folders[0], path.lstrip("/")))
            elif re.search(r"[./]", path.strip(".")) or path.startswith(".") or path in WELL_KNOWN:
                yield cls(mention.part(0, len(path)), path, spelled.lines)
        elif mention.form == "code" and (folder := _ABOVE_A_PLACEHOLDER.match(mention.text)):
            yield cls(mention.part(0, folder.end()), folder[0])
        elif mention.form == "code" and _WITH_SPACES.fullmatch(mention.text) and extension(mention.text) in EXTENSIONS:
            yield cls(mention, mention.text)

    @property
    def names(self) -> tuple[str, ...]:
        """A bare name of a data file, which the program may write as it runs."""
        is_data = "/" not in self.target and extension(self.target) in EXTENSIONS - SOURCE_EXTENSIONS
        return (self.target,) if is_data and self.mention.form == "code" else ()

    def check(self, lookup: Lookup) -> Outcome | None:
        found = _locate(self if self.target.isascii() else replace(self, target=lookup.spelling(self.target)), lookup)
        is_slight = found and found.broke and found.proof == Proof.HISTORY and self._may_still_serve(found, lookup)
        return found._replace(proof=Proof.SLIGHT) if found and is_slight else found

    def _may_still_serve(self, finding: Outcome, lookup: Lookup) -> bool:
        """Whether a bare name still leads to its file, is one that any file might have, or is still in the code."""
        form, name = self.mention.form, self.target.rstrip("/")
        if "/" in name or form not in ("code", "word"):
            return False
        if finding.now:
            return finding.now.endswith(f"/{name}")
        return form == "word" or any(not use.is_a_trace for name in self.names for use in lookup.uses(name))

    def excuse(self, finding: Outcome, hedge: Hedge | None, lookup: Lookup) -> str:
        form, name = self.mention.form, self.target.removeprefix("./")
        # `assets/` with no word of where, matched to one that lay deep in the repository
        is_some_folder = form != "entry" and re.fullmatch(r"[^/]+/", self.target) and "/" in finding.where
        if form == "word" and name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):
            return "the name of a kind of file"
        if self.target.endswith("/") and not finding.broke and "empty" in self.mention.sentence.words:
            return "git holds no empty folder"
        if is_some_folder and hedge in (Hedge.EXAMPLE, Hedge.PLAN):
            return f"reads as {hedge}"
        is_bare = (form == "word" and "." not in name) or (form in ("code", "word") and not _SPECIFIC.search(name))
        if (is_bare or is_some_folder) and self.was_gone_when_written(finding, lookup):
            return ANOTHER_BEARER
        return super().excuse(finding, hedge, lookup)

    def is_plainly_wrong(self, finding: Outcome) -> bool:
        """A link is, and a quoted path into the source. Docs, tools' folders and arguments are often yet to be made."""
        if self.mention.form == "link":
            return True
        path = self.target.removeprefix("./")
        is_specific = "/" in path.strip("/") and bool(extension(path) or path.endswith("/"))
        if self.mention.form != "code" or not is_specific or finding.proof == Proof.HINT:
            return False
        if finding.broke and not extension(path):
            return False  # whoever names a folder after its removal mostly knows of that
        return not re.search(r"^[./]|(?:^|/)docs?/|\.md$", path)

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        """Examples invent files far more often than folders, and nobody links to one."""
        is_followed = (
            self.mention.form in ("link", "import") or f"[`{self.mention.text}`](" in self.mention.sentence.text
        )
        return is_followed or not extension(self.target) or self.broke_since_written(finding.broke, lookup)

    def is_vouched_for(self, in_its_list: Siblings, in_its_memory: Siblings) -> bool:
        if self.mention.form == "argument" and "/" not in self.target:
            return False  # an earlier command may have made it
        has_a_folder = "/" in self.mention.text.strip("/") and self.mention.form != "entry"
        if has_a_folder and in_its_memory.ours >= 3 * in_its_memory.others:
            return True
        return super().is_vouched_for(in_its_list, in_its_memory)

    def cited_parts(self, path: str, text: str) -> list[str]:
        """The lines given, or else the few that share a rare word with the sentence."""
        if self.lines is not None:
            return ["\n".join(text.split("\n")[self.lines.start : self.lines.stop][:80])]
        lowered, numbers = text.lower(), set()
        for word in {word[:6] for word in self.mention.sentence.words[:40] if len(word) >= 5}:
            if 0 < lowered.count(word) <= _FEW_LINES:
                numbers |= {lowered.count("\n", 0, found.start()) for found in re.finditer(re.escape(word), lowered)}
        lines = text.split("\n") if numbers else []
        return [lines[number] for number in sorted(numbers)[: 4 * _FEW_LINES]]

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        """A file that is handed to an interpreter cannot be swapped for one in another language."""
        found = with_successor(finding, names_in(self.mention.sentence.text), lookup)
        is_run = _INTERPRETER.search(self.mention.sentence.text[: self.mention.start - self.mention.sentence.start])
        if is_run and found.now and extension(found.now) != extension(finding.where or self.target):
            return finding._replace(proof=Proof.WEAK) if finding.now else finding
        if found.now and (_is_a_strangers(self, found.where, lookup) or _left_its_list(self, found, lookup)):
            return found._replace(proof=Proof.WEAK)
        return found

    def caution(self, finding: Outcome, files: Paths) -> str:
        """git cannot follow a file that is rewritten as it moves."""
        old = finding.where or self.mention.text
        if finding.status == "missing" and (alike := files.namesake(old)) and not is_set_aside(old, alike):
            return f"{self.mention.text} is gone, but it may have become {alike}"
        return super().caution(finding, files)


def _is_a_strangers(reference: Path, old: str, lookup: Lookup) -> bool:
    """Whether a note among a package's code gives a short name, and the file that had it lay outside that package."""
    home, name = lookup.home, reference.target
    if not home or f"/{home}".count("/.") or old == name or old.startswith(f"{home}/"):
        return False
    is_short = "/" not in name or reference.mention.form == "entry"
    return is_short and any(extension(path) in SOURCE_EXTENSIONS for path in lookup.tree.below(home))


def _left_its_list(reference: Path, finding: Outcome, lookup: Lookup) -> bool:
    """Whether a bare name is given under a folder that is gone, and its file did not go where the folder went."""
    mention, folder = reference.mention, posixpath.dirname(finding.where)
    is_under_it = any(f"/{folder}".endswith(f"/{named}") for named in mention.folders)
    if "/" in mention.text or mention.form == "entry" or not is_under_it or folder in lookup.tree:
        return False
    fate = lookup.fate(folder)
    return not (fate and fate.now and (finding.now or "").startswith(f"{fate.now}/"))


def _locate(reference: Path, lookup: Lookup) -> Outcome | None:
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
    if gone := _left_its_place(reference, places, tail, [] if form == "link" else alike, lookup):
        return _unless_ignored(*gone, lookup)
    if alike and (form != "link" or "/" not in tail):
        return Outcome("ok", where=alike[0] if len(alike) == 1 else "")
    if form == "entry" and (deeper := _with_folders_left_out(tail, lookup)):
        return Outcome("ok", where=deeper)
    if link := next(filter(None, map(lookup.link_above, places)), None):
        return unreadable(link)
    if gone := _last_namesake(reference, tail, lookup):
        outcome = _unless_ignored(*gone, lookup)
        is_in_a_sample = form == "word" and reference.mention.sentence.block.kind == "code"
        return outcome._replace(proof=Proof.HINT) if is_in_a_sample else outcome
    return _never_existed(reference, places, tail, lookup)


def _tail(reference: Path, lookup: Lookup) -> str:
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


def _places(reference: Path, lookup: Lookup, tail: str) -> list[str]:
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


def _from_above(reference: Path, tail: str, lookup: Lookup) -> Iterator[str]:
    """Where a path leads from each folder around a nested memory, one of which is its package."""
    folder = lookup.home or ""
    while reference.mention.form not in ("link", "import") and (folder := posixpath.dirname(folder)):
        yield f"{folder}/{tail}"


def _with_folders_left_out(tail: str, lookup: Lookup) -> str | None:
    """The path that a drawn tree means if it skips levels such as `src/`, and nothing ever lay where it is drawn."""
    *above, name = tail.split("/")
    drawn = "/(?:.*/)?".join(re.escape(part).replace(r"\*", "[^/]*") for part in (*above, name))
    alike = (path for path in lookup.tree.ending_with(name) if re.search(f"/{drawn}$", f"/{path}"))
    return next(alike, None) if above and not lookup.past.ending_with(tail) else None


def _imported(reference: Path, tail: str, lookup: Lookup) -> list[str]:
    """The files that an import of this path would find: `a/b` and `a/b.js` both name `a/b.ts`."""
    tree = lookup.tree
    if not tail.endswith(".js"):
        return [] if reference.target.endswith("/") else tree.with_stem(tail)
    sources = [path for path in tree.with_stem(tail.removesuffix(".js")) if path.endswith((".ts", ".tsx"))]
    return [] if sources and lookup.past.ending_with(tail) else sources


def _left_its_place(
    reference: Path, places: list[str], tail: str, alike: list[str], lookup: Lookup
) -> tuple[str, Fate] | None:
    """A path that was exactly right is not rescued by one that ends alike, which would hide its move."""
    known = (place for place in places if place in lookup.past)
    for place, found in ((place, lookup.fate(place)) for place in known):
        if found and not alike:
            return place, found
        if found and found.removal.age < lookup.anchor(reference.mention).age and "/" in tail:
            return place, found if found.now else found._replace(doubtful=True)
        # A bare name is right wherever its file is, unless it was also the whole path.
        is_since_written = found and (
            found.removal.age < lookup.anchor(reference.mention).age
            or ("/" in tail and not lookup.anchor(reference.mention).exact)
        )
        if not (found and is_since_written and (place == tail or "/" in tail)):
            continue
        if alike == [found.now] or (found.now and not _were_there(alike, found.removal.age + 1, lookup)):
            return place, found
    return None


def _were_there(paths: list[str], age: int, lookup: Lookup) -> bool:
    files = (file for path in paths for file in (path, *lookup.tree.below(path)))
    return any(change.age >= age for file in files for change in lookup.changes(file))


def _last_namesake(reference: Path, tail: str, lookup: Lookup) -> tuple[str, Fate] | None:
    if reference.target.startswith("/") and not extension(tail):
        return None  # a route
    paths = lookup.past
    past = paths.ending_with(tail) or (
        paths.with_stem(tail) if "/" in tail and reference.mention.form != "word" else []
    )
    if len(past) >= 4 and "/" not in tail:
        return None  # so many bore the name that it is a convention, like `index.ts`
    fates = [(path, found) for path in past[:20] if (found := lookup.fate(path))]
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


def _never_existed(reference: Path, places: list[str], tail: str, lookup: Lookup) -> Outcome | None:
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


def _by_its_surroundings(reference: Path, tail: str, homes: list[str], tree: Tree) -> Outcome:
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


def _is_plainly_a_path(reference: Path) -> bool:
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
