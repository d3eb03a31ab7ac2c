"""Seeded games with made-up decks on made-up tables. Their seeds are never used in training."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from cocotaki.datasets import builtin_deck, figures
from cocotaki.datasets.art import INKS, Design
from cocotaki.datasets.film import Film
from cocotaki.datasets.players import Players
from cocotaki.datasets.stage import Stage
from cocotaki.referee.cards import BACK
from cocotaki.referee.state import Game, Rule

NAMES = ("Ann", "Ben", "Cy", "Dee", "Eve", "Fay", "Gus", "Hal", "Ivy", "Jo")


def made_up_deck(rng: Generator) -> dict[str, np.ndarray]:
    """The built-in deck's faces in another design. Every design shows each card's colour, as a playable deck must."""
    design = replace(Design.random(rng), figure=figures.CREATURE)
    animals = list(dict.fromkeys(card.animal for card in builtin_deck.CARDS))
    faces = {str(card): design.face(INKS[card.colour], animals.index(card.animal)) for card in builtin_deck.FACES if card.colour}
    return {**faces, str(builtin_deck.WILD): design.face((150, 120, 150), len(animals)), BACK: design.back()}


def seeded_game(
    seed: int, clips: Mapping[str, Sequence[np.ndarray]], turns: int = 22, fidget: float = 0.15
) -> tuple[Game, dict[str, np.ndarray], Film]:
    """The game's terms, its deck's art and its film. The seed also gives the number of players, from 2 to 10."""
    rng = np.random.default_rng([seed, 7])
    count = 2 + seed % 9
    rules = frozenset(rule for rule in Rule if rng.random() < 0.4)
    game = Game(NAMES[:count], int(rng.integers(4, 7)), rules, timed=True)
    sprites = builtin_deck.sprites() if rng.random() < 0.15 else made_up_deck(rng)
    players = Players(rng, game, builtin_deck.CARDS, slip=0.1)
    # Nobody sits exactly where the referee assumes.
    seats = [180 + 360 * index / count + rng.uniform(-1, 1) * 30 / count for index in range(count)]
    tilt = 35 * rng.random() ** 2
    stage = Stage(rng, sprites, seats, str(players.deal.top), (800, 450), rng.uniform(62, 100), tilt)
    return game, sprites, Film(rng, stage, players.deal, players.acts(turns), clips, fidget)
