"""What macOS asks of a program that uses cameras. On other systems, nothing here does anything."""

import importlib
import sys
import threading
from functools import cache
from typing import Any

_NOT_DETERMINED = 0  # AVAuthorizationStatusNotDetermined


def notice_cameras() -> None:
    """The main thread must call this often: only its run loop learns that a camera has come or gone."""
    if sys.platform == "darwin" and threading.current_thread() is threading.main_thread():
        system = _avfoundation()
        system.NSRunLoop.currentRunLoop().runUntilDate_(system.NSDate.dateWithTimeIntervalSinceNow_(0))


def awaits_permission() -> bool:
    """Whether people have yet to say if the camera may be used. The first such call puts the question to them."""
    if sys.platform != "darwin":
        return False
    system = _avfoundation()
    if system.AVCaptureDevice.authorizationStatusForMediaType_(system.AVMediaTypeVideo) != _NOT_DETERMINED:
        return False
    _ask(system)
    return True


@cache
def _ask(system: Any) -> None:
    system.AVCaptureDevice.requestAccessForMediaType_completionHandler_(system.AVMediaTypeVideo, lambda _: None)


def _avfoundation() -> Any:
    return importlib.import_module("AVFoundation")
