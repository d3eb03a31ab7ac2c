"""Where the measured data lies. It is not part of the project, so tests that need it skip without it."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("COCOTAKI_SAMPLES") or Path(__file__).resolve().parents[2] / "shared")


def sample(name):
    path = FOLDER / name
    if not path.exists():
        pytest.skip(f"needs {name} in the samples folder; set COCOTAKI_SAMPLES")
    return path
