"""Once the referee has heard itself in this room, its speech leaves the ears open."""

import numpy as np
import pytest

from cocotaki.audio import RATE
from cocotaki.audio.clips import resample
from cocotaki.audio.hearing.acoustics import echoed, whispered
from cocotaki.audio.listener import Listener
from cocotaki.datasets.speech.room import overdriven

LESSON, SENTENCE = 2.5, 9.0  # when the referee first speaks, and when again


@pytest.fixture(scope="module")
def speech(bank):
    """In a deeper voice than the children's. The second holds calls."""
    lesson, sentence = bank["talk"][:3], [bank["talk"][3], bank["cow"][0], bank["last card"][0]]
    return [resample(np.concatenate(each), 0.85 * RATE) for each in (lesson, sentence)]


def through_the_air(samples, place=0):
    return echoed(np.pad(samples, (0, RATE // 2)), np.random.default_rng(place))


@pytest.fixture(scope="module")
def under(taught, bank, room, speech):
    """What is reported from the second sentence on, if it reaches the microphone as `played`."""

    def sounds(played, *children, loudspeaker=through_the_air, first_call=1.0, chunks=1):
        opening = (1, first_call * bank["dog"][2]), (LESSON + 0.1, loudspeaker(speech[0]))
        stream, listener = room(15, *opening, (SENTENCE + 0.2, played), *children), Listener(taught)
        heard = listener.feed(stream[: 2 * RATE])
        listener.own_voice(LESSON, speech[0])
        heard += listener.feed(stream[2 * RATE : round(SENTENCE * RATE)])
        listener.own_voice(SENTENCE, speech[1])
        for chunk in np.array_split(stream[round(SENTENCE * RATE) :], chunks):
            settled, new = listener.settled, listener.feed(chunk)
            assert all(each.at >= settled for each in new)
            heard += new
        return [each for each in heard + listener.flush() if each.until > SENTENCE]

    return sounds


def calls(sounds):
    return [call for each in sounds if each.kind == "heard" for call, odds in each.present.items() if odds > 0.5]


def deaf_at(sounds, time):
    return any(each.kind == "deaf" and each.at <= time <= each.until for each in sounds)


def drifting(samples):
    return through_the_air(resample(samples, RATE, RATE * 1.00008))


@pytest.mark.parametrize(("loudspeaker", "volume"), [(through_the_air, 1), (through_the_air, 1.5), (drifting, 1)])
def test_a_silent_table_is_known_to_be_silent(under, speech, loudspeaker, volume):
    assert under(volume * loudspeaker(speech[1]), loudspeaker=loudspeaker) == []


def test_a_call_is_heard_with_no_deaf_span_however_the_stream_is_cut(under, speech, bank):
    sounds, in_chunks = (
        under(through_the_air(speech[1]), (SENTENCE + 1, bank["cat"][2] / 2), chunks=chunks) for chunks in (1, 77)
    )
    assert [each.kind == "heard" and each.likeliest for each in sounds] == ["cat"]
    assert in_chunks == sounds


def test_a_sound_that_is_no_plain_call_counts_as_unheard(under, speech, bank):
    unknown = whispered(bank["pig"][2], np.random.default_rng(0)) + bank["pig"][2]
    sounds = under(through_the_air(speech[1]), (SENTENCE + 1, unknown / 2))
    assert deaf_at(sounds, SENTENCE + 1.2)
    assert calls(sounds) == []


def test_it_stays_deaf_where_its_voice_could_hide_the_softest_child(under, speech):
    assert deaf_at(under(through_the_air(speech[1]), first_call=0.05), SENTENCE + 0.8)


@pytest.mark.parametrize("mishap", ["moved", "stumbles", "distorts", "not heard at all"])
def test_what_cannot_be_taken_out_is_no_call_and_no_silence(under, speech, mishap):
    said = speech[1]
    played = {
        "moved": through_the_air(said, place=1),
        "stumbles": through_the_air(np.insert(said, RATE, np.zeros(RATE // 5))),
        "distorts": through_the_air(3 * overdriven(said, 20)),
        "not heard at all": 0 * said,  # the system may be muting the microphone meanwhile
    }[mishap]
    sounds = under(played)
    assert calls(sounds) == []
    assert deaf_at(sounds, SENTENCE + 1.5)
