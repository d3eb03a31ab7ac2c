"""A game's best moments, cut from its clips into one film. It is made in memory, and nothing of it is stored."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from anyascii import anyascii
from fpdf.bidi import BidiParagraph
from PIL import Image, ImageDraw, ImageFont

from cocotaki.app.review import summary
from cocotaki.app.review.highlights import Highlight, Stretch, highlights, stretches
from cocotaki.app.review.ledger import ledger
from cocotaki.app.storage import clips
from cocotaki.audio import RATE
from cocotaki.audio.clips import read_clip
from cocotaki.common.media import open_media
from cocotaki.datasets.deck.sheets import FONTS
from cocotaki.referee.edition import Windows
from cocotaki.referee.errors import FileError
from cocotaki.referee.session import Session
from cocotaki.referee.wording.messages import Messages, Refusal

WIDTH, HEIGHT, CAPTION = 640, 480, 96  # pixels; the caption lies under the picture
INK, YELLOW, WHITE = (64, 33, 43), (40, 207, 255), (255, 255, 255)  # blue first
NOT_IN_THE_FONT = re.compile("[^ -\u017f\u05b0-\u05f4\u2010-\u2026]")
FADE = round(0.01 * RATE)  # samples, without which a cut would click

# However many screens ask, a running game gives up one core at most.
_ONE_AT_A_TIME = threading.Lock()


def reel(name: str, session: Session, messages: Messages) -> bytes:
    """An MP4. A clip that is damaged, or has been dropped meanwhile, is left out."""
    files, entries = clips.films(name), ledger(session, summary.moments(session))
    frames, sounds, length = clips.Timed(), list[np.ndarray](), 0.0
    with _ONE_AT_A_TIME:
        for stretch in stretches(highlights(entries, lambda at: clips.moment_name(at) in files), entries):
            try:
                pictures, sound = _cut(files[clips.moment_name(stretch.at)], stretch, session.header.windows)
            except (FileError, OSError, av.FFmpegError, ValueError, IndexError):
                continue
            caption = _caption(stretch.highlight, messages)
            frames += [(length + at, clips.jpeg(np.vstack([_fitted(each), caption]))) for at, each in pictures]
            sounds.append(sound)
            length += len(sound) / RATE
        if len(frames) < 2:
            raise Refusal("best.no-clips")
        return clips.encoded(frames, np.concatenate(sounds))


def _cut(path: Path, stretch: Stretch, windows: Windows) -> tuple[clips.Timed, np.ndarray]:
    """The pictures, timed from the first of them, and the sound from then on."""
    with path.open("rb") as file, open_media(file) as clip:
        begins = clips.beginning(clip.metadata, stretch.at, windows)
        start, end = stretch.start - begins, stretch.end - begins
        pictures = list(_between(clip.decode(video=0), start, end))
    first = pictures[0][0]
    sound = np.zeros(round((min(end, pictures[-1][0] + clips.FRAME_GAP) - first) * RATE), np.float32)
    heard = read_clip(path)[round(first * RATE) :][: len(sound)]
    sound[: len(heard)] = heard
    from_an_end = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1])
    return [(at - first, each) for at, each in pictures], sound * np.minimum(1, from_an_end / FADE, dtype=np.float32)


def _between(frames: Iterator[av.VideoFrame], start: float, end: float) -> Iterator[tuple[float, np.ndarray]]:
    for frame in frames:
        if frame.time > end - 0.01:  # or it would have the time of the next stretch's first
            return
        if frame.time >= start:
            yield frame.time, frame.to_ndarray(format="bgr24")


def _fitted(picture: np.ndarray) -> np.ndarray:
    size = np.array(picture.shape[1::-1])
    zoom = (np.array([WIDTH, HEIGHT]) / size).min()
    move = np.column_stack([np.eye(2) * zoom, (np.array([WIDTH, HEIGHT]) - zoom * size) / 2])
    return cv2.warpAffine(picture, move, (WIDTH, HEIGHT), borderValue=INK)


def _caption(highlight: Highlight, messages: Messages) -> np.ndarray:
    caption = Image.new("RGB", (WIDTH, CAPTION), INK)
    lines = (highlight.player, 30, 34, WHITE), (messages.text(f"best.{highlight.kind}"), 71, 26, YELLOW)
    for words, middle, size, colour in lines:
        line = BidiParagraph(_printable(words)).get_reordered_string()
        font = ImageFont.truetype(FONTS / "DejaVuSans-Bold.ttf", size, layout_engine=ImageFont.Layout.BASIC)
        font = font.font_variant(size=size * min(1, 0.95 * WIDTH / max(1, font.getlength(line))))
        ImageDraw.Draw(caption).text((WIDTH / 2, middle), line, colour, font, "mm")
    return np.asarray(caption)


def _printable(words: str) -> str:
    """The font has Latin and Hebrew. Other letters are spelt in Latin ones, and emoji are left out."""
    composed = unicodedata.normalize("NFC", words)
    return NOT_IN_THE_FONT.sub(lambda other: anyascii(other[0]) if other[0].isalnum() else "", composed).strip()
