"""The table page in Chromium, against the real command and a simulated table."""

import json
from itertools import combinations

from pages import LAPTOP, PHONE, choose, expect_hands, look, more, press, type_in, visiting
from playwright.sync_api import expect
from puppets import Puppets, at_table, awkward_family, remember, serving_stepped
from tabletop import AWKWARD_NAMES
from waiting import until

from cocotaki.app.storage import home
from cocotaki.referee.records import Announced
from cocotaki.referee.session import Session

ZOE, SUM, NOA = AWKWARD_NAMES
TABLET = {"width": 820, "height": 1180}
ALL_IN_VIEW = """[document.documentElement, document.querySelector(".speech .room")]
  .every((box) => box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth)"""
MOVING = "document.getAnimations().map((each) => each.animationName)"
SPLIT_WORDS = """(names) => names.flatMap((name) => [...name.textContent.matchAll(/[^ -]+/g)].filter((word) => {
  const [range, room] = [new Range(), name.closest(".fitted").getBoundingClientRect()];
  range.setStart(name.firstChild, word.index);
  range.setEnd(name.firstChild, word.index + word[0].length);
  return range.getClientRects().length > 1 || range.getBoundingClientRect().width > room.width;
}))"""


def test_a_game_is_played_and_corrected(browser):
    puppets = Puppets()
    with at_table(browser, puppets, **awkward_family()) as page:
        press(page, "Play!")
        play_and_correct(page, puppets)


def answer_to(button, page, puppets):
    """What the log has of the referee's next words."""

    def said():
        (path,) = home.sessions_folder().glob("*.jsonl")
        return [record.text for record in Session.read(path).records if isinstance(record, Announced)]

    before = len(said())
    with page.expect_response("**/api/game/request"):
        press(page, button)
    for _ in range(20):  # he may have to finish other words first
        puppets.clock.run(0.5)
        if answer := said()[before:]:
            break
    return answer


def play_and_correct(page, puppets):
    expect(page.locator(".turn h1")).to_contain_text(f"{ZOE}'s turn")
    puppets.clock.run(0.5)
    assert f"Let's play! {ZOE}, your turn." in answer_to("Again", page, puppets)
    puppets.do("lay", 0, "blue dog")
    expect_hands(page, 4, 5, 5)
    assert answer_to("Whose turn?", page, puppets) == [f"{SUM}, your turn."]
    press(page, "Help")
    puppets.clock.run(0.2)
    offered = page.get_by_role("list", name=f"What {SUM} may lay").get_by_role("listitem")
    expect(offered.filter(has_text="woof").get_by_role("img")).to_have_count(3)
    expect(offered.filter(has_text="Shh!").get_by_role("img", name="red dog")).to_be_visible()
    expect(offered.last).to_contain_text("Or take 1")
    look(page, "help")
    puppets.do("lay", 1, "green cat")
    expect(page.locator(".ruling.top-card")).to_contain_text(f"{SUM}, lift just the top card")
    look(page, "lift")
    page.locator(".question .choices button").first.click()  # it was just one card
    expect(page.locator(".ruling.fine")).to_contain_text("You need blue, or a dog")
    expect_hands(page, 4, 9, 5)
    press(page, "No fine")
    expect_hands(page, 4, 4, 5)

    page.reload()
    expect_hands(page, 4, 4, 5)
    expect(page.locator(".turn h1")).to_contain_text(f"{NOA}'s turn")
    puppets.do("lay", 2, "yellow frog")  # a card that was never taught
    puppets.clock.run(1.5)
    expect(page.locator(".met li")).to_have_count(1)  # it is being learnt, so nobody is asked
    more(page, "That card was…")
    expect(page.locator("dialog").get_by_role("button", name="butterfly")).to_be_visible()  # in the box, but skipped
    choose(page, "green dog")
    expect(page.locator(".ruling")).to_contain_text(f"{NOA} plays green dog")
    expect(page.locator(".question")).to_be_hidden()
    expect(page.get_by_text("The pile has been taken away.")).to_be_hidden()

    more(page, "Give a fine")
    choose(page, ZOE, "No sound")
    expect_hands(page, 8, 4, 4)
    more(page, "Set a count")
    choose(page, NOA, "0")
    expect(page.locator(".turn h1")).to_contain_text(f"{NOA} wins!")


def test_a_second_game_is_one_tap_and_survives_a_lost_camera_and_a_crash(browser):
    puppets = Puppets()
    with puppets.camera() as camera:
        remember(camera=camera)
        with serving_stepped(camera) as server:
            with visiting(browser, server.url, PHONE) as page:
                expect(page.get_by_text("Deal 8 cards each")).to_be_visible()
                look(page, "home")
                press(page, "Play!")
                expect(page.locator(".turn h1")).to_contain_text("Ann's turn")
                puppets.do("lay", 0, "blue dog")
                expect_hands(page, 7, 8, 8)
                more(page, "Players")
                type_in(page, "Name", "7")
                choose(page, "Cy")
                expect_hands(page, 7, 8, 8, 8)
                page.keyboard.press("Escape")
                puppets.plugged_in = False
                puppets.clock.run(4)
                expect(page.locator("#alarms")).to_contain_text("There is no picture")
                look(page, "lost")
                page.set_viewport_size(LAPTOP | {"height": 620})  # what a browser's own bars leave
                assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
                puppets.plugged_in = True
                expect(page.locator("#alarms")).not_to_contain_text("There is no picture")
            server.kill()
            server.wait()
        with serving_stepped(camera) as server, visiting(browser, server.url + "#/table") as page:
            expect(page.get_by_role("button", name="Go on with the unfinished game")).to_be_visible()
            press(page, "New game")
            press(page, "Play!")  # by mistake
            expect_hands(page, 8, 8, 8, 8)
            press(page, "Past games")
            expect(page.locator(".games li").first).to_contain_text("Being played now")
            look(page, "games")
            press(page, "Go on")
            choose(page, "👍 Yes")
            expect_hands(page, 7, 8, 8, 8)
            more(page, "Show the camera")
            expect(page.locator("polygon.discard")).to_be_attached()
            puppets.do("lay", 1, "green dog")
            expect_hands(page, 7, 7, 8, 8)


def boxes(markers):
    return markers.evaluate_all("all => all.map(marker => marker.getBoundingClientRect().toJSON())")


def apart(markers):
    def touch(a, b):
        return a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]

    return markers.count() == 10 and not any(touch(*pair) for pair in combinations(boxes(markers), 2))


def test_ten_players_fit_the_page_and_can_accuse(browser):
    puppets = Puppets()
    with puppets.camera() as camera:
        names = ["Maximiliane-Charlott", "Child 2", "Child 3", "W" * 20, "Alexander Konstantin", "Alexander Balthasars"]
        names += [f"Wolfeschlegelstein{ending}" for ending in ("er", "in", "ma", "ow")]
        remember(camera=camera, players=[{"name": name} for name in names], quiet=True)
        with serving_stepped(camera) as server, visiting(browser, server.url) as page:
            press(page, "Play!")
            expect(page.locator(".turn h1")).to_contain_text("'s turn")
            more(page, "Accuse")
            look(page, "accuse")
            choose(page, "Child 2", "Child 3")
            expect(page.locator(".ruling.fine")).to_contain_text("Child 3 did nothing wrong")
            look(page, "ten")
            expect(page.locator(".picture")).to_have_count(0)
            for size in (PHONE, TABLET, {"width": TABLET["height"], "height": TABLET["width"]}, LAPTOP):
                page.set_viewport_size(size)
                until(lambda: page.evaluate(ALL_IN_VIEW))
                assert page.locator(".hands bdi, .turn bdi").evaluate_all(SPLIT_WORDS) == []
            assert min(box["height"] for box in boxes(page.locator(".hands b"))) > 50
            more(page, "Show the camera")
            for size in (PHONE, LAPTOP):
                page.set_viewport_size(size)
                until(lambda: apart(page.locator(".view .marker")))
            more(page, "Hide the camera")
            expect(page.locator(".picture")).to_have_count(0)
            page.set_viewport_size(PHONE)
            more(page, "Players")
            handles = page.locator("dialog .marker.who")
            until(lambda: apart(handles))
            assert min(round(box[side]) for side in ("width", "height") for box in boxes(handles)) >= 44
            look(page, "ten-seats")
            page.goto(server.url + "#/set-up/rules")
            press(page, "End the game")
            choose(page, "👍 Yes")
            expect(page.get_by_label("Third Sheep")).to_be_visible()
            press(page, "Start the game!")
            more(page, "New game")
            choose(page, "👍 Yes")
            expect(page.get_by_text("Deal 7 cards each")).to_be_visible()


def test_a_doubt_is_a_small_mark_and_nothing_moves_under_reduced_motion(browser):
    """The table stands still, and the test puts the doubt and the show into what the page is told of it."""
    with at_table(browser, Puppets()) as page:
        sockets = []
        page.route_web_socket("**/api/view", lambda socket: sockets.append((socket, socket.connect_to_server())))
        page.reload()
        press(page, "Play!")
        expect(page.locator(".turn h1")).to_contain_text("Ann's turn")
        game, (socket, referee) = page.evaluate("import('/static/link.js').then(({ view }) => view.game)"), sockets[-1]
        referee.on_message(lambda _: None)

        def tell(**news):
            socket.send(json.dumps({"game": game | news}))

        doubt = {"at": 1, "event": 7, "about": "sound", "player": "Ben", "suspected": "no-sound", "needed": False}
        tell(question=doubt)
        expect(mark := page.get_by_role("button", name="I am not sure of something")).to_be_visible()
        assert "all right?" not in page.inner_text("body")
        mark.click()
        expect(page.locator("dialog")).to_contain_text("Was Ben's call all right?")
        page.route("**/api/game/correct", lambda route: route.fulfill(json={"said": None}))
        with page.expect_request("**/api/game/correct") as sent:
            choose(page, "No, fine it")
        assert sent.value.post_data_json == {"kind": "fine", "player": "Ben", "mistake": "no-sound", "doubt": 7}

        tell(mood="cheering", speaking=True, show="parade", parade=2, answer="call")
        expect(page.locator("dialog")).to_have_count(0)
        expect(page.locator(".show img")).to_have_count(2)
        assert page.evaluate(MOVING) == []
        page.emulate_media(reduced_motion="no-preference")
        until(lambda: "talk" in page.evaluate(MOVING))
