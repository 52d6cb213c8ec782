#!/usr/bin/env python3
"""Look for text on which extraction goes quadratic, also inside a regular expression, where no test can count steps.

Each input is a few awkward pieces, repeated. The baseline is the same input at an eighth of the size.
"""

import random
import sys
import time

from bench import record
from stilltrue.base.files import TextFile
from stilltrue.store.memory import Memory
from stilltrue.store.secrets import redact
from stilltrue.verify.extract import Extractor
from stilltrue.verify.is_asserted import stance

PIECES = [*"`[]()<>{}*~|#@$-=:;,./\\\"' \t\na1_A", "\n\n", "- ", "> ", "<!--", "├── ", "~~", "删", "](", "--a"]
PIECES += ["src/a.py", "`a_b` ", "make ", "MAX_A = 1 ", "Go 1.2 ", "removed ", "token: ", "DONE ", "cd a; "]
OPENINGS = ["", "```sh\n", "```\na/\n├── a.py\n├── ", "| a |\n|---|\n| ", "---\ndescription: ", "`", "# ", "- a:\n  - "]
SIZE, GROWTH, TRIALS = 6_000, 8, 600


def seconds(text):
    start, memory = time.process_time(), Memory("a.md", TextFile(b"", text, "utf-8"))
    redact(text)
    extractor = Extractor(memory)
    for reference in (*extractor.references(), *extractor.fallbacks()):
        stance(reference.mention, memory)
    return time.process_time() - start


def growth(opening, unit, size=SIZE):
    small, large = (seconds(f"{opening}{unit * (n // len(unit))} `a.py`\n---\n- `a.py`") for n in (size, size * GROWTH))
    return large / max(small, 0.002), large


def main():
    chance = random.Random(0)
    units = [*PIECES, *("".join(chance.choices(PIECES, k=chance.randint(2, 3))) for _ in range(TRIALS))]
    inputs = [(opening, unit) for unit in PIECES for opening in OPENINGS]
    inputs += [(chance.choice(OPENINGS), unit) for unit in units[len(PIECES) :]]
    results = [(*growth(*pair), pair) for pair in inputs]
    # Anything that looks steep is measured again at a larger size, where noise is small and a square is not.
    results = [
        (*growth(*pair, 3 * SIZE), pair) if ratio > 2 * GROWTH else (ratio, took, pair) for ratio, took, pair in results
    ]
    print(f"{len(inputs)} inputs at {GROWTH} times the size; linear is {GROWTH}, quadratic {GROWTH**2}. The steepest:")
    for ratio, took, pair in sorted(results, reverse=True)[:8]:
        print(f"  {ratio:5.1f} times, {took:.2f} s: {pair!r}")
    record("steepest", growth=max(results)[0], inputs=len(inputs))
    sys.exit(max(results)[0] > 3 * GROWTH)


if __name__ == "__main__":
    main()
