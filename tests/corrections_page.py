"""Taps on the table page."""

from pages import choose, press


def more(page, tool):
    press(page, "More")
    choose(page, tool)


def pause_between_taps(page):
    """A second tap that comes sooner is taken for a double tap."""
    page.wait_for_timeout(800)
