"""Which of people's corrections are in force, and what the game's inputs look like under them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cocotaki.referee.cards import Card, Colour
from cocotaki.referee.observations import Drew, Laid, Observation, Opened, TakenBack
from cocotaki.referee.records import LIVE, Amended, Announced, Evidence, Header, Ordered, Paused, Struck, Verdict
from cocotaki.referee.rulings import Fine

# Seconds between the cards of a stack, so that they have an order. They share the id of the stack.
STACKED = 0.001

Correction = Amended | Ordered | Struck
Happening = Observation | Announced | Ordered | Paused  # what fusion is given, besides the ticks of the clock


def corrections_in(records: Iterable[object]) -> list[Correction]:
    return [record for record in records if isinstance(record, Correction)]


def cancelled_by(correction: Correction, corrections: Sequence[Correction]) -> Correction | None:
    """The correction that this one takes back, if that is what it does."""
    if (event := _voided(correction)) is None:
        return None
    return next((other for other in reversed(corrections) if other.id == event), None)


def not_cancelled(corrections: Sequence[Correction]) -> list[Correction]:
    """Redo cancels an undo, which then cancels nothing. So the latest is looked at first."""
    void: set[int] = set()
    kept = []
    for correction in reversed(corrections):
        if correction.id not in void:
            kept.append(correction)
            if (event := _voided(correction)) is not None:
                void.add(event)
    return kept[::-1]


def in_force(corrections: Sequence[Correction]) -> list[Correction]:
    """Those that change the game: neither cancelled, nor the mere cancelling of another."""
    ids = {each.id for each in corrections} - {None}
    return [each for each in not_cancelled(corrections) if _voided(each) not in ids]


def _voided(correction: Correction) -> int | None:
    return correction.event if isinstance(correction, Amended) and correction.void else None


def amended(item: Happening, corrections: Sequence[Correction]) -> list[Happening]:
    """The input under the corrections in force: none if it never happened, and several for a stack."""
    if not isinstance(item, Opened | Laid | Drew | TakenBack | Ordered):
        return [item]
    if isinstance(item, Ordered) and all(correction.id != item.id for correction in corrections):
        return []
    count = 1
    for amendment in corrections:
        if not isinstance(amendment, Amended) or not amendment.concerns(item.id, item.at):
            continue
        if amendment.void:
            return []
        if amendment.card and isinstance(item, Opened | Laid):
            item = replace(item, faces={amendment.card: 1.0})
        if amendment.player and isinstance(item, Laid | Drew):
            item = replace(item, seats={amendment.player: 1.0})
        if (amendment.card or amendment.player) and amendment.event is not None and isinstance(item, Laid | Drew):
            item = replace(item, sure=1.0)  # whoever names a move says that it was one
        if amendment.count and isinstance(item, Laid):
            item, count = replace(item, several=False, sure=1.0, beneath=0.0, counted=True), amendment.count
    return [*(_beneath(item, depth) for depth in range(count - 1, 0, -1) if isinstance(item, Laid)), item]


def fine_on_record(said: Amended, header: Header) -> Verdict:
    """For a mistake that people confirm when play is over. A live game went on without its cards, so it has none."""
    if not (said.player and said.mistake):
        raise ValueError("this correction confirms no mistake")
    cards = 0 if header.source == LIVE else header.game.cost(said.player, said.mistake)
    return Verdict(said.target, Fine(said.player, said.mistake, cards), Evidence(by_table=True), event=said.event)


def _beneath(top: Laid, depth: int) -> Laid:
    """A hidden card of a stack shows the same animal, but nobody has seen its colour, which may be what matched."""
    faces = defaultdict[str, float](float)
    for face, odds in top.faces.items():
        card = Card.parse(face)
        for colour in Colour:
            faces[str(replace(card, colour=card.colour and colour))] += odds / len(Colour)
    return replace(top, at=round(top.at - STACKED * depth, 3), faces=dict(faces))
