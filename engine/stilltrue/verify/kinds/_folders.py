"""Finds the folder or file whose contents a sentence counts or lists."""

import posixpath
import re

from stilltrue.verify.evidence.tree import Paths
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention

_FROM_TWO = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen",
    "zwei drei vier fünf sechs sieben acht neun zehn",
    "deux trois quatre cinq six sept huit neuf dix",
    "dos tres cuatro cinco seis siete ocho nueve diez",
    "二 三 四 五 六 七 八 九",
)
NUMBERS = {word: number for words in _FROM_TWO for number, word in enumerate(words.split(), 2)}
_PATH = re.compile(r"(?<![\w/:.@-])(?:\./)?([\w.@-]+(?:/[\w.@-]*)+|[\w-]+(?:\.\w+)+)", re.A)


def in_words(number: int, like: str) -> str:
    """The number in the language of another number's word, or in digits if we do not know its word there."""
    words = next(words.split() for words in _FROM_TWO if like in words.split())
    return dict(enumerate(words, 2)).get(number, str(number))


def places(mention: Mention, lookup: Lookup) -> list[str]:
    """The folders and files that the mention's sentence names."""
    if mention.form == "entry":
        named = [posixpath.join(mention.folders[0], mention.text)]
        named.append(named[0].partition("/")[2])  # a tree often starts with the name of the clone
    else:
        named = _PATH.findall(mention.sentence.text)[:3]
    return [place for name in named if (place := only_place(name.rstrip("/."), lookup))]


def only_place(name: str, lookup: Lookup) -> str | None:
    """The path that a name leads to from the memory or the root, or else the only one that ends in it."""
    for path in (posixpath.normpath(posixpath.join(lookup.home or "", name)), name):
        if name and path in lookup.tree:
            return path
    alike = lookup.tree.ending_with(name) if name else []
    return alike[0] if len(alike) == 1 else None


def children(paths: Paths, folder: str) -> set[str]:
    """The names in a folder, with a slash after each subfolder's. Hidden files and a package's own are left out."""
    names = {"".join(path[len(folder) + 1 :].partition("/")[:2]) for path in paths.below(folder)}
    return {name for name in names if not re.match(r"(?i)[._]|(?:readme|index|mod|agents|claude)\.", name)}
