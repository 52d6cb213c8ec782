"""Which branch is the default one, and which of its copies is fresher."""

from typing import NamedTuple

from stilltrue.git.repo import Repo


class DefaultBranch(NamedTuple):
    name: str
    commit: str
    """The fresher of the local branch and its upstream."""
    local: str | None
    """The local branch's commit, if there is a local branch."""
    behind: bool
    """The upstream has commits that the local branch lacks."""


def default_branch(repo: Repo) -> DefaultBranch | None:
    """The one that origin/HEAD names, else main, master or HEAD. None in a repository with no commit."""
    fields = "%(refname) %(objectname) %(symref) %(upstream) %(committerdate:unix) %(HEAD)"
    lines = repo.run("for-each-ref", f"--format={fields}", "refs/heads", "refs/remotes").splitlines()
    refs = {name: rest for name, *rest in (line.split(" ", 5) for line in lines)}
    names = [refs[head][1].split("/", 3)[-1] for head in ["refs/remotes/origin/HEAD"] if head in refs]
    names += ["main", "master", *(name.split("/", 2)[2] for name, rest in refs.items() if rest[4] == "*")]
    for name in names:
        local = refs.get(f"refs/heads/{name}")
        remote = refs.get((local and local[2]) or f"refs/remotes/origin/{name}")
        if local and (not remote or remote[0] == local[0] or repo.is_ancestor(remote[0], local[0])):
            return DefaultBranch(name, local[0], local[0], behind=False)
        if local and remote:
            newer_here = int(local[3] or 0) > int(remote[3] or 0) and not repo.is_ancestor(local[0], remote[0])
            return DefaultBranch(name, (local if newer_here else remote)[0], local[0], behind=True)
        if remote:
            return DefaultBranch(name, remote[0], None, behind=True)
    head = repo.commit("HEAD")
    return DefaultBranch("HEAD", head, None, behind=False) if head else None
