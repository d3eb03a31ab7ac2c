"""Whose hand it is: the way its arm leads, against the bearings of the seats."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cocotaki.referee.observations import Odds
from cocotaki.vision.cards import quads
from cocotaki.vision.table.hands import Pose
from cocotaki.vision.table.motion import Glimpse
from cocotaki.vision.table.top_view import TopView, apart

# Card heights from the rim of the table's middle to a shoulder.
SHOULDER = 2.5
# Degrees by which an arm's bearing strays from its seat: either hand, leaning, and a seat that is not quite even.
LEAST_STRAY, STRAY_PER_GAP = 7.5, 0.17


def even_seats(players: Sequence[str]) -> dict[str, float]:
    """Clockwise from the bottom edge."""
    return {player: (180 + 360 * index / len(players)) % 360 for index, player in enumerate(players)}


def shoulder_bearing(poses: Sequence[Pose], view: TopView, pile: np.ndarray) -> float:
    """Where the arm's shoulder is in the picture, in degrees from the discard pile. Long arms point best."""
    ways = []
    for arm in (pose.arm for pose in poses):
        shoulder = arm.back(arm.length + SHOULDER * min(1, max(0, arm.length - 1)))
        ways.append((shoulder - pile) / apart(shoulder, pile) * min(arm.length, 2.5) ** 3)
    return quads.bearing(view.to_picture(pile), view.to_picture(pile + np.sum(ways, 0)))


def seat_odds(bearing: float, seats: Mapping[str, float]) -> Odds:
    """The bearing strays from its seat by Student's t, whose long tails allow for an elbow or a child who leans."""
    bearings = list(seats.values())
    gaps = [quads.degrees_apart(one, two) for index, one in enumerate(bearings) for two in bearings[:index]]
    stray = max(LEAST_STRAY, STRAY_PER_GAP * min(gaps, default=180))
    misses = np.array([quads.degrees_apart(bearing, seat) for seat in bearings]) / stray
    likelihood = (1 + misses**2 / 12) ** -6.5
    return dict(zip(seats, (likelihood / likelihood.sum()).tolist(), strict=True))


RAYS, NEAR, FAR, FAINT_TRAIL = 120, 0.7, 1.5, 0.15


@dataclass(frozen=True, slots=True)
class Reach:
    bearing: float  # from the place it reached for
    strength: float

    @property
    def heading(self) -> np.ndarray:
        return np.array([np.sin(np.radians(self.bearing)), -np.cos(np.radians(self.bearing))])


def reaches(glimpses: Sequence[Glimpse], target: np.ndarray) -> list[Reach]:
    """The directions from which something stretched to `target`, the strongest first."""
    if not glimpses:
        return []
    near, far = _ray_cover(glimpses, target)
    near = 0.2 + 0.8 * near  # a hand as dark as the table leaves only its sleeve to go by
    strength = (near * far).max(0)
    if strength.max() < FAINT_TRAIL:
        # No arm came all the way, so follow the trail of a tossed card.
        strength = near.max(0) * far.max(0)
    else:
        strength = strength * np.sqrt((near * far).sum(0) / (near * far).sum(0).max())
    found: list[Reach] = []
    while (peak := float(strength.max())) > 0.04 and len(found) < 3:
        centre = int(strength.argmax())
        ring = np.roll(strength, RAYS // 2 - centre)
        low = np.flatnonzero(ring < 0.4 * peak)
        start, end = max(low[low < RAYS // 2], default=0), min(low[low > RAYS // 2], default=RAYS - 1)
        rays = np.arange(start, end + 1)
        middle = np.average(rays, weights=np.maximum(ring[rays] - 0.4 * peak, 0)) + centre - RAYS // 2
        found.append(Reach(float(middle * 360 / RAYS % 360), peak))
        strength[(np.arange(start - 2, end + 3) + centre - RAYS // 2) % RAYS] = 0
    return found


def _ray_cover(glimpses: Sequence[Glimpse], target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each glimpse and bearing, the share of the ray that is covered near the target and further out."""
    height, (rows, columns) = glimpses[0].card_height, glimpses[0].changed.shape
    turn, radii = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)[:, None], np.arange(NEAR, 5.0, 0.07)
    x = np.round(target[0] + np.sin(turn) * radii * height).astype(int)
    y = np.round(target[1] - np.cos(turn) * radii * height).astype(int)
    inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    covered = np.array([g.changed[y.clip(0, rows - 1), x.clip(0, columns - 1)] & inside for g in glimpses])
    is_near = radii < FAR
    near = (covered[..., is_near].sum(2) / np.maximum(inside[:, is_near].sum(1), 1)).astype(np.float32)
    far_length = inside[:, ~is_near].sum(1)
    far = np.where(far_length > 2, covered[..., ~is_near].sum(2) / np.maximum(far_length, 1), near)
    # An elbow bends, so the hand need not lie exactly on the ray of its arm.
    wrapped = np.hstack([near[:, -4:], near, near[:, :4]])
    return cv2.dilate(wrapped, np.ones((1, 9), np.uint8))[:, 4:-4], far
