"""The referee's questions, put so that "yes" or "no" answers them. A "no" leads on to the next guess."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cocotaki.app.dialogue.corrections import Correction
from cocotaki.referee.cards import BACK, Card
from cocotaki.referee.edition import Edition, Mistake
from cocotaki.referee.history.undoing import History
from cocotaki.referee.observations import Laid, Odds
from cocotaki.referee.records import Amended, Answered, Ordered, Record, Signal, Verdict, Withdrawn
from cocotaki.referee.rules import fits
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Played, Unclear, Win
from cocotaki.referee.wording.messages import Messages, joined
from cocotaki.referee.wording.phrases import spoken

# The usual counts are guessed one by one, and the others by halves. Beyond those, only the page can take the answer.
STACKS, BIG_STACKS = (3, 4), range(5, 9)
HANDS, BIG_HANDS = (2, 3, 4), range(5, 21)
# A card or a seat is guessed only if the camera gave it more than these odds.
WORTH_A_GUESS, MOST_GUESSES = 0.05, 3
CALLED = {Mistake.SOUND_ON_SILENT: "guess.kept-silent", Mistake.NO_LAST_CARD: "guess.called-last"}


@dataclass(frozen=True, slots=True)
class Guess:
    text: str
    yes: Correction | None = None
    no: Correction | None = None  # what even a "no" settles
    confessor: str | None = None  # whom a "yes" can cost cards, so that nobody else may say it for him
    further: tuple["Guess", ...] = ()  # asked after a "yes", in place of the remaining guesses

    @property
    def reply(self) -> str | None:
        """The key of what is said to a "yes". A fine or a win speaks for itself."""
        if self.confessor or (self.yes and self.yes.count == 0):
            return None
        stacked = self.yes and self.yes.kind == "stack" and self.yes.count != 1
        return "heeded.one-by-one" if stacked else "heeded.thanks"  # the camera misses most stacks


@dataclass(frozen=True, slots=True)
class Question:
    guesses: tuple[Guess, ...]
    announced: bool = False  # the announcer says the first guess, with the ruling
    urgent: bool = True  # if not, it is not worth breaking into play for


def about_doubt(
    verdict: Verdict, doubt: Doubt, seen: Laid | None, players: Sequence[str], messages: Messages
) -> Question | None:
    """`seen` is the card in doubt, as the camera reported it. None for a doubt that is only shown on the page."""
    guesser = _Guesser(verdict, doubt, messages)
    match doubt.about:
        case Unclear.WIN:
            return Question(tuple(guesser.win()), announced=True)
        case Unclear.HAND:
            return Question(tuple(guesser.hand()), announced=True)
        case Unclear.STACK:
            return Question(tuple(guesser.stack()), announced=True)
        case Unclear.SPEAKER:
            return Question(tuple(map(guesser.speaker, players)))
        case Unclear.CARD if seen:
            guesses = tuple(guesser.card(face) for face in _likeliest(seen.faces) if face != BACK)
        case Unclear.SEAT if seen and doubt.card:
            guesses = tuple(guesser.seat(name, doubt.card) for name in _likeliest(seen.seats) if name in players)
        case Unclear.SOUND if doubt.card and doubt.player and doubt.suspected:
            guesses = tuple(guesser.call(doubt.card, doubt.suspected))
        case _:
            guesses = ()
    return Question(guesses, urgent=False) if guesses else None


def about_caller(accused: str, callers: list[str], messages: Messages) -> Question:
    """Somebody has called "Referee!". No guess holds that word, or the referee might hear itself call."""
    accusation = Correction(kind="accuse")
    return Question(
        tuple(
            Guess(
                messages.text("guess.caller", player=name, accused=accused),
                accusation.model_copy(update={"player": name, "other": accused}),
                confessor=name,
            )
            for name in callers
        )
    )


def named_misfit(record: Record, history: History, edition: Edition) -> Verdict | None:
    """The doubt that is left when people name a card that does not fit: another may lie beneath it.

    The referee logs that doubt only when its time is up, but people are at the page now.
    """
    if not (isinstance(record, Amended) and record.card and record.id in history.stood_before):
        return None
    before = [each for each in history.stood_before[record.id] if record.concerns(each.event, each.at)]
    since = [each.ruling for each in history.verdicts if record.concerns(each.event, each.at)]
    is_open = any(record.concerns(sight.id, sight.at) for sight in history.unruled) or any(
        isinstance(each, Doubt) and each.about is Unclear.STACK and not each.asked for each in since
    )
    for verdict in before if is_open and not any(isinstance(each, Fine) for each in since) else ():
        play, top = verdict.ruling, verdict.why.top
        if isinstance(play, Played) and top and not fits(Card.parse(record.card), Card.parse(top), edition):
            doubt = Doubt(Unclear.STACK, play.player, Mistake.NO_MATCH, card=record.card)
            return Verdict(verdict.at, doubt, event=verdict.event)
    return None


def is_moot(record: Record, doubt: Verdict | None, player: str | None, since: float) -> bool:
    """Whether this settles a question about `player`, or changes what it is about. `since` is when that happened."""
    about = doubt.ruling.about if doubt and isinstance(doubt.ruling, Doubt) else None
    match record:
        case Answered() | Amended():
            return doubt is not None and record.concerns(doubt.event, doubt.at)
        case Withdrawn(_, verdict):
            return verdict == doubt
        case Signal(_, "both-stand", _, event):
            return doubt is not None and event == doubt.event
        case Verdict(_, Played(_, str(card))) if doubt and record.event == doubt.event and about is Unclear.STACK:
            return getattr(doubt.ruling, "card", None) not in (None, card)  # it was another card after all
        case Ordered() | Verdict(_, Fine() | Win()):
            return True
        case Verdict(at, ruling) if at > since and (moved := mover(record)):
            is_covered = about is Unclear.CARD and isinstance(ruling, Played)
            return moved == player or about is Unclear.WIN or is_covered
    return False


def is_covered(record: Record, doubt: Verdict | None) -> bool:
    """Asked aloud how many cards came, children answer for the one that is on top by now."""
    is_of_a_stack = doubt and isinstance(doubt.ruling, Doubt) and doubt.ruling.about is Unclear.STACK
    return bool(doubt and is_of_a_stack and isinstance(record, Laid) and record.at > doubt.at)


def mover(verdict: Verdict) -> str | None:
    """Picking up cards out of turn is no move."""
    match verdict.ruling:
        case Played(player) | Drawn(player, _, True):
            return player
    return None


class _Guesser:
    """The guesses about one doubt. No single word brings a fine by confession, since a word can be misheard."""

    def __init__(self, verdict: Verdict, doubt: Doubt, messages: Messages) -> None:
        self._verdict, self._doubt, self._messages, self._text = verdict, doubt, messages, messages.text

    def win(self) -> Iterator[Guess]:
        # One card is the count that can bring no fine, should nobody tell the true one.
        yield Guess(self._as_announced(Unclear.WIN), self._holds(0), no=self._holds(1))
        yield Guess(self._text("guess.one-left"))
        yield from self._counts("guess.hand", HANDS, BIG_HANDS, self._holds)

    def hand(self) -> Iterator[Guess]:
        yield Guess(self._as_announced(Unclear.HAND), self._holds(1))
        # Two cards that were laid as one may have been the last two.
        yield Guess(self._as_announced(Unclear.WIN), self._holds(0))
        yield from self._counts("guess.hand", HANDS, BIG_HANDS, self._holds)

    def stack(self) -> Iterator[Guess]:
        yield Guess(self._as_announced(Unclear.STACK), self._stacked(2))
        yield Guess(self._text("guess.one-laid"), self._stacked(1))
        yield from self._counts("guess.stack", STACKS, BIG_STACKS, self._stacked)

    def speaker(self, name: str) -> Guess:
        check = Guess(self._text("guess.sure"), self._fined(name), confessor=name)
        return Guess(self._text("guess.speaker", player=name), confessor=name, further=(check,))

    def card(self, face: str) -> Guess:
        return Guess(self._text("guess.card", card=self._messages.card(face)), self._settled(kind="card", card=face))

    def seat(self, name: str, card: str) -> Guess:
        text = self._text("guess.seat", player=name, card=self._messages.card(card))
        return Guess(text, self._settled(kind="who", player=name))

    def call(self, card: str, suspected: Mistake) -> Iterator[Guess]:
        player, key = self._doubt.player, CALLED.get(suspected, "guess.called")
        yield Guess(self._text(key, player=player, card=self._messages.card(card)), self._settled())
        yield Guess(self._text("guess.slipped"), self._fined(player), confessor=player)

    def _counts(self, key: str, usual: Sequence[int], big: range, means: Callable[[int], Correction]) -> list[Guess]:
        def exactly(count: int) -> Guess:
            return Guess(self._text(key, cards=self._messages.number(count)), means(count))

        def by_halves(counts: range) -> list[Guess]:
            if len(counts) <= 2:
                return list(map(exactly, counts))
            lower, upper = counts[: len(counts) // 2], counts[len(counts) // 2 :]
            more = self._text("guess.more", cards=self._messages.number(lower[-1]))
            return [Guess(more, further=tuple(by_halves(upper))), *by_halves(lower)]

        return [*map(exactly, usual), *by_halves(big)]

    def _as_announced(self, about: Unclear) -> str:
        return joined(spoken(self._messages, Doubt(about, self._doubt.player, card=self._doubt.card)))

    def _holds(self, count: int) -> Correction:
        return self._settled(kind="count", player=self._doubt.player, count=count)

    def _stacked(self, count: int) -> Correction:
        return self._settled(kind="stack", count=count)

    def _fined(self, player: str | None) -> Correction:
        return self._settled(kind="fine", player=player, mistake=self._doubt.suspected)

    def _settled(self, **fields: object) -> Correction:
        at, event = self._verdict.at, self._verdict.event
        # Not validated: a game from the terminal can have names that the pages do not take.
        return Correction(kind="nothing", doubt=event, answers=at, target=at, event=event).model_copy(update=fields)


def _likeliest(odds: Odds) -> list[str]:
    ranked = sorted(odds, key=odds.__getitem__, reverse=True)
    return [name for name in ranked[:MOST_GUESSES] if odds[name] > WORTH_A_GUESS]
