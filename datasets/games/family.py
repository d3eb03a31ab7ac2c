"""Simulated children who play game after game, hear the referee, do as it says and talk back.

They get its words, and nothing of its records. Unlike a film's, their moves are not known beforehand. Each step of
theirs yields the time at which to go on.
"""

import math
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from string import Formatter

import numpy as np
from numpy.random import Generator

from cocotaki.audio import RATE
from cocotaki.datasets.games.stage import EveningStage
from cocotaki.referee.acts import Draw, Penalise, Play, SetTurn
from cocotaki.referee.cards import GO_ON, LAST_CARD, NO, REFEREE, TALK, WAIT, YES, Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.rules import forbidden, step
from cocotaki.referee.state import Game, State
from cocotaki.referee.wording.messages import Messages

MOST_CARDS = 40

Steps = Iterator[float]
# Seconds.
REACH = 0.6  # from deciding on a move to the card's landing
PATIENCE, LONG_PATIENCE = 25.0, 120.0  # for a game to be started or its win told, and for the evening to be ended
BLAMED_WITHIN = 20.0
MOST_TURNS = 150
TURNS = ("spoken.start", "spoken.turn", "spoken.nudge", "spoken.parade", "spoken.again")
QUESTIONS = (
    *(f"question.{about}{named}" for about in ("win", "hand", "stack") for named in ("", "-card")),
    *(f"evening.{name}" for name in ("new-game", "one-more", "did-you-win")),
    *(f"guess.{name}" for name in ("one-left", "hand", "one-laid", "stack", "more", "speaker", "caller", "playing")),
    *(f"guess.{name}" for name in ("card", "seat", "called", "kept-silent", "called-last", "slipped")),
)


class Understanding:
    def __init__(self, messages: Messages, players: Iterable[str]) -> None:
        self._messages, self._sentences = messages, messages.catalogue()
        self._numbers = {messages.number(cards): cards for cards in range(MOST_CARDS)}
        reasons = (messages.text(f"reason.{mistake}") for mistake in Mistake)
        self._blanks = {"player": _one_of(players), "cards": _one_of(self._numbers), "reason": _one_of(reasons)}

    def find(self, text: str, *keys: str) -> dict[str, str] | None:
        """The blanks of the first of these sentences that the text holds, in any of its wordings."""
        for key in keys:
            for wording in (key, *(f"{key}-{number}" for number in range(2, self._messages.variants(key) + 1))):
                if found := re.search(self._pattern(self._sentences[wording]), text):
                    return {"key": key, **found.groupdict()}
        return None

    def cards(self, found: dict[str, str] | None) -> int:
        return self._numbers[found["cards"]] if found else 0

    def _pattern(self, sentence: str) -> str:
        return "".join(
            re.escape(words) + (f"(?P<{blank}>{self._blanks.get(blank, '[^.?!]+')})" if blank else "")
            for words, blank, _, _ in Formatter().parse(sentence)
        )


def _one_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, words))


@dataclass(frozen=True, slots=True)
class Temper:
    """Chances, for each turn."""

    slip: float = 0.06
    stack: float = 0.3  # if there are two cards to lay
    protest: float = 0.04
    wait: float = 0.04
    talk: float = 0.2
    haste: float = 0.25  # the next child plays on, whatever the referee is saying


class Family:
    def __init__(
        self,
        rng: Generator,
        stage: EveningStage,
        deal: State,
        cards: Sequence[Card],
        clips: Mapping[str, Sequence[np.ndarray]],
        temper: Temper,
    ) -> None:
        """`deal` lies on the stage. `clips` are takes of the calls, of talk and of the words for the referee."""
        self._rng, self._stage, self._cards, self._clips, self._temper = rng, stage, cards, clips, temper
        self._game: Game = deal.game
        self._state, self._understood = deal, Understanding(Messages(deal.game.edition), deal.game.players)
        self._hands: dict[str, list[Card]] = {}
        self._lines: deque[tuple[float, float, str]] = deque()
        self._slips: list[tuple[float, str, Mistake]] = []  # not fined so far
        self._now = self._quiet_at = self._moved_at = 0.0
        self._stack, self._caller, self._lying = 1, "", ""  # `_lying`: whose forbidden card is on the pile
        self._awaits_start, self._paused, self._asked_to_wait = True, False, False
        self._win_told = self._throwing_in = self._counts_stack = False
        self._laid: list[tuple[str, str, bool]] = []  # who, which card, and whether its call was right
        self._in_question = ("", "", True)
        self.answers: list[tuple[float, str]] = []
        self._asked = deal.next  # a further guess does not name the child again
        self.sounds: list[tuple[float, np.ndarray]] = []
        self.winners: list[str | None] = []
        self.played_until = math.inf
        self.counts = Counter[str]()
        self.story: list[tuple[float, str]] = []

    def hear(self, at: float, until: float, text: str) -> None:
        """The referee has begun to say this."""
        self._lines.append((at, until, text))

    def play(self, games: int) -> Steps:
        """It ends early if the referee does not start a game, since nobody taps."""
        for number in range(games):
            if number:
                yield from self._deal_again()
            self._hands, self._win_told = {player: [] for player in self._game.players}, False
            for player, count in self._game.hands.items():
                self._take(player, count)
            since = self._now
            while self._awaits_start:
                if self._now > since + PATIENCE:
                    return
                yield from self._listen(0.5)
            for _ in range(MOST_TURNS):
                yield from self._turn()
                if self._state.winner:
                    yield from self._listen(self._rng.uniform(3, 8))
                if self._state.winner:  # unless the referee has just fined the last card
                    break
            self.winners.append(self._state.winner)
        yield from self._await_win()
        self.played_until = self._now

    def linger(self) -> Steps:
        """Until they are asked whether they want one more game."""
        since = self._now
        while not self.counts["evening.one-more"] and self._now < since + LONG_PATIENCE:
            yield from self._listen(1)

    def _await_win(self) -> Steps:
        """The referee may still be asking about the last card, and no next game is there to hurry anybody."""
        since = self._now
        while not self._win_told and self._now < since + PATIENCE:
            yield from self._listen(0.5)

    def _turn(self) -> Steps:
        temper, player = self._temper, self._state.next
        slips = self._chance(temper.slip) and len(self._hands[player]) > 1
        fitting = [card for card in self._hands[player] if not forbidden(self._state, player, card)]
        wrong = [card for card in self._hands[player] if card not in fitting]
        self.counts["turns"] += 1
        self._moved_at = self._now
        if slips and wrong and self._chance(0.5):
            yield from self._lay_forbidden(player, wrong[0])
        elif fitting:
            yield from self._lay(player, fitting[self._rng.integers(len(fitting))], slips)
        else:
            self._state = step(self._state, Draw(player))[0]
            yield from self._draw(player, self._state.hand(player) - len(self._hands[player]))
        if self._state.winner:
            return
        if self._chance(temper.protest):
            yield from self._protest(player)
        elif self._chance(temper.wait):
            yield from self._break()
        elif self._chance(temper.talk):
            self._say(TALK, self._now + self._rng.uniform(0, 1))
        seconds, hasty = self._rng.uniform(1.3, 2.4), self._chance(temper.haste) and not (slips or self._lines)
        yield from self._until(self._now + seconds) if hasty else self._listen(seconds)

    def _lay(self, player: str, card: Card, slips: bool) -> Steps:
        hand, edition = self._hands[player], self._game.edition
        hand.remove(card)
        twin = next((other for other in hand if other.animal == card.animal and not slips), None)
        laid = [card, twin] if twin and self._chance(self._temper.stack) else [card]
        for each in laid[1:]:
            hand.remove(each)
        at, self._stack = self._now + REACH, len(laid)
        self._stage.lay_run(self._seat(player), [(at, [str(each) for each in laid])])
        self._tell(at, f"{player} lays {' and '.join(map(str, laid))}")
        for each in laid:
            call = edition.call_for(each)
            self._state = step(self._state, Play(player, each, frozenset([call] if call else [])))[0]
            self._laid.append((player, str(each), not (slips and call)))
            if slips and call:
                self._slip(player, Mistake.NO_SOUND)
            elif call:
                self._say(call, at + self._rng.uniform(-0.3, 0.4))
        following = twin if len(laid) == 1 else None
        if len(hand) == 1 and not following:
            self._say(LAST_CARD, at + 0.3)
        yield from self._until(max(at + 0.6, self._quiet_at - 0.3))
        if following:
            yield from self._lay(player, following, slips=False)

    def _lay_forbidden(self, player: str, card: Card) -> Steps:
        self._stage.lay(self._now + REACH, self._seat(player), str(card))
        self._tell(self._now + REACH, f"{player} tries {card}")
        self._slip(player, forbidden(self._state, player, card) or Mistake.NO_MATCH)
        self._laid.append((player, str(card), True))
        self._lying, self._stack = player, 1
        yield from self._listen(5)
        yield from self._take_back()

    def _take_back(self) -> Steps:
        if self._lying:
            self._stage.take_back(self._now + REACH, self._seat(self._lying))
            self._lying = ""
            yield from self._until(self._now + 2 * REACH)

    def _draw(self, player: str, cards: int) -> Steps:
        self._stage.draw(self._now + REACH, self._seat(player))
        self._tell(self._now + REACH, f"{player} takes {cards}")
        self._take(player, cards)
        yield from self._until(self._now + 2 * REACH)

    def _protest(self, accused: str) -> Steps:
        others = [player for player in self._game.players if player != accused]
        self._caller = others[self._rng.integers(len(others))]
        self.counts["protests"] += 1
        if not any(player == accused and at > self._now - 4 for at, player, _ in self._slips):
            self._slips.append((self._now, self._caller, Mistake.FALSE_ACCUSATION))
        self._say(REFEREE, self._now + 0.5, after=0.6)
        yield from self._listen(self._quiet_at - self._now + 3)
        self._caller = ""

    def _break(self) -> Steps:
        self.counts["waits"] += 1
        self._asked_to_wait = True
        self._say(WAIT, self._now + 0.5, after=0.6)
        yield from self._listen(self._quiet_at - self._now + 2.5)
        self._stage.tidy(self._now + REACH, 0)
        yield from self._listen(3)
        self._asked_to_wait = False
        yield from self._go_on()

    def _go_on(self) -> Steps:
        for _ in range(3):
            if self._paused:
                self._say(GO_ON, self._now + 0.5)
                yield from self._listen(self._quiet_at - self._now + 2)

    def _deal_again(self) -> Steps:
        """The losers throw their hands on the pile first, as children do: all at once, or card by card."""
        self._awaits_start = self._throwing_in = True
        for player, hand in self._hands.items():
            faces = [str(card) for card in hand[:3]]
            for thrown in filter(None, [faces] if self._chance(0.5) else [[face] for face in faces]):
                self._stage.lay_run(self._seat(player), [(self._now + REACH, thrown)])
                self._tell(self._now + REACH, f"{player} throws in {', '.join(thrown)}")
                self._stack = len(thrown)
                yield from self._listen(1.6)
        self._stage.gather(self._now + REACH, 0)
        self._tell(self._now + REACH, "the cards are gathered")
        yield from self._listen(6)
        self._state, self._slips = State.deal(self._game, self._any_card()), []
        yield from self._until(self._stage.deal_again(self._now + REACH, 0, 2, str(self._state.top)))
        self._tell(self._now, f"{self._state.top} is turned up")

    def _listen(self, seconds: float) -> Steps:
        """Wait, and beyond that for as long as the referee has something to say."""
        until = self._now + seconds
        while self._now < until or self._lines:
            yield from self._until(self._now + 0.1)
            if self._lines:
                began, ends, text = self._lines.popleft()
                yield from self._until(ends)
                yield from self._heed(text, overtaken=began < self._moved_at + REACH and not self._awaits_start)
                until = max(until, self._now + 0.3)

    def _heed(self, text: str, overtaken: bool) -> Steps:
        """If play has `overtaken` the referee, the turn that it names has passed."""
        find = self._understood.find
        if question := find(text, *QUESTIONS):
            self.counts.update(["questions", question["key"]])
            word = YES if self._is_so(question) else NO
            self.answers.append((self._say(word, self._now + self._rng.uniform(0.3, 1.2)), word))
            yield from self._listen(self._quiet_at - self._now + 1.5)
        elif fine := find(text, "spoken.oops", "spoken.fine", "spoken.take-named"):
            cards = self._understood.cards(find(text, "spoken.take", "spoken.take-back", "spoken.take-named"))
            if self._throwing_in:
                self.counts["fines for thrown cards"] += 1
            else:
                yield from self._pay(fine["player"], cards)
        elif find(text, "spoken.overruled"):
            self.counts["fines taken back"] += 1
        elif turn := find(text, *TURNS):
            self._awaits_start &= turn["key"] != "spoken.start"
            self._throwing_in &= self._awaits_start
            if not (self._state.winner or overtaken) and self._state.next != turn["player"]:
                self._state = step(self._state, SetTurn(turn["player"]))[0]
        elif find(text, "spoken.win"):
            self._win_told = True
        elif find(text, "heeded.paused"):
            self._paused = True
            self.counts["waits heeded" if self._asked_to_wait else "false pauses"] += 1
            yield from () if self._asked_to_wait else self._go_on()
        elif find(text, "heeded.going-on"):
            self._paused = False

    def _is_so(self, question: dict[str, str]) -> bool:
        key, player = question["key"], question.get("player")
        self._asked, card = player or self._asked, question.get("card")
        self._counts_stack = "stack" in key or (self._counts_stack and key in ("guess.one-laid", "guess.more"))
        self._in_question = next((laid for laid in reversed(self._laid) if laid[1] == card), self._in_question)
        match key:
            case "question.win" | "question.win-card":
                return not self._hands[self._asked]
            case "evening.did-you-win":
                return player == (self.winners[-1] if self._awaits_start and self.winners else self._state.winner)
            case "question.hand" | "question.hand-card" | "guess.one-left" | "guess.hand":
                return len(self._hands[self._asked]) == (self._understood.cards(question) if "cards" in question else 1)
            case "question.stack" | "question.stack-card" | "guess.one-laid":
                return self._stack == (1 if key == "guess.one-laid" else 2)
            case "guess.stack":
                return self._stack == self._understood.cards(question)
            case "guess.more":
                count = self._stack if self._counts_stack else len(self._hands[self._asked])
                return count > self._understood.cards(question)
            case "guess.card":
                return any(laid[1] == card for laid in self._laid[-1:])
            case "guess.seat":
                return self._in_question[0] == player
            case "guess.called" | "guess.kept-silent" | "guess.called-last" | "guess.slipped":
                return self._in_question[2] != (key == "guess.slipped")
            case "guess.playing":
                return not self._awaits_start
            case "guess.caller":
                self.counts["protests confirmed"] += player == self._caller
                return player == self._caller
        return key == "evening.new-game" and self._awaits_start

    def _pay(self, player: str, cards: int) -> Steps:
        slip = next((slip for slip in self._slips if slip[1] == player and slip[0] > self._now - BLAMED_WITHIN), None)
        self._slips = [each for each in self._slips if each is not slip]
        self.counts.update(["fines", "unjust fines" if slip is None else f"fined {slip[2]}"])
        if slip is None:
            self._tell(self._now, f"UNJUST: {player} did nothing wrong")
        penalty = Penalise(player, slip[2] if slip else Mistake.NO_SOUND)
        state = step(replace(self._state, winner=None), penalty)[0]
        self._state = state.with_hand(player, len(self._hands[player]) + cards)
        yield from self._take_back()
        yield from self._draw(player, cards)

    def _slip(self, player: str, mistake: Mistake) -> None:
        self.counts["slips"] += 1
        self._slips.append((self._now, player, mistake))
        self._tell(self._now + REACH, f"{player} slips: {mistake}")

    def _say(self, word: str, at: float, after: float = 0.25) -> float:
        """One child speaks at a time, but nobody waits for the referee to finish. Returns when it begins."""
        clip, at = self._clips[word][int(self._rng.integers(len(self._clips[word])))], max(at, self._quiet_at + after)
        self.sounds.append((at, clip * self._rng.uniform(0.15, 0.4) / np.abs(clip).max()))
        self._quiet_at = at + len(clip) / RATE
        self._tell(at, f"'{word}'")
        return at

    def _until(self, at: float) -> Steps:
        self._now = max(self._now, at)
        yield self._now

    def _take(self, player: str, cards: int) -> None:
        self._hands[player] += [self._any_card() for _ in range(cards)]

    def _any_card(self) -> Card:
        return self._cards[int(self._rng.integers(len(self._cards)))]

    def _seat(self, player: str) -> int:
        return self._game.players.index(player)

    def _chance(self, odds: float) -> bool:
        return self._rng.random() < odds

    def _tell(self, at: float, what: str) -> None:
        self.story.append((at, what))
