import numpy as np
import pytest

from cocotaki.audio.hearing.words import lone_utterances, reported
from cocotaki.referee.cards import NO, WORDS


@pytest.mark.parametrize(
    ("sounds", "lone"),
    [
        ([(20, 30, 1)], [(20, 30)]),
        ([(20, 30, 1), (34, 44, 1)], [(20, 44)]),  # "wait, wait"
        ([(20, 30, 1), (50, 60, 0.5)], [(20, 30), (50, 60)]),
        ([(0, 100, 0.02), (20, 30, 1)], [(20, 30)]),  # over a murmur
        ([(0, 100, 0.3), (20, 30, 1)], []),  # in talk
        ([(0, 30, 1), (38, 48, 1)], []),  # after a short breath in a sentence
    ],
)
def test_a_word_is_short_and_stands_alone(sounds, lone):
    powers = np.zeros(100)
    for start, stop, power in sounds:
        powers[start:stop] = power
    assert [(span.start, span.stop) for span in lone_utterances(powers, np.flatnonzero(powers))] == lone


def test_an_answer_that_may_be_a_call_is_reported():
    even_odds_of_no = np.array([word == NO for word in WORDS], float)
    assert reported(even_odds_of_no) == {"no": 0.8}
