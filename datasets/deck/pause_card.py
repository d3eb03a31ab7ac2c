"""The page with the card that pauses the game."""

from fpdf import FPDF

from cocotaki.datasets.deck.rules_sheet import MARGIN, write
from cocotaki.referee.cards import PAUSE_MARKER
from cocotaki.referee.edition import rulebook
from cocotaki.referee.wording.messages import Messages, find_language

# Millimetres. It is larger than a playing card, so that it is not shuffled in.
CELL, RIM, SIGN, TOP = 11.0, 12.0, 30.0, 60.0


def add_pause_card(pdf: FPDF, language: str) -> None:
    """After the rules sheet, whose fonts it uses."""
    own = find_language(language)
    text, rtl = Messages(rulebook(), own.code).text, own.direction == "rtl"
    pdf.add_page()
    pdf.set_font("sheet", "B", 20)
    write(pdf, text("pause-card.title"), MARGIN, MARGIN, rtl)
    pdf.set_font("sheet", "", 10.5)
    write(pdf, text("pause-card.text"), MARGIN, MARGIN + 13, rtl)
    side = CELL * (len(PAUSE_MARKER) + 2)
    left = (pdf.w - side) / 2
    pdf.set_draw_color(150)
    pdf.rect(left - RIM, TOP - RIM, side + 2 * RIM, side + 3 * RIM + SIGN, round_corners=True, corner_radius=5)
    pdf.set_fill_color(0)
    pdf.rect(left, TOP, side, side, "F")
    pdf.set_fill_color(255)
    for row, marks in enumerate(PAUSE_MARKER, 1):
        for column in (column for column, mark in enumerate(marks, 1) if mark == "."):
            # Neighbours overlap by a hair, or a printer would leave a line between them.
            pdf.rect(left + column * CELL - 0.1, TOP + row * CELL - 0.1, CELL + 0.2, CELL + 0.2, "F")
    pdf.set_fill_color(225, 55, 60)
    for bar in (-1.3, 0.3):
        pdf.rect(pdf.w / 2 + bar * SIGN / 3, TOP + side + RIM, SIGN / 3, SIGN, "F", round_corners=True, corner_radius=2)
