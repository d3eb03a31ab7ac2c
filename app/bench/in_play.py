"""Whether the ears get better from game to game, and still let a five-year-old talk."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cocotaki.app.bench.spotting import in_turn, levelled
from cocotaki.audio import RATE, Samples
from cocotaki.audio.hearing.clip_answer import answer_for_clip, answer_for_utterances
from cocotaki.audio.hearing.recogniser import Recogniser
from cocotaki.audio.listener import Listener
from cocotaki.audio.played import listened_to
from cocotaki.audio.voices import Take, Voices
from cocotaki.datasets.speech import room
from cocotaki.datasets.speech.recordings import Utterance, five_year_old
from cocotaki.referee.cards import NOISE, TALK
from cocotaki.referee.fusion.vetoes import PLAIN
from cocotaki.referee.observations import Heard

GAMES, ORDERS = 5, 3
SLIPS = 0.1  # of the calls come with another animal's card, and are all taken for lawful


def figures(data_folder: Path, calls: list[Utterance], lesson: list[Utterance]) -> Iterator[str]:
    """Both speakers sit at one table. `lesson` is the warm-up of one of them."""
    talk = five_year_old(data_folder)
    warmed_up = Voices.from_takes((take.word, take.speaker, take.samples) for take in lesson)
    rest = [take for take in calls if not any(take is each for each in lesson)]
    for name, voices in (("no warm-up", Voices.builtin()), ("one speaker's warm-up", warmed_up)):
        rng, games = np.random.default_rng(0), [Counter[str]() for _ in range(GAMES)]
        for _ in range(ORDERS):
            played: list[Take] = []
            for counts, order in zip(games, np.array_split(rng.permutation(len(rest)), GAMES), strict=True):
                listener = Listener(voices, played)
                counts += _game(listener, [rest[index] for index in order], rng)
                played += listened_to((take.call, take.speaker, take.samples) for take in listener.confirmed)
        results = (f"{each['right']}, {each['wrong']} of {each.total()}" for each in games)
        yield f"real calls, {name}, named right and wrong in each game: {'; '.join(results)}"
        for when, known in (("before", voices), ("after", listener.voices)):
            yield f"real, a five-year-old, {name}, {when} these games: {_taken_for_calls(talk, known)}"


def _game(listener: Listener, takes: list[Utterance], rng: np.random.Generator) -> Counter[str]:
    """Each game has a room of its own."""
    stream, spans = in_turn([levelled(take.samples) for take in takes])
    stream, counts, fed = room.in_room(stream, rng)[RATE // 3 :], Counter[str](), 0
    for take, (_, until) in zip(takes, spans, strict=True):
        sounds, fed = listener.feed(stream[fed : round((until + 1.2) * RATE)]), round((until + 1.2) * RATE)
        voices = [each for each in sounds if isinstance(each, Heard) and each.likeliest != NOISE]
        call = answer_for_utterances(voices).call
        counts["right" if call == take.word else "wrong" if call else "unnamed"] += 1
        if rng.random() < SLIPS:
            card = str(rng.choice([each.word for each in takes if each.word != take.word]))
        elif call in (take.word, None):
            card = take.word
        else:
            continue
        if len(voices) == 1:
            listener.confirm(voices[0], card, take.speaker)
    return counts


def _taken_for_calls(talk: list[Samples], voices: Voices) -> str:
    recogniser = Recogniser(voices)
    sounds = [heard for clip in talk for heard in answer_for_clip(clip, recogniser).utterances]
    plain = [heard for heard in sounds if heard.likeliest not in (TALK, NOISE) and heard.calls[heard.likeliest] > PLAIN]
    return f"{len(plain)} of {len(sounds)} sounds are plainly named a call"
