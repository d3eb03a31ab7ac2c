"""Chooses what the referee says, and when."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from cocotaki.app.dialogue.coaching import Praise, Stall, Tips
from cocotaki.app.dialogue.lines import Explained, Line, Manner
from cocotaki.app.dialogue.requests import Requests
from cocotaki.app.dialogue.signals import Signals, Waiting
from cocotaki.app.dialogue.turns import Turns
from cocotaki.referee.acts import Accuse, Protest
from cocotaki.referee.observations import Deaf, Laid, Opened
from cocotaki.referee.records import Announced, Ordered, Record, Signal, Verdict, Withdrawn
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Doubt, Fine, Parade, Reminder, Reversal, Ruling, Unclear, Win
from cocotaki.referee.wording.messages import Messages, joined
from cocotaki.referee.wording.phrases import likely_sentences, one, spoken, what_to_call

# Whose turn it is waits for the cards already seen, but not for ever.
LONGEST_WAIT = 3.0
# Hearing must have failed for this long before the players are told.
DEAF_FOR = 3.0
# No nudge or praise follows a question for this long.
ANSWER_WITHIN = 8.0
LONG_PARADE = 3  # cards; a longer one is rare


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
        ways = ((key, n) for key in keys for n in range(messages.variants(key)))
        return (messages.sentence(key, n, player=name) for key, n in ways for name in players)

    yield from (text(key, player=players[0]) for key in ("spoken.start", "spoken.begins"))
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
    yield from (text(f"help.{key}", cards=messages.number(1)) for key in ("any", "own-sound-or-none", "or-draw"))


class Announcer:
    def __init__(self, referee: Referee, messages: Messages, explained: Explained = frozenset()) -> None:
        self._referee, self._messages = referee, messages
        self.manner, self.requests = Manner(referee.header, messages, explained), Requests(referee, messages)
        self._turns = Turns(referee, self.manner)
        self._stall, self._praise, self._tips = Stall(), Praise(), Tips(referee.header.game)
        self._started = False
        self._deaf: Deaf | None = None
        self._listening_until = self._fining_until = self._speaking_until = self._laid_at = 0.0
        self._upheld: int | None = None  # the latest accusation that was told to be right
        self._protested: str | None = None  # whom "Referee!" was last called against
        self._signals, self._waiting = Signals(), Waiting()
        self._stopped = False  # the table has been cued, and has not been told since how to go on
        self._fines_told: set[tuple[float, Fine]] = set()  # each with the time of its mistake

    @property
    def awaits_a_card(self) -> bool:
        """One that was lifted for the referee. It is no sign that play has moved on."""
        return self._signals.is_held_up

    def lines(self, records: Iterable[Record], now: float, move_coming: bool = False, busy: bool = False) -> list[Line]:
        """What to say about these records. Call it on every tick, also with none.

        What can wait does so while a move is coming, since words would drown its call and be out of date. It also
        waits while the voice is `busy` with lines that it has not begun.
        """
        lines, verdicts, news = [], [], _standing(records)
        for record in news:
            self._stall.note(record, now)
            self._signals.note(record)
            self._turns.note(record, now)
            self._waiting.note(record, now)
            self.requests.note(record)
            self._note_time(record)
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
        if busy or now < self._speaking_until:
            return lines  # a child may play meanwhile, and a turn that was queued behind other words would be wrong
        hindrance = "heeded.paused" if self._stall.paused else None if self._started else "table.show-piles"
        if answer := self.requests.answer(now, hindrance):
            self._speaking_until = answer[0].announced(now).until
            self._turns.owed = None if any(line.invites for line in answer) else self._turns.owed
            return answer
        owed, player = self._turns.owed, self._referee.standing.next
        if self._referee.deciding or move_coming:
            if owed and now > max(owed.since, self._speaking_until) + LONGEST_WAIT:
                self._turns.owed = None
            return []
        if now < self._waiting.for_win_until:
            return []
        self._turns.owed = None
        if self._stall.paused or not player:
            return []
        lines = [Line(self._messages.text("signal.louder", player=name)) for name in self._waiting.too_soft(now)]
        return [*lines, *(self._turns.told(owed, player) if owed else ())] or self._chat(player, earner, now)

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
            self._turns.owe(now)
        text = self._messages.text
        return [Line(text(key, player=who), lifts=who if key == "signal.top-card" else None) for key, who in said]

    def _note_time(self, record: Record) -> None:
        if isinstance(record, Laid):
            self._laid_at = record.at
        elif isinstance(record, Announced):
            self._speaking_until = record.until
            if record.fine:
                self._fining_until = record.until
            if record.text.endswith("?"):
                self._listening_until = record.until + ANSWER_WITHIN

    def _chat(self, player: str, earner: str | None, now: float) -> list[Line]:
        """Under Red Alert, a child who answered would be fined. Praise must not cover a call of "last card"."""
        standing = self._referee.standing
        if self._referee.header.quiet or standing.red_alert or standing.unsure_turn or now < self._listening_until:
            return []
        if self._stall.nudge_is_due(now):
            return [Line(self.manner.say("spoken.nudge", player=player), invites=player)]
        if earner is None or standing.hands.get(earner, 0) <= 1:
            return []
        self._praise.given(earner, now)
        return [Line(self.manner.say("spoken.praise", player=earner), passing=True)]

    def _was_ordered(self, verdict: Verdict) -> bool:
        return any(each.id == verdict.event for each in self._referee.history.corrections)

    def _was_corrected(self, at: float) -> bool:
        return any(each.at == at for each in self._referee.history.corrections)

    def _was_fined(self, player: str, before: Ordered) -> bool:
        history = self._referee.history
        return replace(history, verdicts=history.stood_before.get(before.id, ())).stands_fined(player)

    def _fine(self, verdict: Verdict, fine: Fine) -> Line:
        """Once play has moved on, the explanation is kept for another time."""
        self._fines_told.add((verdict.at, fine))
        lifted, buried = self._signals.was_lifted(verdict), self._referee.history.is_buried(verdict)
        brief = (self._laid_at > verdict.at and not lifted) or not self.manner.explains(fine.mistake, fine.player)
        sentences = spoken(self._messages, fine, verdict.why, self.manner.variant("fine"), lifted or buried, brief)
        if fine.mistake.forbids_card:
            return Line(joined(sentences), fine=True)
        if lifted and not buried:
            sentences.insert(1, self._messages.text("spoken.put-back"))
        return Line(joined(sentences), fine=True, teaches=None if brief else verdict.why.call)

    def _other(self, ruling: Ruling) -> Line | None:
        """A rule that has a tune needs words only until it is known."""
        is_rule = isinstance(ruling, Parade | Reversal)
        if is_rule and not self.manner.explains_rule(ruling.kind, *self._referee.standing.hands):
            return None
        sentences = spoken(self._messages, ruling, variant=self.manner.variant(ruling.kind))
        return Line(joined(sentences), passing=is_rule) if sentences else None

    def _line(self, record: Record) -> Line | None:
        text = self._messages.text
        match record:
            case Opened() if not self._started:
                self._started = True
                standing = self._referee.standing
                key = "spoken.start" if self.manner.explains("start") else "spoken.begins"
                start = text("heeded.going-on") if standing.unsure_turn else text(key, player=standing.next)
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
                return Line(text("spoken.innocent", player=self._protested), passing=True)
            case Verdict(_, ruling) if breaks_quiet(ruling) or not self._referee.header.quiet:
                return self._other(ruling)
            case Withdrawn(_, Verdict(_, Fine(player))):
                return Line(text("spoken.overruled", player=player), fine=True)
            case Withdrawn(_, Verdict(_, Win())) if not self._referee.standing.winner:
                return Line(text("spoken.not-over"))
            case Ordered(_, Accuse(player, accused)) if self._was_fined(accused, record):
                self._upheld = record.id
                return Line(text("did.rightly-accused", player=player, accused=accused))
            case Ordered(_, Protest(accused)):
                self._protested = accused
                if self._was_fined(accused, record):
                    self._upheld = record.id
                    return Line(text("heeded.well-spotted"), passing=True)
            case Deaf(at, until, "no-signal"):
                since = self._deaf.at if self._deaf and at - self._deaf.until < DEAF_FOR * 3 else at
                told = self._deaf is not None and self._deaf.until - since >= DEAF_FOR
                self._deaf = Deaf(since, until, "no-signal")
                return Line(text("spoken.no-sound")) if until - since >= DEAF_FOR and not told else None
        return None
