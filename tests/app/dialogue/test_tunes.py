import pytest
from observed import heard, laid
from talk import Talk, play

from cocotaki.audio.tunes import Tune

SHEEP = [item for turn, name in enumerate(["Ann", "Ben", "Cy"]) for item in play(3 + 4 * turn, name, "blue sheep")]


@pytest.mark.parametrize(
    ("inputs", "terms", "tunes"),
    [
        (play(3, "Ann", "blue dog"), {}, []),
        ([laid(3, "Ann", "blue dog"), heard(3, "cat")], {}, [Tune.SLIP]),
        ([*play(3, "Ann", "blue dog"), heard(4.5, "last card")], {"hand": 2}, [Tune.LAST_CARD]),
        ([*play(3, "Ann", "blue dog"), heard(4.5, "last card")], {"hand": 5}, []),
        (play(3, "Ann", "blue dog"), {"hand": 2}, [Tune.SLIP]),
        ([*play(3, "Ann", "blue donkey"), *play(7, "Ben", "green donkey")], {}, [Tune.PARADE] * 2),
        (SHEEP, {"rules": "third-sheep"}, [Tune.TURN_ROUND]),
        ([laid(3, "Ann", "red cow"), laid(7, "Ben", "red dog")], {"rules": "red-alert"}, [Tune.RED_ALERT]),
        (play(3, "Ann", "blue dog"), {"hand": 1}, [Tune.WIN]),
        (play(3, "Ann", "blue donkey"), {"quiet": True}, []),
        (play(3, "Ann", "blue dog"), {"hand": 1, "quiet": True}, [Tune.WIN]),
    ],
)
def test_each_event_has_its_tune_once(inputs, terms, tunes):
    assert list(Talk(*inputs, wait=8, **terms).source.tunes) == tunes


@pytest.mark.parametrize(("player", "card"), [("Cy", "blue donkey"), ("Ann", "green donkey")])
def test_a_forbidden_donkey_starts_no_parade(player, card):
    assert Talk(*play(3, player, card)).source.tunes == (Tune.SLIP,)


def test_a_correction_repeats_no_tune():
    talk = Talk(*play(3, "Ann", "blue dog"), *play(7, "Ben", "blue donkey"))
    talk.correct("card", event=talk.table.referee.verdicts[0].event, card="blue cat")
    assert talk.source.tunes == (Tune.PARADE,)


def test_no_two_tunes_begin_alike():
    assert len({tuple(hertz for hertz, _ in tune.value[:2]) for tune in Tune}) == len(Tune)
