"""A stream of samples in; what was heard, and when nothing could be, out."""

import math
from collections import OrderedDict, deque
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, TypeVar

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.clips import TABLE
from cocotaki.audio.hearing.calibration import fitted, rounded
from cocotaki.audio.hearing.energy import FRAME, FRAME_SECONDS, MAX_FRAMES, Gate, Passage, seconds
from cocotaki.audio.hearing.matching import Example
from cocotaki.audio.hearing.noise_gate import GatedSilence, NoiseGate
from cocotaki.audio.hearing.own_cue import CueFilter
from cocotaki.audio.hearing.own_voice import Frame, OwnVoice
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.audio.hearing.running import finished
from cocotaki.audio.hearing.slaps import Slaps
from cocotaki.audio.hearing.troubles import Trouble, Troubles
from cocotaki.audio.played import PlayedCalls
from cocotaki.audio.tunes import Tune
from cocotaki.audio.voices import Take, Voices
from cocotaki.referee.cards import NOISE
from cocotaki.referee.observations import Deaf, Heard, Sound

Cause = Literal["own-voice", "no-signal"]

_SHORTEST_DROPOUT = 0.2
_LONGEST_DEAF = 1.0  # a longer span is reported in parts, so that `settled` keeps moving
_REMEMBERED = 100
_LONGEST_CALL = 3.0  # seconds; more is talk, which is not kept
_AROUND = 2 * FRAME  # of a kept call, so that its edges are heard again as they were
_PLAIN_UNDER_OWN_VOICE = 0.8
_BESIDE = 0.1  # seconds
# Nothing in talk that never stops says whether it is a player's or a television's, so the odds are even.
_PLAYERS_SHARE_OF_BACKGROUND = 0.5

Timed = TypeVar("Timed", bound=Heard | Deaf)


class Listener:
    """Not thread-safe. The stream starts at time 0, and the way it is cut into chunks changes nothing."""

    def __init__(self, voices: Voices, played: Iterable[Take] = ()) -> None:
        """`played` are from earlier games, the oldest first, in place of those that the voices have."""
        self._played = PlayedCalls(voices, list(played) or voices.played)
        self.voices = self._played.voices
        self._recogniser = Recogniser(self.voices)
        self._earlier = {take.examples[0] for take in self._played.takes}
        self._gate, self._noise_gate, self._silence = Gate(), NoiseGate(), GatedSilence()
        self._slaps, self._troubles = Slaps(), Troubles()
        self._remainder = np.zeros(0, np.float32)
        self._own_voice, self._cue = OwnVoice(), CueFilter()
        self._spoken_over: deque[float] = deque(maxlen=2 * MAX_FRAMES)  # the times of such frames
        self._judged, self._settled = 0, 0.0
        self._deaf: Deaf | None = None
        self._deaf_until = -math.inf
        self._examples: OrderedDict[float, tuple[Example, Samples]] = OrderedDict()

    @property
    def settled(self) -> float:
        """Every utterance and deaf span that starts before this time has been reported."""
        settled = min(self._gate.settled, self._deaf.at) if self._deaf else self._gate.settled
        self._settled = max(self._settled, min(settled, self._silence.settled))
        return self._settled

    @property
    def trouble(self) -> Trouble | None:
        """What has made hearing harder for some time now; the worst, if there are several."""
        return self._troubles.worst(self._gate.settled)

    @property
    def slaps(self) -> list[float]:
        """The times of the latest short, sharp noises, such as a card makes on the pile."""
        return list(self._slaps.times)

    @property
    def confirmed(self) -> list[Take]:
        """The calls of this stream that are worth keeping, the oldest first."""
        return [take for take in self._played.takes if take.examples[0] not in self._earlier]

    def feed(self, samples: Samples) -> list[Sound]:
        stream = np.concatenate([self._remainder, samples], dtype=np.float32)
        whole = len(stream) - len(stream) % FRAME
        self._remainder = stream[whole:]
        frames = (frame for raw in stream[:whole].reshape(-1, FRAME) for frame in self._own_voice.push(raw))
        return [sound for frame in frames for sound in self._judge(frame)]

    def flush(self) -> list[Sound]:
        """The stream has ended: report what is still open."""
        held = [sound for frame in self._own_voice.flush() for sound in self._judge(frame)]
        unproved = self._silence.end(seconds(self._judged), by_sound=False)
        return [*held, *unproved, *self._close_deaf(), *self._hear(self._gate.flush())]

    def own_voice(self, at: float, samples: Samples) -> None:
        """The referee starts to play `samples` at about `at`. Say so before feeding the sound that holds them."""
        if len(samples):
            self._own_voice.expect(at, samples)

    def own_voice_cut(self, count: int) -> None:
        """The latest announcement was broken off after this many samples."""
        self._own_voice.cut(count)

    def own_cue(self, at: float, tune: Tune = Tune.SLIP) -> None:
        """The referee starts to play this tune at about `at`. Say so before feeding the sound that holds it."""
        self._cue.expect(at, tune)

    def lose_microphone(self) -> None:
        """The device is known to be gone, so the silence that follows is not a noise gate's."""
        self._noise_gate = NoiseGate()

    def take_of(self, heard: Heard) -> Take | None:
        """A recent utterance, unless it is too long for a call."""
        example, samples = self._examples.get(heard.at, (None, ()))
        if example is None or len(samples) > _LONGEST_CALL * RATE:
            return None
        return Take(heard.likeliest, TABLE, np.asarray(samples), (example,))

    def confirm(self, heard: Heard, call: str | None, speaker: str = TABLE) -> None:
        """Learn that a recent utterance was `call`. A later label replaces it, and None removes it."""
        if (take := self.take_of(heard)) is None:
            return
        self._played.remove(take.examples[0])
        if call:
            self._played.add(replace(take, call=call, speaker=speaker))
        if (voices := self._played.voices).played != self.voices.played:
            self.voices, self._recogniser = voices, Recogniser(voices)

    def _judge(self, frame: Frame) -> list[Sound]:
        at = seconds(self._judged)
        self._judged += 1
        dead = self._noise_gate.is_dead(frame.raw)
        samples = self._cue.passed(at, frame.raw if frame.cleaned is None else frame.cleaned)
        self._slaps.push(samples)
        self._troubles.note_frame(at, samples)
        if self._noise_gate.is_at_work:
            self._troubles.note_gate(at)
        is_drowned = frame.hides is not None and self._troubles.could_hide_a_call(frame.hides)
        cause: Cause | None = "own-voice" if is_drowned else "no-signal" if dead else None
        unproved = self._silence.shut(at) if self._noise_gate.is_shut else self._silence.end(at, by_sound=not dead)
        sounds: list[Sound] = [*unproved]
        if self._deaf and (self._deaf.cause != cause or at - self._deaf.at >= _LONGEST_DEAF):
            sounds += self._close_deaf()
        if cause:
            self._deaf = Deaf(self._deaf.at if self._deaf else at, seconds(self._judged), cause)
        if frame.hides is not None:
            self._spoken_over.append(at)
        if frame.cleaned is None:
            return sounds + self._hear(self._gate.skip())
        sounds += self._hear(self._gate.push(samples, is_room=frame.hides is None and not self._cue.is_on))
        return sounds + self._hear_early()

    def _close_deaf(self) -> list[Sound]:
        deaf, self._deaf = self._deaf, None
        if deaf is None or (deaf.until - deaf.at < _SHORTEST_DROPOUT and deaf.at != self._deaf_until):
            return []
        self._deaf_until = deaf.until
        return [deaf]

    def _hear_early(self) -> list[Sound]:
        """A call that is plainly whole need not wait out the pause that "Hello... Your Majesty" may hold."""
        if (passage := self._gate.pausing) and self._recogniser.is_whole(passage):
            return self._hear(self._gate.flush())
        if (passage := self._gate.running) is None:
            return []
        over, until = finished(self._recogniser.utterances(passage), seconds(passage.start + len(passage.levels)))
        self._gate.mark_told(until)
        return self._report(passage, over)

    def _hear(self, passages: list[Passage]) -> list[Sound]:
        return [sound for passage in passages for sound in self._report(passage, self._recogniser.utterances(passage))]

    def _report(self, passage: Passage, utterances: list[tuple[Heard, Example]]) -> list[Sound]:
        sounds: list[Sound] = []
        for heard, example in utterances:
            start, end = (round(at * RATE) - passage.start * FRAME for at in (heard.at, heard.until))
            self._examples[heard.at] = example, passage.samples[max(0, start - _AROUND) : end + _AROUND]
            sounds += self._weighed(heard, passage.samples[start:end])
        while len(self._examples) > _REMEMBERED:
            self._examples.popitem(last=False)
        return sounds

    def _weighed(self, heard: Heard, samples: Samples) -> list[Sound]:
        shared = [at for at in self._spoken_over if heard.at - _BESIDE <= at < heard.until + _BESIDE]
        is_beneath = len(shared) * FRAME_SECONDS > (heard.until - heard.at) / 2 + _BESIDE
        if not is_beneath:
            self._troubles.note(heard, samples)
            if self._troubles.is_murmur(heard, samples):
                return []
        if shared:
            return _beside_own_voice(heard, is_beneath)
        if self._troubles.is_background(heard, samples):
            # A call that a player may have made beneath it is no less likely.
            return [replace(_discounted(heard, _PLAYERS_SHARE_OF_BACKGROUND), present=heard.present)]
        return [heard]


def _beside_own_voice(heard: Heard, is_beneath: bool) -> list[Sound]:
    """A plain call is a child's. Anything else may be a rest of the referee's voice, or a call that this has spoilt."""
    kept, unclear = _discounted(heard, fitted().beside_own_voice), Deaf(heard.at, heard.until, "own-voice")
    if max(heard.present.values(), default=0) > _PLAIN_UNDER_OWN_VOICE:
        return [kept]
    is_word = max(heard.words.values(), default=0) > _PLAIN_UNDER_OWN_VOICE
    return [unclear] if is_beneath and not is_word else [unclear, kept]


def _discounted(heard: Heard, share: float) -> Heard:
    """Only this share of such sounds are what they seem. The others are nobody's."""
    calls = {call: share * odds for call, odds in heard.calls.items()}
    calls[NOISE] = calls.get(NOISE, 0) + 1 - share
    present = {call: round(share * odds, 6) for call, odds in heard.present.items()}
    return replace(heard, calls=rounded(calls), present=present, speaker=None)


class LateListener(Listener):
    """Its first sample is at `start`, and all times that it gives and takes count from the game's beginning."""

    def __init__(self, voices: Voices, start: float, played: Iterable[Take] = ()) -> None:
        super().__init__(voices, played)
        self._late_by = start

    @property
    def settled(self) -> float:
        return super().settled + self._late_by

    @property
    def slaps(self) -> list[float]:
        return [at + self._late_by for at in super().slaps]

    def feed(self, samples: Samples) -> list[Sound]:
        return [_moved(sound, self._late_by) for sound in super().feed(samples)]

    def flush(self) -> list[Sound]:
        return [_moved(sound, self._late_by) for sound in super().flush()]

    def own_voice(self, at: float, samples: Samples) -> None:
        super().own_voice(at - self._late_by, samples)

    def own_cue(self, at: float, tune: Tune = Tune.SLIP) -> None:
        super().own_cue(at - self._late_by, tune)

    def take_of(self, heard: Heard) -> Take | None:
        return super().take_of(_moved(heard, -self._late_by))


def _moved(sound: Timed, seconds: float) -> Timed:
    return replace(sound, at=round(sound.at + seconds, 3), until=round(sound.until + seconds, 3))
