#!/usr/bin/env python3
"""Measure verify's precision and recall on the labelled sets, with no model, and time it beside ctxlint.

CLONES holds a clone of each repository named in data/references-*.jsonl, at OWNER+NAME or OWNER+NAME/repo.
The labels are model-labelled. The baseline calls every labelled name that the repository lacks a finding.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from bench import STILLTRUE, check_out, git, isolated, record, run

DATA = Path(__file__).with_name("data")
ROT = ("gone", "moved", "value")
SHARES = {
    "precision": ("right", "found"),
    "recall": ("right", "rot"),
    "proven_precision": ("proven_right", "proven"),
    "right_target": ("moves_right", "moves"),
}


def plain(text):
    return text.strip("`'\" ").removeprefix("./").removesuffix("()").rstrip("/")


def label_of(finding, rows):
    """The row on the finding's line with its text, else such a row on another line, else one that overlaps it."""
    text, here = plain(finding["text"]), [row for row in rows if row["line"] == finding["line"]]
    for row in (*here, *(row for row in rows if row["label"] != "benign")):  # benign holds for its own line only
        if plain(row["ref"]) == text:
            return row
    overlapping = [row for row in here if plain(row["ref"]) in text or text in plain(row["ref"])]
    return max(overlapping, key=lambda row: (row["label"] in ROT, len(row["ref"])), default=None)


def outside_git(tree, store, target):
    """A copy of the store that only file times date, as Claude Code keeps one."""
    source = tree / store
    for file in [source] if source.is_file() else filter(Path.is_file, source.rglob("*")):
        copy = target / file.relative_to(source.parent if source.is_file() else source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
        os.utime(copy, 2 * (int(git(tree, "log", "-1", "--format=%ct", "--", file.resolve())),))
    return target


def verify(store, tree):
    command = (*STILLTRUE, "verify", "--store", store, "--evidence", tree, "--json")
    return run(*command, ok=(0, 1), cwd=tree, env=isolated(tree.parent))


def tally(report, rows, tree, show):
    store, counts, hits = Path(rows[0]["store"]), Counter(), {}
    folder = store.parent if (tree / store).is_file() else store
    for memory in json.loads(report)["memories"]:
        path = (folder / memory["path"]).as_posix()
        for finding in (ref for ref in memory["references"] if ref["status"] in ("missing", "moved", "differs")):
            if row := label_of(finding, [row for row in rows if row["memory"] == path]):
                hits.setdefault(id(row), finding)
            else:
                counts["unlabelled"] += 1
                show("unlabelled", rows[0]["repo"], f"{path}:{finding['line']}", finding["text"])
    for row in rows:
        finding, is_rot = hits.get(id(row), {}), row["label"] in ROT
        is_proven = finding.get("confidence") == "proven"
        is_move = bool(is_proven and finding["status"] == "moved" and row.get("to"))
        counts.update(rot=is_rot, found=bool(finding), right=bool(finding) and is_rot, proven=is_proven, moves=is_move)
        counts.update(proven_right=is_proven and is_rot, moves_right=is_move and plain(row["to"]) == finding["now"])
        if bool(finding) != is_rot:
            show("missed" if is_rot else "false alarm", row["repo"], f"{row['memory']}:{row['line']}", row["ref"])
    return counts


def baseline(rows, tree):
    paths, counts = git(tree, "ls-files", "-z").decode(errors="replace"), Counter()
    for row in rows:
        name, is_rot = plain(row["ref"]), row["label"] in ROT
        found = name not in paths and not git(tree, "grep", "-lF", "-e", name, "--", ":!*.md", ":!*.mdc", check=False)
        counts.update(rot=is_rot, found=found, right=found and is_rot)
    return counts


def ctxlint_seconds(program, store, tree):
    """On the store's files and no others. It cannot be told to skip its usual ones, so those are deleted."""
    files = [store] if store.is_file() else [file for file in store.rglob("*") if file.suffix in (".md", ".mdc")]
    config = tree.parent / "ctxlint.json"
    config.write_text(json.dumps({"contextFiles": [file.relative_to(tree).as_posix() for file in files]}))
    lint = partial(run, program, tree, "--config", config, "--format", "json", ok=(0, 1), cwd=tree)
    read = {tree / entry["path"] for entry in json.loads(lint(env=isolated(tree.parent)).out).get("files", [])}
    others = [file for file in read if file.is_file() and file.resolve() not in map(Path.resolve, files)]
    for file in others:
        file.unlink()
    return lint(env=isolated(tree.parent)).seconds


def measure(name, options):
    groups, totals, seconds = defaultdict(list), defaultdict(Counter), defaultdict(list)
    for row in map(json.loads, (DATA / f"references-{name}.jsonl").read_text("utf-8").splitlines()):
        groups[row["repo"], row["commit"], row["store"]].append(row)
    for (repo, commit, store), rows in groups.items():
        with tempfile.TemporaryDirectory() as scratch:
            tree = check_out(options.clones, repo, commit, Path(scratch).resolve() / "repo")
            runs = [verify(tree / store, tree) for _ in range(2)]  # as for ctxlint, the first warms the disk's cache
            seconds["stilltrue"].append(runs[1].seconds)
            totals["in git"] += tally(runs[0].out, rows, tree, print if options.show else lambda *_: None)
            copy = outside_git(tree, store, tree.parent / "memory")
            totals["outside git"] += tally(verify(copy, tree).out, rows, tree, lambda *_: None)
            totals["baseline"] += baseline(rows, tree)
            if options.ctxlint:
                seconds["ctxlint"].append(ctxlint_seconds(options.ctxlint, tree / store, tree))
    return totals, {tool: statistics.median(times) for tool, times in seconds.items()}


def share(counts, part, whole):
    return f"{counts[part] / counts[whole]:.3f} ({counts[part]}/{counts[whole]})" if counts[whole] else "-"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--ctxlint", type=Path, help="the executable from `npm install @yawlabs/ctxlint@0.14.1`")
    parser.add_argument("--show", action="store_true", help="list every mistake and unlabelled finding")
    options = parser.parse_args()
    for name in ("deep", "wide"):
        totals, seconds = measure(name, options)
        print(f"\n{name}: precision | recall | precision of proven | right target | unlabelled findings")
        for mode, counts in totals.items():
            shares = {label: counts[part] / counts[whole] for label, (part, whole) in SHARES.items() if counts[whole]}
            record(
                f"{name} {mode}",
                **shares,
                **{key: counts[key] for key in ("rot", "moves", "moves_right", "unlabelled")},
            )
            print(f"  {mode}:", " | ".join(share(counts, *pair) for pair in SHARES.values()), "|", counts["unlabelled"])
        print("  median seconds a store, cold:", ", ".join(f"{tool} {time:.3f}" for tool, time in seconds.items()))
        record(name, **{f"{tool}_s": time for tool, time in seconds.items()})
        if options.ctxlint:
            record(name, share_of_ctxlint=seconds["stilltrue"] / seconds["ctxlint"])
            print(f"  stilltrue takes {seconds['stilltrue'] / seconds['ctxlint']:.2f} of ctxlint's time")


if __name__ == "__main__":
    main()
