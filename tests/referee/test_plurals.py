import re

import pytest
from babel import Locale

from cocotaki.referee.edition import Mistake, rulebook
from cocotaki.referee.rulings import Fine
from cocotaki.referee.wording.messages import COUNTED, Messages, forms, in_english, languages
from cocotaki.referee.wording.phrases import spoken

COUNTS = "cards|count|deck|faces|fine|fines|hand|largest|limit|longest|most|photos|plays|rate|takes|wins"
# The nouns that are counted, in the plural.
NOUNS = {
    "en": "cards|faces|fines|games|letters|photos|players|takes|times|wins",
    "de": "Aufnahmen|Buchstaben|Fotos|Karten|Mal|Motive|Siege|Spiele|Strafen",
    "he": "אותיות|הקלטות|משחקים|משתתפים|ניצחונות|פעמים|קלפים|קנסות|תמונות",
}


@pytest.mark.parametrize(
    ("language", "told"),
    [
        ("en", ["0 cards", "1 card", "2 cards", "21 cards"]),
        ("de", ["0 Karten", "1 Karte", "2 Karten", "21 Karten"]),
        ("he", ["0 קלפים", "קלף אחד", "שני קלפים", "21 קלפים"]),
    ],
)
def test_a_noun_agrees_with_its_number(language, told):
    assert [Messages(rulebook(), language).text("terms.cards", hand=hand) for hand in (0, 1, 2, 21)] == told


@pytest.mark.parametrize(("faces", "photos", "told"), [(1, 2, "1 face from 2 photos"), (2, 1, "2 faces from 1 photo")])
def test_two_counts_in_a_sentence_each_have_their_form(faces, photos, told):
    assert told in Messages(rulebook()).text("lesson.deck", name="Ours", faces=faces, photos=photos)


def test_a_number_that_is_said_as_a_word_still_chooses_the_form():
    german, hebrew = Messages(rulebook(), "de"), Messages(rulebook(), "he")
    said = [spoken(german, Fine("Ann", Mistake.NO_SOUND, cards))[-1] for cards in (1, 2)]
    assert said == ["Zieh eine.", "Zieh zwei."]
    twice = hebrew.text("merit.calls", player="Ann", count=hebrew.number(2))
    assert "פעמיים" in twice
    assert in_english(twice) == "Ann made the right call two times."


def test_the_english_of_a_sentence_has_its_own_form():
    assert in_english(Messages(rulebook(), "he").text("terms.cards", hand=1)) == "1 card"


@pytest.mark.parametrize(("hand", "told"), [("1", "1 Karte "), ("1/8", "1/8 Karten ")])
def test_a_count_may_come_as_text(hand, told):
    assert told in Messages(rulebook(), "de").text("told.small-deck", players=2, hand=hand, deck=9, largest=1)


def test_a_name_that_looks_like_a_form_is_left_alone():
    name = "{count:one=#|other=x}"
    assert Messages(rulebook()).text("merit.calls", player=name, count=1) == f"{name} made the right call once."


def test_the_list_of_games_counts_one_card_and_one_fine():
    game = {"session": "first", "players": "Ann, Ben", "source": "live", "plays": 1, "fines": 1}
    assert Messages(rulebook()).text("told.listed", **game).endswith("1 card, 1 fine.")


@pytest.mark.parametrize("code", [language.code for language in languages()])
def test_every_language_has_the_forms_that_it_needs(code):
    needed = {"other", *Locale(code).plural_form.tags}
    sentences = Messages(rulebook(), code).catalogue()
    counted = [(key, set(forms(written))) for key, text in sentences.items() for _, written in COUNTED.findall(text)]
    assert counted
    assert [(key, given) for key, given in counted if given != needed] == []


@pytest.mark.parametrize("code", NOUNS)
def test_no_count_stands_before_a_fixed_plural(code):
    """But for the end of a range, as in "1 to 20 letters"."""
    fixed = re.compile(rf"\{{({COUNTS})\}} (\w+ )?({NOUNS[code]})\b")
    sentences = Messages(rulebook(), code).catalogue()
    assert [text for text in sentences.values() if fixed.search(text) and "1 " not in text] == []
