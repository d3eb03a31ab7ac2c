"""Children who give up a game, or whose game has ended unnoticed, throw their cards on the pile. That costs nothing."""

import math
from collections import deque
from itertools import dropwhile

from cocotaki.app.dialogue.announcer import Line
from cocotaki.app.dialogue.coaching import was_called
from cocotaki.app.dialogue.conversation import Conversation
from cocotaki.app.dialogue.questions import about_winner
from cocotaki.app.dialogue.telling import likely
from cocotaki.app.evening.dealing import NEARLY_OUT
from cocotaki.app.evening.table import Table
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.observations import Drew, Heard, Laid, TakenBack
from cocotaki.referee.records import Amended, Ended, Ordered, Paused, Record, Verdict
from cocotaki.referee.rulings import Fine, Played, Win

# Seconds.
THROWN_WITHIN = 40.0  # before the game was seen to end
GATHERING = 3.0  # a hand that takes the piles away looks like one that draws, or takes a card back
WITH_A_CARD = 1.5  # a call this near to a card shows that it was played, not thrown
KEPT = 30


class GivingUp:
    """The first card that is thrown in looks just like a mistake, so its fine is spoken and later taken back.

    When a forbidden card follows that one or a win, while nobody draws, calls or picks anything up, the referee asks
    instead.
    """

    def __init__(self, table: Table, conversation: Conversation) -> None:
        self._table, self._conversation = table, conversation
        self._cards: deque[Laid] = deque(maxlen=KEPT)
        self._signs_of_play: deque[float] = deque(maxlen=KEPT)
        self._unspoken: list[Verdict] = []  # fines for forbidden cards
        self._now, self._called_at = 0.0, -math.inf
        self._paused_at: float | None = None  # while the pause is ours
        self._ended_at: float | None = None  # since when the game seems to be over
        self._won_at: float | None = None  # a win is withdrawn if play seems to go on
        self._wonders_who_won = False
        self.given_up = False  # people have said so

    @property
    def is_settled(self) -> bool:
        """Whether the game is given up, and nothing is left to ask."""
        return self.given_up and not (self._wonders_who_won or self._conversation.asking)

    @property
    def seems_over(self) -> bool:
        """Whether the game had ended in all but name when its cards were gathered."""
        return bool(self._thrown() or self._nearly_out())

    def note(self, record: Record) -> None:
        match record:
            case Laid():
                self._cards.append(record)
            case Drew(at) | TakenBack(at):
                self._signs_of_play.append(at)
            case Verdict(at, Played(stays=True), why) if was_called(why):
                self._signs_of_play.append(at)
            case Verdict(_, Fine(_, mistake), why) if mistake.forbids_card and not why.by_table:
                self._unspoken.append(record)
            case Verdict(at, Win()):
                self._won_at = at
            case Ordered() | Amended(via="undo"):
                self._won_at = None
            case Heard(at) if record.likeliest not in (TALK, NOISE):
                self._called_at = at
            case Paused(paused=False):
                self._paused_at = self._ended_at = None
                self.given_up = False

    def review(self, now: float) -> None:
        """Call it when the referee has ruled, and before that is announced."""
        table, self._now = self._table, now
        fresh, self._unspoken = self._unspoken, []
        if self._ended_at is not None:
            if self.given_up or table.over:
                self.forgive()
        elif self._paused_at is not None:
            if self._has_played_since(self._paused_at):
                self._conversation.pause(False)
        elif fresh and not table.paused and (self._follows_win() or len(self._fined(self._thrown())) > 1):
            for fine in fresh:
                table.take(Amended(now, fine.at, no_fine=True, event=fine.event))
            table.take(Paused(round(fresh[-1].at, 3), True))
            self._paused_at = fresh[-1].at
            self._conversation.ask(table.messages.text("guess.playing"), self._still_playing)

    def step(self) -> None:
        """Two cards that are laid as one leave the referee's count too high, and it misses the win."""
        table, wonders, self._wonders_who_won = self._table, self._wonders_who_won, False
        if not wonders or table.over:
            return
        if candidates := self._nearly_out():
            self._conversation.put(about_winner(candidates, table.messages))
        elif self.given_up:
            table.say(Line(table.messages.text("evening.given-up")), self._now)

    def gathered(self, at: float) -> None:
        """The discard pile has been gone since then. It may only be for a new draw pile, so no fine goes yet."""
        if self._ended_at is None:
            self._ended_at, self._wonders_who_won = at - GATHERING, True
            if self._follows_win():
                self.forgive()

    def forgive(self) -> None:
        """The latest first, or the referee would find new mistakes in those that remain."""
        for card in reversed(self._thrown()):
            self._cards.remove(card)
            self._table.take(Amended(self._now, card.at, void=True, event=card.id))

    def _still_playing(self, yes: bool | None) -> None:
        if (since := self._paused_at) is None or self._ended_at is not None:
            return
        if yes is False:
            self._ended_at, self.given_up = since, True
            self.forgive()
            self._table.take(Ended(self._now))
            self._wonders_who_won = True  # after the apologies
        elif yes or self._cards[-1].at <= since:
            self._conversation.pause(False)
        else:
            self._table.say(Line(self._table.messages.text("heeded.paused")), self._now)

    def _follows_win(self) -> bool:
        return self._won_at is not None and self._won_at >= self._last_sign_of_play()

    def _nearly_out(self) -> list[str]:
        """Those who may have laid their last card. The winner's comes just before the others are thrown in."""
        since, hands = self._last_sign_of_play(), self._table.referee.standing.hands
        thrown = self._thrown()
        layers = dict.fromkeys(likely(card.seats) for card in self._cards if card.at >= since and card not in thrown)
        return [player for player in layers if player in hands and hands[player] <= NEARLY_OUT]

    def _thrown(self) -> list[Laid]:
        """The cards since the last sign of play, from the first that was fined or that followed a win."""
        if self._won_at is not None and self._follows_win():
            return [card for card in self._cards if card.at > self._won_at]
        since = self._last_sign_of_play()
        cards = [card for card in self._cards if card.at > since]
        fined = self._fined(cards)
        return list(dropwhile(lambda card: card not in fined, cards))

    def _last_sign_of_play(self) -> float:
        end = self._now if self._ended_at is None else self._ended_at
        return max([end - THROWN_WITHIN, *(at for at in self._signs_of_play if at <= end)])

    def _fined(self, cards: list[Laid]) -> list[Laid]:
        fines = (each for each in self._table.referee.verdicts if isinstance(each.ruling, Fine))
        events = {fine.event for fine in fines if not fine.why.by_table}
        return [card for card in cards if card.id in events]

    def _has_played_since(self, at: float) -> bool:
        return any(card.at > at and abs(card.at - self._called_at) < WITH_A_CARD for card in self._cards)
