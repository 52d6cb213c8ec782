"""Tells a rename from a deletion that happens to stand beside something new."""

import re
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

_SAYS_NOTHING = frozenset(
    "def class fn func function fun pub public private static async export default const let var val type struct "
    "interface self this pass return end do void none null nil true false int str string bool number phony".split()
)
_COMMON_PARTS = frozenset("get set is has to on of for with from by the and a in test no use".split())
_LONG, _MOST_WORDS = 14, 400
"""How many words make a body that two different things would not share, and how many are compared."""
_MOST_COMPARED = 12


class Declaration(NamedTuple):
    path: str
    body: str
    """What the name stands for: a function's code, a task's recipe, the text under a heading."""
    neighbours: tuple[str, str] = ("", "")
    """The lines above and below."""


class Heir(NamedTuple):
    name: str
    path: str
    is_sure: bool


class _Likeness(NamedTuple):
    """The signs that two declarations are one, the strongest first."""

    of_bodies: float
    took_its_uses: bool
    shared_parts: int
    has_its_place: bool


def heir(
    name: str, gone: Mapping[str, Declaration], come: Mapping[str, Declaration], swapped: Callable[[str, str], bool]
) -> Heir | None:
    """The new name that stands for `name`, if one does. `swapped` says whether uses went from one name to another."""

    def likeness(old: str, new: str) -> _Likeness:
        ours, theirs = _words(gone[old], old), _words(come[new], new)
        return _Likeness(
            SequenceMatcher(None, ours, theirs, autojunk=False).ratio(),
            swapped(old, new),
            len(set(parts(old)) & set(parts(new)) - _COMMON_PARTS),
            any(one == other for one, other in zip(gone[old].neighbours, come[new].neighbours, strict=True)),
        )

    scores = {new: likeness(name, new) for new in _nearest(name, gone[name], come)}
    fitting = [new for new in scores if _is_enough(scores[new], _words(gone[name], name), _words(come[new], new))]
    if not fitting:
        return None
    best = max(fitting, key=scores.__getitem__)
    score = scores[best]
    rivals = [scores[new] for new in fitting if new != best]
    rivals += [likeness(old, best) for old in _nearest(best, come[best], gone) if old != name]
    if any(rival >= score for rival in rivals):
        return None
    is_long = len(_words(gone[name], name)) >= _LONG
    is_sure = (score.of_bodies == 1 and is_long) or (score.of_bodies >= 0.8 and score.took_its_uses)
    return Heir(best, come[best].path, is_sure)


def parts(name: str) -> list[str]:
    """The words of a name in any case style, in lower case."""
    return [part.lower() for part in re.findall(r"[A-Z]?[^\W\dA-Z_]+\d*|[A-Z]+(?![a-z])\d*|\d+", name)]


def overlap(one: list[str], other: list[str]) -> float:
    """The share of all their words that both have."""
    return len({*one} & {*other}) / max(len({*one, *other}), 1)


def _is_enough(signs: _Likeness, old: list[str], new: list[str]) -> bool:
    """Siblings such as `get_user` and `get_team` are much alike, so a short or changed body needs more signs."""
    has_substance = any(word.lower() not in _SAYS_NOTHING and not word.isdigit() for word in old)
    is_kin = signs.shared_parts > 0
    if signs.took_its_uses:
        return signs.of_bodies >= 0.6 or (is_kin and signs.of_bodies >= 0.3)
    if signs.of_bodies == 1:
        return len(old) >= _LONG or [has_substance, is_kin, signs.has_its_place].count(True) >= 2
    if len(old) >= 2 * _LONG and signs.of_bodies >= 0.8:
        return is_kin or signs.has_its_place
    only_grew = has_substance and set(old) <= set(new)
    return only_grew and is_kin and signs.has_its_place and signs.of_bodies >= 0.6


def _nearest(name: str, one: Declaration, others: Mapping[str, Declaration]) -> list[str]:
    """The few that are worth comparing in full."""
    ours = [*_words(one, name), *parts(name)]
    likeness = {other: overlap(ours, [*_words(others[other], other), *parts(other)]) for other in others}
    return sorted(others, key=likeness.__getitem__, reverse=True)[:_MOST_COMPARED]


def _words(declaration: Declaration, name: str) -> list[str]:
    """The words of a body, without the name itself."""
    return re.findall(r"\w+", re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", " ", declaration.body))[:_MOST_WORDS]
