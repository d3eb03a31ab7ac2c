"""`cocotaki play` and `cocotaki demo`. Models are imported late, so that other commands start at once."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cocotaki.app.cli import terminal
from cocotaki.app.cli.options import AsJson, DeckName, EditionName, LanguageCode
from cocotaki.app.cli.terminal import conclude
from cocotaki.app.storage import home
from cocotaki.app.storage.labels import Label
from cocotaki.referee.edition import DEFAULT, SPARE_CARDS, Edition, largest_hand
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import DeviceError, InputError
from cocotaki.referee.handicaps import parse_handicaps
from cocotaki.referee.records import LIVE, Header, Record, source_of
from cocotaki.referee.state import Game, parse_players, parse_rules
from cocotaki.referee.wording.messages import ENGLISH, Messages

if TYPE_CHECKING:
    from cocotaki.app.evening.game import OpenGame
    from cocotaki.app.evening.table import Setup
    from cocotaki.app.storage.settings import Settings

SECONDS: dict[str, Any] = {"min": 0.5, "max": 10}


def play(
    players: Annotated[str, typer.Option(help="Names, clockwise in the picture, the youngest first: Ann,Ben,Cy.")] = "",
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the latest live game, if nobody won.")] = False,
    video: Annotated[
        Path | None, typer.Option(help="Referee every game in this recording, and not a live one.")
    ] = None,
    hindsight: Annotated[
        bool, typer.Option("--hindsight", help="With --video: judge each move with all that came after it.")
    ] = False,
    eyes_film: Annotated[Path | None, typer.Option(help="With --video: an MP4 to write of what the eyes saw.")] = None,
    camera: Annotated[str, typer.Option(help="A webcam's name or number, or a stream's URL.")] = "0",
    microphone: Annotated[str | None, typer.Option(help="Part of the microphone's name, or 'none'.")] = None,
    mirrored: Annotated[bool, typer.Option("--mirrored", help="The picture is a mirror image: flip it.")] = False,
    deck: DeckName = None,
    voices: Annotated[str | None, typer.Option(help="Taught voices; without them, the built-in English calls.")] = None,
    learn: Annotated[
        str | None, typer.Option(help="Learn the cards and calls from the game, and keep them under this name.")
    ] = None,
    edition_name: EditionName = None,
    hand: Annotated[
        int | None, typer.Option(min=1, max=9999, help="Cards dealt to each player; 8 by the rulebook.")
    ] = None,
    hands: Annotated[str | None, typer.Option(help="Cards dealt, player by player: 5,8,8.")] = None,
    levels: Annotated[str | None, typer.Option(help="Each player's level: full,easy,learning.")] = None,
    limits: Annotated[str | None, typer.Option(help="The most cards each can be made to hold: 10,none,none.")] = None,
    cards: Annotated[int | None, typer.Option(min=10, max=9999, help="Cards in the box; 80 by the rulebook.")] = None,
    rules: Annotated[str, typer.Option(help="The edition's options, such as third-sheep,red-alert.")] = "",
    seats: Annotated[str | None, typer.Option(help="Each seat, in degrees clockwise from the picture's top.")] = None,
    call_before: Annotated[float | None, typer.Option(help="Seconds a call may precede its card.", **SECONDS)] = None,
    call_after: Annotated[float | None, typer.Option(help="Seconds a call may follow its card.", **SECONDS)] = None,
    last_card_after: Annotated[float | None, typer.Option(help="The same, for 'last card'.", **SECONDS)] = None,
    careful: Annotated[bool, typer.Option("--careful", help="Only ask about a missing call or turn.")] = False,
    clips: Annotated[
        bool | None,
        typer.Option("--clips/--no-clips", help="By default as in the settings; none with --json."),
    ] = None,
    evening: Annotated[bool, typer.Option("--evening", help="Keep the score, and start again at each deal.")] = False,
    rotate: Annotated[bool, typer.Option("--rotate", help="With --evening: take turns to start.")] = False,
    language: LanguageCode = ENGLISH,
    as_json: AsJson = False,
) -> None:
    """Referee a game, live or from a recording."""
    if eyes_film and not video:
        raise InputError("--eyes-film is made from a recording: give --video too")
    if hindsight and not video:
        raise InputError("--hindsight needs a recording: give --video too")
    if (rotate and not evening) or (evening and (video or resume)):
        raise InputError("--evening is for new live games, without --video or --resume, and --rotate needs it")
    if resume:
        terms = (players, video, deck, voices, edition_name, hand, hands, levels, limits, cards, rules, seats, careful)
        if any((*terms, learn, call_before, call_after, last_card_after)):
            raise InputError("--resume goes on with the game as it was set up: give only the camera and microphone")
    elif not players:
        raise InputError("name the players, as in --players Ann,Ben,Cy, or go on with a game with --resume")
    elif players.encode(errors="replace").decode() != players:
        raise InputError("--players is not in this terminal's encoding; set the terminal to UTF-8")
    from concurrent.futures import ThreadPoolExecutor

    from cocotaki.app.cli import learning
    from cocotaki.app.evening.resuming import latest_unwon, resumed_setup
    from cocotaki.app.evening.table import Setup

    kept = _clip_settings(clips, as_json)
    if resume:
        referee_live(partial(resumed_setup, latest_unwon()), camera, microphone, mirrored, as_json, kept)
        return
    if learn is not None and home.deck_path(learn).is_file() and deck is None:
        deck = learn
    edition = _edition_for(deck, edition_name)
    game = Game(parse_players(players), edition.hand, parse_rules(rules, edition), edition, timed=True)
    game = replace(game, hand=hand or game.edition.hand, handicaps=parse_handicaps(game.players, levels, hands, limits))
    bearings = parse_seats(seats, game.players)
    may_ask = video is None and not as_json and sys.stdin.isatty()
    game = _fit_deal(game, cards or game.edition.deck_size, may_ask, language)
    seconds = {"call_before": call_before, "call_after": call_after, "last_card_after": last_card_after}
    windows = replace(game.edition.windows, **{window: value for window, value in seconds.items() if value})
    source = source_of(video.name) if video else LIVE
    if learn:
        deck, voices = learning.start_from(learn, deck, voices)
    header = Header(game, windows=windows, careful=careful, language=language, deck=deck, voices=voices, source=source)

    def load() -> Setup:
        with ThreadPoolExecutor() as beside:
            loading = beside.submit(home.load_voices, voices)
            cards, schooling = learning.schooled(header, learn)
            setup = Setup(header, cards, loading.result(), bearings, hindsight=hindsight, schooling=schooling)
            return replace(setup, seats_known=bool(seats or video or not learn))

    if video:
        from cocotaki.app.cli.recorded_games import referee_recording

        first, *further = referee_recording(load(), video, as_json, partial(_equip, clips=kept), mirrored, eyes_film)
        conclude(first.table, as_json, further)
        if learn:
            learning.tell_what_was_learnt(first.table, learn)
    else:
        referee_live(load, camera, microphone, mirrored, as_json, kept, evening, rotate)


def demo(
    as_json: AsJson = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Do not speak, even if there is a loudspeaker.")] = False,
    language: LanguageCode = ENGLISH,
) -> None:
    """Referee a short simulated game. It needs no camera or microphone."""
    from cocotaki.app.evening.demo import read_aloud, screen, stage_game
    from cocotaki.app.evening.films import referee_film

    setup, film = stage_game()
    setup = replace(setup, header=replace(setup.header, language=language))
    typer.echo(Messages(setup.header.game.edition, language).text("told.simulated"), err=as_json)
    tell = _teller(setup, as_json)
    with nullcontext(tell) if as_json or quiet else read_aloud(tell, language) as show:
        equip = partial(_equip, clips=_clip_settings(None, as_json))
        (game,) = referee_film(setup, screen(film), begun=equip, show=show)
    conclude(game.table, as_json)


def referee_live(
    load: Callable[[], Setup],
    camera: str,
    microphone: str | None,
    mirrored: bool,
    silent: bool,
    clips: Settings | None = None,
    evening: bool = False,
    rotate: bool = False,
) -> None:
    from cocotaki.app.cli import keyboard
    from cocotaki.app.devices.rig import USUAL, Rig
    from cocotaki.app.evening.events import Terms
    from cocotaki.app.evening.game import Plan
    from cocotaki.app.evening.loop import Loop
    from cocotaki.app.evening.podium import farewell
    from cocotaki.app.evening.score import Score
    from cocotaki.app.evening.sources import Live

    with Rig(camera, None if (microphone or "").lower() == "none" else microphone or USUAL, mirrored=mirrored) as rig:
        setup = load()  # while the devices open
        rig.use_voice(None if silent else setup.header.language)
        for status in (rig.wait_for("camera"), *([rig.wait_for("microphone")] if microphone else [])):
            if status.state == "lost":
                raise DeviceError(status.cause)

        def say_goodbye(score: Score) -> None:
            for sentence in farewell(score, Messages(setup.header.game.edition, setup.header.language)):
                typer.echo(sentence, err=silent)
                rig.say(sentence)

        def close(game: OpenGame) -> None:
            nonlocal setup
            conclude(game.table, silent)
            if pupil := game.table.eyes.pupil:
                setup = replace(setup, schooling=pupil.onward)

        plan = Plan(
            Live(rig),
            lambda: setup,
            Terms(series=evening),
            begun=partial(_equip, clips=clips),
            show=_teller(setup, silent),
            closed=close,
        )
        score = Score.recall(rotate, copy=f"terminal {camera}") if evening else None
        keyboard.run(rig, Loop(score, say_goodbye), plan)
        while rig.speaking:
            time.sleep(0.1)


def parse_seats(text: str | None, players: tuple[str, ...]) -> dict[str, float]:
    from cocotaki.vision.table.seats import even_seats

    if text is None:
        return even_seats(players)
    try:
        bearings = [float(part) % 360 for part in text.split(",")]
    except ValueError as error:
        raise InputError(f"--seats takes degrees with commas between them, not '{text}'") from error
    if len(bearings) != len(players) or not all(map(math.isfinite, bearings)):
        raise InputError(f"--seats needs one number for each of the {len(players)} players, not '{text}'")
    if len(set(bearings)) < len(bearings):
        raise InputError(f"--seats puts two players in one place: '{text}'")
    return dict(zip(players, bearings, strict=True))


def _edition_for(deck: str | None, named: str | None) -> Edition:
    """A taught box brings the edition, animals and sizes on its label, unless another edition is named."""
    label = Label.of(home.deck_path(deck)) if deck else Label()
    if label.edition not in edition_files(home.editions_folder()) or named not in (None, label.edition):
        return load_edition(named or DEFAULT, home.editions_folder(), terminal.warn_of_guess)
    from cocotaki.app.storage.settings import Settings

    return Settings().changed(label.model_dump(include={"edition", "animals", "hand", "box"})).chosen_edition()


def _clip_settings(wanted: bool | None, as_json: bool) -> Settings | None:
    """The family's settings, as far as clips are to be kept by them. Unreadable ones stop no game."""
    from cocotaki.app.storage.settings import Settings

    if not (wanted or (wanted is None and not as_json)):
        return None
    try:
        settings = Settings.load(home.settings_path())
    except InputError as error:
        terminal.warn(str(error))
        settings = Settings(clips="off")
    if settings.clips != "off":
        return settings
    return settings.changed({"clips": "pile"}) if wanted else None


def _equip(game: OpenGame, clips: Settings | None) -> None:
    from cocotaki.app.children.identity import Introducer
    from cocotaki.app.storage.settings import stored_settings

    game.table.troubles.tell = terminal.warn
    if not (referee := game.table.referee).header.simulated:
        Introducer(game.table.log, game.table.earlier).introduce(referee.standing.hands, stored_settings())
    if clips:
        game.table.keep_clips(clips)


def _fit_deal(game: Game, deck_size: int, may_ask: bool, language: str) -> Game:
    """A deal that the box cannot supply must come from a larger box, whose size is then unknown."""
    largest, text = largest_hand(deck_size, len(game.players)), Messages(game.edition, language).text
    dealt = list(game.hands.values())
    if sum(dealt) + SPARE_CARDS <= deck_size:
        return replace(game, deck_size=deck_size)
    hand = "/".join(map(str, dealt if len(set(dealt)) > 1 else dealt[:1]))
    terminal.warn(text("told.small-deck", players=len(game.players), hand=hand, deck=deck_size, largest=largest))
    if may_ask and largest > 0 and typer.confirm(text("told.use-largest", largest=largest), default=True):
        fitting = {name: replace(own, hand=own.hand and min(own.hand, largest)) for name, own in game.handicaps.items()}
        return replace(game, hand=min(game.hand, largest), handicaps=fitting, deck_size=deck_size)
    return game


def _teller(setup: Setup, silent: bool) -> Callable[[Record], None]:
    messages = Messages(setup.header.game.edition, setup.header.language)
    return (lambda record: None) if silent else partial(terminal.tell, messages)
