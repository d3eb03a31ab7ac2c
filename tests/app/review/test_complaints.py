"""The file that "This was wrong" saves, and its replay."""

import io
import json
import zipfile

import av
import cv2
import numpy as np
import pytest
from command import refusal, run
from observed import heard, laid, taken_back
from staged import builtin
from tabletop import AWKWARD_NAMES, Tabletop

from cocotaki.app.review.complaint import Aliases, Complaint, Wishes
from cocotaki.app.review.replaying import replay
from cocotaki.app.storage import clips, home
from cocotaki.app.storage.children import Child
from cocotaki.app.storage.clip_cap import make_room
from cocotaki.audio import RATE
from cocotaki.audio.voices import Voices, read_takes
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.referee.acts import Join
from cocotaki.referee.errors import FileError
from cocotaki.referee.observations import Heard
from cocotaki.referee.records import Announced, Header, Ordered
from cocotaki.referee.session import Session
from cocotaki.referee.state import Game

ZOE, SUM, NOA = AWKWARD_NAMES
FINED_AT = 3


def keep_clip(session, at, size):
    frame = cv2.imencode(".jpg", np.full((*size[::-1], 3), 99, np.uint8))[1]
    (folder := home.clips_folder() / session).mkdir(parents=True, exist_ok=True)
    film = clips.encoded([(0, frame), (0.5, frame)], np.full(RATE // 2, 0.1, np.float32))
    (folder / f"{clips.moment_name(at)}.mp4").write_bytes(film)


@pytest.fixture
def game():
    """A fine for a card that does not match, and a lawful card a minute later."""
    builtin().save(home.deck_path("zoes box"))
    Voices.from_takes([("cow", "Grandma", clip_bank()["cow"][0])]).save(home.voices_path("zoes voices"))
    table = Tabletop(laid(FINED_AT, ZOE, "red dog"), players=AWKWARD_NAMES, deck="zoes box", voices="zoes voices")
    table.give(
        taken_back(8.5, ZOE), Announced(9, 10, "Zoey, take four."), Heard(40, 41, {"talk": 1}, "grandma"), wait=25
    )
    table.give(laid(70, SUM, "blue dog"), heard(70, "dog"), Ordered(80, Join("Dee", NOA, 8)))
    name = table.finish()
    keep_clip(name, FINED_AT, clips.PILE_SIZE)
    keep_clip(name, 70, (640, 360))
    cv2.imwrite(str(home.clips_folder() / name / "3000.jpg"), dict(builtin().takes)["red dog"])
    return name


def saved(game, tmp_path, **wishes):
    (path := tmp_path / "report.zip").write_bytes(Complaint(game, Wishes(**wishes)).archive())
    return path


def has_sound(clip):
    with av.open(io.BytesIO(clip)) as container:
        assert list(container.decode(video=0))
        return bool(container.streams.audio)


def test_a_moment_holds_its_clip_and_the_deck_and_no_sound(game):
    files = Complaint(game, Wishes(at=FINED_AT)).files()
    assert set(files) == {"report.json", "session.jsonl", "deck.npz", "clips/3000.mp4", "clips/3000.jpg"}
    assert not has_sound(files["clips/3000.mp4"])
    assert b"blue dog" not in files["session.jsonl"]


def test_sound_and_the_whole_picture_are_in_it_only_on_request(game, tmp_path):
    assert "clips/70000.mp4" not in Complaint(game, Wishes(whole_game=True)).files()
    files = Complaint(game, Wishes(whole_game=True, sound=True, people=True)).files()
    assert has_sound(files["clips/70000.mp4"])
    (tmp_path / "voices.npz").write_bytes(files["voices.npz"])
    assert [take[:2] for take in read_takes(tmp_path / "voices.npz")] == [("cow", "Other 1")]


def test_no_name_and_no_date_is_left(game):
    files = Complaint(game, Wishes(note=f"dee saw it, ש{NOA} too", whole_game=True)).files()
    text = (files["session.jsonl"] + files["report.json"]).decode().lower()
    assert [word for word in ("zoë", "zoe", SUM, NOA, "dee", "grandma", game[:10]) if word in text] == []
    assert json.loads(files["report.json"])["note"] == "Player 4 saw it, שPlayer 3 too"


def test_a_child_may_be_called_like_an_animal():
    session = Session(Header(Game(("dog", "heard"), 8)), ())
    assert Aliases(session).record(Heard(1, 2, {"dog": 1}, "dog")) == Heard(1, 2, {"dog": 1}, "Player 1")


def test_the_replay_fails_while_the_ruling_is_still_given(game, tmp_path):
    done = run("replay", saved(game, tmp_path, at=FINED_AT, note="It matched."), "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["still_wrong"], result["card"]) == (1, True, "red dog")
    assert [(fine["player"], fine["mistake"]) for fine in result["reported"]] == [("Player 1", "no-match")]


def test_the_replay_passes_once_it_is_not(game, tmp_path):
    files = Complaint(game, Wishes(at=FINED_AT)).files()
    # As if the referee of that day had fined a card that matches.
    files["session.jsonl"] = files["session.jsonl"].replace(b'"faces":{"red dog"', b'"faces":{"red cow"')
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    assert not replay(tmp_path / "old.zip").still_wrong


def test_peoples_own_correction_does_not_hide_the_fault(tmp_path):
    table = Tabletop(laid(FINED_AT, "Ann", "red dog"), taken_back(8, "Ann")).correct("overrule", target=FINED_AT)
    assert table.fines == []
    assert replay(saved(table.finish(), tmp_path, at=FINED_AT)).still_wrong


def test_a_whole_game_replays_to_the_same_end(game, tmp_path):
    hands = Session.read(home.session_path(game)).outcome.standing.hands
    result = replay(saved(game, tmp_path, whole_game=True))
    assert (list(result.outcome.standing.hands.values()), result.still_wrong) == (list(hands.values()), False)


def test_another_file_is_refused(game, tmp_path):
    assert "not a report" in refusal("replay", home.deck_path("zoes box"))
    with zipfile.ZipFile(tmp_path / "new.zip", "w") as archive:
        archive.writestr("report.json", '{"format": 2}')
    with pytest.raises(FileError, match="update Cocotaki"):
        replay(tmp_path / "new.zip")


@pytest.mark.parametrize(
    ("note", "saved"),
    [
        ("Zoe, ZOË, Zoe\u0308 and zoes card", "Player 1, Player 1, Player 1 and Player 1s card"),
        ("Juergen, Jurgen or Jürgen's", "Player 2, Player 2 or Player 2's"),
        ("Anna, Lena, anna-lena, AnnaLena", "Player 3, Player 3, Player 3, Player 3"),
        ("Zo-ee is zoee", "Player 1 is Player 1"),
        ("Noa, לְנוֹעָה", "Player 4, לְPlayer 4"),
        ("Masha and Lukasz and Jörg", "Player 5 and Player 6 and Player 7"),
        ("Ben was away", "Other 1 was away"),
        ("No zoo, no banana, no bench: Zoë2", "No zoo, no banana, no bench: Player 12"),
    ],
)
def test_a_name_in_the_note_is_replaced_however_it_is_spelt(note, saved):
    players = ("Zoë", "Jürgen", "Anna Lena", "נועה", "Маша", "Łukasz", "Joerg")
    family = [Child(name="zoë", said_as="Zo-ee"), Child(name="נועה", said_as="Noa"), Child(name="Ben")]
    assert Aliases(Session(Header(Game(players, 5)), ())).in_text(note, family) == saved


def test_a_name_that_two_share_blames_neither_alone():
    aliases = Aliases(Session(Header(Game(("Anna Lena", "Anna Maria", "Lena"), 5)), ()))
    assert aliases.in_text("Anna, Lena, Anna Maria") == "Player 1/Player 2, Player 3, Player 2"


def test_the_note_is_saved_as_it_was_shown_and_the_reported_clips_outlast_the_cap(client, game):
    client.post("/api/settings", json={"players": [{"name": ZOE, "said_as": "Zowie"}]})
    wishes = {"note": "Zowie was right", "at": 70}
    shown = client.get(f"/api/complaints/{game}/note", params=wishes).json()
    with zipfile.ZipFile(io.BytesIO(client.get(f"/api/complaints/{game}/file", params=wishes).content)) as archive:
        assert json.loads(archive.read("report.json"))["note"] == shown == "Player 1 was right"
    make_room(0, 1)
    assert "70000.mp4" in clips.stored(game)


def test_a_name_in_the_note_is_found_without_the_signs_around_it():
    aliases = Aliases(Session(Header(Game(("Mia🦄", "Tom&Jerry", "anna_lena", "Ben2"), 5)), ()))
    assert aliases.in_text("Mia, Jerry, Anna and Ben") == "Player 1, Player 2, Player 3 and Player 4"
