"""ImageNet weights for the ResNet-18 stages that the card and hand models start from."""

import torch
import torchvision
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406])
IMAGENET_DEVIATION = torch.tensor([0.229, 0.224, 0.225])


def pretrained_stages() -> torch.nn.Sequential:
    """The stem and three stages, taking RGB from 0 to 1 as ultralytics supplies it."""
    net = torchvision.models.resnet18()
    del net.layer4, net.avgpool, net.fc
    stored = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
    net.load_state_dict({name: stored[name] for name in net.state_dict()})
    with torch.no_grad():
        net.conv1.weight /= IMAGENET_DEVIATION[:, None, None]
        net.bn1.running_mean += (net.conv1.weight * IMAGENET_MEAN[:, None, None]).sum((1, 2, 3))
    return torch.nn.Sequential(*net.children())


def as_rgb(pictures: torch.Tensor) -> torch.Tensor:
    """From OpenCV's pictures to what the stages take."""
    return pictures.flip(3).permute(0, 3, 1, 2).float() / 255
