"""What games have learnt is kept as a box and voices, and stays a guess until a grown-up confirms it."""

from dataclasses import replace

import numpy as np
import pytest
from staged import builtin

from cocotaki.app.storage import home, learnt, played_calls, sheets
from cocotaki.app.storage.sheets import Notes, Sheet, Sighting, key_of
from cocotaki.app.storage.shelves import BOXES
from cocotaki.audio.played import listened_to
from cocotaki.datasets.speech.bank import clip_bank
from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import FileError, NewerFormatError

PICTURES = dict(builtin().takes)
CAT, DOG, FROG = (key_of(PICTURES[face]) for face in ("blue cat", "green dog", "red frog"))
GUESSES = {"blue cat": {"blue cow": 0.9}, "green dog": {"green dog": 0.99}, "red frog": {"red frog": 0.3}}


def sheet_of(guesses, earlier=None):
    earlier = earlier or Sheet(notes=Notes(voices="ours"))
    pictures = earlier.pictures | {key_of(PICTURES[face]): PICTURES[face] for face in guesses}
    faces = earlier.notes.faces | {key_of(PICTURES[face]): odds for face, odds in guesses.items()}
    sightings = [Sighting(key, "game", event, follows=True) for event, key in enumerate(pictures)]
    return Sheet(pictures, replace(earlier.notes, faces=faces, drawings=[[key] for key in faces], sightings=sightings))


def in_box():
    return sorted(face for face, _ in home.load_deck("ours").takes)


def to_play():
    deck, schooling = learnt.deck_to_play("ours", None, "ours")
    return sorted(face for face, _ in deck.takes), schooling


@pytest.fixture(autouse=True)
def first_game():
    miaows = listened_to((CAT, "Ann", take) for take in clip_bank()["cat"][:2])
    learnt.keep(learnt.Schooling(box="ours"), sheet_of(GUESSES), {}, miaows, rulebook())


def test_the_box_has_what_is_believed_but_the_next_game_goes_on_doubting_it():
    sure, schooling = to_play()
    assert (in_box(), sure, list(schooling.sheet.pictures)) == (["blue cow", "green dog"], [], [CAT, DOG, FROG])
    assert (schooling.sheet.notes, home.load_voices("ours").own_calls) == (sheet_of(GUESSES).notes, {"cow"})


def test_a_mended_card_takes_its_calls_along_and_one_that_is_left_out_goes():
    learnt.confirm("ours", {CAT: "blue cat", DOG: "green dog", FROG: None}, rulebook())
    assert (in_box(), to_play()[0], to_play()[1].sheet.pictures) == (["blue cat", "green dog"],) * 2 + ({},)
    assert (home.load_voices("ours").own_calls, played_calls.by_child()) == ({"cat"}, {"Ann": 2})


def test_a_game_that_began_before_a_card_was_mended_does_not_undo_that():
    schooling = to_play()[1]
    learnt.confirm("ours", {CAT: "blue cat"}, rulebook())
    learnt.keep(schooling, sheet_of({"red lion": {"red lion": 0.8}}, schooling.sheet), {}, (), rulebook())
    assert (in_box(), to_play()[0]) == (["blue cat", "green dog", "red lion"], ["blue cat"])


def test_a_second_answer_about_the_same_picture_changes_nothing():
    for face in ("blue cat", "blue pig"):
        learnt.confirm("ours", {CAT: face}, rulebook())
    assert in_box() == ["blue cat", "green dog"]


def test_a_crash_between_the_files_leaves_no_guess_that_passes_for_confirmed(monkeypatch):
    saves, save = [], Sheet.save
    monkeypatch.setattr(Sheet, "save", lambda *given: 1 / (not saves) and saves.append(save(*given)))
    schooling = to_play()[1]
    with pytest.raises(ZeroDivisionError):
        learnt.keep(schooling, sheet_of({"red lion": {"red lion": 0.8}}, schooling.sheet), {}, (), rulebook())
    assert to_play()[0] == []


def test_deleting_the_box_deletes_its_sheet_and_the_calls_that_wait_with_it():
    home.erase(BOXES.files(home.deck_path("ours")))
    assert list(BOXES.folder.iterdir()) == []
    assert not home.unnamed_path(home.deck_path("ours")).exists()


def test_a_damaged_sheet_and_a_newer_one_are_refused_by_name():
    path = sheets.beside(home.deck_path("ours"))
    with np.load(path) as stored:
        arrays = dict(stored)
    for changes, error in (({"notes": "{}"}, FileError), ({"format": sheets.FORMAT + 1}, NewerFormatError)):
        with path.open("wb") as file:
            np.savez(file, **arrays | changes)
        with pytest.raises(error, match=r"ours\.sheet"):
            to_play()
