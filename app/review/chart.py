"""Where the lines and labels of the chart of hand sizes go."""

import math
from dataclasses import dataclass

WIDTH, HEIGHT = 560, 280
LEFT, RIGHT, TOP, BOTTOM = 36, 500, 20, 248
BADGE = 28


@dataclass(frozen=True)
class Line:
    player: str
    path: str
    badge: tuple[float, float]


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    rows: dict[int, float]  # heights, by number of cards
    columns: dict[float, float]  # places across, by seconds


def chart(hands: dict[str, list[tuple[float, int]]]) -> Chart:
    end = max(1.0, *(points[-1][0] for points in hands.values()))
    most = max(1, *(cards for points in hands.values() for _, cards in points))

    def across(at: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * at / end, 1)

    def height(cards: int) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * cards / most, 1)

    lines: list[Line] = []
    for index, (player, ((start, dealt), *later)) in enumerate(hands.items()):
        # Equal hands run side by side, not on top of each other.
        apart = (index - (len(hands) - 1) / 2) * min(4, 14 / len(hands))
        steps = "".join(f"H{across(at) + apart:.1f}V{height(cards) + apart:.1f}" for at, cards in later)
        last_at, last = hands[player][-1]
        x, y = across(last_at) + BADGE * 0.7, height(last)
        inwards = BADGE if y < HEIGHT / 2 else -BADGE
        while any(math.dist((x, y), line.badge) < BADGE * 0.8 for line in lines):
            x, y = (x + BADGE, y) if x + BADGE * 1.5 < WIDTH else (RIGHT - BADGE, y + inwards)
        lines.append(Line(player, f"M{across(start)} {height(dealt) + apart:.1f}{steps}", (x, y)))
    rows = {cards: height(cards) for cards in range(0, most + 1, math.ceil(most / 6))}
    return Chart(lines, rows, {at: across(at) for at in (0, end / 2, end)})
