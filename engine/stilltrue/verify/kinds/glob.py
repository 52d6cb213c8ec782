"""Checks patterns such as `src/**/*.test.ts` and `lib/{a,b}.py`, which assert that something matches."""

import re
from collections.abc import Callable, Iterator
from fnmatch import translate
from typing import Self

from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.tree import Paths
from stilltrue.verify.kinds._files import Files, doubted_if_old, proof_of
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import COMES_AND_GOES, Outcome, Proof, unchecked, unreadable
from stilltrue.verify.spelling import EXTENSIONS, extension, is_generated
from stilltrue.verify.statuses import Doubt

_GLOB = re.compile(
    r"(?=.*[*{])(?=.*[./])(?=.*\w)(?:[\w\u0300-\u036f\u3099\u309a.@/*?+-]|\{[\w./-]*(?:, ?[\w./-]*){1,20}\}){3,200}"
)
_NAMES_A_FAMILY = re.compile(r"(?=[^.]*[A-Z][a-z]{2}|[a-z-]{4})[^.]+\.[a-z]+")
"""`*Controller.java` and `banner-*.png` mean files that are there. `*.spec.ts` and `*_test.go` are conventions."""


class Glob(Files):
    FORMS = ("code", "argument", "entry")

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        if mention.text.count("{") <= 2 and _GLOB.fullmatch(mention.text):
            pattern = mention.text.removeprefix("./").replace(" ", "")
            if not pattern.startswith(("/", "../", "@")):
                yield cls(mention, pattern)

    def is_plainly_wrong(self, finding: Outcome) -> bool:
        return self.mention.form != "entry"

    def check(self, lookup: Lookup) -> Outcome | None:
        pattern = lookup.spelling(self.target)
        folder = re.split(r"[*?{]", pattern)[0].rpartition("/")[0]
        if any(_matching(pattern, lookup.tree)):
            left = self._left_the_root(pattern, folder, lookup) or self._left_home(pattern, lookup)
            return left or self._lost_a_choice(pattern, lookup) or Outcome("ok")
        if not folder:  # `*.log` is a rule about names, and claims no file
            is_specific = _NAMES_A_FAMILY.fullmatch(pattern) and self.mention.form == "code"
            matched = list(_matching(pattern, lookup.past)) if is_specific else []
            last_ages = [lookup.changes(path)[0].age for path in matched]
            went_together = last_ages.count(min(last_ages, default=0)) > 1  # scratch files go one by one
            return self._emptied(matched, lookup) if went_together else None
        if is_generated(pattern) or lookup.ignores(re.sub(r"[*?]+|\{.*\}", "x", pattern)):
            return unchecked(Doubt.IGNORED)
        past = list(_matching(pattern, lookup.past))
        if lookup.come_and_go(past):
            return COMES_AND_GOES
        last = _last_removal(past, lookup)
        if last and lookup.ignores(last.path):
            return unchecked(Doubt.IGNORED)
        if link := lookup.link_above(last.path if last else f"{folder}/"):
            return unreadable(link)
        if not last:
            is_about_files = extension(pattern) in EXTENSIONS
            return unchecked(Doubt.NEVER_SEEN, "nothing in this repository ever matched") if is_about_files else None
        old_folder = last.path[: f"/{last.path}".find(f"/{folder}/") + len(folder)]
        moved = None if old_folder in lookup.tree else lookup.fate(old_folder)
        if moved and moved.now and any(_matching(now := moved.now + pattern[len(folder) :], lookup.tree)):
            return Outcome("moved", "moved", old_folder + pattern[len(folder) :], now, last, proof_of(moved))
        return Outcome("missing", "nothing matches any more", broke=last)

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        return doubted_if_old(finding, lookup) if finding.status == "moved" else finding

    def _lost_a_choice(self, pattern: str, lookup: Lookup) -> Outcome | None:
        """The finding that one of the names in braces is gone. A choice of extensions names no file."""
        choices = [] if ".{" in pattern or "{" not in pattern else _expand(pattern)
        for choice in (one for one in choices if not any(_matching(one, lookup.tree))):
            if found := self._emptied(list(_matching(choice, lookup.past)), lookup):
                return found._replace(status="differs", reason=f"nothing matches {choice} any more")
        return None

    def _left_home(self, pattern: str, lookup: Lookup) -> Outcome | None:
        """The finding that nothing matches from a nested memory's own folder any more, whatever others have."""
        from_home = f"{lookup.home}/{pattern}"
        if not lookup.home or "/" not in pattern or any(_matching(from_home, lookup.tree)):
            return None
        if any(path.startswith(f"{pattern.partition('/')[0]}/") for path in _matching(pattern, lookup.tree)):
            return None  # it may be meant from the root
        return self._emptied(list(_matching(from_home, lookup.past)), lookup)

    def _emptied(self, matched: list[str], lookup: Lookup) -> Outcome | None:
        last = _last_removal(matched, lookup)
        if not (last and self.broke_since_written(last, lookup)) or lookup.ignores(last.path):
            return None
        return Outcome("missing", "nothing matches any more", broke=last, proof=Proof.SLIGHT)

    def _left_the_root(self, pattern: str, folder: str, lookup: Lookup) -> Outcome | None:
        """The finding that its folder was exactly right, and moved below another, where it still seems to match."""
        if "/" not in folder or self.mention.folders or lookup.home or folder in lookup.tree:
            return None
        moved = lookup.fate(folder) if folder in lookup.past else None
        if not (moved and moved.now and self.broke_since_written(moved.removal, lookup)):
            return None
        now = moved.now + pattern[len(folder) :]
        is_there = any(_matching(now, lookup.tree))
        return Outcome("moved", "moved", pattern, now, moved.removal, proof_of(moved)) if is_there else None


def _last_removal(paths: list[str], lookup: Lookup) -> FileChange | None:
    return min((change for path in paths for change in lookup.changes(path)[:1] if not change.new), default=None)


def _matching(pattern: str, paths: Paths) -> Iterator[str]:
    """The files that match from any folder down, or lie in a folder that does. `*` may cross folders."""
    for choice in _expand(pattern.replace("**/", "*").rstrip("/")):
        literal = max(re.split(r"[*?]", choice), key=len)
        matches: Callable[[str], object] = re.compile(translate(f"*/{choice}/*")).match
        yield from (path for path in paths.files if literal in path and matches(f"/{path}/"))


def _expand(pattern: str) -> list[str]:
    found = re.search(r"\{([^{}]*)\}", pattern)
    if not found:
        return [pattern]
    return [rest for choice in found[1].split(",") for rest in _expand(pattern.replace(found[0], choice, 1))]
