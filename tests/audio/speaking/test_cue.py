import queue
import threading

import numpy as np
import pytest

from cocotaki.audio.speaking import speaker as speaking
from cocotaki.audio.speaking.delivery import Delivery
from cocotaki.audio.tunes import Tune
from cocotaki.referee.errors import DeviceError

PATIENCE = 60
CUE = Tune.SLIP.samples


class Outlet:
    """Words go on until they are cut short or `finish` is set."""

    def __init__(self):
        self.begun, self.finish = queue.Queue(), threading.Event()

    def open(self):
        pass

    release = open

    def play(self, samples, beginning, cut_short):
        beginning()
        self.begun.put("cue" if len(samples) == len(CUE) else int(samples[0]))
        while len(samples) != len(CUE) and not self.finish.is_set():
            if cut_short.wait(0.01):
                return 7
        return len(samples)

    def next(self, count=1):
        return [self.begun.get(timeout=PATIENCE) for _ in range(count)]


class Voice:
    """It says a number as that number's samples."""

    note = None

    def synthesise(self, sentence):
        return np.full(100, int(sentence.strip(".")), np.float32)


@pytest.fixture
def speaker(monkeypatch, tmp_path):
    monkeypatch.setattr(speaking, "Synthesiser", lambda *_: Voice())
    return speaking.Speaker(tmp_path, outlet=Outlet())


def test_it_breaks_off_the_naming_of_a_turn_and_goes_ahead_of_a_fine(speaker):
    with speaker:
        turn, praise, fine = speaker.say("1.", gives_way=True), speaker.say("2.", gives_way=True), speaker.say("3.")
        assert speaker.outlet.next() == [1]
        speaker.cue()
        assert speaker.outlet.next(2) == ["cue", 3]
        assert (turn.result().cut.result(0), praise.cancelled(), fine.result().cut.done()) == (7, True, False)


def test_a_fine_that_is_being_spoken_is_finished(speaker):
    with speaker:
        fine, _ = speaker.say("1."), speaker.say("2.")
        assert speaker.outlet.next() == [1]
        speaker.cue()
        speaker.outlet.finish.set()
        assert (speaker.outlet.next(2), fine.result().cut.done()) == (["cue", 2], False)


def test_it_follows_the_volume_and_needs_no_voice(speaker, monkeypatch):
    given_up = threading.Event()

    def never_loads(*_):
        given_up.wait(PATIENCE)
        raise DeviceError("there is no voice")

    monkeypatch.setattr(speaking, "Synthesiser", never_loads)
    speaker.delivery = Delivery(volume=0.5)
    with speaker:
        words = speaker.say("1.")
        assert speaker.cue().result(PATIENCE / 2).samples == pytest.approx(CUE / 2)
        given_up.set()
        assert len(words.result(PATIENCE).samples) == 0
        assert len(speaker.cue().result(PATIENCE).samples)


def test_a_cheerful_tune_breaks_nothing_off_but_a_hush_does(speaker):
    with speaker:
        turn, _ = speaker.say("1.", gives_way=True), speaker.say("2.")
        assert speaker.outlet.next() == [1]
        cheer = speaker.cue(Tune.WIN)
        assert not turn.result().cut.done()
        speaker.hush()
        assert turn.result().cut.result(PATIENCE) == 7
        assert cheer.result(PATIENCE).samples == pytest.approx(Tune.WIN.samples)
        speaker.outlet.finish.set()
        assert speaker.outlet.next(2) == [0, 2]
