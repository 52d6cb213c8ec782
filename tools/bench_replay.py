#!/usr/bin/env python3
"""Replay forty days of real history against a store frozen on day one, with a merging night after each day.

CLONES holds a clone of each repository, at OWNER+NAME or OWNER+NAME/repo. Every commit of the default branch is
applied again without its changes to the store. Nobody reviews anything. A second copy gets no nights.
"""

import argparse
import io
import json
import os
import tempfile
from collections import Counter
from contextlib import chdir, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from bench import check_out, clone_of, git, isolated, record
from stilltrue.cli.main import main as stilltrue

DAY, DAYS = 86_400, 40
CASES = [
    ("23min/FlowTime", ".serena/memories", "da4b0b183cea586f06ee09beeb1c538c73bacf89"),
    ("0x0wRangler/stockerly", ".claude/memory", "06fc2e396dbd3fbce399dc760d21c40dcb3eee3b"),
    ("8agana/surreal-mind", ".serena/memories", "a3dca1939415de2427c0549fffb938e3006338e4"),
    ("ACicmansky/GastroPro_Product_Manager", "memory-bank", "204ce4c5eea5fc2c4cafaf8934070aaaed554292"),
    ("AGIBuild/AGI.Kapster", ".cursor/rules/project-structure.mdc", "a289725df040e96b230b5235e15d54e14c742de3"),
]
"""Labelled stores, each with the commit of day one. They were chosen for drift: the first three repositories lose most
files in the forty days after their store was added, and the last two lose most of the files that their store names."""


class Replay:
    def __init__(self, clones, repo, store, start, target):
        self.store, self.env = store, isolated(target.parent)
        self.tree = check_out(clones, repo, start, target)

    def apply(self, commit, time):
        """The commit's tree, with the store as we have it."""
        env = self.env | {"GIT_INDEX_FILE": str(self.tree / ".git/replay-index")}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "A", f"GIT_{role}_EMAIL": "a@example.com", f"GIT_{role}_DATE": f"{time} +0000"}
        git(self.tree, "read-tree", commit, env=env)
        git(self.tree, "rm", "-rfq", "--cached", "--ignore-unmatch", "--", self.store, env=env)
        ours = git(self.tree, "ls-tree", "-r", "-z", "HEAD", "--", self.store)
        git(self.tree, "update-index", "-z", "--index-info", input=ours, env=env)
        tree = git(self.tree, "write-tree", "--missing-ok", env=env).strip()
        subject = git(self.tree, "log", "-1", "--format=%s", commit)
        new = git(self.tree, "commit-tree", "-p", "HEAD", tree, input=subject, env=env).strip()
        git(self.tree, "update-ref", "HEAD", new)

    def check_out(self):
        git(self.tree, "read-tree", "--reset", "HEAD")
        git(self.tree, "clean", "-fdxq")
        git(
            self.tree, "checkout-index", "--all", "--force", "--index", check=False
        )  # a clone may lack its largest blobs

    def ask(self, *command):
        with patch.dict(os.environ, self.env, clear=True), chdir(self.tree), redirect_stdout(out := io.StringIO()):
            code = stilltrue([*command, "--store", self.store, "--json"])
        assert code in (0, 1)
        return json.loads(out.getvalue())

    def findings(self):
        return proven(self.ask("verify", "--dry-run"))  # a dry run counts no strike

    def is_waiting(self, finding, proposals):
        path, text = finding
        lines = (line for proposal in proposals for line in proposal["proof"].splitlines())
        return any(line.startswith(f"{path}:") and " ".join(text.split()) in line for line in lines)


def proven(report):
    """Those findings, and whether each is noted."""
    found = ((memory["path"], ref) for memory in report["memories"] for ref in memory["references"])
    return {(path, ref["text"]): ref["noted"] for path, ref in found if ref["confidence"] == "proven"}


def days_of(clone, start):
    """The commits that follow `start`, by day."""
    began = int(git(clone, "log", "-1", "--format=%ct", start))
    days, day = [[] for _ in range(DAYS)], 0
    for line in git(clone, "log", "--first-parent", "--reverse", "--format=%H %ct", f"{start}..HEAD").splitlines():
        commit, time = line.decode().split()
        if (day := max(day, (int(time) - began) // DAY)) < DAYS:
            days[day].append((commit, time))
    return days


def replay(clones, repo, store, start, scratch, show):
    tended, left = (Replay(clones, repo, store, start, scratch / name) for name in ("tended", "left"))
    counts, held, unhandled, seen, late = Counter(merges=0), set(), Counter(), set(), set()
    for day, commits in enumerate([*days_of(clone_of(clones, repo), start), []], 1):  # the last day gets two nights too
        for commit, time in commits:
            tended.apply(commit, time), left.apply(commit, time)
        if commits:
            tended.check_out()
        night = tended.ask("night", "--merge")
        findings, merges = proven(night["verify"]), counts["merges"]
        seen |= findings.keys()
        for decision in night["review"]["decisions"]:
            if decision["outcome"] == "merged":
                counts["merges"] += 1
                diff = ("show", "--word-diff", "--unified=0", "--format=%B", decision["commit"])
                show(f"=== {repo}, day {day}\n{git(tended.tree, *diff).decode()}")
            elif decision["id"] not in held:
                held.add(decision["id"])
                show(f"=== {repo}, day {day}: held, since {decision['reason']}")
        findings = tended.findings() if counts["merges"] > merges else findings
        proposals = tended.ask("review", "list")["proposals"]
        bare = [one for one, is_noted in findings.items() if not (is_noted or tended.is_waiting(one, proposals))]
        unhandled = Counter({finding: unhandled[finding] + 1 for finding in bare})
        late |= {finding for finding, nights in unhandled.items() if nights >= 2}
        counts.update(commits=len(commits))
    left.check_out()
    for finding in late:
        show(f"=== {repo}: not handled within two nights: {finding}")
    at_the_end = list(tended.findings().values())
    counts.update(findings=len(seen), late=len(late), held=len(held), without=len(left.findings()))
    counts.update(bare=at_the_end.count(False), noted=at_the_end.count(True))
    return counts


def describe(counts, stores):
    in_time = counts["findings"] - counts["late"]
    return (
        f"{counts['commits']} commits; stale without nights {counts['without']}, with them {counts['bare']} and "
        f"{counts['noted']} noted; {in_time} of {counts['findings']} findings handled within two nights; "
        f"{counts['merges']} merges; {counts['held']} held, {counts['held'] * 7 / DAYS / stores:.1f} a week and store"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--show", action="store_true", help="print every merge, hold and late finding, to be read")
    options = parser.parse_args()
    total, most_held = Counter(), 0
    for repo, store, start in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            show = print if options.show else lambda text: None
            counts = replay(options.clones, repo, store, start, Path(scratch).resolve(), show)
        print(f"{repo} {store}: {describe(counts, 1)}", flush=True)
        record(repo.partition("/")[2], **counts)
        most_held = max(most_held, counts["held"])
        total.update(counts)
    print(f"all: {describe(total, len(CASES))}")
    record("all", **total, in_time=total["findings"] - total["late"], most_held_a_week=most_held * 7 / DAYS)


if __name__ == "__main__":
    main()
