"""Sound as people report it: gated, faint, pumped by automatic gain, or under a television."""

import numpy as np
import pytest
from poor_sound import faint, gated, pumped

from cocotaki.audio import RATE
from cocotaki.audio.hearing.acoustics import echoed
from cocotaki.audio.hearing.troubles import Troubles
from cocotaki.audio.listener import LateListener, Listener
from cocotaki.datasets.speech.effects import claps
from cocotaki.referee.observations import Heard

CALLS = ["cat", "dog", "sheep", "cow", "frog"]


@pytest.fixture(scope="module")
def game(bank, room):
    return room(13, *((1 + 2.4 * index, bank[call][2]) for index, call in enumerate(CALLS)))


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
        (pumped, "loud-room"),
        (lambda stream: np.clip(8 * stream, -1, 1), "clipping"),
    ],
)
def test_every_call_is_heard_and_the_trouble_is_named(taught, game, spoil, trouble):
    sounds, named = listen(taught, spoil(game))
    assert (calls(sounds), named) == (CALLS, trouble)
    # Only the last of the zeros are not proved by a sound after it.
    assert all(until < 1.1 or (spoil in (gated, faint) and at > 11) for at, until in deaf_spans(sounds))


def test_a_gate_that_stays_shut_is_a_dead_microphone_after_all(taught, bank, room):
    sounds, _ = listen(taught, gated(room(20, (1, bank["cat"][2]))))
    spans = deaf_spans(each for each in sounds if each.kind == "deaf" and each.cause == "no-signal")
    assert next(at for at, _ in spans if at > 1) == pytest.approx(17, abs=0.5)
    assert spans[-1][1] == 20


@pytest.mark.parametrize(("muted_at", "unproved"), [(5, 3.5), (8.4, 1.8), (18, 0)])
def test_under_a_gate_only_a_sound_proves_the_silence_around_it(taught, bank, room, muted_at, unproved):
    slap = claps(np.random.default_rng(0))[: RATE // 8] / 4
    stream = gated(room(18, (1, bank["cat"][2]), (8, slap), (13, bank["dog"][2])))
    stream[round(muted_at * RATE) :] = 0
    listener, deaf = Listener(taught), []
    for chunk in stream.reshape(-1, RATE // 5):
        settled = listener.settled
        new = [each for each in listener.feed(chunk) if each.kind == "deaf" and 1 < each.at < 16]
        assert min([settled, *(each.at for each in new)]) == pytest.approx(settled)
        deaf += new
    around_the_card = sum(max(0, min(each.until, 10) - max(each.at, 6.5)) for each in deaf)
    assert around_the_card == pytest.approx(unproved, abs=0.1 if unproved else 0)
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


@pytest.mark.parametrize(
    ("call_levels", "talks", "is_murmur"),
    [((0.1, 0.2), 8, True), ((0.1, 0.2, 0.03), 8, False), ((0.2,), 8, False), ((0.1, 0.2), 1, False)],
)
def test_talk_is_only_noise_if_it_never_stops_and_is_far_below_every_call(call_levels, talks, is_murmur):
    troubles, voice = Troubles(), np.random.default_rng(0).normal(size=RATE).astype(np.float32)
    for level in call_levels:
        troubles.note(Heard(0, 1, {"cat": 1}), level * voice)
    for at in range(talks):
        troubles.note(talk := Heard(at, at + 1, {"talk": 1}), 0.01 * voice)
    assert troubles.is_murmur(talk, 0.01 * voice) == is_murmur


def test_slaps_are_timed_and_voices_are_not_slaps(taught, bank, room):
    slap = claps(np.random.default_rng(0))[: RATE // 8] / 4
    listener = LateListener(taught, 100)
    listener.feed(room(8, (1, slap), (2, bank["cat"][2]), (3.5, slap), (4.5, bank["greeting"][2])))
    assert listener.slaps == pytest.approx([101, 103.5], abs=0.03)
