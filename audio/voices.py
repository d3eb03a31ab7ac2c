"""The calls that a table has taught, and the file that keeps them."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Literal

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import SUFFIXES, call_and_speaker, read_clip
from cocotaki.audio.hearing import cache
from cocotaki.audio.hearing.encoder import BUILTIN_CALLS
from cocotaki.audio.hearing.matching import Example, examples_of, likeness
from cocotaki.audio.hearing.troubles import QUIET_PEAK, is_clipped
from cocotaki.common.archives import read_arrays
from cocotaki.common.files import files_in, write_atomically
from cocotaki.referee.cards import NOISE, TALK, WORDS, plain_name
from cocotaki.referee.errors import FileError, InputError, NewerFormatError
from cocotaki.referee.wording.names import Names

FORMAT_VERSION = 1
MAX_TAKES = 1000
MAX_TAKE_SECONDS = 30
_MAX_FILE_BYTES = 1_000_000_000
_DAMAGED = "this is not a set of voices, or it is damaged; teach the voices again"
_TOO_ALIKE = 0.79
_THREADS = 4

Fault = Literal["too-quiet", "clipped"]
_ADVICE: dict[Fault, str] = {
    "too-quiet": "it is very quiet; come closer to the microphone",
    "clipped": "it is clipped; move back from the microphone or turn it down",
}


@dataclass(frozen=True, slots=True)
class Take:
    call: str  # or one of WORDS; or TALK or NOISE, which teach a person's voice and what to ignore
    speaker: str
    samples: Samples = field(compare=False)  # the examples stand for them
    examples: tuple[Example, ...]  # as it was recorded, then as other rooms would have it


@dataclass(frozen=True, slots=True)
class Voices:
    takes: tuple[Take, ...]
    played: tuple[Take, ...] = ()  # sure calls from games. They teach nobody's voice, and are not saved with the set

    @property
    def calls(self) -> frozenset[str]:
        """A table that teaches may speak any language, so then only its own calls count as known."""
        return self.own_calls | frozenset(() if self.taught_calls else BUILTIN_CALLS)

    @property
    def own_calls(self) -> frozenset[str]:
        return self.taught_calls | {take.call for take in self.played}

    @property
    def taught_calls(self) -> frozenset[str]:
        return frozenset(take.call for take in self.takes) - {TALK, NOISE, *WORDS}

    @classmethod
    def builtin(cls) -> "Voices":
        return cls(())

    @classmethod
    def from_takes(cls, takes: Iterable[tuple[str, str, Samples]]) -> "Voices":
        """From (call, speaker, samples). A take with nothing in it is left out."""
        return cls(_heard(takes, {}))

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
            if examples := examples_of(samples):
                takes.append(Take(call, speaker, samples, examples))
                if fault := fault_of(samples):
                    warnings.append(f"{path.name}: {_ADVICE[fault]}")
            else:
                warnings.append(f"{path.name}: no voice can be heard in it, so it was left out")
        if not takes:
            raise FileError(folder, "no voice can be heard in any of the clips; was the microphone muted?")
        return cls(tuple(takes)), warnings + _doubts(takes)

    def save(self, path: Path) -> None:
        """Keeps the sound itself, so that a later model can listen to it afresh."""
        write_takes(path, self.takes)

    @classmethod
    def load(cls, path: Path) -> "Voices":
        stored, known = read_takes(path), cache.recall(path)
        takes = _heard(stored, known)
        if (current := _by_key(takes)).keys() != known.keys():
            cache.keep(path, current)
        return cls(takes)


def write_takes(path: Path, takes: Sequence[Take]) -> None:
    sound = np.concatenate([np.zeros(0, np.float32), *(take.samples for take in takes)])
    buffer = io.BytesIO()
    np.savez_compressed(
        buffer,
        version=FORMAT_VERSION,
        calls=np.array([take.call for take in takes], str),
        speakers=np.array([take.speaker for take in takes], str),
        lengths=np.array([len(take.samples) for take in takes], np.int64),
        samples=cache.to_16_bits(sound),
    )
    write_atomically(path, buffer.getvalue())
    cache.keep(path, _by_key(takes))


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


def rename_speaker(path: Path, old: str, new: str) -> None:
    """In a file that `read_takes` can read. The sound stays as it is, and so does its cache."""
    stored, buffer = read_arrays(path, _MAX_FILE_BYTES, _DAMAGED), io.BytesIO()
    stored["speakers"] = np.where(stored["speakers"] == old, new, stored["speakers"])
    np.savez_compressed(buffer, **stored)  # type: ignore[arg-type]
    write_atomically(path, buffer.getvalue())


def _heard(takes: Iterable[tuple[str, str, Samples]], known: Mapping[str, cache.Examples]) -> tuple[Take, ...]:
    def take_of(call: str, speaker: str, samples: Samples) -> Take:
        examples = known.get(cache.key_of(samples)) or examples_of(samples)
        return Take(plain_name(call), plain_name(speaker), samples, examples)

    with ThreadPoolExecutor(min(_THREADS, os.cpu_count() or 1)) as pool:
        heard = [pool.submit(take_of, *take) for take in takes]
    return tuple(take for each in heard if (take := each.result()).examples)


def _by_key(takes: Iterable[Take]) -> dict[str, cache.Examples]:
    return {cache.key_of(take.samples): take.examples for take in takes}


def fault_of(samples: Samples) -> Fault | None:
    if np.abs(samples).max() < QUIET_PEAK:
        return "too-quiet"
    return "clipped" if is_clipped(samples) else None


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
