"""What a browser sends lies on the rig's clock where it was captured, however it arrives."""

import threading

import numpy as np
import pytest
from phone_rig import TICK, block, jpeg, phone_rig
from staged import stage
from waiting import until

from cocotaki.app.devices.browser import choosing
from cocotaki.app.devices.browser.microphone import PATIENCE
from cocotaki.app.devices.browser.station import PAGE, PHONE
from cocotaki.app.devices.rig import USUAL
from cocotaki.audio import RATE
from cocotaki.referee.errors import DeviceError


@pytest.fixture
def rig():
    with phone_rig() as (rig, move_to):
        rig.move_to, rig.phone, rig.tap = move_to, rig.stations[PHONE], rig.listen()
        yield rig


def send(rig, second, rate=RATE, until=None, visit="a", channels=(1,)):
    """One second of a low hum, with a click in its middle."""
    samples = np.full(rate, 0.01)
    samples[rate // 2 : rate // 2 + rate // 1000] = 0.9
    sound = block(second * rate, until or second + 1, np.outer(samples, channels), rate)
    orders = rig.phone.call_in(visit, sound, hears=True)
    rig.move_to(rig.now)
    return orders


def clicks(rig):
    loud = np.flatnonzero(np.abs(rig.tap.read()) > 0.4)
    return list(loud[np.diff(loud, prepend=-RATE) > 100] / RATE)


@pytest.mark.parametrize(("rate", "channels"), [(16_000, (1,)), (44_100, (1, 1)), (48_000, (1, -1))])
def test_sound_that_is_late_or_sent_twice_lies_where_it_was_captured(rig, rate, channels):
    for now, second in [(1.3, 0), (2.0, 1), (7.5, 1), (7.6, 2), (7.7, 3), (7.7, 3), (7.8, 4)]:
        rig.move_to(now)
        send(rig, second, rate, channels=channels)
        rig.move_to(now)
    assert clicks(rig)[-4:] == pytest.approx([1.5, 2.5, 3.5, 4.5], abs=0.06)


@pytest.mark.parametrize("drift", [0.995, 1.005])
def test_a_microphone_that_runs_fast_or_slow_stays_in_step_and_loses_nothing(rig, drift):
    rig.phone.call_in("a", block(0, 0.01, np.zeros(160)), hears=True)
    for second in range(1, 100):
        rig.move_to((second + 1) * drift)
        send(rig, second, until=(second + 1) * drift)
    assert clicks(rig) == pytest.approx([(second + 0.5) * drift for second in range(1, 100)], abs=0.07)


def test_sound_is_waited_for_only_so_long_and_the_microphone_comes_back(rig):
    send(rig, 0)
    rig.tap.read()
    rig.move_to(PATIENCE - 1)
    assert (rig.status["microphone"].state, len(rig.tap.read())) == ("lost", 0)
    rig.move_to(20)
    assert not (silence := rig.tap.read()).any()
    assert len(silence) > 18 * RATE
    send(rig, 20)
    assert rig.status["microphone"].state == "on"
    assert clicks(rig) == pytest.approx([1], abs=0.02)  # counted from the silence's end at 19.5


def test_a_locked_phone_is_not_waited_for_and_a_second_one_takes_over_only_then(rig):
    send(rig, 0)
    assert send(rig, 0, visit="b").taken
    rig.phone.leave("a")
    assert send(rig, 1).taken, "it was overtaken by its own goodbye"
    rig.move_to(3)
    assert (rig.status["microphone"].state, len(rig.tap.read())) == ("lost", 2.5 * RATE)
    assert send(rig, 0, until=4, visit="b").microphone
    assert clicks(rig) == pytest.approx([1], abs=0.02)


def test_the_stream_keeps_count_when_the_microphones_are_swapped(rig):
    rig.move_to(0.5)
    send(rig, 0)
    for now, name in [(2, PHONE), (4, None), (5, PAGE), (7, None)]:
        rig.use_microphone(name)
        rig.move_to(now)
    assert len(rig.tap.read()) / RATE == pytest.approx(6.9)


def test_frames_that_overtake_each_other_are_shown_in_order_with_their_own_times(rig):
    picture, rng, stamps = jpeg(stage().frame(0)), np.random.default_rng(0), np.arange(1, 91) * TICK
    coming, shown = sorted(zip(stamps + rng.uniform(0, 0.3, 90), stamps, strict=True)), [-1]
    for now in np.arange(0, 7, 0.02):
        rig.move_to(now)
        rig.phone.call_in("a")
        while coming and coming[0][0] <= now:
            rig.phone.show("a", coming.pop(0)[1], picture)
        shown += [shot.at] if (shot := rig.frame(after=shown[-1])) else []
    assert set(shown[1:]) <= set(stamps)
    assert len(shown) > 80


def test_frames_that_are_damaged_old_blank_or_from_elsewhere_show_nothing(rig):
    picture = stage().frame(0)
    rig.move_to(20)
    rig.phone.call_in("a")
    for frame in [("a", 20, b"junk"), ("a", 10, jpeg(picture)), ("b", 20, jpeg(picture)), ("a", 20, jpeg(picture * 0))]:
        rig.phone.show(*frame)
    assert rig.frame() is None
    assert "the phone shows a blank picture" in rig.status["camera"].cause


def test_speech_counts_from_when_the_browser_has_it_and_is_given_up_if_it_never_does(rig):
    speaker, began, faults = rig.phone.speaker, [], []

    def speak():
        try:
            speaker.play(np.full(16, 0.5, np.float32), lambda: began.append(rig.now), threading.Event())
        except DeviceError as error:
            faults.append(str(error))

    (speaking := threading.Thread(target=speak)).start()
    number = until(lambda: rig.phone.call_in("a", speaks=True).fetch)
    assert np.frombuffer(speaker.fetch(number), "<i2").tolist() == [16383] * 16
    rig.move_to(2)
    assert [rig.phone.call_in("a", speaks=True, has=number).play for _ in range(2)] == [True, False]
    speaking.join()
    threading.Thread(target=speak).start()
    until(lambda: rig.move_to(rig.now + 1) or faults)
    assert (began, "the phone has stopped speaking" in faults[0]) == ([2], True)


def test_the_browser_is_told_to_break_off_words_that_are_cut_short(rig):
    cut_short, played = threading.Event(), []

    def speak():
        played.append(rig.phone.speaker.play(np.zeros(600 * RATE, np.float32), lambda: None, cut_short))

    (speaking := threading.Thread(target=speak)).start()
    orders = rig.phone.call_in("a", speaks=True, has=until(lambda: rig.phone.call_in("a", speaks=True).fetch))
    assert (orders.play, orders.hush) == (True, False)
    cut_short.set()
    speaking.join()
    assert (rig.phone.call_in("a", speaks=True).hush, played[0] < 600 * RATE) == (True, True)


@pytest.mark.parametrize(("pyaudio", "usual"), [(True, USUAL), (False, PAGE)])
def test_the_usual_devices_and_who_speaks_while_the_phone_is_away(rig, monkeypatch, pyaudio, usual):
    monkeypatch.setattr(choosing, "has_pyaudio", lambda: pyaudio)
    assert [choosing.microphone_for(name) for name in (USUAL, None, "usb")] == [usual, None, "usb"]
    assert [choosing.speaker_for(name, rig) for name in (USUAL, PHONE)] == [usual, usual]
    rig.phone.call_in("a", speaks=True)
    assert choosing.speaker_for(PHONE, rig) == PHONE
