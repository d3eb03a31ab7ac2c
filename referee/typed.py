"""Typed games: a few header lines, then one act a line. See docs/formats.md."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cocotaki.referee.acts import Accuse, Act, Draw, Play, Say
from cocotaki.referee.cards import Card, Colour, plain_name
from cocotaki.referee.edition import Edition, rulebook
from cocotaki.referee.edition_files import load_edition
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.outcome import Outcome
from cocotaki.referee.records import Standing, Verdict
from cocotaki.referee.rules import step
from cocotaki.referee.state import Game, State, parse_players, parse_rules

HEADER = re.compile(r"(players|edition|rules|hand|start) ?: ?(.*)", re.IGNORECASE)
Lines = list[tuple[int, str]]


def judge(text: str, source: Path | str = "game", edition: Edition | None = None) -> Outcome:
    state, acts = parse_game(text, source, edition)
    verdicts: list[Verdict] = []
    for number, act in acts.items():
        with _blaming(source, number):
            state, rulings = step(state, act)
        verdicts += [Verdict(number, ruling) for ruling in rulings]
    return Outcome(tuple(verdicts), Standing.of(state))


def parse_game(text: str, source: Path | str = "game", edition: Edition | None = None) -> tuple[State, dict[int, Act]]:
    """The deal, and the acts by line number."""
    lines = [(number, _bare(line)) for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1) if _bare(line)]
    first_act = next((index for index, (_, line) in enumerate(lines) if not HEADER.fullmatch(line)), len(lines))
    state = _deal(lines[:first_act], lines[first_act:], source, edition)
    acts = {}
    for number, line in lines[first_act:]:
        with _blaming(source, number):
            acts[number] = parse_act(line, state.game)
    return state, acts


def parse_act(line: str, game: Game) -> Act:
    if HEADER.fullmatch(line):
        raise InputError(f"'{line}' must come before the first act")
    player, rest = split_player(line, game)
    verb, _, rest = rest.partition(" ")
    match verb.lower():
        case "plays":
            card, *words = re.split(r" saying\b", rest, maxsplit=1, flags=re.IGNORECASE)
            return Play(player, parse_card(card, game.edition), _words(words[0]) if words else frozenset())
        case "draws" if not rest:
            return Draw(player)
        case "says":
            return Say(player, _words(rest))
        case "accuses":
            return Accuse(player, find_player(rest, game))
    raise InputError(
        f"cannot read '{line}': after the name comes 'plays CARD', 'draws', 'says WORDS' or 'accuses NAME'"
    )


def parse_card(text: str, edition: Edition) -> Card:
    card = Card.parse(text)
    if card.animal == edition.wild and card.colour:
        raise InputError(f"'{text}' is not a card: the {edition.wild} has no colour")
    if card.animal != edition.wild and not card.colour:
        raise InputError(f"'{text}' is not a card: it needs a colour ({', '.join(Colour)})")
    if "," in card.animal or " " in card.animal:
        raise InputError(f"'{text}' is not a card: write a colour and one animal, then 'saying' and the calls")
    return card


def find_player(name: str, game: Game) -> str:
    for player in game.players:
        if player.casefold() == name.casefold():
            return player
    raise InputError(f"'{name}' is not one of the players ({', '.join(game.players)})")


def split_player(line: str, game: Game) -> tuple[str, str]:
    """The player whose name starts the line, and the rest. Names may have several words."""
    words = line.split(" ")
    for player in sorted(game.players, key=len, reverse=True):
        count = player.count(" ") + 1
        if " ".join(words[:count]).casefold() == player.casefold():
            return player, " ".join(words[count:])
    return find_player(words[0], game), ""


def _bare(line: str) -> str:
    return " ".join(re.sub(r"^\s*#.*|\s#\s.*", "", line).split())


def _words(text: str) -> frozenset[str]:
    words = frozenset(map(plain_name, text.split(","))) - {""}
    if not words:
        raise InputError("what was said is missing: write an animal, 'greeting', 'last card' or 'talk'")
    return words


def _deal(headers: Lines, acts: Lines, source: Path | str, edition: Edition | None) -> State:
    values: dict[str, tuple[int, str]] = {}
    for number, line in headers:
        key, value = (part.strip() for part in line.split(":", 1))
        if key.lower() in values:
            raise FileError(source, f"'{key}:' is given twice", number)
        values[key.lower()] = number, value
    for key in ("players", "start"):
        if key not in values and acts:
            raise FileError(source, f"a '{key}:' line must come before '{acts[0][1]}'", acts[0][0])
        if key not in values:
            raise FileError(source, f"the '{key}:' line is missing")

    if edition is None:
        number, value = values.get("edition", (0, ""))
        with _blaming(source, number):
            edition = load_edition(value, Path(source).parent) if value else rulebook()
    number, value = values.get("hand", (0, str(edition.hand)))
    if not re.fullmatch(r"0*[1-9][0-9]{0,3}", value):
        raise FileError(source, f"the hand must be a whole number from 1 to 9999, not '{value}'", number)
    hand = int(value)
    number, value = values.get("rules", (0, ""))
    with _blaming(source, number):
        rules = parse_rules(value, edition)
    number, value = values["players"]
    with _blaming(source, number):
        game = Game(parse_players(value), hand, rules, edition)
    number, value = values["start"]
    with _blaming(source, number):
        return State.deal(game, parse_card(value, edition))


@contextmanager
def _blaming(source: Path | str, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise FileError(source, str(error), line) from error
