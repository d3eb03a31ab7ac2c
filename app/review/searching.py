"""What people type to find a game: names, a video's name and dates, in any order."""

import re
from datetime import date, timedelta

from cocotaki.app.review import dates
from cocotaki.referee.wording.messages import Messages

SPACED_DATE = re.compile(r"(?<=\d\.)\s+(?=\d\d?(?!\d))")  # 27. 12.


class Search:
    """Each word may be a name or a date, so "May" finds both a child and a month."""

    def __init__(self, typed: str, messages: Messages) -> None:
        self._words = [word.strip(",") for word in SPACED_DATE.sub("", typed.casefold()).split()]
        self._language, today = messages.language, date.today()
        self._recent = {
            messages.text("search.today").casefold(): today,
            messages.text("search.yesterday").casefold(): today - timedelta(1),
        }
        # By itself, "the" is the start of Theo.
        self._fillers = messages.text("search.fillers").split() if len(dates.PARTS.findall(typed)) > 1 else []

    def finds(self, names: str, started: str) -> bool:
        return all(_is_in(word, names.casefold()) or self._dates(word, started) for word in self._words)

    def _dates(self, word: str, started: str) -> bool:
        try:
            day = date.fromisoformat(started[:10])
        except ValueError:
            return False
        parts = dates.PARTS.findall(word)
        return bool(parts) and all(part in self._fillers or self._fits(part, day) for part in parts)

    def _fits(self, part: str, day: date) -> bool:
        """The Hebrew for today is "the day", which as a name would fit every weekday."""
        return self._recent[part] == day if part in self._recent else dates.fits(part, day, self._language)


def _is_in(word: str, names: str) -> bool:
    """The 20 of "20 December" is not the one in VID_20261227.mp4."""
    day = re.fullmatch(r"(\d\d?)\.?", word)
    return day[1] in re.findall(r"\d+", names) if day else word in names
