"""A recording is judged again with all that came after each move."""

from observed import Watched, drew, heard, laid, taken_back

from cocotaki.referee.records import Amended, Clock, Input, Reconsidered, Struck
from cocotaki.referee.referee import Referee
from cocotaki.referee.session import Session


def play(at, player, card):
    return laid(at, player, card), heard(at, card.split()[1], margin=25)


def reconsidered(*inputs, **more):
    game = Watched(*inputs, players=("Ann", "Ben", "Cy"), hand=20, **more)
    game.live = game.fines
    for item in (Clock(game.now, game.now + 60, game.now + 60), Reconsidered(game.now)):
        game.records += game.referee.take(item)
    return game


def rounds(start, count, quiet=""):
    turns = zip(
        range(start, start + 9 * count, 3), ("Ben", "Cy", "Ann") * count, ("cat", "cow", "dog") * count, strict=True
    )
    return [
        seen for at, name, animal in turns for seen in play(at, name, f"blue {animal}")[: 1 if name == quiet else 2]
    ]


def fines(game):
    return [(f["player"], f["mistake"], f["by"], f["told_at"]) for f in game.referee.outcome.as_json()["fines"]]


def test_later_calls_show_that_a_silent_child_could_have_been_heard():
    game = reconsidered(laid(3, "Ann", "blue dog"), *rounds(6, 4), heard_well=())
    assert (game.live, fines(game), game.doubts) == ([], [("Ann", "no-sound", "referee", None)], [])


def test_later_silence_shows_that_a_child_had_begun_to_whisper():
    game = reconsidered(*play(3, "Ann", "blue dog"), *rounds(6, 5, quiet="Ann"))
    assert (game.live[0], game.fines) == ("Ann no-sound", [])


def test_a_later_card_settles_whose_arm_it_was():
    unclear = laid(3, {"Ben": 0.997, "Ann": 0.003}, "blue dog"), heard(3, "dog")
    game = reconsidered(*unclear, *rounds(6, 2))
    assert (game.fines, game.doubts, game.referee.outcome.as_json()["plays"][0]["player"]) == ([], [], "Ann")


def test_a_pickup_settles_a_doubt_as_the_tables_fine_and_leaves_a_plain_mistake_the_referees():
    unclear = laid(3, "Ann", "red cow"), heard(3, {"cow": 0.7, "talk": 0.3}), drew(9, "Ann")
    game = reconsidered(*unclear, laid(12, "Ben", "red dog"), heard(12, "dog"), drew(18, "Ben"))
    assert fines(game) == [("Ann", "sound-on-silent", "table", None), ("Ben", "sound-on-silent", "referee", None)]
    assert (game.doubts, game.standing.hands) == ([], {"Ann": 23, "Ben": 23, "Cy": 20})


def test_a_mistake_that_was_played_on_changes_no_hand_and_no_turn():
    game = reconsidered(laid(3, "Ann", "blue frog"), *play(6, "Cy", "blue cat"), *play(9, "Ann", "blue dog"))
    assert (game.fines, game.standing.hands) == (["Ann no-sound"], {"Ann": 18, "Ben": 20, "Cy": 19})


def test_a_card_that_does_not_fit_is_fined_only_if_it_was_seen_to_hide_none():
    misfit = play(3, "Ann", "green dog")
    assert reconsidered(*misfit, *play(6, "Ben", "green cat")).doubts == ["stack"]
    assert reconsidered(*misfit, taken_back(7, "Ann"), *play(10, "Ben", "blue cat")).fines == ["Ann no-match"]


def test_a_win_stands_and_the_mistake_just_before_it_is_fined():
    game = Watched(drew(1, "Ann"), drew(3, "Ben"), wait=1, hand=1, players=("Ann", "Ben"))
    game.give(
        laid(6, "Ann", "red cow"), heard(6, "cow"), heard(7, "last card"), drew(9, "Ben"), *play(12, "Ann", "blue cow")
    )
    game.referee.take(Reconsidered(game.now))
    assert (game.fines, game.standing.winner) == (["Ann sound-on-silent"], "Ann")


def test_the_log_tells_and_replays_the_same_and_a_later_correction_keeps_the_hindsight():
    game = reconsidered(laid(3, "Ann", "blue dog"), *rounds(6, 4), heard_well=())
    replayed = Referee.replay(game.header, (record for record in game.records if isinstance(record, Input)))
    stored = Session(game.header, tuple(game.records)).outcome
    assert stored.as_json() == replayed.outcome.as_json() == game.referee.outcome.as_json()
    game.referee.take(Amended(game.now, 6, card="blue cat"))
    assert game.fines == ["Ann no-sound"]


def test_a_fine_that_was_struck_does_not_come_back():
    game = Watched(laid(3, "Cy", "green cat"))
    game.referee.take(Struck(game.now, 3, event=game.referee.verdicts[0].event))
    game.referee.take(Reconsidered(game.now))
    assert game.fines == []
