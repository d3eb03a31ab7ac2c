"""Export the encoder of openai/whisper-tiny as `hearing-encoder.onnx`, with 8-bit weights and any length of input.

python -m cocotaki.models.export_hearing_encoder
"""

import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import nn
from transformers import WhisperFeatureExtractor, WhisperModel

from cocotaki.models import FOLDER

REVISION = "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"
MAX_POSITIONS = 400  # 8 s; Whisper's own 30 s window would cost forty times as much as a call needs
RANGE_BELS = 6.0


class Encoder(nn.Module):
    """Power spectra (10 ms frames, 201 bins) in; every layer's output (40 ms frames, 4, 384) out."""

    def __init__(self) -> None:
        super().__init__()
        self.whisper = WhisperModel.from_pretrained(
            "openai/whisper-tiny", revision=REVISION, attn_implementation="eager"
        ).encoder
        self.register_buffer("positions", self.whisper.embed_positions.weight[:MAX_POSITIONS].detach().clone())
        self.register_buffer("mel", torch.tensor(WhisperFeatureExtractor().mel_filters, dtype=torch.float32))

    def forward(self, power: torch.Tensor) -> torch.Tensor:
        hidden = self._convolved(self._bels(power))
        return self._layers(hidden + self.positions[: hidden.shape[0]], None)

    def of_many(self, powers: list[torch.Tensor], frames: int) -> torch.Tensor:
        """For training: sounds end to end, and then padding up to so many frames. Each attends only to itself."""
        with torch.autocast("cpu", enabled=False):
            bels = torch.cat([self._bels(power) for power in powers])
        hidden = self._convolved(nn.functional.pad(bels, (0, 0, 0, 4 * frames - len(bels))))
        lengths = [len(power) // 2 for power in powers]
        lengths += [len(hidden) - sum(lengths)] * (len(hidden) > sum(lengths))
        return self._layers(hidden + torch.cat([self.positions[:length] for length in lengths]), lengths)

    def save(self, folder: Path) -> None:
        export(self, torch.rand(200, 201), ["power", "layers"], folder / "hearing-encoder.onnx", exact=["/MatMul"])

    def _bels(self, power: torch.Tensor) -> torch.Tensor:
        bels = torch.log10((power @ self.mel).clamp(min=1e-12))
        # Relative to the loudest cell, so that neither distance nor microphone gain matters.
        return (bels - bels.max()).clamp(min=-RANGE_BELS) / 4 + 1.25

    def _convolved(self, bels: torch.Tensor) -> torch.Tensor:
        hidden = nn.functional.gelu(self.whisper.conv1(bels.T[None]))
        return nn.functional.gelu(self.whisper.conv2(hidden))[0].T.contiguous()

    def _layers(self, hidden: torch.Tensor, lengths: list[int] | None) -> torch.Tensor:
        layers = []
        for layer in self.whisper.layers:
            hidden = hidden + _attend(layer.self_attn, layer.self_attn_layer_norm(hidden), lengths)
            hidden = hidden + layer.fc2(nn.functional.gelu(layer.fc1(layer.final_layer_norm(hidden))))
            layers.append(nn.functional.layer_norm(hidden, (384,)))
        return torch.stack(layers, dim=1).reshape(-1, 2, 4, 384).mean(dim=1)


def _attend(attention: nn.Module, hidden: torch.Tensor, lengths: list[int] | None) -> torch.Tensor:
    query, key, value = (
        project(hidden).reshape(-1, 6, 64).transpose(0, 1)
        for project in (attention.q_proj, attention.k_proj, attention.v_proj)
    )
    if lengths is None:
        attended = (query @ key.transpose(1, 2) / 8).softmax(dim=-1) @ value
    else:
        with torch.autocast("cpu", enabled=False):  # 16 bits are slow for shapes that never recur
            sounds = (each[None].float().split(lengths, dim=2) for each in (query, key, value))
            attended = torch.cat(list(map(nn.functional.scaled_dot_product_attention, *sounds)), dim=2)[0]
    return attention.out_proj(attended.transpose(0, 1).reshape(-1, 384))


def export(module: nn.Module, example: torch.Tensor, names: list[str], path: Path, exact: list[str]) -> None:
    """Write a module of one input as quantised ONNX. `names` holds the input, then the outputs."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / "float.onnx"
        torch.onnx.export(
            module.eval(),
            (example,),
            draft,
            input_names=names[:1],
            output_names=names[1:],
            dynamic_axes={name: {0: f"{name}_frames"} for name in names},
            opset_version=17,
            dynamo=False,
        )
        # Seven bits of the eight: processors without VNNI overflow on the full range.
        quantize_dynamic(
            draft,
            path,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=exact,
        )


if __name__ == "__main__":
    Encoder().save(FOLDER)
