from pathlib import Path

import pytest

from cocotaki.audio.clips import call_and_speaker
from cocotaki.referee.cards import BACK, WORDS, Card, Colour
from cocotaki.referee.edition import rulebook
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import FileError, InputError
from cocotaki.referee.state import parse_players, written_players
from cocotaki.referee.typed import judge
from cocotaki.referee.wording.messages import Messages, languages
from cocotaki.referee.wording.names import Misspelt, Names
from cocotaki.vision.teaching import face_in_name

NAMES = Names.of(rulebook())


@pytest.mark.parametrize("code", [language.code for language in languages()])
@pytest.mark.parametrize("name", edition_files())
def test_whatever_the_pages_write_is_read_back(name, code):
    edition = load_edition(name)
    messages = Messages(edition, code)
    faces = [str(Card(colour, animal)) for colour in Colour for animal in edition.animals] + [edition.wild, BACK]
    assert [str(NAMES.card(messages.card(face))) for face in faces] == faces
    calls = [*edition.animals, *edition.calls.values(), "last card", *WORDS]
    assert [NAMES.call(messages.name(call)) for call in calls] == calls


@pytest.mark.parametrize(
    ("file", "face"),
    [
        ("red-lion-1.jpg", "red lion"),
        ("red_lion2.JPG", "red lion"),
        ("blue-dog - Copy.jpg", "blue dog"),
        ("blue-dog.2 - Kopie (2).jpg", "blue dog"),
        ("blue-dog copy 2.jpg", "blue dog"),
        ("blue-dog.jpg.jpg", "blue dog"),
        ("BlueDog.png", "blue dog"),
        ("blue-frogs.jpg", "blue frog"),
        ("dog-blue.jpg", "blue dog"),
        ("butterfly-2.jpg", "butterfly"),
        ("Rückseite.jpg", "back"),
        ("Rueckseite.jpg", "back"),
        ("grünes Schwein.jpg", "green pig"),
        ("roter-Lo\u0308we.jpg", "red lion"),
        ("פָּרָה אדומה.jpg", "red cow"),
        ("blue-five.3.jpg", "blue five"),
        ("red-7.jpg", "red 7"),
        ("red-7.2.jpg", "red 7"),
        ("red-yak-2.jpg", "red yak"),
        ("red-oval-3.1.jpg", "red oval 3"),
        ("red-monkey.jpg", "red monkey"),
        ("red-sea-lion.jpg", "red sea lion"),
        ("1-green-solid-diamond.12.jpg", "green 1 solid diamond"),
        ("joker.jpg", "joker"),
    ],
)
def test_a_photo_is_named_as_people_name_it(file, face):
    assert face_in_name(Path(file)) == face


@pytest.mark.parametrize(
    ("file", "complaint"),
    [
        ("DSC00012.jpg", "not a card"),
        ("IMG_0012.jpg", "not a card"),
        ("photo.jpg", "not a card"),
        ("red.jpg", "not a card"),
        ("red-blue-dog.jpg", "not a card"),
        ("dog.jpg", "needs a colour"),
        ("blue-butterfly.jpg", "has no colour"),
        ("blue-donky.jpg", "mean 'blue donkey'"),
        ("blue-dgo.jpg", "mean 'blue dog'"),
        ("yelow-cat.jpg", "mean 'yellow cat'"),
        ("buterfly.jpg", "mean 'butterfly'"),
        ("red-lion-blurred.jpg", "mean 'red lion'"),
    ],
)
def test_a_doubtful_photo_is_refused_by_name(file, complaint):
    with pytest.raises(FileError, match=f"^{file}: .*{complaint}"):
        face_in_name(Path(file))


def test_a_name_that_only_looks_misspelt_can_be_vouched_for():
    assert face_in_name(Path("blue-donky.jpg"), Names.of(own=["Donky"])) == "blue donky"


def test_the_hint_is_in_the_familys_language():
    with pytest.raises(Misspelt) as refused:
        NAMES.card("grünes Schwien")
    assert "Schwein in Grün" in refused.value.told(Messages(rulebook(), "de"))


@pytest.mark.parametrize(
    ("file", "call"),
    [
        ("lastcard__ann__1.wav", "last card"),
        ("Letzte-Karte__ann__1.wav.wav", "last card"),
        ("hello-your-majesty__ann - Copy.wav", "greeting"),
        ("mooo__ann__1.wav", "cow"),
        ("go-on__ann__1.wav", "go on"),
        ("house__ann__1.wav", "house"),
        ("eight__ann__1.wav", "eight"),
        ("one__ann__1.wav", "one"),
        ("silence__ann__1.wav", "silence"),
        ("beijing__ann__1.wav", "beijing"),
    ],
)
def test_a_clip_is_named_as_people_name_it(file, call):
    assert call_and_speaker(Path(file)) == (call, "ann")


def test_a_misspelt_clip_is_refused():
    with pytest.raises(FileError, match=r"^greting__ann.wav: .*mean 'greeting'"):
        call_and_speaker(Path("greting__ann.wav"))


def judged(line, **more):
    return judge(f"players: Ann, Ben and Cy\nstart: blue cow\n{line}", "game.txt", **more).as_json()


@pytest.mark.parametrize(
    ("play", "mistakes"),
    [
        ("blue dog saying dog.", []),
        ('blue dog, saying "dog"', []),
        ("blue dog saying dog and last card", []),
        ("blue dog saying Woof, woof!", []),
        ("blauer Hund saying Wau", []),
        ("red cow.", []),
        ("red cow saying nothing", []),
        ("red cow saying yes", []),
        ("blue lion saying Hello, Your Majesty!", []),
        ("blue yak saying yak", []),
        ("blue dog saying nothing", ["no-sound"]),
        ("blue dog saying meow", ["wrong-sound"]),
        ("blue dog saying elephant", ["wrong-sound"]),
        ("blue lion saying roar", ["no-greeting"]),
        ("red cow saying moo", ["sound-on-silent"]),
    ],
)
def test_a_typed_play_is_judged_as_it_was_meant(play, mistakes):
    result = judged(f"Ann plays {play}")
    assert ([fine["mistake"] for fine in result["fines"]], list(result["hands"])) == (mistakes, ["Ann", "Ben", "Cy"])


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("Ann plays blue donky", "mean 'blue donkey'"),
        ("Ann plays blue dog saying dogg", "mean 'dog'"),
        ("Ann plays red cow saying oh dear me", "write 'talk'"),
        ("Ann says nothing", "leave the line out"),
    ],
)
def test_a_doubtful_line_is_refused(line, complaint):
    with pytest.raises(FileError, match=f"^game.txt, line 3: .*{complaint}"):
        judged(line)


def test_a_new_animal_is_announced_once():
    told = []
    judged("Ann plays blue yak saying yak\nAnn plays red yak\nBen plays red pig", announce=told.append)
    assert [line.split(" is new")[0] for line in told] == ["game.txt, line 3: 'yak'"]


def test_an_editions_own_call_may_be_long():
    edition = rulebook().changed({"calls": {"lion": "good morning to you and the queen"}})
    assert judged("Ann plays blue lion saying Good morning to you, and the queen!", edition=edition)["fines"] == []


def test_a_pair_can_play_as_one():
    assert parse_players(written_players(["Ann", "Mum and Dad"])) == ("Ann", "Mum and Dad")
    game = "players: Ann, Mum and Dad\nstart: red cow\nAnn draws.\nMum and Dad draws"
    assert judge(game).standing.hands == {"Ann": 9, "Mum and Dad": 9}


def test_a_crowd_is_refused():
    with pytest.raises(InputError, match="not 30000"):
        judge(f"players: {','.join(f'p{i}' for i in range(30_000))}\nstart: red cow")
