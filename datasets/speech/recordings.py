"""Labelled sounds: the public recordings, and which of them training may use."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cocotaki.audio import Samples
from cocotaki.audio.clips import SUFFIXES, call_and_speaker, read_clip
from cocotaki.common.files import files_in


@dataclass(frozen=True)
class Utterance:
    samples: Samples
    kind: str  # what the model should take it for
    word: str  # shared by takes of one call or word; empty for sentences and noises
    speaker: str


def recordings(data_folder: Path, name: str, *, trained_on: bool) -> list[Utterance]:
    """One set of `LABEL__SOURCE__TAKE` files: either the part that training uses or the part kept for measuring."""
    paths = files_in(data_folder / name, SUFFIXES)
    labels = [call_and_speaker(path) for path in paths]
    # Every table noise has the same author, so that set is divided by file and the others by person or source.
    sources = [path.name if name == "table-noise" else source for path, (_, source) in zip(paths, labels, strict=True)]
    training = set() if name == "calls" else set(sorted(set(sources))[::2])
    if name == "household":
        sneezers = sorted({source for label, source in labels if label == "sneeze"})
        training = set(sources) - set(sneezers[1::2])
    return [
        Utterance(read_clip(path), label, label, speaker)
        for path, (label, speaker), source in zip(paths, labels, sources, strict=True)
        if (source in training) == trained_on
    ]


def save_utterances(utterances: list[Utterance], path: Path) -> None:
    np.savez(
        path,
        samples=np.concatenate([utterance.samples for utterance in utterances]).astype(np.float16),
        ends=np.cumsum([len(utterance.samples) for utterance in utterances]),
        labels=[(utterance.kind, utterance.word, utterance.speaker) for utterance in utterances],
    )


def load_utterances(path: Path) -> list[Utterance]:
    with np.load(path) as stored:
        clips = np.split(stored["samples"].astype(np.float32), stored["ends"][:-1])
        return [Utterance(clip, *labels) for clip, labels in zip(clips, stored["labels"].tolist(), strict=True)]


def five_year_old(data_folder: Path) -> list[Samples]:
    """One child's talk and song. Nothing is trained on it."""
    return [read_clip(path) for path in files_in(data_folder / "five-year-old", SUFFIXES)]
