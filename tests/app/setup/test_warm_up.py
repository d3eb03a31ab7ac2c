import numpy as np
import pytest

from cocotaki.app.setup.warm_up import Prompt, WarmUp, prompts_for
from cocotaki.audio import RATE
from cocotaki.audio.clips import resample
from cocotaki.audio.hearing.acoustics import clipped, hiss
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech.bank import clip_bank

BANK = clip_bank()


def in_room(take):
    sound = 0.0002 * hiss(4 * RATE, np.random.default_rng(0))
    sound[round(1.5 * RATE) :][: len(take)] += take
    return sound


@pytest.mark.parametrize(
    ("take", "trouble"),
    [
        (clipped(BANK["cat"][0]), ("clipped", None)),
        (BANK["cat"][1] / 50, ("too-quiet", None)),
        (BANK["sheep"][4], ("too-alike", "sheep")),
        (BANK["talk"][0], ("talk", "talk")),
    ],
    ids=["clipped", "quiet", "a baa", "talk"],
)
def test_a_poor_take_is_asked_for_again_unless_people_keep_it(take, trouble):
    warm_up = WarmUp([Prompt("Ann", "cat")], calls=["cat", "sheep"])
    warm_up.hear(in_room(take))
    assert (warm_up.trouble[:2], warm_up.prompt, warm_up.voices().takes) == (trouble, ("Ann", "cat"), ())
    warm_up.keep_anyway()
    assert (warm_up.prompt, warm_up.voices().calls) == (None, {"cat"})


def test_a_new_animal_must_not_sound_like_a_taught_one():
    warm_up = WarmUp(prompts_for(["Ann"], ["cow", "yak"]))
    for take in BANK["cow"][:3]:
        warm_up.hear(in_room(take))
    assert (warm_up.trouble[:2], warm_up.voices().calls) == (("too-alike", "cow"), {"cow"})


def test_a_take_is_heard_with_the_familys_other_takes():
    def deep(take):
        return resample(take, 0.75 * RATE)

    known = Voices.from_takes(
        (name, "Ann", take) for name, call in (("yak", "pig"), ("cat", "cat")) for take in BANK[call][:2]
    )
    warm_up = WarmUp([Prompt("Dad", "emu")], known.takes)
    warm_up.hear(in_room(deep(BANK["pig"][3])))
    assert warm_up.trouble[:2] == ("too-alike", "yak")
    warm_up.hear(in_room(deep(BANK["frog"][3])))
    assert warm_up.voices().calls == {"yak", "cat", "emu"}


def test_a_take_that_began_under_the_question_is_not_kept():
    warm_up, sound = WarmUp([Prompt("Ann", "cow")]), in_room(BANK["cow"][0])
    question_ends = round(1.5 * RATE) + len(BANK["cow"][0]) // 3
    warm_up.hear(in_room([]))
    warm_up.hear(sound[:question_ends], listening=False)
    warm_up.hear(sound[question_ends:])
    assert (warm_up.trouble.flaw, warm_up.voices().takes) == ("cut", ())
    warm_up.hear(sound)
    assert warm_up.voices().calls == {"cow"}


def test_a_second_warm_up_replaces_only_what_is_made_again():
    known = Voices.from_takes((call, who, BANK[call][0]) for call in ("cow", "dog") for who in ("Ann", "Ben")).takes
    warm_up = WarmUp(prompts_for(["Ann", "Ben"], ["cow", "dog"], everyone=False), known)

    def kept():
        return [now is before for now, before in zip(warm_up.voices().takes, known, strict=True)]

    warm_up.move(1)
    warm_up.hear(in_room(BANK["cow"][1]))
    assert kept() == [True, False, True, True]
    warm_up.move(-1)
    assert kept() == [True] * 4
