"""How soon and how faintly a call is heard, and that the referee's cue changes neither."""

from itertools import pairwise

import numpy as np
import pytest

from cocotaki.audio import RATE
from cocotaki.audio.hearing.acoustics import echoed, hiss, loudness
from cocotaki.audio.hearing.energy import FRAME
from cocotaki.audio.listener import LateListener, Listener
from cocotaki.audio.tunes import Tune
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech.effects import music
from cocotaki.datasets.speech.room import hum, overdriven, trimmed


def in_a_room(samples):
    return echoed(np.pad(samples, (0, RATE)), np.random.default_rng(0))


@pytest.mark.parametrize("call", ["cow", "cat", "sheep", "frog"])
def test_a_plain_call_is_reported_soon_after_its_end_and_nothing_waits_in_a_quiet_room(taught, bank, room, call):
    take, listener = trimmed(bank[call][2], 25), Listener(taught)
    stream, due = room(5, (2, in_a_room(take))), 2 * RATE + len(take) + round(0.45 * RATE)
    assert (listener.feed(stream[: 2 * RATE]), listener.settled) == ([], 2)
    assert [each.likeliest for each in listener.feed(stream[2 * RATE : due])] == [call]
    assert listener.settled > (due - FRAME) / RATE
    assert listener.feed(stream[due:]) == []


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize("take", range(2, 6))
def test_a_greeting_with_a_pause_in_it_stays_whole(taught, bank, room, hear, is_taught, take):
    greeting = trimmed(bank["greeting"][take])
    third = slice(len(greeting) // 4, len(greeting) // 2)
    cut = third.start + np.convolve(greeting[third] ** 2, np.ones(FRAME), "valid").argmin() + FRAME // 2
    paused = np.insert(greeting, cut, np.zeros(round(0.42 * RATE)))
    heard = hear(taught if is_taught else Voices.builtin(), room(6, (1, in_a_room(paused))))
    assert len(heard) == 1
    if (is_taught, take) == (False, 5) and heard[0].calls["greeting"] > 0.2:
        pytest.xfail("untaught, the halves of this take are a little more like talk")
    assert heard[0].likeliest == "greeting"


@pytest.mark.parametrize("behind", ["tune", "television"])
def test_a_sound_that_never_pauses_holds_up_no_call_and_cuts_none(taught, bank, room, behind):
    rng, script = np.random.default_rng(0), [(3.1, "cat"), (5.7, "greeting"), (9.2, "sheep")]
    sound = music(11 * RATE, rng) if behind == "tune" else np.resize(np.concatenate(bank["talk"]), 11 * RATE)
    steady = in_a_room(sound) / loudness(sound) * loudness(bank["cat"][2]) / 5
    stream = room(13, (1, steady), *((at, bank[call][2]) for at, call in script))
    listener, reported, waits = Listener(taught), [], []
    for now, chunk in enumerate(stream.reshape(-1, RATE // 5), 1):
        settled, new = listener.settled, listener.feed(chunk)
        assert all(each.at >= settled for each in new)
        reported += [(each, now / 5) for each in new]
        waits.append(now / 5 - listener.settled)
    calls = [(each.likeliest, now - each.until < 1.5) for each, now in reported if max(each.present.values()) > 0.5]
    assert calls == [(call, True) for _, call in script]
    assert all(first.until <= second.at for (first, _), (second, _) in pairwise(reported))
    assert np.median(waits) < 1.5


def test_the_margin_follows_the_voice_and_the_room(taught, bank, room, hear):
    def margin(gain, noise):
        (heard,) = hear(taught, room(4, (1.5, gain * bank["cat"][2]), noise=noise))
        return heard.margin

    usual = margin(1, 0.002)
    assert [margin(0.1, 0.002), margin(1, 0.02), margin(0.1, 0.0002)] == pytest.approx(
        [usual - 20, usual - 20, usual], abs=1.5
    )


@pytest.mark.parametrize("call", ["cow", "cat", "sheep"])
def test_a_voice_too_faint_to_name_is_reported_without_a_name(taught, bank, room, hear, call):
    (loud,) = hear(taught, room(5, (2, bank[call][2])))
    named, faint = (hear(taught, room(5, (2, bank[call][2] * 10 ** ((db - loud.margin) / 20)))) for db in (6, -3))
    assert [each.likeliest for each in named] == [call]
    assert [(each.margin < 0, list(each.calls), each.present) for each in faint] == [(True, ["noise"], {})]
    assert faint[0].calls["noise"] < 0.8


def test_a_humming_room_is_no_faint_voice(taught, hear):
    rng = np.random.default_rng(0)
    assert hear(taught, 0.01 * hum(30 * RATE, rng) + 0.002 * hiss(30 * RATE, rng, -6)) == []


def cued(voices, stream, at, tune):
    listener = LateListener(voices, 100)
    sounds = listener.feed(stream[: round(at * RATE)])
    listener.own_cue(100 + at, tune)
    return sounds + listener.feed(stream[round(at * RATE) :]) + listener.flush(), listener.slaps


@pytest.mark.parametrize(("delay", "drive"), [(0, 8), (0.3, 0.1), (1.0, 3), (1.0, 8)])
@pytest.mark.parametrize("tune", Tune, ids=lambda tune: tune.name)
def test_a_tune_is_no_sound_no_slap_and_no_deaf_span(taught, room, delay, drive, tune):
    chime = overdriven(tune.samples, drive)
    stream = room(6, (2 + delay, in_a_room(0.2 * chime / loudness(chime))))
    assert cued(taught, stream, 2, tune) == ([], [])


@pytest.mark.parametrize(("call", "begun"), [("dog", 2.1), ("cat", 1.7), ("greeting", 2.1), ("last card", 1.7)])
@pytest.mark.parametrize("tune", Tune, ids=lambda tune: tune.name)
def test_a_soft_call_is_named_under_a_tune(taught, bank, room, call, begun, tune):
    stream = room(6, (2.1, in_a_room(1.5 * overdriven(tune.samples, 3))), (begun, in_a_room(bank[call][2] / 4)))
    sounds, _ = cued(taught, stream, 2, tune)
    assert [each.calls[call] > 0.8 for each in sounds] == [True]


def test_words_that_were_broken_off_leave_the_ears_open_sooner(taught, bank, room):
    said, listener = np.concatenate(bank["talk"][:3]), Listener(taught)
    stream = room(9, (2, in_a_room(said[:RATE])), (3, in_a_room(Tune.SLIP.samples)), (3.6, bank["cat"][2]))
    listener.own_voice(2, said)
    sounds = listener.feed(stream[: 3 * RATE])
    listener.own_voice_cut(RATE)
    listener.own_cue(3)
    sounds += listener.feed(stream[3 * RATE : 5 * RATE])
    assert max(each.until for each in sounds if each.kind == "deaf") < 3.5
    assert [each.calls["cat"] > 0.8 for each in sounds if each.kind == "heard"] == [True]
