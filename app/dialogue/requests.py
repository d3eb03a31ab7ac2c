"""The answers to "Whose turn?", "Again" and "Help"."""

from collections.abc import Iterable, Iterator
from typing import Any

from cocotaki.app.dialogue.lines import Line
from cocotaki.referee.cards import AGAIN, GREETING, HELP, LAST_CARD, Card
from cocotaki.referee.observations import Drew, Laid
from cocotaki.referee.records import Amended, Announced, Ordered, Record, Standing
from cocotaki.referee.referee import Referee
from cocotaki.referee.rules import fits
from cocotaki.referee.state import Game
from cocotaki.referee.wording.messages import Messages
from cocotaki.referee.wording.phrases import one, what_fits, what_to_call

# Seconds.
ONE_SPEECH = 1.5  # lines with no longer gap between them are repeated together
HELP_SHOWN = 20.0


class Requests:
    """However often something is asked while the referee is busy, it is answered once."""

    def __init__(self, referee: Referee, words: Messages) -> None:
        self._referee, self._words = referee, words
        self._wanted: str | None = None
        self._latest: list[Announced] = []  # what was last said, while it still holds
        self.helps_until = 0.0

    def take(self, what: str, now: float) -> None:
        self._wanted = what
        if what == HELP:
            self.helps_until = now + HELP_SHOWN

    def note(self, record: Record) -> None:
        match record:
            case Announced(at, _, text) if not text.endswith("?"):
                goes_on = self._latest and at < self._latest[-1].until + ONE_SPEECH
                self._latest = [*(self._latest if goes_on else ()), record]
            case Laid():
                self._latest, self._wanted, self.helps_until = [], None, 0
            case Announced() | Drew() | Amended() | Ordered():  # the conversation repeats a question while it is open
                self._latest, self.helps_until = [], 0

    def answer(self) -> list[Line]:
        """With nothing to repeat, "again" is told the turn."""
        standing, say, wanted = self._referee.standing, self._words.sentence, self._wanted
        if wanted == AGAIN and self._latest:
            lines = [Line.of(said) for said in self._latest if not said.lifts or said is self._latest[-1]]
        elif wanted is None or self._referee.deciding:
            return []
        elif (player := standing.next) is None:
            lines = [Line(say("spoken.win", player=standing.winner), passing=True)]
        else:
            key = "spoken.maybe-turn" if standing.unsure_turn else "spoken.turn"
            lines = [Line(say(key, player=player), invites=player)]
            lines += _help(self._referee.header.game, standing, player, self._words) if wanted == HELP else ()
        self._wanted, self._latest = None, []
        return lines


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


def _help(game: Game, standing: Standing, player: str, words: Messages) -> Iterator[Line]:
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
