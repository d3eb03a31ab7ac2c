"""Awkward sound cards, behind a stand-in for PyAudio that lists its devices only when it starts, as PortAudio does."""

import sys
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
from waiting import until

from cocotaki.app.devices import awake, rig
from cocotaki.app.devices.rig import USUAL, Rig
from cocotaki.audio import RATE
from cocotaki.audio.devices import microphone, portaudio
from cocotaki.audio.speaking import outlet, speaker
from cocotaki.common import supervision

MME, DIRECT_SOUND, WASAPI, KERNEL_STREAMING = range(4)
TONE, CARD_RATE = 500, 48_000
MICROPHONE = {"name": "USB Microphone", "maxInputChannels": 2, "maxOutputChannels": 0, "defaultSampleRate": 44_100}
SPEAKER = {"name": "Speaker", "maxInputChannels": 0, "maxOutputChannels": 2, "defaultSampleRate": CARD_RATE}


class Stream:
    def __init__(self, card, device, callback, frames):
        self._card, self._device, self._open = card, device, True
        if callback:
            threading.Thread(target=self._record, args=(callback, frames), daemon=True).start()

    def _record(self, callback, frames):
        tone = (9000 * np.sin(2 * np.pi * TONE * np.arange(frames) / CARD_RATE)).astype(np.int16).repeat(2)
        due = time.monotonic()
        while self._open and self._device in self._card.plugged:
            due += frames / CARD_RATE
            time.sleep(max(0, due - time.monotonic()))
            callback((tone * (not self._card.muted)).tobytes(), frames, {"input_buffer_adc_time": 0}, 0)

    def start_stream(self):
        if self._device not in self._card.plugged:
            raise OSError(-9985, "Device unavailable")

    def write(self, data):
        self._card.played += len(data) / 4 / CARD_RATE

    def stop_stream(self):
        pass

    def close(self):
        self._open = False


@pytest.fixture
def card(monkeypatch):
    """It takes only stereo at 48 kHz."""
    card = SimpleNamespace(plugged=[], listed=[], users=0, muted=False, played=0, made=[])

    class PyAudio:
        def __init__(self):
            card.listed, card.users = card.listed if card.users else list(card.plugged), card.users + 1

        def terminate(self):
            card.users -= 1

        def get_device_count(self):
            return len(card.listed)

        def get_device_info_by_index(self, index):
            return {"index": index, **card.listed[index]}

        def get_host_api_info_by_type(self, kind):
            return {"index": {13: WASAPI}[kind]}

        def get_default_input_device_info(self):
            raise OSError("No Default Device Available")

        get_default_output_device_info = get_default_input_device_info

        def open(self, rate, channels, frames_per_buffer, stream_callback=None, **options):
            device = card.listed[options.get("input_device_index", options.get("output_device_index"))]
            if (rate, channels) != (CARD_RATE, 2) or device not in card.plugged:
                raise OSError(-9997, "Invalid sample rate")
            return Stream(card, device, stream_callback, frames_per_buffer)

    def synthesise(text):
        card.made.append(text)
        return np.full(RATE // 2, 0.1, np.float32)

    monkeypatch.setitem(sys.modules, "pyaudio", SimpleNamespace(PyAudio=PyAudio))
    monkeypatch.setattr(portaudio, "_crash_on_starting", lambda _: None)
    monkeypatch.setattr(speaker, "Synthesiser", lambda *_: SimpleNamespace(note=None, synthesise=synthesise))
    for module, name in ((microphone, "_RETRY_SECONDS"), (speaker, "_RETRY_SECONDS"), (rig, "SILENT_AFTER")):
        monkeypatch.setattr(module, name, 0.2)
    monkeypatch.setattr(microphone, "_LOST_SECONDS", 0.5)
    return card


def becomes(rig, stream, state):
    return until(lambda: (status := rig.status[stream]).state == state and status)


def collect(tap, pieces, seconds):
    """Read on until the last `seconds` hold sound, and return those."""

    def sounding():
        pieces.append(tap.read(0.05))
        last = np.concatenate(pieces)[-round(seconds * RATE) :]
        return len(last) == seconds * RATE and np.mean(last != 0) > 0.9 and (last,)

    return until(sounding)[0]


def test_a_microphone_that_comes_back_with_another_index_goes_on_in_step(card):
    card.plugged, pieces = [MICROPHONE, SPEAKER], []
    with Rig(microphone="usb", voice="en") as rig, rig.listen() as tap:
        assert np.abs(np.fft.rfft(collect(tap, pieces, 0.5), RATE)).argmax() == TONE
        until(lambda: 0.2 < rig.level < 0.3)
        becomes(rig, "speaker", "on")

        card.plugged = [SPEAKER]
        assert "microphone" in becomes(rig, "microphone", "lost").cause
        until(lambda: pieces.append(tap.read(0.05)) or not np.concatenate(pieces)[-RATE // 2 :].any())
        card.plugged = [SPEAKER, MICROPHONE]
        collect(tap, pieces, 0.5)
        until(lambda: pieces.append(tap.read()) or abs(tap.started + sum(map(len, pieces)) / RATE - rig.now) < 0.2)
    assert card.users == 0


def test_a_muted_microphone_is_told_from_a_missing_one(card):
    card.plugged, card.muted = [MICROPHONE], True
    with Rig(microphone=USUAL) as rig:
        assert becomes(rig, "microphone", "silent").key == "stream.microphone-silent"
        card.muted = False
        becomes(rig, "microphone", "on")
        rig.use_microphone(None)
        until(lambda: card.users == 0 and rig.status["microphone"].state == "off")


def test_without_a_speaker_every_line_is_still_settled_and_one_plugged_in_is_used(card):
    with Rig(voice="en") as rig:
        assert "no speaker was found" in becomes(rig, "speaker", "lost").cause
        assert len(rig.say("Ben, take four.").result(60).samples) == 0
        card.plugged = [SPEAKER]
        becomes(rig, "speaker", "on")
        said = rig.say("Ben, take four.").result(60).samples
        until(lambda: not rig.speaking)
        assert card.played == pytest.approx(0.5) and len(said) == RATE // 2
        card.plugged = []
        assert len(rig.say("Cy, your turn.").result(60).samples) == 0


@pytest.fixture
def windows(card, monkeypatch):
    """Its list is as PyAudio gives it on a German Windows."""
    whole = ["Mikrofon (USB-Audiogerät)", "Mikrofonarray (Realtek High Definition Audio)"]
    whole += [f"Mikrofon (Konferenzlautsprecher {side})" for side in ("links", "rechts")]
    listed = [(MME, "Microsoft Soundmapper - Input"), *((MME, name[:31]) for name in whole)]
    listed += [(DIRECT_SOUND, "Primärer Soundaufnahmetreiber")]
    listed += [(api, name) for api in (DIRECT_SOUND, WASAPI) for name in whole]
    listed += [(KERNEL_STREAMING, "Mikrofon (Realtek HD Audio Mic input)")]
    card.plugged = [MICROPHONE | {"hostApi": api, "name": name.encode().decode("cp1252")} for api, name in listed]
    monkeypatch.setattr(portaudio, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("locale.getpreferredencoding", lambda *_: "cp1252")
    return whole


def test_windows_shows_each_microphone_once_and_leaves_standard_error_alone(windows, monkeypatch):
    monkeypatch.setattr(portaudio, "os", None)
    assert portaudio.microphones() == windows


@pytest.mark.parametrize(
    ("name", "index"),
    [("gerät", 1), ("Mikrofon (USB-AudiogerÃ¤t)", 1), ("High Definition Audio", 2), ("lautsprecher rechts", 9)],
)
def test_windows_opens_a_microphone_by_its_whole_name_or_as_it_was_once_stored(windows, card, name, index):
    device = portaudio.Device("input", name)
    device.close()
    assert device.stream._device is card.plugged[index]


def fail_while(broken, work):
    def sometimes(*arguments, **options):
        if broken:
            raise KeyError("gremlin")
        return work(*arguments, **options)

    return sometimes


@pytest.mark.parametrize(
    ("stream", "owner", "name"),
    [
        ("microphone", microphone, "_converter"),
        ("microphone", microphone.Pacer, "pace"),
        ("speaker", outlet, "Device"),
        ("speaker", speaker, "Synthesiser"),
    ],
)
def test_an_unforeseen_fault_is_shown_and_logged_and_the_worker_starts_again(
    card, monkeypatch, caplog, stream, owner, name
):
    card.plugged, broken = [MICROPHONE, SPEAKER], [True]
    monkeypatch.setattr(supervision, "RESTART_SECONDS", 0.05)
    monkeypatch.setattr(owner, name, fail_while(broken, getattr(owner, name)))
    with Rig(microphone=USUAL, voice="en") as rig, rig.listen() as tap:
        assert "KeyError: 'gremlin'" in becomes(rig, stream, "lost").cause
        rig.say("Ben, take four.").result(60)
        until(lambda: not rig.speaking)
        broken.clear()
        becomes(rig, stream, "on")
        collect(tap, [], 0.25)
        assert len(rig.say("Cy, your turn.").result(60).samples)
    assert "gremlin" in caplog.text


def test_prepared_sentences_are_not_synthesised_again(card):
    card.plugged = [SPEAKER]
    with Rig(voice="en") as rig:
        rig.prepare(["Ben, that card does not match. Take four.", "Take four."])
        until(lambda: len(card.made) == 2)
        assert len(rig.say("Ben, that card does not match. Take four.").result(60).samples) > RATE
    assert card.made == ["Ben, that card does not match.", "Take four."]


def test_the_computer_is_kept_awake_until_the_game_ends(monkeypatch):
    import wakepy

    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")
    holder = awake.Awake()
    assert holder.held.result(60) and wakepy.modecount() == 1
    holder.release()
    until(lambda: wakepy.modecount() == 0)
