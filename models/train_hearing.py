"""Train `hearing-head.onnx` on the frozen encoder. hearing.md gives the whole recipe.

python -m cocotaki.models.train_hearing CORPUS.npz DATA_FOLDER CACHE.pickle
"""

import pickle
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from cocotaki.audio.hearing.encoder import KINDS, OTHER_CALL, QUIET, whisper_layers
from cocotaki.datasets.speech.recordings import load_utterances
from cocotaki.datasets.speech.scenes import ANY_CALL, NOBODY, real_utterances, scenes, wordless_calls
from cocotaki.models import FOLDER
from cocotaki.models.export_hearing_encoder import export

STAGINGS = 3  # of each utterance, in different rooms
EPOCHS = 4
BATCH = 96
WIDTH = 160
LABELS = (*KINDS, ANY_CALL)


@dataclass
class Example:
    layers: NDArray[np.float16]
    parts: list[tuple[str, str, str]]
    owners: NDArray[np.int8]


class Head(nn.Module):
    def __init__(self, mean: torch.Tensor, spread: torch.Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", mean)
        self.register_buffer("spread", spread)
        self.inlet = nn.Linear(3 * 384, WIDTH)
        self.context = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, 3, padding=step, dilation=step) for step in (1, 3, 8))
        self.kinds = nn.Linear(WIDTH, len(KINDS))
        # Linear, so that it keeps what it knows of sounds that no training voice made.
        self.sounds = nn.Linear(4 * 384, 128, bias=False)
        self.voices = nn.Sequential(nn.Linear(384, 128), nn.GELU(), nn.Linear(128, 48))

    def kind_scores(self, layers: torch.Tensor) -> torch.Tensor:
        hidden = functional.gelu(self.inlet(((layers - self.mean) / self.spread)[:, 1:].flatten(1))).T[None]
        for convolution in self.context:
            hidden = hidden + functional.gelu(convolution(functional.dropout(hidden, 0.15, self.training)))
        return self.kinds(hidden[0].T)

    def sounds_of(self, layers: torch.Tensor) -> torch.Tensor:
        return functional.normalize(self.sounds(((layers - self.mean) / self.spread).flatten(1)), dim=1)

    def voices_of(self, layers: torch.Tensor) -> torch.Tensor:
        return self.voices(((layers - self.mean) / self.spread)[:, 0])

    def thinned(self, layers: torch.Tensor) -> torch.Tensor:
        """For training: some values are the same in all frames, so that none is relied on."""
        return self.mean + (layers - self.mean) * (torch.rand(4, 384) > 0.15) / 0.85

    def forward(self, layers: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        return self.kind_scores(layers).softmax(dim=1), self.sounds_of(layers), self.voices_of(layers)

    def save(self, folder: Path) -> None:
        names = ["layers", "kinds", "sounds", "voices"]
        export(self, torch.rand(50, 4, 384), names, folder / "hearing-head.onnx", exact=[])


def examples(corpus: Path, data_folder: Path, cache: Path) -> list[Example]:
    if not cache.exists():
        rng = np.random.default_rng(0)
        spoken = load_utterances(corpus)
        casts = ([*spoken, *real_utterances(data_folder, rng), *wordless_calls(rng)] for _ in range(STAGINGS))
        staged = (scene for cast in casts for scene in scenes(cast, rng))
        encoded = [(whisper_layers(scene.samples).astype(np.float16), scene.parts, scene.owners) for scene in staged]
        cache.write_bytes(pickle.dumps(encoded))
    return [Example(*fields) for fields in pickle.loads(cache.read_bytes())]


def batches(data: list[Example], rng: np.random.Generator) -> Iterator[list[Example]]:
    """One pass, in which each batch holds several takes of a word and several utterances of a speaker."""
    by_word = defaultdict(list)
    places = {speaker: rng.random() for speaker in sorted({example.parts[0][2] for example in data})}
    for example in sorted(data, key=lambda example: places[example.parts[0][2]] + rng.normal(0, 0.01)):
        _, word, speaker = example.parts[0]
        by_word[word or speaker].append(example)
    groups = [takes[start : start + 4] for takes in by_word.values() for start in range(0, len(takes), 4)]
    ordered = [example for index in rng.permutation(len(groups)) for example in groups[index]]
    for start in range(0, len(ordered) - BATCH + 1, BATCH):
        yield [ordered[start + index] for index in rng.permutation(BATCH)]


def cosines(vectors: torch.Tensor) -> torch.Tensor:
    vectors = functional.normalize(vectors, dim=1)
    return vectors @ vectors.T


def likenesses(sounds: torch.Tensor) -> torch.Tensor:
    """`matching.likeness` between all pairs of utterances, given as (utterance, frame, value)."""
    count, frames, _ = sounds.shape
    flat = sounds.flatten(0, 1)
    one_way = (flat @ flat.T).reshape(count, frames, count, frames).max(dim=3).values.mean(dim=1)
    return (one_way + one_way.T) / 2


def pull_together(closeness: torch.Tensor, labels: list[str], temperature: float) -> torch.Tensor:
    """Supervised contrastive loss. An empty label matches nothing."""
    names = np.array(labels)
    itself = torch.eye(len(labels), dtype=torch.bool)
    same = torch.from_numpy((names[:, None] == names) & (names != "")) & ~itself
    scores = (closeness / temperature).masked_fill(itself, -1e4).log_softmax(dim=1)
    return -((scores * same).sum(dim=1) / same.sum(dim=1).clamp(min=1))[same.any(dim=1)].mean()


def kind_errors(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """For each frame. The labels count in LABELS."""
    odds = scores.log_softmax(dim=1)
    any_call = odds[:, KINDS.index(OTHER_CALL) :].logsumexp(dim=1, keepdim=True)
    errors = functional.nll_loss(torch.cat([odds, any_call], dim=1), labels, reduction="none")
    return errors - 0.02 * odds.mean(dim=1)  # label smoothing


def losses(head: Head, batch: list[Example]) -> torch.Tensor:
    """The scenes are laid end to end, which wastes nothing on padding."""
    layers = head.thinned(torch.from_numpy(np.concatenate([each.layers for each in batch])).float())
    kinds, sounds, voices = head.kind_scores(layers), head.sounds_of(layers), head.voices_of(layers)
    targets, weights = np.zeros(len(kinds), np.int64), np.zeros(len(kinds), np.float32)
    pools, picks, words, speakers, start = [], [], [], [], 0
    for example in batch:
        quiet = start + np.flatnonzero(example.owners == NOBODY)
        targets[quiet], weights[quiet] = KINDS.index(QUIET), 0.6
        for index, (kind, word, speaker) in enumerate(example.parts):
            rows = start + np.flatnonzero(example.owners == index)
            if len(rows):
                # A short bark counts for nearly as much as a long moo.
                targets[rows], weights[rows] = LABELS.index(kind), (20 / len(rows)) ** 0.5
                pools.append(np.bincount(rows, minlength=len(kinds)) / len(rows))
                picks.append(rows[np.linspace(0, len(rows) - 1, 12).round().astype(int)])
                words.append(word)
                speakers.append(speaker)
        start += len(example.owners)
    pool = torch.from_numpy(np.array(pools, np.float32))
    named = np.flatnonzero(np.array(speakers) != "")
    errors = kind_errors(kinds, torch.from_numpy(targets))
    return torch.stack(
        [
            (errors * torch.from_numpy(weights)).sum() / weights.sum(),
            pull_together(likenesses(sounds[torch.from_numpy(np.array(picks))]), words, 0.05),
            pull_together(cosines(pool[named] @ voices), [speakers[index] for index in named], 0.1),
        ]
    )


def train(data: list[Example]) -> Head:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    voiced = torch.from_numpy(np.concatenate([each.layers[each.owners >= 0] for each in data[::10]])).float()
    head = Head(voiced.mean(dim=0), voiced.std(dim=0))
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 2e-3, total_steps=EPOCHS * (len(data) // BATCH), pct_start=0.15
    )
    for epoch in range(EPOCHS):
        seen = []
        for batch in batches(data, rng):
            loss = losses(head, batch)
            optimiser.zero_grad()
            loss.sum().backward()
            optimiser.step()
            schedule.step()
            seen.append(loss.detach())
        print(f"pass {epoch + 1}: kinds, sounds, voices {torch.stack(seen).mean(dim=0).numpy().round(3)}", flush=True)
    return head


if __name__ == "__main__":
    torch.set_num_threads(1)
    train(examples(*map(Path, sys.argv[1:4]))).save(FOLDER)
