"""Films as a family takes them: the phone is put in place, cards are dealt, and one game follows another."""

import cv2
import numpy as np
from ffmpeg import write_video
from film_rig import _taught_and_played

from cocotaki.audio import RATE
from cocotaki.datasets.deck.builtin import sprites
from cocotaki.datasets.games.film import acted_out
from cocotaki.datasets.games.nuisances import Nuisances
from cocotaki.datasets.games.stage import EveningStage
from cocotaki.referee.typed import parse_game

FRAME_RATE, SEATS = 10, {"Ann": 180, "Ben": 0}
SETTLING, SHUFFLING = 2, 4  # seconds
# Red cards need no call. Ben begins the second game, which the film cuts short.
GAMES = (
    "players: Ann, Ben\nhand: 3\nstart: blue cow\nAnn plays red cow\nBen plays red dog\n"
    "Ann plays red cat saying last card\nBen draws\nAnn plays red sheep",
    "players: Ben, Ann\nhand: 3\nstart: red cat\nBen plays red dog\nAnn plays red cow",
)


def shots(game, first, art):
    """The frames, the sound and the truth of a typed game that begins with its deal and ends with the gathering."""
    rng, (deal, acts) = np.random.default_rng(1), parse_game(game)
    seats = [SEATS[name] for name in deal.game.players]
    stage = EveningStage(rng, art or sprites(), seats, str(deal.top), (560, 400), 68, nuisances=Nuisances(deal=True))
    film = acted_out(rng, stage, deal, acts.values(), _taught_and_played()[1], lead_in=2)
    stage.gather(film.seconds - 1.5, 0)
    frames = [stage.frame(at) for at in np.arange(0, film.seconds, 1 / FRAME_RATE)]
    before = list(settling(frames[0])) if first else frames[:1] * SHUFFLING * FRAME_RATE
    lead, sound = len(before) / FRAME_RATE, film.sound()
    hum = np.resize(sound[:RATE], round(lead * RATE))
    return before + frames, np.concatenate([hum, np.resize(sound, len(frames) * RATE // FRAME_RATE)]), film.truth, lead


def settling(frame):
    """The phone swings in from the side, turning, and comes to rest."""
    for left in np.linspace(1, 0, SETTLING * FRAME_RATE) ** 2:
        move = cv2.getRotationMatrix2D((280, 200), 40 * left, 1 + left)
        move[0, 2] += 300 * left
        yield cv2.warpAffine(frame, move, frame.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def write_evening(path, games=GAMES, art=None):
    """Returns each game's plays as (the film's time, player, card)."""
    pictures, sounds, plays = [], [], []
    for game in games:
        frames, sound, truth, lead = shots(game, not pictures, art)
        start = len(pictures) / FRAME_RATE + lead
        plays.append([(start + play["at"], play["player"], play["card"]) for play in truth.as_json()["plays"]])
        pictures += frames
        sounds.append(sound)
    write_video(path, np.array(pictures), FRAME_RATE, np.concatenate(sounds))
    return plays
