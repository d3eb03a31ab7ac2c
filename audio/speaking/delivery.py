"""How a family wants the referee to sound."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Delivery:
    volume: float = 1.0  # a factor on the samples
    said_as: Mapping[str, str] = field(default_factory=dict)  # by name, a spelling that the voice gets right

    def respelt(self, text: str) -> str:
        """Only whole names change, and the longest one wins, so "Ann" leaves "Anna" and "Ann Marie" alone."""
        if not self.said_as:
            return text
        names = "|".join(map(re.escape, sorted(self.said_as, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{names})(?!\w)", lambda name: self.said_as[name[0]], text)
