"""A memory's markdown as blocks and spans, each with its exact place in the file.

markdown-it finds the blocks. It keeps no offsets for what is inside them, and a repair needs those, so the few
inline forms that we care about are found here, in one linear pass.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import unquote

from stilltrue.store.memory import Memory

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

BlockKind = Literal["heading", "paragraph", "item", "row", "code", "html", "description"]
_LEAVES: dict[str, BlockKind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "tr_open": "row",
    "fence": "code",
    "code_block": "code",
    "html_block": "html",
}
_MOST_UNCLOSED = 10
_FENCE = re.compile(r"```(\w*)\s*")
_CONTAINERS = ("bullet_list", "ordered_list", "table", "tbody")
_INLINE = re.compile(
    r"""\[\[(?P<wikilink>[^\[\]|#\n]{1,200})(?:[|#][^\[\]\n]{0,200})?\]\]
      | \[[^\[\]\n]{0,300}\]\((?:<(?P<angled>[^<>\n]{1,500})>|(?P<link>(?:[^()\s]|\([^()\s]{0,80}\)){1,500}+))
        (?:\ "[^"\n]{0,200}")?\)
      | ^\[(?!\^)[^\[\]\n]{1,200}\]:[ \t]+(?P<definition>\S{1,500})[ \t\r]*$""",
    re.X | re.M,
)
_IMPORT = re.compile(r"(?<![^\s(*_])@((?:\\ |[^\s\0]){1,300}?\.mdc?)(?![\w/-]|\.\w)", re.I)
_URL = re.compile(r"(?!mdc:)[a-zA-Z][a-zA-Z0-9+-]{1,20}:(?!\d)|//|www\.|#")


class Span(NamedTuple):
    """The inside of a code span, or where a link points."""

    kind: Literal["code", "link", "wikilink"]
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def target(self) -> str:
        """The file that a link names; empty for a URL or a place on the same page."""
        if self.kind == "wikilink":
            return self.text.strip()
        return "" if _URL.match(self.text) else unquote(re.split(r"[#?]", self.text.removeprefix("mdc:"))[0])


@dataclass(frozen=True, eq=False)
class Block:
    kind: BlockKind
    start: int
    text: str
    """Whole lines of the file, list markers and fences included."""
    headings: tuple[str, ...] = ()
    leads: tuple[str, ...] = ()
    """What introduces the block, outermost first: the paragraph above its list, parent items, a table's header."""
    group: int = 0
    """The same for the items of one list and the rows of one table."""
    outer_end: int = 0
    """Where the top-level list, table or quote that holds the block ends."""
    language: str = ""
    opening: str = ""
    """How the text under its heading starts."""

    @cached_property
    def spans(self) -> list[Span]:
        if self.kind == "code":
            return []
        code = list(_code_spans(self.text, self.start))
        links = [
            Span("wikilink" if name == "wikilink" else "link", self.start + found.start(name), found[name])
            for found in _INLINE.finditer(blank_out(self.text, code, self.start))
            if (name := found.lastgroup)
        ]
        return sorted(code + links, key=lambda span: span.start)


def blank_out(text: str, spans: list[Span], offset: int) -> str:
    """`text` with the `spans` overwritten by NULs, so that offsets still hold."""
    pieces, done = [], 0
    for span in spans:
        start, end = max(span.start - offset, done), span.end - offset
        pieces += [text[done:start], "\0" * (end - start)]
        done = max(end, done)
    return "".join([*pieces, text[done:]])


def blocks(memory: Memory) -> list[Block]:
    """The description, which is a claim like any other, then the body's blocks in order."""
    head = memory.text[: memory.front.end]
    described = re.search(r"^([ \t]*)description:[ \t]*(.*(?:\n\1[ \t]+.*)*)", head, re.M | re.I)
    first = [Block("description", described.start(2), described[2], group=-1, outer_end=len(head))] if described else []
    return [*first, *_Walk(memory).blocks()]


def heading_slug(title: str) -> str:
    """A heading's anchor, as GitHub makes it."""
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def imports(memory: Memory) -> Iterator[str]:
    """The markdown files that it names as `@path`. A host follows none that stands in code or in a comment."""
    for block in blocks(memory) if _IMPORT.search(memory.body) else ():
        if block.kind not in ("code", "description"):
            prose = blank_out(block.text, [span for span in block.spans if span.kind == "code"], block.start)
            for path in _IMPORT.findall(re.sub(r"<!--.*?(?:-->|\Z)", " ", prose, flags=re.S)):
                yield path.replace("\\ ", " ")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Without the `reference` rule a link definition stays a paragraph, whose place we know.
    return MarkdownIt("commonmark", {"maxNesting": 60}).enable("table").disable(["inline", "reference", "text_join"])


def _tokens(body: str) -> list["Token"]:
    """A fence or a comment that is never closed would hide all that follows, so it ends at the first blank line."""
    lines = _with_templates_whole(body.split("\n"))
    for _ in range(_MOST_UNCLOSED):
        tokens = _parser().parse("\n".join(lines))
        unclosed = next((token for token in tokens if token.map and _is_unclosed(token, lines)), None)
        if not unclosed or not unclosed.map:
            break
        first, end = unclosed.map
        opener = unclosed.markup or "<!--"
        blank = next((number for number in range(first, end) if not lines[number].strip()), None)
        if unclosed.markup and blank is not None:
            lines[blank] = " " * lines[first].index(opener) + opener
        elif not unclosed.markup or "`" in unclosed.content:
            lines[first] = lines[first].replace(opener, "", 1)
        else:
            break
    return tokens


def _with_templates_whole(lines: list[str]) -> list[str]:
    """People put fences inside a ```markdown one, which the first would close. It gets a fence of the other sort."""
    opened: list[int] = []
    for number, line in enumerate(lines):
        if not (fence := _FENCE.fullmatch(line)):
            continue
        if fence[1] in ("markdown", "md") or (opened and fence[1]):
            opened.append(number)
        elif opened:
            first, opens_another = opened.pop(), "".join(lines[number + 1 : number + 2]).strip()
            if not (opened or opens_another) and any(map(_FENCE.fullmatch, lines[first + 1 : number])):
                lines[first], lines[number] = (lines[at].replace("```", "~~~~~~") for at in (first, number))
    return lines


def _is_unclosed(token: "Token", lines: list[str]) -> bool:
    assert token.map
    if token.type == "html_block":
        return token.content.lstrip().startswith("<!--") and "-->" not in token.content
    if token.type != "fence":
        return False
    is_reopened = token.info not in ("markdown", "md") and re.search(rf"^ *{token.markup}\w", token.content, re.M)
    last = lines[token.map[1] - 1].strip(" \t\r>") if token.map[1] > token.map[0] + 1 else ""
    return bool(is_reopened) or not last.startswith(token.markup)


def _unwrapped(body: str) -> str:
    """Agents sometimes save a whole file inside the ```markdown fence of their reply. Lines keep their numbers."""
    if re.match(r"\s*```(?:markdown|md)\s", body) and body.rstrip().endswith("\n```"):
        return re.sub(r"```\w+", "", body.rstrip().removesuffix("```"), count=1)
    return body


class _Walk:
    """One pass over markdown-it's tokens, which remembers the headings and lists that it is inside."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        first = memory.line_of(memory.front.end) - 1
        self._starts = [memory.front.end, *memory.line_starts[first + 1 :], len(memory.text), len(memory.text)]
        self._headings: dict[int, str] = {}
        self._containers: list[tuple[int, str]] = []
        self._previous = ""
        """The text that would introduce a list, table or fence starting here."""
        self._opening = ""

    def blocks(self) -> Iterator[Block]:
        outer_end = 0
        for number, token in enumerate(_tokens(_unwrapped(self._memory.body))):
            if token.level == 0 and token.map:
                outer_end = self._starts[token.map[1]]
            if token.type.removesuffix("_open") in _CONTAINERS:
                self._containers.append((number, self._previous))
            elif token.type.removesuffix("_close") in _CONTAINERS:
                self._containers.pop()
                self._previous = ""
            elif token.type in _LEAVES:
                yield self._leaf(token, number, outer_end)

    def _leaf(self, token: "Token", number: int, outer_end: int) -> Block:
        assert token.map
        start, kind = self._starts[token.map[0]], _LEAVES[token.type]
        text = self._memory.text[start : self._starts[token.map[1]]]
        if kind == "heading":
            level = int(token.tag[1])
            self._headings = {above: title for above, title in self._headings.items() if above < level}
            self._headings[level] = text.strip("#=- \t\r\n")[:300]
        self._opening = "" if kind == "heading" else self._opening or text[:60]
        leads = [lead for _, lead in self._containers] + ([self._previous] if kind == "code" else [])
        self._previous = text.strip()[-500:] if kind in ("paragraph", "row") else ""
        return Block(
            "item" if kind == "paragraph" and self._containers else kind,
            start,
            text,
            tuple(self._headings.values()),
            tuple(filter(None, leads)),
            self._containers[-1][0] if self._containers and kind != "code" else number,
            outer_end,
            token.info.strip().partition(" ")[0].lower(),
            self._opening,
        )


def _code_spans(text: str, offset: int) -> Iterator[Span]:
    """A run of backticks opens a span that the next run of the same length closes."""
    runs = [found.span() for found in re.finditer(r"`+", text)]
    closer: dict[int, int] = {}
    next_of_length: dict[int, int] = {}
    for index, (start, end) in reversed(list(enumerate(runs))):
        if end - start in next_of_length:
            closer[index] = next_of_length[end - start]
        next_of_length[end - start] = index
    index = 0
    while index < len(runs):
        if index in closer and text[runs[index][0] - 1 : runs[index][0]] != "\\":
            inside = text[runs[index][1] : runs[closer[index]][0]]
            if inside.strip():
                yield Span("code", offset + runs[index][1] + len(inside) - len(inside.lstrip()), inside.strip())
            index = closer[index]
        index += 1
