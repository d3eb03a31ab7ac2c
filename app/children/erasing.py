"""Erases children from all that is stored. Their games stay for the other players, with "Somebody" in their place."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

from cocotaki.app.children.choosing import Changes
from cocotaki.app.children.identity import Register, players_of
from cocotaki.app.children.takes import erase_takes
from cocotaki.app.review import catalogue
from cocotaki.app.storage import clips, home
from cocotaki.app.storage.children import Child, numbered
from cocotaki.app.storage.settings import Settings
from cocotaki.app.storage.stores import Store
from cocotaki.common.files import MAX_TEXT_BYTES, read_bytes
from cocotaki.referee.cards import plain_name
from cocotaki.referee.errors import FileError, NewerFormatError
from cocotaki.referee.history.aliasing import aliased
from cocotaki.referee.records import Announced, Header, Identity, Introduced, Record
from cocotaki.referee.session import Session, rewrite


def erase_from_games(settings: Settings, children: Collection[Child], somebody: str) -> None:
    """No game may be open. It comes before `without`, so that it can be repeated if it fails halfway."""
    register, names, mentions = Register(settings), _own_names(settings, children), _mentions(children)
    for log in sorted(home.sessions_folder().glob("[!.]*.jsonl")):
        if mentions(_text(log)):
            _erase_from_log(log, register, children, names, somebody)
    list(catalogue.games())  # which renews its index
    spare_settings = (path for path in Store.SETTINGS.places() if path != Store.SETTINGS.path)
    home.erase(path for path in (*Store.FAULTS.places(), *spare_settings) if path.is_file() and mentions(_text(path)))


def without(settings: Settings, children: Collection[Child]) -> Changes:
    """Erases their takes, and returns the changes that the settings need. The caller holds the lock."""
    erase_takes({plain_name(name) for name in _own_names(settings, children)})
    ids = {child.id for child in children}
    others = [child for child in settings.children if child.id not in ids]
    return {"children": others, "players": [each for each in settings.players if settings.child(each.name) in others]}


def _own_names(settings: Settings, children: Collection[Child]) -> set[str]:
    """An earlier name may be another child's by now."""
    ids = {child.id for child in children}
    taken = {child.name.casefold() for child in settings.children if child.id not in ids}
    return {name for child in children for name in (*child.former, child.name) if name.casefold() not in taken}


def _mentions(children: Collection[Child]) -> Callable[[str], bool]:
    """Whether a text has one of their names or ids. A Hebrew name can follow a prefix, and a German one take an s."""
    names = {name for child in children for own in (*child.former, child.name) for name in (own, plain_name(own))}
    in_json = {json.dumps(name, ensure_ascii=escaped)[1:-1] for name in names for escaped in (False, True)}
    words = {word.casefold() for word in (*names, *in_json, *(child.id for child in children))}
    word = re.compile(f"(?<![a-z])(?:{'|'.join(map(re.escape, words))})s?(?![a-z])")
    # The plain search is many times quicker, and spares most texts the other.
    return lambda text: any(map((folded := text.casefold()).__contains__, words)) and bool(word.search(folded))


def _text(path: Path) -> str:
    data = read_bytes(path, MAX_TEXT_BYTES)
    return data.decode(json.detect_encoding(data), "replace")


def _erase_from_log(log: Path, register: Register, children: Collection[Child], names: set[str], somebody: str) -> None:
    try:
        session = Session.salvage(log)
    except NewerFormatError:
        raise
    except FileError:  # it is of no use to anybody, and there is no telling what it holds
        catalogue.delete(log)
        return
    if session.header.simulated:
        return
    players, ids, aliases = players_of(session), {child.id for child in children}, dict[str, str]()
    for player, child in register.children_in(session).items():
        if child.id in ids:
            aliases[player] = numbered(somebody, [*players, *aliases.values()])
    if aliases:
        clips.delete(log.stem)  # they hold all that was said in the room
    away = set(map(plain_name, names)) - set(map(plain_name, players))
    nobody = [Introduced(dict.fromkeys(aliases.values(), Identity(None, None)))] if aliases else []
    rewrite(log, _mentions(children), partial(_without_names, aliases=aliases, away=away), nobody)
    home.erase([home.tally_path(log.stem)])


def _without_names(record: Record, aliases: dict[str, str], away: set[str]) -> Record:
    """A log also names children who were `away`: with their terms, as a voice that was heard, and in the score."""
    speakers = dict.fromkeys(away) | {plain_name(name): plain_name(alias) for name, alias in aliases.items()}
    match record:
        case Header(game):
            handicaps = {name: own for name, own in game.handicaps.items() if plain_name(name) not in away}
            careful, heard = (
                tuple(name for name in names if plain_name(name) not in away)
                for names in (record.careful_with, record.heard_well)
            )
            record = replace(record, game=replace(game, handicaps=handicaps), careful_with=careful, heard_well=heard)
        case Announced(text=text) if any(name in plain_name(text) for name in speakers):
            record = replace(record, text="")
        case Introduced(players):
            record = Introduced({name: own for name, own in players.items() if name not in aliases})
    return aliased(record, aliases, lambda speaker: speakers.get(plain_name(speaker), speaker))
