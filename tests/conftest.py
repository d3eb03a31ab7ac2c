import os

# As in the command itself; idle threads only slow the tests down.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")

import pytest
from hypothesis import Phase, settings

from cocotaki.app.storage import home, unsaved

pytest_plugins = ["sounds"]

# Without shrinking, which takes minutes on a whole game.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, phases=[Phase.generate])
settings.load_profile("seeded")
FETCHED_VOICE = home.speech_folder()


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test touches the user's decks and sessions. The voice is shared, if the set-up has fetched it."""
    folder = tmp_path / "home"
    folder.mkdir()
    if FETCHED_VOICE.is_dir() and os.name != "nt":
        (folder / FETCHED_VOICE.name).symlink_to(FETCHED_VOICE)
    monkeypatch.setenv("COCOTAKI_HOME", str(folder))
    yield folder
    unsaved.give_up()
