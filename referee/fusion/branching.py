"""The ways in which a reading can explain a card laid, a card taken back and a reach for the draw pile."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from cocotaki.referee.acts import Draw, Penalise, Play, SetTop, SetTurn
from cocotaki.referee.cards import Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion.calls import Calls, Said
from cocotaki.referee.fusion.debts import Debts
from cocotaki.referee.fusion.readings import (
    COMMON,
    RARE,
    UNKNOWN,
    UNUSUAL,
    Branch,
    LaidCard,
    Miscount,
    Reading,
    after,
    faultless,
    options,
)
from cocotaki.referee.fusion.unseen_moves import Pause, allowing_for, with_unseen_move
from cocotaki.referee.observations import Drew, Laid, Opened
from cocotaki.referee.records import Evidence
from cocotaki.referee.rules import continues_turn
from cocotaki.referee.rulings import Played, Returned, Unclear
from cocotaki.referee.state import State

# A card of the same animal still belongs to a player's turn for this long, whoever has begun.
LATE_CARD = 3.0
LARGEST_STACK = 3
# No hand lays two cards in this many seconds.
SAME_LANDING = 0.4
UNREAD_IS_A_CARD = 0.85


def opened(reading: Reading, seen: Opened | Laid) -> Iterator[Branch]:
    for face, cost in options(seen.faces):
        yield after(replace(reading, forbidden=None), SetTop(Card.parse(face) if face else UNKNOWN), cost=cost)


def laid(reading: Reading, seen: Laid, calls: Calls, invited: Collection[str], pause: Pause) -> Iterator[Branch]:
    """`invited` are those whom the referee has just told to play. Raises NotYet."""
    if reading.unread and seen.at - reading.unread.at < SAME_LANDING:
        reading = _without_last_card(reading)  # it was this card, still under the hand
    yield from _uncovered(reading, seen)
    sure = seen.sure if sum(seen.faces.values()) > 0.5 else min(seen.sure, UNREAD_IS_A_CARD)
    for outcome, cost in options({"laid": sure}):
        if outcome is None:
            yield Branch(reading.costing(cost))
            continue
        for base in _under_the_card(replace(reading, unheeded=None).costing(cost)):
            for seat, seat_cost in options(seen.seats):
                for player in [seat] if seat else base.state.game.players:
                    unclear = Unclear.STACK if seen.several else None if seat else Unclear.SEAT
                    for branch in _laid_by(base.costing(seat_cost), player, seen, calls, invited, pause):
                        yield replace(branch, unclear=unclear) if unclear and branch.fine else branch


def _uncovered(reading: Reading, seen: Laid) -> Iterator[Branch]:
    """The old top card shows again. A forbidden card has left it, or a thing that could not be read, such as a cup."""
    if reading.forbidden:
        bare, rulings = replace(reading, forbidden=None), list[Returned]()
    elif reading.unread:
        bare, rulings = _without_last_card(reading), [Returned(reading.unread.player)]
    else:
        return
    for face, cost in options(seen.faces):
        if face == str(bare.state.top):
            yield Branch(bare.costing(cost + COMMON), tuple(rulings))


def _without_last_card(reading: Reading) -> Reading:
    card, state = reading.recent[-1], reading.state
    held = state.with_hand(card.player, state.hand(card.player) + 1)
    before = replace(card.state_before, hands=held.hands, fined=state.fined, warned=state.warned)
    return replace(reading, state=before, recent=reading.recent[:-1])


def _laid_by(
    reading: Reading, player: str, seen: Laid, calls: Calls, invited: Collection[str], pause: Pause
) -> Iterator[Branch]:
    def explained(start: Reading) -> list[Branch]:
        return [branch for each in start.recounted(player) for branch in _explain(each, player, seen, calls, invited)]

    branches = explained(allowing_for(reading, pause))
    yield from branches
    if any(branch.reading.forbidden for branch in branches):
        if seen.faces.get(str(reading.state.top), 0) > 0.5:
            yield Branch(reading.costing(RARE))  # he only moved the top card, and it was taken for its twin
        pause = replace(pause, stray_call=pause.stray_call or calls.spare_call(seen.at))
        for later in with_unseen_move(reading, pause, player):
            yield from (_after_another_card(branch) for branch in explained(later) if not branch.reading.forbidden)


def _explain(reading: Reading, player: str, seen: Laid, calls: Calls, invited: Collection[str]) -> Iterator[Branch]:
    for card, cost, readable in _faces(reading.state, seen):
        start, laid = reading.costing(cost), Play(player, card)
        for ready, play in _ways_to_play(start, laid, seen.at, invited):
            branch = _played(ready, play, seen.at, calls, readable)
            yield branch
            if seen.several:
                yield from _stacks(branch.mercy or branch, play)
        for ready in _on_a_hidden_card(start, laid, seen):
            yield _after_another_card(_played(ready, laid, seen.at, calls, readable))


def _after_another_card(branch: Branch) -> Branch:
    """A call near a silent card may be that of the card before it, which was not seen."""
    stolen = branch.fine and branch.fine.mistake is Mistake.SOUND_ON_SILENT
    return branch.mercy if stolen and branch.mercy else branch


def taken_back(reading: Reading) -> Iterator[Branch]:
    if reading.forbidden:
        yield Branch(replace(reading, forbidden=None))
        return
    if not reading.recent:
        yield after(reading, SetTop(UNKNOWN), cost=UNUSUAL)
        return
    card, returned = reading.recent[-1], _without_last_card(reading)
    # He may try again, or the table may have moved on.
    yield Branch(returned.costing(COMMON), (Returned(card.player),))
    for player in (card.state_before.after(card.player), reading.state.next):
        yield replace(after(returned, SetTurn(player), cost=COMMON), rulings=(Returned(card.player),))


def drew(reading: Reading, seen: Drew, debts: Debts, pause: Pause) -> Iterator[Branch]:
    for player, cost in options(seen.seats):
        start = allowing_for(reading, pause).costing(cost)
        if player is None:
            yield Branch(start)
            continue
        debt = debts.open_at(player, seen.at)
        moved_on = replace(start, unheeded=None)
        # How many cards a hand takes cannot be seen, and the table may have fined him.
        a_whole_fine = Miscount(COMMON, player, reading.state.game.edition.fine - 1)
        if reading.state.is_due(player):
            expected = debt is not None and debt.reached is None and not debt.reminded
            yield after(moved_on, Draw(player), cost=COMMON if expected else 0)
            if pause.stray_call and not debt:
                yield after(moved_on, Draw(player), SetTop(UNKNOWN), cost=UNUSUAL)
            if debt:
                yield Branch(start.costing(0 if expected else COMMON))
        elif debt and (debt.cards > 1 or debt.reached is None):
            yield Branch(start.counted(player, but=-debt.cards))
        elif debt:
            start = start.allowing(a_whole_fine)
            yield Branch(start.costing(COMMON))
            if reading.state.next == reading.state.after(player):
                # If these reaches pay a fine, the first was no draw and he has yet to move.
                yield after(start, SetTurn(player), cost=COMMON + RARE)
        else:
            start = start.allowing(a_whole_fine)
            yield after(start, Draw(player), cost=UNUSUAL + COMMON)
            for later in with_unseen_move(start, replace(pause, roomy=True), player):
                if later.state.is_due(player):
                    yield after(later, Draw(player), cost=0 if pause.roomy else COMMON)
            if reading.recent and reading.recent[-1].player == player:
                # The table fined him for something that the referee did not notice.
                yield Branch(after(moved_on, Penalise(player, Mistake.NO_SOUND), cost=UNUSUAL + COMMON).reading)


def _under_the_card(reading: Reading) -> Iterator[Reading]:
    """A forbidden card that was not seen to leave is being played on, or it left unseen."""
    if (lying := reading.forbidden) is None:
        yield reading
        return
    cleared = replace(reading, forbidden=None)
    state = after(cleared, SetTop(lying.card)).reading.state
    yield replace(cleared, state=state.with_hand(lying.player, max(1, state.hand(lying.player) - 1)))
    yield cleared.costing(UNUSUAL)


def _faces(state: State, seen: Laid) -> Iterator[tuple[Card, float, bool]]:
    """Cards with their cost, and whether they were read. An unread one may have any action."""
    edition = state.game.edition
    for face, cost in options(seen.faces):
        if face:
            yield Card.parse(face), cost, True
            continue
        yield UNKNOWN, cost, False
        for animal in dict.fromkeys((edition.skips, edition.parades, edition.reverses, edition.wild, state.top.animal)):
            if animal:
                yield Card(None, animal), cost + COMMON, False


def _ways_to_play(reading: Reading, play: Play, at: float, invited: Collection[str]) -> Iterator[tuple[Reading, Play]]:
    state = reading.state
    yield reading, play
    if state.turn and state.turn.player == play.player and state.turn.animal == UNKNOWN.animal:
        yield replace(reading, state=replace(state, turn=replace(state.turn, animal=play.card.animal))), play
    if state.is_due(play.player) or continues_turn(state, play.player, play.card):
        return
    if play.player in invited:
        yield after(reading, SetTurn(play.player), cost=COMMON).reading, play
    his = [card for card in reading.recent if card.player == play.player]
    several = state.game.edition.cards_a_turn != 1
    if several and his and at - his[-1].at <= LATE_CARD and his[-1].card.animal == play.card.animal:
        yield reading, replace(play, late=True)
        if state.turn:
            # Players go by either card after such a muddle.
            muddled = after(reading, SetTurn(play.player), cost=COMMON)
            yield muddled.reading, replace(play, pardoned=True)


def _on_a_hidden_card(reading: Reading, play: Play, seen: Laid) -> Iterator[Reading]:
    """A neat stack shows only its top card, and the one beneath may be the one that matched."""
    for outcome, cost in options({"hidden": seen.beneath}):
        if outcome and not seen.several:
            hidden = after(reading, faultless(reading.state, play.player, Card(None, play.card.animal)), cost=cost)
            if not hidden.fine and not hidden.reading.state.winner:
                yield hidden.reading


def _played(reading: Reading, play: Play, at: float, calls: Calls, readable: bool) -> Branch:
    state, card = reading.state, play.card
    owed = state.game.edition.call_for(card)
    record = LaidCard(play.player, card, at, state, readable)
    stayed = replace(reading, recent=(*reading.recent[-3:], record))
    proper = replace(play, said=frozenset([owed] if owed else []))
    why = Evidence(state.next, str(state.top), str(card) if readable else None, owed if readable else None)

    def shown(branch: Branch) -> Branch:
        rulings = (replace(r, card=why.card) if isinstance(r, Played) else r for r in branch.rulings)
        return replace(branch, rulings=tuple(rulings), why=why)

    passed = after(stayed, proper)
    if passed.fine:
        # A forbidden card is settled at once: what was said with it is not judged.
        forbidden = replace(passed.reading, recent=reading.recent, forbidden=record)
        mercy = shown(after(stayed, replace(proper, pardoned=True)))
        return replace(shown(passed), reading=forbidden, mercy=mercy, unclear=None if readable else Unclear.CARD)
    said = calls.with_card(at, card, play.player) if readable else Said(proper.said)
    why = replace(why, heard=said.heard)
    judged = shown(after(stayed, replace(play, said=said.words)))
    if not judged.fine:
        return judged
    return replace(judged, mercy=shown(passed), unclear=None if said.sure else Unclear.SOUND, excused=said.masked)


def _stacks(single: Branch, play: Play) -> Iterator[Branch]:
    """More cards of the same animal may lie under the one that shows."""
    reading = single.reading
    again = replace(faultless(reading.state, play.player, play.card), pardoned=True)
    for _ in range(LARGEST_STACK - 1):
        if reading.state.winner:
            return
        reading = after(reading, again, cost=COMMON / 2).reading
        yield replace(single, reading=reading)
