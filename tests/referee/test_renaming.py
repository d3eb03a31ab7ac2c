"""Cards that get their names only after they have been ruled on."""

from dataclasses import replace

from observed import Watched, heard, laid

from cocotaki.referee.observations import Laid
from cocotaki.referee.records import Amended, Clock, Named, Reconsidered
from cocotaki.referee.referee import Referee


def unread_game():
    """Ben barks on a card that nobody could read."""
    unread = replace(laid(6, "Ben", "red dog"), faces={})
    game = Watched(laid(3, "Ann", "blue dog"), heard(3, "dog"), unread, heard(6, "dog"), players=("Ann", "Ben"))
    game.records += game.referee.take(Clock(game.now, game.now + 60, game.now + 60))
    return game, [record.id for record in game.records if isinstance(record, Laid)]


def after(game, *inputs):
    for item in inputs:
        game.records += game.referee.take(item)
    result = game.referee.outcome.as_json()
    assert Referee.replay(game.referee.header, game.records).outcome == game.referee.outcome
    return [play["card"] for play in result["plays"]], [fine["mistake"] for fine in result["fines"]], result["top"]


def test_a_name_renames_the_play_and_the_top_card_and_fines_nobody():
    game, (first, second) = unread_game()
    assert after(game, Named(30, {first: {}, second: {"red dog": 0.9}})) == ([None, "red dog"], [], "red dog")


def test_a_recording_is_judged_again_by_the_new_names():
    game, (_, second) = unread_game()
    result = after(game, Named(30, {second: {"blue cat": 1}}), Reconsidered(30))
    assert result == (["blue dog", "blue cat"], ["wrong-sound"], "blue cat")


def test_the_latest_word_on_a_card_holds():
    game, (_, second) = unread_game()
    mended = Amended(31, 6, card="green dog", event=second)
    assert after(game, Named(30, {second: {"red dog": 1}}), mended)[0] == ["blue dog", "green dog"]
    assert after(game, Named(32, {second: {"yellow dog": 1}}), Reconsidered(32))[0] == ["blue dog", "yellow dog"]
