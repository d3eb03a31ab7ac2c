import numpy as np
import pytest

from cocotaki.audio import RATE
from cocotaki.audio.hearing.clip_answer import answer_for_clip
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech.bank import word_bank
from cocotaki.datasets.speech.effects import claps, laugh
from cocotaki.referee.cards import REQUESTS, WORDS


@pytest.fixture(scope="module")
def said():
    return word_bank()


def surely(heard, field):
    return [name for each in heard for name, chance in getattr(each, field).items() if chance > 0.5]


# Untaught, a dog or a sheep is lost under this talk.
@pytest.mark.parametrize(
    ("is_taught", "second"), [(True, "sheep"), (True, "dog"), (True, "last card"), (False, "cow"), (False, "greeting")]
)
def test_calls_are_found_and_timed_in_talk_that_never_stops(taught, bank, room, hear, is_taught, second):
    talk, script = np.concatenate(bank["talk"])[: 9 * RATE] / 3, [(2.0, "cat"), (6.2, second)]
    stream = room(10, (0.5, talk), *((at, bank[call][2]) for at, call in script))
    heard = hear(taught if is_taught else Voices.builtin(), stream)
    assert surely(heard, "present") == ["cat", second]
    found = [each for each in heard if surely([each], "present")]
    assert [each.likeliest for each in found] == ["cat", second]
    assert [each.at for each in found] == pytest.approx([2.0, 6.2], abs=0.3)
    assert max(each.until - each.at for each in heard) < 2.01


def test_talk_laughter_and_claps_are_no_call(taught, bank, room, hear):
    rng = np.random.default_rng(0)
    sounds = [*bank["talk"][:3], laugh(bank["talk"][3][: RATE // 3], rng), claps(rng) / 5]
    heard = hear(taught, room(14, *((0.5 + 2.5 * index, sound) for index, sound in enumerate(sounds))))
    # Each voice is heard, so that there is something to judge. Claps are no voice.
    assert [each.at for each in heard] == pytest.approx([0.5, 3, 5.5, 8], abs=0.2)
    assert {each.likeliest for each in heard} <= {"talk", "noise"}
    assert all(each.present.keys() == taught.calls for each in heard)
    assert max(chance for each in heard for chance in each.present.values()) < 0.15


def said_in_turn(said, words, room, take=2):
    return room(1 + 2 * len(words), *((1 + 2 * index, said[word][take]) for index, word in enumerate(words)))


@pytest.mark.parametrize("take", range(4))
def test_the_longer_english_words_need_no_teaching_and_count_as_talk(taught, said, room, hear, take):
    words = ["wait", "go on", "referee"]
    heard = hear(taught, said_in_turn(said, words, room, take))
    assert (surely(heard, "words"), surely(heard, "present")) == (words, [])
    assert {each.likeliest for each in heard} == {"talk"}


def test_half_the_untaught_answers_are_understood_beside_taught_calls_and_none_wrongly(taught, said, room, hear):
    answers = [(word, take) for word in ("yes", "no") for take in said[word]]
    heard = hear(taught, room(1 + 2 * len(answers), *((1 + 2 * i, take) for i, (_, take) in enumerate(answers))))
    pairs = [(answers[round((each.at - 1) / 2)][0], word) for each in heard for word in surely([each], "words")]
    assert len(pairs) >= len(answers) / 2
    assert set(pairs) == {("yes", "yes"), ("no", "no")}


@pytest.mark.parametrize("word", REQUESTS)
def test_half_the_untaught_requests_are_heeded_and_none_is_taken_for_a_call(taught, said, room, hear, word):
    heard = hear(taught, room(9, *((1 + 2 * i, take) for i, take in enumerate(said[word]))))
    heeded = [each.word for each in heard if each.word]
    assert len(heeded) >= len(said[word]) / 2
    assert (set(heeded), surely(heard, "present")) == ({word}, [])


def test_all_words_are_heard_once_taught(taught, said, room, hear):
    lesson = Voices.from_takes((word, "table", take) for word in WORDS for take in said[word][:2])
    heard = hear(Voices(taught.takes + lesson.takes), said_in_turn(said, WORDS, room))
    assert (surely(heard, "words"), surely(heard, "present")) == (list(WORDS), [])


def test_calls_and_sentences_are_no_words(taught, bank, said, room, hear):
    sentence = np.concatenate([bank["talk"][1], said["wait"][0], bank["talk"][2]])
    sounds = [bank["cow"][2], bank["dog"][2], bank["talk"][4], sentence]
    assert surely(hear(taught, room(14, *((1 + 2.5 * i, sound) for i, sound in enumerate(sounds)))), "words") == []


def test_a_word_can_be_taught_in_any_language_and_is_no_call(bank, room, hear):
    # The greeting stands for a foreign "wait".
    lesson = [("wait", "greeting"), ("cow", "cow"), ("cat", "cat")]
    voices = Voices.from_takes((name, "table", take) for name, clip in lesson for take in bank[clip][:2])
    (heard,) = hear(voices, room(4, (1, bank["greeting"][2])))
    assert (voices.calls, heard.likeliest, surely([heard], "words")) == ({"cow", "cat"}, "talk", ["wait"])


def test_a_clip_is_named_as_a_word_only_if_that_was_taught(taught, said):
    voices = Voices.from_takes((word, "table", take) for word in ("yes", "no") for take in said[word][:2])
    assert voices.calls == Voices.builtin().calls
    assert [answer_for_clip(said[word][2], Recogniser(voices)).call for word in ("yes", "no")] == ["yes", "no"]
    assert answer_for_clip(said["yes"][2], Recogniser(taught)).call is None
