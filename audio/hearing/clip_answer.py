"""One answer for a whole clip."""

from dataclasses import dataclass, field, replace

import numpy as np

from cocotaki.audio import Samples
from cocotaki.audio.hearing.energy import passages_of
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.observations import Heard, Odds

_SURE = 0.6
_BEYOND_DOUBT = 0.85


@dataclass(frozen=True, slots=True)
class ClipAnswer:
    voice: bool
    call: str | None
    confidence: float  # of the call; with none, that there was no known call
    speaker: str | None
    utterances: list[Heard]
    odds: Odds = field(default_factory=dict)  # as `Heard.calls`, for all its voice

    def odds_of(self, call: str) -> float:
        return self.odds.get(call, 0)

    @property
    def unnamed(self) -> float:
        """That it is a call which the ears do not know."""
        return 1 - sum(self.odds.values())


def answer_for_clip(samples: Samples, recogniser: Recogniser) -> ClipAnswer:
    """A word to the referee is no call, but one that was taught is named like one."""
    answer = answer_for_utterances(
        [heard for passage in passages_of(samples) for heard, _ in recogniser.utterances(passage)]
    )
    words = ((heard.words.get(word, 0), word) for heard in answer.utterances for word in recogniser.taught_words)
    chance, word = max(words, default=(0, None))
    return replace(answer, call=word, confidence=chance) if answer.call is None and chance >= _SURE else answer


def answer_for_utterances(utterances: list[Heard]) -> ClipAnswer:
    """Each utterance counts by its length and loudness, but a call beyond doubt outweighs what is said around it."""
    spoken = [heard for heard in utterances if heard.calls.get(NOISE, 0) < 0.5]
    if not spoken:
        return ClipAnswer(False, None, min((heard.calls[NOISE] for heard in utterances), default=1.0), None, utterances)
    clear = [heard for heard in spoken if _is_beyond_doubt(heard)]
    counted = clear or spoken
    weights = [(heard.until - heard.at) * 10 ** ((heard.margin or 0) / 20) for heard in counted]
    names = sorted({name for heard in counted for name in heard.calls})
    odds = {name: float(np.average([each.calls.get(name, 0) for each in counted], weights=weights)) for name in names}
    calls = {name: chance for name, chance in odds.items() if name not in (TALK, NOISE)}
    best = max(calls, key=calls.__getitem__, default=None)
    speaker = counted[int(np.argmax(weights))].speaker
    if best and calls[best] >= _SURE:
        return ClipAnswer(True, best, calls[best], speaker, utterances, odds)
    return ClipAnswer(True, None, max(0.0, 1 - sum(calls.values())), speaker, utterances, odds)


def _is_beyond_doubt(heard: Heard) -> bool:
    return heard.likeliest not in (TALK, NOISE) and heard.calls[heard.likeliest] > _BEYOND_DOUBT
