"""Train the YOLO card detector on freshly generated scenes and export it. See detector.md."""

import os

# ultralytics would otherwise send analytics and install packages by itself.
os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false")

from pathlib import Path

import numpy as np
import torch
import typer
from numpy.random import Generator
from ultralytics.cfg import get_cfg
from ultralytics.nn.tasks import OBBModel
from ultralytics.utils.ops import xyxyxyxy2xywhr

from cocotaki.datasets.cards.scenes import FOR_CARDS, Scene
from cocotaki.models import FOLDER
from cocotaki.models.backbone import as_rgb, pretrained_stages
from cocotaki.models.resume import load_exported
from cocotaki.models.training import DEVICE, Example, Examples, Pool, export, fit, quick_floats, relit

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


def train(
    data: Path,
    minutes: float = 8,
    run: Path = Path("runs"),
    start: Path | None = None,
    rate: float = 0.001,
    batch: int = 128,
    workers: int = 1,
    seed: int = 1,
) -> None:
    """Train, from START (an exported model) if given, and write RUN/detector.onnx."""
    pool, rng = Pool(Examples(data, FOR_CARDS, examples, seed), workers), np.random.default_rng(seed)
    net = OBBModel(str(FOLDER / "detector.yaml"), nc=1, verbose=False)
    net.args = get_cfg()
    if start:
        load_exported(net, start, as_rgb(pool.sample(batch)[0]).cpu())
    else:
        net.model[0].m.load_state_dict(pretrained_stages().state_dict())
    net.model[-1].dfl.requires_grad_(False)
    criterion = net.to(DEVICE, memory_format=torch.channels_last).train().init_criterion()

    def losses() -> dict[str, torch.Tensor]:
        (pictures, boxes), mirror = pool.sample(batch), rng.integers(len(MIRRORS))
        with quick_floats():
            guess = net(as_rgb(relit(pictures.flip(MIRRORS[mirror]))))
        guess |= {name: guess[name].float() for name in ("boxes", "scores", "angle")}
        picture, card = boxes[:, mirror, :, 2].nonzero(as_tuple=True)
        truth = {"batch_idx": picture.float(), "cls": 0.0 * picture, "bboxes": boxes[picture, mirror, card]}
        return dict(zip(("box", "card", "sides", "angle"), criterion(guess, truth)[0] / batch, strict=True))

    fit(net, pool, losses, minutes, rate)
    head = net.fuse(verbose=False).model[-1]
    head.export, head.dynamic, head.format = True, True, "onnx"
    export(net, run / "detector.onnx", "images", torch.zeros(1, 3, SIDE, SIDE), {2: "height", 3: "width"})


if __name__ == "__main__":
    typer.run(train)
