"""Extraction takes any text: it never crashes, its offsets are exact, and its work grows in step with the text."""

import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import stilltrue
from helpers.common import source
from stilltrue.base.files import TextFile
from stilltrue.store.memory import Memory
from stilltrue.verify.extract import Extractor
from stilltrue.verify.is_asserted import stance

PIECES = [
    *"`[]()<>{}*~|#@$-=:;,./\\\"' \t\n",
    *[
        "```",
        "```sh\n",
        "\r\n",
        "\n\n",
        "- ",
        "1. ",
        "> ",
        "---\n",
        "<!--",
        "-->",
        "├── ",
        "│   ",
        "|---|",
        "../",
        "\\\n",
    ],
    *["src/a.py", "a_step_1", "fooBar()", "--dry-run", "make ", "npm run ", "cd ", "MAX_SIZE = ", "React ", "port "],
    *["3", "8080", "1.2+", ":12-9", ":0", "removed ", "DONE", "删除", "é", "İ", "😀", "description: ", "*.py", "{a,b}"],
]
texts = st.lists(st.sampled_from(PIECES) | st.text(st.characters(codec="utf-8", min_codepoint=32), max_size=3)).map(
    "".join
)


def memory_with(text):
    return Memory("a.md", TextFile(text.encode(), text, "utf-8"))


def extract(memory):
    extractor = Extractor(memory)
    return [*extractor.references(), *extractor.fallbacks()]


@given(texts)
@settings(max_examples=300)
def test_every_reference_is_exactly_where_it_says(text):
    for reference in extract(memory_with(text)):
        assert text[reference.mention.start : reference.mention.end] == reference.mention.text != ""


@given(st.lists(texts, min_size=20, max_size=20))
@settings(max_examples=15, suppress_health_check=list(HealthCheck))
def test_any_text_can_be_verified(repo, bodies):
    if not (repo.root / "Makefile").exists():
        repo.commit({"src/a.py": source("a"), "Makefile": "all:\n", "package.json": '{"dependencies": {"react": "1"}}'})
        repo.commit({"src/a.py": None, "src/b.py": "MAX_SIZE = 1\n"})
    repo.write({f"memory/{number}.md": body for number, body in enumerate(bodies)})
    assert len(stilltrue.open("memory").verify(dry_run=True).memories) == len(bodies)


def steps(text):
    """Lines of Python run, which unlike time is the same on every machine. tools/bench_extraction.py times the rest."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    memory, previous = memory_with(text), sys.gettrace()
    sys.settrace(trace)
    try:
        for reference in extract(memory):
            stance(reference.mention, memory)
    finally:
        sys.settrace(previous)
    return count


@pytest.mark.parametrize("opening", ["", "```sh\n", "| a |\n|---|\n| "])
@given(unit=st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join))
@settings(max_examples=15)
def test_four_times_the_text_is_not_much_more_than_four_times_the_work(opening, unit):
    times = 2400 // len(unit)
    assert steps(opening + unit * 4 * times) <= 6 * steps(opening + unit * times) + 5000
