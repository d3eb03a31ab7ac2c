"""The rules of Cocotaki as one pure step: `(state, act) -> (state, rulings)`. See docs/rules.md."""

from dataclasses import replace
from typing import cast

from cocotaki.referee.acts import Accuse, Act, Draw, Join, Leave, Penalise, Play, Say, SetHand, SetTop, SetTurn
from cocotaki.referee.cards import GREETING, LAST_CARD, TALK, Card
from cocotaki.referee.edition import Edition, Mistake
from cocotaki.referee.errors import IllegalActError
from cocotaki.referee.rulings import Drawn, Fine, Parade, Played, Reversal, Ruling, Win
from cocotaki.referee.state import State, Turn


def step(state: State, act: Act) -> tuple[State, tuple[Ruling, ...]]:
    if state.winner is not None:
        raise IllegalActError(f"the game is over: {state.winner} has won")
    rulings: list[Ruling] = []
    match act:
        case Play():
            state = _play(state, act, rulings)
        case Draw(player):
            state = _draw(state, player, rulings)
        case Say(player, said):
            state = _say(state, player, said, rulings)
        case Accuse(player, accused):
            state = _accuse(state, player, accused, rulings)
        case Penalise(player, Mistake.NO_LAST_CARD, may_warn):
            state = _fine_last_card(state, player, rulings, may_warn)
        case Penalise(player, mistake, may_warn):
            state = _fine(state, player, mistake, rulings, may_warn)
        case SetHand(player, cards):
            state = _check_win(state.with_hand(player, cards), player, rulings)
        case SetTop(card):
            state = replace(state, top=card, run=state.run if card.animal == state.top.animal else 0)
        case SetTurn(player):
            state = replace(_end_turn(state), due=player, also_due=None)
        case Join():
            state = _join(state, act)
        case Leave(player):
            state = _leave(state, player)
    return state, tuple(rulings)


def continues_turn(state: State, player: str, card: Card) -> bool:
    turn, edition = state.turn, state.game.edition
    if turn is None or turn.player != player:
        return False
    has_room = edition.cards_a_turn is None or turn.cards < edition.cards_a_turn
    return has_room and turn.animal in (card.animal, edition.wild)


def _play(state: State, play: Play, rulings: list[Ruling]) -> State:
    player, card = play.player, play.card
    state = replace(state, fined=state.fined - {player})
    if not play.late and not continues_turn(state, player, card):
        state = _close_turn(state, rulings)
        if not play.pardoned and (mistake := forbidden(state, player, card)):
            rulings.append(Played(player, str(card), stays=False))
            return _fine(state, player, mistake, rulings)
        state = replace(state, turn=Turn(player, card.animal), due=player, also_due=None)
    rulings.append(Played(player, str(card)))
    state = _lay(state, play, rulings)
    if mistake := _mistake_of_sound(state, play.said):
        state = _fine(state, player, mistake, rulings)
    return _check_win(state, player, rulings)


def forbidden(state: State, player: str, card: Card) -> Mistake | None:
    """Why this card may not open a turn, if it may not."""
    if not state.is_due(player):
        return Mistake.OUT_OF_TURN
    if state.parade or player in state.parade_round:
        return None if card.animal == state.game.edition.parades else Mistake.NOT_DONKEY
    return None if fits(card, state.top, state.game.edition) else Mistake.NO_MATCH


def fits(card: Card, top: Card, edition: Edition) -> bool:
    free = edition.wild in (card.animal, top.animal) or None in (card.colour, top.colour)
    return free or card.colour == top.colour or card.animal == top.animal


def _lay(state: State, play: Play, rulings: list[Ruling]) -> State:
    """Put the card on the pile and apply its action."""
    edition, animal, turn = state.game.edition, play.card.animal, state.turn
    if animal == edition.parades:
        state = _join_parade(state, play, rulings)
    elif not play.late:
        state = replace(state, parade=0, parade_round=frozenset())
    run = state.run + 1 if animal == edition.reverses else 0
    if turn is not None and not play.late:
        reverses = run > 0 and run % edition.reverses_on == 0
        if reverses:
            rulings.append(Reversal())
        skips = turn.skips + (animal == edition.skips)
        turn = Turn(turn.player, animal, turn.cards + 1, skips, turn.reverses != reverses, LAST_CARD in play.said)
    state = state.with_hand(play.player, state.hand(play.player) - 1)
    return replace(state, top=play.card, turn=turn, run=run)


def _join_parade(state: State, play: Play, rulings: list[Ruling]) -> State:
    if state.game.edition.parade_lasts == "until drawn":
        rulings.append(Parade(state.parade + 1))
        return replace(state, parade=state.parade + 1)
    others = frozenset(state.game.players) - {play.player}
    if play.late or play.player in state.parade_round or state.parade_round == others:
        return state
    rulings.append(Parade(1))
    return replace(state, parade_round=others)


def _leave_parade(state: State, player: str) -> State:
    """He has drawn instead of following. A round is over once play reaches someone who owes it nothing."""
    owing = state.parade_round
    return replace(state, parade=0, parade_round=owing - {player} if player in owing else frozenset())


def _mistake_of_sound(state: State, said: frozenset[str]) -> Mistake | None:
    edition, calls = state.game.edition, said - {TALK, LAST_CARD}
    if edition.is_silent(state.top):
        if calls:
            return Mistake.SOUND_ON_SILENT
        return Mistake.SPOKE_IN_RED_ALERT if said and state.red_alert else None
    owed = edition.call_for(state.top)
    if owed is None or owed in calls:
        return None
    if owed == GREETING:
        return Mistake.NO_GREETING
    return Mistake.WRONG_SOUND if calls else Mistake.NO_SOUND


def _draw(state: State, player: str, rulings: list[Ruling]) -> State:
    state = replace(state, fined=state.fined - {player})
    in_turn, owed = state.is_due(player), 1
    if in_turn:
        state = _close_turn(state, rulings)
        owed = state.game.draw(player, state.hand(player), state.parade)
        state = replace(_leave_parade(state, player), due=state.after(player), also_due=None)
    state, taken = _take(state, player, owed)
    rulings.append(Drawn(player, taken, in_turn))
    return state


def _say(state: State, player: str, said: frozenset[str], rulings: list[Ruling]) -> State:
    if state.red_alert:
        return _fine(state, player, Mistake.SPOKE_IN_RED_ALERT, rulings)
    if LAST_CARD in said and state.turn and state.turn.player == player:
        return replace(state, turn=replace(state.turn, called_last_card=True))
    return state


def _accuse(state: State, player: str, accused: str, rulings: list[Ruling]) -> State:
    if state.turn and state.turn.player == accused:
        state = _close_turn(state, rulings)
    if accused in state.fined:
        return state
    state = _fine(state, player, Mistake.FALSE_ACCUSATION, rulings)
    rulings[-1] = replace(cast(Fine, rulings[-1]), accused=accused)
    return state


def _join(state: State, join: Join) -> State:
    """Whoever sits down just before the player due is due himself."""
    hands = list(zip(state.game.players, state.hands, strict=True))
    hands.insert(state.game.players.index(join.after) + 1, (join.player, join.cards))
    seated = _reseat(state, dict(hands))
    if seated.turn is None and seated.after(join.player) == seated.due:
        return replace(seated, due=join.player, also_due=seated.due)
    return seated


def _leave(state: State, player: str) -> State:
    state = _end_turn(state)
    state = replace(state, due=state.after(player) if state.due == player else state.due, also_due=None)
    return _reseat(state, {name: state.hand(name) for name in state.game.players if name != player})


def _reseat(state: State, hands: dict[str, int]) -> State:
    """Whoever was about to play still is, so that a child who is already reaching is not out of turn."""
    seated = replace(state, game=replace(state.game, players=tuple(hands)), hands=tuple(hands.values()))
    return seated if seated.next == state.next else replace(seated, also_due=state.next)


def _close_turn(state: State, rulings: list[Ruling]) -> State:
    """End the open turn, which is when a forgotten "last card" comes to light."""
    turn = state.turn
    if turn and state.hand(turn.player) == 1 and not (turn.called_last_card or state.red_alert or state.game.timed):
        return _fine_last_card(state, turn.player, rulings)
    return _end_turn(state)


def _end_turn(state: State) -> State:
    if state.turn is None:
        return state
    direction = -state.direction if state.turn.reverses else state.direction
    owing = state.parade_round - {state.turn.player}
    return replace(state, turn=None, due=state.next, direction=direction, parade_round=owing)


def _fine(state: State, player: str, mistake: Mistake, rulings: list[Ruling], may_warn: bool = True) -> State:
    if excused := _excuse(state, player, mistake, rulings, may_warn):
        if mistake.forbids_card and state.turn is None and state.is_due(player):
            # He may try again, or the table may move on.
            return replace(excused, due=player, also_due=state.after(player) if state.due == player else state.due)
        return excused
    own_turn = state.turn is not None and state.turn.player == player
    state = _end_turn(state) if own_turn else _close_turn(state, rulings)
    return _charge(replace(state, due=state.after(player), also_due=None), player, mistake, rulings)


def _fine_last_card(state: State, player: str, rulings: list[Ruling], may_warn: bool = True) -> State:
    """This fine comes late, so it must not wrong whoever is due anyway or has already begun."""
    own_turn = state.turn is not None and state.turn.player == player
    if excused := _excuse(state, player, Mistake.NO_LAST_CARD, rulings, may_warn):
        return _end_turn(excused) if own_turn else excused
    if own_turn:
        state = _end_turn(state)
        state = replace(state, due=state.after(player), also_due=state.due)
    return _charge(state, player, Mistake.NO_LAST_CARD, rulings)


def _excuse(state: State, player: str, mistake: Mistake, rulings: list[Ruling], may_warn: bool) -> State | None:
    """A mistake that costs no cards is named, and leaves the order of play alone. None if it does cost."""
    edition = state.game.edition
    costs = state.game.cost(player, mistake) > 0
    if costs and not (may_warn and state.warned.count(player) < edition.warnings):
        return None
    rulings.append(Fine(player, mistake, 0, warning=costs))
    return replace(state, fined=state.fined | {player}, warned=(*state.warned, player) if costs else state.warned)


def _charge(state: State, player: str, mistake: Mistake, rulings: list[Ruling]) -> State:
    state, cards = _take(state, player, state.within_limit(player, state.game.cost(player, mistake)))
    parade = 0
    if mistake is Mistake.NOT_DONKEY:
        state, parade = _take(_leave_parade(state, player), player, state.within_limit(player, state.parade))
    rulings.append(Fine(player, mistake, cards, parade))
    return replace(state, fined=state.fined | {player})


def _take(state: State, player: str, cards: int) -> tuple[State, int]:
    """Every card outside the hands can be drawn, after a reshuffle, except the top one."""
    if state.game.deck_size is not None:
        cards = max(0, min(cards, state.game.deck_size - sum(state.hands) - 1))
    return state.with_hand(player, state.hand(player) + cards), cards


def _check_win(state: State, player: str, rulings: list[Ruling]) -> State:
    if state.hand(player) > 0:
        return state
    rulings.append(Win(player))
    return replace(state, winner=player, turn=None)
