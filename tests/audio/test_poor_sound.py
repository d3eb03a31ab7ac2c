"""Sound as people report it: gated, faint, pumped by automatic gain, or under a television."""

import numpy as np
import pytest

from cocotaki.audio import RATE
from cocotaki.audio.hearing.acoustics import echoed, frame_powers
from cocotaki.audio.late_listener import LateListener
from cocotaki.audio.listener import Listener
from cocotaki.datasets.speech.effects import claps

CALLS = ["cat", "dog", "sheep", "cow", "frog"]
STEP = RATE // 100


@pytest.fixture(scope="module")
def game(bank, room):
    return room(13, *((1 + 2.4 * index, bank[call][2]) for index, call in enumerate(CALLS)))


def gated(stream):
    return stream * np.repeat(np.convolve(frame_powers(stream) > 1e-4, np.ones(15), "same") > 0, STEP)


def faint(stream):
    return (np.round(stream / 100 * 32768) / 32768).astype(np.float32)


def pumped(stream):
    """The gain falls at once in a loud sound, and creeps up by 15 dB a second after it."""
    gains = [1.0]
    for power in frame_powers(stream):
        gains.append(min(gains[-1] * 1.017, 0.1 / np.sqrt(power), 20))
    return stream * np.repeat(gains[1:], STEP).astype(np.float32)


def listen(voices, stream):
    listener = Listener(voices)
    return listener.feed(stream) + listener.flush(), listener.trouble


def calls(sounds):
    return [call for each in sounds if each.kind == "heard" for call, chance in each.present.items() if chance > 0.5]


def deaf_spans(sounds):
    return [(each.at, each.until) for each in sounds if each.kind == "deaf"]


@pytest.mark.parametrize(
    ("spoil", "trouble"),
    [
        (np.copy, None),
        (gated, "gated"),
        (faint, "very-quiet"),
        (pumped, None),
        (lambda stream: np.clip(8 * stream, -1, 1), "clipping"),
    ],
)
def test_every_call_is_heard_and_the_trouble_is_named(taught, game, spoil, trouble):
    sounds, named = listen(taught, spoil(game))
    assert (calls(sounds), named) == (CALLS, trouble)
    assert all(until < 1.1 for _, until in deaf_spans(sounds))


def test_a_gate_that_stays_shut_is_a_dead_microphone_after_all(taught, bank, room):
    sounds, _ = listen(taught, gated(room(20, (1, bank["cat"][2]))))
    spans = deaf_spans(each for each in sounds if each.kind == "deaf" and each.cause == "no-signal")
    assert next(at for at, _ in spans if at > 1) == pytest.approx(17, abs=0.5)
    assert spans[-1][1] == 20


@pytest.mark.parametrize("is_muted", [True, False])
def test_under_a_gate_only_a_sound_proves_the_silence_around_it(taught, bank, room, is_muted):
    slap = claps(np.random.default_rng(0))[: RATE // 8] / 4
    stream = gated(room(13, (1, bank["cat"][2]), (8, slap)))
    if is_muted:
        stream[5 * RATE :] = 0
    listener, deaf = Listener(taught), []
    for chunk in stream.reshape(-1, RATE // 5):
        settled = listener.settled
        new = [each for each in listener.feed(chunk) if each.kind == "deaf" and each.at > 1]
        assert all(each.at >= settled for each in new)
        deaf += new
    around_the_card = sum(max(0, min(each.until, 10) - max(each.at, 6.5)) for each in deaf)
    assert around_the_card == pytest.approx(3.5 if is_muted else 0, abs=0.05)
    assert {each.cause for each in deaf} == {"gated"}
    assert listener.settled > 10


def test_a_gated_microphone_that_is_unplugged_is_dead_at_once(taught, bank, room):
    listener = Listener(taught)
    listener.feed(gated(room(4, (1, bank["cat"][2]))))
    listener.lose_microphone()
    assert deaf_spans(listener.feed(np.zeros(2 * RATE, np.float32)))[0][0] < 4


def test_dropouts_around_a_call_are_no_gate(taught, bank, room):
    stream = room(9, (4.1, bank["cat"][2]))
    stream[3 * RATE : 4 * RATE] = stream[round(5.5 * RATE) :] = 0
    sounds, trouble = listen(taught, stream)
    assert (sum(until - at for at, until in deaf_spans(sounds)), trouble) == (pytest.approx(4.5, abs=0.1), None)


def test_a_television_hides_no_call_and_breaks_no_silence(taught, bank, room):
    programme = echoed(np.resize(np.concatenate(bank["talk"]), 27 * RATE), np.random.default_rng(0)) / 8
    sounds, trouble = listen(taught, room(28, (1, programme), (5, bank["cat"][2]), (24, bank["dog"][2])))
    assert (calls(sounds), trouble) == (["cat", "dog"], "constant-talk")
    assert max(each.calls.get("talk", 0) for each in sounds if each.at > 22) <= 0.5


def test_slaps_are_timed_and_voices_are_not_slaps(taught, bank, room):
    slap = claps(np.random.default_rng(0))[: RATE // 8] / 4
    listener = LateListener(taught, 100)
    listener.feed(room(8, (1, slap), (2, bank["cat"][2]), (3.5, slap), (4.5, bank["greeting"][2])))
    assert listener.slaps == pytest.approx([101, 103.5], abs=0.03)
