"""How much of a game the referee could not judge. While there is any, nobody can be said to have made no mistake."""

from collections import Counter
from collections.abc import Iterable, Mapping

from cocotaki.app.review.summary import Moment
from cocotaki.referee.wording.messages import Messages

CAUSES = ("unread", "doubts", "renamed")


def tally(moments: Iterable[Moment]) -> dict[str, int]:
    """Each moment counts once, for the first cause that applies. Causes that never do are left out."""
    counts = Counter(map(_cause, moments))
    return {cause: counts[cause] for cause in CAUSES if counts[cause]}


def told(counts: Mapping[str, int], messages: Messages) -> str:
    """Empty if everything was judged."""
    parts = [messages.text(f"unjudged.{cause}", count=count) for cause, count in counts.items()]
    return messages.text("unjudged.all", what=", ".join(parts)) if parts else ""


def _cause(moment: Moment) -> str | None:
    if moment.is_open:
        return "unread" if moment.is_unread else "doubts"
    return "renamed" if moment.was_renamed and not moment.is_decided else None
