#!/usr/bin/env python3
"""Time a first verify, and `verify --base HEAD~1`, in the labelled repositories, beside another install.

CLONES holds a clone of each repository in ROWS, at OWNER+NAME or OWNER+NAME/repo. ROWS is a file of JSON lines that
have a `repo` and a `commit`, of which the last `round` counts. A commit is ordinary if it edits no markdown.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from bench import STILLTRUE, bare_python, check_out, clone_of, git, isolated, record, run

_LONGEST = 3


def sample(clones, commits, size):
    """Repositories spread evenly over the lengths of their histories, and apart from them the longest few."""
    lengths = {repo: int(git(clone_of(clones, repo), "rev-list", "--count", at)) for repo, at in commits.items()}
    ordered = sorted(commits, key=lengths.get)
    if size >= len(ordered):
        return ordered, []
    spread = [ordered[(2 * number + 1) * len(ordered) // (2 * size)] for number in range(size)]
    return spread, [repo for repo in ordered[-_LONGEST:] if repo not in spread]


def first_run(program, tree, *options):
    """Its seconds, or None at a commit that has no notes."""
    done = run(*program, "verify", "--json", *options, ok=(0, 1, 3), cwd=tree, env=isolated(tree.parent))
    return done.seconds if done.out else None


def is_ordinary(tree):
    changed = git(tree, "diff", "--name-only", "-z", "HEAD~1", "HEAD", check=False).lower()
    return bool(changed) and b".md\0" not in changed and b".mdc\0" not in changed


def go_back_to_an_ordinary_commit(tree):
    for _ in range(20):
        if is_ordinary(tree):
            return True
        git(tree, "reset", "--quiet", "--hard", "HEAD~1", check=False)
    return False


def measure(clones, repo, commit, programs):
    """The seconds that each program takes, by its name and the kind of run."""
    with tempfile.TemporaryDirectory() as scratch:
        tree = check_out(clones, repo, commit, Path(scratch).resolve() / "repo")
        git(tree, "log", "--raw", "--no-renames", "--format=")  # so that neither pays for reading the disk
        seconds = {(name, "first"): first_run(program, tree) for name, program in programs.items()}
        if go_back_to_an_ordinary_commit(tree):
            seconds |= {(name, "base"): first_run(program, tree, "--base=HEAD~1") for name, program in programs.items()}
    seconds = {key: took for key, took in seconds.items() if took is not None}
    print(f"{repo}: " + ", ".join(f"{name} {kind} {took:.2f} s" for (name, kind), took in seconds.items()), flush=True)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, metavar="ROWS")
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("--beside", metavar="PROGRAM", help="the `stilltrue` of another install")
    parser.add_argument("--sample", type=int, metavar="N", help="only so many, and the three longest histories")
    given = parser.parse_args()
    rows = list(map(json.loads, given.rows.read_text().splitlines()))
    commits = {row["repo"]: row["commit"] for row in rows if row.get("round") == rows[-1].get("round")}
    programs = {"this": STILLTRUE} | ({"other": (given.beside,)} if given.beside else {})
    spread, longest = sample(given.clones, commits, given.sample or len(commits))
    unit = bare_python()
    seconds = {repo: measure(given.clones, repo, commits[repo], programs) for repo in (*spread, *longest)}
    for name in programs:
        median, base = (
            statistics.median(seconds[repo][name, kind] for repo in spread if (name, kind) in seconds[repo])
            for kind in ("first", "base")
        )
        worst = max(one.get((name, "first"), 0) for one in seconds.values())
        record(name, median=median, worst=worst, base=base, base_x=base / unit)
        print(
            f"{name}: a first run takes {median:.2f} s in the median and {worst:.2f} s at worst; "
            f"--base takes {base:.2f} s, {base / unit:.0f} times python"
        )


if __name__ == "__main__":
    main()
