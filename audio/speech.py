"""Sentences into sound: piper's voice when it has been fetched, else the system's."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cocotaki.audio import Samples
from cocotaki.audio.clips import read_clip, resample
from cocotaki.referee.errors import DeviceError, FileError
from cocotaki.referee.files import write_atomically

if TYPE_CHECKING:
    from piper import PiperVoice

VOICE = "en_US-ljspeech-medium"
_REPOSITORY = "rhasspy/piper-voices"
_SAPI = (
    "Add-Type -AssemblyName System.Speech; [Console]::InputEncoding = [Text.Encoding]::UTF8;"
    "$voice = New-Object System.Speech.Synthesis.SpeechSynthesizer;"
    "$voice.SetOutputToWaveFile((Join-Path (Get-Location) 'said.wav'));"
    "$voice.Speak([Console]::In.ReadToEnd()); $voice.Dispose()"
)


def fetch_voice(voice_folder: Path, name: str = VOICE) -> Path:
    """Download a piper voice unless it is there. Nothing else in the referee uses the internet."""
    from huggingface_hub import hf_hub_download

    locale, person, quality = name.split("-")
    for file in (f"{name}.onnx.json", f"{name}.onnx"):
        if (voice_folder / file).is_file():
            continue
        try:
            fetched = hf_hub_download(_REPOSITORY, f"{locale[:2]}/{locale}/{person}/{quality}/{file}")
        except Exception as error:  # the hub passes on whatever its HTTP library raises
            raise FileError(voice_folder / file, f"cannot be downloaded from {_REPOSITORY}: {error}") from error
        write_atomically(voice_folder / file, Path(fetched).read_bytes())
    return voice_folder / f"{name}.onnx"


def sentences_of(text: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=[.!?])\s+", text.strip()) if re.search(r"\w", sentence)]


def load_piper(model: Path) -> "PiperVoice":
    """A piper voice on one thread. Its own loader takes every core, which would stall the camera."""
    import onnxruntime
    from piper import PiperConfig, PiperVoice

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    onnxruntime.disable_telemetry_events()
    config = PiperConfig.from_dict(json.loads(model.with_suffix(".onnx.json").read_text("utf-8")))
    return PiperVoice(onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"]), config)


class Synthesiser:
    """The best voice to be had. `note` tells the parent when that is not the natural one."""

    def __init__(self, voice_folder: Path) -> None:
        model = voice_folder / f"{VOICE}.onnx"
        self._piper: PiperVoice | None = None
        self.note: str | None = None
        if not model.is_file():
            self.note = "The natural voice has not been downloaded, so the system's voice speaks."
            return
        try:
            self._piper = load_piper(model)
        except Exception:  # onnxruntime's errors share no base class
            self.note = f"The natural voice in {voice_folder} is damaged, so the system's voice speaks."

    def synthesise(self, text: str) -> Samples:
        if self._piper is None:
            return _system_voice(text)
        sentences = [resample(said.audio_float_array, said.sample_rate) for said in self._piper.synthesize(text)]
        return 0.8 * np.concatenate([np.zeros(0, np.float32), *sentences])


def _system_voice(text: str) -> Samples:
    if sys.platform == "darwin":
        command = ["say", "--data-format=LEI16@22050", "-o", "said.wav", "-f", "-"]
    elif sys.platform == "win32":
        command = ["powershell", "-NoProfile", "-Command", _SAPI]
    else:
        command = ["espeak-ng", "-v", "en-us", "-s", "160", "-w", "said.wav", "--stdin"]
    if not shutil.which(command[0]):
        raise DeviceError(f"there is no voice to speak with: run the set-up again, or install {command[0]}")
    with tempfile.TemporaryDirectory() as folder:
        try:
            subprocess.run(command, input=text.encode(), cwd=folder, check=True, capture_output=True, timeout=30)
            return read_clip(Path(folder) / "said.wav")
        except (subprocess.SubprocessError, FileError) as error:
            raise DeviceError(f"the system's voice ({command[0]}) failed: {error}") from error
