"""What the children of a simulated family say, when, and how loudly."""

from collections import Counter
from collections.abc import Mapping, Sequence

from numpy.random import Generator

from cocotaki.datasets.games.habits import Habits, happens
from cocotaki.datasets.games.script import LAUGH, Script, Sound
from cocotaki.referee.cards import LAST_CARD, NOISE, TALK, WORDS

PEAKS = (0.15, 0.4)  # of an ordinary call's samples
# Seconds.
BREATH = 0.25
EARLIEST, LATEST = -1.2, 1.6  # from a landing to the start of its call
HUSH = 3.0  # from the start of talk until Red Alert may begin


class Mouths:
    def __init__(self, rng: Generator, script: Script, lengths: Mapping[str, Sequence[float]], habits: Habits) -> None:
        """`lengths` are the seconds of each take of each word."""
        self._rng, self._script, self._lengths, self._habits = rng, script, lengths, habits
        self._levels, self._children = rng.spawn(1)[0], script.traits.children
        self._calls = sorted(set(lengths) - {TALK, NOISE, LAUGH, LAST_CARD, script.deal.game.edition.wild, *WORDS})
        self._speaking_up = Counter[str]()  # for how many more cards
        self.quiet_at = self.hushed_at = 0.0

    def timing(self, player: str) -> float:
        """Seconds from a landing to its call."""
        off = self._rng.uniform(-1, 1) if self._happens(self._habits.off_beat) else self._rng.uniform(-0.3, 0.4)
        return min(max(self._children[player].calls_after + off, EARLIEST), LATEST)

    def speak_up(self, player: str) -> None:
        self._speaking_up[player] = self._children[player].speaks_up_for

    def say(self, player: str, word: str, at: float, after: float = BREATH) -> Sound:
        """One child speaks at a time, but nobody waits for the referee to finish."""
        sound = self._sound(player, word, max(at, self.quiet_at + after))
        self.quiet_at = sound.until
        return sound

    def call(self, player: str, words: Sequence[str], at: float, lands: float, lawful: bool) -> list[Sound]:
        """Say what goes with a landing. No habit makes a mistake of a `lawful` call, or mends one that is not."""
        if lawful and len(words) == 1 and words[0] in self._calls:
            words, at = self._embellished(player, words[0], max(at, self.quiet_at + BREATH), lands)
        sounds = []
        for word in words:
            sounds.append(sound := self.say(player, word, at))
            if word in self._calls and self._happens(self._habits.echo):
                self._sound(self._anybody(but=player), word, sound.at + self._rng.uniform(0.1, 0.6), True, 0.5)
            elif word in self._calls and self._happens(self._habits.moo_along):
                self._sound(self._anybody(but=player), word, sound.at + self._rng.uniform(0.2, 1.2), True)
        self._speaking_up[player] -= bool(words)
        return sounds

    def chatter(self, around: float, hushed: bool) -> None:
        """Talk keeps clear of Red Alert, where it would be a mistake. Laughs and knocks are allowed."""
        if self._happens(self._habits.chatter):
            at, word = around + self._rng.uniform(-0.5, 2.5), str(self._rng.choice([TALK, TALK, NOISE]))
            self.remark(self._anybody(), NOISE if hushed else word, at, 0.5)

    def remark(self, player: str, word: str, at: float, gain: float = 1) -> None:
        self._sound(player, word, at, True, gain)
        if word == TALK:
            self.hushed_at = max(self.hushed_at, at + HUSH)

    def laugh(self, player: str, lands: float, silent: bool) -> None:
        if self._happens(self._habits.laugh * (1 + silent)):
            laugher = player if self._happens(0.5) else self._anybody()
            at = lands + self._rng.uniform(-0.3, 1.2)
            self.remark(laugher, LAUGH, max(at, self.quiet_at) if laugher == player else at)

    def _embellished(self, player: str, call: str, at: float, lands: float) -> tuple[list[str], float]:
        if self._happens(self._habits.correct_call):
            wrong = str(self._rng.choice([other for other in self._calls if other != call]))
            latest = lands + LATEST - BREATH - max(self._lengths[wrong]) / self._children[player].pitch
            if latest >= max(min(at, lands - 0.3), self.quiet_at + BREATH):
                return [wrong, call], min(at, latest)
        return [call] * (1 + self._happens(self._habits.call_twice)), at

    def _sound(self, player: str, word: str, at: float, aside: bool = False, gain: float = 1) -> Sound:
        child, take = self._children[player], int(self._rng.integers(len(self._lengths[word])))
        is_plain = self._speaking_up[player] > 0 or word == NOISE
        decibels = child.loudness if is_plain or child.whisper is None else child.whisper
        peak, until = self._levels.uniform(*PEAKS) * gain, at + self._lengths[word][take] / child.pitch
        sound = Sound(at, until, word, player, take, child.pitch, peak * 10 ** (decibels / 20), aside)
        self._script.sounds.append(sound)
        return sound

    def _anybody(self, but: str | None = None) -> str:
        return str(self._rng.choice([player for player in self._children if player != but]))

    def _happens(self, odds: float) -> bool:
        return happens(self._rng, odds)
