#!/usr/bin/env python3
"""Score the audit's conflicts and duplicates on real stores with some planted, and time it on large ones.

`accuracy` copies each repository's stores, adds the memories that tools/data/plants.jsonl describes, and audits them
with no model. A plant is found if a problem of the right rule joins it to its target. Any other conflict or duplicate
that involves a plant is a false alarm. The baseline goes by word overlap. `untouched` prints what the audit says of the
stores as they are, to be read. `speed` times whole processes beside a bare `python -c pass`.
"""

import argparse
import contextlib
import itertools
import json
import os
import random
import re
import shutil
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import stilltrue
from bench import STILLTRUE, bare_python, clone_of, git, isolated, record, run

DATA = Path(__file__).parent / "data"
LABELS = {"conflict": "conflict", "duplicate": "duplicate", "near-duplicate": "duplicate"}
PLANTED, SETS = "planted", ("tuning", "held-out")


def copy_stores(clones, source, target):
    clone = clone_of(clones, source["repo"])
    for entry in git(clone, "ls-tree", "-r", "-z", source["commit"], *source["stores"]).decode().split("\0")[:-1]:
        about, path = entry.split("\t")
        if path.endswith((".md", ".mdc")) and not about.startswith("120000"):
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            (target / path).write_bytes(git(clone, "cat-file", "blob", about.split()[2], check=False))
    return [target / store for store in source["stores"]]


def audit(stores, scratch):
    with patch.dict(os.environ, isolated(scratch), clear=True), contextlib.chdir(scratch):
        return stilltrue.open(stores).audit().problems


def files_of(problem):
    return [store if (store := Path(one.store)).is_file() else store / one.path for one in problem.places]


def planted_text(row, root):
    """The labeller's own words, or a mechanical change to a line or a file."""
    if "text" in row:
        return row["text"]
    text = (root / row["memory"]).read_text()
    if "edit" in row:
        lines = text.split("\n")
        assert row["edit"][0] in lines[row["line"] - 1], row
        lines[row["line"] - 1] = lines[row["line"] - 1].replace(*row["edit"], 1)
        text = lines[row["line"] - 1].strip() if row["class"] == "edited line" else "\n".join(lines)
    lines = re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.S).split("\n")
    changes = {
        "rewrapped": lambda: [
            textwrap.fill(line, 60, break_long_words=False, break_on_hyphens=False) for line in lines
        ],
        "shortened": lambda: [line for number, line in enumerate(lines) if number % 8 != 5 or "```" in line],
        "extended": lambda: [*lines, "Ask the maintainers before relying on this outside the main checkout."],
    }
    return "\n".join(changes.get(row["class"], lambda: lines)())


def plant(rows, root):
    """Returns, for each row, the file that was planted and the one that it is about."""
    (root / PLANTED).mkdir()
    pairs = []
    for number, row in enumerate(rows):
        file = root / PLANTED / f"note-{number}.md"
        target = root / row["memory"] if "memory" in row else file.with_stem(f"earlier-{number}")
        for place, text in ((file, planted_text(row, root)), (target, row.get("against"))):
            if text:
                place.write_text(f"---\nname: {place.stem}\ntype: project\n---\n{text}\n")
        pairs.append((file, target))
    return pairs


def by_overlap(root):
    """The baseline: alike lines whose numbers or denials differ conflict, and alike files are duplicates."""

    def words(text):
        return frozenset(re.findall(r"[a-z]+|\d[\d.]*|[^\x00-\x7f]", text.lower()))

    def are_alike(one, other, least):
        return len(one & other) >= least * len(one | other) > 0

    texts = {file: re.sub(r"\A---\n.*?\n---\n", "", file.read_text(), flags=re.S) for file in root.rglob("*.md*")}
    lines = {file: set(map(words, text.split("\n"))) for file, text in texts.items()}
    for file, other in itertools.product((root / PLANTED).glob("note-*"), texts):
        if file != other and are_alike(words(texts[file]), words(texts[other]), 0.8):
            yield "duplicate", {file, other}
        differences = (a ^ b for a in lines[file] - lines[other] for b in lines[other] if are_alike(a, b, 0.5))
        if any(word[0].isdigit() or word in ("not", "never", "no") for changed in differences for word in changed):
            yield "conflict", {file, other}


def outcomes(rows, pairs, reported):
    """Each row, whether it was found, and the false alarms that it drew."""
    copies = {file for row, (file, _) in zip(rows, pairs, strict=True) if "text" not in row and "line" not in row}
    for row, (file, target) in zip(rows, pairs, strict=True):
        own = [(label, files) for label, files in reported if file in files]
        found = any(label == row["label"] and target in files for label, files in own)
        about_it = [label for label, files in own if target in files and label != row["label"]]
        # Two plants about one memory may meet, and a whole copy is in whatever conflict its original is in.
        same = (pair[0] for other, pair in zip(rows, pairs, strict=True) if other.get("memory", 0) == row.get("memory"))
        expected = {target, *same} - {file}
        astray = [
            label for label, files in own if not files & expected and not (label == "conflict" and files & copies)
        ]
        yield row, found, about_it + astray


def show_score(name, who, scored):
    for label in ("conflict", "duplicate", None):
        wanted = [
            found for row, found, _ in scored if row["label"] == label or (not label and row["label"] != "neither")
        ]
        alarms = sum(label in (None, alarm) for _, _, wrong in scored for alarm in set(wrong))
        hits = sum(wanted)
        figures = f"precision {hits / (hits + alarms or 1):.2f} ({hits}/{hits + alarms})"
        recall = f"{hits / (len(wanted) or 1):.2f} ({hits}/{len(wanted)})"
        print(f"  {who:<12}{label or 'both':<11}{figures:<28}recall {recall}")
        record(f"{name} {who} {label or 'both'}", precision=hits / (hits + alarms or 1), recall=hits / len(wanted))


def accuracy(options, scratch):
    rows = [json.loads(line) for line in (DATA / "plants.jsonl").read_text().splitlines()]
    for name in [options.set] if options.set else SETS:
        ours, baseline = [], []
        parts = dict.fromkeys(row["part"] for row in rows if row["part"].startswith(name))  # each is planted by itself
        for part, source in itertools.product(parts, json.loads((DATA / "audit-stores.json").read_text())):
            if own := [row for row in rows if (row["part"], row["repo"]) == (part, source["repo"])]:
                root = Path(tempfile.mkdtemp(dir=scratch)).resolve()
                stores, pairs = copy_stores(options.clones, source, root), plant(own, root)
                problems = audit([*stores, root / PLANTED], scratch)
                reported = [(LABELS[one.rule], set(files_of(one))) for one in problems if one.rule in LABELS]
                ours += outcomes(own, pairs, reported)
                baseline += outcomes(own, pairs, list(by_overlap(root)))
        labels = Counter(row["label"] for row, _, _ in ours)
        print(f"{name}: {dict(labels)}")
        record(name, **labels)
        show_score(name, "stilltrue", ours)
        show_score(name, "overlap", baseline)
        for kind in dict.fromkeys((row["label"], row["class"]) for row, _, _ in ours if row["label"] != "neither"):
            found = [found for row, found, _ in ours if (row["label"], row["class"]) == kind]
            print(f"    {kind[0]}, {kind[1]}: {sum(found)} of {len(found)}")
        for row, found, wrong in ours if options.verbose else ():
            if wrong or not (found or row["label"] == "neither"):
                print(f"false {wrong[0]}" if wrong else "missed", json.dumps(row, ensure_ascii=False))


def untouched(options, scratch):
    memories, counts = 0, Counter()
    for source in json.loads((DATA / "audit-stores.json").read_text()):
        root = Path(tempfile.mkdtemp(dir=scratch)).resolve()
        for problem in audit(copy_stores(options.clones, source, root), scratch):
            counts[problem.rule] += 1
            print(f"{source['repo']}: {problem.severity}: {problem.message} [{problem.rule}]")
            for file, place in zip(files_of(problem), problem.places, strict=True):
                print(f"    {file.relative_to(root)}:{place.line}: {place.text}")
        memories += len(list(root.rglob("*.md*")))
    print(f"{memories} memories: {dict(counts)}")
    record("untouched", memories=memories, reported=sum(counts[rule] for rule in LABELS))


def write_store(folder, count, sentences):
    """Every memory has the same boilerplate, and its own sentences with values, rules and names."""
    chance = random.Random(count)
    words = ["".join(chance.choices("bcdfglmnprst", k=3)).join(chance.choices("aeiou", k=2)) for _ in range(5000)]
    ranks = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    forms = (
        "The {} {} of the {} {} is {n} seconds.",
        "Never {} the {} before {} has a {}.",
        "The {} {} reads `src/{}/{}.py`, and passes it to the {} {}.",
        "- **{}**: {} and {} are kept by the {} {}, so that {} can find them.",
        "Each {} goes through {} {} when the {} {} starts.",
    )
    folder.mkdir()
    for number in range(count):
        own = (
            chance.choice(forms).format(*chance.choices(words, cum_weights=ranks, k=6), n=chance.randrange(600))
            for _ in range(sentences)
        )
        boilerplate = "Always run the tests before a commit. The review timeout is 2 days. Do not push to main."
        text = f"---\nname: note-{number}\ntype: project\n---\n{boilerplate}\n\n" + "\n".join(own)
        (folder / f"note-{number}.md").write_text(f"{text}\n")
    return sum(file.stat().st_size for file in folder.iterdir()) // count


def speed(options, scratch):
    for sentences in (3, 36):
        times = {}
        for count in (options.size // 10, options.size):
            store, environment = Path(scratch, "store"), isolated(scratch)
            size = write_store(store, count, sentences)
            run(*STILLTRUE, "ingest", "--store", store, env=environment, cwd=scratch)
            bare = bare_python()
            done = run(*STILLTRUE, "audit", "--json", "--store", store, ok=(0, 1), env=environment, cwd=scratch)
            times[count], problems = done.seconds, len(json.loads(done.out)["problems"])
            figures = f"{done.seconds:6.1f} s {done.seconds / bare:6.0f} x bare {done.megabytes:4.0f} MB"
            print(f"{count:>6,} memories of {size:>5,} bytes: {figures}, {problems:,} problems", flush=True)
            record(f"{count}x{sentences}", x=done.seconds / bare, mb=done.megabytes)
            shutil.rmtree(store)
        growth = times[options.size] / times[options.size // 10]
        print(f"  ten times the memories take {growth:.1f} times as long")
        record(f"{options.size}x{sentences}", growth=growth)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["accuracy", "untouched", "speed"])
    parser.add_argument("clones", nargs="?", type=Path, help="a folder of clones, each named OWNER+NAME")
    parser.add_argument("--set", choices=SETS, help="only these plants")
    parser.add_argument("--size", type=int, default=10_000, help="memories in the larger store")
    parser.add_argument("--verbose", action="store_true", help="print each mistake")
    options = parser.parse_args()
    if options.measure != "speed" and not options.clones:
        sys.exit("name the folder of clones")
    with tempfile.TemporaryDirectory() as scratch:
        {"accuracy": accuracy, "untouched": untouched, "speed": speed}[options.measure](options, scratch)


if __name__ == "__main__":
    main()
