"""The game's recent past as people see it: what Undo and Redo would take back, and in which order."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from cocotaki.referee.acts import Accuse, Order, Penalise, Protest
from cocotaki.referee.history.amending import Correction, cancelled_by, in_force, not_cancelled
from cocotaki.referee.observations import Drew, Laid
from cocotaki.referee.records import Amended, Ordered, Verdict
from cocotaki.referee.rulings import Drawn, Fine, Played

# Seconds for which a fine or an undo stays on people's minds while the others play on.
FRESH = 30.0
# People at the table can name so many of the latest verdicts. As Undo takes those away, earlier ones follow.
IN_REACH = 200

Part = Literal["move", "fine", "correction"]
# Of decisions at one time, the later in this list is undone first.
PARTS: tuple[Part, ...] = ("move", "fine", "correction")


@dataclass(frozen=True, slots=True)
class Decision:
    """One thing that can be taken back. A card and its fine are two parts of one event."""

    part: Part
    event: int | None
    subject: Verdict | Laid | Drew | Correction  # a sight is a move that is not ruled on yet


@dataclass(frozen=True)
class History:
    verdicts: Sequence[Verdict]  # the latest of those that can still be changed
    unruled: Sequence[Laid | Drew]
    corrections: Sequence[Correction]
    fined_at: Mapping[int | None, float]  # when each event was fined, which an accusation can make much later
    answered: Container[int | None]  # the events whose questions people have dealt with
    stood_before: Mapping[int | None, Sequence[Verdict]]  # by the id of each correction

    def fresh_fines(self, now: float) -> list[Verdict]:
        """The fines that people may be about to dispute, the latest last."""
        moves = self._moves()
        latest = max((at for at, _ in moves), default=-math.inf)

        def is_fresh(verdict: Verdict, fine: Fine) -> bool:
            given = self._given(verdict)
            if given >= latest:
                return True
            return now < given + FRESH and all(move.player != fine.player for at, move in moves if at > given)

        fresh = (v for v in self.verdicts if isinstance(v.ruling, Fine) and is_fresh(v, v.ruling))
        return sorted(fresh, key=lambda fine: (self._given(fine), fine.event or 0))

    def undoable(self, now: float) -> list[Decision]:
        """The latest first, except that fresh fines come before the moves that followed them."""
        kept = [each for each in in_force(self.corrections) if not _is_undo(each)]
        moves = [Decision("move", v.event, v) for v in self.verdicts if isinstance(v.ruling, Played | Drawn)]
        moves += [Decision("move", sight.id, sight) for sight in self.unruled]
        latest_move, fresh = max((move.subject.at for move in moves), default=0), self.fresh_fines(now)
        corrections = [Decision("correction", each.id, each) for each in kept]
        ranked = [((decision.subject.at, 0, PARTS.index(decision.part)), decision) for decision in moves + corrections]
        for fine in (verdict for verdict in self.verdicts if isinstance(verdict.ruling, Fine)):
            # A fine that came of a correction goes with that correction.
            cause = next((each for each in corrections[::-1] if self._has_brought(each.subject, fine)), None)
            given, place = self._given(fine), fresh.index(fine) + 1 if fine in fresh else 0
            rank = max(given, latest_move if place else 0), place, PARTS.index("fine")
            ranked.append((rank, cause or Decision("fine", fine.event, fine)))
        ranked.sort(key=lambda pair: (pair[0], pair[1].event or 0), reverse=True)
        return [decision for _, decision in ranked if decision.event is not None]

    def redoable(self, now: float) -> Amended | None:
        """The latest undo, unless people have corrected something else or play has long gone on."""
        for correction in reversed(not_cancelled(self.corrections)):
            if not isinstance(correction, Amended) or correction.via is None:
                return None
            if correction.via == "undo":
                stale = now > self.corrections[-1].at + FRESH and any(at > correction.at for at, _ in self._moves())
                return None if stale else correction
        return None

    def undone_by(self, undo: Amended) -> Verdict | Correction | None:
        """None for a move that had not been ruled on."""
        kind = Fine if undo.no_fine else Played | Drawn
        verdicts = (v for v in self.stood_before[undo.id] if v.event == undo.event and isinstance(v.ruling, kind))
        return cancelled_by(undo, self.corrections) or next(verdicts, None)

    def stands_fined(self, player: str) -> bool:
        """Whether he has been fined since just before his latest move, which makes an accusation true."""
        his = [verdict for verdict in self.verdicts if getattr(verdict.ruling, "player", None) == player]
        moved = max((verdict.at for verdict in his if isinstance(verdict.ruling, Played | Drawn)), default=0)
        return any(isinstance(verdict.ruling, Fine) and verdict.at >= moved for verdict in his)

    def has_dealt_with(self, order: Order, now: float) -> bool:
        """Whether this fine or accusation only repeats one, as when it is tapped on two screens or was picked up."""
        if isinstance(order, Accuse | Protest):
            moved = max((at for at, move in self._moves() if move.player == order.accused), default=0)
            made = (each for each in in_force(self.corrections) if isinstance(each, Ordered) and each.order == order)
            return any(each.at > max(moved, now - FRESH) for each in made)
        if not isinstance(order, Penalise) or not order.mistake.is_of_a_card:
            return False
        fines = (verdict.ruling for verdict in self.fresh_fines(now) if now < self._given(verdict) + FRESH)
        return any(isinstance(f, Fine) and f.player == order.player and f.mistake.is_of_a_card for f in fines)

    def is_buried(self, fine: Verdict) -> bool:
        """Whether the card that brought this fine lies under another, so that nobody should pick it up."""
        plays = [verdict for verdict in self.verdicts if isinstance(verdict.ruling, Played)]
        top = max(plays, key=lambda verdict: verdict.at, default=None)
        if top is None or any(isinstance(sight, Laid) for sight in self.unruled):
            return True
        return top.at > fine.at or getattr(top.ruling, "player", None) != getattr(fine.ruling, "player", None)

    def _has_brought(self, correction: object, fine: Verdict) -> bool:
        if isinstance(correction, Amended):
            return correction.event == fine.event and fine not in self.stood_before[correction.id]
        return isinstance(correction, Ordered) and correction.id == fine.event

    def _given(self, fine: Verdict) -> float:
        return self.fined_at.get(fine.event, fine.at)

    def _moves(self) -> list[tuple[float, Played | Drawn]]:
        """A draw out of turn is somebody picking up cards, and not play going on."""
        moves = [(v.at, v.ruling) for v in self.verdicts if isinstance(v.ruling, Played | Drawn)]
        return [(at, move) for at, move in moves if isinstance(move, Played) or move.in_turn]


def in_reach(verdicts: Sequence[Verdict]) -> list[Verdict]:
    if len(verdicts) <= IN_REACH:
        return list(verdicts)
    since = sorted([verdict.at for verdict in verdicts])[-IN_REACH]
    return [verdict for verdict in verdicts if verdict.at >= since]


def undoing(decision: Decision, now: float) -> Amended:
    fine = decision.part == "fine"
    return Amended(now, decision.subject.at, no_fine=fine, void=not fine, event=decision.event, via="undo")


def redoing(undo: Amended, now: float) -> Amended:
    return Amended(now, undo.at, void=True, event=undo.id, via="redo")


def _is_undo(correction: Correction) -> bool:
    return isinstance(correction, Amended) and correction.via is not None
