"""Turns a passage into utterances, each with its odds and its speaker.

A wrong name can fine the wrong child, so most of the time the speaker is "not clear".
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio.clips import TABLE
from cocotaki.audio.hearing.calibration import Opinions, fitted, rounded
from cocotaki.audio.hearing.encoder import KINDS, OTHER_CALL, QUIET, Frames, Matrix, encode
from cocotaki.audio.hearing.energy import ONSET_DB, Passage, margin_of, seconds
from cocotaki.audio.hearing.lexicon import Lexicon
from cocotaki.audio.hearing.matching import Contrast, Example, voiced
from cocotaki.audio.hearing.splitting import Rows, split_by_reading, split_long, split_repeats
from cocotaki.audio.hearing.spotter import Spotter, Spotting
from cocotaki.audio.hearing.words import lone_utterances, reported
from cocotaki.audio.voices import Voices
from cocotaki.referee.cards import GREETING, LAST_CARD, NOISE, TALK, WORDS
from cocotaki.referee.observations import Heard, Odds

_CLEAR_LEAD = 0.6
_FAMILIAR = 0.75  # a guest's voice is seldom this close to a taught one
_SHORTEST_FRAMES = 8
_EARLY_LAYERS = slice(0, 2 * 384)  # later ones keep the words and drop the voice

# Voiced frames in a brief rendering of a call that nobody has taught.
_SHORTEST = {GREETING: 28, LAST_CARD: 14, "rooster": 22}
_SHORTEST_ANIMAL = 4
_PLAIN = 0.85
_PAUSE, _SPARE = 3, 25  # frames


class Speakers:
    """Names a speaker only when the head's voiceprint and Whisper's early layers both clearly pick the same one."""

    def __init__(self, voices: Voices) -> None:
        self._names = sorted({take.speaker for take in voices.takes})
        groups = [
            [each for take in voices.takes if take.speaker == name for each in take.examples] for name in self._names
        ]
        self._voices = [np.array([each.voice for each in group]) for group in groups]
        if len(groups) > 1:
            self._by_voice = Contrast([[each.voice for each in group] for group in groups])
            self._by_layers = Contrast([[each.layers[_EARLY_LAYERS] for each in group] for group in groups])

    def name(self, example: Example) -> str | None:
        if len(self._names) < 2 or len(example.sounds) < _SHORTEST_FRAMES:
            return None
        index = _leader(self._by_voice.scores(example.voice))
        if index is None or index != _leader(self._by_layers.scores(example.layers[_EARLY_LAYERS])):
            return None
        is_familiar = (self._voices[index] @ example.voice).max() > _FAMILIAR
        return self._names[index] if is_familiar and self._names[index] != TABLE else None


def _leader(scores: Matrix) -> int | None:
    second, first = np.argsort(scores)[-2:]
    return int(first) if scores[first] - scores[second] > _CLEAR_LEAD else None


@dataclass(frozen=True, slots=True, eq=False)
class _Stretch:
    """Some voiced frames, with all that is known of them."""

    rows: Rows
    example: Example
    odds: Odds
    found: NDArray  # the rough log odds of each call

    @property
    def name(self) -> str:
        odds = self.odds
        if odds.get(TALK, 0) + odds.get(NOISE, 0) < _PLAIN:
            # It may be a call, so it must not vanish into the talk around it.
            odds = {name: p for name, p in odds.items() if name not in (TALK, NOISE)}
        return max(odds, key=odds.__getitem__, default=OTHER_CALL)

    @property
    def is_call(self) -> bool:
        return self.odds.get(TALK, 0) + self.odds.get(NOISE, 0) < 0.5

    @property
    def holds_a_call(self) -> bool:
        return bool(self.found.max() > 0)

    def runs_into_talk(self, shortest: int) -> bool:
        """It is far too long for its call, and the head hears mostly talk in it."""
        return len(self.rows) > shortest + _SPARE and self.example.kinds[KINDS.index(TALK)] > 0.5

    def is_edge_of(self, other: "_Stretch") -> bool:
        """A sliver beside a call bears a trace of it, and would report it twice."""
        is_trace = self.holds_a_call and self.found.argmax() == other.found.argmax()
        return (
            len(self.rows) < _SHORTEST_FRAMES <= len(other.rows) and is_trace and other.is_call and self.touches(other)
        )

    def touches(self, other: "_Stretch") -> bool:
        return 0 < max(self.rows[0] - other.rows[-1], other.rows[0] - self.rows[-1]) <= _PAUSE


class Recogniser:
    def __init__(self, voices: Voices) -> None:
        self._lexicon, self._is_taught = Lexicon(voices), bool(voices.taught_calls)
        self.taught_words = frozenset(take.call for take in voices.takes if take.call in WORDS)
        self._spotter, self._speakers = Spotter(voices), Speakers(voices)
        longest_first = sorted((*voices.takes, *voices.played), key=lambda take: -len(take.examples[0].sounds))
        self._shortest = _SHORTEST | {take.call: len(take.examples[0].sounds) for take in longest_first}
        self._latest: tuple[Passage, list[tuple[Heard, Example]]] | None = None  # most are asked about twice

    def utterances(self, passage: Passage) -> list[tuple[Heard, Example]]:
        if self._latest is None or not self._latest[0].is_same(passage):
            self._latest = passage, [self._weighed(*each) for each in self.opinions(passage)]
        return self._latest[1]

    def is_whole(self, passage: Passage) -> bool:
        """Whether it holds no voice, or ends in a call that is surely not the first half of something else."""
        if not (utterances := self.utterances(passage)):
            return True
        last, _ = utterances[-1]
        call = last.likeliest
        return call not in (TALK, NOISE, *_SHORTEST) and last.calls[call] > _PLAIN

    def opinions(self, passage: Passage) -> Iterator[tuple[Heard, Example, Opinions | None]]:
        """Each utterance, still without its odds, unless it is too faint for any opinion."""
        frames = encode(passage.samples)
        with_context = np.flatnonzero(voiced(passage, frames))
        rows = with_context[with_context >= passage.told]
        if len(rows) < 2:
            return
        if passage.levels[rows].max() <= ONSET_DB:
            example = Example.of(frames[rows])
            yield _too_faint(_dated(passage, rows), example), example, None
            return
        spotting = self._spotter.spot(frames)
        stretches = list(self._split(rows, frames, spotting))
        stretches = [each for each in stretches if not any(map(each.is_edge_of, stretches))]
        talk = [each for each in stretches if each.odds[TALK] > 0.5 and not each.holds_a_call]
        spans = list(lone_utterances(frames.powers, with_context))
        for stretch in stretches:
            # A word may have been cut in two. Both parts are then that word, and the louder one reports it.
            span = next((span for span in spans if _is_part(stretch, span, frames)), None)
            word_odds = spotting.word_odds(frames, span) if span else np.zeros(len(WORDS), np.float32)
            words = reported(word_odds) if span and _holds_peak(stretch, span, frames) else {}
            heard = replace(_dated(passage, stretch.rows), speaker=self._speakers.name(stretch.example), words=words)
            opinions = Opinions(
                spotting.calls,
                stretch.found,
                spotting.spotted(stretch.rows),
                spotting.matched,
                unnamed=max(0.0, 1 - sum(stretch.odds.values())),
                kinds=Example.of(frames[stretch.rows]).kinds,
                word=float(word_odds.max()),
                frames=len(stretch.rows),
                beside_talk=any(map(stretch.touches, talk)),
                margin=margin_of(passage.levels[stretch.rows]),
            )
            yield heard, stretch.example, opinions

    def _weighed(self, heard: Heard, example: Example, opinions: Opinions | None) -> tuple[Heard, Example]:
        if opinions is None:
            return heard, example
        calls, present = (fitted().taught if self._is_taught else fitted().untaught).odds(opinions)
        return replace(heard, calls=calls, present=present), example

    def _split(self, rows: Rows, frames: Frames, spotting: Spotting) -> Iterator[_Stretch]:
        def read(rows: Rows) -> _Stretch:
            example = Example.of(frames[rows])
            odds = self._lexicon.odds(example)
            return _Stretch(rows, example, odds, spotting.found(rows, example, odds))

        parts = map(read, split_by_reading(rows, self._lexicon.frame_scores(frames[rows])))
        for name, group in groupby(parts, lambda part: part.name):
            alike = list(group)
            run = alike[0] if len(alike) == 1 else read(np.concatenate([part.rows for part in alike]))
            shortest = self._shortest.get(name, _SHORTEST_ANIMAL)
            if name in (TALK, NOISE) or not run.is_call or run.runs_into_talk(shortest):
                yield from _out_of_talk(run, spotting, read)
            else:
                repeats = split_repeats(run.rows, shortest)
                yield from [run] if len(repeats) == 1 else map(read, repeats)


def _dated(passage: Passage, rows: Rows) -> Heard:
    at, until = seconds(passage.start + rows[0]), seconds(passage.start + rows[-1] + 1)
    return Heard(at, until, {}, margin=margin_of(passage.levels[rows]))


def _too_faint(heard: Heard, example: Example) -> Heard:
    """It may be any call, which can save a child who whispers, and fines nobody."""
    no_voice = float(example.kinds[KINDS.index(QUIET)] + example.kinds[KINDS.index(NOISE)])
    return replace(heard, calls=rounded({NOISE: min(1.0, no_voice)}))


def _holds_peak(stretch: _Stretch, span: slice, frames: Frames) -> bool:
    return bool(stretch.rows[0] <= span.start + frames.powers[span].argmax() <= stretch.rows[-1])


def _is_part(stretch: _Stretch, span: slice, frames: Frames) -> bool:
    return _holds_peak(stretch, span, frames) or span.start <= np.median(stretch.rows) < span.stop


def _out_of_talk(talk: _Stretch, spotting: Spotting, read: Callable[[Rows], _Stretch]) -> list[_Stretch]:
    """The lexicon takes a call under talk for talk. So the spotter says where one may be, and both judge that part."""
    suspects = [talk if len(rows) == len(talk.rows) else read(rows) for rows in spotting.suspects(talk.rows)]
    calls = [each for each in suspects if each.holds_a_call]
    pieces = list(calls)
    rest = np.flatnonzero(~np.isin(talk.rows, [row for each in calls for row in each.rows]))
    for run in np.split(rest, np.flatnonzero(np.diff(rest) > 1) + 1):
        # Talk is best known as a whole, so its pieces keep its odds.
        for rows in split_long(talk.rows[run]) if len(run) >= 2 else ():
            if talk.is_call:  # its odds are those of the call in it
                pieces.append(read(rows))
                continue
            opinions = [spotting.found(rows, talk.example, talk.odds)]
            opinions += [each.found for each in suspects if each.rows[0] in rows]
            pieces.append(replace(talk, rows=rows, found=np.max(opinions, axis=0)))
    return sorted(pieces, key=lambda piece: piece.rows[0])
