"""Turns a passage into utterances, each with its odds and, when that is clear, its speaker."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from cocotaki.audio.hearing.encoder import OTHER_CALL, Frames, encode
from cocotaki.audio.hearing.energy import Passage, seconds
from cocotaki.audio.hearing.lexicon import Lexicon
from cocotaki.audio.hearing.matching import Example, voiced
from cocotaki.audio.hearing.speakers import Speakers
from cocotaki.audio.hearing.splitting import Rows, split_by_reading, split_repeats
from cocotaki.audio.voices import Voices
from cocotaki.referee.cards import GREETING, LAST_CARD, NOISE, TALK
from cocotaki.referee.observations import Heard

# Voiced frames in a brief rendering of a call that nobody has taught.
_SHORTEST = {GREETING: 28, LAST_CARD: 14, "rooster": 22}
_SHORTEST_ANIMAL = 4
_PLAIN = 0.85
# The best part of any long talk is somewhat like a call, so one that is cut out of talk must be this sure.
_FOUND_IN_TALK = 0.95
# A call with no pause between it and talk is probably mixed with that talk. It keeps this share of its odds, and the
# rest may be any call: enough to save a player, not to fine one.
BESIDE_TALK = 0.88
_PAUSE = 3  # frames


class Recogniser:
    def __init__(self, voices: Voices) -> None:
        self.lexicon = Lexicon(voices)
        self._speakers = Speakers(voices)
        longest_first = sorted(voices.takes, key=lambda take: -len(take.examples[0].sounds))
        self._shortest = _SHORTEST | {take.call: len(take.examples[0].sounds) for take in longest_first}

    def utterances(self, passage: Passage) -> Iterator[tuple[Heard, Example]]:
        frames = encode(passage.samples)
        parts = list(self._split(np.flatnonzero(voiced(passage, frames)), frames))
        examples = [Example.of(frames[rows]) for rows in parts]
        readings = [self.lexicon.odds(example) for example in examples]
        talk = [rows for rows, odds in zip(parts, readings, strict=True) if odds.get(TALK, 0) > 0.5]
        for rows, example, odds in zip(parts, examples, readings, strict=True):
            if odds.get(TALK, 0) + odds.get(NOISE, 0) < 0.5 and any(
                0 < max(rows[0] - other[-1], other[0] - rows[-1]) <= _PAUSE for other in talk
            ):
                odds = {name: int(1000 * BESIDE_TALK * p) / 1000 for name, p in odds.items()}
            at, until = seconds(passage.start + rows[0]), seconds(passage.start + rows[-1] + 1)
            yield Heard(at, until, odds, self._speakers.name(example)), example

    def _split(self, rows: Rows, frames: Frames) -> Iterator[Rows]:
        if len(rows) < 2:
            return

        def name_of(part: Rows) -> str:
            odds = self.lexicon.odds(Example.of(frames[part]))
            if odds.get(TALK, 0) + odds.get(NOISE, 0) < _PLAIN:
                # It may be a call, so it must not vanish into the talk around it.
                odds = {name: p for name, p in odds.items() if name not in (TALK, NOISE)}
            return max(odds, key=odds.__getitem__, default=OTHER_CALL)

        for name, parts in groupby(split_by_reading(rows, self.lexicon.frame_scores(frames[rows])), name_of):
            run = np.concatenate(list(parts))
            for piece in self._out_of_talk(run, frames):
                yield from (
                    [piece]
                    if name in (TALK, NOISE)
                    else split_repeats(piece, self._shortest.get(name, _SHORTEST_ANIMAL))
                )

    def _out_of_talk(self, rows: Rows, frames: Frames) -> list[Rows]:
        """A call made over talk is too weak in each frame to change the reading, but may be plain as a whole."""
        if self._best_call(frames[rows]) < 0.5:
            stretch = self.lexicon.likeliest_stretch(frames[rows])
            if stretch and self._best_call(frames[rows[stretch]]) > _FOUND_IN_TALK:
                return [piece for piece in np.split(rows, [stretch.start, stretch.stop]) if len(piece) >= 2]
        return [rows]

    def _best_call(self, frames: Frames) -> float:
        odds = self.lexicon.odds(Example.of(frames))
        return max((p for name, p in odds.items() if name not in (TALK, NOISE)), default=0)
