"""Tune the encoder and the head's kinds for a noisy table, from the head that is in this folder. See hearing.md.

python -m cocotaki.models.tune_hearing IMITATIONS.npz [--minutes M] [--out FOLDER]

The encoder hears a sound in a crowd, and must give what Whisper's own gives for that sound alone. That needs no labels,
so it holds for real voices too, and all that was trained on Whisper's layers can still read them.
"""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array
from torch import nn

from cocotaki.audio.hearing.encoder import KINDS, QUIET, spectra
from cocotaki.datasets.speech.crowds import UNCLEAR, Crowd, Pair
from cocotaki.datasets.speech.recordings import load_utterances
from cocotaki.models import FOLDER
from cocotaki.models.export_hearing_encoder import Encoder
from cocotaki.models.staged import checkpoints, options_of
from cocotaki.models.train_hearing import LABELS, Head, kind_errors

FRAMES_A_STEP = 1024
ENCODER_RATE, HEAD_RATE = 3e-4, 7e-4
LAYERS_WEIGHT, SOUNDS_WEIGHT, LIKENESS_WEIGHT = 2.0, 2.0, 30.0  # beside the kinds
_TEMPERATURE = 0.07


def stored_head(path: Path) -> Head:
    """With its weights as they were before they were rounded to 8 bits, or nearly."""
    stored = {each.name: torch.tensor(to_array(each)) for each in onnx.load(path).graph.initializer}
    for name in [each.removesuffix("_quantized") for each in stored if each.endswith("_quantized")]:
        # The export keeps no name for a layer that has no bias.
        plain = name.removesuffix("_Transposed") if name.endswith("_Transposed") else "sounds.weight"
        stored[plain] = (stored[f"{name}_quantized"] * stored[f"{name}_scale"]).T
    head = Head(stored["mean"], stored["spread"])
    head.load_state_dict({name: stored[name] for name in head.state_dict()})
    return head


def batches(imitations: Path) -> Iterator[list[Pair]]:
    rng, utterances = np.random.default_rng(0), load_utterances(imitations)
    crowd, batch = Crowd(utterances, rng), list[Pair]()
    while True:
        for index in rng.permutation(len(utterances)):
            pair = crowd.around(utterances[index])
            if sum(len(each.kinds) for each in [*batch, pair]) > FRAMES_A_STEP:
                yield batch
                batch = []
            batch.append(pair)


def losses(encoder: Encoder, head: Head, whisper: Encoder, before: Head, coming: Iterator[list[Pair]]) -> torch.Tensor:
    batch = next(coming)
    with torch.autocast("cpu", torch.bfloat16):
        with torch.no_grad():
            wanted = whisper.of_many([torch.from_numpy(spectra(each.alone)) for each in batch], FRAMES_A_STEP)
        layers = encoder.of_many([torch.from_numpy(spectra(each.crowded)) for each in batch], FRAMES_A_STEP)
        scores = head.kind_scores(head.thinned(layers)).float()
        sounds, wanted_sounds = head.sounds_of(layers).float(), before.sounds_of(wanted).float()

    def rows(parts: list[np.ndarray]) -> torch.Tensor:
        values = np.concatenate(parts)
        return torch.from_numpy(np.pad(values, (0, FRAMES_A_STEP - len(values))))

    # A short bark counts for nearly as much as a long moo.
    front = rows([each.is_foreground * (20 / max(1, each.is_foreground.sum())) ** 0.5 for each in batch])
    quiet = rows([each.kinds == QUIET for each in batch])
    others = rows([(each.kinds != UNCLEAR) & ~each.is_foreground for each in batch])
    names = rows([np.array([LABELS.index(kind or KINDS[0]) for kind in each.kinds]) for each in batch])
    return torch.stack(
        [
            _mean(kind_errors(scores, names), front + 0.4 * others),
            LAYERS_WEIGHT * _mean(((layers - wanted) / head.spread).square().mean(dim=(1, 2)), front + 0.1 * quiet),
            SOUNDS_WEIGHT * _mean(1 - (sounds * wanted_sounds).sum(dim=1), front),
            *_apart(sounds[front > 0], wanted_sounds[front > 0], front[front > 0]),
        ]
    )


def _apart(sounds: torch.Tensor, wanted: torch.Tensor, weights: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Different sounds must stay as unlike as they were. A network in doubt would give the same average for all."""
    alike = wanted @ wanted.T
    picked, right = ((each / _TEMPERATURE).log_softmax(dim=1) for each in (sounds @ wanted.T, alike))
    errors = (sounds @ sounds.T - alike).square().mean(dim=1)
    return _mean((right.exp() * (right - picked)).sum(dim=1), weights) / 2, LIKENESS_WEIGHT * _mean(errors, weights)


def _mean(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return ((values * weights).sum() / weights.sum()).float()


def main() -> None:
    options = options_of(__doc__, "imitations", minutes=24)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    encoder, head = Encoder(), stored_head(FOLDER / "hearing-head.onnx")
    whisper, before = (deepcopy(each).requires_grad_(False) for each in (encoder, head))
    step = partial(losses, encoder, head, whisper, before, batches(options.imitations))
    kinds = nn.ModuleList([head.inlet, head.context, head.kinds])
    rates: dict[nn.Module, float] = {encoder: ENCODER_RATE, head.sounds: ENCODER_RATE, kinds: HEAD_RATE}
    for _ in checkpoints(rates, step, options.minutes):
        encoder.save(options.out)
        head.save(options.out)


if __name__ == "__main__":
    main()
