"""Keeps libraries from reporting to their makers."""

import os


def forbid_telemetry() -> None:
    """Call it before importing onnxruntime, piper or huggingface_hub: they look only once, while they load."""
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
