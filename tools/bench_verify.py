#!/usr/bin/env python3
"""Time a first verify of a generated store and repository beside `python -c pass`, and see how it scales.

Each memory has a path, a symbol, a value and a task. History edits, moves and deletes files after the memories are
written, so that a known number of them go stale, and the run fails unless verify finds exactly those.
"""

import json
import random
import shutil
import tempfile
from pathlib import Path

from bench import STILLTRUE, bare_python, git, isolated, record, run

FILES = 10_000
SIZES = [(1_000, 500), (10_000, 500), (1_000, 5_000)]
"""Memories and commits."""
FILLER = "The team agreed on this in review, and the reasons are worth keeping for whoever touches the area next. " * 4


def path(number):
    return f"src/package_{number % 100}/module_{number}.py"


def source(number, revision=0):
    helpers = "".join(f"def helper_{number}_{n}(value):\n    return value * {n} + {revision}\n\n\n" for n in range(25))
    return f"RETRY_LIMIT_{number} = 3\n\n\ndef handle_event_{number}(event):\n    return event\n\n\n{helpers}"


def memory(number):
    claims = f"Events go through `handle_event_{number}()` in `{path(number)}`, where `RETRY_LIMIT_{number} = 3`."
    about = f"---\nname: note-{number}\ndescription: How events of kind {number} are handled\ntype: project\n---\n"
    return f"{about}\n# Events\n\n{claims} Run `make test` first.\n\n{FILLER}\n\n- {FILLER}\n- {FILLER}\n"


def build(root, memories, commits):
    """Returns how many memories the history leaves stale."""
    chance, script, stale = random.Random(0), [], set()

    def commit(age, changes):
        script.append(
            f"commit refs/heads/main\ncommitter A <a@example.com> {1_700_000_000 + age} +0000\ndata 4\nwork\n"
        )
        for name, text in changes.items():
            script.append(f"M 644 inline {name}\ndata {len(text)}\n{text}\n" if text else f"D {name}\n")

    notes = {f"memory/note-{number}.md": memory(number) for number in range(memories)}
    commit(0, {"Makefile": "test:\n\tpytest\n"} | {path(number): source(number) for number in range(FILES)} | notes)
    for age in range(1, commits):
        changes = {path(n): source(n, age) for n in chance.sample(range(FILES), 3) if n not in stale}
        if age % 10 == 0 and (number := chance.randrange(FILES // 10)) not in stale:
            stale.add(number)
            changes |= {path(number): None} | ({f"lib/module_{number}.py": source(number)} if age % 20 else {})
        commit(age, changes)
    git(root.parent, "init", "--quiet", "--initial-branch=main", root)
    git(root, "fast-import", "--quiet", input="".join(script).encode())
    git(root, "reset", "--quiet", "--hard")
    return len(stale)


def counting_git(scratch):
    """A `git` that counts how often it is started."""
    (scratch / "bin").mkdir()
    (scratch / "bin/git").write_text(f'#!/bin/sh\necho >>"{scratch}/starts"\nexec "{shutil.which("git")}" "$@"\n')
    (scratch / "bin/git").chmod(0o755)
    return scratch / "starts"


def main():
    unit, first = bare_python(), None
    print(f"python -c pass: {unit * 1000:.0f} ms; {FILES:,} files")
    record("bare", ms=unit * 1000)
    for memories, commits in SIZES:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name).resolve()
            stale, starts = build(scratch / "repo", memories, commits), counting_git(scratch)
            env = isolated(scratch)
            env["PATH"] = f"{scratch / 'bin'}:{env['PATH']}"
            done = run(*STILLTRUE, "verify", "--store", "memory", "--json", ok=(1,), cwd=scratch / "repo", env=env)
            found = sum(one["status"] in ("drift", "moved") for one in json.loads(done.out)["memories"])
            assert found == stale, f"{found} memories were found stale, and {stale} are"
            first, processes = first or done.seconds, len(starts.read_text())
            record(f"{memories}x{commits}", s=done.seconds, x=done.seconds / unit, mb=done.megabytes, gits=processes)
            print(
                f"{memories:,} memories, {commits:,} commits: {done.seconds:.2f} s, {done.seconds / unit:.0f} times "
                f"python, {done.seconds / first:.1f} times the first; {done.megabytes:.0f} MB; "
                f"{processes} git processes; {found} stale memories found"
            )


if __name__ == "__main__":
    main()
