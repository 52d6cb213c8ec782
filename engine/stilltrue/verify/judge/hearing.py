"""One run's use of the judge: whom to ask about, in what order, and what to record."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from stilltrue.evidence.snapshot import Snapshot
from stilltrue.ledger.events import Accepted, Judged
from stilltrue.models.chat import Model, NoAnswer
from stilltrue.settings import Settings
from stilltrue.verify.judge import calibration
from stilltrue.verify.judge.dossier import Dossier, dossier
from stilltrue.verify.judge.question import BAD, Answer, ask
from stilltrue.verify.report import CheckedMemory, JudgeReport, Question
from stilltrue.verify.watched import Watched


@dataclass(frozen=True, eq=False)
class Case:
    watched: Watched
    memory: CheckedMemory
    snapshot: Snapshot
    last: Judged | None
    """The judge's last answer about this memory."""
    has_claim: bool
    """Whether an earlier bad verdict still stands."""

    @cached_property
    def dossier(self) -> Dossier:
        return dossier(self.memory, self.snapshot)

    @property
    def is_in_doubt(self) -> bool:
        unsettled = (
            ref.status == "changed" or (ref.confidence == "likely" and ref.status != "moved")
            for ref in self.memory.references
        )
        return self.has_claim or any(unsettled)


@dataclass
class Hearing:
    model: Model
    settings: Settings
    dry_run: bool
    answers: dict[tuple[str, str], Answer] = field(default_factory=dict)
    """Those given in this run, by store and path."""
    notes: list[str] = field(default_factory=list)
    condemned: dict[tuple[str, str], str] = field(default_factory=dict)
    """For each bad verdict of this run, the key of the question that got it."""
    _failure: str = ""

    def hold(self, cases: list[Case]) -> JudgeReport:
        model, trusted = self.model, self._trust()
        name = model.id + ("" if trusted else " (advisory)")
        allowed = self._allowed(cases)
        doubted = [case for case in allowed if case.is_in_doubt and case.dossier.exhibits]
        fresh = sorted((case for case in doubted if not _is_cached(case, name)), key=lambda case: not case.has_claim)
        due = [*fresh, *_reread([case for case in allowed if case.memory.status == "ok" and not case.has_claim])]
        cached = len(doubted) - len(fresh)
        if self.dry_run:
            questions = tuple(Question(case.memory.store, case.memory.path, case.dossier.prompt) for case in due)
            return JudgeReport(model.name, trusted, 0, 0, cached, len(due), questions)
        unasked = len(due) if trusted is None else sum(not self._ask(case, name, trusted) for case in due)
        if unasked and trusted is not None:
            self.notes.append(
                f"the judge gave no answer about {unasked} of {len(due)}: {model.stopped or self._failure}"
            )
        return JudgeReport(model.name, trusted, model.calls, model.tokens, cached, unasked)

    def condemns(self, memory: CheckedMemory, snapshot: Snapshot) -> bool:
        """Whether this run's bad verdict is about the memory and the evidence exactly as `snapshot` has them."""
        key = self.condemned.get((memory.store, memory.path))
        return bool(key) and key == dossier(memory, snapshot).key

    def _allowed(self, cases: list[Case]) -> list[Case]:
        if self.model.may_read_identity:
            return cases
        if any(case.is_in_doubt and case.memory._memory.is_identity for case in cases):
            self.notes.append("identity memories were kept from the hosted judge; STILLTRUE_SEND_IDENTITY allows them")
        return [case for case in cases if not case.memory._memory.is_identity]

    def _trust(self) -> bool | None:
        result = calibration.remembered(self.model, self.settings)
        if not result and self.dry_run:
            self.notes.append(f"{self.model.name} would first be sent the {len(calibration.CASES)} calibration cases")
            return None
        try:
            result = result or calibration.calibrate(self.model, self.settings)
        except NoAnswer as failure:
            self.notes.append(f"nothing was judged, since {self.model.name} could not be calibrated: {failure}")
            return None
        if not result.passed:
            self.notes.append(
                f"{result.model} failed calibration ({result.right} of {result.total}), so it is advisory: it flags, "
                "drafts and approves nothing. `stilltrue judge test` tries again"
            )
        return result.passed

    def _ask(self, case: Case, name: str, trusted: bool) -> bool:
        memory = case.memory
        try:
            answer = ask(self.model, case.dossier)
        except NoAnswer as failure:
            self.answers[memory.store, memory.path] = Answer("UNSURE", f"no answer: {failure}")
            self._failure = str(failure)
            return False
        if not trusted:
            answer = Answer("UNSURE", f"an advisory judge says {answer.verdict}: {answer.reason}")
        self.answers[memory.store, memory.path] = answer
        if answer.verdict in BAD:
            self.condemned[memory.store, memory.path] = case.dossier.key
        ledger = case.watched.ledger
        ledger.append(Judged(memory.path, case.dossier.key, memory._memory.body_key, name, *answer))
        shown = {exhibit.file for exhibit in case.dossier.exhibits if exhibit.then}
        spans = tuple(ref._cited.key for ref in memory.references if ref._cited and ref._cited.path in shown)
        if answer.verdict == "HOLDS" and spans:
            ledger.append(Accepted(memory.path, spans))
        return True


def _is_cached(case: Case, model: str) -> bool:
    """A cached bad verdict is no second strike, so it is asked again until the memory is flagged."""
    if not case.last or (case.last.question, case.last.model) != (case.dossier.key, model):
        return False
    return case.memory.flagged or not case.has_claim


def _reread(cases: list[Case]) -> Iterator[Case]:
    """A memory can be wrong from the start, so one that looks fine is read too: any of those read longest ago."""
    random.shuffle(cases)
    cases.sort(key=lambda case: case.last.time if case.last else 0)
    yield from next(([case] for case in cases if case.dossier.exhibits), [])
