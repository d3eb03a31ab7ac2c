"""A sound at a table where others talk, paired with the same sound alone in a dead room."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.acoustics import clipped, echoed, filtered, frame_powers, hiss, loudness
from cocotaki.audio.hearing.encoder import QUIET
from cocotaki.audio.hearing.energy import FRAME, MAX_FRAMES
from cocotaki.datasets.speech.effects import music
from cocotaki.datasets.speech.families import one_of
from cocotaki.datasets.speech.recordings import Utterance
from cocotaki.datasets.speech.room import hum
from cocotaki.datasets.speech.scenes import delivered, laid_at, some_gain
from cocotaki.referee.cards import LAST_CARD, NOISE, TALK

UNCLEAR = ""
_MICROPHONE_HERTZ = [60.0, 250, 600, 1500, 3400, 4500, 8000]
_SILENT, _SOUNDING = 1e-4, 10**-2.2  # powers, where a voice's is 1
_QUIETEST_ROOM = 10 ** (-42 / 20)


@dataclass(frozen=True)
class Pair:
    crowded: Samples
    alone: Samples
    kinds: NDArray[np.str_]  # of each frame
    is_foreground: NDArray[np.bool_]  # the frames in which the sound itself is heard


class Crowd:
    def __init__(self, utterances: list[Utterance], rng: np.random.Generator) -> None:
        self._all, self._rng = utterances, rng
        self._talk = [each for each in utterances if each.kind == TALK and len(each.samples) > 0.7 * RATE]
        self._last_cards = [each for each in utterances if each.kind == LAST_CARD]
        self._knocks = [each for each in utterances if each.kind == QUIET]

    def around(self, main: Utterance) -> Pair:
        rng, row = self._rng, [main]
        if len(main.samples) < 1.2 * RATE and main.kind != QUIET and rng.random() < 0.12:
            row.insert(rng.integers(2), one_of(one_of([self._last_cards, self._talk, self._all], rng), rng))
        # Talk gets talk behind it too, or two voices at once would mean a call.
        is_overheard = rng.random() < {QUIET: 0, NOISE: 0.15, TALK: 0.25}.get(main.kind, 0.45)
        tracks = self._in_a_row(row, 0.7 * rng.choice([1, 1, 1, 2]) * is_overheard)
        length = tracks.shape[1]
        behind = self._chatter(length) * (some_gain(rng, -14, 0) if main.kind != TALK else some_gain(rng, -14, -4))
        behind *= is_overheard
        is_quiet = not is_overheard and rng.random() < 0.3
        noise_gain = some_gain(rng, -60, -28) if is_quiet else some_gain(rng, -30, -10 if is_overheard else -4)
        alone, crowded = self._recorded(tracks.sum(axis=0), behind, noise_gain, is_quiet)
        voices = np.array(
            [frame_powers(track, FRAME) * (x.kind != QUIET) for track, x in zip(tracks, row, strict=True)]
        )
        front, back = voices.max(axis=0), frame_powers(behind, FRAME)
        audible = max(_SOUNDING, noise_gain**2 / 2)
        is_foreground = front > np.maximum(audible, np.minimum(back / 4, 0.03))
        kinds = np.select(
            [is_foreground, (back > audible) & (back > 10 * front), front + back < _SILENT],
            [np.array([each.kind for each in row])[voices.argmax(axis=0)], TALK, QUIET],
            UNCLEAR,
        )
        return Pair(crowded, alone, kinds, is_foreground)

    def _in_a_row(self, row: list[Utterance], spare: float) -> Samples:
        """A track for each, with up to `spare` more seconds before and after."""
        rng, sounds = self._rng, [delivered(each, self._rng) for each in row]
        gaps = [rng.uniform(0, 0.25) + rng.uniform(0, spare), *rng.uniform(0, 0.4, len(row) - 1)]
        ends = np.cumsum([int(gap * RATE) + len(sound) for gap, sound in zip(gaps, sounds, strict=True)])
        frames = min(MAX_FRAMES, int(ends[-1] + (rng.uniform(0, 0.35) + rng.uniform(0, spare)) * RATE) // FRAME + 1)
        return np.array(
            [laid_at(each, end - len(each), frames * FRAME) for each, end in zip(sounds, ends, strict=True)]
        )

    def _chatter(self, length: int) -> Samples:
        rng, start = self._rng, int(self._rng.uniform(0, 0.6) * RATE)
        sound = np.zeros(start + length, np.float32)
        now = 0
        while now < len(sound):
            said = one_of(self._talk, rng).samples
            sound[now : now + len(said)] += said[: len(sound) - now] / loudness(said)
            now += len(said) + int(rng.exponential(0.15) * RATE)
        return sound[start:]

    def _recorded(self, voice: Samples, behind: Samples, noise_gain: float, is_quiet: bool) -> tuple[Samples, Samples]:
        """Alone and crowded, by the same microphone."""
        rng, length = self._rng, len(voice)
        mix, noise = voice + behind, hiss(length, rng, rng.uniform(-6, 0))
        if not is_quiet:
            for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
                slap = one_of(self._knocks, rng).samples
                mix += laid_at(slap / loudness(slap) * some_gain(rng, -18, 4), int(rng.integers(length)), length)
            if rng.random() < 0.1:
                tune = music(length, rng)
                mix += tune / loudness(tune) * some_gain(rng, -22, -7)
            if rng.random() < 0.1:
                mix += hum(length, rng) * noise_gain
            if rng.random() < 0.85:
                mix = echoed(mix, rng, rng.uniform(0.15, 0.7), rng.uniform(-2, 12))
        gains = rng.normal(0, 4, len(_MICROPHONE_HERTZ))
        gains[0] -= rng.uniform(0, 15)
        gains[-2:] -= 40 * (rng.random() < 0.1)
        alone = filtered(voice + noise * min(noise_gain, _QUIETEST_ROOM), _MICROPHONE_HERTZ, gains)
        crowded = filtered(mix + noise * noise_gain, _MICROPHONE_HERTZ, gains)
        return alone, clipped(crowded, rng.uniform(1.5, 12)) if rng.random() < 0.15 else crowded
