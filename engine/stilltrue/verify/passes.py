"""The three ways to look at stores: the worktree, the default branch, and the base of a change."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace

from stilltrue.base.errors import StilltrueError
from stilltrue.base.git.branches import UnknownDefault, default_branch
from stilltrue.base.git.repo import Repo
from stilltrue.store.ledger.events import Judged
from stilltrue.store.memory import Memory
from stilltrue.store.open_store import OpenStore
from stilltrue.verify.baseline.record import PREFIX, Baseline
from stilltrue.verify.baseline.view import BaselineView
from stilltrue.verify.check import Skips, survey
from stilltrue.verify.evidence.view import View
from stilltrue.verify.results import MemoryResult
from stilltrue.verify.strikes import flagged_paths
from stilltrue.verify.subjects import subjects_of, suppressions_of

DEEPEN = "`git fetch --unshallow` (in GitHub Actions, `fetch-depth: 0`)"


class Pass:
    """Some stores, checked in one view."""

    def __init__(
        self,
        stores: list[OpenStore],
        view: View,
        *,
        edits: bool = True,
        only: list[Memory] | None = None,
        among: Container[tuple[str, str]] | None = None,
        skips: Skips | None = None,
    ) -> None:
        """`only` gives the memories themselves, and `among` picks from the view's by store and path."""
        self._checked: dict[str, list[MemoryResult]] = {opened.store.name: [] for opened in stores}
        subjects = [subject for opened in stores for subject in subjects_of(opened, view, only)]
        subjects = [one for one in subjects if among is None or (one.past.store.name, one.past.memory.path) in among]
        for memory in survey(subjects, edits=edits, skips=skips):
            self._checked[memory.store].append(memory)

    def by_code(self, opened: OpenStore) -> list[MemoryResult]:
        """A store's memories as code alone found them."""
        return self._checked[opened.store.name]

    def memories(self, opened: OpenStore) -> list[MemoryResult]:
        """The same, with the answers and flags that the ledger holds at this moment."""
        answers, flagged = answers_by_path(opened), flagged_paths(opened.ledger)
        memories, suppressions = [], suppressions_of(opened)
        for memory in self.by_code(opened):
            if memory.path in answers:
                from stilltrue.verify.answers.apply import with_answers

                memory = with_answers(memory, answers[memory.path], suppressions)
            memories.append(replace(memory, flagged=True) if memory.path in flagged else memory)
        return memories


def answers_by_path(opened: OpenStore) -> dict[str, list[Judged]]:
    answers = defaultdict(list)
    for event in opened.ledger.read(Judged):
        answers[event.path].append(event)
    return dict(answers)


def repositories(stores: list[OpenStore]) -> list[Repo]:
    roots = dict.fromkeys(root for opened in stores for root in (*(s.root for s in opened.scopes), opened.store.root))
    return list(dict.fromkeys(filter(None, map(Repo.holding, roots))))


def default_view(stores: list[OpenStore]) -> View:
    """Flags and repairs read this, so that a feature branch warns and no more."""
    return View({repo: commit for repo in repositories(stores) if (commit := _settled_commit(repo))})


def _settled_commit(repo: Repo) -> str | None:
    try:
        branch = default_branch(repo)
    except UnknownDefault:
        return repo.commit("HEAD")  # good enough to warn by; whoever edits asks `why_no_default` first
    return branch.commit if branch else None


def why_no_default(stores: list[OpenStore]) -> str:
    """Say which of the stores' repositories has no known default branch, and how to name it. Empty if all have one."""
    try:
        for repo in repositories(stores):
            default_branch(repo)
    except UnknownDefault as doubt:
        return str(doubt)
    return ""


def base_view(stores: list[OpenStore], revision: str, now: View) -> View:
    """Where the present work left `revision`, or the baseline of that name."""
    if revision.startswith(PREFIX):
        return BaselineView(Baseline.named(stores[0].settings.home, revision), now)
    repos, commits = repositories(stores), {}
    for repo in repos:
        if (commit := repo.commit(revision)) and (fork := repo.ask("merge-base", commit, "HEAD")):
            commits[repo] = fork
    if not commits:
        if any(repo.shallow_commits for repo in repos):
            raise StilltrueError(f"this shallow clone does not reach {revision}; deepen it with {DEEPEN}")
        raise StilltrueError(f"--base {revision} is no commit that HEAD shares history with; fetch it, or name another")
    return View(commits)
