"""Whether the warm-up turns down a real take of the wrong call, and keeps one of the right call."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from cocotaki.app.bench.spotting import Lessons, levelled
from cocotaki.app.setup.warm_up import Prompt, WarmUp
from cocotaki.audio import RATE
from cocotaki.audio.hearing.acoustics import echoed, hiss
from cocotaki.audio.voices import Take, Voices
from cocotaki.datasets.speech.recordings import Utterance

_OFFERED = 10  # takes of each call, by each speaker
_ASKED = "dog"


def figures(lessons: Lessons) -> Iterator[str]:
    """The family has taught every call but the one that is asked for."""
    rng, kept, offered = np.random.default_rng(0), Counter[str](), Counter[str]()
    for lesson, rest in lessons:
        known = Voices.from_takes((take.word, take.speaker, take.samples) for take in lesson).takes
        for call in sorted({take.word for take in rest}):
            for take in [each for each in rest if each.word == call][:_OFFERED]:
                for asked in (call, _ASKED) if call in ("cow", "cat") else (call,):
                    case = "the right call" if asked == call else f"a {call} for the {asked}"
                    offered[case] += 1
                    kept[case] += _is_kept(take, asked, known, rng)
    yield "real takes kept in the warm-up: " + ", ".join(f"{case} {kept[case]} of {offered[case]}" for case in offered)


def _is_kept(take: Utterance, asked: str, known: tuple[Take, ...], rng: np.random.Generator) -> bool:
    sound = echoed(np.pad(levelled(take.samples), (round(1.2 * RATE), round(1.2 * RATE))), rng, direct_db=9)
    others = [each for each in known if each.call != asked]
    warm_up = WarmUp([Prompt(take.speaker, asked)], others, {each.call for each in known})
    warm_up.hear(sound / max(1, 1.2 * np.abs(sound).max()) + 0.001 * hiss(len(sound), rng))
    return warm_up.prompt is None
