"""A table that is given observations instead of pictures, and corrections as the page sends them."""

from dataclasses import replace

from observed import odds
from staged import builtin

from cocotaki.app.dialogue.corrections import Correction
from cocotaki.app.evening.table import Setup, Table
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.board import Board
from cocotaki.audio import RATE
from cocotaki.audio.voices import Voices
from cocotaki.referee.observations import Opened
from cocotaki.referee.records import Clock
from cocotaki.referee.session import Session

# Markup, a formula and a name that is written from right to left.
AWKWARD_NAMES = ("<b>Zoë</b>", "=1+1", "נועה")


class Tabletop:
    def __init__(self, *inputs, players=("Ann", "Ben", "Cy"), heard_well=True, careful=False, **choices):
        settings = Settings(players=[{"name": name} for name in players], **choices)
        header = replace(settings.header(), heard_well=tuple(players) if heard_well else ())
        header = replace(header, careful=header.careful or careful)
        self._board, self.now = Board(), 0
        self.table = Table(Setup(header, builtin(), Voices.builtin(), settings.seats), self._board.note)
        self.give(Opened(0, odds("blue cow")), *inputs)

    def give(self, *inputs, wait=5):
        waiting = sorted(inputs, key=lambda item: item.at)
        end = max([self.now, *(item.at for item in inputs)]) + wait
        while self.now < end:
            self.now = round(self.now + 0.1, 1)
            while waiting and waiting[0].at <= self.now:
                self.table.take(waiting.pop(0))
            self.table.take(Clock(self.now, self.now, self.now))
            self.view = self._board.view(self.table, self.now)
        return self

    def correct(self, kind, **fields):
        for item in Correction(kind=kind, **fields).inputs(self.table, self.now):
            self.table.take(item)
        return self.give(wait=0.5)

    def finish(self):
        self.table._samples = round(self.now * RATE)  # it has heard all along
        self.table.finish(self.now)
        self.table.close()
        return self.table.session

    @property
    def stored(self):
        return Session.read(home.session_path(self.table.session))

    @property
    def fines(self):
        return [f"{fine['player']} {fine['mistake']}" for fine in self.stored.outcome.as_json()["fines"]]
