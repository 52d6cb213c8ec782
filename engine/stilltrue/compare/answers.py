"""Two names that no list knows for rivals, where two sentences ask one question: who owns it, where it is kept."""

from itertools import takewhile

from stilltrue.compare import lexicon, thesaurus
from stilltrue.compare.gist import FILLERS, LIGHT, SCOPES, Gist, concepts, family_of, topic
from stilltrue.compare.values import ANSWER, Value
from stilltrue.compare.words import GRAMMAR, NAME, NUMBER

_ROLES, _SETTINGS = concepts(thesaurus.ROLES), concepts(lexicon.SETTINGS)
_QUESTIONS, _ANY_QUESTION = [*map(concepts, thesaurus.ONE_ANSWER)], concepts(thesaurus.ANY_QUESTION)
_MANY_ANSWERS = concepts(thesaurus.MANY_ANSWERS)
_PLACINGS = concepts("store live locate belong host default")


def answers(ours: Gist, theirs: Gist) -> list[tuple[Value, Value]]:
    """Two names that the thesaurus does not know for rivals, where the sentences ask for one."""
    a, b = _answer(ours, theirs), _answer(theirs, ours)
    if not (a and b):
        return _endings(ours, theirs)
    said = set(ours.about), set(theirs.about)
    if not a.rules_out(b) or _MANY_ANSWERS & said[0] & said[1] - _ROLES:
        return []
    families = {family_of(term) for term in (*a.terms, *b.terms)} - {""}
    asked = [{verbs for verbs in _QUESTIONS if verbs & one} for one in said]
    is_open = [
        bool(_ANY_QUESTION & one) or _is_equated(x, y) for one, x, y in zip(said, (ours, theirs), (a, b), strict=True)
    ]
    if all(asked):
        is_asked = bool(asked[0] & asked[1])
    else:
        is_asked = all(asked[at] or is_open[at] for at in (0, 1)) or bool((_ROLES | _SETTINGS) & said[0] & said[1])
    has_a_subject = bool(
        said[0] & said[1] - LIGHT or "user" in said[0] & said[1] or topic(min(families, default="")) & said[0] & said[1]
    )
    return (
        [(a, b)]
        if is_asked and has_a_subject and len(families) < 2 and all(map(topic, families)) and _shape(a) == _shape(b)
        else []
    )


def _endings(ours: Gist, theirs: Gist) -> list[tuple[Value, Value]]:
    """ "Amounts are stored as cents" and "amounts are stored as floats" need no capitals."""
    found = []
    for gist in (ours, theirs):
        at = next((at for at, term in enumerate(gist.said) if term == "IN"), 0)
        ending = list(takewhile(lambda word: word.term not in GRAMMAR, gist.words[at + 1 :]))
        if at < 2 or not ending or len(ending) < len(gist.words) - at - 1 or not _PLACINGS.intersection(gist.said[:at]):
            return []
        own = tuple(word.term for word in ending if word.term not in gist.said[:at])
        found.append(
            (gist.words[at].written, Value(ANSWER, own, " ".join(dict.fromkeys(word.written for word in ending))))
        )
    (our_link, a), (their_link, b) = found
    is_apart = set(a.terms).isdisjoint(b.terms) and all(set(one.terms) - LIGHT for one in (a, b))
    is_plain = not any(term[0] == NUMBER or term in SCOPES for term in (*a.terms, *b.terms))
    return (
        [(a, b)]
        if our_link == their_link and is_apart and is_plain and _PLACINGS & {*ours.about} & {*theirs.about}
        else []
    )


def _shape(value: Value) -> tuple[bool, bool]:
    return "/" in value.written, value.written[0].isdigit()


def _is_equated(gist: Gist, answer: Value) -> bool:
    """As in "the queue is Bull" and "use Bull for queues"."""
    at = gist.said.index(answer.terms[0])
    return (
        not at
        or gist.said[at - 1] in ("IS", "COLON", "SET")
        or gist.said[at - 2 : at] == ["IS", "IN"]
        or gist.words[at - 1].written == "as"
        or (gist.said[:at] == ["use"] and bool(gist.narrowing))
    )


def _answer(gist: Gist, other: Gist) -> Value | None:
    """Its one name that the other lacks, if that is not what it is about."""
    said, known = gist.said, set(other.said)
    if said[0] not in known and gist.words[0].written.istitle() and _is_a_holder(said):
        return Value(ANSWER, (said[0],), gist.words[0].written)
    is_own = [word.is_marked and word.term not in known and word.term not in GRAMMAR for word in gist.words]
    at = is_own.index(True) if any(is_own) else 0
    name = gist.words[at : at + len(list(takewhile(bool, is_own[at:])))]
    if not at or sum(is_own) > len(name) or not (said[at - 1] in ("IS", "IN", "COLON", "SET") or said[at - 1] in LIGHT):
        return None
    is_a_command = said[at - 1] == "run" or (gist.words[at - 1].is_marked and said[at - 1] in FILLERS)
    is_labelled = said[at - 1] in ("COLON", "SET") and at < 3 and _SETTINGS.isdisjoint(said) and said[0][0] != NAME
    if "IS" in said[at:] or said[at] in gist.narrowing | SCOPES or is_a_command or is_labelled:
        return None
    return Value(ANSWER, tuple(word.term for word in name), " ".join(dict.fromkeys(word.written for word in name)))


def _is_a_holder(said: list[str]) -> bool:
    """ "Ann owns billing" and "Ann is the lead", but not "Billing is owned by Ann"."""
    role = next((at for at, term in enumerate(said) if term in _ROLES), 0)
    is_passive = said[role - 1 : role + 2 : 2] == ["IS", "IN"] and said[-1] != said[role]
    return role == 1 or (role > 1 and said[1] == "IS" and not is_passive)
