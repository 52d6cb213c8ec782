"""A whole-store verify: check, ask the judge, count strikes, and record what changed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from stilltrue.store.open_store import OpenStore
from stilltrue.store.store import Skipped
from stilltrue.verify.change import Change
from stilltrue.verify.evidence.history import COMMIT_LIMIT
from stilltrue.verify.evidence.view import View
from stilltrue.verify.passes import DEEPEN, Pass, base_view, default_view, repositories
from stilltrue.verify.report import VerifyReport
from stilltrue.verify.results import Keep, MemoryResult
from stilltrue.verify.strikes import is_bad, new_standings, new_strikes, strikes
from stilltrue.verify.subjects import snapshots_of, suppressions_of
from stilltrue.verify.suppressions import Suppressions
from stilltrue.verify.unchecked_docs import notes_on_docs

if TYPE_CHECKING:
    from stilltrue.models.chat import Model
    from stilltrue.verify.judge.run import JudgeRun


def verify(
    stores: list[OpenStore], view: View, model: Model | None, keep: Keep | None
) -> tuple[VerifyReport, list[MemoryResult]]:
    """Without `keep` it is a dry run, which sends nothing and records nothing."""
    worktree, dry_run = Pass(stores, view), keep is None
    hearing = judged = None
    if model:
        from stilltrue.verify.judge.run import JudgeRun

        hearing = JudgeRun(model, stores[0].settings, dry_run)
        judged = hearing.hold(stores, worktree)
    if not dry_run:
        with default_view(stores) as default:
            if view.is_on(default):
                paths = _at_stake(stores, worktree)
                names = {store for store, _ in paths}
                at_stake = [opened for opened in stores if opened.store.name in names]
                settled = worktree if not at_stake or view.is_clean else Pass(at_stake, default, among=paths)
            else:
                at_stake, settled = stores, Pass(stores, default)
            for opened in at_stake:
                _strike(opened, settled, hearing)
    memories = []
    for opened in stores:
        checked = worktree.memories(opened)
        if not dry_run:
            _record(opened, checked)
        memories += [_with_outage(memory, hearing) for memory in checked]
    if keep:
        keep(memories)
    report = report_on(stores, view, memories)
    notes = (*report.notes, *notes_on_docs(memories, stores[0].settings), *(hearing.notes if hearing else ()))
    return replace(report, notes=notes, judge=judged), memories


def check_since(stores: list[OpenStore], view: View, base: str | None) -> list[MemoryResult]:
    """The memories, with only the findings that are new since `base`, if given. It records nothing."""
    if base is None or not has_a_base(stores, base):
        now = Pass(stores, view, edits=False)
        return [memory for opened in stores for memory in now.memories(opened)]
    with base_view(stores, base, view) as earlier:
        return Change(stores, earlier, view).check()


def has_a_base(stores: list[OpenStore], base: str) -> bool:
    """False before a repository's first commit, when all of it is the present work."""
    repos = repositories(stores)
    return base != "HEAD" or not repos or any(repo.commit("HEAD") for repo in repos)


def with_unfollowed(report: VerifyReport, links: Iterable[Skipped], ignore: tuple[str, ...]) -> VerifyReport:
    """Counts the links to stores that were not followed as unread, unless a pattern ignores them."""
    suppressions = Suppressions({}, set(), ignore, "")
    unread = (link for link in links if not suppressions.pattern_for(link.path))
    return replace(report, skipped=(*report.skipped, *unread))


def _at_stake(stores: list[OpenStore], worktree: Pass) -> set[tuple[str, str]]:
    """The store and path of each memory that may earn or lose a strike. Only these need a second pass."""
    bad = (memory for opened in stores for memory in worktree.memories(opened) if any(map(is_bad, memory.findings)))
    struck = {(opened.store.name, path) for opened in stores for path, _ in strikes(opened.ledger)}
    return struck | {(memory.store, memory.path) for memory in bad}


def _strike(opened: OpenStore, settled: Pass, hearing: JudgeRun | None) -> None:
    checked = settled.by_code(opened)
    judged_bad = {(memory.path, key) for memory in checked if hearing and (key := hearing.condemned_in(memory))}
    unseen = {file.path for file in opened.loaded[1]} | {memory.path for memory in checked if not memory.snapshot}
    opened.ledger.append(*new_strikes(opened.ledger, settled.memories(opened), judged_bad, unseen))


def _record(opened: OpenStore, memories: list[MemoryResult]) -> None:
    anchors = (memory.unrecorded() for memory in memories)
    opened.ledger.append(*filter(None, anchors), *new_standings(opened.ledger, memories))
    opened.enrol()


def _with_outage(memory: MemoryResult, hearing: JudgeRun | None) -> MemoryResult:
    """An outage shows in this run's report, and nowhere else."""
    cause = hearing.outages.get((memory.store, memory.path)) if hearing else None
    return replace(memory, verdict="UNSURE", reason=f"no answer: {cause}") if cause and not memory.verdict else memory


def report_on(stores: list[OpenStore], view: View, memories: list[MemoryResult]) -> VerifyReport:
    skipped, notes = [], dict.fromkeys(note for opened in stores for note in _limits(opened, view))
    for opened in stores:
        for file in opened.loaded[1]:
            if pattern := suppressions_of(opened).pattern_for(file.path):
                notes[f"{file.path} could not be read, and is ignored by the pattern {pattern}"] = None
            else:
                skipped.append(file)
    names = tuple(opened.store.name for opened in stores)
    return VerifyReport(names, tuple(memory.row() for memory in memories), tuple(skipped), tuple(notes))


def _limits(opened: OpenStore, view: View) -> Iterator[str]:
    """What the evidence cannot show."""
    snapshots = snapshots_of(opened, view)
    for scope in opened.scopes:
        snapshot = snapshots.get(scope.name)
        if not snapshot:
            yield f"scope {scope.name} is unreachable: {scope.root} is not a folder"
        elif not snapshot.commit:
            yield f"{scope.root} has no git history, so moves cannot be traced and few findings can be proven"
        elif snapshot.is_shallow:
            yield (
                f"{scope.root} is a shallow clone, so names that went before its first commit cannot be proven "
                f"missing or traced to where they moved; deepen it with {DEEPEN}"
            )
        elif snapshot.is_partial_clone:
            yield (
                f"{scope.root} is a partial clone, so names that are gone from the code may not be proven missing; "
                "clone it without --filter"
            )
        elif len(snapshot.history.commits) > COMMIT_LIMIT:
            yield f"only the newest {COMMIT_LIMIT:,} commits of {scope.root} were read"
