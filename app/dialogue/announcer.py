"""Chooses what the referee says, and when."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from cocotaki.app.dialogue.coaching import Praise, Stall, Tips, skipped
from cocotaki.app.dialogue.helping import help_told
from cocotaki.app.dialogue.lines import Line
from cocotaki.app.dialogue.signals import Signals, Waiting
from cocotaki.referee.acts import Accuse, Protest
from cocotaki.referee.cards import AGAIN, HELP, Card
from cocotaki.referee.handicaps import Level
from cocotaki.referee.observations import Deaf, Drew, Laid, Opened
from cocotaki.referee.records import Amended, Announced, Ordered, Record, Signal, Verdict, Withdrawn
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Doubt, Drawn, Fine, Parade, Played, Reminder, Reversal, Ruling, Unclear, Win
from cocotaki.referee.wording.messages import Messages, joined
from cocotaki.referee.wording.phrases import likely_sentences, one, spoken, what_to_call

# Whose turn it is waits for the cards already seen, but not for ever.
LONGEST_WAIT = 3.0
# Hearing must have failed for this long before the players are told.
DEAF_FOR = 3.0
# No nudge or praise follows a question for this long.
ANSWER_WITHIN = 8.0
LONG_PARADE = 3  # cards; a longer one is rare
ONE_SPEECH = 1.5  # lines with no longer gap between them are repeated together
HELP_SHOWN = 20.0

# Rules and mistakes that have been told in full this evening, and to whom.
Explained = frozenset[tuple[str, str | None]]


@dataclass(frozen=True, slots=True)
class _Owed:
    """What is still to be said about the order of play."""

    since: float
    turn: bool  # who is next
    skipper: str | None = None  # whose frog has skipped somebody


def breaks_quiet(ruling: Ruling) -> bool:
    """Whether even a quiet referee speaks of this."""
    asked = isinstance(ruling, Doubt) and ruling.about in (Unclear.ACCUSATION, Unclear.ACCUSER, Unclear.WIN)
    return asked or isinstance(ruling, Fine | Win)


def _standing(records: Iterable[Record]) -> list[Record]:
    """Without the verdicts that came and went, or went and came back, before anybody heard of it."""
    kept: list[Record] = []
    for record in records:
        if opposite := next((each for each in kept if _cancel(each, record) or _cancel(record, each)), None):
            kept.remove(opposite)
        else:
            kept.append(record)
    return kept


def _cancel(withdrawal: Record, verdict: Record) -> bool:
    return isinstance(withdrawal, Withdrawn) and withdrawal.verdict == verdict


def likely_lines(messages: Messages, players: Sequence[str]) -> Iterator[str]:
    """What is worth synthesising before it is needed, the most urgent first. `players[0]` starts."""
    text = messages.text

    def for_each_player(*keys: str) -> Iterator[str]:
        for key in keys:
            yield from (
                messages.sentence(key, n, player=name) for n in range(messages.variants(key)) for name in players
            )

    yield text("spoken.start", player=players[0])
    yield from likely_sentences(messages, players)
    yield from (text(f"signal.{key}") for key in ("play-on", "both-stand"))
    yield from for_each_player("signal.top-card", "signal.louder", "spoken.skip", "spoken.again")
    if animal := messages.edition.parades:
        for cards, name in product(map(messages.number, range(1, LONG_PARADE + 1)), players):
            yield text("spoken.parade", player=name, animal=one(messages, animal), cards=cards)
    yield from (text(f"heeded.{key}") for key in ("paused", "going-on", "pardon", "well-spotted"))
    yield from for_each_player("spoken.win", "spoken.praise", "spoken.nudge")
    troubles = ("no-picture", "no-pile", "picture-back", "no-sound", "sound-back")
    yield from (text(f"spoken.{key}") for key in ("put-back", *troubles))
    yield from (
        messages.sentence(f"help.{key}", cards=messages.number(1)) for key in ("any", "own-sound", "greet", "or-draw")
    )


class Announcer:
    def __init__(self, referee: Referee, messages: Messages, explained: Explained = frozenset()) -> None:
        self._referee, self._messages, self.explained = referee, messages, explained
        self._started = False
        self._owed: _Owed | None = None
        self._deaf: Deaf | None = None
        self._passed: tuple[str, str | None] | None = None
        self._skips_told: list[str] = []  # in the open turn
        self._stall, self._praise, self._tips = Stall(), Praise(), Tips(referee.header.game)
        self._times_said: Counter[str] = Counter()
        self._listening_until = self._fining_until = self._speaking_until = 0.0
        self._upheld: int | None = None  # the latest accusation that was told to be right
        self._request: str | None = None
        self._latest: list[Announced] = []  # what was last said, while it still holds
        self._laid_at = self.helps_until = 0.0
        self._signals, self._waiting = Signals(), Waiting()
        self._stopped = False  # the table has been cued, and has not been told since how to go on
        self._fines_told: set[tuple[float, Fine]] = set()  # each with the time of its mistake

    @property
    def awaits_a_card(self) -> bool:
        """One that was lifted for the referee. It is no sign that play has moved on."""
        return self._signals.is_held_up

    def request(self, what: str, now: float) -> None:
        """One of REQUESTS. However often it is asked meanwhile, it is answered once, when the referee is free."""
        self._request = what
        if what == HELP:
            self.helps_until = now + HELP_SHOWN

    def lines(self, records: Iterable[Record], now: float, move_coming: bool = False) -> list[Line]:
        """What to say about these records. Call it on every tick, also with none.

        What can wait does so while a move is coming, since words would drown its call and be out of date.
        """
        lines, verdicts, news = [], [], _standing(records)
        for record in news:
            self._stall.note(record, now)
            self._signals.note(record)
            self._note_prompt(record, now)
            self._waiting.note(record, now)
            self._note_speech(record)
            if line := self._line(record):
                lines.append(line)
                if line.fine:
                    self._fining_until = line.announced(max(now, self._fining_until)).until
            elif (call := self._tips.call_to_teach(record)) and not self._referee.header.quiet:
                lines.append(Line(what_to_call(self._messages, call), teaches=call, passing=True))
            if isinstance(record, Verdict):
                verdicts.append(record)
        lines += self._signalled(news, now, any(line.fine for line in lines), move_coming)
        lines.sort(key=lambda line: line.text.endswith("?"))  # so that it can be answered
        earner = self._praise.earned(verdicts, now)
        for line in lines:
            self._speaking_until = line.announced(max(now, self._speaking_until)).until
        if now < self._speaking_until:
            return lines  # a child may play meanwhile, and a turn that was queued behind other words would be wrong
        if answer := self._answer():
            self._request, self._latest, self._speaking_until = None, [], answer[0].announced(now).until
            return answer
        if self._referee.deciding or move_coming:
            if self._owed and now > max(self._owed.since, self._speaking_until) + LONGEST_WAIT:
                self._owed = None
            return lines
        if now < self._waiting.for_win_until:
            return lines
        owed, self._owed = self._owed, None
        if not (self._stall.paused or self._referee.standing.winner):
            lines += (Line(self._messages.text("signal.louder", player=name)) for name in self._waiting.too_soft(now))
        if (player := self._referee.standing.next) and owed and not self._stall.paused:
            lines += self._prompt(owed, player)
        if player and not lines and self._may_chat(now):
            is_slow = self._stall.nudge_is_due(now)
            lines += (
                [Line(self._varied("spoken.nudge", player=player), invites=player)]
                if is_slow
                else self._praised(earner, now)
            )
        return lines

    def _signalled(self, news: Sequence[Record], now: float, has_fined: bool, move_coming: bool) -> list[Line]:
        """A request is spoken only if it still stands. Every stop gets an end, also one that people settle."""
        signals, waits = [record for record in news if isinstance(record, Signal)], self._signals.open
        self._stopped |= any(signal.what in ("stop", "top-card") for signal in signals)
        if not self._referee.deciding:
            waits.clear()
        self._stopped &= self._started and not self._referee.standing.winner
        if self._stall.paused or self._referee.standing.winner or not self._started:
            return []
        wanted = [each for each in signals if each.what == "both-stand"]
        if not move_coming:  # the card that is to be lifted may be about to be covered
            wanted += (each for each in self._waiting.top_card() if each == waits.get(each.event))
        said = [(f"signal.{each.what}", each.player) for each in wanted]
        if self._stopped and not waits:
            is_settled = has_fined or any(isinstance(each, Verdict) and isinstance(each.ruling, Fine) for each in news)
            if not (is_settled or ("signal.both-stand", None) in said):
                said.append(("signal.play-on", None))
                if self._signals.is_held_up:
                    said.append(("spoken.put-back", None))
            self._stopped = False
            self._owed = _Owed(now, True, self._owed.skipper if self._owed else None)
        text = self._messages.text
        return [Line(text(key, player=who), lifts=who if key == "signal.top-card" else None) for key, who in said]

    def _answer(self) -> list[Line]:
        standing, say = self._referee.standing, self._messages.sentence
        if self._request == AGAIN and self._latest:
            return [Line.of(said) for said in self._latest if not said.lifts or said is self._latest[-1]]
        if self._request is None or self._referee.deciding:
            return []
        if (player := standing.next) is None:
            return [Line(say("spoken.win", player=standing.winner), passing=True)]
        self._owed = None
        turn = Line(say("spoken.maybe-turn" if standing.unsure_turn else "spoken.turn", player=player), invites=player)
        helps = help_told(self._referee.header.game, standing, player, self._messages)
        return [turn, *(helps if self._request == HELP else ())]

    def _note_speech(self, record: Record) -> None:
        match record:
            case Announced(at, until, text):
                goes_on = self._latest and at < self._latest[-1].until + ONE_SPEECH
                self._latest, self._speaking_until = [*(self._latest if goes_on else ()), record], until
                if record.fine:
                    self._fining_until = until
                if text.endswith("?"):  # the conversation repeats it, for as long as it waits for an answer
                    self._latest, self._listening_until = [], until + ANSWER_WITHIN
            case Laid(at):
                self._latest, self._request, self._laid_at, self.helps_until = [], None, at, 0
            case Drew() | Amended() | Ordered():
                self._latest, self.helps_until = [], 0

    def _note_prompt(self, record: Record, now: float) -> None:
        """Who is next is told only once the cards already seen have been ruled on."""
        header, standing = self._referee.header, self._referee.standing
        match record:
            case Verdict(_, Fine(_, _, cards)):
                self._owed = _Owed(now, True, None if cards or not self._owed else self._owed.skipper)
            case Withdrawn(_, Verdict(_, Fine())):
                self._owed = _Owed(now, True)
            case Verdict(_, Played(player) | Drawn(player) as move):
                # A second card in one turn passes it on only if it changes who is next.
                before, self._passed = self._passed, (player, standing.next)
                if before is None or before[0] != player:
                    self._skips_told = []
                turn = header.announce_turns and before != self._passed
                turn |= bool(self._owed and self._owed.turn and record.at <= self._owed.since)
                self._owed = _Owed(now, turn, player if self._skips(move) and not header.quiet else None)

    def _skips(self, move: Played | Drawn) -> bool:
        card = move.card if isinstance(move, Played) and move.stays else None
        return card is not None and Card.parse(card).animal == self._messages.edition.skips

    def _prompt(self, owed: _Owed, player: str) -> list[Line]:
        standing = self._referee.standing
        jumped = skipped(owed.skipper, standing) if owed.skipper and not standing.unsure_turn else []
        untold = [name for name in jumped if name not in self._skips_told]
        self._skips_told = [] if player == owed.skipper else [*self._skips_told, *jumped]
        untold = untold if untold and self._explains("skip", None, *untold, player) else []
        if player == owed.skipper and len(untold) > 1:
            return [Line(self._messages.text("spoken.again", player=player), invites=player)]
        sentences = [self._varied("spoken.skip", player=name) for name in untold]
        if parade := self._parade(player):
            sentences.append(parade)
        elif owed.turn:
            sentences.append(self._varied("spoken.turn", player=player))
        return [Line(joined(sentences), invites=player)] if sentences else []

    def _parade(self, player: str) -> str | None:
        """A child whose limit lowers the price cannot count it off the pile."""
        header, standing, messages = self._referee.header, self._referee.standing, self._messages
        if not (standing.parade and (animal := header.game.edition.parades)) or header.quiet:
            return None
        cards = header.game.draw(player, standing.hands[player], standing.parade)
        if not (self._explains("parade", None, player) or cards != standing.parade):
            return None
        return messages.text("spoken.parade", player=player, animal=one(messages, animal), cards=messages.number(cards))

    def _explains(self, what: str, to: str | None, *concerned: str) -> bool:
        """Once an evening, and always if it concerns a learner or the family wants every turn told."""
        header, is_new = self._referee.header, (what, to) not in self.explained
        self.explained |= {(what, to)}
        learns = any(header.game.level_of(player) is Level.LEARNING for player in concerned)
        return is_new or learns or bool(concerned and header.announce_turns)

    def _may_chat(self, now: float) -> bool:
        """Under Red Alert, a child who answered would be fined."""
        standing = self._referee.standing
        hushed = self._referee.header.quiet or standing.red_alert or standing.unsure_turn
        return not hushed and now >= self._listening_until

    def _praised(self, player: str | None, now: float) -> list[Line]:
        """Not over a call of "last card" that may be coming."""
        if player is None or self._referee.standing.hands.get(player, 0) <= 1:
            return []
        self._praise.given(player, now)
        return [Line(self._varied("spoken.praise", player=player), passing=True)]

    def _varied(self, key: str, **values: object) -> str:
        return self._messages.sentence(key, self._next_variant(key), **values)

    def _next_variant(self, kind: str) -> int:
        self._times_said[kind] += 1
        return self._times_said[kind] - 1

    def _was_ordered(self, verdict: Verdict) -> bool:
        return any(each.id == verdict.event for each in self._referee.history.corrections)

    def _was_corrected(self, at: float) -> bool:
        return any(each.at == at for each in self._referee.history.corrections)

    def _is_held_up(self, fine: Verdict) -> bool:
        return self._signals.was_lifted(fine) and not self._referee.history.is_buried(fine)

    def _stays_put(self, fine: Verdict) -> bool:
        return self._signals.was_lifted(fine) or self._referee.history.is_buried(fine)

    def _was_fined(self, player: str, before: Ordered) -> bool:
        history = self._referee.history
        return replace(history, verdicts=history.stood_before.get(before.id, ())).stands_fined(player)

    def _accused(self, verdict: Verdict) -> str:
        orders = (each for each in self._referee.history.corrections if isinstance(each, Ordered))
        return next(
            each.order.accused for each in orders if each.id == verdict.event and isinstance(each.order, Protest)
        )

    def _fine(self, verdict: Verdict, fine: Fine) -> Line:
        """Once play has moved on, the explanation is kept for another time."""
        self._fines_told.add((verdict.at, fine))
        is_late = self._laid_at > verdict.at and not self._signals.was_lifted(verdict)
        brief = is_late or not self._explains(fine.mistake, fine.player)
        sentences = spoken(
            self._messages, fine, verdict.why, self._next_variant("fine"), self._stays_put(verdict), brief
        )
        if not fine.mistake.forbids_card and self._is_held_up(verdict):
            sentences.insert(1, self._messages.text("spoken.put-back"))
        return Line(
            joined(sentences), fine=True, teaches=None if brief or fine.mistake.forbids_card else verdict.why.call
        )

    def _line(self, record: Record) -> Line | None:
        text = self._messages.text
        match record:
            case Opened() if not self._started:
                self._started = True
                standing = self._referee.standing
                start = text("heeded.going-on") if standing.unsure_turn else text("spoken.start", player=standing.next)
                return Line(text("heeded.paused") if self._stall.paused else start, passing=True)
            case Withdrawn(at, Verdict(_, Fine(), why)) if why.by_table and not self._was_corrected(at):
                return None  # nobody was told of it
            case Verdict(_, Fine(), why) if why.by_table and not self._was_ordered(record):
                return None  # its cards have been picked up, and a child who is told to take them would do so again
            case Verdict(at, Fine(player, _, cards) as fine) if cards and (at, fine) in self._fines_told:
                return Line(text("spoken.restored", player=player), fine=True)  # he may have paid it already
            case Verdict(at, Reminder()) if at < self._fining_until:
                return None  # a late correction has brought the fine only now
            case Verdict(_, Doubt(Unclear.ACCUSATION)) if record.event == self._upheld:
                return None
            case Verdict(_, Fine() as fine):
                return self._fine(record, fine)
            case Verdict(_, Doubt(Unclear.ACCUSER)):
                return Line(text("spoken.innocent", player=self._accused(record)), passing=True)
            case Verdict(_, ruling) if breaks_quiet(ruling) or not self._referee.header.quiet:
                sentences = spoken(self._messages, ruling, variant=self._next_variant(ruling.kind))
                is_rule = isinstance(ruling, Parade | Reversal)  # which has a tune
                if sentences and (
                    not is_rule or self._explains(f"{ruling.kind} began", None, *self._referee.standing.hands)
                ):
                    return Line(joined(sentences), passing=is_rule)
            case Withdrawn(_, Verdict(_, Fine(player))):
                return Line(text("spoken.overruled", player=player), fine=True)
            case Withdrawn(_, Verdict(_, Win())) if not self._referee.standing.winner:
                return Line(text("spoken.not-over"))
            case Ordered(_, Accuse(player, accused)) if self._was_fined(accused, record):
                self._upheld = record.id
                return Line(text("did.rightly-accused", player=player, accused=accused))
            case Ordered(_, Protest(accused)) if self._was_fined(accused, record):
                self._upheld = record.id
                return Line(text("heeded.well-spotted"), passing=True)
            case Deaf(at, until, "no-signal"):
                since = self._deaf.at if self._deaf and at - self._deaf.until < DEAF_FOR * 3 else at
                told = self._deaf is not None and self._deaf.until - since >= DEAF_FOR
                self._deaf = Deaf(since, until, "no-signal")
                return Line(text("spoken.no-sound")) if until - since >= DEAF_FOR and not told else None
        return None
