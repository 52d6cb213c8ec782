"""Words the finding that a diff put one word in another's place, unless the new one may be a password."""

import re
from functools import lru_cache

from stilltrue.store.secrets import speaks_of_a_secret
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.replacements import lines_with
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof, differs_in_secret

_PASSED_AS_A_PASSWORD = re.compile(r"(?i)[\w-]pass\W{1,3}\0|^(?!.*\bcargo ).*?\s-[pa] ?['\"]?\0(?!:\d)")
_ADDRESS = re.compile(r".+@.+\.[a-z]+")


def in_its_place(now: str, change: FileChange, mention: Mention, proof: Proof, lookup: Lookup) -> Outcome:
    """The finding that a change put `now` where a mention's word stood."""
    if may_be_a_password(now, change, mention, lookup):
        return differs_in_secret(change.path, change)._replace(proof=proof)
    return Outcome("differs", f"{change.path} has {now} in its place", change.path, now, change, proof)


def may_be_a_password(now: str, change: FileChange, mention: Mention, lookup: Lookup) -> bool:
    """Whether the text around either word speaks of a secret, and the new one is no address, share or version."""
    is_a_version, is_told_in_the_file = _as_a_file_has_it(now, lookup.text(change.path, change.new))
    is_a_share = mention.after[:1] == "%" and re.fullmatch(r"[\d.]+", now)
    if is_a_version or is_a_share or (_ADDRESS.fullmatch(mention.text) and _ADDRESS.fullmatch(now)):
        return False
    block, sentence = mention.sentence.block, mention.sentence.text.replace(mention.text, "\0")
    return is_told_in_the_file or any(map(_tells_of_one, (sentence, *block.headings[-1:], *block.leads[-1:])))


@lru_cache(maxsize=64)
def _as_a_file_has_it(word: str, text: str) -> tuple[bool, bool]:
    """Whether all its lines give it as a version, and whether any gives it as a secret."""
    lines = [line.replace(word, "\0") for line in lines_with(text, word)]
    is_a_version = bool(lines) and all(re.search(r"(?i)version[\W_]{1,8}v?\0", line) for line in lines)
    return is_a_version, any(map(_tells_of_one, lines))


def _tells_of_one(line: str) -> bool:
    """In the line, a NUL stands for the word."""
    return speaks_of_a_secret(line) or bool(_PASSED_AS_A_PASSWORD.search(line))
