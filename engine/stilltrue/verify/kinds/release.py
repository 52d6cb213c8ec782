"""Checks a release number that the build files hold: the project's own version, or a tool's that a script pins.

History ties the two: a build file had this number when the sentence was written, and a commit put another there.
"""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Self

from stilltrue.store.dates import find_date
from stilltrue.verify.evidence import manifests
from stilltrue.verify.evidence.replacements import lines_with
from stilltrue.verify.evidence.syntax import is_code, is_test
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.kinds._disclose import may_be_a_password
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof, differs, differs_in_secret
from stilltrue.verify.reference import Reference

_STAGE = r"-(?:[a-z]+|SNAPSHOT|RC)\.?\d*|(?:a|b|rc|\.dev|\.post)\d+"
_NUMBER = re.compile(rf"(?:(?<![\w./-])v?|(?<=\w-v))(\d{{1,4}}\.\d{{1,4}}\.\d{{1,5}}(?:{_STAGE})?)(?![\w+]|\.\d)", re.A)
_ANOTHER_TIME = re.compile(
    r"(?i)\b(?:since|in|from|of|before|until|after|to|than|e\.g|like|example|was|added|introduced|fixed|removed|bump"
    r"|against|tag|minimum|least|→|->)\b[\W_]{0,6}(?:\w+\W{1,3})?$"
)
_TELLS_OF_IT = re.compile(r"\W{0,3} ?(?:→|->|etc\b|(?:add|introduc|remov|fix|br[eo]|chang|or |and |was )|以降|から)")
_BUILD_FILE = re.compile(
    r"(?i)^(?:[^/]+|\.github/workflows/[^/]+|(?:.*/)?(?:[^/]*version[^/]*|__init__\.py|[^/]+\.(?:props|gemspec|psd1)))$"
    r"|(?:^|/)(?:package\.json|pyproject\.toml|Cargo\.toml|pubspec\.yaml|plugin\.json|manifest\.json|pom\.xml)$"
)
_ROOT_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "pubspec.yaml", "VERSION")
_CURRENT = re.compile(
    r"(?i)^\W*(?:current |latest )?(?:version|release)\W*v?$|^\W*(?:(?:status|current)\W+[a-z ]+\(|current )v$"
)
_AFTER_A_FEATURE = re.compile(r" [a-z]+ \(v$")
"""As in "Scan limits (v3.7.1)". After a name, the number is that of the thing itself."""
_MONTH = re.compile(r"\b(?:(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]* 20\d\d|20\d\d-\d\d)\b")
_MOST_FILES = 80
_LONGEST_STATEMENT = 10
"""In words."""
_LONGEST_PARAGRAPH = 400
"""In characters. A longer one tells a story."""


class Release(Reference):
    FORMS = ("sentence", "command")
    IS_A_FALLBACK = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        for found in _NUMBER.finditer(mention.text):
            if not dates_an_event(mention.part(*found.span())):
                yield cls(mention.part(*found.span(1)), found[1], stated=found[1])

    @property
    def names(self) -> tuple[str, ...]:
        return (self.stated,)

    def check(self, lookup: Lookup) -> Outcome | None:
        own = self._own_manifests(lookup)
        files = own or _build_files(lookup)
        if any(self._is_in(lookup.tree, path) for path in files):
            return Outcome("ok")
        if not lookup.find(self.stated) and (removal := lookup.removal(self.stated)):
            files = list({place.path for place in removal.places if not is_test(place.path)})  # any script may pin one
        age = lookup.anchor(self.mention).age
        then = lookup.as_of(age, lookup.changed_since(age, files))
        had_it = own or [path for path in then.files if self._is_in(then, path)]
        broke = lookup.broke(had_it, lambda tree: any(self._is_in(tree, path) for path in had_it))
        now = lookup.renamed_to(self.stated, broke) if broke else None
        if not (broke and now and _NUMBER.fullmatch(now)):
            return None
        if may_be_a_password(now, broke, self.mention, lookup):
            return differs_in_secret(broke.path, broke)._replace(proof=Proof.SLIGHT)
        is_a_placeholder = self.stated == "0.0.0"  # every package has it until its first release
        return differs("version", now, broke.path, broke)._replace(
            proof=Proof.HINT if self._is_a_record or is_a_placeholder else Proof.HISTORY
        )

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        """Several files may have had the number, and some be bumped less often. It is not copied if they disagree."""
        age = lookup.anchor(self.mention).age
        then = lookup.as_of(age, lookup.changed_since(age, _build_files(lookup)))
        for path in (path for path in then.files if self._is_in(then, path)):
            broke = lookup.broke([path], partial(self._is_in, path=path))
            if broke and lookup.renamed_to(self.stated, broke) not in (None, finding.now):
                return finding._replace(now=None)
        return finding

    def _own_manifests(self, lookup: Lookup) -> list[str]:
        """The root's, if the sentence gave their version as the current one. Other files may lag, or keep a log."""
        if not self._is_called_current:
            return []

        def has_had_it(path: str) -> bool:
            held = partial(self._is_in, path=path)
            return held(lookup.tree) or bool(lookup.broke_since(self.mention, [path], held))

        return [path for path in _ROOT_MANIFESTS if path in lookup.tree and has_had_it(path)]

    @property
    def _is_a_record(self) -> bool:
        """Whether it tells what was so at one release: it is dated, long, a heading, or a list of releases."""
        sentence = self.mention.sentence
        block, around = sentence.block, " ".join((sentence.text, *sentence.block.headings)).replace("_", "-")
        is_dated = _MONTH.search(around) or find_date(around)
        series = {one for one in _NUMBER.findall(sentence.text) if abs(_major(one) - _major(self.stated)) < 2}
        is_long = sentence.length > 2 * _LONGEST_STATEMENT or len(series) > 1
        is_in_a_story = block.kind == "paragraph" and len(block.text) > _LONGEST_PARAGRAPH
        is_long = is_long or (is_in_a_story and "version" not in sentence.words)
        leads_an_item = block.kind == "item" and not self.mention.before.strip("-*+` v")
        dates_a_feature = _AFTER_A_FEATURE.search(self.mention.before) and "version" not in sentence.words
        heads_a_release = block.kind == "heading" and sentence.words[:1] != ["current"]
        is_a_title = heads_a_release or (dates_a_feature and not self._is_called_current)
        return bool(is_dated or is_a_title) or is_long or leads_an_item

    @property
    def _is_called_current(self) -> bool:
        """As in "Version: 4.1.7" and "Current commands (v4.1.7)". Without that `v`, it is as often a library's."""
        return bool(_CURRENT.search(self.mention.before))

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        """In a longer sentence, an aside or a command, the number dates an event or is an example."""
        sentence = self.mention.sentence
        is_an_aside = f"({self.stated})" in sentence.text.replace("(v", "(") and "version" not in sentence.words
        return self.mention.form != "command" and 0 < sentence.length <= _LONGEST_STATEMENT and not is_an_aside

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        """The hash that pins a release would have to change with it."""
        return finding.now.removeprefix("v") if finding.now and self.mention.after[:1] != "@" else None

    def _is_in(self, tree: Tree, path: str) -> bool:
        """Whether the file has the number, on a line that shares a word with the sentence or sets a version."""
        words = {*re.findall(r"[a-z]{3,}", self.mention.sentence.text.lower()), "version"}
        lines = (line.lower() for line in lines_with(tree.text(path), self.stated) if not line.startswith("# "))
        return any(line == self.stated or any(word in line for word in words) for line in lines)


def dates_an_event(number: Mention) -> bool:
    """As in "since 2.1.0" and "1.4 added it", which stay true after the next release."""
    return bool(_ANOTHER_TIME.search(number.before) or _TELLS_OF_IT.match(number.after))


def _major(number: str) -> int:
    return int(number.partition(".")[0])


@lru_cache(maxsize=1 << 16)
def _is_a_build_file(path: str) -> bool:
    return bool(_BUILD_FILE.search(path)) and manifests.is_ours(path)


@lru_cache(maxsize=1)
def _build_files(lookup: Lookup) -> list[str]:
    """The files at the root, manifests, workflows and version files, the shallowest first."""
    files = (path for path in lookup.tree.files if _is_a_build_file(path))
    ours = (path for path in files if (is_code(path) or path == "version.txt") and not is_test(path))
    return sorted(ours, key=lambda path: path.count("/"))[:_MOST_FILES]
