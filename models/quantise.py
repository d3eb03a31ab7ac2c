"""Turn a trained card or hand model into 8-bit integers, which makes it faster and a quarter as large."""

from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import onnx
import typer
from onnxruntime import quantization

from cocotaki.datasets.cards.real_parts import RealParts
from cocotaki.datasets.cards.scenes import FOR_CARDS, FOR_HANDS, Scene, SceneMaker
from cocotaki.models.tensors import crop_around

SCENES = 120
# The last layers give pixels and odds, which need finer steps, and they cost little.
KEPT_EXACT = ("/model.8/", "/head/head.4/", "/out/", "/fingers/fingers.3/")


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, name: str, data: Path) -> None:
        maker = SceneMaker(0, FOR_HANDS if name == "pictures" else FOR_CARDS, RealParts.load(data))
        self._feeds = ({name: batch} for _ in range(SCENES) if len(batch := _as_input(name, maker.scene())))

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def _as_input(name: str, scene: Scene) -> np.ndarray:
    if name == "images":
        return cv2.dnn.blobFromImage(scene.picture, 1 / 255, swapRB=True)
    if name == "crops":
        return np.array([crop_around(scene.picture, corners)[0] for corners in scene.cards[:1]])
    return scene.picture[None]


def quantise(data: Path, source: Path, target: Path) -> None:
    """Write the model SOURCE, quantised, to TARGET. Scenes made from DATA show how large its values get."""
    with TemporaryDirectory() as folder:
        prepared = Path(folder) / source.name
        quantization.quant_pre_process(source, prepared, skip_symbolic_shape=True)
        graph = onnx.load(prepared).graph
        quantization.quantize_static(
            prepared,
            target,
            Calibration(graph.input[0].name, data),
            op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool", "Resize"],
            nodes_to_exclude=[node.name for node in graph.node if node.name.startswith(KEPT_EXACT)],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            # Seven bits for weights: eight overflow on processors that lack VNNI.
            reduce_range=True,
        )


if __name__ == "__main__":
    typer.run(quantise)
