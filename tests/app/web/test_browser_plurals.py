"""The pages and Python choose the same plural forms from the same sentences."""

from string import Formatter

from pages import serving, visiting
from playwright.sync_api import expect

from cocotaki.referee.edition import rulebook
from cocotaki.referee.wording.messages import COUNTED, Messages, languages

WRITE = """async ([code, sentences, asked]) => {
  const { words, text, say } = await import("/static/words.js");
  Object.assign(words, { code, sentences });
  return asked.map(([key, values]) => [text(key, values), say(key, values).textContent]);
}"""
AMOUNTS = (0, 1, 2, 3, 11, 20, 101, "5/8")


def counted_sentences(messages):
    """Each with every amount in every blank, and no two blanks alike."""
    for key, sentence in messages.catalogue().items():
        if COUNTED.search(sentence):
            blanks = dict.fromkeys(blank for _, blank, _, _ in Formatter().parse(sentence) if blank)
            for first in range(len(AMOUNTS)):
                yield key, {blank: AMOUNTS[(first + place) % len(AMOUNTS)] for place, blank in enumerate(blanks)}


def test_the_pages_choose_the_same_forms_as_python(browser):
    with serving() as server, visiting(browser, server.url) as page:
        expect(page.locator("main > *").first).to_be_visible()  # its own words have come
        for language in languages():
            messages = Messages(rulebook(), language.code)
            asked = list(counted_sentences(messages))
            assert asked
            written = page.evaluate(WRITE, [language.code, messages.catalogue(), list(map(list, asked))])
            assert written == [[messages.text(key, **values)] * 2 for key, values in asked]
