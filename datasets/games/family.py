"""A simulated family at play. It decides its moves as time passes, hears the referee, does as it says and talks back.

It gets the referee's cue and words, and nothing of its records. If it gets none, it plays as in a film. All that it
does goes into its `script`, a little before it happens. Each of its steps yields the time at which to go on.
"""

from collections import Counter, deque
from collections.abc import Generator as Coroutine
from collections.abc import Iterator, Mapping, Sequence

from numpy.random import Generator

from cocotaki.datasets.games.habits import CALM, Habits, Traits, happens
from cocotaki.datasets.games.mouths import Mouths
from cocotaki.datasets.games.players import Players
from cocotaki.datasets.games.script import AGAIN, SQUARE, Deed, Kind, Script, Slip, Sound
from cocotaki.datasets.games.understanding import QUESTIONS, Blanks, Memory, Understanding
from cocotaki.referee.acts import Act, Draw, Play, Say
from cocotaki.referee.cards import GO_ON, LAST_CARD, NO, NOISE, TALK, YES
from cocotaki.referee.edition import Mistake, Windows
from cocotaki.referee.records import Standing, Verdict
from cocotaki.referee.rules import continues_turn, step
from cocotaki.referee.rulings import Fine, Played
from cocotaki.referee.wording.messages import Messages

Steps = Iterator[float]
MOST_TURNS = 60
# Seconds.
REACH = 0.7  # from deciding on a move to the card's landing; nothing stops it then
NEXT_REACH = 1.2  # at least, from one hand's deed to another's
FIDGET_AFTER, FIDGET_LASTS = 1.5, 2.6
PONDERING = 1.5  # between taking a card back and agreeing on its fine
THINKING = (4, 10)
STOPPED, LIFTED, LIFTED_BOTH = (
    (4, 6),
    (6, 9),
    (2, 3.5),
)  # how long they wait for words after a cue, or with cards in hand
AFTERMATH = 4.5  # after the last move
BLAMED_WITHIN, PATIENCE = 20.0, 12.0  # for a mistake to be fined, and for a win to be told
# By the names of their gestures on the stage.
OF_PILE, OF_HANDS = ("nudge", "nudge", "tidy", "reshuffle", "drift"), ("wave", "cup", "hover", "rest_arm")
FIDGETS = (*OF_PILE, *OF_HANDS, "switch_light", "refocus", "bump")
STARTS = ("spoken.start", "spoken.begins")
TURNS = (*STARTS, "spoken.turn", "spoken.maybe-turn", "spoken.nudge", "spoken.parade", "spoken.again")
FINES = ("spoken.oops", "spoken.take-named")
CARD_BACK = ("spoken.take-back", "brief.take-back")


class Family:
    def __init__(
        self,
        rng: Generator,
        players: Players,
        lengths: Mapping[str, Sequence[float]],
        habits: Habits = CALM,
        traits: Traits | None = None,
        lead_in: float = 2,
    ) -> None:
        """`lengths` are the seconds of each take of each word. The first move comes a pause after `lead_in`."""
        deal = players.deal
        self.players, self.habits, self.traits = players, habits, traits or Traits.plain(deal.game.players)
        self.script = Script(deal, self.traits, Standing.of(deal))
        self.counts = Counter[str]()
        self._rng, self._mouths = rng, Mouths(rng, self.script, lengths, habits)
        self._understood = Understanding(Messages(deal.game.edition), deal.game.players)
        self._memory = Memory()
        self._lines: deque[tuple[float, float, str]] = deque()  # the cue has no words
        self._now = self._played_at = self._held_until = 0.0
        self._moved_at = lead_in  # when the latest deed is done, which may be still to come
        self._lifted = 0  # cards of the pile that are in their player's hand, until the referee has looked
        self._payer: tuple[str, float] | None = None  # whose fine is still to be picked up, and since when
        self._unpaid = Counter[str]()
        self._playing, self._paused, self._win_told = True, False, False

    def hear(self, at: float, until: float, text: str) -> None:
        """The referee has begun to say this."""
        self._lines.append((at, until, text))

    def hear_cue(self, at: float) -> None:
        self._lines.append((at, at, ""))

    def lose_last_words(self) -> None:
        """The referee has broken off what it was saying."""
        if self._lines:
            self._lines.pop()

    def play(self, turns: int = MOST_TURNS) -> Steps:
        """Until somebody has won, and the referee has not fined his last card."""
        while True:
            if not (turns and not self.players.state.winner and (acts := self.players.turn())):
                had_won = self.players.state.winner
                yield from self._listen(self._moved_at + AFTERMATH)
                if self.players.state.winner == had_won:
                    break
            elif (yield from self._turn(acts)):
                turns -= 1
                self.counts["turns"] += 1
                yield from self._after_turn()
        self._conclude()

    def play_unheard(self, turns: int = MOST_TURNS) -> Script:
        """The whole game at once, with no referee to listen to."""
        deque(self.play(turns), maxlen=0)
        return self.script

    def await_win(self, patience: float) -> Steps:
        """The referee may still be asking about the last card."""
        until = self._now + patience
        while self.players.state.winner and not self._win_told and self._now < until:
            yield from self._listen(self._now + 0.5)
        self._conclude()

    def _conclude(self) -> None:
        self.script.standing = Standing.of(self.players.state)
        self.script.seconds = max(self._now, self._moved_at + AFTERMATH)

    # Playing

    def _turn(self, acts: list[Act]) -> Coroutine[float, None, bool]:
        """Returns whether any of it was done. What the referee changes meanwhile makes them think again."""
        begun = False
        while acts:
            act, planned = acts.pop(0), self.players.state
            if not isinstance(act, Play | Draw | Say):
                self._judge(act, self._played_at)
            else:
                goes_on = isinstance(act, Play) and continues_turn(planned, act.player, act.card)
                if not goes_on:
                    yield from self._between_turns(act.player)
                at, calls_at = yield from self._await_move(act, goes_on)
                if self.players.state is not planned:
                    break
                self._move(act, acts, at, calls_at)
            begun = True
            yield from self._mind_slip()
        return begun

    def _between_turns(self, player: str) -> Steps:
        if self._payer and (self._payer[0] == player or self._played_at > self._payer[1]):
            self._pick_up()
        if self._happens(self.habits.fidget * self.traits.untidiness):
            yield from self._listen(self._moved_at + FIDGET_AFTER - REACH)
            how = str(self._rng.choice(FIDGETS))
            self._reach("fidget", str(self._rng.choice(self.players.deal.game.players)), how=how)
            self._moved_at += FIDGET_LASTS
            if how == "reshuffle":
                self.players.pile.clear()

    def _await_move(self, act: Play | Draw | Say, goes_on: bool) -> Coroutine[float, None, tuple[float, float]]:
        """Wait until nothing can stop it. Returns when it lands, and when its words begin."""
        rng, mouths = self._rng, self._mouths
        fast = goes_on and self._happens(self.habits.fast)
        thinks = not goes_on and self._happens(self.habits.think)
        pause = rng.uniform(*((0.7, 1) if fast else (1.2, 1.8) if goes_on else THINKING if thinks else (1.7, 3)))
        pause *= 1 if goes_on or thinks else self.traits.pace
        # Nobody calls before he has seen the card that he follows.
        timing = 0 if isinstance(act, Draw) else max(mouths.timing(act.player), 0.5 - pause)
        lead, hushes = max(REACH, -timing), isinstance(act, Play) and self.players.hushes(act.card)

        def lands() -> float:
            return max(self._moved_at + pause, mouths.quiet_at + (-0.2 if fast else 0.5), mouths.hushed_at * hushes)

        wins = goes_on and self.players.state.hand(act.player) == 1
        if wins or (not (thinks or self._lines) and self._happens(self.habits.haste)):
            yield from () if fast else self._until(lands() - lead)
        elif not fast:  # quick cards are laid in one reach
            yield from self._listen(lands() - lead)
            while self._now < lands() - lead:
                yield from self._listen(lands() - lead)
        at = max(lands(), self._now + lead)
        return at, at + timing

    def _move(self, act: Play | Draw | Say, following: list[Act], at: float, calls_at: float) -> None:
        """It may take the first of the `following` acts along."""
        before, mouths = self.players.state, self._mouths
        self._moved_at = at
        if isinstance(act, Say):
            self._judge(act, at, [mouths.say(act.player, word, calls_at) for word in _in_order(act.said)])
            return
        self._played_at = at
        if isinstance(act, Draw):
            self.script.deeds.append(Deed(at, "draw", act.player, cards=before.parade or 1))
            self._judge(act, at)
        else:
            self._lay(act, following, at, calls_at)
        mouths.chatter(at, hushed=before.red_alert or self.players.state.red_alert)

    def _lay(self, play: Play, following: list[Act], at: float, calls_at: float) -> None:
        plays, how, twin = [play], "", next(iter(following), None)
        if isinstance(twin, Play) and twin.card.animal == play.card.animal and self._is_lawful(play, twin):
            how = SQUARE if self._happens(self.habits.stack) else ""
            if how or self._happens(self.habits.fan * self.traits.untidiness):
                plays.append(twin)
                following.pop(0)
                calls_at = min(calls_at, at + 0.4)  # or a "last card" after both calls would be too late
        self.script.deeds.append(Deed(at, "lay", play.player, tuple(str(each.card) for each in plays), how=how))
        words, lawful = [word for each in plays for word in _in_order(each.said)], self._is_lawful(*plays)
        sounds = self._mouths.call(play.player, words, calls_at, at, lawful)
        self._mouths.laugh(play.player, at, self.players.deal.game.edition.is_silent(plays[-1].card))
        self._memory.stack = len(plays)
        for each in plays:
            self._judge(each, at, sounds, hidden=each is not plays[-1])

    def _is_lawful(self, *plays: Play) -> bool:
        state = self.players.state
        for play in plays:
            state, rulings = step(state, play)
            if any(isinstance(ruling, Fine) for ruling in rulings):
                return False
        return True

    def _judge(self, act: Act, at: float, sounds: Sequence[Sound] = (), hidden: bool = False) -> None:
        for ruling in self.players.do(act):
            if not (hidden and isinstance(ruling, Played)):
                self.script.verdicts.append(Verdict(round(at, 2), ruling))
            if isinstance(ruling, Fine):
                noticed = self.traits.notice == 1 or self._happens(self.traits.notice)
                self.script.slips.append(Slip(at, ruling, act, _complete(ruling.mistake, at, sounds), noticed))

    def _after_turn(self) -> Steps:
        yield from ()

    def _reach(self, kind: Kind, player: str, *faces: str, cards: int | None = None, how: str = "") -> None:
        """As soon as a hand can."""
        self._moved_at = max(self._now + REACH, self._moved_at + NEXT_REACH)
        self.script.deeds.append(Deed(self._moved_at, kind, player, faces, cards, how))

    # Fines

    def _mind_slip(self) -> Steps:
        for slip in (slip for slip in self.script.slips[-2:] if slip.noticed and not slip.settled):
            yield from self._listen(slip.at + self.traits.fining - PONDERING - REACH)
            if not slip.settled:
                goes_back = slip.fine.mistake.forbids_card and self._is_on_top(slip)
                self._pay(slip.fine.player, slip.fine.cards + slip.fine.parade, slip, goes_back, PONDERING)

    def _is_on_top(self, slip: Slip) -> bool:
        return any(play is slip.act for play, _ in self.players.pile[-1:])

    def _owner_of_top(self) -> str | None:
        return self.players.pile[-1][0].player if self.players.pile else None

    def _be_fined(self, player: str, text: str) -> None:
        find, slips = self._understood.find, self.script.slips
        cards = self._understood.cards(find(text, *CARD_BACK, "spoken.take", "spoken.take-named", "brief.take"))
        own = (slip for slip in slips if slip.fine.player == player and not slip.told)
        slip = next((slip for slip in own if slip.at > self._now - BLAMED_WITHIN), None)
        self.counts.update(["fines", f"fined {slip.fine.mistake}" if slip else "unjust fines"])
        if slip:
            slip.told = True
        if not (slip and slip.settled):
            asked_back = self._lifted or find(text, *CARD_BACK, "spoken.pick-up")
            self._pay(player, cards, slip, bool(asked_back) and self._owner_of_top() == player)

    def _pay(self, player: str, cards: int, slip: Slip | None, goes_back: bool, pondering: float = 0) -> None:
        """Without a `slip` the fine is unjust, and they obey all the same."""
        players, latest = self.players, self.players.latest
        # Nobody gets away with leaving cards behind when that would bring him down to his last.
        may_cheat = players.state.hand(player) > 1
        lying = goes_back and not self._lifted and may_cheat and self._happens(self.habits.left_lying)
        if goes_back and not lying:
            self._lift(player)
            self._keep_lifted()
        else:
            self._moved_at = max(self._moved_at, self._now + (REACH if pondering else 0))
        self._moved_at += pondering
        if slip.at >= self._played_at if slip else latest and latest.player == player:  # nobody has moved since
            charge = Mistake.NOT_DONKEY if goes_back and players.state.parade else Mistake.NO_SOUND
            players.fine(player, slip.fine.mistake if slip else charge, lying and players.pile[-1][0] is latest)
        if slip:
            slip.settled = True
        self._pick_up()
        if may_cheat and self._happens(self.habits.unpaid_fine):
            self._unpaid[player] = cards
        elif cards:
            players.give(player, cards)
            self._payer = player, self._moved_at
            if not self._happens(self.habits.late_fine):
                self._pick_up()

    def _pick_up(self) -> None:
        if self._payer:
            (payer, _), self._payer = self._payer, None
            for _ in range(self._rng.choice([1, 1, 2, 4])):
                self._reach("draw", payer)

    def _lift(self, player: str) -> None:
        if not self._lifted:
            pair = self._memory.stack == 2 and len(self.players.pile) > 1 and self.players.pile[-2][0].player == player
            self._lifted = 1 + (pair and self.traits.children[player].lifts_both)
            self._reach("take-back", player, cards=self._lifted)

    def _keep_lifted(self) -> None:
        for _ in range(self._lifted):
            self.players.take_back()
        self._lifted, self._memory.stack = 0, 1

    def _put_back(self) -> None:
        """Without a call. A child who has lifted both cards of a pair shows them one by one, and protests."""
        for play, _ in self.players.pile[-self._lifted :] if self._lifted else ():
            self._reach("lay", play.player, str(play.card), how=AGAIN)
            if self._lifted == 2 and play is self.players.pile[-2][0]:
                word = NOISE if self.players.state.red_alert or self.players.hushes(play.card) else TALK
                self._mouths.remark(play.player, word, self._moved_at - self._rng.uniform(0, REACH))
        self._lifted = 0

    def _tire_of_waiting(self) -> None:
        """Nothing was said of the lifted card. A child who sees that it does not fit may keep it."""
        slip = next((s for s in self.script.slips[-1:] if s.fine.mistake.forbids_card and self._is_on_top(s)), None)
        if slip and (slip.noticed or self._happens(0.5)):
            self._keep_lifted()
        self._put_back()

    # Listening

    def _listen(self, until: float) -> Steps:
        """Wait, and beyond that for as long as the referee has stopped them or has something to say."""
        while self._lines or self._now < max(until, self._held_until):
            ends = self._lines[0][1] if self._lines else max(until, self._held_until)
            if self._now < ends:
                yield from self._until(min(self._now + 0.1, ends))
                continue
            began, _, text = self._lines.popleft()
            if text:
                yield from self._heed(text, began)
                until = max(until, self._now + self._rng.uniform(0.3, 0.8))
            else:
                self._hold(STOPPED)
        if self._lifted:
            self._tire_of_waiting()

    def _hold(self, seconds: tuple[float, float]) -> None:
        self._held_until = max(self._now, self._moved_at) + self._rng.uniform(*seconds)

    def _heed(self, text: str, began: float) -> Steps:
        find = self._understood.find
        if find(text, "spoken.put-back"):
            self._put_back()
        if fine := find(text, *FINES):
            self._held_until = self._held_until if self._lifted and self._owner_of_top() != fine["player"] else 0
            self._be_fined(fine["player"], text)
        if find(text, "signal.play-on", "signal.both-stand"):
            self._held_until = 0
            self._put_back()
        if (asked := find(text, "signal.top-card")) and self._owner_of_top() == asked["player"]:
            self._lift(asked["player"])
            self._hold(LIFTED_BOTH if self._lifted == 2 else LIFTED)
        if shy := find(text, "signal.louder"):
            self._mouths.speak_up(shy["player"])
        if (debtor := find(text, "spoken.reminder")) and (owed := self._unpaid.pop(debtor["player"], 0)):
            self.players.give(debtor["player"], owed)
            self._reach("draw", debtor["player"])
        if not fine and (turn := find(text, *TURNS)):
            self._be_named(turn, began)
        if question := find(text, *QUESTIONS):
            self._answer(question)
        self.counts["fines taken back"] += bool(find(text, "spoken.overruled"))
        self._win_told |= bool(find(text, "spoken.win"))
        if find(text, "heeded.going-on"):
            self._paused = False
        elif find(text, "heeded.paused"):
            self._paused = True
            yield from self._be_paused()

    def _be_named(self, turn: Blanks, began: float) -> None:
        """If play has overtaken the referee, the turn that it names has passed."""
        if began >= self._played_at and not self._lifted:
            self._held_until = 0
            self.players.pass_to(turn["player"])

    def _answer(self, question: Blanks) -> None:
        yes = self._memory.is_so(question, self.players.state, self._playing)
        self.counts.update(["questions", question["key"]])
        said = self._mouths.say(self._spokesman(), YES if yes else NO, self._now + self._rng.uniform(0.3, 1.2))
        self._held_until = max(self._held_until, said.until + 1.5)

    def _spokesman(self) -> str:
        return next(player for player, child in self.traits.children.items() if child.whisper is None)

    def _be_paused(self) -> Steps:
        self.counts["false pauses"] += 1
        yield from self._go_on()

    def _go_on(self) -> Steps:
        for _ in range(3):
            if self._paused:
                yield from self._listen(self._mouths.say(self._spokesman(), GO_ON, self._now + 0.5).until + 2)

    def _until(self, at: float) -> Steps:
        self._now = max(self._now, at)
        yield self._now

    def _happens(self, odds: float) -> bool:
        return happens(self._rng, odds)


def _in_order(words: frozenset[str]) -> list[str]:
    return sorted(words, key=lambda word: (word == LAST_CARD, word))


def _complete(mistake: Mistake, at: float, sounds: Sequence[Sound]) -> float:
    """When all the evidence of a mistake has been given."""
    if mistake in (Mistake.SOUND_ON_SILENT, Mistake.SPOKE_IN_RED_ALERT) and sounds:
        return max(at, sounds[0].until)
    if mistake in (Mistake.NO_SOUND, Mistake.WRONG_SOUND, Mistake.NO_GREETING):
        return at + Windows().call_after
    return at + Windows().last_card_after if mistake is Mistake.NO_LAST_CARD else at
