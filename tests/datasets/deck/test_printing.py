"""The printable deck: rendered by poppler, printed and photographed in simulation, and read by the referee."""

import html
import re
import subprocess
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise, product
from pathlib import Path

import cv2
import numpy as np
import pytest
from fpdf import FPDF
from tools import needs

from cocotaki.app.storage import home
from cocotaki.datasets.deck.builtin import CARDS
from cocotaki.datasets.deck.printing import deck_pdf
from cocotaki.datasets.deck.sheets import add_rules_sheet
from cocotaki.datasets.drawing.lens import photograph
from cocotaki.datasets.drawing.paint import clouds, paste, rectangle, to_bytes
from cocotaki.referee.cards import BACK
from cocotaki.referee.edition import rulebook
from cocotaki.referee.wording.messages import Messages, languages
from cocotaki.vision.cards import quads
from cocotaki.vision.pause_card import find_pause_card
from cocotaki.vision.seeing import see

pytestmark = needs("pdftoppm")
DOTS_A_MILLIMETRE = 3
FIRST_PRINT = Path(__file__).with_name("first-print.jpg")


@cache
def builtin():
    return home.load_deck(None)


@pytest.fixture(scope="module")
def render(tmp_path_factory):
    @cache
    def pages(paper, backs, low_ink=False):
        folder = tmp_path_factory.mktemp(paper)
        command = ["pdftoppm", "-r", str(25.4 * DOTS_A_MILLIMETRE), "-", folder / "page"]
        subprocess.run(command, input=deck_pdf(paper, backs, low_ink), check=True)
        return [cv2.imread(str(path)) for path in sorted(folder.iterdir())]

    return pages


def cut_lines(page):
    """Where the marks in the top and left margins say to cut."""
    inked = page.min(axis=2) < 230
    top, left = (np.flatnonzero(inked.any(axis))[0] for axis in (1, 0))
    return [np.flatnonzero(np.diff(strip.astype(int)) > 0) + 1 for strip in (inked[top + 5], inked[:, left + 5])]


def cut(page, lines):
    pieces = (page[top:bottom, left:right] for (top, bottom), (left, right) in product(*map(pairwise, lines[::-1])))
    return [piece if piece.mean() < 250 else None for piece in pieces]


def printed(rng, card):
    """As a home printer does it: no true black, duller colours, a cast, bands and spreading ink."""
    ink = card.astype(np.float32)
    ink += rng.uniform(0.1, 0.3) * (ink.mean(axis=2, keepdims=True) - ink)
    bands = 1 + 0.04 * clouds(rng, card.shape[1], len(card), 2, 60)[..., None]
    ink = 245 - (255 - ink) * rng.uniform(0.78, 0.9, 3) * bands
    return cv2.cvtColor(to_bytes(cv2.GaussianBlur(ink, (0, 0), 0.7)), cv2.COLOR_BGR2BGRA)


def filmed(rng, card):
    table = np.full((300, 400, 3), (70, 110, 150), np.uint8)
    corners = rectangle((200, 150), 86, 120, rng.uniform(0, 360)) + rng.uniform(-3, 3, (4, 2)).astype(np.float32)
    paste(table, card, corners, (1, 1, 0.3))
    return photograph(rng, table)


def name(card):
    return builtin().read(card, quads.frame(card.shape[1], len(card))).naming.name


@pytest.mark.parametrize(("paper", "backs", "size"), [("a4", True, (297, 210)), ("letter", False, (279, 216))])
def test_the_pages_fit_the_paper_and_a_printers_margins(render, paper, backs, size):
    pages, margin = render(paper, backs), 7 * DOTS_A_MILLIMETRE
    assert len(pages) == (21 if backs else 11)
    assert np.array(pages[0].shape[:2]) / DOTS_A_MILLIMETRE == pytest.approx(size, abs=1)
    rim = np.minimum.reduce(pages)
    rim[margin:-margin, margin:-margin] = 255
    assert rim.min() == 255
    across, down = (np.diff(lines) / DOTS_A_MILLIMETRE for lines in cut_lines(pages[0]))
    assert [*across, *down] == pytest.approx([58] * 3 + [81] * 3, abs=0.7)


def test_a_back_lies_behind_each_face(render):
    *_, faces, backs = render("a4", True)[:18]  # the rules and the pause card follow
    lines = cut_lines(faces)
    behind = [None if piece is None else name(piece[:, ::-1].copy()) for piece in cut(backs[:, ::-1], lines)]
    assert behind == [None if piece is None else "back" for piece in cut(faces, lines)] == ["back"] * 8 + [None]


def assert_read_when_printed(faces):
    rng = np.random.default_rng(0)
    read = {face: see(filmed(rng, printed(rng, card)), builtin()) for face, card in faces.items()}
    named = {face: seen[0].naming.name for face, seen in read.items() if seen and seen[0].naming.name}
    assert list(named.values()) == list(named)
    assert len(named) >= 0.9 * len(faces)


@pytest.mark.parametrize("low_ink", [False, True])
def test_the_printed_cards_are_the_deck_and_are_read_without_teaching(render, low_ink):
    pages = render("letter", False, low_ink)[:-2]
    cards = [piece for page in pages for piece in cut(page, cut_lines(page)) if piece is not None]
    names = [name(card) for card in cards]
    assert Counter(names) == Counter(map(str, CARDS))
    assert_read_when_printed(dict(zip(names, cards, strict=True)))


def test_a_deck_that_the_first_release_printed_is_still_read():
    """The picture holds that release's faces and back side by side, in the order of their names."""
    names = sorted({BACK, *map(str, CARDS)})
    assert_read_when_printed(dict(zip(names, np.hsplit(cv2.imread(str(FIRST_PRINT)), len(names)), strict=True)))


def test_the_printed_pause_card_is_found_and_no_other_page_holds_one(render):
    *others, last = render("letter", False)
    assert find_pause_card(last) is not None
    assert [page for page in others if find_pause_card(page) is not None] == []


def test_low_ink_saves_a_third_of_the_ink(render):
    full, low = (np.mean([255 - page.mean() for page in render("letter", False, low)[:-2]]) for low in (False, True))
    assert low < 0.67 * full


@pytest.mark.parametrize("language", languages(), ids=lambda language: language.code)
def test_the_rules_sheet_holds_every_word_and_no_rule_runs_into_the_next(language):
    pdf = FPDF(unit="mm", format="a4")
    add_rules_sheet(
        pdf, defaultdict(lambda: cv2.imencode(".jpg", np.zeros((7, 5), np.uint8))[1].tobytes()), language.code
    )
    page = subprocess.check_output(["pdftotext", "-bbox", "-", "-"], input=bytes(pdf.output())).decode()
    tops = sorted({round(float(top)) for top in re.findall(r'yMin="([\d.]+)"', page)})
    assert pdf.pages_count == 1
    assert min(np.diff(tops)) >= 10  # points
    letters = Counter(filter(str.isalpha, html.unescape("".join(re.findall(r">([^<]*)</word>", page)))))
    messages = Messages(rulebook(), language.code)
    texts = (messages.text(key, hand=8, fine=4) for key in messages.catalogue() if key.startswith("sheet."))
    assert letters == Counter(filter(str.isalpha, "".join(texts)))
