"""The calls that a table has taught, and the file that keeps them."""

import io
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Literal

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import SUFFIXES, call_and_speaker, read_clip
from cocotaki.audio.hearing.acoustics import in_rooms
from cocotaki.audio.hearing.encoder import BUILTIN_CALLS, KINDS
from cocotaki.audio.hearing.matching import Example, example_of, likeness
from cocotaki.referee.archives import read_arrays
from cocotaki.referee.cards import NOISE, TALK, plain_name
from cocotaki.referee.errors import FileError, InputError, NewerFormatError
from cocotaki.referee.files import files_in, write_atomically
from cocotaki.referee.names import Names

FORMAT_VERSION = 1
MAX_TAKES = 1000
MAX_TAKE_SECONDS = 30
_MAX_FILE_BYTES = 1_000_000_000
_DAMAGED = "this is not a set of voices, or it is damaged; teach the voices again"
_QUIET_PEAK = 0.02
_CLIPPED_SHARE = 0.005
_TOO_ALIKE = 0.79
_NOISIER = 0.1
_THREADS = 4

Fault = Literal["too-quiet", "clipped"]
_ADVICE: dict[Fault, str] = {
    "too-quiet": "it is very quiet; come closer to the microphone",
    "clipped": "it is clipped; move back from the microphone or turn it down",
}


@dataclass(frozen=True, slots=True)
class Take:
    call: str  # or TALK or NOISE, which teach a person's voice and what to ignore
    speaker: str
    samples: Samples
    examples: tuple[Example, ...]  # as it was recorded, then as other rooms would have it


@dataclass(frozen=True, slots=True)
class Voices:
    takes: tuple[Take, ...]

    @property
    def calls(self) -> frozenset[str]:
        """A table that teaches may speak any language, so then only the taught calls count as known."""
        return frozenset({take.call for take in self.takes} - {TALK, NOISE} or BUILTIN_CALLS)

    @classmethod
    def builtin(cls) -> "Voices":
        return cls(())

    @classmethod
    def from_takes(cls, takes: Iterable[tuple[str, str, Samples]]) -> "Voices":
        """From (call, speaker, samples). A take with nothing in it is left out."""
        # Hearing the takes is most of the wait before a game.
        with ThreadPoolExecutor(min(_THREADS, os.cpu_count() or 1)) as pool:
            heard = [pool.submit(_take, plain_name(call), plain_name(who), samples) for call, who, samples in takes]
        return cls(tuple(take for each in heard if (take := each.result())))

    @classmethod
    def learn(cls, folder: Path, names: Names | None = None) -> tuple["Voices", list[str]]:
        """From a folder of `CALL__SPEAKER__TAKE` clips, with warnings about the takes worth recording again."""
        paths = files_in(folder, SUFFIXES)
        if not paths:
            raise FileError(
                folder, f"there are no clips here: expected files such as cow__ann__1.wav ({', '.join(SUFFIXES)})"
            )
        if len(paths) > MAX_TAKES:
            raise FileError(folder, f"there are more than {MAX_TAKES} clips here; two takes of each call are enough")
        takes, warnings = [], []
        for path in paths:
            (call, speaker), samples = call_and_speaker(path, names), read_clip(path)
            if len(samples) > MAX_TAKE_SECONDS * RATE:
                raise FileError(path, f"the clip is longer than {MAX_TAKE_SECONDS} s; a take holds one call")
            if take := _take(call, speaker, samples):
                takes.append(take)
                if fault := fault_of(samples):
                    warnings.append(f"{path.name}: {_ADVICE[fault]}")
            else:
                warnings.append(f"{path.name}: no voice can be heard in it, so it was left out")
        if not takes:
            raise FileError(folder, "no voice can be heard in any of the clips; was the microphone muted?")
        return cls(tuple(takes)), warnings + _doubts(takes)

    def save(self, path: Path) -> None:
        """Keeps the sound itself, so that a later model can listen to it afresh."""
        sound = np.concatenate([np.zeros(0), *(take.samples for take in self.takes)])
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            version=FORMAT_VERSION,
            calls=np.array([take.call for take in self.takes], str),
            speakers=np.array([take.speaker for take in self.takes], str),
            lengths=np.array([len(take.samples) for take in self.takes], np.int64),
            samples=(sound * 32768).round().clip(-32768, 32767).astype(np.int16),
        )
        write_atomically(path, buffer.getvalue())

    @classmethod
    def load(cls, path: Path) -> "Voices":
        return cls.from_takes(read_takes(path))


def read_takes(path: Path) -> list[tuple[str, str, Samples]]:
    """The stored (call, speaker, samples), without the work of listening to them."""
    stored = read_arrays(path, _MAX_FILE_BYTES, _DAMAGED)
    try:
        if (version := int(stored["version"])) > FORMAT_VERSION:
            raise NewerFormatError(path, version, FORMAT_VERSION)
        if len(stored["lengths"]) > MAX_TAKES or stored["lengths"].max(initial=0) > MAX_TAKE_SECONDS * RATE:
            raise FileError(path, _DAMAGED)
        clips = np.split(stored["samples"].astype(np.float32) / np.float32(32768), np.cumsum(stored["lengths"]))[:-1]
        return list(zip(map(str, stored["calls"]), map(str, stored["speakers"]), clips, strict=True))
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, IndexError) as error:
        raise FileError(path, _DAMAGED) from error


def _take(call: str, speaker: str, samples: Samples) -> Take | None:
    example = example_of(samples)
    if example is None:
        return None
    # A whispered roar is much like a sneeze, and would make every sneeze a roar.
    noisiest = example.kinds[KINDS.index(NOISE)] + _NOISIER
    elsewhere = filter(None, map(example_of, in_rooms(samples)))
    kept = (each for each in elsewhere if each.kinds[KINDS.index(NOISE)] < noisiest)
    return Take(call, speaker, samples, (example, *kept))


def fault_of(samples: Samples) -> Fault | None:
    peak = np.abs(samples).max()
    if peak < _QUIET_PEAK:
        return "too-quiet"
    if peak > 0.9 and np.mean(np.abs(samples) > 0.97 * min(peak, 1)) > _CLIPPED_SHARE:
        return "clipped"
    return None


def too_alike(one: Example, other: Example) -> bool:
    """Whether takes of two different calls could be taken for each other."""
    return likeness(one, other) > _TOO_ALIKE


def _doubts(takes: list[Take]) -> list[str]:
    by_call: dict[str, list[Example]] = {}
    for take in takes:
        if take.call not in (TALK, NOISE):
            by_call.setdefault(take.call, []).append(take.examples[0])
    doubts = [f"'{call}' has only one take; two are safer" for call, examples in by_call.items() if len(examples) == 1]
    for (call, examples), (other_call, others) in combinations(by_call.items(), 2):
        if any(too_alike(example, other) for example in examples for other in others):
            doubts.append(f"'{call}' and '{other_call}' sound too much alike; check the clips, or change one call")
    return doubts
