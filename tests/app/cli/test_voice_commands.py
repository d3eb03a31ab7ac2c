import json

import pytest

from cocotaki.app.cli.teaching import hear, learn_voices
from cocotaki.referee.errors import FileError


def test_learn_then_hear(tmp_path, monkeypatch, capsys, bank, room, write_clip):
    monkeypatch.setenv("COCOTAKI_HOME", str(tmp_path / "home"))
    for name, call in (("hamor", "donkey"), ("Last-Card", "last card")):
        for take in (0, 1):
            write_clip(tmp_path / f"{name}__ann__{take}.flac", bank[call][take])
    learn_voices("ours", clips=tmp_path)
    assert "hamor, last card" in capsys.readouterr().out

    sounds = [bank["donkey"][2], bank["last card"][2], bank["talk"][2], room(2)]
    clips = [str(write_clip(tmp_path / f"{index}.wav", sound)) for index, sound in enumerate(sounds)]
    hear(clips, voices="ours", as_json=True)
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [line["file"] for line in lines] == clips
    assert [(line["voice"], line["call"]) for line in lines] == [
        (True, "hamor"),
        (True, "last card"),
        (True, None),
        (False, None),
    ]
    assert lines[0]["confidence"] > 0.9

    with pytest.raises(FileError, match=r"gone\.wav"):
        hear([clips[0], str(tmp_path / "gone.wav")], as_json=True)
    assert capsys.readouterr().out == ""
