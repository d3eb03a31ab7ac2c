"""A live game run from the terminal: typed orders go in, and news of the devices comes out."""

import queue
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from cocotaki.app.cli import terminal
from cocotaki.app.devices.rig import Rig, Status
from cocotaki.app.dialogue.telling import Teller
from cocotaki.app.evening.evening import Evening
from cocotaki.app.evening.live import LiveGame
from cocotaki.app.evening.rebuilding import Faults
from cocotaki.app.evening.resuming import resumed_setup
from cocotaki.app.evening.table import Setup, Table
from cocotaki.app.storage import tonight
from cocotaki.app.storage.settings import stored_delivery
from cocotaki.common import supervision
from cocotaki.referee.acts import Accuse, SetHand, SetTop, SetTurn
from cocotaki.referee.errors import InputError
from cocotaki.referee.records import Amended, Ended, Ordered, Paused, Record
from cocotaki.referee.referee import Referee
from cocotaki.referee.typed import find_player, parse_card, split_player
from cocotaki.referee.wording.messages import Messages

QUIT = "quit"
INTERRUPTED = "\n"  # no typed line holds one


def run(
    rig: Rig,
    setup: Setup,
    show: Callable[[Record], None],
    equip: Callable[[Table], None] = lambda table: None,
    evening: Evening | None = None,
) -> Iterator[Table]:
    """Referee until somebody wins, or until `quit` or Ctrl-C. In an evening, each fresh deal starts another game.

    Yields each game when it has ended. After a fault, a game is rebuilt from its log.
    """
    rig.use_delivery(stored_delivery())
    if evening:
        evening.recall()
        evening.admit(setup.header.game.players)
    game = LiveGame(rig, evening.next_setup(setup) if evening else setup, show, evening)
    text, typed, faults = game.table.messages.text, queue.SimpleQueue[str](), Faults()
    with _quitting_on_signals(typed):
        terminal.warn(text("told.looking"))
        terminal.warn(text("told.orders"))
        threading.Thread(target=_read_keyboard, args=(typed,), name="keyboard", daemon=True).start()
        while True:
            equip(game.table)
            try:
                interrupted = _play(game, rig, typed, evening is not None)
                broke_off = False
            except Exception as fault:
                if not faults.give_up(game.table) or game.table.over or game.table.unsaved:
                    raise
                supervision.log.exception("The game has met a fault.")
                terminal.warn(text("error.rebuilt", cause=supervision.describe(fault)))
                broke_off = True
            finally:
                game.finish()
            if broke_off:
                game = LiveGame(rig, resumed_setup(game.table.session), show, evening)
                continue
            yield game.table
            if evening is None or game.hands_free.sequel != "game":
                if evening and not interrupted:  # after Ctrl-C the evening is only cut off
                    tonight.save([])
                return
            game = LiveGame(rig, evening.next_setup(setup), show, evening)


def _play(game: LiveGame, rig: Rig, typed: queue.SimpleQueue[str], awaits_sequel: bool) -> bool:
    """Returns whether a signal stopped it."""

    def is_done() -> bool:
        return bool(game.hands_free.sequel) or (game.table.finished and not awaits_sequel and not rig.speaking)

    told = {stream: Status(stream, "on") for stream in rig.status}
    while not is_done():
        if stop := _obey(game, typed):
            return stop == INTERRUPTED
        game.step()
        for stream, status in rig.status.items():
            still_lost = status.state == told[stream].state == "lost"
            if status != told[stream] and status.state not in ("off", "opening") and not still_lost:
                told[stream] = status
                terminal.warn(describe(status, game.table.messages))
    return False


def describe(status: Status, messages: Messages) -> str:
    return messages.text(status.key) + (f" ({status.cause})" if status.cause else "")


@contextmanager
def _quitting_on_signals(typed: queue.SimpleQueue[str]) -> Iterator[None]:
    """Ctrl-C waits for the step to end, so that it cannot fall between a ruling and its record. A second one won't."""

    def ask_to_quit(number: int, _: object) -> None:
        typed.put(INTERRUPTED)
        signal.signal(number, signal.SIG_DFL)

    before = {number: signal.signal(number, ask_to_quit) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _obey(game: LiveGame, typed: queue.SimpleQueue[str]) -> str | None:
    """Carry out what was typed. Returns QUIT or INTERRUPTED, if it is to stop."""
    table = game.table
    while not typed.empty():
        line = typed.get()
        if line.lower() == QUIT and not table.over:
            table.take(Ended(game.now))  # after Ctrl-C the game is only cut off, and the pages offer it
        if line.lower() in (QUIT, INTERRUPTED):
            return line.lower()
        if not line:
            terminal.warn(table.messages.standing(table.referee.standing))
            continue
        try:
            table.take(order := parse_order(line, table.referee, game.now))
            if not isinstance(order, Paused):
                terminal.warn(Teller(table.referee.history, table.messages).latest())
        except InputError as error:
            terminal.warn(f"{error}. {table.messages.text('told.orders')}")
    return None


def _read_keyboard(typed: queue.SimpleQueue[str]) -> None:
    # The raw stream: a thread that holds the buffered one's lock makes Python abort on exit.
    with suppress(OSError, ValueError, AttributeError):
        for line in sys.stdin.buffer.raw:  # type: ignore[union-attr]
            typed.put(line.decode(sys.stdin.encoding, errors="replace").strip())


def parse_order(line: str, referee: Referee, now: float) -> Amended | Ordered | Paused:
    game, line = replace(referee.header.game, players=tuple(referee.standing.hands)), " ".join(line.split())
    verb, _, rest = line.partition(" ")
    match verb.lower(), rest:
        case "undo", "":
            return referee.undo(now)
        case "redo", "":
            return referee.redo(now)
        case "pause" | "go", "":
            return Paused(now, verb.lower() == "pause")
        case "top", card:
            return Ordered(now, SetTop(parse_card(card, game.edition)))
        case "turn", name:
            return Ordered(now, SetTurn(find_player(name, game)))
    player, rest = split_player(line, game)
    if count := re.fullmatch(r"has ([0-9]{1,3})", rest, re.IGNORECASE):
        return Ordered(now, SetHand(player, int(count[1])))
    if accused := re.fullmatch(r"accuses (.+)", rest, re.IGNORECASE):
        return Ordered(now, Accuse(player, find_player(accused[1], game)))
    raise InputError(f"cannot read '{line}'")
