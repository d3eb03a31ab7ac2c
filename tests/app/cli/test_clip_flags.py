"""Which clips a game from the terminal keeps."""

import pytest

from cocotaki.app.cli.game_commands import _clip_settings
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings


@pytest.mark.parametrize(
    ("chosen", "flag", "as_json", "kept"),
    [
        (None, None, False, "pile"),
        ("table", None, False, "table"),
        ("off", None, False, None),
        ("table", None, True, None),
        ("table", False, False, None),
        ("table", True, True, "table"),
        ("off", True, False, "pile"),
    ],
)
def test_a_flag_overrules_the_settings_and_json_keeps_none(chosen, flag, as_json, kept):
    if chosen:
        Settings(clips=chosen).save(home.settings_path())
    settings = _clip_settings(flag, as_json)
    assert (settings and settings.clips) == kept


def test_settings_that_cannot_be_read_are_named_and_keep_no_clips(capsys):
    home.settings_path().write_text("{")
    assert _clip_settings(None, False) is None
    assert "settings.json" in capsys.readouterr().err
