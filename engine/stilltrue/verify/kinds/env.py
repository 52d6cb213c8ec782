"""Environment variables, where the text shows that it means one. A bare `NAME` is checked as a symbol."""

import re
from collections.abc import Iterator

from stilltrue.verify.mentions import Mention
from stilltrue.verify.names import look_for
from stilltrue.verify.reference import Lookup, Outcome, Reference, part

FORMS = ("code", "command", "word")
_NAME = r"(?P<name>[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)"
_MARKED = re.compile(rf"(?:(?<![\w.-])\$\{{?|\benv\.|\bexport |environ\[.|getenv\(.){_NAME}\b")
_ASSIGNED = re.compile(rf"(?<![\w-]){_NAME}=")
_SAYS_SO = {"env", "environment", "envvar", "dotenv"}


def extract(mention: Mention) -> Iterator[Reference]:
    if "_" not in mention.sentence.text[:500] + mention.text:
        return
    sentence = mention.sentence
    if mention.form == "command" and sentence.block.kind == "code":  # its assignments stand before it
        mention = mention._replace(start=sentence.start, text=sentence.text[: mention.end - sentence.start][:500])
    found = [*_MARKED.finditer(mention.text), *_ASSIGNED.finditer(mention.text)]
    nearby = {*sentence.words[:200], *" ".join(sentence.block.headings[-1:]).lower().split()}
    if not found and not _SAYS_SO.isdisjoint(nearby):
        found = list(filter(None, [re.fullmatch(_NAME, mention.text)]))
    for match in found:
        yield Reference("env", part(mention, *match.span("name")), match["name"], names=(match["name"],))


def check(reference: Reference, lookup: Lookup) -> Outcome | None:
    """Programs read variables that they never spell out, so only history can show that one is missing."""
    return look_for(reference.target, lookup)._replace(suspect=False, where="")
