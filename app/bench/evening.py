"""The closed loop: a simulated family plays an evening with the live referee, and nobody taps after Play."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import cast

import numpy as np

from cocotaki.app.bench.room import Room, Voice
from cocotaki.app.bench.talking import Stop, Stops, hearing, stops_told
from cocotaki.app.devices.rig import Rig
from cocotaki.app.evening.demo import taught_and_played
from cocotaki.app.evening.events import CutOff
from cocotaki.app.evening.game import OpenGame, Plan
from cocotaki.app.evening.loop import Loop
from cocotaki.app.evening.podium import farewell
from cocotaki.app.evening.score import Score
from cocotaki.app.evening.sources import Live
from cocotaki.app.evening.table import Setup
from cocotaki.app.storage import home
from cocotaki.audio import Samples
from cocotaki.audio.speaking.speech import Synthesiser
from cocotaki.datasets.deck.builtin import CARDS, sprites
from cocotaki.datasets.games.evenings import EVENING, EveningFamily
from cocotaki.datasets.games.film import Film, lengths_of
from cocotaki.datasets.games.habits import Habits, Traits
from cocotaki.datasets.games.players import FreePlayers, any_of
from cocotaki.datasets.games.stage import EveningStage
from cocotaki.datasets.speech.bank import word_bank
from cocotaki.datasets.speech.recordings import recordings
from cocotaki.datasets.speech.room import knock, trimmed
from cocotaki.referee.cards import NO, NOISE, YES, Card
from cocotaki.referee.observations import Heard
from cocotaki.referee.records import LIVE, Header, Record, Verdict, Withdrawn
from cocotaki.referee.state import Game, State
from cocotaki.referee.wording.messages import Messages
from cocotaki.vision.deck import Deck
from cocotaki.vision.table.seats import even_seats

PLAYERS = ("Ann", "Ben", "Cy")
SIZE, CARD_HEIGHT = (560, 400), 68


@dataclass(frozen=True)
class Played:
    counts: Counter[str]
    winners: list[str | None]  # the true ones
    story: list[str]
    stops: list[Stop]


def play_evening(
    seed: int,
    games: int,
    hand: int,
    habits: Habits = EVENING,
    voice: Voice | None = None,
    cards: Sequence[Card] = CARDS,
    to_the_end: bool = True,
    words_taught: bool = False,
    answers: Mapping[str, list[Samples]] | None = None,
    tunes: bool = True,
) -> Played:
    """Without a `voice`, the children get the referee's words but the microphone does not.

    `answers` are takes of words, in place of the synthesised ones.
    """
    rng, (voices, clips), seats = np.random.default_rng(seed), taught_and_played(words_taught), even_seats(PLAYERS)
    cards_rng, traits_rng, timing = rng.spawn(3)
    deal = State.deal(Game(PLAYERS, hand, timed=True), any_of(cards_rng, cards))
    players, takes = FreePlayers(cards_rng, deal, cards, habits.slip), word_bank() | clips | {NOISE: [knock(rng)]}
    takes.update(answers or {})
    stage = EveningStage(rng, sprites(), list(seats.values()), str(deal.top), SIZE, CARD_HEIGHT)
    family = EveningFamily(timing, players, lengths_of(takes), habits, Traits.drawn(traits_rng, PLAYERS, habits))
    steps = chain(family.play_games(games), family.linger() if to_the_end else ())
    room, story = Room(Film(rng, stage, family, takes), steps, voice, tunes), list[tuple[float, str]]()
    setup = Setup(Header(deal.game, source=LIVE, simulated=True), Deck.from_artwork(sprites()), voices, seats)
    counts, messages = family.counts, Messages(deal.game.edition)

    stops, heard = Stops(), list[Heard]()

    def show(record: Record) -> None:
        stops.note(record)
        match record:
            case Verdict():
                story.append((room.now, f"    {messages.told(record)}"))
            case Withdrawn(_, verdict):
                story.append((room.now, f"    Withdrawn: {messages.told(verdict)}"))
            case Heard(at, until):
                heard.append(replace(record, at=room.started + at, until=room.started + until))

    declared: list[str | None] = []
    goodbye: list[str] = []
    loop = Loop(Score(rotates=True), lambda score: goodbye.extend(farewell(score, messages)))

    def note_winner(game: OpenGame) -> None:
        declared.append(game.table.referee.standing.winner)

    loop.play(Plan(Live(cast(Rig, room)), lambda: setup, show=show, closed=note_winner))
    while loop.game and not room.is_empty:
        loop.step()
    loop.tell(CutOff())
    counts["games begun"] = len(declared)
    counts.update(hearing(family.script.sounds, heard))
    seconds = round(min(room.now, family.played_until))
    # Only until the last game is over; the idle wait for the podium would flatter the share.
    talked = round(sum(until - at for at, until, _ in room.said if at < family.played_until))
    counts.update(games=games, evenings=1, podiums=bool(goodbye), seconds=seconds, talked=talked)
    counts["tuned"] = round(sum(tune.seconds for at, tune in room.played if at < family.played_until) * tunes)
    counts["slips"] = len(family.script.slips)
    counts["right winners"] = sum(a is not None and a == b for a, b in zip(declared, family.winners, strict=False))
    return Played(counts, list(family.winners), [*room.story(story), *goodbye], stops.timed)


def real_answers(data_folder: Path) -> dict[str, list[Samples]]:
    """Every "yes" and "no" of half the speakers. The word network has heard none of them."""
    takes = recordings(data_folder, "answers", trained_on=False)
    return {word: [trimmed(take.samples, 25) for take in takes if take.word == word] for word in (YES, NO)}


def natural_voice() -> Voice:
    return cache(Synthesiser(home.speech_folder()).synthesise)


def summary(counts: Counter[str], stops: Sequence[Stop]) -> Iterator[str]:
    caught = sum(count for name, count in counts.items() if name.startswith("fined "))
    asked = {name: count for name, count in counts.items() if "." in name}
    yield f"{counts['games']} games, {counts['games begun']} begun, {counts['right winners']} with the right winner"
    yield f"{counts['turns']} turns in {counts['seconds'] / 60:.1f} minutes"
    yield f"unjust fines: {counts['unjust fines']} of {counts['fines']}; slips fined: {caught} of {counts['slips']}"
    yield f"fines for cards thrown in: {counts['fines for thrown cards']}; taken back: {counts['fines taken back']}"
    yield f"questions asked: {counts['questions']}, or {counts['questions'] / counts['games']:.2f} a game: {asked}"
    understood, mistaken = counts["understood"], counts["mistaken"]
    yield f"answers understood: {understood} of {counts['answers']}; taken for their opposite: {mistaken}"
    yield f"the referee talked for {counts['talked'] / counts['seconds']:.1%} of the time"
    yield f"its tunes sounded for {counts['tuned'] / counts['seconds']:.1%} of the time"
    yield from stops_told(stops)
    yield f"calls missed: {counts['calls missed']} of {counts['calls']}"
    yield f"'Referee!' was answered: {counts['protests answered']} of {counts['protests']}"
    yield f"requests answered: {counts['requests answered']} of {counts['requests']}"
    yield f"'wait' paused: {counts['waits heeded']} of {counts['waits']}; false pauses: {counts['false pauses']}"
    yield f"evenings that ended on the podium: {counts['podiums']} of {counts['evenings']}"
