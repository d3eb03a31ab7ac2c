"""The shipped encoder and head in torch, so that what reads them can be trained on many sounds at once."""

from typing import NamedTuple

import onnx
import torch
from onnx import numpy_helper
from torch.nn import functional

from cocotaki.models import FOLDER

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
RANGE_BELS = 6.0


class Encoded(NamedTuple):
    """As `encoder.Frames`, for many sounds of one length."""

    mel: torch.Tensor
    layers: torch.Tensor
    kinds: torch.Tensor
    sounds: torch.Tensor


class Frozen:
    def __init__(self) -> None:
        self.whisper, self.head = _weights("hearing-encoder"), _weights("hearing-head")
        self._window = torch.hann_window(400, device=DEVICE)

    @torch.no_grad()
    def encode(self, samples: torch.Tensor) -> Encoded:
        """From (sound, sample), in whole frames."""
        windows = functional.pad(samples.float(), (120, 120)).unfold(1, 400, 160)
        mel = mel_of(torch.fft.rfft(windows * self._window).abs() ** 2, self.whisper["mel"])
        with torch.autocast(DEVICE, enabled=DEVICE == "cuda"):
            layers = (self._layers(mel) - self.head["mean"].flatten()) / self.head["spread"].flatten()
            kinds, sounds = self._kinds(layers[..., 384:]), layers @ self.head["/sounds"]
        return Encoded(mel, layers, kinds.float(), functional.normalize(sounds.float(), dim=-1))

    def _layers(self, mel: torch.Tensor) -> torch.Tensor:
        weights, hidden, layers = self.whisper, mel.mT, []
        for step in (1, 2):
            kernel, bias = (weights[f"whisper.conv{step}.{part}"] for part in ("weight", "bias"))
            hidden = functional.gelu(functional.conv1d(hidden, kernel, bias, stride=step, padding=1))
        hidden = hidden.mT + weights["positions"][: hidden.shape[-1]]
        for index in range(4):
            hidden = self._layer(hidden, index)
            layers.append(functional.layer_norm(hidden, (384,)))
        return torch.cat(layers, -1).unflatten(1, (-1, 2)).mean(dim=2)

    def _layer(self, hidden: torch.Tensor, index: int) -> torch.Tensor:
        weights, layer = self.whisper, f"whisper.layers.{index}"

        def normed(name: str) -> torch.Tensor:
            scale, bias = (weights[f"{layer}.{name}_layer_norm.{part}"] for part in ("weight", "bias"))
            return functional.layer_norm(hidden, (384,), scale, bias)

        def linear(values: torch.Tensor, name: str) -> torch.Tensor:
            matrix = weights[f"/{name.split('.')[-1]}_{index}".removesuffix("_0")]
            return functional.linear(values, matrix.T, weights.get(f"{layer}.{name}.bias"))

        asked = normed("self_attn")
        heads = (linear(asked, f"self_attn.{part}_proj").unflatten(-1, (6, 64)).transpose(1, 2) for part in "qkv")
        attended = functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
        hidden = hidden + linear(attended, "self_attn.out_proj")
        return hidden + linear(functional.gelu(linear(normed("final"), "fc1")), "fc2")

    def _kinds(self, late: torch.Tensor) -> torch.Tensor:
        head = self.head
        hidden = functional.gelu(late @ head["/inlet"] + head["inlet.bias"]).mT
        for index, step in enumerate((1, 3, 8)):
            kernel, bias = (head[f"context.{index}.{part}"] for part in ("weight", "bias"))
            hidden = hidden + functional.gelu(functional.conv1d(hidden, kernel, bias, padding=step, dilation=step))
        return functional.linear(hidden.mT, head["kinds.weight"], head["kinds.bias"]).softmax(dim=-1)


def mel_of(power: torch.Tensor, filters: torch.Tensor) -> torch.Tensor:
    """Relative to the loudest cell, so that neither distance nor microphone gain matters."""
    bels = torch.log10((power @ filters).clamp(min=1e-12))
    return (bels - bels.amax(dim=(-2, -1), keepdim=True)).clamp(min=-RANGE_BELS) / 4 + 1.25


def _weights(name: str) -> dict[str, torch.Tensor]:
    """Quantised matrices lose their names in the export, so they go by the name of their node."""
    graph = onnx.load(FOLDER / f"{name}.onnx").graph
    stored = {each.name: torch.tensor(numpy_helper.to_array(each), device=DEVICE) for each in graph.initializer}
    for node in graph.node:
        if node.op_type == "MatMulInteger":
            matrix = node.input[1].removesuffix("_quantized")
            stored[node.name.rpartition("/")[0]] = stored[f"{matrix}_quantized"] * stored[f"{matrix}_scale"]
    return stored
