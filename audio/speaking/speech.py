"""Sentences into sound: piper's voice when it has been fetched, else the system's."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import read_clip, resample
from cocotaki.audio.devices.probe import crash_of
from cocotaki.common.files import write_atomically
from cocotaki.common.privacy import forbid_telemetry
from cocotaki.common.supervision import log
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import DeviceError, FileError
from cocotaki.referee.wording.messages import ENGLISH, Language, Messages, find_language

if TYPE_CHECKING:
    import onnxruntime
    from piper import PiperVoice

forbid_telemetry()

VOICE = find_language(ENGLISH).piper
_REPOSITORY, _REVISION = "rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413"
_PACE = {VOICE: 0.85}  # a factor on the length of sounds. This voice has learnt from audiobooks, and reads slowly
_PAUSE = np.zeros(RATE // 8, np.float32)
_POWERSHELL = ("powershell", "-NoProfile", "-Command")
_SAPI = (
    "Add-Type -AssemblyName System.Speech; [Console]::InputEncoding = [Text.Encoding]::UTF8;"
    "$voice = New-Object System.Speech.Synthesis.SpeechSynthesizer;"
)
_SAPI_LIST = "$voice.GetInstalledVoices().VoiceInfo | ForEach-Object { $_.Name + ' ' + $_.Culture.Name }"
_SAPI_SPEAK = (
    "$voice.SetOutputToWaveFile((Join-Path (Get-Location) 'said.wav'));"
    "$voice.Speak([Console]::In.ReadToEnd()); $voice.Dispose()"
)


def fetch_voice(voice_folder: Path, name: str = VOICE, afresh: bool = False) -> Path:
    """Download a piper voice unless it is there. Nothing else in the referee uses the internet."""
    locale, person, quality = name.split("-")
    for file in (f"{name}.onnx.json", f"{name}.onnx"):
        if afresh or not (voice_folder / file).is_file():
            write_atomically(voice_folder / file, _download(f"{locale[:2]}/{locale}/{person}/{quality}/{file}"))
    return voice_folder / f"{name}.onnx"


def _download(file: str) -> bytes:
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # its helper keeps logs in the user's home
    from huggingface_hub import hf_hub_download

    # Not into the hub's own cache, where a second copy would stay for good.
    with tempfile.TemporaryDirectory() as folder:
        try:
            return Path(hf_hub_download(_REPOSITORY, file, revision=_REVISION, local_dir=folder)).read_bytes()
        except Exception as error:  # the hub passes on whatever its HTTP library raises
            cause = f"cannot be downloaded from huggingface.co/{_REPOSITORY} ({type(error).__name__}). Are you online?"
            raise FileError(Path(file).name, cause) from error


def sentences_of(text: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=[.!?])\s+", text.strip()) if re.search(r"\w", sentence)]


def in_one_breath(text: str, voice: Callable[[str], Samples]) -> Samples:
    """Each sentence is made alone, so that it can be kept."""
    parts = [part for sentence in sentences_of(text) for part in (_PAUSE, voice(sentence))]
    return np.concatenate([_PAUSE[:0], *parts[1:]])


def load_piper(model: Path) -> "PiperVoice":
    """A piper voice on one thread. Its own loader takes every core, which would stall the camera."""
    from piper import PiperConfig, PiperVoice
    from piper.config import PhonemeType

    config = PiperConfig.from_dict(json.loads(model.with_suffix(".onnx.json").read_text("utf-8")))
    voice = PiperVoice(_one_thread(model), config, espeak_data_dir=_espeak_data(config.espeak_voice))
    if config.phoneme_type == PhonemeType.HEBREW:
        from piper.phonemize_hebrew import DEFAULT_MODEL_PATH, HebrewPhonemizer

        # A second model adds the vowels. Piper takes no options for it, but uses one that it finds under this name.
        phonemizer = vars(voice)["_hebrew_phonemizer"] = HebrewPhonemizer()
        phonemizer.diacritizer.session = _one_thread(DEFAULT_MODEL_PATH)
    return voice


def _one_thread(model: Path) -> "onnxruntime.InferenceSession":
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    # Optimising a voice takes twice as long as loading it and gains nothing; the arena would only hold memory.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def _espeak_data(voice: str) -> Path:
    """espeak's data, by a path that it can read. Given one that it cannot, it would end this process."""
    from piper import phonemize_espeak

    trial = "from piper.phonemize_espeak import *; EspeakPhonemizer(sys.argv[1]).phonemize(sys.argv[2], 'a')"
    for folder in _spellings(phonemize_espeak.ESPEAK_DATA_DIR):
        if (crash := crash_of(trial, str(folder), voice)) is None:
            return folder
    raise DeviceError(crash)


def _spellings(folder: Path) -> Iterator[Path]:
    """On Windows espeak cannot read a path with an accent in it, but most disks also have a short, plain one."""
    yield folder
    if sys.platform == "win32":
        short = ctypes.create_unicode_buffer(1024)
        if ctypes.windll.kernel32.GetShortPathNameW(str(folder.parent), short, len(short)):
            yield Path(short.value, folder.name)


def has_natural_voice(voice_folder: Path, language: str) -> bool:
    return _model(voice_folder, find_language(language)).is_file()


def spoken_language(voice_folder: Path, language: str) -> str:
    """The language in which to hand over sentences: this one if it has a voice here, else English."""
    wanted = find_language(language)
    has_voice = wanted.code == ENGLISH or has_natural_voice(voice_folder, language) or _system_voice(wanted)
    return wanted.code if has_voice else ENGLISH


class Synthesiser:
    """The best voice to be had for `spoken_language`. `note` tells the parent when that is not the natural one."""

    def __init__(self, voice_folder: Path, language: str = ENGLISH) -> None:
        wanted, self._language = find_language(language), find_language(spoken_language(voice_folder, language))
        self._piper: PiperVoice | None = None
        model, lack = _model(voice_folder, self._language), None
        try:
            self._piper = load_piper(model)
        except DeviceError as error:
            log.error("espeak does not start: %s", error)
            lack = "voice.unreadable"
        except Exception:  # onnxruntime's errors share no base class
            lack = "voice.damaged" if model.is_file() else "voice.not-fetched"
        lack = lack if wanted == self._language else "voice.english"
        self.note = Messages(rulebook(), wanted.code).text(lack, language=wanted.name) if lack else None

    def synthesise(self, text: str) -> Samples:
        if self._piper is None:
            return _say_with_system(text, _system_voice(self._language))
        from piper import SynthesisConfig

        made = self._piper.synthesize(
            text, SynthesisConfig(length_scale=_PACE.get(self._language.piper, 1) * self._piper.config.length_scale)
        )
        sentences = [resample(said.audio_float_array, said.sample_rate) for said in made]
        _hand_back_memory()
        return 0.8 * np.concatenate([np.zeros(0, np.float32), *sentences])


def _hand_back_memory() -> None:
    """Speaking leaves some 100 MB of freed blocks, which glibc keeps unless asked. Only glibc has this call."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _model(voice_folder: Path, language: Language) -> Path:
    return voice_folder / f"{language.piper}.onnx"


def _system_voice(language: Language) -> str | None:
    if sys.platform in ("darwin", "win32"):
        # A Mac's list of English voices starts with joke ones, and its default is good.
        joke = sys.platform == "darwin" and language.code == ENGLISH
        found = re.search(rf"^(\w[^'#\n]*?) +{language.code}[-_][A-Z]{{2}}\b", _installed_voices(), re.MULTILINE)
        return found[1] if found and not joke else None
    return language.espeak if language.espeak and shutil.which("espeak-ng") else None


@cache
def _installed_voices() -> str:
    """A line for each: its name, then its locale."""
    command = ["say", "-v", "?"] if sys.platform == "darwin" else [*_POWERSHELL, _SAPI + _SAPI_LIST]
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=30).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


def _say_with_system(text: str, voice: str | None) -> Samples:
    choice = ["-v", voice] if voice else []
    if sys.platform == "darwin":
        command = ["say", *choice, "--data-format=LEI16@22050", "-o", "said.wav", "-f", "-"]
    elif sys.platform == "win32":
        command = [*_POWERSHELL, _SAPI + (f"$voice.SelectVoice('{voice}');" if voice else "") + _SAPI_SPEAK]
    else:
        command = ["espeak-ng", *choice, "-s", "160", "-w", "said.wav", "--stdin"]
    if not shutil.which(command[0]):
        raise DeviceError(f"there is no voice to speak with: download the natural one, or install {command[0]}")
    with tempfile.TemporaryDirectory() as folder:
        try:
            subprocess.run(command, input=text.encode(), cwd=folder, check=True, capture_output=True, timeout=30)
            return read_clip(Path(folder) / "said.wav")
        except (subprocess.SubprocessError, FileError) as error:
            raise DeviceError(f"the system's voice ({command[0]}) failed: {error}") from error
