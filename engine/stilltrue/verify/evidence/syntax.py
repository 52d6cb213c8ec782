"""Just enough about source code, in any language, to tell a definition from a use and a use from a comment."""

import re
import string
from bisect import bisect
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from stilltrue.verify.evidence.definitions import Definition, definitions

_NOT_CODE = re.compile(
    r"\.(?:mdc?|markdown|mdx|rst|adoc|org|txt|log|jsonl|ndjson|csv|tsv|lock|sum|map|svg|snap|patch|diff|orig|bak"
    r"|min\.\w+|png|jpe?g|gif|webp|ico|pdf|zip|gz|jar|woff2?|ttf|otf|mp[34]|wav|wasm|so|dll|exe|bin|db|sqlite3?)$"
    r"|-lock\.\w+$|(?:^|/)(?:node_modules|\.yarn|\.specstory|\.beads|\.taskmaster)/"
    r"|(?:^|/)(?:\.\w+rules|changelog|changes|news)$"
    r"|(?:^|/)\.claude/settings|(?:^|/)(?:changelog|release[-_]?notes)\.(?:json|ya?ml|html)$"
)
_TEST = re.compile(r"(?:^|[/._-])(?:tests?|specs?|__tests__|e2e|fixtures?|testdata|examples?|mocks?)[/._-]|Tests?[./]")
_OF_A_DESK = re.compile(r"\.\w+ignore$|(?:^|/)\.(?:vscode|idea)/")
_OF_SECRETS = re.compile(
    r"(?i)(?:^|/)(?:\.env(?!.*(?:example|sample))|\.npmrc|\.netrc|\.pypirc|id_[re])|\.(?:pem|key|p12|tfvars)$"
    r"|(?:secrets?|credentials)\.(?:json|ya?ml|toml|ini)$"
)
_HASH = "py pyi rb rake sh bash zsh fish yml yaml toml ex exs pl r jl nix cfg ini conf mk cmake ps1 tf env example gd"
_DASH = "sql lua hs elm"
_LINE_COMMENTS = {"erl": "%", "hrl": "%", "clj": ";", "el": ";", "json": "\0", "css": "\0", "html": "\0", "xml": "\0"}
_LINE_COMMENTS |= dict.fromkeys(_HASH.split(), "#") | dict.fromkeys(_DASH.split(), "--")
_KEYWORD = re.compile(
    r"(?:\b(?:def[a-z]{0,7}|class|function\*?|func|fun|fn|struct|enum|interface|type|typealias|trait|const|let|var|val"
    r"|static|module|mod|namespace|record|protocol|object|actor|message|service|rpc|model|case|define|TABLE|EXISTS)"
    r"|\bfunc \([^()]*\))[ \t]+(?:self\.|mut )?[&*$]?$"
)
_EXPORTED = re.compile(
    r"[ \t]*(?:(?:export|default|pub|public|private|protected|static|readonly|async|get|set)[ \t]+)+"
)
_WITH_ACCESS = re.compile(r"[ \t]*(?:public|private|protected|internal) (?!override\b)[^=(]+ ")
_ASSIGNED = re.compile(r"[\"']?\??[ \t]*(?::(?!:)|=(?![=>]))|[ \t]+[\w.\[\]*]+[ \t]*(?:=|`|$)")
_SIGNATURE = re.compile(r"(?:<.*>)?[ \t]*(?:\(\) ?\{|\(.*(?:\{|->)[ \t]*$)")
_TYPED = re.compile(
    r"[ \t]*+(?!(?:return|await|new|else|throw|yield|import|from|if|while|for|case|and|or|not|with|raise|assert)\b)"
    r"(?:[\w<>\[\]?,.:]+[ \t*&]+){1,5}"
)
_PLAIN_USE = re.compile(r"""(?:[.(=!+%/"']|->|\b(?:return|await|new))\s*$|^\s*(?:import|from|using|use)\b""")
_IN_A_NAME = frozenset(string.ascii_letters + string.digits + "_")
_IN_A_DASHED_NAME = _IN_A_NAME | {"-"}
_LINE_LIMIT = 400
_BLOCK_LIMIT = 60
_FILES_PARSED = 2


class Role(IntEnum):
    """How far an occurrence shows that a name is this repository's own."""

    USE = 0
    ARGUMENT = 1
    """A named argument or an object's key. It is a library's, unless the code also reads it."""
    KEY = 2
    """A string or a field: more often ours than not."""
    DEFINITION = 3


class Occurrence(NamedTuple):
    path: str
    text: str
    """The whole file."""
    name: str
    offset: int
    before: str
    """The rest of its line, on either side."""
    after: str

    @property
    def line(self) -> str:
        return f"{self.before}{self.name}{self.after}".strip()

    @property
    def role(self) -> Role:
        """The parser says what is a definition. The line alone tells the rest, and all in a language that it lacks."""
        apparent = self.apparent_role
        if self._is_plainly_no_definition or (defined := definitions(self.path, self.text)) is None:
            return apparent
        if self.offset in defined:
            return Role.DEFINITION
        if apparent < Role.DEFINITION:
            return apparent
        if self.follows_a_keyword:  # in a macro or a template
            return Role.KEY
        if _WITH_ACCESS.fullmatch(self.before) and self.after.startswith("("):  # past syntax that the parser lacks
            return Role.KEY
        return Role.ARGUMENT if _ASSIGNED.match(self.after) else Role.USE

    @property
    def definition(self) -> Definition | None:
        """What the parser says that it defines here."""
        return None if self._is_plainly_no_definition else (definitions(self.path, self.text) or {}).get(self.offset)

    @property
    def _is_plainly_no_definition(self) -> bool:
        """Whether the line alone shows it, which spares parsing the file."""
        apparent = self.apparent_role
        if apparent < Role.DEFINITION and _PLAIN_USE.search(self.before) and "fun " not in self.before:
            return True
        is_minified = len(self.before) + len(self.after) >= _LINE_LIMIT
        return apparent == Role.USE and (self.is_quoted or is_minified)

    @property
    def is_in_a_longer_number(self) -> bool:
        """As 21 is in 1.21.4."""
        return self.name[0].isdigit() and bool(re.search(r"\d\.$", self.before) or re.match(r"\.\d", self.after))

    @property
    def is_quoted(self) -> bool:
        """Whether it stands inside a string."""
        return any(self.before.count(quote) % 2 for quote in "\"'`")

    @property
    def is_a_trace(self) -> bool:
        """Whether it is a word in a message or in a test's string, both of which can outlive what they name."""
        if not self.is_quoted or self.before.rfind("{") > max(map(self.before.rfind, "}\"'`")):
            return False
        is_among_words = self.before[-1:] not in "\"'`$." and " " in self.before[-1:] + self.after[:1]
        return is_among_words or is_test(self.path)

    @property
    def follows_a_keyword(self) -> bool:
        """Whether it comes after `def`, `class` or the like, outside an import."""
        return _ends_in_a_keyword(self.before) and not self.before.lstrip().startswith("import")

    @property
    def apparent_role(self) -> Role:
        """The role that its line suggests, with no parser."""
        if _ends_in_a_keyword(self.before):
            return Role.DEFINITION if self.follows_a_keyword else Role.USE
        opening = self.before.rstrip("\"'")
        if not opening.strip():
            is_argument = self.after.rstrip().endswith(",") or opening != self.before
            if _SIGNATURE.match(self.after) or (_ASSIGNED.match(self.after) and not is_argument):
                return Role.DEFINITION
            return self._if_quoted() or (Role.ARGUMENT if _ASSIGNED.match(self.after) else Role.USE)
        is_typed = (
            _TYPED.fullmatch(opening)
            and opening.rstrip()[-1] not in ":,"
            and self.after.lstrip()[:1] in ("(", "=", "{", ";", ":")
        )
        return Role.DEFINITION if is_typed or _EXPORTED.fullmatch(opening) else self._if_quoted()

    def _if_quoted(self) -> Role:
        is_quoted = self.before[-1:] in ("'", '"') and self.after[:1] == self.before[-1:]
        is_field = self.before.endswith(("self.", "this.", "env.", "@", "$", "${")) and not self.after.startswith("(")
        return Role.KEY if is_quoted or is_field else Role.USE


@lru_cache(maxsize=1 << 16)
def is_code(path: str) -> bool:
    """Notes, docs and logs are left out of every search, or a note would prove itself."""
    return not _NOT_CODE.search(path.lower()) or path.endswith(("CMakeLists.txt", "requirements.txt"))


@lru_cache(maxsize=1 << 16)
def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


@lru_cache(maxsize=1 << 16)
def is_of_a_desk(path: str) -> bool:
    """Whether it holds ignore rules or an editor's settings, where nothing fails if a name is left behind."""
    return bool(_OF_A_DESK.search(path))


def holds_secrets(path: str) -> bool:
    """Whether a file's name says that it is where secrets are kept."""
    return bool(_OF_SECRETS.search(path))


def occurrences(text: str, name: str, path: str, limit: int = 40) -> Iterator[Occurrence]:
    """Where `name` stands as a whole word, outside comments and docstrings."""
    extension = path.rpartition("/")[2].rpartition(".")[2].lower()
    marker = _LINE_COMMENTS.get(extension, "//" if "." in path.rpartition("/")[2][1:] else "#")
    at = -1
    while limit and (at := text.find(name, at + 1)) >= 0:
        end = at + len(name)
        if is_whole(text[at - 1 : at], name, text[end : end + 1]):
            limit -= 1
            before = text[max(0, at - _LINE_LIMIT) : at].rpartition("\n")[2]
            if not (_after_marker(before, marker) or _in_block_comment(text, at, extension, marker)):
                yield Occurrence(path, text, name, at, before, text[end : end + _LINE_LIMIT].partition("\n")[0])


def strongest(places: Iterable[Occurrence]) -> tuple[Occurrence, Role] | None:
    """The place that best shows a name to be this repository's own. The parser reads only the likeliest files."""
    others = []
    for place in places:
        if place.follows_a_keyword:
            return place, Role.DEFINITION
        others.append(place)
    others.sort(key=lambda place: -place.apparent_role)
    parsed = list(dict.fromkeys(place.path for place in others))[:_FILES_PARSED]
    best = None
    for place in others:
        role = place.role if place.path in parsed else min(place.apparent_role, Role.KEY)
        if role == Role.DEFINITION:
            return place, role
        if not best or role > best[1]:
            best = place, role
    return best


def is_whole(before: str, name: str, after: str) -> bool:
    """Whether `name`, between these two characters, is no part of a longer name."""
    joiners = _IN_A_DASHED_NAME if "-" in name else _IN_A_NAME
    return before not in joiners and after not in joiners


def without_style(code: str) -> str:
    """Code without what a formatter changes: spaces, the kind of quote, and commas and semicolons at an end."""
    return "".join(code.split()).replace("'", '"').replace(",)", ")").replace(",]", "]").replace(",}", "}").rstrip(",;")


def block_at(text: str, offset: int) -> str:
    """The line at `offset` with the lines indented under it: a definition and its body."""
    start = text.rfind("\n", 0, offset) + 1
    first, *rest = text[start : start + _BLOCK_LIMIT * _LINE_LIMIT].split("\n")[:_BLOCK_LIMIT]
    lines, indent = [first], len(first) - len(first.lstrip())
    for line in rest:
        if line.strip() and len(line) - len(line.lstrip()) <= indent and line.lstrip()[0] not in "{)":
            break
        lines.append(line)
    return "\n".join(lines).rstrip()


@lru_cache(maxsize=4096)
def _ends_in_a_keyword(before: str) -> bool:
    return before.endswith((" ", "\t", ".", "&", "*", "$")) and bool(_KEYWORD.search(before[-120:]))


def _after_marker(before: str, marker: str) -> bool:
    at = before.find(marker)
    while at >= 0:
        code = before[:at]
        if code[-1:] in ("", " ", "\t", ";") and not any(code.count(quote) % 2 for quote in "\"'`"):
            return not before[at:].startswith("//go:")
        at = before.find(marker, at + len(marker))
    return False


@lru_cache(maxsize=256)
def _offsets(text: str, mark: str) -> list[int]:
    return [found.start() for found in re.finditer(re.escape(mark), text)]


def _marks_before(text: str, mark: str, at: int) -> tuple[int, int]:
    """How many times `mark` stands before an offset, and where it last does, or -1."""
    offsets = _offsets(text, mark)
    count = bisect(offsets, at - len(mark))
    return count, offsets[count - 1] if count else -1


def _in_block_comment(text: str, at: int, extension: str, marker: str) -> bool:
    if extension in ("py", "pyi", "ex", "exs"):
        count, opener = _marks_before(text, '"""', at)
        if count % 2 == 0:
            return False
        lead = text[max(0, opener - 200) : opener].removesuffix("r").rstrip(" \t")
        return not lead.strip() or lead.endswith("doc") or (lead[-1] == "\n" and lead.rstrip()[-1] not in "(,=")
    for opening, closing in (("/*", "*/"), ("<!--", "-->")) if marker != "#" and extension != "json" else ():
        _, opener = _marks_before(text, opening, at)
        if opener >= 0 and text[opener - 1 : opener] in " \t\n{" and text.find(closing, opener + 2, at) < 0:
            return True
    return False
