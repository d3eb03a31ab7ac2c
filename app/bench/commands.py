"""`cocotaki bench`: the commands that measure the referee."""

from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import typer

from cocotaki.app.bench import (
    browser,
    evening,
    fairness,
    filmed_sight,
    films,
    first_games,
    fitting,
    hearing,
    lag,
    live,
    long_game,
    naming,
    observed,
    pixels,
    real_sight,
    real_table,
    reliability,
    seats,
    simulated_sight,
    speed,
    tradeoffs,
)
from cocotaki.app.bench.tapes import Tape, read_tapes
from cocotaki.common.files import write_atomically
from cocotaki.datasets.drawing.hands import photographed_hands
from cocotaki.datasets.games.evenings import EVENING
from cocotaki.datasets.games.habits import NAMED, Habits
from cocotaki.datasets.games.nuisances import NAMES, Nuisances
from cocotaki.datasets.games.reports import NOISY, Faults
from cocotaki.datasets.games.tournament import Manners, seeded_voices
from cocotaki.referee.records import Record

Games = Annotated[int, typer.Option(min=1, help="How many games.")]
Untidy = Annotated[str, typer.Option(help=f"Untidy tables: all, or some of {','.join(NAMES)}.")]
HandPhotos = Annotated[Path | None, typer.Option(help="Photos of hands on green, in place of drawn hands.")]
Plot = Annotated[Path | None, typer.Option(help="Write the reliability plot to this SVG file.")]
Seed = Annotated[int, typer.Option(min=0, help="The first game's seed.")]
Tapes = Annotated[Path | None, typer.Option(help="Keep what was seen and heard here, and use it the next time.")]
Replayed = Annotated[Path | None, typer.Option(help="Use the tapes in this folder, and not simulated observations.")]
MoreHabits = Annotated[str, typer.Option(help=f"More habits of children: all, or some of {','.join(NAMED)}.")]
Notice = Annotated[
    float | None, typer.Option(min=0, max=1, help="The share of mistakes that a family notices. Else drawn for each.")
]
Deaf = Annotated[bool, typer.Option(help="The families do not hear the referee, as in a film.")]
Chance = Annotated[float, typer.Option(min=0, max=1)]

commands = typer.Typer(
    help="Measure the referee.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _tell(lines: Iterable[str], title: str | None = None) -> None:
    if title:
        typer.echo(title)
    for line in lines:
        typer.echo(f"  {line}" if title else line)


@commands.command("films")
def bench_films(
    folder: Annotated[Path, typer.Argument(help="A film, or a folder of them: game.mp4, deck/, voices/, truth.json.")],
    tapes: Tapes = None,
    warm_up: Annotated[bool, typer.Option(help="Without it, voices/ is not taught.")] = True,
) -> None:
    """Referee filmed games, each taught only from its own deck/ and voices/, and score them."""
    _tell(films.report(folder, tapes, warm_up))


@commands.command("tournament")
def bench_tournament(
    games: Games = 70,
    seed: Seed = 6000,
    voices: Annotated[Path | None, typer.Option(help="Real calls, named CALL__SPEAKER__TAKE.")] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many games at once.")] = 1,
    nuisances: Untidy = "",
    habits: MoreHabits = "",
    notice: Notice = None,
    deaf: Deaf = False,
    hands: HandPhotos = None,
    tapes: Annotated[Path | None, typer.Option(help="Keep each game's tape here, for `bench tapes`.")] = None,
) -> None:
    """Referee simulated families from their pixels and samples. They hear the referee. A game takes 20 to 80 s."""
    seeded_voices(seed, voices)  # a bad folder is reported here, and not by a worker
    if hands:
        photographed_hands(hands)
    table, manners = Nuisances.named(nuisances, hands), Manners(Habits.named(habits), notice)
    play = partial(pixels.filmed_game, real_voices=voices, nuisances=table, manners=manners, deaf=deaf, tapes=tapes)
    cards, sight = list[fairness.Scorecard](), Counter[str]()
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        for game in pool.map(play, range(seed, seed + games)):
            cards.append(game.card)
            sight += game.sight
            typer.echo("\n  ".join([f"game {game.seed}: {game.card.counts['plays']} plays", *game.misses]), err=True)
    _tell(fairness.report(cards), "Simulated games")
    _tell(simulated_sight.summary(sight), "The eyes alone")


@commands.command("first-games")
def bench_first_games(
    folder: Annotated[
        Path | None, typer.Argument(help="Films as for `bench films`, in place of simulated ones.")
    ] = None,
    games: Games = 18,
    seed: Seed = 120_000,
    voices: Annotated[Path | None, typer.Option(help="Real calls, named CALL__SPEAKER__TAKE.")] = None,
    nuisances: Untidy = "",
    habits: MoreHabits = "",
    find_seats: Annotated[bool, typer.Option(help="The seats are not given either.")] = False,
    second: Annotated[
        list[first_games.Later] | None,
        typer.Option(help="Play a second game of this kind too. It can be given several times."),
    ] = None,
) -> None:
    """Referee films with nothing taught, as `play --learn` does."""
    table, manners = Nuisances.named(nuisances), Manners(Habits.named(habits))
    play = partial(first_games.simulated, real=voices, nuisances=table, manners=manners, find_seats=find_seats)
    tallies = []
    for game in films.films_in(folder) if folder else range(seed, seed + games):
        counts, misses = first_games.filmed(game) if isinstance(game, Path) else play(game, later=second or ())
        tallies.append(counts)
        typer.echo("\n  ".join([f"{game}: {films.summary(counts['first'])}", *misses]), err=True)
    _tell(first_games.summary(tallies))


@commands.command("tapes")
def bench_tapes(
    folder: Annotated[Path, typer.Argument(help="Of tapes, from `bench tournament` or `bench films`.")],
    misses: Annotated[bool, typer.Option(help="Also list what went wrong in each game.")] = False,
) -> None:
    """Referee kept tapes again, without eyes and ears. That is exact only where the players heard no referee."""
    cards = []
    for name, tape in read_tapes(folder).items():
        records: list[Record] = []
        outcome = observed.refereed(tape, show=records.append)
        cards.append(fairness.scorecard(outcome, tape.truth, records))
        if misses:
            _tell(films.misses(outcome.as_json(), tape.truth), name)
    _tell(fairness.report(cards), "Tapes")


@commands.command("observations")
def bench_observations(
    games: Games = 500,
    seed: Seed = 7000,
    unseen: Chance = 0,
    unheard: Chance = 0,
    wrong: Chance = 0,
    careful: bool = False,
    hidden: Chance = 0,
    ghost: Chance = 0,
    drowned: Chance = 0,
    bare: Annotated[bool, typer.Option(help="Report no calm spans, and no calls within other sound.")] = False,
    habits: MoreHabits = "",
    notice: Notice = None,
    deaf: Deaf = False,
    second: Annotated[bool, typer.Option(help="Score each family's second game of the evening.")] = False,
) -> None:
    """Referee simulated families from observations, of which a share is --unseen, --unheard or --wrong."""
    faults, manners = (
        Faults(unseen, unheard, wrong, hidden, ghost, drowned, bare),
        Manners(Habits.named(habits), notice),
    )
    played = (observed.play_observed(seed + n, faults, careful, manners, deaf, second) for n in range(games))
    cards = [fairness.scorecard(outcome, tape.truth, records) for tape, outcome, records in played]
    _tell(fairness.report(cards), "Simulated observations")


def _games(tapes: Path | None, games: int, seed: int, faults: Faults) -> list[Tape]:
    if tapes is None:
        return [observed.observed_tape(seed + n, faults) for n in range(games)]
    return list(read_tapes(tapes).values())


@commands.command("rates")
def bench_rates(
    tapes: Replayed = None,
    games: Games = 100,
    seed: Seed = 0,
    wrong: Annotated[
        int, typer.Option(min=0, help="Referee them this often with all rates wrong by a factor of 3.")
    ] = 0,
) -> None:
    """Fit the table model's rates to games, or see how much they matter."""
    played = _games(tapes, games, seed, NOISY)
    _tell(tradeoffs.with_wrong_rates(played, wrong) if wrong else fitting.fitted(played))


@commands.command("threshold")
def bench_threshold(
    tapes: Replayed = None,
    games: Games = 100,
    seed: Seed = 8000,
    plot: Annotated[Path | None, typer.Option(help="Write the curves to this SVG file.")] = None,
) -> None:
    """Measure mistakes caught against unjust fines as the threshold for a fine moves."""
    sources = {tapes.name: NOISY} if tapes else {"noisy": NOISY, "2% dropped": Faults(unseen=0.02, unheard=0.02)}
    curves = {name: tradeoffs.curve(_games(tapes, games, seed, faults)) for name, faults in sources.items()}
    for name, curve in curves.items():
        _tell((f"{threshold}: {tradeoffs.brief(counts)}" for threshold, counts in curve.items()), name)
    if plot:
        write_atomically(plot, tradeoffs.plot(curves).encode())


@commands.command("odds")
def bench_odds(tapes: Replayed = None, games: Games = 100, seed: Seed = 8000, plot: Plot = None) -> None:
    """Measure whether a mistake that is given a probability has been made that often."""
    forecasts = tradeoffs.forecasts(_games(tapes, games, seed, NOISY))
    _tell(reliability.lines(forecasts))
    if plot:
        write_atomically(plot, reliability.plot(forecasts).encode())


@commands.command("long-game")
def bench_long_game(
    moves: Annotated[int, typer.Option(min=200)] = 2000,
    pause_minutes: int = 100,
    undo_every: Annotated[int, typer.Option(min=0, help="Undo and redo one card in so many, or none with 0.")] = 20,
) -> None:
    """Measure what a move, an undo and resuming cost early in a game and late in it."""
    _tell(long_game.costs(moves, undo_every, pause_minutes))


@commands.command("lag")
def bench_lag(
    games: Games = 14,
    seed: Seed = 200,
    estimate: Annotated[bool, typer.Option(help="Without it, the sounds are taken as they come.")] = True,
) -> None:
    """Referee simulated games whose picture and sound are out of step. A game takes about 8 s."""
    _tell(lag.report(range(seed, seed + games), estimate), "Simulated observations")


@commands.command("sight")
def bench_sight(
    data: Annotated[Path | None, typer.Argument(help="Real data: uno/, poker/, table/, set-crops/ and films.")] = None,
    games: Annotated[int, typer.Option(min=0, help="How many simulated games to watch.")] = 18,
    seed: Seed = 2000,
    nuisances: Untidy = "",
    hands: HandPhotos = None,
    tilt: Annotated[
        float | None, typer.Option(min=0, max=60, help="Lean every game's camera by these degrees.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=1, help="Watch no more of each game than this.")] = 3600,
    plot: Plot = None,
) -> None:
    """Measure finding and naming cards, and following the piles."""
    if data is not None:
        _tell(real_sight.report(data), "Real photos and film")
    if games:
        total, table = filmed_sight.Tally(), replace(Nuisances.named(nuisances, hands), tilt=tilt)
        _tell(simulated_sight.report(range(seed, seed + games), table, seconds, total), "Simulated games")
        _tell_reliability(total, plot)


@commands.command("eyes")
def bench_eyes(
    folders: Annotated[list[Path], typer.Argument(help="Of films, as for `bench films`; or of real clips.")],
    labels: Annotated[Path | None, typer.Option(help="What happens in the real clips, as JSON.")] = None,
    plot: Plot = None,
) -> None:
    """Measure the eyes alone on films: plays, players, stacks, draws, and whether their probabilities come true."""
    total = filmed_sight.Tally()
    for folder in folders:
        _tell(real_table.report(folder, labels) if labels else filmed_sight.report(folder, total))
    if not labels:
        _tell_reliability(total, plot)


def _tell_reliability(total: filmed_sight.Tally, plot: Path | None) -> None:
    _tell([f"Together: {total}", *reliability.lines(total.forecasts)])
    if plot:
        write_atomically(plot, reliability.plot(total.forecasts).encode())


@commands.command("seats")
def bench_seats(
    scenes: Annotated[int, typer.Option(min=1, help="How many, of 30 moves and about 15 s each.")] = 12,
    seed: Seed = 43200,
    tapes: Tapes = None,
    fit: Annotated[bool, typer.Option(help="Also print the weights that fit these arms best.")] = False,
) -> None:
    """Measure whether the odds of whose arm it was, and of a draw, come true, on short simulated scenes."""
    sat = list(seats.sittings(range(seed, seed + scenes), tapes))
    _tell(seats.report(sat), "Simulated scenes")
    if fit:
        weights = seats.fit(sat)
        _tell([str(weights), str(seats.fit_draws(sat)), *seats.report(sat, weights)], "Fitted to them")


@commands.command("naming")
def bench_naming(
    decks: Annotated[int, typer.Option(min=1, help="How many made-up decks, with 25 photos of each.")] = 32,
    seed: Seed = 200,
    plot: Annotated[Path | None, typer.Option(help="Write the reliability plot to this PNG file.")] = None,
    fit: Annotated[bool, typer.Option(help="Also print the limits that fit these photos best.")] = False,
) -> None:
    """Measure whether the odds given to a card's name come true, on simulated photos."""
    read = list(naming.readings(range(seed, seed + decks)))
    _tell(naming.report(read), "Simulated photos")
    if plot:
        naming.plot(read, plot)
    if fit:
        _tell(map(str, naming.fit(read)), "Limits, and their softness")


@commands.command("hearing")
def bench_hearing(
    data: Annotated[Path, typer.Argument(help="Holds calls/, words/, children/, table-noise/ and household/.")],
) -> None:
    """Measure hearing on people it was not trained on, clean and in a noisy room. It takes about three minutes."""
    _tell(map(str, hearing.figures(data)))


@commands.command("evening")
def bench_evening(
    evenings: Annotated[int, typer.Option(min=1, help="Of three games each.")] = 1,
    seed: Seed = 1,
    hand: Annotated[int, typer.Option(min=1, max=20, help="Cards dealt to each player.")] = 3,
    stacks: Annotated[float, typer.Option(min=0, max=1, help="How often two cards are laid as one.")] = 0.3,
    requests: Annotated[float, typer.Option(min=0, max=1, help="How often a child asks for the turn or help.")] = 0,
    taught_words: Annotated[bool, typer.Option(help='Teach "yes", "no" and the other words too.')] = False,
    data: Annotated[Path | None, typer.Option(help='Real people say "yes" and "no", from its answers/.')] = None,
    tunes: Annotated[bool, typer.Option(help="Let the referee's short sounds reach the microphone.")] = True,
    story: Annotated[bool, typer.Option(help="Also tell all that was done and said.")] = False,
) -> None:
    """Play whole evenings with simulated children who listen to the referee and answer it, without a tap."""
    voice, counts, stops = evening.natural_voice(), Counter[str](), list[evening.Stop]()
    answers = evening.real_answers(data) if data else None
    with films.scratch_home():
        for number in range(seed, seed + evenings):
            played = evening.play_evening(
                number,
                3,
                hand,
                replace(EVENING, fan=stacks, request=requests),
                voice,
                words_taught=taught_words,
                answers=answers,
                tunes=tunes,
            )
            counts += played.counts
            stops += played.stops
            _tell(played.story if story else ())
    _tell(evening.summary(counts, stops), "Simulated evenings")


@commands.command("speed")
def bench_speed(
    film: Annotated[Path, typer.Argument(help="One film's folder, as for `bench films`.")],
    larger: Annotated[bool, typer.Option(help="Also enlarge its first minute to 1080p and 4K.")] = False,
) -> None:
    """Compare the CPU time of refereeing a film with that of decoding it. It needs the ffmpeg program."""
    _tell(speed.report(film, larger))


@commands.command("live")
def bench_live(
    rounds: Annotated[int, typer.Option(min=1, max=90, help="Of three cards and two fines; about 30 s each.")] = 10,
) -> None:
    """Measure start-up, memory and delays, on a simulated game played in real time."""
    _tell(live.figures(rounds))


@commands.command("browser")
def bench_browser(
    film: Annotated[Path, typer.Argument(help="One film's folder, as for `bench films`.")],
    jitter: Annotated[float, typer.Option(min=0, max=2, help="Each request is up to this many seconds late.")] = 0,
    drop_out: Annotated[float | None, typer.Option(min=0, help="Cut the link for 5 s at this second.")] = None,
) -> None:
    """Play a film in real time through Chromium as a phone, and compare the rulings with those from its file."""
    _tell(browser.report(film, jitter, drop_out))
