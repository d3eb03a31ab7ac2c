"""A simulated table on which one game follows another."""

import cv2
import numpy as np

from cocotaki.datasets.games.stage import HOLD, Stage, Thing
from cocotaki.referee.cards import PAUSE_MARKER


class EveningStage(Stage):
    def gather(self, at: float, seat: int) -> None:
        """Take the discard pile away, to be shuffled out of the camera's sight."""
        top, self._discards = self._discards[-1], []
        self._reach(at, seat, top.centre, HOLD, leaves_with=top)
        self._show(at + HOLD)

    def deal_again(self, at: float, seat: int, rounds: int, face: str) -> float:
        """Like `deal`, after `gather`. Earlier frames can no longer be asked for."""
        self._discards, self._drawn = [self._landed(face)], None
        return self.deal(at, seat, rounds)

    def pause_card(self, at: float, seat: int, seconds: float, on_pile: bool = False) -> None:
        """Leave the pause card on the table for a while."""
        marks = np.array([[255 * (mark == ".") for mark in row] for row in PAUSE_MARKER], np.uint8)
        sheet = np.pad(np.pad(marks, 1), 1, constant_values=255).repeat(16, 0).repeat(16, 1)
        place = self._pile if on_pile else self._pile + 1.1 * (self._pile - self._draw_pile)
        card = Thing(cv2.cvtColor(sheet, cv2.COLOR_GRAY2BGRA), place, self._rng.uniform(0, 360), 1.25)
        self._reach(at, seat, place, HOLD, comes_with=card)
        self._reach(at + seconds, seat, place, HOLD, leaves_with=card)
        self._show(at, card)
        self._show(at + seconds + HOLD)
