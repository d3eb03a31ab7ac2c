"""Small simulated tables, and what the eyes make of them."""

from dataclasses import replace
from functools import cache

import numpy as np

from cocotaki.app.bench.simulated_sight import likeliest, watch
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.games.tournament import NAMES
from cocotaki.vision.deck import Deck
from cocotaki.vision.table.seats import even_seats
from cocotaki.vision.watcher import Watcher


@cache
def builtin():
    return Deck.from_artwork(sprites())


def plain_back(ink, border=0):
    """Of one flat colour, with a white border of so many pixels."""
    back = sprites()["back"].copy()
    back[..., :3] = 245
    back[border : len(back) - border, border : back.shape[1] - border, :3] = ink
    return back


def hide_draw_pile(table):
    """White backs on a white table, with no shadow: nothing at all shows where they lie."""
    table._table, table._shadow = np.full_like(table._table, 245), np.zeros(2)
    table._backs = [replace(back, sprite=plain_back((245, 245, 245))) for back in table._backs]
    table._layers = [(-1, [*table._discards])]
    table._show = lambda at: table._layers.append((at, [*table._discards]))
    return table


def stage(players=4, seed=0, back=None, kind=Stage, **more):
    art = sprites() if back is None else sprites() | {"back": back}
    seats = list(even_seats(NAMES[:players]).values())
    return kind(np.random.default_rng(seed), art, seats, "blue cow", (560, 400), 68, **more)


def _faces(sight):
    return getattr(sight, "faces", None) or getattr(sight, "uncovers", {})


def story(table, seconds, deck=None, seat=0.9):
    """What was seen after the opening card, as short phrases. A player is named from the odds `seat` on."""
    sights = watch(table, Watcher(deck or builtin(), even_seats(NAMES[: len(table.seats)])), seconds)
    assert likeliest(sights[0].faces, 0.8) == "blue cow"
    return [
        " ".join(filter(None, [likeliest(getattr(s, "seats", {}), seat), s.kind, likeliest(_faces(s), 0.8)]))
        for s in sights[1:]
        if getattr(s, "sure", 1) > 0.5
    ]
