"""The score of an evening, and who starts next.

The names of its sessions are kept on the disk until it ends, so that a restart does not lose it. Each of
several copies of the program has a file of its own.
"""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cocotaki.app.evening.table import Setup, Table
from cocotaki.app.storage import home
from cocotaki.common.files import read_json, write_atomically
from cocotaki.referee.errors import InputError
from cocotaki.referee.records import Outcome
from cocotaki.referee.rulings import Played
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import Messages, Sentence, in_english

FORMAT = 1
# Seconds. A game after a longer break than this belongs to another evening.
LONGEST_BREAK = 2 * 3600


class Score:
    def __init__(self, rotates: bool = False, copy: str = "") -> None:
        """`copy` tells this copy of the program from others, and is the same after a restart."""
        self._copy = copy and hashlib.sha256(copy.encode(errors="replace")).hexdigest()[:8]
        self.rotates = rotates  # the players take turns to start
        self._games: dict[str, Outcome] = {}  # by session
        self._starter: str | None = None
        self._noted_at = time.time()

    @classmethod
    def recall(
        cls, rotates: bool = False, copy: str = "", retold: Callable[[Session], Session] = lambda log: log
    ) -> "Score":
        """That of the evening which a restart has cut off, if any. Its games count as their logs now tell them."""
        score = cls(rotates, copy)
        for name in _stored_sessions(score._copy):
            with suppress(InputError):  # deleted meanwhile, or damaged
                session = retold(Session.read(home.session_path(name)))
                score._games[name], score._starter = session.outcome, session.header.game.players[0]
        return score

    @property
    def sessions(self) -> list[str]:
        return list(self._games)

    @property
    def games(self) -> list[Outcome]:
        return list(self._games.values())

    @property
    def wins(self) -> dict[str, int]:
        """Of everybody who has played, the most first."""
        wins = Counter(game.standing.winner for game in self.games)
        players = dict.fromkeys(player for game in self.games for player in game.standing.hands)
        return {player: wins[player] for player in sorted(players, key=lambda player: -wins[player])}

    def seat(self, setup: Setup) -> Setup:
        """The next game, with the last starter's neighbour to start if they take turns.

        After a long break, or with nobody left who has played, it is the first of another evening.
        """
        game = setup.header.game
        if time.time() > self._noted_at + LONGEST_BREAK or self.wins.keys().isdisjoint(game.players):
            self.end()
        first = game.players.index(self._starter) + 1 if self.rotates and self._starter in game.players else 0
        game = replace(game, players=(*game.players[first:], *game.players[:first]))
        return replace(setup, header=replace(setup.header, game=game))

    def note(self, table: Table) -> None:
        """Take the game as it now stands. One in which no card was laid does not count."""
        self._noted_at = time.time()
        if any(isinstance(verdict.ruling, Played) for verdict in table.referee.verdicts):
            self._games[table.session] = table.referee.outcome
            self._starter = table.referee.header.game.players[0]
        else:
            self._games.pop(table.session, None)
        self._save()

    def end(self) -> None:
        """The next game starts a new score."""
        self._games, self._starter, self._noted_at = {}, None, time.time()
        self._save()

    def drop_erased(self) -> None:
        """A game whose log has been deleted no longer counts, just as after a restart."""
        self._games = {name: game for name, game in self._games.items() if home.has_session(name)}

    def told(self, messages: Messages) -> str:
        parts = [
            messages.text("evening.has-won", player=player, wins=messages.number(wins))
            for player, wins in self.wins.items()
            if wins
        ]
        return messages.text("evening.score", score=Sentence.of(", ".join(parts), ", ".join(map(in_english, parts))))

    def _save(self) -> None:
        with suppress(InputError):  # a full disk must not stop the evening
            if self._games:
                stored = {"format": FORMAT, "copy": self._copy, "sessions": self.sessions}
                write_atomically(_path(self._copy), json.dumps(stored).encode())
            else:
                home.erase([_path(self._copy)])


def _stored_sessions(copy: str) -> list[str]:
    path = _path(copy)
    with suppress(OSError, InputError):
        # Earlier releases had one file for all copies, which goes to the first that starts.
        if not path.exists() and isinstance(shared := read_json(_path("")), dict) and "copy" not in shared:
            _path("").rename(path)
        is_recent = path.stat().st_mtime >= time.time() - LONGEST_BREAK
        match read_json(path):
            case {"format": version, "sessions": list(names)} if version == FORMAT and is_recent:
                return list(map(str, names))
    return []


def _path(copy: str) -> Path:
    return home.sessions_folder() / (f".evening-{copy}.json" if copy else ".evening.json")
