"""Train the YOLO card detector on freshly generated scenes and export it. See detector.md."""

import os

# ultralytics would otherwise send analytics and install packages by itself.
os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false")


import numpy as np
import torch
from numpy.random import Generator
from ultralytics.cfg import get_cfg
from ultralytics.nn.tasks import OBBModel
from ultralytics.utils.ops import xyxyxyxy2xywhr

from cocotaki.datasets.cards.scenes import FOR_CARDS, Scene
from cocotaki.models import FOLDER
from cocotaki.models.starting_weights import as_rgb, load_exported, pretrained_stages
from cocotaki.models.training import DEVICE, Example, Run, export, fit, main, quick_floats, relit

SIDE = FOR_CARDS.side
MOST_CARDS = 12
MIRRORS = ((), (1,), (2,), (1, 2))  # the axes of a batch that are flipped


def examples(scene: Scene, _: Generator) -> list[Example]:
    """The picture, and its turned boxes in each mirror image."""
    boxes = np.zeros((len(MIRRORS), MOST_CARDS, 5), np.float32)
    for mirrored, axes in zip(boxes, MIRRORS, strict=True):
        cards = np.where([2 in axes, 1 in axes], SIDE - 1 - scene.cards, scene.cards)[:MOST_CARDS]
        if len(cards):
            mirrored[: len(cards)] = xyxyxyxy2xywhr(cards.reshape(-1, 8))
    boxes[..., :4] /= SIDE
    return [(scene.picture, boxes)]


def train(run: Run) -> None:
    net = OBBModel(str(FOLDER / "detector.yaml"), nc=1, verbose=False)
    net.args = get_cfg()
    if run.start:
        load_exported(net, run.start, as_rgb(run.sample()[0]).cpu())
    else:
        net.model[0].m.load_state_dict(pretrained_stages().state_dict())
    net.model[-1].dfl.requires_grad_(False)
    criterion = net.to(DEVICE, memory_format=torch.channels_last).train().init_criterion()

    def losses() -> dict[str, torch.Tensor]:
        (pictures, boxes), mirror = run.sample(), run.rng.integers(len(MIRRORS))
        with quick_floats():
            guess = net(as_rgb(relit(pictures.flip(MIRRORS[mirror]))))
        guess |= {name: guess[name].float() for name in ("boxes", "scores", "angle")}
        picture, card = boxes[:, mirror, :, 2].nonzero(as_tuple=True)
        truth = {"batch_idx": picture.float(), "cls": 0.0 * picture, "bboxes": boxes[picture, mirror, card]}
        return dict(zip(("box", "card", "sides", "angle"), criterion(guess, truth)[0] / run.batch, strict=True))

    fit(net, run, losses)
    head = net.fuse(verbose=False).model[-1]
    head.export, head.dynamic, head.format = True, True, "onnx"
    export(net, run.target, "images", torch.zeros(1, 3, SIDE, SIDE), {2: "height", 3: "width"})


if __name__ == "__main__":
    main("detector", train, FOR_CARDS, examples, rate=0.001, batch=128, seed=1)
