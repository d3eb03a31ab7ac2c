"""The natural voice is downloaded when people ask, and only then."""

from pathlib import Path

import pytest
from command import run

from cocotaki.app.storage import home
from cocotaki.audio.speaking import speech


@pytest.fixture(autouse=True)
def no_voice_is_shared(own_home):
    home.speech_folder().unlink(missing_ok=True)


def test_a_voice_is_fetched_once_at_its_pinned_revision_when_people_ask(client, monkeypatch):
    asked, online = [], False

    def download(_, file, revision, local_dir):
        if not online:
            raise ConnectionError
        asked.append((Path(file).name, len(revision)))
        (path := Path(local_dir, "file")).write_text("a voice")
        return path

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    client.post("/api/settings", json={"language": "de"})
    assert "online" in client.post("/api/voice").json()["error"]
    online = True
    assert (client.get("/api/voice").json(), asked) == (True, [])
    assert [client.post("/api/voice").status_code for _ in range(2)] == [200, 200]
    assert asked == [("de_DE-thorsten-medium.onnx.json", 40), ("de_DE-thorsten-medium.onnx", 40)]
    assert client.get("/api/voice").json() is False


def test_a_start_fetches_no_voice_for_the_language_of_the_pages(client, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    client.post("/api/settings", json={"language": "he"})
    home.speech_folder().mkdir()
    for ending in ("onnx", "onnx.json"):
        (home.speech_folder() / f"{speech.VOICE}.{ending}").touch()
    assert run("fetch-voice").returncode == 0
