"""Builders of observations, so that fusion is tested without a model."""

from cocotaki.referee.observations import Drew, Heard, Laid, Opened, TakenBack
from cocotaki.referee.records import Clock, Header, Signal
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Doubt, Fine
from cocotaki.referee.state import Game, parse_rules

CALLS = ("cat", "cow", "dog", "donkey", "frog", "greeting", "last card", "rooster", "sheep")


def odds(value):
    return {value: 1.0} if isinstance(value, str) else value


def laid(at, player, card, **more):
    return Laid(at, odds(card), odds(player), **more)


def drew(at, player):
    return Drew(at, odds(player))


def taken_back(at, player, uncovers=None):
    return TakenBack(at, odds(player), uncovers=odds(uncovers) if uncovers else {})


def heard(at, call, seconds=0.5, speaker=None, **more):
    return Heard(at, at + seconds, odds(call), speaker, **more)


class Watched:
    """A referee that has been given these inputs as time passed, with everything it logged."""

    def __init__(
        self, *inputs, start="blue cow", hand=8, rules="", players=("Ann", "Ben", "Cy", "Dee"), wait=8, **header
    ):
        """Unless the `header` says otherwise, every child was heard well in the game before."""
        game = Game(tuple(players), hand, parse_rules(rules), timed=True)
        self.header = Header(game, CALLS, **{"heard_well": tuple(players)} | header)
        self.referee, self.records, self.now = Referee(self.header), [], 0
        self.decided_at = {}
        self.give(Opened(0, odds(start)), *inputs, wait=wait)

    def give(self, *inputs, wait=8):
        waiting = sorted(inputs, key=lambda item: item.at)
        end = max([self.now, *(item.at for item in inputs)]) + wait
        while self.now < end:
            self.now = round(self.now + 0.1, 1)
            while waiting and waiting[0].at <= self.now:
                self.records += self.referee.take(waiting.pop(0))
            self.records += self.referee.take(Clock(self.now, self.now, self.now))
            for verdict in self.referee.verdicts[len(self.decided_at) :]:
                self.decided_at[verdict] = self.now
        return self

    def rulings(self, kind):
        return [verdict.ruling for verdict in self.referee.outcome.verdicts if isinstance(verdict.ruling, kind)]

    @property
    def fines(self):
        return [f"{fine.player} {fine.mistake}" for fine in self.rulings(Fine)]

    @property
    def doubts(self):
        return [str(doubt.about) for doubt in self.rulings(Doubt)]

    @property
    def signals(self):
        return [(record.at, record.what) for record in self.records if isinstance(record, Signal)]

    @property
    def standing(self):
        return self.referee.standing
