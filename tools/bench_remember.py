"""How long `remember` takes in a large store, as a multiple of `python -c pass`. The target is 40 at 10,000.

python tools/bench_remember.py [--memories N]
"""

import argparse
import json
import random
import statistics
import tempfile
from pathlib import Path

from bench import STILLTRUE, bare_python, git, isolated, record, run

TARGET, RUNS = 40, 15
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "er")]


def make_store(folder, size, words):
    """Notes of about 700 bytes, whose words are as unevenly spread as real ones, and an index of the first 150."""
    chance = random.Random(1)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    drawn = iter(chance.choices(words, weights, k=size * 96))
    folder.mkdir(parents=True)
    for number in range(size):
        about, *body = (" ".join(next(drawn) for _ in range(12)).capitalize() + "." for _ in range(8))
        front = f"---\nname: note-{number}\ndescription: {about}\nmetadata:\n  type: project\n---\n\n"
        (folder / f"note-{number}.md").write_text(front + " ".join(body) + "\n")
    (folder / "MEMORY.md").write_text("".join(f"- [Note {n}](note-{n}.md) — a note\n" for n in range(min(size, 150))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    size, chance = parser.parse_args().memories, random.Random(2)
    words = list({"".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))): 0 for _ in range(20_000)})
    with tempfile.TemporaryDirectory() as scratch:
        store, project, env = Path(scratch, "memory"), Path(scratch, "project"), isolated(scratch)
        make_store(store, size, words)
        git(scratch, "init", "--quiet", project)
        (project / "cart.py").write_text("TAX = 1\n")
        git(project, "add", ".")
        git(project, "-c", "user.name=bench", "-c", "user.email=bench@localhost", "commit", "--quiet", "-m", "Start")

        def remember(text, *options, decision="admitted"):
            done = run(
                *STILLTRUE, "remember", text, "--store", store, "--json", *options, ok=(0, 1), env=env, cwd=scratch
            )
            assert json.loads(done.out)["decision"] == decision, done.out
            return done.seconds

        def sentence():
            return f"The {' '.join(chance.sample(words[:3000], 9))} is kept in `cart.py`."

        cases = {
            "a new memory": lambda: remember(sentence()),
            "a new memory, anchored in a repository": lambda: remember(sentence(), "--evidence", project),
            "a duplicate, rejected": lambda: remember(first, decision="rejected"),
        }
        once = remember(first := sentence()) / (unit := bare_python())
        print(f"python -c pass: {unit * 1000:.0f} ms; {size:,} memories; the target is {TARGET}x")
        print(f"{once:6.1f}x  the first write, which creates the history")
        for name, case in cases.items():
            times = statistics.median(case() / bare_python() for _ in range(RUNS))  # a shared machine's speed drifts
            print(f"{times:6.1f}x  {name}")
            record(name, x=times)


if __name__ == "__main__":
    main()
