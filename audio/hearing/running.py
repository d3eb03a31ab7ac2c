"""Which part of a sound that is still going on can be reported already."""

from dataclasses import replace

from cocotaki.audio.hearing.matching import Example
from cocotaki.audio.hearing.troubles import NO_SIGN_OF_A_CALL, sign_of_a_call
from cocotaki.referee.observations import Heard

# Seconds. A call may go on after a shorter pause, and the beginning of a greeting may pass for talk for this long.
_PAUSE, _UNDECIDED = 0.52, 1.0
_SHORTEST_TALK = 1.0  # a shorter piece could hide no call, though the talk that it was cut from can


def finished(utterances: list[tuple[Heard, Example]], now: float) -> tuple[list[tuple[Heard, Example]], float]:
    """The utterances that no further sound will change, and the time up to which they are all that there is."""
    calls = [heard.until for heard, _ in utterances if _may_matter(heard) and heard.until <= now - _PAUSE]
    until, over = round(max([now - _UNDECIDED, *calls]), 2), []
    for heard, example in utterances:
        if heard.until <= until:
            over.append((heard, example))
        elif _may_matter(heard) or until - heard.at < _SHORTEST_TALK:
            return over, min(until, heard.at)
        else:
            return [*over, (replace(heard, until=until), example)], until
    return over, until


def _may_matter(heard: Heard) -> bool:
    return max([sign_of_a_call(heard), *heard.words.values()]) > NO_SIGN_OF_A_CALL
