"""What the eyes and the ears may learn from the game: how each player reaches, and how each call sounds.

A sense that is taught the referee's guess goes on to confirm that guess. So an arm teaches only when the eyes and the
rules came to one answer, a sound only when the eyes read its card, and either when people gave the answer. A lesson is
taken back when its move is withdrawn or fined.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from cocotaki.referee.cards import NOISE, TALK, plain_name
from cocotaki.referee.edition import Mistake
from cocotaki.referee.history.amending import Correction, in_force
from cocotaki.referee.observations import Drew, Heard, Laid, likely
from cocotaki.referee.records import Amended, Evidence, Record, Verdict, Withdrawn
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Played, Returned

SURE_MOVE = 0.9  # a ruling that is less likely settles nothing
SURE_CARD = 0.8  # and a card that is less surely read teaches no call
VOICE = 0.8  # a sound is a voice if it is this surely no noise
REMEMBERED = 60  # moves
UNHEARD = (Mistake.NO_SOUND, Mistake.NO_GREETING)


class Example(NamedTuple):
    heard: Heard
    call: str
    player: str


@dataclass
class _Move:
    seen: Laid | Drew
    verdicts: list[Verdict] = field(default_factory=list)
    lifted: Verdict | None = None  # the latest fine that was withdrawn
    returned: bool = False
    # What it has taught.
    seat: str | None = None
    example: Example | None = None

    @property
    def lawful(self) -> tuple[str, Verdict] | None:
        """Its player and its verdict, if it surely stands and nothing was held against it."""
        if self.returned or any(isinstance(each.ruling, Fine | Overlooked) for each in self.verdicts):
            return None
        for verdict in self.verdicts:
            match verdict.ruling:
                case Played(player, stays=True) | Drawn(player, in_turn=True):
                    return (player, verdict) if (verdict.why.probability or 0) >= SURE_MOVE else None
        return None


class Learning:
    def __init__(
        self, teach_seat: Callable[[float, str | None], None], teach_call: Callable[[Heard, str | None, str], None]
    ) -> None:
        """Each is given None to take a lesson back."""
        self._teach_seat, self._teach_call = teach_seat, teach_call
        self._moves: dict[int | None, _Move] = {}
        self._corrections: list[Correction] = []

    def note(self, records: Iterable[Record], by_people: bool) -> None:
        """The records of one input. A fine that the referee drops by itself says nothing of what was heard."""
        has_news = False
        for record in records:
            if isinstance(record, Laid | Drew):
                self._moves = dict([*self._moves.items(), (record.id, _Move(record))][-REMEMBERED:])
            elif isinstance(record, Verdict):
                self._note_verdict(record)
            elif isinstance(record, Withdrawn):
                self._note_withdrawal(record.verdict)
            elif isinstance(record, Correction) and by_people:
                self._corrections.append(record)
            has_news |= isinstance(record, Verdict | Withdrawn | Amended)
        if has_news:
            amendments = [each for each in in_force(self._corrections) if isinstance(each, Amended)]
            for move in self._moves.values():
                self._review(move, [each for each in amendments if each.concerns(move.seen.id, move.seen.at)])

    def _note_verdict(self, verdict: Verdict) -> None:
        if isinstance(verdict.ruling, Returned):
            cards = (move for move in reversed(self._moves.values()) if isinstance(move.seen, Laid))
            if top := next((move for move in cards if move.seen.at < verdict.at and not move.returned), None):
                top.returned = True
        elif move := self._moves.get(verdict.event):
            move.verdicts.append(verdict)

    def _note_withdrawal(self, verdict: Verdict) -> None:
        if move := self._moves.get(verdict.event):
            move.verdicts = [each for each in move.verdicts if each != verdict]
            move.lifted = verdict if isinstance(verdict.ruling, Fine) else move.lifted

    def _review(self, move: _Move, amendments: list[Amended]) -> None:
        seat, example = None, None
        if not any(each.void for each in amendments):
            named = next((each.player for each in reversed(amendments) if each.player), None)
            seat = named or _agreed_seat(move)
            example = _pardoned_call(move) if any(each.no_fine for each in amendments) else _call_of_card(move)
        if seat != move.seat:
            self._teach_seat(move.seen.at, seat)
        if move.example and example != move.example:
            self._teach_call(move.example.heard, None, move.example.player)
        if example and example != move.example:
            self._teach_call(*example)
        move.seat, move.example = seat, example


def _agreed_seat(move: _Move) -> str | None:
    """The player whose turn it was, if the eyes took the arm for his before they knew that."""
    seats = move.seen.seats
    player, _ = move.lawful or (None, None)
    return player if player == max(seats, key=seats.__getitem__, default=None) else None


def _call_of_card(move: _Move) -> Example | None:
    """The ears need not have named it, or they would never learn a call that they take for talk."""
    if not (lawful := move.lawful) or not isinstance(move.seen, Laid):
        return None
    player, why = lawful[0], lawful[1].why
    doubts = (each.ruling for each in move.verdicts if isinstance(each.ruling, Doubt))
    if move.seen.faces.get(why.card or "", 0) < SURE_CARD or any(doubt.suspected not in UNHEARD for doubt in doubts):
        return None
    example = _one_voice(why, player)
    return example if example and likely(example.heard.calls) in (example.call, TALK, None) else None


def _pardoned_call(move: _Move) -> Example | None:
    """People have lifted a fine for a missing or wrong call."""
    lifted = move.lifted
    if lifted is None or not isinstance(fine := lifted.ruling, Fine) or fine.mistake.forbids_card:
        return None
    return _one_voice(lifted.why, fine.player)


def _one_voice(why: Evidence, player: str) -> Example | None:
    voices = [heard for heard in why.heard if 1 - heard.calls.get(NOISE, 0) >= VOICE]
    if why.call and len(voices) == 1 and voices[0].speaker in (None, plain_name(player)):
        return Example(voices[0], why.call, player)
    return None
