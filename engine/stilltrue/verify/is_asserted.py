"""Whether a mention asserts that its subject exists now."""

import re
from bisect import bisect
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from stilltrue.store.markdown import Block
from stilltrue.store.memory import Memory
from stilltrue.verify import cues, work_logs
from stilltrue.verify.mentions import Mention, Sentence

_PLACEHOLDER = re.compile(r"[<>…]|\$\{|\{\{|\{[^,{}]*\}|\.\.\.(?!$)|path/to")
_STAND_IN = re.compile(
    r"(?<![A-Za-z.])(?:foos?|ba[rz]|x{3,}|X{3,}|YYYY|N{3,}|[Yy]our|[Ee]xample|[Ss]ample|dummy|specific|(?:[Mm]y|[Ss]ome)(?=[-_A-Z])"
    r"|[Nn]ew[-_]?(?:[Ff]eature|[Ff]ile|[Mm]odule))(?![a-z])|Foo(?![a-z])|Xxx|[a-z]X(?:To|By)|[a-z][-_]?[Nn]ame\b|\[[^\W\d]"
    r"|(?i:(?:^|/)(?:(?:test|private|public|specific|target)?[-_]?)(?:path|module|file|folder|method|function|class"
    r"|component|feature|project|something)(?:[-_.]?(?:test|spec)s?)?(?:\.\w+|/|\(\))?$)"
)
"""`foo.py`, `[topic].md`, `tests/module/`. Real things have such names too, so history can overrule these."""
_CLAUSE_END = re.compile(r"[;；|—]| - |[.。!?](?:\s|$)")
_ONWARD = ("to", "by", "with", "into", "in", "on", "at", "as", "for", "via", "and", "now", "use", "see", "por", "durch")
"""After one of these, the name is what came next: "renamed to `x`"."""
_LINKING = {"was", "were", "is", "are", "has", "have", "been", "now", "got", "since", "already", "also", "both", "all"}
_LINKING |= {"the", "a", "an", "and", "or", "foi", "fue", "wurde", "été"}
_PARTS_OF_PHRASES = cues.Cue("was were from used longer exist exists existed moved merged split became rather")
_HABIT = re.compile(r"(?:(?<!\bis )(?<!\bare )(?<!\bbe )(?<=\w )used to|no longer)(?: \w+){0,3}$")
_ALL_GONE = re.compile(r"[\0`\s,]*(?:and|or) [^,;]{0,50}(?:no longer exist\b|(?:were|have been) (?:removed|deleted))")
_RULED_OUT = re.compile(
    r"(?i)(?:[,(] ?no|\bno (?!longer|one|more)[\w-]+|(?:don't|do not|never|avoid) us(?:e|ing) [\w\0` ,]{1,60}(?:,| or)"
    r"|(?:instead of|rather than) \w+ing(?: an?| the)?|[,;—] never [\w -]{1,40} (?:like|such as)"
    r"|^\W*(?:avoid|(?:don't|do not|never) (?:use|create|add)) [^.;:,]* (?:like|such as)(?:[\s`\0,]|\bor\b|\band\b)*"
    r"|^\W*(?:don't|do not|never) [^.;]*\(e\.g\.,?)[\s`*\0]*$"
)
_ELSEWHERE = re.compile(
    r"(?i)\b(?:on|in|from) (?:the |an? )?\[?`?"
    r"(?!(?:the|an?|this|that|our|your|same|current|main|master|default|feature|new|git|each|every|any|whole|entire)\b)"
    r"[\w./-]+`?(?:\]\(\S+\))? (?:branch|repo|repository|fork)\b(?! root|-|')"
)
_ENGLISH = frozenset("is are has have with and but the of in to there it".split())
_NAMING = re.compile(
    r"(?i)(?:pascal|camel|snake|kebab)[ _-]?case|\bnaming\b|\bsuffix\b|\bprefix\W+e\.g|命名|명명|네이밍"
)
_LABELS = (["replaces"], ["supersedes"], ["formerly"], ["previously"], ["old"], ["before"], ["was"])
_OLD = re.compile(r"(?i)\W*(?:(?:old|legacy|former|previous|deprecated)\b|(?:before|was)\W*$|旧)")
_CALLED_WRONG = re.compile(r"(?i)\W{0,8}(?:wrong|bad|incorrect)\**:\**\s*[`\0]")
_WRONG_PART = re.compile(
    r"(?im)^[ \t]*(?:#|//|--) ?(?:❌|(?:wrong|bad|incorrect) ?(?:[-:—(]|\r?$)).*\n"
    r"(?P<code>(?:[ \t]*+(?![#/`-])\S.*\n)*)"
)
_FORBIDS = re.compile(r"(?i)\W*(?:\w+ ){0,2}(?:do not|don'?ts?|never|avoid|forbidden|prohibited)(?: \w+){0,2}\W*")
"""The label of a list of what not to do."""
_LABELS_A_URL = re.compile(r"[`*]{0,3}\]\(https?://")
_REACH = 160
_STATED_AS_PAST, _LISTED_AS_REMOVED = "stated as past", "listed as removed"


class Hedge(StrEnum):
    """What a sentence may be, other than a statement about this repository today."""

    PAST = "the past"
    RECALLED = "a recollection"
    EXAMPLE = "an example"
    PLAN = "a plan"
    GENERATED = "a generated file"
    FOREIGN = "another repository"
    DENIAL = "a denial"


class Stance(NamedTuple):
    silent: str = ""
    """Why the mention asserts nothing at all."""
    hedged: Hedge | None = None
    """Why it takes proof from history to believe that it asserts something."""

    @property
    def is_past(self) -> bool:
        return self.silent in (_STATED_AS_PAST, _LISTED_AS_REMOVED)


def stance(mention: Mention, memory: Memory) -> Stance:
    sentence = mention.sentence
    is_a_name = mention.form not in ("sentence", "sample", "list")
    if is_a_name and _PLACEHOLDER.search(mention.text):
        return Stance("a placeholder")
    if mention.form == "entry" and _PLACEHOLDER.search(mention.folders[0].partition("/")[2]):
        return Stance("a placeholder")
    reason = work_logs.whole_memory(memory) or work_logs.section(sentence.block) or _listed_as_removed(sentence.block)
    if reason := reason or _bound_cue(mention) or work_logs.line(sentence):
        return Stance(reason)
    if is_a_name and _STAND_IN.search(mention.text):
        return Stance(hedged=Hedge.EXAMPLE)
    if _LABELS_A_URL.match(mention.onward(len(mention.text) + 16), len(mention.text)):
        return Stance(hedged=Hedge.FOREIGN)
    return Stance(hedged=_hedge(sentence) or _hedge_above(sentence.block) or _hedge_in_name(memory.path))


def is_about_naming(mention: Mention) -> bool:
    """Whether a name is there for its form, which stays right when its bearer goes."""
    sentence, at = mention.sentence, mention.start - mention.sentence.start
    near = sentence.prose[max(0, at - _REACH) : at + _REACH]
    return bool(_NAMING.search(" ".join((near, *sentence.block.headings[-1:], *sentence.block.leads[-1:]))))


@lru_cache(maxsize=8)
def _listed_as_removed(block: Block) -> str:
    for title in (*block.headings[-3:], *block.leads):
        label = re.sub(r"`[^`]*`", "", title)
        is_label = len(label) <= 40 or label.rstrip("* ").endswith((":", "："))
        if is_label and cues.GONE.in_text(_without(cues.ROUTINE, _CLAUSE_END.split(label)[-1][-80:])):
            return _LISTED_AS_REMOVED
    return ""


def _bound_cue(mention: Mention) -> str:
    """A cue that is about this very name, or about a list that it is in."""
    prose, at = mention.sentence.prose, mention.start - mention.sentence.start
    left, right = prose[max(0, at - _REACH) : at], prose[at + len(mention.text) :][:_REACH]
    if bisect(_strike_marks(mention.sentence.block), mention.start) % 2:
        return "struck out"
    if (
        "❌" in left
        or re.search(r"[(（而，]非[\s`]*$", left)
        or _CALLED_WRONG.match(prose)
        or _is_shown_as_wrong(mention)
    ):
        return "denied"
    if _is_set_elsewhere(mention.sentence):
        return "about another branch or repository"
    if _is_renamed(mention) or _is_in_a_column_of_old_names(mention):
        return _STATED_AS_PAST
    if not _may_have_cue(mention.sentence):
        return ""
    if _ALL_GONE.match(right):
        return _STATED_AS_PAST
    if _RULED_OUT.search(left):
        return "denied"
    left, right = _without(cues.ROUTINE_BEFORE, left), _without(cues.ROUTINE_AFTER, right)
    before = _words(_CLAUSE_END.split(left)[-1])
    after = _words(re.split(r"[,:，(（]\s*[^\W\d]{2}", _CLAUSE_END.split(right)[0])[0])
    remark = _words(found[1]) if (found := re.match(r"[`*\s]*(?:[(（:：#—]|- )([^()（）]{0,40})", right)) else []
    if _says_past(before, _CLAUSE_END.split(left)[-1]) or _says_gone(after) or _says_gone(remark):
        return _STATED_AS_PAST
    return "denied" if _denies(before, after) else ""


def _is_shown_as_wrong(mention: Mention) -> bool:
    """Whether it is in the lines of a sample that a comment such as "❌ Never" heads."""
    block = mention.sentence.block
    return block.kind == "code" and bool(bisect(_wrong_parts(block), mention.start) % 2)


@lru_cache(maxsize=8)
def _wrong_parts(block: Block) -> list[int]:
    return [block.start + at for found in _WRONG_PART.finditer(block.text) for at in found.span("code")]


@lru_cache(maxsize=8)
def _strike_marks(block: Block) -> list[int]:
    marks = [block.start + found.start() for found in re.finditer("(?<!~)~~(?!~)", block.text)]
    return marks[: len(marks) // 2 * 2] if block.kind != "code" else []


@lru_cache(maxsize=8)
def _is_set_elsewhere(sentence: Sentence) -> bool:
    return cues.FOREIGN.among(sentence.words) and bool(_ELSEWHERE.search(sentence.text))


def _is_renamed(mention: Mention) -> bool:
    """`old_name` → `new_name`. Between names that are nothing alike, an arrow shows a flow."""
    sentence = mention.sentence
    arrow = re.match(
        r"[`*\s]*(?:→|->|=>|⇒)(?P<use> use)?[`*\s]*(?P<new>[\w./-]+)",
        sentence.text[mention.end - sentence.start :][:_REACH],
    )
    if not arrow:
        return False
    if arrow["use"]:
        return True
    old, new = (
        re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", re.sub(r"\.\w{1,5}$", "", name))
        for name in (mention.text, arrow["new"])
    )
    return cues.GONE.among(sentence.words) or "rename" in sentence.words or len({*old} & {*new}) * 2 >= len(old) > 0


def _is_in_a_column_of_old_names(mention: Mention) -> bool:
    block = mention.sentence.block
    if block.kind != "row" or not block.leads:
        return False
    column = block.text.count("|", 0, mention.start - block.start)
    return any(map(_OLD.match, block.leads[-1].split("|")[column : column + 1]))


@lru_cache(maxsize=8)
def _may_have_cue(sentence: Sentence) -> bool:
    return any(cue.among(sentence.words) for cue in (cues.GONE, cues.FORMER, cues.DENIAL, _PARTS_OF_PHRASES))


def _without(routine: re.Pattern[str], text: str) -> str:
    return routine.sub("x", text)


def _words(text: str) -> list[str]:
    """Chinese and Japanese have no spaces, so six of their characters pass for a word."""
    words = []
    for run in re.findall(r"[^\W\d_]+(?:'t)?", text.lower()):
        words += re.findall(".{1,6}", run) if "\u3040" <= max(run) <= "\u9fff" else [run]
    return words


def _says_past(before: list[str], text: str) -> bool:
    if before[-1:] in (["was"], ["were"]) or _HABIT.search(" ".join(before[-7:])):
        return True
    if before[-1:] == ["from"]:
        return not {"renamed", "moved", "migrated", "extracted", "split", "ported", "changed"}.isdisjoint(before[-3:])
    near = [word for word in before if word not in _LINKING][-3:]
    while any(word in _ONWARD for word in near):
        near = near[1:]
    label, colon, listed = re.sub(r" ?\([^()]*\)(?=\**:)", "", text.replace("：", ":")).rpartition(":")
    if colon:  # "Removed: `x`" is the past, and "Remove a user: `x`" is how to do it
        near = near[len(near) - min(len(near), len(_words(listed))) :]
    labelled, between = _words(_without(cues.ROUTINE, label)), _words(listed)
    is_a_list = colon and len(between) <= 6 and not {"see", "use", "in", "by"}.intersection(between[-1:])
    heads_a_list = is_a_list and (cues.GONE.among(labelled[-3:]) or labelled[-1:] in _LABELS)
    return bool(heads_a_list) or cues.GONE.among(near) or cues.FORMER.among(near[-2:])


def _says_gone(after: list[str]) -> bool:
    near = [word for word in after if word not in _LINKING][:3]
    phrase = " ".join(near)
    if re.search(r"no longer|(?:not|n't|never) exist|used to|^(?:moved|merged|split|became)", phrase):
        return True
    # "`X` class deleted", but not "`X` purges deleted rows"
    ends_there = not near[2:] or near[2] in (*_ONWARD, "from") or not near[1].isascii()
    return not (near and near[0] in _ONWARD) and cues.GONE.among(near[: 2 if ends_there else 1])


def _denies(before: list[str], after: list[str]) -> bool:
    if before[-1:] == ["no"] and before[1:] and _ENGLISH.isdisjoint(before + after):
        return False  # Portuguese for "in the"
    near = [word for word in before if word not in _LINKING and word not in ("use", "create", "add", "need", "for")]
    return (
        before[-2:] in (["instead", "of"], ["rather", "than"], ["no", "more"])
        or cues.DENIAL.among(near[-1:])
        or cues.DENIAL.among(word for word in after[:1] if not word.isascii())
    )


@lru_cache(maxsize=64)
def _hedge(sentence: Sentence) -> Hedge | None:
    if re.match(r"\s*[-*+] \[ \]", sentence.block.text[:20]):
        return Hedge.PLAN
    if not {"was", "were"}.isdisjoint(sentence.words):
        return Hedge.PAST
    return _as_routine(next((reason for cue, reason in _HEDGES if cue.among(sentence.words)), None), sentence.prose)


@lru_cache(maxsize=64)
def _hedge_above(block: Block) -> Hedge | None:
    above = re.sub(r"`[^`]*`", "", " ".join((*block.headings[-2:], *(lead[-200:] for lead in block.leads))))
    hedge = _as_routine(next((reason for cue, reason in _HEDGES[:4] if cue.in_text(above)), None), above)
    label = (*block.headings[-1:], *block.leads)[-1:] if block.kind == "item" else ()
    return hedge or (Hedge.DENIAL if any(map(_FORBIDS.fullmatch, label)) else None)


def _as_routine(hedge: Hedge | None, text: str) -> Hedge | None:
    """Text about what the program deletes casts no doubt on what history proves."""
    return Hedge.RECALLED if hedge == Hedge.PAST and not cues.GONE.in_text(_without(cues.ROUTINE, text)) else hedge


def _hedge_in_name(path: str) -> Hedge | None:
    return (
        Hedge.PLAN
        if re.search(r"(?i)(?<![a-z])(?:plan|todo|roadmap|proposal|backlog|template|example)", path)
        else None
    )


_HEDGES = (
    (cues.GONE, Hedge.PAST),
    (cues.EXAMPLE, Hedge.EXAMPLE),
    (cues.PLAN, Hedge.PLAN),
    (cues.FOREIGN, Hedge.FOREIGN),
    (cues.FORMER, Hedge.RECALLED),
    (cues.DONE, Hedge.RECALLED),
    (cues.DENIAL, Hedge.DENIAL),
    (cues.GENERATED, Hedge.GENERATED),
)
"""The first four also reach down from a heading, or from what introduces a list."""
