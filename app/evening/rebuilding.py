"""After a fault in mid-game. It may have dropped an event, so what is in memory is given up for what is in the log."""

import time
from collections import deque

from cocotaki.app.evening.table import Table

# So many faults in so many seconds will not go away, and the game is left to be resumed by hand.
MOST_FAULTS, WITHIN = 3, 60.0


class Faults:
    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=MOST_FAULTS)

    def give_up(self, table: Table) -> bool:
        """Close the table without a further ruling. True means that its session should now be resumed."""
        table.abandon()
        self._times.append(now := time.monotonic())
        return len(self._times) < MOST_FAULTS or now - self._times[0] > WITHIN
