"""A stored game, arranged for looking back: its moments, the hands over time and each player's mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cocotaki.referee.edition import Mistake
from cocotaki.referee.observations import Deaf, Laid
from cocotaki.referee.records import Evidence, Standing, Struck, Verdict, Withdrawn
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Played, Returned, Unclear, Win
from cocotaki.referee.session import Session, append_afterwards

# What a moment is known by, when several rulings fall on it: the first that applies.
KINDS = ("fine", "overruled", "win", "doubt", "overlooked", "returned", "drawn", "played")


@dataclass(frozen=True)
class Moment:
    """All that was ruled about one time."""

    at: float
    verdicts: tuple[Verdict, ...]
    overruled: tuple[Verdict, ...]  # fines that people took back
    laid: Laid | None
    deaf: bool  # nothing could be heard, so silence proves nothing

    @property
    def kind(self) -> str:
        kinds = {verdict.ruling.kind for verdict in self.verdicts} | ({"overruled"} if self.overruled else set())
        return next(kind for kind in KINDS if kind in kinds)

    @property
    def play(self) -> Played | None:
        return next((verdict.ruling for verdict in self.verdicts if isinstance(verdict.ruling, Played)), None)

    @property
    def player(self) -> str | None:
        rulings = sorted((v.ruling for v in (*self.verdicts, *self.overruled)), key=lambda r: not isinstance(r, Fine))
        return next(filter(None, (getattr(ruling, "player", None) for ruling in rulings)), None)

    @property
    def why(self) -> Evidence:
        """The evidence of the weightiest ruling."""
        ranked = sorted((*self.verdicts, *self.overruled), key=lambda v: not isinstance(v.ruling, Fine | Doubt))
        return next((verdict.why for verdict in ranked if verdict.why != Evidence()), Evidence())


def percent(probability: float) -> int:
    """The referee is never quite certain, so it does not round up to 100."""
    return min(99, round(probability * 100))


def is_unheard(verdict: Verdict, silences: Iterable[Deaf]) -> bool:
    """Without a microphone every call is unclear, and a doubt on every card would hide the real ones."""
    about_sound = isinstance(verdict.ruling, Doubt) and verdict.ruling.about is Unclear.SOUND
    return about_sound and any(deaf.cause == "no-signal" and deaf.at <= verdict.at <= deaf.until for deaf in silences)


def moments(session: Session) -> list[Moment]:
    standing, overruled = defaultdict[float, list[Verdict]](list), defaultdict[float, list[Verdict]](list)
    silences = [record for record in session.records if isinstance(record, Deaf)]
    for verdict in session.outcome.verdicts:
        if not is_unheard(verdict, silences):
            standing[verdict.at].append(verdict)
    for verdict in dict.fromkeys(record.verdict for record in session.records if isinstance(record, Withdrawn)):
        if isinstance(verdict.ruling, Fine) and verdict not in standing[verdict.at]:
            overruled[verdict.at].append(verdict)
    laid = {record.at: record for record in session.records if isinstance(record, Laid)}
    shown = Played | Drawn | Fine | Doubt | Overlooked | Returned | Win
    return [
        Moment(at, tuple(verdicts), tuple(overruled[at]), laid.get(at), any(d.at <= at <= d.until for d in silences))
        for at, verdicts in sorted(standing.items())
        if overruled[at] or any(isinstance(verdict.ruling, shown) for verdict in verdicts)
    ]


def hands_over_time(session: Session) -> dict[str, list[tuple[float, int]]]:
    """For everyone who played, in the order they came: the times and sizes of their hand."""
    game = session.header.game
    hands, now = {player: [(0.0, game.hand)] for player in game.players}, 0.0
    for record in session.records:
        if not isinstance(record, Standing):
            now = max(now, getattr(record, "at", 0))
            continue
        for player, cards in record.hands.items():
            hands.setdefault(player, []).append((now, cards))
    return hands


def mistakes(session: Session) -> dict[str, Counter[Mistake]]:
    counts = defaultdict[str, Counter[Mistake]](Counter, {player: Counter() for player in hands_over_time(session)})
    for verdict in session.outcome.verdicts:
        if isinstance(verdict.ruling, Fine):
            counts[verdict.ruling.player][verdict.ruling.mistake] += 1
    return dict(counts)


def overrule(path: Path, at: float) -> bool:
    """Strike the fine at this time from a finished game; False if there is none. The rest stays as it was ruled."""
    session = Session.read(path)
    fines = [verdict for verdict in session.outcome.verdicts if verdict.at == at and isinstance(verdict.ruling, Fine)]
    if fines:
        end = max(getattr(record, "at", 0) for record in session.records)
        append_afterwards(path, [Struck(end, at), *(Withdrawn(end, fine) for fine in fines)])
    return bool(fines)
