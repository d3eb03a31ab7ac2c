"""The built-in deck as a PDF to print and cut out."""

from enum import StrEnum
from itertools import product

import cv2
import numpy as np
from fpdf import FPDF

from cocotaki.datasets.deck.builtin import CARDS, HEIGHT, WIDTH, Look, artwork
from cocotaki.datasets.deck.sheets import add_pause_card, add_rules_sheet
from cocotaki.referee.cards import BACK
from cocotaki.referee.errors import InputError
from cocotaki.referee.wording.messages import ENGLISH

# Millimetres. Three rows and their cut marks fit inside a printer's margins on either paper.
CARD_WIDTH = 58.0
CARD_HEIGHT = CARD_WIDTH * HEIGHT / WIDTH
MARK_GAP, MARK_LENGTH = 1.0, 7.0
COLUMNS = ROWS = 3
ZOOM = 3  # 330 dots an inch


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


def deck_pdf(paper: str = Paper.A4, backs: bool = True, low_ink: bool = False, language: str = ENGLISH) -> bytes:
    """With `backs`, a page of backs follows each page of faces, for two-sided printing that flips on the long edge.

    The rules and the pause card come last, so that they put no back out of step with its face.
    """
    if paper.lower() not in tuple(Paper):
        raise InputError(f"there is no paper '{paper}' (there are: {', '.join(Paper)})")
    pictures = {name: _jpeg(picture) for name, picture in artwork(ZOOM, Look.LOW_INK if low_ink else Look.COLOUR)}
    names = sorted(map(str, CARDS))
    pdf = FPDF(unit="mm", format=paper.lower())
    pdf.set_title("Cocotaki")
    left, top = (pdf.w - COLUMNS * CARD_WIDTH) / 2, (pdf.h - ROWS * CARD_HEIGHT) / 2
    places = [(left + x * CARD_WIDTH, top + y * CARD_HEIGHT) for y, x in product(range(ROWS), range(COLUMNS))]
    for first in range(0, len(names), len(places)):
        sheet = list(zip(names[first:], places, strict=False))
        pdf.add_page()
        for name, (x, y) in sheet:
            pdf.image(pictures[name], x, y, CARD_WIDTH, CARD_HEIGHT)
        _cut_marks(pdf, left, top)
        if backs:
            pdf.add_page()
            for _, (x, y) in sheet:
                pdf.image(pictures[BACK], pdf.w - x - CARD_WIDTH, y, CARD_WIDTH, CARD_HEIGHT)
    add_rules_sheet(pdf, pictures, language)
    if backs:
        pdf.add_page()  # so that cutting out the pause card spares the rules
    add_pause_card(pdf, language)
    return bytes(pdf.output())


def _jpeg(sprite: np.ndarray) -> bytes:
    picture = sprite[..., :3].copy()
    picture[picture.min(axis=2) > 250] = 255  # a printer would speckle the nearly white border
    return bytes(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 92])[1])


def _cut_marks(pdf: FPDF, left: float, top: float) -> None:
    """Lines in the margins for a ruler, and small crosses between the cards for scissors."""
    xs = [left + column * CARD_WIDTH for column in range(COLUMNS + 1)]
    ys = [top + row * CARD_HEIGHT for row in range(ROWS + 1)]
    pdf.set_line_width(0.15)
    pdf.set_draw_color(0)
    for end, way in ((0, -1), (-1, 1)):
        near, far = way * MARK_GAP, way * (MARK_GAP + MARK_LENGTH)
        for x in xs:
            pdf.line(x, ys[end] + near, x, ys[end] + far)
        for y in ys:
            pdf.line(xs[end] + near, y, xs[end] + far, y)
    pdf.set_draw_color(150)
    for x, y in product(xs, ys):
        pdf.line(x - 2, y, x + 2, y)
        pdf.line(x, y - 2, x, y + 2)
