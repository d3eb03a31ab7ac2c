"""A full disk."""

from contextlib import contextmanager

import pytest


@contextmanager
def room_for(size):
    """Files cannot grow past this size, which a program cannot tell from a full disk."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
