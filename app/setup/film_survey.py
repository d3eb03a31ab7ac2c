"""A first look at a film, up to the frame that shows the table ready."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cocotaki.app.devices.recording import Frame
from cocotaki.vision.deck import Deck
from cocotaki.vision.open_deck import OpenDeck
from cocotaki.vision.picture import Picture
from cocotaki.vision.recall import Recall
from cocotaki.vision.seeing import see
from cocotaki.vision.table.layout import Search, find_layout


@dataclass(frozen=True)
class Survey:
    picture: np.ndarray
    pile: tuple[float, float]  # across and down the picture, from 0 to 1. With untaught cards, between the piles
    box_fits: bool  # the box that was tried knows some card on the table, if only by its back


def survey(frames: Iterable[Frame], deck: Deck) -> Survey | None:
    recall = Recall(OpenDeck(deck))
    # As for piles that were lost, they must be seen to lie still. The phone may be swinging into place.
    search = Search(lambda picture: find_layout(picture.full, recall), again=True)
    for frame in frames:
        if layout := search.see(frame.at, picture := frame.lazy or Picture.of(frame.picture())):
            piles = [
                layout.discard.corners,
                *([layout.draw.corners] if layout.draw and layout.discard.naming.is_met else []),
            ]
            across, down = np.mean(piles, (0, 1)) / picture.size
            fits = any(card.naming.name for card in see(picture.full, deck))
            return Survey(picture.full, (float(across), float(down)), fits)
    return None
