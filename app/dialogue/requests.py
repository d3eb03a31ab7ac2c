"""The answers to "Whose turn?", "Again" and "Help"."""

from collections.abc import Iterable, Iterator
from typing import Any

from cocotaki.app.dialogue.lines import Line
from cocotaki.referee.cards import AGAIN, HELP, LAST_CARD, Card
from cocotaki.referee.edition import Edition
from cocotaki.referee.observations import Drew, Laid, Opened, TakenBack
from cocotaki.referee.records import Amended, Announced, Ordered, Paused, Record, Standing, Verdict
from cocotaki.referee.referee import Referee
from cocotaki.referee.rules import fits
from cocotaki.referee.rulings import Drawn
from cocotaki.referee.state import Game
from cocotaki.referee.wording.messages import Messages
from cocotaki.referee.wording.phrases import one, what_fits, what_to_call

# Seconds.
ONE_SPEECH = 1.5  # lines with no longer gap between them are repeated together
HELP_SHOWN = 20.0


def overtakes(record: Record) -> bool:
    """Whether an answer may no longer hold after this. Picking up a fine changes nothing for the next child."""
    is_a_move = isinstance(record, Verdict) and isinstance(record.ruling, Drawn) and record.ruling.in_turn
    return is_a_move or isinstance(record, Laid | Amended | Ordered | Paused)


class Requests:
    """However often something is asked while the referee is busy, or is answering it, it is answered once."""

    def __init__(self, referee: Referee, words: Messages) -> None:
        self._referee, self._words = referee, words
        self._wanted: str | None = None
        self._latest: list[Announced] = []  # what was last said, while it still holds
        self.answering: str | None = None
        self._asked_at = self.helps_until = 0.0

    def take(self, what: str, now: float) -> None:
        if what != self.answering:
            self._wanted, self._asked_at = what, now
        if what == HELP and not self._referee.deciding:
            self.helps_until = now + HELP_SHOWN

    def note(self, record: Record) -> None:
        if isinstance(record, Announced) and not record.text.endswith("?"):  # the conversation repeats a question
            goes_on = self._latest and record.at < self._latest[-1].until + ONE_SPEECH
            self._latest = [*(self._latest if goes_on else ()), record]
        elif isinstance(record, Announced | Opened | Drew | TakenBack):  # nobody must obey an order twice
            self._latest = []
        elif overtakes(record):
            self._latest, self.answering, self.helps_until = [], None, 0
            self._wanted = None if isinstance(record, Laid) else self._wanted

    def answer(self, now: float, hindrance: str | None) -> list[Line]:
        """Call it whenever the referee is silent. A `hindrance` is the key of a sentence on why nobody may play."""
        standing, say, wanted = self._referee.standing, self._words.sentence, self._wanted
        self.answering, latest = None, self._latest
        if wanted and latest and latest[0].at <= self._asked_at and (wanted == AGAIN or latest[-1].lifts):
            lines = [Line.of(said) for said in latest if not said.lifts or said is latest[-1]]
        elif wanted is None or self._referee.deciding:
            return []
        elif (player := standing.next) is None:
            lines = [Line(say("spoken.win", player=standing.winner), passing=True)]
        elif hindrance:
            lines = [Line(say(hindrance), passing=True)]
        else:  # also for "again", if there was nothing to repeat
            key = "spoken.maybe-turn" if standing.unsure_turn else "spoken.turn"
            lines = [Line(say(key, player=player), invites=player)]
            if wanted == HELP:
                lines += _help(self._referee.header.game, standing, player, self._words)
                self.helps_until = now + HELP_SHOWN
        self._wanted, self._latest, self.answering = None, [], wanted
        return lines


def _may_lay(card: Card, standing: Standing, edition: Edition) -> bool:
    if standing.parade:
        return card.animal == edition.parades
    return not standing.top or fits(card, Card.parse(standing.top), edition)


def help_shown(game: Game, standing: Standing, faces: Iterable[str]) -> dict[str, Any] | None:
    """For the table page. Of a top card that was not read, only the words can tell."""
    if not ((player := standing.next) and standing.top):
        return None
    edition, held = game.edition, standing.hands[player]
    lawful = [card for card in map(Card.parse, faces) if _may_lay(card, standing, edition)]
    return {
        "player": player,
        "cards": [{"card": str(card), "call": edition.call_for(card)} for card in lawful],
        "hushing": [str(card) for card in lawful if edition.red_alert and edition.is_silent(card)],
        "draw": game.draw(player, held, standing.parade),
        "last_card": held == 2,
    }


def _help(game: Game, standing: Standing, player: str, words: Messages) -> Iterator[Line]:
    """The rest is dropped when a card lands, so the most needed comes first, and each line holds its exception."""
    edition, top, held = game.edition, Card.parse(standing.top) if standing.top else None, standing.hands[player]
    animal = edition.parades if standing.parade else top.animal if top and top.colour else None

    def line(key: str, teaches: str | None = None, **values: object) -> Line:
        return Line(words.sentence(key, 0, **values), passing=True, teaches=teaches)

    if standing.parade and animal:
        yield line("spoken.only", animal=one(words, animal))
    else:
        need = top and what_fits(words, top)
        yield Line(need, passing=True) if need else line("help.any" if top else "help.unread")
    yield line("help.own-sound-or-none" if edition.silent_colour else "help.own-sound")
    if animal and animal not in edition.calls:
        yield Line(what_to_call(words, animal), passing=True, teaches=animal)
    for face, call in edition.calls.items():
        if _may_lay(Card.parse(face), standing, edition):
            yield line("help.special", call, card=words.card(face), call=words.name(call))
    if held == 2:
        key, teaches = ("help.one-left-aloud", LAST_CARD) if edition.red_alert else ("spoken.one-left", None)
        yield line(key, teaches, call=words.name(LAST_CARD))
    yield line("help.or-draw", cards=words.number(game.draw(player, held, standing.parade)))
