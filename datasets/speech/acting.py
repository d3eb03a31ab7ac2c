"""Turns a synthesiser's flat reading into a person playing an animal: drawn out, sung, bleated, whispered."""

from dataclasses import dataclass

import numpy as np
import parselmouth
from parselmouth.praat import call

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import resample
from cocotaki.datasets.speech.room import trimmed

_PACES = 9


@dataclass(frozen=True)
class Person:
    voice: str
    size: float  # formants are scaled by this: about 1.25 for a child made from a woman's voice
    pitch: float  # Hz


@dataclass(frozen=True)
class Manner:
    stretch: float = 1.0  # of the voiced parts
    tune: tuple[float, ...] = ()  # semitones above the person's pitch, evenly spread; empty keeps the reading's own
    bleat: float = 0.0  # depth of a tremble, 0 to 1
    held: float | None = None  # where most of the stretch falls, from 0 to 1; otherwise it is even


def some_manner(rng: np.random.Generator, long: bool, bleat: bool = False) -> Manner:
    rise = rng.uniform(-3, 10)
    return Manner(
        stretch=rng.uniform(1.2, 4.0) if long else rng.uniform(0.6, 1.4),
        tune=tuple(rise + rng.normal(0, rng.uniform(0.5, 3.5), 4)),
        bleat=rng.uniform(0.2, 1) if rng.random() < (0.6 if bleat else 0.05) else 0.0,
    )


def again(manner: Manner, rng: np.random.Generator) -> Manner:
    """The same person's next take: alike, never the same."""
    tune = np.array(manner.tune) + rng.normal(0, 1.5) + rng.normal(0, 1, len(manner.tune))
    return Manner(manner.stretch * float(np.exp(rng.normal(0, 0.2))), tuple(tune), manner.bleat * rng.uniform(0.5, 1))


def _paces(stretch: float, held: float | None) -> np.ndarray:
    if held is None or stretch <= 1:
        return np.full(_PACES, stretch)
    bump = np.exp(-(((np.linspace(0, 1, _PACES) - held) / 0.25) ** 2))
    return 1 + (stretch - 1) * bump / bump.mean()


def act(reading: Samples, person: Person, manner: Manner, rng: np.random.Generator) -> Samples:
    said = trimmed(reading)
    # Praat cuts off what it has drawn out at three times the length that it was given.
    spare = max(0, round(len(said) * (manner.stretch * person.size / 3 - 1)))
    sound = parselmouth.Sound(np.pad(said, (800, 800 + spare)).astype(float), RATE)
    manipulation = call(sound, "To Manipulation", 0.01, 65, 450)
    pitches = call(manipulation, "Extract pitch tier")
    count = call(pitches, "Get number of points")
    if count < 3:
        return said
    first, last = (call(pitches, "Get time from index", point) for point in (1, count))
    # Resampling at the end moves the formants, and with them pitch and pace, which are allowed for here.
    pitch, tremble = person.pitch / person.size, rng.uniform(6, 11)
    if manner.tune:
        curve = np.polyfit(np.linspace(0, 1, len(manner.tune)), manner.tune, len(manner.tune) - 1)
        terms = [
            f"({weight}) * ((x - {first}) / {last - first}) ^ {power}"
            for power, weight in enumerate(curve[:-1][::-1], 1)
        ]
        terms += [
            f"({curve[-1]})",
            f"{manner.bleat} * sin({2 * np.pi * tremble * manner.stretch} * x)",
            "randomGauss(0, 0.12)",
        ]
        call(pitches, "Formula", f"min(750, {pitch} * 2 ^ (({' + '.join(terms)}) / 12))")
    else:
        call(pitches, "Multiply frequencies", 0, sound.duration, pitch / call(pitches, "Get mean (points)", 0, 0))
    call([pitches, manipulation], "Replace pitch tier")
    durations = call("Create DurationTier", "pace", 0, sound.duration)
    stretch = min(manner.stretch, 2.0 / (last - first)) if manner.stretch > 1 else manner.stretch
    inside = zip(np.linspace(first + 0.01, last - 0.005, _PACES), _paces(stretch, manner.held), strict=True)
    for time, factor in ((first, 1), *inside, (last, 1)):
        call(durations, "Add point", time, factor * person.size)
    call([durations, manipulation], "Replace duration tier")
    acted = resample(call(manipulation, "Get resynthesis (overlap-add)").values[0], RATE * person.size)
    shake = 1 - 0.4 * manner.bleat * (1 + np.sin(2 * np.pi * tremble * np.arange(len(acted)) / RATE))
    return trimmed((acted * shake).astype(np.float32))
