#!/usr/bin/env python3
"""Time a night on which nothing has changed beside `python -c pass`, and see what it adds to the ledger.

The store has 1,000 memories, in a repository of 10,000 files. Nights run until the repairs are done and one is quiet.
"""

import json
import shutil
import statistics
import tempfile
from pathlib import Path

from bench import STILLTRUE, bare_python, git, isolated, record, run
from bench_verify import build

MEMORIES, COMMITS, REPEATS = 1_000, 100, 7


def measure(label, scratch, store):
    env = isolated(scratch)

    def night():
        command = ("night", "--merge", "--json", "--store", store, "--evidence", scratch / "repo")
        return run(*STILLTRUE, *command, cwd=scratch / "repo", env=env)

    def ledger_bytes():
        return sum(file.stat().st_size for file in Path(env["STILLTRUE_HOME"]).glob("stores/*/ledger/*"))

    full = []
    while not json.loads((done := night()).out)["unchanged"]:
        full.append(done)
        assert len(full) < 10, "the nights do not settle"
    before, unit = ledger_bytes(), bare_python()
    quiet = [night() for _ in range(REPEATS)]
    assert json.loads(quiet[-1].out)["verify"] == json.loads(full[-1].out)["verify"]
    seconds = statistics.median(one.seconds for one in quiet)
    record(label, s=seconds, x=seconds / unit, full_s=full[-1].seconds, ledger_growth=ledger_bytes() - before)
    print(
        f"{label}: {seconds:.2f} s, {seconds / unit:.0f} times python ({unit * 1000:.0f} ms); the ledger grew by "
        f"{ledger_bytes() - before} bytes; the last of {len(full)} full nights took {full[-1].seconds:.1f} s",
        flush=True,
    )


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        build(scratch / "repo", MEMORIES, COMMITS)
        git(scratch / "repo", "status")  # as any use of git would, this settles the index's file times
        outside = shutil.copytree(scratch / "repo/memory", scratch / "memory")
        measure("in git", scratch, scratch / "repo/memory")
        measure("outside git", scratch, outside)


if __name__ == "__main__":
    main()
