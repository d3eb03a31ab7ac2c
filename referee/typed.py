"""Typed games: a few header lines, then one act a line. See docs/formats.md."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cocotaki.referee.acts import Accuse, Act, Draw, Join, Leave, Play, Say, SetHand, SetTop, SetTurn, check_order
from cocotaki.referee.cards import BACK, NOISE, TALK, WORDS, Card, plain_name
from cocotaki.referee.decrees import UNREAD, Fined, Holds, Lays, Statement, follow
from cocotaki.referee.edition import Edition, Mistake, rulebook
from cocotaki.referee.edition_files import load_edition
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.handicaps import NO_LIMIT, Level, parse_handicaps
from cocotaki.referee.records import Outcome, Standing, Verdict
from cocotaki.referee.rules import step
from cocotaki.referee.rulings import Fine
from cocotaki.referee.state import Game, State, parse_players, parse_rules
from cocotaki.referee.wording.messages import Messages, Refusal
from cocotaki.referee.wording.names import NOTHING, Names

HEADER = re.compile(r"(players|edition|rules|hand|hands|levels|limits|start) ?: ?(.*)", re.IGNORECASE)
COUNT = "[0-9]{1,4}"
TOP = re.compile(r"top ?: ?(.*)", re.IGNORECASE)
JOINS = re.compile(rf"(.+?) joins after (.+) with ({COUNT})\.?", re.IGNORECASE)
FINED = re.compile(rf"(?i)is (?:fined (?P<cards>{COUNT})|warned)(?P<table> by the table)? for (?P<mistake>.+?)\.?")
Lines = list[tuple[int, str]]


def judge(
    text: str,
    source: Path | str = "game",
    edition: Edition | None = None,
    *,
    announce: Callable[[str], None] | None = None,
) -> Outcome:
    """`announce` is told of each animal that is new to the referee."""
    state, acts = read_game(text, source, edition)
    if announce:
        for name, line in _new_animals(state, acts).items():
            place = f"{source}, line {line}" if line else source
            announce(f"{place}: {Messages(state.game.edition).text('naming.new', name=name)}")
    verdicts: list[Verdict] = []
    for number, act in acts.items():
        with _blaming(source, number):
            state, more = follow(state, act, number)
        verdicts += more
    return Outcome(tuple(verdicts), Standing.of(state))


def parse_game(text: str, source: Path | str = "game", edition: Edition | None = None) -> tuple[State, dict[int, Act]]:
    """The deal, and the acts by line number, of a game in which the rules decide everything."""
    state, statements = read_game(text, source, edition)
    acts = {}
    for number, statement in statements.items():
        if isinstance(statement, Lays | Fined | Holds):
            raise FileError(source, "this line states what a table decided, and is no act", number)
        acts[number] = statement
    return state, acts


def read_game(
    text: str, source: Path | str = "game", edition: Edition | None = None
) -> tuple[State, dict[int, Statement]]:
    """The deal, and what each line says by its number."""
    lines = [(number, _bare(line)) for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1) if _bare(line)]
    first_act = next((index for index, (_, line) in enumerate(lines) if not HEADER.fullmatch(line)), len(lines))
    state = _deal(lines[:first_act], lines[first_act:], source, edition)
    statements, seated = {}, state
    for number, line in lines[first_act:]:
        with _blaming(source, number):
            statement = statements[number] = parse_statement(line, seated.game)
            if isinstance(statement, Join | Leave):
                seated, _ = step(seated, statement)
    return state, statements


def parse_statement(line: str, game: Game) -> Statement:
    """An act, or what a table decided."""
    if top := TOP.fullmatch(line):
        return SetTop(_stated_card(top[1], game.edition))
    if joins := JOINS.fullmatch(line):
        join = Join(joins[1], find_player(joins[2], game), int(joins[3]))
        check_order(join, game.players)
        return join
    decree = None if HEADER.fullmatch(line) else _decree(*split_player(line, game), game)
    return decree or parse_act(line, game)


def _decree(player: str, rest: str, game: Game) -> Statement | None:
    match rest.lower().removesuffix(".").split(" "):
        case ["lays" | "tries" as verb, *card] if card:
            return Lays(player, _stated_card(" ".join(card), game.edition), stays=verb == "lays")
        case ["has", count] if re.fullmatch(COUNT, count):
            return Holds(player, int(count))
        case ["is", "next"]:
            return SetTurn(player)
        case ["is", "fined" | "warned", *_]:
            return _fined(player, rest)
        case ["leaves"]:
            check_order(Leave(player), game.players)
            return Leave(player)
        case ["wins"]:
            return SetHand(player, 0)
    return None


def _fined(player: str, rest: str) -> Fined:
    written = FINED.fullmatch(rest)
    mistake = written and plain_name(written["mistake"]).replace(" ", "-")
    if not written or mistake not in tuple(Mistake):
        raise InputError(f"cannot read '{rest}': write 'is fined 4 for' and one of {', '.join(Mistake)}")
    fine = Fine(player, Mistake(str(mistake)), int(written["cards"] or 0), warning=written["cards"] is None)
    return Fined(fine, by_table=bool(written["table"]))


def _stated_card(text: str, edition: Edition) -> Card:
    """It may be one that could not be read. In backticks, any name is taken as it is written."""
    if text.lower() in (str(UNREAD), "a card"):
        return UNREAD
    return Card.parse(text[1:-1]) if re.fullmatch("`.+`", text) else parse_card(text, edition)


def escaped(line: str) -> str:
    """So that a name with a # in it starts no comment."""
    return line.replace("#", "\\#")


def parse_act(line: str, game: Game) -> Act:
    if HEADER.fullmatch(line):
        raise InputError(f"'{line}' must come before the first act")
    player, rest = split_player(line, game)
    verb, _, rest = rest.partition(" ")
    match verb.lower().rstrip(".:"):
        case "plays":
            written, *words = re.split(r"\bsaying\b", rest, maxsplit=1, flags=re.IGNORECASE)
            card = parse_card(written.strip(), game.edition)
            names = Names.of(game.edition, own=[card.animal])
            return Play(player, card, _words(words[0], names) if words else frozenset())
        case "draws" if not rest:
            return Draw(player)
        case "says":
            if not (said := _words(rest, Names.of(game.edition))):
                raise InputError("saying nothing is no act: leave the line out")
            return Say(player, said)
        case "accuses":
            return Accuse(player, find_player(rest, game))
    raise InputError(
        f"cannot read '{line}': after the name comes 'plays CARD', 'draws', 'says WORDS' or 'accuses NAME'"
    )


def parse_card(text: str, edition: Edition) -> Card:
    card = Names.of(edition).card(text)
    if card.animal == BACK or not (card.colour or card.animal == edition.wild):
        raise Refusal("naming.needs-colour", written=text)
    if " " in card.animal:
        raise InputError(f"'{text}' is not a card: write a colour and one animal, then 'saying' and the calls")
    return card


def find_player(name: str, game: Game) -> str:
    for player in game.players:
        if player.casefold() == name.casefold():
            return player
    if name.endswith((".", "!")):
        return find_player(name.rstrip(".!"), game)
    raise InputError(f"'{name}' is not one of the players ({', '.join(game.players)})")


def split_player(line: str, game: Game) -> tuple[str, str]:
    """The player whose name starts the line, and the rest. Names may have several words."""
    words = line.split(" ")
    for player in sorted(game.players, key=len, reverse=True):
        count = player.count(" ") + 1
        if " ".join(words[:count]).casefold() == player.casefold():
            return player, " ".join(words[count:])
    return find_player(words[0], game), ""


def handicap_lines(game: Game) -> list[str]:
    """The header lines for what differs from the rules and from `hand:`."""
    levels, limits = [*map(game.level_of, game.players)], [*map(game.limit_of, game.players)]
    lines = {
        f"levels: {', '.join(levels)}": set(levels) != {Level.FULL},
        f"hands: {', '.join(map(str, game.hands.values()))}": set(game.hands.values()) != {game.hand},
        f"limits: {', '.join(str(limit or NO_LIMIT) for limit in limits)}": any(limits),
    }
    return [line for line, needed in lines.items() if needed]


def _bare(line: str) -> str:
    return " ".join(re.sub(r"^\s*#.*|\s#\s.*", "", line).replace("\\#", "#").split())


def _words(text: str, names: Names) -> frozenset[str]:
    said = names.calls(text)
    if not said:
        raise InputError("what was said is missing: write an animal, 'greeting', 'last card' or 'talk'")
    if sum(map(names.is_new, said)) > len(re.split(r",| and ", text)):  # a sentence, and not a list of animals
        raise InputError(f"'{text.strip()}' is no call: write 'talk' for any other speech")
    return frozenset(TALK if word in WORDS and word not in names.own else word for word in said) - {NOTHING, NOISE}


def _new_animals(deal: State, acts: dict[int, Statement]) -> dict[str, int | None]:
    """Each with the line of the first act that names it."""
    first: dict[str, int | None] = {deal.top.animal: None}
    for number, act in acts.items():
        shown = [act.card.animal] if isinstance(act, Play) else []
        for name in (*shown, *(sorted(act.said) if isinstance(act, Play | Say) else ())):
            first.setdefault(name, number)
    names = Names.of(deal.game.edition)
    return {name: line for name, line in first.items() if names.is_new(name) and name != UNREAD.animal}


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
    hand = int(value.lstrip("0"))
    number, value = values.get("rules", (0, ""))
    with _blaming(source, number):
        rules = parse_rules(value, edition)
    number, value = values["players"]
    last = value.rpartition(",")[2].strip().casefold()
    if any(line.casefold().startswith(f"{last} ") for _, line in acts):
        value += ","  # 'Mum and Dad' act as one player
    with _blaming(source, number):
        game = Game(parse_players(value), hand, rules, edition)
    lists: dict[str, str] = {}
    for key in (key for key in ("levels", "hands", "limits") if key in values):
        number, lists[key] = values[key]
        with _blaming(source, number):
            game = replace(game, handicaps=parse_handicaps(game.players, **lists))
    number, value = values["start"]
    with _blaming(source, number):
        return State.deal(game, _stated_card(value, edition))


@contextmanager
def _blaming(source: Path | str, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise FileError(source, str(error), line) from error
