"""The shipped ONNX weights, and the scripts that train them.

The scripts may import `datasets` and `audio`. Loading weights, which is all that playing does, imports neither.
"""

from functools import cache
from pathlib import Path

from cocotaki.common.privacy import forbid_telemetry

forbid_telemetry()

import onnxruntime  # noqa: E402

FOLDER = Path(__file__).parent
# One search of a whole picture takes a hundred times the memory of their usual work, and an arena never gives it back.
SEARCHERS = ("detector", "refiner")


@cache
def load(name: str) -> onnxruntime.InferenceSession:
    """The model `name`.onnx, on one thread: camera, microphone and voice share a small laptop."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = name not in SEARCHERS
    onnxruntime.disable_telemetry_events()  # Windows' own tracing goes by this switch
    return onnxruntime.InferenceSession(FOLDER / f"{name}.onnx", options, providers=["CPUExecutionProvider"])
