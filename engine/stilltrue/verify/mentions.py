"""The pieces of a memory that might refer to something. Each kind of reference picks out those that are its own."""

import re
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from stilltrue.base.text import one_line
from stilltrue.store.markdown import Block, Span, blank_out, blocks
from stilltrue.store.memory import Memory
from stilltrue.store.secrets import redact
from stilltrue.store.sentences import SENTENCE_LIMIT, keyed_spans
from stilltrue.verify import shell
from stilltrue.verify.drawn_trees import tree_entries
from stilltrue.verify.notes import NOTE

Form = Literal[
    "sentence",
    "code",
    "word",
    "link",
    "import",
    "entry",
    "command",
    "argument",
    "fragment",
    "sample",
    "list",
    "pattern",
]
"""A `fragment` is a link with a `#`, a `sample` a line of code that is not shell, a `list` a whole list or table."""
_SHELLS = ("sh", "bash", "shell", "zsh", "fish", "console", "terminal", "powershell", "pwsh", "ps1", "cmd", "bat")
_PLAIN = ("", "text", "txt", "plain", "plaintext", "tree", "ascii")
_WORD = re.compile(
    r"(?:(?<![\w@./\\:<>{}$~*-])|(?<=\*\*)(?<![\w/.]\*\*)(?=[\w.])"
    r"|(?<=\*)(?<![\w/.*]\*)(?=\.?\w[\w-]*+[./][\w./-]*+\*(?![\w/*]|\.\w)))"  # in italics, and no part of a glob
    r"(?![A-Z]?[a-z]++[ ,])"
    r"(?:[a-z]{2,8}://\S+|[\w@./\\~+<>{}$-]+(?::\d+(?:-\d+)?|\(\))?)",
    re.A,
)
_ASSIGNMENT = re.compile(r"\s*+\w++=\S*+\s*+")
_CONTINUED = re.compile(r"(?:[^\r\n]{1,200}(?<= \\)\r?\n){1,20}[^\r\n]{0,200}(?![^\r\n])")
_UNUSUAL = re.compile(r"[._]\.?\w|[a-z][A-Z]|/|--\w|\(\)")


class Sentence:
    def __init__(self, start: int, text: str, prose: str, block: Block) -> None:
        self.start, self.text, self.block = start, text, block
        self.prose = prose
        """The text with its code spans and link targets blanked out."""

    @cached_property
    def words(self) -> list[str]:
        return re.findall(r"[^\W\d_]+(?:['.][a-z]\b)?", self.prose.lower().replace("’", "'"))

    @cached_property
    def length(self) -> int:
        """In words. Chinese and Japanese have no spaces, so two of their characters pass for one."""
        return sum(len(word) // 2 or 1 if "\u3040" <= max(word) <= "\u9fff" else 1 for word in self.words)


class Mention(NamedTuple):
    form: Form
    start: int
    text: str
    sentence: Sentence
    folders: tuple[str, ...] = ()
    """Folders that the text has just named, nearest first. For an entry of a drawn tree, the one that it is in."""
    drawing: tuple[str, ...] = ()
    """For an entry of a drawn tree, the tree's first paths."""
    items: tuple[Block, ...] = ()
    """For a list, its items or rows. What introduces it is the last of their `leads`."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_after_leaving(self) -> bool:
        """Whether a `cd` has just left the repository."""
        return any(folder.startswith(("/", "~", "../")) and folder.endswith("/") for folder in self.folders[:1])

    @property
    def leads_its_item(self) -> bool:
        """Whether it is the first word of a list's item or a table's row, and so its subject."""
        block = self.sentence.block
        before = block.text[: min(self.start - block.start, 24)]
        return block.kind in ("item", "row") and len(before) < 24 and not any(map(str.isalpha, before))

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end

    def part(self, start: int, end: int) -> "Mention":
        return self._replace(start=self.start + start, text=self.text[start:end])

    def with_what_stands_beside(self) -> "Mention":
        """What a drawn tree says of an entry, and a command's line with the variables that it sets."""
        line = self.sentence
        if self.form == "entry":
            return self._replace(form="sample", start=self.end, text=line.text[self.end - line.start :])
        if self.form == "command" and line.block.kind == "code":
            return self._replace(start=line.start, text=line.text.partition("# ")[0])
        return self

    def quoted(self, reach: int = 110) -> str:
        """The sentence on one line, without secrets, cut to the part around the mention."""
        at, end = self.start - self.sentence.start, reach + len(self.text)
        block = self.sentence.block
        table = "\n".join((*block.leads[-1:], block.text)) if block.kind == "row" else ""
        before = redact(self.sentence.text[max(0, at - 3000) : at], table)
        after = redact(self.sentence.text[at : at + 3000], table)
        before = f"…{before[-reach:]}" if len(before) > reach else re.sub(r"^[\s>]*(?:[-*+]|\d+\.|#+) ", "", before)
        after = f"{after[:end]}…" if len(after.rstrip()) > end else after
        return one_line(before + after)

    @property
    def before(self) -> str:
        """The last few words of its sentence before it."""
        at = self.start - self.sentence.start
        return self.sentence.text[max(0, at - 40) : at]

    @property
    def after(self) -> str:
        at = self.end - self.sentence.start
        return self.sentence.text[at : at + 40]

    def onward(self, length: int) -> str:
        """The sentence's text from here on."""
        at = self.start - self.sentence.start
        return self.sentence.text[at : at + length]

    @property
    def prose(self) -> str:
        return self.sentence.prose[self.start - self.sentence.start : self.end - self.sentence.start]

    @property
    def is_marked_as_code(self) -> bool:
        return "\0" in self.prose


def mentions(memory: Memory) -> Iterator[Mention]:
    lists: dict[int, list[Block]] = defaultdict(list)
    for block in blocks(memory):
        folders = _named_folders((*block.headings, *block.leads))
        if block.kind in ("item", "row"):
            lists[block.group].append(block)
        if block.kind == "code":
            yield from _in_fence(block, folders)
        elif not NOTE.match(block.text):
            yield from _in_prose(block, folders)
    for items in lists.values():
        first, last = items[0], items[-1]
        text = memory.text[first.start : last.start + len(last.text)]
        sentence = Sentence(first.start, text, "\0" * len(text), first)
        folders = _named_folders((*first.headings, *first.leads))
        yield Mention("list", first.start, text, sentence, folders, items=tuple(items))


def _in_prose(block: Block, folders: tuple[str, ...]) -> Iterator[Mention]:
    prose = _without_comments(blank_out(block.text, block.spans, block.start))
    spans = block.spans[::-1]
    for start, end in keyed_spans(prose, block):
        sentence = Sentence(block.start + start, block.text[start:end], prose[start:end], block)
        visible = sentence.prose.strip("\1 \t\r\n")
        if visible and "\1" not in visible:
            yield Mention("sentence", sentence.start, sentence.text, sentence)
        while spans and spans[-1].start < block.start + end:
            span = spans.pop()
            if prose[span.start - block.start] != "\1":
                yield from _in_span(span, sentence, folders)
                if span.kind == "code" and "/" in span.text:
                    folders = (*_named_folders([f"`{span.text}`"]), *folders)[:4]
        yield from _words(sentence, folders)


def _without_comments(prose: str) -> str:
    """HTML comments, which hosts do not show the agent, overwritten so that offsets still hold."""
    closed = prose.rfind("-->") + 3
    if "<!--" not in prose[:closed]:
        return prose
    return re.sub(r"<!--.*?-->", lambda found: "\1" * len(found[0]), prose[:closed], flags=re.S) + prose[closed:]


def _in_span(span: Span, sentence: Sentence, folders: tuple[str, ...]) -> Iterator[Mention]:
    if span.kind == "link" and "#" in span.text and (span.target or span.text[0] == "#"):
        yield Mention("fragment", span.start, span.text, sentence, folders)
    if span.kind == "link" and span.target:
        path = span.text.removeprefix("mdc:")  # Cursor's way to link from the root
        yield Mention("link", span.end - len(path), path.partition("#")[0], sentence, folders)
    elif span.kind == "code" and len(span.text) <= 500:
        yield Mention("code", span.start, span.text, sentence, folders)
        if span.text.split()[1:] and shell.is_command(span.text):
            yield from _in_command_line(span.text, span.start, sentence, folders)


def _words(sentence: Sentence, folders: tuple[str, ...]) -> Iterator[Mention]:
    for found in _WORD.finditer(sentence.prose) if _UNUSUAL.search(sentence.prose) else ():
        word = found[0].rstrip(".-+~")
        if len(word) <= 300 and len(word) > 2 and _UNUSUAL.search(word) and "://" not in word:
            is_import = word.startswith("@") and "." in word
            start = sentence.start + found.start() + is_import
            yield Mention("import" if is_import else "word", start, word[is_import:], sentence, folders)


def _in_fence(block: Block, folders: tuple[str, ...]) -> Iterator[Mention]:
    """Shell commands and drawn trees are taken apart. Code in any other language is left in lines."""
    if block.language not in (*_SHELLS, *_PLAIN):
        for line in re.finditer(r"(?m)^(?![\s>]*(?:```|~~~))[^\r\n]{1,300}", block.text):
            sentence = Sentence(block.start + line.start(), line[0], "\0" * len(line[0]), block)
            yield Mention("sample", sentence.start, line[0], sentence, folders)
        return
    lines = [
        found
        for found in re.finditer(r"[^\r\n]+", block.text)
        if not re.match(r"[\s>]*(?:```|~~~|stilltrue \d)", found[0])
    ]
    entries = tree_entries([line[0] for line in lines])
    drawing = tuple(entry.path for entry in (entries or {}).values())[:60]
    passed_over = shell.not_commands([line[0] for line in lines])
    for number, line in enumerate(lines):
        start, text = block.start + line.start(), line[0][:SENTENCE_LIMIT]
        code, mark, comment = text.partition("# ")
        if entries and (entry := entries.get(number)):
            end = entry.column + len(entry.name)
            sentence = Sentence(start, text, "\0" * end + text[end:], block)
            yield Mention("entry", start + entry.column, entry.name, sentence, (entry.parent, *folders), drawing)
        elif entries is not None:
            yield Mention("sample", start, text, Sentence(start, text, text, block), folders)
        elif number in passed_over:
            continue
        elif block.language in _SHELLS or shell.is_command(code):
            sentence = Sentence(start, text, "\0" * len(code) + mark + comment, block)
            if comment:
                yield Mention("sentence", start + len(code), mark + comment, sentence)
                yield from _words(sentence, folders)
            if _ASSIGNMENT.fullmatch(code):
                yield Mention("sample", start, code, sentence, folders)
            if continued := _CONTINUED.match(block.text, line.start()):
                yield from _in_later_lines(continued[0], start, block, folders)
            folders = yield from _in_command_line(code, start, sentence, folders)
        else:
            sentence = Sentence(start, text, text, block)
            yield Mention("sample", start, text, sentence, folders)
            yield from _words(sentence, folders)


def _in_later_lines(command: str, start: int, block: Block, folders: tuple[str, ...]) -> Iterator[Mention]:
    """The arguments that a command has after a backslash has ended its first line."""
    sentence, second = Sentence(start, command, "\0" * len(command), block), start + command.index("\n")
    found = _in_command_line(re.sub(r"\\(?=\r?\n)", " ", command), start, sentence, folders)
    return (mention for mention in found if mention.form == "argument" and mention.start > second)


def _in_command_line(
    line: str, start: int, sentence: Sentence, folders: tuple[str, ...]
) -> Generator[Mention, None, tuple[str, ...]]:
    """Returns the folders in force afterwards, since a `cd` outlasts its line."""
    for command in shell.commands(line):
        first, last = command[0], command[-1]
        yield Mention(
            "command", start + first.start, line[first.start : last.start + len(last.text)], sentence, folders
        )
        entered = shell.folder_of(command)
        for word in shell.inputs(command):
            within = (f"{entered.text.rstrip('/')}/",) if entered and entered.start < word.start else ()
            yield Mention("argument", start + word.start, word.text, sentence, (*within, *folders))
        if first.text == "cd" and command[1:]:
            folders = (command[1].text.rstrip("/") + "/", *folders)[:4]
    return folders


def _named_folders(texts: Sequence[str]) -> tuple[str, ...]:
    named = (
        name
        for text in texts
        if "/" in text
        for name in re.findall(r"(?<![^\s`(*])[\w.@-]{1,80}/[\w./@-]{0,200}", text)
    )
    folders = [name.rpartition("/")[0] if "." in name.rpartition("/")[2] else name.rstrip("/") for name in named]
    return tuple(dict.fromkeys(reversed(folders)))[:4]
