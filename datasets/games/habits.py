"""How simulated players behave. Each figure is the chance of a thing whenever it could happen."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Habits:
    slip: float = 0  # a mistake
    off_beat: float = 0  # a call up to a second early or late
    fast: float = 0  # the next card of a run follows within a second
    stack: float = 0  # or lands together with the one before
    chatter: float = 0  # somebody talks, laughs or knocks during a move
    echo: float = 0  # somebody moos along
    late_fine: float = 0  # a fine is picked up after the next move
    unpaid_fine: float = 0  # or never
    left_lying: float = 0  # a forbidden card is played on
    fidget: float = 0  # a nudge, a reshuffle, a cup, a bump or the like before a turn


CALM = Habits()
CHILDREN = Habits(
    slip=0.08,
    off_beat=0.25,
    fast=0.5,
    stack=0.04,
    chatter=0.2,
    echo=0.1,
    late_fine=0.15,
    unpaid_fine=0.07,
    left_lying=0.2,
    fidget=0.12,
)
