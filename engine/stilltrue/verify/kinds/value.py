"""Stated values of constants and settings: `MAX_RETRIES = 3`, "`timeout_ms` defaults to 500"."""

import re
from collections.abc import Iterator

from stilltrue.evidence.syntax import is_test, occurrences
from stilltrue.evidence.tree import Tree
from stilltrue.verify.mentions import Mention
from stilltrue.verify.reference import Lookup, Outcome, Reference, part

FORMS = ("sentence",)
_NUMBER = r"-?\d+(?:[_,]\d{3})*(?:\.\d+)?"
_STATED = re.compile(
    rf"""(?<![\w$-])(?P<name>(?:--)?[A-Za-z_][\w-]{{2,60}}|[Ll]ine[ ]length)(?P<closed>[`*"]{{0,3}})
    (?:[ ]?[=:][ ]?|[ ]\|[ ]|[ ](?:is(?:[ ]set[ ]to)?|of|defaults[ ]to)[ ]
      |[ ]\((?:default:?[ ]|currently[ ]|=[ ]?)?)
    [`*]{{0,3}}
    (?P<value>{_NUMBER}(?:px|ms|s|rem)?|"[^"\n]{{1,60}}"|'[^'\n]{{1,60}}'|(?<=[=`])[A-Za-z][\w.-]{{0,60}}(?<!\.))
    (?![\w(/%<-]|\.\w|[ ]?[*×+][ ]?\d)""",
    re.X | re.A,
)
_ASSIGNMENT = re.compile(
    rf"""["']?\]?(?:(?::[ ]?[\w<>\[\].|& ]{{1,40}}?|[ ]\w+)?[ \t]*(?::?=|:-?|=>|\?\?|\|\|)
      |,(?=.*\))|[ \t]+(?=\d+$))[ \t]*
    (?:Field\((?:default=)?)?(?P<value>{_NUMBER.replace(",", "")}(?:px|ms|s|rem)?|"[^"]*"|'[^']*'|[A-Za-z][\w.-]*)
    [fLu]?[ \t]*(?:[,;)}}]|\#|//|as[ ]const|$)""",
    re.X | re.A,
)
_LINE_LENGTH = (
    "line-length",
    "line_length",
    "max-line-length",
    "max_line_length",
    "printWidth",
    "lineWidth",
    "max_width",
)
_CONFIGURATION = (".yml", ".yaml", ".toml", ".ini", ".cfg", ".properties", ".sh", ".example")


def extract(mention: Mention) -> Iterator[Reference]:
    if not re.search(r"[\d=]|_[A-Z]", mention.text):
        return
    at = 0
    while found := _STATED.search(mention.text, at):
        name, value, at = found["name"], found["value"], found.end("name")  # in "cap: `MAX = 3`" a value is a name
        in_code = mention.prose[found.start()] == "\0"
        is_constant = bool(re.fullmatch(r"_?[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+", name))
        is_setting = (
            in_code and bool(re.search(r"\w[_-]\w|[a-z][A-Z]", name) or "=" in found[0]) and value[-1] not in "\"'"
        )
        if is_constant or " " in name or (is_setting and not name.startswith("--") and re.match(_NUMBER, value)):
            names = _LINE_LENGTH if " " in name else (name,)
            yield Reference("value", part(mention, *found.span()), name, value, names)


def check(reference: Reference, lookup: Lookup) -> Outcome | None:
    stated, snapshot = _canonical(reference.detail), lookup.snapshot
    files = list(dict.fromkeys(path for name in reference.names for path in lookup.code.files_with(name)))[:30]
    files = [path for path in files if not is_test(path)] or files

    def held(tree: Tree) -> bool:
        return any(_canonical(value) == stated for _, value in _assignments(reference, files, tree))

    assigned = list(_assignments(reference, files, snapshot.tree))
    if where := next((path for path, value in assigned if _canonical(value) == stated), None):
        return Outcome("ok", f"as in {where}")
    assigned = [(path, value) for path, value in assigned if _is_number(value) == _is_number(reference.detail)]
    if not assigned or _is_an_override(reference):
        return None
    broke = snapshot.broke({path for path, _ in assigned}, held)
    where, now = next((pair for pair in assigned if broke and pair[0] == broke.path), assigned[0])
    is_constant = reference.target.isupper() and not where.endswith(_CONFIGURATION) and " = " in reference.mention.text
    if broke or (is_constant and len({_canonical(value) for _, value in assigned}) == 1):
        now = now.strip("\"'")
        return Outcome("differs", f"{where} has {now}", where, now, broke)
    return None


def _assignments(reference: Reference, files: list[str], tree: Tree) -> Iterator[tuple[str, str]]:
    """The literals that the files give the name."""
    for path in files:
        for name in reference.names:
            for place in occurrences(tree.text(path), name, path):
                found = _ASSIGNMENT.match(place.after)
                is_default = place.before[-1:] in "\"'" and re.search(r"(?i)env|get", place.before)
                if found and ("," not in found[0][:3] or is_default or found.start("value") > 3):
                    value = found["value"]
                    is_word = value[0].isalpha() and value.lower() not in ("true", "false")
                    if not is_word or path.endswith(_CONFIGURATION) or ".env" in path:
                        yield path, value


def _is_an_override(reference: Reference) -> bool:
    """`DEBUG=1 make test` and "set `LOG_LEVEL=debug`" say what to pass, not what the value is."""
    mention = reference.mention
    at = mention.start - mention.sentence.start
    before, after = mention.sentence.text[:at][-30:].lower(), mention.sentence.text[at + len(mention.text) :][:3]
    is_told = re.search(r"\b(?:set|setting|export|with|use|pass|when|if|try|or)\W{1,4}$", before)
    return bool(
        is_told
        or ("=" in mention.text and " " not in mention.text and re.match(r" [\w.]", after) and "`" in before[-1:])
    )


def _is_number(value: str) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+", _canonical(value)))


def _canonical(value: str) -> str:
    value = value.strip("\"'").lower()
    if number := re.fullmatch(rf"({_NUMBER})(?:px|ms|s|rem)?", value):
        return f"{float(re.sub('[_,]', '', number[1])):f}"
    return value
