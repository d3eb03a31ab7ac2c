"""What people say to the referee: answers to its few questions, "wait", "go on", "Referee!" and requests."""

import math
import re
from collections import deque
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass

from cocotaki.app.dialogue.corrections import Correction, Table
from cocotaki.app.dialogue.lines import Line
from cocotaki.app.dialogue.questions import is_moot, mover
from cocotaki.referee.cards import GO_ON, NO, NOISE, REFEREE, REQUESTS, TALK, WAIT, YES
from cocotaki.referee.errors import InputError
from cocotaki.referee.fusion.announcements import PROTEST_WITHIN
from cocotaki.referee.observations import Heard, Laid, Sound, likely
from cocotaki.referee.records import Announced, Record, Verdict
from cocotaki.referee.rulings import Doubt, Fine, Unclear
from cocotaki.referee.wording.messages import in_english, joined
from cocotaki.referee.wording.phrases import spoken

# Seconds, from the end of a question. Children answer before it is quite over.
EARLIEST, PROMPT, LATEST = -0.6, 2.0, 6.0
HEARD_WITHIN = 2.0  # a word is reported only when it has ended


@dataclass
class _Question:
    text: str
    then: Callable[[bool | None], None]  # gets the answer, or None if there is none
    since: float
    win: Verdict | None = None  # the doubt that it is about
    ended: float = math.inf  # when it had been spoken
    repeated: bool = False


class Conversation:
    """Give it the table's records and all that is heard, and call `step` after each tick.

    Whatever it decides goes to the table as a correction, just as if it had been tapped.
    """

    def __init__(self, table: Table, known_words: Container[str], heed: Callable[[str, float], None]) -> None:
        """`heed` gets "wait", "go on" and the requests, with their time."""
        self._table, self._known, self._heed = table, known_words, heed
        self._news: list[Record] = []
        self._voices: list[Heard] = []
        self._said: deque[Announced] = deque(maxlen=8)
        self._seen: deque[Laid] = deque(maxlen=8)
        self._open: _Question | None = None
        self._now = 0.0

    @property
    def asking(self) -> str | None:
        return self._open.text if self._open else None

    def note(self, record: Record) -> None:
        self._news.append(record)

    def hear(self, sounds: Iterable[Sound]) -> None:
        self._voices += [sound for sound in sounds if isinstance(sound, Heard)]

    def step(self, now: float) -> None:
        self._now = now
        self._catch_up()
        voices, self._voices = self._voices, []
        for heard in voices:
            if word := self._word_in(heard):
                self._obey(word, heard)
                self._catch_up()
            elif (asked := self._open) and not asked.repeated and self._may_be_an_answer(heard, asked):
                asked.repeated = True
                self._say(asked, joined([self._table.messages.text("heeded.pardon"), asked.text]))
        if self._open and now > self._open.ended + LATEST + HEARD_WITHIN:
            self.answer(None)

    def ask(self, text: str, then: Callable[[bool | None], None]) -> None:
        """It takes the place of an open one, since an answer is to what people heard last."""
        self._catch_up()
        self.answer(None)
        self._say(_Question(text, then, self._now), text)

    def repeat(self) -> None:
        if self._open and self._open.ended < self._now:
            self._say(self._open, self._open.text)

    def withdraw(self) -> None:
        """Drop what was put by `ask`."""
        if self._open and not self._open.win:
            self._open = None

    def answer(self, yes: bool | None) -> None:
        """To the open question, if there is one."""
        asked, self._open = self._open, None
        if asked:
            asked.then(yes)

    def _catch_up(self) -> None:
        while self._news:
            match record := self._news.pop(0), self._open:
                case Announced(_, until, text) as said, asked:
                    self._said.append(said)
                    if asked and text.endswith(asked.text) and until > asked.since:
                        asked.ended = until
                case Laid() as card, _:
                    self._seen.append(card)
                case Verdict(_, Doubt(Unclear.WIN, asked=True) as doubt) as verdict, _:
                    self._await_win(verdict, doubt)
                case _, _Question(win=Verdict() as win) if is_moot(record, win):
                    self._open = None

    def _await_win(self, verdict: Verdict, doubt: Doubt) -> None:
        """The announcer asks. A "no" sets no count, since a guess at it could make the next card a false win."""

        def settle(yes: bool | None) -> None:
            if yes is not None:
                about = {"doubt": verdict.event, "answers": verdict.at, "player": doubt.player}
                self._correct(kind="count" if yes else "nothing", count=0, **about)
            if yes is False:
                self._table.say(Line(self._table.messages.text("heeded.going-on"), passing=True), self._now)

        self.answer(None)
        self._open = _Question(joined(spoken(self._table.messages, doubt)), settle, self._now, verdict)

    def _word_in(self, heard: Heard) -> str | None:
        word = heard.word
        return word if word and word in self._known and not self._is_own(word, heard) else None

    def _may_be_an_answer(self, heard: Heard, asked: _Question) -> bool:
        """A voice right after the question, while nobody plays on, was probably meant for the referee."""
        prompt = 0 <= heard.at - asked.ended <= PROMPT and heard.likeliest != NOISE
        return prompt and YES in self._known and not self._table.referee.deciding and not self._is_a_call(heard)

    def _obey(self, word: str, heard: Heard) -> None:
        table = self._table
        if word in (YES, NO):
            if self._open and EARLIEST <= heard.at - self._open.ended <= LATEST and not self._is_a_call(heard):
                self.answer(word == YES)
        elif word == GO_ON or (word == WAIT and table.opened) or (word in REQUESTS and not self._is_a_call(heard)):
            self._heed(word, heard.at)
        elif word == REFEREE and not table.paused and (accused := self._accused(heard.at)):
            self._correct(kind="accuse", other=accused)

    def _is_own(self, word: str, heard: Heard) -> bool:
        """Whether the referee was just then saying this word itself."""
        spelled = re.compile(rf"\b({word}|{re.escape(self._table.messages.name(word))})\b", re.IGNORECASE)
        over = (line.text for line in self._said if line.at < heard.until and heard.at < line.until)
        return any(spelled.search(f"{text} {in_english(text)}") for text in over)

    def _is_a_call(self, heard: Heard) -> bool:
        """A moo can pass for a "no", and the card that comes with it shows which it was."""
        with_card = any(abs(card.at - heard.at) < HEARD_WITHIN for card in self._seen)
        return with_card and heard.likeliest not in (TALK, NOISE)

    def _accused(self, before: float) -> str | None:
        """The latest to move, unless the call comes late for a mistake that the referee has fined by itself."""
        history, is_quiet = self._table.referee.history, self._table.referee.header.quiet
        recent = (v for v in history.verdicts if v.at <= before < v.at + PROTEST_WITHIN and not is_quiet)
        fined = [(v.at, v.ruling.player) for v in recent if isinstance(v.ruling, Fine)]
        moves = [(verdict.at, player) for verdict in history.verdicts if (player := mover(verdict))]
        moves += [(laid.at, likely(laid.seats) or "") for laid in history.unruled if isinstance(laid, Laid)]
        moves = [each for each in fined if history.stands_fined(each[1])] or moves
        return max((move for move in moves if move[0] <= before), default=(0, None))[1]

    def _say(self, question: _Question, text: str) -> None:
        self._open, question.since, question.ended = question, self._now, math.inf
        self._table.say(Line(text), self._now)

    def _correct(self, **fields: object) -> None:
        # Not validated: a game from the terminal can have names that the pages do not take.
        correction = Correction(kind="nothing").model_copy(update=fields)
        with suppress(InputError):  # what it was about has gone meanwhile
            for item in correction.inputs(self._table, self._now):
                self._table.take(item)
