"""The running table: pictures and samples go in; a session log and things to say come out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

import numpy as np

from cocotaki.app.dialogue.announcer import Announcer
from cocotaki.app.dialogue.lines import Explained, Line
from cocotaki.app.evening.eyes import Eyes, turned
from cocotaki.app.evening.learning import Learning
from cocotaki.app.evening.pupil import Pupil
from cocotaki.app.review import catalogue
from cocotaki.app.setup import boxes
from cocotaki.app.storage import home, played_calls, unsaved
from cocotaki.app.storage.clips import ClipRecorder
from cocotaki.app.storage.learnt import Schooling, deck_to_play
from cocotaki.app.storage.settings import Settings
from cocotaki.app.sync.aligning import Aligner
from cocotaki.audio import RATE
from cocotaki.audio.listener import LateListener
from cocotaki.audio.voices import Take, Voices
from cocotaki.referee.acts import SetTurn
from cocotaki.referee.fusion.seating import SeatFinder
from cocotaki.referee.history.recovery import recover
from cocotaki.referee.observations import (
    Blind,
    Deaf,
    DrawPile,
    Drew,
    Heard,
    Laid,
    Opened,
    Sound,
    TakenBack,
)
from cocotaki.referee.records import (
    LIVE,
    Amended,
    Announced,
    Clock,
    Header,
    Input,
    Named,
    Ordered,
    Paused,
    Reconsidered,
    Record,
    Seated,
    Standing,
)
from cocotaki.referee.referee import Referee
from cocotaki.referee.session import SessionWriter
from cocotaki.referee.wording.messages import ENGLISH, Messages
from cocotaki.vision.cards.quads import degrees_apart
from cocotaki.vision.deck import Deck
from cocotaki.vision.picture import Picture
from cocotaki.vision.watcher import Pixel, Watcher

# Seconds. A smaller lag is allowed for in silence.
LAG_WORTH_TELLING = 1.0

# Seconds.
FOR_EVER = 1e6
LAST_WINDOW = 30.0  # nothing that was seen waits longer than this for its ruling
STARTS_WITHOUT_US = 10.0  # children wait no longer than this for a camera
RENAMED = 10.0  # of unseen play, which is what other names for the seats count as
NO_DRAW_PILE = 60.0  # people are asked for it after so long, in which the first draws may show where it is
RESEATED = 8  # degrees by which a seat that was found must have moved to be stored again


def lag_trouble(aligner: Aligner) -> str | None:
    if aligner.is_lost:
        return "out-of-step"
    if abs(aligner.lag) < LAG_WORTH_TELLING:
        return None
    return "picture-late" if aligner.lag > 0 else "sound-late"


class Troubles:
    def __init__(self, messages: Messages) -> None:
        self._messages = messages
        self.present: list[str] = []
        self.met: list[str] = []  # in the whole game
        self.tell: Callable[[str], None] = lambda sentence: None

    def note(self, causes: Iterable[str | None]) -> None:
        self.present = [cause for cause in causes if cause]
        for cause in self.present:
            if cause not in self.met:
                self.met.append(cause)
                self.tell(self._messages.text(f"trouble.{cause}"))


@dataclass(frozen=True)
class Setup:
    header: Header
    deck: Deck
    voices: Voices
    seats: dict[str, float]
    helpers: dict[str, float] = field(default_factory=dict)  # by child, where the grown-up sits
    resumes: Path | None = None  # the session to go on with; see `resuming`
    starter_known: bool = True  # if not, the game is begun by whoever moves first
    begins_at: float = 0.0  # on its own clock
    hindsight: bool = False  # of a recording: nothing is said, and every move is judged again at its end
    schooling: Schooling | None = None  # if it learns the cards that `deck` does not know
    explained: Explained = frozenset()  # in the evening's earlier games
    seats_known: bool = True  # if not, they are found by the order in which the players move

    @classmethod
    def of(cls, settings: Settings) -> "Setup":
        deck, schooling = deck_to_play(settings.deck, settings.voices, boxes.learns_as(settings))
        voices = home.load_voices(settings.voices)
        return cls(settings.header(), deck, voices, settings.seats, settings.helpers, schooling=schooling)


class Table:
    def __init__(
        self, setup: Setup, show: Callable[[Record], None], speak: Callable[[Line], None] | None = None
    ) -> None:
        """`speak` must not block, and reports back through `take`. Without it, lines get a nominal length."""
        now = datetime.now().astimezone()
        # A film is judged the same however often it is run, and a simulated child is nobody's.
        self._remembers = setup.header.source == LIVE and not setup.header.simulated
        self._played_before = played_calls.recall(setup.header.voices) if self._remembers else []
        self.listener = LateListener(setup.voices, setup.begins_at, self._played_before)
        voices = self.listener.voices
        # The built-in calls are English. To them "Letzte Karte" is talk, which must be a doubt and not a fine.
        calls = voices.calls if setup.header.language == ENGLISH else voices.own_calls
        header = replace(setup.header, calls=tuple(sorted(calls)), taught=bool(voices.taught_calls))
        header = replace(header, started=now.isoformat(timespec="seconds"), finds_seats=not setup.seats_known)
        header = replace(header, learns_as=setup.schooling.box if setup.schooling else None)
        self.referee, self.messages = Referee(header), Messages(header.game.edition, header.language)
        schooling, edition = setup.schooling, header.game.edition
        pupil = Pupil(setup.deck, schooling, edition, voices.calls, self._take_of) if schooling else None
        finder = None if setup.seats_known else SeatFinder(header.game.players, header.game.players[0])
        self.eyes = Eyes(setup.deck, setup.seats, finder, pupil)
        self.announcer, self._show, self._speak = Announcer(self.referee, self.messages, setup.explained), show, speak
        self.aligner, self.troubles = Aligner(header), Troubles(self.messages)
        self._learning = Learning(lambda at, player: self.eyes.confirm(at, player), self._teach_call)
        self._draws_unseen_since: float | None = None
        self._asked_for_draw_pile = self._told_of_pile = self._told_of_learning = False
        self.clips: ClipRecorder | None = None
        self._deck, self._samples = setup.deck, 0
        self._news: list[Record] = []
        self._hearing, self._said_until = True, 0.0
        self.opened = self.played = self.paused = False
        self._starter_known, self._hindsight = setup.starter_known, setup.hindsight
        self.seats = Seated(0, setup.seats, setup.helpers)
        self.began = setup.begins_at  # the time of the first sample; later in a resumed game
        self.earlier: tuple[Record, ...] = ()  # what a resumed game had stored, which `show` does not get
        if setup.resumes:
            self._resume(setup.resumes, setup.voices)
        else:
            self.log = SessionWriter(home.sessions_folder(), now.strftime("%Y-%m-%d-%H%M%S"), header)
        self.take_own(replace(self.seats, at=round(self.began, 3)))

    @property
    def has_seats(self) -> bool:
        """Whether people have given or confirmed them. What the turns show holds for one game only."""
        return self.eyes.finder is None

    @property
    def watcher(self) -> Watcher:
        return self.eyes.watcher

    @property
    def session(self) -> str:
        return self.log.path.stem

    @property
    def unsaved(self) -> str | None:
        """Why the latest records are not on the disk."""
        return self.log.trouble

    @property
    def clips_failure(self) -> str | None:
        return self.clips.failure if self.clips else None

    @property
    def clips_warning(self) -> str | None:
        """The key of a sentence."""
        return f"table.clips-{self.clips.room}" if self.clips and self.clips.room != "ample" else None

    def keep_clips(self, settings: Settings) -> None:
        """Even with clips off, the last seconds are then remembered for a replay."""
        whole, limit = settings.clips == "table", settings.clip_megabytes * 1_000_000
        windows = self.referee.header.windows
        self.clips = ClipRecorder(self.session, self._deck, windows, whole, limit, keeps=settings.clips != "off")

    def see(self, at: float, picture: Picture) -> None:
        before, sights = self.watcher.turned, self.eyes.observe(at, picture)
        if (degrees := self.watcher.turned - before) and not self.eyes.finder:
            seats, helpers = (turned(each, degrees) for each in (self.seats.seats, self.seats.helpers))
            self.take_own(Seated(round(at, 2), seats, helpers))
        for sight in sights:
            if isinstance(sight, Laid) and (top := self.eyes.renamed_top()):
                self.take(Opened(round(sight.at - 0.01, 2), top))  # or a card that matches it would seem not to
            if isinstance(sight, Laid) and self.clips and not self.paused:
                self.clips.keep_photo(sight.at, self.watcher.photo_of(sight))
            named = self.eyes.read(sight)
            if isinstance(named, Laid) and self._hearing and not self.paused:
                self.aligner.see(named)
            self.take(named)
        if (sights or degrees) and (found := self.eyes.found_seats):
            self._follow_seats(at, found)
        if self.clips and not self.paused:  # what people do during a pause is no part of the game
            self.clips.see(at, picture.full, *self.watcher.piles)

    def point_at(self, now: float, discard: Pixel | None, draw: Pixel | None, sure: bool) -> None:
        """A draw pile that does not show is borne out only by a draw, so people are not asked again at once."""
        self.watcher.point_at(discard, draw, sure)
        if self._draws_unseen_since is not None:
            self._draws_unseen_since = now

    def miss(self, at: float, until: float) -> None:
        """There was no picture between these times."""
        if self.opened or until - at > STARTS_WITHOUT_US:
            self.take(Blind(round(at, 2), round(until, 2)))

    def hear(self, samples: np.ndarray) -> list[Sound]:
        """Returns what the listener made of them, on the sound's own clock. The referee gets it with a later tick."""
        if not (self._hearing and len(samples)):
            return []
        self.aligner.hear(sounds := self.listener.feed(samples))
        if self.clips and not self.paused:
            self.clips.hear(self._heard_until, samples)
        self._samples += len(samples)
        return sounds

    def stop_hearing(self) -> None:
        """There is no more sound, so from here on only the cards are judged."""
        if self._hearing:
            self._end_sound(FOR_EVER, "no-signal")

    def take(self, item: Input) -> None:
        if isinstance(item, Announced) and self._speak and (lag := self.aligner.lag) > 0:
            # The players hear it at once, and the picture shows what they do then only later.
            item = replace(item, at=round(item.at + lag, 2), until=round(item.until + lag, 2))
        if isinstance(item, Laid | Drew) and not (self._starter_known or self.played):
            self._let_begin(item)
        renames = isinstance(item, Seated) and self.eyes.finder and self.played and item.seats != self.seats.seats
        self._record(item, self.referee.take(item))
        if renames:  # the moves so far may have been other children's, so neither the turn nor a count is sure
            self.miss(max(0, item.at - RENAMED), item.at)

    def take_own(self, item: Input) -> None:
        """A decision that no person made."""
        self._record(item, self.referee.take(item), by_people=False)

    def _record(self, item: Input | None, records: list[Record], by_people: bool = True) -> None:
        self.log.append(records)
        self._news += records
        self.opened |= isinstance(item, Opened)
        self.played |= isinstance(item, Laid)
        if isinstance(item, Paused):
            self.paused = item.paused
        if isinstance(item, DrawPile):
            self._draws_unseen_since = None if item.in_view else item.at
        if isinstance(item, Seated):
            # Neither somebody who joins nor a helper says where the others sit.
            if by_people and item.seats.keys() == self.seats.seats.keys() and item.helpers == self.seats.helpers:
                self.eyes.finder = None
            self.seats = item
        if by_people and isinstance(item, Amended | Ordered):
            self.eyes.heed(item, sees_draws=self._draws_unseen_since is None)
        if any(isinstance(record, Seated | Standing) for record in records):
            self.eyes.reseat(self.seats, self.referee.standing)
        for record in records:
            self.eyes.note(record, self.session)
            self._show(record)
            if self.clips:
                self.clips.note(record)
        if self.clips and self._hindsight and isinstance(item, Laid | Drew | TakenBack) and not self.paused:
            self.clips.want(item.at)  # the second pass may rule on what the first took for no move
        self._learning.note(records, by_people)

    def rule(self, now: float, blind: bool = False) -> None:
        """Rule on whatever can be ruled on by now. When `blind`, no picture is waited for."""
        seen = now if blind else self.eyes.settled
        heard = self.listener.settled if self._hearing else now
        clock = Clock(round(now, 3), round(seen, 3), round(heard, 3))
        if self._hearing:
            sounds, clock = self.aligner.advance(clock, self.listener.slaps)
            self._take_all(sounds)
        self.take(clock)
        if self.eyes.pupil:
            self.eyes.pupil.hear_out(min(clock.seen, clock.heard))
        won = self.referee.standing.winner
        of_sound = (self.listener.trouble, lag_trouble(self.aligner)) if self._hearing else ()
        lost = "no-pile" if self.watcher.has_lost_the_pile and not blind else None
        of_sight = lost or self._draw_pile_trouble(now), self.watcher.trouble
        self.troubles.note(() if won or self.paused else (*of_sight, *of_sound))
        if self.clips:
            self.clips.cut_until(np.inf if won else now)

    def announce(self, now: float, busy: bool = False) -> None:
        """Say what the rulings since the last call need. The voice is `busy` while lines wait for it."""
        news, self._news = self._news, []
        if self.opened and not (self._told_of_learning or self.played):
            self._told_of_learning = True
            if self.eyes.is_learning:
                self.say(Line(self.messages.text("spoken.learning")), now)
        for line in self.announcer.lines(news, round(now, 3), self.watcher.sees_a_move_coming, busy):
            self.say(line, now)
        if (lost := "no-pile" in self.troubles.present) and not self._told_of_pile:
            self.say(Line(self.messages.text("spoken.no-pile")), now)
        elif self._told_of_pile and not self.watcher.has_lost_the_pile and not self.referee.standing.winner:
            self.say(Line(self.messages.text("spoken.picture-back")), now)
        self._told_of_pile = lost or (self._told_of_pile and self.watcher.has_lost_the_pile)
        if "no-draw-pile" in self.troubles.present and not (self._asked_for_draw_pile or self.referee.header.quiet):
            self._asked_for_draw_pile = True
            self.say(Line(self.messages.text("spoken.no-draw-pile")), now)

    def finish(self, now: float) -> None:
        """Rule on the last moves. Their windows count as unheard, and the clock itself stays at `now`."""
        end = round(now + LAST_WINDOW, 3)
        if self._hearing:
            self._end_sound(end, "ended")  # not deaf for ever, since the game may be resumed
        self.take(Clock(round(now, 3), end, end))

    def reconsider(self, now: float) -> None:
        """The clips have been cut by now, and the senses have nothing more to learn."""
        if names := self.eyes.pupil and self.eyes.pupil.names():
            self.log.append(self.referee.take(Named(round(now, 3), names)))
        if self._hindsight:
            self.log.append(self.referee.take(Reconsidered(round(now, 3))))

    def close(self) -> None:
        try:
            unsaved.close(self.log)
        finally:
            if self.clips:
                self.clips.close()
        if self._remembers and self.clips and self.clips.keeps:
            played_calls.keep(self.referee.header.voices, self.listener.voices, self.listener.confirmed)
        self.keep_learnt()

    def keep_learnt(self) -> None:
        if self.eyes.pupil and self.played:
            self.eyes.pupil.keep(with_sounds=bool(self.clips and self.clips.keeps))

    def discard(self) -> None:
        """Leave nothing of a game that has been closed."""
        catalogue.delete(self.log.path)

    def say(self, line: Line, now: float) -> None:
        if self._speak:
            self._speak(line)
        elif not self._hindsight:
            self.take_as_said(line, now)

    def take_as_said(self, line: Line, now: float) -> None:
        """Log a line that nobody hears, at the length that such a line usually has."""
        announced = line.announced(max(now, self._said_until))
        self._said_until = announced.until
        self.take(announced)

    @property
    def _heard_until(self) -> float:
        return self.began + self._samples / RATE + self.aligner.lag

    def _end_sound(self, until: float, cause: Literal["no-signal", "ended"]) -> None:
        self._hearing = False
        self.aligner.hear(self.listener.flush())
        self._take_all([*self.aligner.flush(), Deaf(round(max(0, self._heard_until), 2), until, cause)])

    def _resume(self, path: Path, voices: Voices) -> None:
        self.log = SessionWriter.reopen(path)
        recovered = recover(path)
        self.referee, self.earlier, self.began = recovered.referee, recovered.records, recovered.resumes_at
        self.listener = LateListener(voices, self.began, self._played_before)
        self.announcer = Announcer(self.referee, self.messages)
        self.eyes.seek_afresh(self.referee.standing)
        self.opened = any(isinstance(record, Opened) for record in self.earlier)
        self.played = any(isinstance(record, Laid) for record in self.earlier)
        self._news += [record for record in self.earlier if isinstance(record, Paused)][-1:]
        self.paused = any(isinstance(record, Paused) and record.paused for record in self._news)
        self._record(None, recovered.unwritten)
        if any(isinstance(record, DrawPile) for record in self.earlier):
            self.take(DrawPile(round(self.began, 2), True))  # as the new watcher takes it to be at first
        for unwitnessed in recovered.gap:
            self.take(unwitnessed)

    def _let_begin(self, move: Laid | Drew) -> None:
        player = max(move.seats, key=move.seats.__getitem__, default=None)
        if player and player != self.referee.standing.next:
            self.take(Ordered(round(move.at - 0.01, 2), SetTurn(player)))

    def _take_all(self, items: Iterable[Input]) -> None:
        for item in items:
            self.take(item)

    def _follow_seats(self, at: float, found: dict[str, float]) -> None:
        moved = max(degrees_apart(seat, self.seats.seats[name]) for name, seat in found.items())
        if moved > RESEATED:
            self.take_own(Seated(round(at, 2), found, self.seats.helpers))

    def _draw_pile_trouble(self, now: float) -> str | None:
        if self._draws_unseen_since is None:
            return None
        return "no-draw-pile" if self.played and now > self._draws_unseen_since + NO_DRAW_PILE else None

    def _take_of(self, heard: Heard) -> Take | None:
        return self.listener.take_of(self.aligner.original(heard))

    def _teach_call(self, heard: Heard, call: str | None, player: str) -> None:
        self.listener.confirm(self.aligner.original(heard), call, player)
