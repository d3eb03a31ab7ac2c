"""A short simulated game. The referee gets only its pixels and samples."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from cocotaki.app.devices.recording import Frame
from cocotaki.app.devices.rig import POLL, Rig
from cocotaki.app.dialogue.tunes import Tunes
from cocotaki.app.evening.sources import NO_SOUND, Beat
from cocotaki.app.evening.table import Setup
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import stored_delivery
from cocotaki.audio import RATE
from cocotaki.audio.listener import Listener
from cocotaki.audio.speaking.speaker import Speaker
from cocotaki.audio.tunes import Tune
from cocotaki.audio.voices import Voices
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.film import Film, acted_out
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.speech.bank import clip_bank, word_bank
from cocotaki.referee.cards import TALK
from cocotaki.referee.observations import Heard
from cocotaki.referee.records import Announced, Header, Record
from cocotaki.referee.typed import parse_game
from cocotaki.vision.deck import Deck
from cocotaki.vision.picture import Picture
from cocotaki.vision.seeing import see
from cocotaki.vision.table.seats import even_seats

GAME = """
players: Ann, Ben, Cy
hand: 4
start: blue lion
Ann plays red lion saying greeting
Ben plays red dog saying dog
Cy plays red cow
Ann plays red frog
Cy plays green frog saying frog
Ben plays yellow cat saying cat
Cy plays green donkey saying donkey, last card
Ann draws
Ben plays green sheep saying sheep
Cy plays blue sheep saying sheep
"""
FRAME_RATE = 15
TAUGHT_TAKES = 2
SAMPLE_CARD, SAMPLE_CALL = "blue cow", "greeting"


def taught_and_played(words: bool = False) -> tuple[Voices, dict[str, list[np.ndarray]]]:
    """Voices taught from the first takes of the synthesised calls, and the other takes for the players.

    With `words`, the same goes for the words that are said to the referee.
    """
    bank = clip_bank() | (word_bank() if words else {})
    lesson = [(call, "table", take) for call, takes in bank.items() if call != TALK for take in takes[:TAUGHT_TAKES]]
    return Voices.from_takes(lesson), {call: takes[TAUGHT_TAKES:] for call, takes in bank.items()}


def stage_game(text: str = GAME, seed: int = 1, lead_in: float = 2) -> tuple[Setup, Film]:
    """A typed game, acted out with the built-in deck."""
    rng = np.random.default_rng(seed)
    deal, acts = parse_game(text)
    voices, clips = taught_and_played()
    seats = even_seats(deal.game.players)
    stage = Stage(rng, sprites(), list(seats.values()), str(deal.top))
    header = Header(replace(deal.game, timed=True), source="demo", simulated=True)
    return Setup(header, Deck.from_artwork(sprites()), voices, seats), acted_out(
        rng, stage, deal, acts.values(), clips, lead_in=lead_in
    )


def screen(film: Film) -> Iterator[Frame | np.ndarray]:
    """The film as a recording gives it."""
    sound, step = film.sound(), RATE // FRAME_RATE
    for start in range(0, len(sound), step):
        yield sound[start : start + step]
        yield Frame(start / RATE, partial(film.stage.frame, start / RATE))


class PacedFilm:
    """A source that shows a film at the speed of a real game. On a slow computer the players slow down with it."""

    voice = None

    def __init__(self, film: Film, is_playing: Callable[[], bool]) -> None:
        """The players freeze unless `is_playing`. The room goes on humming, so that corrections are still ruled on."""
        self._film, self._sound, self._is_playing = film, film.sound(), is_playing
        self._heard = self._acted = 0  # samples
        self._due = 0.0

    @property
    def now(self) -> float:
        return self._heard / RATE

    position = now

    def open(self, likely_lines: Iterable[str]) -> None:
        pass

    def cue(self, tune: Tune) -> None:
        pass

    def hush(self) -> None:
        pass

    def read(self) -> Beat:
        step, wait = RATE // FRAME_RATE, self._due - time.monotonic()
        time.sleep(min(max(0, wait), POLL))
        if wait > POLL:
            return Beat(NO_SOUND)
        self._due = time.monotonic() + 1 / FRAME_RATE
        acts = self._is_playing() and self._acted + step <= len(self._sound)
        start = self._acted if acts else self._heard % RATE
        at, picture = self.now, Picture.of(self._film.stage.frame(self._acted / RATE))
        self._heard, self._acted = self._heard + step, self._acted + step * acts
        return Beat(self._sound[start : start + step], picture, at)

    def close(self) -> None:
        pass


def sounded_out(speaker: Speaker | Rig) -> Callable[[Record], None]:
    """The demo's tunes and words are for the audience. No microphone hears them."""
    tunes = Tunes()

    def sound_out(record: Record) -> None:
        if isinstance(record, Announced):
            speaker.say(record.text, gives_way=record.invites is not None)
        elif tune := tunes.of(record):
            speaker.cue(tune)

    return sound_out


@contextmanager
def read_aloud(show: Callable[[Record], None], language: str) -> Iterator[Callable[[Record], None]]:
    """Wrap `show` so that announcements are also spoken, if there is a loudspeaker."""
    with Speaker(home.speech_folder(), language=language) as speaker:
        speaker.delivery, sound_out = stored_delivery(), sounded_out(speaker)

        def show_and_say(record: Record) -> None:
            show(record)
            sound_out(record)
            speaker.wait()  # the simulated players can wait, and voice and text stay together

        yield show_and_say


def reads_a_card() -> bool:
    """Whether sight works here, tried on one picture of the stage."""
    picture = Stage(np.random.default_rng(0), sprites(), [0, 180], SAMPLE_CARD).frame(0)
    return SAMPLE_CARD in [card.naming.name for card in see(picture, home.load_deck(None))]


def hears_a_call() -> bool:
    """Whether hearing works here, tried on one of the players' calls."""
    call = clip_bank()[SAMPLE_CALL][0]
    room = np.random.default_rng(0).normal(0, 0.002, len(call) + 3 * RATE).astype(np.float32)
    room[2 * RATE :][: len(call)] += call
    listener = Listener(home.load_voices(None))
    sounds = [*listener.feed(room), *listener.flush()]
    return any(isinstance(sound, Heard) and sound.likeliest == SAMPLE_CALL for sound in sounds)
