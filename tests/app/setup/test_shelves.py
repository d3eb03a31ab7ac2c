"""Boxes and voices as the pages handle them."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from staged import builtin

from cocotaki.app.devices.rig import Shot, Status
from cocotaki.app.setup import boxes
from cocotaki.app.setup.preparing import Preparing
from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.app.web.host import Host
from cocotaki.audio import RATE
from cocotaki.audio.voices import Voices, read_takes
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.stage import Stage
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.referee.cards import WORDS
from cocotaki.referee.wording.messages import Refusal
from cocotaki.vision.deck import Deck

VERSION_1 = Path(__file__).parents[2] / "fixtures" / "version-1"
PLAYERS = [{"name": "Ann"}, {"name": "Ben"}]


def box(name, animal):
    Deck([take for take in builtin().takes if take[0].endswith((animal, "butterfly"))]).save(home.deck_path(name))


def change(client, **changes):
    answer = client.post("/api/settings", json=changes)
    assert answer.status_code == 200, answer.text
    return SimpleNamespace(**answer.json()["settings"], choices=answer.json()["choices"])


def test_a_box_and_its_edition_are_chosen_together(client):
    box("own", "cow")
    box("uno", "dog")
    assert change(client, deck="own", hand=5).animals == ["cow"]
    now = change(client, edition="uno")
    assert (now.deck, len(now.choices["untaught"])) == (None, 49)
    change(client, deck="uno", edition="uno", hand=7)

    now = change(client, edition="rulebook")
    assert (now.deck, now.animals, now.hand, now.choices["untaught"]) == ("own", ["cow"], 5, [])
    now = change(client, edition="gentle")
    assert (now.deck, now.animals) == ("own", ["cow"])
    now = change(client, deck="uno")
    assert (now.edition, now.animals, now.hand) == ("uno", ["dog"], 7)
    now = change(client, deck=None)
    assert (now.edition, now.choices["untaught"]) == ("rulebook", [])


@pytest.mark.parametrize("chosen", [None, "own"])
@pytest.mark.parametrize("other", ["amigo", "uno"])
def test_another_edition_and_back_changes_nothing_whatever_else_is_on_the_shelf(client, chosen, other):
    box("own", "cow")
    Deck(builtin().takes[1:2]).save(home.deck_path("abandoned"))
    boxes.remember(Settings(), "abandoned")
    before = change(client, deck=chosen, hand=5)
    assert change(client, edition=other).hand == 5
    now = change(client, edition="rulebook")
    assert (now.deck, now.animals, now.hand) == (chosen, before.animals, 5)


@pytest.mark.parametrize(("faces", "chosen"), [(1, None), (None, "old")])
def test_a_box_that_was_never_put_away_is_chosen_only_if_it_is_whole(client, faces, chosen):
    change(client, edition="amigo")
    Deck(builtin().takes[1:][:faces]).save(home.deck_path("old"))
    boxes.remember(Settings(), "old")
    assert change(client, edition="rulebook").deck == chosen


def test_no_card_of_amigos_is_known_until_it_is_taught(client):
    choices = change(client, edition="amigo").choices
    assert (len(choices["untaught"]), choices["built_in"]) == (33, False)
    assert change(client, edition="gentle").choices["untaught"] == []


def rename(client, name, to):
    return client.post("/api/players/rename", json={"name": name, "to": to}).json()


def test_a_renamed_child_keeps_level_seat_and_voice(client):
    ann = {"name": "Ann", "seat": 170, "helper": 200, "level": "easy", "hand": 4, "limit": 9, "said_as": "Anne"}
    change(client, players=[ann, {"name": "Ben"}])
    voices = Voices.from_takes(("dog", name, clip_bank()["dog"][take]) for take, name in enumerate(("ann", "ben")))
    files = home.voices_path("ours"), home.played_path(None)
    for path in files:
        voices.save(path)
    sound = read_takes(files[0])[0][2]
    assert rename(client, "Ann", " Annabel-Zoë ") is None
    now = change(client)
    assert now.players[0] == ann | {"name": "Annabel-Zoë", "said_as": ""}
    assert [child["name"] for child in now.children] == ["Annabel-Zoë", "Ben"]
    for path in files:
        assert [speaker for _, speaker, _ in read_takes(path)] == ["annabel zoë", "ben"]
        assert np.array_equal(read_takes(path)[0][2], sound)

    change(client, players=[{"name": "Annabel-Zoë"}, {"name": "Cy", "level": "easy"}, {"name": "Dee"}])
    change(client, players=[{"name": "Annabel-Zoë"}, {"name": "Dee"}])
    for taken, complaint in (
        ("dee", "another child"),
        ("Ben", "another child"),
        ("Cy", "another child"),
        (" ", "a name"),
    ):
        assert complaint in rename(client, "Annabel-Zoë", taken)["error"]
    assert "no longer" in rename(client, "Ann", "Anna")["error"], "another screen has renamed her"
    assert [speaker for _, speaker, _ in read_takes(files[0])] == ["annabel zoë", "ben"]


def test_the_box_of_version_1_settings_remembers_them(own_home):
    shutil.copytree(VERSION_1, own_home, dirs_exist_ok=True)
    home.deck_path("ours").rename(home.deck_path("our cards"))
    host = Host()
    before = host.settings
    host.change({"edition": "uno"})
    host.change({"deck": "our cards"})
    assert host.settings == before
    assert [each["title"] for each in host._choices["boxes"]] == ["Unsere Karten"]


def test_a_box_is_renamed_and_deleted(client):
    box("one", "cow")
    box("two", "dog")
    change(client, deck="one")
    assert client.post("/api/shelves/boxes/label", json={"name": "one", "title": "Two"}).status_code == 400
    client.post("/api/shelves/boxes/label", json={"name": "one", "title": "Oma's: <b>", "picture": "blue cow"})
    tile = change(client).choices["boxes"][0]
    assert (tile["title"], tile["picture"]) == ("Oma's: <b>", "blue cow")
    assert home.load_deck("oma's: <b>").faces == home.load_deck("one").faces
    assert client.get("/api/shelves/boxes/photo?name=one&face=blue cow").content[:2] == b"\xff\xd8"

    client.post("/api/shelves/boxes/delete", json={"name": "one"})
    assert change(client).deck is None
    assert [path.name for path in (home.folder() / "decks").iterdir()] == ["two.npz"]


def test_a_damaged_box_is_listed_and_can_be_deleted(client):
    box("one", "cow")
    home.deck_path("one").write_bytes(b"PK")
    assert change(client).choices["boxes"] == [{"name": "one", "title": "one", "faces": []}]
    assert client.post("/api/shelves/boxes/delete", json={"name": "one"}).status_code == 200
    assert home.deck_names() == []


def test_animals_are_read_in_the_familys_language(client):
    now = change(client, language="de", animals=["lion", "Löwe", "Schwein", "Yak"])
    assert (now.animals, now.choices["new_animals"]) == (["lion", "pig", "yak"], ["yak"])
    for changes, complaint in (({"animals": ["Schwien"]}, "Meinst du „Schwein“"), ({"hand": 0}, "passt nicht")):
        assert complaint in client.post("/api/settings", json=changes).json()["error"]


def test_calls_that_an_edition_adds_are_missed(client):
    assert change(client).choices["unheard"] == []
    assert change(client, edition="amigo").choices["unheard"] == ["cocotaki", "bee"]


def test_a_newcomer_moves_nobody():
    players = [{"name": "Ann", "seat": 170}, {"name": "Ben", "seat": 290}, {"name": "Cy", "seat": 70}, {"name": "Dee"}]
    settings = Settings(players=players)
    assert (settings.seats, settings.guessed_seats) == ({"Ann": 170, "Ben": 290, "Cy": 70, "Dee": 120}, ["Dee"])


class Room:
    """A rig that the test works by hand, with the set-up on it."""

    def __init__(self, **choices):
        self.now, self.speaking, self.said, self._sound = 1.0, False, [], np.zeros(0, np.float32)
        self.status = {stream: Status(stream, "on") for stream in ("camera", "microphone")}
        self.stage = Stage(np.random.default_rng(0), sprites(), [180], "red dog", (640, 400), 90)
        self.settings = Settings(players=PLAYERS, animals=["dog"], **choices)
        self.preparing, self.say = Preparing(self, self.settings, self.change), self.said.append

    def change(self, changes):
        self.settings = self.settings.changed(changes)
        self.preparing.follow(self.settings)

    def frame(self, after=-1):
        return Shot(self.now, self.stage.frame(self.now)) if self.status["camera"].state == "on" else None

    def listen(self):
        return SimpleNamespace(read=lambda: self._sound, close=lambda: None)

    def call(self, name, take=0):
        clip = np.pad(clip_bank()[name][take], round(1.5 * RATE))
        self._sound, self.now = clip + np.random.default_rng(0).normal(0, 0.002, len(clip)), self.now + 4
        self.preparing.step(attended=True)
        self._sound = self._sound[:0]


def test_each_card_is_spoken_and_saved_at_once_and_can_be_redone_alone():
    room = Room()
    room.preparing.teach_cards(afresh=True)
    room.preparing.steer("take", None)
    assert [name for name, _ in home.load_deck("our cards").takes] == ["red dog"]
    assert room.said == ["Lay each card in the middle when I name it. red dog.", "yellow dog."]

    room.preparing.stop()
    room.change({"deck": "our cards"})
    room.preparing.teach_cards(afresh=False, only=["grüner Hund"])
    assert room.preparing.view()["lesson"]["waiting"] == ["green dog"]


@pytest.mark.parametrize(("face", "said"), [("red dog", "red dog, the 2 card."), ("blue frog", "frog, the skip card.")])
def test_a_card_that_stands_in_is_asked_for_by_what_is_printed_on_it_too(face, said):
    room = Room(edition="uno")
    room.preparing.teach_cards(afresh=False, only=[face])
    assert room.said[-1].endswith(said)


def test_skipping_every_card_learns_nothing_and_says_so():
    room = Room()
    room.preparing.teach_cards(afresh=True)
    for _ in range(6):
        room.preparing.steer("skip", None)
    room.preparing.steer("done", None)
    assert (room.said[-1], home.deck_names(), room.settings.deck) == ("I have learned no card.", [], None)


def test_without_a_camera_that_is_what_is_said():
    room = Room()
    room.status["camera"] = Status("camera", "lost")
    with pytest.raises(Refusal, match="no picture from the camera"):
        room.preparing.find_seats()


def test_each_take_is_saved_at_once_and_can_be_redone_alone():
    room, path = Room(), home.voices_path("our voices")
    room.preparing.warm_up()
    room.call("dog", 0)
    room.call("dog", 1)
    room.preparing.stop()
    first = read_takes(path)
    assert [take[:2] for take in first] == [("dog", "ann"), ("dog", "ben")]

    room.change({"voices": "our voices"})
    room.preparing.warm_up(wanted=1)
    room.call("dog", 2)
    assert room.said[-2:] == ["Ben, what does the dog say?", "I have kept those. Some sounds are still missing."]
    now = {speaker: samples for _, speaker, samples in read_takes(path)}
    assert [np.array_equal(now[speaker], samples) for _, speaker, samples in first] == [True, False]


@pytest.mark.parametrize(
    ("calls", "dogs", "chosen"),
    [({"dog"}, 1, "old"), ({"dog", "last card"}, 1, "our voices"), ({"dog", "last card"}, 2, "old")],
    ids=["a call less", "as much", "one take in place of two"],
)
def test_new_voices_are_chosen_only_if_they_lack_nothing_of_the_chosen_ones(calls, dogs, chosen):
    room, old = Room(), ["last card", *["dog"] * dogs]
    Voices.from_takes((call, "ann", clip_bank()[call][1]) for call in old).save(home.voices_path("old"))
    room.change({"voices": "old"})
    room.preparing.warm_up(afresh=True)
    while room.preparing.lesson:
        warm_up = room.preparing.lesson.warm_up
        if warm_up.prompt.call in calls - warm_up.voices().taught_calls:
            room.call(warm_up.prompt.call, 0)
        else:
            room.preparing.steer("skip", None)
    assert home.voices_path("our voices").is_file()
    assert (room.settings.voices, "from before" in room.said[-1]) == (chosen, chosen == "old")


def test_a_warm_up_that_was_broken_off_goes_on_and_is_chosen_only_at_its_end():
    room = Room()
    room.preparing.warm_up()
    room.call("dog", 0)
    room.call("dog", 1)
    for _ in range(2):
        room.preparing.stop()
        assert room.settings.voices is None
        room.preparing.warm_up(wanted="missing", voices="our voices")
        assert room.preparing.view()["lesson"]["call"] == "last card"
    room.call("last card", 0)
    room.call("last card", 1)
    assert (room.settings.voices, len(read_takes(home.voices_path("our voices")))) == ("our voices", 4)


def test_a_question_that_is_skipped_is_not_read_out():
    room = Room()
    room.preparing.warm_up()
    room.speaking = True
    for _ in range(3):
        room.preparing.steer("skip", None)
    room.speaking = False
    room.preparing.step(attended=True)
    assert room.said == ["Ann, what does the dog say?", "Ben, you have one card left. Call: Last card!"]


@pytest.mark.parametrize(("language", "words"), [("en", set()), ("de", set(WORDS))])
def test_the_words_for_the_referee_are_asked_for_where_they_are_not_built_in(language, words):
    room = Room(language=language)
    room.preparing.warm_up()
    assert {prompt.call for prompt in room.preparing.lesson.warm_up.prompts} == {"dog", "last card", *words}
