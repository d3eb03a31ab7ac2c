"""What a child who asks for help may lay, and which sound it needs."""

from collections.abc import Iterable, Iterator
from typing import Any

from cocotaki.app.dialogue.lines import Line
from cocotaki.referee.cards import GREETING, LAST_CARD, Card
from cocotaki.referee.records import Standing
from cocotaki.referee.rules import fits
from cocotaki.referee.state import Game
from cocotaki.referee.wording.messages import Messages
from cocotaki.referee.wording.phrases import one, what_fits, what_to_call


def help_shown(game: Game, standing: Standing, faces: Iterable[str]) -> dict[str, Any] | None:
    """For the table page. Of a top card that was not read, only the words can tell."""
    player, edition, top = standing.next, game.edition, standing.top and Card.parse(standing.top)
    if not (player and top):
        return None
    cards = map(Card.parse, faces)
    lawful = (
        card for card in cards if (card.animal == edition.parades if standing.parade else fits(card, top, edition))
    )
    return {
        "player": player,
        "cards": [{"card": str(card), "call": edition.call_for(card)} for card in lawful],
        "draw": game.draw(player, standing.hands[player], standing.parade),
        "last_card": standing.hands[player] == 2,
    }


def help_told(game: Game, standing: Standing, player: str, words: Messages) -> Iterator[Line]:
    """A line for each sentence, the most needed first, since the rest is dropped when a card lands."""
    edition, top = game.edition, Card.parse(standing.top) if standing.top else None
    animal = edition.parades if standing.parade else top.animal if top and top.colour else None
    if standing.parade and animal:
        yield Line(words.text("spoken.only", animal=one(words, animal)), passing=True)
    else:
        yield Line(
            (what_fits(words, top) or words.text("help.any")) if top else words.text("help.unread"), passing=True
        )
    call = animal and edition.calls.get(animal, animal)
    if call:
        yield Line(what_to_call(words, call), passing=True, teaches=call)
    has_greeting = GREETING in edition.calls.values() and call != GREETING
    rules = {
        "help.own-sound": not standing.parade,
        "brief.sound-on-silent": edition.silent_colour,
        "help.greet": has_greeting and not standing.parade,
        "spoken.one-left": standing.hands[player] == 2,
        "help.or-draw": True,
    }
    last, draw = words.name(LAST_CARD), words.number(game.draw(player, standing.hands[player], standing.parade))
    yield from (Line(words.sentence(key, call=last, cards=draw), passing=True) for key, holds in rules.items() if holds)
