"""Settings and products with the values that sentences give them: `busy_timeout=5000`, "Tuist 4.43.1".

Such a name is nearly a whole subject, so the rest of its sentence need not be parsed. It must only not narrow the name.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile
from typing import NamedTuple

from stilltrue.compare.claims import LONGEST, is_record, spelled
from stilltrue.compare.gist import LIGHT, SCOPES, concept, mentioned
from stilltrue.compare.meeting import CROWD, FIELD
from stilltrue.compare.text import Sentence, Text
from stilltrue.compare.values import AMOUNT, Value
from stilltrue.compare.words import GRAMMAR, NUMBER, Word, vocabulary, weight
from stilltrue.store.dates import find_date

_DIGIT, _NAMED = re.compile(r"\d"), re.compile(r"_|\.\w|[A-Z](?<=[a-z].)")
_SETTING = re.compile(r"[A-Za-z]+(?:_\w+)+|[a-z]+[A-Z]\w*|\w+(?:\.\w+)*\.\w{5,}")
_VERSION = re.compile(r"v?\d+(?:\.\d+){1,2}")
_LINKS = vocabulary("default set max") | {"SET", "COLON", "IS", "IN"}
_UNSURE = frozenset({"PAST", "MAYBE", "NOT", "IF", "FOR", "ARROW", "INSTEAD", "OR", "THAN"})
_ORDERS = ("run", "set", "pass", "export", "try", "add", "call", "[")
"""A sentence that opens so tells of one occasion."""
_NUMBERED = vocabulary("section step phase stage chapter part figure table milestone epic story task release version")
_STRANGE = 0.2
"""The share of a sentence's words that the other text may lack, and still be about the same thing."""


class Binding(NamedTuple):
    at: int
    """Where in the texts its own stands."""
    sentence: Sentence
    value: Value


def rivals(texts: Sequence[Text]) -> Iterator[tuple[Binding, Binding]]:
    """Two values for one name, the earlier text's first. A name that has several is a field, or has several uses."""
    named = defaultdict(list)
    for at, text in enumerate(texts):
        for sentence in (one for one in text.sentences if _DIGIT.search(one.text) and _NAMED.search(one.text)):
            for name, value in _bound(sentence):
                named[name].append(Binding(at, sentence, value))
    for found in named.values():
        given = {(one.at, one.value.terms) for one in found}
        if len(given) == len({at for at, _ in given}) and len({terms for _, terms in given}) < FIELD - 1:
            for one, other in combinations(found[:CROWD], 2):
                if one.value.rules_out(other.value) and _have_one_subject(texts, one, other):
                    yield one, other


def _bound(sentence: Sentence) -> Iterator[tuple[str, Value]]:
    words = spelled(sentence.text) if len(sentence.text) <= LONGEST else []
    if not _UNSURE.isdisjoint(word.term for word in words) or sentence.text.lower().startswith(_ORDERS):
        return
    if any(map(is_record, sentence.above)) or find_date(sentence.text):
        return
    settings = [word for word in words if _SETTING.fullmatch(word.written) and f"{word.written}(" not in sentence.text]
    for at, word in enumerate(words[:-1]):
        links = list(takewhile(lambda one: one.term in _LINKS, words[at + 1 : -1]))
        given = words[at + 1 + len(links)]
        if word in settings and links and given.term[0] == NUMBER:
            yield word.term, _value(given)
        elif _is_a_product(word) and _VERSION.fullmatch(given.written) and all(one.term == "COLON" for one in links):
            yield concept(word.term), _value(given)._replace(is_version=True)
    numbers = [at for at, word in enumerate(words) if word.term[0] == NUMBER]
    is_a_constant = len(settings) == 1 and settings[0].written.isupper()
    if is_a_constant and len(numbers) == 1 and words[numbers[0] - 1].term in _LINKS:
        yield settings[0].term, _value(words[numbers[0]])  # "Capped at 4000 characters (`MAX_CHARS`)"


def _value(word: Word) -> Value:
    return Value(AMOUNT, (word.term,), word.written)


def _is_a_product(word: Word) -> bool:
    return word.is_marked and word.term not in GRAMMAR | _NUMBERED and concept(word.term) not in LIGHT


def _have_one_subject(texts: Sequence[Text], one: Binding, other: Binding) -> bool:
    """Neither speaks of a scope of its own, and one says little that the other's text does not."""
    ours, theirs = (mentioned(" ".join((side.sentence.text, *side.sentence.above))) for side in (one, other))
    if (ours ^ theirs) & SCOPES:
        return False
    return _fits(one.sentence, texts[other.at]) or _fits(other.sentence, texts[one.at])


def _fits(sentence: Sentence, text: Text) -> bool:
    said = {term for term in mentioned(" ".join((sentence.text, *sentence.above))) - LIGHT if term[0] != NUMBER}
    return weight(said - mentioned(f"{text.title} {text.body}")) <= _STRANGE * weight(said)
