"""The corrections that the table page offers just now, each with the event that it would change."""

from typing import Any

from cocotaki.app.dialogue.telling import Teller
from cocotaki.referee.history.undoing import History
from cocotaki.referee.observations import Laid
from cocotaki.referee.records import Verdict
from cocotaki.referee.rulings import Drawn, Fine, Played
from cocotaki.referee.wording.messages import Messages

MOST_FINES = 2


def offers(history: History, messages: Messages, now: float) -> dict[str, Any]:
    teller = Teller(history, messages)
    undo, redo = next(iter(history.undoable(now)), None), history.redoable(now)
    moves = _moves(history)
    move = next(iter(moves), None)
    card = next((each for each in moves if isinstance(each, Laid) or isinstance(each.ruling, Played)), None)
    return {
        "undo": undo and {"event": undo.event, "part": undo.part, "what": teller.name(undo.subject)},
        "redo": redo and {"event": redo.id, "what": teller.undone(redo)},
        "card": card and {"event": _event(card), "what": teller.name(card)},
        "move": move and {"event": _event(move), "what": teller.name(move)},
        "last_play": card and card.at,
        "last_move": move and move.at,
        "fines": [_fine(v, v.ruling) for v in history.fresh_fines(now)[-MOST_FINES:] if isinstance(v.ruling, Fine)],
    }


def _moves(history: History) -> list[Verdict | Laid]:
    """The latest first. A card counts as soon as it shows, though its ruling waits for the call."""
    moves: list[Verdict | Laid] = [v for v in history.verdicts if isinstance(v.ruling, Played | Drawn) and v.event]
    moves += [sight for sight in history.unruled if isinstance(sight, Laid)]
    return sorted(moves, key=lambda move: (move.at, _event(move)), reverse=True)


def _event(move: Verdict | Laid) -> int | None:
    return move.event if isinstance(move, Verdict) else move.id


def _fine(verdict: Verdict, fine: Fine) -> dict[str, Any]:
    return {"event": verdict.event, "at": verdict.at, "player": fine.player, "mistake": fine.mistake}
