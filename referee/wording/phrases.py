"""Rulings as they are said aloud, for a child who cannot read: what would have been right, and what to do now.

Speech is synthesised and kept sentence by sentence. So a sentence names a player or a card, never both, and the few
that a fine can need are ready before it falls.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from cocotaki.referee.cards import LAST_CARD, Card, Colour
from cocotaki.referee.edition import Mistake
from cocotaki.referee.handicaps import Level
from cocotaki.referee.records import Evidence
from cocotaki.referee.rulings import Doubt, Fine, Parade, Reminder, Reversal, Ruling, Unclear, Win
from cocotaki.referee.wording.messages import Messages

MOST_WORDINGS = 3


def spoken(
    words: Messages,
    ruling: Ruling,
    why: Evidence | None = None,
    variant: int = 0,
    buried: bool = False,
    brief: bool = False,
) -> list[str]:
    """The sentences to say aloud; most rulings have none. A fine is a name, a reason and a cost.

    Unless it is `brief`, it tells from `why` what would have been right. A forbidden card that is `buried` under
    another, or was lifted already, is not asked back.
    """
    say = partial(words.sentence, variant=variant)
    match ruling:
        case Fine(player, _, cards, parade) if ruling.accused and cards + parade:
            take = say("spoken.take-named", player=player, cards=words.number(cards + parade))
            return [say("spoken.innocent", player=ruling.accused), take]
        case Fine(player, mistake):
            reason = say(f"brief.{mistake}") if brief else _explanation(words, ruling, why or Evidence())
            return [say("spoken.oops", player=player), reason, *_price(words, ruling, variant, buried, brief)]
        case Parade() if words.edition.parade_lasts == "one round":
            return [say("spoken.parade-round")]
        case Reversal():
            return [say("spoken.reversal")]
        case Win(player):
            return [say("spoken.win", player=player)]
        case Reminder(player, cards):
            return [say("spoken.reminder", player=player, cards=words.number(cards))]
        case Doubt(Unclear.WIN, player, card=str(card), asked=True):
            return [say("question.win-card", player=player, card=words.card(card))]
        case Doubt(Unclear.WIN | Unclear.ACCUSATION as about, player, asked=True):
            return [say(f"question.{about}", player=player)]
    return []


def _explanation(words: Messages, fine: Fine, why: Evidence) -> str:
    """One sentence. Whose turn it was is not told, since a child who hears his name plays.

    A fine for silence says no more than the referee knows, so that people can tell when to lift it.
    """
    match fine.mistake:
        case Mistake.NO_MATCH if why.top and (fits := what_fits(words, Card.parse(why.top))):
            return fits
        case Mistake.NOT_DONKEY if words.edition.parades:
            return words.text("spoken.only", animal=one(words, words.edition.parades))
        case Mistake.WRONG_SOUND if why.call:
            return what_to_call(words, why.call)
        case Mistake.NO_SOUND | Mistake.NO_GREETING if why.call and words.has(f"cry.{why.call}"):
            return words.text("spoken.unheard", sound=words.text(f"cry.{why.call}"))
        case Mistake.NO_SOUND | Mistake.NO_GREETING if why.call:
            return words.text("spoken.unheard-words", call=words.name(why.call))
        case Mistake.NO_LAST_CARD:
            return words.text("spoken.unheard-words", call=words.name(LAST_CARD))
        case Mistake.FALSE_ACCUSATION if fine.accused:
            return words.text("spoken.innocent", player=fine.accused)
    return words.sentence("spoken.because", reason=words.text(f"reason.{fine.mistake}"))


def what_fits(words: Messages, top: Card) -> str | None:
    """None if any card does."""
    return top.colour and words.text("spoken.need", colour=words.name(top.colour), animal=one(words, top.animal))


def what_to_call(words: Messages, call: str) -> str:
    if words.has(f"says.{call}"):
        return words.text(f"says.{call}")
    is_animal = call not in words.edition.calls.values()
    return words.text("spoken.sound-of" if is_animal else "spoken.say", call=words.name(call))


def one(words: Messages, animal: str) -> str:
    """The animal with its article, as a card that is needed."""
    return words.text(f"one.{animal}") if words.has(f"one.{animal}") else words.text("spoken.one-of", animal=animal)


def likely_sentences(words: Messages, players: Sequence[str]) -> list[str]:
    """Every sentence of a fine and of the turn after it, the commonest first."""
    named = [(key, n) for n in range(MOST_WORDINGS) for key in ("spoken.turn", "spoken.oops")]
    ways = list(product(range(MOST_WORDINGS), (False, True)))
    sentences = [words.sentence(key, n, player=player) for key, n in named for player in players]
    for fine, why in _likely_fines(words, players):
        sentences += (sentence for n, brief in ways for sentence in spoken(words, fine, why, n, brief=brief))
    return list(dict.fromkeys(sentences))


def _likely_fines(words: Messages, players: Sequence[str]) -> Iterator[tuple[Fine, Evidence]]:
    edition, neighbours = words.edition, list(zip(players, [*players[1:], players[0]], strict=True))
    cards = [Card(colour, animal) for animal in edition.animals for colour in Colour]
    for call in dict.fromkeys(filter(None, map(edition.call_for, cards))):
        for mistake in (Mistake.NO_SOUND, Mistake.WRONG_SOUND):
            yield Fine(players[0], mistake, edition.cost(mistake)), Evidence(call=call)
    for level in (Level.FULL, Level.EASY, Level.LEARNING):
        for mistake in Mistake:
            for player, other in neighbours:
                accused = other if mistake is Mistake.FALSE_ACCUSATION else None
                warning = level is Level.LEARNING and edition.warnings > 0
                fine = Fine(player, mistake, level.share_of(edition.cost(mistake)), warning=warning, accused=accused)
                yield fine, Evidence(other, str(cards[0]), call=edition.call_for(cards[-1])) if cards else Evidence()
    for top in cards:
        yield Fine(players[0], Mistake.NO_MATCH, edition.cost(Mistake.NO_MATCH)), Evidence(top=str(top))
    for count in range(1, 2 * edition.fine + 1):  # what a limit leaves, or a parade adds
        for mistake in (Mistake.NO_LAST_CARD, Mistake.NOT_DONKEY):
            yield Fine(players[0], mistake, count), Evidence()


def _price(words: Messages, fine: Fine, variant: int, buried: bool, brief: bool) -> list[str]:
    goes_back = fine.mistake.forbids_card and not buried
    if cards := fine.cards + fine.parade:
        key = f"{'brief' if brief else 'spoken'}.{'take-back' if goes_back else 'take'}"
        return [words.sentence(key, variant, cards=words.number(cards))]
    applies = {"spoken.pick-up": goes_back, "spoken.warning": fine.warning}
    return [words.text(key) for key in applies if applies[key]]
