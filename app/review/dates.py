"""Dates as people read and type them. Babel has the names of days and months, and their order."""

import re
from datetime import date, datetime
from functools import lru_cache

from babel.dates import format_date, format_datetime, get_date_format

from cocotaki.referee.wording.messages import languages

PARTS = re.compile(r"\d+(?:[./-]\d+)*|[^\W\d]+")
HEBREW_PREFIX = re.compile("^[בלה]")  # in, to, the
SHORTEST_START = 3  # letters of a day's or a month's name


def told(started: str, language: str) -> str:
    try:
        moment = datetime.fromisoformat(started)
    except ValueError:
        return started
    return f"{format_date(moment, 'full', language)} · {format_datetime(moment, 'HH:mm', locale=language)}"


def fits(part: str, day: date, language: str) -> bool:
    """Whether one of the `PARTS` of a search is true of this day: "sunday", "dec", "27", "27.12" or "2026-12"."""
    if part[0].isdecimal():
        return _numbers_fit(part, day, language)
    whole, own = _names(day, language)
    return any(
        word in whole or (len(word) >= SHORTEST_START and any(name.startswith(word) for name in own))
        for word in (part, HEBREW_PREFIX.sub("", part))
    )


def _numbers_fit(part: str, day: date, language: str) -> bool:
    if len(part) > 2 and (day.isoformat().startswith(part) or ("-" in part and part in day.isoformat())):
        return True
    numbers = [number.lstrip("0") for number in re.split("[./-]", part)]
    orders: list[tuple[int, ...]] = [(day.day, day.month)]
    if "/" in part and get_date_format("short", language).pattern.startswith("M"):
        orders.append((day.month, day.day))
    written = [(*order, *year) for order in orders for year in ((), (day.year,), (day.year % 100,))]
    written += [(day.day,), (day.month, day.year), (day.year, day.month, day.day)]
    return numbers in (list(map(str, each)) for each in written)


@lru_cache(2000)
def _names(day: date, language: str) -> tuple[set[str], set[str]]:
    """Those that count when typed whole, in any language, and those of this one, whose start is enough."""

    def words(pattern: str, code: str) -> set[str]:
        return set(PARTS.findall(format_date(day, pattern, code).casefold()))

    whole = words("EEE MMM", language).union(*(words("EEEE MMMM", each.code) for each in languages()))
    return whole, words("EEEE MMMM", language)
