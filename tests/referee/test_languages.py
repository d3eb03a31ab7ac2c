import sys
import tomllib
from dataclasses import replace
from string import Formatter

import numpy as np
import pytest
from command import run
from observed import heard, laid
from staged import builtin
from tools import needs

from cocotaki.app.dialogue.announcer import Announcer
from cocotaki.app.evening.table import Setup, Table
from cocotaki.audio.speaking import speech
from cocotaki.audio.speaking.outlet import SoundCard
from cocotaki.audio.speaking.speaker import Speaker
from cocotaki.audio.voices import Voices
from cocotaki.referee.edition import Mistake, rulebook
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.observations import Opened
from cocotaki.referee.records import Clock, Header, Verdict
from cocotaki.referee.referee import Referee
from cocotaki.referee.rulings import Fine
from cocotaki.referee.state import Game
from cocotaki.referee.wording.messages import FOLDER, Messages, find_language, in_english, languages

HEADER = Header(Game(("Ann", "Ben"), 8, timed=True))
needs_espeak = needs("espeak-ng") if sys.platform == "linux" else pytest.mark.skip("only Linux speaks with espeak-ng")


def blanks(sentences):
    return {key: {part[1] for part in Formatter().parse(text)} - {None} for key, text in sentences.items()}


@pytest.mark.parametrize("code", [language.code for language in languages()[1:]])
def test_every_language_has_the_keys_and_blanks_of_english(code):
    files = [tomllib.loads(path.read_text("utf-8")) for path in (FOLDER / code).glob("*.toml")]
    sections = [(name, section) for file in files for name, section in file.items() if name != "numbers"]
    own = {f"{name}.{key}": text for name, section in sections for key, text in section.items()}
    assert blanks(own) == blanks(Messages(rulebook()).catalogue())


@pytest.mark.parametrize("name", edition_files())
def test_all_that_a_shipped_edition_names_has_its_words(name):
    edition = load_edition(name)
    keys = {f"edition.{name}", *(f"name.{word}" for word in (*edition.animals, *edition.calls.values()))}
    keys |= {f"option.{option}{part}" for option in edition.options for part in ("", "-hint")}
    assert keys - set(Messages(edition).catalogue()) == set()


@pytest.mark.parametrize("name", ["de", "DE", "deutsch", "de_AT.UTF-8"])
def test_a_language_is_found_as_people_name_it(name):
    assert find_language(name).code == "de"


def test_a_typed_game_is_told_in_german(tmp_path):
    (game := tmp_path / "game.txt").write_text("players: Ann, Ben\nstart: red cow\nAnn plays red dog saying dog")
    told = run("judge", game, "--language", "de").stdout
    assert "Ann legt Hund in Rot." in told
    assert "bei Rot bleibt man still" in told


def hebrew_fine():
    announcer = Announcer(Referee(HEADER), Messages(rulebook(), "he"))
    return announcer.lines([Verdict(1, Fine("Ann", Mistake.SOUND_ON_SILENT, 4))], 1)[0].text


def test_a_sentence_remembers_its_english():
    assert "ארבעה" in hebrew_fine()
    assert in_english(hebrew_fine()) == "Uh-oh, Ann. Red cards are silent. Take four."


@needs_espeak
def test_german_is_spoken_with_a_german_voice(tmp_path):
    german, english = (speech.Synthesiser(tmp_path, code).synthesise("Zieh vier.") for code in ("de", "en"))
    assert np.abs(german).max() > 0.1
    assert not np.array_equal(german, english)


@needs_espeak
def test_without_a_hebrew_voice_it_speaks_english_and_says_so(tmp_path, monkeypatch):
    said = []
    monkeypatch.setattr(speech.Synthesiser, "synthesise", lambda _, text: said.append(text) or np.zeros(9, np.float32))
    monkeypatch.setattr(SoundCard, "open", lambda _: None)
    monkeypatch.setattr(SoundCard, "play", lambda *_: None)
    with Speaker(tmp_path, language="he") as speaker:
        speaker.say(hebrew_fine()).result(60)
    assert said[-2:] == ["Red cards are silent.", "Take four."]
    assert "אדבר באנגלית" in speaker.note


@pytest.mark.parametrize(("language", "fines"), [("en", ["no-greeting"]), ("de", [])])
def test_a_greeting_in_another_language_is_not_fined_by_the_english_calls(language, fines):
    setup = Setup(replace(HEADER, language=language), builtin(), Voices.builtin(), {"Ann": 180, "Ben": 0})
    table = Table(setup, lambda record: None)
    for item in (Opened(0, {"blue cow": 1}), laid(3, "Ann", "blue lion"), heard(3, {"cow": 0.999}), Clock(9, 9, 9)):
        table.take(item)
    assert [fine["mistake"] for fine in table.referee.outcome.as_json()["fines"]] == fines
