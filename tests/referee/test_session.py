import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st
from observed import CALLS, Watched, drew, heard, laid, taken_back

from cocotaki.datasets.deck.builtin import CARDS
from cocotaki.referee.acts import Accuse, SetHand, SetTop
from cocotaki.referee.errors import FileError, NewerFormatError
from cocotaki.referee.records import Amended, Ordered, Paused
from cocotaki.referee.referee import Referee
from cocotaki.referee.session import Session, SessionWriter

PLAYERS = ("Zoë", "נועה", "Cy")


def stored(folder, game):
    writer = SessionWriter(Path(folder), "game", game.header)
    writer.append(game.records)
    return writer.path


def some_odds(names):
    name = st.sampled_from(names)
    return name | st.just({}) | st.builds(lambda first, second: {second: 0.3, first: 0.6}, name, name)


times, names = st.integers(1, 300).map(lambda tenths: tenths / 10), st.sampled_from(PLAYERS)
seats, faces = some_odds(PLAYERS), some_odds([str(card) for card in CARDS])
orders = (
    st.builds(Accuse, names, names)
    | st.builds(SetHand, names, st.integers(0, 3))
    | st.builds(SetTop, st.sampled_from(CARDS))
)
inputs = st.one_of(
    st.builds(laid, times, seats, faces),
    st.builds(laid, times, seats, faces, sure=st.sampled_from([1, 0.5]), several=st.booleans()),
    st.builds(heard, times, some_odds([*CALLS, "talk", "noise"]), speaker=st.sampled_from([None, "cy"])),
    st.builds(drew, times, seats),
    st.builds(taken_back, times, seats, st.none() | faces),
    st.builds(Ordered, times, orders) | st.builds(Paused, times, st.just(False)),
)


@given(st.lists(inputs, min_size=5, max_size=25), st.integers(1, 5), st.data())
def test_a_replayed_log_gives_the_same_state_whatever_was_observed(items, hand, data):
    game = Watched(*items, players=PLAYERS, hand=hand, rules="third-sheep,red-alert", wait=20)
    for target in data.draw(st.lists(st.sampled_from(items), max_size=2)):
        game.give(Amended(game.now, target.at, no_fine=True, void=data.draw(st.booleans())), wait=1)
    with TemporaryDirectory() as folder:
        session = Session.read(stored(folder, game))
    assert session.outcome == game.referee.outcome
    assert Referee.replay(session.header, session.records).outcome == game.referee.outcome


@pytest.fixture
def path(tmp_path):
    return stored(tmp_path, Watched(laid(3, "נועה", "blue dog"), players=PLAYERS))


def test_a_session_shows_the_rulings_it_stored(path):
    path.write_text(path.read_text("utf-8").replace("out-of-turn", "no-match"), "utf-8")
    assert [fine["mistake"] for fine in Session.read(path).outcome.as_json()["fines"]] == ["no-match"]


def test_a_log_cut_at_any_byte_keeps_its_whole_lines(path):
    data = path.read_bytes()
    for size in range(data.index(b"\n") + 1, len(data), 3):
        path.write_bytes(data[:size])
        assert len(Session.read(path).records) == data[: size + 1].count(b"\n") - 1


def test_damage_in_the_middle_is_named(path):
    lines = path.read_bytes().split(b"\n")
    path.write_bytes(b"\n".join([*lines[:2], b"{}", *lines[2:]]))
    with pytest.raises(FileError, match="line 3"):
        Session.read(path)


def test_a_newer_format_is_refused(path):
    path.write_text(json.dumps({"kind": "header", "format": 5}) + "\n")
    with pytest.raises(NewerFormatError):
        Session.read(path)


def test_two_sessions_of_one_name_keep_apart(path):
    assert stored(path.parent, Watched()).name == "game-2.jsonl"
