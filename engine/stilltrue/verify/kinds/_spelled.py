"""Writes a new word or value the way that the memory wrote the old one."""

import re

from stilltrue.verify.evidence.replacements import stands_in
from stilltrue.verify.evidence.values import NUMBER
from stilltrue.verify.mentions import Mention

_MEASURE = re.compile(rf"(?P<number>{NUMBER})(?P<unit>[a-z]*)")
_SAID_AGAIN = re.compile(r"""[`*"']*(?: ?\w+)? ?(?:\(|=|≈|, (?:or|i\.e\.,?) ) ?[~≈=]? ?(?:about )?\d""")
"""What follows a number that is given in another unit too: "5000 ms (5 seconds)"."""


def unless_said(new: str | None, mention: Mention) -> str | None:
    """None if the sentence has the new word too. It then compares the two, and would come to say one thing twice."""
    said = re.sub(r"(?<=\w)[-/](?=\w)", "_", mention.sentence.text)
    return None if not new or stands_in(said, re.sub(r"(?<=\w)[-/](?=\w)", "_", new)) else new


def goes_on_to_list(count: Mention, number: int) -> bool:
    """Whether the things that are counted follow, so that a new count would need a new item as well."""
    rest = count.onward(1000)[len(count.text) :]
    if re.match(r"[^\d.|]{0,30}[:(] ?\d", rest):  # "69 checks: 60 unit and 9 e2e"
        return True
    return rest.rstrip("* \r\n").endswith(":") or len(re.findall(r",|、", rest)) >= number - 2 > 0


def with_value(mention: Mention, stated: str, now: str | None) -> str | None:
    """The mention, which ends or starts with the stated value, with another in its place."""
    new = _like(stated, now) if now else None
    if not new or _SAID_AGAIN.match(mention.onward(len(mention.text) + 30), len(mention.text)):
        return None
    rest = mention.onward(500)[len(mention.text) :]
    if len(stated) > 2 and stated.isdigit() and re.search(rf" {stated}m?s\b", rest):
        return None  # the prose repeats it, where no repair would reach
    if not _MEASURE.fullmatch(new) and not unless_said(now, mention):
        return None
    if mention.text.endswith(stated):
        return mention.text.removesuffix(stated) + new
    return new + mention.text.removeprefix(stated)


def _like(stated: str, now: str) -> str | None:
    """The value with the quotes, unit, thousands separator and letter case of the stated one."""
    quote = stated[0] if stated[0] in "\"'" else ""
    old = stated.strip(quote)
    if re.search(r"""[`|"'\n]""", now) or (" " in now and not quote):
        return None
    if (ours := _MEASURE.fullmatch(old)) and (theirs := _MEASURE.fullmatch(now)):
        number = theirs["number"].replace("_", "")
        if (separator := re.search("[_,]", old)) and number.isdigit():
            number = f"{int(number):,}".replace(",", separator[0])
        now = number + (theirs["unit"] or ours["unit"])
    elif now.lower() in ("true", "false") and old.lower() in ("true", "false"):
        now = now.upper() if old.isupper() else now.title() if old.istitle() else now.lower()
    return quote + now + quote
