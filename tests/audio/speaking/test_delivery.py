import numpy as np
import pytest

from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.host import Host
from cocotaki.audio.speaking import speech
from cocotaki.audio.speaking.delivery import Delivery
from cocotaki.audio.speaking.outlet import SoundCard


def test_only_whole_names_are_respelt():
    delivery = Delivery(said_as={"Ann": "Ahn", "Ann Marie": "Ann Marie", "Zoë": r"Zo\1ee", "C++": "Cee"})
    assert (
        delivery.respelt("Ann, Anna, Ann Marie: it was Zoë's turn, C++.")
        == r"Ahn, Anna, Ann Marie: it was Zo\1ee's turn, Cee."
    )


def test_the_familys_volume_and_spellings_reach_the_loudspeaker(monkeypatch):
    made = []
    monkeypatch.setattr(speech.Synthesiser, "synthesise", lambda _, text: made.append(text) or np.ones(9, np.float32))
    monkeypatch.setattr(SoundCard, "open", lambda _: None)
    monkeypatch.setattr(SoundCard, "play", lambda _, samples, beginning, cut_short: beginning())
    Settings(players=[{"name": "Siobhan", "said_as": "Shivawn"}], volume=50).save(home.settings_path())
    host = Host()
    with host.rig as rig:
        rig.use_voice("en")
        assert rig.say("Siobhan, your turn.").result(60).samples.max() == pytest.approx(0.5)
        host.change({"volume": 20})
        assert rig.say("Siobhan, your turn.").result(60).samples.max() == pytest.approx(0.2)
    assert [text for text in made if "turn" in text] == ["Shivawn, your turn."]
