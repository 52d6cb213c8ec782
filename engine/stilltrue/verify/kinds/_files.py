"""Proves and repairs a reference to files, as paths and globs are."""

import posixpath
import re
from abc import ABC
from urllib.parse import quote

from stilltrue.base.files import Edit
from stilltrue.verify.evidence.moves import Fate
from stilltrue.verify.evidence.tree import Paths
from stilltrue.verify.is_asserted import Hedge, is_about_naming
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.outcome import Outcome, Proof
from stilltrue.verify.proof import RECENT
from stilltrue.verify.reference import ANOTHER_BEARER, Reference

_LABEL = re.compile(r"\[`?(?P<path>[^\[\]`]+)(?P<between>`?\]\((?:<|mdc:)?)$")
_LONG_AGO = 500
"""In commits."""
_NAMED_BY_ITS_FOLDER = re.compile(r"(?i)(?:index|mod|main|lib|default|readme|skill|__init__)\.")


class Files(Reference, ABC):
    NAMES_FILES = True

    def excuse(self, finding: Outcome, hedge: Hedge | None, lookup: Lookup) -> str:
        if "/" not in self.mention.text and is_about_naming(self.mention):
            return "shows how to name things"
        is_an_example = hedge == Hedge.EXAMPLE and self.mention.form == "entry"
        return ANOTHER_BEARER if is_an_example and self.was_gone_when_written(finding, lookup) else ""

    def is_on_another_branch(self, lookup: Lookup) -> bool:
        return bool(lookup.unmerged.paths.ending_with(self.target.strip("./")))

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        """The new place, spelled as the memory spelled the old one."""
        form, text, old, new = self.mention.form, self.mention.text, finding.where, finding.now
        if not (old and new):
            return None
        package, suffix = posixpath.splitext(old)
        is_a_package = new == package or (form == "entry" and new.startswith(f"{package}/"))
        if suffix and is_a_package and text.endswith(suffix):
            is_drawn_too = self.target.removesuffix(suffix) in self.mention.drawing
            needs_a_file = form in ("argument", "import")
            return None if is_drawn_too or needs_a_file else f"{text.removesuffix(suffix)}/"
        if form == "entry":  # its place in the drawing says where it is
            above = old.removesuffix(text.strip("/"))
            is_still_below = above != old and new.startswith(above) and " " not in new.removeprefix(above)
            is_as_deep = new.count("/") == old.count("/") or "/" in text.strip("/") or text.endswith("/")
            is_drawn_too = any(f"/{new}".endswith(f"/{drawn}") for drawn in self.mention.drawing if "/" in drawn)
            fits = is_still_below and is_as_deep and not is_drawn_too
            return text.replace(text.strip("/"), new.removeprefix(above)) if fits else None
        if re.search(r"[`|\n]", new) or (form != "link" and not re.fullmatch(r"[\w./@+*{},\[\]()$-]+", new)):
            return None
        if form == "link":
            return re.sub(r"[\s()<>%#?]", lambda char: quote(char[0]), _relinked(self.target, old, new, home))
        spelled = respell(text.replace("\\", "/"), old, new, home)
        return spelled.replace("/", "\\") if "\\" in text else spelled

    def edit(self, finding: Outcome, home: str | None) -> Edit | None:
        """A link's label changes with it if it spells the same path."""
        edit, sentence = super().edit(finding, home), self.mention.sentence
        label = _LABEL.search(sentence.text[: self.mention.start - sentence.start][-400:]) if edit else None
        if not (edit and label and finding.now and f"/{finding.where}".endswith(f"/{label['path'].strip('./')}")):
            return edit
        is_still_true = f"/{finding.now}".endswith(f"/{label['path'].strip('./')}")
        if is_still_true or not re.search(r"[./]", label["path"]) or re.search(r"[\[\]]", finding.now):
            return edit
        new = respell(label["path"], finding.where, finding.now, home) + label["between"]
        return Edit(edit.start - len(label["path"] + label["between"]), edit.end, new + edit.new)

    def caution(self, finding: Outcome, files: Paths) -> str:
        if finding.status == "moved" and finding.proof == Proof.WEAK:
            return f"{finding.where} may not be {finding.now}: they have little in common, or another file has its name"
        return super().caution(finding, files)


def proof_of(fate: Fate) -> Proof:
    return Proof.WEAK if fate.doubtful else Proof.HISTORY


def doubted_if_old(move: Outcome, lookup: Lookup) -> Outcome:
    """What belongs in a folder soon gets other places, and a file's old path is mostly left standing in records."""
    limit = _LONG_AGO if move.now in lookup.tree.files else RECENT
    is_old = move.proof == Proof.HISTORY and move.broke and lookup.is_older(move.broke.age, limit)
    return move._replace(proof=Proof.LIKENESS) if is_old else move


def _slash(text: str) -> str:
    return "/" if text.endswith("/") else ""


def _relinked(link: str, old: str, new: str, home: str | None) -> str:
    """A link is followed as it stands, so one that gave only the end of its path now gives all of it."""
    link_end = link.removeprefix("./")
    is_short = old.endswith(f"/{link_end}") and posixpath.join(home or "", link_end) != old
    if is_short and home is not None:
        return posixpath.relpath(f"/{new}", f"/{home}")
    return respell(link, old, new, home)


def respell(text: str, old: str, new: str, home: str | None) -> str:
    """The path `new`, from wherever `text` started when it led to `old`."""
    slash = _slash(text)
    lead = found[0] if (found := re.match(r"\./|@/|/", text)) else ""
    tail = text.removeprefix(lead).rstrip("/")
    if home and posixpath.normpath(posixpath.join(home, text)) == old:
        relative = posixpath.relpath(f"/{new}", f"/{home}")
        return ("" if relative.startswith("..") else lead) + relative + slash
    if f"/{posixpath.splitext(old)[0]}".endswith(f"/{tail}") and not f"/{old}".endswith(f"/{tail}"):
        old, new = posixpath.splitext(old)[0], posixpath.splitext(new)[0]  # an import leaves the extension out
    if f"/{old}".endswith(f"/{tail}") and new.startswith(unsaid := old.removesuffix(tail)):
        return lead + new.removeprefix(unsaid) + slash
    name = posixpath.basename(new)
    if "/" not in text.rstrip("/") and "/" in old and name != tail and not _NAMED_BY_ITS_FOLDER.match(name):
        return name + slash  # a bare name never said where it was
    if f"/{tail}".endswith(f"/{old}"):  # it starts above the root, with the project's name or its absolute path
        return lead + tail.removesuffix(old) + new + slash
    return new + slash
