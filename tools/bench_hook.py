#!/usr/bin/env python3
"""Time the whole hook process beside a bare `python -c pass`. Run it on a quiet machine.

The repository is a copy of Python's standard library, and each memory names files and functions that are in it.
The hook finds the store by itself, as Claude Code's auto memory. Its deadline is lifted, so that all its work is timed.
A search costs the same whatever its vectors say, so nearly all are random.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from functools import partial
from pathlib import Path

from bench import record, run
from bench_search import RANDOM_VECTORS, VOCABULARY

STILLTRUE = str(Path(sysconfig.get_path("scripts"), "stilltrue"))
PROMPT = "why does the ledger reconciler skip quarterly vouchers in the spring?"
TOPIC = "The ledger reconciler skips quarterly vouchers."
"""Three memories are about this, so that every prompt delivers and re-checks three."""


def make_repository(root):
    """Returns the functions that it defines, each with its file."""
    skipped = shutil.ignore_patterns("test", "tests", "site-packages", "__pycache__", "*.so", "*.a", "*.whl")
    shutil.copytree(sysconfig.get_path("stdlib"), root, ignore=skipped)
    (root / "scratch.py").write_text("")
    for command in ("init -q", "add -A", "-c user.name=B -c user.email=b@example.com commit -qm Start"):
        subprocess.run(["git", "-C", root, *command.split()], check=True)
    return [
        (file.relative_to(root).as_posix(), name)
        for file in sorted(root.glob("*/*.py"))
        for name in re.findall(r"^def ([a-z]+_\w+)", file.read_text(errors="replace"), re.M)
    ]


def write_store(folder, functions, count, sentences):
    """Returns the files that the memories about the topic name."""
    chance, words, cited = random.Random(count), VOCABULARY.split(), []
    folder.mkdir(parents=True)
    for number in range(count):
        chosen = chance.sample(functions, sentences)
        lines = [f"The {' '.join(chance.sample(words, 4))} uses `{name}` in `{file}`." for file, name in chosen]
        cited += [file for file, _ in chosen if number < 3]
        (folder / f"note-{number}.md").write_text(" ".join(lines) + "\n")
    return cited


def show(size, runs, label, payload, *, expect=0, edit=None):
    """Each run follows a bare one, so that a busy machine slows both. `expect` is how many memories should come."""
    trials, short = [], 0
    for number in range(runs):
        if edit:
            with open(edit, "a") as file:
                file.write(f"# edit {number}\n")
        event = {"hook_event_name": "UserPromptSubmit", "session_id": os.urandom(4).hex(), "cwd": os.getcwd()} | payload
        bare = run(sys.executable, "-c", "pass").seconds
        seconds, megabytes, printed = run(STILLTRUE, "hook", "--deadline", "60", stdin=json.dumps(event))
        short += len(set(re.findall(r"note-\d+\.md", printed))) < expect or "not re-checked" in printed
        trials.append((bare, seconds, megabytes))
    bare, seconds, megabytes = map(statistics.median, zip(*trials, strict=True))
    late = f"  ({short} of {runs} answers fell short)" if short else ""
    ratio = f"{seconds / bare:>7.1f} x bare ({bare * 1000:.0f} ms)"
    print(f"  {label:<36}{seconds * 1000:>7,.0f} ms{ratio}{megabytes:>5.0f} MB{late}", flush=True)
    record(f"{size} {label}", s=seconds, x=seconds / bare, mb=megabytes, bare_s=bare, short=short)


def measure(store, cited, runs):
    subprocess.run([sys.executable, "-c", RANDOM_VECTORS, store], check=True)
    for file in (store / f"note-{number}.md" for number in range(3)):  # the next hook gives these real vectors
        file.write_text(f"{TOPIC} {file.read_text()}")
    prompt = {"prompt": PROMPT}
    run(STILLTRUE, "hook", "--deadline", "60", stdin=json.dumps({"hook_event_name": "UserPromptSubmit"} | prompt))
    timed = partial(show, store.name, runs)
    timed("small talk", {"prompt": "ok go on"})
    timed("prompt, nothing fits", {"prompt": "translate this poem about autumn into French"})
    timed("prompt, three memories", prompt, expect=3)
    timed("  after an edit elsewhere", prompt, expect=3, edit="scratch.py")
    timed("  after an edit to a cited file", prompt, expect=3, edit=cited[0])
    opened = {"hook_event_name": "PostToolUse", "tool_name": "Read"}
    timed("a source file is read", opened | {"tool_input": {"file_path": cited[0]}})
    timed("a memory is read", opened | {"tool_input": {"file_path": str(store / "note-1.md")}})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", nargs="*", default=["1000x24", "10000x1", "100000x1"], metavar="MEMORIESxSENTENCES")
    parser.add_argument("--runs", type=int, default=11)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        models = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
        for variable in [name for name in os.environ if name.startswith(("STILLTRUE_", "CLAUDE_", "PYTHONDONTWRITE"))]:
            del os.environ[variable]
        os.environ.update(HF_HOME=models, HOME=name, STILLTRUE_HOME=str(scratch / "state"))
        functions = make_repository(scratch / "repository")
        os.chdir(scratch / "repository")
        (scratch / ".claude").mkdir()
        for size in options.sizes:
            count, sentences = map(int, size.split("x"))
            cited = write_store(store := scratch / size, functions, count, sentences)
            (scratch / ".claude/settings.json").write_text(json.dumps({"autoMemoryDirectory": str(store)}))
            print(
                f"{count:,} memories of {(store / 'note-9.md').stat().st_size:,} bytes; load {os.getloadavg()[0]:.1f}"
            )
            measure(store, cited, options.runs)


if __name__ == "__main__":
    main()
