"""Loads an exported model back into its torch network, so that training can go on from the shipped weights."""

from itertools import pairwise
from pathlib import Path

import onnx
import torch
from torch import nn


@torch.no_grad()
def load_exported(net: nn.Module, path: Path, sample: torch.Tensor) -> None:
    """Export folds each batch norm into its convolution. A `sample` batch gives the statistics to unfold it."""
    graph = onnx.load(path).graph
    stored = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in stored:
            # Weights are quantised about zero, with one scale for each output.
            steps, scale = (stored[name] for name in node.input[:2])
            stored[node.output[0]] = steps * scale.reshape(-1, *[1] * (steps.ndim - 1))
    following = dict(pairwise(net.modules()))
    hooks = []
    for node in (node for node in graph.node if node.op_type in ("Conv", "Gemm") and len(node.input) == 3):
        layer = net.get_submodule(_module_path(node.name))
        weight, bias = (stored[name] for name in node.input[1:])
        if isinstance(norm := following.get(layer), nn.BatchNorm2d):
            hooks.append(_unfold(layer, norm, weight, bias))
        else:
            layer.weight.copy_(weight)
            layer.bias.copy_(bias)
    net.eval()(sample)
    for hook in hooks:
        hook.remove()
    net.train()


def _unfold(
    conv: nn.Conv2d, norm: nn.BatchNorm2d, weight: torch.Tensor, bias: torch.Tensor
) -> torch.utils.hooks.RemovableHandle:
    # Filters keep the size that they start with, so that the learning rate means what it usually does.
    size = conv.weight.flatten(1).norm(dim=1).mean() / weight.flatten(1).norm(dim=1).clamp(min=1e-6)
    conv.weight.copy_(weight * size[:, None, None, None])

    def calibrate(_: nn.Module, inputs: tuple[torch.Tensor]) -> None:
        norm.running_mean.copy_(inputs[0].mean((0, 2, 3)))
        norm.running_var.copy_(inputs[0].var((0, 2, 3)))
        norm.weight.copy_((norm.running_var + norm.eps).sqrt() / size)
        norm.bias.copy_(bias + norm.running_mean / size)

    return norm.register_forward_pre_hook(calibrate)


def _module_path(node: str) -> str:
    """`/stages/stages.4/stages.4.0/conv1/Conv` is `stages.4.0.conv1`."""
    return ".".join(part for part, after in pairwise(node.split("/")[1:]) if not after.startswith(f"{part}."))
