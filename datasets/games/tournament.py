"""Seeded games with made-up decks on made-up tables. Their seeds are never used in training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from cocotaki.audio import RATE
from cocotaki.audio.clips import SUFFIXES, call_and_speaker, read_clip
from cocotaki.common.files import files_in
from cocotaki.datasets.deck import builtin
from cocotaki.datasets.drawing import figures
from cocotaki.datasets.drawing.art import INKS, Design
from cocotaki.datasets.drawing.paint import mix
from cocotaki.datasets.games.family import Family
from cocotaki.datasets.games.film import Clips, Film, dealing, lengths_of
from cocotaki.datasets.games.habits import CHILDREN, Habits, Traits
from cocotaki.datasets.games.nuisances import TIDY, Nuisances
from cocotaki.datasets.games.players import FreePlayers, any_of
from cocotaki.datasets.games.script import LAUGH
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.speech.bank import clip_bank, word_bank
from cocotaki.datasets.speech.effects import laugh, roughened
from cocotaki.datasets.speech.room import knock, trimmed
from cocotaki.referee.cards import BACK, NOISE, TALK
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import FileError
from cocotaki.referee.state import Game, State

NAMES = ("Ann", "Ben", "Cy", "Dee", "Eve", "Fay", "Gus", "Hal", "Ivy", "Jo")
LEAD_IN = 2.0  # seconds
TAUGHT_TAKES = 2
SCENERY = (235, 190, 120), (110, 200, 130), (130, 205, 230)  # sky, meadow and straw
SILENCE = 0.003  # a clip with no higher peak holds no call, and a player who "made" it would be fined justly


@dataclass(frozen=True, slots=True)
class Manners:
    """What is asked of every family of a tournament."""

    habits: Habits = CHILDREN
    notice: float | None = None  # the share of mistakes, in place of the one that is drawn for each family


USUAL = Manners()


def made_up_deck(rng: Generator, scenic: bool = False) -> dict[str, np.ndarray]:
    """The built-in deck's faces in another design. Every design shows each card's colour, as a playable deck must.

    In a `scenic` one only the animal has that colour, and each animal has a ground of its own.
    """
    design = replace(Design.random(rng), figure=figures.CREATURE)
    animals = list(dict.fromkeys(card.animal for card in builtin.CARDS))
    designs = [_in_scenery(design, rng) if scenic else design for _ in animals]
    places = ((card, INKS[card.colour], animals.index(card.animal)) for card in builtin.FACES if card.colour)
    faces = {str(card): designs[animal].face(ink, animal) for card, ink, animal in places}
    return {**faces, str(builtin.WILD): design.face((150, 120, 150), len(animals)), BACK: design.back()}


def _in_scenery(design: Design, rng: Generator) -> Design:
    ground = mix(any_of(rng, SCENERY), design.paper, rng.uniform(0.2, 0.7))
    return replace(design, ground=ground, border_ink=design.paper, panel="none", tinted=True, index=False)


def seeded_family(
    seed: int, lengths: Mapping[str, Sequence[float]], manners: Manners = USUAL, lead_in: float = LEAD_IN
) -> Family:
    """Its cards, its traits and its timing each have their own random numbers."""
    cards, traits, timing = (np.random.default_rng([seed, stream]) for stream in (10, 11, 12))
    players = FreePlayers(cards, seeded_deal(seed)[0], builtin.CARDS, manners.habits.slip)
    drawn = Traits.drawn(traits, players.deal.game.players, manners.habits, manners.notice)
    return Family(timing, players, lengths, manners.habits, drawn, lead_in)


def seeded_deal(seed: int) -> tuple[State, Generator]:
    """The seed also gives the number of players, from 2 to 10. The random numbers go on to furnish the table."""
    rng = np.random.default_rng([seed, 7])
    rules = frozenset(rule for rule in rulebook().options if rng.random() < 0.4)
    game = Game(NAMES[: 2 + seed % 9], int(rng.integers(4, 7)), rules, timed=True)
    return State.deal(game, any_of(rng, builtin.CARDS)), rng


def seeded_table(
    seed: int,
    clips: Clips,
    nuisances: Nuisances = TIDY,
    manners: Manners = USUAL,
    art: dict[str, np.ndarray] | None = None,
) -> tuple[dict[str, np.ndarray], Film]:
    """A game's card art, unless that is given, and its film before the family has begun to play."""
    deal, rng = seeded_deal(seed)
    count = len(deal.game.players)
    sprites = art or (builtin.sprites() if rng.random() < 0.15 else made_up_deck(rng))
    # Nobody sits exactly where the referee assumes.
    seats = [180 + 360 * index / count + rng.uniform(-1, 1) * 30 / count for index in range(count)]
    tilt = 35 * rng.random() ** 2
    stage = Stage(rng, sprites, seats, str(deal.top), (800, 450), rng.uniform(62, 100), tilt, nuisances)
    return sprites, Film(rng, stage, seeded_family(seed, lengths_of(clips), manners, LEAD_IN + dealing(stage)), clips)


def seeded_film(
    seed: int, clips: Clips, nuisances: Nuisances = TIDY, manners: Manners = USUAL
) -> tuple[dict[str, np.ndarray], Film]:
    """A game's card art, and the film of it as it goes when no referee is heard."""
    sprites, film = seeded_table(seed, clips, nuisances, manners)
    return sprites, film.shoot()


def seeded_voices(seed: int, real: Path | None = None) -> tuple[Clips, Clips]:
    """The takes that a game's family teaches, and other takes for playing. One `real` speaker lends what he has."""
    rng, (bank, words) = np.random.default_rng([seed, 8]), _synthesised()
    if real is not None:
        speakers = _recorded(real)
        own = speakers[rng.choice(sorted(speakers))]
        bank = {call: own[call] if len(own.get(call, ())) > TAUGHT_TAKES else takes for call, takes in bank.items()}
    shuffled = {call: [takes[index] for index in rng.permutation(len(takes))] for call, takes in bank.items()}
    taught = {call: takes[:TAUGHT_TAKES] for call, takes in shuffled.items() if call != TALK}
    played = {call: takes[TAUGHT_TAKES:] for call, takes in shuffled.items()}
    noises = [knock(rng), *(_chuckle(_vowel(talk, RATE // 9), rng) for talk in bank[TALK][:3])]
    return taught, played | {**words} | {NOISE: noises, LAUGH: _laughs(bank[TALK], words, rng)}


@cache
def _synthesised() -> tuple[Clips, Clips]:
    return clip_bank(), word_bank()


@cache
def _recorded(folder: Path) -> dict[str, dict[str, list[np.ndarray]]]:
    """The takes of each call, by speaker."""
    speakers: dict[str, dict[str, list[np.ndarray]]] = {}
    for path in files_in(folder, SUFFIXES):
        (call, speaker), clip = call_and_speaker(path), read_clip(path)
        takes = speakers.setdefault(speaker, {}).setdefault(call, [])
        takes += [trimmed(clip, 30)] if np.abs(clip).max() > SILENCE else []
    if not speakers:
        raise FileError(folder, "there are no clips here; name them like cow__ann__1.wav")
    return speakers


def _laughs(talk: Sequence[np.ndarray], words: Clips, rng: Generator) -> list[np.ndarray]:
    """Chuckles, giggles with a gasp, and hoarse ones, on the vowels of several speakers."""
    spoken = [*talk, *(any_of(rng, takes) for takes in words.values())]
    giggles = [laugh(_vowel(take, RATE // 4), rng) for take in spoken]
    chuckles = [_chuckle(_vowel(take, round(RATE / rng.uniform(5, 11))), rng) for take in spoken]
    return [*giggles, *chuckles, *(roughened(each, rng) for each in (*giggles[::3], *chuckles[::3]))]


def _vowel(speech: np.ndarray, length: int) -> np.ndarray:
    """The loudest stretch of that many samples."""
    start = int(np.convolve(speech[::40] ** 2, np.ones(length // 40), "valid").argmax()) * 40
    return speech[start : start + length]


def _chuckle(vowel: np.ndarray, rng: Generator) -> np.ndarray:
    """Breathy bursts that die away."""
    burst = np.pad((vowel + rng.normal(0, vowel.std() / 2, len(vowel))) * np.hanning(len(vowel)), (0, RATE // 12))
    return np.concatenate([burst * 0.85**n for n in range(rng.integers(4, 7))]).astype(np.float32)
