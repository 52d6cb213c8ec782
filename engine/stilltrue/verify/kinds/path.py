"""Checks files and folders, named from the root, a package, the memory, or a folder just mentioned."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from stilltrue.store.markdown import Span
from stilltrue.verify.evidence.heirs import parts
from stilltrue.verify.evidence.moves import is_set_aside
from stilltrue.verify.evidence.syntax import Occurrence, is_test
from stilltrue.verify.evidence.tree import Paths
from stilltrue.verify.is_asserted import Hedge
from stilltrue.verify.kinds._files import Files, doubted_if_old
from stilltrue.verify.kinds._locate import locate
from stilltrue.verify.kinds._places import names_in
from stilltrue.verify.kinds._redirects import redirected
from stilltrue.verify.kinds._successors import with_successor
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.proof import RECENT
from stilltrue.verify.reference import ANOTHER_BEARER, Siblings
from stilltrue.verify.spelling import EXTENSIONS, SOURCE_EXTENSIONS, WELL_KNOWN, extension, read_path

_WITH_SPACES = re.compile(r"[\w.-]+/[\w ./-]+")
_ABOVE_A_PLACEHOLDER = re.compile(r"(?:[\w.-]+/){2,}(?=[\w.-]*(?:<[\w -]+>|\{\w+\}))")
_SITE = re.compile(r"[\w.-]+\.(?:com|org|io|net|dev|ai|app)")
"""A folder may be named after a website, but without a slash the website is meant."""
_EITHER_EXTENSION = re.compile(r"(\w\.[a-z]{1,4})/(?:\.[a-z]{1,4}|[chm]|[ch]pp)$")
"""`queue.c/h` and `View.mm/.h` name two files."""
_NO_FILE_OF_OURS = re.compile(r"\\\\|[./]*[A-Z]:/|\w+::")
"""A share and a drive are on somebody's own machine, and rustdoc links to `module::name`."""
_SPECIFIC = re.compile(r"/|[a-z][A-Z]")
_INTERPRETER = re.compile(r"\b(?:bash|sh|zsh|source|python3?|node|ruby|pwsh) $")
_WRITES = re.compile(r"""(?:\s>>? ?|\b(?:mkdir -p|touch) )["']?(?:\$\{?\w+\}?/|\./)?$""")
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
            if not _NO_FILE_OF_OURS.match(mention.text):
                yield cls(mention, Span("link", 0, mention.text).target)
        elif spelled := read_path(mention.text):
            if "\\" in spelled.path and not extension(spelled.path):
                return  # a PHP namespace
            path = _EITHER_EXTENSION.sub(r"\1", spelled.path.replace("\\", "/").removesuffix("/..."))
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
        """A data file or a folder, which the program may make or look for as it runs."""
        name = self.target.removeprefix("./").rstrip("/")
        is_a_folder = not extension(name) and ("/" in name or name.startswith("."))
        is_data = is_a_folder or extension(name) in EXTENSIONS - SOURCE_EXTENSIONS
        return (name,) if is_data and self.mention.form in ("code", "word") else ()

    def check(self, lookup: Lookup) -> Outcome | None:
        first = self.target.partition("/")[0]
        if self.mention.form == "link" and _SITE.fullmatch(first) and not lookup.past.ending_with(first):
            return None  # an address that lacks its `https://`
        found = locate(self if self.target.isascii() else replace(self, target=lookup.spelling(self.target)), lookup)
        if not (found and found.broke and found.proof == Proof.HISTORY):
            return found
        if not found.now and self._is_made_anew(found, lookup):
            return found._replace(proof=Proof.HINT)
        return found._replace(proof=Proof.SLIGHT) if self._may_still_serve(found, lookup) else found

    def _is_made_anew(self, finding: Outcome, lookup: Lookup) -> bool:
        """Whether a script writes it, or it is the emptied folder where a skill or a rule has pages put."""
        is_filled = lookup.is_in_a_guide or re.search(rf"{re.escape(finding.where)}/[\w.-]*[<{{]", lookup.memory_text)
        if is_filled and _held_only_notes(finding.where, lookup):
            return True
        uses = (use for name in self.names for use in lookup.uses(name) if not is_test(use.path))
        return any(_WRITES.search(use.before) and use.after[:1] not in ("/", ".") for use in uses)

    def _may_still_serve(self, finding: Outcome, lookup: Lookup) -> bool:
        """Whether it is still in the code, or is a bare name that still leads to its file or that any might have."""
        form, name = self.mention.form, self.target.rstrip("/")
        if form == "argument":  # data that is passed by its bare name is mostly the reader's own
            return "/" not in name.removeprefix("./") and extension(name) in EXTENSIONS - SOURCE_EXTENSIONS
        if form == "code" and not finding.now and _is_a_working_page(name, lookup):
            return True
        uses = (use for one in self.names for use in lookup.uses(one) if use.before[-1:] != ".")
        if "/" in name or form not in ("code", "word"):
            return not finding.now and any(map(_is_in_the_program, uses))
        if not all(use.is_a_trace for use in uses):
            return True
        return finding.now.endswith(f"/{name}") if finding.now else form == "word"

    def excuse(self, finding: Outcome, hedge: Hedge | None, lookup: Lookup) -> str:
        form, name = self.mention.form, self.target.removeprefix("./")
        # `assets/` with no word of where, matched to one that lay deep in the repository
        above = posixpath.dirname(finding.where)
        is_some_folder = form != "entry" and re.fullmatch(r"[^/]+/", self.target) and above not in ("", lookup.home)
        if _labels_a_good_link(self.mention, lookup):
            return "the label of a link that is right"
        if form == "entry" and _is_drawn_from_home(self.target, finding, lookup):
            return "right from the memory's own folder"
        if "import" in self.mention.sentence.words and _is_now_typescript(finding.where, lookup):
            return "how TypeScript spells an import"
        if form == "word" and name in ("AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"):
            return "the name of a kind of file"
        if form == "import" and not finding.broke and _is_a_packages(name, lookup):
            return "a file of a scoped package"
        if self.target.endswith("/") and not finding.broke and "empty" in self.mention.sentence.words:
            return "git holds no empty folder"
        if is_some_folder and hedge in (Hedge.EXAMPLE, Hedge.PLAN) and finding.where not in lookup.memory_text:
            return f"reads as {hedge}"
        is_bare = (form == "word" and "." not in name) or (form in ("code", "word") and not _SPECIFIC.search(name))
        if (is_bare or is_some_folder) and self.was_gone_when_written(finding, lookup):
            return ANOTHER_BEARER
        return super().excuse(finding, hedge, lookup)

    def is_plainly_wrong(self, finding: Outcome) -> bool:
        """A link or an import is, and a quoted path into the source. Docs and arguments are often yet to be made."""
        if self.mention.form == "link":  # unless its label gives the right path
            return finding.broke is not None or f"[`{finding.now}" not in self.mention.sentence.text
        path = self.target.removeprefix("./")
        if self.mention.form == "import":
            return "/" in path and extension(path) in EXTENSIONS
        is_specific = "/" in path.strip("/") and bool(extension(path) or path.endswith("/"))
        if self.mention.form != "code" or not is_specific or finding.proof == Proof.HINT:
            return False
        if finding.broke and not extension(path):
            return False  # whoever names a folder after its removal mostly knows of that
        return not re.search(r"^[./]|(?:^|/)docs?/|\.md$", path)

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        """Examples and plans invent paths, but nobody links to one."""
        is_followed = (
            self.mention.form in ("link", "import") or f"[`{self.mention.text}`](" in self.mention.sentence.text
        )
        return is_followed or self.broke_since_written(finding.broke, lookup)

    def is_vouched_for(self, in_its_list: Siblings, in_its_memory: Siblings) -> bool:
        if self.mention.form == "argument" and "/" not in self.target:
            return False  # an earlier command may have made it
        if self.mention.form == "entry" and not extension(self.target):
            return False  # git holds no empty folder, and trees show those that are made when needed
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
        found = redirected(with_successor(finding, names_in(self.mention.sentence.text), lookup), self.mention, lookup)
        is_run = _INTERPRETER.search(self.mention.before)
        if is_run and found.now and extension(found.now) != extension(finding.where or self.target):
            return finding._replace(proof=Proof.WEAK) if finding.now else finding
        if found.now and (
            _is_a_strangers(self, found.where, lookup) or _left_its_list(self, found, lookup) or _grew_apart(found)
        ):
            return found._replace(proof=Proof.WEAK)
        if found.now in lookup.tree.folders and lookup.tree.ending_with(found.where)[1:]:
            return found._replace(proof=Proof.WEAK)  # modules have shared it out
        return doubted_if_old(found, lookup) if found.now else found

    def caution(self, finding: Outcome, files: Paths) -> str:
        """git cannot follow a file that is rewritten as it moves."""
        old = finding.where or self.mention.text
        if finding.status == "missing" and (alike := files.namesake(old)) and not is_set_aside(old, alike):
            return f"{self.mention.text} is gone, but it may have become {alike}"
        return super().caution(finding, files)


def _labels_a_good_link(mention: Mention, lookup: Lookup) -> bool:
    """Whether it is the label of a link that leads to a file of its name."""
    name = re.escape(posixpath.basename(mention.text.rstrip("/")))
    link = re.match(rf"(?i)`?\]\(((?:[^()#\s]*/)?{name})/?[)#]", mention.onward(600)[len(mention.text) :])
    places = (posixpath.join(start, link[1]) for start in (lookup.home or "", "")) if link else ()
    return mention.before.endswith(("[", "[`")) and any(posixpath.normpath(path) in lookup.tree for path in places)


def _is_drawn_from_home(entry: str, move: Outcome, lookup: Lookup) -> bool:
    """Whether the memory moved with the folder that it draws. Only the drawing's top has an old name then."""
    inside = (move.now or "").removeprefix(f"{lookup.home}/")
    return bool(lookup.home) and inside != move.now and entry.rstrip("/").endswith(f"/{inside}")


def _is_a_packages(path: str, lookup: Lookup) -> bool:
    """`@fontsource/inter/index.css` starts with no folder of ours."""
    scope, _, rest = path.partition("/")
    return bool(rest) and scope not in lookup.past and not path.endswith(".md")


def _is_now_typescript(path: str, lookup: Lookup) -> bool:
    return path.endswith(".js") and f"{path.removesuffix('.js')}.ts" in lookup.tree


def _is_in_the_program(use: Occurrence) -> bool:
    """Whether source code spells out a whole path."""
    return extension(use.path) in SOURCE_EXTENSIONS and not is_test(use.path) and use.before[-1:] != "/"


def _is_a_working_page(name: str, lookup: Lookup) -> bool:
    """Whether it is where an agent is told to keep its plan, or a skill its findings."""
    says_to_write = rf"(?i)\b(?:write|save|append)\b[\w ]{{0,30}} `{re.escape(name)}`"
    is_of_a_skill = lookup.is_in_a_guide and "/" not in name
    return name.endswith(".md") and (is_of_a_skill or bool(re.search(says_to_write, lookup.memory_text)))


def _held_only_notes(folder: str, lookup: Lookup) -> bool:
    files = lookup.past.below(folder)
    return bool(files) and all(extension(path) in ("md", "") for path in files)


def _is_a_strangers(reference: Path, old: str, lookup: Lookup) -> bool:
    """Whether a note among a package's code gives a short name, and the file that had it lay outside that package."""
    home, name = lookup.home, reference.target
    if not home or f"/{home}".count("/.") or old == name or old.startswith(f"{home}/"):
        return False
    is_short = "/" not in name or reference.mention.form == "entry"
    return is_short and any(extension(path) in SOURCE_EXTENSIONS for path in lookup.tree.below(home))


def _grew_apart(move: Outcome) -> bool:
    """Whether a file took a wholly new name long ago. It mostly took a new job too."""
    old = {word[:3] for word in parts(posixpath.splitext(posixpath.basename(move.where))[0])}
    new = {word[:3] for word in parts("/".join(posixpath.splitext(move.now or "")[0].split("/")[-2:]))}
    return bool(move.broke and move.broke.age > RECENT and old) and old.isdisjoint(new)


def _left_its_list(reference: Path, finding: Outcome, lookup: Lookup) -> bool:
    """Whether a bare name is given under a folder that is gone, and its file did not go where the folder went."""
    mention, folder = reference.mention, posixpath.dirname(finding.where)
    is_under_it = any(f"/{folder}".endswith(f"/{named}") for named in mention.folders)
    if "/" in mention.text or mention.form == "entry" or not is_under_it or folder in lookup.tree:
        return False
    fate = lookup.fate(folder)
    return not (fate and fate.now and (finding.now or "").startswith(f"{fate.now}/"))
