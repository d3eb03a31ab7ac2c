"""Real calls in a stream: how faint they may be, how soon they are reported, and what the cue does to them."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from cocotaki.app.bench.spotting import Lessons, in_turn, levelled, listen
from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.acoustics import echoed, hiss
from cocotaki.audio.hearing.energy import FRAME
from cocotaki.audio.listener import Listener
from cocotaki.audio.tunes import Tune
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech.recordings import Utterance
from cocotaki.datasets.speech.room import hum, overdriven
from cocotaki.referee.observations import Heard

NOISES: dict[str, Callable[[int, np.random.Generator], Samples]] = {
    "white": lambda count, rng: hiss(count, rng, 0),
    "pink": hiss,
    "rumble": lambda count, rng: hiss(count, rng, -6),
    "hum": lambda count, rng: hum(count, rng) + 0.2 * hiss(count, rng),
}
_ROOM = 0.003  # RMS; a levelled call is 30 dB louder
_MARGINS = (-15, -9, -6, -3, -1, 1, 3, 6, 10, 20)


def margins(lessons: Lessons, table_noises: list[Utterance]) -> Iterator[str]:
    """A call that is lost has no margin, so each is heard loud first, and then turned down to a chosen margin."""
    rng, trials, false = np.random.default_rng(0), [], Counter[str]()
    for lesson, rest in lessons:
        voices = _taught(lesson)
        for noise in NOISES.values():
            stream, spans = in_turn([levelled(take.samples) for take in rest])
            wet, room = echoed(stream, rng), _ROOM * noise(len(stream), rng)
            loud = [
                max((each.margin or 0 for each in near), default=np.nan)
                for near in _by_span(listen(voices, wet + room), spans)
            ]
            wanted = rng.uniform(_MARGINS[0] + 3, _MARGINS[-1] - 5, len(spans))
            gains = np.repeat(np.nan_to_num(10 ** ((wanted - loud) / 20)), _shares(spans, len(wet)))
            heard = _by_span(listen(voices, gains * wet + room), spans)
            for take, margin, was, near in zip(rest, wanted, loud, heard, strict=True):
                trials += [(margin, _names(near, take.word), bool(near))] if was > 0 else []
            false["minutes"] += round(len(room) / RATE / 60)
            false["sounds"] += len(listen(voices, room))
    margin, named, noticed = np.array(trials).T
    for low, high in pairwise(_MARGINS):
        band = (low <= margin) & (margin < high)
        counts = f"of {band.sum()}, named {named[band].sum():.0f}, reported at all {noticed[band].sum():.0f}"
        yield f"real calls turned down to a margin of {low} to {high} dB, four room noises: {counts}"
    yield f"those noises alone: {false['sounds']} sounds in {false['minutes']} minutes"
    stream, spans = in_turn([levelled(each.samples) * 10 ** rng.uniform(-2, -1.2) for each in table_noises * 4])
    heard = _by_span(listen(Voices.builtin(), echoed(stream, rng) + _ROOM * hiss(len(stream), rng)), spans)
    voiced = sum(any(sum(each.calls.values()) < 0.5 for each in near) for near in heard)
    yield f"real table noises about as faint: of {len(spans)}, taken for an unnamed voice {voiced}"


def promptness(lessons: Lessons) -> Iterator[str]:
    """A call ends where it has fallen by 25 dB, before the room's echo is added."""
    rng, delays, split = np.random.default_rng(0), [], 0
    for lesson, rest in lessons:
        stream, spans = in_turn([levelled(take.samples) for take in rest])
        stream = echoed(stream, rng) + _ROOM * hiss(len(stream), rng)
        listener, told = Listener(_taught(lesson)), {}
        for start in range(0, len(stream), FRAME):
            for sound in listener.feed(stream[start : start + FRAME]):
                told[sound.at] = (start + FRAME) / RATE
        for at, until in spans:
            times = {time for begun, time in told.items() if at - 0.3 < begun < until}
            delays += [max(times) - until] if times else []
            split += len(times) > 1
    median, most = np.percentile(delays, [50, 90])
    yield (
        f"real calls, room, reported after their end: median {median:.2f} s, nine in ten by {most:.2f} s, "
        f"in two parts {split} of {len(delays)}"
    )


def under_the_cue(lessons: Lessons) -> Iterator[str]:
    """Each tune is twice as loud as the calls, up to 0.3 s late, and from a loudspeaker that distorts."""
    rng, counts = np.random.default_rng(0), Counter[str]()
    for lesson, rest in lessons:
        stream, spans = in_turn([levelled(take.samples) for take in rest])
        stream, voices = echoed(stream, rng) + _ROOM * hiss(len(stream), rng), _taught(lesson)
        trials = {"none": listen(voices, stream)}
        for tune in Tune:
            times = [at + rng.uniform(-0.5, 0.1) for at, _ in spans]
            trials[tune.name.lower()] = _heard_under(tune, times, stream, voices, rng)
        for name, sounds in trials.items():
            counts[name] += sum(map(_names, _by_span(sounds, spans), (take.word for take in rest)))
        counts["calls"] += len(rest)
    yield f"real calls named under each tune, room: {dict(counts)}"


def _heard_under(
    tune: Tune, times: list[float], stream: Samples, voices: Voices, rng: np.random.Generator
) -> list[Heard]:
    chimes, chime, heard = np.zeros_like(stream), overdriven(tune.samples, 4) * 4 / 3, []
    for at in times:
        part = chimes[round((at + rng.uniform(0, 0.3)) * RATE) :][: len(chime)]
        part += chime[: len(part)]
    listener, fed = Listener(voices), np.split(stream + echoed(chimes, rng), [round(at * RATE) for at in times])
    for piece, at in zip(fed, [*times, np.inf], strict=True):
        heard += [sound for sound in listener.feed(piece) if isinstance(sound, Heard)]
        listener.own_cue(at, tune)
    return heard


def _taught(lesson: list[Utterance]) -> Voices:
    return Voices.from_takes((take.word, take.speaker, take.samples) for take in lesson)


def _by_span(heard: list[Heard], spans: list[tuple[float, float]]) -> list[list[Heard]]:
    return [[each for each in heard if each.at < until and at < each.until] for at, until in spans]


def _shares(spans: list[tuple[float, float]], count: int) -> list[int]:
    """The samples from each span's start to the next one's."""
    return np.diff([0, *(round(at * RATE) for at, _ in spans[1:]), count]).tolist()


def _names(heard: list[Heard], call: str) -> bool:
    return any(max(each.calls.get(call, 0), each.present.get(call, 0)) > 0.5 for each in heard)
