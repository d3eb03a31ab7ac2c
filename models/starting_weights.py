"""The weights that training starts from: ImageNet's for the ResNet-18 stages, or those of a shipped model."""

from itertools import pairwise
from pathlib import Path

import onnx
import torch
import torchvision
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn

REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"  # of the ResNet on the hub
IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406])
IMAGENET_DEVIATION = torch.tensor([0.229, 0.224, 0.225])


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


def pretrained_stages() -> torch.nn.Sequential:
    """The stem and three stages, taking RGB from 0 to 1 as ultralytics supplies it."""
    net = torchvision.models.resnet18()
    del net.layer4, net.avgpool, net.fc
    stored = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors", revision=REVISION))
    net.load_state_dict({name: stored[name] for name in net.state_dict()})
    with torch.no_grad():
        net.conv1.weight /= IMAGENET_DEVIATION[:, None, None]
        net.bn1.running_mean += (net.conv1.weight * IMAGENET_MEAN[:, None, None]).sum((1, 2, 3))
    return torch.nn.Sequential(*net.children())


def as_rgb(pictures: torch.Tensor) -> torch.Tensor:
    """From OpenCV's pictures to what the stages take."""
    return pictures.flip(3).permute(0, 3, 1, 2).float() / 255
