"""Says when a move could have gone unseen, and when surely none was made."""

from enum import Enum, auto

from cocotaki.referee.observations import Blind, Clear
from cocotaki.vision.table.config import SightConfig

# Seconds. A quick hand can come and go between frames that are further apart.
HOLE = 0.5


class Visibility(Enum):
    CLEAR = auto()  # both piles lie in plain view, and no hand is near them
    BUSY = auto()  # hands are at work, and are being followed
    BLIND = auto()


class Spans:
    def __init__(self, config: SightConfig) -> None:
        self._config = config
        self.visibility, self._since, self._latest = Visibility.BUSY, 0.0, 0.0

    @property
    def waiting_since(self) -> float | None:
        """The start of a blind span that may yet be reported."""
        return self._since if self.visibility is Visibility.BLIND else None

    def see(self, at: float, visibility: Visibility, since: float | None = None) -> list[Blind | Clear]:
        """`since` is when this began, if that was before this frame."""
        waited = self.waiting_since is not None and at - self._since > self._config.longest_wait - 0.2
        spans = []
        interrupted = self.visibility is Visibility.CLEAR and at - self._latest > HOLE
        if visibility is not self.visibility or waited or interrupted:
            spans = self._end(at)
            self._since = at if since is None or visibility is self.visibility else since
            self.visibility = visibility
        self._latest = at
        return spans

    def _end(self, at: float) -> list[Blind | Clear]:
        lasting = at - self._since >= self._config.least_span
        if self.visibility is Visibility.CLEAR and lasting:
            return [Clear(round(self._since, 2), round(self._latest, 2))]
        if self.visibility is Visibility.BLIND:
            return [Blind(round(self._since, 2), round(at, 2))]
        return []
