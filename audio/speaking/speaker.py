"""The referee's voice through the loudspeaker, without ever holding up the game."""

import contextlib
import queue
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from cocotaki.audio import Samples
from cocotaki.audio.speaking.delivery import Delivery
from cocotaki.audio.speaking.outlet import Outlet, SoundCard
from cocotaki.audio.speaking.speech import Synthesiser, in_one_breath, sentences_of, spoken_language
from cocotaki.audio.tunes import Tune
from cocotaki.common.supervision import supervise
from cocotaki.referee.errors import DeviceError
from cocotaki.referee.wording.messages import ENGLISH, in_english

_CACHED_SENTENCES, _PREPARED_SENTENCES = 400, 300
_IDLE_SECONDS, _RETRY_SECONDS, _CLOSING_SECONDS = 0.05, 5.0, 5.0


@dataclass(frozen=True, slots=True)
class Spoken:
    """What began to play at `at`. There are no samples if it could not be spoken."""

    at: float
    samples: Samples
    # Settled only if it is broken off, with the number of samples that were played.
    cut: Future[int] = field(default_factory=Future)


@dataclass(frozen=True, slots=True, eq=False)
class _Order:
    text: str = ""
    gives_way: bool = False
    tune: Tune = Tune.SLIP
    spoken: Future[Spoken] = field(default_factory=Future)
    cut_short: threading.Event = field(default_factory=threading.Event)


class _Sentences:
    """Synthesised sentences. One that is ready never waits for one that is being made."""

    def __init__(self, load: Callable[[], Synthesiser]) -> None:
        self._load = load
        self.synthesiser: Synthesiser | None = None
        self._ready: OrderedDict[str, Samples] = OrderedDict()
        self._making = threading.Lock()

    def load(self) -> Synthesiser:
        with self._making:
            self.synthesiser = self.synthesiser or self._load()
            return self.synthesiser

    def get(self, sentence: str) -> Samples:
        with contextlib.suppress(KeyError):
            self._ready.move_to_end(sentence)
            return self._ready[sentence]
        synthesiser = self.load()
        with self._making:
            if sentence not in self._ready:
                try:
                    self._ready[sentence] = synthesiser.synthesise(sentence)
                except DeviceError:
                    raise
                except Exception as error:  # onnxruntime's errors share no base class
                    raise DeviceError(f"the voice cannot say '{sentence}': {error}") from error
            if len(self._ready) > _CACHED_SENTENCES:
                self._ready.popitem(last=False)
            return self._ready[sentence]


class Speaker:
    """A context manager that loads its voice, and opens and reopens its device, in the background.

    Leaving it cuts speech short, so `wait` first to hear the end.
    """

    def __init__(
        self,
        voice_folder: Path,
        clock: Callable[[], float] = time.monotonic,
        language: str = ENGLISH,
        outlet: Outlet | None = None,
    ) -> None:
        self._clock = clock
        self._sentences = _Sentences(lambda: Synthesiser(voice_folder, language))
        self._translated: Callable[[str], str] = (
            in_english if spoken_language(voice_folder, language) == ENGLISH else str
        )
        self.delivery = Delivery()
        self.working = False
        self.fault: str | None = None  # why nothing can be spoken
        self._tried_at = -_RETRY_SECONDS
        self.outlet = self._in_use = outlet or SoundCard()  # another one takes over after the present sentence
        self._to_say: queue.Queue[_Order] = queue.Queue()
        self._to_cue: queue.Queue[_Order] = queue.Queue()
        self._unfinished: list[_Order] = []
        self._sounding = threading.Lock()
        self._to_prepare: queue.Queue[str] = queue.Queue()
        self._closing = threading.Event()
        self._threads = [
            threading.Thread(target=supervise, args=(work, self._closing, self._fail), name=name, daemon=True)
            # The cue has a thread of its own, so that it never waits for a voice to load or a sentence to be made.
            for work, name in (
                (self._keep_speaking, "speaker"),
                (self._keep_preparing, "voice"),
                (self._keep_cueing, "cue"),
            )
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        for order in list(self._unfinished):
            order.cut_short.set()
        for thread in self._threads:
            thread.join(_CLOSING_SECONDS)

    @property
    def note(self) -> str | None:
        """For the parent, when the voice is not the natural one."""
        return self._sentences.synthesiser.note if self._sentences.synthesiser else None

    @property
    def speaking(self) -> bool:
        return bool(self._unfinished) and not self._closing.is_set()

    @property
    def prepared(self) -> bool:
        return self._to_prepare.unfinished_tasks == 0

    def say(self, text: str, gives_way: bool = False) -> Future[Spoken]:
        """Queue the text. The future is settled just before its first sound, or as soon as it fails.

        One that `gives_way` is broken off by `hush`, or cancelled if it has not begun.
        """
        return self._order(_Order(self._sayable(text), gives_way), self._to_say)

    def cue(self, tune: Tune = Tune.SLIP) -> Future[Spoken]:
        """Sound a tune ahead of all that is queued, once the words that are under way are over. A slip hushes."""
        spoken = self._order(_Order(tune=tune), self._to_cue)
        if tune is Tune.SLIP:
            self.hush()
        return spoken

    def hush(self) -> None:
        """Drop all words that give way."""
        for order in list(self._unfinished):
            if order.gives_way:
                order.cut_short.set()

    def prepare(self, texts: Iterable[str]) -> None:
        """Synthesise these in the background, so that they start at once. The last must not push the first out."""
        sentences = dict.fromkeys(sentence for text in texts for sentence in sentences_of(self._sayable(text)))
        for sentence in list(sentences)[:_PREPARED_SENTENCES]:
            self._to_prepare.put(sentence)

    def wait(self) -> None:
        while self.speaking and self._threads[0].is_alive():
            time.sleep(0.02)

    def release(self) -> None:
        """Close the device until there is something to say."""
        self._in_use.release()

    def _order(self, order: _Order, orders: queue.Queue[_Order]) -> Future[Spoken]:
        self._unfinished.append(order)
        orders.put(order)
        return order.spoken

    def _sayable(self, text: str) -> str:
        return self.delivery.respelt(self._translated(text))

    def _fail(self, cause: str) -> None:
        self.working, self.fault = False, f"the voice has failed ({cause})"
        with contextlib.suppress(Exception):  # the fault is in the log already, and may well be the device's
            self.release()

    def _keep_preparing(self) -> None:
        self._sentences.load()
        while not self._closing.is_set():
            # A sentence that is needed now goes first.
            if self.speaking or self.fault or self._to_prepare.empty():
                self._closing.wait(_IDLE_SECONDS)
                continue
            try:
                with contextlib.suppress(DeviceError):  # `say` reports it
                    self._sentences.get(self._to_prepare.get())
            finally:
                self._to_prepare.task_done()

    def _keep_speaking(self) -> None:
        while not (self._closing.is_set() and self._to_say.empty()):
            if self.outlet is not self._in_use:
                self.release()
                self._in_use, self.working, self.fault, self._tried_at = self.outlet, False, None, -_RETRY_SECONDS
            if not self.working and time.monotonic() - self._tried_at >= _RETRY_SECONDS:
                try:
                    self._attempt(None)
                finally:
                    self._tried_at = time.monotonic()
            self._carry_out(self._to_say, self._attempt)
        self.release()

    def _keep_cueing(self) -> None:
        while not (self._closing.is_set() and self._to_cue.empty()):
            self._carry_out(self._to_cue, self._chime)

    def _carry_out(self, orders: queue.Queue[_Order], work: Callable[[_Order], None]) -> None:
        try:
            order = orders.get(timeout=_IDLE_SECONDS)
        except queue.Empty:
            return
        try:
            work(order)
        finally:
            if order.gives_way and order.cut_short.is_set() and not self._closing.is_set():
                order.spoken.cancel()
            if not order.spoken.done():
                order.spoken.set_result(Spoken(self._clock(), np.zeros(0, np.float32)))
            self._unfinished.remove(order)
            orders.task_done()

    def _chime(self, order: _Order) -> None:
        with self._noting_faults():
            self._play(order, order.tune.samples)

    def _attempt(self, order: _Order | None) -> None:
        """Without an order, only find out whether speaking would work."""
        if self._closing.is_set() or (order and order.cut_short.is_set()):
            return
        with self._noting_faults():
            self._in_use.open()
            if order is None:
                if self._sentences.load().note:
                    self._sentences.get("Cocotaki.")  # the system may have no voice either
            elif len(words := in_one_breath(order.text, self._sentences.get)):
                while self._to_cue.unfinished_tasks and not self._closing.is_set():
                    time.sleep(_IDLE_SECONDS / 5)
                self._play(order, words)
            self.working, self.fault = True, None

    def _play(self, order: _Order, sound: Samples) -> None:
        samples = self.delivery.volume * sound
        with self._sounding:
            if self._closing.is_set() or order.cut_short.is_set():
                return
            self._in_use.open()
            played = self._in_use.play(
                samples, lambda: order.spoken.set_result(Spoken(self._clock(), samples)), order.cut_short
            )
            if order.cut_short.is_set() and order.spoken.done() and played < len(samples):
                order.spoken.result().cut.set_result(played)

    @contextlib.contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except (DeviceError, OSError) as error:
            self.working = False
            self.fault = str(error) if isinstance(error, DeviceError) else f"the speaker has stopped ({error})"
            self.release()
