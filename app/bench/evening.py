"""The closed loop: a simulated family plays an evening with the live referee, and nobody taps after Play."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from itertools import chain, product
from typing import Self, cast

import numpy as np

from cocotaki.app.devices.rig import Rig, Shot, Spoken, Status, settled
from cocotaki.app.dialogue.announcer import Line
from cocotaki.app.dialogue.conversation import SURE_ANSWER
from cocotaki.app.evening.demo import taught_and_played
from cocotaki.app.evening.events import CutOff
from cocotaki.app.evening.game import OpenGame, Plan
from cocotaki.app.evening.loop import Loop
from cocotaki.app.evening.podium import farewell
from cocotaki.app.evening.score import Score
from cocotaki.app.evening.sources import Live
from cocotaki.app.evening.table import Setup
from cocotaki.app.storage import home
from cocotaki.audio import RATE, Samples
from cocotaki.audio.speaking.cue import cue
from cocotaki.audio.speaking.speech import Synthesiser, sentences_of
from cocotaki.datasets.deck.builtin import CARDS, sprites
from cocotaki.datasets.games.family import Family, Temper
from cocotaki.datasets.games.film import ROOM_NOISE
from cocotaki.datasets.games.stage import EveningStage
from cocotaki.datasets.speech.bank import word_bank
from cocotaki.referee.cards import NO, YES, Card
from cocotaki.referee.observations import Heard
from cocotaki.referee.records import LIVE, Header, Record, Verdict, Withdrawn
from cocotaki.referee.state import Game, State
from cocotaki.referee.wording.messages import Messages
from cocotaki.vision.deck import Deck
from cocotaki.vision.table.seats import even_seats

PLAYERS = ("Ann", "Ben", "Cy")
SIZE, CARD_HEIGHT = (560, 400), 68
STEP = 0.07  # seconds
# How the loudspeaker reaches the microphone: seconds late and how loud, directly and off two walls.
ECHOES = ((0.06, 0.3), (0.071, 0.1), (0.093, 0.05))

Voice = Callable[[str], Samples]


class Room:
    """Stands in for a `Rig` and its tap. Its clock moves on whenever the referee reads sound."""

    def __init__(self, stage: EveningStage, family: Family, steps: Iterator[float], voice: Voice | None) -> None:
        self._stage, self._family, self._steps, self._voice = stage, family, steps, voice
        self._rng, self._waiting = np.random.default_rng(0), deque[tuple[str, Future[Spoken]]]()
        self._wakes_at: float | None = 0.0
        self.now = self.started = self._quiet_at = 0.0
        self.talked = 0.0  # until the last game is over; the idle wait for the podium would flatter the share
        self.closed, self.status = False, {"microphone": Status("microphone", "on")}

    @property
    def is_empty(self) -> bool:
        return self._wakes_at is None

    def frame(self, after: float) -> Shot:
        return Shot(self.now, self._stage.frame(self.now))

    def listen(self) -> Self:
        self.started, self.closed = self.now, False
        return self

    def close(self) -> None:
        self.closed = True

    def prepare(self, texts: Iterable[str]) -> None:
        """Speech takes no time to make on this clock."""

    def cue(self) -> Future[Spoken]:
        self._family.sounds += [(self.now + late, gain * cue()) for late, gain in ECHOES]
        return settled(Spoken(self.now, cue()))

    def say(self, text: str, gives_way: bool = False) -> Future[Spoken]:
        self._waiting.append((text, Future()))
        return self._waiting[-1][1]

    def read(self, timeout: float) -> Samples:
        if self._waiting and self.now >= self._quiet_at:
            self._speak(*self._waiting.popleft())
        while self._wakes_at is not None and self._wakes_at <= self.now + STEP:
            self._wakes_at = next(self._steps, None)
        first, self.now = round(self.now * RATE), round(self.now + STEP, 2)
        block = self._rng.normal(0, ROOM_NOISE, round(STEP * RATE)).astype(np.float32)
        for at, clip in self._family.sounds:
            start = round(at * RATE) - first
            if start < len(block):
                part = clip[max(0, -start) : len(block) - start]
                block[max(0, start) :][: len(part)] += part
        self._family.sounds = [(at, clip) for at, clip in self._family.sounds if at + len(clip) / RATE > self.now]
        return block

    def _speak(self, text: str, spoken: Future[Spoken]) -> None:
        samples = np.concatenate([*map(self._voice, sentences_of(text))]) if self._voice else np.zeros(0, np.float32)
        seconds = len(samples) / RATE or Line(text).announced(0).until
        self._family.sounds += [(self.now + late, gain * samples) for late, gain in ECHOES]
        self._quiet_at = self.now + seconds
        self.talked += seconds if self.now < self._family.played_until else 0
        self._family.hear(self.now, self._quiet_at, text)
        self._family.story.append((self.now, f"REFEREE: {text}"))
        spoken.set_result(Spoken(self.now, samples))


@dataclass(frozen=True)
class Played:
    counts: Counter[str]
    winners: list[str | None]  # the true ones
    story: list[str]


def play_evening(
    seed: int,
    games: int,
    hand: int,
    temper: Temper,
    voice: Voice | None = None,
    cards: Sequence[Card] = CARDS,
    to_the_end: bool = True,
    words_taught: bool = False,
) -> Played:
    """Without a `voice`, the children get the referee's words but the microphone does not."""
    rng, (voices, clips), seats = np.random.default_rng(seed), taught_and_played(words_taught), even_seats(PLAYERS)
    deal = State.deal(Game(PLAYERS, hand, timed=True), cards[int(rng.integers(len(cards)))])
    stage = EveningStage(rng, sprites(), list(seats.values()), str(deal.top), SIZE, CARD_HEIGHT)
    family = Family(rng, stage, deal, cards, word_bank() | clips, temper)
    room = Room(stage, family, chain(family.play(games), family.linger() if to_the_end else ()), voice)
    setup = Setup(Header(deal.game, source=LIVE, simulated=True), Deck.from_artwork(sprites()), voices, seats)
    counts, messages = family.counts, Messages(deal.game.edition)

    def show(record: Record) -> None:
        match record:
            case Verdict():
                family.story.append((room.now, f"    {messages.told(record)}"))
            case Withdrawn(_, verdict):
                family.story.append((room.now, f"    Withdrawn: {messages.told(verdict)}"))
            case Heard(at, until, words=words):
                said = (word for when, word in family.answers if at - 0.5 < when - room.started < until)
                for word, taken in product(said, (YES, NO)):
                    counts["answers understood" if word == taken else "answers mistaken"] += (
                        words.get(taken, 0) > SURE_ANSWER
                    )

    declared: list[str | None] = []
    goodbye: list[str] = []
    loop = Loop(Score(rotates=True), lambda score: goodbye.extend(farewell(score, messages)))

    def note_winner(game: OpenGame) -> None:
        declared.append(game.table.referee.standing.winner)

    loop.play(Plan(Live(cast(Rig, room)), lambda: setup, show=show, closed=note_winner))
    while loop.game and not room.is_empty:
        loop.step()
    loop.tell(CutOff())
    counts["games begun"] = len(declared)
    seconds = round(min(room.now, family.played_until))
    counts.update(games=games, evenings=1, podiums=bool(goodbye), seconds=seconds, talked=round(room.talked))
    counts["right winners"] = sum(a is not None and a == b for a, b in zip(declared, family.winners, strict=False))
    story = [f"{at:7.1f}  {what}" for at, what in sorted(family.story, key=lambda line: line[0])]
    return Played(counts, family.winners, [*story, *goodbye])


def natural_voice() -> Voice:
    return cache(Synthesiser(home.speech_folder()).synthesise)


def summary(counts: Counter[str]) -> Iterator[str]:
    caught = (
        sum(count for name, count in counts.items() if name.startswith("fined ")) - counts["fined false-accusation"]
    )
    asked = {name: count for name, count in counts.items() if "." in name}
    yield f"{counts['games']} games, {counts['games begun']} begun, {counts['right winners']} with the right winner"
    yield f"{counts['turns']} turns in {counts['seconds'] / 60:.1f} minutes"
    yield f"unjust fines: {counts['unjust fines']} of {counts['fines']}; slips fined: {caught} of {counts['slips']}"
    yield f"fines for cards thrown in: {counts['fines for thrown cards']}; taken back: {counts['fines taken back']}"
    yield f"questions asked: {counts['questions']} {asked}"
    yield f"answers understood: {counts['answers understood']}; taken for their opposite: {counts['answers mistaken']}"
    yield f"the referee talked for {counts['talked'] / counts['seconds']:.0%} of the time"
    yield f"'Referee!' led to its caller: {counts['protests confirmed']} of {counts['protests']}"
    yield f"'wait' paused: {counts['waits heeded']} of {counts['waits']}; false pauses: {counts['false pauses']}"
    yield f"evenings that ended on the podium: {counts['podiums']} of {counts['evenings']}"
