"""Train the matcher on the frozen head. hearing.md gives the whole recipe.

python -m cocotaki.models.train_matcher READINGS.npz DATA_FOLDER [--minutes M] [--out FOLDER]
"""

from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from cocotaki.audio.hearing.encoder import KINDS, TELLING_FRAMES, encode
from cocotaki.datasets.speech.families import HABITS, TAUGHT_TAKES, Population
from cocotaki.datasets.speech.mixtures import LENGTHS, UNSURE, evening
from cocotaki.models.matcher import SOUND_SIZE, Matcher
from cocotaki.models.staged import DEVICE, Parts, checkpoints, drawn, export, options_of, staging

MOST_EVENINGS = 1500  # 3 MB each
EVENINGS_A_STEP = 12
PEAK_RATE = 4e-3

population_of = cache(Population)


def stage(readings: Path, data_folder: Path, seed: int) -> Parts:
    """One family's evening as the head hears it.

    The parts are the takes' sounds and kinds, then the sounds, kinds and labels of the mixtures of each of LENGTHS.
    """
    population, rng = population_of(readings, data_folder), np.random.default_rng(seed)
    staged = evening(population.family(rng), population.knocks, rng)
    takes = [encode(take)[rows] for take, rows in zip(staged.takes, staged.rows, strict=True)]
    taught = np.array([take.sounds for take in takes]), np.array([take.kinds.mean(axis=0) for take in takes])
    parts = [each.reshape(HABITS, TAUGHT_TAKES, *each.shape[1:]) for each in taught]
    for sounds, labels in staged.mixtures:
        frames = [encode(sound) for sound in sounds]
        parts += [
            np.array([each.sounds for each in frames]),
            np.array([each.kinds for each in frames]),
            labels,
        ]
    return parts


def losses(matcher: Matcher, ready: list[Parts], rng: np.random.Generator) -> torch.Tensor:
    """Of each frame, and of the highest, which thereby comes to mean "somewhere here"."""
    first = 2 + 3 * int(rng.integers(len(LENGTHS)))
    *taught, sounds, kinds, labels = drawn(ready, EVENINGS_A_STEP, [0, 1, *range(first, first + 3)], rng)
    # Calls that are left out stay in the mixtures, as calls that nobody taught.
    calls = torch.randperm(HABITS, device=DEVICE)[: rng.choice([2, 5, 8, 10, 10])]
    takes = torch.randperm(TAUGHT_TAKES, device=DEVICE)[: rng.choice([1, 2, 2, 2, 3])]
    scores = torch.vmap(matcher, randomness="different")(sounds, kinds, *(x[:, calls][:, :, takes] for x in taught))
    labels = labels[..., calls].mT
    is_there = (labels == 1).any(dim=-1)
    by_frame = functional.binary_cross_entropy_with_logits(scores, (labels == 1).float(), reduction="none")
    anywhere = functional.binary_cross_entropy_with_logits(scores.amax(dim=-1), is_there.float(), reduction="none")
    is_known = is_there | (labels == 0).all(dim=-1)
    return len(calls) / 7 * torch.stack([2 * (by_frame * (labels != UNSURE)).mean(), (anywhere * is_known).mean()])


def save(matcher: Matcher, folder: Path) -> None:
    inputs = {
        "sounds": torch.rand(1, 50, SOUND_SIZE),
        "kinds": torch.rand(1, 50, len(KINDS)),
        "take_sounds": torch.rand(5, 3, TELLING_FRAMES, SOUND_SIZE),
        "take_kinds": torch.rand(5, 3, len(KINDS)),
    }
    free = {"sounds": [1], "kinds": [1], "take_sounds": [0, 1], "take_kinds": [0, 1], "output": [1, 2]}
    export(matcher, inputs, free, folder / "hearing-matcher.onnx")


def main() -> None:
    options = options_of(__doc__, "readings", "data_folder", minutes=4)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    with staging(partial(stage, options.readings, options.data_folder), MOST_EVENINGS) as ready:
        matcher = Matcher().to(DEVICE)
        step = partial(losses, matcher, ready, np.random.default_rng(0))
        for _ in checkpoints({matcher: PEAK_RATE}, step, options.minutes):
            save(matcher, options.out)


if __name__ == "__main__":
    main()
