"""Train the card detector on freshly generated scenes and export it. See detector.md."""

import os

# ultralytics would otherwise send analytics and install packages by itself.
os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false")

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import cv2
import numpy as np
import torch
import typer
from ultralytics import YOLO
from ultralytics.data.dataset import YOLODataset
from ultralytics.models.yolo.obb import OBBTrainer
from ultralytics.utils.ops import xyxyxyxy2xywhr

from cocotaki.datasets.cards.real_parts import RealParts
from cocotaki.datasets.cards.scenes import SceneMaker
from cocotaki.models import FOLDER
from cocotaki.models.backbone import pretrained_stages, quick_floats
from cocotaki.models.resume import load_exported

SIDE = 192
DESIGN = str(FOLDER / "detector.yaml")
SCENES = {"train": 3200, "val": 96}


class Scenes(torch.utils.data.Dataset):
    """Every read draws a new scene, so no picture is seen twice."""

    collate_fn = staticmethod(YOLODataset.collate_fn)
    labels: ClassVar[list[Any]] = []

    def __init__(self, maker: SceneMaker, length: int) -> None:
        self.maker, self.length = maker, length

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> dict[str, Any]:
        scene = self.maker.scene()
        count = len(scene.cards)
        boxes = xyxyxyxy2xywhr(torch.from_numpy(scene.cards.reshape(-1, 8))) if count else torch.zeros(0, 5)
        boxes[:, :4] /= SIDE
        return {
            "img": torch.from_numpy(np.ascontiguousarray(scene.picture[..., ::-1].transpose(2, 0, 1))),
            "bboxes": boxes,
            "cls": torch.zeros(count, 1),
            "batch_idx": torch.zeros(count),
            "im_file": f"{index}.jpg",
            "ori_shape": (SIDE, SIDE),
            "ratio_pad": ((1.0, 1.0), (0, 0)),
        }


def train(
    data: Path,
    minutes: float = 90,
    run: Path = Path("runs/detector"),
    start: str = DESIGN,
    rate: float = 0.001,
    seed: int = 0,
) -> None:
    """Train from START (a model description, a checkpoint or an exported model) and write RUN/detector.onnx."""
    cv2.setNumThreads(1)
    real = RealParts.load(data)

    class Trainer(OBBTrainer):
        def get_dataset(self) -> dict[str, Any]:
            return {"train": "train", "val": "val", "nc": 1, "names": {0: "card"}, "channels": 3}

        def build_dataset(self, img_path: str, mode: str = "train", batch: int | None = None) -> Scenes:
            return Scenes(SceneMaker(2 * seed + (mode == "val"), SIDE, real), SCENES[mode])

        def get_model(self, cfg: Any = None, weights: Any = None, verbose: bool = True) -> Any:
            model = super().get_model(cfg, weights, verbose)
            if weights is None and hasattr(model.model[0], "m"):
                model.model[0].m.load_state_dict(pretrained_stages().state_dict())
            if start.endswith(".onnx"):
                scenes = self.build_dataset("")
                load_exported(model, Path(start), torch.stack([scenes[n]["img"] for n in range(96)]) / 255)
            return model.to(memory_format=torch.channels_last)

        def _setup_train(self) -> None:
            super()._setup_train()
            # Only now, so that the averaged copy, which is what gets saved, stays as it is.
            self.model.model[0].forward = _quick(self.model.model[0].forward)

        def final_eval(self) -> None:
            """Skipped: it wants a data set on disk, and the figures that count come from real photos."""

    YOLO(DESIGN if start.endswith(".onnx") else start, task="obb").train(
        trainer=Trainer,
        data="scenes",
        time=minutes / 60,
        imgsz=SIDE,
        batch=16,
        nbs=16,
        optimizer="AdamW",
        lr0=rate,
        lrf=0.02,
        warmup_epochs=0.3,
        warmup_bias_lr=0,
        # The first stages already know edges and textures, and skipping their gradients nearly doubles the speed.
        freeze=[f"0.m.{stage}" for stage in (0, 1, 4)] if "yolo11" not in start else None,
        close_mosaic=0,
        amp=False,
        plots=False,
        device="cpu",
        project=run.resolve().parent,
        name=run.name,
        exist_ok=True,
    )
    export(run / "weights" / "last.pt", run / "detector.onnx")


def _quick(forward: Callable[[torch.Tensor], torch.Tensor]) -> Callable[[torch.Tensor], torch.Tensor]:
    def quick(pictures: torch.Tensor) -> torch.Tensor:
        with quick_floats():
            return forward(pictures.contiguous(memory_format=torch.channels_last)).float()

    return quick


def export(checkpoint: Path, target: Path) -> None:
    shutil.move(YOLO(checkpoint).export(format="onnx", imgsz=SIDE, dynamic=True, simplify=True), target)


if __name__ == "__main__":
    typer.run(train)
