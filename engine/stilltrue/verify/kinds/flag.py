"""Command-line flags, and CSS custom properties, which are spelled alike."""

import re
from collections.abc import Iterator

from stilltrue.evidence.syntax import Occurrence
from stilltrue.verify.mentions import Mention
from stilltrue.verify.names import look_for
from stilltrue.verify.reference import Lookup, Outcome, Reference, part

_FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9]*(?:-[a-z0-9]+)*(?![\w*{-])")
_OTHERS = re.compile(
    r"\W*(?:git|gh|npm|pnpm|yarn|npx|pip|docker|kubectl|curl|pytest|ruff|eslint|tsc|dotnet|gradle|mvn)\b"
)


def extract(mention: Mention) -> Iterator[Reference]:
    if mention.form in ("code", "word", "argument") and "--" in mention.text:
        for found in _FLAG.finditer(mention.text):
            yield Reference("flag", part(mention, *found.span()), found[0], names=_spellings(found[0]))


def check(reference: Reference, lookup: Lookup) -> Outcome | None:
    flag, *derived = reference.names
    if lookup.code.find(flag):
        return Outcome(
            "ok", ours=any(use.is_definition for _, use in zip(range(50), _uses(flag, lookup), strict=False))
        )
    if any(_declares(name, lookup) for name in derived):
        return Outcome("ok", ours=False)
    outcomes = [
        look_for(name, lookup)
        for name in reference.names
        if name == flag or (len(derived) > 1 and not lookup.code.find(name))
    ]
    gone = next((outcome for outcome in outcomes if outcome.broke), None)
    if gone and not _is_another_programs(reference.mention) and _was_declared(flag, gone, lookup):
        return gone
    is_listed = reference.mention.form != "argument" and reference.mention.sentence.text.count("--") > 1
    return Outcome("uncheckable", "not defined here; it may be a third party's", suspect=is_listed and not gone)


def _spellings(flag: str) -> tuple[str, ...]:
    """Many libraries make `--dry-run` out of "dry-run", `dry_run` or `dryRun`, and `--no-color` out of `color`."""
    words = flag.removeprefix("--").removeprefix("no-").split("-")
    camel = words[0] + "".join(map(str.title, words[1:]))
    return tuple(dict.fromkeys([flag, flag[2:], "-".join(words), "_".join(words), camel]))


def _uses(name: str, lookup: Lookup) -> Iterator[Occurrence]:
    return (use for _, use in lookup.code.uses(name))


def _declares(name: str, lookup: Lookup) -> bool:
    """A common word counts only where it is quoted or defined."""
    uses = zip(range(200), _uses(name, lookup), strict=False)
    return any(
        not name.isalpha() or not name.islower() or use.is_definition or use.before[-1:] in "\"'" for _, use in uses
    )


def _is_another_programs(mention: Mention) -> bool:
    line = mention.sentence.text[: mention.start - mention.sentence.start][-200:].rpartition("`")[2]
    return bool(_OTHERS.match(line)) and " -- " not in line


def _was_declared(flag: str, gone: Outcome, lookup: Lookup) -> bool:
    """A flag that a script or a workflow merely passed to some other program was never ours."""
    assert gone.broke
    text = lookup.snapshot.text(gone.broke.path, gone.broke.old)
    if gone.broke.path.endswith((".json", ".yml", ".yaml", ".toml", "Makefile", "Dockerfile")):
        return False
    return flag not in text or bool(re.search(rf"""["'|]{flag}\b|-\w[,|] ?{flag}\b|{flag}[:)]""", text))
