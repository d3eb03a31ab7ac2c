"""A session as a typed game, which `judge` reads."""

from collections.abc import Iterator
from dataclasses import replace

from cocotaki.referee.acts import Accuse
from cocotaki.referee.cards import LAST_CARD, TALK, Card
from cocotaki.referee.edition import DEFAULT, Mistake
from cocotaki.referee.errors import InputError
from cocotaki.referee.messages import Messages
from cocotaki.referee.records import Ordered, Standing, Verdict
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Overlooked, Played, Returned
from cocotaki.referee.session import Session
from cocotaki.referee.state import State
from cocotaki.referee.typed import parse_act


def typed_game(session: Session) -> str:
    """A typed game is exact, so doubts, unread cards and what people decided by hand become comments."""
    game = replace(session.header.game, timed=False, deck_size=None)
    messages, verdicts = Messages(game.edition), session.outcome.verdicts
    start = next((record.top for record in session.records if isinstance(record, Standing) and record.top), None)
    if start is None:
        raise InputError(messages.text("told.no-pile"))
    lines = [f"players: {', '.join(game.players)}", f"rules: {', '.join(sorted(game.rules)) or 'none'}"]
    lines += [] if game.edition.name == DEFAULT else [f"edition: {game.edition.name}"]
    lines += [f"hand: {game.hand}", f"start: {start}"]
    state = State.deal(game, Card.parse(start))
    for verdict in verdicts:
        line = _line(verdict, session, state, [other.ruling for other in verdicts if other.at == verdict.at])
        try:
            if line:
                state, _ = step(state, parse_act(line, game))
                lines.append(line)
        except InputError:
            line = None  # a player who joined later, or a move after the typed game's win
        if not line and isinstance(verdict.ruling, Played | Drawn | Fine | Doubt | Overlooked | Returned):
            lines.append(f"# {messages.told(verdict)}")
    return "\n".join(lines) + "\n"


def _line(verdict: Verdict, session: Session, state: State, together: list[object]) -> str | None:
    match verdict.ruling:
        case Played(player, str(card)) if player in state.game.players:
            mistakes = {ruling.mistake for ruling in together if isinstance(ruling, Fine)}
            said = ", ".join(_said(verdict, Card.parse(card), state, state.hand(player), mistakes))
            return f"{player} plays {card} saying {said}" if said else f"{player} plays {card}"
        case Drawn(player):
            return f"{player} draws"
        case Fine(player, Mistake.SPOKE_IN_RED_ALERT) if not any(isinstance(ruling, Played) for ruling in together):
            return f"{player} says {TALK}"
        case Fine(player, Mistake.FALSE_ACCUSATION):
            orders = [r.order for r in session.records if isinstance(r, Ordered) and r.at <= verdict.at]
            accused = [order.accused for order in orders if isinstance(order, Accuse) and order.player == player]
            return f"{player} accuses {accused[-1]}" if accused else None
    return None


def _said(verdict: Verdict, card: Card, state: State, hand: int, mistakes: set[Mistake]) -> Iterator[str]:
    """Words that bring the ruling that was given: whatever was not fined counts as said rightly."""
    edition = state.game.edition
    owed = edition.call_for(card)
    if mistakes & {Mistake.SOUND_ON_SILENT, Mistake.WRONG_SOUND}:
        heard = [each.likeliest for each in verdict.why.heard]
        wrong = [call for call in heard if call not in (owed, TALK, LAST_CARD)]
        yield wrong[0] if wrong else "something"
    elif Mistake.SPOKE_IN_RED_ALERT in mistakes:
        yield TALK
    elif owed and not mistakes & {Mistake.NO_SOUND, Mistake.NO_GREETING}:
        yield owed
    if hand == 2 and not mistakes and not replace(state, top=card).red_alert:
        yield LAST_CARD
