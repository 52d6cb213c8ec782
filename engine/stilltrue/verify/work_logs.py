"""Work logs and plans. They tell what was done or is to be done, and assert nothing about today."""

import re
from functools import lru_cache

from stilltrue.store.dates import find_date
from stilltrue.store.markdown import Block
from stilltrue.store.memory import Memory
from stilltrue.verify import cues
from stilltrue.verify.mentions import Sentence

_LOG_HEADING = re.compile(
    r"(?i)(?:recent|latest|past|previous) (?:changes|work|updates|sessions?|fixes)|change ?log"
    r"|recently (?:modified|changed|added)|files touched\W*$"
)
_FINISHED = re.compile(r"(?im)^\W{0,6}status\W{1,12}(?:completed?|done|finished)\W{0,6}$")
_SAYS_DONE = re.compile(r"(?im)^(?:Successfully|Completed)\b|^# .*\b(?:completed?|completion (?:summary|report))\W*$")
_NAMED_AS_DONE = re.compile(r"(?i)[-_](?:implementation|completion|completed?)\.md$")
_LISTS_EDITS = re.compile(
    r"(?im)^#{1,6} [^a-z\n]{0,12}(?:files (?:modified|changed|created)|(?:modified|changed|new) files)\b"
)
_MANY_TICKS = 5
_IN_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_STATE_OF_WORK = re.compile(r"decisions?[-_ ]?log|active[-_ ]?context")
"""The files in which a memory bank tells what was done and is being done."""
_TICKET = re.compile(r"(?:[a-z]++[-_]?){0,2}\d{3}[-_]")
_RETIRED = ("deprecated", "archived", "obsolete")
_DATED = re.compile(r"[\W\d]*\d{4}|\W*(?i:resolved|fixed|closed)\b")
_DONE_ON = re.compile(r"(?i)\W*(?:date|completed|done|last performed)\W+\d")
_MONTHLY = re.compile(
    r"\W*(?:20\d\d[-/年] ?[01]?\d月?|(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]* 20\d\d)"
    r"[*\])]{0,3} ?(?:[:：—–]|- |$)"
)
_OUTLINE = re.compile(r"(?m)^[ \t]*(?:#+|[-*+]|\d+\.) ")
_RELEASE = re.compile(r"(?i)\W*(?:v|version |release )?\d+\.\d+\.\d|\W*v\d+\.\d")
_HEADS_AN_ENTRY = re.compile(r"\W*v\d+\.\d+\.\d[\w.-]*\**(?: [—–-] |:)")
_LONGEST_STATUS = 120
"""In characters. A longer item that starts with a release tells what that brought."""
_DECISION = re.compile(r"ADR\W{0,2}\d|0\d{2,3}\W")
_BEFORE_IT = re.compile(r"(?i)(?:context|background|problem)(?: and problem)?(?: statement)?")
_SHELVED = re.compile(r"(?i)[—–(\[:-] ?(?:historical|archived|obsolete|superseded|deprecated)\W*$")
_MARKER = re.compile(r"[\s>]*(?:(?:[-*+]|\d+\.) +)?(?:\[[ xX]\]|✅)?(?:\W*[^*:\n]{1,60}(?:\*\*:|:\*\*|\*\* [—-]))?\W*")
_FIRST_WORD = re.compile(r"[^\W\d_]++(?!-| (?:in|by|with|on|as|at|via|from|using|for|when)\b)")
"""But "Implemented in `x`" says where a thing is."""
_STATEMENT = re.compile(
    rf"{cues.AS_A_SUBJECT}|(?: (?!that|which|when|where|so|if|to|for)[\w-]+){{1,4}}"
    r"(?::| (?:is|are|has|have|must|should|can|lives?|go(?:es)?|comes?|belongs?|stays?|lands?|gets?|ends? up)\b)"
)
"""What follows a first word that is no deed, as in "Built assets are served from" and "Fixed prices: see"."""


@lru_cache(maxsize=8)
def whole_memory(memory: Memory) -> str:
    """What kind of record the memory is, if it is one."""
    path = memory.path.rpartition(".")[0]
    *folders, stem = _IN_CAMEL_CASE.sub("-", path).lower().split("/")
    # A whole name has to say so: `progress.md`, but not `progress-bar.md`.
    is_a_topic = stem in ("history", "sessions", "archive") and not find_date(memory.text)  # as of login sessions
    unsplit = path.lower().split("/")  # `ChangeLog` is one word
    names = [*folders, *unsplit[:-1]] if is_a_topic else [*folders, stem, *unsplit]
    is_of_a_memory_bank = _STATE_OF_WORK.fullmatch(stem) or (folders[-1:] == ["tasks"] and _TICKET.match(stem))
    if is_of_a_memory_bank or find_date(memory.path.replace("_", "-")) or cues.LOG.among(names):
        return "a work log"
    if _SHELVED.search(memory.title[-40:]) or memory.front.text("status").lower() in _RETIRED:
        return "kept as history"
    if (memory.description and "plans" not in folders) or stem in ("agents", "claude", "gemini"):  # whatever its title
        return ""
    if _FINISHED.search(memory.text[:300]) or _is_a_report(memory):
        return "a plan or a report"
    words = re.findall(r"[^\W\d_]+", stem) + re.findall(r"[^\W\d_]+", memory.title.lower())[-1:]
    if words[1:] and words[-1] == "plans":  # "Subscription plans" is a topic
        return ""
    names_work = any(word.endswith(("ing", "ion")) for word in words)  # `migration-plan.md`
    if words[1:] and not (names_work or _OUTLINE.search(memory.text) or cues.PLAN.in_text(memory.text[:2000])):
        words = []  # a plain paragraph in `query-plan.md` or `todo-widget.md`
    is_a_plan = cues.PLAN_DOCUMENT.among([*words[:1], *words[-2:], *folders])
    return "a plan or a report" if is_a_plan else ""


def _is_a_report(memory: Memory) -> bool:
    """Whether it has two marks of an account of finished work. A guide to writing such accounts has one."""
    title, text = memory.title, memory.text
    marks = (
        find_date(title),
        _SAYS_DONE.search(text[:300]) or _NAMED_AS_DONE.search(memory.path),
        _LISTS_EDITS.search(text),
        text.count("✅") >= _MANY_TICKS,
    )
    return sum(map(bool, marks)) >= 2 and any(marks[:2])


@lru_cache(maxsize=8)
def section(block: Block) -> str:
    opening = block.text[:60]
    if block.kind != "code" and ((find_date(opening) and _DATED.match(opening)) or _MONTHLY.match(opening)):
        return "in a dated entry"
    if block.kind == "item" and len(block.text) > _LONGEST_STATUS and _HEADS_AN_ENTRY.match(opening):
        return "in a release's entry"
    if block.kind == "row" and re.search(r"\| *✅ (?:Fixed|Resolved)\b", block.text):
        return "in a work log"
    if _DECISION.match("".join(block.headings[:1])) and any(map(_BEFORE_IT.fullmatch, block.headings[1:2])):
        return "what led to a decision"
    if block.headings[1:] and _DONE_ON.match(block.opening) and find_date(block.opening):
        return "in a dated entry"
    if block.kind == "row" and re.search(r"\| *20\d\d-\d\d-\d\d *\|", block.text):
        return "in a dated entry"
    for title in (*block.headings[-3:], *block.leads):
        if find_date(title[:16]) or _MONTHLY.match(title[:60]) or (_RELEASE.match(title) and find_date(title[:200])):
            return "in a dated entry"
        if block.kind == "paragraph" and re.match(r"(?i)change ?log", title) and (title,) == block.headings[-1:]:
            continue  # it tells how to keep one
        if _LOG_HEADING.match(re.sub(r"^[\W\d]+", "", title)) or cues.LOG_HEADING.in_text(title[:40]):
            return "in a work log"
    return ""


@lru_cache(maxsize=8)
def line(sentence: Sentence) -> str:
    """A line of a log starts with the deed, or in Korean and Japanese ends with it."""
    if sentence.block.kind not in ("item", "paragraph"):
        return ""
    marker = _MARKER.match(sentence.prose[:200].replace("\0", "x"))
    opening = sentence.prose[marker.end() if marker else 0 :][:120].lower()
    first = _FIRST_WORD.match(opening)
    if (
        first
        and not _STATEMENT.match(opening, first.end())
        and cues.DEED.among([first[0] if first[0] < "\u3000" else first[0][:3]])
    ):
        return "a line of a work log"
    ending = re.sub(r"[(（][^()（）]*[)）]\W*$", "", sentence.prose[-120:]).rstrip(" .。\r\n*")
    return "a line of a work log" if ending.endswith(cues.DEED_ENDINGS) else ""
