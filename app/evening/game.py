"""One open game: its table joined to a source, to the lookout and to the conversation. It decides nothing."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field

from cocotaki.app.devices.rig import Spoken
from cocotaki.app.dialogue.announcer import likely_lines
from cocotaki.app.dialogue.conversation import Conversation
from cocotaki.app.dialogue.lines import Line
from cocotaki.app.dialogue.requests import overtakes
from cocotaki.app.dialogue.telling import Teller
from cocotaki.app.dialogue.tunes import Tunes
from cocotaki.app.evening.events import Answer, Ending, Event, GoOn, Hold, Lost, Pause, Query, Ruled, Terms
from cocotaki.app.evening.lookout import Lookout
from cocotaki.app.evening.phases import Evening
from cocotaki.app.evening.sources import Beat, Source
from cocotaki.app.evening.table import Setup, Table
from cocotaki.audio import RATE
from cocotaki.audio.tunes import Tune
from cocotaki.referee.cards import REQUESTS, WAIT, WORDS
from cocotaki.referee.history.amending import Correction
from cocotaki.referee.observations import Laid
from cocotaki.referee.records import Amended, Announced, Ended, Input, Ordered, Record
from cocotaki.referee.wording.messages import ENGLISH
from cocotaki.vision.picture import Picture


def nothing(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Plan:
    """All that differs between the pages, the terminal, a film and a simulated family."""

    source: Source
    setup: Callable[[], Setup]  # asked before each game, since people come and go
    terms: Terms = field(default_factory=Terms)
    begun: Callable[["OpenGame"], None] = nothing  # before its first picture
    show: Callable[[Record], None] = nothing  # each line of the log, once it is stored
    closed: Callable[["OpenGame"], None] = nothing  # unless it was abandoned or replaced
    table: type[Table] = Table


class OpenGame:
    def __init__(self, plan: Plan, setup: Setup) -> None:
        """Making one starts a session, or continues the one in `setup`."""
        self.plan, self.setup, source = plan, setup, plan.source
        self._records: list[Record] = []
        self._followers: list[Callable[[Record], None]] = [self._records.append, plan.show]
        self._events: deque[Event] = deque()
        self._unspoken: deque[tuple[Line, Future[Spoken]]] = deque()
        self._tunes, self._cues = Tunes(setup.header.quiet), deque[tuple[Tune, Future[Spoken]]]()
        self._sounding: Spoken | None = None  # the latest words, which may yet be broken off
        self._awaited: list[tuple[Correction, Future[str | None]]] = []
        self._may_cue, self._speaks_until = True, 0.0
        self._to_say: list[str] = []
        self._to_ask: Query | None = None
        self.picture: Picture | None = None  # the latest
        self.table = table = plan.table(setup, self._note, self._speak if source.voice else None)
        source.open(likely_lines(table.messages, list(table.referee.standing.hands)))
        self.zero = source.position - table.began  # the source's time at which this game's clock reads 0
        # In other languages, ordinary talk would pass for the English words.
        words = WORDS if setup.header.language == ENGLISH else {take.call for take in setup.voices.takes}
        self._conversation = Conversation(table, words, self._heed)
        self._lookout = Lookout(table, lambda: self.now)
        self._followers += self._conversation.note, self._lookout.deals.note
        for record in table.earlier:
            self._lookout.deals.note(record)

    @property
    def now(self) -> float:
        return round(self.plan.source.now - self.zero, 3)

    @property
    def asking(self) -> str | None:
        """The question that was last asked aloud, while it is open."""
        return self._conversation.asking

    @property
    def is_speaking(self) -> bool:
        return self.now < self._speaks_until

    def news(self) -> Iterator[Event]:
        """What the evening has not been told yet, including whatever comes of telling it."""
        while self._records or self._events:
            records = tuple(self._records)
            self._records.clear()
            yield Ruled(records, self.table.referee.standing, self.table.played) if records else self._events.popleft()

    def perceive(self, beat: Beat, evening: Evening) -> None:
        table, self._may_cue = self.table, not evening.trail.is_giving_up
        self._note_speech()  # the listener must know of the referee's voice before it gets the samples that hold it
        self._conversation.hear(table.hear(beat.samples))
        if beat.sound_has_ended:
            table.stop_hearing()
        if "microphone" in beat.lost:
            table.listener.lose_microphone()
        if "camera" in beat.lost:
            self._lookout.lose_camera()
        if (lost := beat.lost | ({"disk"} if table.unsaved else set())) != evening.lost:
            self._events.append(Lost(lost))
        if beat.picture and (at := beat.taken_at - self.zero) >= 0:
            self.picture = beat.picture
            self._events += self._lookout.see(at, beat.picture, beat.may_have_skipped, evening)

    def rule(self) -> None:
        self.table.rule(self.now, blind=not self._lookout.is_watching)

    def converse(self) -> None:
        self.table.announce(self.now, bool(self._unspoken))
        self._confirm()
        if self.plan.terms.attended:
            self._conversation.step(self.now)

    def say(self, text: str) -> None:
        self._to_say.append(text)

    def ask(self, query: Query | None) -> None:
        self._conversation.withdraw()
        self._to_ask = query

    def speak_up(self) -> None:
        """What the evening has to say, once it has heard all the news. The rulings come first, such as an apology."""
        texts, query, self._to_say, self._to_ask = self._to_say, self._to_ask, [], None
        if texts or query:
            self.table.announce(self.now, bool(self._unspoken))
        for text in texts:
            self.table.say(Line(text), self.now)
        if query:
            text = self.table.messages.text(query.key, player=next(iter(query.players), None))
            self._conversation.ask(text, lambda yes: self._events.append(Answer(query, yes)))

    def answer(self, yes: bool) -> None:
        self._conversation.answer(yes)

    def request(self, what: str) -> None:
        """One of REQUESTS, by voice or by button. Nothing goes on without the answer to an open question."""
        if self.asking:
            self._conversation.repeat()
        else:
            self.table.announcer.requests.take(what, self.now)

    def decide(self, *items: Input) -> Future[str | None]:
        """Take people's word. The result says what it did, once that is done, unless the page shows it anyway."""
        done: Future[str | None] = Future()
        for item in items:
            self.table.take(item)
        if any(isinstance(item, Amended | Ordered) for item in items):
            self._awaited.append((self.table.referee.history.corrections[-1], done))
        else:
            done.set_result(None)
        self._confirm()
        return done

    def close(self, how: Ending) -> None:
        table = self.table
        try:
            if how == "ended" and not table.referee.standing.winner:
                table.take(Ended(self.now))
            if how in ("ended", "cut off"):
                table.finish(self.now)
                table.announce(self.now)
                self.ask(None)
                self.speak_up()
                self._confirm()
                self._note_speech()
                for line, _ in self._unspoken:
                    table.take_as_said(line, self.now)
                table.reconsider(self.now)
        finally:
            for _, done in self._awaited:
                done.set_result(None)
            self.plan.source.close()
            table.close()
        if how == "replaced":
            table.discard()

    def _note(self, record: Record) -> None:
        source = self.plan.source
        if (tune := self._tunes.of(record)) and self._may_cue and (cue := source.cue(tune)):
            self._cues.append((tune, cue))
        if overtakes(record) and self._is_hushed_by(record):
            source.hush()
        if isinstance(record, Announced):
            self._speaks_until = record.until
        for follow in self._followers:
            follow(record)

    def _is_hushed_by(self, record: Record) -> bool:
        """A card hushes all that gives way. Any other change only breaks off an answer."""
        announcer = self.table.announcer
        return not announcer.awaits_a_card if isinstance(record, Laid) else announcer.requests.answering is not None

    def _heed(self, word: str, at: float) -> None:
        if word in REQUESTS:
            self.request(word)
        else:
            self._events.append(Pause(Hold.WAIT, at) if word == WAIT else GoOn(spoken=True))

    def _confirm(self) -> None:
        """An order waits behind any card that came before it, and that may take seconds."""
        referee, messages = self.table.referee, self.table.messages
        for awaited in list(self._awaited):
            correction, done = awaited
            obeyed = referee.has_obeyed(correction) if isinstance(correction, Ordered) else True
            if obeyed is not None:
                self._awaited.remove(awaited)
                teller = Teller(referee.history, messages)
                why_not = messages.text("error.over" if referee.standing.winner else "error.dealt-with")
                done.set_result(teller.done(correction) if obeyed else why_not)

    def _speak(self, line: Line) -> None:
        if voice := self.plan.source.voice:
            self._unspoken.append((line, voice(line.text, line.gives_way)))

    def _note_speech(self) -> None:
        while self._cues and self._cues[0][1].done():
            tune, future = self._cues.popleft()
            if len(future.result().samples):
                self.table.listener.own_cue(future.result().at - self.zero, tune)
        self._note_cut()
        while self._unspoken and self._unspoken[0][1].done():
            line, future = self._unspoken.popleft()
            if future.cancelled():
                continue
            spoken = future.result()
            if len(spoken.samples):
                self.table.listener.own_voice(spoken.at - self.zero, spoken.samples)
                self.table.take(line.announced(spoken.at - self.zero, len(spoken.samples) / RATE))
                self._sounding = spoken
                self._note_cut()
            else:
                self.table.take_as_said(line, self.now)

    def _note_cut(self) -> None:
        if self._sounding and self._sounding.cut.done():
            self.table.listener.own_voice_cut(self._sounding.cut.result())
            self._sounding, self._speaks_until = None, self.now
