"""`cocotaki voices learn` and `cocotaki hear`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cocotaki.app.cli.options import LanguageCode
from cocotaki.app.cli.teaching import NewNames, announce_new, family_names
from cocotaki.app.storage import home
from cocotaki.referee.edition import rulebook
from cocotaki.referee.wording.messages import ENGLISH, Messages


def learn_voices(
    name: Annotated[str, typer.Argument(help="What to call this set of voices.")],
    clips: Annotated[Path, typer.Option(help="A folder of clips named CALL__SPEAKER__TAKE, such as cow__ann__1.wav.")],
    language: LanguageCode = ENGLISH,
    new: NewNames = None,
) -> None:
    """Teach the referee how your table makes each call. Two takes of each are enough."""
    from cocotaki.audio.voices import Voices

    path, messages, names = home.voices_path(name), Messages(rulebook(), language), family_names(new)
    voices, warnings = Voices.learn(clips, names)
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
