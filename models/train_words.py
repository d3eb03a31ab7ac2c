"""Train `hearing-words.onnx`, which knows the English words to the referee. hearing.md gives the whole recipe.

python -m cocotaki.models.train_words VOCABULARY.npz READINGS.npz DATA_FOLDER [--minutes M] [--out FOLDER]
"""

from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from cocotaki.audio.hearing.encoder import whisper_layers
from cocotaki.datasets.speech.commands import LENGTHS, LISTENED_FOR, SOURCES, Speakers
from cocotaki.models.matcher import Context
from cocotaki.models.staged import DEVICE, Parts, checkpoints, drawn, export, options_of, staging

MOST_LOTS = 1000  # 7 MB each
SCENES_A_LOT, LOTS_A_STEP = 32, 12  # of each length
PEAK_RATE = 2e-3
WIDTH = 160
FIRST = 2 * 384  # of the values of Whisper's layers

speakers_of = cache(Speakers)


def stage(vocabulary: Path, readings: Path, data_folder: Path, seed: int) -> Parts:
    """Whisper's later layers, the powers and names of some scenes of each of LENGTHS."""
    speakers, rng, parts = speakers_of(vocabulary, readings, data_folder), np.random.default_rng(seed), []
    for frames in LENGTHS:
        sources = rng.choice(list(SOURCES), SCENES_A_LOT, p=list(SOURCES.values()))
        sounds, powers, names = zip(*(speakers.scene(frames, source, rng) for source in sources), strict=True)
        layers = np.array([whisper_layers(sound).reshape(frames, -1)[:, FIRST:] for sound in sounds], np.float16)
        parts += [layers, np.array(powers), np.array(names)]
    return parts


class Words(nn.Module):
    """Names a lone word. It reads only Whisper's later layers, which keep the word and lose much of the voice."""

    def __init__(self, names: int, layers: torch.Tensor) -> None:
        """`layers` are (frame, value), to standardise by."""
        super().__init__()
        self.register_buffer("mean", layers.mean(dim=0))
        self.register_buffer("spread", layers.std(dim=0))
        self.inlet = nn.Linear(layers.shape[1], WIDTH)
        self.context = nn.Sequential(*(Context(WIDTH, step, 0.15) for step in (1, 2, 4)))
        self.outlet = nn.Linear(WIDTH, names)

    def scores(self, layers: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        """(word, frame, value) and (word, frame) in; (word, name) out."""
        layers = (layers - self.mean) / self.spread
        if self.training:
            # Another voice or room moves all frames alike.
            layers = functional.dropout(layers + 0.4 * torch.randn_like(layers[:, :1]), 0.2)
        return self.outlet((self.context(self.inlet(layers)) * weights[..., None]).sum(dim=1))

    def forward(self, layers: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        """The probability of each of LISTENED_FOR, for one word."""
        scores = self.scores(layers[None, :, FIRST:], weights[None])
        return scores.softmax(dim=-1)[0, : len(LISTENED_FOR)]


def losses(words: Words, ready: list[Parts], rng: np.random.Generator) -> torch.Tensor:
    first = 3 * int(rng.integers(len(LENGTHS)))
    layers, powers, names = (each.flatten(0, 1) for each in drawn(ready, LOTS_A_STEP, [*range(first, first + 3)], rng))
    # In play the word's own power is not known: the room adds to it, and its edges are found roughly.
    floor = 10 ** (-1.2 - 4 * torch.rand_like(powers[:, :1]))
    weights = (powers / powers.amax(dim=1, keepdim=True) + floor) ** 0.25 * (0.5 + torch.rand_like(powers))
    scores = words.scores(layers.float(), weights / weights.sum(dim=1, keepdim=True))
    return functional.cross_entropy(scores, names, label_smoothing=0.02)[None]


def save(words: Words, folder: Path) -> None:
    inputs = {"layers": torch.rand(20, 4 * 384), "weights": torch.rand(20)}
    export(words, inputs, {name: [0] for name in inputs}, folder / "hearing-words.onnx")


def main() -> None:
    options = options_of(__doc__, "vocabulary", "readings", "data_folder", minutes=5)
    sources = options.vocabulary, options.readings, options.data_folder
    with staging(partial(stage, *sources), MOST_LOTS) as ready:
        layers = torch.from_numpy(np.concatenate([parts[0] for parts in ready])).flatten(0, 1).float()
        words = Words(len(speakers_of(*sources).names), layers).to(DEVICE)
        step = partial(losses, words, ready, np.random.default_rng(0))
        for _ in checkpoints({words: PEAK_RATE}, step, options.minutes):
            save(words, options.out)


if __name__ == "__main__":
    main()
