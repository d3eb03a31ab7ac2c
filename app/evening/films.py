"""Referees a film as fast as it can be read. Nobody is there to answer, so every question lapses at once."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from cocotaki.app.devices.recording import Frame
from cocotaki.app.evening.events import Terms
from cocotaki.app.evening.game import OpenGame, Plan, nothing
from cocotaki.app.evening.loop import Loop
from cocotaki.app.evening.sources import Recorded
from cocotaki.app.evening.table import Setup, Table
from cocotaki.referee.records import Record


def referee_film(
    setup: Setup,
    film: Iterable[Frame | np.ndarray],
    has_sound: bool = True,
    *,
    series: bool = False,
    begun: Callable[[OpenGame], None] = nothing,
    show: Callable[[Record], None] = nothing,
    closed: Callable[[OpenGame], None] = nothing,
    table: type[Table] = Table,
) -> list[OpenGame]:
    """Its first game, or with `series` all of them, each a session. Whoever moves first begins a later one."""
    games: list[OpenGame] = []

    def next_setup() -> Setup:
        if not games:
            return setup
        pupil = games[-1].table.eyes.pupil
        return replace(setup, starter_known=False, schooling=pupil.onward if pupil else None)

    def keep(game: OpenGame) -> None:
        games.append(game)
        closed(game)

    loop = Loop()
    loop.play(Plan(Recorded(film, has_sound), next_setup, Terms(False, series), begun, show, keep, table))
    loop.run()
    return games
