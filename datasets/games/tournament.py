"""Seeded games with made-up decks on made-up tables. Their seeds are never used in training."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from cocotaki.audio import RATE
from cocotaki.audio.clips import SUFFIXES, call_and_speaker, read_clip
from cocotaki.common.files import files_in
from cocotaki.datasets.deck import builtin
from cocotaki.datasets.drawing import figures
from cocotaki.datasets.drawing.art import INKS, Design
from cocotaki.datasets.games.film import Film
from cocotaki.datasets.games.nuisances import TIDY, Nuisances
from cocotaki.datasets.games.players import CHILDREN, Players
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.datasets.speech.room import knock, trimmed
from cocotaki.referee.cards import BACK, NOISE, TALK
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import FileError
from cocotaki.referee.state import Game

NAMES = ("Ann", "Ben", "Cy", "Dee", "Eve", "Fay", "Gus", "Hal", "Ivy", "Jo")
MOST_TURNS = 60
TAUGHT_TAKES = 2
SILENCE = 0.003  # a clip with no higher peak holds no call, and a player who "made" it would be fined justly
Clips = Mapping[str, Sequence[np.ndarray]]


def made_up_deck(rng: Generator) -> dict[str, np.ndarray]:
    """The built-in deck's faces in another design. Every design shows each card's colour, as a playable deck must."""
    design = replace(Design.random(rng), figure=figures.CREATURE)
    animals = list(dict.fromkeys(card.animal for card in builtin.CARDS))
    faces = {
        str(card): design.face(INKS[card.colour], animals.index(card.animal)) for card in builtin.FACES if card.colour
    }
    return {**faces, str(builtin.WILD): design.face((150, 120, 150), len(animals)), BACK: design.back()}


def seeded_players(rng: Generator, seed: int) -> Players:
    """The seed also gives the number of players, from 2 to 10."""
    rules = frozenset(rule for rule in rulebook().options if rng.random() < 0.4)
    game = Game(NAMES[: 2 + seed % 9], int(rng.integers(4, 7)), rules, timed=True)
    return Players(rng, game, builtin.CARDS, CHILDREN)


def seeded_film(seed: int, clips: Clips, nuisances: Nuisances = TIDY) -> tuple[dict[str, np.ndarray], Film]:
    """A game's card art and its film."""
    rng = np.random.default_rng([seed, 7])
    players = seeded_players(rng, seed)
    count = len(players.deal.game.players)
    sprites = builtin.sprites() if rng.random() < 0.15 else made_up_deck(rng)
    # Nobody sits exactly where the referee assumes.
    seats = [180 + 360 * index / count + rng.uniform(-1, 1) * 30 / count for index in range(count)]
    tilt = 35 * rng.random() ** 2
    stage = Stage(rng, sprites, seats, str(players.deal.top), (800, 450), rng.uniform(62, 100), tilt, nuisances)
    return sprites, Film(rng, stage, players.deal, players.moves(MOST_TURNS), clips, CHILDREN)


def seeded_voices(seed: int, real: Path | None = None) -> tuple[Clips, Clips]:
    """The takes that a game's family teaches, and other takes for playing. One `real` speaker lends what he has."""
    rng, bank = np.random.default_rng([seed, 8]), clip_bank()
    if real is not None:
        named = {path: call_and_speaker(path) for path in files_in(real, SUFFIXES)}
        if not named:
            raise FileError(real, "there are no clips here; name them like cow__ann__1.wav")
        speaker = rng.choice(sorted({speaker for _, speaker in named.values()}))
        for call in bank:
            clips = (read_clip(path) for path, name in named.items() if name == (call, speaker))
            takes = [trimmed(clip, 30) for clip in clips if np.abs(clip).max() > SILENCE]
            if len(takes) > TAUGHT_TAKES:
                bank[call] = takes
    shuffled = {call: [takes[index] for index in rng.permutation(len(takes))] for call, takes in bank.items()}
    taught = {call: takes[:TAUGHT_TAKES] for call, takes in shuffled.items() if call != TALK}
    played = {call: takes[TAUGHT_TAKES:] for call, takes in shuffled.items()}
    return taught, played | {NOISE: [knock(rng), *(_laugh(talk, rng) for talk in bank[TALK][:3])]}


def _laugh(talk: np.ndarray, rng: Generator) -> np.ndarray:
    """The loudest vowel of a sentence, in breathy bursts that die away."""
    length = RATE // 9
    start = int(np.convolve(talk[::40] ** 2, np.ones(length // 40), "valid").argmax()) * 40
    vowel = talk[start : start + length]
    burst = np.pad((vowel + rng.normal(0, vowel.std() / 2, len(vowel))) * np.hanning(len(vowel)), (0, RATE // 12))
    return np.concatenate([burst * 0.85**n for n in range(rng.integers(4, 7))]).astype(np.float32)
