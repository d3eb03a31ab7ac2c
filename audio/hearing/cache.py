"""Keeps what the models made of each take, since listening to all of them afresh would hold up every start.

The cache is no part of the stored format. If it is missing, stale or damaged, the takes are simply heard again.
"""

import contextlib
import hashlib
import io
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from pathlib import Path

import numpy as np

from cocotaki import models
from cocotaki.audio import Samples
from cocotaki.audio.hearing.matching import Example
from cocotaki.common.archives import read_arrays
from cocotaki.common.files import write_atomically
from cocotaki.referee.errors import InputError

Examples = tuple[Example, ...]

_MAX_BYTES = 1_000_000_000
_BY_FRAME = ("weights", "sounds")


def key_of(samples: Samples) -> str:
    """The same for a take as it was recorded and as it was stored."""
    return hashlib.sha256(to_16_bits(samples).tobytes()).hexdigest()


def to_16_bits(samples: Samples) -> np.ndarray:
    return (samples * 32768).round().clip(-32768, 32767).astype(np.int16)


def recall(voices_path: Path) -> dict[str, Examples]:
    """The examples of each take, by its key."""
    try:
        stored = read_arrays(beside(voices_path), _MAX_BYTES, "damaged")
        if str(stored["hearing"]) != _fingerprint():
            return {}
        cuts = np.cumsum(stored["frames"])[:-1]
        columns = (np.split(stored[f.name], cuts) if f.name in _BY_FRAME else stored[f.name] for f in fields(Example))
        known: dict[str, Examples] = {}
        for key, *values in zip(stored["keys"].tolist(), *columns, strict=True):
            known[key] = (*known.get(key, ()), Example(*values))
    except (InputError, KeyError, ValueError):
        return {}
    return known


def keep(voices_path: Path, known: Mapping[str, Examples]) -> None:
    """It also forgets every other take. A folder that is full or read-only costs only time."""
    examples = [example for each in known.values() for example in each]
    with contextlib.suppress(InputError, OSError):
        if not examples:
            beside(voices_path).unlink(missing_ok=True)
            return
        arrays = {
            field.name: (np.concatenate if field.name in _BY_FRAME else np.stack)(
                [getattr(example, field.name) for example in examples]
            )
            for field in fields(Example)
        }
        arrays["keys"] = np.array([key for key, each in known.items() for _ in each])
        arrays["frames"] = np.array([len(example.weights) for example in examples])
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, hearing=_fingerprint(), **arrays)
        write_atomically(beside(voices_path), buffer.getvalue())


def beside(voices_path: Path) -> Path:
    return voices_path.with_name(f"{voices_path.name}.heard")


@cache
def _fingerprint() -> str:
    """Of the weights and of the code that turns a take into examples."""
    here = Path(__file__).parent
    sources = [here / f"{name}.py" for name in ("acoustics", "encoder", "energy", "matching")]
    digest = hashlib.sha256()
    for path in [*sorted(models.FOLDER.glob("hearing-*.onnx")), *sources]:
        digest.update(path.read_bytes())
    return digest.hexdigest()
