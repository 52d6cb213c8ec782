"""Dates as people spell them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_SPELLINGS = (
    r"(?P<year>(?:19|20)\d\d) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)",
    r"(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>20\d\d)",
    r"(?P<month>\d\d?)[/-](?P<day>\d\d?)[/-](?P<year>20\d\d)",
    r"(?P<day>\d\d?)[/-](?P<month>\d\d?)[/-](?P<year>20\d\d)",  # only reached when the first number is no month
    rf"(?P<day>\d\d?)(?:st|nd|rd|th)?[ -]{_MONTH},?[ -](?P<year>20\d\d)",
    rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>20\d\d)",
)


def find_date(text: str) -> date | None:
    """A calendar day that `text` names, if it names one."""
    return next(find_dates(text), None)


def find_dates(text: str) -> Iterator[date]:
    if not re.search(r"(?:19|20)\d\d", text):
        return
    taken = set()
    for found in (found for spelling in _SPELLINGS for found in re.finditer(rf"(?<!\d){spelling}(?!\d)", text, re.I)):
        month = found["month"].lower()
        with suppress(ValueError):
            day = date(
                int(found["year"]), int(month) if month.isdigit() else _MONTHS.index(month) + 1, int(found["day"])
            )
            if found.start() not in taken:
                taken.add(found.start())
                yield day


def is_ambiguous(text: str) -> bool:
    """Whether it has a date such as 03/04/2025, which is 4 March to `find_date` and 3 April to most of the world."""
    found = re.search(r"(?<!\d)(\d\d?)[/-](\d\d?)[/-]\d{4}", text)
    numbers = set(map(int, found.groups())) if found else set()
    return len(numbers) == 2 and max(numbers) <= 12


def find_moment(text: str) -> date | None:
    """With the time of day on this machine's clock, if `text` gives one."""
    with suppress(ValueError, OverflowError, OSError):
        if ":" in text:
            return datetime.fromisoformat(text).astimezone().replace(tzinfo=None)
    return find_date(text)
