"""The corrections that the table page offers just now, each with the event that it would change."""

from typing import Any

from cocotaki.app.game.telling import Teller
from cocotaki.referee.history import History
from cocotaki.referee.messages import Messages
from cocotaki.referee.observations import Laid
from cocotaki.referee.records import Verdict
from cocotaki.referee.rulings import Drawn, Fine, Played

MOST_FINES = 2


def offers(history: History, messages: Messages, now: float) -> dict[str, Any]:
    teller = Teller(history, messages)
    undo, redo = next(iter(history.undoable(now)), None), history.redoable(now)
    moves = [(v.at, v.event, v) for v in history.verdicts if isinstance(v.ruling, Played | Drawn)]
    sights = [(sight.at, sight.id, sight) for sight in history.unruled if isinstance(sight, Laid)]
    latest = sorted(
        (move for move in (*moves, *sights) if move[1] is not None), key=lambda move: move[:2], reverse=True
    )
    move = next(iter(latest), None)
    card = next((each for each in latest if isinstance(each[2], Laid) or isinstance(each[2].ruling, Played)), None)
    return {
        "undo": undo and {"event": undo.event, "part": undo.part, "what": teller.name(undo.subject)},
        "redo": redo and {"event": redo.id, "what": teller.undone(redo)},
        "card": card and {"event": card[1], "what": teller.name(card[2])},
        "move": move and {"event": move[1], "what": teller.name(move[2])},
        "last_play": card and card[0],
        "last_move": move and move[0],
        "fines": [_fine(v, v.ruling) for v in history.fresh_fines(now)[-MOST_FINES:] if isinstance(v.ruling, Fine)],
    }


def _fine(verdict: Verdict, fine: Fine) -> dict[str, Any]:
    return {"event": verdict.event, "player": fine.player, "mistake": fine.mistake, "cards": fine.cards + fine.parade}
