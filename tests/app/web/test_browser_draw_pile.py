"""A draw pile that does not show: the referee asks for it, and one tap on the table page makes its draws count."""

from pages import expect_hands, look, press
from playwright.sync_api import expect
from puppets import Puppets, at_table
from staged import hide_draw_pile

from cocotaki.app.storage import home
from cocotaki.referee.records import Announced
from cocotaki.referee.session import Session


def test_the_referee_asks_once_and_a_tap_shows_it_the_pile(browser, monkeypatch):
    monkeypatch.setenv("NO_DRAW_PILE", "6")
    puppets = Puppets()
    stage = hide_draw_pile(puppets._stage)
    with at_table(browser, puppets, hand=5) as page:
        press(page, "Play!")
        expect(page.locator(".turn h1")).to_contain_text("Ann's turn")
        puppets.do("lay", 0, "blue dog")
        puppets.clock.run(5)
        question = page.get_by_role("button", name="Where is the draw pile?")
        expect(question).to_be_visible()
        look(page, "draw-pile")
        box, (across, down) = question.bounding_box(), stage._draw_pile / stage.size
        question.click(position={"x": across * box["width"], "y": down * box["height"]})
        puppets.do("draw", 1)
        expect(question).to_be_hidden()
        puppets.do("lay", 2, "green dog")
        expect_hands(page, 4, 6, 4)
    (log,) = home.sessions_folder().glob("*.jsonl")
    records = Session.read(log).records
    assert [record.in_view for record in records if record.kind == "draw-pile"] == [False, True]
    assert [record.kind for record in records].count("drew") == 1
    assert sum(isinstance(record, Announced) and "draw pile" in record.text for record in records) == 1
