"""One pass over some memories: extract their references, look each one up, and weigh what was found."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from stilltrue.base.progress import counted
from stilltrue.verify import advice, cited, work_logs
from stilltrue.verify.anchors import Past
from stilltrue.verify.evidence.code import CodeSearch
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.recent import FRESH
from stilltrue.verify.evidence.snapshot import Snapshot
from stilltrue.verify.extract import Extractor
from stilltrue.verify.is_asserted import Stance, stance
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.notes import as_noted, noted_texts, without_markup
from stilltrue.verify.outcome import Outcome, unchecked
from stilltrue.verify.proof import WeighedOutcome, as_unsure, by_siblings, has_lapsed, weigh
from stilltrue.verify.reads import Reads
from stilltrue.verify.reference import Reference
from stilltrue.verify.results import MemoryResult, Result
from stilltrue.verify.statuses import FINDINGS, Doubt
from stilltrue.verify.suppressions import Suppressions

_LEFT_OPEN = (Doubt.NEVER_SEEN, Doubt.OUTSIDE)
_VERDICTS = {"missing": "STALE", "differs": "CONTRADICTED"}


class Subject(NamedTuple):
    """A memory, and all that it takes to check it."""

    past: Past
    scope: str
    snapshots: dict[str, Snapshot]
    """The store's scopes that could be reached, by name."""
    suppressions: Suppressions

    @property
    def snapshot(self) -> Snapshot | None:
        return self.snapshots.get(self.scope)


Skips = Callable[[Subject, Reference], bool]
"""Tells which references need not be looked up."""


def survey(subjects: list[Subject], *, edits: bool = True, skips: Skips | None = None) -> list[MemoryResult]:
    """With `edits`, also find the references whose cited part has `changed`, which takes history for every one."""
    searches: dict[Snapshot, CodeSearch] = {}
    checks = [_Check(subject, searches, edits, skips) for subject in counted("reading memories", subjects)]
    return [check.run() for check in counted("checking memories", checks)]


def _ages(past: Past, text: str, snapshot: Snapshot) -> Iterator[int]:
    """When a name that is gone may have been there: around its anchor, or for a loose anchor long before it."""
    anchor = past.anchor(text, snapshot)
    yield from range(anchor.age - 2, anchor.age + 2)  # a memory is often written before its code is committed
    if not anchor.exact:
        oldest = len(snapshot.history.commits)
        yield from (age for age in range(0, oldest, oldest // 12 + 1) if age > anchor.age)


class _Check:
    """Checks one memory. All are made before any is run, so that one search of a scope's code serves them all."""

    def __init__(
        self, subject: Subject, searches: dict[Snapshot, CodeSearch], edits: bool, skips: Skips | None
    ) -> None:
        self._subject, self._edits = subject, edits
        self._memory = subject.past.memory
        self._noted = noted_texts(self._memory.text)
        self._reads = Reads()
        self._lookups = {
            name: Lookup(snapshot, searches.setdefault(snapshot, CodeSearch(snapshot)), subject.past, self._reads)
            for name, snapshot in subject.snapshots.items()
        }
        self._lookup = self._lookups.get(subject.scope)
        extractor = Extractor(self._memory, self._lookup)
        self._references = extractor.references()
        self._is_installed = advice.is_installed(self._references, subject.past, subject.snapshot)
        asserts_nothing = self._is_installed or work_logs.whole_memory(self._memory)
        fallbacks = extractor.fallbacks() if self._lookup and not asserts_nothing else []
        self._fallbacks = [one for one in fallbacks if not (skips and skips(subject, one))]
        self._stances: dict[Reference, Stance] = {}
        for snapshot in subject.snapshots.values():
            for reference in (*filter(self._is_asserted, self._references), *self._fallbacks):
                for name in reference.names:
                    ages = None if reference.OVERRULES else _ages(subject.past, reference.mention.text, snapshot)
                    searches[snapshot].want(name, ages)

    def run(self) -> MemoryResult:
        silent = [self._unasserted(one, why) for one in self._references if (why := self._stance(one).silent)]
        found = self._with_fallbacks(self._look_up(filter(self._is_asserted, self._references)))
        checked = []
        for (reference, _), outcome in zip(found, by_siblings(found), strict=True):
            weighed = self._weigh(reference, outcome, self._stance(reference))
            if weighed.outcome.status == "missing" and self._tells_of_its_end(reference.target, outcome.broke):
                weighed = weighed._replace(silent="the memory says elsewhere that it is gone")
            if weighed.silent:
                silent.append(self._unasserted(reference, weighed.silent))
            else:
                checked.append(self._result(reference, weighed))
        subject = self._subject
        if self._lookup:
            checked, passed_over = advice.sift(checked, subject.past, self._lookup)
            silent += [self._unasserted(result.reference, why) for result, why in passed_over]
            checked = [_unless_lapsed(result, self._stance(result.reference), self._lookup) for result in checked]
        results = tuple(subject.suppressions.apply(self._memory, result) for result in checked)
        about = (subject.past, subject.scope, subject.snapshot)
        return MemoryResult(*about, results, _once_each(silent), self._reads, *self._verdict(results))

    def _stance(self, reference: Reference) -> Stance:
        if self._is_installed:
            return Stance(advice.INSTALLED)
        if reference not in self._stances:
            self._stances[reference] = stance(reference.mention, self._memory)
        return self._stances[reference]

    def _is_asserted(self, reference: Reference) -> bool:
        return not self._stance(reference).silent

    def _tells_of_its_end(self, target: str, removal: FileChange | None) -> bool:
        """A sentence that was written long before the name went only seems to."""
        namesakes = (one for one in (*self._references, *self._fallbacks) if one.target == target)
        past = [one.mention for one in namesakes if self._stance(one).is_past]
        if not (past and removal and self._lookup):
            return bool(past)
        return any((self._lookup.reworded(mention) or 0) <= removal.age + FRESH for mention in past)

    def _verdict(self, results: tuple[Result, ...]) -> tuple[str | None, str]:
        """Code judges first."""
        for result in results:
            if result.confidence == "proven" and result.status in _VERDICTS:
                return _VERDICTS[result.status], f"{without_markup(result.text)}: {result.outcome.reason}"
        return None, work_logs.whole_memory(self._memory)

    def _look_up(self, references: Iterable[Reference]) -> list[tuple[Reference, Outcome]]:
        """Where two references are readings of the same words, the one that finds most wins."""
        by_end: dict[int, list[tuple[Reference, Outcome]]] = defaultdict(list)
        for written in references:
            reference = advice.from_its_skill(written, self._lookup) if self._lookup else written
            if outcome := reference.check(self._lookup) if self._lookup else self._unreachable(reference):
                found = by_end[reference.mention.end]
                rival = next((pair for pair in found if _are_rivals(pair, (reference, outcome))), None)
                if not rival:
                    found.append((reference, outcome))
                elif not reference.stated and _rank(reference, outcome) < _rank(*rival):
                    found[found.index(rival)] = reference, outcome
        return [pair for found in by_end.values() for pair in found]

    def _with_fallbacks(self, found: list[tuple[Reference, Outcome]]) -> list[tuple[Reference, Outcome]]:
        """Add what the fallback kinds find wrong in words that no other kind could settle."""
        by_line: dict[int, list[tuple[Reference, Outcome]]] = defaultdict(list)
        for pair in found:
            by_line[self._memory.line_of(pair[0].mention.start)].append(pair)
        for reference in sorted(self._fallbacks, key=lambda one: (one.OVERRULES, one.IS_A_LAST_RESORT)):
            mention = reference.mention
            beside = by_line[self._memory.line_of(mention.start)]
            near = [pair for pair in beside if pair[0].mention.overlaps(mention)]
            if not self._lookup or any(_settles(*pair, reference) for pair in near):
                continue
            outcome = reference.check(self._lookup)
            if outcome and (outcome.status in FINDINGS or self._is_noted(mention)) and self._is_asserted(reference):
                beside[:] = [pair for pair in beside if pair[0].mention.end != mention.end] + [(reference, outcome)]
        return sorted(chain.from_iterable(by_line.values()), key=lambda pair: pair[0].mention.start)

    def _unreachable(self, reference: Reference) -> Outcome | None:
        is_surely_one = reference.mention.form in ("code", "link")
        return unchecked(Doubt.UNREACHABLE, f"scope {self._subject.scope} is unreachable") if is_surely_one else None

    def _weigh(self, reference: Reference, outcome: Outcome, attitude: Stance) -> WeighedOutcome:
        if not self._lookup:
            return WeighedOutcome(outcome)
        if outcome.broke and not outcome.broke.age:
            self._reads.everything = True  # any other uncommitted edit may be part of the same change
        if outcome.status in ("missing", "uncheckable") and (other := self._other_scope_with(reference, outcome)):
            return WeighedOutcome(
                Outcome("elsewhere", f"absent here, and found in scope {other}", doubt=Doubt.OTHER_SCOPE)
            )
        return weigh(reference, outcome, attitude.hedged, self._lookup)

    def _other_scope_with(self, reference: Reference, absent: Outcome) -> str | None:
        """Every repository has a `src/index.ts` and a `make test`. One that lost its own cannot borrow another's."""
        ours = self._lookups[self._subject.scope]
        for name, lookup in self._lookups.items():
            found = lookup.root != ours.root and reference.check(lookup)
            if found and found.status == "ok":
                lost = set(ours.text(absent.broke.path, absent.broke.old).splitlines()) if absent.broke else set()
                went_there = len(lost & set(lookup.tree.text(found.where).splitlines())) * 2 >= len(lost)
                if went_there or reference.IS_DISTINCTIVE:
                    return name
        return None

    def _result(self, reference: Reference, weighed: WeighedOutcome) -> Result:
        outcome, snapshot = weighed.outcome, self._subject.snapshot
        result = Result(reference, outcome, self._memory.line_of(reference.mention.start), weighed.confidence)
        if not (snapshot and self._lookup):
            return result
        is_cited = self._edits and outcome.status == "ok" and outcome.where
        if is_cited and (edit := cited.edited(reference, outcome.where, snapshot, self._lookup)):
            changed = outcome._replace(status="changed", reason=f"what it cites in {edit.path} was edited")
            return replace(result, outcome=changed, cited=edit)
        if not result.is_finding:
            return result
        outcome = reference.followed(outcome, self._lookup)
        commit = snapshot.history.commits[outcome.broke.age] if outcome.broke and outcome.broke.age else None
        if outcome.broke and not commit:
            outcome = outcome._replace(reason=f"{outcome.reason}, in changes that are not committed")
        return replace(result, outcome=outcome, commit=commit, noted=self._is_noted(reference.mention))

    def _is_noted(self, mention: Mention) -> bool:
        return bool(self._noted) and as_noted(mention.text) in self._noted

    def _unasserted(self, reference: Reference, why: str) -> Result:
        return Result(reference, Outcome("uncheckable", why), self._memory.line_of(reference.mention.start))


def _unless_lapsed(result: Result, attitude: Stance, lookup: Lookup) -> Result:
    if result.is_finding and has_lapsed(result.reference, result.outcome, attitude.hedged, lookup):
        return result.set_aside(Doubt.UNSURE, as_unsure(result.outcome))
    return result


def _rank(reference: Reference, outcome: Outcome) -> int:
    """What the whole text is or was beats finding only its last part, and anything beats what could not be checked."""
    is_whole = reference.target == reference.mention.text
    if outcome.status == "ok":
        return 0 if is_whole else 2
    if outcome.status in FINDINGS:
        return 1 if is_whole and outcome.broke else 3
    return 4


def _settles(reference: Reference, outcome: Outcome, fallback: Reference) -> bool:
    """Whether what was found for some of a fallback's words leaves nothing to look for in them."""
    mention = fallback.mention
    if outcome.status in FINDINGS:
        return outcome.broke is not None
    if fallback.OVERRULES:
        return outcome.status == "ok" and (reference.IS_A_PLACE or reference.kind == "value")
    if outcome.status == "ok" and mention.text.endswith((f".{reference.target}", f"::{reference.target}")):
        return False  # only its last part was found
    return outcome.doubt not in _LEFT_OPEN and mention.end in (reference.mention.end, _before_its_slash(reference))


def _before_its_slash(reference: Reference) -> int:
    return reference.mention.start + len(reference.mention.text.rstrip("/"))


def _are_rivals(one: tuple[Reference, Outcome], other: tuple[Reference, Outcome]) -> bool:
    """Whether two references that end at one place say the same thing, so that only one should be reported."""
    (first, found), (second, also_found) = one, other
    if first.kind == second.kind or (found.now and found.now == also_found.now):
        return True
    if first.stated or second.stated:
        return False
    return first.target == second.target or first.mention.start == second.mention.start


def _once_each(unasserted: list[Result]) -> tuple[Result, ...]:
    """In the order of the text."""
    once = {
        (one.line, one.text): one for one in unasserted if not (one.reference.IS_A_GUESS or one.reference.IS_A_FALLBACK)
    }
    return tuple(once[key] for key in sorted(once))
