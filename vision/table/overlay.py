"""Draws what the eyes believe onto the camera's picture: hands and their owners, the piles, events and blind spans."""

from collections import deque
from collections.abc import Iterable

import cv2
import numpy as np

from cocotaki.referee.observations import Blind, Clear, Drew, Laid, Odds, Opened, Sight
from cocotaki.vision.table.hands import HandState
from cocotaki.vision.table.spans import Visibility
from cocotaki.vision.table.tracking import Tracker

WHITE, GREY, GREEN, ORANGE, BLUE, RED = (
    (255,) * 3,
    (170,) * 3,
    (80, 230, 80),
    (0, 170, 255),
    (255, 190, 60),
    (60, 60, 255),
)
BORDERS = {Visibility.CLEAR: GREEN, Visibility.BUSY: GREY, Visibility.BLIND: RED}
WIDTH = 960
Colour = tuple[int, ...]


class Overlay:
    def __init__(self) -> None:
        self._lines: deque[str] = deque(maxlen=4)

    def note(self, observations: Iterable[Sight | Blind | Clear]) -> None:
        self._lines.extend(describe(seen) for seen in observations if not isinstance(seen, Clear))

    def draw(self, at: float, picture: np.ndarray, tracker: Tracker | None) -> np.ndarray:
        scale = WIDTH / max(picture.shape[:2])
        canvas = cv2.resize(picture, [2 * round(side * scale / 2) for side in picture.shape[1::-1]])
        state = "searching for the piles"
        if tracker:
            _draw_table(canvas, scale, at, tracker)
            cv2.rectangle(canvas, (0, 0), canvas.shape[1::-1], BORDERS[tracker.visibility], 8)
            state = f"{tracker.visibility.name}, pile {tracker.discards.state.name}".lower()
        for row, line in enumerate([f"{at:.2f} s  {state}", *self._lines]):
            _write(canvas, line, (10, 24 + 20 * row), WHITE)
        return canvas


def describe(seen: Sight | Blind | Clear) -> str:
    words = [f"{seen.at:.2f} {seen.kind}"]
    if isinstance(seen, Blind | Clear):
        return f"{words[0]} until {seen.until:.2f}"
    if isinstance(seen, Opened | Laid):
        words.append(_likeliest(seen.faces))
    if not isinstance(seen, Opened):
        words.append(f"by {_likeliest(seen.seats)}")
    if isinstance(seen, Laid | Drew):
        words.append(f"sure {seen.sure:.2f}")
    if isinstance(seen, Laid) and (seen.several or seen.beneath):
        words.append("a stack" if seen.several else f"another beneath {seen.beneath:.2f}")
    return ", ".join(words)


def _draw_table(canvas: np.ndarray, scale: float, at: float, tracker: Tracker) -> None:
    def line(points: np.ndarray, colour: Colour, closed: bool = True, width: int = 2) -> np.ndarray:
        pixels = np.round(tracker.view.to_picture(points) * scale).astype(np.int32)
        cv2.polylines(canvas, [pixels], closed, colour, width, cv2.LINE_AA)
        return pixels

    masks = [(tracker.middle.mask, GREY)] + [(frame.solid, WHITE) for frame in list(tracker.scene.history)[-1:]]
    for mask, colour in masks:
        for outline in cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            line(outline[:, 0], colour, width=1)
    top, offer = tracker.discards.pile.top, tracker.discards.offer
    _write(canvas, _likeliest(top.naming.faces), line(top.corners, GREEN).max(0), GREEN)
    if offer:
        line(offer.card.corners, ORANGE)
    if tracker.draws:
        line(tracker.draws.corners, BLUE)
    for hand in tracker.hands.recent:
        if hand.poses[-1].at == at:
            colour = RED if hand.state is HandState.REACHING else GREY
            line(np.array([pose.arm.tip for pose in hand.between(at - 0.5, at)]), colour, closed=False, width=1)
            root = line(np.array([hand.arm.root, hand.arm.tip]), colour, closed=False)[0]
            seats = tracker.owners.of_hand(hand, tracker.discards.pile.centre, hand.poses[-1])
            _write(canvas, f"{hand.number}: {_likeliest(seats)}", root, colour)


def _likeliest(odds: Odds) -> str:
    name = max(odds, key=odds.__getitem__, default=None)
    return f"{name} {odds[name]:.2f}" if name else "?"


def _write(canvas: np.ndarray, text: str, place: Iterable[int], colour: Colour) -> None:
    left, bottom = map(int, place)
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.55, 1)
    cv2.rectangle(canvas, (left, bottom - height - 1), (left + width, bottom + below), (0, 0, 0), -1)
    cv2.putText(canvas, text, (left, bottom), cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1, cv2.LINE_AA)
