"""The stages, composed: verify, garden and review each by themselves, and all of them as a night."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from stilltrue.changes.losses import check_for_losses
from stilltrue.changes.proposals import Proposals
from stilltrue.errors import StilltrueError
from stilltrue.evidence.view import View
from stilltrue.garden.gardener import Gardener, GardenReport
from stilltrue.graph.ingest import IngestReport, ingest
from stilltrue.graph.standings import publish
from stilltrue.models.chat import Model
from stilltrue.review.guard import guard_for
from stilltrue.review.reviewer import Ask, Permission, Reviewer, ReviewReport
from stilltrue.store.lint import LintReport, lint
from stilltrue.verify.judge.calibration import is_trusted
from stilltrue.verify.passes import Pass, default_view
from stilltrue.verify.run import verify
from stilltrue.verify.watched import Watched

if TYPE_CHECKING:
    from stilltrue.verify.report import VerifyReport


@dataclass(frozen=True)
class NightReport:
    lint: LintReport
    ingest: IngestReport | None
    """None if it could not run. Checking does not depend on it."""
    verify: VerifyReport
    garden: GardenReport
    review: ReviewReport
    notes: tuple[str, ...]


def night(stores: list[Watched], model: Model | None, *, merge: bool) -> NightReport:
    settings, plain = stores[0].settings, [watched.store for watched in stores]
    losses = (check_for_losses(Proposals(watched.store, watched.state, watched.ledger)) for watched in stores)
    notes = list(filter(None, losses))
    linted = lint(plain)
    try:
        ingested = ingest(plain, settings, rebuild=False)
    except StilltrueError as error:
        ingested = None
        notes.append(f"ingest could not run: {error}")
    with View() as view:
        verified = verify(stores, view, model)
    for store in plain:
        publish(store, settings)
    with default_view(stores) as view:
        settled = Pass(stores, view)
        gardened = _garden(stores, settled, model)
        reviewers = [Reviewer(watched, _trusted(model, stores), settled.memories(watched)) for watched in stores]
    reviewed = _review(reviewers, "all" if merge else "none")
    return NightReport(linted, ingested, verified, gardened, reviewed, tuple(notes))


def garden(stores: list[Watched], model: Model | None, *, now: bool = False, dry_run: bool = False) -> GardenReport:
    with default_view(stores) as view:
        return _garden(stores, Pass(stores, view), model, now=now, dry_run=dry_run)


def review(stores: list[Watched], model: Model | None, permission: Permission, ask: Ask | None = None) -> ReviewReport:
    return _review([Reviewer(watched, _trusted(model, stores)) for watched in stores], permission, ask)


def _garden(
    stores: list[Watched], settled: Pass, model: Model | None, *, now: bool = False, dry_run: bool = False
) -> GardenReport:
    settings = stores[0].settings
    guards = cache(lambda store: guard_for(store, settings))
    gardener = Gardener(
        lambda watched: guards(watched.store), _trusted(model, stores), settings.max_proposals, now, dry_run
    )
    for watched in stores:
        gardener.tend(watched, settled)
    return gardener.report()


def _review(reviewers: list[Reviewer], permission: Permission, ask: Ask | None = None) -> ReviewReport:
    return ReviewReport(tuple(decision for reviewer in reviewers for decision in reviewer.review(permission, ask)))


def _trusted(model: Model | None, stores: list[Watched]) -> Model | None:
    return model if model and is_trusted(model, stores[0].settings) else None
