"""Words to the referee: a short utterance that stands alone, and which word it is."""

from collections.abc import Iterator

import numpy as np

from cocotaki import models
from cocotaki.audio.hearing.encoder import Frames, Matrix, weights_of
from cocotaki.audio.hearing.splitting import Rows
from cocotaki.referee.cards import NO, WORDS, YES
from cocotaki.referee.observations import Odds

# Nothing comes within 10 dB of a word for 0.4 s on either side, and it lasts at most 1.4 s. In frames.
_STANDS_OUT, _PAUSE, _LONGEST = 10, 10, 35
_MARGIN = 6  # frames, for a soft beginning and end such as the "s" of "yes"
# An answer counts only while a question is open, and is then this much likelier than in training.
_EXPECTED = {YES: 4.0, NO: 4.0}
_FAINTEST = 0.02


def lone_utterances(powers: Matrix, rows: Rows) -> Iterator[slice]:
    """The spans of the voiced `rows` that could be a word said to somebody, and not a part of a sentence."""
    left = rows
    while len(left):
        peak = left[powers[left].argmax()]
        loud = rows[powers[rows] * _STANDS_OUT >= powers[peak]]
        run = next(run for run in np.split(loud, np.flatnonzero(np.diff(loud) > _PAUSE) + 1) if peak in run)
        left = left[(left < run[0] - _PAUSE) | (left > run[-1] + _PAUSE)]
        if powers[run].max() == powers[peak] and 0 < run[-1] - run[0] < _LONGEST:
            yield slice(run[0], run[-1] + 1)


def english(frames: Frames, span: slice) -> Matrix:
    """The probability of each of WORDS, and then of CHECK_WORDS."""
    around = frames[max(0, span.start - _MARGIN) : span.stop + _MARGIN]
    return models.load("hearing-words").run(None, {"layers": around.layers, "weights": weights_of(around.powers)})[0]


def reported(odds: Matrix) -> Odds:
    """As `Heard.words`. The lexicon knows no word and takes one for the nearest call, so it has no say in this."""
    weights = odds * np.array([_EXPECTED.get(word, 1) for word in WORDS])
    chances = zip(WORDS, weights / (weights.sum() + 1), strict=True)
    return {word: round(float(p), 3) for word, p in chances if p >= _FAINTEST}
