"""Finds the word that a diff put in another's place: a renamed function, a changed port."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain

from stilltrue.store.secrets import find_secrets, is_secret
from stilltrue.verify.evidence.heirs import overlap, parts
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.snapshot import REWIND_LIMIT, Snapshot
from stilltrue.verify.evidence.syntax import holds_secrets

MANY_LINES = 3
"""A word that took another's place in so many lines of one commit is its new name, whatever it stands for."""
_TOKEN = re.compile(r"/?\w+(?:[-.:/@+]+\w+)*|\S")
_LONE_VALUE = re.compile(r"""(?:[\d.]+|["'][\w.:/@]\S*["']),?""")
_TITLE = re.compile(r"[A-Z]\w*(?: [A-Z]\w*){0,3}")
_LINE_LIMIT, _MOST_LINES, _MOST_TIED = 300, 2000, 40
_ALIKE = 0.6
"""The share of their tokens that an old and a new line must have in common to be the same line."""
_MAJORITY = 0.85


def renamed_to(word: str, change: FileChange, snapshot: Snapshot, beside: str = "") -> str | None:
    """The word that stands today where `change` took `word` out of its file, after any later renames."""
    now: str | None = None if holds_secrets(change.path) else word
    steps = [later for later in snapshot.history.of(change.path) if later.age <= change.age][:REWIND_LIMIT]
    for step in reversed(steps):
        if now and (step == change or not stands_in(snapshot.text(step.path, step.new), now, beside)):
            now = replacement(now, snapshot.text(step.path, step.old), snapshot.text(step.path, step.new), beside)
        if not now or stands_in(snapshot.tree.text(step.path), now, beside):
            break
    return now


def replacement(word: str, old: str, new: str, beside: str = "") -> str | None:
    """What took the place of `word` in the edited lines that held it. None unless they all agree, or for a secret."""
    found = set().union(*_in_each_line(word, old, new, beside))
    return found.pop() if len(found) == 1 else None


def most_lines_have(word: str, edits: Iterable[tuple[str, str]], fewest: int) -> str | None:
    """What took the place of `word` across several files, each given as its old and its new text.

    Lines that were deleted outright count against it: a feature that goes leaves a few lookalikes behind.
    """
    lines = [found for old, new in edits for found in _in_each_line(word, old, new)]
    votes = Counter(chain(*lines))
    agreeing = max(votes.values(), default=0)
    tied = [new for new in votes if votes[new] == agreeing]
    if tied[1:] and agreeing >= MANY_LINES:  # a whole list of names may have gained one prefix
        tied = sorted((new for new in tied if set(parts(word)) < set(parts(new))), key=lambda new: (len(new), new))[:1]
    now = tied[0] if len(tied) == 1 else ""
    if not now or is_secret("", now) or (agreeing == 1 and not _is_of_its_sort(word, now)):
        return None  # a strange word that one line got may be a password
    return now if agreeing >= max(fewest, _MAJORITY * sum(map(bool, lines)), len(lines) / 3) else None


def is_new(now: str, word: str, texts: Iterable[str]) -> bool:
    """Whether nearly all texts that had `word` lacked `now`. One that they had stands for something else."""
    had_it = [stands_in(text.replace(word, "") if now in word else text, now) for text in texts]
    return 5 * sum(had_it) <= len(had_it)


def _is_of_its_sort(word: str, new: str) -> bool:
    """Whether the new word is a number, has a part of the old one, or is an address of the same form."""
    is_a_number = bool(re.fullmatch(r"[\d.]+", new))
    return (
        is_a_number or overlap(parts(word), parts(new)) > 0 or (len(joints(word)) > 1 and joints(word) == joints(new))
    )


def joints(word: str) -> list[str]:
    """The marks that give an address or a qualified name its form."""
    return re.findall(r"[.:/@]", word)


@lru_cache(maxsize=256)
def _in_each_line(word: str, old: str, new: str, beside: str = "") -> list[set[str]]:
    """For each line that held `word` and is gone, what the new line most like it has there."""
    before, after = (
        dict.fromkeys(lines_beside(text, beside) if beside else map(str.strip, text.splitlines()))
        for text in (old, new)
    )
    added = [line for line in after if line not in before and len(line) <= _LINE_LIMIT][:_MOST_LINES]
    removed = [line for line in lines_with(old, word, beside) if line not in after and len(line) <= _LINE_LIMIT]
    tokens = {line: _TOKEN.findall(line) for line in added} if removed else {}
    enough = 0.5 if beside else _ALIKE  # an argument may have a line to itself
    return [
        set(_in_place_of(word, _TOKEN.findall(line), tokens, enough)) or set(_titles_in_place_of(word, line, added))
        for line in removed[:20]
    ]


def stands_in(text: str, word: str, beside: str = "") -> bool:
    return any(lines_with(text, word, beside))


def lines_with(text: str, word: str, beside: str = "") -> Iterator[str]:
    """The lines that hold `word` whole. With `beside`, only those in which that name is being given something."""
    if word not in text:
        return iter(())
    if beside:
        return filter(_whole(word).search, lines_beside(text, beside))
    return (_around(text, found)[1].strip() for found in _whole(word).finditer(text))


def lines_beside(text: str, name: str) -> Iterator[str]:
    """The lines that may give a name its value: its own, an attribute above, and a default further down its call."""
    for found in _whole(name).finditer(text):
        above, line, below = _around(text, found)
        yield line.strip()
        if above.lstrip().startswith(("#[", "@", "[")) and "default" in above.lower():
            yield above.strip()
        is_an_argument = bool(re.fullmatch(r"""\s*["'][^:]*,""", line))
        depth = _indent(line) + (0 if is_an_argument else 1)
        for later in below:
            if _indent(later) < depth:
                break
            if "default" in later.lower() or (is_an_argument and _LONE_VALUE.fullmatch(later[depth:].rstrip())):
                yield later.strip()


def _around(text: str, found: re.Match[str]) -> tuple[str, str, list[str]]:
    """The line above a match, its own, and a few below."""
    *_, above, start = "", *text[max(0, found.start() - 2 * _LINE_LIMIT) : found.start()].split("\n")
    end, *below = text[found.start() : found.end() + 2 * _LINE_LIMIT].split("\n")
    return above, start + end, below[:6]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _whole(word: str) -> re.Pattern[str]:
    """It starts with the word, and only then looks behind it, which is many times quicker."""
    word = re.escape(word)
    return re.compile(rf"{word}(?<!\w{word})(?<!\d\.{word})(?!\w|\.\d)")


def _in_place_of(word: str, line: list[str], added: dict[str, list[str]], enough: float) -> Iterator[str]:
    """Lines of one form, such as a list's, are all as alike. Only a word that is mostly the same tells them apart."""
    likeness = {other: overlap(line, tokens) for other, tokens in added.items()}
    best = max(likeness.values(), default=0)
    tied = [other for other in added if likeness[other] == best][:_MOST_TIED]
    found = {new for other in tied for new in _swaps(word, line, added[other], enough) if not any(find_secrets(other))}
    own = parts(word)
    kin = {new for new in found if len(parts(new)) == len(own) and overlap(own, parts(new)) >= 0.5}
    return iter(kin or found)


def _titles_in_place_of(word: str, line: str, added: list[str]) -> Iterator[str]:
    """A proper name may give way to one of more or fewer words, in a line that is otherwise the same."""
    before, *between = _whole(word).split(line)
    if word[0].isupper() and len(between) == 1 and re.search(r"\w{3}", before + between[0]):
        for other in (other for other in added if other.startswith(before) and other.endswith(between[0])):
            new = other[len(before) : len(other) - len(between[0])]
            if _TITLE.fullmatch(new) and " " in word + new and not overlap(word.split(), new.split()):
                yield new


def _swaps(word: str, line: list[str], other: list[str], enough: float) -> Iterator[str]:
    matcher = SequenceMatcher(None, line, other, autojunk=False)
    if matcher.ratio() < enough:
        return
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag == "replace" and end - start == new_end - new_start:
            for old, new in zip(line[start:end], other[new_start:new_end], strict=True):
                around = _whole(word).split(old)
                if around[1:] and (found := re.fullmatch("(.*\\w.*)".join(map(re.escape, around)), new)):
                    yield from set(found.groups()) - {word}
