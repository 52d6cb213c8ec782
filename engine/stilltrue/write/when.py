"""Dates that depend on when they were said, pinned to the calendar while we still know when that was."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from stilltrue.errors import UsageError
from stilltrue.store.dates import find_date

_MONTHS = "january february march april may june july august september october november december".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_STEPS = {"last": -1, "this": 0, "next": 1}
_SAYINGS = {
    ("day", -2): "the day before yesterday|vorgestern|avant-hier|anteayer|позавчера|前天|一昨日",
    ("day", -1): "yesterday|last night|gestern|ayer|ontem|вчера|昨天|昨日|어제",
    ("day", 0): "today|tonight|this morning|this afternoon|heute|aujourd'hui|hoy|hoje|сегодня|今天|今日|오늘",
    ("day", 1): "tomorrow|demain|amanhã|завтра|明天|明日|내일",
    ("day", 2): "the day after tomorrow|übermorgen|après-demain|pasado mañana|послезавтра|后天|明後日",
    ("week", -1): "letzte woche|la semaine dernière|la semana pasada|на прошлой неделе|上周|先週|지난주",
    ("week", 1): "nächste woche|la semaine prochaine|la próxima semana|на следующей неделе|下周|来週|다음 주",
    ("month", -1): "letzten monat|le mois dernier|el mes pasado|mês passado|в прошлом месяце|上个月|先月|지난달",
    ("month", 1): "nächsten monat|le mois prochain|el próximo mes|в следующем месяце|下个月|来月|다음 달",
    ("year", -1): "letztes jahr|l'année dernière|el año pasado|ano passado|в прошлом году|去年|昨年|작년",
    ("year", 1): "nächstes jahr|l'année prochaine|el próximo año|в следующем году|明年|来年|내년",
}
_SAID = {saying: meaning for meaning, sayings in _SAYINGS.items() for saying in sayings.split("|")}
_UNIT, _COUNT, _WEEKDAY = "day|week|month|quarter|year", rf"\d{{1,3}}|an?|{'|'.join(_NUMBERS)}", "|".join(_WEEKDAYS)
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS)
_EDGE = r"A-Za-z0-9_À-ӿ/\\-"
_RELATIVE = (
    rf"(?<![{_EDGE}])(?:(?P<said>{'|'.join(sorted(_SAID, key=len, reverse=True))})"
    rf"|(?P<step>last|this|next) (?P<what>week|month|quarter|year|{_WEEKDAY}|{'|'.join(_MONTHS)})"
    rf"|(?P<ago>{_COUNT}) (?P<past>{_UNIT})s? ago|(?P<ahead>{_COUNT}) (?P<future>{_UNIT})s? from now"
    rf"|(?:(?<=until )|(?<=till )|(?<=since ))(?P<weekday>{_WEEKDAY}))(?![{_EDGE}]|['’]s|\.\w|\()"
)
_CODE = re.compile(r"```.*?```|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”", re.S)
_STANDING = re.compile(r"\b(?:every|each|always|whenever|daily|nightly|weekly|monthly|defaults?|means?)\b|每|毎", re.I)
"""A sentence with one of these is about any day, so its "yesterday" moves."""
_DATE = rf"(?:\d{{1,2}}\w{{0,2}} )?(?:{_MONTH})\.? (?:\d{{1,2}}\w{{0,2}},? )?\d{{4}}|\d{{1,4}}(?:[-/.]\d{{1,4}}){{1,2}}"
_BEGAN = (
    r"since|from|as of|starting(?: on| in)?|effective|(?:moved|switched|changed|joined|started)\b[^.]{0,60} (?:in|on)"
)


class Period(NamedTuple):
    first: date
    last: date

    def __str__(self) -> str:
        days = (self.last - self.first).days
        if days < 7:
            return f"week of {self.first}" if days else str(self.first)
        if days < 31:
            return f"{_MONTHS[self.first.month - 1].title()} {self.first.year}"
        return f"Q{self.last.month // 3} {self.first.year}" if days < 92 else str(self.first.year)


def period(given: str | date, today: date) -> Period:
    """A date that was given by itself: `2026-03-31`, `March 2026`, `last month`, `in 2 weeks`, `Friday`."""
    if isinstance(given, date):
        return Period(day := date(given.year, given.month, given.day), day)
    text = re.sub(rf"^in ((?:{_COUNT}) \w+)$", r"\1 from now", " ".join(given.lower().split()))
    text = "today" if text == "now" else text
    if (found := re.search(_RELATIVE, f"until {text}", re.I)) and found[0] == text:
        return _meaning(found, today)
    if found_period := _calendar(text):
        return found_period
    raise UsageError(f"{given!r} is not a date such as 2026-03-31, March 2026, yesterday or last month")


def resolve(text: str, today: date) -> str:
    """`last month` becomes `last month (November 2026)`. The words stay, so that a wrong guess is plain to see."""
    for found in reversed(list(_mentions(text))):
        if not re.match(r" ?[(（](?:\w+ ){0,2}\d{4}", text[found.end() :]):
            text = f"{text[: found.end()]} ({_meaning(found, today)}){text[found.end() :]}"
    return text


def beginning(text: str, today: date) -> date | None:
    """When a new value took effect, if the text says. A date with no such cue may be the value itself."""
    for found in _mentions(text):
        first = _meaning(found, today).first
        if _follows(_BEGAN, found) or (first <= today and not _follows("until|till|to|by|before|is|was", found)):
            return first
    cued = re.search(rf"\b(?:{_BEGAN}) ({_DATE}|(?:19|20)\d\d\b)", text, re.I)
    return known.first if cued and (known := _calendar(cued[1].lower())) else None


def ending(text: str, today: date) -> date | None:
    """The last day of a one-sentence memory that holds "until" a day to come."""
    if re.search(r"[.!?;]\s+\S|\n", text.strip()):
        return None
    ends = [_meaning(found, today) for found in _mentions(text) if _follows("until|till|through", found)]
    ends += filter(
        None, (_calendar(day.lower()) for day in re.findall(rf"(?i)\b(?:until|till|through) ({_DATE})", text))
    )
    return next((end.last for end in ends if end.last >= today), None)


def _mentions(text: str) -> Iterator[re.Match[str]]:
    prose = _CODE.sub(lambda code: "\0" * len(code[0]), text)
    for found in re.finditer(_RELATIVE, prose, re.I):
        before = re.split(r"[.!?]\s|[。\n]", prose[max(0, found.start() - 300) : found.start()])[-1]
        after = re.split(r"[.!?]\s|[。\n]", prose[found.end() : found.end() + 300])[0]
        if not _STANDING.search(f"{before} {after}") and not _follows("the|than", found):
            yield found


def _follows(words: str, found: re.Match[str]) -> bool:
    return bool(re.search(rf"\b(?:{words}) $", found.string[max(0, found.start() - 90) : found.start()], re.I))


def _meaning(found: re.Match[str], today: date) -> Period:
    part = {name: text.lower() for name, text in found.groupdict().items() if text}
    if "said" in part:
        return _shifted(today, *_SAID.get(part["said"], ("day", 0)))
    if count := part.get("ago") or part.get("ahead"):
        steps = int(count) if count.isdigit() else _NUMBERS.index(count) if count in _NUMBERS else 1
        unit, steps = part.get("past") or part["future"], -steps if "ago" in part else steps
        return _shifted(today, "day", 7 * steps) if unit == "week" else _shifted(today, unit, steps)
    what = part.get("what") or part["weekday"]
    step = _STEPS[part["step"]] if "step" in part else -_follows("since", found)
    if what in _WEEKDAYS:
        return _shifted(today, "day", _distance(_WEEKDAYS.index(what) - today.weekday(), 7, step))
    if what in _MONTHS:
        gap = _MONTHS.index(what) + 1 - today.month
        return _shifted(today, "month", _distance(gap, 12, step) if step else gap)
    return _shifted(today, what, step)


def _distance(gap: int, cycle: int, step: int) -> int:
    """To the last, this or next day or month of a name."""
    return gap % cycle - cycle if step < 0 else gap % cycle or cycle * step


def _shifted(today: date, unit: str, steps: int) -> Period:
    if unit == "day":
        return Period(day := today + timedelta(steps), day)
    if unit == "week":
        return Period(monday := today + timedelta(7 * steps - today.weekday()), monday + timedelta(6))
    size = _MONTHS_IN[unit]
    month = ((today.year * 12 + today.month - 1) // size + steps) * size
    first, after = (date(number // 12, number % 12 + 1, 1) for number in (month, month + size))
    return Period(first, after - timedelta(1))


def _calendar(text: str) -> Period | None:
    if day := find_date(text):
        return Period(day, day)
    if found := re.fullmatch(rf"({_MONTH})\.?,? ((?:19|20)\d\d)", text):
        return _shifted(date(int(found[2]), [name[:3] for name in _MONTHS].index(found[1][:3]) + 1, 1), "month", 0)
    if found := re.fullmatch(r"((?:19|20)\d\d)(?:[-/年](0?[1-9]|1[0-2])月?)?", text):
        return _shifted(date(int(found[1]), int(found[2] or 1), 1), "month" if found[2] else "year", 0)
    return None
