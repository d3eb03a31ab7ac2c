"""Which devices the pages use, where a family's choice leaves it open."""

from functools import cache

from cocotaki.app.devices.browser.station import PAGE, PHONE
from cocotaki.app.devices.rig import USUAL, Rig


@cache
def has_pyaudio() -> bool:
    try:
        import pyaudio  # noqa: F401
    except ImportError:  # also when PortAudio has gone from under it
        return False
    return True


def microphone_for(chosen: str | None) -> str | None:
    return PAGE if chosen == USUAL and not has_pyaudio() else chosen


def speaker_for(chosen: str, rig: Rig) -> str:
    """This computer speaks while the phone is away. Otherwise nobody would hear that it is."""
    if chosen == USUAL or (chosen == PHONE and not rig.stations[PHONE].speaker.able):
        return USUAL if has_pyaudio() else PAGE
    return chosen
