"""Speak announcements into a private PulseAudio while listening to it, then make one call, and print what was heard.

python tests/audio/devices/loudspeaker_loop.py COUNT VOICE_FOLDER
"""

import json
import queue
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np

from cocotaki.audio import RATE
from cocotaki.audio.devices.microphone import Microphone
from cocotaki.audio.hearing.acoustics import hiss
from cocotaki.audio.listener import Listener
from cocotaki.audio.speaking.speaker import Speaker
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech.bank import clip_bank

NAMES = ["Ann", "Ben", "Cy", "Dee", "Eve"]
REASONS = [
    "say last card.",
    "red cards are silent. Take four.",
    "say Hello Your Majesty.",
    "the cow says moo.",
    "your turn.",
]


def play(samples, path):
    path.write_bytes(samples.astype("<f4").tobytes())
    return subprocess.Popen(
        ["pacat", "--raw", "--format=float32le", f"--rate={RATE}", "--channels=1", "--latency-msec=100", path]
    )


def run(count, voice_folder, scratch):
    listener, starts, sounds = Listener(Voices.builtin()), queue.SimpleQueue(), []
    room = play(0.002 * hiss(RATE * (20 + 6 * count), np.random.default_rng(0)), scratch / "room")
    try:
        with Speaker(voice_folder) as speaker, Microphone() as microphone:
            counted = 0

            def listen(seconds):
                nonlocal counted
                until = time.monotonic() + seconds
                while time.monotonic() < until:
                    samples = microphone.read(0.1)
                    while not starts.empty():
                        said = starts.get().result()
                        listener.own_voice(said.at - microphone.started, said.samples)
                    counted += len(samples)
                    sounds.extend(listener.feed(samples))

            listen(1.5)
            for name, reason in islice(cycle(product(NAMES, REASONS)), count):
                speaker.say(f"{name}, {reason}").add_done_callback(starts.put)
                speaker.wait()
                listen(1.0)
            listen(1.0)
            called = time.monotonic() - microphone.started
            play(clip_bank()["greeting"][0], scratch / "call").wait()
            listen(1.0)
            behind = time.monotonic() - microphone.started - counted / RATE
    finally:
        room.terminate()
        room.wait()
    sounds += listener.flush()
    heard = [asdict(sound) for sound in sounds if sound.kind == "heard"]
    return {
        "heard_before_the_call": [each for each in heard if each["until"] < called],
        "heard_after": [each for each in heard if each["until"] >= called],
        "deaf_seconds": {
            cause: sum(sound.until - sound.at for sound in sounds if getattr(sound, "cause", "") == cause)
            for cause in ("own-voice", "no-signal")
        },
        "behind_seconds": behind,
        "note": speaker.note,
    }


if __name__ == "__main__":
    if "--inside" in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps(run(int(sys.argv[1]), Path(sys.argv[2]), Path(folder))))
    else:
        sys.path.append(str(Path(__file__).parents[2]))
        from pulse import pulse_room

        with pulse_room() as environment:
            sys.exit(subprocess.run([sys.executable, *sys.argv, "--inside"], env=environment).returncode)
