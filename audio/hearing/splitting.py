"""Where one utterance ends and the next begins, inside a passage."""

import numpy as np
from numpy.typing import NDArray

from cocotaki.audio.hearing.encoder import Matrix

Rows = NDArray[np.intp]

# What a change of reading costs, in log odds, after no pause and after a full one.
_CHANGE_COST, _CHANGE_COST_AFTER_PAUSE = 16.0, 7.0
_FULL_PAUSE = 6
_REPEAT_PAUSE = 4
_REPEAT_AFTER = 20
_LONGEST = 50


def split_by_reading(rows: Rows, scores: Matrix) -> list[Rows]:
    """Cut the voiced `rows` where the best reading changes for long enough (Viterbi). `scores` has a line for each."""
    pauses = np.diff(rows) - 1
    costs = np.interp(pauses, [0, _FULL_PAUSE], [_CHANGE_COST, _CHANGE_COST_AFTER_PAUSE])
    totals, steps = scores[0], []
    for cost, line in zip(costs, scores[1:], strict=True):
        changed = totals.max() - cost
        steps.append(np.where(totals >= changed, np.arange(len(totals)), totals.argmax()))
        totals = np.maximum(totals, changed) + line
    path = [int(totals.argmax())]
    for step in reversed(steps):
        path.append(step[path[-1]])
    return np.split(rows, np.flatnonzero(np.diff(path[::-1])) + 1)


def split_repeats(rows: Rows, shortest: int) -> list[Rows]:
    """Cut a call made for one card from the same call made for the next. "Woof woof" is too quick to be two.

    `shortest` is the number of voiced frames in a brief take of this call.
    """
    for cut in np.flatnonzero(np.diff(rows) > _REPEAT_PAUSE) + 1:
        if rows[cut] - rows[0] >= _REPEAT_AFTER and min(cut, len(rows) - cut) >= 0.7 * shortest:
            return [rows[:cut], *split_repeats(rows[cut:], shortest)]
    return [rows]


def split_long(rows: Rows) -> list[Rows]:
    """Cut talk into pieces of at most two seconds, at the longest pauses that lie near the middle."""
    if rows[-1] - rows[0] < _LONGEST:
        return [rows]
    cut = 1 + int(np.argmax(np.diff(rows) * np.hanning(len(rows) + 1)[1:-1]))
    return [*split_long(rows[:cut]), *split_long(rows[cut:])]
