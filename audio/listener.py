"""A stream of samples in; what was heard, and when nothing could be, out."""

from collections import OrderedDict, deque
from dataclasses import replace
from typing import Literal, TypeVar

import numpy as np

from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.calibration import fitted, rounded
from cocotaki.audio.hearing.energy import FRAME, FRAME_SECONDS, Gate, Passage, seconds
from cocotaki.audio.hearing.matching import Example
from cocotaki.audio.hearing.noise_gate import GatedSilence, NoiseGate
from cocotaki.audio.hearing.own_cue import CueFilter
from cocotaki.audio.hearing.own_voice import Announcement, Covered
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.audio.hearing.slaps import Slaps
from cocotaki.audio.hearing.troubles import Trouble, Troubles
from cocotaki.audio.voices import Voices
from cocotaki.referee.cards import NOISE
from cocotaki.referee.observations import Deaf, Heard, Sound

Cause = Literal["own-voice", "no-signal"]

_RECENT_FRAMES = 75
_SHORTEST_DROPOUT = 0.2
_LONGEST_DEAF = 1.0  # a longer span is reported in parts, so that `settled` keeps moving
_REMEMBERED = 100
_PLAIN_UNDER_OWN_VOICE = 0.8
# Nothing in talk that never stops says whether it is a player's or a television's, so the odds are even.
_PLAYERS_SHARE_OF_BACKGROUND = 0.5

Timed = TypeVar("Timed", bound=Heard | Deaf)


class Listener:
    """Not thread-safe. The stream starts at time 0, and the way it is cut into chunks changes nothing."""

    def __init__(self, voices: Voices) -> None:
        self._recogniser = Recogniser(voices)
        self._gate, self._noise_gate, self._silence = Gate(), NoiseGate(), GatedSilence()
        self._slaps, self._troubles = Slaps(), Troubles()
        self._remainder = np.zeros(0, np.float32)
        self._cue = CueFilter()
        self._recent: deque[Samples] = deque(maxlen=_RECENT_FRAMES)
        self._judged, self._settled = 0, 0.0
        self._announcements: list[Announcement] = []
        self._covered = Covered()
        self._deaf: Deaf | None = None
        self._reported: deque[Deaf] = deque(maxlen=16)
        self._examples: OrderedDict[float, Example] = OrderedDict()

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

    def feed(self, samples: Samples) -> list[Sound]:
        stream = np.concatenate([self._remainder, samples], dtype=np.float32)
        whole = len(stream) - len(stream) % FRAME
        self._remainder = stream[whole:]
        return [sound for frame in stream[:whole].reshape(-1, FRAME) for sound in self._judge(frame)]

    def flush(self) -> list[Sound]:
        """The stream has ended: report what is still open."""
        unproved = self._silence.end(seconds(self._judged), by_sound=False)
        return [*unproved, *self._close_deaf(), *self._hear(self._uncover() + self._gate.flush())]

    def own_voice(self, at: float, samples: Samples) -> None:
        """The referee starts to play `samples` at about `at`. Say so before feeding the sound that holds them."""
        if len(samples):
            self._announcements.append(Announcement(at, samples))

    def own_voice_cut(self, count: int) -> None:
        """The latest announcement was broken off after this many samples."""
        if self._announcements:
            self._announcements[-1].cut(count)

    def own_cue(self, at: float) -> None:
        """The referee starts to play its cue at about `at`. Say so before feeding the sound that holds it."""
        self._cue.expect(at)

    def lose_microphone(self) -> None:
        """The device is known to be gone, so the silence that follows is not a noise gate's."""
        self._noise_gate = NoiseGate()

    def confirm(self, heard: Heard, call: str | None) -> None:
        """Learn that a recent utterance was `call`, TALK or NOISE. A later label replaces it, and None removes it."""
        if example := self._examples.get(heard.at):
            self._recogniser.lexicon.learn(example, call, misheard=heard.likeliest != call)

    def _judge(self, frame: Samples) -> list[Sound]:
        at = seconds(self._judged)
        self._judged += 1
        dead, frame = self._noise_gate.is_dead(frame), self._cue.passed(at, frame)
        self._recent.append(frame)
        self._slaps.push(frame)
        speaking = self._speaking(at)
        self._troubles.note_frame(at, frame)
        if self._noise_gate.is_at_work:
            self._troubles.note_gate(at)
        cause: Cause | None = "own-voice" if speaking else "no-signal" if dead else None
        unproved = self._silence.shut(at) if self._noise_gate.is_shut else self._silence.end(at, by_sound=not dead)
        sounds: list[Sound] = [*unproved]
        if self._deaf and (self._deaf.cause != cause or at - self._deaf.at >= _LONGEST_DEAF):
            sounds += self._close_deaf()
        if cause:
            self._deaf = Deaf(self._deaf.at if self._deaf else at, seconds(self._judged), cause)
        if not speaking:
            sounds += self._hear(self._uncover() + self._gate.push(frame, is_room=not self._cue.is_on))
            return sounds + self._hear_early()
        self._covered.add(at, frame, speaking)
        return sounds + self._hear(self._uncover() if self._covered.is_too_long else [])

    def _uncover(self) -> list[Passage]:
        """Hear the frames that the referee spoke over, if its voice can be taken out of them."""
        passages = []
        for frame in self._covered.take():
            passages += self._gate.skip() if frame is None else self._gate.push(frame, is_room=False)
        return passages

    def _speaking(self, at: float) -> list[Announcement]:
        self._announcements = [each for each in self._announcements if at < each.until]
        if self._announcements and self._judged % 5 == 0:
            for announcement in self._announcements:
                announcement.locate(np.concatenate(self._recent), seconds(self._judged))
        return [announcement for announcement in self._announcements if announcement.covers(at)]

    def _close_deaf(self) -> list[Sound]:
        deaf, self._deaf = self._deaf, None
        if deaf is None:
            return []
        goes_on = bool(self._reported) and self._reported[-1].until == deaf.at
        if deaf.cause == "no-signal" and deaf.until - deaf.at < _SHORTEST_DROPOUT and not goes_on:
            return []
        self._reported.append(deaf)
        return [deaf]

    def _hear_early(self) -> list[Sound]:
        """A call that is plainly whole need not wait out the pause that "Hello... Your Majesty" may hold."""
        passage = self._gate.pausing
        if passage is None or not self._recogniser.is_whole(passage):
            return []
        return self._hear(self._gate.flush())

    def _hear(self, passages: list[Passage]) -> list[Sound]:
        sounds: list[Sound] = []
        for passage in passages:
            for heard, example in self._recogniser.utterances(passage):
                self._examples[heard.at] = example
                start = round(heard.at * RATE) - passage.start * FRAME
                sounds += self._weighed(heard, passage.samples[start : start + round((heard.until - heard.at) * RATE)])
        while len(self._examples) > _REMEMBERED:
            self._examples.popitem(last=False)
        return sounds

    def _weighed(self, heard: Heard, samples: Samples) -> list[Sound]:
        """What is left of the referee's voice is at most a murmur, so only a call or a word counts under it."""
        if self._shared_with_own_voice(heard, slack=0) > (heard.until - heard.at) / 2:
            is_plain = max([*heard.present.values(), *heard.words.values()], default=0) > _PLAIN_UNDER_OWN_VOICE
            return [_discounted(heard, fitted().beside_own_voice)] if is_plain else []
        self._troubles.note(heard, samples)
        if self._troubles.is_murmur(heard, samples):
            return []
        if self._shared_with_own_voice(heard, slack=2.5 * FRAME_SECONDS):
            return [_discounted(heard, fitted().beside_own_voice)]
        if self._troubles.is_background(heard, samples):
            # A call that a player may have made beneath it is no less likely.
            return [replace(_discounted(heard, _PLAYERS_SHARE_OF_BACKGROUND), present=heard.present)]
        return [heard]

    def _shared_with_own_voice(self, heard: Heard, slack: float) -> float:
        spans = (deaf for deaf in (*self._reported, self._deaf) if deaf and deaf.cause == "own-voice")
        return sum(max(0, min(heard.until, deaf.until + slack) - max(heard.at, deaf.at - slack)) for deaf in spans)


def _discounted(heard: Heard, share: float) -> Heard:
    """Only this share of such sounds are what they seem. The others are nobody's."""
    calls = {call: share * odds for call, odds in heard.calls.items()}
    calls[NOISE] = calls.get(NOISE, 0) + 1 - share
    present = {call: round(share * odds, 6) for call, odds in heard.present.items()}
    return replace(heard, calls=rounded(calls), present=present, speaker=None)


class LateListener(Listener):
    """Its first sample is at `start`, and all times that it gives and takes count from the game's beginning."""

    def __init__(self, voices: Voices, start: float) -> None:
        super().__init__(voices)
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

    def own_cue(self, at: float) -> None:
        super().own_cue(at - self._late_by)

    def confirm(self, heard: Heard, call: str | None) -> None:
        super().confirm(_moved(heard, -self._late_by), call)


def _moved(sound: Timed, seconds: float) -> Timed:
    return replace(sound, at=round(sound.at + seconds, 3), until=round(sound.until + seconds, 3))
