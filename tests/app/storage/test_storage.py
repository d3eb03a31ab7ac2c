"""The data folder: its names, full disks, two copies at once, and damaged files."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest
from disk import room_for
from observed import Watched, drew, heard, laid

from cocotaki.app.cli import record_commands
from cocotaki.app.storage import home
from cocotaki.common.files import MAX_TEXT_BYTES, read_text, write_atomically
from cocotaki.referee.acts import SetTop
from cocotaki.referee.cards import Card
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.history.recovery import recover
from cocotaki.referee.records import Amended, Ordered, Struck
from cocotaki.referee.session import Session, SessionWriter, append_afterwards, is_running


@pytest.fixture(scope="module")
def game():
    moves = laid(3, "Ann", "red cow"), heard(3, "cow"), drew(9, "Ann"), laid(12, "Ben", "green dog")
    return Watched(*moves, Ordered(16, SetTop(Card.parse("blue dog"))), Amended(18, 12, no_fine=True))


def stored(game):
    writer = SessionWriter(home.sessions_folder(), "game", game.header)
    writer.append(game.records)
    writer.close()
    return writer.path


@pytest.mark.parametrize("path_of", [home.deck_path, home.voices_path, home.session_path])
@pytest.mark.parametrize("name", ["../up", "..", "/top", "a\\b", "C:b", "", " ", "NUL", "a\nb", "\udce9", "a" * 300])
def test_no_name_leads_out_of_its_folder(path_of, name):
    with pytest.raises(InputError, match="cannot be a name"):
        path_of(name)


def test_a_name_means_one_file_on_every_system():
    assert home.deck_path("Zoe\u0308's Deck ") == home.folder() / "decks" / "zoë's deck.npz"


def test_a_full_disk_holds_records_back_until_there_is_room(game):
    writer = SessionWriter(home.sessions_folder(), "game", game.header)
    with room_for(writer.path.stat().st_size + 500):
        for record in game.records:
            writer.append([record])
    assert "game.jsonl" in writer.trouble
    assert 0 < len(Session.read(writer.path).records) < len(game.records)
    writer.close()
    assert (writer.trouble, Session.read(writer.path).records) == (None, tuple(game.records))


def test_a_write_that_fails_keeps_the_old_file(tmp_path):
    write_atomically(path := tmp_path / "decks" / "ours.npz", b"old")
    with room_for(1000), pytest.raises(FileError, match=r"ours\.npz: cannot be written"):
        write_atomically(path, bytes(2000))
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"old", [path])


def test_writers_at_once_never_leave_a_mixture(tmp_path):
    def write_and_read(letter):
        write_atomically(tmp_path / "settings.json", letter * 100_000)
        return (tmp_path / "settings.json").read_bytes()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, [b"a", b"b"] * 10)) <= {b"a" * 100_000, b"b" * 100_000}


def test_a_session_is_held_against_another_copy_until_that_dies(game):
    path = stored(game)
    code = "import sys, pathlib, cocotaki.referee.session as s\n"
    code += "held = s.SessionWriter.reopen(pathlib.Path(sys.argv[1])); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(FileError, match="still running"):
            append_afterwards(path, lambda _: [Struck(30, 3)])
        other.kill()
    assert not is_running(path)
    assert Session.read(path).records == tuple(game.records)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_that_an_editor_saved_can_be_added_to(game, encoding):
    path = stored(game)
    path.write_bytes(read_text(path).strip().replace("\n", "\r\n").encode(encoding))
    append_afterwards(path, lambda _: [Struck(30, 3)])
    assert Session.read(path).records == (*game.records, Struck(30, 3))


def test_one_bad_byte_in_a_log_garbles_no_name():
    path = stored(Watched(laid(3, "Zoë", "red cow"), players=("Zoë", "Ben")))
    header, second, rest = path.read_bytes().split(b"\n", 2)
    path.write_bytes(b"\n".join([header, second.replace(b"cow", b"c\xf6w"), rest]))
    with pytest.raises(FileError, match="line 2"):
        Session.read(path)
    assert (Session.salvage(path).header.game.players, Session.salvage(path).damaged) == (("Zoë", "Ben"), (2,))


def test_a_game_that_would_now_be_ruled_otherwise_is_resumed_as_it_was_ruled(game):
    path = stored(game)
    path.write_text(read_text(path).replace("sound-on-silent", "no-sound"), "utf-8")
    assert Session.read(path).outcome.as_json()["fines"][0]["mistake"] == "no-sound"
    assert recover(path).referee.outcome == Session.read(path).outcome


def test_a_text_past_the_limit_is_refused(tmp_path):
    (tmp_path / "game.txt").touch()
    os.truncate(tmp_path / "game.txt", MAX_TEXT_BYTES + 1)
    with pytest.raises(FileError, match="larger than 50 MB"):
        read_text(tmp_path / "game.txt")


ODD_VALUES = [None, True, -1, 0, 10**30, 1e308, float("nan"), "", "Nobody", "{x}", "a b c", [], {}, {"Nobody": 1}]


def with_one_odd_value(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = with_one_odd_value(value[key], rng)
        return value
    return rng.choice(ODD_VALUES)


def damaged(data, rng):
    lines, place = data.split(b"\n")[:-1], rng.randrange(len(data))
    number = rng.choice([0, *range(len(lines))])
    match rng.randrange(6):
        case 0:
            return data[:place] + rng.randbytes(rng.randrange(3)) + data[place + rng.randrange(3) :]
        case 1:
            lines.insert(rng.randrange(len(lines)), lines[number] if rng.random() < 0.5 else lines.pop(number))
        case _:
            lines[number] = json.dumps(with_one_odd_value(json.loads(lines[number]), rng)).encode()
    return b"\n".join([*lines, b""])


def test_any_damage_to_a_log_is_read_or_refused_by_name(game, capsys):
    path, refused, tries = stored(game), 0, 1000
    data = path.read_bytes()
    for seed in range(tries):
        path.write_bytes(damaged(data, Random(seed)))
        try:
            record_commands.log("game", as_json=True)
            assert "hands" in json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
            record_commands.log("game")
            capsys.readouterr()
            with suppress(FileError):
                recover(path)
        except InputError as error:
            assert str(path) in str(error), seed
            refused += 1
    assert tries / 10 < refused < tries * 0.9
