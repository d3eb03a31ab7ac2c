"""Turns a passage into utterances, each with its odds and, when that is clear, its speaker."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from cocotaki.audio.encoder import OTHER_CALL, Frames, encode
from cocotaki.audio.energy import Passage, seconds
from cocotaki.audio.lexicon import Lexicon
from cocotaki.audio.matching import Example, voiced
from cocotaki.audio.splitting import Rows, split_by_reading, split_repeats
from cocotaki.audio.voices import Voices
from cocotaki.audio.who import Speakers
from cocotaki.referee.cards import GREETING, LAST_CARD, NOISE, TALK
from cocotaki.referee.observations import Heard

# Voiced frames in a brief rendering of a call that nobody has taught.
_SHORTEST = {GREETING: 28, LAST_CARD: 14, "rooster": 22}
_SHORTEST_ANIMAL = 4
_PLAIN = 0.85


class Recogniser:
    def __init__(self, voices: Voices) -> None:
        self.lexicon = Lexicon(voices)
        self._speakers = Speakers(voices)
        longest_first = sorted(voices.takes, key=lambda take: -len(take.examples[0].sounds))
        self._shortest = _SHORTEST | {take.call: len(take.examples[0].sounds) for take in longest_first}

    def utterances(self, passage: Passage) -> Iterator[tuple[Heard, Example]]:
        frames = encode(passage.samples)
        for rows in self._split(np.flatnonzero(voiced(passage, frames)), frames):
            example = Example.of(frames[rows])
            at, until = seconds(passage.start + rows[0]), seconds(passage.start + rows[-1] + 1)
            yield Heard(at, until, self.lexicon.odds(example), self._speakers.name(example)), example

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
            yield from (
                [run] if name in (TALK, NOISE) else split_repeats(run, self._shortest.get(name, _SHORTEST_ANIMAL))
            )
