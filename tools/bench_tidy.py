#!/usr/bin/env python3
"""Approve all that `tidy` proposes on real stores, see what that costs, and undo it.

Each store of data/prompts.jsonl is run as it is, and again with near duplicates planted and its index overfilled, in a
repository and outside one. The baseline deletes the copies and cuts the index where the host does.
CLONES holds a git directory for each repository, at OWNER+NAME or OWNER+NAME/repo. The prompts are model-labelled.
"""

import argparse
import os
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import stilltrue
from bench import git, record
from bench_recall import labelled_stores
from stilltrue.store.lint import last_loaded_line
from stilltrue.store.markdown import blocks
from stilltrue.store.store import Store

COPIES = 8


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def references(folder):
    """Every code span and tag, and the references that `verify` reads in prose."""
    memories = Store.at(folder).load()[0]
    spans = {span.text for one in memories for block in blocks(one) for span in block.spans if span.kind == "code"}
    tags = {f"#{tag}" for memory in memories for tag in memory.front.items("tags")}
    report = stilltrue.open(folder, evidence=folder.parent).verify(judge=False, dry_run=True)
    read = {ref.text for memory in report.memories for ref in memory.references}
    return spans | tags | {text for text in read if not re.search(r"\.mdc?\b", text)}


def problems(folder):
    return Counter(problem.rule for problem in stilltrue.open(folder).lint().problems)


def hits(folder, rows, originals):
    """The prompts with a right memory among the first three. A copy is as right as its original."""
    workspace = stilltrue.open(folder)
    workspace.ingest()
    found = {row["prompt"]: workspace.recall(row["prompt"], k=3).results for row in rows if row["relevant"]}
    return {
        row["prompt"]
        for row in rows
        if any(originals.get(one.path, one.path) in row["relevant"] for one in found.get(row["prompt"], ()))
    }


def plant(folder, rows, chance):
    """Copies that drop a paragraph and add a fact, a tag and a pointer, and then too many lines in the index."""
    memories = {memory.path: memory for memory in Store.at(folder).load()[0] if not memory.is_index}
    asked = sorted({path for row in rows for path in row["relevant"]} & memories.keys())
    originals, lines = {}, []
    for number, path in enumerate(chance.sample(asked, min(COPIES, len(asked)))):
        memory, copy = memories[path], f"{path.removesuffix('.md')}-again.md"
        paragraphs = memory.body.strip().split("\n\n")
        if len(paragraphs) > 5 and "```" not in (dropped := chance.choice(paragraphs[1:])):
            paragraphs.remove(dropped)
        paragraphs.append(f"The check for this is in `tools/planted_{number}.py`.")
        head = f"---\nname: {memory.slug}-again\ndescription: {memory.description or memory.title}\n"
        (folder / copy).write_text(f"{head}tags: [planted{number}]\n---\n\n" + "\n\n".join(paragraphs) + "\n", "utf-8")
        originals[copy] = path
        lines.append(f"- [{memory.slug}, again]({copy}) — also see `PLANTED_HOOK_{number}`")
    lines += ["", "## Machines", "", *(f"- Machine {n} boots from `images/machine_{n}.img`." for n in range(200))]
    with (folder / "MEMORY.md").open("a", encoding="utf-8") as index:
        index.write("\n" + "\n".join(lines) + "\n")
    return originals


def baseline(folder, originals):
    """The references that are lost by deleting the copies and cutting the index."""
    cut = shutil.copytree(folder, folder.parent.with_name(f"{folder.parent.name}-cut") / "memory")
    for copy in originals:
        (cut / copy).unlink()
    for index in (memory for memory in Store.at(cut).load()[0] if memory.is_index):
        (cut / index.path).write_text("\n".join(index.text.split("\n")[: last_loaded_line(index)]), "utf-8")
    return references(folder) - references(cut)


def measure(totals, folder, rows, originals, chance):
    """Proposals are approved, and then undone, in random orders."""
    workspace, untouched = stilltrue.open(folder), contents(folder)
    before = references(folder), hits(folder, rows, originals), problems(folder)
    proposals = list(workspace.tidy().proposals)
    for proposal in chance.sample(proposals, len(proposals)):
        workspace.approve(proposal.id)
    lost, found, left = before[0] - references(folder), hits(folder, rows, originals), problems(folder)
    for proposal in chance.sample(proposals, len(proposals)):
        workspace.undo(proposal.id)
    is_restored = contents(folder) == untouched
    kinds = ", ".join(f"{count} {kind}" for kind, count in Counter(one.kind for one in proposals).items())
    print(f"  proposals: {kinds or 'none'}" + f" ({len(originals)} copies planted)" * bool(originals))
    cut = baseline(folder, originals)
    print(f"  references lost: {len(lost)} of {len(before[0])}; baseline {len(cut)}", *lost)
    asked = sum(bool(row["relevant"]) for row in rows)
    print(f"  hit@3: {len(before[1])} -> {len(found)} of {asked} ({len(before[1] - found)} prompts lost their hit)")
    print(f"  index over the limit: {bool(before[2]['index-limit'])} -> {bool(left['index-limit'])}", end="; ")
    print(f"new lint problems: {dict(left - before[2]) or 'none'}; every byte restored: {is_restored}")
    totals.update(planted=len(originals), merges=sum(one.kind == "merge" for one in proposals))
    totals.update(lost=len(lost), references=len(before[0]), baseline=len(cut), over_limit=left["index-limit"])
    totals["asked"], totals["hits_before"], totals["hits_after"] = asked, len(before[1]), len(found)
    return not lost and len(found) >= len(before[1]) and is_restored


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--embed", choices=["local", "none"], default="local")
    parser.add_argument("--only", default="", metavar="TEXT", help="just the stores with this in their name")
    options, passed = parser.parse_args(), []
    clones = options.clones.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        work, chance = Path(scratch).resolve(), random.Random(options.seed)
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        for name in [name for name in os.environ if name.startswith(("STILLTRUE_", "CLAUDE", "XDG_"))]:
            del os.environ[name]
        os.environ.update(HOME=scratch, STILLTRUE_HOME=str(work / "state"), STILLTRUE_EMBED_KIND=options.embed)
        os.chdir(work)
        for store, rows in (one for one in labelled_stores(clones, work) if options.only in one[0].location.name):
            totals = Counter()
            for is_planted, is_tracked in ((False, True), (True, True), (True, False)):
                folder = shutil.copytree(store.location, Path(tempfile.mkdtemp(dir=work), "memory"))
                originals = plant(folder, rows, chance) if is_planted else {}
                if is_tracked:
                    git(folder.parent, "init", "--quiet", "--initial-branch=main")
                    git(folder.parent, "add", "--all")
                    git(folder.parent, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "Start")
                state = ("planted" if is_planted else "as it is") + ", untracked" * (not is_tracked)
                print(f"{store.location.name}, {state}")
                passed.append(measure(totals if is_planted else Counter(), folder, rows, originals, chance))
            record(store.location.name.partition("+")[2], **totals)
    print(f"{sum(passed)} of {len(passed)} runs lost no reference, lowered no hit@3 and restored every byte")
    record("runs", passed=sum(passed), failed=passed.count(False))
    return not (passed and all(passed))


if __name__ == "__main__":
    sys.exit(main())
