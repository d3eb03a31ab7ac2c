"""What a grown-up can type during a live game."""

import re
from dataclasses import replace

from cocotaki.referee.acts import Accuse, SetHand, SetTop, SetTurn
from cocotaki.referee.errors import InputError
from cocotaki.referee.records import Amended, Ordered, Paused
from cocotaki.referee.referee import Referee
from cocotaki.referee.typed import find_player, parse_card, split_player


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
