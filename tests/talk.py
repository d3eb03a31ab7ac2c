"""A real evening's loop that is given observations in place of pictures and sound, so that no model is needed."""

from functools import cache

from observed import heard, laid
from staged import builtin

from cocotaki.app.dialogue.corrections import Correction
from cocotaki.app.evening.events import Terms
from cocotaki.app.evening.game import Plan
from cocotaki.app.evening.loop import Loop
from cocotaki.app.evening.sources import NO_SOUND, Beat
from cocotaki.app.evening.table import Setup, Table
from cocotaki.audio import RATE
from cocotaki.audio.tunes import Tune
from cocotaki.audio.voices import Voices
from cocotaki.referee.edition import rulebook
from cocotaki.referee.observations import Heard, Opened
from cocotaki.referee.records import LIVE, Announced, Clock, Header
from cocotaki.referee.state import Game, parse_rules
from cocotaki.vision.table.seats import even_seats

PLAYERS = ("Ann", "Ben", "Cy")
ONE_GAME, EVENING, FILM = Terms(series=False), Terms(), Terms(attended=False)
voices = cache(Voices.builtin)


def play(at, player, card):
    return laid(at, player, card), heard(at, "greeting" if "lion" in card else card.split()[1])


class Ticking:
    """A source that brings nothing but time."""

    voice, position, lost = None, 0, frozenset()
    now = property(lambda self: self.position)
    open = close = lambda *_: None
    tunes = hushed = ()
    cues = property(lambda self: self.tunes.count(Tune.SLIP))

    def cue(self, tune):
        self.tunes += (tune,)

    def hush(self):
        self.hushed += (self.now,)

    def read(self):
        self.position += 0.25
        return Beat(NO_SOUND, lost=self.lost)


class ToldTable(Table):
    due = ()

    def hear(self, samples):
        due, self.due, self._samples = self.due, (), self._samples + RATE // 4
        self._take_all(due)
        return due

    def rule(self, now, blind=False):
        self.take(Clock(now, now, now))


class Talk:
    def __init__(self, *inputs, hand=8, rules="", terms=ONE_GAME, score=None, wait=4, hindsight=False, **header):
        game = Game(PLAYERS, hand, parse_rules(rules), header.pop("edition", rulebook()), timed=True)
        header = Header(game, source=LIVE, **{"heard_well": PLAYERS} | header)
        self.setup = Setup(header, builtin(), voices(), even_seats(PLAYERS), hindsight=hindsight)
        self.source, self.records, self.games, self.podiums = Ticking(), [], [], []
        self.plan = Plan(
            self.source, lambda: self.setup, terms, self.games.append, self.records.append, table=ToldTable
        )
        self.loop = Loop(score, lambda score: self.podiums.append(score.wins))
        self.loop.play(self.plan)
        self.give(Opened(0, {"blue cow": 1}), *inputs, wait=wait)

    def give(self, *inputs, wait=4):
        waiting, game = sorted(inputs, key=lambda item: item.at), self.loop.game
        end = max([self.now, *(item.at for item in inputs)]) + wait
        while game and self.loop.game is game and self.now < end:
            game.table.due = [item for item in waiting if item.at <= self.now + 0.25]
            del waiting[: len(game.table.due)]
            self.loop.step()
        return self

    def tell(self, event):
        self.loop.tell(event)
        return self

    def correct(self, kind, wait=4, **fields):
        self.done = self.loop.correct(Correction(kind=kind, **fields))
        return self.give(wait=wait)

    def say(self, *words, sure=0.95, speaker=None, after=0.5):
        """Each when the referee has finished."""
        for word in words:
            at = max(self.now + 0.25, self.lines[-1].until + after)
            self.give(Heard(at, at + 0.3, {"talk": 1}, speaker, words={word: sure}), wait=0.5)
        return self

    table = property(lambda self: self.games[-1].table)
    now = property(lambda self: self.games[-1].now)
    asking = property(lambda self: self.games[-1].asking)
    phase = property(lambda self: self.loop.evening.phase)
    winner = property(lambda self: self.table.referee.standing.winner)
    hands = property(lambda self: list(self.table.referee.standing.hands.values()))
    lines = property(lambda self: [record for record in self.records if isinstance(record, Announced)])
    said = property(lambda self: self.lines[-1].text)

    @property
    def counted(self):
        """What Ann holds, or None while that is unsure."""
        return None if "Ann" in self.table.referee.standing.unsure_hands else self.hands[0]

    @property
    def fines(self):
        return [f"{fine['player']} {fine['mistake']}" for fine in self.table.referee.outcome.as_json()["fines"]]
