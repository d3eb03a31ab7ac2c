import pytest

from cocotaki.audio.listener import Listener
from cocotaki.audio.voices import Voices


@pytest.fixture(scope="session")
def taught(bank):
    calls = ["cow", "dog", "cat", "sheep", "frog", "greeting", "last card"]
    return Voices.from_takes((call, "table", take) for call in calls for take in bank[call][:2])


@pytest.fixture(scope="session")
def hear():
    """The utterances in a whole stream."""

    def utterances(voices, stream):
        listener = Listener(voices)
        return [sound for sound in listener.feed(stream) + listener.flush() if sound.kind == "heard"]

    return utterances
