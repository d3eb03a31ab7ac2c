"""One answer for a whole clip."""

from dataclasses import dataclass, replace

import numpy as np

from cocotaki.audio import Samples
from cocotaki.audio.hearing.energy import passages_of
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.observations import Heard

_SURE = 0.6
_BEYOND_DOUBT = 0.85


@dataclass(frozen=True, slots=True)
class ClipAnswer:
    voice: bool
    call: str | None
    confidence: float  # of the call; with none, that there was no known call
    speaker: str | None
    utterances: list[Heard]


def answer_for_clip(samples: Samples, recogniser: Recogniser) -> ClipAnswer:
    """A word to the referee is no call, but one that was taught is named like one."""
    answer = answer_for_utterances(
        [heard for passage in passages_of(samples) for heard, _ in recogniser.utterances(passage)]
    )
    words = ((heard.words.get(word, 0), word) for heard in answer.utterances for word in recogniser.taught_words)
    chance, word = max(words, default=(0, None))
    return replace(answer, call=word, confidence=chance) if answer.call is None and chance >= _SURE else answer


def answer_for_utterances(utterances: list[Heard]) -> ClipAnswer:
    """Each utterance counts by its length, but a call beyond doubt outweighs whatever is said around it."""
    spoken = [heard for heard in utterances if heard.calls.get(NOISE, 0) < 0.5]
    if not spoken:
        return ClipAnswer(False, None, min((heard.calls[NOISE] for heard in utterances), default=1.0), None, utterances)
    clear = [heard for heard in spoken if _is_beyond_doubt(heard)]
    counted = clear or spoken
    lengths = [heard.until - heard.at for heard in counted]
    calls = sorted({call for heard in counted for call in heard.calls} - {TALK, NOISE})
    odds = {call: float(np.average([heard.calls.get(call, 0) for heard in counted], weights=lengths)) for call in calls}
    best = max(odds, key=odds.__getitem__, default=None)
    speaker = counted[int(np.argmax(lengths))].speaker
    if best and odds[best] >= _SURE:
        return ClipAnswer(True, best, odds[best], speaker, utterances)
    return ClipAnswer(True, None, max(0.0, 1 - sum(odds.values())), speaker, utterances)


def _is_beyond_doubt(heard: Heard) -> bool:
    return heard.likeliest not in (TALK, NOISE) and heard.calls[heard.likeliest] > _BEYOND_DOUBT
