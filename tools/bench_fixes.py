#!/usr/bin/env python3
"""Measure verify, with no model, on the lines that maintainers edited and on labelled findings.

An edited line is checked against the code of the commit that edited it, with the notes as they stood before.
`caught` is the share of stale lines with a finding, and `quiet` the share of true lines with none.
Then `fix --prune` runs. `repaired` is the share of stale lines that it edits as the maintainer did, and `same_edit`
the share of its edits to stale lines that are such.

A labelled finding (a row with `ref`) is looked for in a plain verify. `precision` is the share of those found that are
right, and `kept` the share of right ones found. These rows come from stilltrue's reports, so no peer is scored on them.

CLONES holds a clone of each repository, at OWNER+NAME or OWNER+NAME/repo. The labels are model-labelled.
"""

import argparse
import difflib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bench import STILLTRUE, check_out, clone_of, git, isolated, move_to, record
from bench_references import DATA, plain

NOTE_FILES = (
    *("agents.md", "claude.md", "gemini.md", "copilot-instructions.md"),
    *(".clinerules", ".cursorrules", ".windsurfrules"),
)
NOTE_FOLDERS = (
    *(".claude/agent-memory", ".claude/memory", ".claude/rules", ".clinerules", ".cursor/rules"),
    *(".github/instructions", ".kiro/steering", ".serena/memories", ".windsurf/rules", "memory-bank"),
)
FIXES, ALARMS = (DATA / "fixes-early.jsonl", DATA / "fixes.jsonl"), (DATA / "alarms.jsonl",)
SHARES = ("caught", "quiet", "precision", "proven_precision", "kept", "repaired", "same_edit")


class Finding(NamedTuple):
    memory: str
    line: int
    text: str
    is_proven: bool = False


class NoReportError(Exception):
    """A tool stopped without a report."""


def store_of(path):
    """The folder of notes that holds a file, the file itself if it is a note on its own, or None."""
    file = PurePosixPath(path)
    if file.suffix.lower() in (".md", ".mdc"):
        for folder in reversed(file.parents):
            if any(f"/{folder}".lower().endswith(f"/{name}") for name in NOTE_FOLDERS):
                return str(folder)
    return path if file.name.lower() in NOTE_FILES else None


def undo_edits_to_notes(tree):
    """Replace the last commit by one that changes only the code, so that no tool can see the fix."""
    edited = git(tree, "diff", "--name-only", "-z", "--no-renames", "--diff-filter=M", "HEAD^", "HEAD")
    notes = filter(store_of, os.fsdecode(edited).split("\0"))
    git(tree, "--literal-pathspecs", "restore", "--source=HEAD^", "--staged", "--worktree", "--", *notes)
    date = git(tree, "log", "-1", "--format=%cI", text=True).strip()
    git(tree, "update-ref", "HEAD", "HEAD^")
    files = git(tree, "write-tree", "--missing-ok", text=True).strip()
    if files != git(tree, "rev-parse", "HEAD^{tree}", text=True).strip():
        author = ("-c", "user.name=dev", "-c", "user.email=dev@example.org")
        dated = os.environ | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        commit = git(tree, *author, "commit-tree", files, "-p", "HEAD", "-m", "Change", env=dated, text=True)
        git(tree, "update-ref", "HEAD", commit.strip())


def report_of(tree, *command):
    env = isolated(tree.parent) | {"STILLTRUE_MODEL_KIND": "none"}
    with tempfile.TemporaryFile() as out:  # Node drops what is still in a pipe when it exits
        done = subprocess.run(command, cwd=tree, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=subprocess.PIPE)
        out.seek(0)
        text = out.read()
    if done.returncode not in (0, 1) or not text.startswith(b"{"):
        raise NoReportError(f"exited with {done.returncode}: {done.stderr.decode(errors='replace')[-300:]}")
    return json.loads(text)


def stilltrue(command, tree, store, *options):
    where = ("--store", tree / store, "--evidence", tree) if store else ()
    for memory in report_of(tree, *command, "verify", *where, *options, "--json")["memories"]:
        home = Path(memory["store"])
        path = os.path.relpath(home if home.is_file() else home / memory["path"], tree)
        for ref in memory["references"]:
            if ref["status"] in ("missing", "moved", "differs"):
                yield Finding(path, ref["line"], ref["text"], ref.get("confidence") == "proven")


def repairs(command, tree, store, rows):
    """How `fix --prune` did by each stale row, by its place. The checkout is left as it was found."""
    before = {row["memory"]: (tree / row["memory"]).read_bytes() for row in rows}
    report_of(tree, *command, "fix", "--prune", "--store", tree / store, "--evidence", tree, "--json")
    marked = {}
    for row in (row for row in rows if row["label"] == "stale"):
        words = rewritten(before[row["memory"]], (tree / row["memory"]).read_bytes(), row["line"])
        is_same = words is not None and says_as_the_maintainer(words, row)
        marked[row["memory"], row["line"]] = {"repaired": is_same} | ({} if words is None else {"same_edit": is_same})
    git(tree, "checkout-index", "--all", "--force", "--index", check=False)
    return marked


def rewritten(before, after, line):
    """The words now in a line's place, which are none if it was cut. None means that it is as it was."""
    old, new = (text.decode(errors="replace").split("\n") for text in (before, after))
    for change, first, last, start, end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change != "equal" and line - 1 in range(first, last):
            place = new[start:end]
            return place[line - 1 - first] if len(place) == last - first else "\n".join(place)
    return None


def says_as_the_maintainer(words, row):
    """Whether the wrong name is out and its replacement in. A row that gives no name cannot be matched."""
    now = row.get("now") or ""
    return "stale" in row and now in words and row["stale"] not in words.replace(now, "")


def ctxlint(program, tree, store):
    """Its errors and warnings about paths and commands. It is told of the store, as stilltrue is."""
    config = tree.parent / "ctxlint.json"
    config.write_text(json.dumps({"contextFiles": [store, f"{store}/**/*.md", f"{store}/**/*.mdc"]}))
    report = report_of(tree, program, tree, "--config", config, "--checks", "paths,commands", "--format", "json")
    for file in report["files"]:
        for issue in file["issues"]:
            if issue["severity"] != "info":
                yield Finding(file["path"], issue["line"], issue["message"])


def driftlint(program, tree, _store):
    """Its findings about paths and commands. It cannot be told of a store."""
    for finding in report_of(tree, program, tree, "--json")["findings"]:
        if finding["rule"] in ("dead-path", "dead-command"):
            yield Finding(finding["file"], finding["line"], finding["message"])


def marks(row, findings):
    """Whether the tool did right by a row, for each share that the row counts towards."""
    here = [finding for finding in findings if (finding.memory, finding.line) == (row["memory"], row["line"])]
    is_stale = row["label"] == "stale"
    if "ref" not in row:
        return {"caught": bool(here), f"caught_{row['kind']}": bool(here)} if is_stale else {"quiet": not here}
    ref = plain(row["ref"])
    found = next((finding for finding in here if ref in plain(finding.text) or plain(finding.text) in ref), None)
    shares = {"kept": bool(found)} if is_stale else {}
    if found:
        shares["precision"] = is_stale
    if found and found.is_proven:
        shares["proven_precision"] = is_stale
    return shares


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def measure(clones, tools, rows):
    """(tool, row, marks) for one repository's rows. A tool that fails has found nothing, and is marked `failed`."""
    results, repo = [], rows[0]["repo"]
    runs = grouped(rows, lambda row: (row["commit"], None if "ref" in row else store_of(row["memory"])))
    with tempfile.TemporaryDirectory() as scratch:
        tree = check_out(clones, repo, rows[0]["commit"], Path(scratch).resolve() / "repo")
        for (commit, store), group in runs.items():
            move_to(tree, commit)
            if store:
                undo_edits_to_notes(tree)
            for name, tool in tools.items():
                if not store and tool.func is not stilltrue:
                    continue
                findings, repaired, failure = [], {}, {}
                try:
                    findings = list(tool(tree, store))
                    if store and name == "stilltrue":
                        repaired = repairs(STILLTRUE, tree, store, group)
                except NoReportError as error:
                    print(f"{name} on {repo} {commit[:8]} {error}", file=sys.stderr)
                    failure = {"failed": True}
                for row in group:
                    shares = marks(row, findings) | repaired.get((row["memory"], row["line"]), {}) | failure
                    results.append((name, row, shares))
    print(f"measured {repo}", file=sys.stderr)
    return results


def show_mistake(name, row):
    mistake = "missed" if row["label"] == "stale" else "false alarm"
    place = f"{row['repo']} {row['commit'][:8]} {row['memory']}:{row['line']}"
    print(f"{name}: {mistake}: {place} {row.get('ref') or row.get('stale', '')} ({row['why']})")


def summarise(name, marked):
    right, total = Counter(), Counter()
    for shares in marked:
        right.update(share for share, is_right in shares.items() if is_right)
        total.update(shares.keys())
    print(f"\n{name}, with no report on {total['failed']} of {len(marked)} rows")
    record(name, failed=total["failed"])
    for share in (*filter(total.get, SHARES), *sorted(share for share in total if share.startswith("caught_"))):
        print(f"  {share}: {right[share] / total[share]:.3f} ({right[share]}/{total[share]})")
        record(name, **{share: right[share] / total[share], f"{share}_rows": total[share]})


def summarise_sample(rows):
    """How the round's findings stood when they were drawn, before any rule was corrected on them."""
    drawn = [row for row in rows if "proven" in row]
    for share, among in (("precision", drawn), ("proven_precision", [row for row in drawn if row["proven"]])):
        if among:
            right = sum(row["label"] == "stale" for row in among)
            print(f"{share} at first sight: {right / len(among):.3f} ({right}/{len(among)})")
            record("first_sight", **{share: right / len(among)})


def summarise_edits():
    """How the last round of `fix`'s edits to whole repositories stood when they were drawn."""
    rounds = grouped(rows_in(DATA / "edits.jsonl"), lambda row: row["round"])
    edits = rounds[max(rounds)]
    for share, among in (("edits", edits), ("unattended", [row for row in edits if row["unattended"]])):
        right = sum(row["label"] == "right" for row in among)
        print(f"right {share} at first sight: {right / len(among):.3f} ({right}/{len(among)})")
        record("first_sight", **{share: right / len(among), f"{share}_rows": len(among)})


def chosen_tools(options):
    tools = {"stilltrue": partial(stilltrue, STILLTRUE)}
    if options.other:
        tools["other"] = partial(stilltrue, [options.other.absolute()])
    if options.ctxlint:
        tools["ctxlint"] = partial(ctxlint, options.ctxlint.absolute())
    if options.driftlint:
        tools["driftlint"] = partial(driftlint, options.driftlint.absolute())
    if unnamed := set(options.only or ()) - set(tools):
        sys.exit(f"--only needs the executable too: give --{min(unnamed)}")
    return {name: tools[name] for name in options.only or tools}


def chosen_rows(options, *sets):
    """The rows of one round: from the file that was given, or else from each of our sets."""
    rows = []
    for files in [[options.rows]] if options.rows else sets:
        rounds = grouped((row for file in files for row in rows_in(file)), lambda row: row.get("round", 0))
        rows += rounds[max(rounds, default=0) if options.round is None else options.round]
    return rows or sys.exit("no rows of that round")


def rows_in(file):
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("rows", type=Path, nargs="?", help="default: the fixes and alarms in data/")
    parser.add_argument("--round", type=int, help="default: the last of each set")
    parser.add_argument("--other", type=Path, help="the executable of another stilltrue install")
    parser.add_argument("--ctxlint", type=Path, help="the executable from `npm install @yawlabs/ctxlint@0.14.1`")
    parser.add_argument("--driftlint", type=Path, help="the executable of @alifurkangokce/driftlint 0.9.0")
    parser.add_argument("--only", nargs="+", choices=("stilltrue", "other", "ctxlint", "driftlint"), help="run these")
    parser.add_argument("--show", action="store_true", help="list every mistake")
    options = parser.parse_args()
    tools, rows = chosen_tools(options), chosen_rows(options, FIXES, ALARMS)
    repos = grouped(rows, lambda row: row["repo"])
    summarise_sample(rows)
    summarise_edits()
    for repo in repos:
        clone_of(options.clones, repo)  # stop for a missing clone now, not minutes later
    marked = defaultdict(list)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for results in pool.map(partial(measure, options.clones, tools), repos.values()):
            for name, row, shares in results:
                marked[name].append(shares)
                if options.show and not all(shares[share] for share in shares.keys() - {"repaired", "same_edit"}):
                    show_mistake(name, row)
    for name, shares in marked.items():
        summarise(name, shares)


if __name__ == "__main__":
    main()
