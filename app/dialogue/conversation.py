"""What people say to the referee: answers to its questions, "wait", "go on" and "Referee!"."""

import math
import re
from collections import deque
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from cocotaki.app.dialogue.announcer import Line, is_told, with_card
from cocotaki.app.dialogue.corrections import Correction, Table
from cocotaki.app.dialogue.questions import (
    Guess,
    Question,
    about_caller,
    about_doubt,
    is_covered,
    is_moot,
    mover,
    named_misfit,
)
from cocotaki.referee.cards import GO_ON, NO, NOISE, REFEREE, TALK, WAIT, YES, plain_name
from cocotaki.referee.errors import InputError
from cocotaki.referee.observations import Heard, Laid, Sound, likely
from cocotaki.referee.records import Amended, Announced, Record, Verdict
from cocotaki.referee.rulings import Doubt
from cocotaki.referee.wording.messages import in_english, joined

# A word that comes unasked must be surer than an answer, which is expected.
SURE_WORD, SURE_ANSWER = 0.8, 0.6
# Seconds, from the end of a question. Children answer before it is quite over.
EARLIEST, PROMPT, LATEST = -0.6, 2.0, 6.0
HEARD_WITHIN = 2.0  # a word is reported only when it has ended
# Seconds between two questions that could have been left to the page. It doubles each time, so that they never nag.
FIRST_REST = 45.0


@dataclass
class _Open:
    guesses: deque[Guess]
    doubt: Verdict | None
    about: str | None  # whose cards or move
    then: Callable[[bool | None], None] | None
    about_at: float  # when that was
    since: float
    ended: float = math.inf  # when the present guess had been spoken
    repeated: bool = False


class Conversation:
    """Give it the table's records and all that is heard, and call `step` after each tick.

    Whatever it decides goes to the table as a correction, just as if it had been tapped.
    """

    def __init__(self, table: Table, known_words: Container[str], heed: Callable[[str, float], None]) -> None:
        """`heed` gets "wait" and "go on", with their time."""
        self._heed = heed
        self._table, self._text, self._known = table, table.messages.text, known_words
        self._news: list[Record] = []
        self._voices: list[Heard] = []
        self._said: deque[Announced] = deque(maxlen=8)
        self._seen: deque[Laid] = deque(maxlen=8)
        self._open: _Open | None = None
        self._now = self._rests_until = 0.0
        self._rest = FIRST_REST

    @property
    def asking(self) -> str | None:
        return self._open.guesses[0].text if self._open else None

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
            elif self._open and self._may_be_an_answer(heard, self._open):
                self._not_understood(self._open)
        if self._open and now > self._open.ended + LATEST + HEARD_WITHIN:
            self._close()

    def ask(self, text: str, then: Callable[[bool | None], None]) -> None:
        """`then` gets the answer, or None if there is none."""
        self._catch_up()
        self._ask(Question((Guess(text),)), then=then)

    def withdraw(self) -> None:
        """Drop what was put by `ask`."""
        if self._open and self._open.then:
            self._open = None

    def answer(self, yes: bool) -> None:
        """To the open question, if there is one."""
        if (asked := self._open) is None:
            return
        guess, self._open = asked.guesses.popleft(), None
        if yes and guess.further:
            asked.guesses, asked.repeated = deque(guess.further), False
            self._say_guess(asked, guess.further[0].text)
            return
        if correction := guess.yes if yes else guess.no:
            self._correct(correction)
            self._catch_up()
        if asked.then:
            asked.then(yes)
        elif self._open:
            return  # the answer has raised another question
        elif not yes and asked.guesses:
            asked.doubt, asked.repeated = None if guess.no else asked.doubt, False
            self._say_guess(asked, asked.guesses[0].text)
        elif reply := guess.reply if yes else "heeded.never-mind":
            self._say(self._text(reply))

    def _catch_up(self) -> None:
        amendment = None
        while self._news:
            record = self._news.pop(0)
            amendment = record if isinstance(record, Amended) else amendment
            self._follow(record)
            if (asked := self._open) is None or asked.then:
                continue
            if is_moot(record, asked.doubt, asked.about, asked.about_at) or is_covered(record, asked.doubt):
                self._close()
        if amendment and not (self._open or self._table.paused or self._table.referee.header.quiet):
            self._ask_beneath(amendment)

    def _ask_beneath(self, amendment: Amended) -> None:
        table, referee = self._table, self._table.referee
        verdict = named_misfit(amendment, referee.history, referee.header.game.edition)
        if verdict and isinstance(doubt := verdict.ruling, Doubt):
            question = about_doubt(verdict, doubt, None, list(referee.standing.hands), table.messages)
            if question:
                self._ask(replace(question, announced=False), verdict, doubt.player)

    def _follow(self, record: Record) -> None:
        table = self._table
        match record:
            case Announced(_, until, text):
                self._said.append(record)
                if self._open and text.endswith(self._open.guesses[0].text) and until > self._open.since:
                    self._open.ended = until
            case Laid():
                self._seen.append(record)
            case Verdict(_, Doubt(asked=True) as doubt) if is_told(doubt, table.referee.header.quiet, table.paused):
                seen = next((card for card in self._seen if card.id == record.event), None)
                doubt = with_card(doubt, record.event, table.referee.verdicts)
                question = about_doubt(record, doubt, seen, list(table.referee.standing.hands), table.messages)
                if question and (question.urgent or self._is_idle_since(record.at)):
                    self._ask(question, record, doubt.player)
                    if not question.urgent:
                        self._rests_until, self._rest = self._now + self._rest, 2 * self._rest

    def _is_idle_since(self, at: float) -> bool:
        """Whether a question would disturb nobody. Under Red Alert, an answer that is not understood is speech."""
        table = self._table
        if self._open or YES not in self._known or table.paused or table.referee.standing.red_alert:
            return False
        moved = any(when > at for when, _ in self._moves()) or table.referee.history.unruled
        return not moved and self._now >= self._rests_until

    def _moves(self) -> list[tuple[float, str]]:
        referee = self._table.referee
        moves = [(verdict.at, player) for verdict in referee.verdicts if (player := mover(verdict))]
        return moves + [
            (laid.at, likely(laid.seats) or "") for laid in referee.history.unruled if isinstance(laid, Laid)
        ]

    def _word_in(self, heard: Heard) -> str | None:
        sure = (word for word, odds in heard.words.items() if odds > (SURE_ANSWER if word in (YES, NO) else SURE_WORD))
        return next((word for word in sure if word in self._known and not self._is_own(word, heard)), None)

    def _may_be_an_answer(self, heard: Heard, asked: _Open) -> bool:
        """A voice right after the question, while nobody plays on, was probably meant for the referee."""
        prompt = 0 <= heard.at - asked.ended <= PROMPT and heard.likeliest != NOISE
        return prompt and YES in self._known and not self._table.referee.deciding and not self._is_a_call(heard)

    def _not_understood(self, asked: _Open) -> None:
        """Ask once more. Then a child counts as not having owned up, which costs nobody anything."""
        if not asked.repeated:
            asked.repeated = True
            self._say_guess(asked, joined([self._text("heeded.pardon"), asked.guesses[0].text]))
        elif asked.guesses[0].confessor:
            self.answer(False)

    def _obey(self, word: str, heard: Heard) -> None:
        table, is_asking_who = self._table, self._open and self._open.guesses[0].confessor
        if word in (YES, NO):
            if self._open and self._may_answer(heard, word == YES, self._open):
                self.answer(word == YES)
        elif word == GO_ON or (word == WAIT and table.opened):
            self._heed(word, heard.at)
        elif word == REFEREE and not (table.paused or table.referee.standing.winner or is_asking_who):
            self._called(heard)

    def _is_own(self, word: str, heard: Heard) -> bool:
        """Whether the referee was just then saying this word itself."""
        spelled = re.compile(rf"\b({word}|{re.escape(self._table.messages.name(word))})\b", re.IGNORECASE)
        over = (line.text for line in self._said if line.at < heard.until and heard.at < line.until)
        return any(spelled.search(f"{text} {in_english(text)}") for text in over)

    def _may_answer(self, heard: Heard, yes: bool, asked: _Open) -> bool:
        confessor = asked.guesses[0].confessor
        others = yes and confessor and self._speaker(heard) not in (None, confessor)
        return EARLIEST <= heard.at - asked.ended <= LATEST and not others and not self._is_a_call(heard)

    def _is_a_call(self, heard: Heard) -> bool:
        """A moo can pass for a "no", and the card that comes with it shows which it was."""
        with_card = any(abs(card.at - heard.at) < HEARD_WITHIN for card in self._seen)
        return with_card and heard.likeliest not in (TALK, NOISE)

    def _speaker(self, heard: Heard) -> str | None:
        return next((name for name in self._table.referee.standing.hands if plain_name(name) == heard.speaker), None)

    def _called(self, heard: Heard) -> None:
        players = list(self._table.referee.standing.hands)
        accused = max((move for move in self._moves() if move[0] <= heard.at), default=(0, None))[1]
        if accused is None or accused not in players:
            return
        seat = players.index(accused)
        callers = sorted([*players[seat + 1 :], *players[:seat]], key=lambda name: name != self._speaker(heard))
        self._ask(about_caller(accused, callers, self._table.messages), about=accused)

    def _ask(
        self,
        question: Question,
        doubt: Verdict | None = None,
        about: str | None = None,
        then: Callable[[bool | None], None] | None = None,
    ) -> None:
        """It takes the place of an open one, since an answer is to what people heard last."""
        self._close()
        self._open = _Open(deque(question.guesses), doubt, about, then, doubt.at if doubt else self._now, self._now)
        if not question.announced:
            self._say(question.guesses[0].text)

    def _say_guess(self, asked: _Open, text: str) -> None:
        self._open, asked.since, asked.ended = asked, self._now, math.inf
        self._say(text)

    def _close(self) -> None:
        asked, self._open = self._open, None
        if asked and asked.then:
            asked.then(None)

    def _correct(self, correction: Correction) -> None:
        with suppress(InputError):  # what it was about has gone meanwhile
            for item in correction.inputs(self._table, self._now):
                self._table.take(item)

    def _say(self, text: str) -> None:
        self._table.say(Line(text), self._now)
