"""The lists that source code holds, such as an enum's members or a registry's entries, read from its layout alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from stilltrue.verify.evidence.syntax import Occurrence, occurrences

_NO_ENTRY = re.compile(r"[)\]}>#@;|]|\*(?!\w)|\.(?!\.)|//|/\*|--|\"\"\"|end\b")
"""How a line starts that closes, annotates or continues an entry."""
_TOKEN = re.compile(r"\w+|\S")


def sizes(text: str, stems: Collection[str]) -> dict[str, int]:
    """How many entries each block has whose entries are of one form, and whose start has one of the stems."""
    blocks: dict[tuple[int, str], list[str]] = defaultdict(list)
    for opening, line in _entries(text):
        blocks[opening].append(line)
    heads = Counter(head for _, head in blocks)
    found: dict[str, int] = {}
    for (_, head), lines in blocks.items():
        if heads[head] == 1 and any(stem in f"{head} {lines[0]}".lower() for stem in stems):
            form, *others = {(re.sub(r"[\w'\"-]+", "w", line)[:2], line.count(",") > 1) for line in lines}
            found |= {} if others else {f"{head} {form}": len(lines)}
    return found


def siblings(text: str, path: str, names: Collection[str]) -> list[set[str]]:
    """For each form of indented line in which all the names stand, every public name that stands in such a line."""
    forms: dict[tuple[str, str], dict[str, Occurrence]] = defaultdict(dict)
    for name in names:
        for place in occurrences(text, name, path):
            if depth := _indent(place.before):
                outline = place.before[:depth] + re.sub(r"\w+", "w", "".join(place.before.split()))
                forms[outline, place.after[:1]].setdefault(name, place)
    return [_like(list(places.values())) for places in forms.values() if len(places) == len(names)]


def _like(places: list[Occurrence]) -> set[str]:
    """The words that are the same in all their lines are part of the form, and so is the block that holds them all."""
    first = places[0]
    before = zip(*(_TOKEN.findall(place.before) for place in places), strict=False)
    following = {"".join(_TOKEN.findall(place.after)[:1]) for place in places}
    form = " *".join(re.escape(tokens[0]) if len(set(tokens)) == 1 else r"\w+\b" for tokens in before)
    end = rf" *{re.escape(following.pop())}" if len(following) == 1 else re.escape(first.after[:1])
    line = re.compile(rf"(?m)^{first.before[: _indent(first.before)]}{form and f'{form} *'}([^\W_][\w.:/-]*\w){end}")
    return set(line.findall(first.text, *_block_around(places)))


def _block_around(places: list[Occurrence]) -> tuple[int, int]:
    """From the nearest line above them that is less indented, to the nearest below."""
    text, depth, offsets = places[0].text, _indent(places[0].before), [place.offset for place in places]
    outer = rf"(?<=\n)(?=[ \t]{{0,{depth - 1}}}\S)"
    above = re.compile(rf"(?s:.*){outer}").match(text, 0, min(offsets))
    below = re.compile(outer).search(text, max(offsets))
    return above.end() if above else 0, below.start() if below else len(text)


def _entries(text: str) -> Iterator[tuple[tuple[int, str], str]]:
    """Each line that is an entry, with the number and the text of the line that opens its block."""
    above: list[tuple[int, int, str]] = []
    for number, line in enumerate(text.split("\n")):
        if (words := line.strip()) and not _NO_ENTRY.match(words):
            while above and above[-1][0] >= _indent(line):
                above.pop()
            if above and above[-1][2].endswith(("{", "[", "(", ":")):
                yield above[-1][1:], words
            above.append((_indent(line), number, words))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
