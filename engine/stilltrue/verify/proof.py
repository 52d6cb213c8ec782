"""Weighs what a kind found against the sentence's tense and age: it is proven, likely, or no finding at all."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from stilltrue.store.dates import find_date
from stilltrue.verify import cues
from stilltrue.verify.evidence.recent import FRESH
from stilltrue.verify.is_asserted import Hedge
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Owner, Proof, unchecked
from stilltrue.verify.reference import Reference, Siblings
from stilltrue.verify.statuses import FINDINGS, Confidence, Doubt

_CONFIRMED = unchecked(Doubt.CONFIRMED, "not borne out, but you confirmed the sentence as it is")
_KEPT_ELSEWHERE = re.compile(r"(?i)\b(?:own|separate|standalone|external|sibling|dedicated)\b[^.\n]{0,80}\brepo")
_FORBIDS_MAKING = re.compile(
    r"(?i)\W*(?:do not|don't|never) (?:write|create|add|commit|(?:.{0,120} or )?re-?(?:introduce|create))\b"
)
_WRITES = re.compile(r"(?i)\b(?:writes|generates|creates|emits|produces)(?: to)?\W+$")
_SHELVED = re.compile(r"(?i)(?:^|/)[._]*(?:archived?|legacy|deprecated|attic)(?:docs?)?(?![a-z])|-template$")
"""The notes in such a folder are not kept up, or are for the projects that are made from it."""
_TELLING_OF_A_CHANGE = (Hedge.PAST, Hedge.RECALLED, Hedge.FOREIGN)
_ALSO_OF_REAL_THINGS = {"like", "such", "specific", "particular"}
_MANY_SIBLINGS = 5
_LONGEST_DIRECTION = 15
"""In words."""
RECENT = 20
"""In commits: how long weak evidence counts."""
_USED_AS_IT_STANDS = ("command", "argument", "fragment", "link")
"""In a guide, a name in any other form is often an example, or another program's."""
_HARMLESS_IF_ONCE_TRUE = (Hedge.EXAMPLE, Hedge.PLAN, Hedge.GENERATED)
"""These explain why a name never existed here. They do not explain one that did."""


class WeighedOutcome(NamedTuple):
    outcome: Outcome
    confidence: Confidence | None = None
    silent: str = ""
    """Why the text turns out to assert nothing."""


def weigh(reference: Reference, outcome: Outcome, hedge: Hedge | None, lookup: Lookup) -> WeighedOutcome:
    mention = reference.mention
    if outcome.status not in FINDINGS:
        return _without_a_finding(mention, outcome, hedge, lookup)
    if excuse := reference.excuse(outcome, hedge, lookup):
        return WeighedOutcome(outcome, silent=excuse)
    broke, anchor = outcome.broke, lookup.anchor(mention)
    if broke and broke.age < anchor.age:
        return _broken_since(reference, outcome, hedge, lookup)
    if anchor.source == "confirmed":
        return WeighedOutcome(_CONFIRMED)
    is_plain = outcome.proof in (Proof.CLOSED_LIST, Proof.SIBLINGS) or reference.is_plainly_wrong(outcome)
    if not broke and (hedge or not is_plain) and (lacking := lookup.missing_history(mention)):
        return WeighedOutcome(unchecked(Doubt.NO_HISTORY, f"not found, and {lacking}"))
    is_loaded = mention.form == "import" and mention.text.endswith(".md")  # whatever its sentence says
    if hedge and not ((broke or outcome.now or is_loaded) and hedge in _HARMLESS_IF_ONCE_TRUE):
        return WeighedOutcome(outcome, silent=f"reads as {hedge}")
    may_be_since = broke and not anchor.exact and outcome.proof != Proof.HINT  # a file's time may be far too late
    if not (is_plain or may_be_since):
        return _unsure(outcome)
    if reference.is_on_another_branch(lookup):
        return WeighedOutcome(unchecked(Doubt.UNMERGED, "only on a branch that is not merged here"))
    return WeighedOutcome(outcome, "proven" if outcome.proof == Proof.CLOSED_LIST else "likely")


def _unsure(outcome: Outcome) -> WeighedOutcome:
    """Suspicions of these sorts are wrong too often to be findings. `explain` shows them, and a judge may read them."""
    return WeighedOutcome(unchecked(Doubt.UNSURE, as_unsure(outcome))._replace(where=outcome.where))


def as_unsure(finding: Outcome) -> str:
    """Word a finding as a suspicion."""
    return f"unsure: it may have moved to {finding.now}" if finding.status == "moved" else f"unsure: {finding.reason}"


def _without_a_finding(mention: Mention, outcome: Outcome, hedge: Hedge | None, lookup: Lookup) -> WeighedOutcome:
    """A name that was never seen may be an example, unless there is too little history to have seen it in."""
    if outcome.doubt == Doubt.NEVER_SEEN and (lacking := lookup.missing_history(mention)):
        outcome = unchecked(Doubt.NO_HISTORY, f"not found, and {lacking}")
    if outcome.doubt == Doubt.NO_HISTORY and lookup.anchor(mention).source == "confirmed":
        return WeighedOutcome(_CONFIRMED)
    if outcome.doubt == Doubt.NEVER_SEEN and hedge in (Hedge.EXAMPLE, Hedge.PLAN):
        return WeighedOutcome(outcome, silent=f"reads as {hedge}")
    return WeighedOutcome(outcome)


def _broken_since(reference: Reference, outcome: Outcome, hedge: Hedge | None, lookup: Lookup) -> WeighedOutcome:
    """It was true when written, so only the sentence's tense can still excuse it."""
    assert outcome.broke
    mention, age = reference.mention, outcome.broke.age
    if hedge in _TELLING_OF_A_CHANGE and (reworded := lookup.reworded(mention)) is not None and reworded <= age:
        return WeighedOutcome(outcome, silent="reworded after the change, to tell of it")
    if outcome.proof == Proof.HINT or _may_be_meant_so(mention, outcome, hedge, lookup):
        return _unsure(outcome)
    if hedge == Hedge.EXAMPLE and not reference.NAMES_FILES and outcome.proof != Proof.CLOSED_LIST:
        if outcome.proof == Proof.SLIGHT and not outcome.now and mention.form == "sample":
            return _unsure(outcome)
        outcome = outcome._replace(proof=Proof.SLIGHT)
    is_in_doubt = outcome.status != "moved" and (outcome.proof == Proof.WEAK or hedge == Hedge.PAST)
    return WeighedOutcome(outcome, "likely" if is_in_doubt or outcome.proof == Proof.SLIGHT or not age else "proven")


def _may_be_meant_so(mention: Mention, outcome: Outcome, hedge: Hedge | None, lookup: Lookup) -> bool:
    """Whether the memory shows that it knows of the change, or takes a name only as an example."""
    assert outcome.broke
    if outcome.status == "moved" and _names_both(mention, outcome.now or "", lookup):
        return True
    if outcome.status == "moved" and _tells_of_the_new_root(mention, outcome, lookup):
        return True
    if _is_not_to_be_made(mention, lookup):
        return True
    if hedge == Hedge.GENERATED and _WRITES.search(mention.before):
        return True
    if "/" in mention.text:
        return False
    if lookup.is_in_a_guide and hedge in (Hedge.EXAMPLE, Hedge.PLAN) and mention.sentence.block.kind != "code":
        return True
    return outcome.status == "missing" and bool(_KEPT_ELSEWHERE.search(lookup.written_at(outcome.broke.age)))


def _is_not_to_be_made(mention: Mention, lookup: Lookup) -> bool:
    """Whether its sentence forbids making it. One that is listed with a path that exists is only a place."""
    sentence = mention.sentence
    beside = re.search(r"`([^`]+)`, `$", mention.before)
    is_forbidden = _FORBIDS_MAKING.match(sentence.prose[: mention.start - sentence.start].rpartition(";")[2])
    return bool(is_forbidden) and not (beside and beside[1].rstrip("/") in lookup.tree)


def _names_both(mention: Mention, now: str, lookup: Lookup) -> bool:
    """Whether the sentence has the new place too, as a fallback does, or the memory has it and this is short for it."""
    above, _, name = now.rpartition("/")
    is_short = now.endswith(f"/{mention.text}") and now in lookup.memory_text
    if above and mention.text == f"{name}/" and mention.form != "entry":  # `plans/`, in a memory that tells of `.kit/`
        named = rf"(?<![\w./-])(?:\./)?{re.escape(above)}/(?:{re.escape(name)}|(?![\w.]))"
        is_short = bool(re.search(named, lookup.memory_text))
    around = mention.sentence.block if mention.sentence.block.kind == "row" else mention.sentence
    others = {path.rstrip("/") for path in re.findall(r"`([^`]+)`", around.text)} - {mention.text.rstrip("/")}
    return is_short or any(now == path or ("/" in path and now.endswith(f"/{path}")) for path in others)


def _tells_of_the_new_root(mention: Mention, move: Outcome, lookup: Lookup) -> bool:
    """Whether all went into one folder, and the same commit had the memory say to start from there."""
    assert move.broke
    root = (move.now or "").removesuffix(f"/{mention.text.strip('./')}")
    says_so = rf"`{re.escape(root)}/`|\bcd {re.escape(root)}/?(?![\w/.-])"
    written = lookup.written_at(move.broke.age)
    spells_it_out = len(re.findall(rf"`{re.escape(root)}/\w", written)) > _MANY_SIBLINGS
    return root != move.now and bool(re.search(says_so, written)) and not spells_it_out


def has_lapsed(reference: Reference, finding: Outcome, hedge: Hedge | None, lookup: Lookup) -> bool:
    """Whether a finding has stood too long for its evidence.

    People mend real drift and leave what was meant, so false alarms gather among old findings.
    """
    mention, written = reference.mention, lookup.anchor(reference.mention).age
    age = min(finding.broke.age, written) if finding.broke else written
    is_renamed = finding.status == "missing" and finding.now and mention.form != "sample"
    is_slight = finding.proof == Proof.SLIGHT and not is_renamed
    is_meant = lookup.is_in_an_instruction_file and _is_gone_from_a_story(mention, finding, hedge)
    if is_slight or is_meant or _is_of_another_time(mention, lookup) or _may_only_illustrate(mention, hedge, lookup):
        return lookup.is_older(age, FRESH)
    is_grounded = not lookup.is_in_a_guide or reference.IS_A_PLACE or mention.form in _USED_AS_IT_STANDS
    is_firm = is_renamed or (is_grounded and reference.is_firm(finding, lookup))
    was_kept = age < written and _was_kept(mention, finding, age, lookup)
    return (was_kept or not is_firm) and lookup.is_older(age, RECENT)


def _was_kept(mention: Mention, finding: Outcome, age: int, lookup: Lookup) -> bool:
    """Whether its author has been over the sentence since. That excuses no item's subject and no moved path."""
    is_the_subject = mention.form == "code" and mention.leads_its_item
    if is_the_subject or (finding.status == "moved" and "/" in mention.text.strip("/")):
        return False
    return 0 < (lookup.reworded(mention) or 0) <= age


def _is_of_another_time(mention: Mention, lookup: Lookup) -> bool:
    """Whether the note is shelved, or a team's sentence is dated. A link is still followed today."""
    is_dated = lookup.is_in_an_instruction_file and find_date(mention.sentence.prose[:400])
    return mention.form != "link" and bool(is_dated or _SHELVED.search(lookup.home or ""))


def _may_only_illustrate(mention: Mention, hedge: Hedge | None, lookup: Lookup) -> bool:
    """An example still serves when its subject is gone, and so does the layout that a rule or a guide draws."""
    is_a_layout = mention.form == "entry" and (lookup.is_in_a_guide or "rules" in re.split(r"\W", lookup.home or ""))
    is_an_example = hedge == Hedge.EXAMPLE and cues.EXAMPLE.among(set(mention.sentence.words) - _ALSO_OF_REAL_THINGS)
    return is_a_layout or (is_an_example and mention.form not in ("link", "import", "command"))


def _is_gone_from_a_story(mention: Mention, finding: Outcome, hedge: Hedge | None) -> bool:
    """Whether nothing took the name's place, and its sentence explains or denies more than it directs.

    A team that keeps such a sentence mostly means it. An agent writes all its memories so, and nobody looks them over.
    """
    is_a_story = mention.sentence.length > _LONGEST_DIRECTION or hedge in (Hedge.DENIAL, Hedge.PAST)
    return is_a_story and finding.status == "missing" and not finding.now and mention.form not in _USED_AS_IT_STANDS


def by_siblings(found: list[tuple[Reference, Outcome]]) -> list[Outcome]:
    """Turn a name that never existed into a missing one, if it stands among others like it that are ours."""
    ours: Counter[Hashable] = Counter()
    others: Counter[Hashable] = Counter()
    for reference, outcome in found:
        if outcome.owner == Owner.OURS and (outcome.status == "ok" or outcome.broke):
            ours.update((_list_of(reference), reference.kind))
        elif outcome.doubt in (None, Doubt.NEVER_SEEN):
            others.update((_list_of(reference), reference.kind))
    outcomes = []
    for reference, outcome in found:
        listed, in_memory = (Siblings(ours[group], others[group]) for group in (_list_of(reference), reference.kind))
        if outcome.owner == Owner.MAYBE_OURS and reference.is_vouched_for(listed, in_memory):
            is_plain = reference.IS_A_PLACE and listed.ours >= max(_MANY_SIBLINGS, 3 * listed.others)
            proof = Proof.SIBLINGS if is_plain else Proof.HINT
            outcome = Outcome("missing", "not in the repository, unlike the others named with it", proof=proof)
        outcomes.append(outcome)
    return outcomes


def _list_of(reference: Reference) -> Hashable:
    """Names are listed together in a drawn tree, at the head of a list's items, or side by side in one sentence."""
    mention, block = reference.mention, reference.mention.sentence.block
    return reference.kind, block.group if block.kind == "code" or mention.leads_its_item else mention.sentence
