"""One answer for a whole clip."""

from dataclasses import dataclass

import numpy as np

from cocotaki.audio import Samples
from cocotaki.audio.energy import passages_of
from cocotaki.audio.recogniser import Recogniser
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.observations import Heard

_SURE = 0.6


@dataclass(frozen=True, slots=True)
class Verdict:
    voice: bool
    call: str | None
    confidence: float  # of the call; with none, that there was no known call
    speaker: str | None
    utterances: tuple[Heard, ...]


def verdict_on(samples: Samples, recogniser: Recogniser) -> Verdict:
    """Each utterance counts by its length. Of two different calls, the longer is named."""
    found = [pair for passage in passages_of(samples) for pair in recogniser.utterances(passage)]
    utterances = tuple(heard for heard, _ in found)
    spoken = [(heard, len(example.sounds)) for heard, example in found if heard.calls.get(NOISE, 0) < 0.5]
    if not spoken:
        return Verdict(False, None, min((heard.calls[NOISE] for heard in utterances), default=1.0), None, utterances)
    lengths = [length for _, length in spoken]
    calls = {call for heard, _ in spoken for call in heard.calls} - {TALK, NOISE}
    odds = {
        call: float(np.average([heard.calls.get(call, 0) for heard, _ in spoken], weights=lengths)) for call in calls
    }
    best = max(sorted(odds), key=odds.__getitem__, default=None)
    speaker = max(spoken, key=lambda pair: pair[1])[0].speaker
    if best and odds[best] >= _SURE:
        return Verdict(True, best, odds[best], speaker, utterances)
    return Verdict(True, None, max(0.0, 1 - sum(odds.values())), speaker, utterances)
