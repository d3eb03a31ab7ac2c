"""A small bank of synthesised calls and talk, for simulated games. `make_bank.py` makes it."""

from pathlib import Path

from cocotaki.audio import Samples
from cocotaki.audio.clips import SUFFIXES, call_and_speaker, read_clip
from cocotaki.common.files import files_in

BUILTIN = Path(__file__).parent / "clips"
SPOKEN_WORDS = BUILTIN / "words"


def clip_bank(folder: Path = BUILTIN) -> dict[str, list[Samples]]:
    """The takes of each call, and of `TALK`, in the order of their file names."""
    bank: dict[str, list[Samples]] = {}
    for path in files_in(folder, SUFFIXES):
        bank.setdefault(call_and_speaker(path)[0], []).append(read_clip(path))
    return bank


def word_bank() -> dict[str, list[Samples]]:
    """The takes of each word that can be said to the referee."""
    return clip_bank(SPOKEN_WORDS)
