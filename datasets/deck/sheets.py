"""The pages that are printed with the deck: the rules, with cards beside each, and the card that pauses the game."""

from collections.abc import Mapping
from pathlib import Path
from typing import cast

from fpdf import FPDF
from fpdf.bidi import BidiParagraph
from fpdf.enums import MethodReturnValue, TextDirection

from cocotaki.datasets.deck.builtin import HEIGHT, WIDTH
from cocotaki.referee.cards import PAUSE_MARKER
from cocotaki.referee.edition import rulebook
from cocotaki.referee.wording.messages import Messages, find_language

FONTS = Path(__file__).parent / "font"
# Each rule's key in the language files, and the cards that show it.
RULES = {
    "deal": ("back", "blue cow"),
    "turn": ("blue cow", "blue dog", "green dog"),
    "sound": ("yellow cow", "green cat", "blue rooster"),
    "silent": ("red cow", "red dog"),
    "lion": ("yellow lion", "red lion"),
    "frog": ("green frog",),
    "donkey": ("blue donkey", "yellow donkey"),
    "butterfly": ("butterfly",),
    "last": ("green sheep",),
    "mistake": ("back", "back", "back", "back"),
    "wild": ("yellow sheep", "blue sheep", "red sheep"),
}
# Millimetres.
MARGIN, CARD_WIDTH, PICTURES_WIDTH, GUTTER = 14.0, 13.0, 40.0, 5.0
ROW, LINE = 21.8, 4.3

# Millimetres. It is larger than a playing card, so that it is not shuffled in.
CELL, RIM, SIGN, TOP = 11.0, 12.0, 30.0, 60.0


def add_rules_sheet(pdf: FPDF, pictures: Mapping[str, bytes], language: str) -> None:
    edition, own = rulebook(), find_language(language)
    text, rtl = Messages(edition, own.code).text, own.direction == "rtl"
    pdf.add_font("sheet", "", FONTS / "DejaVuSans.ttf")
    pdf.add_font("sheet", "B", FONTS / "DejaVuSans-Bold.ttf")
    pdf.add_page()
    pdf.set_auto_page_break(False)
    pdf.set_font("sheet", "B", 20)
    write(pdf, text("sheet.title"), MARGIN, MARGIN, rtl)
    for row, (rule, cards) in enumerate(RULES.items()):
        top, indent = MARGIN + 13 + row * ROW, MARGIN + PICTURES_WIDTH + GUTTER
        step = min(CARD_WIDTH + 0.5, (PICTURES_WIDTH - CARD_WIDTH) / max(1, len(cards) - 1))
        for place, card in enumerate(cards):
            x = MARGIN + place * step
            pdf.image(
                pictures[card], pdf.w - x - CARD_WIDTH if rtl else x, top, CARD_WIDTH, CARD_WIDTH * HEIGHT / WIDTH
            )
        pdf.set_font("sheet", "B", 11)
        write(pdf, text(f"sheet.{rule}", fine=edition.fine), indent, top, rtl)
        pdf.set_font("sheet", "", 9.5)
        write(pdf, text(f"sheet.{rule}-text", hand=edition.hand), indent, top + LINE + 0.6, rtl)


def write(pdf: FPDF, text: str, indent: float, top: float, rtl: bool) -> None:
    """Lines are broken in reading order, and only then is Hebrew put in the order of the page."""
    width = pdf.w - indent - MARGIN
    lines = cast(list[str], pdf.multi_cell(width, LINE, text, dry_run=True, output=MethodReturnValue.LINES))
    for number, line in enumerate(lines):
        shown = BidiParagraph(line, base_direction=TextDirection.RTL).get_reordered_string() if rtl else line
        pdf.set_xy(MARGIN if rtl else indent, top + number * LINE)
        pdf.cell(width, LINE, shown, align="R" if rtl else "L")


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
