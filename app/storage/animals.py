"""The animal that a child is known by. None is on a shipped edition's cards, or looks like one that is."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

# In the order in which they are given out. All are in Emoji 12, which Windows 10 can draw.
ANIMALS = {
    "fox": "🦊", "panda": "🐼", "octopus": "🐙", "rabbit": "🐰", "turtle": "🐢", "penguin": "🐧", "unicorn": "🦄",
    "monkey": "🐒", "dolphin": "🐬", "ladybird": "🐞", "elephant": "🐘", "owl": "🦉", "koala": "🐨", "giraffe": "🦒",
    "bear": "🐻", "crab": "🦀", "hedgehog": "🦔", "dinosaur": "🦕", "mouse": "🐁", "whale": "🐳", "flamingo": "🦩",
    "crocodile": "🐊", "snail": "🐌", "kangaroo": "🦘", "fish": "🐠", "raccoon": "🦝", "parrot": "🦜", "shark": "🦈",
    "squirrel": "🐿️", "dragon": "🐲", "camel": "🐫", "hippo": "🦛", "sloth": "🦥", "otter": "🦦", "snake": "🐍",
    "deer": "🦌", "peacock": "🦚", "gorilla": "🦍", "rhino": "🦏", "bat": "🦇",
}  # fmt: skip


def rarest(worn: Iterable[str], but: Collection[str] = ()) -> str:
    """The first of those that the fewest children have."""
    counts = Counter(worn)
    return min(ANIMALS, key=lambda animal: (animal in but, counts[animal]))


def at_one_table(own: Mapping[str, str | None]) -> dict[str, str]:
    """By player. Whoever has none, or the same as an earlier player, borrows one that is free."""
    shown: dict[str, str] = {}
    for player, animal in own.items():
        is_his = animal in ANIMALS and animal not in shown.values()
        shown[player] = animal if animal and is_his else rarest([*filter(None, own.values()), *shown.values()])
    return shown
