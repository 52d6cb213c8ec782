#!/usr/bin/env python3
"""Measure the questions that a change raises, with no model.

For each line that one commit made false, the notes are put back as they stood before it. `found` is the share of such
lines with a finding of `verify --base`, and `reached` the share with a finding or within the first five questions.
`silent` is the share of ordinary commits that raise no question. An ordinary commit is the nearest earlier one that
changed code and no note.

CLONES holds a clone of each repository, at OWNER+NAME or OWNER+NAME/repo. The labels are model-labelled.
"""

import argparse
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from bench import STILLTRUE, check_out, git, move_to, record
from bench_fixes import FIXES, chosen_rows, grouped, report_of, stilltrue, store_of, undo_edits_to_notes

FIRST = 5


def questions(tree, *where):
    """Each as its file and its lines."""
    for question in report_of(tree, *STILLTRUE, "judge", "questions", "--base", "HEAD^", *where, "--json")["questions"]:
        home = Path(question["store"])
        path = os.path.relpath(home if home.is_file() else home / question["path"], tree)
        yield path, range(question["line"], question["end_line"] + 1)


def ordinary_commit(tree, commit):
    for earlier in git(tree, "rev-list", "-30", "--min-parents=1", "--max-parents=1", f"{commit}^", text=True).split():
        paths = os.fsdecode(git(tree, "diff", "--name-only", "-z", "--no-renames", f"{earlier}^", earlier)).split("\0")
        if not any(map(store_of, paths)) and any(path and not path.endswith(".md") for path in paths):
            return earlier
    return None


def measure(clones, rows):
    """(share, whether it was right, place) for one repository's rows."""
    marks, repo = [], rows[0]["repo"]
    with tempfile.TemporaryDirectory() as scratch:
        tree = check_out(clones, repo, rows[0]["commit"], Path(scratch).resolve() / "repo")
        for (commit, store), group in grouped(rows, lambda row: (row["commit"], store_of(row["memory"]))).items():
            move_to(tree, commit)
            undo_edits_to_notes(tree)
            found = {(finding.memory, finding.line) for finding in stilltrue(STILLTRUE, tree, store, "--base", "HEAD^")}
            first = list(questions(tree, "--store", tree / store, "--evidence", tree))[:FIRST]
            asked = {(path, line) for path, lines in first for line in lines}
            for row in group:
                line, place = (row["memory"], row["line"]), f"{repo} {commit[:8]} {row['memory']}:{row['line']}"
                marks += [("found", line in found, place), ("reached", line in found | asked, place)]
        for commit in filter(None, {ordinary_commit(tree, row["commit"]) for row in rows}):
            move_to(tree, commit)
            if any(map(store_of, os.fsdecode(git(tree, "ls-files", "-z")).split("\0"))):
                marks.append(("silent", not list(questions(tree)), f"{repo} {commit[:8]}"))
    return marks


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("rows", type=Path, nargs="?", help="default: the fixes in data/")
    parser.add_argument("--round", type=int, help="default: the last")
    parser.add_argument("--show", action="store_true", help="list every mistake")
    options = parser.parse_args()
    repos = grouped((row for row in chosen_rows(options, FIXES) if row.get("caused")), lambda row: row["repo"])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        marks = [mark for some in pool.map(partial(measure, options.clones), repos.values()) for mark in some]
    for share, some in grouped(marks, lambda mark: mark[0]).items():
        right = sum(is_right for _, is_right, _ in some)
        for _, is_right, place in some if options.show and share != "found" else ():
            if not is_right:
                print(f"not {share}: {place}")
        print(f"{share}: {right / len(some):.3f} ({right}/{len(some)})")
        record("questions", **{share: right / len(some), f"{share}_rows": len(some)})


if __name__ == "__main__":
    main()
