from itertools import islice

import numpy as np
import pytest

from cocotaki.audio import RATE
from cocotaki.audio.clips import read_clip, resample
from cocotaki.audio.hearing.acoustics import clipped, echoed, whispered
from cocotaki.audio.hearing.calibration import fitted
from cocotaki.audio.listener import Listener
from cocotaki.audio.voices import Voices
from cocotaki.datasets.speech.effects import snorts, whistles
from cocotaki.datasets.speech.room import knock


def listen(voices, stream, own_voice=None):
    listener = Listener(voices)
    if own_voice:
        listener.own_voice(*own_voice)
    return listener.feed(stream) + listener.flush()


def names(sounds):
    return [sound.likeliest if sound.kind == "heard" else sound.cause for sound in sounds]


def covered(sounds, start, end):
    spans = [sound for sound in sounds if sound.kind == "deaf"]
    return all(any(span.at <= time <= span.until for span in spans) for time in np.arange(start, end, 0.02))


def test_calls_and_talk_are_named_and_timed(taught, bank, room):
    script = [(0.0, "cow"), (2.5, "dog"), (5, "talk"), (8, "greeting"), (11, "last card")]
    sounds = listen(taught, room(12.4, *((at, bank[call][2]) for at, call in script)))
    assert names(sounds) == [call for _, call in script]
    assert [sound.at for sound in sounds] == pytest.approx([at for at, _ in script], abs=0.2)
    assert all(0.9 < sum(sound.calls.values()) <= 1 for sound in sounds)


@pytest.mark.parametrize("call", ["greeting", "last card", "cat", "sheep", "frog", "donkey", "rooster", "talk"])
def test_english_needs_no_teaching(bank, room, call):
    assert names(listen(Voices.builtin(), room(4, (1, bank[call][2])))) == [call]


def test_chunks_change_nothing_and_settled_keeps_its_promise(taught, bank, room):
    talk = np.concatenate(bank["talk"] * 2)
    stream = room(26, (1, bank["cat"][3]), (3, talk), (23, bank["dog"][3]))
    stream[20 * RATE : 22 * RATE] = 0
    listener, sounds, fed = Listener(taught), [], 0
    for chunk in np.split(stream, np.sort(np.random.default_rng(0).integers(len(stream), size=300))):
        settled = listener.settled
        new = listener.feed(chunk)
        fed += len(chunk)
        assert all(sound.at >= settled for sound in new)
        assert settled <= listener.settled > fed / RATE - 5
        sounds += new
    assert listener.settled > 25.3
    assert sounds + listener.flush() == listen(taught, stream)


def test_calls_that_run_together_are_split(taught, bank, room):
    stream = room(4, (1, np.concatenate([bank["dog"][2], bank["last card"][2]])))
    assert names(listen(taught, stream)) == ["dog", "last card"]


def test_a_run_of_cards_gets_a_call_each(taught, bank, room):
    stream = room(6, *((1 + 1.2 * index, bank["cat"][2 + index]) for index in range(3)))
    assert names(listen(taught, stream)) == ["cat"] * 3


def test_a_call_is_found_over_talk(taught, bank, room):
    talk = np.concatenate(bank["talk"][:2]) / 3
    assert "sheep" in names(listen(taught, room(5, (1, talk), (1.8, bank["sheep"][2]))))


def test_a_call_mixed_with_talk_is_less_sure(taught, bank, room):
    talk = np.concatenate(bank["talk"][:2]) / 3
    alone, mixed = (
        next(sound for sound in listen(taught, room(5, *behind, (1.8, bank["sheep"][2]))) if sound.likeliest == "sheep")
        for behind in ([], [(1, talk)])
    )
    assert 1 - mixed.calls["sheep"] > 2 * (1 - alone.calls["sheep"]) > 0


@pytest.mark.parametrize("habit", [whistles, snorts])
def test_a_call_needs_no_words(taught, room, habit):
    *lesson, take = islice(habit(np.random.default_rng(99)), 3)
    voices = Voices(taught.takes + Voices.from_takes(("yak", "table", room(3, (0.5, each))) for each in lesson).takes)
    assert names(listen(voices, room(5, (1, take))))[:1] == ["yak"]


def test_a_whisper_and_a_shout_are_named(taught, bank, room):
    whisper = whispered(bank["last card"][3], np.random.default_rng(0)) / 5
    assert names(listen(taught, room(6, (1, whisper), (3, clipped(bank["cat"][3]))))) == ["last card", "cat"]


def test_knocks_and_a_fan_are_nobody(taught, room):
    rng = np.random.default_rng(0)
    stream = np.concatenate([room(12, *((at, knock(rng)) for at in range(1, 11))), room(12, noise=0.03)])
    assert set(names(listen(taught, stream))) <= {"noise"}


def test_a_muted_microphone_is_reported_and_hearing_returns(taught, bank, room):
    stream = np.concatenate([room(2), np.full(3 * RATE, 0.01, np.float32), room(4, (1, bank["cow"][2]))])
    sounds = listen(taught, stream)
    assert covered(sounds, 2.05, 4.95)
    assert set(names(sounds[:-1])) == {"no-signal"}
    assert names(sounds[-1:]) == ["cow"]


def test_a_quiet_compressed_room_is_not_dead(taught, room, write_clip, tmp_path):
    stream = read_clip(write_clip(tmp_path / "room.m4a", room(5, noise=0.0002), 48_000))
    assert listen(taught, stream) == []


@pytest.mark.parametrize("delay", [-0.25, 0, 0.3, 0.9])
def test_its_own_voice_is_never_a_players(taught, bank, room, delay):
    said = np.concatenate([bank["talk"][0], np.zeros(RATE // 2, np.float32), bank["last card"][4]])
    end = 2 + delay + len(said) / RATE
    through_the_air = echoed(np.pad(said, (0, RATE)), np.random.default_rng(0))
    sounds = listen(taught, room(9, (2 + delay, through_the_air), (end + 0.6, bank["cat"][2])), (2, said))
    assert covered(sounds, 2 + delay, end)
    assert [sound.calls["cat"] > 0.9 for sound in sounds if sound.kind == "heard"] == [True]


def test_a_call_cut_off_by_its_own_voice_is_less_sure_and_its_end_counts_as_unheard(taught, bank, room):
    said = bank["talk"][0]
    sounds = listen(taught, room(7, (1.2, bank["greeting"][2]), (2.2, said)), (2.2, said))
    (heard,) = (sound for sound in sounds if sound.kind == "heard")
    assert max(*heard.calls.values(), *heard.present.values()) <= fitted().beside_own_voice < 1
    assert covered(sounds, 2.2, 1.2 + len(bank["greeting"][2]) / RATE)


def hear_one(listener, room, samples):
    (heard,) = listener.feed(room(4, (1, samples)))
    return heard


@pytest.mark.parametrize("is_taught", [True, False])
def test_it_learns_a_new_way_of_calling(taught, bank, room, is_taught):
    listener = Listener(taught if is_taught else Voices.builtin())
    assert hear_one(listener, room, bank["pig"][5]).likeliest != "frog"
    for take in bank["pig"][:4]:
        listener.confirm(hear_one(listener, room, take), "frog")
    assert hear_one(listener, room, bank["pig"][5]).calls["frog"] > 0.3
    assert hear_one(listener, room, bank["frog"][5]).calls["frog"] > 0.9


def test_a_take_that_still_waits_changes_no_voices(bank, room):
    listener = Listener(Voices.builtin())
    before = listener.voices
    listener.confirm(hear_one(listener, room, bank["cow"][0]), "cow")
    assert listener.voices is before
    assert len(listener.confirmed) == 1


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize("really", ["cat", "talk"])
def test_one_bad_example_spoils_nothing(taught, bank, room, is_taught, really):
    listener = Listener(taught if is_taught else Voices.builtin())
    listener.confirm(hear_one(listener, room, bank[really][2]), "sheep")
    assert hear_one(listener, room, bank[really][2]).calls[really] > 0.8
    assert hear_one(listener, room, bank["sheep"][3]).calls["sheep"] > 0.8


def test_speakers_are_named_only_when_taught_apart(bank, room, taught):
    def deep(samples):
        return resample(samples, 0.7 * RATE)

    lesson = [(call, take) for call in ("cat", "greeting", "last card") for take in bank[call][:3]]
    family = Voices.from_takes([*((c, "Ann", s) for c, s in lesson), *((c, "Dad", deep(s)) for c, s in lesson)])
    twins = Voices.from_takes((call, name, take) for call, take in lesson for name in ("Ann", "Eve"))
    stream = room(7, (1, bank["greeting"][3]), (4, deep(bank["greeting"][3])))
    assert [sound.speaker for sound in listen(family, stream)] == ["ann", "dad"]
    assert {sound.speaker for voices in (twins, taught) for sound in listen(voices, stream)} == {None}


@pytest.mark.parametrize(("drive", "child"), [(0.01, "cat"), (0.01, None), (3, None), (20, None)])
def test_a_child_is_heard_under_its_own_voice_and_its_own_moo_is_not(taught, bank, room, drive, child):
    said = np.concatenate([bank["talk"][3], bank["cow"][0], bank["last card"][0]])
    loudspeaker = np.tanh(drive * said) / np.tanh(drive / 2) / 2
    sounds = [(2.1, echoed(np.pad(loudspeaker, (0, RATE)), np.random.default_rng(0)))]
    sounds += [(3, bank[child][2] / 2)] if child else []
    sounds = listen(taught, room(9, *sounds), (2, said))
    found = [call for each in sounds if each.kind == "heard" for call, odds in each.present.items() if odds > 0.5]
    assert found == ([child] if child else [])
    assert covered(sounds, 2.1, 2.1 + len(said) / RATE)
