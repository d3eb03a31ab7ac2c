"""The numbers that the eyes go by. Lengths are in card heights, areas in cards, and times in seconds."""

from dataclasses import dataclass

# What is usual at a table is taken from so many of its latest moves. More is steadier, and slower to follow a change.
MEMORY = 10


@dataclass(frozen=True, slots=True)
class SightConfig:
    # Grey levels that count as a change. Lower shows an arm on a table of its own colour, and also the camera's grain.
    least_difference: int = 10
    # How far a card may be shoved and still be where it lay. More forgives slippery cards, and hides a neat stack.
    slide: float = 0.08
    # A card this near the top card is on the pile. More catches wild throws, and also cards that are put aside.
    pile_radius: float = 1.3
    # Arms are followed this far from the piles. Further tells seats apart better, and takes in more fans and heads.
    reach: float = 2.4
    # A hand has set out once it has moved this far. Less catches a short reach, and also a fidgeting fan.
    set_out: float = 0.5
    # Fingertips below this speed, a second, have stopped. Higher catches a snatched draw, and also a slow pass.
    stopped: float = 2.0
    # A hand may go unseen for this long. Longer bridges crossing arms, and may join two hands into one.
    coast: float = 0.25
    # What lies still for this long is part of the table. Shorter clears up sooner, and swallows a hand that waits.
    settle: float = 0.4
    # The same for a hand that has reached out. Shorter takes a card held over the pile for a play.
    settle_hand: float = 3.0
    # A change with no card in it is given up after this long. Longer outlasts a lost focus, and delays every ruling.
    patience: float = 1.2
    # Spans shorter than this are not reported. Shorter tells the referee more, and fills the log.
    least_span: float = 1.0
    # No observation is dated further back than this. Longer dates a lingering hand's card better, and delays rulings.
    longest_wait: float = 2.5
    # The same for a card that came while a head was over the pile. What stays there for longer is part of the table.
    longest_cover: float = 6.0
    # What is thicker than this is a head or a body. Less also takes in a large hand near the camera, with its card.
    thickest_arm: float = 1.8
