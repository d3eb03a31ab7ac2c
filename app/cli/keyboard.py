"""A live game run from the terminal: typed orders go in, and news of the devices comes out."""

import queue
import re
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace

from cocotaki.app.cli import terminal
from cocotaki.app.devices.rig import Rig, Status
from cocotaki.app.evening.events import CutOff, EndEvening, EndGame, GoOn, Hold, Pause
from cocotaki.app.evening.game import Plan
from cocotaki.app.evening.loop import Loop
from cocotaki.app.storage import unsaved
from cocotaki.app.storage.settings import stored_delivery
from cocotaki.common import supervision
from cocotaki.referee.acts import Accuse, SetHand, SetTop, SetTurn
from cocotaki.referee.cards import REQUESTS
from cocotaki.referee.errors import InputError
from cocotaki.referee.records import Amended, Ordered
from cocotaki.referee.referee import Referee
from cocotaki.referee.typed import find_player, parse_card, split_player
from cocotaki.referee.wording.messages import Messages

INTERRUPTED = "\n"  # no typed line holds one


def run(rig: Rig, loop: Loop, plan: Plan) -> None:
    """Referee until no game is open, or until `quit` or Ctrl-C."""
    rig.use_delivery(stored_delivery())
    loop.play(plan)
    messages, typed = loop.running().table.messages, queue.SimpleQueue[str]()
    told = {stream: Status(stream, "on") for stream in rig.status}
    with _quitting_on_signals(typed):
        terminal.warn(messages.text("told.looking"))
        terminal.warn(messages.text("told.orders"))
        threading.Thread(target=_read_keyboard, args=(typed,), name="keyboard", daemon=True).start()
        while loop.game:
            try:
                _obey(loop, typed)
                loop.step()
                unsaved.retry()
            except Exception as fault:
                if not loop.recover():
                    raise
                supervision.log.exception("The game has met a fault.")
                terminal.warn(messages.text("error.rebuilt", cause=supervision.describe(fault)))
            for stream, status in rig.status.items():
                still_lost = status.state == told[stream].state == "lost"
                if status != told[stream] and status.state not in ("off", "opening") and not still_lost:
                    told[stream] = status
                    terminal.warn(describe(status, messages))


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


def _obey(loop: Loop, typed: queue.SimpleQueue[str]) -> None:
    while (game := loop.game) and not typed.empty():
        messages, referee = game.table.messages, game.table.referee
        match (line := typed.get()).lower():
            case "quit":
                loop.tell(EndGame())
                if game.plan.terms.scored:
                    loop.tell(EndEvening())
            case "pause":
                loop.tell(Pause(Hold.TAP, game.now))
            case "go":
                loop.tell(GoOn())
            case "yes" | "no" as word if game.asking:
                loop.answer(word == "yes", game.asking)
            case word if word in REQUESTS:
                game.request(word)
            case "":
                terminal.warn(messages.standing(referee.standing))
            case _ if line == INTERRUPTED:
                loop.tell(CutOff())  # the pages offer the game, and the evening goes on
            case _:
                try:
                    game.decide(parse_order(line, referee, game.now)).add_done_callback(_tell_done)
                except InputError as error:
                    terminal.warn(f"{error}. {messages.text('told.orders')}")


def _tell_done(done: Future[str | None]) -> None:
    if said := done.result():
        terminal.warn(said)


def _read_keyboard(typed: queue.SimpleQueue[str]) -> None:
    # The raw stream: a thread that holds the buffered one's lock makes Python abort on exit.
    with suppress(OSError, ValueError, AttributeError):
        for line in sys.stdin.buffer.raw:  # type: ignore[union-attr]
            typed.put(line.decode(sys.stdin.encoding, errors="replace").strip())


def parse_order(line: str, referee: Referee, now: float) -> Amended | Ordered:
    game, line = replace(referee.header.game, players=tuple(referee.standing.hands)), " ".join(line.split())
    verb, _, rest = line.partition(" ")
    match verb.lower(), rest:
        case "undo", "":
            return referee.undo(now)
        case "redo", "":
            return referee.redo(now)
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
