"""Taps on the table page."""

from pages import choose


def more(page, tool):
    page.locator(".tools").get_by_role("button", name="More").click()  # the set-up has a "More" too
    choose(page, tool)


def pause_between_taps(page):
    """A second tap that comes sooner is taken for a double tap."""
    page.wait_for_timeout(800)
