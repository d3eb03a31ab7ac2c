"""Speech synthesisers behind one call. A voice is written `engine:name`."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from cocotaki.audio import Samples
from cocotaki.audio.clips import read_clip, resample
from cocotaki.audio.speaking.speech import fetch_voice, load_piper

TRAINING_VOICES = {
    "piper": ["en_US-ljspeech-medium", "en_US-john-medium"],
    "flite": ["slt", "awb", "kal16"],
    "espeak": [
        "en-us+f2",
        "en-gb+f3",
        "en-us+m3",
        "en-gb-scotland+m1",
        "en-029+f4",
        "en-us+klatt2",
        "en-gb-x-rp+Annie",
    ],
}
# No shipped weight has been trained on these.
BANK_VOICE = "piper:en_GB-cori-high"
UNHEARD_VOICES = ["flite:rms", "espeak:en-gb-x-gbclan+linda", "espeak:en-us-nyc+m7", "espeak:en-gb-x-gbcwmd+steph"]

# ARPAbet, then IPA for piper, then espeak's own letters. Other consonants are the same in all three.
_PHONE_TABLE = (
    "aa ɑː A:|ae æ a|ah ʌ V|ao ɔː O:|aw aʊ aU|ax ə @|ay aɪ aI|eh ɛ E|er ɜː 3:|ey eɪ eI|ih ɪ I|iy iː i:|"  # noqa: RUF001
    "ow oʊ oU|oy ɔɪ OI|uh ʊ U|uw uː u:|ch tʃ tS|g ɡ g|hh h h|jh dʒ dZ|ng ŋ N|r ɹ r|sh ʃ S|y j j"  # noqa: RUF001
)
_PHONES = {phone: spellings for phone, *spellings in map(str.split, _PHONE_TABLE.split("|"))}


def speak(voice: str, line: str, slowness: float = 1.0) -> Samples:
    engine, name = voice.split(":")
    phones = line.strip("/").split() if line.startswith("/") else None
    if engine == "piper":
        return _piper(name, f"[[ {_spell(phones, 0)}! ]]" if phones else line, slowness)
    if engine == "flite":
        text = ["-p", f"pau {' '.join(phones)} pau"] if phones else ["-t", line]
        return _run(["flite", "-voice", name, "--setf", f"duration_stretch={slowness}", *text, "-o"])
    spelled = f"[[{_spell(phones, 1)}]]" if phones else line
    return _run(["espeak-ng", "-v", name, "-s", str(round(165 / slowness)), spelled, "-w"])


def _spell(phones: list[str], alphabet: int) -> str:
    stress = "ˈ'"[alphabet]  # noqa: RUF001
    return "".join(
        (stress if phone[0] in "aeiou" and phone != "ax" else "") + _PHONES.get(phone, [phone, phone])[alphabet]
        for phone in phones
    )


_load_once = cache(load_piper)


def _piper(name: str, text: str, slowness: float) -> Samples:
    from piper import SynthesisConfig

    voice = _load_once(fetch_voice(user_cache_path("cocotaki") / "voices", name))
    pieces = voice.synthesize(text, SynthesisConfig(length_scale=slowness))
    return np.concatenate([resample(piece.audio_float_array, piece.sample_rate) for piece in pieces])


def _run(command: list[str]) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "said.wav"
        subprocess.run([*command, str(path)], check=True, capture_output=True)
        return read_clip(path)
