"""What the players have been told. Nobody is blamed for news that has not reached him, or for obeying the referee."""

from cocotaki.referee.records import Announced

# All in seconds.
NOMINAL_FINE = 4.0  # how long a fine takes to say, until the real figure is known
REACTION = 0.7  # an arm that is already moving cannot be stopped
INVITATION = 4.0  # "your turn" excuses a play for this long


class Announcements:
    def __init__(self) -> None:
        self._fines_until = 0.0
        self._invitations: list[Announced] = []

    def add(self, announced: Announced) -> None:
        if announced.fine:
            self._fines_until = max(self._fines_until, announced.until)
        if announced.invites:
            self._invitations = [*self._invitations[-3:], announced]

    def expect_fine(self, now: float) -> None:
        self._fines_until = max(self._fines_until, now + NOMINAL_FINE)

    def fines_known(self, at: float) -> bool:
        return at > self._fines_until + REACTION

    def invited(self, at: float) -> set[str]:
        return {note.invites for note in self._invitations if note.invites and at < note.until + INVITATION}

    def played(self, player: str, at: float) -> None:
        self._invitations = [note for note in self._invitations if note.invites != player or at < note.until]
