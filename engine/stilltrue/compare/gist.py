"""What a clause comes to, whatever its wording: what it is about, the values that it gives, and whether it denies."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from Stemmer import Stemmer  # type: ignore[import-not-found]

from stilltrue.compare import lexicon, thesaurus
from stilltrue.compare.claims import present_clauses, spelled
from stilltrue.compare.values import AMOUNT, Value, values
from stilltrue.compare.words import GRAMMAR, KNOWN, NAME, NUMBER, Word, terms

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DAY = re.compile(
    r"(?:(?<= is )|(?<= on )|(?<= for )|(?<= by )|(?<=: ))(?:the )?(?:\d{4}-(\d\d)-(\d\d)\b|"
    r"(?:([A-Z][a-z]{2})[a-z]* (\d\d?)(?:[a-z]{2})?|(\d\d?)(?:[a-z]{2})? (?:of )?([A-Z][a-z]{2})[a-z]*)\b(?:,? \d{4})?)"
)
_NO_WORD = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE|US|IT)\b")
_CLOCK = re.compile(r"\b(\d\d?)(?::(\d\d))? ?([ap])\.?m\b|\b(\d\d?):(\d\d)\b(?!:)|\b(noon|midnight)\b", re.I)
_TOKEN, _DIGIT = re.compile(r"([A-Za-z][\w/'-]*)"), re.compile(r"\d")
_NARROWING = ("IF", "FOR", "THAT")


def _keys(listed: str) -> list[str]:
    """A word's term is its stem, unless the lexicon knows it."""
    said = listed.split()
    return [*said, *Stemmer("english", 0).stemWords(said)]


_LINES = [line.split() for line in thesaurus.SAME.strip().splitlines()]
_SAME = {key: line[0] for line in _LINES for key in _keys(" ".join(line))}
_PHRASES = {
    tuple(Stemmer("english", 0).stemWords(word.replace("_", joint).split())): line[0]
    for line in _LINES
    for word in line
    if "_" in word or "-" in word or line[0] == "not"
    for joint in " -"
}
_OPENERS = frozenset(phrase[0] for phrase in _PHRASES)


@lru_cache(maxsize=100_000)
def concept(term: str) -> str:
    """The same for `PostgreSQL` and "postgres", and for "release" and "deploy"."""
    bare = term.removeprefix(NAME)
    if term in GRAMMAR or term[0] == NUMBER or not (bare.isalnum() or bare in _SAME or bare in _CHOICES):
        return term
    stem = _stem(bare) if term[0] == NAME or term in KNOWN else bare
    stem = stem.removesuffix("s") if len(stem) == 4 and not set(stem) & set("aeiou") else stem  # JWTs
    return _CHOICES.get(bare) or _SAME.get(bare) or _SAME.get(stem, stem)


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return str(Stemmer("english", 0).stemWord(word))


@cache
def concepts(listed: str) -> frozenset[str]:
    known = (KNOWN[word][-1] for word in listed.split() if word in KNOWN)
    return frozenset(map(concept, (*known, *map(_stem, listed.split())))) - GRAMMAR


_RIVALS = [*lexicon.RIVALS.items(), *thesaurus.CHOICES.items()]
_CHOICES = {key: choice for choices, _ in _RIVALS for choice in choices.split() for key in _keys(choice)}
_FAMILIES = {choice: f"~{choices.split()[0]}" for choices, _ in _RIVALS for choice in choices.split()}
_ORDINARY = frozenset(
    "go rest fetch express linear notion resend clerk black swift apache drone main first last".split()
)
"""Choices that are also everyday words, and count only with a capital or after a preposition."""
FILLERS, ASPECTS = concepts(thesaurus.FILLERS), [*map(concepts, thesaurus.ASPECTS)]
SCOPES = concepts(lexicon.SCOPES + " old other personal shared") - concepts(
    "min max primary test request response read write release"
)
LIGHT = FILLERS | concepts(thesaurus.GENERIC) | concepts("max min default port version")


@cache
def topic(family: str) -> frozenset[str]:
    """The words that say no more than which choice is meant."""
    return concepts(" ".join(about for choices, about in _RIVALS if f"~{choices.split()[0]}" == family))


def kin(text: str) -> list[str]:
    """The words in which another text might say the same, or name a rival."""
    said = mentioned(text) - LIGHT
    families = set(map(family_of, said))
    alike = (word.replace("_", " ") for line in _LINES if line[0] in said for word in line if len(word) > 2)
    return [*alike, *(choice for choice, family in _FAMILIES.items() if family in families and topic(family))]


def family_of(term: str) -> str:
    return _FAMILIES.get(term, "")


class Gist(NamedTuple):
    words: tuple[Word, ...]
    """With concepts for terms, and a capital that only opens the sentence unmarked."""
    about: tuple[str, ...]
    """In the order written, without the values."""
    values: tuple[Value, ...]
    is_denial: bool
    narrowing: frozenset[str]
    """The terms that say when or for what it holds."""

    @property
    def said(self) -> list[str]:
        return [word.term for word in self.words]


@lru_cache(maxsize=20_000)
def gists(sentence: str) -> tuple[Gist, ...]:
    """One for each clause that tells how things are now."""
    plain = _plainly(sentence)
    opening = plain.lstrip("*_ ").partition(" ")[0]
    return tuple(_gist(clause, conditions, opening) for clause, conditions in present_clauses(plain))


@lru_cache(maxsize=20_000)
def whole(text: str) -> Gist:
    """All of a short text as if it were one clause."""
    plain = _plainly(text)
    return _gist(spelled(plain), frozenset(), plain.lstrip("*_ ").partition(" ")[0])


def mentioned(text: str) -> set[str]:
    return set(map(concept, terms(_plainly(text)))) - GRAMMAR


@lru_cache(maxsize=20_000)
def _plainly(text: str) -> str:
    """With one word for each phrase, and times of day on the 24-hour clock."""
    if _DIGIT.search(text) or "noon" in text or "midnight" in text:
        text = _DAY.sub(_in_the_year, _CLOCK.sub(_on_the_clock, text))
    parts = _TOKEN.split(_NO_WORD.sub(r"\g<0>_", text))
    stems, done = tuple(map(_stem, map(str.lower, parts[1::2]))), 0
    for at in (at for at, stem in enumerate(stems) if stem in _OPENERS):
        phrase = next(filter(_PHRASES.__contains__, (stems[at : at + n] for n in (3, 2, 1))), ())
        if phrase and at >= done:
            done = at + len(phrase)
            first, last = 2 * at + 1, 2 * done
            if not "".join(parts[first + 1 : last : 2]).strip():
                parts[first:last] = [_PHRASES[phrase], *[""] * (last - first - 1)]
    return "".join(parts)


def _on_the_clock(found: re.Match[str]) -> str:
    if found[6]:
        return "12:00" if found[6].lower() == "noon" else "0:00"
    hour = int(found[1]) % 12 + 12 * (found[3].lower() == "p") if found[1] else int(found[4])
    return f"{hour}:{found[2] or found[5] or '00'}"


def _in_the_year(found: re.Match[str]) -> str:
    month = _MONTHS[(int(found[1]) - 1) % 12] if found[1] else (found[3] or found[6]).lower()
    return f"{int(found[2] or found[4] or found[5])}{month.title()}" if month in _MONTHS else found[0]


def _gist(clause: list[Word], conditions: frozenset[str], opening: str) -> Gist:
    amounts = {value.terms[0]: value for value in values(clause, False) if value.family == AMOUNT}
    words = tuple(_reworded(word, opening) for word in clause)
    said = [word.term for word in words]
    main = next((at for at, term in enumerate(said) if at and term in _NARROWING), len(said))
    given = {value.terms[0]: value for at in range(len(words)) for value in _value(words, at, amounts)}
    spoken = {word.term for at, word in enumerate(words) if any(_value(words, at, amounts))}
    about = tuple(dict.fromkeys(term for term in said if term not in GRAMMAR and term not in spoken))
    narrowing = frozenset(said[main:]).union(map(concept, conditions)) - GRAMMAR
    denials = said[: next((at for at, term in enumerate(said) if at and term in ("IF", "THAT")), None)].count("NOT")
    about += tuple(sorted(narrowing.difference(said)))
    return Gist(words, about, tuple(given.values()), denials % 2 == 1, narrowing)


def _reworded(word: Word, opening: str) -> Word:
    is_marked = word.term[0] == NAME or (
        word.is_marked and not (word.written.istitle() and opening.startswith(word.written))
    )
    return Word(concept(word.term), word.written, is_marked)


def _value(words: tuple[Word, ...], at: int, amounts: dict[str, Value]) -> Iterator[Value]:
    term, written, is_marked = words[at]
    before = words[at - 1].term if at else ""
    following = words[at + 1].term if at + 1 < len(words) else "BREAK"
    if term[0] == NUMBER and ":" in term:
        yield Value("~clock", (term,), written)
    elif written[0].isdigit() and term.lstrip("0123456789") in (*_MONTHS, "st", "nd", "rd", "th"):
        yield Value("~date" if written[-3:].istitle() else "~ordinal", (term,), written)
    elif term in amounts:
        yield amounts[term]._replace(counted=())
    elif term[0] == NUMBER and before in FILLERS | {"retri", "scale"}:
        yield Value(AMOUNT, (term,), written)
    elif term in thesaurus.PERIODS:
        yield Value(AMOUNT, (f"{NUMBER}{thesaurus.PERIODS[term] * 3600} time",), written)
    elif term in _FAMILIES and (is_marked or term not in _ORDINARY or before in ("IN", "IS") or following == "IS"):
        is_a_qualifier = (
            (before in ("", "NOT") and following not in GRAMMAR)
            or before == "FOR"
            or (following in amounts and _FAMILIES[term] != "~mit")
        )
        if not is_a_qualifier and term not in ("before", "after", "first", "last"):
            yield Value(_FAMILIES[term], (term,), written)
