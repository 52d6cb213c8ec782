"""Finds the word that one of the newest commits put in another's place, within a given phrase."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from stilltrue.store.memory import Memory, is_memory_name
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.recent import RecentEdits
from stilltrue.verify.evidence.replacements import replacement
from stilltrue.verify.evidence.snapshot import Snapshot

WORD = re.compile(r"\d+(?:\.\d+)+(?!\w)|\w+(?:-\w+)*")
_MOST_LINES, _MOST_FILES = 400, 8


class Swap(NamedTuple):
    phrase: str
    new: str
    change: FileChange
    lines: tuple[str, ...]
    """A few of those that had the phrase."""
    is_borne_out: bool
    """The same commit left the code with fewer of the old word, and more of the new."""


@lru_cache(maxsize=1 << 14)
def as_phrase(text: str) -> str:
    """Its words, each between spaces. Docs, comments and code punctuate the same words differently."""
    return f" {' '.join(WORD.findall(text))} "


@lru_cache(maxsize=4096)
def swap_in(phrase: str, word: str, recent: RecentEdits, snapshot: Snapshot) -> Swap | None:
    """None unless all the edited lines that had the phrase agree."""
    for code, docs in zip(recent.code, recent.docs, strict=True):
        by_file: dict[FileChange, list[str]] = defaultdict(list)
        for change, line in (*code.lost(word)[:_MOST_LINES], *docs.lost(word)[:_MOST_LINES]):
            if change.new and phrase in as_phrase(line):
                by_file[change].append(line)
        edited = [change for change in by_file if not _is_a_memory(change, snapshot)][:_MOST_FILES]
        news = {_in_its_place(word, phrase, by_file[change], change, snapshot): change for change in reversed(edited)}
        if len(found := [(new, change) for new, change in news.items() if new]) == 1:
            [(new, change)] = found
            is_more_than_one_caller = code.growth(word) + docs.growth(word) < -1
            is_borne_out = is_more_than_one_caller and code.growth(word) < 0 < code.growth(new)
            return Swap(phrase, new, change, tuple(by_file[change][:_MOST_FILES]), is_borne_out)
    return None


def _is_a_memory(change: FileChange, snapshot: Snapshot) -> bool:
    """Wherever it lies, a page with an audience or a type may be for someone else."""
    page = Memory.of(change.path, snapshot.tree.text(change.path).encode(errors="replace"))
    return is_memory_name(change.path) and bool(page.facets.audience or page.type)


def _in_its_place(word: str, phrase: str, lines: list[str], change: FileChange, snapshot: Snapshot) -> str | None:
    """The file must still have the new phrase today, and lack the old one."""
    before, after = (dict.fromkeys(snapshot.text(change.path, blob).split("\n")) for blob in (change.old, change.new))
    new = replacement(word, "\n".join(lines), "\n".join(line for line in after if line not in before))
    today = as_phrase(snapshot.tree.text(change.path)) if new else ""
    return new if new and phrase not in today and phrase.replace(f" {word} ", as_phrase(new)) in today else None
