import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from pulse import pulse_room
from tools import lacking

from cocotaki.audio import RATE
from cocotaki.audio.devices.microphone import Pacer
from cocotaki.audio.devices.portaudio import Device
from cocotaki.audio.speaking import speech
from cocotaki.audio.speaking.speech import VOICE, Synthesiser, fetch_voice, sentences_of
from cocotaki.referee.errors import DeviceError, FileError

BLOCK = np.ones(RATE // 25, np.float32)


@pytest.mark.parametrize("drift", [0.999, 1, 1.001])
def test_the_stream_keeps_step_with_the_clock_for_an_hour(drift):
    pacer = Pacer(started=0)
    arrivals = np.arange(1, 25 * 3600) / 25 * drift
    assert sum(len(pacer.pace(BLOCK, arrived)) for arrived in arrivals) / RATE == pytest.approx(arrivals[-1], abs=0.15)


def test_late_blocks_are_not_padded_but_lost_ones_are():
    arrivals = np.arange(1, 250) / 25
    late, lost = Pacer(started=0), Pacer(started=0)
    bunched = np.concatenate([late.pace(BLOCK, max(at, 4.8) if at > 4 else at) for at in arrivals])
    assert np.array_equal(bunched, np.tile(BLOCK, len(arrivals)))
    gapped = np.concatenate([lost.pace(BLOCK, at) for at in arrivals if not 4 < at <= 4.8])
    assert (len(gapped) / RATE, np.sum(gapped == 0) / RATE) == pytest.approx((arrivals[-1], 0.8), abs=0.02)


def test_the_first_sound_after_a_break_is_dated_after_it():
    pacer = Pacer(started=0)
    stream = np.concatenate([pacer.pace(BLOCK, 0.04), pacer.pace(BLOCK, 6)])
    assert np.flatnonzero(stream)[len(BLOCK)] / RATE == pytest.approx(5.96, abs=0.01)


def test_a_backlog_after_a_reported_break_does_not_put_the_stream_ahead():
    pacer = Pacer(started=0)
    pieces = [pacer.pace(BLOCK, 0.04), pacer.fill(5), *(pacer.pace(BLOCK, 5) for _ in range(125))]
    assert sum(map(len, pieces)) / RATE == pytest.approx(5, abs=0.35)


def test_a_stalled_device_gives_silence():
    pacer = Pacer(started=0)
    assert len(pacer.fill(0.5)) == 0
    assert len(pacer.fill(5)) == 4 * RATE


def test_without_pyaudio_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyaudio", None)
    with pytest.raises(DeviceError, match="PortAudio"):
        Device("input")


def test_an_unknown_microphone_is_refused_with_the_choices():
    with pulse_room() as environment:
        code = "from cocotaki.audio.devices.portaudio import Device; Device('input', 'kazoo')"
        result = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert "no microphone is called 'kazoo'; there are: 'default'" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has ALSA")
def test_sound_settings_that_abort_portaudio_only_cost_the_microphone(tmp_path):
    if not importlib.util.find_spec("pyaudio"):
        lacking("PyAudio")
    code = "from cocotaki.audio.devices.portaudio import *; print(microphones(), flush=True); Device('input')"
    broken = os.environ | {"ALSA_CONFIG_PATH": str(tmp_path / "missing.conf")}
    result = subprocess.run([sys.executable, "-c", code], env=broken, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "[]\n")
    assert "DeviceError" in result.stderr.splitlines()[-1]


@pytest.fixture
def lost_espeak_data(tmp_path, monkeypatch):
    """piper looks for espeak's data where there is none. Returns where it really is."""
    from piper import phonemize_espeak

    real = phonemize_espeak.ESPEAK_DATA_DIR
    monkeypatch.setattr(phonemize_espeak, "ESPEAK_DATA_DIR", tmp_path / "Jürgen" / real.name)
    monkeypatch.setattr(speech, "_espeak_data", speech._espeak_data.__wrapped__)  # past its cache
    return real


def test_an_espeak_that_would_exit_gives_way_to_the_systems_voice(
    tmp_path, system_voice, lost_espeak_data, monkeypatch
):
    config = {"num_symbols": 1, "num_speakers": 1, "audio": {"sample_rate": RATE}, "espeak": {"voice": "en-us"}}
    (tmp_path / f"{VOICE}.onnx.json").write_text(json.dumps(config | {"phoneme_id_map": {}}))
    monkeypatch.setattr("onnxruntime.InferenceSession", lambda *_, **__: None)
    synthesiser = Synthesiser(tmp_path)
    assert "short path" in synthesiser.note
    assert np.abs(synthesiser.synthesise("Ben, take four.")).max() > 0.1


def test_the_model_that_adds_hebrew_vowels_runs_on_one_thread(tmp_path):
    from piper.hebrew import DEFAULT_MODEL_PATH

    config = {"num_symbols": 1, "num_speakers": 1, "audio": {"sample_rate": RATE}, "espeak": {"voice": "he"}}
    (tmp_path / "he.onnx.json").write_text(json.dumps(config | {"phoneme_id_map": {}, "phoneme_type": "hebrew"}))
    voice = speech.load_piper(Path(shutil.copy(DEFAULT_MODEL_PATH, tmp_path / "he.onnx")))  # any model will load
    session, runs = voice._hebrew_phonemizer.diacritizer.session, []
    run = session.run
    session.run = lambda *arguments: runs.append(1) or run(*arguments)
    assert voice.phonemize("שלום")
    assert (runs, session.get_session_options().intra_op_num_threads) == ([1], 1)


def test_on_windows_espeak_gets_the_short_path_when_it_cannot_read_the_long_one(lost_espeak_data, monkeypatch):
    def shorten(path, short, size):
        short.value = str(lost_espeak_data.parent)
        return len(short.value)

    windll = SimpleNamespace(kernel32=SimpleNamespace(GetShortPathNameW=shorten))
    monkeypatch.setattr(speech, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("ctypes.windll", windll, raising=False)
    assert speech._espeak_data("en-us") == lost_espeak_data


@pytest.fixture
def system_voice(tmp_path):
    try:
        Synthesiser(tmp_path).synthesise("Hello.")
    except DeviceError as error:
        lacking(f"a system voice ({error})")


def test_a_damaged_voice_falls_back_to_the_systems(tmp_path, system_voice):
    (tmp_path / f"{VOICE}.onnx").write_bytes(b"cut short")
    synthesiser = Synthesiser(tmp_path)
    assert "damaged" in synthesiser.note
    assert np.abs(synthesiser.synthesise("-Zoë, take four.")).max() > 0.1


def test_with_no_voice_at_all_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(DeviceError, match="no voice"):
        Synthesiser(tmp_path).synthesise("Hello.")


def test_a_voice_that_cannot_be_downloaded_is_named_and_leaves_nothing(tmp_path, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(FileError, match=f"{VOICE}.*cannot be downloaded"):
        fetch_voice(tmp_path / "speech")
    assert not list(tmp_path.glob("speech/*"))


def test_announcements_are_cached_by_sentence():
    assert sentences_of("Ben, take four. Cy, your turn! ... ") == ["Ben, take four.", "Cy, your turn!"]


def test_through_a_loudspeaker_it_hears_the_player_and_not_itself(tmp_path, system_voice):
    script = Path(__file__).with_name("loudspeaker_loop.py")
    with pulse_room() as environment:
        command = [sys.executable, script, "2", tmp_path, "--inside"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    report = json.loads(result.stdout)
    assert result.stderr == ""
    assert report["deaf_seconds"]["own-voice"] > 2
    assert all(heard["calls"].get("noise", 0) >= 0.5 for heard in report["heard_before_the_call"])
    assert any(heard["calls"].get("greeting", 0) > 0.9 for heard in report["heard_after"])
