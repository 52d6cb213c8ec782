"""The dated note that marks a finding which cannot be rewritten. It has one form, so that we can find it again."""

import re
from datetime import date

NOTE = re.compile(r"^> stilltrue \d{4}-\d\d-\d\d: (`+) ?(?P<text>.{1,600}?) ?\1(?!`)[^\r\n]*", re.M)


def note(text: str, remark: str, day: date) -> str:
    """`text` goes in a code span, whatever it holds."""
    text = one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"> stilltrue {day.isoformat()}: {fence}{padding}{text}{padding}{fence} {one_line(remark)}"


def one_line(text: str) -> str:
    return " ".join(text.split())[:500].rstrip()


def noted_texts(text: str) -> set[str]:
    return {found["text"] for found in NOTE.finditer(text)} if "> stilltrue " in text else set()
