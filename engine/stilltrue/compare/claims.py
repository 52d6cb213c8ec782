"""What a sentence claims about how things are now: for each clause, its subject and the value that it gives."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from stilltrue.compare import lexicon
from stilltrue.compare.values import Value, values, with_units
from stilltrue.compare.words import GRAMMAR, Word, vocabulary, weight, words
from stilltrue.store.dates import find_date

VAGUE = vocabulary(lexicon.VAGUE)
LONGEST = 1200
"""In characters. Anything longer is data, and no sentence."""
_ENDS = frozenset({"BREAK", "COMMA", "AND", "OPEN", "CLOSE", "INSTEAD"})
_OPENS_A_CONDITION = frozenset({"IF", "FOR", "IN", "before", "after"})
_PHRASES = {
    ("rather", "than"): "INSTEAD",
    ("no", "longer"): "NOT",
    ("used", "to"): "PAST",
    ("such", "as"): "MAYBE",
    ("no", "more"): "max",
    ("up", "to"): "max",
    ("time", "out"): "timeout",
    ("times", "out"): "timeout",
    ("not", "only"): "SKIP",
    ("going", "to"): "MAYBE",
    ("is", "on"): "IS",
    ("turned", "on"): "enabl",
}
_YEAR = re.compile(r"#(?:19|20)\d\d(?:-\d\d)?")
_RECORDS = frozenset(lexicon.RECORDS.split())
_RECORD_FRAGMENTS = [word for word in _RECORDS if not word.isascii()]
_LOG_HEADING = re.compile(r"(?:recent|latest|past) (?:changes|work|updates|fixes)|next steps|change log|❌|session \d")


class Claim(NamedTuple):
    subject: tuple[str, ...]
    """In the order written."""
    value: Value | None
    """None for the clause as a whole, which another can only deny."""
    is_denial: bool
    conditions: frozenset[str]
    """The terms that say when or where it holds."""
    lead: frozenset[str]
    """What the sentence said first, unless the clause can do without."""
    leans: bool
    """Whether its subject is an `it`, to be found elsewhere."""


@lru_cache(maxsize=20_000)
def claims(sentence: str) -> tuple[Claim, ...]:
    if (
        len(sentence) > LONGEST
        or sentence.startswith(("[ ]", "[x]", "[X]"))
        or sentence.endswith(("?", "？", ":", ":**"))
    ):
        return ()
    found: list[Claim] = []
    lead: frozenset[str] = frozenset()
    conditions: frozenset[str] = frozenset()
    for clause in _clauses(with_units(_with_phrases(words(sentence)))):
        said = [word.term for word in clause]
        if _is_not_now(clause):
            if not found or "MAYBE" in said:
                break  # it sets the time for the rest
        elif said[0] in _OPENS_A_CONDITION:
            conditions |= _topic(said)
        else:
            found += _claims(clause, conditions, lead)
            lead |= _topic(said)
    return tuple(claim._replace(conditions=claim.conditions | conditions) for claim in found)


@lru_cache(maxsize=4096)
def is_record(heading: str) -> bool:
    """Whether what stands under it is a log, a plan or an example."""
    heading = heading.lower()
    named = re.findall(r"[^\W\d_][\w'-]*", re.sub(r"`[^`]*`", "", heading).replace("_", " "))
    is_named = len(named) <= 5 and not _RECORDS.isdisjoint((*named[:1], *named[-1:]))
    is_named = is_named or (len(heading) < 30 and any(fragment in heading for fragment in _RECORD_FRAGMENTS))
    return is_named or bool(find_date(heading[:80]) or _LOG_HEADING.search(heading))


def _with_phrases(written: list[Word]) -> list[Word]:
    joined: list[Word] = []
    for word in written:
        before = joined[-1].written.lower() if joined else ""
        term = _PHRASES.get((before, word.written.lower()))
        if term and not (term == "PAST" and joined[-2:-1] and joined[-2].term == "IS") and term != "IS":
            joined[-1] = Word(term, f"{before} {word.written}")
        elif word.written == "over" and any(one.written.lower().startswith(("prefer", "favo")) for one in joined):
            joined.append(Word("INSTEAD", word.written))
        else:
            joined.append(word)
    return [word for word in joined if word.term != "SKIP"]


def _clauses(written: list[Word]) -> Iterator[list[Word]]:
    """An aside in brackets comes after the clause that it interrupts."""
    main: list[Word] = []
    asides: list[Word] = []
    depth = 0
    for word in written:
        depth += word.term == "OPEN"
        (asides if depth else main).append(word)
        depth -= word.term == "CLOSE" and depth > 0
    before: list[Word] = []
    for piece in _pieces([*main, *asides]):
        before = _completed(piece, before)
        yield before


def _pieces(written: list[Word]) -> Iterator[list[Word]]:
    piece: list[Word] = []
    for at, word in enumerate(written):
        if word.term in _ENDS or (word.term == "COLON" and not _gives_a_value(written[at + 1 : at + 8])):
            if piece:
                yield piece
            piece = [Word("NOT", word.written)] if word.term == "INSTEAD" else []
        elif piece or word.term != "COLON":
            piece.append(word)
    if piece:
        yield piece


def _gives_a_value(after: list[Word]) -> bool:
    """`Timeout: 30 s` is one clause, and `Deploys: the timeout is 30 s` is two."""
    said = [word.term for word in after]
    said = said[: next((at for at, term in enumerate(said) if term in _ENDS or term == "COLON"), len(said))]
    return 0 < weight(term for term in said if term not in GRAMMAR) <= 3 and {"IS", "NOT", "use"}.isdisjoint(said)


def _completed(piece: list[Word], before: list[Word]) -> list[Word]:
    """In "use npm, never pnpm" the second clause borrows its verb."""
    rest = [word for word in piece if word.term not in GRAMMAR]
    if piece[0].term != "NOT" or not 0 < len(rest) <= 2 or not before or rest[0].term == "use":
        return piece
    borrowed = [word for word in before if word.term != "NOT"]
    return [*borrowed[: max(1, len(borrowed) - len(rest))], *piece]


def _is_not_now(clause: list[Word]) -> bool:
    said = [word.term for word in clause]
    if "PAST" in said or "MAYBE" in said or find_date(" ".join(word.written for word in clause)):
        return True
    if any(first == "IN" and _YEAR.fullmatch(second) for first, second in pairwise(said)):
        return True
    return _tells_a_deed(clause)


def _tells_a_deed(clause: list[Word]) -> bool:
    """ "Raised the limit to 5" and "the build failed 3 times", but not "logs are rotated daily"."""
    for word, following in zip(clause, [*clause[1:], None], strict=True):
        if word.term in ("IS", "COLON", "SET", "NOT", "IF", "THAT", "IN", "FOR", "use"):
            return False
        if re.fullmatch(r"[A-Za-z][a-z]+[^e]ed", word.written) and word.term not in ("enabl", "requir", "max", "live"):
            return word is clause[0] or not following or following.term in GRAMMAR or following.term[0] == "#"
    return False


def _claims(clause: list[Word], conditions: frozenset[str], lead: frozenset[str]) -> Iterator[Claim]:
    said = [word.term for word in clause]
    main = said[: next((at for at, term in enumerate(said) if term in ("IF", "THAT") and at), len(said))]
    is_denial = main.count("NOT") % 2 == 1
    narrowing = next((at for at, term in enumerate(said) if term in ("IF", "FOR", "THAT") and at), len(said))
    conditions |= _topic(said[narrowing:]) | ({"not"} if "NOT" in said[len(main) :] else set())
    if "IS" in said and weight(_topic(said[: said.index("IS")])) >= 2:
        lead = frozenset()
    leans = said[0] == "IT" and said[1:2] != ["project"] and said[1:2] != ["repo"]
    for value in (None, *(values(clause[: len(main)]) if "OR" not in said else ())):
        own = value.terms if value else ()
        subject = tuple(dict.fromkeys(term for term in said if term not in GRAMMAR and term not in own))
        yield Claim(subject, value, is_denial, conditions.difference(own), lead, leans)


def _topic(said: list[str]) -> frozenset[str]:
    return frozenset(said) - GRAMMAR - VAGUE
