"""Which moments make a game's short film: cheerful ones, and as many of one child as of another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from cocotaki.app.review.ledger import Entry
from cocotaki.referee.cards import GREETING
from cocotaki.referee.rulings import Overlooked

# The best first. A plain card is shown only so that a child is not left out.
WIN, PLAIN = "win", "card"
KINDS = (WIN, "last-card", "run", "reversal", "parade", "greeting", PLAIN)
RUN, LONGEST_RUN = 3, 5  # cards in one turn
# Moments in a film, unless more children play, and those of one child.
MOST, MOST_EACH = 10, 4
# Seconds around a card's landing, and those that are kept clear of a mistake.
BEFORE, AFTER, AFTER_THE_WIN, CLEAR = 1.2, 2.3, 4.5, 0.5


@dataclass(frozen=True)
class Highlight:
    kind: str
    player: str
    times: tuple[float, ...]  # of its cards, each of which has a clip


@dataclass(frozen=True)
class Stretch:
    """A part of the clip of the moment `at`. All three times are on the game's clock."""

    highlight: Highlight
    at: float
    start: float
    end: float


def highlights(entries: Sequence[Entry], has_clip: Callable[[float], bool]) -> list[Highlight]:
    """In the order of the game. Each round takes one more from every child, and a kind that is still rare first."""
    left = defaultdict[str, list[Highlight]](list)
    for each in _candidates(entries, has_clip):
        left[each.player].append(each)
    chosen, shown = list[Highlight](), Counter[str]()

    def dullness(each: Highlight) -> tuple[bool, bool, int, int]:
        return each.kind != WIN, each.kind == PLAIN, shown[each.kind], KINDS.index(each.kind)

    for turn in range(min(MOST_EACH, max(1, MOST // max(1, len(left))))):
        if turn and all(each.kind == PLAIN for his in left.values() for each in his):
            break
        for his in filter(None, left.values()):
            his.remove(best := min(his, key=dullness))
            chosen.append(best)
            shown[best.kind] += 1
    return sorted(chosen, key=lambda each: each.times)


def stretches(chosen: Sequence[Highlight], entries: Sequence[Entry]) -> list[Stretch]:
    """None overlaps the next, and none runs into a move that was fined."""
    slips = [entry.at for entry in entries if _is_a_slip(entry)]
    cards = sorted(((at, each) for each in chosen for at in each.times), key=lambda card: card[0])
    seams = [max(later - BEFORE, (at + later) / 2) for (at, _), (later, _) in pairwise(cards)]
    found = []
    for number, (at, each) in enumerate(cards):
        starts = [at - BEFORE, *seams[:number][-1:], *(min(at, slip + AFTER) - CLEAR for slip in slips if slip < at)]
        after = AFTER_THE_WIN if each.kind == WIN else AFTER
        ends = [at + after, *seams[number:][:1], *(max(at, slip - BEFORE) + CLEAR for slip in slips if slip > at)]
        found.append(Stretch(each, at, max(starts), min(ends)))
    return found


def _is_a_slip(entry: Entry) -> bool:
    """Even one that was overruled, since the clip has the referee's words."""
    moment = entry.moment
    is_overlooked = moment is not None and any(isinstance(each.ruling, Overlooked) for each in moment.verdicts)
    return moment is not None and bool(moment.fines or moment.overruled or is_overlooked)


def _candidates(entries: Sequence[Entry], has_clip: Callable[[float], bool]) -> Iterator[Highlight]:
    """At most one for each turn."""
    for turn in _turns(entries):
        kinds = {kind for entry in turn for kind in _kinds(entry)} | ({"run"} if len(turn) >= RUN else set())
        kind = min(kinds, key=KINDS.index)
        is_spoilt = any(_is_a_slip(entry) or (entry.moment and entry.moment.suspicion) for entry in turn)
        shown = (
            turn[-LONGEST_RUN:]
            if len(turn) >= RUN and not is_spoilt
            else [each for each in turn if kind in _kinds(each)][-1:]
        )
        times = tuple(entry.at for entry in shown if has_clip(entry.at))
        if times and times[-1] == shown[-1].at and (kind == WIN or not is_spoilt):
            yield Highlight(kind, str(turn[-1].player), times)


def _turns(entries: Sequence[Entry]) -> list[list[Entry]]:
    turns: list[list[Entry]] = []
    for entry in entries:
        if (moment := entry.moment) and (moment.play or moment.kind == WIN):
            turns += [] if moment.continues and turns else [[]]
            turns[-1].append(entry)
    return turns


def _kinds(entry: Entry) -> set[str]:
    verdicts = entry.moment.verdicts if entry.moment else ()
    kinds = {PLAIN, *(each.ruling.kind for each in verdicts if each.ruling.kind in KINDS)}
    kinds |= {"greeting" for each in verdicts if each.why.call == GREETING}
    return kinds | {"last-card"} if entry.cards == 1 else kinds
