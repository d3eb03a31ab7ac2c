"""Programs that some tests need. `start.py test` installs them."""

import os
import shutil

import pytest


def lacking(tool):
    """Skip the test; but fail it under CI, where a skip would hide that nothing was tested."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {tool}")


def require(program):
    if not shutil.which(program):
        lacking(program)


def needs(program):
    """A mark for tests that run the program. Under CI they run without it too, and fail."""
    return pytest.mark.skipif(not (shutil.which(program) or os.environ.get("CI")), reason=f"needs {program}")
