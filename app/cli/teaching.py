"""`deck learn` and `voices learn`, and `see` and `hear`, which try what was taught."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from cocotaki.app.cli import terminal
from cocotaki.app.cli.options import AsJson, DeckName, LanguageCode
from cocotaki.app.storage import home
from cocotaki.app.storage.labels import relabel
from cocotaki.app.storage.shelves import BOXES, VOICES, Shelf
from cocotaki.referee.edition import rulebook
from cocotaki.referee.edition_files import edition_files, load_edition
from cocotaki.referee.errors import InputError
from cocotaki.referee.wording.messages import ENGLISH, Messages
from cocotaki.referee.wording.names import Names

NewNames = Annotated[
    list[str] | None, typer.Option("--new", help="A name to take as it is written, though it looks like another.")
]


def family_names(new: list[str] | None) -> Names:
    """Whatever any edition names is known, the family's own editions too."""
    editions = []
    for name in edition_files(home.editions_folder()):
        with suppress(InputError):
            editions.append(load_edition(name, home.editions_folder()))
    return Names.of(*editions, own=new or ())


def announce_new(read: Iterable[str], names: Names, messages: Messages) -> None:
    for name in sorted(filter(names.is_new, set(read))):
        terminal.warn(messages.text("naming.new", name=name))


def _keep_if_more(
    shelf: Shelf, path: Path, stored: Callable[[], Iterable[tuple[Any, ...]]], taught: list[str], messages: Messages
) -> None:
    """A folder with only the retaken photo or clip must not cost the rest. Each take begins with its name."""
    try:
        is_lost = path.is_file() and not Counter(take[0] for take in stored()) <= Counter(taught)
    except InputError:  # a later release may be able to read it
        is_lost = True
    if is_lost:
        terminal.warn(messages.text("lesson.earlier", name=path.stem, earlier=shelf.set_aside(path)))


def learn_deck(
    name: Annotated[str, typer.Argument(help="What to call this deck.")],
    photos: Annotated[Path, typer.Option(help="A folder with one photo a face, such as blue-dog.jpg and back.jpg.")],
    language: LanguageCode = ENGLISH,
    new: NewNames = None,
) -> None:
    """Teach the referee the faces of your cards."""
    from cocotaki.vision import teaching
    from cocotaki.vision.deck import Deck

    path, messages, names = home.deck_path(name), Messages(rulebook(), language), family_names(new)
    deck, warnings = teaching.learn_deck(photos, names)
    _keep_if_more(BOXES, path, lambda: Deck.load(path).takes, [face for face, _ in deck.takes], messages)
    deck.save(path)
    home.erase(BOXES.grown(path))  # they were about the old cards
    relabel(path, edition=None, animals=None)  # they are worked out again from these cards
    announce_new((card.animal for card in deck.faces), names, messages)
    for warning in warnings:
        terminal.warn(messages.text("lesson.warning", warning=warning))
    typer.echo(messages.text("lesson.deck", name=name, faces=len(deck.faces), photos=len(deck.takes)))


def see(
    images: Annotated[list[str], typer.Argument(help="Photos.")],
    deck: DeckName = None,
    language: LanguageCode = ENGLISH,
    as_json: AsJson = False,
) -> None:
    """Find and name the uncovered cards in each photo."""
    from cocotaki.vision import seeing
    from cocotaki.vision.photos import read_photo

    known, messages = home.load_deck(deck), Messages(rulebook(), language)
    # Nothing is printed until every photo has been read, so that a bad one leaves no half answer.
    results = [seeing.see(read_photo(Path(image)), known) for image in images]
    for image, cards in zip(images, results, strict=True):
        if as_json:
            fields = [
                {
                    "card": card.naming.name,
                    "confidence": round(card.naming.confidence, 3),
                    "animal_confidence": round(card.naming.animal_confidence, 3),
                    "colour_confidence": round(card.naming.colour_confidence, 3),
                    "corners": card.corners.round().astype(int).tolist(),
                }
                for card in cards
            ]
            typer.echo(json.dumps({"file": image, "cards": fields}))
        else:
            names = [
                f"{messages.card(c.naming.name)} ({c.naming.confidence:.0%})"
                if c.naming.name
                else messages.text("lesson.unsure-card")
                for c in cards
            ]
            typer.echo(f"{image}: {'; '.join(names) or messages.text('lesson.no-card')}")


def learn_voices(
    name: Annotated[str, typer.Argument(help="What to call this set of voices.")],
    clips: Annotated[Path, typer.Option(help="A folder of clips named CALL__SPEAKER__TAKE, such as cow__ann__1.wav.")],
    language: LanguageCode = ENGLISH,
    new: NewNames = None,
) -> None:
    """Teach the referee how your table makes each call. Two takes of each are enough."""
    from cocotaki.audio.voices import Voices, read_takes

    path, messages, names = home.voices_path(name), Messages(rulebook(), language), family_names(new)
    voices, warnings = Voices.learn(clips, names)
    _keep_if_more(VOICES, path, lambda: read_takes(path), [take.call for take in voices.takes], messages)
    voices.save(path)
    announce_new((take.call for take in voices.takes), names, messages)
    for warning in warnings:
        typer.echo(messages.text("lesson.warning", warning=warning), err=True)
    calls = ", ".join(sorted(voices.calls))
    typer.echo(messages.text("lesson.voices", name=name, takes=len(voices.takes), calls=calls))


def hear(
    clips: Annotated[list[str], typer.Argument(help="Sound files: wav, flac, ogg, mp3 or m4a.")],
    voices: Annotated[str | None, typer.Option(help="Taught voices; without them, the built-in English calls.")] = None,
    language: LanguageCode = ENGLISH,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each clip.")] = False,
) -> None:
    """Name the call in each clip."""
    from cocotaki.audio.clips import read_clip
    from cocotaki.audio.hearing.clip_answer import answer_for_clip
    from cocotaki.audio.hearing.recogniser import Recogniser

    recogniser, text = Recogniser(home.load_voices(voices)), Messages(rulebook(), language).text
    # Nothing is printed until every clip has been read, so that a bad one leaves no half answer.
    answers = [answer_for_clip(read_clip(Path(clip)), recogniser) for clip in clips]
    for clip, answer in zip(clips, answers, strict=True):
        if as_json:
            fields = {"voice": answer.voice, "call": answer.call, "confidence": round(answer.confidence, 3)}
            typer.echo(json.dumps({"file": clip, **fields, "speaker": answer.speaker}))
        else:
            what = answer.call or text("lesson.unsure-call" if answer.voice else "lesson.no-voice")
            what = text("lesson.by", call=what, speaker=answer.speaker) if answer.speaker else what
            typer.echo(f"{clip}: {what} ({answer.confidence:.0%})")
